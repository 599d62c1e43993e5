"""Finds the fit that takes a planted walk from its level floor onto the ground."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import ease, peak, slope, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..environment.surface import Terrain
from ..library.library_model import Library
from ..library.sampling import facing
from .foot_track import captured_track
from .footfalls import Footfall, beyond_ends, find_footfalls, risers_between
from .footholds import UP, Foothold, find_foothold, soles
from .ground_fit import Fit, apply
from .hip_lifts import RIDE_SECONDS, hip_lifts
from .motion import Motion
from .stair_gait import on_stairs
from .strides import Footing, Stride, stride
from .treads import TreadPlan, plan_treads

GRADE_SECONDS = 0.35  # the lean follows the slope through a blur this wide
PASS_SECONDS = 0.5  # the hips pass by wherever a foot is, within this long
PIN_SECONDS = 0.5  # over which a fit comes round to that of a held end
SLOW = 0.3  # hip heights a second: below this pace, one stands upright on any slope
LEAN = 0.4  # of the slope's angle, going up; going down, one stays upright
TIGHTEST_ANKLE = np.radians(54)  # between shin and sole: past it, the heel comes up
MOST_ROLL = np.radians(45)  # on top of the capture's own: toes bend no further
HEEL_SECONDS = 0.06  # the blur on that
# Feet land this many hip heights uphill for a grade of 1, which spares the lower leg's reach.
STEP_UPHILL, STRIDING = 0.2, 1.2  # short steps, below this many hip heights a second, need less


def fit_walk(
    motion: Motion,
    terrain: Terrain,
    levels: Floats,
    ends: tuple[Fit | None, Fit | None],
    marks: Ints,
) -> tuple[Fit, Flags]:
    """The fit, and the stances that the motion has with it.

    `levels` are the ground's heights under the hips, which stay put on the frames of `marks`.
    `ends` are the fits, of one frame each, that the first frame and the last must have.
    """
    library, fps, size = motion.rig, motion.fps, terrain.size
    sole = soles(library.body, motion, motion.floor, size)
    uphill, climbs = grades_along(motion.hips, levels, size, fps)
    strides, shifts = _strides(motion, terrain, sole, levels, uphill, ends, marks)
    lifts = smooth((strides[0].rises + strides[1].rises) / 2, RIDE_SECONDS * fps)
    angles = smooth(LEAN * np.arctan(np.abs(uphill)) * climbs, RIDE_SECONDS * fps)
    leans = at_height(1j * facing(library.body, motion.heads) * angles)
    for end, frame in zip(ends, (0, -1), strict=True):
        if end:
            lifts = _pinned(lifts, frame, end.lifts, PIN_SECONDS * fps)
            leans = _pinned(leans, frame, end.leans, PIN_SECONDS * fps)
    stairs = smooth(np.maximum(strides[0].stairs, strides[1].stairs), RIDE_SECONDS * fps)
    fit = Fit(lifts, at_height(shifts), leans, stairs, *foot_parts(motion, strides))
    uneven = peak(np.abs(strides[0].rises - strides[1].rises), GRADE_SECONDS * fps)
    fit = replace(fit, lifts=hip_lifts(motion, fit, uneven, size))

    rolls = _heel_lifts(library, motion, fit, sole, fps)
    stepping = np.stack([own.stairs for own in strides], axis=1)[..., None]
    moves = fit.moves - (1 - stepping) * _toes_first(sole, rolls, motion.stances, fps)
    both = quat.multiply(*(quat.from_rotation_vector(own) for own in (rolls, fit.rolls)))
    fit = replace(fit, rolls=quat.to_rotation_vector(both), moves=moves)
    fit = pinned_fit(fit, ends, fps)
    # On stairs the ball is down for all of a stance, and the heel only in the midst of it.
    on_balls = np.stack([motion.stances.all(axis=2), motion.stances.any(axis=2)], axis=2)
    return fit, np.where(stepping[1:] > 0.5, on_balls, motion.stances)


def _strides(
    motion: Motion,
    terrain: Terrain,
    sole: Floats,
    levels: Floats,
    uphill: Ground,
    ends: tuple[Fit | None, Fit | None],
    marks: Ints,
) -> tuple[list[Stride], Ground]:
    """Each foot over the ground, and how far the hips go along with them."""
    size, fps, hips, ankles = terrain.size, motion.fps, motion.hips, motion.feet[:, :, 0]
    passing = _passing(hips, from_above(ankles), fps)
    pace = np.abs(smooth(slope(hips), GRADE_SECONDS * fps)) * fps
    nudges = STEP_UPHILL * size * uphill * np.minimum(pace / (STRIDING * size), 1) ** 2
    for end, order in zip(ends, (1, -1), strict=True):
        if end:  # a foot that is about to land has no time to go elsewhere
            nudges = nudges * ease(np.arange(len(hips)) / (PIN_SECONDS * fps) - 1)[::order]
    falls = find_footfalls(motion.stances, sole, (bool(ends[0]), bool(ends[1])))
    rests, sides, fixed = np.array([(fall.rest, fall.side, fall.fixed) for fall in falls]).T
    plan = TreadPlan(nudges[rests] * (1 - fixed), levels[passing[rests, sides]], 0 * hips, levels)
    plan = plan_treads(motion, terrain, falls, sole, plan, marks)

    holds = []
    for fall, level, nudge in zip(falls, plan.levels, plan.nudges, strict=True):
        own = sole[fall.rest, fall.side]
        held = held_foothold(motion, fall, own, ends)
        holds.append(held or find_foothold(terrain, own, level, nudge, fall.fixed))
    falls, holds = beyond_ends(terrain, falls, holds, sole, fps)
    risers = risers_between(terrain, np.array([hold.place for hold in holds]))
    stairs, strides = on_stairs(falls, risers), []
    for side in range(2):
        at = [index for index, fall in enumerate(falls) if fall.side == side]
        footing = Footing([falls[i] for i in at], [holds[i] for i in at], risers[at], stairs[at])
        near = plan.hip_levels[passing[:, side]]
        strides.append(stride(motion, terrain, footing, sole[:, side], near))
    return strides, plan.shifts


def foot_parts(motion: Motion, strides: list[Stride]) -> tuple[Floats, Floats, Floats]:
    """The moves, tilts and rolls that put the feet on their tracks."""
    parts = []
    for side, own in enumerate(strides):
        captured, ankle = captured_track(motion, side), motion.feet[:, side, 0]
        tilts = quat.multiply(own.track.toes, quat.inverse(captured.toes))
        turns = quat.multiply(own.track.feet, quat.inverse(captured.feet))
        rolls = quat.multiply(turns, quat.inverse(tilts))
        moves = own.track.balls - ankle - quat.rotate(tilts, captured.balls - ankle)
        parts.append((moves, quat.to_rotation_vector(tilts), quat.to_rotation_vector(rolls)))
    moves, tilts, rolls = np.moveaxis(np.array(parts), 0, 2)
    return moves, tilts, rolls


def pinned_fit(fit: Fit, ends: tuple[Fit | None, Fit | None], fps: float) -> Fit:
    for end, frame in zip(ends, (0, -1), strict=True):
        if end:
            pairs = zip(fit.parts(), end.parts(), strict=True)
            fit = Fit(*(_pinned(own, frame, to, RIDE_SECONDS * fps) for own, to in pairs))
    return fit


def _pinned(values: Floats, frame: int, to: Floats, frames: float) -> Floats:
    """With this value on the first frame (0) or the last (-1), and their own so many away."""
    fade = 1 - ease(np.arange(len(values)) / min(frames, max(len(values) - 1, 1)))
    return values + np.multiply.outer(fade[::-1] if frame else fade, to - values[frame])


def held_foothold(
    motion: Motion, fall: Footfall, sole: Floats, ends: tuple[Fit | None, Fit | None]
) -> Foothold | None:
    """For a foot in mid-swing at a held end: one that moves it as that end's fit does."""
    fit, side = ends[fall.first > 0], fall.side
    if not (fit and fall.in_air and fall.fixed):
        return None
    pivot = motion.heads[fall.rest, motion.rig.body.legs[side].ankle] - sole[1:3, 2].min() * UP
    return Foothold(pivot, pivot + fit.moves[side], quat.from_rotation_vector(fit.tilts[side]))


def _heel_lifts(library: Library, motion: WorldPoses, fit: Fit, sole: Floats, fps: float) -> Floats:
    """Rolls that spare an ankle from bending further than it can, or than the capture's does."""
    knees, ankles = np.array([(leg.knee, leg.ankle) for leg in library.body.legs]).T
    own, shins = (
        quat.normalize(world.heads[:, knees] - world.heads[:, ankles])
        for world in (motion, apply(library, motion, fit))
    )
    ahead = quat.normalize(sole[:, :, 2] - sole[:, :, 1])
    turns = quat.multiply(*(quat.from_rotation_vector(part) for part in (fit.rolls, fit.tilts)))
    captured = np.arccos(np.clip(quat.dot(own, ahead), -1, 1))
    axes, ahead = (quat.rotate(turns, v) for v in (quat.normalize(quat.cross(own, ahead)), ahead))
    bent = np.arctan2(quat.dot(quat.cross(shins, ahead), axes), quat.dot(shins, ahead))
    excess = np.clip(np.minimum(captured, TIGHTEST_ANKLE) - bent, 0, MOST_ROLL)
    # With no toe joint to bend, the tip of the foot would go into the ground.
    jointed = np.array([leg.toe != leg.ankle for leg in library.body.legs])
    return smooth(axes * (excess * jointed)[..., None], HEEL_SECONDS * fps)


def _toes_first(sole: Floats, rolls: Floats, stances: Flags, fps: float) -> Floats:
    """How far down a foot goes that has landed on its heel: it rolls flat before the heel rises."""
    heel, ball = sole[:, :, 1], sole[:, :, 2]
    rise = quat.length(rolls) * quat.length(ball - heel)
    down = np.pad(stances.any(axis=2), ((0, 1), (0, 0)), "edge")
    drop = np.clip((ball - heel)[..., 2], 0, rise) * down
    return smooth(drop, HEEL_SECONDS * fps / 2)[..., None] * UP


def _passing(hips: Ground, feet: Ground, fps: float) -> Ints:
    """(frames, side) when the hips are nearest to each foot: its storey is theirs at that time."""
    reach = round(PASS_SECONDS * fps)
    frames = np.clip(np.arange(len(hips))[:, None] + np.arange(-reach, reach + 1), 0, len(hips) - 1)
    nearest = np.abs(hips[frames][:, None] - feet[..., None]).argmin(axis=2)
    return np.take_along_axis(frames, nearest, axis=1)


def grades_along(hips: Ground, levels: Floats, size: float, fps: float) -> tuple[Ground, Flags]:
    """The rise over run along the way, as a vector that points uphill; and if the way is up."""
    velocity, climb = (smooth(slope(own) * fps, GRADE_SECONDS * fps) for own in (hips, levels))
    return climb * velocity / (np.abs(velocity) ** 2 + (SLOW * size) ** 2), climb > 0
