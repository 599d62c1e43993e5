"""Hands the crowds' classes and properties to Blender, and takes them back."""

from typing import Any

import bpy

from ...data import member_properties
from . import crowd_operators, crowd_panel

_CLASSES: tuple[Any, ...] = (
    *member_properties.CLASSES,
    *crowd_operators.CLASSES,
    *crowd_panel.CLASSES,
)
_ATTACHMENTS = (*member_properties.ATTACHMENTS, *crowd_panel.ATTACHMENTS)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    props: Any = bpy.props
    for owner, name, group in _ATTACHMENTS:
        setattr(owner, name, props.PointerProperty(type=group))


def unregister() -> None:
    crowd_operators.stop()
    for owner, name, _ in _ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
