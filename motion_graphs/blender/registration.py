"""Hands the add-on's classes, properties and handlers to Blender, and takes them back."""

from typing import Any

import bpy

from . import blobs, characters, current, properties, rig, view
from .crowd import registration as crowd
from .shots import auto, dials, route
from .ui import (
    bake,
    bake_panel,
    clip_tools,
    clips_panel,
    drawing,
    graph,
    graph_panel,
    guides,
    live,
    route_panel,
    sources,
    tag_tools,
    take_panel,
    take_tools,
)

_CLASSES: tuple[Any, ...] = (
    *properties.CLASSES,
    *current.CLASSES,
    *dials.CLASSES,
    *route.CLASSES,
    *sources.CLASSES,
    *clip_tools.CLASSES,
    *graph.CLASSES,
    *bake.CLASSES,
    *guides.CLASSES,
    *drawing.CLASSES,
    *route_panel.CLASSES,
    *take_tools.CLASSES,
    *clips_panel.CLASSES,
    *tag_tools.CLASSES,
    *graph_panel.CLASSES,
    *bake_panel.CLASSES,
    *take_panel.CLASSES,
    *live.CLASSES,
)
_ATTACHMENTS = (
    *properties.ATTACHMENTS,
    *current.ATTACHMENTS,
    *graph_panel.ATTACHMENTS,
    *dials.ATTACHMENTS,
    *route.ATTACHMENTS,
    *live.ATTACHMENTS,
)
_FEATURES = (characters, auto, view, crowd)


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
    bpy.types.TOPBAR_MT_file_import.append(sources.draw_import_entry)
    for feature in _FEATURES:
        feature.register()


def unregister() -> None:
    for feature in reversed(_FEATURES):
        feature.unregister()
    graph.stop_build()
    bpy.types.TOPBAR_MT_file_import.remove(sources.draw_import_entry)
    for handlers, handler in current.HANDLERS:
        handlers.remove(handler)
    delattr(bpy.types.Bone, rig.JOINT_MARK)
    for owner, name, _ in _ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    blobs.forget()
