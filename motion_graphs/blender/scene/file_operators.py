"""Blender's own importers and exporters, which a user may have switched off."""

from typing import Any

import addon_utils
import bpy

_ADD_ONS = {"fbx": "io_scene_fbx", "gltf": "io_scene_gltf2", "bvh": "io_anim_bvh"}


def file_operator(group: str, kind: str) -> Any:
    if not addon_utils.check(_ADD_ONS[kind])[1]:
        addon_utils.enable(_ADD_ONS[kind], default_set=True)
    if not addon_utils.check(_ADD_ONS[kind])[1]:
        raise ImportError(f"Blender's add-on {_ADD_ONS[kind]} is not installed")
    return getattr(getattr(bpy.ops, group), kind)
