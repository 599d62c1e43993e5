"""One foot over the ground: each stance on its foothold, and each swing clear of what it passes."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import direction, ease, peak, smooth
from ..base.skeleton import from_above
from ..environment.surface import Terrain
from .foot_track import FootTrack, captured_track, flat_foot
from .footfalls import Footfall
from .footholds import SINK, UP, Foothold
from .motion import Motion
from .stair_gait import stair_share, stair_track
from .stances import planted_frames

CLEAR = 0.025  # hip heights to leave under a swinging foot, if the capture leaves that much
MARGIN = 0.03  # hip heights more of shoe at each end in mid-swing, so that it brushes no riser
HOVER = 0.013  # hip heights: the most that a planted foot may rise, as it rolls or in a hand-off
KICK, MOST_KICK_LOST = 0.08, 0.8  # hip heights from which a swing is one; the share of it
SETTLE_SECONDS = 0.04  # the blur on holding it down
# Past what it had to clear, a lift dies away over a few of these: on open ground, and on stairs.
SAG_SECONDS = 0.05, 0.15
CLOSE_ENOUGH = 1e-4  # metres
MOST_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Stride:
    track: FootTrack
    rises: Floats  # (frames,) how far it is above the capture's for the ground's height alone
    stairs: Floats  # (frames,) how far it has the gait of stairs, from 0 to 1


@dataclass(frozen=True, eq=False)
class Footing:
    """One foot's stances, in order."""

    falls: list[Footfall]
    holds: list[Foothold]
    risers: Floats  # the height of those between each and the other foot's last
    stairs: Flags  # (stances, 2) the swing to each begins as on stairs, and ends so


def stride(
    motion: Motion, terrain: Terrain, footing: Footing, sole: Floats, levels: Floats
) -> Stride:
    """`sole` is the foot's on the level floor, and `levels` about the ground's height under it."""
    falls, size, fps, count = footing.falls, terrain.size, motion.fps, len(motion)
    side = falls[0].side
    captured, limb = captured_track(motion, side), motion.rig.body.legs[side]
    # A paw is a point, so that one of its stances will do for all.
    alike = len(falls) if motion.rig.body.four_legged else 1
    flats = [flat_foot(motion, side, fall.rest, size) for fall in falls[::alike]] * alike
    track = _laid(motion, footing, captured, sole, size)
    rises = track.balls[:, 2] - captured.balls[:, 2]
    stairs = stair_share(falls, footing.stairs, count, fps)
    if stairs.any():
        risers, jointed = footing.risers, limb.toe != limb.ankle
        stepping = stair_track(track, falls, footing.holds, flats, risers, jointed, size, fps)
        track = track.mixed(stepping, stairs)

    lifts = np.zeros(count)
    edges = [(-1, -1), *((fall.first, fall.last) for fall in falls), (count, count)]
    landed = [flat for fall, flat in zip(falls, flats, strict=True) if not fall.in_air] or flats
    for index, ((_, leaves), (lands, _)) in enumerate(pairwise(edges)):
        own = slice(max(leaves + 1, 0), min(max(lands, 0), count))
        if own.start < own.stop:
            flat = landed[min(max(index - 1, 0), len(landed) - 1)]
            aloft = np.sin(np.pi * (np.arange(count)[own] - leaves) / (lands - leaves))[:, None]
            clear = np.minimum(flat.sole(captured[own])[..., 2], CLEAR * size)
            clear += stairs[own, None] * (CLEAR * size * aloft - clear)
            needs = _needs(terrain, flat.sole(track[own]), clear, levels[own])
            sag = float(np.interp(stairs[own].mean(), (0, 1), SAG_SECONDS))
            early, late = own.start - leaves - 1, lands - own.stop  # frames outside the take
            clamped = index > 0, index < len(falls)
            lifts[own] = arch(np.pad(needs, (early, late)), clamped, sag * fps)[early:][
                : len(needs)
            ]
    return Stride(replace(track, balls=track.balls + lifts[:, None] * UP), rises, stairs)


def _laid(
    motion: Motion, footing: Footing, captured: FootTrack, sole: Floats, size: float
) -> FootTrack:
    """The captured track, moved as one foothold has it and then, through a swing, as the next."""
    frames, fps = np.arange(len(motion)), motion.fps
    steps = zip(footing.falls, footing.holds, strict=True)
    seen = [(fall, hold) for fall, hold in steps if fall.last >= 0 and fall.first < len(motion)]
    falls, holds = zip(*seen, strict=True)
    planted = planted_frames(motion.stances[:, falls[0].side].any(axis=1))
    firsts, lasts = np.array([(fall.first, fall.last) for fall in falls]).T
    pivots, places, tilts = (
        np.array([getattr(hold, name) for hold in holds]) for name in ("pivot", "place", "tilt")
    )
    before = np.maximum(np.searchsorted(firsts, frames, "right") - 1, 0)
    after = np.minimum(before + 1, len(falls) - 1)
    share = ease((frames - lasts[before]) / np.maximum(firsts[after] - lasts[before], 1))
    lowest = sole[:, 1:3, 2].min(axis=1)
    # A foot tilts about its own lowest part, so that it rises straight up from a slope.
    above = lowest[:, None] * UP
    leaving, landing = (
        places[own] + above + quat.rotate(tilts[own], captured.balls - above - pivots[own])
        for own in (before, after)
    )
    balls = leaving + (landing - leaving) * share[:, None]
    settle = np.clip(lowest, -SINK * size, HOVER * size) - lowest
    # Begun a little early, so that the foot is down when its stance begins.
    held_down = np.minimum(
        peak(np.maximum(-settle, 0) * planted, SETTLE_SECONDS * fps), np.abs(lowest)
    )
    balls[:, 2] += smooth(np.maximum(settle, 0) * planted - held_down, SETTLE_SECONDS * fps)
    # A runner's kick on top of a climb would fold the knee shut.
    climb = np.abs(places[after, 2] - places[before, 2]) / size
    kick = smooth(np.maximum(lowest - KICK * size, 0), SETTLE_SECONDS * fps)
    swinging = (frames > lasts[before]) & (frames < firsts[after])
    balls[:, 2] -= kick * swinging * np.minimum(climb, MOST_KICK_LOST)
    turns = quat.mix(tilts[before], tilts[after], share)
    return FootTrack(balls, *(quat.multiply(turns, own) for own in (captured.feet, captured.toes)))


def _needs(terrain: Terrain, sole: Floats, clear: Floats, levels: Floats) -> Floats:
    """How far each frame's sole must rise, for each of its points to be so clear of the ground."""
    places = from_above(sole)
    heels, tips = places[:, :2], places[:, -2:]
    ahead = direction(tips - heels)
    # The margin grows as the toes set off, and is gone as the heel arrives: they fit their treads.
    gone, left = (((tips - tips[0]) / ahead).real, ((heels[-1] - heels) / ahead).real)
    margin = ahead * np.clip(np.minimum(gone, left) / 2, 0, MARGIN * terrain.size)
    heels -= margin
    tips += margin
    needs = terrain.heights(places, levels[:, None]) + clear - sole[..., 2]
    return np.nan_to_num(needs, nan=0.0).max(axis=1)


def arch(needs: Floats, clamped: tuple[bool, bool], sag: float) -> Floats:
    """The curve that bends least while it passes over `needs`, level with 0 past a clamped end.

    It falls back over a few times `sag` frames.
    """
    count = len(needs)
    if needs.max() < CLOSE_ENOUGH:
        return np.zeros(count)
    before, after = 2 * clamped[0], 2 * clamped[1]
    bends = np.diff(np.eye(before + count + after), 2, axis=0)[:, before : before + count]
    response = np.linalg.inv(bends.T @ bends + np.eye(count) / sag**4)
    pushes, curve = np.zeros(count), np.zeros(count)
    for _ in range(MOST_ROUNDS):
        # Push where it is lowest, or let go where a push is no longer needed.
        short = needs - curve
        worst = int(np.argmax(np.where(pushes > 0, np.abs(short), short)))
        if abs(short[worst]) < CLOSE_ENOUGH:
            break
        change = max(short[worst] / response[worst, worst], -pushes[worst])
        pushes[worst] += change
        curve += change * response[:, worst]
    return np.maximum(curve, needs)
