"""Smooth curves through keys."""

import numpy as np

from ...base.arrays import Floats
from ...base.signals import ease


def spline(keys: Floats, at: Floats) -> Floats:
    """A cubic B-spline with key k at k. It rounds corners, and holds its first and last key."""
    nearby = np.floor(at).astype(int)[:, None] + np.arange(-1, 3)
    gap = np.abs(at[:, None] - nearby)
    weights = (np.maximum(2 - gap, 0) ** 3 - 4 * np.maximum(1 - gap, 0) ** 3) / 6
    return (weights * keys[np.clip(nearby, 0, len(keys) - 1)]).sum(axis=1)


def hermite(start: Floats, start_rate: Floats, end: Floats, share: Floats) -> Floats:
    """Leaves start at a rate, per whole share, and comes to rest at end."""
    return start + (end - start) * ease(share) + start_rate * share * (1 - share) ** 2


def hump(share: Floats, peak: Floats | float) -> Floats:
    """From rest at 0, up to 1 at the peak, and back to rest at 0."""
    return ease(share / peak) * ease((1 - share) / (1 - peak))


def smooth_cover(values: Floats, reach: int) -> Floats:
    """A smooth curve that is nowhere under the values, and follows them to `reach` samples."""
    windows = np.lib.stride_tricks.sliding_window_view
    highest = windows(np.pad(values, 2 * reach, "edge"), 2 * reach + 1).max(axis=1)
    kernel = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(highest, kernel / kernel.sum(), "valid")
