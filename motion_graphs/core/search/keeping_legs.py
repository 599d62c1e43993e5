"""A rebake's first choice of leg: the earlier take's, if retiming and warping absorb the note."""

from dataclasses import replace

import numpy as np

from ..graph.graph_model import RATE
from .beam import Outcome
from .leg import Leg, Solution
from .pacing import STRIDES, Pacing
from .precedent import EarlierLeg
from .problem import SearchProblem
from .rebaking import BRUSHING, KEPT_STRETCH
from .retracing import GivenBends, Retraced, bare, bends_of, play_again, retrace
from .states import STEP, States, moves_of
from .timing import cruising_pace
from .walk_record import LegRecord, tagged_share

KEPT_STRIDE = 0.85, 1.12  # of what the speed alone would give it
MOST_MISS, MOST_OFF_FACING = 0.04, np.radians(8)  # more than the earlier take left to polish
MOST_TURN = np.radians(50)  # added to a leg, to either side
MOST_MEAN_BEND = 0.45  # radians a second: note upon note must not wind a straight clip up
MOST_STEPS_SHIFT, MOST_STEPS_TURN = 0.2, np.radians(25)  # added, in the time that they had
ON_PATH, PULLED_IN = 0.15, 0.04  # metres aside: that polish draws in, or beyond the earlier take
LEAST_TAGGED = 0.7  # of the share that its tags asked for, before clips were tagged anew
ANOTHER_PACE = 1.25  # times, with neither a time nor a speed to go by
WAIT_STRETCH = 1.5  # times slower or quicker, at which standing looks the same
AT_REST = 0.15  # m/s
ENDS_WITHIN = 4  # ticks by which a report may misplace an arrival


def as_before(leg: Leg) -> Solution | None:
    earlier = leg.earlier
    if earlier is None or not earlier.whole or not _still_asked_for(leg, earlier):
        return None
    last = _last_tick(leg, earlier)
    found = None if last is None else retrace(leg, earlier.precedent, earlier.record, last)
    if found is None or not (_is_natural(leg, earlier, found) and _is_clear(leg, earlier, found)):
        return None
    *before, (outcome, _, steps) = found.parts
    problem = replace(leg.problem(GivenBends(np.zeros(0)), 0), stride=found.stride)
    if not np.isfinite(problem.left_to_do(outcome.ends.frame, outcome.ends.free)).all():
        return None
    kept = Solution(problem, outcome, earlier=tuple(before), steps=steps, on_time=True)
    return _paced(leg, earlier, kept, found.stride)


def wait_as_before(leg: Leg, problem: SearchProblem, early: bool) -> Outcome | None:
    """The earlier take's wait, or its standing after an `early` arrival, in the problem's time."""
    stand = leg.earlier and (leg.earlier.record.spare if early else leg.earlier.record.wait)
    if not (leg.earlier and stand and leg.earlier.precedent.is_playable(stand.first, stand.last)):
        return None
    outcome = play_again(leg.earlier.precedent, bare(problem), leg.states, stand.first, stand.last)
    if outcome is None:
        return None
    ends, began = outcome.ends, outcome.history[0].clock
    most = WAIT_STRETCH if leg.request.polish else 1
    fits = 1 / most <= (ends.clock - began)[0] / problem.frames <= most
    ends.clock = began + problem.frames
    return (
        outcome if fits and np.isfinite(problem.left_to_do(ends.frame, ends.free)).all() else None
    )


def _still_asked_for(leg: Leg, earlier: EarlierLeg) -> bool:
    record, precedent, segment = earlier.record, earlier.precedent, leg.segment
    visit, frames = segment.visit, precedent.frames(np.arange(record.first, record.last + 1))
    unpaced = record.pace and not (leg.seconds or segment.pacing.speed)
    return (
        record.met
        and record.last > record.first
        and (record.tags, record.halts) == (visit.tags, segment.halts)
        and (record.spare is None or leg.is_timed)
        and precedent.is_playable(record.first, record.last)
        and tagged_share(leg.repertoire, visit.tags, frames) >= LEAST_TAGGED * record.tagged
        and (not unpaced or 1 / ANOTHER_PACE <= segment.pace / record.pace <= ANOTHER_PACE)
    )


def _last_tick(leg: Leg, earlier: EarlierLeg) -> int | None:
    """Its own, or else the nearest on which it ends as it now must."""
    record, segment = earlier.record, leg.segment
    only_stands = record.steps and record.steps[-1].last == record.last and not segment.performance
    closes_loop = leg.request.loop and leg.then is None
    if closes_loop and leg.first_frame != earlier.precedent.first_frame:
        return None
    hands_off = segment.likeness is not None
    if segment.ending is None or closes_loop or ((only_stands or record.spare) and not hands_off):
        return record.last
    ticks = record.last + np.array(sorted(range(-ENDS_WITHIN, ENDS_WITHIN + 1), key=abs))
    frames = earlier.precedent.frames(ticks)
    ticks = ticks[(frames >= 0) & segment.ending[frames] & (ticks > record.first)]
    if len(ticks):
        return int(ticks[0])
    # The first release stopped on stands that a search now passes over.
    only_halts = segment.halts and not (segment.performance or segment.row or hands_off)
    frame, graph = earlier.precedent.frames(np.array([record.last]))[0], leg.repertoire.graph
    was_a_stop = earlier.precedent.record.bends is None and graph.frames.pace[frame] < AT_REST
    return record.last if only_halts and was_a_stop else None


def _is_natural(leg: Leg, earlier: EarlierLeg, found: Retraced) -> bool:
    record, own = earlier.record, leg.segment.pacing.stride
    least = max(STRIDES[0], KEPT_STRIDE[0] * min(own, 1))
    strides = min(least, record.pacing.stride), max(KEPT_STRIDE[1], own, record.pacing.stride)
    if not strides[0] <= found.stride <= strides[1]:
        return False
    steps = [span.steps for span in found.spans if span.steps]
    for old, new in zip(record.steps, steps, strict=True):
        if (
            abs(new.shift - old.shift) > MOST_STEPS_SHIFT
            or abs(new.turn - old.turn) > MOST_STEPS_TURN
        ):
            return False
    known = earlier.precedent.record.bends
    bends = np.concatenate([bends_of(part.outcome) for part in found.parts])
    was = np.zeros(0) if known is None else known[record.first + 1 : record.last + 1]
    seconds = (record.last - record.first) / RATE
    return bool(
        found.miss <= MOST_MISS
        and found.off_facing <= MOST_OFF_FACING + (known is None) * MOST_STEPS_TURN
        and (known is None or abs(bends.sum() - was.sum()) <= MOST_TURN)
        and np.abs(bends).sum() <= max(MOST_MEAN_BEND * seconds, np.abs(was).sum() + 0.02)
    )


def _is_clear(leg: Leg, earlier: EarlierLeg, found: Retraced) -> bool:
    """Whether it keeps to the path, and clear of the obstacles."""
    states = States.joined([states for part in found.parts for states in part.outcome.history])
    line = states.place - states.turn * moves_of(leg.repertoire.graph).sway[states.frame]
    path, room, record = leg.itinerary.path, leg.itinerary.room, earlier.record
    if path is not None:
        most = max(ON_PATH + leg.request.tolerance / 4, record.strayed + PULLED_IN)
        return bool(np.abs(line - path.at(states.progress)[0]).max() <= most)
    return room is None or bool(room.at(line).min() >= -BRUSHING)


def _paced(leg: Leg, earlier: EarlierLeg, kept: Solution, stride: float) -> Solution | None:
    """With the retiming that its time or its speed asks for, unless that would be too much."""
    assert kept.outcome is not None
    record, speed, polish = earlier.record, leg.segment.pacing.speed, leg.request.polish
    own, (least, most) = max(kept.frames, 1) / RATE, KEPT_STRETCH
    most = max(most, leg.segment.pacing.stretch[1] * most / Pacing().stretch[1]) if speed else most
    pacing = Pacing(speed, stride, (least, most))
    frames = earlier.precedent.frames(np.arange(record.first, record.last + 1))
    for_speed = speed and cruising_pace(leg.repertoire.graph, frames) * stride / speed
    if leg.seconds:
        wanders = leg.segment.visit.place is None
        seconds = leg.segment.visit.seconds if wanders else leg.seconds
        spare = _spare(record, seconds, own, pacing) if record.spare else 0
        stretch = (seconds - spare / RATE) / own
        fits = least <= stretch <= most if polish else abs(seconds * RATE - spare - kept.frames) < 1
        if wanders and for_speed and (speed, seconds) != (record.pacing.speed, record.due):
            fits &= abs(stretch / for_speed - 1) < STEP / RATE / seconds
        return replace(kept, spare=spare, pacing=pacing) if fits else None
    if speed and abs(speed - record.pacing.speed) < 1e-6:
        return replace(kept, pacing=replace(pacing, stretch=record.pacing.stretch))
    if for_speed and not least <= for_speed <= most:
        return None
    return replace(kept, pacing=pacing) if polish or not leg.request.speed else kept


def _spare(record: LegRecord, seconds: float, own: float, pacing: Pacing) -> int:
    """Frames to stand on the mark: the same share of the time, as far as the walk can stretch."""
    assert record.spare is not None
    was = own * (record.arrived - record.left) * RATE / (record.last - record.first)
    walks = np.clip(seconds * was / (was + record.spare.seconds), *np.multiply(pacing.stretch, own))
    return max(int(np.ceil((seconds - walks) * RATE - 0.01)), 0)
