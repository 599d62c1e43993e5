"""Which bone of a rig is which part of the body."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.arrays import Ints
from ...core.base.errors import LibraryError
from ...core.library.library_model import Library
from ...core.library.retarget.animal_figure import on_four_legs
from ...core.library.retarget.body_parts import PARTS, SIDES, Parts
from ...core.library.retarget.loose_bones import guessed_parents, in_order, mapped_parents
from ...core.library.retarget.mapping import check_parts, find_fingers, find_parts, leg_parts
from ...core.library.survey import children_of, lineage
from ..data import blobs
from ..data.character_properties import settings
from . import rig, rigify, space

Tree = tuple[list[Any], Ints]  # bones, and each one's parent among them, which comes before it
_AS_IT_IS = space.Similarity(quat.IDENTITY, 1.0)


def whole_tree(armature: Object) -> Tree:
    if rigify.is_rigify(armature):
        return rigify.body_tree(armature)
    bones = list(rig.bones_of(armature))
    index = {bone.name: joint for joint, bone in enumerate(bones)}
    return bones, np.array([index[b.parent.name] if b.parent else -1 for b in bones], int)


def body_tree(armature: Object, names: dict[str, str] | None = None) -> Tree:
    """The bones that motion is read from. Of a Rigify rig, that leaves out the face."""
    names = names or bone_map(armature)
    bones, parents = tree = _joined_tree(armature, names)
    if not rigify.is_rigify(armature):
        return tree
    skeleton = rig.read_skeleton(tree, _AS_IT_IS)
    parts = to_parts(names, skeleton.names)
    ends = list(parts.values())
    if on_four_legs(skeleton, parts):
        paws = [joint for part, joint in parts.items() if part.endswith(("foot", "hand"))]
        below = children_of(parents)
        ends += [own[0] for own in (below[paw] for paw in paws) if len(own) == 1]
        parts = {}  # it has no fingers to pose
    for hand in (parts[f"{side}_hand"] for side in SIDES if f"{side}_hand" in parts):
        ends += [chain[-1] for chain in find_fingers(skeleton, hand).values()]
    kept = np.unique([joint for end in ends for joint in lineage(parents, end)]).astype(int)
    above = np.where(parents[kept] < 0, -1, np.searchsorted(kept, parents[kept]))
    return [bones[joint] for joint in kept], above


def _joined_tree(armature: Object, names: dict[str, str]) -> Tree:
    """All the bones, with each part of the body under the part above it."""
    tree = whole_tree(armature)
    skeleton = rig.read_skeleton(tree, _AS_IT_IS)
    return _with_parents(tree, mapped_parents(skeleton, to_parts(names, skeleton.names)))


def _with_parents(tree: Tree, parents: Ints) -> Tree:
    order, parents = in_order(parents)
    return [tree[0][joint] for joint in order], parents


def detect(armature: Object) -> dict[str, str]:
    tree = whole_tree(armature)
    if not tree[0]:
        return {}
    tree = _with_parents(tree, guessed_parents(rig.read_skeleton(tree, _AS_IT_IS)))
    parts = find_parts(rig.read_skeleton(tree, _AS_IT_IS))
    if rigify.is_rigify(armature):
        parts.pop("tail", None)  # its controls curl each other, and are the animator's
    return {part: tree[0][joint].name for part, joint in parts.items()}


def stored_map(armature: Object) -> dict[str, str] | None:
    own = settings(armature)
    blobs.check_version(own.version, armature.name)
    return {part: name for part in PARTS if (name := getattr(own, part))} if own.version else None


def store_map(armature: Object, names: dict[str, str]) -> None:
    own = settings(armature)
    own.version = blobs.FORMAT_VERSION
    for part in PARTS:
        setattr(own, part, names.get(part, ""))


def bone_map(armature: Object) -> dict[str, str]:
    """The stored bone map, or else a detected one. A renamed or deleted bone is found again."""
    names = stored_map(armature)
    if names is None:
        return detect(armature)
    lost = [part for part, name in names.items() if name not in rig.bones_of(armature)]
    found = detect(armature) if lost else {}
    kept = {part: name for part, name in names.items() if part not in lost}
    return kept | {part: found[part] for part in lost if part in found}


def check_map(armature: Object, names: dict[str, str]) -> None:
    skeleton = rig.read_skeleton(_joined_tree(armature, names), _AS_IT_IS)
    for name in names.values():
        if name not in skeleton.names:
            hint = ": choose among its ORG bones" if name in rig.bones_of(armature) else ""
            raise LibraryError(f'The body of "{armature.name}" has no bone "{name}"{hint}')
    check_parts(skeleton, to_parts(names, skeleton.names), armature.name)


def to_parts(names: dict[str, str], joints: tuple[str, ...]) -> Parts:
    return {part: joints.index(name) for part, name in names.items() if name in joints}


def library_parts(armature: Object, library: Library) -> Parts:
    """The joint of each body part. The legs are always those that the graph was built with."""
    names = stored_map(armature)
    if names is None:
        return find_parts(library.skeleton, library.body)
    joints = tuple(b.name if b else "" for b in rig.find_bones(armature, library.skeleton))
    parts = to_parts(bone_map(armature), joints) | leg_parts(library.body)
    check_parts(library.skeleton, parts, armature.name)
    return parts


def library_map(armature: Object, library: Library) -> dict[str, str]:
    bones = rig.find_bones(armature, library.skeleton)
    parts = find_parts(library.skeleton, library.body)
    return {part: bone.name for part, joint in parts.items() if (bone := bones[joint])}
