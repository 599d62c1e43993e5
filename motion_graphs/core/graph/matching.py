"""Find the local minima of D.

All pairs are scanned on a few principal axes, where D is a lower bound and cheap. What is
kept is then measured in full, and settled into the nearest minimum of the true D.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..signals import spans
from .analysis import Analysis
from .distance import Clouds, all_distances, best_turn, clouds, distance, limit
from .model import Transitions

GROUND_AXES, HEIGHT_AXES = 32, 16  # leave out about a centimetre, RMS
AXIS_SAMPLE = 1500  # windows
TILE_ROWS, TILE_COLUMNS = 128, 1024  # a tile's float32 products fit in the cache
BATCH = 512  # windows made at once
WALKING_PACE = 1.25  # hip heights a second: faster motion is allowed a looser match, in proportion
NEIGHBOURS = np.array([(i, j) for i in (0, -1, 1) for j in (0, -1, 1)])


class Matcher:
    def __init__(self, analysis: Analysis, half: int) -> None:
        self.analysis, self.half = analysis, half
        frames, bounds = analysis.frames, analysis.tracks.bounds
        self.track = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        self.originals = int(bounds[np.count_nonzero(~analysis.tracks.mirrored)])
        self.stretches = clean_stretches(analysis)
        # Clean frames of the same clip before and after each frame; -1 on a glitch.
        self.before, self.after = np.full((2, len(self.track)), -1)
        for first, stop in self.stretches:
            self.before[first:stop] = np.arange(stop - first)
            self.after[first:stop] = np.arange(stop - first)[::-1]
        self.fits = (self.before >= half) & (self.after >= half)
        self.leeway = np.maximum(1, frames.pace / (WALKING_PACE * analysis.hip_height))
        self.total_weight = limit(1.0, analysis.weights, half)
        self.sketches = self._project()

    def windows(self, middles: Ints) -> Clouds:
        return clouds(self.analysis.points, self.analysis.weights, middles, self.half)

    def _project(self) -> Clouds:
        middles = np.flatnonzero(self.fits)
        sample = self.windows(middles[:: len(middles) // AXIS_SAMPLE + 1])
        level = sample.heights.mean(axis=0) if len(sample) else 0
        ground_axes = _principal_axes(sample.ground, GROUND_AXES)
        height_axes = _principal_axes(sample.heights - level, HEIGHT_AXES)
        ground = np.zeros((len(self.fits), ground_axes.shape[1]), "c8")
        heights = np.zeros((len(self.fits), height_axes.shape[1]), "f4")
        for start in range(0, len(middles), BATCH):
            rows = middles[start : start + BATCH]
            full = self.windows(rows)
            ground[rows] = full.ground @ ground_axes
            heights[rows] = (full.heights - level) @ height_axes
        return Clouds(ground, heights, np.zeros(len(ground), "c8"))

    def rough_distances(self, sources: Ints, targets: Ints) -> Floats:
        """(sources, targets) RMS metres, a little under the truth."""
        bound = all_distances(self.sketches[sources], self.sketches[targets])
        return np.sqrt(np.maximum(bound, 0) / self.total_weight)

    def scan(self, ceiling: float, progress: Callable[[float], None]) -> tuple[Ints, Ints, Floats]:
        """Rough minima under a level, and their levels: one of each set of symmetric ones."""
        count = self.originals
        limits = np.where(self.fits, (ceiling * self.leeway) ** 2 * self.total_weight, -1)
        barred = np.where(self.fits, 0, np.inf).astype("f4")
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for top in range(0, count - 2, TILE_ROWS):
            progress(1 - (1 - top / count) ** 2)
            rows = slice(top, min(top + TILE_ROWS + 2, count))
            for image in range(0, len(self.fits), count):
                for left in range(image + top, image + count - 2, TILE_COLUMNS):
                    columns = slice(left, min(left + TILE_COLUMNS + 2, image + count))
                    tile = all_distances(self.sketches[rows], self.sketches[columns])
                    tile += barred[columns]
                    tile[~self.fits[rows]] = np.inf
                    i, j = _minima(tile, limits[rows].astype("f4"))
                    found.append((i + top, j + left, tile[i, j]))
        i, j, bound = map(np.concatenate, zip(*found, strict=True))
        level = self.level(i, j, np.sqrt(np.maximum(bound, 0) / self.total_weight))
        keep = (level <= ceiling) & (j % count >= i) & self.apart(i, j)
        return i[keep], j[keep], level[keep]

    def level(self, sources: Ints, targets: Ints, rms: Floats) -> Floats:
        return rms / np.minimum(self.leeway[sources], self.leeway[targets])

    def apart(self, sources: Ints, targets: Ints) -> Ints:
        """A frame always matches its own neighbours, and a cut to them would only stutter."""
        same = self.track[sources] == self.track[targets]
        return ~same | (np.abs(sources - targets) > 2 * self.half)

    def symmetric(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """The pairs, reversed too, and all that mirrored too: D is the same for each."""
        sources, targets = np.r_[sources, targets], np.r_[targets, sources]
        if self.originals == len(self.fits):
            return sources, targets
        return np.r_[sources, self.image(sources)], np.r_[targets, self.image(targets)]

    def image(self, frames: Ints) -> Ints:
        """The same frames in the mirror, or themselves if there is none."""
        return (frames + self.originals) % len(self.fits)

    def settle(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
        """Move each pair downhill until it is a local minimum of the true D."""
        pairs = np.stack([sources, targets], axis=1)
        for start in range(0, len(pairs), BATCH):
            moving = np.arange(start, min(start + BATCH, len(pairs)))
            while len(moving):
                best = self._around(pairs[moving]).argmin(axis=1)
                pairs[moving] += NEIGHBOURS[best]
                moving = moving[best > 0]
        return pairs[:, 0], pairs[:, 1]

    def _around(self, pairs: Ints) -> Floats:
        """(pairs, NEIGHBOURS) of D, the pair's own a hair lower so that a tie stays put."""
        near = pairs[:, :, None] + np.array([0, -1, 1])
        fits = self.fits[near]
        a, b = (self.windows(np.where(fits, near, pairs[..., None])[:, k].ravel()) for k in (0, 1))
        shape = (len(pairs), 3, -1)
        ground = a.ground.reshape(shape) @ b.ground.conj().reshape(shape).swapaxes(1, 2)
        level = a.heights[0]
        a, b = (Clouds(side.ground, side.heights - level, side.centre) for side in (a, b))
        heights = a.heights.reshape(shape) @ b.heights.reshape(shape).swapaxes(1, 2)
        energy = a.energy.reshape(-1, 3, 1) + b.energy.reshape(-1, 1, 3)
        around = (energy - 2 * (np.abs(ground) + heights)).reshape(-1, 9)
        around[:, 0] -= 1e-6 * energy[:, 0, 0]
        return around

    def join(self, sources: Ints, targets: Ints) -> Transitions:
        """Ordinary transitions between these frames, measured in full."""
        rms, turn, shift = np.zeros(len(sources)), *np.zeros((2, len(sources)), complex)
        place = self.analysis.frames.place
        for start in range(0, len(sources), BATCH):
            rows = slice(start, start + BATCH)
            i, j = sources[rows], targets[rows]
            a, b = self.windows(i), self.windows(j)
            turn[rows] = best_turn(a, b)
            rms[rows] = np.sqrt(distance(a, b, turn[rows]) / self.total_weight)
            shift[rows] = a.centre - place[i] + turn[rows] * (place[j] - b.centre)
        return Transitions(
            source=sources.astype("i4"),
            target=targets.astype("i4"),
            distance=rms.astype("f4"),
            level=self.level(sources, targets, rms).astype("f4"),
            turn=turn.astype("c8"),
            shift=shift.astype("c8"),
            half=np.full(len(sources), self.half, "i2"),
            rates=np.ones((len(sources), 2), "f4"),
            bridge=np.zeros(len(sources), bool),
        )


def clean_stretches(analysis: Analysis) -> list[tuple[int, int]]:
    """The first frame, and one past the last, of each run of a track with no glitch."""
    bounds, stretches = analysis.tracks.bounds, []
    for first, stop in pairwise(bounds):
        starts, stops = spans(analysis.frames.clean[first:stop])
        stretches += list(zip((first + starts).tolist(), (first + stops).tolist(), strict=True))
    return stretches


def _principal_axes(rows: Floats, count: int) -> Floats:
    return np.linalg.eigh(rows.conj().T @ rows)[1][:, ::-1][:, :count].copy()


def _minima(tile: Floats, limits: Floats) -> tuple[Ints, Ints]:
    """Inside the tile's rim: no higher than any of the eight neighbours, nor the row's limit."""
    inner = tile[1:-1, 1:-1]
    low = (inner <= limits[1:-1, None]) & (inner < tile[1:-1, :-2]) & (inner <= tile[1:-1, 2:])
    i, j = np.divmod(np.flatnonzero(low), inner.shape[1])
    i, j = i + 1, j + 1
    around = tile[i[:, None] + NEIGHBOURS[3:, 0], j[:, None] + NEIGHBOURS[3:, 1]]
    keep = tile[i, j] <= around.min(axis=1)
    return i[keep], j[keep]
