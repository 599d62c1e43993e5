"""What pulls a walk along: a path, a mark, a heading, or nothing at all.

A guide sees states after a move. It says how to bend them, what the move cost, and what is left.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ..base.arrays import Floats, Ground
from .cost_to_go import CostToGo
from .path import Path

OFF_PATH = 0.05  # metres aside that cost 1 a second
OFF_COURSE = np.radians(14)  # likewise
GAIN = 0.6  # the share of a wrong course that one move tries to bend away
SWERVES = np.array([0, -0.5, 0.5, -1, 1])[:, None]  # shares of the most bend


class Moved(NamedTuple):
    line: Ground  # where the hips are, without their sway
    course: Ground
    metres: Floats  # in this move
    pace: Floats
    progress: Floats  # before this move
    most_bend: Floats
    seconds: float  # since the leg began


class Guidance(NamedTuple):
    remaining: Floats  # metres
    progress: Floats
    bend: Floats
    cost: Floats | float = 0.0  # per second
    outlook: Floats | float = 0.0  # cost foreseen, beyond that of the distance


class Guide(Protocol):
    def steer(self, moved: Moved) -> Guidance: ...

    def miss(self, place: Ground, progress: Floats) -> Floats:
        """Metres from the end of the leg."""
        return np.zeros(len(place))


@dataclass(frozen=True, eq=False)
class AlongPath(Guide):
    path: Path
    end: float  # progress
    slack: float  # metres aside that are free
    taper: float = 0.0  # metres before the end over which the slack closes
    lookahead: float = 0.9  # metres, or seconds when faster, in which to come back to the path
    sprint: tuple[float, float] = (2.5, 4.5)  # m/s, over which it learns to bend ahead of a turn
    anticipation: float = 0.7  # the share of the coming turn that a sprint bends in
    overrun: float = 0.8  # metres past its end at which a walk is given up

    def steer(self, moved: Moved) -> Guidance:
        guess = moved.progress + moved.metres
        point, tangent = self.path.at(guess)
        # Only ever a short way on, so that a path may cross itself.
        slip = ((moved.line - point) * tangent.conj()).real
        progress = guess + np.clip(slip, -0.8 * moved.metres - 0.01, moved.metres + 0.01)
        point, tangent = self.path.at(progress)
        off = (moved.line - point) * tangent.conj()
        astray = np.angle(moved.course * tangent.conj())
        lookahead = self.lookahead * np.clip(moved.pace, 1, self.sprint[0])
        bend = -GAIN * (astray + np.clip(off.imag / lookahead, -0.6, 0.6))
        # Few captures turn at such a pace, so the bend must do it, and before the path has turned.
        coming = np.angle(self.path.at(progress + moved.metres)[1] * tangent.conj())
        bend += np.interp(moved.pace, self.sprint, (0, self.anticipation)) * coming
        bend = np.clip(bend, -moved.most_bend, moved.most_bend)
        astray += bend
        remaining = self.end - progress
        slack = self.slack * (np.clip(remaining / self.taper, 0.25, 1) if self.taper else 1)
        aside = soft_square(np.abs(off) / (OFF_PATH + slack))
        cost = aside + (astray / (OFF_COURSE + slack)) ** 2 * np.minimum(moved.pace, 1)
        soon = np.abs(off.imag + 0.4 * lookahead * astray) / (OFF_PATH + slack)
        outlook = np.where(remaining < -self.overrun, np.inf, 0.3 * soft_square(soon))
        return Guidance(remaining, progress, bend, cost, outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        point, _ = self.path.at(np.array([self.end]))
        return np.maximum(np.abs(place - point), np.abs(self.end - progress) - 0.1)


@dataclass(frozen=True)
class ToMark(Guide):
    place: complex
    radius: float  # of a comfortable turn
    facing: complex | None = None  # to turn to, once there
    turning: float = 1.3  # the cost foreseen for each radian left to turn
    late_turning: float = 2.5  # and for its square, over the metres left to do it in
    spinning: float = 7.0  # and for each radian to turn on the spot
    near: float = 0.6  # metres from the mark that count as the spot

    def steer(self, moved: Moved) -> Guidance:
        aim = self.place - moved.line
        remaining = np.abs(aim)
        turn = np.angle(aim * moved.course.conj())
        # On the mark, no way to it is the wrong way.
        turn *= np.minimum(1, remaining / 0.3)
        share = np.minimum(1, 2.5 * moved.metres / (remaining + 0.2))
        bend = np.clip(turn * share, -moved.most_bend, moved.most_bend)
        turn = np.abs(turn - bend)
        outlook = self.turning * turn + self.late_turning * turn**2 / (remaining + 0.5)
        if self.facing is not None:
            here = np.abs(np.angle(self.facing * moved.course.conj()))
            on_arrival = np.abs(np.angle(self.facing * aim.conj()))
            away = np.clip(remaining / self.near - 1, 0, 1)
            outlook += self.spinning * (here * (1 - away) + on_arrival * away)
        detour = self.radius * (turn - np.sin(turn))
        return Guidance(remaining + detour, moved.progress, bend, outlook=outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.abs(place - self.place)


@dataclass(frozen=True, eq=False)
class ForAWhile(Guide):
    """Nowhere to be. It may keep to a heading, or stay on a spot."""

    seconds: float
    pace: float  # turns the time left into metres
    heading: complex | None = None
    spot: complex | None = None
    drift: Ground | None = None  # headings to turn toward, one after another
    drift_seconds: float = 3.5  # for each
    drift_turn: float = np.radians(120)  # the most from one to the next
    drift_tolerance: float = np.radians(22)

    def drifting(self, course: complex, seed: int) -> "ForAWhile":
        count = int(self.seconds / self.drift_seconds) + 1
        turns = np.random.default_rng(seed).uniform(-1, 1, count)
        turns = self.drift_turn * turns * np.abs(turns) ** 0.5
        return replace(self, drift=course * np.exp(1j * np.cumsum(np.r_[0, turns])))

    def steer(self, moved: Moved) -> Guidance:
        remaining = np.full(len(moved.line), (self.seconds - moved.seconds) * self.pace)
        bend = cost = np.zeros(len(remaining))
        if self.heading is not None:
            turn = np.angle(self.heading * moved.course.conj())
            bend = np.clip(GAIN * turn, -moved.most_bend, moved.most_bend)
            cost = np.abs(turn - bend) / OFF_COURSE
        if self.drift is not None:
            aim = self.drift[min(int(moved.seconds / self.drift_seconds), len(self.drift) - 1)]
            cost = np.abs(np.angle(aim * moved.course.conj())) / self.drift_tolerance
        if self.spot is not None:
            cost = cost + soft_square(np.abs(moved.line - self.spot) / (2 * OFF_PATH))
        return Guidance(remaining, moved.progress, bend, cost, cost)


@dataclass(frozen=True, eq=False)
class Swerving(Guide):
    """Another guide, which has no mark, bent away from what it would walk into."""

    guide: Guide
    ahead: CostToGo
    weight: float = 3.0  # of the cost to go
    swerving: float = 0.3  # cost of the sharpest swerve

    def steer(self, moved: Moved) -> Guidance:
        own, room = self.guide.steer(moved), self.ahead.room
        bends = np.clip(own.bend + SWERVES * moved.most_bend, -moved.most_bend, moved.most_bend)
        front = moved.line + moved.course * room.plan.body_length  # an animal steers by its nose
        costs = self.weight * self.ahead.at(front, moved.course * np.exp(1j * bends))
        best = (costs + self.swerving * np.abs(SWERVES)).argmin(axis=0), np.arange(len(own.bend))
        outlook = np.where(room.at(moved.line) < -room.touching, np.inf, own.outlook + costs[best])
        return own._replace(bend=bends[best], outlook=outlook)


def soft_square(size: Floats, knee: float = 3) -> Floats:
    """A square up to the knee, then a line, so that one bad corner does not rule the walk."""
    return np.where(size < knee, size**2, knee * (2 * size - knee))
