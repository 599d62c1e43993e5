"""A segment, from where the walk has got to, made into a search problem."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ground
from ..graph.graph_model import RATE
from ..request import Request
from . import costs
from .beam import Beam, Outcome, search
from .choose_guide import TURNS, Bearing, guide_to_mark, turn_radius
from .cost_to_go import CostToGo
from .gradient import climbing
from .guides import AlongPath, ForAWhile, Guide, Swerving
from .itinerary import Itinerary
from .pacing import RETIMING, Pacing
from .precedent import EarlierLeg
from .problem import MOST_OFF_FACING, SearchProblem
from .repertoire import Repertoire
from .segments import Segment
from .states import States
from .style import Approach
from .visits import Visit
from .walk import Footwork, Mark

SHORT_MOVE = 2.5  # metres: a shorter leg is all leading in and out
TROT_OR_GALLOP = 3.0  # times the give in the pace of a run that may be either
STRIDE = 1.0  # seconds, at most
NARROW = Beam(130)  # enough along a path, and for a wait


@dataclass(frozen=True)
class Leeway:
    """What the search may leave for polish to make up."""

    miss: float = 0.05  # metres that cost 1
    miss_per_metre: float = 0.025  # added for each metre of the leg, up to 8
    most_miss_per_metre: float = 0.14
    most_miss: tuple[float, float] = (0.1, 0.7)  # the bounds of that, in metres
    most_miss_per_lap: float = 0.05  # of a loop's length, where that is more
    most_miss_on_a_set: float = 0.3
    facing: float = np.radians(9)  # that costs 1
    retiming: float = 0.08  # in the logarithm of the rate, that costs 1 a second
    most_retiming: float = RETIMING
    bending: float = 1.0  # times the usual limit
    slowing: float = 0.0  # see Pace: with no made stops, the beam would put off a captured one
    beam: Beam = Beam(260)  # noqa: RUF009


POLISHED = Leeway()
RAW = Leeway(
    0.02,
    0,
    0,
    facing=np.radians(4),
    retiming=0.04,
    most_retiming=0,
    bending=0,
    slowing=0.85,
    beam=Beam(500),
)


@dataclass(frozen=True, eq=False)
class MadeSteps:
    """What footwork adds to each end of a stand."""

    shifts: Ground
    turns: Floats  # radians
    after_stop: bool
    before_start: bool

    def footwork(self, end: int, first: int, last: int) -> Footwork:
        shift, turn = complex(self.shifts[end]), float(self.turns[end])
        return Footwork(first, last, shift, turn, self.after_stop, self.before_start)


class Searched(NamedTuple):
    """A leg or a part of one, a wait, or a performance."""

    outcome: Outcome
    mark: Mark | None  # at its end, as yet with no tick or time
    steps: MadeSteps | None = None


@dataclass(frozen=True, eq=False)
class Solution:
    problem: SearchProblem
    outcome: Outcome | None
    spare: int = 0  # frames to stand on the mark, having arrived early
    needs: float = 0.0  # the time that would work, where the one asked for is too soon
    ended: bool = True  # on the stop or the hand-off that was asked for
    earlier: tuple[Searched, ...] = ()  # the parts of the leg before this outcome
    steps: MadeSteps | None = None
    on_time: bool = False  # although this last part has no deadline of its own
    pacing: Pacing | None = None  # in place of the segment's

    def then(self, more: "Solution") -> "Solution":
        assert self.outcome is not None
        earlier = (*self.earlier, Searched(self.outcome, None, self.steps), *more.earlier)
        return replace(more, earlier=earlier)

    @property
    def met(self) -> bool:
        return self.outcome is not None and self.outcome.met

    @property
    def frames(self) -> int:
        """The clock at its best end."""
        return int(self.outcome.ends.clock[0]) if self.outcome else 0


@dataclass(frozen=True, eq=False)
class Leg:
    repertoire: Repertoire
    request: Request
    itinerary: Itinerary
    segment: Segment
    states: States  # to start from, the best first
    then: complex | None = None  # the next mark
    seconds: float = 0.0  # what the states' clocks must read at the end; 0 for no deadline
    elapsed: float = 0.0  # seconds of the take that those clocks do not count
    earlier: EarlierLeg | None = None  # of the take that is being baked again
    first_frame: int = -1  # of the walk, where all its starts share one

    @cached_property
    def start(self) -> Bearing:
        states, frames = self.states, self.repertoire.graph.frames
        course = complex(states.turn[0] * frames.facing[states.frame[0]])
        return Bearing(complex(states.place[0]), course, float(frames.pace[states.frame[0]]))

    @property
    def gap(self) -> complex:
        place = self.segment.visit.place
        return 0j if place is None else place - self.start.place

    @property
    def is_free(self) -> bool:
        """It has a mark, and may choose its own way there."""
        return self.itinerary.path is None and self.segment.visit.place is not None

    @property
    def is_standing(self) -> bool:
        return self.start.pace < 0.4  # m/s

    @property
    def is_timed(self) -> bool:
        return bool(self.seconds) and self.segment.visit.place is not None

    @property
    def keeps_going(self) -> bool:
        """It is a cycle that travels, and was asked for no stop."""
        request = self.request
        return request.is_cycle and not (request.start_still or request.stop or request.waypoints)

    def is_hopeless(self, length: float) -> bool:
        """Far too long for its time. It is then not retimed, but played at its own rate."""
        return bool(self.seconds) and length > 1.3 * self.seconds * self.segment.style.paces[2]

    @property
    def _leeway(self) -> Leeway:
        return POLISHED if self.request.polish else RAW

    def solved(self, problem: SearchProblem, beam: Beam | None = None) -> Solution:
        easy = self.itinerary.path and problem.ending is None and self.request.polish
        beam = beam or (NARROW if easy else self._leeway.beam)
        return Solution(problem, search(problem, self.states, beam))

    def plain(self) -> SearchProblem:
        visit, path = self.segment.visit, self.itinerary.path
        if visit.place is None:
            return self.problem(self._wander(), 0)
        if path is None:
            return self.toward(visit, self.then)
        guide = AlongPath(path, visit.progress, self.request.tolerance / 4)
        return self.problem(guide, visit.length)

    def toward(
        self, aim: Visit, then: complex | None = None, width: float = 1.0, must_face: bool = True
    ) -> SearchProblem:
        """Guided to `aim`, in place of its own visit. `width` scales the room for the last turn."""
        segment, length, room = replace(self.segment, visit=aim), aim.length, self.itinerary.room
        pace, polish = self._pace(length), self.request.polish
        guide = guide_to_mark(self.start, segment, then, pace, polish, room, width)
        if isinstance(guide, AlongPath):
            length = guide.end + self._climbing(guide)[1][-1]
        return self.problem(guide, length, must_face)

    def problem(self, guide: Guide, length: float, must_face: bool = True) -> SearchProblem:
        request, segment, visit = self.request, self.segment, self.segment.visit
        room, leeway = self.itinerary.room, self._leeway
        # A loop must end in step, and so needs a deadline's give in its length.
        wanders = visit.place is None and not (request.loop or request.direct)
        # But an idle has no step to be in, and can end on any frame that is like its first.
        idles = request.loop and segment.idles
        by_frames = wanders or (idles and segment.likeness is not None)
        pace = self._pace(length)
        most_miss = float(np.clip(leeway.most_miss_per_metre * length, *leeway.most_miss))
        if request.loop and segment.likeness is not None:  # it is a whole number of strides long
            most_miss = max(most_miss, min(leeway.most_miss_per_lap * length, pace * STRIDE / 2))
        most_miss = min(most_miss, leeway.most_miss_on_a_set if room else np.inf)
        asked = request.speed or segment.pacing.speed
        pace_tolerance = costs.Pace.tolerance * (0.5 if asked else 1.6 if wanders else 1)
        if segment.style.runs_two_ways and not asked:
            pace_tolerance *= TROT_OR_GALLOP
        insists = visit.tags and length > SHORT_MOVE and segment.style.inner.endless.any()
        most_retiming = 0 if self.is_hopeless(length) else leeway.most_retiming
        deadline = costs.Deadline(self.seconds, leeway.retiming, most_retiming)
        terms = costs.basic_terms(
            costs.Variety(request.seed, changing=3.5 if wanders else 0 if request.loop else 0.6),
            costs.Tags(skipping=14.0 if insists else 0),
            None if request.loop else costs.Repeats(),
            costs.Pace(pace, pace_tolerance, leeway.slowing * segment.halts),
            costs.SteadyRun(pace),
            costs.OneStand(self.first_frame) if idles else None,
            costs.Halting() if self.seconds and self.keeps_going else None,
            costs.Dawdling() if visit.place is not None and not self.seconds else None,
            costs.Miss(guide, leeway.miss + leeway.miss_per_metre * min(length, 8)),
            self._facing(MOST_OFF_FACING if must_face else np.inf),
            deadline if self.seconds and not by_frames else None,
            costs.Obstacles(room, visit.distances, most_miss) if room else None,
            None if segment.likeness is None else costs.EndPose(segment.likeness),
            self.earlier.familiar(self.states) if self.earlier else None,
        )
        return SearchProblem(
            segment.style,
            guide,
            terms,
            pace,
            length,
            frames=max(1, round(self.seconds * RATE)) if by_frames else 0,
            most_miss=most_miss,
            from_rest=abs(self.gap) * self.is_standing,
            bending=leeway.bending,
            stride=segment.pacing.stride,
            ending=segment.ending,
            onward=segment.onward,
            grades=self.itinerary.grades,
            climbing=self.itinerary.grades and self._climbing(guide),
        )

    def wait(self, frames: int, onward: Approach | None) -> SearchProblem:
        """Standing where the leg starts."""
        standing, leeway = self.segment.standing or self.repertoire.standing, self._leeway
        assert standing is not None
        facing = costs.Facing(self.segment.visit.facing or self.start.course, leeway.facing)
        variety = costs.Variety(self.request.seed)
        familiar = self.earlier.familiar(self.states, standing=True) if self.earlier else None
        terms = costs.Tags(), costs.Repeats(), costs.Stillness(), facing, familiar
        return SearchProblem(
            standing,
            ForAWhile(frames / RATE, 0.1, spot=self.start.place),
            costs.basic_terms(variety, *terms),
            pace=0,
            frames=frames,
            bending=leeway.bending,
            onward=onward,
            grades=self.itinerary.grades,
        )

    def _facing(self, most: float) -> costs.Facing | None:
        request, segment, visit = self.request, self.segment, self.segment.visit
        if visit.facing is not None:
            last_turn = TURNS.last * (segment.halts and request.polish and not request.loop)
            return costs.Facing(visit.facing, self._leeway.facing, most, last_turn)
        if not segment.halts or visit.place is None or request.after is not None:
            return None
        # At a halt with no facing of its own, it should not end up turned from the way it came.
        coming = self.gap if visit.way is None else visit.way[-1] - visit.way[-2]
        if self.itinerary.path is not None:
            coming = complex(self.itinerary.path.at(np.array(visit.progress))[1])
        elif visit.length <= SHORT_MOVE:
            return None
        return costs.Facing(coming, self._leeway.facing)

    def _pace(self, length: float) -> float:
        """For a way of this length, which must be hurried if it is longer than was planned."""
        segment = self.segment
        haste = length / max(segment.visit.length, 0.1) if self.seconds and length else 1
        return float(np.clip(segment.pace * haste, segment.style.paces[0], segment.style.paces[2]))

    def _climbing(self, guide: Guide) -> tuple[Floats, Floats]:
        line, grades = self.start.place + np.array([0, self.gap]), self.itinerary.grades
        if isinstance(guide, AlongPath) and grades:
            line = guide.path.between(0, guide.end)
        return climbing(grades, line, 0, self._pace(0) / self.segment.style.hip_height)

    def _wander(self) -> Guide:
        pace, room = self._pace(0), self.itinerary.room
        guide = ForAWhile(self.seconds, max(pace, 0.1))
        if self.request.loop:
            return replace(guide, heading=self.itinerary.facing)
        if self.request.direct:
            return ForAWhile(0, 0, heading=self.request.facing)
        if pace > 0.3:  # a stand has no course to change
            guide = guide.drifting(self.start.course, self.request.seed)
        return Swerving(guide, CostToGo.of(room, turn_radius(pace))) if room else guide
