"""Filters along the first axis of an array, which is time. Widths are in samples."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Flags, Floats, Ground, Ints

SHORT = 1000  # samples: a library has many clips this short, and their padding is worth keeping


@lru_cache(maxsize=1024)
def _reflection(count: int, width: int) -> tuple[Ints, Ints]:
    """For each sample of the padded signal: the nearest real one, and its mirror image in that."""
    at = np.arange(-width, count + width)
    edge = np.clip(at, 0, count - 1)
    return edge, np.clip(2 * edge - at, 0, count - 1)


def _pad(values: Floats, width: int, keep_slope: bool) -> Floats:
    last = len(values) - 1
    if keep_slope and width > last > 0:
        inner = _pad(values, last, True)
        return _pad(inner, width - last, True)
    find = _reflection if last < SHORT else _reflection.__wrapped__
    edge, image = find(len(values), width)
    return 2 * values[edge] - values[image] if keep_slope else values[image]


@lru_cache(maxsize=64)
def _kernel(sigma: float) -> Floats:
    width = max(1, int(np.ceil(3 * sigma)))
    kernel = np.exp(-0.5 * (np.arange(-width, width + 1) / max(sigma, 1e-6)) ** 2)
    return kernel / kernel.sum()


def smooth(values: Floats, sigma: float, keep_slope: bool = False) -> Floats:
    """A Gaussian blur. With keep_slope, both end values stay, and a ramp stays a ramp."""
    kernel = _kernel(float(sigma))
    padded = _pad(values, len(kernel) // 2, keep_slope)
    if values.ndim == 1:
        return np.convolve(padded, kernel, "valid")
    flat = padded.reshape(len(padded), -1).astype(np.result_type(padded, kernel))
    return (sliding_window_view(flat, len(kernel), axis=0) @ kernel).reshape(values.shape)


def peak(values: Floats, reach: float) -> Floats:
    """The largest value within reach of each sample. On flags, it widens each run."""
    width = round(reach)
    return sliding_window_view(_pad(values, width, False), 2 * width + 1, axis=0).max(axis=-1)


def slope(values: Floats) -> Floats:
    """The change per sample, centred."""
    if len(values) < 2:
        return np.zeros_like(values)
    inner = (values[2:] - values[:-2]) / 2
    return np.concatenate([values[1:2] - values[:1], inner, values[-1:] - values[-2:-1]])


def running_sum(steps: Floats) -> Floats:
    """One longer than steps, from 0."""
    return np.concatenate([np.zeros((1, *steps.shape[1:]), steps.dtype), np.cumsum(steps, axis=0)])


def distance_along(line: Ground) -> Floats:
    """How far along the line each of its points is."""
    return running_sum(np.abs(np.diff(line)))


def evenly_along(line: Ground, count: int) -> Ground:
    """So many points at equal distances along the line, from its start to its end."""
    along = distance_along(line)
    return np.interp(np.linspace(0, along[-1], count), along, line)


def ease(share: Floats) -> Floats:
    """From 0 to 1, level at both ends and beyond them."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def spans(flags: Flags) -> tuple[Ints, Ints]:
    """Where each run of True starts, and where it stops (one past its last)."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return changes[::2], changes[1::2]


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The ranges start..start+count laid end to end, and which range each item came from."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner], owner


def rank_in_group(groups: Ints, scores: Floats) -> Ints:
    """For each item, how many of its group score lower."""
    order = np.lexsort((scores, groups))
    at = np.arange(len(order))
    opens = np.diff(groups[order], prepend=-1) != 0
    ranks = np.empty(len(order), int)
    ranks[order] = at - np.maximum.accumulate(np.where(opens, at, 0))
    return ranks


def direction(ground: Ground) -> Ground:
    """Of length 1; along X where there is no length."""
    size = np.abs(ground)
    return np.where(size > 1e-9, ground / np.maximum(size, 1e-9), 1)


def through(along: Floats, knots: Ints, values: Floats, sigma: float) -> Floats:
    """A smooth signal with these values at these samples, changing in step with `along`."""
    aims = values
    for _ in range(4):
        signal = smooth(np.interp(along, along[knots], aims), sigma, keep_slope=True)
        aims = aims + values - signal[knots]
    return signal + np.interp(along, along[knots], values - signal[knots])
