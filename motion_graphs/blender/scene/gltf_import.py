"""Blender's glTF importer, set so that meshes and poses come out as the file has them."""

import math
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from . import actions

_UNMOVED = 0.01  # of a scale, of a bone's length, or about a degree
_KINDS = (
    "objects",
    "actions",
    "armatures",
    "meshes",
    "materials",
    "images",
    "collections",
    "cameras",
    "lights",
    "node_groups",
    "scenes",
)


def importable_blocks() -> list[Any]:
    """All the data of the kinds that an importer makes."""
    return [block for kind in _KINDS for block in getattr(bpy.data, kind)]


def import_gltf(path: Path, for_clips: bool = False) -> None:
    """Imports with the usual settings, and again with others if the file turns out to need them."""
    importers: Any = bpy.ops.import_scene
    before = set(importable_blocks())
    importers.gltf(filepath=str(path), disable_bone_shape=True)
    new = [block for block in importable_blocks() if block not in before]
    objects = [block for block in new if isinstance(block, Object)]
    takes = [block for block in new if isinstance(block, Action)] if for_clips else []
    settings: dict[str, str | bool] = {}
    if any(map(_is_displaced, objects)):
        settings["bone_heuristic"] = "TEMPERANCE"
    if any(_leaves_posed(own, take) for own in objects if own.pose for take in takes):
        settings["guess_original_bind_pose"] = False
    if settings:
        bpy.data.batch_remove(new)
        importers.gltf(filepath=str(path), disable_bone_shape=True, **settings)


def _is_displaced(mesh: Any) -> bool:
    """The usual bone directions shorten a scaled armature's bones, and so move their children."""
    carried = mesh.type == "MESH" and mesh.parent_type == "BONE"
    return carried and not math.isclose(max(mesh.parent.scale), 1, abs_tol=_UNMOVED)


def _leaves_posed(armature: Any, take: Action) -> bool:
    """In glTF a bone with no keys keeps the file's pose. In a clip it rests, so that must be it."""
    keyed = {curve.data_path for _, curves in actions.channel_sets(take) for curve in curves}
    return actions.fits(armature, take) and any(
        bone.path_from_id(prop) not in keyed and math.hypot(*getattr(bone, prop)[-3:]) > least
        for bone in armature.pose.bones
        for prop, least in (("rotation_quaternion", _UNMOVED), ("location", _UNMOVED * bone.length))
    )
