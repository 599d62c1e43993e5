"""Triangles and outlines, seen from above, as square cells."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import ranges
from ..base.skeleton import from_above

BATCH = 100_000  # triangles at a time, which bounds the memory


@dataclass(frozen=True)
class Grid:
    origin: complex  # the middle of cell (0, 0)
    cell: float
    shape: tuple[int, int]

    @classmethod
    def over(cls, low: complex, high: complex, finest: float, most: int) -> "Grid":
        span = high - low
        cell = max(finest, span.real / most, span.imag / most)
        return cls(low, cell, (round(span.real / cell) + 1, round(span.imag / cell) + 1))

    def places(self) -> Ground:
        x, y = np.indices(self.shape)
        return self.origin + self.cell * (x + 1j * y)

    def cells(self, places: Ground) -> tuple[Ints, Ints]:
        """The cell nearest to each place."""
        at = (places - self.origin) / self.cell
        x, y = (
            np.clip(np.rint(part), 0, count - 1).astype(int)
            for part, count in zip((at.real, at.imag), self.shape, strict=True)
        )
        return x, y


def touched(grid: Grid, triangles: Floats, low: Floats, high: Floats) -> Flags:
    """The cells in which some of (n, 3, 3) triangles lies between each cell's low and high."""
    marked = np.zeros(grid.shape, bool)
    least = np.array([grid.origin.real, grid.origin.imag, low.min()])
    most = np.r_[least[:2] + grid.cell * (np.array(grid.shape) - 1), high.max()]
    waiting = [triangles]
    while waiting:
        batch = waiting.pop()
        if len(batch) > BATCH:
            waiting += np.array_split(batch, 2)
            continue
        a, b, c = batch.swapaxes(0, 1)
        lows, highs = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        near = ((highs >= least) & (lows <= most)).all(axis=1)
        batch, bottoms, tops = batch[near], lows[near, 2:], highs[near, 2:]
        corners = from_above(batch)
        edges = np.abs(corners - np.roll(corners, -1, axis=1))
        small = edges.max(axis=1) <= grid.cell
        x, y = grid.cells(corners[small])
        between = (tops[small] >= low[x, y]) & (bottoms[small] <= high[x, y])
        marked[x[between], y[between]] = True
        if not small.all():
            waiting.append(_halved(batch[~small], edges[~small].argmax(axis=1)))
    return marked


def _halved(triangles: Floats, edge: Ints) -> Floats:
    a, b, c = (triangles[np.arange(len(edge)), (edge + turn) % 3] for turn in range(3))
    middle = (a + b) / 2
    return np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])


def section(triangles: Floats) -> tuple[Ground, Ground]:
    """The starts and ends of their cuts at height 0, which run anticlockwise round a solid."""
    above = triangles[..., 2] > 0
    cut = above.any(axis=1) & ~above.all(axis=1)
    here, above = triangles[cut], above[cut]
    there, next_above = np.roll(here, -1, axis=1), np.roll(above, -1, axis=1)

    def crossing(edges: Flags) -> Ground:
        a, b = here[edges], there[edges]
        return from_above(a + (b - a) * (a[:, 2:] / (a[:, 2:] - b[:, 2:])))

    return crossing(above & ~next_above), crossing(~above & next_above)


def winding(grid: Grid, starts: Ground, ends: Ground) -> Ints:
    """How often the segments go anticlockwise round each cell. An open line goes round none."""
    a, b = (starts - grid.origin) / grid.cell, (ends - grid.origin) / grid.cell
    # Swapping the axes is a reflection, so the segments turn round as well.
    swapped = _scanned(grid.shape[::-1], 1j * b.conj(), 1j * a.conj())
    return np.minimum(_scanned(grid.shape, a, b), swapped.T)


def _scanned(shape: tuple[int, ...], a: Ground, b: Ground) -> Ints:
    """Each cell's winding number: the lesser of those counted from either end of its row."""
    first, stop = (np.clip(np.ceil(y), 0, shape[1]).astype(int) for y in (a.imag, b.imag))
    rows, own = ranges(np.minimum(first, stop), np.abs(stop - first))
    a, b = a[own], b[own]
    x = a.real + (rows - a.imag) * (b - a).real / (b - a).imag
    crossings = np.zeros((shape[0] + 1, shape[1]), int)
    columns = np.clip(np.ceil(x), 0, shape[0]).astype(int)
    np.add.at(crossings, (columns, rows), np.where(b.imag < a.imag, 1, -1))
    counts = crossings.cumsum(axis=0)
    return np.minimum(counts[:-1], counts[:-1] - counts[-1])
