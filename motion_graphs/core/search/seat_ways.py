"""Where a walk ends before a seat, and where the next begins. Made steps do the rest."""

import numpy as np

from ..base.arrays import Ground
from ..request import Seat
from .path import Path
from .room import BlockedError, Room, resampled

# In hip heights. The spots lie on an arc round where the sitter stands, beyond the seat's edge.
STANDS_OFF, AHEAD, BESIDE = 0.2, 0.3, 0.5
ARC = np.exp(1j * np.radians(np.arange(-80, 81, 20)))
STEPPED = 1.0  # from that place: who stands nearer steps straight to it
LOOKS_BACK = 1.5  # metres along a way round, to where it is coming from
CRAMPED = 8.0  # metres worth walking to gain one of clearance


def standing_place(seat: Seat, size: float) -> complex:
    return seat.place + seat.facing * (seat.front + STANDS_OFF * size)


def spot_for(seat: Seat, other: complex, size: float, room: Room | None) -> complex:
    """The spot that is best for a walk from the other place, or to it."""
    stand = standing_place(seat, size)
    spots = stand + seat.facing * size * (AHEAD * ARC.real + 1j * BESIDE * ARC.imag)
    if room is None:
        return complex(spots[np.abs(spots - other).argmin()])
    lines = [resampled(np.array([stand, spot]), room.plan.cell) for spot in spots]
    barred = np.array([room.plan.blocked[room.cells(line)].any() for line in lines])
    cramped = CRAMPED * np.maximum(-room.at(spots), 0) + np.where(barred, np.inf, 0)
    roomiest = complex(spots[(cramped + np.abs(spots - stand)).argmin()])
    other = _coming_from(Room.of(room.plan, [other, roomiest]), other, roomiest)
    return complex(spots[(cramped + np.abs(spots - other)).argmin()])


def require_standing_room(room: Room, name: str, seat: Seat, size: float, scale: float) -> None:
    if room.is_blocked(place := standing_place(seat, size)):
        raise BlockedError(
            f'The place to stand before the seat "{name}" is', place, scale, "an obstacle"
        )


def is_before(seat: Seat, place: complex, size: float) -> bool:
    """Whether somebody who stands there can step straight to the seat."""
    ahead = ((place - seat.place) / seat.facing).real > seat.front + STANDS_OFF * size / 2
    return ahead and abs(place - standing_place(seat, size)) < STEPPED * size


def halt_on(path: Path, seat: Seat, size: float, passing: float) -> float:
    """Metres along a path at which to leave it for a seat, which it passes at `passing`."""
    along = np.linspace(max(passing - 2 * size, 0.1), min(passing + 2 * size, path.length), 81)
    places: Ground = path.at(along)[0]
    stand = standing_place(seat, size)
    spots = stand + seat.facing * size * (AHEAD * ARC.real + 1j * BESIDE * ARC.imag)
    # Of two as good, the earlier: it would otherwise walk past the seat and step back.
    return float(along[(np.abs(places[:, None] - spots).min(axis=1) + 0.2 * along).argmin()])


def _coming_from(room: Room, start: complex, goal: complex) -> complex:
    if room.is_blocked(start) or room.is_blocked(goal) or room.admits(np.array([start, goal])):
        return start
    distances = room.walking_distances(goal, start)
    if np.isinf(distances[room.cells(np.array(start))]):
        return start
    way = room.way(start, goal, distances)
    return complex(way[max(len(way) - round(LOOKS_BACK / room.plan.cell), 0)])
