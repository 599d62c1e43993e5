"""Pictures of the action that a mannequin is playing. They leave its scene as it was."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import studio

from motion_graphs.blender.data import storage
from motion_graphs.blender.scene import rig
from motion_graphs.blender.scene.mannequin_mesh import plain_material
from motion_graphs.core.base.arrays import Floats, Ground
from motion_graphs.core.base.skeleton import at_height, from_above

# How to turn a character whose left is at +X, for a camera that looks along +Y.
SIDES = {"front": 1, "right": 1j, "back": -1, "left": -1j}

_POSE_SPACING = 1.05  # metres along the floor, between the poses of a take's picture
_FIRST_TINT = np.array((0.1, 0.33, 0.6, 1.0))  # the earliest pose; later ones fade to wood
_PATH_COLOUR, _PATH_WIDTH = (0.95, 0.22, 0.03, 1.0), 0.05
_CELL_WIDTH, _CELL_HEIGHT = 1.15, 2.15  # hip heights, for each pose of a contact sheet
_FLOOR_LINE = (0.05, 0.05, 0.06, 1.0)


def _play(mannequin: Any, frames: Sequence[int]) -> Iterator[tuple[complex, complex]]:
    """Shows each frame, and gives the hips' place and the direction of their left."""
    armature, scene = mannequin.parent, bpy.context.scene
    assert scene is not None
    library = storage.load_library(armature)
    bones: list[Any] = rig.find_bones(armature, library.skeleton)
    joints = (library.body.hips, *(leg.thigh for leg in library.body.legs))
    watched = [armature.pose.bones[bones[joint].name] for joint in joints]
    before = scene.frame_current
    try:
        for frame in frames:
            scene.frame_set(frame)
            hips, left, right = (complex(*(armature.matrix_world @ b.head).xy) for b in watched)
            yield hips, (left - right) / abs(left - right)
    finally:
        scene.frame_set(before)


def _statue(scene: Any, mannequin: Any, turn: complex = 1, shift: Floats | None = None) -> Any:
    """A copy of the present pose, turned about the vertical and then shifted."""
    posed = mannequin.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh: Any = bpy.data.meshes.new_from_object(posed)
    mesh.transform(posed.matrix_world)
    points = _points(mesh)
    points = at_height(from_above(points) * turn, points[:, 2]) + (0 if shift is None else shift)
    mesh.vertices.foreach_set("co", points.ravel())
    studio.add(scene, "Pose", mesh)
    return mesh


def _points(mesh: Any) -> Floats:
    flat = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.vertices.foreach_get("co", flat)
    return flat.reshape(-1, 3)


def _ribbon(scene: Any, edge: Floats, other_edge: Floats, colour: tuple[float, ...]) -> None:
    count = len(edge)
    faces = [(i, i + 1, count + i + 1, count + i) for i in range(count - 1)]
    material = plain_material("Line", colour, roughness=1.0)
    studio.add_mesh(scene, "Line", np.concatenate([edge, other_edge]), faces, material)


def _spaced_frames(mannequin: Any) -> list[int]:
    first, last = mannequin.parent.animation_data.action.frame_range
    frames = range(round(first), round(last) + 1)
    track = np.array([hips for hips, _ in _play(mannequin, frames)])
    along = np.r_[0, np.cumsum(np.abs(np.diff(track)))]
    marks = np.linspace(0, along[-1], 1 + max(1, round(along[-1] / _POSE_SPACING)))
    return [frames[index] for index in np.searchsorted(along, marks)]


def render_take(mannequin: Any, file: Path, path: Ground | None = None, width: int = 1600) -> None:
    """The whole take from -Y and above: a pose every metre or so, and the path on the floor."""
    frames = _spaced_frames(mannequin)
    with studio.scratch_scene() as scene:
        statues = [_statue(scene, mannequin) for _ in _play(mannequin, frames)]
        for age, statue in zip(np.linspace(1, 0, len(statues)), statues, strict=True):
            for slot, (wood, shade) in enumerate(zip(statue.materials, (1, 0.4), strict=True)):
                tint = _FIRST_TINT * (shade, shade, shade, 1)
                colour = np.array(wood.diffuse_color) * (1 - age**0.7) + tint * age**0.7
                statue.materials[slot] = plain_material("Tinted", tuple(colour))
        if path is not None:
            aside = 0.5j * _PATH_WIDTH * np.exp(1j * np.angle(np.gradient(path)))
            _ribbon(scene, at_height(path + aside), at_height(path - aside), _PATH_COLOUR)
        studio.set_output(scene, width, width // 3)
        studio.add_floor(scene)
        studio.add_lights(scene)
        studio.add_camera(scene, np.concatenate([_points(s)[::20] for s in statues]), elevation=20)
        studio.render(scene, file)


def render_sheet(
    mannequin: Any,
    file: Path,
    frames: Sequence[int],
    side: str = "right",
    columns: int = 10,
    width: int = 1600,
) -> None:
    """A contact sheet: each frame's pose from the same one of its SIDES, over the floor's line."""
    size = storage.load_library(mannequin.parent).body.hip_height
    across, down = _CELL_WIDTH * size, _CELL_HEIGHT * size
    columns = min(columns, len(frames))
    rows = -(-len(frames) // columns)
    with studio.scratch_scene() as scene:
        for cell, (hips, left) in enumerate(_play(mannequin, frames)):
            (row, column), turn = divmod(cell, columns), SIDES[side] / left
            shift = at_height(np.array((column + 0.5) * across - hips * turn), -row * down)
            _statue(scene, mannequin, turn, shift)
        ends = np.array([0, columns * across]) + 1j * across  # behind, to hide no sunken foot
        for floor in -down * np.arange(rows):
            _ribbon(scene, at_height(ends, floor), at_height(ends, floor - down / 150), _FLOOR_LINE)
        studio.set_output(scene, width, round(width * rows * down / (columns * across)))
        studio.add_lights(scene)
        centre = (columns * across / 2, 0, (0.95 - rows / 2) * down)
        studio.add_flat_camera(scene, centre, columns * across)
        scene.cycles.use_denoising = False  # it takes longer than the rest, and there is no floor
        studio.render(scene, file)
