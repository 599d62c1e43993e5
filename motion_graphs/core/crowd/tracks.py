"""Where a member of a crowd is at any time, and how near two of them come."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import direction, distance_along

SPACING, PERSON = 0.3, 0.5  # metres: between the points of a backbone, and across the shoulders
WIDTH = 0.28  # of an animal, over its length
FAR = 100.0  # metres: longer than any animal


@dataclass(frozen=True, eq=False)
class Track:
    """A member's hips from above, in the scene's metres, as members may differ in size.

    Outside its take it stays put, as Blender holds an action's ends.
    """

    name: str
    times: Floats  # seconds from the crowd's first frame
    places: Ground
    loops: bool = False
    # Between these times nobody knows yet where it will be.
    undecided: tuple[float, float] = (0.0, 0.0)
    moments: Floats = field(default_factory=lambda: np.zeros((2, 0)))  # see `lockstep._moments`
    pieces: tuple[tuple[int, bool, int], ...] = ()  # each one's clip, mirroring and first frame
    length: float = 0.0  # of an animal, ahead of its hips
    _sampled: dict[tuple[float, float], Ground] = field(default_factory=dict, init=False)

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        return _box(np.concatenate([part.places for part in self.parts]))

    @cached_property
    def parts(self) -> list["Track"]:
        """Those of its hips, and of points along an animal to its nose."""
        metres = np.linspace(0, self.length, int(np.ceil(self.length / (SPACING + self.bulk))) + 1)
        return [self, *map(self.ahead, metres[1:])]

    @property
    def bulk(self) -> float:
        """Metres by which it is wider than a person."""
        return max(WIDTH * self.length - PERSON, 0.0)

    def ahead(self, metres: float) -> "Track":
        """Of a point so far along its way. At either end, that goes straight on."""
        along, line = distance_along(self.places), self.places
        ends = np.interp([0, self.length, along[-1] - self.length, along[-1]], along, line)
        back, on = direction(np.diff(ends)[::2]) * FAR
        along, line = (
            np.r_[-FAR, along, along[-1] + FAR],
            np.r_[line[0] - back, line, line[-1] + on],
        )
        return replace(self, places=np.interp(along[1:-1] + metres, along, line), length=0.0)

    def scaled(self, factor: float) -> "Track":
        if factor == 1:
            return self
        return replace(self, places=self.places * factor, length=self.length * factor)

    def every(self, seconds: float, count: int, since: float = 0.0) -> Ground:
        """Its places at even times. They are cached, as every other member asks for them."""
        if len(self._sampled.get((seconds, since), ())) < count:
            self._sampled[seconds, since] = self.at(since + seconds * np.arange(2 * count))
        return self._sampled[seconds, since][:count]

    def at(self, times: Floats) -> Ground:
        if self.loops:
            times = self.times[0] + (times - self.times[0]) % np.ptp(self.times)
        places = np.interp(times, self.times, self.places)
        return np.where((times > self.undecided[0]) & (times < self.undecided[1]), np.inf, places)


def _box(places: Ground) -> tuple[float, float, float, float]:
    """The least and the most X, and then Y."""
    x, y = places.real, places.imag
    return float(x.min()), float(x.max()), float(y.min()), float(y.max())


def passing_near(places: Ground, tracks: Sequence[Track], reach: float) -> list[Track]:
    """Those that may come within reach of the places, so that a wide crowd costs no more each."""
    left, right, low, high = (_box(places) + reach * np.array([-1, 1, -1, 1])).tolist()
    return [
        own
        for own in tracks
        if own.box[0] < right and own.box[1] > left and own.box[2] < high and own.box[3] > low
    ]


class Meeting(NamedTuple):
    other: Track
    gap: float  # between the hips, or between animals' backbones less their bulk
    seconds: float
    place: complex


def meetings(track: Track, others: Sequence[Track], fps: float) -> list[Meeting]:
    """The closest that it comes to each of the others, nearest first."""
    found = []
    for other in others:
        ends = track.times[-1], other.times[-1]
        last = min(ends) if track.loops and other.loops else max(ends)
        first = min(track.times[0], other.times[0])
        count = round((last - first) * fps) + 1
        own = track.every(1 / fps, count, first)
        ours, theirs = (
            np.array([part.every(1 / fps, count, first) for part in one.parts])
            for one in (track, other)
        )
        gaps = np.abs(ours[:, None] - theirs).min(axis=(0, 1))
        gaps = np.maximum(gaps - (track.bulk + other.bulk) / 2, 0)
        at = int(gaps.argmin())
        found.append(Meeting(other, float(gaps[at]), float(first + at / fps), complex(own[at])))
    return sorted(found, key=lambda meeting: meeting.gap)
