"""Sets the scene for a take that was given as data, and bakes it."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from ..blender import clips, scene, takes
from ..blender.characters.performer import character_of
from ..blender.characters.settings import settings
from ..core.errors import FileError, RequestError
from ..core.shotfile.model import OPTIONS, Mark, Order, Point, is_rig_file
from .outputs import Played, operator


def named(name: str, among: Iterable[Any], what: str) -> Any:
    found = {item.name: item for item in among}
    if name not in found:
        near = difflib.get_close_matches(name, found, 3, 0.4)
        advice = "; it has " + ", ".join(f'"{other}"' for other in near) if near else ""
        raise RequestError(f'The file has no {what} named "{name}"{advice}')
    return found[name]


def skins(character: Object) -> list[Object]:
    """The meshes that go with a rig."""
    meshes = (item for item in scene.current().objects if item.type == "MESH")
    own = set(character.children_recursive)
    return [m for m in meshes if not m.hide_render and (m in own or m.find_armature() == character)]


class Stage:
    """No take's character, travel or route passes on to the next."""

    def __init__(self, armature: Object) -> None:
        self.armature = armature
        self._rigs = {"": character_of(armature)}
        self._outputs: dict[Object, dict[str, Any]] = {}
        self._rerouted: set[Object] = set()

    def bake(self, order: Order) -> tuple[Played, api.Report]:
        options: dict[str, Any] = dict(order.options)
        character = self._cast(options)
        tolerance, face = options.pop("tolerance", 0.0), options.pop("face", False)
        for name, value in options.items():
            if kind := OPTIONS[name].names:
                options[name] = named(value, getattr(bpy.data, kind), kind.removesuffix("s"))
        if order.path is not None:
            curve = _curve(order.path, f"{order.name} Path".strip())
            report = api.follow_path(self.armature, curve, tolerance, **options)
        elif order.target is not None:
            target = _object(order.target, f"{order.name} Target".strip())
            report = api.reach_target(self.armature, target, face, **options)
        elif order.route is not None:
            self._set_route(order, character)
            report = api.follow_route(self.armature, **options)
        else:
            report = api.random_walk(self.armature, **options)
        action = takes.require_playing(self.armature)
        action.name, action.use_fake_user = order.name or action.name, True
        return Played(character, skins(character), action), report

    def _cast(self, options: dict[str, Any]) -> Object:
        """Takes out the options that are the character's."""
        name = options.pop("character", "")
        if name not in self._rigs:
            objects = scene.current().objects
            from_file = name not in objects and is_rig_file(name)
            self._rigs[name] = _import_rig(Path(name)) if from_file else named(name, objects, "rig")
        if self._rigs[name] != character_of(self.armature):
            api.set_character(self.armature, self._rigs[name])
        character = character_of(self.armature)
        own = settings(character)
        now = {"travel": own.travel, "thin": own.thin * scene.metres_per_unit()}
        first = self._outputs.setdefault(character, now)
        wanted = {key: options.pop(key, value) for key, value in first.items()}
        if wanted != now:
            api.set_output(self.armature, travel=wanted["travel"].upper(), thin=wanted["thin"])
        return character

    def _set_route(self, order: Order, character: Object) -> None:
        if not order.route and character in self._rerouted:
            raise RequestError("An earlier take has replaced the file's route: put this one first")
        if order.route:
            self._rerouted.add(character)
            api.clear_route(self.armature)
        for number, mark in enumerate(order.route or (), 1):
            options: dict[str, Any] = mark.options
            api.add_waypoint(self.armature, _object(mark, f"{order.name} {number}"), **options)


def _add(name: str, data: Any = None) -> Object:
    new = bpy.data.objects.new(name, data)
    scene.current().collection.objects.link(new)
    return new


def _in_scene(point: Point) -> tuple[float, float, float]:
    return point[0] / scene.metres_per_unit(), point[1] / scene.metres_per_unit(), 0


def _object(mark: Mark, name: str) -> Object:
    if isinstance(mark.place, str):
        return named(mark.place, scene.current().objects, "object")
    empty = _add(name)
    empty.location = _in_scene(mark.place)
    return empty


def _curve(path: tuple[Point, ...] | str, name: str) -> Object:
    if isinstance(path, str):
        return named(path, scene.current().objects, "curve")
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, spline = "3D", data.splines.new("POLY")
    spline.use_cyclic_u = path[0] == path[-1] and len(path) > 3
    points = path[:-1] if spline.use_cyclic_u else path
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [part for point in points for part in (*_in_scene(point), 1)])
    return _add(name, data)


def _import_rig(file: Path) -> Object:
    if not file.is_file():
        raise FileError(f"{file}: there is no such file")
    before = set(bpy.data.objects)
    with clips.keeping_scene_time():
        try:
            if file.suffix.lower() == ".fbx":
                operator("import_scene", "fbx")(filepath=str(file.absolute()), use_anim=False)
            else:
                load = operator("import_scene", "gltf")
                load(filepath=str(file.absolute()), disable_bone_shape=True)
        except RuntimeError:
            raise FileError(f"{file}: Blender cannot import it") from None
    rigs: list[Any] = [o for o in bpy.data.objects if o not in before and o.type == "ARMATURE"]
    if not rigs:
        raise FileError(f"{file}: it has no armature")
    rig = max(rigs, key=lambda rig: len(rig.data.bones))
    rig.animation_data_clear()
    return rig
