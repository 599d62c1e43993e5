"""A take for each member of a crowd, clear of all the others.

They first agree on their plans as points, which is cheap: each plans in turn, and those who are
left in each other's way plan again. A take strays a little from its plan, so the same is then
done with the takes, and it is the real hips that count.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..base.errors import MotionGraphsError, RequestError, concerning
from ..base.pool import Pool, Progress
from ..graph.graph_model import Graph
from ..library.library_model import Library
from ..pipeline import make_take
from ..request import Request
from ..search.repertoire import Repertoire, repertoire_of
from ..search.walk import Walk
from .lanes import WIDEST
from .lockstep import performing, seconds_in_lockstep
from .tracks import Track, meetings, passing_near
from .walkers import Member, Plan, Walker

# Metres between hips.
PERSONAL_SPACE = 0.5  # any nearer, and shoulders touch
GOOD_TAKE = 0.53  # a character's hips are not quite where the library's are
GOOD_PLAN = 0.58
AIMS = (0.65, 0.68, 0.62, 0.72, 0.6, 0.66)  # round by round: another aim finds another way
PATIENT_FROM = 2  # rounds of plans, before anyone stops to wait
WORTH_A_WAIT = 0.5  # of the shortfall: a wait that leaves more only looks odd
NARROW = 1.25  # metres aside, which is tried before the widest
TRIES = 6  # for each member that is in step with another
ASTRAY = 0.5  # metres: a take that waits, but then strays further off its path, is rejected
# In a large crowd some will always fall into step, and only the worst are worth the time.
STEP_RETAKES, FEWEST_STEP_RETAKES = 40, 5  # less one for each member


@dataclass(frozen=True, eq=False)
class Placed:
    """A member's walk. `make_take` finishes it on the member's own character and ground."""

    request: Request
    walk: Walk
    track: Track
    met: bool


class _Faults(NamedTuple):
    """What is wrong with a take, most serious first, so that the lesser tuple is the better."""

    near: float
    unmet: bool
    waited: int
    lockstep: float


Crowd = tuple[Placed, ...]  # in the members' order


@dataclass(frozen=True, eq=False)
class CrowdJob:
    """The placing of a crowd, which a worker process can run."""

    library: Library
    graph: Graph
    members: tuple[Member, ...]
    others: tuple[Track, ...]  # baked already, and staying as they are

    VERB: ClassVar[str] = "bake"
    FAILURE: ClassVar[type[MotionGraphsError]] = RequestError

    def processes(self) -> int:
        return 1  # each member waits for the one before

    def run(self, pool: Pool, progress: Progress) -> Crowd:
        repertoire, walkers = repertoire_of(self.library, self.graph), []
        repertoire = repertoire.with_footwork if self.members[0].request.polish else repertoire
        for member, turn in zip(self.members, _turns(self.members), strict=True):
            with concerning(f'"{member.name}"'):
                walkers.append(Walker.of(repertoire, member, turn))
        tracks = [*(walker.intention() for walker in walkers), *self.others]
        plans = _agree(walkers, tracks, progress)
        placement, total = _Placement(repertoire, walkers, tracks, []), len(walkers)
        for index, walker in enumerate(walkers):
            progress(0.25 + 0.55 * index / total, f"Walking {index + 1} of {total}")
            with concerning(f'"{walker.member.name}"'):
                placement.add(plans[index])
        placement.make_room(progress)
        placement.break_lockstep(progress)
        return tuple(placement.placed)


@dataclass(frozen=True, eq=False)
class _Placement:
    """The takes so far. Each list is in the members' order, and `tracks` ends with the others'."""

    repertoire: Repertoire
    walkers: list[Walker]
    tracks: list[Track]
    placed: list[Placed]

    def add(self, plan: Plan) -> None:
        index = len(self.placed)
        walker, rest = self.walkers[index], _without(self.tracks, index)
        if _shortfall(walker, plan.track, rest, GOOD_TAKE):
            plan = _plan(walker, rest, AIMS[0], plan.patient)
        self.placed.append(_first_take(self.repertoire, walker, plan))
        self.tracks[index] = self.placed[index].track

    def make_room(self, progress: Progress) -> None:
        for number, aim in enumerate(AIMS, 1):
            progress(0.8 + 0.1 * number / len(AIMS), "Making room")
            improved = False
            for index, walker in reversed(list(enumerate(self.walkers))):
                own, rest = self.placed[index], _without(self.tracks, index)
                # Whoever it waits for may have made other plans since.
                if _waited(own.request) or _shortfall(walker, own.track, rest, GOOD_TAKE):
                    improved |= self._retake(index, walker, aim, number)
            if not improved and number >= len(AIMS) / 2:
                break

    def break_lockstep(self, progress: Progress) -> None:
        """Retakes members that move in step, worst first, with another seed, pace and delay."""

        def lockstep(index: int) -> float:
            return seconds_in_lockstep(self.tracks[index], _without(self.tracks, index))

        total = len(self.placed)
        tries, retakes = np.zeros(total, int), max(STEP_RETAKES - total, FEWEST_STEP_RETAKES)
        known = np.array([lockstep(index) for index in range(total)])
        while tries.sum() < retakes and (worst := known / (1 + tries) * (tries < TRIES)).any():
            progress(0.9 + 0.1 * tries.sum() / retakes, "Breaking step")
            index = int(worst.argmax())
            if lockstep(index) == known[index]:  # else the other has changed meanwhile
                tries[index] += 1
                member, number = self.walkers[index].member, len(AIMS) + int(tries[index])
                turn = np.random.default_rng([member.request.seed, number]).random()
                self._retake(
                    index, Walker.of(self.repertoire, member, turn, number), AIMS[0], number
                )
            known[index] = lockstep(index)

    def _retake(self, index: int, walker: Walker, aim: float, number: int) -> bool:
        """Tries another take for a member, and keeps it if it is better. Returns whether so."""
        own, rest = self.placed[index], _without(self.tracks, index)
        faults = _faults(walker, own, rest)
        plan = _plan(walker, rest, aim, patient=bool(faults.near or faults.waited))
        if _shortfall(walker, plan.track, rest, GOOD_TAKE) > faults.near:
            return False
        only_waits = faults.waited and not (faults.near or faults.unmet or faults.lockstep)
        if only_waits and _waited(plan.request) >= faults.waited:
            return False
        try:
            again = _try_plan(self.repertoire, walker, plan, number)
        except RequestError:
            return False
        if better := _faults(walker, again, rest) < faults:
            self.placed[index], self.tracks[index] = again, again.track
        return better


def _turns(members: Sequence[Member]) -> list[float]:
    """How late each member sets off: evenly from 0 to 1, in an order that the seeds decide."""
    draws = np.array([np.random.default_rng([m.request.seed, 0, 1]).random() for m in members])
    return ((draws.argsort().argsort() + draws.min()) / len(members)).tolist()


def _agree(walkers: list[Walker], tracks: list[Track], progress: Progress) -> dict[int, Plan]:
    """Plans each member in turn, and again while it is too near another. Updates the tracks."""
    plans: dict[int, Plan] = {}
    for number, aim in enumerate(AIMS[:4]):
        for index, walker in enumerate(walkers):
            progress(0.25 * len(plans) / len(walkers), "Giving way")
            rest = _without(tracks, index)
            if index not in plans or _shortfall(walker, tracks[index], rest, GOOD_PLAN):
                plans[index] = _plan(walker, rest, aim, patient=number >= PATIENT_FROM)
                tracks[index] = plans[index].track
    return plans


def _plan(walker: Walker, others: list[Track], aim: float, patient: bool = False) -> Plan:
    """A plan that keeps clear: by a narrow detour, else a wide one, else if patient a wait."""
    tried = []
    for waits in False, True:
        for reach in NARROW, WIDEST:
            plan = walker.plan(others, aim, reach, waits)
            if not (short := _shortfall(walker, plan.track, others, GOOD_PLAN)):
                return plan
        tried.append((short / (WORTH_A_WAIT if waits else 1), plan))
        if not (patient and _shortfall(walker, plan.track, others, GOOD_TAKE)):
            break
    return min(tried, key=lambda pair: pair[0])[1]


def _try_plan(repertoire: Repertoire, walker: Walker, plan: Plan, number: int) -> Placed:
    """Searches for a walk that follows the plan. Another `number` gives another walk."""
    library, request = repertoire.library, replace(plan.request, seed=plan.request.seed + number)
    take = make_take(*repertoire.source, request)
    waits, report = any(waypoint.wait for waypoint in request.waypoints), take.report
    if waits and max(report.miss, *report.path_error or ()) > ASTRAY * request.scale:
        raise RequestError("The clips cannot stop and go on there")
    track = walker.track(np.arange(report.frames) / request.fps, take.motion.hips)
    return Placed(request, take.context.walk, performing(track, library, report), report.met)


def _first_take(repertoire: Repertoire, walker: Walker, plan: Plan) -> Placed:
    """Where the clips cannot serve the plan, the path as drawn is better than no crowd."""
    try:
        return _try_plan(repertoire, walker, plan, 0)
    except RequestError:
        return _try_plan(repertoire, walker, Plan(walker.member.request, plan.track), 0)


def _faults(walker: Walker, placed: Placed, others: list[Track]) -> _Faults:
    near = _shortfall(walker, placed.track, others, GOOD_TAKE)
    unmet, lockstep = not placed.met, seconds_in_lockstep(placed.track, others)
    return _Faults(near, unmet, _waited(placed.request), lockstep)


def _waited(request: Request) -> int:
    """How long it waits on the way, in whole seconds: to save less is not worth another take."""
    return math.ceil(sum(waypoint.wait for waypoint in request.waypoints))


def _shortfall(walker: Walker, track: Track, others: list[Track], wanted: float) -> float:
    """By how much it comes too near the others, in all. Where they start cannot be helped."""
    request, total = walker.member.request, 0.0
    near = passing_near(track.places, others, wanted * request.scale + track.bulk + track.length)
    for meeting in meetings(track, near, request.fps):
        if meeting.gap < wanted * request.scale:
            apart = abs(np.subtract(*(t.at(np.zeros(1))[0] for t in (track, meeting.other))))
            if apart >= PERSONAL_SPACE * request.scale:
                total += max(min(wanted * request.scale, 0.99 * apart) - meeting.gap, 0)
    return total


def _without(tracks: list[Track], index: int) -> list[Track]:
    return [*tracks[:index], *tracks[index + 1 :]]
