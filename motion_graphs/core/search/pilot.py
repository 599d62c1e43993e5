"""The live search: it plans about a second ahead, and commits to each move as late as it can."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Ground
from ..base.errors import RequestError
from ..base.signals import direction
from ..environment.steepness import Grades
from ..graph.graph_model import RATE
from . import costs
from .beam import Beam, Move, search
from .guides import OFF_COURSE, Guidance, Guide, Moved
from .pacing import Pacing
from .problem import SearchProblem
from .repertoire import Repertoire
from .room import Room
from .states import STEP, States, moves_of
from .style import Style

HORIZON = 7 * STEP  # frames
BEAM = Beam(width=36, cell=0.3)
STALE = 5  # moves: a plan with fewer left is made again, even if the steering is the same
SAME_WAY = np.radians(6)
FAR = 100.0  # metres: there is always a long way still to go
AGILITY = 1.35  # times the usual limit on bending
PURSUIT = 0.7  # metres, or seconds when faster, ahead on a way to aim at
# For each second without the wanted motion, up to a limit, a further second of that costs more.
IMPATIENCE, MOST_WAITED = 8.0, 4
# The share by which the pace may vary where no speed was asked for: captured turns are slower.
FREE_PACE = 0.32
URGENCY = 2.0  # a wrong course matters this much more live than in a planned shot


@dataclass
class Steering(Guide):
    """A guide that keeps to a heading, or to a way. Either may change between searches."""

    heading: complex | None = None
    way: Ground | None = None  # evenly spaced

    def steer(self, moved: Moved) -> Guidance:
        nothing = np.zeros(len(moved.line))
        if self.heading is None:
            return Guidance(nothing + FAR, moved.progress, nothing)
        heading: Ground | complex = self.heading
        if self.way is not None:
            nearest = np.abs(moved.line[:, None] - self.way).argmin(axis=1)
            ahead = PURSUIT * np.maximum(moved.pace, 1) / abs(self.way[1] - self.way[0])
            aim = self.way.take(nearest + ahead.astype(int), mode="clip")
            heading = direction(aim - moved.line)
        turn = np.angle(heading * moved.course.conj())
        bend = np.clip(0.7 * turn, -moved.most_bend, moved.most_bend)
        astray = np.abs(turn - bend) / OFF_COURSE
        return Guidance(
            nothing + FAR, moved.progress, bend, URGENCY * astray * np.minimum(astray, 1), astray
        )


@dataclass(frozen=True)
class Impatience(costs.CostTerm):
    """Time until the wanted motion, even past the horizon: else each plan puts off its cost."""

    cost: float  # per second

    def of_frames(self, style: Style) -> costs.Cost:
        return self.cost * ~style.home

    def of_end(self, style: Style, ends: States) -> costs.Cost:
        return self.cost * np.nan_to_num(style.homeward.of(ends.frame, ends.free)[2], posinf=0)


class Pilot:
    def __init__(self, repertoire: Repertoire, frame: int, turn: complex, seed: int) -> None:
        self.repertoire, self.seed = repertoire, seed
        self.tables = moves_of(repertoire.graph)
        self.steering = Steering()
        self.moves: list[Move] = []
        # The frame, and the turn that transitions alone have made, before each move and after all.
        self.frames, self.turns = [frame], [turn]
        self.places = [0j]  # likewise, by dead reckoning
        self.origin = 0j  # where those count from, which the caller corrects as it shows them
        self.room: Room | None = None
        self.grades: Grades | None = None
        self.bent, self.free = 0.0, frame
        self.plan: list[Move] = []
        self.problem: SearchProblem | None = None
        self._solved: SearchProblem | None = None  # the last that had a solution
        self._problems: dict[tuple[Style, float, float, int, bool], SearchProblem] = {}
        self._wanted: Style | None = None
        self._since = 0  # the moves made when it was last in that motion, or first asked for it

    @property
    def course(self) -> complex:
        """The direction of travel, after the moves so far."""
        return complex(
            self.turns[-1] * np.exp(1j * self.bent) * self.tables.course[self.frames[-1]]
        )

    def locate(self, tick: float, place: complex, room: Room | None, grades: Grades | None) -> None:
        """Says where the hips are on the tick that is being shown, and what is around them."""
        first = min(int(tick // STEP), len(self.moves))
        last = self.places[min(first + 1, len(self.moves))]
        self.origin = (
            place - self.places[first] - (tick / STEP - first) * (last - self.places[first])
        )
        if room is not self.room or grades is not self.grades:
            self.room, self.grades, self._problems = room, grades, {}

    def commit(
        self,
        tick: float,
        until: float,
        style: Style,
        pace: float,
        pacing: Pacing,
        heading: complex | None,
    ) -> None:
        """Commits to the moves and blends that show between `tick`, on screen now, and `until`."""
        if style is not self._wanted or style.home[self.frames[-1]] or not pace:
            self._wanted, self._since = style, len(self.moves)
        waited = min((len(self.moves) - self._since) * STEP // RATE, MOST_WAITED)
        if pace and self.repertoire.graph.frames.still[self.frames[-1]]:
            waited = max(waited, 1)  # a start is as awkward later as now
        problem = self._problem(style, pace, pacing, waited)
        last = self.steering.heading
        turned = (
            heading != last
            if None in (heading, last)
            else abs(np.angle(np.array(heading) / last)) > SAME_WAY
        )
        if turned or problem is not self.problem:
            self.plan, self.problem, self.steering.heading = [], problem, heading
        while True:
            if len(self.plan) < STALE:
                self.plan = self._search(problem, tick)
            count = int(np.ceil(until / STEP)) - len(self.moves)
            frame = self.frames[-1]
            for index, move in enumerate(self.plan):
                if move.transition >= 0:
                    begins = (
                        STEP * (len(self.moves) + index)
                        + self.tables.leave[move.transition]
                        - frame
                    )
                    count = max(count, index + 1) if begins < until else count
                frame = self._after(frame, move)
            for move in self.plan[: max(count, 0)]:
                self._take(move)
            self.plan = self.plan[max(count, 0) :]
            if STEP * len(self.moves) >= until:
                return

    def _problem(self, style: Style, pace: float, pacing: Pacing, waited: int) -> SearchProblem:
        if self.problem is not None and np.isinf(
            style.homeward.cost[max(self.frames[-1], self.free)]
        ):
            # It is in motion that the new style leaves out, and must first find its way from there.
            style = self.repertoire.widened(style, self.problem.style.allowed)
        key = style, round(pace, 1), round(pacing.stride, 2), waited, bool(pacing.speed)
        if key not in self._problems:
            paced = costs.Pace(key[1]) if pacing.speed else costs.Pace(key[1], FREE_PACE)
            moving = (paced, costs.SteadyRun(key[1])) if pace else (costs.Stillness(),)
            obstacles = costs.Obstacles(self.room) if self.room else None
            urge = Impatience(IMPATIENCE * waited) if waited else None
            terms = costs.basic_terms(
                costs.Variety(self.seed), costs.Tags(), obstacles, urge, *moving
            )
            problem = SearchProblem(
                style,
                self.steering,
                terms,
                key[1],
                frames=HORIZON,
                stride=key[2],
                grades=self.grades,
            )
            self._problems[key] = replace(problem, onward=style.homeward, bending=AGILITY)
        return self._problems[key]

    def _search(self, problem: SearchProblem, tick: float) -> list[Move]:
        frame, turn = np.array(self.frames[-1:]), np.array(self.turns[-1:]) * np.exp(1j * self.bent)
        start = States.starting(frame, np.array(self.origin + self.places[-1]), turn, np.zeros(1))
        # No blend may begin on a frame that has been shown.
        start.free = np.maximum(self.free, frame - int(STEP * len(self.moves) - tick))
        outcome = search(problem, start, BEAM)
        if outcome is None:
            anywhere = self.repertoire.widened(problem.style, self.repertoire.tagging.usable)
            outcome = search(
                replace(problem, style=anywhere, onward=anywhere.homeward), start, Beam()
            )
        if outcome is not None:
            self._solved = problem
        elif self._solved is not None:
            # It is committed to a change of gait that the new wish forbids: finish that first.
            outcome = search(self._solved, start, Beam())
        if outcome is None:
            raise RequestError("Nothing leads from here to that motion: add clips that join them")
        return outcome.trace(0)[1][:-1]

    def _after(self, frame: int, move: Move) -> int:
        cut = move.transition
        return int(frame + STEP + self.tables.target[cut] - self.tables.source[cut])

    def _take(self, move: Move) -> None:
        self.moves.append(move)
        self.frames.append(self._after(self.frames[-1], move))
        travel = move.stride * self.tables.travel(self.frames[-2], move.transition, self.frames[-1])
        self.places.append(self.places[-1] + self.turns[-1] * np.exp(1j * self.bent) * travel)
        self.turns.append(self.turns[-1] * self.tables.turn[move.transition])
        self.bent += move.bend
        if move.transition >= 0:
            self.free = int(self.tables.land[move.transition])
