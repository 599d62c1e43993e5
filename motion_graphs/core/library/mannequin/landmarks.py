"""The landmarks that a mannequin needs, beyond what the library knows of its body."""

from dataclasses import dataclass

import numpy as np

from ...base import quat
from ...base.arrays import Flags, Floats
from ...base.skeleton import depths, rest_heads, subtree, to_world
from ..library_model import Library, Limb
from ..retarget.body_parts import ARM, SIDES
from ..retarget.mapping import find_parts

_LEAST_BACK = 0.25  # hip heights over the hips: a branch that ends lower is no spine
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
    """From the hips to the highest joint on the centre line. It may branch off above the hips."""
    skeleton, body = library.skeleton, library.body
    top = body.hips
    while skeleton.parents[top] >= 0 and _only_legs(library, top):
        top = int(skeleton.parents[top])
    central = subtree(skeleton.parents, top) & (body.twins == np.arange(len(body.twins)))
    central[body.hips] = True
    height = rest_heads(skeleton)[:, 2] + 1e-6 * depths(skeleton.parents)
    return [body.hips, *_line_to_farthest(library, top, central, height)[1:]]


def _only_legs(library: Library, top: int) -> bool:
    height = rest_heads(library.skeleton)[:, 2]
    highest = height[subtree(library.skeleton.parents, top)].max()
    return bool(highest - height[library.body.hips] < _LEAST_BACK * library.body.hip_height)


def find_arms(library: Library) -> list[Arm]:
    """The same that a retarget finds."""
    parts = find_parts(library.skeleton, library.body)
    arms = ([parts[name] for part in ARM if (name := f"{side}_{part}") in parts] for side in SIDES)
    return [Arm(*joints) for joints in arms if len(joints) == len(ARM)]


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
