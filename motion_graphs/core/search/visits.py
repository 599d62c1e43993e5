"""A route's waypoints, as the visits that the search makes."""

from dataclasses import dataclass, replace

from ..base.arrays import Floats, Ground
from ..base.errors import RequestError
from ..base.skeleton import WorldPoses
from ..request import Request, Seat, Waypoint
from .room import Room
from .seat_ways import is_before, require_standing_room, spot_for

THERE = 0.05  # metres
ON_THE_SEAT = 0.25  # metres from its middle, for the hips of somebody who already sits


@dataclass(frozen=True, eq=False)
class Visit:
    """One leg, and what to do at its end."""

    name: str
    place: complex | None  # None: anywhere. At a seat, where the walk to it ends
    length: float  # metres, about
    progress: float = 0.0
    facing: complex | None = None
    seconds: float = 0.0
    tags: str = ""
    wait: float = 0.0
    perform: str = ""
    # Where obstacles bar the straight line: the way round, and the walking distance from any cell.
    way: Ground | None = None
    distances: Floats | None = None
    stays: bool = False  # it follows on from the last visit, with no leg between them
    sits: bool = False
    seat: Seat | None = None  # that it sits on, or stays at
    leaves: complex | None = None  # where the walk goes on from, after standing up
    pose: WorldPoses | None = None

    @property
    def halts(self) -> bool:
        return bool(self.wait or self.perform or self.seat)

    @property
    def left_at(self) -> complex:
        return complex(self.place or 0) if self.leaves is None else self.leaves

    def refusal(self, cause: object) -> RequestError:
        text = f'Waypoint "{self.name}": {cause}' if self.name else str(cause)
        return RequestError(text[0].upper() + text[1:])


def visit_to(waypoint: Waypoint, request: Request) -> Visit:
    return Visit(
        name=waypoint.name,
        place=waypoint.place,
        length=0,
        facing=None if waypoint.seat else waypoint.facing,
        seconds=waypoint.seconds,
        tags=waypoint.tags.strip() or request.tags,
        wait=waypoint.wait,
        perform=waypoint.perform.strip(),
        sits=waypoint.seat is not None,
        seat=waypoint.seat,
        pose=waypoint.pose,
    )


def in_rows(visits: list[Visit]) -> list[Visit]:
    """Joins successive visits to one place, unless the first does something there, which the
    second then follows on from, or both have a time."""
    rows = visits[:1]
    for visit in visits[1:]:
        last = rows[-1]
        apart = abs(complex(visit.place or 0) - complex(last.place or 0))
        same = apart < (THERE if last.name or not last.seat else ON_THE_SEAT)
        if not same:
            rows.append(visit)
        elif last.seat:
            last = rows[-1] = replace(
                last, seat=last.seat if last.name else visit.seat or last.seat
            )
            rows.append(replace(visit, stays=True, seat=last.seat, facing=None))
        elif not (last.halts or (last.seconds and visit.seconds)):
            seconds, facing = last.seconds or visit.seconds, visit.facing or last.facing
            facing = None if visit.seat else facing
            rows[-1] = replace(visit, seconds=seconds, facing=facing, tags=last.tags)
        else:
            turns = visit.facing is not None and visit.facing != last.facing
            follows = (last.perform or last.stays) and not (visit.seat or turns)
            rows.append(replace(visit, stays=bool(follows)))
    return rows


def beside_seats(
    visits: list[Visit], start: complex, size: float, room: Room | None, scale: float
) -> list[Visit]:
    """With each walk to a seat ending before it, and the next one beginning there."""
    placed: list[Visit] = []
    for visit, following in zip(visits, [*visits[1:], None], strict=True):
        seat, place = visit.seat, placed[-1].left_at if placed else start
        if seat is not None:
            if room:
                require_standing_room(room, visit.name, seat, size, scale)
            stands = not placed or placed[-1].halts
            if not (visit.stays or (stands and is_before(seat, place, size))):
                place = spot_for(seat, place, size, room)
            onward = seat.place + 2 * size * seat.facing
            if following and following.place is not None and not following.stays:
                onward = following.place
            leaves = spot_for(seat, onward, size, room) if visit.sits else place
            visit = replace(
                visit, place=place if placed or not visit.stays else leaves, leaves=leaves
            )
        placed.append(visit)
    return placed
