"""Sets the scene for a take that was given as data, and bakes it."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from ..blender.bake import takes
from ..blender.data import cue_properties
from ..blender.data.character_properties import settings
from ..blender.data.cue_properties import CueOptions
from ..blender.features.export.exported_character import skins
from ..blender.scene import root_motion, scenes
from ..blender.scene.performer import character_of
from ..core.base.errors import RequestError
from ..core.base.notices import Notice, texts
from ..core.formats.shot_orders import OPTIONS, CueSpec, MarkSpec, Point, TakeSpec, is_rig_file
from . import rigs, scenery
from .outputs import BakedTake
from .plan import require_file


def named(name: str, among: Iterable[Any], what: str) -> Any:
    found = {item.name: item for item in among}
    if name not in found:
        near = difflib.get_close_matches(name, found, 3, 0.4)
        advice = "; it has " + ", ".join(f'"{other}"' for other in near) if near else ""
        raise RequestError(f'The file has no {what} named "{name}"{advice}')
    return found[name]


def check_names(spec: TakeSpec, earlier: Sequence[TakeSpec]) -> None:
    """Refuses what the file lacks, before any take is baked. `earlier` go to the same file."""
    objects = scenes.current().objects
    if isinstance(spec.path, str):
        named(spec.path, objects, "curve")
    for mark in (spec.target, *(spec.route or ())):
        if mark and isinstance(mark.place, str):
            named(mark.place, objects, "object")
    for cue in spec.cues or ():
        if isinstance(cue.target, str):
            named(cue.target, objects, "object")
        if "action" in cue.options:
            named(str(cue.options["action"]), bpy.data.actions, "action")
    for option, value in spec.options.items():
        kind = OPTIONS[option].names
        if kind and not (kind == "actions" and any(value == take.name for take in earlier)):
            _linked(option, str(value))
    rig = str(spec.options.get("character", ""))
    if rig and rig not in objects:
        if is_rig_file(rig):
            require_file(Path(rig))
        elif not any(is_rig_file(take.options.get("character", "")) for take in earlier):
            named(rig, objects, "rig")


def _linked(option: str, name: str) -> Any:
    kind = OPTIONS[option].names
    return named(name, getattr(bpy.data, kind), kind.removesuffix("s"))


class ShotRunner:
    """Bakes takes in turn. One take's character, travel, route or cues do not affect the next."""

    def __init__(self, armature: Object, for_engine: bool = False) -> None:
        """`for_engine` gives takes root motion, unless they ask for another travel."""
        self.armature, self._for_engine = armature, for_engine
        self._rigs = {"": character_of(armature)}
        self._outputs: dict[Object, dict[str, Any]] = {}
        self._rerouted: set[Object] = set()
        self._own_cues: dict[Object, list[CueOptions]] = {}

    def bake(self, spec: TakeSpec) -> tuple[BakedTake, api.Report]:
        options: dict[str, Any] = dict(spec.options)
        character, notes = self.choose_character(options)
        self._set_cues(spec, character)
        tolerance, face = options.pop("tolerance", 0.0), options.pop("face", False)
        for name, value in options.items():
            if OPTIONS[name].names:
                options[name] = _linked(name, value)
        if options.get("extend") and not takes.playing(self.armature):
            raise RequestError(
                f'"{character.name}" is playing no take for --extend to go on from: bake the first'
                " part to a .blend, and give that file"
            )
        if spec.path is not None:
            assert not isinstance(spec.path, Path)
            curve = _curve(spec.path, f"{spec.name} Path".strip())
            report = api.follow_path(self.armature, curve, tolerance, **options)
        elif spec.target is not None:
            target = _object(spec.target, f"{spec.name} Target".strip())
            report = api.reach_target(self.armature, target, face, **options)
        elif spec.route is not None:
            self._set_route(spec, character)
            report = api.follow_route(self.armature, **options)
        else:
            report = api.random_walk(self.armature, **options)
        action = takes.require_playing(self.armature)
        action.name, action.use_fake_user = spec.name or action.name, True
        played = BakedTake(character, skins(character), action, scenery.of(character, action))
        return played, replace(
            report, warnings=(*texts(notes), *report.warnings), notices=(*notes, *report.notices)
        )

    def choose_character(self, options: dict[str, Any]) -> tuple[Object, list[Notice]]:
        """Pops and applies `character`, `travel` and `thin`. Gives the rig, and any notices."""
        name, objects = options.pop("character", ""), scenes.current().objects
        notes: list[Notice] = []
        if name not in self._rigs:
            if name not in objects and is_rig_file(name):
                self._rigs[name], notes = rigs.from_file(Path(name), self.armature)
            else:
                self._rigs[name] = named(name, objects, "rig")
        if self._rigs[name] != character_of(self.armature):
            api.set_character(self.armature, self._rigs[name])
        character = character_of(self.armature)
        own = settings(character)
        now = {"travel": own.travel, "thin": own.thin * scenes.metres_per_unit()}
        first = self._outputs.setdefault(character, now)
        if self._for_engine:
            first = first | {"travel": root_motion.for_engine(character, first["travel"])}
        wanted = {key: options.pop(key, value) for key, value in first.items()}
        if wanted != now:
            api.set_output(self.armature, travel=wanted["travel"].upper(), thin=wanted["thin"])
        return character, notes

    def _set_cues(self, spec: TakeSpec, character: Object) -> None:
        """Its own, or else those that the file had."""
        if spec.cues is None and character not in self._own_cues:
            return
        if character not in self._own_cues:
            in_use = (cue for cue in cue_properties.of(character).cues if cue.enabled)
            self._own_cues[character] = [cue_properties.options_of(cue) for cue in in_use]
        cues = [_cue(cue, f"{spec.name} Cue {n}") for n, cue in enumerate(spec.cues or (), 1)]
        cue_properties.clear(character)
        cue_properties.add(character, *(self._own_cues[character] if spec.cues is None else cues))

    def _set_route(self, spec: TakeSpec, character: Object) -> None:
        if not spec.route and character in self._rerouted:
            raise RequestError("An earlier take has replaced the file's route: put this one first")
        if spec.route:
            self._rerouted.add(character)
            api.clear_route(self.armature)
        for number, mark in enumerate(spec.route or (), 1):
            options: dict[str, Any] = mark.options
            api.add_waypoint(self.armature, _object(mark, f"{spec.name} {number}"), **options)


def _in_scene(point: Point) -> tuple[float, float, float]:
    return point[0] / scenes.metres_per_unit(), point[1] / scenes.metres_per_unit(), 0


def _object(mark: MarkSpec, name: str) -> Object:
    if isinstance(mark.place, str):
        return named(mark.place, scenes.current().objects, "object")
    empty = scenery.link_object(scenes.current(), None, name)
    empty.location = _in_scene(mark.place)
    return empty


def _cue(spec: CueSpec, name: str) -> CueOptions:
    options: dict[str, Any] = dict(spec.options)
    if isinstance(spec.target, str):
        options["target"] = named(spec.target, scenes.current().objects, "object")
    elif spec.target:
        options["target"] = scenery.link_object(scenes.current(), None, name)
        options["target"].location = [own / scenes.metres_per_unit() for own in spec.target]
    if "action" in options:
        options["action"] = named(options["action"], bpy.data.actions, "action")
    return CueOptions(spec.kind.upper(), **options)


def _curve(path: tuple[Point, ...] | str, name: str) -> Object:
    if isinstance(path, str):
        return named(path, scenes.current().objects, "curve")
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, spline = "3D", data.splines.new("POLY")
    spline.use_cyclic_u = path[0] == path[-1] and len(path) > 3
    points = path[:-1] if spline.use_cyclic_u else path
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", [part for point in points for part in (*_in_scene(point), 1)])
    return scenery.link_object(scenes.current(), data, name)
