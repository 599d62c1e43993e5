"""Hands that rest on the thighs stay on them, where a seat has tilted the thighs."""

import numpy as np

from ..base import quat
from ..base.signals import ease, smooth
from ..base.skeleton import WorldPoses
from ..library.leg_ik import LegIK
from ..library.library_model import Library, Limb
from ..library.retarget.body_parts import ARM, Parts, limbs_of

RESTING, FREE = 0.45, 0.75  # thigh lengths from a wrist to the thigh's bone
BLUR = 0.08  # seconds


def follow_thighs(
    rig: Library, parts: Parts, before: WorldPoses, world: WorldPoses, fps: float
) -> None:
    """Poses the arms in `world`. `before` differs from it in the legs alone."""
    legs = [[leg.thigh, leg.knee] for leg in rig.body.legs]
    hips, thighs = before.heads[:, legs][:, :, 0], np.diff(before.heads[:, legs], axis=2)[:, :, 0]
    tilts = np.diff(world.heads[:, legs], axis=2)[:, :, 0] - thighs
    for part, (top, elbow, hand) in limbs_of(parts).items():
        if not part.endswith(ARM[0]):
            continue
        wrist = before.heads[:, hand]
        along = (quat.dot(wrist[:, None] - hips, thighs) / quat.dot(thighs, thighs)).clip(0, 1)
        gaps = quat.length(wrist[:, None] - hips - along[..., None] * thighs) / quat.length(thighs)
        rests = ease((FREE - gaps) / (FREE - RESTING))
        shares = along * rests / np.maximum(rests.sum(axis=1, keepdims=True), 1)
        goal = wrist + smooth((shares[..., None] * tilts).sum(axis=1), BLUR * fps)

        # An arm folds as a leg does, about the axis that its own bend shows.
        upper, lower = np.diff(before.heads[:, [top, elbow, hand]], axis=1).swapaxes(0, 1)
        undo = quat.inverse(before.rotations[:, rig.skeleton.parents[elbow]])
        hinge = quat.normalize(quat.rotate(undo, quat.cross(upper, lower)).mean(axis=0))
        arm = LegIK(
            rig, world, Limb(top, elbow, hand, hand, np.zeros(3), hinge), np.zeros(len(goal))
        )
        arm.reach(world, goal, np.tile(quat.IDENTITY, (len(goal), 1)))
