"""Search a request leg by leg. Each hands the next many ways of arriving, not only its best."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..arrays import Flags
from ..errors import RequestError
from ..graph.model import RATE, Gait
from ..request import Request
from .beam import Beam, Outcome, search
from .guides import ForAWhile
from .itinerary import Itinerary
from .leg import Leg
from .legs import Legs
from .repertoire import Repertoire
from .stages import Stage, prepare, waiting_frames
from .starts import first_states, loop_anchors, states_on
from .states import States
from .steering import Bearing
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
) -> tuple[Walk, list[Stage]]:
    stages = prepare(repertoire, request, itinerary)
    if not request.loop:
        starts = first_states(repertoire, request, itinerary, stages[0])
        walk = Planner(repertoire, request, itinerary, starts).walk(stages)[0]
        pace = cruising_pace(repertoire.graph, walk.frames)
        if request.speed and request.polish and pace and stages[0].visit.place is None:
            # A wander has both a length and a speed: now that its own pace is known, fit them.
            haste = float(np.clip(request.speed / pace, *STRETCH_LIMITS))
            walk = Planner(repertoire, request, itinerary, starts, haste).walk(stages)[0]
        return walk, stages
    tries = []
    for anchor in loop_anchors(repertoire, request, stages[0], LOOP_TRIES):
        starts = states_on(repertoire, request, itinerary, np.array([anchor]), np.zeros(1))
        faces = complex(starts.turn[0] * repertoire.graph.frames.facing[anchor])
        closing = replace(
            stages[-1],
            visit=replace(stages[-1].visit, facing=faces),
            ending=np.arange(len(repertoire.still)) == anchor,
        )
        tries.append(Planner(repertoire, request, itinerary, starts).walk([*stages[:-1], closing]))
    walk = min(tries, key=lambda tried: tried[1])[0]
    if not (walk.marks[-1].reached and walk.marks[-1].ended):
        raise RequestError("No walk comes back to its start in step: give the loop wider turns")
    return walk, stages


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

    def walk(self, stages: list[Stage]) -> tuple[Walk, tuple[bool, float]]:
        """The walk, and how it ranks: whether it fell short, and its cost."""
        for stage, following in zip(stages, [*stages[1:], None], strict=True):
            self._travel(self._run_up(stage), following)
            if stage.performance is not None:
                self._perform(stage, stage.performance.last)
            if stage.visit.wait:
                self._wait(stage, round(stage.visit.wait * RATE), stage.leaving)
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

    def _legs(self, stage: Stage, following: Stage | None, budget: float) -> Legs:
        states, measured = self.states, self.repertoire.graph.frames
        course = complex(states.turn[0] * measured.facing[states.frame[0]])
        start = Bearing(complex(states.place[0]), course, float(measured.pace[states.frame[0]]))
        if self.itinerary.path is None:
            states.progress = np.zeros(len(states))
        then = following.visit.place if following else None
        return Legs(self.request, self.itinerary, stage, start, then, budget)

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

    def _run_up(self, stage: Stage) -> Stage:
        """Run the first part of a leg that ends too sharply to be run; return what is left."""
        visit, graph = stage.visit, self.repertoire.graph
        if visit.place is None or visit.facing is None or self.itinerary.path or not stage.halts:
            return stage
        if self.itinerary.room is not None:
            return stage
        gap = visit.place - complex(self.states.place[0])
        runs = (graph.frames.gaits[stage.style.home] & Gait.RUN > 0).mean() > 0.5
        if not runs or abs(gap) < 1.5 * WALK_IN or abs(np.angle(visit.facing / gap)) < ABOUT_TURN:
            return stage
        walking = self.repertoire.slowed(stage.style)
        near = replace(visit, place=visit.place - WALK_IN * gap / abs(gap), facing=None)
        first = replace(
            stage, visit=near, halts=False, ending=None, onward=walking.homeward, likeness=None
        )
        outcome = self._best(self._legs(first, None, 0))[1]
        if outcome is None:
            return stage
        self._keep(outcome, Mark(visit.name, 0, 0, arrival=False, on_the_way=True), retimed=True)
        rest = replace(visit, length=visit.length - abs(gap) + WALK_IN)
        return replace(stage, visit=rest, style=walking, pace=walking.paces[2])

    def _travel(self, stage: Stage, following: Stage | None) -> None:
        visit = stage.visit
        budget = max(visit.seconds - self.elapsed, 1 / RATE) if visit.seconds else 0.0
        timed = bool(budget) and visit.place is not None
        slow, usual, _ = stage.style.paces
        dawdles = stage.pace < DAWDLING * slow
        if timed and dawdles and self._arrive_early(stage, following, budget):
            return
        leg, outcome = self._best(self._legs(stage, following, budget * self.haste))
        if not budget and self.itinerary.path is None and not (outcome and outcome.met):
            leg, outcome = self._at_a_walk(stage, following) or (leg, outcome)
        needs, ended = 0.0, True
        if timed and not (outcome and outcome.met):
            if not dawdles and stage.pace < usual and self._arrive_early(stage, following, budget):
                return
            leg, outcome, needs = self._hurry(stage, following, leg, outcome)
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
        mark = self._mark(stage, reached=bool(outcome.met or miss <= leg.most_miss))
        if visit.seconds and not (outcome.met and (leg.budget or leg.frames)):
            outcome = replace(outcome, ends=outcome.ends[np.arange(1)])
        self._keep(
            outcome, replace(mark, due=visit.seconds, needs=needs, ended=ended), retimed=True
        )
        if visit.seconds:
            on_time = outcome.met and leg.budget
            self._restart_clock(budget if on_time else self.states.clock[0] / RATE)

    def _at_a_walk(self, stage: Stage, following: Stage | None) -> tuple[Leg, Outcome] | None:
        """The mark matters more than the pace, so a leg that misses it tries the usual walk."""
        walking = self.repertoire.slowed(stage.style)
        if stage.pace <= HASTY * walking.paces[1]:
            return None
        slower = replace(stage, style=walking, pace=walking.paces[1])
        leg, outcome = self._best(self._legs(slower, following, 0))
        return (leg, outcome) if outcome and outcome.met else None

    def _hurry(
        self, stage: Stage, following: Stage | None, leg: Leg, outcome: Outcome | None
    ) -> tuple[Leg, Outcome | None, float]:
        """After a time was missed: the leg to keep, and the time that would work, if known."""
        if stage.pace >= stage.style.paces[0] and leg.retimes:
            either = self.repertoire.hurried(stage.visit.tags, stage.style)
            if either is not stage.style:
                faster = self._best(self._legs(replace(stage, style=either), following, leg.budget))
                if faster[1] and faster[1].met:
                    return *faster, 0.0
        overdue = self.elapsed > 0 and leg.budget < OVERDUE
        must_arrive = following is not None or stage.stay > 0 or overdue or self.request.loop
        if not must_arrive and leg.length > LONG:
            return leg, outcome, 0.0
        untimed, whole = self._best(self._legs(stage, following, 0))
        needs = self.elapsed + whole.ends.clock[0] / RATE if whole and whole.met else 0.0
        # Where more depends on getting there than on the time, the report owns up to being late.
        return (untimed, whole, needs) if must_arrive else (leg, outcome, needs)

    def _arrive_early(self, stage: Stage, following: Stage | None, budget: float) -> bool:
        """With time to spare: walk there slowly, and stand until it is time."""
        standing, ending = self.repertoire.standing, waiting_frames(self.repertoire)
        if not self.repertoire.can_idle or stage.performance is not None or self.request.loop:
            return False
        early = replace(stage, halts=True, ending=ending, onward=None, standing=standing)
        outcome = self._best(self._legs(early, following, 0))[1]
        if outcome is None or not outcome.met:
            return False
        spare = round(budget * RATE) - int(outcome.ends.clock[0])
        if spare < 1:
            return False
        outcome = replace(outcome, ends=outcome.ends[np.arange(1)])
        self._keep(outcome, self._mark(stage), retimed=True)
        self._wait(early, spare, stage.onward, stage.ending, stage.visit.seconds)
        self._restart_clock(budget - spare / RATE)
        return True

    def _wait(
        self,
        stage: Stage,
        frames: int,
        onward: Approach | None,
        ending: Flags | None = None,
        due: float = 0.0,
    ) -> None:
        assert stage.standing is not None
        if frames < 1:
            return
        guide = ForAWhile(frames / RATE, 0.1, spot=complex(self.states.place[0]))
        leg = Leg(guide, stage.standing, 0, 0, self.request.polish, self.request.seed)
        faces = self.states.turn[0] * self.repertoire.graph.frames.facing[self.states.frame[0]]
        leg = replace(leg, frames=frames, counts=False, onward=onward, must_face=False)
        leg = replace(
            leg, facing=stage.visit.facing or complex(faces), grades=self.itinerary.grades
        )
        outcome = self._search(replace(leg, ending=ending), NARROW) or self._search(leg)
        if outcome is None:
            raise stage.visit.refusal("the graph's standing runs out before the wait is over")
        mark = replace(self._mark(stage, self.searched[-1].mark.reached), arrival=False, due=due)
        if stage.performance is not None:
            mark = replace(mark, place=None, facing=None)
        self._keep(outcome, mark, retimed=False)
        self.elapsed += frames / RATE

    def _perform(self, stage: Stage, last: int) -> None:
        rows, place = np.arange(len(self.states)), self.repertoire.graph.frames.place
        first, ends = self.states[rows], self.states[rows]
        played = last - first.frame
        first.parent = ends.parent = rows
        ends.stride = np.ones(len(rows))
        ends.place = first.place + first.turn * (place[last] - place[first.frame])
        ends.frame = ends.free = first.frame + played
        outcome = Outcome([first], ends, np.zeros_like(rows), played, True, 0.0)
        mark = Mark(stage.visit.name, 0, 0, progress=stage.visit.progress, arrival=False)
        self._keep(outcome, mark, retimed=False)
        self.elapsed += played[0] / RATE

    def _mark(self, stage: Stage, reached: bool = True) -> Mark:
        visit = stage.visit
        return Mark(visit.name, 0, 0, visit.place, visit.facing, visit.progress, reached)

    def _keep(self, outcome: Outcome, mark: Mark, retimed: bool) -> None:
        self.searched.append(Searched(outcome, mark, retimed))
        self.states = outcome.ends[np.arange(len(outcome.ends))]

    def _restart_clock(self, seconds: float) -> None:
        self.elapsed += seconds
        self.states.clock = np.zeros_like(self.states.clock)
