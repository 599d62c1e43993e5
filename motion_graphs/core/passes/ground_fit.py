"""What it takes to fit motion from a level floor to the ground, and to undo that for a pose."""

from dataclasses import dataclass, fields

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import WorldPoses, from_above
from ..environment.surface import Terrain
from ..library.leg_ik import LegIK, turn_branch
from ..library.library_model import Library, Limb
from ..library.sampling import foot_points, moved, pitch_for
from .footholds import UP, find_foothold, soles

STAIR_KNEE = np.radians(14)  # the straightest on stairs, which a leg comes to at each step


@dataclass(frozen=True, eq=False)
class Fit:
    lifts: Floats  # (frames,) of the hips
    shifts: Floats  # (frames, 3) of the hips, along their way
    leans: Floats  # (frames, 3) rotation vectors, about the hips
    stairs: Floats  # (frames,) from 0 to 1: the knees may be straighter than the capture's
    moves: Floats  # (frames, side, 3) of the ankles
    tilts: Floats  # (frames, side, 3) rotation vectors, of the feet
    rolls: Floats  # the same, more: about the ball of each foot, while its toes stay

    def parts(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]

    def undone(self) -> "Fit":
        return Fit(*(-part for part in self.parts()))

    def at(self, frame: int) -> "Fit":
        return Fit(*(part[frame] for part in self.parts()))


def fit_of_poses(
    library: Library, floor: Floats, terrain: Terrain, poses: WorldPoses, frame: int
) -> Fit | None:
    """The fit that poses already have, going by one frame. None if that is not on the ground."""
    size = terrain.size
    sole = soles(library.body, poses, floor, size)[frame]
    lowest = float(sole[:, 1:3, 2].min())
    if np.isnan(terrain.heights(from_above(sole), lowest)).all():
        return None
    levels = sole[:, 1:3, 2].min(axis=1) if library.body.four_legged else [lowest] * 2
    holds = [find_foothold(terrain, *own, fixed=True) for own in zip(sole, levels, strict=True)]
    ankles = foot_points(library.body, poses)[frame, :, 0]
    places, turns = (
        np.array([getattr(hold, name) for hold in holds]) for name in ("place", "tilt")
    )
    # A foot that hangs over an edge is no lower than it is.
    places[:, 2] = np.minimum(places[:, 2], sole[:, 1:3, 2].mean(axis=1))
    flat = places * [1, 1, 0] + quat.rotate(quat.inverse(turns), ankles - places)
    # A paw tilts about its ball, which may be far below its ankle.
    moves = (ankles - flat) * (1 if library.body.four_legged else UP)
    pose, rises = poses[np.array([frame])], moves[:, 2].reshape(-1, 2)
    lifts = np.maximum(
        _out_of_reach(library, pose, (ankles - moves)[None], np.zeros(1)), rises.min(1)
    )
    lean = -pitch_for(library.body, pose.heads, -lifts)[0]
    parts = lifts[0, 0], np.zeros(3), lean, 0.0, moves, quat.to_rotation_vector(turns), 0 * moves
    return Fit(*(np.broadcast_to(part, (len(poses), *np.shape(part))) for part in parts))


def apply(library: Library, motion: WorldPoses, fit: Fit) -> WorldPoses:
    world, goals = _carried(library, motion, fit), _ankles(library, motion, fit)
    upright = quat.from_rotation_vector(-fit.leans)
    tilts, rolls = quat.from_rotation_vector(fit.tilts), quat.from_rotation_vector(fit.rolls)
    turns = quat.multiply(quat.multiply(rolls, tilts), upright[:, None])
    for side, limb in enumerate(library.body.legs):
        _leg(library, world, limb, fit.stairs).reach(world, goals[:, side], turns[:, side])
        if limb.toe != limb.ankle and not library.body.four_legged:
            turn_branch(library, world, limb.toe, quat.inverse(rolls[:, side]))
    return world


def too_high(library: Library, motion: WorldPoses, fit: Fit) -> Floats:
    """(frames, pairs) how far the fit has each girdle above its legs' reach, or below."""
    world, ankles = _carried(library, motion, fit), _ankles(library, motion, fit)
    return _out_of_reach(library, world, ankles, fit.stairs)


def _ankles(library: Library, motion: WorldPoses, fit: Fit) -> Floats:
    """(frames, side, 3) where the fit puts them."""
    ankles, balls = np.moveaxis(foot_points(library.body, motion), 2, 0)
    feet = quat.rotate(quat.from_rotation_vector(fit.tilts), balls - ankles)
    return ankles + fit.moves + feet - quat.rotate(quat.from_rotation_vector(fit.rolls), feet)


def _leg(library: Library, world: WorldPoses, limb: Limb, stairs: Floats) -> LegIK:
    leg = LegIK(library, world, limb, np.zeros(len(world)))
    leg.allow(STAIR_KNEE, stairs)
    return leg


def _carried(library: Library, motion: WorldPoses, fit: Fit) -> WorldPoses:
    """The whole body, moved and leant."""
    shifts = fit.shifts + fit.lifts[:, None] * UP
    return moved(library.body, motion, shifts, quat.from_rotation_vector(fit.leans))


def _out_of_reach(library: Library, world: WorldPoses, ankles: Floats, stairs: Floats) -> Floats:
    """How far each girdle is too high, for the leg that is worse off."""
    legs = (_leg(library, world, limb, stairs) for limb in library.body.legs)
    excess = np.transpose([leg.too_high(world, ankles[:, side]) for side, leg in enumerate(legs)])
    return np.maximum(excess[:, ::2], excess[:, 1::2])
