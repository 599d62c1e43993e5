"""The ways to walk one segment, tried in order until one meets it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..graph.graph_model import RATE, Gait
from . import step_moves
from .beam import Beam
from .choose_guide import turn_radius
from .guides import ForAWhile, ToMark
from .leg import NARROW, SHORT_MOVE, Leg, Solution
from .posed_legs import between_poses
from .segments import waiting_frames

WIDEST = Beam(1200, 0.1)
LONG = 20.0  # metres: a longer leg is not worth a slow second search
WIDER = 1.6  # times the usual room to turn in
HURRIED = 0.7  # of their own time, in which made steps can be taken

# Given the best so far, which falls short: a better one, or None if it has none or does not apply.
Attempt = Callable[[Leg, Solution | None], Solution | None]


def own_steps(leg: Leg, best: Solution | None) -> Solution | None:
    """To a near mark, by a side step, a back step or a turn on the spot that was captured."""
    move = None if leg.seconds or _has_way_in(leg) else step_moves.all_the_way(leg)
    problem = move and step_moves.captured(leg, move)
    found = leg.solved(problem, NARROW) if problem else None
    return found if found and found.met else None


def made_steps(leg: Leg, best: Solution | None) -> Solution | None:
    """To a near mark, by made steps."""
    move, left = step_moves.all_the_way(leg), round(leg.seconds * RATE) - int(leg.states.clock[0])
    if move and leg.seconds and not _has_way_in(leg):
        move = replace(move, frames=left) if HURRIED < left / move.frames < 1 / HURRIED else None
    return _after_steps(leg, step_moves.made(leg, move)) if move else None


def pivots(leg: Leg, best: Solution | None) -> Solution | None:
    """A walk, with made steps to face the way before it, or to face as asked after it."""
    opening, closing = step_moves.set_off(leg), step_moves.on_arrival(leg)
    if not (opening or closing):
        return None
    walk, found = leg, step_moves.made(leg, opening) if opening else None
    if found:
        if not found.outcome:
            return None
        walk = replace(leg, states=found.outcome.ends)
    if closing:
        seconds = leg.seconds and max(leg.seconds - closing.frames / RATE, 1 / RATE)
        visit, ready = replace(leg.segment.visit, facing=None), waiting_frames(leg.repertoire)
        halt = replace(leg.segment, visit=visit, ending=ready, onward=None, likeness=None)
        walk = replace(walk, segment=halt, seconds=seconds)
    walked = solve(walk, WALKS)
    if not (walked.met and walked.outcome):
        return None
    found = found.then(walked) if found else walked
    if closing is None:
        return found
    turned = step_moves.made(replace(leg, states=walked.outcome.ends), closing)
    return _after_steps(leg, found.then(turned))


def _has_way_in(leg: Leg) -> bool:
    """Whether it ends on a performance, a hand-off or a loop's first frame, and not any stand."""
    segment, closes_loop = leg.segment, leg.request.loop and leg.then is None
    return bool(segment.performance or segment.likeness is not None or closes_loop)


def _after_steps(leg: Leg, found: Solution) -> Solution | None:
    if found.outcome and _has_way_in(leg):
        found = found.then(solve(replace(leg, states=found.outcome.ends), WALKS))
    return replace(found, on_time=bool(leg.seconds)) if found.met else None


def as_asked(leg: Leg, best: Solution | None) -> Solution:
    """The cheaper of the plain way, and one that ends with a captured turn on the spot."""
    plain, segment, visit = leg.plain(), leg.segment, leg.segment.visit
    problems, gap = [plain], leg.gap
    if visit.place is not None and leg.is_free and segment.halts and visit.way is None:
        spins, swings_wide = Gait.STAND | Gait.TURN, plain.length > abs(gap) + 1.5
        can_spin = (segment.style.graph.frames.gaits[segment.style.allowed] & spins == spins).any()
        if swings_wide and visit.facing is not None and can_spin:
            guide = ToMark(visit.place, turn_radius(plain.pace), visit.facing)
            problems.append(leg.problem(guide, visit.length))
    return _cheapest(best, *map(leg.solved, problems))


def wider_turn(leg: Leg, best: Solution | None) -> Solution | None:
    if not leg.is_free or leg.segment.visit.facing is None:
        return None
    return _cheapest(best, leg.solved(leg.toward(leg.segment.visit, leg.then, WIDER)))


def place_alone(leg: Leg, best: Solution | None) -> Solution | None:
    """Straight for the mark, whatever its facing and wherever the next one is."""
    if not leg.is_free or (leg.segment.visit.facing is None and leg.then is None):
        return None
    aim = replace(leg.segment.visit, facing=None)
    return _cheapest(best, leg.solved(leg.toward(aim, must_face=False)))


def come_round(leg: Leg, best: Solution | None) -> Solution | None:
    """The mark lies inside the tightest turn: go past it, and come back in a wide one."""
    near = leg.is_free and 0 < abs(leg.gap) < SHORT_MOVE
    if not near or leg.segment.visit.facing is not None or leg.seconds:
        return None
    aim = replace(leg.segment.visit, facing=-leg.start.course)
    return _cheapest(best, leg.solved(leg.toward(aim, width=WIDER)))


def wider_beam(leg: Leg, best: Solution | None) -> Solution | None:
    problem = leg.plain()
    if best and best.outcome and (problem.length >= LONG or leg.is_hopeless(problem.length)):
        return None
    return _cheapest(best, leg.solved(problem, WIDEST))


def arrive_early(leg: Leg, best: Solution | None) -> Solution | None:
    """Walk there slowly, and stand until it is time. Tried first, it needs much time to spare."""
    segment, repertoire = leg.segment, leg.repertoire
    slowest, usual, _ = segment.style.paces
    far_too_slow = segment.pace < 0.8 * slowest
    applies = far_too_slow if best is None else not far_too_slow and segment.pace < usual
    can_stand = not (segment.performance or leg.request.loop or (segment.row and not segment.halts))
    if not (leg.is_timed and applies and can_stand and repertoire.can_idle):
        return None
    early = replace(segment, halts=True, ending=waiting_frames(repertoire), onward=None)
    found = solve(replace(leg, segment=early, seconds=0), WAYS)
    spare = round(leg.seconds * RATE) - found.frames
    return replace(found, spare=spare) if found.met and spare > 0 else None


def run(leg: Leg, best: Solution | None) -> Solution | None:
    """Let a walk break into a run, to be on time."""
    assert best is not None
    segment, style = leg.segment, leg.segment.style
    if not leg.is_timed or segment.pace < style.paces[0] or leg.is_hopeless(best.problem.length):
        return None
    either = leg.repertoire.hurried(segment.visit.tags, style)
    if either is style:
        return None
    found = solve(replace(leg, segment=replace(segment, style=either)), WAYS)
    return found if found.met else None


def arrive_late(leg: Leg, best: Solution | None) -> Solution | None:
    """Find the time that would work, and take it where more depends on getting there."""
    assert best is not None
    overdue = leg.elapsed > 0 and leg.seconds < 0.5  # the legs before have used up its time
    must_arrive = leg.then is not None or leg.segment.stay > 0 or overdue or leg.request.loop
    if not leg.is_timed or (not must_arrive and best.problem.length > LONG):
        return None
    late = solve(replace(leg, seconds=0), WAYS)
    needs = leg.elapsed + late.frames / RATE if late.met else 0.0
    return replace(late if must_arrive else best, needs=needs)


def end_nearby(leg: Leg, best: Solution | None) -> Solution | None:
    """No walk both reaches the mark and ends as it must: reach it, and end soon afterwards."""
    assert best is not None
    if best.outcome or leg.seconds or leg.request.loop or best.problem.ending is None:
        return None
    passing = leg.solved(replace(best.problem, ending=None, onward=None))
    if passing.outcome is None:
        return None
    after = replace(leg, states=passing.outcome.ends)
    ended = after.solved(after.problem(ForAWhile(0, best.problem.pace), 0)).outcome
    return passing.then(replace(best, outcome=replace(ended, met=False))) if ended else None


def skip_ending(leg: Leg, best: Solution | None) -> Solution | None:
    """There is no time for the stop or the hand-off."""
    assert best is not None
    if best.outcome or not leg.seconds:
        return None
    return replace(leg.solved(replace(best.problem, ending=None)), needs=best.needs, ended=False)


WALKS: tuple[Attempt, ...] = (as_asked, wider_turn, place_alone, come_round, wider_beam)
WAYS: tuple[Attempt, ...] = (own_steps, made_steps, pivots, *WALKS)
ATTEMPTS: tuple[Attempt, ...] = (
    between_poses,
    arrive_early,
    *WAYS,
    arrive_early,
    run,
    arrive_late,
    end_nearby,
    skip_ending,
)


def solve(leg: Leg, attempts: Sequence[Attempt] = ATTEMPTS) -> Solution:
    best = None
    for attempt in attempts:
        best = attempt(leg, best) or best
        if best and best.met:
            break
    assert best is not None
    return best


def _cheapest(*found: Solution | None) -> Solution:
    return min(filter(None, found), key=lambda one: one.outcome.cost if one.outcome else np.inf)
