"""A shot's set in the core's terms, and the making of a take on it. It changes nothing."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core.base.arrays import Ground
from ...core.base.errors import RequestError
from ...core.base.skeleton import at_height, from_above
from ...core.environment.floor_plan import Area, Environment, collisions, floor_plan
from ...core.environment.level import WIDEST_GAP, where
from ...core.environment.surface import Terrain
from ...core.graph.graph_model import Graph
from ...core.library.library_model import Library
from ...core.passes.ground import make_take_on
from ...core.passes.ways import find_way
from ...core.pipeline import Take, make_take
from ...core.request import FloorPlan, Request, Waypoint
from ...core.search.room import BlockedError
from ..data.shot_options import PATH, Options, Shot
from ..scene import curves, scenes
from ..scene.meshes import object_at, triangles_of
from ..scene.performer import Performer
from ..scene.rays import Rays
from ..scene.set_objects import ground_of, obstacles_of
from ..scene.sketches import transformed

_ROUND_EMPTIES = {"CIRCLE", "SPHERE"}
_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)


class Stage:
    """It holds Blender's data: do not keep it."""

    def __init__(self, performer: Performer, shot: Shot) -> None:
        self.performer, self.notes = performer, list[str]()
        options = shot.options
        self.terrain = self._terrain(options) if options.ground else None
        if shot.goal == PATH:
            self.terrain = self.terrain_for(shot.guide)
        self._obstacles = obstacles_of(options, performer.character)
        obstacles = triangles_of(self._obstacles)
        if options.obstacles and not len(obstacles):
            self.notes.append(
                f'The obstacles "{options.obstacles.name}" hold no mesh to walk round'
            )
        self.environment = Environment(
            performer.library.body.hip_height,
            options.clearance / performer.scale,
            performer.to_library(obstacles),
            self._area(options.area) if options.area and shot.goal != PATH else None,
            self.terrain,
        )

    def take(self, library: Library, graph: Graph, request: Request) -> Take:
        """`make_take`, on the ground if there is one."""
        if self.terrain is None:
            return make_take(library, graph, request)
        return make_take_on(self.terrain, library, graph, request)

    def make(self, graph: Graph, request: Request) -> tuple[Request, Take]:
        """The request with its floor plan, and the take."""
        library, environment = self.performer.library, self.environment
        start = request.start
        if request.before is not None:
            start = complex(from_above(request.before.heads[-1, library.body.hips]))
            if self.terrain:
                feet = request.before.heads[-1, [leg.ankle for leg in library.body.legs], 2]
                environment = replace(
                    environment, terrain=replace(self.terrain, start_height=feet.min())
                )
        if request.path is not None:
            take = self.take(library, graph, request)
            if len(environment.obstacles):
                hips = from_above(take.motion.heads[:, library.body.hips])
                self.notes += collisions(environment, hips, request.scale)
            return request, take

        self._check_marks(request)
        try:
            return find_way(environment, library, graph, request, start)
        except BlockedError as error:
            culprit = object_at(self._obstacles, error.place * self.performer.size)
            raise (error.by(culprit.name) if culprit else error) from None

    def terrain_for(self, curve: Any) -> Terrain | None:
        """The ground, on the storey nearest to the curve's first point."""
        if self.terrain is None:
            return None
        first = curves.ground_line(curve)[0][0]
        points = np.concatenate(curves.strokes_of(curve))
        nearest = points[np.abs(from_above(points) - first).argmin()]
        return replace(self.terrain, start_height=float(self.performer.to_library(nearest)[2]))

    def plan_along(self, path: Ground, request: Request) -> FloorPlan | None:
        """The obstacles near a path, for whoever means to stray from it."""
        marks = tuple(Waypoint("", place) for place in path)
        along = replace(request, start=path[0], waypoints=marks)
        return floor_plan(self.environment, along, whole=False, edges=False)

    def _check_marks(self, request: Request) -> None:
        for mark in request.waypoints:
            if self.terrain and np.isnan(self.terrain.nearest_floor(mark.place, 0, WIDEST_GAP / 2)):
                raise RequestError(
                    f'"{mark.name}", at {where(mark.place, request.scale)}, is off the ground'
                    f' "{self.terrain.name}": move it, or extend the ground'
                )

    def _terrain(self, options: Options) -> Terrain:
        ground: Any = options.ground
        scenes.require(ground, "ground")
        if ground == self.performer.character:
            raise RequestError(f'"{ground.name}" cannot be its own ground: choose a mesh')
        triangles = self.performer.to_library(
            triangles_of(ground_of(options, self.performer.character))
        )
        if not len(triangles):
            raise RequestError(f'The ground "{ground.name}" has no faces to walk on: choose a mesh')
        size, top = self.performer.library.body.hip_height, float(triangles[..., 2].max())
        return Terrain(ground.name, Rays(triangles).cast, top, size, start_height=0.0)

    def _area(self, area: Any) -> Area:
        """A mesh's shadow, the inside of a closed line, or the box or circle of an empty."""
        scenes.require(area, "area")
        scenes.evaluate(area)
        if area.type in curves.TYPES:
            outlines = curves.ground_line(area, closing=True)[0][None]
        elif area.type == "EMPTY" and not area.instance_collection:
            outlines = _outline_of_empty(area)[None]
        else:
            outlines = from_above(triangles_of([area]))
        outlines = outlines / self.performer.size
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
