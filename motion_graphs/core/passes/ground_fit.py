"""What it takes to fit motion from a level floor to the ground, and to undo that for a pose."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import ease, peak, slope, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..environment.surface import Terrain
from ..library.leg_ik import LegIK, turn_branch
from ..library.library_model import Library
from ..library.sampling import facing, foot_points, moved
from .footholds import UP, Foothold, find_foothold, soles
from .motion import Motion
from .strides import stride

RIDE_SECONDS = 0.2  # the hips follow the feet's heights through a blur this wide
GRADE_SECONDS = 0.35  # and the lean follows the slope through one this wide
DIP_SECONDS = 0.1  # the hips begin to give way this long before a leg needs it
# A straight knee snaps, so it keeps this much more slack for each length that the feet differ in
# height, up to a limit in hip heights.
SLACK, MOST_SLACK = 0.12, 0.03
PASS_SECONDS = 0.5  # the hips pass by wherever a foot is, within this long
PIN_SECONDS = 0.5  # over which a fit comes round to that of a held end
SLOW = 0.3  # hip heights a second: below this pace, one stands upright on any slope
LEAN = 0.4  # of the slope's angle, going up; going down, one stays upright
TIGHTEST_ANKLE = np.radians(54)  # between shin and sole: past it, the heel comes up
MOST_ROLL = np.radians(45)  # on top of the capture's own: toes bend no further
HEEL_SECONDS = 0.06  # the blur on that
# Feet land this many hip heights uphill for a grade of 1, which spares the lower leg's reach.
STEP_UPHILL, STRIDING = 0.2, 1.2  # short steps, below this many hip heights a second, need less
STAND_SECONDS = 0.5  # on steep ground, a leg comes nearly straight at least once in twice this


@dataclass(frozen=True, eq=False)
class Fit:
    lifts: Floats  # (frames,) of the hips
    leans: Floats  # (frames, 3) rotation vectors, about the hips
    moves: Floats  # (frames, side, 3) of the ankles
    tilts: Floats  # (frames, side, 3) rotation vectors, of the feet
    rolls: Floats  # the same, more: about the ball of each foot, while its toes stay

    def parts(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]

    def undone(self) -> "Fit":
        return Fit(*(-part for part in self.parts()))

    def at(self, frame: int) -> "Fit":
        return Fit(*(part[frame] for part in self.parts()))


def fit_walk(
    motion: Motion, terrain: Terrain, levels: Floats, ends: tuple[Fit | None, Fit | None]
) -> Fit:
    """`levels` are the ground's heights under the hips.

    `ends` are the fits, of one frame each, that the first frame and the last must have.
    """
    library, floor, stances, fps = motion.rig, motion.floor, motion.stances, motion.fps
    size, points, hips = terrain.size, motion.feet, motion.hips
    sole = soles(points, floor, size)
    uphill, climbs = _grades(hips, levels, size, fps)
    near = levels[_passing(hips, from_above(points[:, :, 0]), fps)]
    pace = np.abs(smooth(slope(hips), GRADE_SECONDS * fps)) * fps
    nudges = STEP_UPHILL * size * uphill * np.minimum(pace / (STRIDING * size), 1) ** 2
    for end, order in zip(ends, (1, -1), strict=True):
        if end:  # a foot that is about to land has no time to go elsewhere
            nudges = nudges * ease(np.arange(len(hips)) / (PIN_SECONDS * fps) - 1)[::order]
    strides = []
    for side, down in enumerate(stances.any(axis=2).T):
        ankle = points[:, side, 0]
        first, last = (
            _foothold(end, side, ankle[frame], sole[frame, side]) if end else None
            for end, frame in zip(ends, (0, -1), strict=True)
        )
        held = first, last
        strides.append(
            stride(terrain, ankle, sole[:, side], down, near[:, side], nudges, held, fps)
        )
    moves = np.stack([own.moves for own in strides], axis=1)
    lifts = smooth((strides[0].rises + strides[1].rises) / 2, RIDE_SECONDS * fps)
    angles = smooth(LEAN * np.arctan(np.abs(uphill)) * climbs, RIDE_SECONDS * fps)
    leans = at_height(1j * facing(library.body, motion.heads) * angles)

    for end, frame in zip(ends, (0, -1), strict=True):
        if end:
            lifts = _pinned(lifts, frame, end.lifts, PIN_SECONDS * fps)
            leans = _pinned(leans, frame, end.leans, PIN_SECONDS * fps)
    carried = _carried(library, motion, lifts, leans)
    uneven = peak(np.abs(strides[0].rises - strides[1].rises), GRADE_SECONDS * fps)
    slack = smooth(np.minimum(SLACK * uneven, MOST_SLACK * size), RIDE_SECONDS * fps)
    excess = _out_of_reach(library, carried, points[:, :, 0] + moves) + slack
    spare = np.maximum(-peak(excess, STAND_SECONDS * fps), 0)
    rise = smooth(np.minimum(spare, uneven), GRADE_SECONDS * fps)
    lifts, excess = lifts + rise, excess + rise
    for _ in range(2):  # a blur falls a little short of a sharp peak
        dip = smooth(peak(np.maximum(excess, 0), DIP_SECONDS * fps), DIP_SECONDS * fps * 0.8)
        lifts, excess = lifts - dip, excess - dip
    tilts = np.stack([own.tilts for own in strides], axis=1)
    fit = Fit(lifts, leans, moves, tilts, np.zeros_like(tilts))
    rolls = _heel_lifts(library, motion, fit, sole, fps)
    fit = replace(fit, rolls=rolls, moves=moves - _toes_first(sole, rolls, stances, fps))
    for end, frame in zip(ends, (0, -1), strict=True):
        if end:
            pairs = zip(fit.parts(), end.parts(), strict=True)
            fit = Fit(*(_pinned(own, frame, to, RIDE_SECONDS * fps) for own, to in pairs))
    return fit


def _pinned(values: Floats, frame: int, to: Floats, frames: float) -> Floats:
    """With this value on the first frame (0) or the last (-1), and their own so many away."""
    fade = 1 - ease(np.arange(len(values)) / min(frames, max(len(values) - 1, 1)))
    return values + np.multiply.outer(fade[::-1] if frame else fade, to - values[frame])


def _foothold(fit: Fit, side: int, ankle: Floats, sole: Floats) -> Foothold:
    """One that moves the foot as a frame's fit does."""
    pivot = ankle - sole[1:3, 2].min() * UP
    return Foothold(pivot, pivot + fit.moves[side], quat.from_rotation_vector(fit.tilts[side]))


def fit_of_poses(
    library: Library, floor: Floats, terrain: Terrain, poses: WorldPoses, frame: int
) -> Fit | None:
    """The fit that poses already have, going by one frame. None if that is not on the ground."""
    size = terrain.size
    sole = soles(foot_points(library.body, poses), floor, size)[frame]
    lowest = float(sole[:, 1:3, 2].min())
    if np.isnan(terrain.heights(from_above(sole), lowest)).all():
        return None
    holds = [find_foothold(terrain, own, lowest, fixed=True) for own in sole]
    ankles = foot_points(library.body, poses)[frame, :, 0]
    places, turns = (
        np.array([getattr(hold, name) for hold in holds]) for name in ("place", "tilt")
    )
    # A foot that hangs over an edge is no lower than it is.
    places[:, 2] = np.minimum(places[:, 2], sole[:, 1:3, 2].mean(axis=1))
    flat = places * [1, 1, 0] + quat.rotate(quat.inverse(turns), ankles - places)
    moves = (ankles - flat) * UP
    lift = _out_of_reach(library, poses[np.array([frame])], (ankles - moves)[None])[0]
    lift = max(lift, moves[:, 2].min())
    parts = lift, np.zeros(3), moves, quat.to_rotation_vector(turns), np.zeros((2, 3))
    return Fit(*(np.broadcast_to(part, (len(poses), *np.shape(part))) for part in parts))


def apply(library: Library, motion: WorldPoses, fit: Fit) -> WorldPoses:
    world = _carried(library, motion, fit.lifts, fit.leans)
    upright = quat.from_rotation_vector(-fit.leans)
    ankles, balls = np.moveaxis(foot_points(library.body, motion), 2, 0)
    tilts, rolls = quat.from_rotation_vector(fit.tilts), quat.from_rotation_vector(fit.rolls)
    feet = quat.rotate(tilts, balls - ankles)
    goals = ankles + fit.moves + feet - quat.rotate(rolls, feet)
    turns = quat.multiply(quat.multiply(rolls, tilts), upright[:, None])
    for side, limb in enumerate(library.body.legs):
        LegIK(library, world, limb, np.zeros(len(world))).reach(
            world, goals[:, side], turns[:, side]
        )
        if limb.toe != limb.ankle:
            turn_branch(library, world, limb.toe, quat.inverse(rolls[:, side]))
    return world


def _heel_lifts(library: Library, motion: WorldPoses, fit: Fit, sole: Floats, fps: float) -> Floats:
    """Rolls that spare an ankle from bending further than it can, or than the capture's does."""
    knees, ankles = np.array([(leg.knee, leg.ankle) for leg in library.body.legs]).T
    own, shins = (
        quat.normalize(world.heads[:, knees] - world.heads[:, ankles])
        for world in (motion, apply(library, motion, fit))
    )
    ahead, tilts = (
        quat.normalize(sole[:, :, 2] - sole[:, :, 1]),
        quat.from_rotation_vector(fit.tilts),
    )
    captured = np.arccos(np.clip(quat.dot(own, ahead), -1, 1))
    axes, ahead = (quat.rotate(tilts, v) for v in (quat.normalize(quat.cross(own, ahead)), ahead))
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


def _grades(hips: Ground, levels: Floats, size: float, fps: float) -> tuple[Ground, Flags]:
    """The rise over run along the way, as a vector that points uphill; and if the way is up."""
    velocity, climb = (smooth(slope(own) * fps, GRADE_SECONDS * fps) for own in (hips, levels))
    return climb * velocity / (np.abs(velocity) ** 2 + (SLOW * size) ** 2), climb > 0


def _carried(library: Library, motion: WorldPoses, lifts: Floats, leans: Floats) -> WorldPoses:
    """The whole body, lifted and leant."""
    return moved(library.body, motion, lifts[:, None] * UP, quat.from_rotation_vector(leans))


def _out_of_reach(library: Library, world: WorldPoses, ankles: Floats) -> Floats:
    """How far the hips are too high, for the leg that is worse off."""
    legs = (LegIK(library, world, limb, np.zeros(len(world))) for limb in library.body.legs)
    return np.maximum(*(leg.too_high(world, ankles[:, side]) for side, leg in enumerate(legs)))
