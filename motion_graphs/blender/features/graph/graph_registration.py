"""Hands this package's classes, properties and handlers to Blender, and takes them back."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...data import graph_edits, memo, trails
from . import (
    editor,
    editor_panels,
    graph_operators,
    nodes,
    overlay,
    pointer,
    transition_preview,
    viewport,
)

_CLASSES: tuple[Any, ...] = (
    *graph_edits.CLASSES,
    *nodes.CLASSES,
    *transition_preview.CLASSES,
    *viewport.CLASSES,
    *pointer.CLASSES,
    *editor.CLASSES,
    *graph_operators.CLASSES,
    *editor_panels.CLASSES,
)
_ATTACHMENTS = (
    *graph_edits.ATTACHMENTS,
    *nodes.ATTACHMENTS,
    *transition_preview.ATTACHMENTS,
    *trails.ATTACHMENTS,
    *viewport.ATTACHMENTS,
)
_DRAWING: tuple[tuple[Any, Callable[[], None], str], ...] = (
    (bpy.types.SpaceNodeEditor, overlay.draw, "POST_PIXEL"),
    (bpy.types.SpaceView3D, viewport.draw_trail, "POST_VIEW"),
    (bpy.types.SpaceView3D, viewport.draw_notes, "POST_PIXEL"),
)

# Each thing that is set up puts its own undoing here, so that none can be forgotten.
_undoing = ExitStack()


@persistent  # type: ignore[untyped-decorator]
def _on_change(*_: Any) -> None:
    memo.note_change()
    overlay.redraw_editors()


@persistent  # type: ignore[untyped-decorator]
def _on_frame(*_: Any) -> None:
    overlay.redraw_editors()


@persistent  # type: ignore[untyped-decorator]
def _forget(*_: Any) -> None:
    overlay.Pointer.hover = None
    memo.forget()
    for timer in (overlay.refill, overlay.redraw_editors, editor.frame_waiting):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
        _undoing.callback(bpy.utils.unregister_class, cls)
    props: Any = bpy.props
    added = [(owner, name, props.PointerProperty(type=kind)) for owner, name, kind in _ATTACHMENTS]
    for owner, name, prop in (
        *added,
        (nodes.MOTIONGRAPHS_NT_graph, "blend", editor_panels.blend_property()),
    ):
        setattr(owner, name, prop)
        _undoing.callback(delattr, owner, name)
    events = bpy.app.handlers
    for handlers, handler in (
        (events.depsgraph_update_post, _on_change),
        (events.undo_post, _on_change),
        (events.redo_post, _on_change),
        (events.frame_change_post, _on_frame),
        (events.load_pre, _forget),
    ):
        handlers.append(handler)
        _undoing.callback(handlers.remove, handler)
    _undoing.callback(_forget)
    if not bpy.app.background:
        _register_interface()


def _register_interface() -> None:
    for space, draw, stage in _DRAWING:
        handle = space.draw_handler_add(draw, (), "WINDOW", stage)
        _undoing.callback(space.draw_handler_remove, handle, "WINDOW")
    manager: Any = bpy.context.window_manager
    keymaps = manager.keyconfigs.addon.keymaps
    in_editor = keymaps.new("Node Editor", space_type="NODE_EDITOR")

    def bind(keymap: Any, operator: Any, **event: Any) -> Any:
        item = keymap.keymap_items.new(operator.bl_idname, **event)
        _undoing.callback(keymap.keymap_items.remove, item)
        return item

    for action, event in pointer.KEYS:
        bind(in_editor, pointer.MOTIONGRAPHS_OT_point, **event).properties.action = action
    bind(in_editor, editor.MOTIONGRAPHS_OT_frame_graph, type="HOME", value="PRESS")
    bind(keymaps.new("Window"), pointer.MOTIONGRAPHS_OT_leave_graph, **pointer.MOVE)


def unregister() -> None:
    _undoing.close()
