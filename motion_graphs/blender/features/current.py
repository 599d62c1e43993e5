"""The scene's current library, which the panel shows and the operators act on."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, IntProperty, PointerProperty
from bpy.types import Context, Object, PropertyGroup, Scene

from ...core.base.errors import LibraryError
from ..data import blobs, changes, shot_properties, storage
from ..data.properties import stored
from ..scene import scenes
from .clips import clip_actions

NO_CLIPS = "There are no clips yet: import some, or load the sample"


def _is_choice(_: Any, candidate: Object) -> bool:
    return storage.is_library(candidate) and scenes.contains(candidate)


def _on_choice(state: Any, _: Context) -> None:
    # An active library comes first, so it would undo the choice.
    if state.library and storage.is_library(scenes.active()):
        scenes.activate(state.library)


class MOTIONGRAPHS_PG_scene(PropertyGroup):
    library: PointerProperty(
        name="Library",
        description="The armature whose clips are used",
        type=Object,
        poll=_is_choice,
        update=_on_choice,
    )
    previewing: BoolProperty()  # the scene's preview range is a clip's, and not the user's
    auto: BoolProperty(
        name="Auto",
        description="Rebake the take after each edit to its curve, its marks or its settings",
        options=set(),
        update=changes.look,
    )
    redo_first: IntProperty(
        name="From", description="The first frame to redo", default=30, options=set()
    )
    redo_last: IntProperty(
        name="To", description="The last frame to redo", default=90, options=set()
    )


def library() -> Object | None:
    active = scenes.active()
    if storage.is_library(active):
        return active
    chosen = stored(scenes.current()).library
    if _is_choice(None, chosen):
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


@persistent  # type: ignore[untyped-decorator]
def _follow_scene(changed: Scene, _: Any) -> None:
    """Remembers the last library that was active, and keeps clips at their true speed."""
    if changed != bpy.context.scene or changed.library:
        return
    active, state = scenes.view_layer().objects.active, stored(changed)
    if storage.is_library(active) and state.library != active:
        state.library = active
    elif state.library and not scenes.contains(state.library):
        state.library = None  # or a deleted library would stay in the file
    for data in bpy.data.armatures:
        if (
            0 < stored(data).version <= blobs.FORMAT_VERSION
            and clip_actions.is_off_speed(data, changed)
            and any(user.data == data for user in changed.objects)
        ):
            clip_actions.keep_true_speed(data, changed)


@persistent  # type: ignore[untyped-decorator]
def _forget_file(*_: Any) -> None:
    blobs.forget()


CLASSES = (MOTIONGRAPHS_PG_scene,)
ATTACHMENTS = ((Scene, "motion_graphs", MOTIONGRAPHS_PG_scene),)
HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _follow_scene),
    (bpy.app.handlers.load_pre, _forget_file),
    (bpy.app.handlers.load_post, shot_properties.name_links),
)
