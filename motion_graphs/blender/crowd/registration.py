"""Hands the crowds' classes and properties to Blender, and takes them back."""

from typing import Any

import bpy

from . import members, operators, panel

_CLASSES: tuple[Any, ...] = (*members.CLASSES, *operators.CLASSES, *panel.CLASSES)
_ATTACHMENTS = (*members.ATTACHMENTS, *panel.ATTACHMENTS)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    props: Any = bpy.props
    for owner, name, group in _ATTACHMENTS:
        setattr(owner, name, props.PointerProperty(type=group))


def unregister() -> None:
    operators.stop()
    for owner, name, _ in _ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
