"""What pulls a walk along: a path, a mark, a heading, or nothing at all.

A guide reads states after a move. It says how to bend them, what the move cost, and what is left.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ground
from ..signals import direction
from .path import Path

OFF_PATH = 0.05  # metres aside that cost 1 a second
OFF_COURSE = np.radians(14)  # likewise
PATH_GAIN = 0.6  # the share of a wrong course that one move tries to bend away
PATH_LOOKAHEAD = 0.9  # metres, or seconds when faster, in which to come back to the path
OVERRUN = 0.8  # metres past its end at which a walk along a path is given up
TURNING = 1.3  # the cost foreseen for each radian left to turn
LATE_TURNING = 2.5  # and for its square, over the metres left to do it in


@dataclass(frozen=True, eq=False)
class Moved:
    line: Ground  # where the hips are, without their sway
    course: Ground
    metres: Floats  # in this move
    pace: Floats
    progress: Floats  # before this move
    most_bend: Floats
    seconds: float  # since the leg began


@dataclass(frozen=True, eq=False)
class Reading:
    remaining: Floats  # metres
    progress: Floats
    bend: Floats
    running: Floats | float = 0.0  # cost a second
    outlook: Floats | float = 0.0  # cost foreseen, beyond that of the distance


class Guide(Protocol):
    def read(self, moved: Moved) -> Reading: ...

    def miss(self, place: Ground, progress: Floats) -> Floats:
        """Metres from the end of the leg."""


@dataclass(frozen=True, eq=False)
class AlongPath:
    path: Path
    end: float  # progress
    slack: float  # metres aside that are free

    def read(self, moved: Moved) -> Reading:
        guess = moved.progress + moved.metres
        point, tangent = self.path.at(guess)
        # Only ever a short way on, so that a path may cross itself.
        slip = ((moved.line - point) * tangent.conj()).real
        progress = guess + np.clip(slip, -0.8 * moved.metres - 0.01, moved.metres + 0.01)
        point, tangent = self.path.at(progress)
        off = (moved.line - point) * tangent.conj()
        astray = np.angle(moved.course * tangent.conj())
        lookahead = PATH_LOOKAHEAD * np.maximum(1, moved.pace)
        bend = -PATH_GAIN * (astray + np.clip(off.imag / lookahead, -0.6, 0.6))
        bend = np.clip(bend, -moved.most_bend, moved.most_bend)
        astray += bend
        aside = _soft_square(np.abs(off) / (OFF_PATH + self.slack))
        running = aside + (astray / OFF_COURSE) ** 2 * np.minimum(moved.pace, 1)
        soon = np.abs(off.imag + 0.4 * lookahead * astray) / (OFF_PATH + self.slack)
        remaining = self.end - progress
        outlook = np.where(remaining < -OVERRUN, np.inf, 0.3 * _soft_square(soon))
        return Reading(remaining, progress, bend, running, outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        point, _ = self.path.at(np.array([self.end]))
        return np.maximum(np.abs(place - point), np.abs(self.end - progress) - 0.1)


@dataclass(frozen=True)
class ToMark:
    place: complex
    heading: complex | None  # to arrive with
    radius: float  # of a comfortable turn

    def read(self, moved: Moved) -> Reading:
        if self.heading is None:
            gap = self.place - moved.line
            straight, aim, last_turn = np.abs(gap), gap, np.zeros(len(gap))
            remaining = straight
        else:
            straight, aim, last_turn, remaining = self._swing_in(moved, self.heading)
        turn = np.angle(aim * moved.course.conj())
        # On the mark, no way to it is the wrong way.
        turn *= np.minimum(1, remaining / 0.3)
        share = np.minimum(1, 2.5 * moved.metres / (straight + 0.2))
        bend = np.clip(turn * share, -moved.most_bend, moved.most_bend)
        turn = np.abs(turn - bend)
        outlook = TURNING * (turn + last_turn) + LATE_TURNING * turn**2 / (remaining + 0.5)
        detour = self.radius * (turn - np.sin(turn))
        return Reading(remaining + detour, moved.progress, bend, outlook=outlook)

    def _swing_in(self, moved: Moved, heading: complex) -> tuple[Floats, Ground, Floats, Floats]:
        """Straight to a circle that touches the mark, then round it: the better of the two."""
        side = np.array([[1], [-1]])
        gap = self.place + 1j * side * heading * self.radius - moved.line
        apart = np.abs(gap)
        straight = np.sqrt(np.maximum(apart**2 - self.radius**2, 0))
        aim = direction(gap * (straight - 1j * side * self.radius))
        arc = side * np.angle(heading * aim.conj())
        arc = np.abs(np.where(arc < -0.25, arc + 2 * np.pi, arc))
        cut_in = 3 * np.maximum(self.radius - apart, 0)
        length = straight + self.radius * arc
        first_turn = np.abs(np.angle(aim * moved.course.conj()))
        effort = length + cut_in + self.radius * first_turn
        pick = (effort[1] < effort[0]).astype(int), np.arange(len(moved.line))
        return straight[pick], aim[pick], (arc + cut_in)[pick], length[pick]

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.abs(place - self.place)


@dataclass(frozen=True)
class ForAWhile:
    """Nowhere to be. It may keep to a heading, or stay on a spot."""

    seconds: float
    pace: float  # turns the time left into metres
    heading: complex | None = None
    spot: complex | None = None

    def read(self, moved: Moved) -> Reading:
        remaining = np.full(len(moved.line), (self.seconds - moved.seconds) * self.pace)
        bend = running = np.zeros(len(remaining))
        if self.heading is not None:
            turn = np.angle(self.heading * moved.course.conj())
            bend = np.clip(PATH_GAIN * turn, -moved.most_bend, moved.most_bend)
            running = np.abs(turn - bend) / OFF_COURSE
        if self.spot is not None:
            running = running + _soft_square(np.abs(moved.line - self.spot) / (2 * OFF_PATH))
        return Reading(remaining, moved.progress, bend, running, running)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.zeros(len(place))


def _soft_square(size: Floats) -> Floats:
    """A square up to 3, then a line: one corner that cannot be made must not rule the walk."""
    return np.where(size < 3, size**2, 6 * size - 9)
