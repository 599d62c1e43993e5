"""How steep the ground is where a walk may go, for the search to shorten its steps by."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import running_sum, slope, smooth
from .flood import Storey
from .level import Level

# At places, on courses, and so far along the request's path if it has one: the rise over run.
Grades = Callable[[Ground, Ground, Floats], Floats]

GENTLE = 0.28  # rise over run, up to which a stride keeps its length
BLUR = 0.22  # metres: it makes a slope of a flight, and little of a kerb
LOWEST_STAIR, USUAL_RISER = 0.08, 0.165  # metres
REACH = 0.2  # metres before and after steep ground, within which a step already spans some of it


def slopes_along(level: Level) -> Floats | None:
    """(2, samples) metres along a track, and the rise over run there. None if it is all gentle."""
    length = float(np.abs(np.diff(level.places)).sum())
    along = np.linspace(0, max(length, BLUR), len(level.heights))
    rises = _with_usual_risers(np.diff(level.heights), along[1], level.slopes[1:])
    grades = slope(smooth(running_sum(rises), BLUR / along[1])) / along[1]
    return np.stack([along, grades]) if np.abs(grades).max() > GENTLE else None


def along_path(slopes: Floats | None) -> Grades | None:
    if slopes is None:
        return None
    return _widened(lambda _places, _courses, progress: np.interp(progress, slopes[0], slopes[1]))


def over(storey: Storey) -> Grades:
    grid, blur = storey.grid, BLUR / storey.grid.cell
    uphill = np.zeros(grid.shape, complex)
    for axis, way in enumerate((1, 1j)):
        rises = np.diff(storey.levels, axis=axis, append=np.nan)
        # A cliff beside the stairs is no part of their slope.
        known = np.abs(rises) <= storey.highest_rise
        rises = _with_usual_risers(rises, grid.cell, storey.slopes)
        rise, count = (
            smooth(smooth(own, blur).T, blur).T for own in (np.where(known, rises, 0), known)
        )
        uphill += way * rise / np.maximum(count, 0.1) / grid.cell
    return _widened(lambda places, courses, _: (uphill[grid.cells(places)] * courses.conj()).real)


def _with_usual_risers(rises: Floats, run: float, slopes: Floats) -> Floats:
    """A low riser counts as a usual one, as it is the tread that sets a step's length."""
    risers = np.abs(rises) - run * np.tan(slopes) > LOWEST_STAIR
    return np.where(risers, np.sign(rises) * np.maximum(np.abs(rises), USUAL_RISER), rises)


def _widened(grades: Grades) -> Grades:
    """The steeper of what lies just ahead and just behind, whether up or down."""

    def steeper(places: Ground, courses: Ground, progress: Floats) -> Floats:
        near = (grades(places + way * courses, courses, progress + way) for way in (REACH, -REACH))
        return np.maximum(*map(np.abs, near))

    return steeper
