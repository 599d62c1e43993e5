"""Facts about the scene, and the objects in it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...core.base.errors import MotionGraphsError, RequestError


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


def contains(candidate: Object | None) -> bool:
    """An object deleted in the viewport lives on, in no scene, while a property points to it."""
    if candidate is None:
        return False
    # By name is quick, but a linked object may share its name with a local one.
    objects = current().objects
    return objects.get(candidate.name) == candidate or candidate in objects[:]


def require(candidate: Object, role: str, error: type[MotionGraphsError] = RequestError) -> None:
    if candidate is None:
        raise error(f"The {role} has been deleted, or none was given: choose one")
    if not isinstance(candidate, Object):
        raise error(f"The {role} must be an object, not {type(candidate).__name__}")
    try:
        name = candidate.name
    except ReferenceError:
        raise error(f"The {role} has been deleted: choose another") from None
    if not contains(candidate):
        raise error(f'The {role} "{name}" has been deleted, or is not in this scene')


def evaluate(*objects: Object | None) -> None:
    """Brings their world matrices up to date."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for wanted in filter(None, objects):
        if not wanted.evaluated_get(depsgraph).is_evaluated:
            # Blender skips a disabled or excluded object, unless a visible one depends on it.
            child = bpy.data.objects.new(wanted.name, None)
            child.parent = wanted
            current().collection.objects.link(child)
            view_layer().update()
            bpy.data.objects.remove(child)
            depsgraph = bpy.context.evaluated_depsgraph_get()
        if not all(math.isfinite(value) for row in wanted.matrix_world[:] for value in row[:]):
            raise RequestError(f'The transform of "{wanted.name}" is not a number: reset it')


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
    """In edit mode an armature's bones are out of date, and it shows no animation."""
    if armature.mode == "EDIT":
        leave_mode()


def add_object(new: Object) -> None:
    """Into the active collection, unless that is hidden or linked."""
    leave_mode()
    layer = view_layer().active_layer_collection
    home = layer.collection if layer and layer.is_visible else None
    if home is None or home.library or home.override_library:
        home = current().collection
    home.objects.link(new)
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
