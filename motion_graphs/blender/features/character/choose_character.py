"""Chooses the rig that a library's takes go to, and how they are keyed on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import NlaStrip, Object

from ....core.base.errors import LibraryError, RequestError
from ....core.base.notices import texts
from ....core.library.retarget.body_parts import PARTS
from ...bake import recasting
from ...data import storage
from ...data.character_properties import TRAVELS, assignments, settings
from ...data.properties import stored
from ...scene import actions, bone_map, rig_checks, root_motion, scenes, space
from ...scene.performer import character_of
from ...scene.rig_fitting import fit
from .. import current


@dataclass(frozen=True)
class CharacterReport:
    character: Object
    bones: dict[str, str]  # each part of the body that has a bone, with that bone's name
    size: float  # its legs' length, as a multiple of the library's
    warnings: tuple[str, ...]


def set_character(
    armature: Object, character: Object | None, *, bones: Mapping[str, str] | None = None
) -> CharacterReport:
    """Sends the library's bakes to this rig, or with None to its own armature again.

    `bones` corrects the bone map: {"head": "Skull"}. An empty name leaves a part out.
    """
    scenes.require(armature, "armature", LibraryError)
    library = storage.load_library(armature)
    character = armature if character is None else _rig_of(character)
    if character != armature:
        actions.check_assignable(character)
    scenes.finish_editing(character)
    scenes.evaluate(character)
    if unknown := sorted(set(bones or ()) - set(PARTS)):
        raise RequestError(f'"{unknown[0]}" is no part of a body. The parts: {", ".join(PARTS)}')
    if character == armature and bone_map.stored_map(armature) is None:
        names = bone_map.library_map(armature, library)
    else:
        names = bone_map.bone_map(character)
    names = {part: name for part, name in {**names, **(bones or {})}.items() if name}
    if bones:
        bone_map.check_map(character, names)
    fitting = fit(armature, character, names)
    placement = space.placement(character, root_motion.home_matrix(character))

    if character != armature and not settings(character).version:
        root_motion.suit_skin(character)
    if bones or character != armature:
        bone_map.store_map(character, names)
    recasting.note_change(armature, character)
    assign(armature, character)
    size = placement.scale * fitting.writer.binding.from_library.scale * scenes.metres_per_unit()
    warnings = (*texts(fitting.notices), *rig_checks.about_rig(character, fitting, placement))
    return CharacterReport(character, names, size, warnings)


def assign(armature: Object, character: Object) -> None:
    """Records the library's character in the scene, and drops entries for deleted objects."""
    entries = assignments(scenes.current())
    for index in reversed(range(len(entries))):
        entry = entries[index]
        gone = not (scenes.contains(entry.library) and scenes.contains(entry.character))
        if gone or entry.library == armature:
            entries.remove(index)
    if character != armature:
        entry = entries.add()
        entry.library, entry.character = armature, character
        if scenes.active() == character and storage.is_library(character):
            current.choose(armature)  # or the next bake would use the character's own clips
    stored(scenes.current()).library = armature


def set_output(armature: Object, *, travel: str | None = None, thin: float | None = None) -> None:
    """How later takes are keyed on the library's character. What is not given stays as it is.

    travel: "HIPS", "ROOT", "OBJECT" or "NONE". thin: metres that a joint may stray; 0 keys all.
    """
    scenes.require(armature, "armature", LibraryError)
    character, kinds = character_of(armature), [item[0] for item in TRAVELS]
    actions.check_assignable(character)
    if travel is not None and travel not in kinds:
        raise RequestError(f'travel is one of {", ".join(kinds)}, not "{travel}"')
    if thin is not None and not (math.isfinite(thin) and thin >= 0):
        raise RequestError(f"thin is {thin}: give metres, or 0 to key every frame")
    if travel == "ROOT":
        root_motion.root_bone(character)
    if travel is not None:
        settings(character).travel = travel
    if thin is not None:
        settings(character).thin = thin / scenes.metres_per_unit()


def push_to_nla(armature: Object) -> NlaStrip:
    """Moves the take that the library's character plays onto a new track, on top of the others."""
    scenes.require(armature, "armature", LibraryError)
    character = character_of(armature)
    actions.check_assignable(character)
    animation: Any = character.animation_data
    if (take := actions.take_of(character)) is None:
        raise RequestError(f'"{character.name}" is not playing a take: bake one first')
    slot = getattr(animation, "action_slot", None)
    below = any(track.strips for track in animation.nla_tracks if not track.mute)
    track = animation.nla_tracks.new()
    track.name = take.name
    strip = track.strips.new(take.name, round(take.frame_range[0]), take)
    if slot:
        strip.action_slot = slot
    # Until it starts, the tracks below must show.
    strip.extrapolation = "HOLD_FORWARD" if below else "HOLD"
    if any(other.is_solo for other in animation.nla_tracks):
        track.is_solo = True  # which moves the star: under another's, the take would not show
    animation.action, animation.use_nla = None, True
    return strip


def _rig_of(chosen: Object) -> Object:
    """The armature itself, or the one that deforms this mesh."""
    scenes.require(chosen, "character")
    found = chosen if chosen.type == "ARMATURE" else chosen.find_armature()
    if found is None:
        raise RequestError(f'"{chosen.name}" is not an armature, nor a mesh that one deforms')
    scenes.require(found, "character")
    return found
