"""Each window on a few principal axes, where D is cheap and never more than the truth."""

import numpy as np

from ..arrays import Floats
from .distance import Clouds
from .windows import BATCH, Windows

GROUND_AXES, HEIGHT_AXES = 64, 46  # leave out a few millimetres, RMS
AXIS_SAMPLE = 2000  # windows


def sketch(windows: Windows) -> Clouds:
    """A row for every frame, with the axes that matter most first. Zero where no window fits."""
    middles = np.flatnonzero(windows.fits)
    sample = windows.clouds(middles[:: len(middles) // AXIS_SAMPLE + 1])
    ground_axes = _principal_axes(sample.ground, GROUND_AXES)
    height_axes = _principal_axes(sample.heights, HEIGHT_AXES)
    ground = np.zeros((len(windows.fits), ground_axes.shape[1]), "c8")
    heights = np.zeros((len(windows.fits), height_axes.shape[1]), "f4")
    for start in range(0, len(middles), 2 * BATCH):
        rows = middles[start : start + 2 * BATCH]
        full = windows.clouds(rows)
        ground[rows], heights[rows] = full.ground @ ground_axes, full.heights @ height_axes
    return Clouds(ground, heights, windows.centre)


def leading(sketches: Clouds, ground_axes: int, height_axes: int) -> Clouds:
    """A rougher sketch, and so a lower bound still."""
    ground, heights = sketches.ground[:, :ground_axes], sketches.heights[:, :height_axes]
    return Clouds(ground, heights, sketches.centre)


def _principal_axes(rows: Floats, count: int) -> Floats:
    """By subspace iteration: a long window of many joints is too wide to decompose whole."""
    spread = rows.conj().T @ rows
    axes = np.random.default_rng(0).standard_normal((len(spread), count + 16)).astype(rows.dtype)
    for _ in range(3):
        axes = np.linalg.qr(spread @ axes)[0]
    return axes @ np.linalg.eigh(axes.conj().T @ spread @ axes)[1][:, ::-1][:, :count]
