"""Fits an earlier take to today's request: its start, which leg is which, and the times to hold."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from ..graph.graph_model import RATE
from ..request import Request
from .itinerary import Itinerary
from .pacing import QUICKEST_WALK
from .precedent import EarlierLeg, Precedent
from .repertoire import WALK_UP_TO, Repertoire
from .segments import ALIKE, HALT_SECONDS, Segment, prepare
from .starts import states_on
from .states import States
from .walk import Walk
from .walk_record import LegRecord

# The bounds of a kept leg's time over its capture's. They leave a note of 5% beyond a search's own.
KEPT_STRETCH = 1 / QUICKEST_WALK, 1.25
SAME_PLACE, SAME_FACING = 0.02, 0.02  # metres, and radians
BRUSHING = 0.08  # metres inside the clearance, that polish pushes an unchanged walk out of
ANOTHER_START = 3.0  # cost of beginning on another frame
ROOM_TO_RUN, FLAT_OUT = 6.0, 0.6  # metres that a run needs, and its mean pace over its fastest
ANOTHER_WAY = 0.15  # the share by which a way round obstacles may change
SETTING_OFF = 2.0  # seconds to turn and start from a stand, at worst
ABOUT = 1.2  # times their earlier pace, which the legs after a held time can be relied on for
HURRIED = 1.12  # times its earlier pace, from which a leg before a time is searched afresh


def with_start(
    precedent: Precedent, request: Request, itinerary: Itinerary, starts: States
) -> States:
    """The starts, of which the earlier walk's is the cheapest if it still suits the request."""
    frame, still = precedent.first_frame, precedent.repertoire.still
    own = starts.frame == frame
    if request.before is not None:
        own &= starts.cost <= starts.cost.min() + ALIKE
    elif frame < 0 or request.start_still != precedent.record.start_still:
        return starts
    elif not own.any():
        # One that a fresh walk would not begin like is there only to be played again.
        cost = np.array([0 if still[frame] == still[starts.frame[0]] else np.inf])
        added = states_on(precedent.repertoire, request, itinerary, np.array([frame]), cost)
        starts, own = States.joined([starts, added]), np.r_[own, True]
    return replace(starts, cost=starts.cost + ANOTHER_START * ~own)


def with_anchor(precedent: Precedent, anchors: list[int]) -> list[int]:
    """The frames to try a loop from, with the earlier walk's own if it still suits."""
    frame, still = precedent.first_frame, precedent.repertoire.still
    suits = frame >= 0 and still[frame] == still[anchors[0]] and frame not in anchors
    return [frame, *anchors] if suits else anchors


def matched(precedent: Precedent, segments: Sequence[Segment]) -> list[EarlierLeg | None]:
    """For each segment, the leg that went to the same mark, or to one in its place."""
    legs, found = precedent.record.legs, dict[int, LegRecord]()
    names = [leg.name for leg in legs], [segment.visit.name for segment in segments]
    for _, old, old_end, new, new_end in SequenceMatcher(None, *names, False).get_opcodes():
        found |= zip(range(new, new_end), legs[old:old_end], strict=False)
    earlier: list[EarlierLeg | None] = [None] * len(segments)
    for index in reversed(range(len(segments))):
        if index in found:
            if _same_way_round(found[index], segments[index]):
                earlier[index] = EarlierLeg(precedent, found[index])
        elif index + 1 < len(segments) and (following := earlier[index + 1]):
            earlier[index] = replace(following, whole=False)  # a new mark on the way there
    for span in _timed_spans(segments):
        # These share one retiming. Any that kept to an old pace would leave it all to the last.
        own = [leg.record for index in span if (leg := earlier[index]) and leg.whole]
        ticks = max(sum((leg.spare or leg).last - leg.first for leg in own), 1)
        stretch = _budget(segments, span) * RATE / ticks if len(own) == len(span) else 1
        for index in span[:-1]:
            was = leg.record.pace if (leg := earlier[index]) else 0
            hurried = was and segments[index].pace > HURRIED * was
            if hurried or not KEPT_STRETCH[0] <= stretch <= KEPT_STRETCH[1]:
                earlier[index] = None
    return earlier


def _same_way_round(leg: LegRecord, segment: Segment) -> bool:
    """A detour is not worth keeping once its obstacle has gone."""
    detour = 0.0 if segment.visit.way is None else segment.visit.length
    return not leg.detour or abs(detour / leg.detour - 1) <= ANOTHER_WAY


def _held_times(
    precedent: Precedent, request: Request, itinerary: Itinerary, segments: Sequence[Segment]
) -> dict[int, float]:
    """The times to give the visits before the first change, which a later time would move."""
    if request.seconds != precedent.record.seconds:
        return {}  # a note on the whole take
    legs, held = precedent.record.legs, dict[int, float]()
    same = [_is_same(precedent, *pair, itinerary) for pair in zip(legs, segments, strict=False)]
    changed = [*same, False].index(False)
    for span in _timed_spans(segments):
        for first in reversed(range(span[0] + 1, min(changed, span[-1]) + 1)):
            rest = segments[first : span[-1] + 1]
            seconds = rest[-1].visit.seconds - legs[first - 1].arrived - legs[first - 1].stay
            was = legs[first - 1 : span[-1] + 1]
            if _is_about_as_long(was, rest) or _has_time(precedent.repertoire, was, rest, seconds):
                walked = (i for i in range(span[0], first) if not segments[i].visit.stays)
                held |= {index: legs[index].arrived + segments[index].lead for index in walked}
                break
    return held


def _is_same(precedent: Precedent, leg: LegRecord, segment: Segment, itinerary: Itinerary) -> bool:
    visit, track, room = segment.visit, precedent.record.track, itinerary.room
    if room and track is not None and room.at(track[leg.first : leg.last + 1]).min() < -BRUSHING:
        return False
    return (
        leg.met
        and _same_way_round(leg, segment)
        and (leg.name, leg.tags, leg.halts) == (visit.name, visit.tags, segment.halts)
        and (leg.place is None or abs(leg.place - (visit.place or 0)) < SAME_PLACE)
        and (visit.facing is None or abs((leg.facing or 0) - visit.facing) < SAME_FACING)
        and abs(leg.due - visit.seconds) < 0.5 / RATE
        and (track is None or abs(leg.stay - segment.stay) < 0.5 / RATE)
        and precedent.is_playable(leg.first, leg.last)
    )


def _is_about_as_long(was: Sequence[LegRecord], segments: Sequence[Segment]) -> bool:
    """Whether they have much the same way to go in their time. `was` begins a leg before them."""
    if len(was) != len(segments) + 1 or any(leg.place is None or not leg.met for leg in was):
        return False
    left, stays = was[0].arrived + was[0].stay, sum(own.stay for own in segments[:-1])
    old = np.abs(np.diff([leg.place or 0 for leg in was])).sum()
    new = np.abs(np.diff([was[0].place or 0, *(own.visit.place or 0 for own in segments)])).sum()
    had = sum(leg.arrived - leg.left for leg in was[1:])
    has = segments[-1].visit.seconds - left - stays
    return bool(has > 0 and 1 / ABOUT <= (new + 0.1) * had / ((old + 0.1) * has) <= ABOUT)


def _has_time(
    repertoire: Repertoire, was: Sequence[LegRecord], segments: Sequence[Segment], seconds: float
) -> bool:
    """Whether these legs can be relied on to take so long, with no help from those before.

    Only the last leg knows its time, and can press on to meet it.
    """
    last, metres = segments[-1], sum(segment.visit.length for segment in segments)
    seconds -= sum(own.stay + 2 * HALT_SECONDS * own.halts for own in segments[:-1])
    seconds -= HALT_SECONDS * last.halts + SETTING_OFF * was[0].halts
    walking = repertoire.travel(last.visit.tags).paces
    fastest = WALK_UP_TO * max(was[-1].pace, walking[2 if len(segments) == 1 else 1])
    if len(segments) == 1 and metres > ROOM_TO_RUN:
        fastest = max(fastest, FLAT_OUT * repertoire.travel(last.visit.tags, 99).paces[2])
    can_stand = repertoire.can_idle and last.performance is None
    return metres <= fastest * seconds and (can_stand or metres >= walking[0] * seconds)


def prepare_as_before(
    precedent: Precedent | None, repertoire: Repertoire, request: Request, itinerary: Itinerary
) -> tuple[list[Segment], dict[int, float]]:
    """The segments with their held times, if any, and those times by index."""
    segments = prepare(repertoire, request, itinerary)
    held = _held_times(precedent, request, itinerary, segments) if precedent else {}
    if not held:
        return segments, held
    visits = [replace(v, seconds=held.get(i, v.seconds)) for i, v in enumerate(itinerary.visits)]
    return prepare(repertoire, request, replace(itinerary, visits=tuple(visits))), held


def released(walk: Walk, held: dict[int, float]) -> Walk:
    """Without the held times, which nobody asked for, and which are no fault to miss."""
    visit = np.cumsum([mark.arrival for mark in walk.marks]) - 1
    marks = (
        replace(mark, due=0.0, needs=0.0) if index in held else mark
        for index, mark in zip(visit.tolist(), walk.marks, strict=True)
    )
    return replace(walk, marks=tuple(marks))


def _timed_spans(segments: Sequence[Segment]) -> list[range]:
    """The runs of segments that each end in one with a time."""
    lasts = [
        i for i, own in enumerate(segments) if own.visit.seconds and own.visit.place is not None
    ]
    return [range(before + 1, last + 1) for before, last in zip([-1, *lasts], lasts, strict=False)]


def _budget(segments: Sequence[Segment], span: range) -> float:
    """Seconds that a span has for travel."""
    before = segments[span[0] - 1]
    left = before.visit.seconds + before.stay if span[0] else 0.0
    return segments[span[-1]].visit.seconds - left - sum(segments[i].stay for i in span[:-1])
