"""The plan of a set: the cells that its obstacles, an area's edge and the ground's edge block."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground
from ..base.errors import RequestError
from ..base.signals import distance_along, peak, spans
from ..base.skeleton import from_above
from ..request import FloorPlan, Request
from .flood import flood
from .level import MOST_PLACES, trace, where
from .raster import Grid, section, touched, winding
from .surface import Terrain

CELL, MOST_CELLS = 0.05, 600  # metres, and cells along a side: a larger plan is coarser
MARGIN = 3.0  # metres of open floor round it all, to turn in
NEARBY = 11.0  # metres round the marks, within which a way is first sought on a large set
ANKLE, HEAD = 0.09, 1.9  # hip heights: what lies between them is in the way
ROOM = 6.0  # square metres: a larger solid with the character inside it is a room
BODY = 0.2  # hip heights from the hips to the outside of an arm


@dataclass(frozen=True, eq=False)
class Area:
    name: str
    starts: Ground  # segments that run anticlockwise round it
    ends: Ground


@dataclass(frozen=True, eq=False)
class Environment:
    """The set that a take is made on."""

    size: float  # the character's hip height
    clearance: float
    obstacles: Floats  # (n, 3, 3) triangles
    area: Area | None = None
    terrain: Terrain | None = None
    body_length: float = 0.0  # from an animal's hips to its nose


def floor_plan(
    environment: Environment, request: Request, whole: bool, edges: bool, slopes: bool = False
) -> FloorPlan | None:
    """The plan of the set near the marks, or of the `whole` set. None if nothing is in the way.

    With `edges` the ground's own edges and walls block too, and with `slopes` its steep parts.
    """
    marks = np.array([request.start, *(waypoint.place for waypoint in request.waypoints)])
    triangles, area, terrain = _in_the_way(environment), environment.area, environment.terrain
    edges = edges and terrain is not None
    if not (len(triangles) or area or edges):
        return None
    low, high = bounds(np.r_[marks, area.starts if area else from_above(triangles).ravel()], 0)
    near_low, near_high = bounds(marks, NEARBY)
    if edges and not area:
        low, high = bounds(np.array([low, high, near_low, near_high]), 0)
    inner = _clipped(low, near_low, near_high), _clipped(high, near_low, near_high)
    cropped = not whole and inner != (low, high)
    low, high = bounds(np.array(inner if cropped else (low, high)), MARGIN)
    grid = Grid.over(low, high, CELL, MOST_CELLS)

    levels, off = np.zeros(grid.shape), np.zeros(grid.shape, bool)
    if terrain and (edges or len(triangles)):
        storey = flood(terrain, low, high, request.start, request.scale)
        cells, start = storey.grid.cells(grid.places()), storey.grid.cells(np.array(request.start))
        levels = np.nan_to_num(storey.levels, nan=float(storey.levels[start]))[cells]
        off = (storey.off | (storey.steep & slopes))[cells]
    blocked = _blocked(grid, triangles, levels, environment.size, request.start) | (off & edges)
    if area:
        outside = winding(grid, area.starts, area.ends) <= 0
        names = ["The character", *(f'"{waypoint.name}"' for waypoint in request.waypoints)]
        for index in np.flatnonzero(outside[grid.cells(marks)]):
            raise RequestError(
                f"{names[index]}, at {where(marks[index], request.scale)}, is outside the area"
                f' "{area.name}": move it in, or widen the area'
            )
        blocked |= outside
    fenced = cropped or edges or area is not None
    return FloorPlan(
        blocked, grid.origin, grid.cell, environment.clearance, fenced, environment.body_length
    )


def collisions(
    environment: Environment, track: Ground, scale: float, heights: Floats | None = None
) -> list[complex]:
    """The first few places where a track runs into the obstacles.

    With `heights` it is that of a part of the body, which passes over what is well below it.
    """
    along = distance_along(track)
    stations = np.arange(0, along[-1] + CELL / 2, CELL)
    track, levels = np.interp(stations, along, track), np.zeros(len(stations))
    if heights is not None:
        levels = np.interp(stations, along, heights) - (ANKLE + BODY) * environment.size
    elif environment.terrain:
        levels = trace(environment.terrain, track, scale).at_points
    triangles, hit = _in_the_way(environment), np.zeros(len(track), bool)
    reach = min(BODY * environment.size, environment.clearance)
    around = reach * np.outer([0, 0.3, 0.65, 1], np.exp(1j * np.pi * np.arange(12) / 6)).ravel()
    # A piece at a time, as the track may pass over itself on another storey.
    for piece in np.array_split(np.arange(len(track)), 1 + int(along[-1] / MARGIN)):
        grid = Grid.over(*bounds(track[piece], reach + CELL), CELL, MOST_CELLS)
        level = levels[piece][np.abs(grid.places()[..., None] - track[piece]).argmin(axis=2)]
        marked = touched(
            grid, triangles, level + ANKLE * environment.size, level + HEAD * environment.size
        )
        hit[piece] = marked[grid.cells(track[piece, None] + around)].any(axis=1)
    runs = zip(*spans(peak(hit, 0.5 / CELL)), strict=True)
    places = [track[first + int(hit[first:stop].argmax())] for first, stop in runs]
    return places[:MOST_PLACES]


def _in_the_way(environment: Environment) -> Floats:
    """The obstacles, less any level floor or ceiling, which would only widen the plan."""
    if environment.terrain:
        return environment.obstacles
    heights = environment.obstacles[..., 2] / environment.size
    return environment.obstacles[(heights.max(axis=1) >= ANKLE) & (heights.min(axis=1) <= HEAD)]


def bounds(places: Ground, margin: float) -> tuple[complex, complex]:
    x, y = places.real, places.imag
    return complex(x.min() - margin, y.min() - margin), complex(x.max() + margin, y.max() + margin)


def _clipped(place: complex, low: complex, high: complex) -> complex:
    return complex(
        np.clip(place.real, low.real, high.real), np.clip(place.imag, low.imag, high.imag)
    )


def _blocked(grid: Grid, triangles: Floats, levels: Floats, size: float, start: complex) -> Flags:
    surfaces = touched(grid, triangles, levels + ANKLE * size, levels + HEAD * size)
    lowered = triangles.copy()
    lowered[..., 2] -= levels[grid.cells(from_above(triangles))] + size
    depth = np.maximum(winding(grid, *section(lowered)), 0)
    own = depth[grid.cells(np.array(start))]
    in_room = own > 0 and _extent(depth >= own, grid.cells(np.array(start))) * grid.cell**2 > ROOM
    return surfaces | (depth > (own if in_room else 0))


def _extent(flags: Flags, cell: tuple[Floats, Floats]) -> int:
    """The area, in cells, of the box that the runs of flags through this cell span."""
    area = 1
    for line, at in ((flags[:, cell[1]], cell[0]), (flags[cell[0]], cell[1])):
        firsts, stops = spans(line)
        area *= int((stops - firsts)[np.searchsorted(stops, at, "right")])
    return area
