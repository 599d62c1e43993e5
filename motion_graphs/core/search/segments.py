"""Each visit, with the motion that serves it: its style, its pace, and how it must end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.capacity import check_take
from ..base.errors import RequestError
from ..graph.graph_model import RATE
from ..request import Request
from .itinerary import WANDER_SECONDS, Itinerary
from .pacing import Pacing, jogging_pace, natural_pace, pacing_for
from .pose_costs import IntoPose
from .repertoire import ON_THE_SPOT, SETTLED, Performance, Repertoire
from .rows import Row, RowMaker
from .style import Approach, Style
from .tags import asks_for_a_jog
from .visits import Visit

HALT_SECONDS = 0.8  # lost to each stop, and to each start
ALIKE = 4.0  # cost above the closest match to a pose, within which a frame may hand off to it
EXACTING = 4.0  # times that cost, where the hand-off is all that a take is for
RELAYINGS = 3  # a longer wait may part a row of clips, whose blends then take time of their own
NO_STAND = "the graph has no standing that this motion can {}: add a clip with a {} in it"


@dataclass(frozen=True, eq=False)
class Segment:
    visit: Visit
    style: Style
    pace: float  # that its time, or the speed, asks for; else its style's own
    halts: bool  # arrives at a standstill
    pacing: Pacing
    performance: Performance | None = None
    standing: Style | None = None  # for its wait
    ending: Flags | None = None
    onward: Approach | None = None  # to what follows the arrival
    leaving: Approach | None = None  # to what follows the wait
    likeness: Floats | None = None  # cost of each frame's difference from the take's next action
    row: Row | None = None  # of placed clips, that begins here
    placed: int = 0  # frames that it has of a row
    lead: float = 0.0  # seconds of those that come before its arrival, as it sits down
    stands: int = 0  # frames of its wait that are stood
    into_pose: IntoPose | None = None  # if it ends in a key pose, and is short
    opening: Floats | None = None  # cost of each frame's difference from a first key pose

    @property
    def idles(self) -> bool:
        """It has nowhere to be, and its motion is plain standing."""
        stands = self.style.paces[1] < ON_THE_SPOT and not self.style.any_posture
        return stands and self.visit.place is None

    @property
    def stay(self) -> float:
        """Seconds from the end of its walk to leaving."""
        played = self.performance.last - self.performance.first if self.performance else 0
        return (played + self.placed + self.stands) / RATE


def prepare(repertoire: Repertoire, request: Request, itinerary: Itinerary) -> list[Segment]:
    visits = list(itinerary.visits)
    for again in range(RELAYINGS):
        segments = _laid(repertoire, request, itinerary, visits)
        times, spare = _deadlines(request, segments, strict=not again)
        if max(map(abs, spare)) <= 1 / RATE:
            break
        visits = [
            replace(visit, wait=max(visit.wait + more, 0))
            for visit, more in zip(visits, spare, strict=True)
        ]
    segments = [
        replace(segment, visit=replace(segment.visit, seconds=seconds))
        for segment, seconds in zip(segments, times, strict=True)
    ]
    _set_paces(repertoire, request, segments)
    check_take(_duration(segments), request.fps, request.bones or len(repertoire.library.weights))
    for index, segment in enumerate(segments):
        for shown in (segment.performance, segments[index - 1].performance if index else None):
            if shown is not None:
                segments[index] = segment = replace(
                    segment, style=repertoire.widened(segment.style, shown.frames)
                )
        posed = segments[index - 1].visit.pose if index else request.opens_on_a_pose
        if posed or segment.visit.pose:
            style = repertoire.widened(segment.style, repertoire.anything.allowed)
            segments[index] = replace(segment, style=style)
    for index in reversed(range(len(segments))):
        following = segments[index + 1] if index + 1 < len(segments) else None
        segments[index] = _with_ending(repertoire, request, segments[index], following)
    return segments


def _duration(segments: list[Segment]) -> float:
    """About how long the take will be. A pace that its clips cannot have is not kept to."""
    seconds = 0.0
    for own in segments:
        slow, _, fast = own.style.paces
        pace = min(max(own.pace * own.pacing.stride, slow / 2), 2 * fast)
        seconds = max(seconds + (own.visit.length / pace if pace else 0), own.visit.seconds)
        seconds += own.stay
    return seconds


def _laid(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, visits: Sequence[Visit]
) -> list[Segment]:
    segments = []
    for visit in visits:
        try:
            style = repertoire.travel(
                visit.tags, request.speed, visit.place is None, request.polish
            )
        except RequestError as cause:
            raise visit.refusal(cause) from None
        halts = (visit.halts or (request.stop and visit is visits[-1])) and not visit.stays
        speed = request.speed or (jogging_pace(style) if asks_for_a_jog(visit.tags) else 0)
        pacing = pacing_for(style, speed) if request.polish else Pacing()
        pace = natural_pace(style, speed) if pacing.stride != 1 else speed or style.paces[1]
        segments.append(Segment(visit, style, pace, halts, pacing, stands=round(visit.wait * RATE)))
    maker = RowMaker(repertoire, request, itinerary, visits, [own.style for own in segments])
    for index in range(len(segments)):
        segment = segments[index]
        row = None if segment.placed else maker.row_at(index)
        if row is None:
            continue
        if found := _performance(repertoire, request, row, segments[index:]):
            segments[index] = replace(segment, performance=found)
            continue
        for at, act in enumerate(row.acts):
            own = segments[index + at]
            own = replace(own, placed=row.frames(at), lead=row.lead(at) / RATE)
            segments[index + at] = replace(own, stands=own.stands * (not act.waits))
        walks_in = row.lead_in is not None and row.lead_in.flows_out
        segments[index] = replace(segments[index], row=row, halts=segment.halts and not walks_in)
    return segments


def _performance(
    repertoire: Repertoire, request: Request, row: Row, segments: list[Segment]
) -> Performance | None:
    """The graph's own way through a clip that is alone at its waypoint, which needs no stop."""
    (segment, *rest), act = segments, row.acts[0]
    visit = segment.visit
    if act.waits or visit.stays or (rest and rest[0].visit.stays):
        return None
    after = rest[0].style if rest else None
    if visit.wait or (not rest and request.stop):
        after = repertoire.standing or after
    return repertoire.performance(visit.perform, segment.style, after, request.seed)


def _deadlines(
    request: Request, segments: list[Segment], strict: bool
) -> tuple[list[float], list[float]]:
    """For each visit, when its walk must end, and the seconds to add to its wait.

    A time that follows on at a waypoint, as the take's end does, is counted back to the walk
    there. If that has a time already, the wait before it takes up the difference.
    """
    wanders = segments[-1].visit.place is None and not request.direct
    whole = request.seconds or WANDER_SECONDS * wanders
    times, spare = [0.0] * len(segments), [0.0] * len(segments)
    walked, since, begun = 0, 0.0, segments[0].visit.stays
    for index, segment in enumerate([*segments, None]):
        visit = (segment or segments[-1]).visit
        if segment and not visit.stays:
            walked, since, begun = index, 0.0, False
        due = visit.seconds if segment else whole
        until = since + (segment.lead if segment else 0)
        limit = f"its time is {due:g} s" if segment else f"the take has {due:g} s"
        if due and index and (times[walked] or begun):
            spare[index - 1] = due - times[walked] - until
            if strict and spare[index - 1] < -1 / RATE:
                raise visit.refusal(f"it takes until {times[walked] + until:.1f} s, but {limit}")
            since += spare[index - 1]
        elif due and not begun:
            if due <= until:
                raise visit.refusal(f"it takes {until:.1f} s there, but {limit}")
            times[walked] = due - until
        since += segment.stay if segment else 0
    return times, spare


def _set_paces(repertoire: Repertoire, request: Request, segments: list[Segment]) -> None:
    """Scales the paces of all the legs before each timed mark by one factor, to meet it."""
    first, left_at = 0, 0.0
    for last, timed in enumerate(segments):
        if not timed.visit.seconds or timed.visit.place is None:
            continue
        span = segments[first : last + 1]
        setting_off = segments[first - 1].halts if first else request.start_still
        halts = setting_off + 2 * sum(segment.halts for segment in span) - timed.halts
        budget = timed.visit.seconds - left_at - sum(segment.stay for segment in span[:-1])
        budget = max(budget - HALT_SECONDS * halts, budget / 2, 0.05)
        haste = sum(segment.visit.length / segment.pace for segment in span) / budget
        for index, segment in enumerate(span, first):
            style = repertoire.travel(segment.visit.tags, segment.pace * haste)
            pace = segment.pace * haste
            segments[index] = replace(segment, style=style, pace=pace, pacing=Pacing())
        first, left_at = last + 1, timed.visit.seconds + timed.stay


def waiting_frames(repertoire: Repertoire) -> Flags:
    return repertoire.waiting


def _with_ending(
    repertoire: Repertoire, request: Request, segment: Segment, following: Segment | None
) -> Segment:
    visit, style = segment.visit, segment.style
    ending = leaving = standing = likeness = None
    if following is not None:
        leaving = following.style.homeward
    elif request.after is not None:
        likeness = repertoire.likeness(request.after, 0, request.fps)
        likeness *= EXACTING if request.direct else 1
        reachable = style.outer.reached_from(style.home) & style.allowed
        ending = reachable & (likeness <= likeness[reachable].min() + ALIKE)
    elif request.stop:
        ending = repertoire.at_rest(style.allowed & style.outer.reached_from(style.home), -SETTLED)
    onward = leaving
    if segment.stay:
        likeness = None
    if segment.stands:
        standing, ending, onward = repertoire.standing, waiting_frames(repertoire), None
        if standing is None:
            raise visit.refusal(NO_STAND.format("wait with", "second or two of standing"))
        if leaving is not None and np.isinf(leaving.cost[standing.home]).all():
            raise visit.refusal(NO_STAND.format("walk on from", "start"))
    if segment.performance is not None:
        ending, onward = np.arange(len(style.wanted)) == segment.performance.first, None
        standing = standing and repertoire.widened(standing, segment.performance.frames)
    if segment.row is not None:
        ending, onward = segment.row.ending, None
    if visit.stays:
        ending = onward = None
    if ending is not None and np.isinf(style.approach(ending).cost[style.home]).all():
        raise visit.refusal(NO_STAND.format("come to", "stop"))
    if onward is not None and np.isinf(onward.cost[style.home]).all():
        assert following is not None
        raise following.visit.refusal(
            f'nothing leads into the motion tagged "{following.visit.tags}"'
        )
    return replace(
        segment, standing=standing, ending=ending, onward=onward, leaving=leaving, likeness=likeness
    )
