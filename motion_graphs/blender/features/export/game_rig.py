"""A character's skeleton and takes as a file will hold them: plain matrices.

All are in the file's space, so the armature's own node is neither turned nor scaled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ....core.base import quat
from ....core.base.arrays import Floats, Ints, Quats
from ....core.formats.glb import rotations_of
from ...data import home
from ...scene import bone_map, playback, root_motion

ROOT = "root"
_ASIDE = 1e-5  # of the skeleton's size
_LEAST_SCALE = 1e-3  # for a bone that is scaled to nothing
_SLIDES = 1e-4  # likewise: a bone that leaves its place on its parent by less does not


@dataclass(frozen=True, eq=False)
class GameTake:
    node: Floats  # (frames, 4, 4) the armature's own
    bones: Floats  # (frames, bones, 4, 4) within that


@dataclass(frozen=True, eq=False)
class GameRig:
    names: list[str]
    parents: Ints  # each comes before its children
    rest: Floats  # (bones, 4, 4)
    takes: list[GameTake]

    def on_parents(self, matrices: Floats) -> Floats:
        """(..., bones, 4, 4) each as its parent sees it."""
        above = np.where(
            self.parents[:, None, None] < 0, np.eye(4), matrices[..., self.parents, :, :]
        )
        return np.linalg.inv(above) @ matrices


def transform_parts(matrices: Floats) -> tuple[Floats, Quats, Floats]:
    """The translations, rotations and scales of (frames, ..., 4, 4)."""
    scales = np.linalg.norm(matrices[..., :3, :3], axis=-2)
    return matrices[..., :3, 3], quat.unflip(rotations_of(matrices)), scales


def rigid(matrices: Floats) -> Floats:
    """With no scale. A bone that stretches would shear its children, which glTF cannot hold."""
    unscaled = matrices.copy()
    unscaled[..., :3, :3] = quat.to_matrix(rotations_of(matrices))
    return unscaled


def recorded(character: Any, actions: Sequence[Action], to_file: Floats) -> GameRig:
    """As Blender plays each action alone. `to_file` leads from the world."""
    bones = sorted(character.data.bones, key=lambda bone: len(bone.parent_recursive))
    names = [bone.name for bone in bones]
    parents = np.array([names.index(bone.parent.name) if bone.parent else -1 for bone in bones])
    rows = [character.pose.bones.find(name) for name in names]
    placed = to_file @ root_motion.home_matrix(character)
    scaled = placed @ np.array([bone.matrix_local for bone in bones])
    rest, takes = rigid(scaled), []
    for action in actions:
        frames = playback.frames_of(action)
        with playback.playing_alone(character, action):
            if root_motion.is_carried(character):  # by a strip, which is not playing
                home.go(character)
            world = playback.record_objects([character], frames)[:, 0]
            posed = playback.record(character, frames)[:, rows]
        node = to_file @ world @ np.linalg.inv(placed)
        within = np.linalg.inv(node)[:, None] @ to_file @ posed
        takes.append(GameTake(node, _unsheared(within @ np.linalg.inv(scaled) @ rest)))
    return GameRig(names, parents, rest, takes)


def _unsheared(matrices: Floats) -> Floats:
    """With even scale: no two engines agree on what a stretched bone does to its children."""
    even = (
        matrices
        + _LEAST_SCALE * np.diag([1.0, 1, 1, 0]) * (np.linalg.det(matrices) == 0)[..., None, None]
    )
    scales = np.cbrt(np.abs(np.linalg.det(even)))[..., None, None]
    even[..., :3, :3] = scales * quat.to_matrix(quat.normalize(rotations_of(even)))
    return even


def rooted(rig: GameRig, character: Object, kept: set[str]) -> GameRig:
    """For an engine: one root bone, square to the file, with all the travel. Under it are the
    `kept` bones and those above them.

    A take whose root travels begins at the origin, facing ahead.
    """
    name = bone_map.bone_map(character).get("root", "")
    root = rig.names.index(name) if name else -1
    needed = np.isin(rig.names, list(kept))
    for bone in reversed(range(len(needed))):
        needed[max(rig.parents[bone], 0)] |= needed[bone] and rig.parents[bone] >= 0
    rows = np.flatnonzero(needed & (np.arange(len(needed)) != root))
    places = {int(row): at for at, row in enumerate(rows, 1)}
    parents = np.array([-1, *(places.get(int(above), 0) for above in rig.parents[rows])])
    name = name or ROOT
    while root < 0 and name in rig.names:
        name += "_"
    takes = []
    for take in rig.takes:
        travel = take.node
        if root >= 0:
            travel = travel @ take.bones[:, root] @ np.linalg.inv(rig.rest[root])
        bones = np.concatenate([travel[:, None], take.node[:, None] @ take.bones[:, rows]], axis=1)
        still = np.tile(np.eye(4), (len(travel), 1, 1))
        takes.append(GameTake(still, np.linalg.inv(travel[0]) @ bones))
    rest = np.concatenate([np.eye(4)[None], rig.rest[rows]])
    return GameRig([name, *(rig.names[row] for row in rows)], parents, rest, takes)


def out_of_line(rig: GameRig) -> GameRig:
    """With each bone that slides resting a hair to one side.

    Blender's FBX importer connects a bone that is in line with its parent, which then cannot slide.
    """
    size = np.ptp(rig.rest[:, :3, 3], axis=0).max()
    places = np.concatenate([rig.on_parents(take.bones)[..., :3, 3] for take in rig.takes])
    rest = rig.on_parents(rig.rest)
    slides = np.abs(places - rest[:, :3, 3]).max(axis=(0, 2)) > _SLIDES * size
    for bone in np.flatnonzero(rig.parents >= 0):
        rest[bone, 0, 3] += _ASIDE * size * slides[bone]
        rest[bone] = rest[rig.parents[bone]] @ rest[bone]
    return replace(rig, rest=rest)
