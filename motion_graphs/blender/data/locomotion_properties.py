"""Which takes are a character's locomotion set. These names are a file format."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Action, Object, PropertyGroup

from ...core.locomotion import NAMES
from . import shot_properties
from .declarations import setting, with_properties
from .shot_options import LOCOMOTION

_KEYS = {name: name.lower().replace(" ", "_") for name in NAMES}


# A library override can change plain properties, but not a collection's items.
@with_properties({key: setting(Action, name) for name, key in _KEYS.items()})
class MOTIONGRAPHS_PG_locomotion(PropertyGroup):
    pass


def set_of(character: Any) -> dict[str, Action]:
    """By their plain names, which an action cannot always have. One that was extended has left."""
    takes = {name: getattr(character.motion_graphs_locomotion, key) for name, key in _KEYS.items()}
    return {n: t for n, t in takes.items() if t and shot_properties.of_take(t).goal == LOCOMOTION}


def store_set(character: Any, takes: Mapping[str, Action]) -> None:
    for name, key in _KEYS.items():
        setattr(character.motion_graphs_locomotion, key, takes.get(name))


ATTACHMENTS = ((Object, "motion_graphs_locomotion", MOTIONGRAPHS_PG_locomotion),)
