"""Where a member of a crowd is at any time, and how near two of them come."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ground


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
    _sampled: dict[tuple[float, float], Ground] = field(default_factory=dict, init=False)

    @cached_property
    def box(self) -> tuple[float, float, float, float]:
        return _box(self.places)

    def scaled(self, factor: float) -> "Track":
        return self if factor == 1 else replace(self, places=self.places * factor)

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
    gap: float  # between the hips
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
        gaps = np.abs(other.every(1 / fps, count, first) - own)
        at = int(gaps.argmin())
        found.append(Meeting(other, float(gaps[at]), float(first + at / fps), complex(own[at])))
    return sorted(found, key=lambda meeting: meeting.gap)
