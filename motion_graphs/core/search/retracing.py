"""Plays a leg of an earlier take again, bent and stretched as little as brings it to its mark."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..graph.graph_model import RATE
from .beam import Outcome
from .costs import Blends, Tags
from .guides import Guidance, Guide, Moved
from .leg import Leg, MadeSteps, Searched
from .precedent import Precedent
from .problem import SearchProblem
from .states import STEP, States, moves_of
from .walk_record import LegRecord, StandRecord

JOINS_WITHIN = 12  # frames of its clip, from where a span began, at which it can be taken up
ROUNDS = 5  # of correction; two are usual
ON_MARK, ON_FACING = 0.01, 0.01  # metres and radians that are not worth correcting
USUAL_SLIP = 0.35  # metres along a path that a take with no record may have left to polish
# Equally large corrections: radians over a metre, a share of the stride, and for made steps
# radians and metres.
BEND, STRIDE, STEPS_TURN, STEPS_SHIFT = 0.08, 0.04, 0.3, 0.3


@dataclass(frozen=True, eq=False)
class GivenBends(Guide):
    bends: Floats  # for each move

    def steer(self, moved: Moved) -> Guidance:
        move = round(moved.seconds * RATE / STEP) - 1
        bend = self.bends[move] if 0 <= move < len(self.bends) else 0.0
        bend = np.clip(bend, -moved.most_bend, moved.most_bend)
        return Guidance(0 * moved.metres, moved.progress, bend)


@dataclass(frozen=True, eq=False)
class TickSpan:
    """Ticks that one search found: a walk, or a stand under made steps."""

    first: int
    last: int
    steps: StandRecord | None = None
    bends: Floats | None = None  # None: as the leg's guide has it


class Retraced(NamedTuple):
    parts: list[Searched]
    spans: list[TickSpan]
    stride: float
    miss: float  # metres and radians that are left, beyond those of the earlier take
    off_facing: float


def bare(problem: SearchProblem) -> SearchProblem:
    """With nothing to weigh or to foresee, as there is nothing to choose."""
    return replace(problem, terms=(Tags(), Blends()), ending=None, frames=0)


def play_again(
    precedent: Precedent, problem: SearchProblem, states: States, first: int, last: int
) -> Outcome | None:
    """Those ticks, from whichever state is nearest to where they began. None if none is near."""
    graph, cuts = precedent.repertoire.graph, precedent.cuts(first, last).tolist()
    moves, (begins, ends) = moves_of(graph), precedent.frames(np.array([first, last]))
    off = np.abs(states.frame - begins)
    near = (off <= (JOINS_WITHIN if first else 0)) & (
        graph.track[states.frame] == graph.track[begins]
    )
    near &= states.free <= moves.leave[cuts[0]] if cuts else states.frame <= ends
    if not near.any():
        return None
    row = int(np.flatnonzero(near)[off[near].argmin()])
    now = problem.begin(states[np.array([row])]).states
    history = [replace(now, parent=np.array([row]), cost=np.zeros(1))]
    while cuts or history[-1].frame[0] + STEP <= ends:
        due = cuts and moves.source[cuts[0]] < history[-1].frame[0] + STEP
        cut, only = np.array([cuts.pop(0) if due else -1]), np.zeros(1, int)
        if moves.leave[cut] < history[-1].free:
            return None
        history.append(problem.moved(history[-1], only, cut, len(history) - 1).states)
    played = np.maximum(ends - history[-1].frame, 0)
    end = problem.played_on(history[-1], np.zeros(1, int), played)
    end.cost = np.zeros(1)
    return Outcome(history, end, np.array([len(history) - 1]), played, True, 0.0)


def retrace(leg: Leg, precedent: Precedent, record: LegRecord, last: int) -> Retraced | None:
    """`last` is the tick to end on. None if the leg does not start where the earlier one did."""
    spans, stride = _spans(leg, precedent, record, last), record.pacing.stride
    steered = any(span.bends is None for span in spans)
    guided = bare(leg.plain() if steered else leg.problem(GivenBends(np.zeros(0)), 0))
    for count in range(ROUNDS if leg.request.polish else 1, 0, -1):
        parts = _played(leg, precedent, replace(guided, stride=stride), spans)
        if parts is None:
            return None
        miss, turn = _errors(leg, record, parts[-1].outcome.ends)
        if precedent.record.bends is None and leg.itinerary.path and abs(miss) < USUAL_SLIP:
            miss = 0j
        if count == 1 or (abs(miss) < ON_MARK and abs(turn) < ON_FACING):
            break
        spans, longer = _corrected(leg, parts, spans, miss, turn)
        stride *= float(np.clip(1 + longer, 0.5, 2))
    assert parts is not None
    return Retraced(parts, spans, stride, abs(miss), abs(turn))


def _spans(leg: Leg, precedent: Precedent, record: LegRecord, last: int) -> list[TickSpan]:
    steps, bends = {own.first: own for own in record.steps}, precedent.record.bends
    bounds = sorted({record.first, *steps, *(own.last for own in record.steps)} - {record.last})
    spans = []
    for first, stop in zip(bounds, [*bounds[1:], last], strict=False):
        given = bends is not None and (first in steps or leg.itinerary.path is None)
        own = bends[first + STEP : stop + 1 : STEP] if given and bends is not None else None
        spans.append(TickSpan(first, stop, steps.get(first), own))
    return spans


def _played(
    leg: Leg, precedent: Precedent, guided: SearchProblem, spans: list[TickSpan]
) -> list[Searched] | None:
    parts, states = [], leg.states
    for span in spans:
        problem, steps = guided, span.steps
        if span.bends is not None:
            stride = 1.0 if steps else guided.stride
            problem = replace(guided, guide=GivenBends(span.bends), stride=stride)
        outcome = play_again(precedent, problem, states, span.first, span.last)
        if outcome is None:
            return None
        states, made = outcome.ends, None
        if steps:
            shifts, turns = steps.shift * outcome.history[0].turn, np.array([steps.turn])
            made = MadeSteps(shifts, turns, steps.after_stop, steps.before_start)
            states.place, states.turn = states.place + shifts, states.turn * np.exp(1j * turns)
        parts.append(Searched(outcome, None, made))
    return parts


def _errors(leg: Leg, record: LegRecord, end: States) -> tuple[complex, float]:
    """What would bring the end to where it was before, as seen from the mark."""
    visit, miss, turn = leg.segment.visit, 0j, 0.0
    if leg.itinerary.path is not None:
        miss = visit.progress - end.progress[0] - record.miss
    elif visit.place is not None:
        miss = visit.place - end.place[0] - record.miss
    if visit.facing is not None:
        faces = end.turn[0] * leg.repertoire.graph.frames.facing[end.frame[0]]
        turn = float(np.angle(visit.facing / faces / record.off_facing))
    return complex(miss), turn


def _corrected(
    leg: Leg, parts: list[Searched], spans: list[TickSpan], miss: complex, turn: float
) -> tuple[list[TickSpan], float]:
    """The least bends, changes to made steps and share of stride that make up a miss and a turn.

    A turn by b at p moves the end e by ib(e - p), so to first order this is least squares.
    Along a path, the guide does the bending, and a miss is one of progress.
    """
    end, free = parts[-1].outcome.ends.place[0], leg.itinerary.path is None
    bendable = free and leg.segment.visit.place is not None
    moves: list[Ground] = []  # how each unknown, at its usual size, moves the end
    turns: list[Floats] = []  # and turns it
    stride = 0j
    for part, span in zip(parts, spans, strict=True):
        places = np.concatenate([states.place for states in part.outcome.history])
        if span.steps:
            shifts = STEPS_SHIFT * bool(span.steps.shift) * np.array([1, 1j])
            moves.append(np.r_[free * STEPS_TURN * 1j * (end - part.outcome.ends.place), shifts])
            turns.append(np.array([STEPS_TURN * (free or part is parts[-1]), 0, 0]))
        else:
            metres = np.abs(np.diff(places))
            turns.append(bendable * BEND * np.sqrt(metres))
            moves.append(turns[-1] * 1j * (end - places[1:]))
            stride += STRIDE * (places[-1] - places[0] if free else metres.sum())
    move, turned = np.concatenate([*moves, [stride]]), np.concatenate([*turns, [0]])
    faces = leg.segment.visit.facing is not None
    effects = np.stack([move.real, move.imag, turned * faces])
    give = np.diag([ON_MARK / 4, ON_MARK / 4, ON_FACING / 4]) ** 2
    found = effects.T @ np.linalg.solve(effects @ effects.T + give, [miss.real, miss.imag, turn])
    bounds: Ints = np.cumsum([len(own) for own in turns])
    corrected = []
    for part, span, sizes, own in zip(parts, spans, turns, np.split(found, bounds), strict=False):
        if steps := span.steps:
            shift = STEPS_SHIFT * complex(*own[1:]) / part.outcome.history[0].turn[0]
            steps = replace(steps, turn=steps.turn + sizes[0] * own[0], shift=steps.shift + shift)
            span = replace(span, steps=steps)
        elif bendable:
            span = replace(span, bends=bends_of(part.outcome) + sizes * own)
        corrected.append(span)
    return corrected, STRIDE * float(found[-1])


def bends_of(outcome: Outcome) -> Floats:
    return np.array([states.bend[0] for states in outcome.history[1:]])
