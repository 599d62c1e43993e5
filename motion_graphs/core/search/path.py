"""A path on the ground, by distance along it."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.errors import RequestError
from ..base.signals import direction, running_sum, slope, smooth

SPACING = 0.02  # metres between samples, about
SHORTEST, LONGEST = 0.05, 20_000.0  # metres
LEAST_TOLERANCE = 0.01  # metres: enough to round off a polyline's facets
RELAXING = (0.8, 0.6, 0.4, 0.3, 0.2, 0.1)  # metres of blur, pass by pass


@dataclass(frozen=True, eq=False)
class Path:
    points: Ground  # evenly spaced
    tangents: Ground
    length: float
    closed: bool

    @classmethod
    def through(cls, points: Ground, tolerance: float = 0.0) -> "Path":
        """The smoothest line that keeps within tolerance of a polyline, and has its ends."""
        if not np.isfinite(points).all():
            raise RequestError("The path has a point that is not a number")
        drawn, length = _evenly(points)
        closed = bool(abs(drawn[0] - drawn[-1]) < 1e-4)
        line, reach = drawn, max(tolerance, LEAST_TOLERANCE)
        spacing = length / (len(drawn) - 1)
        for blur in RELAXING:
            sigma = min(blur * min(max(reach / 0.15, 0.3), 3), length / 8) / spacing
            blurred = _blur(line, sigma, closed)
            # A blur shrinks every curve. Blurring what it took, and giving that back, undoes most.
            away: Ground = blurred + _blur(line - blurred, sigma, closed) - drawn
            line = drawn + away * np.minimum(1, reach / np.maximum(np.abs(away), 1e-9))
        line, length = _evenly(_blur(line, 2, closed))
        along = slope(np.r_[line[-2], line, line[1]])[1:-1] if closed else slope(line)
        return cls(line, direction(_blur(along, 3, closed)), length, closed)

    def at(self, progress: Floats) -> tuple[Ground, Ground]:
        """Places and tangents. Past its ends a closed path goes round, and an open one straight."""
        progress = progress % self.length if self.closed else progress
        spacing = self.length / (len(self.points) - 1)
        nearest = np.clip(progress / spacing + 0.5, 0, len(self.points) - 1).astype(int)
        tangents = self.tangents[nearest]
        return self.points[nearest] + tangents * (progress - nearest * spacing), tangents

    def between(self, first: float, last: float) -> Ground:
        return self.at(np.linspace(first, last, 2 + int((last - first) / SPACING)))[0]

    def passing(self, place: complex, after: float) -> tuple[float, float]:
        """The progress where it next comes nearest to a place, and how near that is."""
        progress = np.linspace(0, self.length, len(self.points))
        gap = np.where(progress >= after, np.abs(self.points - place), np.inf)
        first = int((gap <= gap.min() + 0.25).argmax())
        nearest = first + int(gap[first : first + round(2 / SPACING)].argmin())
        return float(progress[nearest]), float(gap[nearest])


def _evenly(points: Ground) -> tuple[Ground, float]:
    along = running_sum(np.abs(np.diff(points)))
    length = float(along[-1])
    if length < SHORTEST:
        raise RequestError(
            "The path has no length beside the character, seen from above: draw it along the "
            "ground, and check the character's scale"
        )
    if length > LONGEST:
        raise RequestError(f"The path is {length / 1000:.0f} km long: check its scale")
    at = np.linspace(0, length, max(8, round(length / SPACING)) + 1)
    return np.interp(at, along, points), length


def _blur(line: Ground, sigma: float, closed: bool) -> Ground:
    if not closed:
        return smooth(line, sigma, keep_slope=True)
    margin = int(3 * sigma) + 1
    around = np.take(line[:-1], np.arange(-margin, len(line) + margin), mode="wrap")
    return smooth(around, sigma)[margin:-margin]
