"""How far a member may step aside before it meets an obstacle or the ground's edge."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Flags, Floats, Ground
from ..environment.floor_plan import Environment, floor_plan
from ..environment.level import HIGHEST_STEP, trace
from ..request import FloorPlan, Request, Waypoint
from ..search.itinerary import RELAXED
from ..search.path import Path
from .lanes import FINE, LANE, WIDEST, Lanes


def room_beside(environment: Environment, request: Request) -> Floats | None:
    """Metres to the right and to the left, at each sample of its lanes. None on an open floor."""
    assert request.path is not None
    if environment.terrain is None and not len(environment.obstacles):
        return None
    lanes = Lanes.along(Path.through(request.path, RELAXED * request.tolerance), WIDEST)
    across = lanes.places[:, ::FINE]
    outward = np.stack([across[:, lanes.count :: -1], across[:, lanes.count :]], axis=1)
    line, free = outward[:, 0, 0], np.ones(outward.shape, bool)
    if terrain := environment.terrain:
        level = np.repeat(trace(terrain, line, request.scale).at_points[:, None], 2, axis=1)
        for lane in range(1, lanes.count + 1):
            heights = terrain.heights(outward[..., lane].ravel(), level.ravel()).reshape(-1, 2)
            free[..., lane] = np.abs(heights - level) <= HIGHEST_STEP
            level = np.where(free[..., lane], heights, level)
        free[..., :-1] &= free[..., 1:]  # the outer foot needs ground too
    marks = tuple(Waypoint("", complex(place)) for place in line)
    along = replace(request, start=complex(line[0]), waypoints=marks)
    if plan := floor_plan(environment, along, whole=False, edges=False):
        free &= ~_blocked(plan, outward)
    return LANE * np.cumprod(free[..., 1:], axis=-1).sum(axis=-1)


def _blocked(plan: FloorPlan, places: Ground) -> Flags:
    ring = np.exp(2j * np.pi * np.arange(16) / 16)
    around = plan.clearance * np.r_[0, ring / 3, 2 * ring / 3, ring]
    cells = (places[..., None] + around - plan.origin) / plan.cell
    x, y = (np.round(part).astype(int) + 1 for part in (cells.real, cells.imag))
    blocked = np.pad(plan.blocked, 1)
    x, y = x.clip(0, blocked.shape[0] - 1), y.clip(0, blocked.shape[1] - 1)
    return np.asarray(blocked[x, y].any(axis=-1))
