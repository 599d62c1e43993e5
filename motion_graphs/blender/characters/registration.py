"""Hands the characters' classes and properties to Blender, and takes them back."""

from typing import Any

import bpy

from . import background, operators, panel, settings

_CLASSES: tuple[Any, ...] = (
    *settings.CLASSES,
    *operators.CLASSES,
    *background.CLASSES,
    *panel.CLASSES,
)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, prop in settings.ATTACHMENTS:
        setattr(owner, name, prop)


def unregister() -> None:
    background.stop()
    for owner, name, _ in settings.ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
