"""One foot over the ground: each stance on its foothold, and each swing clear of what it passes."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground
from ..base.signals import ease, peak, smooth, spans
from ..base.skeleton import from_above
from ..environment.surface import Terrain
from .footholds import SINK, UP, Foothold, find_foothold
from .stances import planted_frames

CLEAR = 0.025  # hip heights to leave under a swinging foot, if the capture leaves that much
HOVER = 0.013  # hip heights: the most that a planted foot may rise, as it rolls or in a hand-off
KICK, MOST_KICK_LOST = 0.08, 0.8  # hip heights from which a swing is one; the share of it
SETTLE_SECONDS = 0.04  # the blur on holding it down
SAG_SECONDS = 0.05  # past what it had to clear, a lift dies away over a few of these
CLOSE_ENOUGH = 1e-4  # metres
MOST_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Stride:
    moves: Floats  # (frames, 3) of the ankle
    tilts: Floats  # (frames, 3) rotation vectors
    rises: Floats  # (frames,) the part of the move that is the ground's height


def stride(
    terrain: Terrain,
    ankle: Floats,
    sole: Floats,
    down: Flags,
    levels: Floats,
    nudges: Ground,
    ends: tuple[Foothold | None, Foothold | None],
    fps: float,
) -> Stride:
    """`down` is by step, the rest by frame. `ends` hold the foot on the first and last frame."""
    count, frames = len(ankle), np.arange(len(ankle))
    planted = planted_frames(down)
    down = planted.copy()
    given = {frame: end for frame, end in zip((0, count - 1), ends, strict=True) if end}
    given = {frame: end for frame, end in given.items() if not down[frame]}
    down[list(given) if given or down.any() else 0] = True
    firsts, stops = spans(down)
    lasts, holds = stops - 1, []
    for first, last in zip(firsts, lasts, strict=True):
        flattest = first + int(sole[first : last + 1, 1:3, 2].max(axis=1).argmin())
        fixed = bool((ends[0] and first == 0) or (ends[1] and last == count - 1))
        nudge = 0j if fixed else nudges[flattest]
        if first == last and first in given:
            holds.append(given[first])
        else:
            holds.append(find_foothold(terrain, sole[flattest], levels[flattest], nudge, fixed))
    pivots, places, tilts = (
        np.array([getattr(hold, name) for hold in holds]) for name in ("pivot", "place", "tilt")
    )

    before = np.maximum(np.searchsorted(firsts, frames, "right") - 1, 0)
    after = np.minimum(before + 1, len(holds) - 1)
    share = ease((frames - lasts[before]) / np.maximum(firsts[after] - lasts[before], 1))
    points = np.concatenate([ankle[:, None], sole], axis=1)
    # A foot tilts about its own lowest part, so that it rises straight up from a slope.
    above = sole[:, 1:3, 2].min(axis=1)[:, None, None] * UP
    leaving, landing = (
        places[own, None]
        + above
        + quat.rotate(tilts[own, None], points - above - pivots[own, None])
        for own in (before, after)
    )
    moved = leaving + (landing - leaving) * share[:, None, None]
    lowest = sole[:, 1:3, 2].min(axis=1)
    settle = np.clip(lowest, -SINK * terrain.size, HOVER * terrain.size) - lowest
    # Begun a little early, so that the foot is down when its stance begins.
    held_down = np.minimum(
        peak(np.maximum(-settle, 0) * planted, SETTLE_SECONDS * fps), np.abs(lowest)
    )
    moved[..., 2] += smooth(np.maximum(settle, 0) * planted - held_down, SETTLE_SECONDS * fps)[
        :, None
    ]
    # A runner's kick on top of a climb would fold the knee shut.
    climb = np.abs(places[after, 2] - places[before, 2]) / terrain.size
    kick = smooth(np.maximum(lowest - KICK * terrain.size, 0), SETTLE_SECONDS * fps) * ~down
    moved[..., 2] -= (kick * np.minimum(climb, MOST_KICK_LOST))[:, None]
    moves = moved[:, 0] - ankle

    lifts = np.zeros(count)
    for first, stop in zip(*spans(~down), strict=True):
        own = slice(first, stop)
        needs = _needs(terrain, moved[own, 1:], sole[own], levels[own])
        lifts[own] = arch(needs, (first > 0, stop < count), fps)
    turns = quat.to_rotation_vector(quat.mix(tilts[before], tilts[after], share))
    return Stride(moves + lifts[:, None] * UP, turns, moves[:, 2])


def _needs(terrain: Terrain, moved: Floats, sole: Floats, levels: Floats) -> Floats:
    """How far each frame's sole must rise, to be as clear of the ground as it was of the floor."""
    moved, sole = (np.concatenate([p, (p[:, 1:] + p[:, :-1]) / 2], axis=1) for p in (moved, sole))
    ground = terrain.heights(from_above(moved), levels[:, None])
    # The ends of a shoe are a guess, and a capture may put them through its floor.
    deepest = terrain.size * np.array([1, SINK, SINK, 1, 1, SINK, 1])
    needs = ground + np.clip(sole[..., 2], -deepest, CLEAR * terrain.size) - moved[..., 2]
    return np.nan_to_num(needs, nan=0.0).max(axis=1)


def arch(needs: Floats, clamped: tuple[bool, bool], fps: float) -> Floats:
    """The curve that bends least while it passes over `needs`, level with 0 past a clamped end."""
    count = len(needs)
    if needs.max() < CLOSE_ENOUGH:
        return np.zeros(count)
    before, after = 2 * clamped[0], 2 * clamped[1]
    bends = np.diff(np.eye(before + count + after), 2, axis=0)[:, before : before + count]
    response = np.linalg.inv(bends.T @ bends + np.eye(count) / (SAG_SECONDS * fps) ** 4)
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
