"""Finds the fit that takes an animal onto the ground: each girdle rides over its own paws."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import peak, smooth
from ..base.skeleton import from_above
from ..environment.surface import Terrain
from ..library.sampling import pitch_for
from .footfalls import find_footfalls
from .footholds import find_foothold, soles
from .ground_fit import Fit, too_high
from .hip_lifts import DIP_SECONDS, RIDE_SECONDS
from .motion import Motion
from .strides import Footing, Stride, stride
from .walk_fit import foot_parts, grades_along, held_foothold, pinned_fit

SOUNDING_SECONDS = 0.2
STEP_UPHILL = 0.45  # hip heights for a grade of 1: the legs stand between plumb and square to it
MOST_DIP, MOST_UNEVEN_DIP = 0.25, 0.1  # hip heights: of a girdle, and of one below the other
SOUNDINGS = 3  # from the hips to a paw, each near enough to the last to be on its storey


def fit_paws(
    motion: Motion,
    terrain: Terrain,
    levels: Floats,
    ends: tuple[Fit | None, Fit | None],
    marks: Ints,
) -> tuple[Fit, Flags]:
    """As `fit_walk`. The hips stay on their track throughout, and so on the marks."""
    rig, fps, count = motion.rig, motion.fps, len(motion)
    sole = soles(rig.body, motion, motion.floor, terrain.size)
    frames = np.arange(0, count, max(round(SOUNDING_SECONDS * fps), 1))
    under = np.tile(levels[frames, None], 4)
    for share in np.linspace(0, 1, SOUNDINGS + 1)[1:]:
        places = motion.hips[frames, None] * (1 - share) + from_above(sole[frames, :, 2]) * share
        found = terrain.heights(places, under)
        under = np.where(np.isnan(found), under, found)
    under = np.transpose([np.interp(np.arange(count), frames, own) for own in under.T])
    nudges = STEP_UPHILL * terrain.size * grades_along(motion.hips, levels, terrain.size, fps)[0]
    strides = _strides(motion, terrain, sole, under, nudges, ends)
    rises = np.transpose([own.rises for own in strides]).reshape(count, 2, 2).mean(axis=2)
    # A girdle is over the middle of a stance, and so rises as its paws do through their swings.
    lifts = smooth(rises, RIDE_SECONDS * fps * np.sqrt(terrain.size), keep_slope=True)
    level = np.zeros((count, 3))
    fit = Fit(lifts[:, 0], level, level, np.zeros(count), *foot_parts(motion, strides))

    def riding(lifts: Floats) -> Fit:
        return replace(fit, lifts=lifts[:, 0], leans=pitch_for(rig.body, motion.heads, lifts))

    dips = np.zeros_like(lifts)
    for _ in range(2):  # a blur falls a little short of a sharp peak
        excess = too_high(rig, motion, riding(lifts - dips)).clip(0)
        dips += smooth(peak(excess, DIP_SECONDS * fps), DIP_SECONDS * fps * 0.8)
        # Pitching draws the shoulders back from their paws, so past a point both girdles sink.
        dips = dips.clip(max=MOST_DIP * terrain.size)
        dips = np.maximum(dips, dips[:, ::-1] - MOST_UNEVEN_DIP * terrain.size)
    return pinned_fit(riding(lifts - dips), ends, fps), motion.stances


def _strides(
    motion: Motion,
    terrain: Terrain,
    sole: Floats,
    under: Floats,
    nudges: Ground,
    ends: tuple[Fit | None, Fit | None],
) -> list[Stride]:
    falls, strides = find_footfalls(motion.stances, sole, (bool(ends[0]), bool(ends[1]))), []
    for side in range(4):
        own, holds = [fall for fall in falls if fall.side == side], []
        for fall in own:
            flat, level = sole[fall.rest, side], under[fall.rest, side]
            nudge = 0j if fall.fixed else complex(nudges[fall.rest])
            held = held_foothold(motion, fall, flat, ends)
            holds.append(held or find_foothold(terrain, flat, level, nudge, fall.fixed))
        footing = Footing(own, holds, np.zeros(len(own)), np.zeros((len(own), 2), bool))
        strides.append(stride(motion, terrain, footing, sole[:, side], under[:, side]))
    return strides
