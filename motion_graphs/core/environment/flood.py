"""The ground that can be walked to from a place: one storey at each cell, the nearest on foot."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.signals import peak
from .level import HIGHEST_STEP, LEEWAY, STEEPEST, WIDEST_GAP, level_at
from .raster import Grid
from .surface import Terrain

CELL, MOST_CELLS = 0.15, 200  # metres, and cells along a side: each costs a ray or two
WALKABLE = 0.6  # rise over run, between cells that are not a step apart


@dataclass(frozen=True, eq=False)
class Storey:
    grid: Grid
    levels: Floats  # NaN where it is out of reach
    slopes: Floats  # radians
    highest_rise: float  # from one cell to the next

    @property
    def off(self) -> Flags:
        """Out of reach, or at a cliff: where cells that were reached by different ways meet."""
        reached = ~np.isnan(self.levels)
        closed = reached.copy()  # with cracks one cell wide filled in
        closed[1:-1] |= reached[2:] & reached[:-2]
        closed[:, 1:-1] |= reached[:, 2:] & reached[:, :-2]
        jumps = (np.abs(np.diff(self.levels, axis=axis, append=np.nan)) for axis in range(2))
        return ~closed | (np.fmax(*jumps) > self.highest_rise)

    @property
    def steep(self) -> Flags:
        """The cells too steep to walk on, leaving out bevels and bumps of a cell or two."""
        gentle = self.slopes <= np.radians(LEEWAY * STEEPEST)
        return _widened(~_widened(gentle))


def flood(terrain: Terrain, low: complex, high: complex, start: complex, scale: float) -> Storey:
    grid = Grid.over(low, high, CELL, MOST_CELLS)
    places, levels, slopes = grid.places(), np.full(grid.shape, np.nan), np.zeros(grid.shape)
    x, y = grid.cells(np.array([start]))
    levels[x, y] = level_at(terrain, start, scale)
    rise = max(LEEWAY * HIGHEST_STEP, WALKABLE * grid.cell) + WALKABLE * grid.cell / 2
    hops = [1, 2] if 2 * grid.cell <= WIDEST_GAP + grid.cell else [1]  # the longer spans a crack
    while len(x):
        found = []
        for across, along in np.outer(hops, [1, 0, -1, 0, 0, 1, 0, -1]).reshape(-1, 2):
            to_x = np.clip(x + across, 0, grid.shape[0] - 1)
            to_y = np.clip(y + along, 0, grid.shape[1] - 1)
            new = np.flatnonzero(np.isnan(levels[to_x, to_y]))
            if not len(new):
                continue
            to_x, to_y, source = to_x[new], to_y[new], (x[new], y[new])
            heights, tilts = terrain.probe(places[to_x, to_y], levels[source])
            good = np.abs(heights - levels[source]) <= rise
            # A floor may run on under a block that stands on it.
            good &= ~terrain.is_walled(places[source], places[to_x, to_y], levels[source])
            cells = to_x[good], to_y[good]
            levels[cells], slopes[cells] = heights[good], tilts[good]
            found.append(np.ravel_multi_index(cells, grid.shape))
        x, y = np.unravel_index(np.unique(np.concatenate([x[:0], *found])), grid.shape)
    return Storey(grid, levels, slopes, rise)


def _widened(flags: Flags) -> Flags:
    return peak(peak(flags, 1).T, 1).T
