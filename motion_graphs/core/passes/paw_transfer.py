"""Stands one animal's poses on another's legs, which may be of any other build."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground
from ..base.skeleton import WorldPoses, at_height, from_above, rest_heads
from ..library.leg_ik import LegIK
from ..library.retarget.figure import FORWARD, Figure
from ..library.sampling import clearances, facing, foot_points, girdles, lifted, moved

TOES_UP = 0.15  # hip heights over the floor, from which a paw may tip back as it likes
SOFTLY = 0.015  # hip heights of reach that are lacking, before a girdle sinks by much
SOCKET_SHARE = 0.6  # of what a leg lacks, that its shoulder blade or pelvis makes up
GIVE = np.radians(6)  # over which it comes to lie flat


def onto_paws(source: Figure, target: Figure, poses: WorldPoses, world: WorldPoses) -> WorldPoses:
    """`world` is `poses`, reposed. Each girdle keeps its share of its standing height, and each paw
    its way from where it stands at rest."""
    theirs, ours = source.library.body, target.library.body
    (their_heights, their_stance), (heights, stance) = _standing(source), _standing(target)
    # Backs that are jointed differently bend differently, but must run the same way.
    faces = facing(theirs, poses.heads)
    astray = quat.about_axis(2, np.angle(faces / facing(ours, world.heads)))
    world = moved(ours, world, np.zeros((len(world), 3)), astray)
    wanted = girdles(theirs, poses.heads)[..., 2] * heights / their_heights
    world = lifted(ours, world, wanted - girdles(ours, world.heads)[..., 2])[0]

    clear = clearances(theirs, poses, source.floor)
    apart = from_above(girdles(ours, world.heads) - girdles(theirs, poses.heads)).repeat(2, axis=1)
    places = from_above(foot_points(theirs, poses)[:, :, 1]) + apart
    places += 1j * faces[:, None] * (stance - their_stance)
    balls = at_height(places, target.floor[:, 1] + clear)
    yaw, paws, goals = quat.about_axis(2, np.angle(1j * faces)), [], []
    for side, (their, limb) in enumerate(zip(theirs.legs, ours.legs, strict=True)):
        change = quat.multiply(
            poses.rotations[:, their.ankle], quat.inverse(source.ease[their.ankle])
        )
        ahead = quat.rotate(change, FORWARD)
        roll = np.pi / 2 - np.arctan2((from_above(ahead) * faces.conj()).real, -ahead[:, 2])
        # It rolls over its tip, but would dig its heel in if it tipped back.
        least = -np.clip(clear[:, side] / (TOES_UP * ours.hip_height), 0, 1)
        roll = least + GIVE * np.logaddexp(0, (roll - least) / GIVE - 1)
        paw = quat.multiply(quat.multiply(yaw, quat.about_axis(0, roll)), target.ease[limb.ankle])
        paws.append(paw)
        goals.append(balls[:, side] - quat.rotate(paw, limb.ball))

    # Straighter legs reach less far, so their girdle sinks between two that stride.
    still, soft = np.zeros(len(world)), SOFTLY * ours.hip_height
    legs = [LegIK(target.library, world, limb, still) for limb in ours.legs]
    for leg, goal in zip(legs, goals, strict=True):
        lack = soft * np.logaddexp(0, leg.too_far(world, goal) / soft)
        leg.swing_socket(world, goal, SOCKET_SHARE * lack)
    excess = np.transpose(
        [leg.too_high(world, goal) for leg, goal in zip(legs, goals, strict=True)]
    )
    excess = (excess - clear.clip(0)).clip(0)
    drops = np.hypot(np.hypot(excess[:, ::2], excess[:, 1::2]), soft) - soft
    world = lifted(ours, world, -drops)[0]
    for limb, paw, goal in zip(ours.legs, paws, goals, strict=True):
        turn = quat.multiply(paw, quat.inverse(world.rotations[:, limb.ankle]))
        LegIK(target.library, world, limb, still).reach(world, goal, turn)
    return world


def _standing(figure: Figure) -> tuple[Floats, Ground]:
    """How high each girdle is at rest, and where each paw is from its girdle, facing -Y."""
    body = figure.library.body
    turn = figure.ease[body.hips]
    heads = quat.rotate(turn, rest_heads(figure.skeleton))
    balls = np.array([heads[leg.ankle] + quat.rotate(turn, leg.ball) for leg in body.legs])
    spans = girdles(body, heads).repeat(2, axis=0) - balls
    return (spans[:, 2] + figure.floor[:, 1]).reshape(2, 2).mean(axis=1), -from_above(spans)
