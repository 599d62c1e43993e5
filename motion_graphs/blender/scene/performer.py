"""Between a library's motion and the rig that performs it.

The core plans in the world, shrunk to the library's size, with the floor at height 0.
"""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.base import quat
from ...core.base.arrays import Floats, Ints
from ...core.base.errors import LibraryError
from ...core.base.notices import Notice
from ...core.base.skeleton import WorldPoses, at_height, rest_heads
from ...core.library.library_model import Body, Library
from ...core.library.retarget.figure import Figure
from ...core.passes.ground_track import GroundTrack, ground_track
from ...core.passes.transfer import Transfer
from ..data import storage
from ..data.character_properties import assignments, settings
from . import actions, playback, rig_checks, root_motion, scenes, space
from .actions import Channel
from .binding import bind_bones, cautions
from .rig_fitting import figure_of, fit
from .rig_writer import Carriage
from .root_motion import Travel
from .thinning import thinned


def character_of(armature: Object) -> Object:
    """The rig that a library's bakes go to. Cheap enough to draw with."""
    chosen = (
        entry.character for entry in assignments(scenes.current()) if entry.library == armature
    )
    return next(filter(scenes.contains, chosen), armature)


def performer_of(armature: Object, character: Object | None = None) -> "Performer":
    """For the library's character, or for another rig. It holds Blender's data: do not keep it."""
    scenes.require(armature, "armature", LibraryError)
    storage.readable(armature)
    return Performer(armature, character or character_of(armature))


class Performer:
    def __init__(self, armature: Object, character: Object) -> None:
        self.library, self.character = storage.load_library(armature), character
        self.armature = armature
        actions.check_assignable(character)
        scenes.finish_editing(character)
        scenes.evaluate(character)
        self._fitting = fitting = fit(armature, character)
        self._writer, binding = fitting.writer, fitting.writer.binding
        warnings = cautions(binding, self._writer.overridden())
        self._root = (
            root_motion.root_bone(character) if settings(character).travel == "ROOT" else ""
        )

        self.binding = binding
        self.home = matrix = root_motion.home_matrix(character)
        placement = space.placement(character, matrix)
        warnings += rig_checks.about_rig(character, fitting, placement)
        warnings += rig_checks.about_playing(character)
        self.notices = [*fitting.notices, *(Notice("rig", text) for text in warnings)]
        self.size = placement.scale * binding.from_library.scale  # world units to a library metre
        self.scale = self.size * scenes.metres_per_unit()
        self.to_world = space.Similarity(quat.IDENTITY, self.size, placement.shift * [0, 0, 1])
        self.to_armature = placement.inverse().after(self.to_world)
        if fitting.transfer:
            # A rig that was not built facing its -Y starts the way it looks.
            matrix = quat.to_matrix(placement.after(binding.from_library).rotation)
        self.start, self.facing = complex(*placement.shift[:2]) / self.size, space.heading(matrix)

    @property
    def transfer(self) -> Transfer | None:
        """From the library's skeleton to the character's, unless they are the same."""
        return self._fitting.transfer

    @property
    def shape(self) -> Library:
        """The skeleton and the body that its poses are read and written on."""
        return self._fitting.shape

    @property
    def body(self) -> Body:
        return self.shape.body

    @property
    def figure(self) -> Figure:
        """Of that skeleton."""
        return self.transfer.target if self.transfer else figure_of(self.armature)

    def hand_bone(self, side: str) -> str:
        binding, joint = self._writer.binding, self.figure.parts[f"{side}_hand"]
        rows = np.flatnonzero(binding.joints == joint)
        return str(binding.bones[rows[0]].name) if len(rows) else ""

    @property
    def main_joints(self) -> Ints:
        """Those of the trunk and the limbs: no fingers, hair or props."""
        if self.transfer:
            return np.array([j for part, j in self.transfer.target.parts.items() if part != "root"])
        counted = np.flatnonzero((self.library.weights > 0) & self.body.travels)
        return np.intersect1d(counted, self._writer.binding.joints)

    @property
    def keyed_bones(self) -> list[str]:
        return self._writer.keyed()

    @property
    def satisfied(self) -> set[tuple[str, str]]:
        """The constraints whose targets are keyed: each one's bone, and its name."""
        return self._writer.followed.held

    @property
    def rest_pose_edited(self) -> bool:
        return bool(self._writer.binding.edited)

    def place_of(self, owner: Object) -> complex:
        return complex(*owner.matrix_world.translation[:2]) / self.size

    def to_library(self, points: Floats) -> Floats:
        return self.to_world.inverse()(points)

    def read(self, frames: Iterable[float]) -> WorldPoses:
        """The character as Blender plays it now. `write` puts these very poses back exactly."""
        return self.poses_in(playback.record(self.character, frames))

    def read_action(self, action: Action, frames: Iterable[float] | None = None) -> WorldPoses:
        frames = playback.frames_of(action) if frames is None else frames
        return self.poses_in(playback.record_action(self.character, action, frames))

    def as_shown(self, motion: WorldPoses, root: GroundTrack | None = None) -> WorldPoses:
        """Where the bones will be, once it is keyed: a take in place leaves out the travel."""
        in_place = settings(self.character).travel == "NONE"
        return self._travel(motion, root).undo(motion) if in_place else motion

    def write(
        self, name: str, motion: WorldPoses, first: int, root: GroundTrack | None = None
    ) -> Action:
        """A new action, not assigned."""
        own = settings(self.character)
        moved = None if own.travel == "HIPS" else self._travel(motion, root)
        carriage = None
        if moved:
            motion = moved.undo(motion)
            inside = moved.seen_in(self.to_armature)
            carriage = Carriage(self._root, inside.turns, inside.shifts) if self._root else None
        channels = self._channels(motion, carriage)
        if own.thin > 0:
            channels = self._thinned(channels, own.thin * self.to_armature.scale / self.size)
        outside = moved.seen_in(self.to_world) if moved and own.travel == "OBJECT" else None
        channels = root_motion.object_channels(self.character, outside, len(motion)) + channels
        return actions.write(self.character, name, first + np.arange(len(motion)), channels)

    def play(self, motion: WorldPoses) -> Floats:
        """(frames, bones, 4, 4) as Blender shows these poses, with the object at its home."""
        frames = np.arange(len(motion))
        action = actions.write(self.character, "Poses", frames, self._channels(motion))
        try:
            return playback.record_action(self.character, action, frames.tolist(), self.home)
        finally:
            bpy.data.actions.remove(action)

    def pose(self, motion: WorldPoses) -> None:
        """Puts the last of the library's poses on the pose bones, with no keys."""
        motion = self.transfer.forth(motion[-1:]) if self.transfer else motion[-1:]
        for channel in self._channels(motion):
            if channel.prop.startswith("["):  # a custom property
                channel.owner[channel.prop[2:-2]] = float(channel.values[0, 0])
            else:
                setattr(channel.owner, channel.prop, channel.values[0])

    def _channels(self, motion: WorldPoses, carriage: Carriage | None = None) -> list[Channel]:
        return self._writer.channels(motion, self.to_armature, self.body.travels, carriage)

    def _travel(self, motion: WorldPoses, root: GroundTrack | None) -> Travel:
        """From where the character stands to where it has got to."""
        places, headings = root or ground_track(self.body, motion, scenes.frame_rate())
        turns = quat.about_axis(2, headings - np.angle(1j * self.facing))
        return Travel(turns, places - quat.rotate(turns, at_height(np.array(self.start))))

    def _thinned(self, channels: list[Channel], tolerance: float) -> list[Channel]:
        owners = {channel.owner.name for channel in channels}
        data: Any = self.character.data
        body = {bone.name for bone in self._writer.binding.bones}
        bones = [bone for bone in data.bones if bone.name in owners or bone.name in body]
        binding = bind_bones(bones, np.arange(len(bones)), self.to_armature)
        return thinned(channels, binding, tolerance)

    def poses_in(self, matrices: Floats) -> WorldPoses:
        """From a recording of the character."""
        found = self._writer.read(matrices, self.to_world.inverse())
        if self.transfer:
            return found
        skeleton, joints = self.library.skeleton, self._writer.binding.joints
        rotations = np.tile(quat.IDENTITY, (len(found), len(skeleton.names), 1))
        heads = np.tile(rest_heads(skeleton), (len(found), 1, 1))
        rotations[:, joints], heads[:, joints] = found.rotations, found.heads
        # A joint whose bone was deleted is carried by its parent.
        for joint in np.setdiff1d(np.flatnonzero(skeleton.parents >= 0), joints):
            rotations[:, joint] = above = rotations[:, skeleton.parents[joint]]
            carried = quat.rotate(above, skeleton.offsets[joint])
            heads[:, joint] = heads[:, skeleton.parents[joint]] + carried
        return WorldPoses(rotations, heads)
