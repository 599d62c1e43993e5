"""What a .blend holds of a crowd's members. These names are a file format."""

from typing import Any

from bpy.props import IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ...core.base.errors import RequestError
from . import blobs, references, storage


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
    """The member that this object is, or belongs to as a mesh or a prop."""
    while part is not None and not is_member(part):
        part = part.parent or part.find_armature()
    return part


def has_lost_curve(member: Object) -> bool:
    """Whether its curve was deleted. Our pointer keeps such a curve in the file, unlinked."""
    curve = membership(member).curve
    return curve is None or not curve.users_collection


def library_of(armature: Object) -> Object:
    """The library that a member was baked from. For any other armature, the armature itself."""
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


ATTACHMENTS = ((Object, "motion_graphs_member", MOTIONGRAPHS_PG_member),)
