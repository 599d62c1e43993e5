"""Facts about the scene, and the objects in it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer

from ...core.base.errors import RequestError
from ..data import references
from .actions import channel_sets
from .influences import with_movers

contains, require = references.contains, references.require


def current() -> Scene:
    assert bpy.context.scene is not None
    return bpy.context.scene


def view_layer() -> ViewLayer:
    assert bpy.context.view_layer is not None
    return bpy.context.view_layer


def active() -> Object | None:
    # The context has no active object in a timer or a handler.
    return getattr(bpy.context, "active_object", None) or view_layer().objects.active


def frame_rate(scene: Scene | None = None) -> float:
    render = (scene or current()).render
    return render.fps / render.fps_base


def metres_per_unit() -> float:
    units = current().unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


@contextmanager
def evaluated(*objects: Object | None) -> Iterator[None]:
    """Has Blender evaluate these objects, on every frame that is set meanwhile, even if hidden.

    It skips an object that is disabled in viewports or in an excluded collection, whose world
    matrix is then stale, or the identity in a file that was just opened.
    """
    view_layer().update()
    wanted = list(dict.fromkeys(filter(None, objects)))
    with ExitStack() as undo:
        hidden = [own for own in wanted if not own.visible_get()]
        # Blender does not catch up with the animation that it skipped until the frame changes.
        for own in with_movers(hidden):
            if own.animation_data and not own.visible_get():
                own.update_tag(refresh={"TIME"})
        for curve in (curve for own in wanted for curve in _visibility_curves(own)):
            set_for_now(undo, curve, "mute", True)
        for own in hidden:
            set_for_now(undo, own, "hide_viewport", False)
        top = current().collection.objects  # this collection cannot be excluded
        for own in set(hidden).difference(top if hidden else ()):
            top.link(own)
            undo.callback(top.unlink, own)
        view_layer().update()
        for own in [own for own in hidden if own.hide_get()]:
            own.hide_set(False)
            undo.callback(own.hide_set, True)
        view_layer().update()
        for own in wanted:
            if not np.isfinite(np.array(own.matrix_world)).all():
                raise RequestError(f'The transform of "{own.name}" is not a number: reset it')
        yield


def restore_later(undo: ExitStack, owner: Any, *names: str) -> None:
    """Has `undo` give these properties their present values again, in this order.

    Any that this version of Blender lacks is left out.
    """
    for name in reversed([name for name in names if hasattr(owner, name)]):
        undo.callback(_set, owner, name, getattr(owner, name))


def set_for_now(undo: ExitStack, owner: Any, name: str, value: Any) -> None:
    restore_later(undo, owner, name)
    _set(owner, name, value)


def _set(owner: Any, name: str, value: Any) -> None:
    if getattr(owner, name) != value:  # any assignment has Blender evaluate the owner again
        setattr(owner, name, value)


def _visibility_curves(own: Any) -> list[Any]:
    """The keys and the driver that would disable it again on another frame."""
    animation = own.animation_data
    if animation is None:
        return []
    keyed = [curves for _, curves in channel_sets(animation.action)] if animation.action else []
    found = (curves.find("hide_viewport") for curves in (animation.drivers, *keyed))
    return list(filter(None, found))


def evaluate(*objects: Object | None) -> None:
    """Brings their world matrices and poses up to date, for the current frame."""
    with evaluated(*objects):
        pass


@contextmanager
def at_frame(frame: int) -> Iterator[None]:
    shown = current()
    before, subframe = shown.frame_current, shown.frame_subframe
    shown.frame_set(frame)
    try:
        yield
    finally:
        shown.frame_set(before, subframe=subframe)


def leave_mode() -> None:
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def finish_editing(armature: Object) -> None:
    """Leaves edit mode, in which an armature's bones are out of date and show no animation."""
    if armature.mode == "EDIT":
        leave_mode()


def home_collection() -> Collection:
    """Where a new object goes: the active collection, unless that is hidden or linked."""
    layer = view_layer().active_layer_collection
    home = layer.collection if layer and layer.is_visible else None
    if home is None or home.library or home.override_library:
        return current().collection
    return home


def add_object(new: Object) -> None:
    """Links and activates an object."""
    leave_mode()
    home_collection().objects.link(new)
    activate(new)


def activate(chosen: Object) -> None:
    objects = view_layer().objects
    if objects.active == chosen:
        return
    leave_mode()
    view_layer().update()
    if chosen.name in objects:
        for other in list(objects.selected):
            other.select_set(False)
        chosen.select_set(True)
        objects.active = chosen
