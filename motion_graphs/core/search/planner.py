"""Search a request leg by leg. Each hands the next many ways of arriving, not only its best."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..base.arrays import Flags
from ..base.errors import RequestError
from ..graph.graph_model import RATE, Gait
from ..request import Request
from .attempts import Legs
from .beam import Beam, Outcome, search
from .choose_guide import Bearing
from .guides import ForAWhile
from .itinerary import Itinerary
from .problem import Leg
from .repertoire import Repertoire
from .segments import Segment, prepare, waiting_frames
from .starts import first_states, loop_anchors, states_on
from .states import States
from .style import Approach
from .timing import STRETCH_LIMITS, Part, cruising_pace, schedule
from .walk import Mark, Walk, walk_of

NARROW, WIDE, WIDEST = Beam(130), Beam(260), Beam(1200, 0.1)
RAW = Beam(500)  # with no polish to follow, the search alone must meet the marks
LONG = 20.0  # metres: a longer leg is not worth the widest beam's time
DAWDLING = 0.8  # of the slowest pace: with more time than that takes, arrive early and stand
OVERDUE = 0.5  # seconds: with less left by the legs before, no part of a leg is worth baking
HASTY = 1.2  # times the usual walk's pace
LOOP_TRIES = 3
ABOUT_TURN = np.radians(110)  # a runner who must stop facing further round slows to a walk first
WALK_IN = 4.0  # metres before the mark


@dataclass(frozen=True, eq=False)
class Searched:
    """One leg, wait or performance, before it is known which of its ends the walk takes."""

    outcome: Outcome
    mark: Mark  # at its end, so far with no tick or time
    retimed: bool


def plan(
    repertoire: Repertoire, request: Request, itinerary: Itinerary
) -> tuple[Walk, list[Segment]]:
    segments = prepare(repertoire, request, itinerary)
    if not request.loop:
        starts = first_states(repertoire, request, itinerary, segments[0])
        walk = Planner(repertoire, request, itinerary, starts).walk(segments)[0]
        pace = cruising_pace(repertoire.graph, walk.frames)
        if request.speed and request.polish and pace and segments[0].visit.place is None:
            # A wander has both a length and a speed: now that its own pace is known, fit them.
            haste = float(np.clip(request.speed / pace, *STRETCH_LIMITS))
            walk = Planner(repertoire, request, itinerary, starts, haste).walk(segments)[0]
        return walk, segments
    tries = []
    for anchor in loop_anchors(repertoire, request, segments[0], LOOP_TRIES):
        starts = states_on(repertoire, request, itinerary, np.array([anchor]), np.zeros(1))
        faces = complex(starts.turn[0] * repertoire.graph.frames.facing[anchor])
        closing = replace(
            segments[-1],
            visit=replace(segments[-1].visit, facing=faces),
            ending=np.arange(len(repertoire.still)) == anchor,
        )
        tries.append(
            Planner(repertoire, request, itinerary, starts).walk([*segments[:-1], closing])
        )
    walk = min(tries, key=lambda tried: tried[1])[0]
    if not (walk.marks[-1].reached and walk.marks[-1].ended):
        raise RequestError("No walk comes back to its start in step: give the loop wider turns")
    return walk, segments


class Planner:
    def __init__(
        self,
        repertoire: Repertoire,
        request: Request,
        itinerary: Itinerary,
        starts: States,
        haste: float = 1.0,
    ) -> None:
        self.haste = haste  # of a wander, in ticks played over ticks asked for
        self.repertoire, self.request, self.itinerary = repertoire, request, itinerary
        self.starts = self.states = starts
        self.searched: list[Searched] = []
        self.elapsed = 0.0  # seconds that the states' clocks do not count

    def walk(self, segments: list[Segment]) -> tuple[Walk, tuple[bool, float]]:
        """The walk, and how it ranks: whether it fell short, and its cost."""
        for segment, following in zip(segments, [*segments[1:], None], strict=True):
            self._travel(self._run_up(segment), following)
            if segment.performance is not None:
                self._perform(segment, segment.performance.last)
            if segment.visit.wait:
                self._wait(segment, round(segment.visit.wait * RATE), segment.leaving)
        row = 0
        parts: list[Part] = []
        for done in reversed(self.searched):
            row, moves = done.outcome.trace(row)
            parts.insert(0, Part(moves, done.mark, done.retimed))
        start = self.starts.frame[row], self.starts.place[row], self.starts.turn[row]
        moves = [move for part in parts for move in part.moves]
        walk = walk_of(self.repertoire.graph, start, moves, [])
        marks = schedule(self.repertoire.graph, self.request, walk, parts)
        short = not all(done.outcome.met for done in self.searched)
        return replace(walk, marks=marks), (short, self.searched[-1].outcome.cost)

    def _legs(self, segment: Segment, following: Segment | None, budget: float) -> Legs:
        states, measured = self.states, self.repertoire.graph.frames
        course = complex(states.turn[0] * measured.facing[states.frame[0]])
        start = Bearing(complex(states.place[0]), course, float(measured.pace[states.frame[0]]))
        if self.itinerary.path is None:
            states.progress = np.zeros(len(states))
        then = following.visit.place if following else None
        return Legs(self.request, self.itinerary, segment, start, then, budget)

    def _search(self, leg: Leg, beam: Beam | None = None) -> Outcome | None:
        usual = NARROW if self.itinerary.path and leg.ending is None else WIDE
        return search(leg, self.states, beam or (usual if leg.polish else RAW))

    def _best(self, legs: Legs) -> tuple[Leg, Outcome | None]:
        """The cheapest of the usual ways; failing those, the first of the others that works."""

        def cost(tried: tuple[Leg, Outcome | None]) -> float:
            return tried[1].cost if tried[1] else np.inf

        best = min(((leg, self._search(leg)) for leg in legs.usual()), key=cost)
        first = best[0]
        wider = (
            [(first, WIDEST)] if best[1] is None or (first.retimes and first.length < LONG) else []
        )
        others = ((leg, WIDE) for leg in legs.fallbacks())
        for leg, beam in chain(others, wider):
            if best[1] and best[1].met:
                break
            best = min(best, (leg, self._search(leg, beam)), key=cost)
        return best

    def _run_up(self, segment: Segment) -> Segment:
        """Run the first part of a leg that ends too sharply to be run; return what is left."""
        visit, graph = segment.visit, self.repertoire.graph
        if visit.place is None or visit.facing is None or self.itinerary.path or not segment.halts:
            return segment
        if self.itinerary.room is not None:
            return segment
        gap = visit.place - complex(self.states.place[0])
        runs = (graph.frames.gaits[segment.style.home] & Gait.RUN > 0).mean() > 0.5
        if not runs or abs(gap) < 1.5 * WALK_IN or abs(np.angle(visit.facing / gap)) < ABOUT_TURN:
            return segment
        walking = self.repertoire.slowed(segment.style)
        near = replace(visit, place=visit.place - WALK_IN * gap / abs(gap), facing=None)
        first = replace(
            segment, visit=near, halts=False, ending=None, onward=walking.homeward, likeness=None
        )
        outcome = self._best(self._legs(first, None, 0))[1]
        if outcome is None:
            return segment
        self._keep(outcome, Mark(visit.name, 0, 0, arrival=False, on_the_way=True), retimed=True)
        rest = replace(visit, length=visit.length - abs(gap) + WALK_IN)
        return replace(segment, visit=rest, style=walking, pace=walking.paces[2])

    def _travel(self, segment: Segment, following: Segment | None) -> None:
        visit = segment.visit
        budget = max(visit.seconds - self.elapsed, 1 / RATE) if visit.seconds else 0.0
        timed = bool(budget) and visit.place is not None
        slow, usual, _ = segment.style.paces
        dawdles = segment.pace < DAWDLING * slow
        if timed and dawdles and self._arrive_early(segment, following, budget):
            return
        leg, outcome = self._best(self._legs(segment, following, budget * self.haste))
        if not budget and self.itinerary.path is None and not (outcome and outcome.met):
            leg, outcome = self._at_a_walk(segment, following) or (leg, outcome)
        needs, ended = 0.0, True
        if timed and not (outcome and outcome.met):
            if (
                not dawdles
                and segment.pace < usual
                and self._arrive_early(segment, following, budget)
            ):
                return
            leg, outcome, needs = self._hurry(segment, following, leg, outcome)
        if outcome is None and budget:
            leg, ended = replace(leg, ending=None), False
            outcome = self._search(leg)
        if outcome is None and leg.prospects:
            raise RequestError(
                "There is no room to wander: every way from the start ends where the clips cannot "
                "turn. Turn or move the character, start still, or lower the clearance"
            )
        if outcome is None:
            cure = "raise the threshold" if self.request.polish else "turn polish on, to bend them"
            raise visit.refusal(f"no walk through the clips gets there: add more clips, or {cure}")
        miss = leg.guide.miss(outcome.ends.place[:1], outcome.ends.progress[:1])[0]
        mark = self._mark(segment, reached=bool(outcome.met or miss <= leg.most_miss))
        if visit.seconds and not (outcome.met and (leg.budget or leg.frames)):
            outcome = replace(outcome, ends=outcome.ends[np.arange(1)])
        self._keep(
            outcome, replace(mark, due=visit.seconds, needs=needs, ended=ended), retimed=True
        )
        if visit.seconds:
            on_time = outcome.met and leg.budget
            self._restart_clock(budget if on_time else self.states.clock[0] / RATE)

    def _at_a_walk(self, segment: Segment, following: Segment | None) -> tuple[Leg, Outcome] | None:
        """The mark matters more than the pace, so a leg that misses it tries the usual walk."""
        walking = self.repertoire.slowed(segment.style)
        if segment.pace <= HASTY * walking.paces[1]:
            return None
        slower = replace(segment, style=walking, pace=walking.paces[1])
        leg, outcome = self._best(self._legs(slower, following, 0))
        return (leg, outcome) if outcome and outcome.met else None

    def _hurry(
        self, segment: Segment, following: Segment | None, leg: Leg, outcome: Outcome | None
    ) -> tuple[Leg, Outcome | None, float]:
        """After a time was missed: the leg to keep, and the time that would work, if known."""
        if segment.pace >= segment.style.paces[0] and leg.retimes:
            either = self.repertoire.hurried(segment.visit.tags, segment.style)
            if either is not segment.style:
                faster = self._best(
                    self._legs(replace(segment, style=either), following, leg.budget)
                )
                if faster[1] and faster[1].met:
                    return *faster, 0.0
        overdue = self.elapsed > 0 and leg.budget < OVERDUE
        must_arrive = following is not None or segment.stay > 0 or overdue or self.request.loop
        if not must_arrive and leg.length > LONG:
            return leg, outcome, 0.0
        untimed, whole = self._best(self._legs(segment, following, 0))
        needs = self.elapsed + whole.ends.clock[0] / RATE if whole and whole.met else 0.0
        # Where more depends on getting there than on the time, the report owns up to being late.
        return (untimed, whole, needs) if must_arrive else (leg, outcome, needs)

    def _arrive_early(self, segment: Segment, following: Segment | None, budget: float) -> bool:
        """With time to spare: walk there slowly, and stand until it is time."""
        standing, ending = self.repertoire.standing, waiting_frames(self.repertoire)
        if not self.repertoire.can_idle or segment.performance is not None or self.request.loop:
            return False
        early = replace(segment, halts=True, ending=ending, onward=None, standing=standing)
        outcome = self._best(self._legs(early, following, 0))[1]
        if outcome is None or not outcome.met:
            return False
        spare = round(budget * RATE) - int(outcome.ends.clock[0])
        if spare < 1:
            return False
        outcome = replace(outcome, ends=outcome.ends[np.arange(1)])
        self._keep(outcome, self._mark(segment), retimed=True)
        self._wait(early, spare, segment.onward, segment.ending, segment.visit.seconds)
        self._restart_clock(budget - spare / RATE)
        return True

    def _wait(
        self,
        segment: Segment,
        frames: int,
        onward: Approach | None,
        ending: Flags | None = None,
        due: float = 0.0,
    ) -> None:
        assert segment.standing is not None
        if frames < 1:
            return
        guide = ForAWhile(frames / RATE, 0.1, spot=complex(self.states.place[0]))
        leg = Leg(guide, segment.standing, 0, 0, self.request.polish, self.request.seed)
        faces = self.states.turn[0] * self.repertoire.graph.frames.facing[self.states.frame[0]]
        leg = replace(leg, frames=frames, counts=False, onward=onward, must_face=False)
        leg = replace(
            leg, facing=segment.visit.facing or complex(faces), grades=self.itinerary.grades
        )
        outcome = self._search(replace(leg, ending=ending), NARROW) or self._search(leg)
        if outcome is None:
            raise segment.visit.refusal("the graph's standing runs out before the wait is over")
        mark = replace(self._mark(segment, self.searched[-1].mark.reached), arrival=False, due=due)
        if segment.performance is not None:
            mark = replace(mark, place=None, facing=None)
        self._keep(outcome, mark, retimed=False)
        self.elapsed += frames / RATE

    def _perform(self, segment: Segment, last: int) -> None:
        rows, place = np.arange(len(self.states)), self.repertoire.graph.frames.place
        first, ends = self.states[rows], self.states[rows]
        played = last - first.frame
        first.parent = ends.parent = rows
        ends.stride = np.ones(len(rows))
        ends.place = first.place + first.turn * (place[last] - place[first.frame])
        ends.frame = ends.free = first.frame + played
        outcome = Outcome([first], ends, np.zeros_like(rows), played, True, 0.0)
        mark = Mark(segment.visit.name, 0, 0, progress=segment.visit.progress, arrival=False)
        self._keep(outcome, mark, retimed=False)
        self.elapsed += played[0] / RATE

    def _mark(self, segment: Segment, reached: bool = True) -> Mark:
        visit = segment.visit
        return Mark(visit.name, 0, 0, visit.place, visit.facing, visit.progress, reached)

    def _keep(self, outcome: Outcome, mark: Mark, retimed: bool) -> None:
        self.searched.append(Searched(outcome, mark, retimed))
        self.states = outcome.ends[np.arange(len(outcome.ends))]

    def _restart_clock(self, seconds: float) -> None:
        self.elapsed += seconds
        self.states.clock = np.zeros_like(self.states.clock)
