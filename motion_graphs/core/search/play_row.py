"""Plays a row of placed clips on from where the walk has got to. At a seat, made steps turn and
back onto the footprints of the way down, and lead off those of the way up."""

from dataclasses import dataclass, replace

import numpy as np

from ..acts.passage import Passage
from ..acts.stretches import Stretch, frames_in
from ..base.signals import direction
from ..graph.graph_model import Graph, Transitions
from ..request import Seat
from .beam import Move, Outcome
from .leg import Leg
from .rows import Row
from .states import States
from .step_moves import STANDING
from .style import Approach, style_of
from .walk import Footwork, Mark, Sitting

HEELS, FURTHEST_OUT = 0.11, 0.3  # hip heights from a seat's edge to an ankle; and added for that


@dataclass(frozen=True, eq=False)
class PlacedPart:
    """A part of a walk that follows the best end of the last. Ticks count from its start."""

    ends: States
    moves: tuple[Move, ...] = ()  # a transition of theirs is a row of `joins`
    joins: Transitions | None = None
    marks: tuple[Mark, ...] = ()
    footwork: tuple[Footwork, ...] = ()
    sitting: Sitting | None = None

    def from_tick(self, tick: int, transitions: int) -> "PlacedPart":
        """As part of a walk that has so many ticks, and transitions to choose from, before it."""
        sitting = self.sitting
        if sitting:
            ticks, away = (tuple(tick + at for at in own) for own in (sitting.ticks, sitting.away))
            sitting = replace(sitting, ticks=ticks, away=away)
        moves = (
            move._replace(transition=move.transition + transitions * (move.transition >= 0))
            for move in self.moves
        )
        marks = (replace(mark, tick=tick + mark.tick) for mark in self.marks)
        steps = (
            replace(own, first=tick + own.first, last=tick + own.last) for own in self.footwork
        )
        return PlacedPart(self.ends, tuple(moves), self.joins, tuple(marks), tuple(steps), sitting)


def seated_start(graph: Graph, row: Row) -> States:
    seat, frames = row.visits[0].seat, np.array([row.acts[0].stretches[0].first])
    assert seat is not None
    turn = seat.facing / graph.frames.facing[frames]
    return States.starting(frames, np.array(seat.place), turn, np.zeros(1))


def stand(leg: Leg, frames: int, onward: Approach | None) -> Outcome:
    """For made steps to be laid over. The clock does not count it."""
    still, problem = leg.repertoire.resting, leg.wait(frames, onward)
    style = style_of(problem.style.graph, problem.style.hip_height, still, still)
    problem = replace(problem, style=style)
    found = None if onward else leg.solved(replace(problem, ending=still), STANDING).outcome
    found = found or leg.solved(problem, STANDING).outcome
    if found is None:
        raise leg.segment.visit.refusal("the graph's standing runs out before the steps are over")
    return replace(found, ends=replace(found.ends, clock=found.ends.clock - frames))


def play_row(leg: Leg, row: Row) -> PlacedPart:
    graph, state = leg.repertoire.graph, leg.states[np.arange(1)]
    frame, stretches = int(state.frame[0]), list[Stretch]()
    if row.lead_in:
        blending = max(int(state.free[0]) - frame, 0)
        stretches.append(replace(row.lead_in, first=frame, frames=blending + row.lead_in.frames))
    opens, marks = frames_in(tuple(stretches)), list[Mark]()
    seated, progress = [], row.visits[0].progress
    for visit, act in zip(row.visits, row.acts, strict=True):
        stretches += act.down
        seated.append(frames_in(tuple(stretches)))
        stretches += act.stretches
        seated.append(frames_in(tuple(stretches)))
        stretches += act.up
        mark = Mark(visit.name, seated[-2], 0, progress=progress, arrival=False)
        if visit is not row.visits[0]:
            marks.append(replace(mark, arrival=True))
        elif act.seated:
            marks.append(mark)
        marks.append(replace(mark, tick=seated[-1]))
    closes = frames_in(tuple(stretches))
    stretches += [row.lead_out] if row.lead_out else []
    passage, ticks = (
        Passage.of(leg.repertoire.library, graph, stretches),
        frames_in(tuple(stretches)),
    )
    if ticks > seated[-1]:
        marks.append(replace(marks[-1], tick=ticks))

    lengths = np.diff(np.r_[0, passage.cuts, ticks]).tolist()
    own = float(state.progress[0])
    moves = tuple(Move(frames, join - 1, 0.0, own, 1.0) for join, frames in enumerate(lengths))
    turn = complex(state.turn[0])
    place = complex(state.place[0] + turn * (passage.places[-1] - passage.places[0]))
    last = passage.frames[-1:]
    ends = replace(state, frame=last, free=last, turn=state.turn * passage.turns[-1])
    played = PlacedPart(replace(ends, place=np.array([place])), moves, passage.joins, tuple(marks))
    if not row.acts[0].seated:
        return played
    return _on_the_seat(leg, row, passage, played, (opens, seated[0], seated[-1], closes))


def _on_the_seat(
    leg: Leg, row: Row, passage: Passage, played: PlacedPart, ticks: tuple[int, int, int, int]
) -> PlacedPart:
    """`ticks` are those of the way down, of sitting, of the way up and of its end."""
    graph, visit, (opens, first, last, closes) = leg.repertoire.graph, row.visits[0], ticks
    seat, start, halves = visit.seat, leg.states[np.arange(1)], passage.joins.half
    assert seat is not None
    begins = opens + int(halves[0]) if row.lead_in else 0
    end = len(passage.frames) - 1
    ends = closes - int(halves[-1]) if row.lead_out else end
    origin, turn = _laid_on(graph, seat, passage, ticks, leg.segment.style.hip_height)
    places, facings = origin + turn * passage.places, turn * passage.facings(graph)

    def pin(tick: int) -> Mark:
        place, faces = complex(places[tick]), complex(facings[tick])
        return Mark(visit.name, tick, 0, place, faces, visit.progress, arrival=False)

    footwork, marks = [], [*played.marks, pin(ends)]
    state = replace(played.ends, place=places[-1:], turn=turn * passage.turns[-1:])
    if row.lead_in:
        own = start.place[0] + start.turn[0] * (passage.places[begins] - passage.places[0])
        shift, yaw = complex(places[begins] - own), float(np.angle(turn / start.turn[0]))
        footwork.append(Footwork(-row.before, begins, shift, yaw, True, False, at_seat=True))
        marks.append(pin(begins))
    if row.lead_out:
        leaves, yaw = row.visits[-1].left_at, float(np.angle(row.going / facings[-1]))
        shift = complex(leaves - places[-1])
        footwork.append(Footwork(ends, end + row.after, shift, yaw, False, True, at_seat=True))
        state = replace(state, place=np.array([leaves]), turn=state.turn * np.exp(1j * yaw))
        marks = [mark for mark in marks if mark.tick < end]
    away = (-row.before, end + row.after * bool(row.lead_out))
    sitting = Sitting(visit.name, seat, (opens, first, last, closes), away, row.acts[0].height)
    marks.sort(key=lambda mark: mark.tick)
    return replace(
        played, ends=state, marks=tuple(marks), footwork=tuple(footwork), sitting=sitting
    )


def _laid_on(
    graph: Graph, seat: Seat, passage: Passage, ticks: tuple[int, int, int, int], size: float
) -> tuple[complex, complex]:
    """The shift and the turn that put the sitter on the seat, or as far before it as keeps the
    planted feet clear of its edge. The `sit` pass takes the hips the rest of the way."""
    opens, first, last, closes = ticks
    facings, frames = passage.facings(graph), passage.frames[opens : closes + 1]
    faces = complex(direction(facings[first : last + 1].mean()))
    middle = complex(passage.places[first : last + 1].mean())
    feet = passage.places[opens : closes + 1, None] - middle
    feet = (feet + graph.frames.feet[frames] * facings[opens : closes + 1, None]) / faces
    nearest = feet.real[graph.frames.contacts[frames].any(axis=2)].min(initial=np.inf)
    out = float(np.clip(seat.front + HEELS * size - nearest, 0, FURTHEST_OUT * size))
    turn = seat.facing / faces
    return seat.place + out * seat.facing - turn * middle, turn
