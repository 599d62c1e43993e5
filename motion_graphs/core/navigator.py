"""Live control on a set: a map of what is near the character, and the way over it to a target."""

from dataclasses import replace

import numpy as np

from .base.arrays import Flags, Ground
from .base.notices import UNMET, Notice
from .base.signals import direction
from .environment import steepness
from .environment.flood import flood
from .environment.floor_plan import NEARBY, Environment, bounds, floor_plan
from .environment.level import level_at, where
from .request import Request, Waypoint
from .search.room import Room, resampled

REMAP = 0.6 * NEARBY  # metres that the character or its target goes before the map is made again
REROUTE, REROUTE_SHARE = 0.4, 0.2  # likewise for the way: metres, or this share of the distance
SPACING = 0.1  # metres between the points of a way
SLIDES = np.radians([0, 15, -15, 30, -30, 45, -45, 60, -60])  # turns to try, to pass an obstacle
TIGHT_TURN, TIGHT_WITHIN = np.radians(60), 5.0  # so much turning, within these metres
CUSHION = 0.15  # metres over which travel into an obstacle is taken away: a sprint's frame
MOST_HELD_BACK = 0.3  # metres of travel taken away, past which the take shows it


class Navigator:
    def __init__(self, environment: Environment | None, start: complex, scale: float) -> None:
        self._environment = environment or Environment(1.0, 0.0, np.zeros((0, 3, 3)))
        self._scale, terrain = scale, self._environment.terrain
        self.level = level_at(terrain, start, scale) if terrain else 0.0  # under the character
        self.room: Room | None = None
        self.grades: steepness.Grades | None = None
        self.cut_off = False  # there is no way to the target, and `route` leads as near as any
        self._way, self.target = np.zeros(0, complex), start
        self._held_back, self._held_at = 0.0, start
        self._map(np.array([start, start]))
        if self.room:
            self.room.require("The character starts", start, scale)

    def survey(self, place: complex, target: complex) -> None:
        """Makes sure that the map holds both places."""
        marks = np.array([place, target])
        if np.abs(marks - self._mapped).max() > REMAP:
            self._map(marks)

    def _map(self, marks: Ground) -> None:
        environment, terrain, (place, target) = self._environment, self._environment.terrain, marks
        if terrain:
            terrain = replace(terrain, start_height=self.level)
            environment = replace(environment, terrain=terrain)
            storey = flood(terrain, *bounds(marks[:1], NEARBY), place, self._scale)
            self.grades = steepness.over(storey)
        request = Request(0, place, waypoints=(Waypoint("", target),), scale=self._scale)
        plan = floor_plan(environment, request, whole=False, edges=True)
        self.room = Room.of(replace(plan, fenced=False), [place]) if plan else None
        self._mapped, self._way = marks, self._way[:0]

    def route(self, place: complex, target: complex) -> Ground:
        """The way from here, or as much of it as there is."""
        self.survey(place, target)
        straight = np.array([place, target])
        if self.room is None or self.room.admits(straight):
            self.cut_off, self._way = False, self._way[:0]
            return straight
        moved = abs(target - self.target) > max(REROUTE, REROUTE_SHARE * abs(target - place))
        if moved or np.abs(self._way - place).min(initial=np.inf) > 2 * REROUTE:
            self._way, self.target = self._find_way(self.room, place, target), target
        return self._way[np.abs(self._way - place).argmin() :]

    def _find_way(self, room: Room, place: complex, target: complex) -> Ground:
        start, goal = (_nearest(room, room.spare >= 0, end) for end in (place, target))
        # Measured from the character, so that a failed search tells how near it can get.
        distances = room.walking_distances(start, goal)
        walled_off = bool(np.isinf(distances[room.cells(np.array(goal))]))
        if walled_off:
            goal = _nearest(room, np.isfinite(distances), target)
        self.cut_off = walled_off or room.is_blocked(target)
        if abs(goal - start) < SPACING:
            return np.array([place])
        return resampled(room.way(goal, start, distances)[::-1], SPACING)

    @staticmethod
    def is_tight(way: Ground) -> bool:
        """Whether a way round something turns sharply soon."""
        if len(way) < 3:
            return False
        courses = np.unwrap(np.angle(np.diff(way[: round(TIGHT_WITHIN / SPACING)])))
        return bool(np.ptp(courses) > TIGHT_TURN)

    def clear_heading(self, place: complex, heading: complex, reach: float) -> complex:
        """The nearest to a heading that is open for `reach` metres, or 0 if none is."""
        self.survey(place, place)
        if self.room is None or not heading:
            return heading
        headings = heading / abs(heading) * np.exp(1j * SLIDES)
        # A sharper turn needs more room, or it would creep along a wall that it faces.
        metres = np.outer(reach / np.cos(SLIDES) ** 2, np.linspace(0, 1, 100))
        spare = self.room.at(place + headings[:, None] * metres)
        clear = spare.min(axis=1) >= np.minimum(spare[:, 0], 0)
        return complex(headings[clear.argmax()]) if clear.any() else 0j

    def moved(self, place: complex, step: complex) -> complex:
        """Where a step ends, less its travel into what the steering failed to avoid."""
        if self.room is not None:
            spare = float(self.room.at(np.array(place + step))) + self.room.touching
            if (depth := min(1 - spare / CUSHION, 1)) > 0:
                away = complex(direction(self.room.push(np.array(place), 1.0)))
                held = float(depth * max(-(step * away.conjugate()).real, 0))
                step += held * away
                self._held_back, self._held_at = self._held_back + held, place
        if terrain := self._environment.terrain:
            height = terrain.heights(np.array([place + step]), self.level)[0]
            self.level = self.level if np.isnan(height) else float(height)
        return place + step

    def notices(self) -> list[Notice]:
        text = (
            f"The character is held back at {where(self._held_at, self._scale)}, where it has no"
            " room to turn or stop: make more, or go slower"
        )
        return [Notice("obstacle", text, UNMET)] if self._held_back > MOST_HELD_BACK else []


def _nearest(room: Room, cells: Flags, place: complex) -> complex:
    """The place itself if it is in one of these cells, or else the middle of the nearest."""
    if cells[room.cells(np.array(place))] or not cells.any():
        return place
    middles = room.plan.origin + room.plan.cell * (np.argwhere(cells) @ [1, 1j])
    return complex(middles[np.abs(middles - place).argmin()])
