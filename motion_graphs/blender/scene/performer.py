"""Between a library's motion and the rig that performs it.

The core plans in the world, shrunk to the library's size, with the floor at height 0.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Floats
from ...core.base.errors import LibraryError
from ...core.base.skeleton import WorldPoses, at_height, rest_heads
from ...core.environment.surface import Terrain
from ...core.passes.ground_track import ground_track
from ...core.passes.retread import retread
from ...core.pipeline import Take
from ..data import storage
from ..data.character_properties import cast_of, settings
from . import actions, playback, rig_checks, root_motion, scenes, space
from .actions import Channel
from .binding import bind_bones, cautions
from .rig_fitting import fit
from .rig_writer import Carriage
from .root_motion import Travel
from .thinning import thinned


def character_of(armature: Object) -> Object:
    """The rig that a library's bakes go to. Cheap enough to draw with."""
    chosen = (role.character for role in cast_of(scenes.current()) if role.library == armature)
    return next(filter(scenes.contains, chosen), armature)


def performer_of(armature: Object, character: Object | None = None) -> "Performer":
    """For the library's character, or for another rig. It holds Blender's data: do not keep it."""
    scenes.require(armature, "armature", LibraryError)
    storage.readable(armature)
    return Performer(armature, character or character_of(armature))


class Performer:
    def __init__(self, armature: Object, character: Object) -> None:
        self.library, self.character = storage.load_library(armature), character
        actions.check_assignable(character)
        scenes.finish_editing(character)
        scenes.evaluate(character)
        self.terrain: Terrain | None = None  # the ground that its takes are on, if not a floor
        self._fitting = fitting = fit(armature, character)
        self._puppet, binding = fitting.puppet, fitting.puppet.binding
        self.warnings = [*fitting.warnings, *cautions(character, binding, self._puppet.keyed())]
        self._root = (
            root_motion.root_bone(character) if settings(character).travel == "ROOT" else ""
        )

        matrix = root_motion.home_matrix(character)
        placement = space.placement(character, matrix)
        self.warnings += rig_checks.about_rig(character, fitting, placement)
        self.warnings += rig_checks.about_playing(character)
        self.size = placement.scale * binding.from_library.scale  # world units to a library metre
        self.scale = self.size * scenes.metres_per_unit()
        self.to_world = space.Similarity(quat.IDENTITY, self.size, placement.shift * [0, 0, 1])
        self._to_armature = placement.inverse().after(self.to_world)
        if fitting.transfer:
            # A rig that was not built facing its -Y starts the way it looks.
            matrix = quat.to_matrix(placement.after(binding.from_library).rotation)
        self.start, self.facing = complex(*placement.shift[:2]) / self.size, space.heading(matrix)

    def place_of(self, owner: Object) -> complex:
        return complex(*owner.matrix_world.translation[:2]) / self.size

    def to_library(self, points: Floats) -> Floats:
        return self.to_world.inverse()(points)

    def read(self, frames: Iterable[float]) -> WorldPoses:
        """The character as Blender plays it now. `write` puts these very poses back exactly."""
        return self._poses(playback.record(self.character, frames))

    def read_action(self, action: Action, frames: Iterable[float] | None = None) -> WorldPoses:
        frames = playback.frames_of(action) if frames is None else frames
        return self._poses(playback.record_action(self.character, action, frames))

    def write(self, name: str, take: Take, first: int, polish: bool = True) -> Action:
        """A new action, not assigned."""
        motion, own, fps = take.motion, settings(self.character), scenes.frame_rate()
        moved = None if own.travel == "HIPS" else self._travel(motion, fps)
        if transfer := self._fitting.transfer:
            motion = transfer.forth(motion, fps, take.stances, polish)
            if self.terrain and polish:
                motion = retread(transfer.target, self.terrain, motion, take.stances, fps)
        carriage = None
        if moved:
            motion = moved.undo(motion)
            inside = moved.seen_in(self._to_armature)
            carriage = Carriage(self._root, inside.turns, inside.shifts) if self._root else None
        channels = self._channels(motion, carriage)
        if own.thin > 0:
            channels = self._thinned(channels, own.thin * self._to_armature.scale / self.size)
        outside = moved.seen_in(self.to_world) if moved and own.travel == "OBJECT" else None
        channels = root_motion.object_channels(self.character, outside, len(motion)) + channels
        return actions.write(self.character, name, first + np.arange(len(motion)), channels)

    def pose(self, motion: WorldPoses) -> None:
        """Puts the last frame on the pose bones, with no keys."""
        motion = motion[-1:]
        if transfer := self._fitting.transfer:
            motion = transfer.forth(motion, scenes.frame_rate(), polish=False)
        for channel in self._channels(motion):
            setattr(channel.owner, channel.prop, channel.values[0])

    def _channels(self, motion: WorldPoses, carriage: Carriage | None = None) -> list[Channel]:
        posed = self._fitting.shape.body.travels
        return self._puppet.channels(motion, self._to_armature, posed, carriage)

    def _travel(self, motion: WorldPoses, fps: float) -> Travel:
        """From where the character stands to where it has got to."""
        places, headings = ground_track(self.library.body, motion, fps)
        turns = quat.about_axis(2, headings - np.angle(1j * self.facing))
        return Travel(turns, places - quat.rotate(turns, at_height(np.array(self.start))))

    def _thinned(self, channels: list[Channel], tolerance: float) -> list[Channel]:
        owners = {channel.owner.name for channel in channels}
        data: Any = self.character.data
        body = {bone.name for bone in self._puppet.binding.bones}
        bones = [bone for bone in data.bones if bone.name in owners or bone.name in body]
        binding = bind_bones(bones, np.arange(len(bones)), self._to_armature)
        return thinned(channels, binding, tolerance)

    def _poses(self, matrices: Floats) -> WorldPoses:
        found = self._puppet.read(matrices, self.to_world.inverse())
        if transfer := self._fitting.transfer:
            return transfer.back(found)
        skeleton, joints = self.library.skeleton, self._puppet.binding.joints
        rotations = np.tile(quat.IDENTITY, (len(found), len(skeleton.names), 1))
        heads = np.tile(rest_heads(skeleton), (len(found), 1, 1))
        rotations[:, joints], heads[:, joints] = found.rotations, found.heads
        # A joint whose bone was deleted is carried by its parent.
        for joint in np.setdiff1d(np.flatnonzero(skeleton.parents >= 0), joints):
            rotations[:, joint] = above = rotations[:, skeleton.parents[joint]]
            carried = quat.rotate(above, skeleton.offsets[joint])
            heads[:, joint] = heads[:, skeleton.parents[joint]] + carried
        return WorldPoses(rotations, heads)
