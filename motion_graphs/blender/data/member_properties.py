"""What a .blend holds of a crowd's members. These names are a file format."""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.props import IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup

from ...core.base.errors import RequestError
from ...core.base.skeleton import from_above
from ...core.crowd.lockstep import moments
from ...core.crowd.tracks import Track
from ...core.library.library_model import Library
from ..bake import takes
from ..scene import scenes, sketches
from ..scene.root_motion import home_matrix
from . import blobs, shot_properties, storage
from .properties import stored
from .trails import read_trail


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
    return [candidate for candidate in scenes.current().objects if is_member(candidate)]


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
    if scenes.contains(record.library):
        return record.library
    if storage.is_library(armature):
        return armature
    raise RequestError(
        f'The library of "{armature.name}" has been deleted, or is not in this scene'
    )


def take_of(member: Object) -> Any:
    action = member.animation_data.action if member.animation_data else None
    return action if action and stored(action).version else None


def track_of(member: Object, first: int, library: Library | None) -> Track:
    """From its take's trail, wherever the object and the keys have since been moved to.

    `library` is given where it is the member's own, so that nobody becomes its twin.
    """
    take, matrix = take_of(member), home_matrix(member)
    trail = read_trail(take) if take else None
    points = sketches.transformed(np.zeros((2, 3)) if trail is None else trail.track, matrix)
    start, end = take.frame_range[:] if trail else (first, first + 1)
    frames = np.linspace(start, end, len(points))
    times, places = (frames - first) / scenes.frame_rate(), from_above(points)
    loops = bool(trail and shot_properties.of_take(take).loop)
    track = Track(member.name, times, places * scenes.metres_per_unit(), loops)
    if trail is None or library is None:
        return track
    return replace(track, moments=moments(library, takes.read_report(take), times[0]))


CLASSES = (MOTIONGRAPHS_PG_member,)
ATTACHMENTS = ((Object, "motion_graphs_member", MOTIONGRAPHS_PG_member),)
