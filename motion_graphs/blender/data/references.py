"""The objects and annotations that properties and arguments point to, which may have gone."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Object

from ...core.base.errors import MotionGraphsError, RequestError

CURVE_TYPES = {"CURVE", "CURVES", "GPENCIL", "GREASEPENCIL"}
_types: Any = bpy.types
# Before Blender 5.0 an annotation is Grease Pencil data of the old kind.
ANNOTATION: Any = getattr(_types, "Annotation", None) or _types.GreasePencil


def annotations() -> Any:
    data: Any = bpy.data
    return data.annotations if hasattr(data, "annotations") else data.grease_pencils


def scene_annotation() -> Any:
    shown: Any = bpy.context.scene
    return shown.annotation if hasattr(shown, "annotation") else shown.grease_pencil


def scene_objects() -> Any:
    assert bpy.context.scene is not None
    return bpy.context.scene.objects


def contains(candidate: Object | None) -> bool:
    """Whether it is in the scene. A pointer keeps an object in the file after it is deleted."""
    if candidate is None:
        return False
    # By name is quick, but a linked object may share its name with a local one.
    objects = scene_objects()
    return objects.get(candidate.name) == candidate or candidate in objects[:]


def offering(*types: str) -> Callable[[Any, Object], bool]:
    """A pointer's `poll`, which lists the scene's objects of these types, or of any."""
    return lambda _, own: (not types or own.type in types) and contains(own)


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


def named(name: str, role: str, kind: type = Object) -> Any:
    """The object, collection or action that an operator's argument names."""
    if not name:
        raise RequestError(f"No {role} was given: choose one")
    found = scene_objects().get(name) if kind is Object else None
    found = found or getattr(bpy.data, f"{kind.__name__.lower()}s").get(name)
    if found is None:
        raise RequestError(f'The {role} "{name}" has been deleted, or never existed')
    return found
