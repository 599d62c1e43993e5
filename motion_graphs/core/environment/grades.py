"""How steep the ground is where a walk may go, for the search to shorten its steps by."""

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import slope, smooth
from ..search.gradient import GRADES, Grades
from ..search.itinerary import Itinerary
from .flood import Storey
from .level import trace
from .surface import Terrain

BLUR = 0.22  # metres: it makes a slope of a flight, and little of a kerb


def profile(terrain: Terrain, track: Ground, scale: float) -> tuple[Floats, Floats]:
    """Metres along a track, and the grade there."""
    level, length = trace(terrain, track, scale), float(np.abs(np.diff(track)).sum())
    along = np.linspace(0, max(length, BLUR), len(level.heights))
    return along, slope(smooth(level.heights, BLUR / along[1])) / along[1]


def is_steep(grades: Floats) -> bool:
    return bool(np.abs(grades).max() > GRADES[0])


def along_path(terrain: Terrain, itinerary: Itinerary, scale: float) -> Grades | None:
    assert itinerary.path is not None
    along, grades = profile(terrain, itinerary.path.points, scale)
    if not is_steep(grades):
        return None
    return lambda _places, _courses, progress: np.interp(progress, along, grades)


def over(storey: Storey) -> Grades:
    grid, blur = storey.grid, BLUR / storey.grid.cell
    uphill = np.zeros(grid.shape, complex)
    for axis, way in enumerate((1, 1j)):
        rises = np.diff(storey.levels, axis=axis, append=np.nan)
        # A cliff beside the stairs is no part of their slope.
        known = np.abs(rises) <= storey.highest_rise
        rise, count = (
            smooth(smooth(own, blur).T, blur).T for own in (np.where(known, rises, 0), known)
        )
        uphill += way * rise / np.maximum(count, 0.1) / grid.cell
    return lambda places, courses, _progress: (uphill[grid.cells(places)] * courses.conj()).real
