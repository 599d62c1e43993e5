"""What a .blend holds of a crowd's members. These names are a file format."""

from typing import Any

from bpy.props import IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ...core.base.errors import RequestError
from . import blobs, references, storage
from .properties import stored


class MOTIONGRAPHS_PG_member(PropertyGroup):
    version: IntProperty()  # 0 on an object that is in no crowd
    library: PointerProperty(type=Object)
    original: PointerProperty(type=Object)  # the character that it is a copy of
    curve: PointerProperty(type=Object)


def membership(owner: Any) -> Any:
    return owner.motion_graphs_member


def is_member(candidate: Object | None) -> bool:
    return candidate is not None and membership(candidate).version > 0


def in_scene() -> list[Object]:
    return [candidate for candidate in references.scene_objects() if is_member(candidate)]


def owner_of(part: Object | None) -> Object | None:
    """The member that this is, or is the mesh or a prop of."""
    while part is not None and not is_member(part):
        part = part.parent or part.find_armature()
    return part


def has_lost_curve(member: Object) -> bool:
    """One deleted in the viewport lives on, in no collection, while this points to it."""
    curve = membership(member).curve
    return curve is None or not curve.users_collection


def library_of(armature: Object) -> Object:
    """A copy of a library's own armature is a library too, but the one it came from counts."""
    if not is_member(armature):
        return armature
    record = membership(armature)
    blobs.check_version(record.version, armature.name)
    if references.contains(record.library):
        return record.library
    if storage.is_library(armature):
        return armature
    raise RequestError(
        f'The library of "{armature.name}" has been deleted, or is not in this scene'
    )


def take_of(member: Object) -> Any:
    action = member.animation_data.action if member.animation_data else None
    return action if action and stored(action).version else None


ATTACHMENTS = ((Object, "motion_graphs_member", MOTIONGRAPHS_PG_member),)
