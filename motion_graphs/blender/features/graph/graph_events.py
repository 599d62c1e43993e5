"""The graph editor's and the trail's draw handlers, shortcuts and file events."""

from contextlib import ExitStack
from typing import Any

import bpy

from ...data import memo
from .. import screens
from . import editor, overlay, pointer, viewport

_DRAWING: Any = (
    (bpy.types.SpaceNodeEditor, overlay.draw, "POST_PIXEL"),
    (bpy.types.SpaceView3D, viewport.draw_trail, "POST_VIEW"),
    (bpy.types.SpaceView3D, viewport.draw_notes, "POST_PIXEL"),
)


def _on_change(*_: Any) -> None:
    memo.note_change()
    overlay.redraw_editors()


def _forget(*_: Any) -> None:
    overlay.Pointer.hover = None
    memo.forget()
    for timer in (overlay.refill, overlay.redraw_editors, editor.frame_waiting):
        screens.cancel(timer)


def set_up(undo: ExitStack) -> None:
    undo.callback(_forget)
    if bpy.app.background:
        return
    for space, draw, stage in _DRAWING:
        handle = space.draw_handler_add(draw, (), "WINDOW", stage)
        undo.callback(space.draw_handler_remove, handle, "WINDOW")
    manager: Any = bpy.context.window_manager
    keymaps = manager.keyconfigs.addon.keymaps
    in_editor = keymaps.new("Node Editor", space_type="NODE_EDITOR")

    def bind(keymap: Any, operator: str, **event: Any) -> Any:
        item = keymap.keymap_items.new(f"motion_graphs.{operator}", **event)
        undo.callback(keymap.keymap_items.remove, item)
        return item

    for action, event in pointer.KEYS:
        bind(in_editor, "point", **event).properties.action = action
    bind(in_editor, "frame_graph", type="HOME", value="PRESS")
    bind(keymaps.new("Window"), "leave_graph", **pointer.MOVE)


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _on_change),
    (bpy.app.handlers.undo_post, _on_change),
    (bpy.app.handlers.redo_post, _on_change),
    (bpy.app.handlers.frame_change_post, overlay.redraw_editors),
    (bpy.app.handlers.load_pre, _forget),
)
