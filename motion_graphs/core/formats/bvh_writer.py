"""Motion as a BVH file of the kind that every program reads: Y up, centimetres, ZXY turns."""

import re

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.skeleton import Poses, Skeleton

STILL = 1e-4  # metres: a joint that slides by less gets no position channels
_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def bvh_text(skeleton: Skeleton, poses: Poses, fps: float) -> str:
    """The skeleton has one root, and is in metres with Z up."""
    slides = np.abs(poses.offsets - skeleton.offsets).max(axis=(0, 2)) > STILL
    slides[0] = True
    lines, columns, names = ["HIERARCHY"], [], set()

    def offset(vector: Floats) -> str:
        return "OFFSET {:.4f} {:.4f} {:.4f}".format(*100 * _Y_UP @ vector)

    def add(joint: int, indent: str) -> None:
        name = re.sub(r"[\s{}]", "_", skeleton.names[joint])
        while name in names:
            name += "_"
        names.add(name)
        channels = "6 Xposition Yposition Zposition" if slides[joint] else "3"
        # Programs differ on whether a root's OFFSET adds to its position: with 0, they agree.
        own = [offset(skeleton.offsets[joint] * bool(joint))]
        own.append(f"CHANNELS {channels} Zrotation Xrotation Yrotation")
        if slides[joint]:
            columns.append(100 * poses.offsets[:, joint] @ _Y_UP.T)
        columns.append(_zxy_degrees(poses.rotations[:, joint]))
        children = np.flatnonzero(skeleton.parents == joint)
        if not len(children):
            own += ["End Site", "{", "\t" + offset(skeleton.tips[joint]), "}"]
        lines.extend([f"{indent}{'JOINT' if joint else 'ROOT'} {name}", indent + "{"])
        lines.extend(f"{indent}\t{line}" for line in own)
        for child in children:
            add(child, indent + "\t")
        lines.append(indent + "}")

    add(0, "")
    lines += ["MOTION", f"Frames: {len(poses)}", f"Frame Time: {1 / fps:.8f}"]
    lines += [" ".join(f"{value:.4f}" for value in row) for row in np.hstack(columns).tolist()]
    return "\n".join(lines) + "\n"


def _zxy_degrees(rotations: Quats) -> Floats:
    m = _Y_UP @ quat.to_matrix(quat.normalize(rotations.astype(float))) @ _Y_UP.T
    z = np.arctan2(-m[:, 0, 1], m[:, 1, 1])
    x = np.arctan2(m[:, 2, 1], np.hypot(m[:, 0, 1], m[:, 1, 1]))
    # From what is left once Z is undone, so that it is right where Z and Y line up too.
    row = np.cos(z)[:, None] * m[:, 0] + np.sin(z)[:, None] * m[:, 1]
    return np.degrees(np.unwrap(np.c_[z, x, np.arctan2(row[:, 2], row[:, 0])], axis=0))
