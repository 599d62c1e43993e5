"""Dynamic programming over the states of one leg, a move at a time.

States that have come to the same thing are merged, keeping the cheapest. A state is dropped once
its bound shows that it cannot beat a finished walk. Of the rest, the most promising go on.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.signals import rank_in_group
from .estimate import UNMET
from .problem import SearchProblem
from .states import STEP, States

REMEMBERED = 90  # moves, for the costs that look back


@dataclass(frozen=True)
class Beam:
    width: int = 220
    cell: float = 0.15  # metres within which two states are one; a sixth of a radian to 0.15 m
    crowding: float = 0.15  # cost added to a state for each better one on the same frame
    head_start: float = 5.0  # the most cost forgiven to a phase of the leg that lags the best
    runners_up: float = 4.0  # ends this much dearer than the best may suit the next leg better


class Move(NamedTuple):
    frames: int
    transition: int  # -1 for none
    bend: float
    progress: float
    stride: float


@dataclass(frozen=True, eq=False)
class Outcome:
    history: list[States]  # after each move, from the start
    ends: States  # the best first; each `parent` is a row of history[steps]
    steps: Ints
    played: Ints  # frames after the last whole move
    met: bool
    cost: float  # of the best, with what it leaves to do

    def trace(self, end: int) -> tuple[int, list[Move]]:
        """The row of the starts that one end came from, and its moves."""
        row = int(self.ends.parent[end])
        moves = [
            Move(int(self.played[end]), -1, 0.0, self.ends.progress[end], self.ends.stride[end])
        ]
        for states in self.history[self.steps[end] : 0 : -1]:
            made = states.transition, states.bend, states.progress, states.stride
            moves.append(Move(STEP, *(values[row] for values in made)))
            row = int(states.parent[row])
        return int(self.history[0].parent[row]), moves[::-1]


def search(problem: SearchProblem, starts: States, beam: Beam) -> Outcome | None:
    """None if no walk from the starts can end as the leg must."""
    states, remaining, estimate = problem.begin(starts)
    margin = 0.0 if problem.onward is None else beam.runners_up
    history: list[States] = []
    found: list[tuple[States, Ints, Ints]] = []
    best, recent = np.inf, np.empty((len(starts), 0), "i4")
    while len(states):
        step = len(history)
        score = np.where(problem.bound(states) < best + margin, states.cost + estimate, np.inf)
        score = _evened(score, 2 * states.entered + problem.style.wanted[states.frame], beam)
        # The first states all score alike, so more of them are kept until they have moved.
        rows = _fittest(states, score, beam, beam.width * (1 + 2 * (step == 0)))
        states, remaining = states[rows], remaining[rows]
        recent = np.c_[recent[states.parent, -REMEMBERED:], states.frame.astype("i4")]
        states.cost = states.cost + problem.history_cost(recent)
        history.append(states)
        ends, played = problem.finish(states, remaining, step)
        if len(ends):
            best = min(best, float((ends.cost + problem.left_to_do(ends.frame, ends.free)).min()))
            close = ends.cost <= best + margin
            found.append((ends[close], np.full(len(ends), step)[close], played[close]))
        states, remaining, estimate = problem.advance(states, remaining, step)
    if not found:
        return None

    ends = States.joined([part[0] for part in found])
    steps, played = (np.concatenate([part[k] for part in found]) for k in (1, 2))
    score = ends.cost + problem.left_to_do(ends.frame, ends.free)
    rows = _fittest(ends, np.where(score <= best + margin, score, np.inf), beam, beam.width)
    ends, met = ends[rows], best < UNMET + starts.cost.min()
    ends.cost = ends.cost - (0 if met else ends.cost.min())
    return Outcome(history, ends, steps[rows], played[rows], met, best)


def _evened(score: Floats, phase: Ints, beam: Beam) -> Floats:
    """Give each phase of a leg its share of the beam.

    The estimate errs differently in each. Ranked together, states that put off a costly start or
    stop would crowd out all those that make it.
    """
    least = np.array([score.min(initial=np.inf, where=phase == which) for which in range(4)])
    if np.isinf(least.min()):
        return score
    return score - np.minimum(least - least.min(), beam.head_start)[phase]


def _fittest(states: States, score: Floats, beam: Beam, width: int) -> Ints:
    """The rows of the best states, best first, with only the best of any that are alike."""
    rows = np.flatnonzero(np.isfinite(score))
    if len(rows) > 4 * width:
        rows = rows[np.argpartition(score[rows], 4 * width)[: 4 * width]]
    rows = rows[np.argsort(score[rows], kind="stable")]
    frame, place = states.frame[rows], states.place[rows] / beam.cell
    key = frame.astype(np.int64)
    for part in (
        np.maximum(states.free[rows] - frame, -STEP),
        states.clock[rows],
        states.entered[rows],
        np.floor(place.real),
        np.floor(place.imag),
        np.floor(np.angle(states.turn[rows]) / beam.cell),
    ):
        key = key * 1_000_003 + part.astype(np.int64)
    rows = rows[np.sort(np.unique(key, return_index=True)[1])]
    if len(rows) <= width:
        return rows
    # States on one frame have the same moves ahead, so do not let them fill the beam.
    crowded = score[rows] + beam.crowding * rank_in_group(states.frame[rows], score[rows])
    return rows[np.sort(np.argpartition(crowded, width)[:width])]
