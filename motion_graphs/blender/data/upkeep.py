"""Keeps stored properties whole, and single, on Blender 5, which stores an add-on's apart."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import bpy

from .graph_nodes import TREE

_PREFIX = "motion_graphs"


def _own_names(owner: Any) -> list[str]:
    """The add-on's properties on a type of Blender's, or all those of a type of its own."""
    ours = type(owner).__name__.startswith("MOTIONGRAPHS_")
    added = (own.identifier for own in owner.bl_rna.properties if own.is_runtime)
    return [name for name in added if ours or name.startswith(_PREFIX)]


def _make_groups(owner: Any) -> None:
    """Blender makes a group when a member of it is first read."""
    for name in _own_names(owner):
        if isinstance(value := getattr(owner, name), bpy.types.PropertyGroup):
            _make_groups(value)


def _override_by_member(objects: Iterable[Any]) -> None:
    """Gives each override's linked object our groups, in memory, if its file never had them.

    Blender otherwise records that a whole group is replaced, which it cannot apply on loading.
    """
    for own in objects:
        override = own.override_library
        if own.library or not override or not override.reference:
            continue
        _make_groups(override.reference)
        rules = [rule for rule in override.properties if rule.rna_path.startswith(_PREFIX)]
        if whole := [rule for rule in rules if _is_group(own, rule.rna_path)]:
            for rule in whole:
                override.properties.remove(rule)
            override.operations_update()


def _is_group(owner: Any, path: str) -> bool:
    try:
        return isinstance(owner.path_resolve(path), bpy.types.PropertyGroup)
    except ValueError:  # the rule is of another release's property
        return False


def _drop_old_copies() -> None:
    """Blender copies an older file's properties to their new place, and leaves the old behind.

    Those on bones and nodes stay: they are small, and Blender 4.5 can read no other copy of them.
    """
    data: Any = bpy.data
    trees = [tree for tree in data.node_groups if tree.bl_idname == TREE]
    for blocks in filter(None, (data.objects, data.armatures, data.actions, data.scenes, trees)):
        for block, name in product(blocks, _own_names(blocks[0])):
            if name in block and not block.library and block.is_property_set(name, ghost=False):
                del block[name]


def _tidy_file(*_: Any) -> None:
    _drop_old_copies()
    _override_by_member(bpy.data.objects)


def _tidy_changed(_: Any, depsgraph: Any) -> None:
    """For a new override, or a library that has been reloaded."""
    if bpy.data.libraries:
        changed = (update.id.original for update in depsgraph.updates)
        _override_by_member([own for own in changed if isinstance(own, bpy.types.Object)])


_EVENTS = (
    (bpy.app.handlers.load_post, _tidy_file),
    (bpy.app.handlers.save_pre, _tidy_file),
    (bpy.app.handlers.depsgraph_update_post, _tidy_changed),
)
HANDLERS = _EVENTS if bpy.app.version >= (5, 0, 0) else ()
