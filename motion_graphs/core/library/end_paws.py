"""An animal's leg of two bones, which has no joint at its paw but only the lower bone's tip."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Ints
from ..base.errors import LibraryError
from ..base.skeleton import Poses, Skeleton, WorldPoses
from .capture import Capture
from .survey import Survey

LONG = 0.25  # of the skeleton's longest bone, for both bones of such a leg
STUB = 0.05  # of the lower bone, for the paw's own


class NoPawsError(LibraryError):
    def __init__(self, skeleton: Skeleton, shins: Ints) -> None:
        super().__init__(
            f'The skeleton "{skeleton.names[0]}" stands on four legs, but has no bone for the paw'
            f' under "{skeleton.names[shins[0]]}": add one to the end of each such leg'
        )
        self.shins = shins


def possible_shins(survey: Survey) -> Ints:
    skeleton = survey.skeleton
    bones = quat.length(skeleton.offsets) * survey.rigid
    long = np.minimum(bones, quat.length(skeleton.tips)) > LONG * bones.max()
    return np.setdiff1d(np.flatnonzero(long), skeleton.parents)


def survey_with_paws(survey: Survey, shins: Ints) -> Survey:
    rotations, heads = survey.world.rotations, survey.world.heads
    paws = heads[:, shins] + quat.rotate(rotations[:, shins], survey.skeleton.tips[shins])
    world = WorldPoses(np.hstack([rotations, rotations[:, shins]]), np.hstack([heads, paws]))
    rigid = np.pad(survey.rigid, (0, len(shins)), constant_values=True)
    return Survey(_with_paws(survey.skeleton, shins), world, survey.clips, rigid)


def capture_with_paws(capture: Capture, shins: Ints) -> Capture:
    poses, each = capture.poses, (len(capture.poses), 1, 1)
    rotations = np.hstack([poses.rotations, np.tile([quat.IDENTITY] * len(shins), each)])
    offsets = np.hstack([poses.offsets, np.tile(capture.skeleton.tips[shins], each)])
    skeleton = _with_paws(capture.skeleton, shins)
    return replace(capture, skeleton=skeleton, poses=Poses(rotations, offsets))


def _with_paws(skeleton: Skeleton, shins: Ints) -> Skeleton:
    return Skeleton(
        (*skeleton.names, *(f"{skeleton.names[shin]}_paw" for shin in shins)),
        np.r_[skeleton.parents, shins],
        np.r_[skeleton.offsets, skeleton.tips[shins]],
        np.r_[skeleton.tips, STUB * skeleton.tips[shins]],
    )
