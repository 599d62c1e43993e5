"""How much room there is at each place of a set, and the ways around what is in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.errors import RequestError
from ..base.signals import running_sum, smooth
from ..request import FloorPlan

COMFORT = 0.35  # metres that people leave beyond what they must, where they can
SQUEEZE = 0.5  # a step with none of that to spare counts for this much more than its length
BENDING = 0.5  # of the clearance, which a nose can do without
HORIZON = 1.2  # metres beyond the clearance, past which room is not measured
NEAR_MARK = 0.9  # metres within which a mark that stands close to an obstacle may be approached
KNIGHT_MOVES = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if np.gcd(x, y) == 1])
RELAXING = (0.5, 0.4, 0.3, 0.3, 0.2, 0.15)  # metres of blur, pass by pass


class BlockedError(RequestError):
    """The start or a mark is where nobody can stand. Only the scene knows what is in the way."""

    def __init__(self, what: str, place: complex, scale: float, inside: str) -> None:
        at = place * scale
        super().__init__(
            f"{what} inside {inside}, at ({at.real:.1f}, {at.imag:.1f}): move it clear"
        )
        self.what, self.place, self.scale = what, place, scale

    def by(self, name: str) -> "BlockedError":
        return BlockedError(self.what, self.place, self.scale, f'the obstacle "{name}"')


@dataclass(frozen=True, eq=False)
class Room:
    plan: FloorPlan
    spare: Floats  # (x, y) metres beyond the clearance; negative where there is too little

    @classmethod
    def of(cls, plan: FloorPlan, marks: Sequence[complex]) -> "Room":
        blocked = plan.blocked.copy()
        blocked[[0, -1]] |= plan.fenced
        blocked[:, [0, -1]] |= plan.fenced
        reach = int((plan.clearance + HORIZON) / plan.cell) + 1
        spare = (_distance_to(blocked, reach) - 0.5) * plan.cell - plan.clearance
        room = cls(plan, spare)
        for mark in marks:
            lacking = -float(room.at(np.array(mark)))
            if lacking > 0 and not room.is_blocked(mark):
                x, y = np.indices(spare.shape)
                away = np.abs(plan.origin + plan.cell * (x + 1j * y) - mark)
                spare += (lacking + plan.cell) * np.clip(2 - 2 * away / NEAR_MARK, 0, 1) * ~blocked
        return room

    @property
    def touching(self) -> float:
        """How far inside the clearance a walk is taken to have hit something."""
        return max(self.plan.clearance / 2, self.plan.cell / 4)

    def cells(self, places: Ground) -> tuple[Ints, Ints]:
        at = (places - self.plan.origin) / self.plan.cell + (0.5 + 0.5j)
        x, y = (
            np.clip(v, 0, n - 1).astype(int)
            for v, n in zip((at.real, at.imag), self.spare.shape, strict=True)
        )
        return x, y

    def at(self, places: Ground) -> Floats:
        return self.spare[self.cells(places)]

    def around(self, hips: Ground, course: Ground) -> Floats:
        """The least for any part of a body. An animal's bends into a turn, and so needs less."""
        spare, length = self.at(hips), self.plan.body_length
        for share in (0.5, 1) if length else ():
            ahead = (
                self.at(hips + course * share * length) + share**2 * BENDING * self.plan.clearance
            )
            spare = np.minimum(spare, ahead)
        return spare

    def is_blocked(self, place: complex) -> bool:
        x, y = self.cells(np.array(place))
        outside = abs(self.plan.origin + self.plan.cell * complex(x, y) - place) > self.plan.cell
        return self.plan.fenced if outside else bool(self.plan.blocked[x, y])

    def require(self, what: str, place: complex, scale: float) -> None:
        """Refuses a blocked place. `what` begins the message, as in "The character starts"."""
        if self.is_blocked(place):
            inside = "an obstacle" + " or off the walkable ground" * self.plan.fenced
            raise BlockedError(what, place, scale, inside)

    def push(self, places: Ground, spare: float) -> Ground:
        """The step from each place toward having that much to spare; less in a narrow gap."""
        probe = 1.5 * self.plan.cell
        rise = sum(way * self.at(places + probe * way) for way in (1, -1, 1j, -1j)) / (2 * probe)
        return rise / np.maximum(np.abs(rise), 1) * np.maximum(spare - self.at(places), 0)

    def admits(self, line: Ground) -> bool:
        return bool(self.at(resampled(line, self.plan.cell)).min() >= 0)

    def walking_distances(self, goal: complex, start: complex) -> Floats:
        """From each cell to the goal, as far out as the start; inf beyond, and where walled off."""
        open_cells = np.pad(self.spare >= 0, 2)
        width = open_cells.shape[1]
        effort = np.pad(1 + SQUEEZE * np.clip(1 - self.spare / COMFORT, 0, 1) ** 2, 2).ravel()
        effort = np.where(open_cells.ravel(), effort * self.plan.cell, np.inf)
        offsets, lengths = KNIGHT_MOVES @ [width, 1], np.hypot(*KNIGHT_MOVES.T)
        end, begin = ((x + 2) * width + y + 2 for x, y in map(self.cells, np.array([goal, start])))
        distance, front = np.full(len(effort), np.inf), np.array([end])
        distance[end] = 0
        # Dijkstra's search, a band at a time: no step is shorter than the band is wide.
        while len(front) and distance[front].min() <= distance[begin]:
            settled = distance[front] < distance[front].min() + self.plan.cell
            cells = front[settled, None] + offsets
            offer = distance[front[settled], None] + effort[cells] * lengths
            better = offer < distance[cells]
            cells, offer = cells[better], offer[better]
            order = np.argsort(-offer)
            distance[cells[order]] = offer[order]
            front = np.union1d(front[~settled], cells)
        return distance.reshape(-1, width)[2:-2, 2:-2]

    def way(self, start: complex, goal: complex, distances: Floats) -> Ground:
        """The line from start to goal that descends the walking distances, smoothed."""
        padded = np.pad(distances, 2, constant_values=np.inf)
        cells, lengths = [np.array(self.cells(np.array(start))) + 2], np.hypot(*KNIGHT_MOVES.T)
        while (here := padded[tuple(cells[-1])]) > 0:
            around = cells[-1] + KNIGHT_MOVES
            cells.append(around[((here - padded[tuple(around.T)]) / lengths).argmax()])
        middles = self.plan.origin + self.plan.cell * ((np.array(cells) - 2) @ [1, 1j])
        line = resampled(np.r_[start, middles[1:-1], goal], self.plan.cell)
        for blur in RELAXING:
            line = smooth(line, blur / self.plan.cell, keep_slope=True)
            for _ in range(3):
                line = line + smooth(self.push(line, COMFORT / 2), 3, keep_slope=True)
            line[[0, -1]] = start, goal
        return line


def resampled(line: Ground, spacing: float) -> Ground:
    along = running_sum(np.abs(np.diff(line)))
    return np.interp(np.linspace(0, along[-1], int(along[-1] / spacing) + 2), along, line)


def _distance_to(blocked: Flags, reach: int) -> Floats:
    """The distance from each cell to a blocked one, in cells, up to `reach`."""
    index = np.arange(blocked.shape[1], dtype="f4")
    behind = index - np.maximum.accumulate(np.where(blocked, index, -np.inf), axis=1)
    ahead = (
        np.minimum.accumulate(np.where(blocked, index, np.inf)[:, ::-1], axis=1)[:, ::-1] - index
    )
    in_row = np.minimum(np.minimum(behind, ahead), reach).astype("f4") ** 2
    squared = in_row.copy()
    for step in range(1, min(reach, len(blocked))):
        np.minimum(squared[step:], in_row[:-step] + step**2, out=squared[step:])
        np.minimum(squared[:-step], in_row[step:] + step**2, out=squared[:-step])
    return np.sqrt(squared)
