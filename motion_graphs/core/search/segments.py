"""Each visit, with the motion that serves it: its style, its pace, and how it must end."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.errors import RequestError
from ..graph.graph_model import RATE
from ..request import Request
from .itinerary import WANDER_SECONDS, Itinerary, Visit
from .pacing import Pacing, jogging_pace, natural_pace, pacing_for
from .repertoire import SETTLED, Performance, Repertoire
from .style import Approach, Style
from .tags import asks_for_a_jog

HALT_SECONDS = 0.8  # lost to each stop, and to each start
ALIKE = 4.0  # cost above the closest match to a pose, within which a frame may hand off to it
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

    @property
    def stay(self) -> float:
        """Seconds from arriving to leaving."""
        played = self.performance.last - self.performance.first if self.performance else 0
        return (played + round(self.visit.wait * RATE)) / RATE


def prepare(repertoire: Repertoire, request: Request, itinerary: Itinerary) -> list[Segment]:
    visits = itinerary.visits
    segments = []
    for visit in visits:
        try:
            style = repertoire.travel(
                visit.tags, request.speed, visit.place is None, request.polish
            )
        except RequestError as cause:
            raise visit.refusal(cause) from None
        halts = bool(visit.wait or visit.perform) or (request.stop and visit is visits[-1])
        speed = request.speed or (jogging_pace(style) if asks_for_a_jog(visit.tags) else 0)
        pacing = pacing_for(style, speed) if request.polish else Pacing()
        pace = natural_pace(style, speed) if pacing.stride != 1 else speed or style.paces[1]
        segments.append(Segment(visit, style, pace, halts, pacing))
    for index, segment in enumerate(segments):
        if segment.visit.perform:
            segments[index] = _performing(repertoire, request, segment, segments[index + 1 :])
    segments[-1] = _with_deadline(request, segments[-1])
    _set_paces(repertoire, request, segments)
    for index, segment in enumerate(segments):
        for shown in (segment.performance, segments[index - 1].performance if index else None):
            if shown is not None:
                segments[index] = segment = replace(
                    segment, style=repertoire.widened(segment.style, shown.frames)
                )
    for index in reversed(range(len(segments))):
        following = segments[index + 1] if index + 1 < len(segments) else None
        segments[index] = _with_ending(repertoire, request, segments[index], following)
    return segments


def _performing(
    repertoire: Repertoire, request: Request, segment: Segment, rest: list[Segment]
) -> Segment:
    after = rest[0].style if rest else None
    if segment.visit.wait or (not rest and request.stop):
        after = repertoire.standing or after
    try:
        found = repertoire.performance(segment.visit.perform, segment.style, after, request.seed)
    except RequestError as cause:
        raise segment.visit.refusal(cause) from None
    return replace(segment, performance=found)


def _with_deadline(request: Request, last: Segment) -> Segment:
    """The whole take's length is the time of its last arrival, less the stay there."""
    seconds = request.seconds or (WANDER_SECONDS if last.visit.place is None else 0)
    if not seconds:
        return last
    visit = last.visit
    if visit.seconds:
        spare = seconds - visit.seconds - last.stay
        if spare < -1 / RATE:
            until = visit.seconds + last.stay
            raise visit.refusal(f"it takes until {until:.1f} s, but the take has {seconds:g} s")
        visit = replace(visit, wait=visit.wait + spare) if spare > 1 / RATE else visit
        return replace(last, visit=visit, halts=last.halts or visit.wait > 0)
    if seconds <= last.stay:
        raise visit.refusal(f"it takes {last.stay:.1f} s there, but the take has {seconds:g} s")
    return replace(last, visit=replace(visit, seconds=seconds - last.stay))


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
    """Where a walk may arrive in order to wait."""
    standing = repertoire.standing
    lasting = np.zeros_like(repertoire.still) if standing is None else standing.inner.endless
    return repertoire.at_rest(lasting, -SETTLED // 2)


def _with_ending(
    repertoire: Repertoire, request: Request, segment: Segment, following: Segment | None
) -> Segment:
    visit, style = segment.visit, segment.style
    ending = leaving = standing = likeness = None
    if following is not None:
        leaving = following.style.homeward
    elif request.after is not None:
        likeness = repertoire.likeness(request.after, 0, request.fps)
        reachable = style.outer.reached_from(style.home) & style.allowed
        ending = reachable & (likeness <= likeness[reachable].min() + ALIKE)
    elif request.stop:
        ending = repertoire.at_rest(style.allowed & style.outer.reached_from(style.home), -SETTLED)
    onward = leaving
    if visit.wait or segment.performance is not None:
        likeness = None
    if visit.wait:
        standing, ending, onward = repertoire.standing, waiting_frames(repertoire), None
        if standing is None:
            raise visit.refusal(NO_STAND.format("wait with", "second or two of standing"))
        if leaving is not None and np.isinf(leaving.cost[standing.home]).all():
            raise visit.refusal(NO_STAND.format("walk on from", "start"))
    if segment.performance is not None:
        ending, onward = np.arange(len(style.wanted)) == segment.performance.first, None
        standing = standing and repertoire.widened(standing, segment.performance.frames)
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
