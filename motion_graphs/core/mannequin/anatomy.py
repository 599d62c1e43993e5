"""The landmarks that a mannequin needs, beyond what the library knows of its body."""

from dataclasses import dataclass

import numpy as np

from .. import quat
from ..arrays import Flags, Floats
from ..library.model import Library, Limb
from ..skeleton import depths, rest_heads, subtree, to_world

# In hip heights, as in an average adult.
_SHOULDER_FROM_SPINE = 0.18
_ELBOW_FROM_SHOULDER, _WRIST_FROM_SHOULDER = 0.3, 0.54
_CLIPS_SEEN, _FRAMES_SEEN = 12, 150  # plenty, to find how a flat foot lies
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Arm:
    shoulder: int
    elbow: int
    wrist: int


@dataclass(frozen=True, eq=False)
class Sole:
    """The floor under a flat foot, as one of the foot's joints sees it at rest."""

    up: Floats
    depth: float  # metres under the joint


def _line_to_farthest(library: Library, top: int, among: Flags, distance: Floats) -> list[int]:
    line = [int(np.where(among, distance, -np.inf).argmax())]
    while line[0] != top:
        line.insert(0, int(library.skeleton.parents[line[0]]))
    return line


def find_spine(library: Library) -> list[int]:
    """From the hips to the highest joint on the centre line."""
    skeleton, body = library.skeleton, library.body
    central = subtree(skeleton.parents, body.hips) & (body.twins == np.arange(len(body.twins)))
    central[body.hips] = True
    height = rest_heads(skeleton)[:, 2] + 1e-6 * depths(skeleton.parents)
    return _line_to_farthest(library, body.hips, central, height)


def find_arms(library: Library, spine: list[int]) -> list[Arm]:
    """On each side, the longest branch of the spine that is no leg."""
    skeleton, body = library.skeleton, library.body
    heads, size = rest_heads(skeleton), body.hip_height
    branches = [
        _line_to_farthest(library, top, inside, quat.length(heads - heads[top]))
        for top in np.flatnonzero(np.isin(skeleton.parents, spine)).tolist()
        for inside in [subtree(skeleton.parents, top)]
        if top not in spine and not any(inside[leg.knee] for leg in body.legs)
    ]
    arms = []
    for sign in 1, -1:
        aside = sign * (heads[:, 0] - heads[body.hips, 0])
        lines = [line for line in branches if len(line) >= 3 and aside[line[-1]] > 0]
        if not lines:
            continue
        line = max(lines, key=lambda line: quat.length(heads[line[-1]] - heads[line[0]]))
        first = int(np.abs(aside[line[:-2]] / size - _SHOULDER_FROM_SPINE).argmin())
        line = line[first:]
        out = np.r_[0, np.cumsum(quat.length(np.diff(heads[line], axis=0)))] / size
        elbow = 1 + int(np.abs(out[1:-1] - _ELBOW_FROM_SHOULDER).argmin())
        wrist = elbow + 1 + int(np.abs(out[elbow + 1 :] - _WRIST_FROM_SHOULDER).argmin())
        arms.append(Arm(line[0], line[elbow], line[wrist]))
    return arms


def find_soles(library: Library, leg: Limb) -> tuple[Sole, Sole]:
    """For the ankle and the toe. Measured in motion, as a rest pose may stand on tiptoe."""
    joints = [leg.ankle, leg.toe]
    heads, rotations = [], []
    for clip in library.clips[:: max(1, len(library.clips) // _CLIPS_SEEN)]:
        poses = clip.poses[:: max(1, len(clip.poses) // _FRAMES_SEEN)]
        world = to_world(library.skeleton.parents, poses)
        heads.append(world.heads[:, joints])
        rotations.append(world.rotations[:, joints])
    height, turn = np.concatenate(heads)[..., 2], np.concatenate(rotations)
    ball_height = height[:, 0] + quat.rotate(turn[:, 0], leg.ball)[:, 2]
    together = height[:, 0] + ball_height
    flat = together <= np.percentile(together, 25)
    up = quat.normalize(np.median(quat.rotate(quat.inverse(turn[flat]), _UP), axis=0))
    depth = np.median(height[flat], axis=0)
    return Sole(up[0], float(depth[0])), Sole(up[1], float(depth[1]))
