"""A library's skeleton and a character's rig, fitted to each other."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.errors import GraphError
from ...core.base.notices import Notice
from ...core.library.library_model import Library
from ...core.library.retarget.body_parts import SIDES, Parts
from ...core.library.retarget.figure import (
    Figure,
    character_figure,
    check_same_legs,
    leg_length,
    library_figure,
    upright,
)
from ...core.library.retarget.map_sense import map_notices
from ...core.library.retarget.posing import driven_joints
from ...core.passes.transfer import Transfer
from ..data import storage
from ..data.properties import stored
from . import bone_map, rig, rigify, space
from .binding import bind_bones
from .rig_skin import feet_skin
from .rig_writer import RigifyWriter, RigWriter, body_bones, own_writer

_figures: WeakKeyDictionary[Library, tuple[Parts, Figure]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Fitting:
    writer: RigWriter
    shape: Library  # the writer's skeleton and body, in the library's metres
    transfer: Transfer | None = None  # none where that is the library's own
    notices: tuple[Notice, ...] = ()


def figure_of(armature: Object) -> Figure:
    library = storage.load_library(armature)
    parts = bone_map.library_parts(armature, library)
    if library not in _figures or _figures[library][0] != parts:
        figure = library_figure(library, parts)
        # Without the clips, or the library would keep itself alive.
        _figures[library] = parts, replace(figure, library=replace(library, clips=()))
    return _figures[library][1]


def fit(armature: Object, character: Any, names: dict[str, str] | None = None) -> Fitting:
    library = storage.load_library(armature)
    own, theirs = stored(armature.data), stored(character.data)
    if character.data == armature.data or (
        theirs.version and theirs.packed.digest == own.packed.digest
    ):
        return Fitting(own_writer(character, library), library)
    source = figure_of(armature)
    with suppress(GraphError):
        source = replace(source, floor=storage.load_graph(armature).floor)  # what takes stand on

    names = bone_map.bone_map(character) if names is None else names
    bone_map.check_map(character, names)
    bones, _ = tree = bone_map.body_tree(character, names)
    as_built = rig.read_skeleton(tree, space.Similarity(quat.IDENTITY, 1.0))
    parts = bone_map.to_parts(names, as_built.names)
    scale = leg_length(as_built, parts) / leg_length(library.skeleton, source.parts)
    # The skeleton stands upright at the library's size, however the armature has it.
    from_library = space.Similarity(quat.inverse(upright(as_built, parts)), scale)
    skeleton = rig.read_skeleton(tree, from_library.inverse())
    legs = [
        (parts[f"{side}_shin"], foot := parts[f"{side}_foot"], parts.get(f"{side}_toe", foot))
        for side in SIDES
    ]
    skin = feet_skin(character, bones, legs, from_library.inverse())
    target = character_figure(skeleton, parts, skin)
    if rigify.is_rigify(character):
        target = _with_fixed_pelvis(target)
    check_same_legs(source, target, armature.name, character.name)
    binding = bind_bones(bones, np.arange(len(bones)), from_library)
    twist = not rigify.is_rigify(character)  # which spreads a hand's roll itself
    if twist:
        root = binding.joints == parts.get("root", -1)
        driven = np.isin(binding.joints, driven_joints(source, target)) | root
        body = body_bones(binding, skeleton, parts)
        writer = RigWriter(character, binding, parts["hips"], driven, root, body)
    else:
        writer = RigifyWriter(character, binding, names)
    warnings = unmatched(armature.name, source.parts, parts)
    warnings += unmatched(character.name, parts, source.parts)
    notices = map_notices(skeleton, parts, character.name)
    notices += tuple(Notice("rig", text) for text in warnings)
    return Fitting(writer, target.library, Transfer(source, target, twist), notices)


def _with_fixed_pelvis(figure: Figure) -> Figure:
    """Rigify has no control for either half of one."""
    body = figure.library.body
    legs = *(replace(leg, socket=-1) for leg in body.legs[:2]), *body.legs[2:]
    return replace(figure, library=replace(figure.library, body=replace(body, legs=legs)))


def unmatched(name: str, own: Parts, other: Parts) -> tuple[str, ...]:
    kinds = {f"{side} arm": f"{side}_hand" for side in SIDES} | {"chest": "chest", "head": "head"}
    missing = [kind for kind, part in kinds.items() if part in other and part not in own]
    message = f'"{name}" has no {" or ".join(missing)} in its Bone Map, so that stays stiff'
    return (message,) if missing else ()
