"""FBX and glTF files, through Blender's own importers.

A file with a new skeleton stays in the scene, skin and all, and becomes a library. One whose
clips join a library, or that has no skin, leaves nothing else behind.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ....core.base.errors import FileError, LibraryError, MotionGraphsError
from ....core.library.assemble import adopt, assemble
from ....core.library.capture import Capture
from ....core.library.library_model import Library
from ....core.library.names import unnumbered
from ....core.library.same_skeleton import SAME_BONES, has_its_bones, same_tree
from ...data import storage
from ...scene import actions, clip_actions, rig, scenes, space
from ...scene.binding import bind
from ...scene.clip_actions import ImportReport
from ...scene.fbx_import import import_fbx
from ...scene.gltf_import import import_gltf, importable_blocks
from . import adopting, node_clips
from .merging import add_assembled, add_retargeted

SUFFIXES = (".fbx", ".glb", ".gltf")
_FBX_START = 1.0  # the frame on which Blender's importer puts an FBX take's time 0


def found_in(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path] if path.suffix.lower() in SUFFIXES else []
    found = []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.lower().endswith(SUFFIXES) and n[0] != "."]
    return sorted(found)


def add(path: Path, homes: list[Object], retarget: bool) -> list[ImportReport]:
    """Each animated rig in the file joins a library among `homes`, or else becomes one."""
    if not os.path.isfile(path):
        raise FileError(f"{path}: there is no such file or folder")
    scenes.leave_mode()
    objects = scenes.view_layer().objects
    before, active, selected = set(importable_blocks()), objects.active, list(objects.selected)
    reports: list[ImportReport] = []
    try:
        factor = _run_importer(path)
        new = [block for block in importable_blocks() if block not in before]
        takes = [block for block in new if isinstance(block, Action)]
        for take in takes if factor != 1 else ():
            actions.stretch(take, _FBX_START, factor)
        imported = [block for block in new if isinstance(block, Object)]
        if players := [own for own in imported if own.type == "ARMATURE"]:
            reports = _add_rigs(path, players, takes, homes, retarget)
        else:
            captures = node_clips.node_captures(imported)
            bpy.data.batch_remove(new)
            return _add_nodes(path, captures, homes, retarget)
    except MotionGraphsError as error:
        bpy.data.batch_remove([block for block in importable_blocks() if block not in before])
        objects.active = active
        for chosen in selected:
            chosen.select_set(True)
        raise type(error)(f"{path.name}: {error}") from None
    if all(report.armature in homes for report in reports):
        bpy.data.batch_remove(new)
    else:
        _resize(imported, takes, reports[0].armature, homes)
    return reports


def _run_importer(path: Path) -> float:
    """Returns how many of the scene's frames each of the new actions' should last."""
    fbx, fps = path.suffix.lower() == ".fbx", scenes.frame_rate()
    module = "io_scene_fbx" if fbx else "io_scene_gltf2"
    preferences: Any = bpy.context.preferences
    with clip_actions.keeping_scene_time():
        try:
            if module not in preferences.addons:
                bpy.ops.preferences.addon_enable(module=module)
            if fbx:
                import_fbx(path)
            else:
                import_gltf(path, for_clips=True)
        except RuntimeError as error:
            lines = [line for line in str(error).splitlines() if line.strip()]
            cause = [line for line in lines if not line.startswith("Location:")][-1]
            raise FileError(f"Blender cannot read it ({cause.removeprefix('Error: ')})") from None
        finally:
            scenes.leave_mode()
        return fps / scenes.frame_rate()


def _add_rigs(
    path: Path, players: list[Object], takes: list[Action], homes: list[Object], retarget: bool
) -> list[ImportReport]:
    reports, refusals = [], []
    for player in players:
        own = adopting.usable(player, takes)
        # The FBX importer gives each rig its own actions, and names them after it.
        own = [take for take in own if take.name.startswith(f"{player.name}|")] or own
        for take in own:
            take.name = _clip_name(take.name, path, alone=len(own) == 1)
        try:
            if own:
                with scenes.at_frame(round(own[0].frame_range[0])):  # its object may be keyed
                    scenes.evaluate(player)
                    reports.append(_add_player(player, own, homes, retarget))
        except LibraryError as error:
            refusals.append(error)
    if not reports:
        hint = "To bake onto its rig, import it with Blender and choose it under Character"
        raise refusals[0] if refusals else FileError(f"it has no animation. {hint}")
    return reports


def _add_nodes(
    path: Path, captures: list[Capture], homes: list[Object], retarget: bool
) -> list[ImportReport]:
    """A file with no skin is a capture like any other, and gets an armature as a BVH file does."""
    if not captures:
        raise FileError("it has no armature, and no animated tree of joints")
    captures = [replace(c, name=c.name if captures[1:] else path.stem) for c in captures]
    joined = homes[0] if homes else None
    for home in homes:
        library = storage.load_library(home)
        if own := node_clips.on_rig(captures, home, library):
            return add_assembled(home, [adopt(own, library, skip_known=True)], path.stem, retarget)
        if same_tree(library.skeleton, captures[0].skeleton):
            joined = home
    results = assemble(captures, storage.load_library(joined) if joined else None)
    return add_assembled(joined, results, path.stem, retarget)


def _clip_name(name: str, path: Path, alone: bool) -> str:
    """A lone take is often "mixamo.com" or "Take 001". FBX names are "rig|take|layer"."""
    if alone:
        return path.stem
    parts = name.split("|")
    named = [part for part in parts[1:] if "layer" not in part.lower()]
    return named[-1] if named else name


def _add_player(
    player: Object, takes: list[Action], homes: list[Object], retarget: bool
) -> ImportReport:
    for home in homes:
        library = storage.load_library(home)
        if captures := _on_same_skeleton(player, takes, home, library):
            actions.check_assignable(home)
            result = adopt(captures, library, skip_known=True)
            _free_names(takes)
            return ImportReport.of(
                home, clip_actions.add(home, result.library, result.new_clips), result.notices
            )
    report = adopting.adopt_actions(player, takes)
    if retarget and homes:
        actions.check_assignable(homes[0])
        library = storage.load_library(player)
        _free_names(takes)
        return add_retargeted(homes[0], library)
    for track in list(player.animation_data.nla_tracks) if player.animation_data else ():
        track.mute = True
    actions.play(player, takes[0])
    notices = (own for own in report.notices if own.code != adopting.WRONG_UNIT)  # it is resized
    return ImportReport.of(report.armature, report.clips, notices)


def _free_names(takes: list[Action]) -> None:
    """Renames the imported actions, so that the library's own can have their names."""
    for take in takes:
        take.name = "Imported"


def _on_same_skeleton(
    player: Object, takes: list[Action], home: Object, library: Library
) -> list[Capture]:
    """The takes in the library's terms, or none. Files of one rig may differ in rest pose."""
    bones, own, body = rig.bones_of(player), rig.find_bones(home, library.skeleton), library.body
    if not all(bone and bone.name in bones for bone in own):
        return []
    joints = [joint for leg in body.legs for joint in (leg.knee, leg.ankle)]

    def length(rig_bones: Any) -> float:
        legs = [rig_bones[own[joint].name] for joint in joints]  # type: ignore[union-attr]
        return sum(
            (bone.head_local - bone.parent.head_local).length for bone in legs if bone.parent
        )

    if not (size := length(bones) / length(rig.bones_of(home))):
        return []
    first = adopting.record(player, takes[:1], home, library, size)
    if not has_its_bones(library, first[0].poses):
        return []
    captures = first + adopting.record(player, takes[1:], home, library, size)
    return [replace(capture, name=unnumbered(capture.name)) for capture in captures]


def _resize(
    objects: list[Object], takes: list[Action], armature: Object, homes: list[Object]
) -> None:
    """Brings a file that was saved in the wrong unit to the size that its library was given."""
    if armature in homes:
        return
    binding = bind(armature, storage.load_library(armature).skeleton)
    size = space.placement(armature).scale * binding.from_library.scale * scenes.metres_per_unit()
    if abs(size - 1) < SAME_BONES:
        return
    scaled = any(c.find("scale") for take in takes for _, c in actions.channel_sets(take))
    for top in (o for o in objects if o.parent is None):
        top.location /= size
        if scaled:
            top.delta_scale /= size
        else:
            top.scale /= size
    for take in takes if armature.parent is None else ():
        for _, curves in actions.channel_sets(take):
            for curve in (curve for curve in curves if curve.data_path == "location"):
                for key in curve.keyframe_points:
                    key.co.y /= size
                curve.update()
