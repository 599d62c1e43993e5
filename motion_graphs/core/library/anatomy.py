"""Finds the body in a skeleton, from its structure and its motion. Z is up."""

from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints, Quats
from ..base.skeleton import subtree
from .floor import BALL_HEIGHT
from .foot_shape import UP, FootShape, find_foot, find_paw
from .four_legs import postures
from .library_model import Body
from .limbs import Limbs
from .mirror_pairs import find_twins
from .soles import Skin, shod
from .survey import Survey, frame_of, lineage, usual_rotation
from .symmetry import find_mirror_fix

UPRIGHT = 0.7  # leg lengths from the ankles up to the thighs, for someone on their feet
TALL = 0.8  # of an animal's full height, from which it is not crouching
STANDING_REACH = 0.99  # of a leg's length: knees are never quite locked
PELVIS_SIZE = 0.5  # leg lengths: a joint fixed this near above the hips is part of the body
FARTHEST_PART = 2.5  # leg lengths from the hips: beyond a raised hand
MOTIONLESS = 1e-3  # leg lengths
OFF_CENTRE = 0.1  # leg lengths to one side of its parent
SAME_PLACE = 0.01  # leg lengths

# How much each part counts when two moments are compared. The torso's is shared by its joints,
# so that a finely jointed spine weighs no more than a plain one.
TORSO_WEIGHT = 5.0
LEG_WEIGHTS = (0.5, 0.6, 1.0)  # thigh, knee, ankle
TOE_WEIGHT = 1.0
ARM_WEIGHTS = (0.4, 0.3, 0.3)  # shoulder, elbow, wrist


@dataclass(frozen=True, eq=False)
class Anatomy:
    body: Body
    limbs: Limbs
    feet: tuple[FootShape, ...]
    trunk: int  # the joint that the whole body hangs from: the hips, or one just above them
    spine: list[int]  # from the trunk up to the head
    usual: Quats  # (joints, 4) world rotations in the mean upright pose, facing -Y
    weights: Floats


def find_anatomy(survey: Survey, limbs: Limbs, skin: Skin | None = None) -> Anatomy:
    skeleton, world, leg = survey.skeleton, survey.world, limbs.leg_length
    tops = world.heads[:, [own.top for own in limbs.legs]]
    if limbs.four_legged:
        left = quat.normalize(quat.cross(UP, (tops[:, 2:] - tops[:, :2]).sum(axis=1)))
        frames, up = _on_all_fours(survey, limbs), UP
        feet = tuple(
            find_paw(survey, limbs.legs[n], limbs.legs[n ^ 1], left, frames) for n in range(4)
        )
    else:
        left = quat.normalize(tops[:, 0] - tops[:, 1])
        frames, up = _on_two_feet(survey, limbs)
        bare = (find_foot(survey, *own, left) for own in zip(limbs.legs, limbs.toes, strict=True))
        feet = tuple(replace(foot, limb=shod(foot.limb, skin or {}, foot.flat)) for foot in bare)
    trunk = _trunk(survey, limbs)
    travels = _travels(survey, limbs, trunk)
    usual, heads = _usual_pose(survey, limbs, frames, frame_of(left[frames], up), travels)
    twins = find_twins(skeleton, limbs, heads, heads + quat.rotate(usual, skeleton.tips))
    above = skeleton.parents
    aside = np.abs(heads[:, 0] - heads[above, 0]) > OFF_CENTRE * leg
    lopsided = aside & (twins == np.arange(len(twins)))
    fix = find_mirror_fix(survey, twins, feet, usual, travels, lopsided, leg)

    ankle_height = np.mean([-quat.rotate(foot.flat, foot.limb.ball)[2] for foot in feet[:2]])
    # An animal stands on bent legs.
    reach = -heads[limbs.legs[0].end, 2] if limbs.four_legged else STANDING_REACH * leg
    hip_height = BALL_HEIGHT * leg + reach + ankle_height + heads[limbs.hips, 2]
    legs = tuple(foot.limb for foot in feet)
    body = Body(limbs.hips, legs, float(hip_height), travels, twins, fix)
    spine = _spine(skeleton.parents, limbs, trunk, body, heads)
    return Anatomy(body, limbs, feet, trunk, spine, usual, _weights(survey, limbs, body, spine))


def _trunk(survey: Survey, limbs: Limbs) -> int:
    """The joint that carries the body. Some rigs hang the pelvis and the spine side by side."""
    parents, joint = survey.skeleton.parents, limbs.hips
    near = quat.length(survey.skeleton.offsets) < PELVIS_SIZE * limbs.leg_length
    while survey.rigid[joint] and near[joint]:
        joint = int(parents[joint])
    return joint


def _travels(survey: Survey, limbs: Limbs, trunk: int) -> Flags:
    heads = survey.world.heads / limbs.leg_length
    ends = heads[:, None, [limbs.hips, *(leg.top for leg in limbs.legs[2:3])]]
    near = (
        np.percentile(quat.length(heads[:, :, None] - ends).min(axis=2), 95, axis=0) < FARTHEST_PART
    )
    travels = near & (np.ptp(heads, axis=0).max(axis=1) > MOTIONLESS)
    travels[lineage(survey.skeleton.parents, trunk)] = False  # even a root that some clips move
    travels[trunk] = True
    for joint in np.flatnonzero(subtree(survey.skeleton.parents, trunk))[1:]:
        carried = survey.rigid[joint] and travels[survey.skeleton.parents[joint]]
        travels[joint] = near[joint] or carried
    return travels


def _on_all_fours(survey: Survey, limbs: Limbs) -> Flags:
    """The frames on which an animal is up on its legs."""
    heads = survey.world.heads
    frames = postures(heads, limbs.legs)[0]
    rises = np.array([heads[:, leg.top, 2] - heads[:, leg.end, 2] for leg in limbs.legs]).min(0)
    frames = frames if frames.any() else ~frames
    return frames & (rises >= TALL * np.percentile(rises[frames], 75))


def _on_two_feet(survey: Survey, limbs: Limbs) -> tuple[Flags, Floats]:
    """The frames on which a person stands tall, or else all; and which way is up in them."""
    world = survey.world
    thighs, ankles = (
        world.heads[:, joints].mean(axis=1)
        for joints in ([leg.top for leg in limbs.legs], [leg.end for leg in limbs.legs])
    )
    rise = (thighs - ankles)[:, 2] / limbs.leg_length
    upright = rise > UPRIGHT
    if upright.any():
        return upright & (rise >= np.median(rise[upright])), UP
    return np.ones_like(upright), thighs - ankles


def _usual_pose(
    survey: Survey, limbs: Limbs, frames: Flags, facings: Quats, travels: Flags
) -> tuple[Quats, Floats]:
    """World rotations, and heads from between the thighs, with the body facing -Y."""
    world, undo = survey.world, quat.inverse(facings)[:, None]
    thighs = world.heads[:, [leg.top for leg in limbs.legs[:2]]].mean(axis=1)
    rotations = world.rotations[frames]
    rotations = np.where(travels[:, None], quat.multiply(undo, rotations), rotations)
    heads = quat.rotate(undo, (world.heads - thighs[:, None])[frames])
    return usual_rotation(rotations), np.median(heads, axis=0)


def _spine(parents: Ints, limbs: Limbs, trunk: int, body: Body, heads: Floats) -> list[int]:
    """The joints along the centre line, through the chest, to the top of the head."""
    central = (body.twins == np.arange(len(parents))) & body.travels & subtree(parents, trunk)
    for joint in np.flatnonzero(central)[1:]:
        central[joint] = central[parents[joint]]
    chest = trunk
    for arm in (limbs.arms + limbs.legs[2:])[:1]:
        chest = max((joint for joint in lineage(parents, arm.top) if central[joint]), default=trunk)
    above = np.flatnonzero(central & subtree(parents, chest))
    heights = heads[:, 2] - limbs.four_legged * heads[:, 1]  # an animal holds its head forward
    way = lineage(parents, int(max(above, key=lambda joint: heights[joint], default=trunk)))
    return way[way.index(trunk) :]


def _weights(survey: Survey, limbs: Limbs, body: Body, spine: list[int]) -> Floats:
    """Each joint's weight in a comparison: 0 for fingers, faces, twist joints and helpers."""
    weights = np.zeros(len(body.twins))
    apart = quat.length(survey.skeleton.offsets) > SAME_PLACE * limbs.leg_length
    torso = list({body.hips, *(joint for joint in spine[1:] if apart[joint])})
    weights[torso] = min(1.0, TORSO_WEIGHT / len(torso))
    for arm in limbs.arms:
        weights[arm.joints] = ARM_WEIGHTS
    for leg in body.legs:
        weights[[leg.thigh, leg.knee, leg.ankle]] = LEG_WEIGHTS
        weights[leg.toe] = TOE_WEIGHT
        if leg.hock >= 0:
            weights[leg.hock] = LEG_WEIGHTS[1]
    return weights
