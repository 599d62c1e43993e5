"""A take for each member of a crowd, clear of all the others.

They first agree on their plans as points, which is cheap: each plans in turn, and those who are
left in each other's way plan again. A take strays a little from its plan, so the same is then
done with the takes, and it is the real hips that count.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ..errors import RequestError
from ..graph.build import Progress
from ..graph.model import Graph
from ..library.model import Library
from ..request import Request
from ..search.repertoire import repertoire_of
from ..skeleton import from_above
from ..take import Take, make_take
from .lanes import WIDEST
from .tracks import Track, meetings
from .walkers import Member, Plan, Walker

# Metres between hips.
PERSONAL_SPACE = 0.5  # any nearer, and shoulders touch
GOOD_TAKE = 0.53  # a character's hips are not quite where the library's are
GOOD_PLAN = 0.58
AIMS = (0.65, 0.68, 0.62, 0.72, 0.6, 0.66)  # round by round: another aim finds another way
NARROW = 1.25  # metres aside, which is tried before the widest


@dataclass(frozen=True, eq=False)
class Placed:
    request: Request  # with the detours and the times
    take: Take
    track: Track


def place(
    library: Library,
    graph: Graph,
    members: Sequence[Member],
    others: Sequence[Track] = (),
    progress: Progress = lambda share, stage: None,
) -> list[Placed]:
    """`others` are baked already, and stay as they are."""
    walkers, total = [], len(members)
    for member in members:
        with concerning(member.name):
            walkers.append(Walker.of(repertoire_of(library, graph), member))
    tracks = [*(walker.intention() for walker in walkers), *others]
    plans = _agree(walkers, tracks, progress)

    placed: list[Placed] = []
    for index, walker in enumerate(walkers):
        progress(0.25 + 0.65 * index / total, f"Walking {index + 1} of {total}")
        plan, rest = plans[index], _without(tracks, index)
        if _shortfall(walker, plan.track, rest, GOOD_TAKE):
            plan = _plan(walker, rest, AIMS[0])
        with concerning(walker.member.name):
            placed.append(_first_take(library, graph, walker, plan))
        tracks[index] = placed[index].track

    for number, aim in enumerate(AIMS, 1):
        progress(0.9 + 0.1 * number / len(AIMS), "Making room")
        improved = False
        for index, walker in reversed(list(enumerate(walkers))):
            rest, rivals = _without(tracks, index), [*placed[:index], *placed[index + 1 :]]
            faults = _faults(walker, placed[index], rest, rivals)
            if not any(faults[:2]):
                continue
            plan = _plan(walker, rest, aim)
            if _shortfall(walker, plan.track, rest, GOOD_TAKE) > faults[0]:
                continue
            try:
                again = _take(library, graph, walker, plan, number)
            except RequestError:
                continue  # it keeps the take that it has
            if _faults(walker, again, rest, rivals) < faults:
                placed[index], tracks[index], improved = again, again.track, True
        if not improved and number >= len(AIMS) / 2:
            break
    return placed


@contextmanager
def concerning(name: str) -> Iterator[None]:
    """A refusal says which of the many curves it is about."""
    try:
        yield
    except RequestError as cause:
        raise RequestError(f'"{name}": {cause}') from None


def _agree(walkers: list[Walker], tracks: list[Track], progress: Progress) -> dict[int, Plan]:
    """Updates the tracks."""
    plans: dict[int, Plan] = {}
    for aim in AIMS[:4]:
        for index, walker in enumerate(walkers):
            progress(0.25 * len(plans) / len(walkers), "Giving way")
            rest = _without(tracks, index)
            if index not in plans or _shortfall(walker, tracks[index], rest, GOOD_PLAN):
                plans[index] = _plan(walker, rest, aim)
                tracks[index] = plans[index].track
    return plans


def _plan(walker: Walker, others: list[Track], aim: float) -> Plan:
    plan = walker.plan(others, aim, NARROW)
    if _shortfall(walker, plan.track, others, GOOD_PLAN):
        return walker.plan(others, aim, WIDEST)
    return plan


def _first_take(library: Library, graph: Graph, walker: Walker, plan: Plan) -> Placed:
    """Where the clips cannot serve the plan, the path as drawn is better than no crowd."""
    try:
        return _take(library, graph, walker, plan, 0)
    except RequestError:
        return _take(library, graph, walker, replace(plan, request=walker.member.request), 0)


def _take(library: Library, graph: Graph, walker: Walker, plan: Plan, number: int) -> Placed:
    request = replace(plan.request, seed=plan.request.seed + number)
    take = make_take(library, graph, request)
    # The times that nobody asked for have no place in the report.
    report, asked = take.report, walker.member.request
    *on_the_way, end = report.arrivals
    if end.late and not asked.seconds:
        on_the_way, end = list(report.arrivals), replace(end, late=0.0, met=True)
    warnings = report.warnings[sum(not arrival.met for arrival in on_the_way) :]
    report = replace(report, arrivals=(end,), warnings=warnings, met=report.met or not warnings)
    hips = from_above(take.motion.heads[:, library.body.hips])
    track = walker.track(np.arange(len(hips)) / request.fps, hips)
    return Placed(request, Take(take.motion, report, stances=take.stances), track)


def _faults(
    walker: Walker, placed: Placed, others: list[Track], rivals: list[Placed]
) -> tuple[float, bool, bool]:
    """The worst first: it comes too near, it has a twin, and it falls short of its request."""
    report = placed.take.report
    twin = any(rival.take.report.pieces == report.pieces for rival in rivals)
    return _shortfall(walker, placed.track, others, GOOD_TAKE), twin, not report.met


def _shortfall(walker: Walker, track: Track, others: list[Track], wanted: float) -> float:
    """By how much it comes too near the others, in all. Where they start cannot be helped."""
    request, total = walker.member.request, 0.0
    for meeting in meetings(track, others, request.fps):
        if meeting.gap < wanted * request.scale:
            apart = abs(np.subtract(*(t.at(np.zeros(1))[0] for t in (track, meeting.other))))
            if apart >= PERSONAL_SPACE * request.scale:
                total += max(min(wanted * request.scale, 0.99 * apart) - meeting.gap, 0)
    return total


def _without(tracks: list[Track], index: int) -> list[Track]:
    return [*tracks[:index], *tracks[index + 1 :]]
