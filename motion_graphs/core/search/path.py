"""A path on the ground, by distance along it."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.errors import RequestError
from ..base.laps import Lap, continued
from ..base.signals import direction, distance_along, slope, smooth
from ..request import CLOSED

SPACING = 0.02  # metres between samples, about
SHORTEST, LONGEST = 0.05, 20_000.0  # metres
LEAST_TOLERANCE = 0.01  # metres: enough to round off a polyline's facets
RELAXING = (0.8, 0.6, 0.4, 0.3, 0.2, 0.1)  # metres of blur, pass by pass
CHORD = 0.3  # metres at the end of a cycle's path, which say the way that it faces there
NO_TURN = np.radians(5)  # a cycle whose ends differ by less was meant to go straight on


@dataclass(frozen=True, eq=False)
class Path:
    points: Ground  # evenly spaced
    tangents: Ground
    length: float
    closed: bool
    lap: Lap | None = None  # from its start to its end, if it is open and repeats

    @classmethod
    def through(cls, points: Ground, tolerance: float = 0.0, repeats: bool = False) -> "Path":
        """The smoothest line that keeps within tolerance of a polyline, and has its ends.

        One that is closed, or `repeats`, is smoothed across its ends too.
        """
        if not np.isfinite(points).all():
            raise RequestError("The path has a point that is not a number")
        drawn, length = _evenly(points)
        closed = bool(abs(drawn[0] - drawn[-1]) < CLOSED)
        chord = min(CHORD + 2 * tolerance, length / 6)
        turn = 1 + 0j if closed else _turn(points, chord) if repeats else None
        line, reach = drawn, max(tolerance, LEAST_TOLERANCE)
        spacing = length / (len(drawn) - 1)
        for blur in RELAXING:
            sigma = min(blur * min(max(reach / 0.15, 0.3), 3), length / 8) / spacing
            blurred = _blur(line, sigma, turn)
            # A blur shrinks every curve. Blurring what it took, and giving that back, undoes most.
            away: Ground = blurred + _blur(line - blurred, sigma, turn) - drawn
            line = drawn + away * np.minimum(1, reach / np.maximum(np.abs(away), 1e-9))
        line, length = _evenly(_blur(line, 2, turn))
        along = slope(line) if turn is None else slope(continued(line, turn, 1))[1:-1]
        lap = None if closed or turn is None else Lap.of(line, turn)
        return cls(line, direction(_blur(along, 3, turn)), length, closed, lap)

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
    along = distance_along(points)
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


def _turn(points: Ground, chord: float) -> complex:
    """From the way that a polyline sets off to the way that it ends."""
    turn = -_heading(points[::-1], chord) / _heading(points, chord)
    return turn if abs(np.angle(turn)) > NO_TURN else 1 + 0j


def _heading(points: Ground, chord: float) -> complex:
    """At its first point. Chords that all bend one way are the facets of a curve."""
    along, rows = distance_along(points), [0]
    while len(rows) < 4 and along[rows[-1]] + chord <= along[-1]:
        rows.append(int(np.searchsorted(along, along[rows[-1]] + chord)))
    chords = np.diff(points[rows])
    lengths = np.abs(chords)
    bends = np.angle(chords[1:] * chords[:-1].conj()) / (lengths[1:] + lengths[:-1])
    steady = bends[np.abs(bends).argmin()] if len(bends) == 2 and bends.prod() > 0 else 0.0
    return complex(direction(chords[0]) * np.exp(-1j * steady * lengths[0]))


def _blur(line: Ground, sigma: float, turn: complex | None) -> Ground:
    """`turn` is that of each lap, if the line repeats."""
    if turn is None:
        return smooth(line, sigma, keep_slope=True)
    margin = int(3 * sigma) + 1
    return smooth(continued(line, turn, margin), sigma)[margin:-margin]
