"""A picture or a film of a take."""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..blender.data import storage
from ..blender.scene import actions, scenes, space
from ..blender.scene.mannequin_mesh import add_mannequin
from ..core.base.arrays import Floats, Ground
from ..core.base.drafts import atomic_file
from ..core.base.errors import RequestError
from ..core.base.signals import distance_along, smooth
from ..core.base.skeleton import at_height, from_above
from . import scenery
from .outputs import BakedTake
from .scenery import link_object

_PICTURE, _FILM = (1280, 720), (640, 360)  # pixels
_SAMPLES = 2  # for Cycles, which is the slow way
_POSE_SPACING, _MOST_POSES = 0.6, 40  # in heights of the character
_CAMERA_SECONDS = 0.5  # between the camera's keys
_ROW_POSES, _ROW_SPACING = 7, 0.55  # of a take that stays on one spot; in heights
_ELEVATION, _OVER_OBSTACLES = 22, 45  # degrees
_LENS, _MARGIN = 50, 1.12  # mm, and the frame against what it must hold
_FLOOR_REACH = 12  # heights of the character, past where it goes
_MOST_TILES = 200  # along the floor, whose squares are a metre wide, or else a whole number
_SKY, _TILES = (0.3, 0.33, 0.38, 1), ((0.8, 0.8, 0.82, 1), (0.68, 0.69, 0.72, 1))
_KINDS = ("scenes", "objects", "meshes", "materials", "worlds", "lights", "cameras", "actions")


def render(take: BakedTake, file: Path, progress: Callable[[float, str], None]) -> None:
    stage = f"Rendering {file.name}"
    progress(0, stage)
    actions.play(take.character, take.action)
    with _temporary_data(), atomic_file(file) as draft:
        meshes = take.meshes or _mannequin(take.character)
        step = max(1, round(_CAMERA_SECONDS * scenes.frame_rate()))
        film = draft.suffix == ".mp4"
        frames = [*take.frames[: -1 : step if film else 2], take.frames[-1]]
        boxes = np.array([_corners(meshes, frame) for frame in frames])
        height = float(np.ptp(boxes[..., 2], axis=1).max())
        feet = at_height(from_above(boxes.mean(axis=1)), boxes[..., 2].min(axis=1))
        props, guides = scenery.meshes_of(take.scenery, feet, height)
        way = from_above(np.vstack([feet, guides]))
        on_the_spot = take.scenery.in_place or np.abs(way - way[0]).max() < _POSE_SPACING * height
        # Side-on to the way, or else to the character.
        ahead = space.facing(take.character) if on_the_spot else ((way - way.mean()) ** 2).sum()
        yaw = float(np.angle(ahead)) / (1 if on_the_spot else 2)
        elevation = _OVER_OBSTACLES if take.scenery.obstacles else _ELEVATION
        shot: Any = bpy.data.scenes.new("Preview")
        add_studio(shot, _FILM if film else _PICTURE, yaw, elevation)
        shot.render.filepath = str(draft)
        shot.camera.data.clip_end = 10 * (np.abs(way - way[0]).max() + _FLOOR_REACH * height)
        for mesh in props if take.scenery.ground else [*props, floor_mesh(way, feet, height)]:
            link_object(shot, mesh)
        if film:
            _film(shot, take, meshes, frames, boxes, lambda at: progress(at, stage))
            return
        seen = [guides]
        for index, shift in _in_a_row(feet, yaw, height) if on_the_spot else _spaced(feet, height):
            add_frozen_pose(shot, meshes, frames[index], shift)
            seen.append(boxes[index] + shift)
        shot.camera.location = viewpoint(shot, np.vstack(seen))
        bpy.ops.render.render(scene=shot.name)
        bpy.data.images["Render Result"].save_render(str(draft), scene=shot)


def _spaced(feet: Floats, height: float) -> list[tuple[int, Floats]]:
    """Which moments to show, and how far to shift each: every step or so, where it is."""
    along = distance_along(from_above(feet))
    count = min(_MOST_POSES, 2 + int(along[-1] / (_POSE_SPACING * height)))
    chosen = np.unique(np.searchsorted(along, np.linspace(0, along[-1], count)))
    return [(index, np.zeros(3)) for index in chosen]


def _in_a_row(feet: Floats, yaw: float, height: float) -> list[tuple[int, Floats]]:
    """As `_spaced`, for a take on one spot: even times, shifted into a row."""
    chosen = np.unique(np.linspace(0, len(feet) - 1, _ROW_POSES).round().astype(int))
    shifts = at_height(_ROW_SPACING * height * np.exp(1j * yaw) * np.arange(len(chosen)))
    return list(zip(chosen, shifts, strict=True))


@contextmanager
def _temporary_data() -> Iterator[None]:
    """Removes the data-blocks that are made in this block."""
    before = {block for kind in _KINDS for block in getattr(bpy.data, kind)}
    try:
        yield
    finally:
        now = [block for kind in _KINDS for block in getattr(bpy.data, kind)]
        bpy.data.batch_remove([block for block in now if block not in before])


def _mannequin(character: Any) -> list[Any]:
    if not storage.is_library(character):
        raise RequestError(f'"{character.name}" has no mesh, so a preview would show nothing')
    return [add_mannequin(character, storage.load_library(character))]


def _posed(meshes: list[Any], frame: int) -> list[Any]:
    scenes.current().frame_set(frame)
    return [mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()) for mesh in meshes]


def _corners(meshes: list[Any], frame: int) -> Floats:
    """The corners of the meshes' bounding boxes on a frame, in world space."""
    posed = _posed(meshes, frame)
    return np.vstack(
        [np.c_[np.array(m.bound_box), np.ones(8)] @ np.array(m.matrix_world)[:3].T for m in posed]
    )


def add_frozen_pose(shot: Any, meshes: list[Any], frame: int, shift: Floats) -> None:
    copies = [
        (bpy.data.meshes.new_from_object(m), m.matrix_world.copy()) for m in _posed(meshes, frame)
    ]
    for mesh, matrix in copies:
        link_object(shot, mesh).matrix_world = Matrix.Translation(shift.tolist()) @ matrix


def _engine() -> str:
    """Workbench is quick, but where Linux has no graphics library it would end the process."""
    try:
        if sys.platform == "linux":
            ctypes.CDLL("libEGL.so.1")
    except OSError:
        return "CYCLES"
    return "BLENDER_WORKBENCH"


def floor_mesh(way: Ground, feet: Floats, height: float) -> Any:
    ground, reach = np.c_[way.real, way.imag], _FLOOR_REACH * height
    low, high = ground.min(axis=0) - reach, ground.max(axis=0) + reach
    metre = 1 / scenes.metres_per_unit()
    tile = metre * np.ceil((high - low).max() / metre / _MOST_TILES)
    x, y = np.mgrid[low[0] // tile : high[0] / tile, low[1] // tile : high[1] / tile].reshape(2, -1)
    corners = tile * ((x + 1j * y)[:, None] + [0, 1, 1 + 1j, 1j])
    floor = scenery.mesh_of(at_height(corners, scenery.floor_level(feet)), *_TILES)
    floor.polygons.foreach_set("material_index", ((x + y) % 2).astype(np.int32))
    return floor


def add_studio(shot: Any, pixels: tuple[int, int], yaw: float, elevation: float) -> None:
    """Gives a scene its render settings, a sky, a sun and a camera."""
    render, own = shot.render, scenes.current().render
    render.resolution_x, render.resolution_y, render.resolution_percentage = *pixels, 100
    render.engine, render.fps, render.fps_base = _engine(), own.fps, own.fps_base
    shot.cycles.samples, shot.cycles.max_bounces, shot.cycles.use_denoising = _SAMPLES, 0, False
    shot.display.render_aa, shot.display.shading.show_shadows = "FXAA", True
    shot.display.shading.shadow_intensity, shot.world = 0.3, bpy.data.worlds.new("Sky")
    shot.world.color = _SKY[:3]
    render.use_persistent_data, shot.view_settings.view_transform = True, "Standard"
    if shot.world.node_tree is None:
        shot.world.use_nodes = True
    sky = next(node for node in shot.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value = _SKY

    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy = 3.0
    link_object(shot, sun).rotation_euler = (0.7, 0, yaw + 0.8)
    shot.camera = link_object(shot, bpy.data.cameras.new("Camera"))
    shot.camera.rotation_euler = (np.radians(90 - elevation), 0, yaw)
    shot.camera.data.lens = _LENS


def viewpoint(shot: Any, points: Floats) -> Floats:
    """The nearest place from which the camera, turned as it is, sees all the points."""
    axes = np.array(shot.camera.rotation_euler.to_matrix())
    seen = points @ axes
    slopes = np.array([1, shot.render.resolution_y / shot.render.resolution_x])
    slopes *= shot.camera.data.sensor_width / 2 / _LENS / _MARGIN
    high, low = ((sign * seen[:, :2] + slopes * seen[:, 2:]).max(axis=0) for sign in (1, -1))
    return axes @ (*(high - low) / 2, ((high + low) / 2 / slopes).max())


def _film(
    shot: Any,
    take: BakedTake,
    meshes: list[Any],
    frames: list[int],
    boxes: Floats,
    progress: Callable[[float], None],
) -> None:
    for item in (take.character, *meshes):
        shot.collection.objects.link(item)
    track = smooth(boxes.mean(axis=1), 0.7, keep_slope=True)
    offset = viewpoint(shot, (boxes - track[:, None]).reshape(-1, 3))
    for frame, place in zip(frames, track, strict=True):
        shot.camera.location = place + offset
        shot.camera.keyframe_insert("location", frame=frame)
    shot.frame_start, shot.frame_end = frames[0], frames[-1]
    output = shot.render.image_settings
    if hasattr(output, "media_type"):
        output.media_type = "VIDEO"
    output.file_format = "FFMPEG"
    shot.render.ffmpeg.format, shot.render.ffmpeg.codec = "MPEG4", "H264"

    def written(*_: Any) -> None:
        progress((shot.frame_current - frames[0]) / len(take.frames))

    bpy.app.handlers.render_write.append(written)
    try:
        bpy.ops.render.render(animation=True, scene=shot.name)
    finally:
        bpy.app.handlers.render_write.remove(written)
