"""Blender's glTF importer, set so that it puts every mesh where the file has it."""

import math
from pathlib import Path
from typing import Any

import bpy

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


def import_gltf(path: Path) -> None:
    """The importer's usual bone directions are kept where they can be, as exports return to them.

    But with those it shortens the bones of a scaled armature, and so displaces their children.
    """
    importers: Any = bpy.ops.import_scene
    before = set(importable_blocks())
    importers.gltf(filepath=str(path), disable_bone_shape=True)
    new = [block for block in importable_blocks() if block not in before]
    meshes = (own for own in new if isinstance(own, bpy.types.Object) and own.type == "MESH")
    carriers = [own.parent for own in meshes if own.parent and own.parent_type == "BONE"]
    if any(not math.isclose(max(own.scale[:]), 1, abs_tol=1e-3) for own in carriers):
        bpy.data.batch_remove(new)
        importers.gltf(filepath=str(path), disable_bone_shape=True, bone_heuristic="TEMPERANCE")
