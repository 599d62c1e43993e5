"""A floor, lights and a camera. Cycles on the CPU renders them with no graphics driver."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from motion_graphs.blender.scene.mannequin_mesh import plain_material
from motion_graphs.core.base.arrays import Floats

_SKY, _SKY_STRENGTH = (0.82, 0.88, 1.0, 1.0), 0.55
_FLOOR, _FLOOR_TILE = (0.6, 0.61, 0.63, 1.0), (0.565, 0.575, 0.6, 1.0)
_FLOOR_REACH = 500.0  # metres: to the horizon
_SAMPLES = 16  # enough for the denoiser
_LENS = 60  # mm
_MARGIN = 1.1  # the frame, against what it must hold


def add(scene: Any, name: str, data: Any) -> Any:
    made = bpy.data.objects.new(name, data)
    scene.collection.objects.link(made)
    return made


def add_mesh(scene: Any, name: str, vertices: Floats, faces: Any, material: Any) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    mesh.materials.append(material)
    return add(scene, name, mesh)


def add_floor(scene: Any) -> None:
    """In squares of one metre."""
    material: Any = plain_material("Floor", _FLOOR, roughness=0.9)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    tiles, place = nodes.new("ShaderNodeTexChecker"), nodes.new("ShaderNodeNewGeometry")
    for name, value in ("Color1", _FLOOR), ("Color2", _FLOOR_TILE), ("Scale", 1.0):
        tiles.inputs[name].default_value = value
    links.new(place.outputs["Position"], tiles.inputs["Vector"])
    links.new(tiles.outputs["Color"], surface.inputs["Base Color"])
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * _FLOOR_REACH
    # Just under 0, which is where one layer of the checker's cubes meets the next.
    floor = add_mesh(scene, "Floor", corners - (0, 0, 0.002), [(0, 1, 2, 3)], material)
    floor.hide_select = True


def add_lights(scene: Any) -> None:
    world: Any = bpy.data.worlds.new("Sky")
    if world.node_tree is None:
        world.use_nodes = True
    sky = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = _SKY, _SKY_STRENGTH
    scene.world = world
    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.angle, sun.color = 3.0, np.radians(12), (1.0, 0.94, 0.85)
    add(scene, "Sun", sun).rotation_euler = np.radians((42, 0, 50))


def _camera(scene: Any, elevation: float) -> Any:
    scene.camera = add(scene, "Camera", bpy.data.cameras.new("Camera"))
    scene.camera.rotation_euler = np.radians((90 - elevation, 0, 0))
    scene.camera.data.sensor_fit, scene.camera.data.clip_end = "HORIZONTAL", 2 * _FLOOR_REACH
    return scene.camera


def add_camera(scene: Any, points: Floats, elevation: float) -> None:
    """Looks along +Y, down by that many degrees, and holds all the points."""
    camera, render = _camera(scene, elevation), scene.render
    camera.data.lens = _LENS
    axes = np.array(camera.rotation_euler.to_matrix())
    seen = points @ axes
    slopes = np.array([1, render.resolution_y / render.resolution_x])
    slopes *= camera.data.sensor_width / 2 / _LENS / _MARGIN
    # Slide opposite sides of the view in until they touch: the camera is where they meet.
    high, low = ((sign * seen[:, :2] + slopes * seen[:, 2:]).max(axis=0) for sign in (1, -1))
    camera.location = axes @ (*(high - low) / 2, ((high + low) / 2 / slopes).max())


def add_flat_camera(scene: Any, centre: tuple[float, float, float], width: float) -> None:
    """Looks along +Y with no perspective."""
    camera = _camera(scene, elevation=0)
    camera.data.type, camera.data.ortho_scale = "ORTHO", width
    camera.location = np.subtract(centre, (0, width, 0))


def set_output(scene: Any, width: int, height: int) -> None:
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    render.engine, render.dither_intensity = "CYCLES", 0
    scene.cycles.samples, scene.cycles.max_bounces = _SAMPLES, 3
    scene.view_settings.view_transform = "Standard"


def render(scene: Any, file: Path) -> None:
    """A JPEG if the name says so, and else a PNG."""
    scene.render.image_settings.file_format = "JPEG" if file.suffix == ".jpg" else "PNG"
    scene.render.filepath = str(file.resolve())
    bpy.ops.render.render(write_still=True, scene=scene.name)


@contextmanager
def scratch_scene() -> Iterator[Any]:
    """An empty scene. It goes afterwards, with all that was made meanwhile."""
    data = bpy.data
    kinds: list[Any] = [data.scenes, data.objects, data.meshes, data.materials, data.worlds]
    kinds += [data.lights, data.cameras]
    before = {block for kind in kinds for block in kind}
    try:
        yield data.scenes.new("Picture")
    finally:
        data.batch_remove([block for kind in kinds for block in kind if block not in before])
