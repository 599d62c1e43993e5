"""Finds the rotation between each joint's own axes and its twin's, which mirroring needs.

A mirrored joint turns by reflect(twin) * fix. For its children to land on the reflections of
their twins, fix must take each child's offset to the reflection of the twin child's. That leaves
the twist about a single bone open: the knees' hinges and the soles settle it for the legs, and a
first guess for the rest.
"""

from itertools import permutations, product

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints, Quats
from ..base.skeleton import rest_heads
from .foot_shape import UP, FootShape
from .mirror import reflect
from .survey import Survey

FLIP = np.array([-1.0, 1.0, 1.0])
# What each kind of evidence weighs, against a bone as long as the leg.
SOLE_WEIGHT, HINGE_WEIGHT, GUESS_WEIGHT = 1.0, 1e-2, 1e-5
SYMMETRIC_REST = 0.15  # the mean miss of the mirrored offsets, as a share of their length
EXACT = 0.01  # the same, for joint axes that a rigger mirrored
FLIPPED, ONE_SIDED = 2.6, 1.0  # radians: no actor is as one-sided as that, and no animal as this
PLAUSIBLE_ANGLE = 0.6  # radians by which most joints' usual poses may differ from their twins'

_SIGNED = (
    np.eye(3)[list(o)] * s for o in permutations(range(3)) for s in product((1, -1), repeat=3)
)
_QUARTER_TURNS = quat.from_matrix(np.array([m for m in _SIGNED if np.linalg.det(m) > 0]))


def find_mirror_fix(
    survey: Survey,
    twins: Ints,
    feet: tuple[FootShape, ...],
    usual: Quats,
    travels: Flags,
    lopsided: Flags,
    leg: float,
) -> Quats:
    """usual: (joints, 4) world rotations in the mean pose, facing -Y. leg: its length.

    `lopsided` joints are to one side with no twin, and so say nothing of how their parents mirror.
    """
    parents, offsets = survey.skeleton.parents, survey.skeleton.offsets / leg
    paired = survey.rigid & survey.rigid[twins] & (twins[parents] == parents[twins])
    bones = np.flatnonzero(paired & travels[parents] & ~lopsided)
    guess = _first_guess(survey, twins, feet, usual, bones)
    from_motion = _from_pose(usual, twins)
    # A helper's or a nub's axes may be flipped, whatever those of the rest of the rig are.
    most = FLIPPED if len(feet) == 2 else ONE_SIDED
    astray = ~travels | (np.abs(quat.dot(guess, from_motion)) < np.cos(most / 2))
    guess[astray] = from_motion[astray]

    # The rotation that best takes vectors a to b comes from the sum of their outer products.
    sums = GUESS_WEIGHT * quat.to_matrix(guess)
    own, wanted = offsets[bones], offsets[twins[bones]] * FLIP
    np.add.at(sums, parents[bones], wanted[:, :, None] * own[:, None, :])
    for side, foot in enumerate(feet):
        other = feet[side ^ 1]
        # An axis of turning keeps its X in a mirror, and flips the rest.
        hinges = np.outer(-other.limb.hinge * FLIP, foot.limb.hinge)
        sums[parents[foot.limb.knee]] += HINGE_WEIGHT * hinges
        knees = (_knee_hinge(survey, other) * -FLIP, _knee_hinge(survey, foot))
        sums[foot.limb.knee] += HINGE_WEIGHT * np.outer(*knees)
        soles = (quat.rotate(quat.inverse(side.flat), UP) for side in (other, foot))
        if len(feet) == 4:  # a paw has no sole to keep flat
            soles = (quat.normalize(side.limb.ball) for side in (other, foot))
        sums[foot.limb.ankle] += SOLE_WEIGHT * np.outer(next(soles) * FLIP, next(soles))
    u, _, vt = np.linalg.svd(sums)
    u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]
    return quat.from_matrix(u @ vt)


def _knee_hinge(survey: Survey, foot: FootShape) -> Floats:
    """The hinge in the knee's own frame."""
    above = survey.world.rotations[:, survey.skeleton.parents[foot.limb.knee]]
    return survey.seen_from(foot.limb.knee, quat.rotate(above, foot.limb.hinge)).mean(axis=0)


def _from_pose(pose: Quats, twins: Ints) -> Quats:
    """The fix under which this pose is its own mirror image."""
    return quat.multiply(quat.inverse(reflect(pose[twins])), pose)


def _first_guess(
    survey: Survey, twins: Ints, feet: tuple[FootShape, ...], usual: Quats, bones: Ints
) -> Quats:
    """Prefers the rig's own symmetry to the motion's, as an actor may favour one hand."""
    parents, offsets = survey.skeleton.parents, survey.skeleton.offsets
    from_motion = _from_pose(usual, twins)

    def miss(fix: Quats) -> float:
        misses = quat.rotate(fix[parents[bones]], offsets[bones]) - offsets[twins[bones]] * FLIP
        return float(quat.length(misses).sum() / max(quat.length(offsets[bones]).sum(), 1e-12))

    heads = rest_heads(survey.skeleton)
    across = heads[feet[0].limb.thigh] - heads[feet[1].limb.thigh]
    axis = np.eye(3)[np.abs(across).argmax()]
    if abs(quat.normalize(across) @ axis) > np.cos(SYMMETRIC_REST):
        across = axis
    facing = quat.between(across, np.array([1.0, 0.0, 0.0]))
    from_rest = _from_pose(np.tile(facing, (len(twins), 1)), twins)
    angles = 2 * np.arccos(np.minimum(np.abs(quat.dot(from_rest, from_motion)), 1))
    if miss(from_rest) < SYMMETRIC_REST and np.median(angles) < PLAUSIBLE_ANGLE:
        return from_rest
    squared = _QUARTER_TURNS[np.abs(from_motion @ _QUARTER_TURNS.T).argmax(axis=1)]
    return squared if miss(squared) < EXACT else from_motion
