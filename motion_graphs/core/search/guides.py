"""What pulls a walk along: a path, a mark, a heading, or nothing at all.

A guide reads states after a move. It says how to bend them, what the move cost, and what is left.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..base.arrays import Floats, Ground
from .cost_to_go import Prospects
from .path import Path
from .room import Room

OFF_PATH = 0.05  # metres aside that cost 1 a second
OFF_COURSE = np.radians(14)  # likewise
PATH_GAIN = 0.6  # the share of a wrong course that one move tries to bend away
PATH_LOOKAHEAD = 0.9  # metres, or seconds when faster, in which to come back to the path
HEADLONG, FORESTALLED = (2.5, 4.5), 0.7  # m/s; the share of the next turn that is then bent in
OVERRUN = 0.8  # metres past its end at which a walk along a path is given up
TURNING = 1.3  # the cost foreseen for each radian left to turn
TURNING_THERE, THERE = 7.0, 0.6  # for a radian on the spot, within these metres of the mark
MARGIN, TOO_NEAR = 0.06, 0.025  # metres beyond the clearance, for the sway; the lack that costs 1
SWERVES, SWERVING = np.array([0, -0.5, 0.5, -1, 1])[:, None], 0.3  # of the most bend, and its cost
BLOCKED_AHEAD = 3.0
FANCY_SECONDS, OFF_FANCY = 3.5, np.radians(22)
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
    taper: float = 0.0  # metres before the end over which the slack closes

    def read(self, moved: Moved) -> Reading:
        guess = moved.progress + moved.metres
        point, tangent = self.path.at(guess)
        # Only ever a short way on, so that a path may cross itself.
        slip = ((moved.line - point) * tangent.conj()).real
        progress = guess + np.clip(slip, -0.8 * moved.metres - 0.01, moved.metres + 0.01)
        point, tangent = self.path.at(progress)
        off = (moved.line - point) * tangent.conj()
        astray = np.angle(moved.course * tangent.conj())
        lookahead = PATH_LOOKAHEAD * np.clip(moved.pace, 1, HEADLONG[0])
        bend = -PATH_GAIN * (astray + np.clip(off.imag / lookahead, -0.6, 0.6))
        # Few captures turn at such a pace, so the bend must do it, and before the path has turned.
        coming = np.angle(self.path.at(progress + moved.metres)[1] * tangent.conj())
        bend += np.interp(moved.pace, HEADLONG, (0, FORESTALLED)) * coming
        bend = np.clip(bend, -moved.most_bend, moved.most_bend)
        astray += bend
        remaining = self.end - progress
        slack = self.slack * (np.clip(remaining / self.taper, 0.25, 1) if self.taper else 1)
        aside = soft_square(np.abs(off) / (OFF_PATH + slack))
        running = aside + (astray / (OFF_COURSE + slack)) ** 2 * np.minimum(moved.pace, 1)
        soon = np.abs(off.imag + 0.4 * lookahead * astray) / (OFF_PATH + slack)
        outlook = np.where(remaining < -OVERRUN, np.inf, 0.3 * soft_square(soon))
        return Reading(remaining, progress, bend, running, outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        point, _ = self.path.at(np.array([self.end]))
        return np.maximum(np.abs(place - point), np.abs(self.end - progress) - 0.1)


@dataclass(frozen=True)
class ToMark:
    place: complex
    radius: float  # of a comfortable turn
    facing: complex | None = None  # to turn to, once there

    def read(self, moved: Moved) -> Reading:
        aim = self.place - moved.line
        remaining = np.abs(aim)
        turn = np.angle(aim * moved.course.conj())
        # On the mark, no way to it is the wrong way.
        turn *= np.minimum(1, remaining / 0.3)
        share = np.minimum(1, 2.5 * moved.metres / (remaining + 0.2))
        bend = np.clip(turn * share, -moved.most_bend, moved.most_bend)
        turn = np.abs(turn - bend)
        outlook = TURNING * turn + LATE_TURNING * turn**2 / (remaining + 0.5)
        if self.facing is not None:
            outlook += (
                TURNING_THERE
                * np.abs(np.angle(self.facing * moved.course.conj()))
                * np.clip(2 - remaining / THERE, 0, 1)
            )
            outlook += (
                TURNING_THERE
                * np.abs(np.angle(self.facing * aim.conj()))
                * np.clip(remaining / THERE - 1, 0, 1)
            )
        detour = self.radius * (turn - np.sin(turn))
        return Reading(remaining + detour, moved.progress, bend, outlook=outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.abs(place - self.place)


@dataclass(frozen=True, eq=False)
class ForAWhile:
    """Nowhere to be. It may keep to a heading, or stay on a spot."""

    seconds: float
    pace: float  # turns the time left into metres
    heading: complex | None = None
    spot: complex | None = None
    fancies: Ground | None = None  # headings to drift toward, each for FANCY_SECONDS

    def read(self, moved: Moved) -> Reading:
        remaining = np.full(len(moved.line), (self.seconds - moved.seconds) * self.pace)
        bend = running = np.zeros(len(remaining))
        if self.heading is not None:
            turn = np.angle(self.heading * moved.course.conj())
            bend = np.clip(PATH_GAIN * turn, -moved.most_bend, moved.most_bend)
            running = np.abs(turn - bend) / OFF_COURSE
        if self.fancies is not None:
            fancy = self.fancies[min(int(moved.seconds / FANCY_SECONDS), len(self.fancies) - 1)]
            running = np.abs(np.angle(fancy * moved.course.conj())) / OFF_FANCY
        if self.spot is not None:
            running = running + soft_square(np.abs(moved.line - self.spot) / (2 * OFF_PATH))
        return Reading(remaining, moved.progress, bend, running, running)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.zeros(len(place))


def keeping_clear(reading: Reading, moved: Moved, room: Room, ahead: Prospects | None) -> Reading:
    """A reading, charged for coming near obstacles. With no mark, it also looks where it goes."""
    spare = room.at(moved.line)
    running = reading.running + soft_square(np.maximum(MARGIN - spare, 0) / TOO_NEAR)
    if ahead is None:
        return replace(reading, running=running)
    bends = np.clip(reading.bend + SWERVES * moved.most_bend, -moved.most_bend, moved.most_bend)
    costs = BLOCKED_AHEAD * ahead.at(moved.line, moved.course * np.exp(1j * bends))
    best = (costs + SWERVING * np.abs(SWERVES)).argmin(axis=0), np.arange(len(spare))
    outlook = np.where(spare < -room.touching, np.inf, reading.outlook + costs[best])
    return replace(reading, bend=bends[best], running=running, outlook=outlook)


def soft_square(size: Floats, knee: float = 3) -> Floats:
    """A square up to the knee, then a line, so that one bad corner does not rule the walk."""
    return np.where(size < knee, size**2, knee * (2 * size - knee))
