"""A shot's ground, obstacles and area, in the core's terms. It changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.base.arrays import Ground
from ...core.base.capacity import MOST_GROUND_VERTICES
from ...core.base.errors import RequestError
from ...core.base.notices import Notice
from ...core.base.skeleton import at_height, from_above
from ...core.environment.floor_plan import Area, Environment
from ...core.environment.level import WIDEST_GAP
from ...core.environment.surface import Terrain
from ...core.library.sampling import body_length
from ...core.search.room import BlockedError
from ..data.shot_options import PATH, ROUTE, Options, Shot
from ..scene import curves, scenes
from ..scene.meshes import faces_of, object_at, triangles_of
from ..scene.performer import Performer
from ..scene.rays import Rays
from ..scene.set_objects import ground_of, obstacles_of, seats_of
from ..scene.sketches import transformed

_ROUND_EMPTIES = {"CIRCLE", "SPHERE"}
_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)


class ShotSet:
    """A shot's set, read once from the scene. It holds Blender's data: do not keep it."""

    def __init__(self, performer: Performer, shot: Shot) -> None:
        options, self.notices = shot.options, list[Notice]()
        self._performer, self._obstacles = performer, obstacles_of(options, performer.character)
        terrain = _terrain(performer, options) if options.ground else None
        obstacles = triangles_of(self._obstacles, "The collection of obstacles")
        if options.obstacles and not len(obstacles):
            text = f'The obstacles "{options.obstacles.name}" hold no mesh to walk round'
            self.notices.append(Notice("no_obstacles", text))
        seats = seats_of(performer.character) if shot.goal == ROUTE else []
        if seats := [own for own in seats if own not in (*self._obstacles, options.ground)]:
            self._obstacles, obstacles = (
                self._obstacles + seats,
                np.r_[obstacles, triangles_of(seats)],
            )
        self._environment = Environment(
            performer.library.body.hip_height,
            options.clearance / performer.scale,
            performer.to_library(obstacles),
            _area(performer, options.area) if options.area and shot.goal != PATH else None,
            terrain,
            body_length(performer.shape),
        )

    def environment(self, curve: Any = None) -> Environment:
        """A walk along a curve is on the storey that is nearest to the curve's first point."""
        terrain = self._environment.terrain
        if terrain is None or curve is None:
            return self._environment
        first = curves.ground_line(curve)[0][0]
        points = np.concatenate(curves.strokes_of(curve))
        nearest = self._performer.to_library(points[np.abs(from_above(points) - first).argmin()])
        return replace(self._environment, terrain=replace(terrain, start_height=float(nearest[2])))

    @contextmanager
    def naming_obstacles(self) -> Iterator[None]:
        """The core knows where a mark is blocked, and only the scene knows by what."""
        try:
            yield
        except BlockedError as error:
            culprit = object_at(self._obstacles, error.place * self._performer.size)
            raise (error.by(culprit.name) if culprit else error) from None


def _terrain(performer: Performer, options: Options) -> Terrain:
    ground: Any = options.ground
    scenes.require(ground, "ground")
    if ground == performer.character:
        raise RequestError(f'"{ground.name}" cannot be its own ground: choose a mesh')
    named = f'The ground "{ground.name}"'
    faces = faces_of(ground_of(options, performer.character), named, MOST_GROUND_VERTICES)
    if not len(faces.corners):
        raise RequestError(f"{named} has no faces to walk on: choose a mesh")
    faces = replace(faces, points=performer.to_library(faces.points))
    size, top = performer.library.body.hip_height, float(faces.points[:, 2].max())
    return Terrain(ground.name, Rays(faces).cast, top, size, start_height=0.0)


def _area(performer: Performer, area: Any) -> Area:
    """A mesh's shadow, the inside of a closed line, or the box or circle of an empty."""
    scenes.require(area, "area")
    scenes.evaluate(area)
    if area.type in curves.TYPES:
        outlines = curves.ground_line(area, closing=True)[0][None]
    elif area.type == "EMPTY" and not area.instance_collection:
        outlines = _outline_of_empty(area)[None]
    else:
        outlines = from_above(triangles_of([area], f'The area "{area.name}"'))
    outlines = outlines / performer.size
    turning = (outlines.conj() * np.roll(outlines, -1, axis=1)).imag.sum(axis=1)
    if np.abs(turning).sum() < WIDEST_GAP**2:
        raise RequestError(
            f'The area "{area.name}" covers no floor, seen from above: choose a plane, a closed'
            " curve or an empty"
        )
    outlines = np.where(turning[:, None] < 0, outlines[:, ::-1], outlines)
    return Area(area.name, outlines.ravel(), np.roll(outlines, -1, axis=1).ravel())


def _outline_of_empty(empty: Any) -> Ground:
    shape = _CIRCLE if empty.empty_display_type in _ROUND_EMPTIES else _SQUARE
    points = at_height(shape * empty.empty_display_size)
    matrix = np.array(empty.matrix_world)
    # Blender draws a circle upright, so one that lies on the floor has been turned.
    lying = abs(matrix[2, 1]) > abs(matrix[2, 2])
    return from_above(transformed(points[:, [0, 2, 1]] if lying else points, matrix))
