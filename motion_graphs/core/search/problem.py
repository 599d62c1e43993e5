"""One leg of a walk, and its rules: the moves from a state, what they cost, and how it ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak, ranges
from ..graph.graph_model import RATE, Gait
from .cost_to_go import Prospects
from .gradient import Grades, stride_at
from .guides import Guide, Moved, keeping_clear, soft_square
from .room import SQUEEZE, Room
from .states import STEP, Moves, States, moves_of
from .style import TIME, Approach, Style

# Each is the amount that costs 1 a second.
OFF_PACE = 0.16  # of the leg's pace
BENDING = 0.38  # radians a second
RETIMING = 0.08  # in the logarithm of the rate
# At these paces, these radians a second. A runner leans, and so can be bent faster.
MOST_BEND = (0.7, 1.4, 2.5, 5.5), (1.3, 0.9, 1.2, 1.9)
MOST_BEND_PER_METRE = 3.0  # so that a stand does not spin
RUN_SURGE, FLAGGING = 0.88, 0.035  # of a run's pace: what its hips dip to, and dipping further
MOST_FLAGGING = 14.0  # a second
FIDGETING = 0.04  # m/s, in a wait
MOST_RETIME = 0.15
# Each is the amount that costs 1 at the end of a leg.
MISS, MISS_PER_METRE, RAW_MISS = 0.05, 0.025, 0.02  # metres, with polish and without
OFF_FACING, RAW_OFF_FACING = np.radians([9, 4])
# What polish can hide: a share of the leg's length, within bounds in metres; and an angle.
MOST_MISS_SHARE, MOST_MISS, MOST_OFF_FACING = 0.14, (0.1, 0.7), np.radians(45)
MOST_RAW_MISS, MOST_MISS_ON_A_SET = 0.1, 0.3
UNMET, UNMET_PER_METRE = 1e6, 30.0  # a walk that falls short loses to any that does not
FORESEEN = 1.5  # the cost of each second still to go
FORESEEN_MISS = 0.3  # metres
LINGERING = 1.0  # added each second to the cost of a second, until the wanted motion begins
SHIRKING = 14.0  # for going straight from leading in to leading out
DEAD_END = 40.0
USUAL_SPREAD = 2.0  # in the cost of getting to an ending
LEAD_OUT = 1.0  # metres to spare, for a stop or another ending
VARIETY, SEED_SPREAD = 0.3, 0.4  # the most a seed adds to a clip a second, and to a transition
WHIM_SECONDS = 2.0  # how long a liking for some clips over others lasts


@dataclass(frozen=True, eq=False)
class Leg:
    guide: Guide
    style: Style
    pace: float
    length: float  # metres, about
    polish: bool
    seed: int
    budget: float = 0.0  # what the clock must read at the end, in seconds; 0 for no deadline
    frames: int = 0  # or else the leg's own exact length
    counts: bool = True  # runs the clock: a wait or a performance is never retimed
    ending: Flags | None = None  # the frames that it may end on, clear of any blend
    onward: Approach | None = None  # to the motion that must follow the leg
    likeness: Floats | None = None  # for each frame, the cost of ending on it
    facing: complex | None = None
    must_face: bool = True
    last_turn: float = 0.0  # radians short of that facing that are nearly free
    room: Room | None = None
    walking_distances: Floats | None = None  # to the mark, from each of the room's cells
    prospects: Prospects | None = None  # of a wander in that room
    grades: Grades | None = None
    climbing: tuple[Floats, Floats] | None = None  # as the function gives, on the way to the mark
    agility: float = 1.0  # times the usual limit on bending
    insists: bool = False  # on its tags, which the user gave
    retimes: bool = True
    off_pace: float = OFF_PACE
    whim: float = 0.0

    @cached_property
    def moves(self) -> Moves:
        return moves_of(self.style.graph)

    @cached_property
    def clock_limits(self) -> tuple[int, int]:
        """The earliest and the latest reading that retiming can bring to the budget."""
        due, give = self.budget * RATE, 1 + MOST_RETIME * (self.polish and self.retimes)
        return min(int(np.ceil(due / give)), round(due)), max(int(due * give), round(due))

    @cached_property
    def most_miss(self) -> float:
        spread = float(np.clip(MOST_MISS_SHARE * self.length, *MOST_MISS))
        spread = spread if self.room is None else min(spread, MOST_MISS_ON_A_SET)
        return spread if self.polish else MOST_RAW_MISS

    @cached_property
    def _costs(self) -> tuple[Floats, Floats]:
        """Of a move that ends on each frame, and of each transition."""
        graph, style, random = self.style.graph, self.style, np.random.default_rng(self.seed)
        off_pace = (graph.frames.pace - self.pace) / (self.off_pace * max(self.pace, 0.5))
        slowest = -peak(-graph.hips_speed, STEP // 2)
        flagging = np.maximum(RUN_SURGE * self.pace - slowest, 0) / (FLAGGING * max(self.pace, 0.5))
        flagging = soft_square(flagging, 4) * (graph.frames.gaits & Gait.RUN > 0)
        if not self.counts:
            off_pace = peak(graph.hips_speed, STEP // 2) / FIDGETING
        pacing = np.minimum(off_pace**2, 3 + np.abs(off_pace)) + np.minimum(flagging, MOST_FLAGGING)
        playing = style.frame_costs + pacing * style.wanted
        playing += VARIETY * random.random(len(graph.tracks.keys))[graph.track]
        cuts = style.transition_costs + SEED_SPREAD * random.random(len(graph.transitions))
        return playing * STEP / RATE, np.r_[cuts, 0]

    @cached_property
    def _usual_ending(self) -> tuple[float, float, float]:
        """The cost, metres and seconds of getting from the wanted motion to the ending."""
        if self.ending is None:
            return 0, 0, 0
        way = self.style.approach(self.ending)
        rows = self.style.home & np.isfinite(way.cost)
        usual = np.stack([way.cost, way.metres, way.seconds])[:, rows]
        cost, metres, seconds = np.median(usual, axis=1) if rows.any() else (0, 0, 0)
        # With no place to get to, only the time tells when to begin the ending.
        return cost, max(self.pace, 0.1) * seconds if self.frames else metres, seconds

    def look(self, states: States, step: int, metres: Floats) -> Floats:
        """Bend and charge states that have just moved; return the metres that each has left.

        The cost foreseen for the rest of the leg comes back in the second row.
        """
        moves, frame = self.moves, states.frame
        pace = self.style.graph.frames.pace[frame]
        most_rate = self.agility * np.interp(pace, *MOST_BEND)
        most_bend = np.minimum(metres * MOST_BEND_PER_METRE, most_rate * STEP / RATE) * self.polish
        line = states.place - states.turn * moves.sway[frame]
        course = states.turn * moves.course[frame]
        moved = Moved(line, course, metres, pace, states.progress, most_bend, step * STEP / RATE)
        reading = self.guide.read(moved)
        if self.room is not None:
            reading = keeping_clear(reading, moved, self.room, self.prospects)
        states.progress, states.bend = reading.progress, reading.bend
        states.turn = states.turn * (np.cos(reading.bend) + 1j * np.sin(reading.bend))
        if step:
            bending = soft_square(np.abs(reading.bend) * (RATE / STEP / BENDING), 2)
            lingering = (
                LINGERING * step * STEP / RATE * ~(states.entered | self.style.wanted[frame])
            )
            states.cost = states.cost + (reading.running + bending + lingering) * (STEP / RATE)
        states.entered = states.entered | self.style.inner.endless[frame]
        remaining = reading.remaining
        if self.climbing is not None:
            remaining = remaining + np.interp(remaining, *self.climbing)
        return np.stack([remaining, reading.outlook + self._foresee(states, remaining)])

    def _foresee(self, states: States, remaining: Floats) -> Floats:
        """The better of going straight for the ending, and of first travelling as asked."""
        style, pace, frame = self.style, max(self.pace, 0.1), states.frame
        home_cost, to_home, home_seconds = style.homeward.of(frame, states.free)
        end_cost = to_end = end_seconds = np.zeros(len(frame))
        if self.ending is not None:
            end_cost, to_end, end_seconds = style.approach(self.ending).of(frame, states.free)
        usual_cost, usual_metres, usual_seconds = self._usual_ending
        if self.frames:
            to_home, to_end = pace * home_seconds, pace * end_seconds

        direct = end_cost + ((remaining - to_end) / FORESEEN_MISS) ** 2 + self._shirking(states)
        cruise = remaining - to_home - usual_metres
        around = home_cost + usual_cost + (np.minimum(cruise, 0) / FORESEEN_MISS) ** 2
        # From some motion, such as a brisk walk, the ending is much further off than usual.
        unusual = np.maximum(np.minimum(end_cost, UNMET) - home_cost - usual_cost - USUAL_SPREAD, 0)
        overshoot = np.clip(to_end - remaining, 0, LEAD_OUT) * (unusual > 0)
        around += unusual + (overshoot / FORESEEN_MISS) ** 2
        cruise = np.maximum(cruise, 0) / pace
        now, lately = (np.maximum(frame - back, states.free) for back in (0, STEP))
        doomed = states.entered & ~(style.inner.endless[now] | style.inner.endless[lately])
        lasts = (style.inner.run_end[frame] - frame) / RATE
        around = np.where(
            doomed & (lasts >= cruise), usual_cost, around + DEAD_END * doomed * style.wanted[frame]
        )
        around += FORESEEN * cruise
        outlook = np.where(np.isinf(end_cost), np.inf, np.minimum(direct, around))
        if self.budget:
            if self.ending is not None:
                # Better to stop short of the mark than to run out of time to stop at all.
                ahead = (self._soonest[f] + f - frame for f in (now, lately))
                outlook[states.clock + np.minimum(*ahead) > self.clock_limits[1]] += UNMET
            via_home = home_seconds + cruise + usual_seconds
            due = states.clock / RATE + np.where(direct < around, end_seconds, via_home)
            outlook += self._retiming(due) - FORESEEN * (due - self.budget) * (due < self.budget)
        return outlook

    @cached_property
    def _soonest(self) -> Floats:
        assert self.ending is not None
        return self.style.soonest(self.ending)

    def _shirking(self, states: States) -> Floats:
        return SHIRKING * (self.insists & ~states.entered)

    def _retiming(self, seconds: Floats) -> Floats:
        stretch = np.log(np.maximum(seconds, 0.1) / self.budget)
        return self.budget * (stretch / (RETIMING if self.polish else RETIMING / 2)) ** 2

    def advance(self, states: States, remaining: Floats, step: int) -> tuple[States, Floats]:
        """Every move from every state, and `look` at each. step counts this one."""
        moves, style = self.moves, self.style
        lead_out = -np.inf if self.ending is None else 1.3 * self._usual_ending[1] + LEAD_OUT
        strict = (states.entered & (remaining > lead_out)).astype(int)
        first = moves.first[states.frame]
        last = moves.first[states.frame + STEP]
        cut, parent = ranges(first, last - first + 1)
        cut[cut == last[parent]] = -1

        frame, strict = states.frame[parent], strict[parent]
        end = frame + (STEP + moves.target[cut] - moves.source[cut])
        fine = style.open_transitions[strict, cut] & (moves.leave[cut] >= states.free[parent])
        fine &= end <= style.run_ends[strict, np.where(cut < 0, frame, moves.target[cut])]
        fine &= moves.source[cut] <= style.run_ends[strict, frame]
        parent, cut, frame, end = parent[fine], cut[fine], frame[fine], end[fine]

        after = states[parent]
        after.parent, after.transition, after.frame = parent, cut, end
        after.free = np.where(cut < 0, after.free, moves.land[cut])
        travel = moves.origin[cut] + moves.turn[cut] * moves.place[end] - moves.place[frame]
        if self.grades is not None:
            course = after.turn * moves.course[frame]
            pace = style.graph.frames.pace[frame] / style.hip_height
            after.stride = stride_at(self.grades(after.place, course, after.progress), pace)
            travel *= after.stride
        after.place = after.place + after.turn * travel
        after.turn = after.turn * moves.turn[cut]
        after.clock = after.clock + STEP * self.counts
        after.cost = after.cost + self._costs[0][end] + self._costs[1][cut]
        if self.whim:
            mood = np.random.default_rng([self.seed, int(step * STEP / RATE / WHIM_SECONDS)])
            liking = mood.random(len(style.graph.tracks.keys))[style.graph.track[end]]
            after.cost += self.whim * STEP / RATE * liking
        return after, self.look(after, step, np.abs(travel))

    def finish(self, states: States, remaining: Floats, step: int) -> tuple[States, Ints]:
        """The walks that end before the next move does, and the frames that each plays on."""
        if self.frames:
            near = np.full(len(states), 0 <= self.frames - step * STEP < STEP)
        else:
            near = remaining < self.most_miss + 2 + self.pace * STEP / RATE
            if self.budget:
                near |= states.clock + STEP > self.clock_limits[1]
        parent, played = np.divmod(np.arange(np.count_nonzero(near) * STEP), STEP)
        parent = np.flatnonzero(near)[parent]
        start = states.frame[parent]
        fine = (start + played <= self.style.outer.run_end[start]) & (step + played > 0)
        frame = np.where(fine, start + played, start)
        if self.frames:
            fine &= played == self.frames - step * STEP
        if self.budget:
            fine &= states.clock[parent] + played <= self.clock_limits[1]
        if self.ending is not None:
            fine &= self.ending[frame] & (frame >= states.free[parent])
        if self.onward is not None:
            fine &= np.isfinite(self.left_to_do(frame, states.free[parent]))
        parent, played, start, frame = parent[fine], played[fine], start[fine], frame[fine]

        ends = states[parent]
        travel = ends.stride * (self.moves.place[frame] - self.moves.place[start])
        ends.parent, ends.frame, ends.place = parent, frame, ends.place + ends.turn * travel
        ends.progress = ends.progress + np.abs(travel)
        ends.clock = ends.clock + played * self.counts
        if self.ending is not None:
            ends.free = frame
        if self.likeness is not None:
            ends.cost = ends.cost + self.likeness[frame]
        ends.cost = ends.cost + self._costs[0][frame] * played / STEP + self._end_cost(ends)
        return ends, played

    def left_to_do(self, frame: Ints, free: Ints) -> Floats | float:
        """The cost of getting from the leg's end into what follows it."""
        if self.onward is None:
            return 0.0
        return self.onward.of(frame, free if self.ending is None else frame)[0]

    def _end_cost(self, ends: States) -> Floats:
        miss = self.guide.miss(ends.place, ends.progress)
        fair = MISS + MISS_PER_METRE * min(self.length, 8) if self.polish else RAW_MISS
        cost, short = (miss / fair) ** 2, np.where(miss > self.most_miss, miss, 0)
        cost += self._shirking(ends)
        if self.facing is not None:
            faces = ends.turn * self.style.graph.frames.facing[ends.frame]
            off = np.abs(np.angle(faces * np.conj(self.facing)))
            fair = OFF_FACING if self.polish else RAW_OFF_FACING
            cost += (np.maximum(off - self.last_turn, off / 4) / fair) ** 2
            short += np.where((off > MOST_OFF_FACING) & self.must_face, 0.1 * off, 0)
        if self.budget:
            cost += self._retiming(ends.clock / RATE)
            # Early on the mark beats on time and off it; both beat early and off it.
            early = np.maximum(self.clock_limits[0] - ends.clock, 0) / RATE
            short = np.where(early > 0, short * 10 + (short > 0) * 1e3 + 0.02 * early, short)
        return np.where(short > 0, UNMET + UNMET_PER_METRE * short, cost)

    def bound(self, states: States) -> Floats:
        """No walk that goes on from these states can cost less."""
        left = np.maximum(self.clock_limits[0] - states.clock, 0) / RATE if self.budget else 0.0
        if self.room is not None and self.walking_distances is not None:
            metres = self.walking_distances[self.room.cells(states.place)] / (1 + SQUEEZE)
            metres = np.where(np.isfinite(metres), metres, 0) - self.most_miss
            left = np.maximum(left, metres / self.style.graph.frames.pace.max())
        return states.cost + TIME * left

    def is_over(self, states: States, step: int) -> Flags:
        """These states can go no further."""
        if self.frames:
            return np.full(len(states), (step + 1) * STEP > self.frames)
        if self.budget:
            return states.clock + STEP > self.clock_limits[1]
        patience = 2.5 * self.length / max(self.pace, 0.1) + 12  # seconds
        return np.full(len(states), step * STEP > patience * RATE)
