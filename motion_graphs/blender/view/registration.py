"""Hands this package's classes, properties and handlers to Blender, and takes them back."""

from typing import Any

import bpy

from . import edits, memo, trails

_CLASSES: tuple[Any, ...] = (*edits.CLASSES,)
_ATTACHMENTS = (*edits.ATTACHMENTS, *trails.ATTACHMENTS)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    props: Any = bpy.props
    for owner, name, group in _ATTACHMENTS:
        setattr(owner, name, props.PointerProperty(type=group))


def unregister() -> None:
    for owner, name, _ in _ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    memo.forget()
