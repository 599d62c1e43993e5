"""Where a leg needs footwork: all the way to a near mark, to set off, or to face about on arrival.

The search stands for as long as the steps take, and the `take_steps` pass makes them.
"""

from dataclasses import dataclass

import numpy as np

from ..footwork.footprints import Footprints, plan_steps
from ..footwork.stepping import step_times
from ..graph.graph_model import RATE
from .leg import Leg

NEAR = 1.9  # hip heights: a nearer mark is stepped to, as a start and a stop would not fit
NO_STEP, NO_TURN = 0.04, np.radians(12)  # metres and radians that polish makes up unseen
SHARP = np.radians(55)  # a walk can begin or end with a turn of up to this
LEFT_TO_WALK = np.radians(20)  # of a sharper turn, as it sets off
# Seconds to shift the weight before the first step, and to settle after the last.
WIND_UP, SETTLE = 0.3, 0.5
SHARED = 0.75  # seconds that a stop or a start saves, with its own pause and a step in common


@dataclass(frozen=True)
class StepMove:
    place: complex | None  # None: where it stands
    facing: complex
    turn: float  # radians: which way round it goes
    frames: int
    after_stop: bool = False  # the stop's last step is the first of these
    before_start: bool = False  # the start's first step is the last of these


def all_the_way(leg: Leg) -> StepMove | None:
    visit, gap, course = leg.segment.visit, leg.gap, leg.start.course
    size, halts = leg.segment.style.hip_height, leg.segment.halts
    if not (can_step(leg) and leg.is_free and visit.way is None):
        return None
    if abs(gap) > NEAR * size / (1 if halts else 2):
        return None
    # With no facing asked for, it turns toward the mark only where that saves a step.
    facings = [visit.facing] if visit.facing else [course, gap / abs(gap) if gap else course]
    turns = [float(np.angle(facing / course)) for facing in facings]
    plans = [plan_steps(gap / course / size, turn) for turn in turns]
    best = int(np.argmin([len(prints.sides) for prints in plans]))
    if abs(gap) < NO_STEP and abs(turns[best]) < NO_TURN:
        return None
    frames = _frames(leg, plans[best], WIND_UP + SETTLE)
    return StepMove(visit.place, facings[best], turns[best], frames)


def set_off(leg: Leg) -> StepMove | None:
    visit, path, course = leg.segment.visit, leg.itinerary.path, leg.start.course
    if not can_step(leg) or visit.place is None:
        return None
    aim = leg.gap if visit.way is None else visit.way[min(len(visit.way) - 1, 15)] - visit.way[0]
    if path is not None:
        aim = complex(path.at(leg.states.progress[:1])[1][0])
    turn = float(np.angle(aim / course))
    if abs(turn) <= SHARP or visit.length < NO_STEP:
        return None
    turn -= np.sign(turn) * LEFT_TO_WALK
    frames = _frames(leg, plan_steps(0j, turn), WIND_UP - SHARED)
    return StepMove(None, course * np.exp(1j * turn), turn, frames, before_start=True)


def on_arrival(leg: Leg) -> StepMove | None:
    segment, visit, path = leg.segment, leg.segment.visit, leg.itinerary.path
    if not (leg.repertoire.manner and segment.halts and visit.facing) or visit.length < NO_STEP:
        return None
    coming = leg.gap if visit.way is None else visit.way[-1] - visit.way[-min(len(visit.way), 15)]
    if path is not None:
        coming = complex(path.at(np.array(visit.progress))[1])
    turn = float(np.angle(visit.facing * np.conj(coming)))
    if abs(turn) <= SHARP * min(visit.length / 4, 1) or not coming:
        return None
    frames = _frames(leg, plan_steps(0j, turn), SETTLE - SHARED)
    return StepMove(None, visit.facing, turn, frames, after_stop=True)


def can_step(leg: Leg) -> bool:
    return leg.repertoire.manner is not None and bool(leg.repertoire.still[leg.states.frame[0]])


def _frames(leg: Leg, prints: Footprints, seconds: float) -> int:
    assert leg.repertoire.manner is not None
    return round((step_times(leg.repertoire.manner, prints).sum() + seconds) * RATE)
