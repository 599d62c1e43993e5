"""The commands. Each gives its result as plain data."""

import math
import os
from argparse import Namespace
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from .. import api
from ..blender.bake import takes
from ..blender.data import storage
from ..blender.data.properties import stored
from ..blender.features import current
from ..blender.features.clips import importing
from ..blender.features.export.exported_character import skins
from ..blender.registration import register
from ..blender.scene import curves, scenes
from ..blender.scene.mannequin_mesh import add_mannequin
from ..core.base.capacity import require_memory
from ..core.base.drafts import atomic_file
from ..core.base.errors import FileError, LibraryError, is_machine_fault
from ..core.base.notices import UNMET, texts
from . import outputs, preview, scenery
from .outputs import BakedTake
from .plan import OutputFile, engine_of, file_for, naming_take, require_file
from .shot_runner import ShotRunner, check_names, named
from .summary import Messages

NEW_FILE_FPS = 30
_UNPACKED = 2  # times its size: about what a .blend takes in memory


def make_ready() -> None:
    if not hasattr(bpy.types.Scene, "motion_graphs"):
        register()


def build(flags: Namespace, messages: Messages) -> dict[str, Any]:
    if flags.onto:
        _open(flags.onto)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    _set_rate(flags.fps or (None if flags.onto else NEW_FILE_FPS))
    before, chosen = {own: _clip_count(own) for own in _libraries()}, current.library()
    imported = _import(flags, messages)
    warnings = list(imported.warnings)
    if chosen:
        current.choose(chosen)  # or later bakes would change skeleton
        warnings += [
            f'Clips that could not join "{chosen.name}" went to a new library, "{new.name}", which'
            " a bake uses only with --library. To fit another skeleton's clips, give --retarget"
            for new in _libraries()
            if new not in before
        ]
    for armature in _libraries():
        if before.get(armature) == _clip_count(armature) and armature != imported.armature:
            continue
        data = storage.readable(armature)
        graph = data.graph if storage.has_graph(data) else None
        threshold, mirror = (graph.asked_threshold, graph.mirror) if graph else (0, True)
        threshold = threshold if flags.threshold is None else flags.threshold
        mirror = mirror if flags.mirror is None else flags.mirror
        try:
            warnings += api.build_graph(armature, threshold=threshold, mirror=mirror).warnings
        except api.GraphError as error:
            if armature == current.library() or is_machine_fault(error):
                raise
            warnings.append(f'"{armature.name}" has no graph. {error}')
        if armature not in before and not skins(armature):
            add_mannequin(armature, storage.load_library(armature))
    for warning in warnings:
        messages.say(f"warning: {warning}")
    messages.progress(1, f"Writing {flags.output.name}")
    outputs.write(flags.output, imported.armature, [])
    described = [_describe(armature) for armature in _libraries()]
    return {"libraries": described, "warnings": warnings, "outputs": [str(flags.output)]}


def _import(flags: Namespace, messages: Messages) -> api.ImportReport:
    if not flags.mocap:
        _require_libraries(flags.onto)
        return api.ImportReport(current.require_library(), (), ())
    messages.progress(0, "Importing")
    paths = [os.path.abspath(path) for path in flags.mocap]
    units = flags.metres_per_unit, flags.up, flags.amc_fps
    report = importing.import_files(importing.request_for(paths, *units, flags.retarget))
    for notice in report.notices:
        if notice.severity == UNMET:  # a path that was named gave no clip
            raise FileError(notice.text)
    return report


def _clip_count(armature: Object) -> int:
    return len(stored(armature.data).clips)


def bake(flags: Namespace, output_files: list[OutputFile], messages: Messages) -> dict[str, Any]:
    baked: list[dict[str, Any]] = []
    count = sum(len(output.specs) for output in output_files)
    if not count:
        messages.say("warning: This part has no takes, as there are more parts than takes")
    for output in output_files:
        # Each file starts afresh, so it is the same whichever others are made with it.
        _open(flags.blend)
        _set_rate(flags.fps)
        runner, played = ShotRunner(_library(flags), for_engine=bool(flags.engine)), []
        if not baked:
            _check_all(flags, output_files)
        for spec in output.specs:
            messages.progress(len(baked) / count, f"Baking {spec.name}".strip())
            with naming_take(flags.shots, spec):
                take, report = runner.bake(spec)
            for warning in report.warnings:
                messages.say(f"warning: {spec.name}{': ' * bool(spec.name)}{warning}")
            played.append(take)
            baked.append(_describe_take(take.action, report) | {"output": str(output.file)})
        # Only now, as a later take may have asked for one of the older actions by its name.
        for spec, take, described in zip(output.specs, played, baked[-len(played) :], strict=True):
            _take_name(spec.name, take.action, saved=output.file.suffix.lower() == ".blend")
            described["name"] = take.action.name
        messages.progress(len(baked) / count, f"Writing {output.file.name}")
        _write(output.file, runner.armature, played, flags, messages)
        for take, file in zip(played, output.previews, strict=False):
            preview.render(take, file, messages.progress)
            messages.written.append(str(file))
    met = all(take["met"] for take in baked)
    return {"met": met, "takes": baked, "outputs": messages.written}


def locomotion(flags: Namespace, messages: Messages) -> dict[str, Any]:
    _open(flags.blend)
    _set_rate(flags.fps)
    armature, names = _library(flags), ("character", "travel", "thin")
    options = {name: value for name in names if (value := getattr(flags, name)) is not None}
    character, notices = ShotRunner(armature).choose_character(options)
    messages.progress(0, "Baking the locomotion set")
    report = api.bake_locomotion(armature, tags=flags.tags, seed=flags.seed)
    for warning in (*texts(notices), *report.warnings):
        messages.say(f"warning: {warning}")
    files, baked = defaultdict(list), []
    for name, action in report.actions.items():
        _take_name(name, action, saved=flags.output.suffix.lower() == ".blend")
        file, around = file_for(flags.output, name), scenery.of(character, action)
        files[file].append(BakedTake(character, skins(character), action, around))
        baked.append(_describe_take(action, report.reports[name]) | {"output": str(file)})
    for file, played in files.items():
        messages.progress(len(messages.written) / len(files), f"Writing {file.name}")
        _write(file, armature, played, flags, messages)
    found = {"met": report.met, "takes": baked, "left_out": report.left_out}
    return found | {"outputs": messages.written}


def _write(
    file: Path, library: Object, played: list[BakedTake], flags: Namespace, messages: Messages
) -> None:
    for warning in outputs.write(file, library, played, engine_of(flags)):
        messages.say(f"warning: {warning}")
    messages.written.append(str(file))


def _check_all(flags: Namespace, output_files: list[OutputFile]) -> None:
    for output in output_files:
        for index, spec in enumerate(output.specs):
            with naming_take(flags.shots, spec):
                check_names(spec, output.specs[:index])


def _take_name(name: str, action: Action, saved: bool) -> None:
    """Takes the name from an older take, or from any action if the file will not be saved."""
    holder = next((a for a in bpy.data.actions if a.name == name and not a.library), action)
    if holder != action and (stored(holder).version or not saved):
        numbered, action.name = action.name, ""
        holder.name = numbered
        action.name = name


def export_graph(flags: Namespace, messages: Messages) -> dict[str, Any]:
    _open(flags.blend)
    armature = _library(flags)
    notices = ShotRunner(armature).choose_character({"character": flags.character or ""})[1]
    messages.progress(0, f"Writing {flags.output.name}")
    budget = {} if flags.budget is None else {"budget": flags.budget}
    with atomic_file(flags.output) as draft:
        draft.touch()  # so that a folder that cannot be written is refused by the name given
        graph = asdict(api.export_graph(armature, draft, **budget))
    del graph["filepath"]
    graph["notices"] = [*map(asdict, notices), *graph["notices"]]
    graph["warnings"] = [*texts(notices), *graph["warnings"]]
    for warning in graph["warnings"]:
        messages.say(f"warning: {warning}")
    return {"graph": graph, "outputs": [str(flags.output)]}


def info(flags: Namespace) -> dict[str, Any]:
    _open(flags.blend)
    _require_libraries(flags.blend)
    return {
        "fps": round(scenes.frame_rate(), 3),
        "libraries": [_describe(armature) for armature in _libraries()],
        "takes": [_describe_take(take, takes.read_report(take)) for take in takes.in_file()],
        "curves": [item.name for item in scenes.current().objects if item.type in curves.TYPES],
    }


def _open(file: Path) -> None:
    require_file(file)
    require_memory(_UNPACKED * file.stat().st_size)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(file.absolute()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        cause = str(error).strip().removeprefix("Error: ")
        raise FileError(f"{file}: Blender cannot open it ({cause})") from None


def _set_rate(fps: float | None) -> None:
    if fps:
        render = scenes.current().render
        render.fps, render.fps_base = math.ceil(fps), math.ceil(fps) / fps
        scenes.view_layer().update()


def _libraries() -> list[Object]:
    return list(filter(storage.is_library, scenes.current().objects))


def _require_libraries(file: Path) -> None:
    if not _libraries():
        raise LibraryError(f"{file} has no library of clips: make one with the build command")


def _library(flags: Namespace) -> Object:
    _require_libraries(flags.blend)
    if flags.library is None:
        return current.require_library()
    return named(flags.library, _libraries(), "library")


def _describe(armature: Object) -> dict[str, Any]:
    data = storage.readable(armature)
    graph = {
        "transitions": data.graph.transitions,
        "threshold": data.graph.threshold,
        "mirror": data.graph.mirror,
        "out_of_date": storage.is_out_of_date(data),
    }
    clips = [
        {
            "name": clip.name,
            "frames": clip.frames,
            "seconds": clip.frames / clip.fps,
            "enabled": clip.enabled,
            "usable": clip.usable if clip.usable >= 0 else None,
            "gaits": clip.gaits.split(", ") if clip.gaits else [],
        }
        for clip in data.clips
    ]
    return {
        "name": armature.name,
        "current": armature == current.library(),
        "joints": len(data.joints),
        "clips": clips,
        "graph": graph if storage.has_graph(data) else None,
    }


def _describe_take(action: Action, report: api.Report) -> dict[str, Any]:
    first = {"name": action.name, "frame_start": stored(action).frame_start}
    fields = asdict(report)
    for piece in fields["pieces"]:
        del piece["key"]  # which means nothing outside the library
    return first | fields | {"transitions": report.transitions}
