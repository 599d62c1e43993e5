"""How steep the ground is where a walk may go, for the search to shorten its steps by."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import slope, smooth
from .flood import Storey
from .level import Level

# At places, on courses, and so far along the request's path if it has one: the rise over run.
Grades = Callable[[Ground, Ground, Floats], Floats]

GENTLE = 0.28  # rise over run, up to which a stride keeps its length
BLUR = 0.22  # metres: it makes a slope of a flight, and little of a kerb


def slopes_along(level: Level) -> Floats | None:
    """(2, samples) metres along a track, and the rise over run there. None if it is all gentle."""
    length = float(np.abs(np.diff(level.places)).sum())
    along = np.linspace(0, max(length, BLUR), len(level.heights))
    grades = slope(smooth(level.heights, BLUR / along[1])) / along[1]
    return np.stack([along, grades]) if np.abs(grades).max() > GENTLE else None


def along_path(slopes: Floats | None) -> Grades | None:
    if slopes is None:
        return None
    return lambda _places, _courses, progress: np.interp(progress, slopes[0], slopes[1])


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
