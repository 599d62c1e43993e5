"""The landmarks that a mannequin needs, beyond what the library knows of its body."""

from dataclasses import dataclass

import numpy as np

from ...base import quat
from ...base.arrays import Floats
from ...base.skeleton import depths, rest_heads, subtree, to_world
from ..foot_shape import UP
from ..library_model import Library, Limb
from ..survey import lineage

_LEAST_BACK = 0.25  # hip heights over the hips: a branch that ends lower is no spine
_CLIPS_SEEN, _FRAMES_SEEN = 12, 150  # plenty, to find how a flat foot lies


@dataclass(frozen=True, eq=False)
class Sole:
    """The floor under a flat foot, as one of the foot's joints sees it at rest."""

    up: Floats
    depth: float  # metres under the joint


def find_spine(library: Library) -> list[int]:
    """From the hips to the highest joint on the centre line. It may branch off above the hips."""
    skeleton, body = library.skeleton, library.body
    top = body.hips
    heights = rest_heads(skeleton)[:, 2]
    back = heights - heights[top] >= _LEAST_BACK * body.hip_height
    while skeleton.parents[top] >= 0 and not (back & subtree(skeleton.parents, top)).any():
        top = int(skeleton.parents[top])
    central = subtree(skeleton.parents, top) & (body.twins == np.arange(len(body.twins)))
    central[body.hips] = True
    highest = np.where(central, heights + 1e-6 * depths(skeleton.parents), -np.inf).argmax()
    line = lineage(skeleton.parents, int(highest))
    return [body.hips, *line[line.index(top) + 1 :]]


def find_soles(library: Library, leg: Limb) -> tuple[Sole, Sole]:
    """The soles under the ankle and the toe, from the motion: a rest pose may be on tiptoe."""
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
    up = quat.normalize(np.median(quat.rotate(quat.inverse(turn[flat]), UP), axis=0))
    depth = np.median(height[flat], axis=0)
    return Sole(up[0], float(depth[0])), Sole(up[1], float(depth[1]))
