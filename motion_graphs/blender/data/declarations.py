"""Makes Blender's properties from a dataclass, so that an option is declared once.

A declared field gives a stored property and an operator's argument. Its type decides their kind:
a data-block is stored as a pointer, and is given to an operator by name.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, get_args

import bpy
import numpy as np

from . import references

Class = TypeVar("Class", bound=type)
Properties = dict[str, Any]

_props: Any = bpy.props
_KINDS = {
    bool: _props.BoolProperty,
    int: _props.IntProperty,
    float: _props.FloatProperty,
    str: _props.StringProperty,
}


@dataclass(frozen=True)
class Declaration:
    kind: type
    default: Any
    label: str
    tip: str
    section: str  # the part of the panel that shows it
    hidden_for: tuple[str, ...]  # the goals for which the panel leaves it out
    stored: Properties  # keywords for the stored property only
    keywords: Properties  # for both properties

    @property
    def is_link(self) -> bool:
        return self.kind not in _KINDS

    def as_property(self, make: Callable[..., Any], **keywords: Any) -> Any:
        keywords = self.keywords | keywords
        default = keywords.pop("default", self.default)
        if default is None:
            default = self.kind if self.is_link else self.kind()
        return make(default, self.label, self.tip, **keywords)


def setting(default: Any, label: str, tip: str = "", **keywords: Any) -> Any:
    """A stored property that cannot be animated. Its kind follows from the default.

    With `items` it is an enum, and a type of data-block in place of the default makes a pointer.
    """
    keywords = {"name": label, "description": tip, "options": set(), **keywords}
    if not isinstance(default, type):
        kind = _props.EnumProperty if "items" in keywords else _KINDS[type(default)]
        return kind(default=default, **keywords)
    return _props.PointerProperty(type=default, **keywords)


def argument(default: Any, label: str = "", tip: str = "", **keywords: Any) -> Any:
    """An operator's property. Left out, it has its default, and not the last call's value."""
    options = {"SKIP_SAVE", *keywords.pop("options", ())}
    default = "" if isinstance(default, type) else default  # a data-block goes by its name
    return setting(default, label, tip, options=options, **keywords)


def declare(
    default: Any,
    label: str,
    tip: str,
    section: str = "",
    hidden_for: tuple[str, ...] = (),
    stored: Properties | None = None,
    **keywords: Any,
) -> Any:
    """A dataclass field. The parameters are those of `Declaration`."""
    declared = default, label, tip, section, hidden_for, stored or {}, keywords
    return field(default=default, metadata={"declared": declared})


def _without_none(kind: Any) -> type:
    return next(iter(get_args(kind)), kind)


def declarations_of(cls: Any) -> dict[str, Declaration]:
    return {
        own.name: Declaration(_without_none(own.type), *own.metadata["declared"])
        for own in fields(cls)
        if own.metadata
    }


def with_properties(properties: Properties) -> Callable[[Class], Class]:
    """A class decorator. Blender finds a class's properties in its annotations."""

    def add(cls: Class) -> Class:
        cls.__annotations__ = {**cls.__annotations__, **properties}
        return cls

    return add


def stored_properties(declared: dict[str, Declaration], **keywords: Any) -> Properties:
    return {
        name: own.as_property(setting, **_at_least_0(own, "min") | keywords | own.stored)
        for name, own in declared.items()
    }


def with_arguments(declared: dict[str, Declaration], *names: str) -> Callable[[Class], Class]:
    """Gives an operator these as arguments, or all. A wrong value is refused, and not clamped."""
    chosen = {name: declared[name] for name in names or declared}
    made = {n: it.as_property(argument, **_at_least_0(it, "soft_min")) for n, it in chosen.items()}
    return with_properties(made)


def _at_least_0(own: Declaration, limit: str) -> Properties:
    return {limit: 0} if own.kind is float else {}


def values_of(owner: Any, declared: dict[str, Declaration]) -> dict[str, Any]:
    """The declared values of a property group or an operator. Data-blocks are looked up."""
    values = {}
    for name, own in declared.items():
        value: Any = getattr(owner, name, None)
        if own.is_link and isinstance(value, str):
            value = references.named(value, own.kind.__name__.lower(), own.kind) if value else None
        if value is not None:
            values[name] = as_typed(value) if own.kind is float else value
    return values


def as_typed(value: float) -> float:
    """Blender's properties are single precision: this gives back 3.3 for their 3.2999999."""
    return float(str(np.float32(value)))
