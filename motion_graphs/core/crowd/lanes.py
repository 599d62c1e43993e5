"""The strip of ground along a member's path, within which it may step aside."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import direction, slope, smooth
from ..environment.floor_plan import Environment, floor_plan
from ..environment.level import HIGHEST_STEP, trace
from ..environment.steepness import Grades
from ..request import FloorPlan, Request, Waypoint
from ..search.gradient import climbing
from ..search.itinerary import RELAXED
from ..search.path import Path

STRIDE = 2.0  # metres between the stations where pace and course may change: about three steps
SAMPLES = 8  # places looked at from one station to the next
LANE, WIDEST = 0.25, 3.5  # metres across one, and to the outermost
FINE = 4  # places looked at across a lane
NORMAL_BLUR, DETOUR_BLUR = 0.8, 0.45  # metres: round a corner of the path, and of a detour
TIGHTEST = 0.5  # of the path's own length: the inside of a bend may not shrink to less


@dataclass(frozen=True, eq=False)
class Lanes:
    line: Ground  # the path's points
    normals: Ground
    count: int  # on each side
    places: Ground  # (samples along, fine lanes)
    barred: Floats  # the same shape: 1 where it must not step
    effort: Floats  # (legs,) metres of level walking to each of its own: more on stairs

    @classmethod
    def along(
        cls, path: Path, reach: float, room: Floats | None = None, grades: Grades | None = None
    ) -> "Lanes":
        spacing = path.length / (len(path.points) - 1)
        normals = 1j * direction(smooth(path.tangents, NORMAL_BLUR / spacing))
        count, legs = round(reach / LANE), max(1, round(path.length / STRIDE))
        rows = np.linspace(0, len(normals) - 1, legs * SAMPLES + 1).round().astype(int)
        aside = np.arange(-count * FINE, count * FINE + 1) * LANE / FINE
        places = path.points[rows, None] + normals[rows, None] * aside
        onward = (slope(places) * (1j * normals[rows, None].conj())).real
        barred = onward < TIGHTEST * onward[:, [count * FINE]]
        if room is not None:
            barred |= (aside < -room[:, :1]) | (aside > room[:, 1:])
        barred[:, count * FINE] = False  # the path goes where it was drawn
        stations = np.linspace(path.length, 0, legs + 1)
        extra = -np.diff(np.interp(stations, *climbing(grades, path.points)))
        effort = 1 + extra * legs / path.length
        return cls(path.points, normals, count, places, barred.astype(float), effort)

    @property
    def legs(self) -> int:
        return (len(self.places) - 1) // SAMPLES

    def leg(self, index: int) -> slice:
        """The samples after one station, up to and with the next."""
        return slice(index * SAMPLES + 1, (index + 1) * SAMPLES + 1)

    def column(self, lane: Floats) -> Ints:
        return np.round((lane + self.count) * FINE).astype(int)

    def detour(self, lanes: Ints) -> tuple[Ground, Ground]:
        """The smooth line that keeps to this lane at each station, and the stations on it."""
        along = np.linspace(0, self.legs, len(self.line))
        aside = np.interp(along, np.arange(len(lanes)), lanes * LANE)
        aside = smooth(aside, DETOUR_BLUR / abs(self.line[1] - self.line[0]), keep_slope=True)
        line = self.line + self.normals * aside
        return line, np.interp(np.arange(len(lanes)), along, line)


def room_beside(environment: Environment, request: Request) -> Floats | None:
    """How far a member may step aside before it meets an obstacle or the ground's edge.

    In metres to the right and to the left, at each sample of its lanes. None on an open floor.
    """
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
