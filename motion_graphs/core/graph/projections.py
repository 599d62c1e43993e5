"""Each window on a few principal axes, where D is cheap and never more than the truth."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.pool import Pool
from ..base.products import product
from .distance import Clouds, stacked
from .exact_distance import Windows

GROUND_AXES, HEIGHT_AXES = 64, 46  # leave out a few millimetres, RMS
AXIS_SAMPLE = 2000  # windows
STEP = 512  # windows that fit in the cache together
ROWS_A_TASK = 16 * STEP
BARRED = 1e6  # m²: the energy, and so the D, where no window fits


@dataclass(frozen=True, eq=False)
class Projections:
    """Each frame's window projected onto the principal axes, the most important first.

    A row holds the ground coordinates as real numbers, the heights, the energy and a 1, so that one
    matrix product gives D.
    """

    windows: Windows
    ground_axes: Ground
    height_axes: Floats
    table: Floats  # every frame's row; or none, and each is made when it is asked for

    @classmethod
    def of(cls, windows: Windows) -> "Projections":
        middles = np.flatnonzero(windows.fits)
        sample = windows.clouds(middles[:: len(middles) // AXIS_SAMPLE + 1])
        ground = _principal_axes(sample.ground, GROUND_AXES)
        heights = _principal_axes(sample.heights, HEIGHT_AXES)
        width = 2 * ground.shape[1] + heights.shape[1] + 2
        return cls(windows, ground, heights, np.empty((0, width), "f4"))

    def tabled(self, pool: Pool) -> "Projections":
        """With helpers, the table is written straight to the file from which all will read it."""
        count, width = len(self.windows.fits), self.table.shape[1]
        if not pool.helpers:
            return replace(self, table=self.rows(np.arange(count)))
        file = pool.new_file()
        header = np.lib.format.open_memmap(file, "w+", "f4", (count, width)).offset  # type: ignore[no-untyped-call]
        firsts = range(0, count, ROWS_A_TASK)
        parts = [TablePart(str(file), header, at, min(at + ROWS_A_TASK, count)) for at in firsts]
        pool.map(write_rows, self, parts)
        return replace(self, table=pool.share(file))

    def rows(self, frames: Ints) -> Floats:
        """These frames' rows, in a new array."""
        if len(self.table):
            return self.table.take(frames, axis=0)
        rows = np.empty((len(frames), self.table.shape[1]), "f4")
        own = self.as_clouds(rows)
        for start in range(0, len(frames), STEP):
            batch = slice(start, start + STEP)
            made = self._projected(frames[batch], GROUND_AXES, HEIGHT_AXES)
            own.ground[batch], own.heights[batch] = made.ground, made.heights
            rows[batch, -2], rows[batch, -1] = made.energy, 1
        rows[~self.windows.fits[frames], -2] = BARRED
        return rows

    def as_clouds(self, rows: Floats) -> Clouds:
        """A view of the rows, with no copy."""
        split = 2 * self.ground_axes.shape[1]
        return Clouds(rows[:, :split].view("c8"), rows[:, split:-2], np.zeros(len(rows), "c8"))

    def rough(self, frames: Ints, ground_axes: int, height_axes: int) -> Clouds:
        """These frames on the first few axes."""
        if len(self.table):
            return leading(self.as_clouds(self.table), ground_axes, height_axes)[frames]
        batches = np.array_split(frames, len(frames) // STEP + 1)
        return stacked([self._projected(batch, ground_axes, height_axes) for batch in batches])

    def _projected(self, frames: Ints, ground_axes: int, height_axes: int) -> Clouds:
        full = self.windows.clouds(frames)
        ground = product(full.ground, self.ground_axes[:, :ground_axes])
        heights = product(full.heights, self.height_axes[:, :height_axes])
        return Clouds(ground, heights, full.centre)


@dataclass(frozen=True)
class TablePart:
    file: str
    header: int  # bytes before the table's first row
    first: int
    stop: int


def write_rows(projections: Projections, part: TablePart) -> int:
    """Not through a map of the file, where a full disk would kill the process."""
    rows = projections.rows(np.arange(part.first, part.stop))
    with open(part.file, "r+b") as file:
        file.seek(part.header + part.first * rows[0].nbytes)
        return file.write(rows.data)


def leading(projections: Clouds, ground_axes: int, height_axes: int) -> Clouds:
    """Only the first few axes, on which D is still a lower bound."""
    ground, heights = projections.ground[:, :ground_axes], projections.heights[:, :height_axes]
    return Clouds(ground, heights, projections.centre)


def _principal_axes(rows: Floats, count: int) -> Floats:
    """By subspace iteration: a long window of many joints is too wide to decompose whole."""
    spread = product(rows.conj().T, rows)
    axes = np.random.default_rng(0).standard_normal((len(spread), count + 16)).astype(rows.dtype)
    for _ in range(3):
        axes = np.linalg.qr(product(spread, axes))[0]
    within = np.linalg.eigh(product(axes.conj().T, product(spread, axes)))[1]
    return product(axes, within[:, ::-1][:, :count])
