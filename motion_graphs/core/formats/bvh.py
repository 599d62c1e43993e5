"""Biovision hierarchy (.bvh) files."""

from functools import partial

import numpy as np

from ..base.arrays import Floats
from ..base.notices import Notice
from ..base.skeleton import Poses, Skeleton
from ..library.capture import Capture
from .bvh_header import Joint, read_header
from .bvh_rows import read_rows
from .channels import FileClips, euler_rotations, part_names, whole_stretches
from .text import Text

UNSCALED = 0.01  # a scale channel this near to 1 changes nothing that shows


def read_bvh(text: Text, name: str) -> FileClips:
    """One capture for each ROOT."""
    header = read_header(text)
    table, joints = read_rows(text, header), header.joints
    stretches, notices = whole_stretches(text, table, header.fps, partial(_poses, joints))
    scales = [column for joint in joints for _, column in joint.channels.get("scale", ())]
    if (np.abs(table.values[:, scales] - 1) > UNSCALED).any():
        notices += (Notice("ignored_channels", f"{text.name}: its scale channels are ignored"),)

    roots = [index for index, joint in enumerate(joints) if joint.parent < 0]
    captures = []
    for root, end in zip(roots, [*roots[1:], len(joints)], strict=True):
        skeleton = _skeleton(joints[root:end], root)
        actor = name if len(roots) == 1 else f"{name}_{joints[root].name}"
        for part, poses in zip(part_names(actor, len(stretches)), stretches, strict=True):
            own = Poses(poses.rotations[:, root:end], poses.offsets[:, root:end])
            captures.append(Capture(part, header.fps, skeleton, own))
    return FileClips(tuple(captures), notices)


def _skeleton(joints: list[Joint], root: int) -> Skeleton:
    return Skeleton(
        tuple(joint.name for joint in joints),
        np.array([max(joint.parent - root, -1) for joint in joints]),
        np.array([joint.offset for joint in joints]),
        np.array([joint.tip for joint in joints]),
    )


def _poses(joints: list[Joint], values: Floats) -> Poses:
    offsets = np.tile(np.array([joint.offset for joint in joints], np.float32), (len(values), 1, 1))
    for index, joint in enumerate(joints):
        for axis, column in joint.channels.get("position", ()):
            offsets[:, index, axis] = values[:, column]
        # Position channels replace the OFFSET. But below the root, some exporters write zeros
        # for "unchanged": taken at their word, those would fold the body into a point.
        if joint.parent >= 0 and not offsets[:, index].any():
            offsets[:, index] = joint.offset
    turns = [joint.channels.get("rotation", ()) for joint in joints]
    return Poses(euler_rotations(values, turns, np.pi / 180), offsets)
