"""Between a library's motion and the rig that performs it.

The core plans in the world, shrunk to the library's size, with the floor at height 0.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core import quat
from ...core.arrays import Floats
from ...core.errors import LibraryError
from ...core.skeleton import WorldPoses, rest_heads
from ...core.take import Take
from .. import actions, scene, space, storage
from ..binding import bind, bone_values, cautions
from ..rotation_modes import to_mode
from . import playback


def character_of(armature: Object) -> Object:
    """The rig that a library's bakes go to. Cheap enough to draw with."""
    return armature


def performer_of(armature: Object, character: Object | None = None) -> "Performer":
    """For the library's character, or for another rig. It lasts for one call only."""
    scene.require(armature, "armature", LibraryError)
    storage.readable(armature)
    return Performer(armature, character or character_of(armature))


class Performer:
    def __init__(self, armature: Object, character: Object) -> None:
        self.library = library = storage.load_library(armature)
        self.character = character
        actions.check_assignable(character)
        scene.finish_editing(character)
        scene.evaluate(character)
        self._binding = bind(character, library.skeleton, library.body)
        self.warnings = cautions(character, self._binding)
        self._placement = space.placement(character)
        self.size = self._placement.scale * self._binding.from_library.scale
        self.to_world = space.Similarity(
            quat.IDENTITY, self.size, self._placement.shift * [0, 0, 1]
        )
        self.scale = self.size * scene.metres_per_unit()
        self.start, self.facing = self.place_of(character), space.facing(character)

    def place_of(self, owner: Object) -> complex:
        return complex(*owner.matrix_world.translation[:2]) / self.size

    def to_library(self, points: Floats) -> Floats:
        return self.to_world.inverse()(points)

    def read(self, frames: Iterable[float]) -> WorldPoses:
        """The character as Blender plays it now."""
        return self._poses(playback.record(self.character, frames))

    def read_action(self, action: Action, frames: Iterable[float] | None = None) -> WorldPoses:
        frames = playback.frames_of(action) if frames is None else frames
        return self._poses(playback.record_action(self.character, action, frames))

    def write(self, name: str, take: Take, first: int) -> Action:
        """A new action, not assigned."""
        frames = first + np.arange(len(take.motion))
        return actions.write(self.character, name, self._binding, frames, self._values(take.motion))

    def pose(self, motion: WorldPoses) -> None:
        """Puts the last frame on the pose bones, with no keys."""
        rotations, locations = self._values(motion[-1:])
        pose: Any = self.character.pose
        for row, bone in enumerate(pose.bones[b.name] for b in self._binding.bones):
            prop, values = to_mode(bone.rotation_mode, rotations[:, row])
            setattr(bone, prop, values[0])
            bone.location = locations[0, row]

    def _values(self, motion: WorldPoses) -> tuple[Floats, Floats]:
        body, to_armature = self.library.body, self._placement.inverse().after(self.to_world)
        return bone_values(self._binding, motion, to_armature, body.travels, body.hips)

    def _poses(self, matrices: Floats) -> WorldPoses:
        found = playback.joint_poses(
            self.character, matrices, self._binding, self.to_world.inverse()
        )
        skeleton, joints = self.library.skeleton, self._binding.joints
        rotations = np.tile(quat.IDENTITY, (len(found), len(skeleton.names), 1))
        heads = np.tile(rest_heads(skeleton), (len(found), 1, 1))
        rotations[:, joints], heads[:, joints] = found.rotations, found.heads
        # A joint whose bone was deleted is carried by its parent.
        for joint in np.setdiff1d(np.flatnonzero(skeleton.parents >= 0), joints):
            rotations[:, joint] = above = rotations[:, skeleton.parents[joint]]
            carried = quat.rotate(above, skeleton.offsets[joint])
            heads[:, joint] = heads[:, skeleton.parents[joint]] + carried
        return WorldPoses(rotations, heads)
