"""The cost of walking on from each place and heading of a set, for a walk that has no mark."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground
from .room import Room

HEADINGS = 16
TURN = 2 * np.pi / HEADINGS  # at each step, or twice that at a cost
CELLS_A_STEP = 3
STEPS = 14  # looked ahead: enough to go round once
WANTED, LACK = 0.1, 0.1  # metres beyond the clearance, and the lack that costs 1 at a step
TURNING, SHARP_TURNING, WALL = 0.03, 3.0, 100.0


@dataclass(frozen=True, eq=False)
class CostToGo:
    costs: Floats  # (heading, x, y) of the best way on
    room: Room
    cell: float

    @classmethod
    def of(cls, room: Room, radius: float) -> "CostToGo":
        """By value iteration, for a point that turns comfortably at this radius."""
        step = radius * TURN
        every = max(1, round(step / CELLS_A_STEP / room.plan.cell))
        spare = room.spare[::every, ::every]
        lack = np.maximum(WANTED - spare, 0) / LACK
        here = np.where(spare < -room.touching, WALL, lack**2).astype("f4")
        cell = every * room.plan.cell
        moves = max(step / cell, 2) * np.exp(1j * TURN * np.arange(HEADINGS))
        margin = round(abs(moves[0])) + 1
        firsts = margin + np.rint([moves.real, moves.imag]).astype(int).T
        costs = np.zeros((HEADINGS, *here.shape), "f4")
        for _ in range(STEPS):
            best = costs.copy()
            for turns, price in ((1, TURNING), (2, SHARP_TURNING)):
                either = np.minimum(np.roll(costs, turns, 0), np.roll(costs, -turns, 0))
                np.minimum(best, either + np.float32(price), out=best)
            best = np.pad(best + here, ((0, 0), (margin, margin), (margin, margin)), "edge")
            for own, then, (x, y) in zip(costs, best, firsts, strict=True):
                own[:] = then[x : x + here.shape[0], y : y + here.shape[1]]
        return cls(costs, room, cell)

    def at(self, places: Ground, courses: Ground) -> Floats:
        at = (places - self.room.plan.origin) / self.cell + (0.5 + 0.5j)
        x = np.clip(at.real, 0, self.costs.shape[1] - 1).astype(int)
        y = np.clip(at.imag, 0, self.costs.shape[2] - 1).astype(int)
        first, share = np.divmod(np.angle(courses) / TURN, 1)
        before, after = (self.costs[(first.astype(int) + on) % HEADINGS, x, y] for on in (0, 1))
        return before + share * (after - before)
