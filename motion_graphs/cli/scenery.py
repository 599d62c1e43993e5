"""The path, marks, ground and obstacles of a take, for a preview to show."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..blender.bake import make_request
from ..blender.data import shot_properties
from ..blender.data.character_properties import settings
from ..blender.data.shot_options import PATH
from ..blender.scene import curves
from ..blender.scene.mannequin_mesh import plain_material
from ..blender.scene.meshes import Faces, faces_of, triangles_of
from ..blender.scene.rays import Rays
from ..blender.scene.set_objects import obstacles_of
from ..core.base.arrays import Floats, Ground
from ..core.base.capacity import MOST_GROUND_VERTICES
from ..core.base.signals import distance_along, evenly_along
from ..core.base.skeleton import at_height, from_above

# An obstacle is see-through, or a wall could hide the character.
_GROUND, _OBSTACLE = (0.62, 0.68, 0.58, 1), (0.3, 0.36, 0.48, 0.6)
_PATH, _MARK = (0.03, 0.25, 0.9, 1), (0.9, 0.05, 0.03, 1)
# In heights of the character.
_LINE_WIDTH, _LINE_STEP, _RING_RADIUS, _LIFT = 0.04, 0.05, 0.22, 0.008
_MOST_STEPS = 4000  # along a path


@dataclass(frozen=True, eq=False)
class PreviewSet:
    in_place: bool = False  # the take does not travel, so it has no place among the rest
    line: Ground = field(default_factory=lambda: np.empty(0, complex))
    marks: Ground = field(default_factory=lambda: np.empty(0, complex))
    ground: Object | None = None
    obstacles: tuple[Object, ...] = ()


def of(character: Object, take: Action) -> PreviewSet:
    """What to show with a take. Call it once that is baked: the next may change the route."""
    if settings(character).travel == "NONE":
        return PreviewSet(in_place=True)
    shot = shot_properties.read(shot_properties.of_take(take))
    line, marks = np.empty(0, complex), make_request.marks_of(character, shot)
    if shot.goal == PATH:
        line = curves.ground_line(shot.guide, closing=shot.options.loop)[0]
        marks.remove(shot.guide)
    places = np.array([complex(*mark.matrix_world.translation[:2]) for mark in marks], complex)
    obstacles = tuple(obstacles_of(shot.options, character))
    return PreviewSet(False, line, places, shot.options.ground, obstacles)


def meshes_of(scenery: PreviewSet, feet: Floats, height: float) -> tuple[list[Any], Floats]:
    """New meshes, and the points of the path and the marks. `feet` is the character's track."""
    ground = faces_of(filter(None, [scenery.ground]), "The ground", MOST_GROUND_VERTICES)
    rays = Rays(ground)

    def laid(places: Ground) -> Floats:
        """The places laid on the ground, on the storey where the character passes nearest."""
        track = from_above(feet)
        near = [feet[np.abs(track - place).argmin(), 2] for place in places.ravel()]
        levels = np.array(near) if len(ground.corners) else floor_level(feet)
        points = at_height(places.ravel(), levels)
        hips = points + np.array([0, 0, height / 2])
        for way in 1, -1:  # what is underfoot comes last, and wins
            far = rays.cast(hips, np.broadcast_to([0.0, 0.0, way], hips.shape))[0]
            points[:, 2] = np.where(np.isfinite(far), hips[:, 2] + way * far, points[:, 2])
        points[:, 2] += _LIFT * height
        return points.reshape(*places.shape, 3)

    ring = scenery.marks[:, None] + _RING_RADIUS * height * np.exp(2j * np.pi * np.arange(25) / 24)
    path = laid(_ribbon(_evenly(scenery.line, _LINE_STEP * height), _LINE_WIDTH * height))
    rings = [laid(_ribbon(circle, _LINE_WIDTH * height)) for circle in ring]
    marks = np.concatenate([np.empty((0, 4, 3)), *rings])
    parts = (triangles_of(scenery.obstacles), _OBSTACLE), (path, _PATH), (marks, _MARK)
    meshes = [_indexed_mesh(ground, _GROUND)] if len(ground.corners) else []
    meshes += [mesh_of(*part) for part in parts if len(part[0])]
    return meshes, np.concatenate([path, marks]).reshape(-1, 3)


def link_object(scene: Any, data: Any, name: str = "") -> Any:
    """A new object in the scene, named after its data unless a name is given."""
    new = bpy.data.objects.new(name or data.name, data)
    scene.collection.objects.link(new)
    return new


def floor_level(feet: Floats) -> float:
    return float(np.percentile(feet[:, 2], 20))


def _evenly(line: Ground, step: float) -> Ground:
    if not len(line):
        return line
    return evenly_along(line, min(_MOST_STEPS, 2 + int(distance_along(line)[-1] / step)))


def _ribbon(line: Ground, width: float) -> Ground:
    """(quads, 4) the corners of a strip along the line."""
    aside = 0.5j * width * np.exp(1j * np.angle(np.gradient(line))) if len(line) else line
    left, right = line + aside, line - aside
    return np.stack([left[:-1], right[:-1], right[1:], left[1:]], axis=1)


def mesh_of(faces: Floats, *colours: tuple[float, ...]) -> Any:
    """A mesh of (faces, corners, 3), with a matte material for each colour."""
    return _indexed_mesh(Faces.apart(faces), *colours)


def _indexed_mesh(faces: Faces, *colours: tuple[float, ...]) -> Any:
    mesh: Any = bpy.data.meshes.new("Scenery")
    starts = np.arange(0, faces.corners.size, faces.corners.shape[1], np.int32)
    for items, name, values in (
        (mesh.vertices, "co", faces.points.astype(np.float32)),
        (mesh.loops, "vertex_index", faces.corners.astype(np.int32).ravel()),
        (mesh.polygons, "loop_start", starts),
    ):
        items.add(len(values))
        items.foreach_set(name, values.ravel())
    mesh.shade_flat()
    mesh.update(calc_edges=True)
    for colour in colours:
        mesh.materials.append(plain_material("Scenery", colour, roughness=1.0))
    return mesh
