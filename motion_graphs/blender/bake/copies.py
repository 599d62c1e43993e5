"""Copies a character with its meshes and props. The copies share their data."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Collection, Object
from mathutils import Matrix

from ..scene import scenes
from ..scene.root_motion import home_matrix

_LINKS = ("object", "target", "pole_target", "space_object", "mirror_object", "id")
_UNDRAWN = ("ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER")


def family(character: Any) -> list[Object]:
    """The rig first, then all that it deforms or carries, but for its bones' widgets."""
    skins = [o for o in scenes.current().objects if o.find_armature() == character]
    found = [part for top in (character, *skins) for part in (top, *top.children_recursive)]
    widgets = {bone.custom_shape for bone in character.pose.bones}
    return [part for part in dict.fromkeys(found) if part not in widgets and scenes.contains(part)]


def copy_family(parts: list[Object], name: str, place: complex, into: Collection) -> list[Object]:
    """Copies the parts, with the rig's origin on a place in the world, and no actions."""
    copies: dict[Object, Any] = {part: part.copy() for part in parts}
    rig = copies[parts[0]]
    for part, copy in copies.items():
        copy.name = name if copy == rig else f"{name} {part.name}"
        into.objects.link(copy)
        copy.select_set(False)
        if part.parent in copies:
            copy.parent, kind, bone = copies[part.parent], part.parent_type, part.parent_bone
            copy.parent_type, copy.parent_bone = kind, bone
            copy.matrix_parent_inverse = part.matrix_parent_inverse
        for holder in _holders(copy):
            for link in _LINKS:
                if (linked := getattr(holder, link, None)) in copies:
                    setattr(holder, link, copies[linked])
    if animation := rig.animation_data:
        animation.use_tweak_mode, animation.action = False, None
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
    rig.motion_graphs_route.waypoints.clear()
    rig.motion_graphs_cues.cues.clear()
    home = home_matrix(parts[0])
    shift = Matrix.Translation((place.real - home[0, 3], place.imag - home[1, 3], 0))
    rig.matrix_world = shift @ Matrix(home.tolist())
    for part in parts[1:]:
        if part.parent not in copies:
            copies[part].matrix_world = shift @ part.matrix_world
    _show(copies)
    return list(copies.values())


def _show(copies: dict[Object, Any]) -> None:
    """A part stays hidden only if the body shows without it, as with a spare prop."""
    rig, *parts = copies
    drawn = [part for part in parts if part.type not in _UNDRAWN]
    body = [part for part in drawn if part.find_armature() == rig] or drawn or [rig]
    unrendered = all(part.hide_render for part in body)
    unseen = all(map(_is_unseen, body))
    for part, copy in copies.items():
        # Where the body is hidden in one way only, the other still tells what is spare.
        spare = part != rig and (
            (part.hide_render and not unrendered) or (_is_unseen(part) and not unseen)
        )
        copy.hide_render = part.hide_render and spare
        copy.hide_viewport = part.hide_viewport and spare
        copy.hide_set(part.hide_get() and spare)


def _is_unseen(part: Object) -> bool:
    return part.hide_viewport or part.hide_get()


def _holders(copy: Any) -> Iterator[Any]:
    """All that may point to another object of the family."""
    yield from copy.modifiers
    for owner in (copy, *(copy.pose.bones if copy.pose else ())):
        for constraint in owner.constraints:
            yield from (constraint, *getattr(constraint, "targets", ()))
    for curve in copy.animation_data.drivers if copy.animation_data else ():
        for variable in curve.driver.variables:
            yield from variable.targets
