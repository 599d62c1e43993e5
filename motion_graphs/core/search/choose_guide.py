"""Choose what guides a leg to its mark: a bare pull, or a line laid out for it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..base.arrays import Ground
from ..base.signals import direction
from .approach_lines import swing_in
from .guides import AlongPath, Guide, ToMark
from .path import Path
from .room import Room, resampled
from .segments import Segment

JOINS = (2.5, 1.5, 0.8)  # metres along a way round at which to try swinging onto it, or off it
TIGHTNESS = (1.0, 0.6)  # of the usual radius
SPACING = 0.05  # metres


@dataclass(frozen=True)
class Turns:
    """How people turn toward a mark. Lengths are in metres."""

    radius: float = 0.3
    radius_per_pace: float = 0.35  # added for each m/s
    least_pace: float = 1.0  # m/s: a turn out of a stand is walked
    halting_radius: float = 0.75  # of the last turn before a halt
    run_in: float = 0.6  # the straight after that turn
    sharp: float = np.radians(30)
    last: float = np.radians(28)  # people finish a turn in their last steps, and so does polish
    slack: float = 0.3  # free, beside the line
    slack_on_a_set: float = 0.08
    taper: float = 3.0  # before the line's end, over which the slack closes


TURNS = Turns()


@dataclass(frozen=True)
class Bearing:
    place: complex
    course: complex
    pace: float = 0.0


def turn_radius(pace: float) -> float:
    return TURNS.radius + TURNS.radius_per_pace * pace


def guide_to_mark(
    start: Bearing,
    segment: Segment,
    then: complex | None,
    pace: float,
    polish: bool,
    room: Room | None,
    width: float,
) -> Guide:
    """then is the mark after this one, and width scales the room taken for the last turn."""
    place, heading = complex(segment.visit.place or 0), segment.visit.facing
    radius = turn_radius(pace)
    way = segment.visit.way
    coming = place - start.place if way is None else way[-1] - way[-min(len(way), 20)]
    coming = complex(direction(np.array(coming)))
    if heading is None and then is not None and not segment.halts:
        # Pass through already part of the way round to the next mark.
        turn = float(np.angle((then - place) / coming))
        if (
            min(abs(place - start.place), abs(then - place)) > 3 * radius
            and abs(turn) > TURNS.sharp
        ):
            heading = coming * np.exp(1j * np.clip(0.35 * turn, -0.6, 0.6))
    near = abs(place - start.place) < TURNS.run_in
    if way is None and (
        heading is None or (near and abs(np.angle(heading / start.course)) < TURNS.sharp)
    ):
        return ToMark(place, radius)
    end = None
    if heading is not None:
        if segment.halts and polish:
            heading *= np.exp(-1j * np.clip(np.angle(heading / coming), -TURNS.last, TURNS.last))
        end = Bearing(place - TURNS.run_in * width**2 * segment.halts * heading, heading)
    radii = (
        turn_radius(max(start.pace, TURNS.least_pace)),
        width * (TURNS.halting_radius if segment.halts else radius),
    )
    line = None if way is not None or end is None else _swing(start, end, radii, room)
    if line is None:
        line = _onto_way(
            start, np.array([start.place, place]) if way is None else way, end, radii, room
        )
    slack = TURNS.slack if room is None else TURNS.slack_on_a_set
    path = Path.through(np.r_[start.place, line, place], slack / 3)
    return AlongPath(path, path.length, slack, TURNS.taper)


def _swing(
    start: Bearing, end: Bearing, radii: tuple[float, float], room: Room | None
) -> Ground | None:
    ways = swing_in(start.place, start.course, end.place, end.course, radii)
    return next((way for way in ways if room is None or room.admits(way)), None)


def _onto_way(
    start: Bearing, way: Ground, end: Bearing | None, radii: tuple[float, float], room: Room | None
) -> Ground:
    """The way round, turned onto from the start and off into the end, where there is room to."""
    way = resampled(way, SPACING)

    def on_way(row: int) -> Bearing:
        return Bearing(way[row], complex(direction(np.array(way[row + 1] - way[row - 1]))))

    def best(
        ends: Callable[[int], tuple[Bearing, Bearing]], sizes: tuple[float, float]
    ) -> tuple[int, Ground]:
        """The row and the swing that add least to the way."""
        options = [(np.inf, 0, way[:0])]
        for row, tightness in product((round(join / SPACING) for join in JOINS), TIGHTNESS):
            tighter = sizes[0] * tightness, sizes[1] * tightness
            swing = _swing(*ends(row), tighter, room) if row < len(way) / 2 else None
            if swing is not None:
                added = np.abs(np.diff(swing)).sum() - row * SPACING
                options.append((added + 1 - tightness, row, swing))
        return min(options, key=lambda option: option[0])[1:]

    first, lead_in = best(lambda row: (start, on_way(row)), (radii[0], radii[0]))
    last, lead_out = (
        (0, way[:0]) if end is None else best(lambda row: (on_way(len(way) - 1 - row), end), radii)
    )
    return np.r_[lead_in, way[first : len(way) - last], lead_out]
