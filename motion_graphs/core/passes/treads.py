"""Which tread each footfall takes. A flight is planned as a whole, so that its steps are even."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction, ease, peak, running_sum, smooth
from ..base.skeleton import at_height, from_above
from ..environment.surface import STOREY, Terrain
from .footfalls import LOWEST_RISER, Footfall, risers_between
from .footholds import ALONG, MOST_ALONG, fits_along, soundings
from .motion import Motion

TRACK_SECONDS = 0.3  # a blur this wide takes the sway out of the hips' track
RAMP_SECONDS = 0.35  # and one this wide makes a ramp of a flight
APPROACH = 3  # footfalls before and after a riser, which lengthen or shorten to meet it
MOST_CARRIED = 34  # soundings by which the hips may go along with the feet
FREE_AFTER = 1.0  # hip heights of walking from a mark, after which they may go all of that
# What a plan pays, with lengths in hip heights: for each of mean gap under a sole, and for the
# square of a change in a step's length, of a rise unlike the ramp's, and of a shift.
GAP_COST, STRETCH_COST, RISE_COST, SHIFT_COST = 3.0, 1.0, 4.0, 0.03
LUNGE_COST, STAIR_STEP = 2.0, 0.38  # for the square of what a step over a riser has beyond this
SKIP_COST = 40.0  # for the square of what a step rises beyond any near it on the ramp
STRAND_COST = 1.0  # more, for the square of a shift that the hips cannot follow
LEAD = 0.1  # hip heights by which the hips hang back from the feet, going up a grade of 1
NARROWEST = 0.06  # hip heights from the track to a foot on stairs, so the other has room to pass


@dataclass(frozen=True, eq=False)
class TreadPlan:
    nudges: Ground  # (footfalls,)
    levels: Floats  # (footfalls,) about the ground's height there
    shifts: Ground  # (frames,) of the hips
    hip_levels: Floats  # (frames,) the ground's height under them


def plan_treads(
    motion: Motion,
    terrain: Terrain,
    falls: list[Footfall],
    sole: Floats,
    start: TreadPlan,
    marks: Ints,
) -> TreadPlan:
    """Improves on `start` near risers. On the frames of `marks` the hips stay where they are."""
    size, fps = terrain.size, motion.fps
    rests = np.array([fall.rest for fall in falls])
    feet = from_above(sole[rests, [fall.side for fall in falls], 1:3])
    middles = feet.mean(axis=1)
    stepped = risers_between(terrain, at_height(middles, start.levels)) != 0
    if not stepped.any():
        return start
    loose = peak(stepped, APPROACH) & ~np.array([fall.fixed or fall.in_air for fall in falls])

    track = smooth(motion.hips, TRACK_SECONDS * fps, keep_slope=True)
    walked = running_sum(np.abs(np.diff(track)))
    to_mark = np.abs(walked[:, None] - walked[marks]).min(axis=1)
    free = ease(to_mark / (FREE_AFTER * size))
    ahead, behind = (np.interp(walked + way * size / 3, walked, track) for way in (1, -1))
    courses = direction(ahead - behind)
    times = np.array([(fall.first + fall.last) // 2 for fall in falls])
    beside = (middles - track[times]) / courses[times]
    stations = walked[times] + beside.real
    outward = np.array([1 - 2 * fall.side for fall in falls])
    # Walking backward, the left foot is on the right of the track.
    outward = outward * np.sign((np.diff(feet)[:, 0] / courses[times]).real)
    wider = np.clip(NARROWEST * size - outward * beside.imag, 0, NARROWEST * size)
    widen = 1j * outward * wider * (peak(stepped, 1) & loose)

    options = []
    for index, time in enumerate(times):
        most = (MOST_ALONG + round(MOST_CARRIED * free[time])) * loose[index]
        shifts = ALONG * np.arange(-most, most + 1)
        heights, gaps = start.levels[[index]], np.zeros(1)
        if loose[index]:
            half = abs(feet[index, 1] - feet[index, 0]) / 2 / size
            line = size * soundings(half, most)
            near = np.interp(stations[index] + line, walked, start.hip_levels)
            found = terrain.heights(middles[index] + courses[time] * (line + widen[index]), near)
            found = np.where(np.isnan(found), near - STOREY * size, found)
            heights, gaps = fits_along(found, half, size)
        costs = GAP_COST * gaps / size + (SHIFT_COST + STRAND_COST * (1 - free[time])) * shifts**2
        options.append(_Options(shifts, heights / size, costs))
    ramp = smooth(start.hip_levels, RAMP_SECONDS * fps)
    rises, steps = np.diff([np.interp(stations, walked, ramp), stations]) / size
    # The search shortens steps in the midst of a flight, and its first and last must match those.
    longest = np.maximum(-peak(-steps, APPROACH), STAIR_STEP)
    chosen = _cheapest(options, rises, steps - longest)
    along, levels = (
        size * np.array([getattr(own, name)[at] for own, at in zip(options, chosen, strict=True)])
        for name in ("shifts", "heights")
    )

    frames, order = np.arange(len(track)), np.argsort(times)
    up = np.interp(walked + size / 2, walked, ramp) - np.interp(walked - size / 2, walked, ramp)
    carried = np.interp(frames, times[order], along[order])
    carried -= LEAD * np.maximum(up, 0) * np.interp(frames, times[order], loose[order])
    carried = free * smooth(carried, TRACK_SECONDS * fps)
    return TreadPlan(
        np.where(loose, courses[times] * (along + widen), start.nudges),
        levels,
        carried * courses,
        np.interp(walked + carried, walked, start.hip_levels),
    )


@dataclass(frozen=True, eq=False)
class _Options:
    """The places that one footfall may take. Lengths are in hip heights."""

    shifts: Floats
    heights: Floats
    costs: Floats


def _cheapest(options: list[_Options], rises: Floats, excesses: Floats) -> list[int]:
    """An option for each footfall, by dynamic programming.

    For each step, `rises` has the ramp's, and `excesses` how much too long it is to take a riser.
    """
    totals, came_from = options[0].costs, []
    highest = peak(np.abs(rises), APPROACH) + LOWEST_RISER
    for (last, own), rise, most, excess in zip(
        pairwise(options), rises, highest, excesses, strict=True
    ):
        longer, higher = own.shifts[:, None] - last.shifts, own.heights[:, None] - last.heights
        lunge = np.maximum(excess + longer, 0) * (np.abs(higher) > LOWEST_RISER)
        ways = STRETCH_COST * longer**2 + RISE_COST * (higher - rise) ** 2 + LUNGE_COST * lunge**2
        ways += totals + SKIP_COST * np.maximum(np.abs(higher) - most, 0) ** 2
        came_from.append(ways.argmin(axis=1))
        totals = ways.min(axis=1) + own.costs
    chosen = [int(totals.argmin())]
    for sources in came_from[::-1]:
        chosen.append(int(sources[chosen[-1]]))
    return chosen[::-1]
