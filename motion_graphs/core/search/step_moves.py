"""Where a leg needs footwork: all the way to a near mark, to set off, or to face about on arrival.

The search stands for as long as the steps take, and the `take_steps` pass makes them.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import peak
from ..footwork.footprints import StepPlan, plan_round, plan_steps
from ..footwork.paw_steps import stepping_seconds
from ..footwork.stepping import step_times
from ..graph.graph_model import RATE, Gait
from .beam import Beam
from .costs import Cost, CostTerm, Deadline, Tags, Variety, basic_terms
from .guides import Moved, ToMark, soft_square
from .leg import Leg, MadeSteps, Solution
from .problem import SearchProblem
from .room import Room
from .segments import Segment, waiting_frames
from .states import States
from .style import Style, style_of

NEAR = 1.9  # hip heights: a nearer mark is stepped to, as a start and a stop would not fit
ROUND = 1.25  # times as far, by the way round an obstacle, which leaves a walk less room
WIDE_BERTH = 0.15  # metres beyond the clearance, that steps keep from a corner if they can
NUDGES = np.add.outer(np.arange(-4, 5), 1j * np.arange(-4, 5)).ravel() * 0.08  # metres
NO_STEP, NO_TURN = 0.04, np.radians(12)  # metres and radians that polish makes up unseen
SHARP = np.radians(55)  # a walk can begin or end with a turn of up to this
ABOUT = np.radians(130)  # and it halts for one of this
LEFT_TO_WALK = np.radians(20)  # of a sharper turn, as it sets off
# Seconds to shift the weight before the first step, and to settle after the last.
WIND_UP, SETTLE = 0.3, 0.5
SHARED = 0.75  # seconds that a stop or a start saves, with its own pause and a step in common
STANDING = Beam(60)
OWN_PACE = 0.5  # m/s, about, of footwork
# Captured footwork is tried for a move of these metres or more. It may take this many times as
# long as made steps, and miss by this share of the way and these radians, for polish to make up.
SHORTEST_OWN, OWN_TIME, OWN_MISS, OWN_FACING = 0.5, 1.15, 0.22, np.radians(20)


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
    if not (_can_step(leg) and leg.is_free):
        return None
    far = abs(gap) if visit.way is None else np.abs(np.diff(visit.way)).sum() / ROUND
    if leg.repertoire.manner is None and len(corners(leg.itinerary.room, visit.way)):
        return None  # an animal's steps go straight there
    if far > NEAR * size / (1 if halts or visit.facing else 2):
        return None
    via = tuple((corners(leg.itinerary.room, visit.way) - leg.start.place) / course / size)
    # With no facing asked for, it turns toward the mark only where that saves a step.
    facings = [visit.facing] if visit.facing else [course, gap / abs(gap) if gap else course]
    turns = [float(np.angle(facing / course)) for facing in facings]
    plans = [plan_round(via, gap / course / size, turn) for turn in turns]
    best = int(np.argmin([len(prints.sides) for prints in plans]))
    if abs(gap) < NO_STEP and abs(turns[best]) < NO_TURN:
        return None
    frames = _frames(leg, plans[best], WIND_UP + SETTLE)
    return StepMove(visit.place, facings[best], turns[best], frames)


def corners(room: Room | None, way: Ground | None) -> Ground:
    """The fewest places on a way round, between which the lines are as clear as it is."""
    if room is None or way is None:
        return np.zeros(0, complex)
    rows, least = [0], min(float(room.at(way).min()), 0)
    while rows[-1] < len(way) - 1:
        lines = np.linspace(way[rows[-1]], way[rows[-1] + 1 :], len(way))
        clear = np.flatnonzero(room.at(lines).min(axis=0) >= least)
        rows.append(rows[-1] + 1 + int(clear.max(initial=0)))
    points = way[rows]
    # Steps zigzag, and the hips cut each corner, so it moves out to where the lines have room.
    for at in range(1, len(points) - 1):
        tried, ends = points[at] + NUDGES, points[[at - 1, at + 1], None]
        lacking = np.maximum(WIDE_BERTH - room.at(np.linspace(ends, tried, len(way))), 0)
        lengths = np.abs(tried - ends) * (1 + ((2 * lacking / WIDE_BERTH) ** 2).mean(axis=0))
        points[at] = tried[lengths.sum(axis=0).argmin()]
    return points[1:-1]


def set_off(leg: Leg) -> StepMove | None:
    visit, path, course = leg.segment.visit, leg.itinerary.path, leg.start.course
    if not _can_step(leg) or visit.place is None:
        return None
    aim = leg.gap if visit.way is None else _heading(visit.way)
    if path is not None:
        aim = complex(path.at(leg.states.progress[:1])[1][0])
    turn = float(np.angle(aim / course))
    if abs(turn) <= SHARP or abs(aim) < NO_STEP:
        return None
    turn -= np.sign(turn) * LEFT_TO_WALK
    frames = _frames(leg, plan_steps(0j, turn), WIND_UP - SHARED)
    return StepMove(None, course * np.exp(1j * turn), turn, frames, before_start=True)


def on_arrival(leg: Leg) -> StepMove | None:
    segment, visit, path = leg.segment, leg.segment.visit, leg.itinerary.path
    closes_loop = leg.request.loop and leg.then is None
    if not (leg.repertoire.steps and segment.halts and visit.facing) or closes_loop:
        return None
    coming = leg.gap if visit.way is None else -_heading(visit.way[::-1])
    if path is not None:
        coming = complex(path.at(np.array(visit.progress))[1])
    turn = float(np.angle(visit.facing * np.conj(coming)))
    if abs(turn) <= SHARP * min(visit.length / 4, 1) or abs(coming) < NO_STEP:
        return None
    frames = _frames(leg, plan_steps(0j, turn), SETTLE - SHARED)
    return StepMove(None, visit.facing, turn, frames, after_stop=True)


def turns_about(leg: Leg, following: Segment) -> bool:
    """Whether a walk should halt on its mark, as the next lies back the way that it came."""
    segment, visit, onward = leg.segment, leg.segment.visit, following.visit
    free = leg.is_free and not (segment.halts or visit.facing or visit.seconds or onward.seconds)
    walks = segment.style.graph.frames.gaits[segment.style.home] & Gait.WALK > 0
    if not (leg.repertoire.steps and free and walks.mean() > 0.5):
        return False
    going = complex(onward.place or 0) - complex(visit.place or 0)
    going = going if onward.way is None else _heading(onward.way)
    coming = leg.gap if visit.way is None else -_heading(visit.way[::-1])
    return bool(abs(np.angle(going * np.conj(coming))) > ABOUT)


def made(leg: Leg, move: StepMove) -> Solution:
    """The stand that the steps are laid over, and where they leave each of its ends."""
    segment = leg.segment
    onward = segment.style.homeward if move.before_start else segment.onward
    goes_on = segment.stay or segment.likeness is not None
    if onward is None and goes_on and (standing := leg.repertoire.standing):
        onward = standing.homeward  # or it may end on a clip's last frame, with no way to stand on
    leg = replace(leg, segment=replace(segment, visit=replace(segment.visit, facing=None)))
    stand = leg.wait(move.frames, onward)
    still = leg.repertoire.still
    style = style_of(stand.style.graph, stand.style.hip_height, still, still)
    found = leg.solved(replace(stand, style=style), STANDING)
    if found.outcome is None:
        return found
    ends = found.outcome.ends
    faces = ends.turn * leg.repertoire.graph.frames.facing[ends.frame]
    turns = move.turn + np.angle(move.facing / faces * np.exp(-1j * move.turn))
    shifts = 0 * ends.place if move.place is None else move.place - ends.place
    ends = replace(ends, place=ends.place + shifts, turn=ends.turn * np.exp(1j * turns))
    steps = MadeSteps(shifts, turns, move.after_stop, move.before_start)
    return replace(found, outcome=replace(found.outcome, ends=ends), steps=steps)


def captured(leg: Leg, move: StepMove) -> SearchProblem | None:
    """The same move as a search of the library's own footwork, if it has any of that kind."""
    repertoire, gap = leg.repertoire, leg.gap
    gaits, still = repertoire.tagging.gaits, repertoire.still
    aside = abs(np.angle(gap / leg.start.course))
    kind = Gait.SIDESTEP if aside < ABOUT else Gait.BACKWARD
    if abs(move.turn) > SHARP and abs(gap) < SHORTEST_OWN:
        kind = Gait.STAND | Gait.TURN
    elif abs(gap) < SHORTEST_OWN or aside < SHARP or abs(move.turn) > OWN_FACING:
        return None
    usable = repertoire.tagging.usable & ~repertoire.graph.made & ~repertoire.tagging.props
    moves = usable & (gaits & kind == kind) & (gaits & (Gait.RUN | Gait.JUMP | Gait.CROUCH) == 0)
    if not moves.any() or leg.segment.visit.way is not None:
        return None
    leading = repertoire.plain & usable & ((gaits & Gait.STAND > 0) | peak(moves, RATE / 4))
    frames, place = moves | leading | still, complex(move.place or 0)
    style = style_of(repertoire.graph, leg.segment.style.hip_height, frames, frames)
    most_miss = max(OWN_MISS * abs(gap), 2 * NO_STEP)
    arriving = Arriving(place, move.facing, most_miss, style.approach(moves).seconds)
    # Any time from a quarter of the longest will do.
    in_time = Deadline(OWN_TIME * move.frames / RATE / 2, np.inf, 1.0)
    terms = basic_terms(Variety(leg.request.seed), Tags(), arriving, in_time)
    ending = waiting_frames(repertoire) if leg.segment.ending is None else leg.segment.ending
    guide = ToMark(place, radius=0, turning=0, late_turning=0)
    return SearchProblem(
        style,
        guide,
        terms,
        OWN_PACE,
        most_miss=most_miss,
        bending=0,
        ending=ending,
        onward=leg.segment.onward,
    )


@dataclass(frozen=True, eq=False)
class Arriving(CostTerm):
    """For footwork, which has no course to steer: how far it still is from the mark and facing."""

    place: complex
    facing: complex
    most_miss: float  # metres
    to_move: Floats  # (frames,) seconds until the footwork can begin
    most_turn: float = OWN_FACING
    delay: float = 30.0  # cost per second, for each of those
    weight: float = 0.7  # cost per second of being that far off

    def _off(self, style: Style, states: States) -> Floats:
        faces = states.turn * style.graph.frames.facing[states.frame]
        turn = np.abs(np.angle(faces / self.facing)) / self.most_turn
        return np.maximum(np.abs(states.place - self.place) / self.most_miss, turn)

    def of_move(self, style: Style, states: States, moved: Moved) -> Cost:
        off = self._off(style, states)
        return self.weight * soft_square(off, 1) + self.delay * self.to_move[states.frame] * (
            off > 2
        )

    def of_end(self, style: Style, ends: States) -> Cost:
        return 3 * self._off(style, ends) ** 2

    def shortfall(self, style: Style, ends: States) -> Cost:
        return np.maximum(self._off(style, ends) - 1, 0)


def _heading(way: Ground) -> complex:
    """Of its first half metre or so."""
    return complex(way[min(len(way) - 1, 12)] - way[0])


def _can_step(leg: Leg) -> bool:
    return leg.repertoire.steps and bool(leg.repertoire.still[leg.states.frame[0]])


def _frames(leg: Leg, prints: StepPlan, seconds: float) -> int:
    library, manner = leg.repertoire.library, leg.repertoire.manner
    if manner is None:
        gap, turn = prints.places[-1] * library.body.hip_height, prints.headings[-1]
        return round(stepping_seconds(library, complex(gap), float(turn)) * RATE)
    return round((step_times(manner, prints).sum() + seconds) * RATE)
