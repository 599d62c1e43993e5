"""The cost terms that a search adds up. A second of good walking costs about 1.

A `tolerance` is the error that costs 1: each second on the way, or once at the end.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak
from ..graph.graph_model import OF_ANIMALS, RATE, Gait
from .guides import Guide, Moved, soft_square
from .room import SQUEEZE, Room
from .states import STEP, States
from .style import Style

Cost = Floats | float


class CostTerm:
    """A term overrides the methods that concern it. No cost may be negative."""

    def of_frames(self, style: Style) -> Cost:
        """(frames,) cost per second of playing each frame of the graph."""
        return 0.0

    def of_transitions(self, style: Style) -> Cost:
        """(transitions,) cost of taking each."""
        return 0.0

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        """(states,) cost per second of the move that each has just made."""
        return 0.0

    def of_history(self, played: Ints) -> Cost:
        """(states,) likewise, from the frames (states, moves) that its moves have ended on."""
        return 0.0

    def of_end(self, style: Style, ends: States) -> Cost:
        """(ends,) cost of ending so."""
        return 0.0

    def owed(self, style: Style, states: States) -> Cost:
        """(states,) an end cost that further travel would avoid. The beam sees it coming."""
        return 0.0

    def foreseen(self, style: Style, states: States) -> Cost:
        """(states,) about what it will yet charge each, by which the beam ranks them."""
        return 0.0

    def shortfall(self, style: Style, ends: States) -> Cost:
        """(ends,) metres, or the like, by which each fails the request. 0 if it does not."""
        return 0.0

    def least_seconds(self, style: Style, states: States) -> Cost:
        """(states,) a lower bound on the time from each to an end."""
        return 0.0


@dataclass(frozen=True)
class Tags(CostTerm):
    """Motion that was not asked for, which may only lead in and out."""

    skipping: float = 0.0  # cost of going straight from leading in to leading out
    delay: float = 1.0  # added each second to the cost of a second, until the wanted motion begins

    def of_frames(self, style: Style) -> Cost:
        return style.frame_costs

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        return self.delay * moved.seconds * ~(states.entered | style.wanted[states.frame])

    def owed(self, style: Style, states: States) -> Cost:
        return self.skipping and self.skipping * ~states.entered


class Blends(CostTerm):
    def of_transitions(self, style: Style) -> Cost:
        return style.transition_costs


@dataclass(frozen=True)
class Pace(CostTerm):
    pace: float  # m/s
    tolerance: float = 0.16  # as a share of it
    slowing: float = 0.0  # a pace that falls to this share of itself is a stop's, and is free

    def of_frames(self, style: Style) -> Cost:
        # A start or a stop passes through the pace, and must not be looped for it.
        before, _, after = around = style.graph.paces_around
        off = np.abs(around - self.pace).max(axis=0) / (self.tolerance * max(self.pace, 0.5))
        return np.minimum(off**2, 3 + off) * (style.wanted & (after >= self.slowing * before))


@dataclass(frozen=True)
class Stillness(CostTerm):
    """Moving hips, in a wait."""

    tolerance: float = 0.04  # m/s

    def of_frames(self, style: Style) -> Cost:
        off = peak(style.graph.hips_speed, STEP // 2) / self.tolerance
        return np.minimum(off**2, 3 + off) * style.wanted


@dataclass(frozen=True)
class OneStand(CostTerm):
    """An idle that leaves the clip it began in, for others that may fidget."""

    first: int  # frame
    cost: float = 3.0  # per second

    def of_frames(self, style: Style) -> Cost:
        return self.cost * (style.graph.track != style.graph.track[self.first])


@dataclass(frozen=True)
class Halting(CostTerm):
    """A cycle that stops on its way, to use up time that it has too much of."""

    def of_frames(self, style: Style) -> Cost:
        stands = style.graph.frames.gaits & Gait.STAND > 0
        return np.where(stands & ~style.wanted, np.inf, 0)


@dataclass(frozen=True)
class Dawdling(CostTerm):
    """Not setting off. Where the way is awkward, those that put it off would fill the beam."""

    grace: float = 0.8  # seconds
    growth: float = 40.0  # added each second after that to the cost of a second
    first_step: float = 0.1  # metres

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        idle = style.graph.frames.still[states.frame] & (states.walked < self.first_step)
        return self.growth * max(moved.seconds - self.grace, 0) * idle


@dataclass(frozen=True)
class SteadyRun(CostTerm):
    """A run that slows for a few steps, as captured turns do, looks like a stumble."""

    pace: float  # m/s
    usual_dip: float = 0.88  # the share of the pace that the hips slow to in every stride
    tolerance: float = 0.027  # likewise, below that
    most: float = 20.0  # cost per second: a stride of it is dearer than a bridge round it

    def of_frames(self, style: Style) -> Cost:
        slowest = -peak(-style.graph.hips_speed, STEP // 2)
        dip = np.maximum(self.usual_dip * self.pace - slowest, 0) / max(self.pace, 0.5)
        # An animal that slows from a gallop to a trot has not stumbled.
        running = style.wanted & (style.graph.frames.gaits & (Gait.RUN | OF_ANIMALS) == Gait.RUN)
        return np.minimum(soft_square(dip / self.tolerance, 4), self.most) * running


@dataclass(frozen=True)
class Bending(CostTerm):
    tolerance: float = 0.38  # radians a second

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        return soft_square(np.abs(states.bend) * (RATE / STEP / self.tolerance), 2)


@dataclass(frozen=True)
class Variety(CostTerm):
    """Random costs, so that seeds differ and no take repeats one stretch for long."""

    seed: int
    changing: float = 0.0  # most cost per second of a clip, drawn again every `period`
    period: float = 2.0  # seconds
    per_clip: float = 0.3  # most cost per second, drawn once
    per_transition: float = 0.4

    def of_frames(self, style: Style) -> Cost:
        draws = np.random.default_rng(self.seed).random(len(style.graph.tracks.keys))
        return self.per_clip * draws[style.graph.track]

    def of_transitions(self, style: Style) -> Cost:
        clips, joins = len(style.graph.tracks.keys), len(style.graph.transitions)
        return self.per_transition * np.random.default_rng(self.seed).random(clips + joins)[clips:]

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        if not self.changing:
            return 0.0
        draws = _draws(self.seed, int(moved.seconds / self.period), len(style.graph.tracks.keys))
        return self.changing * draws[style.graph.track[states.frame]]


@lru_cache(maxsize=4)
def _draws(seed: int, period: int, count: int) -> Floats:
    """Every move of a period asks for the same."""
    return np.random.default_rng([seed, period]).random(count)


@dataclass(frozen=True)
class Repeats(CostTerm):
    """Playing a moment again, while a viewer still remembers it."""

    cost: float = 1.6  # per second
    half_life: float = 10.0  # seconds

    def of_history(self, played: Ints) -> Cost:
        again = np.abs(played[:, :-1] - played[:, -1:]) <= STEP // 2
        seconds = np.arange(again.shape[1], 0, -1, dtype="f4") * STEP / RATE
        return self.cost * (again * 0.5 ** (seconds / self.half_life)).max(axis=1, initial=0)


@dataclass(frozen=True, eq=False)
class Familiar(CostTerm):
    """Leaving what an earlier take played, where a note is too large for that to be kept whole."""

    in_step: Ints  # the frame that it had come to after each move
    played: Flags  # (frames,)
    taken: Flags  # (transitions,)
    ended: int  # the frame, from which what followed it can be kept
    out_of_step: float = 2.5  # per second, as is the next
    other_frame: float = 0.6
    other_transition: float = 0.5
    other_end: float = 6.0
    near_end: int = 6  # frames that are as good

    def of_frames(self, style: Style) -> Cost:
        return self.other_frame * ~self.played

    def of_transitions(self, style: Style) -> Cost:
        return self.other_transition * ~self.taken

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        move = round(moved.seconds * RATE / STEP)
        was = self.in_step[move] if move < len(self.in_step) else states.frame
        return self.out_of_step * (np.abs(states.frame - was) > STEP // 2)

    def of_end(self, style: Style, ends: States) -> Cost:
        sooner = self.ended - ends.frame
        return self.other_end * ((sooner < 0) | (sooner > self.near_end))


@dataclass(frozen=True, eq=False)
class Obstacles(CostTerm):
    room: Room
    distances: Floats | None = None  # walking metres from each of its cells to the mark
    most_miss: float = 0.0  # metres short of the mark at which a walk may end
    margin: float = 0.06  # metres to keep beyond the clearance, for the hips' sway
    tolerance: float = 0.025  # metres inside that

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        lack = np.maximum(self.margin - self.room.around(moved.line, moved.course), 0)
        return soft_square(lack / self.tolerance)

    def least_seconds(self, style: Style, states: States) -> Cost:
        if self.distances is None:
            return 0.0
        metres = self.distances[self.room.cells(states.place)] / (1 + SQUEEZE)
        metres = np.where(np.isfinite(metres), metres, 0) - self.most_miss
        return np.maximum(metres, 0) / style.graph.frames.pace.max()


@dataclass(frozen=True)
class Miss(CostTerm):
    guide: Guide
    tolerance: float  # metres from the mark

    def of_end(self, style: Style, ends: States) -> Cost:
        return (self.guide.miss(ends.place, ends.progress) / self.tolerance) ** 2


@dataclass(frozen=True)
class Facing(CostTerm):
    facing: complex
    tolerance: float  # radians, as are the next
    most: float = np.inf  # further off than this fails the request
    last_turn: float = 0.0  # nearly free, because polish finishes the turn as the walk stops
    standing: float = np.radians(15)  # the most that feet which took no step can be turned
    per_metre: float = 1.0  # and what each metre walked adds to that

    def _off(self, style: Style, ends: States) -> Floats:
        faces = ends.turn * style.graph.frames.facing[ends.frame]
        return np.abs(np.angle(faces * np.conj(self.facing)))

    def of_end(self, style: Style, ends: States) -> Cost:
        off = self._off(style, ends)
        return (np.maximum(off - self.last_turn, off / 4) / self.tolerance) ** 2

    def shortfall(self, style: Style, ends: States) -> Cost:
        if np.isinf(self.most):
            return 0.0
        off = self._off(style, ends)
        most = np.minimum(self.most, self.standing + self.per_metre * ends.walked)
        return np.where(off > most, 0.1 * off, 0)


@dataclass(frozen=True, eq=False)
class EndPose(CostTerm):
    costs: Floats  # (frames,) for being unlike the action that follows the take

    def of_end(self, style: Style, ends: States) -> Cost:
        return self.costs[ends.frame]


@dataclass(frozen=True)
class Deadline(CostTerm):
    """Retiming, to arrive on time."""

    seconds: float  # what the clock must read at the end
    tolerance: float  # in the logarithm of the playback rate
    most: float  # the share by which that rate may change

    @property
    def earliest(self) -> int:
        """The least clock, in frames, that retiming can stretch to the deadline."""
        return min(int(np.ceil(self.seconds * RATE / (1 + self.most))), round(self.seconds * RATE))

    @property
    def latest(self) -> int:
        return max(int(self.seconds * RATE * (1 + self.most)), round(self.seconds * RATE))

    def retiming(self, seconds: Floats) -> Floats:
        stretch = np.log(np.maximum(seconds, 0.1) / self.seconds)
        return self.seconds * (stretch / self.tolerance) ** 2

    def of_end(self, style: Style, ends: States) -> Cost:
        return self.retiming(ends.clock / RATE)

    def least_seconds(self, style: Style, states: States) -> Cost:
        return np.maximum(self.earliest - states.clock, 0) / RATE


def basic_terms(variety: Variety, *others: CostTerm | None) -> tuple[CostTerm, ...]:
    """Those of every search, and any others that apply."""
    return Blends(), Bending(), variety, *(term for term in others if term is not None)
