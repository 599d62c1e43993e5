"""The scene's current library, which the panel shows and the operators act on."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Object, Scene

from ...core.base.errors import LibraryError
from ..data import blobs, storage
from ..data.properties import stored
from ..data.scene_properties import is_choice, library_listeners
from ..scene import clip_actions, scenes

NO_CLIPS = "There are no clips yet: import some, or load the sample"


def library() -> Object | None:
    active = scenes.active()
    if storage.is_library(active):
        return active
    chosen = stored(scenes.current()).library
    if is_choice(None, chosen):
        return chosen
    if not any(stored(data).version for data in bpy.data.armatures):
        return None  # spares a large scene the search below, on every redraw
    return next(filter(storage.is_library, scenes.current().objects), None)


def require_library() -> Object:
    found = library()
    if found is None:
        raise LibraryError(NO_CLIPS)
    return found


def choose(armature: Object) -> None:
    scenes.activate(armature)
    stored(scenes.current()).library = armature


def _follow_scene(changed: Scene, _: Any) -> None:
    """Remembers the last library that was active, and keeps clips at their true speed."""
    if changed != bpy.context.scene or changed.library:
        return
    active, state = scenes.view_layer().objects.active, stored(changed)
    if storage.is_library(active) and state.library != active:
        state.library = active
    elif state.library and not scenes.contains(state.library):
        state.library = None  # or a deleted library would stay in the file
    if state.recast_from and not all(
        map(scenes.contains, (state.recast_library, state.recast_from))
    ):
        state.recast_library = state.recast_from = None  # likewise
    for data in bpy.data.armatures:
        if (
            0 < stored(data).version <= blobs.FORMAT_VERSION
            and clip_actions.is_off_speed(data, changed)
            and any(user.data == data for user in changed.objects)
        ):
            clip_actions.keep_true_speed(data, changed)


def _on_choice(chosen: Object | None) -> None:
    # An active library comes first, so it would undo the choice.
    if chosen and storage.is_library(scenes.active()):
        scenes.activate(chosen)


def set_up(undo: ExitStack) -> None:
    library_listeners.append(_on_choice)
    undo.callback(library_listeners.remove, _on_choice)


HANDLERS = ((bpy.app.handlers.depsgraph_update_post, _follow_scene),)
