"""Writes the scene, or its takes, to a file. A failure leaves no partial file."""

import io
import json
import os
import re
import secrets
import shutil
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import addon_utils
import bpy
import numpy as np
from bpy.types import Action, Object

from ..blender.data import home
from ..blender.scene import actions, playback, scenes
from ..core.base import quat
from ..core.base.capacity import require_memory
from ..core.base.skeleton import Skeleton, WorldPoses, to_local
from ..core.formats.bvh_writer import bvh_text
from .scenery import PreviewSet
from .stopping import removed_afterwards

_BLOCK = 8192  # bytes: more than a full disk leaves free in a file's last block
_ADD_ONS = {"fbx": "io_scene_fbx", "gltf": "io_scene_gltf2", "bvh": "io_anim_bvh"}
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


@dataclass(frozen=True)
class BakedTake:
    character: Object
    meshes: list[Object]
    action: Action
    scenery: PreviewSet

    @property
    def frames(self) -> range:
        first, last = map(round, self.action.frame_range[:])
        return range(first, last + 1)


def operator(group: str, kind: str) -> Any:
    """One of Blender's own importers or exporters, which a user may have switched off."""
    if not addon_utils.check(_ADD_ONS[kind])[1]:
        addon_utils.enable(_ADD_ONS[kind], default_set=True)
    if not addon_utils.check(_ADD_ONS[kind])[1]:
        raise ImportError(f"Blender's add-on {_ADD_ONS[kind]} is not installed")
    return getattr(getattr(bpy.ops, group), kind)


@contextmanager
def atomic_file(file: Path) -> Iterator[Path]:
    """Yields a temporary path, renamed to `file` on success. Same folder, for relative paths."""
    file = file.resolve()
    draft = file.with_name(f".{secrets.token_hex(6)}{file.suffix.lower()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with removed_afterwards(draft.with_suffix("")):
            yield draft
            _require_room(draft)
            if draft.suffix == ".blend" and file.exists():
                # As Blender keeps it. A copy, so that the file is at no time missing.
                os.replace(shutil.copy2(file, f"{draft}1"), f"{file}1")
            os.replace(draft, file)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or _last_words(error)
        raise OSError(f"{file} could not be written: {cause}") from error


def _require_room(draft: Path) -> None:
    """Blender cuts a film short on a full disk, and says nothing. So see that more would fit."""
    size = draft.stat().st_size
    with draft.open("ab") as file:
        file.write(bytes(_BLOCK))
    os.truncate(draft, size)


def _last_words(error: Exception) -> str:
    """An exporter's error holds its whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
    return re.sub(r"^(OS)?Error: (\[Errno \d+\] )?", "", lines[-1] if lines else "")


def write(file: Path, takes: list[BakedTake]) -> None:
    scenes.leave_mode()
    require_memory()
    with atomic_file(file) as draft:
        if draft.suffix == ".blend":
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, compress=True)
        elif draft.suffix == ".bvh":
            draft.write_text(_bvh(takes[0]), "utf-8")
        else:
            _export(draft, takes)


def _export(file: Path, takes: list[BakedTake]) -> None:
    """The characters and their meshes, with an animation for each take and no other."""
    wanted = {item for take in takes for item in (take.character, *take.meshes)}
    for item in scenes.view_layer().objects:
        if item in wanted:
            item.hide_viewport = item.hide_select = False
            item.hide_set(False)
        item.select_set(item in wanted)
    _key_objects(takes)
    with _as_tracks(takes), redirect_stderr(io.StringIO()):  # where Blender prints that too
        if file.suffix == ".glb":
            operator("export_scene", "gltf")(
                filepath=str(file),
                use_selection=True,
                export_animation_mode="ACTIONS",
                export_anim_single_armature=False,
                export_anim_slide_to_zero=True,
                export_optimize_animation_keep_anim_object=True,
            )
            _scale_glb(file, scenes.metres_per_unit())
        else:
            operator("export_scene", "fbx")(
                filepath=str(file),
                use_selection=True,
                add_leaf_bones=False,
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=True,
                bake_anim_simplify_factor=0,  # or planted feet would drift
            )


def _key_objects(takes: list[BakedTake]) -> None:
    """If one take moves an object, all must key it, or they play from where that one left it."""
    carried = {take.character for take in takes if actions.moves_object(take.action)}
    for take in takes:
        if take.character in carried and not actions.moves_object(take.action):
            actions.assign(take.character, take.action)
            home.go(take.character)
            turn = _ROTATIONS.get(take.character.rotation_mode, "rotation_euler")
            for path in "location", turn:
                take.character.keyframe_insert(path, frame=take.frames[0])


def _scale_glb(file: Path, metres: float) -> None:
    """glTF is in metres, but Blender's exporter ignores the scene's Unit Scale."""
    if metres == 1:
        return
    data = file.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]  # of the JSON, which is the first chunk
    header = json.loads(data[20:end])
    for part in header["scenes"]:
        if roots := part.get("nodes"):
            part["nodes"] = [len(header["nodes"])]
            header["nodes"].append({"name": "Metres", "scale": [metres] * 3, "children": roots})
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<II", 20 + len(text) + len(data) - end, len(text))
    file.write_bytes(data[:8] + sizes + b"JSON" + text + data[end:])


@contextmanager
def _as_tracks(takes: list[BakedTake]) -> Iterator[None]:
    """Both exporters make an animation of each NLA strip. The rig loses its own strips."""
    for character in {take.character for take in takes}:
        tracks: Any = character.animation_data.nla_tracks  # type: ignore[union-attr]
        while tracks:
            tracks.remove(tracks[0])
    with ExitStack() as stack:
        for take in takes:
            actions.assign(take.character, take.action)
            animation: Any = take.character.animation_data
            slot, track = getattr(animation, "action_slot", None), animation.nla_tracks.new()
            strip = track.strips.new(take.action.name, take.frames[0], take.action)
            track.name = strip.name = take.action.name
            if slot:
                strip.action_slot = slot
            animation.action = None
            stack.callback(animation.nla_tracks.remove, track)
        yield


def _bvh(take: BakedTake) -> str:
    """The take as BVH text, in world space, on the deforming bones and their ancestors."""
    rig: Any = take.character
    deforming = [bone for bone in rig.data.bones if bone.use_deform] or list(rig.data.bones)
    kept = {above.name for bone in deforming for above in (bone, *bone.parent_recursive)}
    bones = [rig.data.bones[name] for name in sorted(kept)]
    bones.sort(key=lambda bone: len(bone.parent_recursive))
    names = [bone.name for bone in bones]
    parents = np.array([names.index(bone.parent.name) if bone.parent else -1 for bone in bones])
    posed = playback.record(rig, take.frames)[:, [rig.pose.bones.find(name) for name in names]]
    rest = np.array([rig.matrix_world @ bone.matrix_local for bone in bones])
    metres = scenes.metres_per_unit()

    def turns(matrix: Any) -> Any:
        axes = matrix[..., :3, :3]
        return quat.from_matrix(axes / np.linalg.norm(axes, axis=-2, keepdims=True))

    # A BVH file has one root: any others hang from the first.
    parents[1:] = np.maximum(parents[1:], 0)
    rotations = quat.multiply(turns(posed), quat.inverse(turns(rest)))
    poses = to_local(parents, WorldPoses(rotations, posed[..., :3, 3] * metres))
    heads = rest[:, :3, 3] * metres
    tips = rest[:, :3, 1] * np.array([bone.length for bone in bones])[:, None] * metres
    skeleton = Skeleton(tuple(names), parents, heads - heads[np.maximum(parents, 0)], tips)
    return bvh_text(skeleton, poses, scenes.frame_rate())
