"""Hands the characters' classes and properties to Blender, and takes them back."""

from typing import Any

import bpy

from ...data import character_properties
from ..clips import background_import
from . import character_operators, character_panel

_CLASSES: tuple[Any, ...] = (
    *character_properties.CLASSES,
    *character_operators.CLASSES,
    *background_import.CLASSES,
    *character_panel.CLASSES,
)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, prop in character_properties.ATTACHMENTS:
        setattr(owner, name, prop)


def unregister() -> None:
    background_import.stop()
    for owner, name, _ in character_properties.ATTACHMENTS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
