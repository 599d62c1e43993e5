"""Plant the feet. A foot keeps its captured roll, about a heel and then a ball that stay put.

Whatever a foot would have slid in a stance is taken off it there, and given back in its swing.
"""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import ease, peak, running_sum, smooth, spans
from ..base.skeleton import WorldPoses, at_height, from_above, joined
from ..library.leg_ik import LegIK
from ..library.sampling import clearances, facing, lifted
from .context import TakeContext
from .motion import Motion
from .paw_press import press, toes_down
from .stances import CARRY_SECONDS, across_swings, planted_frames

MOST_SETTLE, MOST_DROP, SINK = 0.04, 0.08, 0.005  # hip heights: a foot, the hips, into the floor
MOST_GIRDLE_DROP = 0.14  # hip heights: an animal crouches into a turn
SOCKET_SECONDS = 0.08  # a shoulder blade or a pelvis swings this long before a leg needs it
GIVE_BACK_SECONDS = 0.2  # of a swing, about, that a foot needs to make up a slide unseen
REACHING = 0.2  # seconds before and after a stance in which the leg is stretched for it
LEG_GAP, PASSING = 0.06, 0.14  # hip heights: between the legs' middles, while this near in passing
DROP_SECONDS = 0.13  # the hips begin to give way this long before a leg needs it


def plant(motion: Motion, context: TakeContext) -> Motion:
    if not context.request.polish:
        return motion
    first, last = motion.held
    count = len(motion) - max(last - 1, 0)
    walked = replace(motion.posed(motion[:count]), stances=motion.stances[: count - 1])
    planted = _planted(walked, (first > 0, last > 0))
    stop = len(motion) - last
    return motion.posed(joined(motion[:first], planted[first:stop], motion[stop:]))


def _planted(world: Motion, held: tuple[bool, bool]) -> WorldPoses:
    """held says whether the first frame, and the last, must stay as they are."""
    library, stances, floor, fps = world.rig, world.stances, world.floor, world.fps
    body, size, points = library.body, library.body.hip_height, world.feet
    free = freedom(len(world), held, 3 * DROP_SECONDS * fps)
    goals, turns, drop = [], [], np.zeros((len(world), len(body.legs) // 2))
    legs = [LegIK(library, world, limb, free) for limb in body.legs]
    for side, limb in enumerate(body.legs):
        heel, ball = stances[:, side].T
        down = heel | ball
        ankle = from_above(points[:, side, 0])
        sole = from_above(points[:, side, 1]) - ankle
        twist = np.angle(sole[1:] * sole[:-1].conj())
        if body.four_legged:  # a paw may point straight down
            paw = world.rotations[:, limb.ankle]
            twist = quat.to_rotation_vector(quat.multiply(paw[1:], quat.inverse(paw[:-1])))[:, 2]
        yaw = _cancel(np.where(heel & ball, twist, 0), down, held, fps)
        slide = np.where(ball, np.diff(ankle + sole * np.exp(1j * yaw)), np.diff(ankle))
        shift = _cancel(slide, down, held, fps)
        clearance = clearances(body, world, floor)[:, side]
        if body.four_legged:
            balls = ankle + sole * np.exp(1j * yaw) + shift
            lift = free * press(clearance, balls, down, size, fps)
        else:
            lift = free * _settle(clearance, down, size, fps)
        if any(held):  # a hand-off may carry a foot into the floor before it is free to be planted
            lift = np.maximum(lift, min(-SINK * size, *clearance[[0, -1]][list(held)]) - clearance)
        goal, turn = at_height(ankle + shift, points[:, side, 0, 2] + lift), quat.about_axis(2, yaw)
        if body.four_legged:
            reach = points[:, side, 1] - points[:, side, 0]
            pitched = quat.multiply(turn, toes_down(world, limb, reach, lift))
            goal, turn = goal + quat.rotate(turn, reach) - quat.rotate(pitched, reach), pitched
        goals.append(goal)
        turns.append(turn)

    pairs = [slice(first, first + 2) for first in range(0, len(legs), 2)]
    apart = np.hstack([_passing_room(world, np.stack(goals[own], axis=1), own) for own in pairs])
    reached = WorldPoses(world.rotations.copy(), world.heads.copy())
    for side, leg in enumerate(legs):
        goals[side] += free[:, None] * apart[:, side]
        if leg.limb.socket >= 0:
            lack = peak(leg.too_far(world, goals[side]).clip(0), SOCKET_SECONDS * fps)
            leg.swing_socket(reached, goals[side], free * lack, SOCKET_SECONDS * fps)
        reaching = peak(planted_frames(stances[:, side].any(axis=1)), REACHING * fps)
        own = drop[:, side // 2]
        own[:] = np.maximum(own, leg.too_high(reached, goals[side]) * reaching)

    drop = np.minimum(drop, (MOST_GIRDLE_DROP if body.four_legged else MOST_DROP) * size)
    drop = smooth(peak(drop, DROP_SECONDS * fps), DROP_SECONDS * fps * 0.55)
    planted, pitch = lifted(body, reached, -free[:, None] * drop)
    if body.four_legged:
        legs = [LegIK(library, planted, limb, free) for limb in body.legs]
        turns = [quat.multiply(turn, quat.inverse(pitch)) for turn in turns]
    for leg, goal, turn in zip(legs, goals, turns, strict=True):
        leg.reach(planted, goal, turn)
    return planted


def _passing_room(world: Motion, ankles: Floats, pair: slice) -> Floats:
    """(frames, side, 3) the move that takes a swinging foot round the other leg, not through it."""
    body, size, fps, feet = (
        world.rig.body,
        world.rig.body.hip_height,
        world.fps,
        world.feet[:, pair],
    )
    knees, moved = world.heads[:, [leg.knee for leg in body.legs[pair]]], ankles - feet[:, :, 0]
    shins = [ankles + share * (knees + moved / 2 - ankles) for share in (0, 0.25, 0.5)]
    points = np.stack([*shins, feet[:, :, 1] + moved], axis=2)
    between, left = points[:, 0, :, None] - points[:, 1, None], 1j * facing(body, world.heads)
    flat = from_above(between) * left.conj()[:, None, None]
    passing = 1 - ease(np.hypot(flat.imag, between[..., 2]) / (PASSING * size) * 2 - 1)
    lack = (np.clip(LEG_GAP * size - flat.real, 0, LEG_GAP * size) * passing).max(axis=(1, 2))
    lack = smooth(peak(lack, 2 * CARRY_SECONDS * fps), CARRY_SECONDS * fps)
    swinging = ~np.transpose(
        [planted_frames(down) for down in world.stances[:, pair].any(axis=2).T]
    )
    share = smooth(1.0 * ~peak(~swinging, CARRY_SECONDS * fps), CARRY_SECONDS * fps / 2) * swinging
    return at_height((lack * left)[:, None] * share * [1, -1])


def freedom(count: int, held: tuple[bool, bool], frames: float) -> Floats:
    """0 on a frame that is held, rising to 1 so many frames from it."""
    rise = ease(np.arange(count) / frames)
    return np.where(held[0], rise, 1) * np.where(held[1], rise[::-1], 1)


def _cancel(slide: Floats, down: Flags, held: tuple[bool, bool], fps: float) -> Floats:
    """The offset, on each frame, that undoes the slide within each stance."""
    drift = -running_sum(slide * down)
    offset, last = np.zeros_like(drift), len(slide)
    for first, stop in zip(*spans(down), strict=True):
        part = drift[first : stop + 1]
        # A stance at a held end stays where that has the foot, as does one with too little of a
        # swing between them to give anything back in.
        gaps = np.array([first, last - stop]) / (GIVE_BACK_SECONDS * fps)
        opens, closes = held * (1 - ease(gaps - 0.5))
        start, end = part[0] - part.mean(), part[-1] - part.mean()
        start, end = (
            opens * start + (1 - opens) * closes * end,
            closes * end + (1 - closes) * opens * start,
        )
        base = part.mean() + start + (end - start) * ease(np.linspace(0, 1, len(part)))
        offset[first : stop + 1] = part - base
    known = planted_frames(down)
    known[[0, -1]] |= held
    return across_swings(offset, known, -slide * down, fps)


def _settle(clearance: Floats, down: Flags, size: float, fps: float) -> Floats:
    """The lift that stands each stance on the floor, and keeps each swing out of it."""
    lift = np.zeros(len(clearance))
    for first, stop in zip(*spans(down), strict=True):
        lift[first : stop + 1] = -np.median(clearance[first : stop + 1])
    lift = np.clip(lift, -MOST_SETTLE * size, MOST_SETTLE * size)
    lift = across_swings(lift, planted_frames(down), np.zeros(len(down)), fps)
    sunk = np.maximum(-(clearance + lift) - SINK * size, 0)
    return lift + smooth(peak(sunk, CARRY_SECONDS * fps), CARRY_SECONDS * fps)
