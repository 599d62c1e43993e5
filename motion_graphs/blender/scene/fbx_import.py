"""Blender's two FBX importers: the usual one, and the one that reads text and old files too."""

from pathlib import Path
from typing import Any

import bpy

from ...core.base.errors import FileError
from . import scenes

_BINARY = b"Kaydara FBX Binary  \x00\x1a\x00"  # and then the version, in four bytes
_OLDEST_USUAL = 7100  # the version of 2011
_HEADER_BYTES = 4096


def import_fbx(path: Path, animation: bool = True) -> None:
    before = set(bpy.data.objects)
    _import(path, animation)
    for new in set(bpy.data.objects) - before:
        if new.type == "ARMATURE":
            _disconnect(new)


def _disconnect(armature: Any) -> None:
    """Blender connects a bone that is in line with its parent. Hips could then not leave a root."""
    if any(bone.use_connect for bone in armature.data.bones):
        scenes.activate(armature)
        bpy.ops.object.mode_set(mode="EDIT")
        for bone in armature.data.edit_bones:
            bone.use_connect = False
        scenes.leave_mode()


def _import(path: Path, animation: bool) -> None:
    operators: Any = bpy.ops
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
    except OSError as error:
        raise FileError(f"it cannot be opened ({error.strerror})") from None
    version = int.from_bytes(header[len(_BINARY) :][:4], "little")
    if header.startswith(_BINARY) and version >= _OLDEST_USUAL:
        operators.import_scene.fbx(filepath=str(path), use_anim=animation)
    elif b"FBX" not in header:
        raise FileError("Blender cannot read it (it is not an FBX file)")
    elif bpy.app.version < (4, 5, 0):
        raise FileError(
            "it is a text FBX file, or one from before 2011, which needs Blender 4.5 or later."
            " Or else export it again, as binary FBX"
        )
    else:
        operators.wm.fbx_import(filepath=str(path), use_anim=animation)
