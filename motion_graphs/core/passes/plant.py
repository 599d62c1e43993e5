"""Plant the feet. A foot keeps its captured roll, about a heel and then a ball that stay put.

Whatever a foot would have slid in a stance is taken off it there, and given back in its swing.
"""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Quats
from ..base.signals import ease, peak, running_sum, smooth, spans
from ..base.skeleton import WorldPoses, at_height, from_above, joined
from ..library.leg_ik import LegIK
from ..library.library_model import Limb
from ..library.sampling import clearances, facing, lifted
from .context import TakeContext
from .motion import Motion
from .stances import planted_frames

CARRY_SECONDS = 0.05  # a correction's speed dies away over about this long, outside a stance
MOST_SETTLE, MOST_DROP, SINK = 0.04, 0.08, 0.005  # hip heights: a foot, the hips, into the floor
MOST_GIRDLE_DROP = 0.14  # hip heights: an animal crouches into a turn
SUNK_HEEL = 0.6  # of a paw's slope at rest, to which it may give under a load
MOST_PRESS, PRESS_SECONDS = 0.16, 0.2  # hip heights, for a paw; and how soon it is let go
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
        lift = free * (_press if body.four_legged else _settle)(clearance, down, size, fps)
        goal, turn = at_height(ankle + shift, points[:, side, 0, 2] + lift), quat.about_axis(2, yaw)
        if body.four_legged:
            reach = points[:, side, 1] - points[:, side, 0]
            pitched = quat.multiply(turn, _toes_down(world, limb, reach, lift))
            goal, turn = goal + quat.rotate(turn, reach) - quat.rotate(pitched, reach), pitched
        goals.append(goal)
        turns.append(turn)

    pairs = [slice(first, first + 2) for first in range(0, len(legs), 2)]
    apart = np.hstack([_passing_room(world, np.stack(goals[own], axis=1), own) for own in pairs])
    reached = WorldPoses(world.rotations.copy(), world.heads.copy())
    for side, leg in enumerate(legs):
        goals[side] += free[:, None] * apart[:, side]
        if leg.limb.socket >= 0:
            lack = peak(leg.too_far(world, goals[side]).clip(0), CARRY_SECONDS * fps)
            leg.swing_socket(reached, goals[side], free * lack, CARRY_SECONDS * fps)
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
    return _across_swings(offset, known, -slide * down, fps)


def _across_swings(values: Floats, known: Flags, slopes: Floats, fps: float) -> Floats:
    """Ease from each stance's last value to the next one's first, with no kink at either."""
    if not known.any():
        return values
    frames, at = np.arange(len(values)), np.flatnonzero(known)
    following = np.searchsorted(at, frames)
    before, after = at[np.maximum(following - 1, 0)], at[np.minimum(following, len(at) - 1)]
    share = ease((frames - before) / np.maximum(after - before, 1))
    padded = np.r_[0, slopes, 0]

    def carried(away: Floats) -> Floats:
        return np.maximum(away, 0) * np.exp(-np.abs(away) / (CARRY_SECONDS * fps))

    leaving = values[before] + padded[before] * carried(frames - before)
    landing = values[after] - padded[after + 1] * carried(after - frames)
    share = np.where(frames < at[0], 1, np.where(frames > at[-1], 0, share))
    return np.where(known, values, leaving + (landing - leaving) * share)


def _settle(clearance: Floats, down: Flags, size: float, fps: float) -> Floats:
    """The lift that stands each stance on the floor, and keeps each swing out of it."""
    lift = np.zeros(len(clearance))
    for first, stop in zip(*spans(down), strict=True):
        lift[first : stop + 1] = -np.median(clearance[first : stop + 1])
    lift = np.clip(lift, -MOST_SETTLE * size, MOST_SETTLE * size)
    lift = _across_swings(lift, planted_frames(down), np.zeros(len(down)), fps)
    sunk = np.maximum(-(clearance + lift) - SINK * size, 0)
    return lift + smooth(peak(sunk, CARRY_SECONDS * fps), CARRY_SECONDS * fps)


def _press(clearance: Floats, down: Flags, size: float, fps: float) -> Floats:
    """The same for a paw, which has no heel to roll from: it is on the floor for all its stance."""
    lift = np.clip(-clearance, -MOST_PRESS * size, MOST_PRESS * size)
    planted = planted_frames(down)
    lift = _across_swings(lift * down.any(), planted, np.diff(lift) * down, fps)
    # Only the ends of a stance need it, and the swing keeps its height.
    lift *= 1 - ease(_frames_from(planted) / (PRESS_SECONDS * fps))
    return np.maximum(lift, -clearance)


def _toes_down(world: Motion, limb: Limb, reach: Floats, lift: Floats) -> Quats:
    """The pitch that lowers the ball of a paw with its toes up, where its heel would else sink."""
    faces = facing(world.rig.body, world.heads)
    own = np.arctan2(-reach[:, 2], (from_above(reach) * faces.conj()).real)
    flat = np.arctan2(-limb.ball[2], abs(from_above(limb.ball)))
    length = max(quat.length(limb.ball), 1e-6)
    angles = np.minimum(np.clip(SUNK_HEEL * flat - own, 0, 1), np.maximum(-lift, 0) / length)
    return quat.from_rotation_vector(at_height(1j * faces * angles * (own > -1)))


def _frames_from(flags: Flags) -> Floats:
    """How far each frame is from the nearest that is flagged."""
    frames = np.arange(len(flags), dtype=float)
    since = frames - np.maximum.accumulate(np.where(flags, frames, -np.inf))
    return np.minimum(
        since, np.minimum.accumulate(np.where(flags, frames, np.inf)[::-1])[::-1] - frames
    )
