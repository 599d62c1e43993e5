"""Hands the add-on's classes, properties and handlers to Blender, and takes them back."""

from typing import Any

import bpy

from .data import blobs, properties, route_properties, shot_properties
from .features import character, current, graph
from .features.clips import clip_tools, clips_panel, import_operators, tag_tools
from .features.crowd import crowd_registration as crowd
from .features.graph import build_operator, graph_panel
from .features.live import live_panel
from .features.shot import (
    add_guides,
    auto,
    bake_operators,
    bake_panel,
    drawing,
    route_panel,
    take_panel,
    take_tools,
)
from .scene import rig

_CLASSES: tuple[Any, ...] = (
    *properties.CLASSES,
    *current.CLASSES,
    *shot_properties.CLASSES,
    *route_properties.CLASSES,
    *import_operators.CLASSES,
    *clip_tools.CLASSES,
    *build_operator.CLASSES,
    *bake_operators.CLASSES,
    *add_guides.CLASSES,
    *drawing.CLASSES,
    *route_panel.CLASSES,
    *take_tools.CLASSES,
    *clips_panel.CLASSES,
    *tag_tools.CLASSES,
    *graph_panel.CLASSES,
    *bake_panel.CLASSES,
    *take_panel.CLASSES,
    *live_panel.CLASSES,
)
_ATTACHMENTS = (
    *properties.ATTACHMENTS,
    *current.ATTACHMENTS,
    *graph_panel.ATTACHMENTS,
    *shot_properties.ATTACHMENTS,
    *route_properties.ATTACHMENTS,
    *live_panel.ATTACHMENTS,
)
_FEATURES = (character, auto, graph, crowd)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    props: Any = bpy.props
    for owner, name, group in _ATTACHMENTS:
        # A character is often a library override, and its route is the shot's own.
        override = {"LIBRARY_OVERRIDABLE"} if owner is bpy.types.Object else set()
        setattr(owner, name, props.PointerProperty(type=group, override=override))
    setattr(bpy.types.Bone, rig.JOINT_MARK, props.IntProperty(default=-1, options={"HIDDEN"}))
    for handlers, handler in current.HANDLERS:
        handlers.append(handler)
    bpy.types.TOPBAR_MT_file_import.append(import_operators.draw_import_entry)
    for feature in _FEATURES:
        feature.register()


def unregister() -> None:
    for feature in reversed(_FEATURES):
        feature.unregister()
    build_operator.stop_build()
    bpy.types.TOPBAR_MT_file_import.remove(import_operators.draw_import_entry)
    for handlers, handler in current.HANDLERS:
        handlers.remove(handler)
    delattr(bpy.types.Bone, rig.JOINT_MARK)
    for owner, name, _ in _ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    blobs.forget()
