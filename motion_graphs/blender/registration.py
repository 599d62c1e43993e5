"""Hands the add-on to Blender, and takes it back.

Every class under `blender/` whose name begins with MOTIONGRAPHS_ is registered. A module may add:

    ATTACHMENTS   (type, name, property) for each property that it puts on one of Blender's types.
                  A class in place of the property stands for a pointer to it.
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
    with ExitStack() as undo:  # a failure leaves nothing half registered
        for cls in sorted(classes, key=lambda cls: hasattr(cls, "bl_parent_id")):
            _register_class(cls, undo)
        for module in modules:
            for owner, name, prop in getattr(module, "ATTACHMENTS", ()):
                setattr(owner, name, _pointer(owner, prop) if isinstance(prop, type) else prop)
                undo.callback(delattr, owner, name)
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


def _pointer(owner: type, group: Any) -> Any:
    # A character is often a library override, whose properties are locked unless they say so.
    override: Any = {"LIBRARY_OVERRIDABLE"} if owner is bpy.types.Object else set()
    return bpy.props.PointerProperty(type=group, override=override)
