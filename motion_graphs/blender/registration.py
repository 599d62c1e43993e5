"""Hands the add-on to Blender, and takes it back.

Every class under `blender/` whose name begins with MOTIONGRAPHS_ is registered. A module may add:

    ATTACHMENTS   (type, name, property) for each property that it puts on one of Blender's types.
                  A class in place of the property stands for a pointer to it. All that is put
                  on objects can be changed on a library override.
    HANDLERS      (list of `bpy.app.handlers`, function) for each event that it follows.
    set_up(undo)  for anything else. It puts what reverses that on the ExitStack.
"""

import importlib
import pkgutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

_undo = ExitStack()


def register() -> None:
    found = pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}.")
    modules = [importlib.import_module(module.name) for module in found]
    members = (member for module in modules for member in vars(module).items())
    classes = [cls for name, cls in members if name.startswith("MOTIONGRAPHS_")]
    attachments = [own for module in modules for own in getattr(module, "ATTACHMENTS", ())]
    attachments = [(owner, name, _as_property(prop)) for owner, name, prop in attachments]
    for owner, _, prop in attachments:
        if owner is bpy.types.Object:
            _allow_override(prop)
    with ExitStack() as undo:  # a failure leaves nothing half registered
        for cls in sorted(classes, key=lambda cls: hasattr(cls, "bl_parent_id")):
            _register_class(cls, undo)
        for owner, name, prop in attachments:
            setattr(owner, name, prop)
            undo.callback(delattr, owner, name)
        for module in modules:
            for handlers, handler in getattr(module, "HANDLERS", ()):
                handlers.append(bpy.app.handlers.persistent(handler))
                undo.callback(handlers.remove, handler)
            if hasattr(module, "set_up"):
                module.set_up(undo)
        _undo.push(undo.pop_all())


def unregister() -> None:
    _undo.close()


def _register_class(cls: Any, undo: ExitStack) -> None:
    """Registers first the property groups that it points to."""
    if cls.__name__.startswith("MOTIONGRAPHS_") and not cls.is_registered:
        for prop in cls.__annotations__.values():
            if group := getattr(prop, "keywords", {}).get("type"):
                _register_class(group, undo)
        bpy.utils.register_class(cls)
        undo.callback(bpy.utils.unregister_class, cls)


def _as_property(prop: Any) -> Any:
    return bpy.props.PointerProperty(type=prop) if isinstance(prop, type) else prop


def _allow_override(prop: Any) -> None:
    """A character is often a library override, which keeps only the properties that say so."""
    is_list = prop.function is bpy.props.CollectionProperty
    prop.keywords["override"] = {"LIBRARY_OVERRIDABLE", *(["USE_INSERTION"] if is_list else [])}
    if issubclass(group := prop.keywords.get("type", object), bpy.types.PropertyGroup):
        for member in group.__annotations__.values():
            _allow_override(member)
