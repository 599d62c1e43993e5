"""One search: the moves from a state, their costs summed over the terms, and how a walk may end."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges
from ..environment.steepness import Grades
from ..graph.graph_model import RATE
from .costs import Cost, CostTerm, Deadline
from .estimate import LEAD_OUT, UNMET, Estimate
from .gradient import stride_at
from .guides import Guide, Moved
from .states import STEP, States, moves_of
from .style import COSTS, Approach, Style

# At these paces, these radians a second. A runner leans, and so can be bent faster.
MOST_BEND = (0.7, 1.4, 2.5, 5.5), (1.3, 0.9, 1.2, 1.9)
SUPPLE = 1.4  # times that, for an animal, whose back takes up a bend
MOST_BEND_PER_METRE = 3.0  # of steps, so that a stand neither spins nor sways its way round
MOST_OFF_FACING = np.radians(45)  # that polish can turn away
# Polish hides a miss in the steps taken: these metres with none, or this share of those walked.
STANDING_MISS, MISS_PER_METRE_WALKED = 0.05, 0.5


class Frontier(NamedTuple):
    states: States
    remaining: Floats  # metres that each has left
    estimate: Floats  # of the cost that each has left


@dataclass(frozen=True, eq=False)
class SearchProblem:
    style: Style
    guide: Guide  # steers each move, and charges for leaving the path or the heading
    terms: tuple[CostTerm, ...]
    pace: float  # m/s
    length: float = 0.0  # metres, about
    frames: int = 0  # the walk's exact length, if it has one
    most_miss: float = 0.0  # metres from the mark that still reach it
    from_rest: float = 0.0  # metres to the mark, if the walk must set off from a stand
    bending: float = 1.0  # times MOST_BEND
    stride: float = 1.0  # the share of the capture's travel that it makes on level ground
    ending: Flags | None = None  # the frames that it may end on, clear of any blend
    onward: Approach | None = None  # to the motion that must follow
    grades: Grades | None = None
    climbing: tuple[Floats, Floats] | None = None  # see gradient.climbing

    @cached_property
    def deadline(self) -> Deadline | None:
        return next((term for term in self.terms if isinstance(term, Deadline)), None)

    @cached_property
    def _frame_costs(self) -> Floats:
        """Of a move that ends on each frame."""
        return np.asarray(sum(term.of_frames(self.style) for term in self.terms)) * STEP / RATE

    @cached_property
    def _transition_costs(self) -> Floats:
        return np.r_[sum(term.of_transitions(self.style) for term in self.terms), 0]

    @cached_property
    def _estimate(self) -> Estimate:
        return Estimate(self.style, self.pace, self.ending, self.deadline, bool(self.frames))

    def begin(self, starts: States) -> Frontier:
        rows, zeros = np.arange(len(starts)), np.zeros(len(starts))
        return self._steered(
            replace(
                starts, parent=rows, entered=zeros > 0, walked=zeros, stride=zeros + self.stride
            ),
            0,
            zeros,
        )

    def _steered(self, states: States, step: int, metres: Floats) -> Frontier:
        """States that have just moved so many metres, bent by the guide and charged for it."""
        style, frame, moves = self.style, states.frame, moves_of(self.style.graph)
        pace = style.graph.frames.pace[frame]
        most_rate = self.bending * np.interp(pace, *MOST_BEND)
        most_rate *= SUPPLE if self.style.graph.frames.four_legged else 1
        stepped = metres * ~style.graph.frames.still[frame]
        most_bend = np.minimum(stepped * MOST_BEND_PER_METRE, most_rate * STEP / RATE)
        line = states.place - states.turn * moves.sway[frame]
        course = states.turn * moves.course[frame]
        moved = Moved(line, course, metres, pace, states.progress, most_bend, step * STEP / RATE)
        remaining, progress, bend, astray, outlook = self.guide.steer(moved)
        turn = states.turn * (np.cos(bend) + 1j * np.sin(bend))
        after = replace(states, progress=progress, bend=bend, turn=turn)
        if step:
            rate = astray + sum(term.of_move(style, after, moved) for term in self.terms)
            after.cost = after.cost + rate * (STEP / RATE)
        after.entered = after.entered | style.inner.endless[frame]
        # From here on, metres are the capture's, and more of them where steps are shortened.
        climbed = 0 if self.climbing is None else np.interp(remaining, *self.climbing)
        remaining = remaining / self.stride + climbed * min(self.stride, 1)
        owed = sum(term.owed(style, after) for term in self.terms)
        outlook = outlook + sum(term.foreseen(style, after) for term in self.terms)
        return Frontier(after, remaining, outlook + self._estimate.of(after, remaining, owed))

    def advance(self, states: States, remaining: Floats, step: int) -> Frontier:
        """Every move from every state that can go on. `step` counts the moves made before."""
        style, moves = self.style, moves_of(self.style.graph)
        lead_out = -np.inf if self.ending is None else 1.3 * self._estimate.usual[1] + LEAD_OUT
        # Once in the wanted motion, a walk keeps to it until it is time to lead out.
        strict = (states.entered & (remaining > lead_out)).astype(int)
        first, last = moves.first[states.frame], moves.first[states.frame + STEP]
        cut, parent = ranges(first, (last - first + 1) * self._goes_on(states, step))
        cut[cut == last[parent]] = -1

        frame, strict = states.frame[parent], strict[parent]
        end = frame + (STEP + moves.target[cut] - moves.source[cut])
        fine = style.open_transitions[strict, cut] & (moves.leave[cut] >= states.free[parent])
        fine &= end <= style.run_ends[strict, np.where(cut < 0, frame, moves.target[cut])]
        fine &= moves.source[cut] <= style.run_ends[strict, frame]
        return self.moved(states, parent[fine], cut[fine], step)

    def moved(self, states: States, parent: Ints, cut: Ints, step: int) -> Frontier:
        """Those rows of the states, each after a move through its transition, or -1 for none."""
        style, moves, after = self.style, moves_of(self.style.graph), states[parent]
        frame = after.frame
        end = frame + (STEP + moves.target[cut] - moves.source[cut])
        after.parent, after.transition, after.frame = parent, cut, end
        after.free = np.where(cut < 0, after.free, moves.land[cut])
        travel = moves.travel(frame, cut, end)
        if self.grades is not None:
            course = after.turn * moves.course[frame]
            pace = style.graph.frames.pace[frame] / style.hip_height
            steep = stride_at(self.grades(after.place, course, after.progress), pace)
            after.stride = np.where(steep < 1, np.minimum(steep, self.stride), self.stride)
        travel *= after.stride
        metres = np.abs(travel)
        after.place = after.place + after.turn * travel
        after.walked = after.walked + metres * moves.stepping[end]
        after.turn, after.clock = after.turn * moves.turn[cut], after.clock + STEP
        after.cost = after.cost + self._frame_costs[end] + self._transition_costs[cut]
        return self._steered(after, step + 1, metres)

    def history_cost(self, played: Ints) -> Cost:
        """Of the last move. It is charged only to the states that the beam keeps, which are few."""
        return sum(term.of_history(played) for term in self.terms) * STEP / RATE

    def _goes_on(self, states: States, step: int) -> Flags | bool:
        if self.frames:
            return (step + 1) * STEP <= self.frames
        if self.deadline:
            return states.clock + STEP <= self.deadline.latest
        patience = 2.5 * self.length / max(self.pace * self.stride, 0.1) + 12  # seconds
        return step * STEP <= patience * RATE

    def finish(self, states: States, remaining: Floats, step: int) -> tuple[States, Ints]:
        """The walks that end before the next move does, and the frames that each plays on."""
        near = remaining < self.most_miss + 2 + self.pace * STEP / RATE
        if self.frames:
            near[:] = 0 <= self.frames - step * STEP < STEP
        if self.deadline:
            near |= states.clock + STEP > self.deadline.latest
        parent, played = np.divmod(np.arange(np.count_nonzero(near) * STEP), STEP)
        parent = np.flatnonzero(near)[parent]
        start = states.frame[parent]
        fine = (start + played <= self.style.outer.run_end[start]) & (step + played > 0)
        frame = np.where(fine, start + played, start)
        if self.frames:
            fine &= played == self.frames - step * STEP
        if self.deadline:
            fine &= states.clock[parent] + played <= self.deadline.latest
        if self.ending is not None:
            fine &= self.ending[frame] & (frame >= states.free[parent])
        if self.onward is not None:
            fine &= np.isfinite(self.left_to_do(frame, states.free[parent]))
        ends = self.played_on(states, parent[fine], played[fine])
        if len(ends):
            ends.cost = ends.cost + self._end_cost(ends)
        return ends, played[fine]

    def played_on(self, states: States, parent: Ints, played: Ints) -> States:
        """Those rows of the states, each after so many more frames, which are less than a move."""
        ends, moves = states[parent], moves_of(self.style.graph)
        if len(ends):
            frame = ends.frame + played
            travel = ends.stride * (moves.place[frame] - moves.place[ends.frame])
            ends.parent, ends.frame, ends.place = parent, frame, ends.place + ends.turn * travel
            ends.progress, ends.clock = ends.progress + abs(travel), ends.clock + played
            ends.walked = ends.walked + abs(travel) * moves.stepping[frame]
            ends.free = ends.free if self.ending is None else frame
            ends.cost = ends.cost + self._frame_costs[frame] * played / STEP
        return ends

    def left_to_do(self, frame: Ints, free: Ints) -> Floats | float:
        """The cost of getting from the walk's end into what follows it."""
        if self.onward is None:
            return 0.0
        return self.onward.of(frame, free if self.ending is None else frame)[0]

    def misses(self, ends: States) -> Floats:
        """Metres from the mark, or 0 where polish can make that up."""
        miss = self.guide.miss(ends.place, ends.progress)
        hidden = np.maximum(STANDING_MISS, MISS_PER_METRE_WALKED * ends.walked)
        # Swaying or drifting toward a mark, on fixed feet, gets no nearer to it.
        miss = np.where(ends.walked < self.from_rest / 3, np.maximum(miss, self.from_rest), miss)
        return np.where(miss > np.minimum(self.most_miss, hidden), miss, 0)

    def _end_cost(self, ends: States) -> Floats:
        style = self.style
        cost = sum(term.of_end(style, ends) + term.owed(style, ends) for term in self.terms)
        short = self.misses(ends) + sum(term.shortfall(style, ends) for term in self.terms)
        if self.deadline:
            # Early on the mark beats on time and off it; both beat early and off it.
            early = np.maximum(self.deadline.earliest - ends.clock, 0) / RATE
            short = np.where(early > 0, short * 10 + (short > 0) * 1e3 + 0.02 * early, short)
        return np.where(short > 0, UNMET + COSTS.shortfall * short, cost)

    def bound(self, states: States) -> Floats:
        """No walk that goes on from these states can cost less."""
        seconds = (term.least_seconds(self.style, states) for term in self.terms)
        return states.cost + COSTS.time * reduce(np.maximum, seconds)
