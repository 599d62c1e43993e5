"""A character that is given as a file."""

import hashlib
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from ..blender.scene import clip_actions, scenes
from ..blender.scene.fbx_import import import_fbx
from ..blender.scene.file_operators import file_operator
from ..blender.scene.gltf_import import import_gltf
from ..core.base.errors import FileError, concerning
from ..core.base.notices import Notice
from ..core.library.units import USUAL_LEG, real_unit
from .plan import require_file

_SOURCE = "motion_graphs_source"  # a property of the rig: the digest of its file
_WRONG_UNIT = 8.0  # times the library's size, or its inverse: the least mix-up makes 10


def from_file(file: Path, library: Object) -> tuple[Object, list[Notice]]:
    """The rig, which the scene may have from an earlier run, and any notices."""
    require_file(file)
    try:
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError as error:
        raise FileError(f"{file}: cannot be opened ({error.strerror})") from None
    for known in scenes.current().objects:
        if known.get(_SOURCE) == digest:
            return known, []
    objects = _import(file)
    rigs = [own for own in objects if own.type == "ARMATURE"]
    if not rigs:
        raise FileError(f"{file}: it has no armature")
    rig = max(rigs, key=lambda rig: len(rig.data.bones))
    rig[_SOURCE] = digest
    size = api.set_character(library, rig).size
    if 1 / _WRONG_UNIT < size < _WRONG_UNIT:
        return rig, []
    factor = real_unit(size * USUAL_LEG, claimed=100) or 1 / size
    for top in (own for own in objects if own.parent is None):
        top.location *= factor
        top.scale *= factor
    scenes.view_layer().update()
    text = (
        f"The rig in {file.name} is {size:.3g} times the size of the captured actor, as if saved in"
        f" the wrong unit, so it was scaled by {factor:.3g}. To keep its size, import it into the"
        " .blend and give its name"
    )
    return rig, [Notice("wrong_unit", text)]


def _import(file: Path) -> list[Any]:
    """The new objects, without the file's animation."""
    before = set(bpy.data.objects)
    with clip_actions.keeping_scene_time(), concerning(str(file)):
        try:
            if file.suffix.lower() == ".fbx":
                file_operator("import_scene", "fbx")  # switches the importer on
                import_fbx(file.absolute(), animation=False)
            else:
                file_operator("import_scene", "gltf")
                import_gltf(file.absolute())
        except RuntimeError:
            raise FileError("Blender cannot import it") from None
    objects = [own for own in bpy.data.objects if own not in before]
    for own in objects:
        own.animation_data_clear()
    return objects
