"""Turns a skeleton's poses into the channels that make an armature show them, and reads them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base import quat
from ...core.base.arrays import Flags, Floats, Quats
from ...core.base.skeleton import Skeleton, WorldPoses
from ...core.library.library_model import Library
from ...core.library.retarget.body_parts import Parts
from ...core.library.retarget.mapping import find_parts
from ...core.library.survey import lineage
from ..data import storage
from . import playback, rig, rigify, space
from .actions import Channel
from .binding import Binding, bind, bind_bones, bone_poses, bone_values, local_values
from .bone_map import library_map
from .rig_controls import Controls, carried, find_controls
from .rotation_modes import to_mode

_UNTURNED = 1e-4  # of a quaternion's vector: a hundredth of a degree


@dataclass(frozen=True, eq=False)
class Carriage:
    """A root bone, and how it moves the armature's space on each frame: turn, then shift."""

    bone: str
    turns: Quats
    shifts: Floats

    def carry(self, poses: WorldPoses) -> WorldPoses:
        turns = self.turns[:, None]
        heads = quat.rotate(turns, poses.heads) + self.shifts[:, None]
        return WorldPoses(quat.multiply(turns, poses.rotations), heads)


class RigWriter:
    """Keys an armature's own bones directly."""

    def __init__(
        self,
        armature: Object,
        binding: Binding,
        hips: int,
        driven: Flags,
        slides: Flags,
        body: dict[str, str] | None = None,
    ) -> None:
        """By joint: `driven` always get rotation keys, and `slides` location keys.

        The controls of the `body`, as `find_controls` takes it, get both.
        """
        self.armature, self.binding, self.hips, self.body = armature, binding, hips, body or {}
        pose: Any = armature.pose
        self.pose_bones = pose.bones
        self.followed = find_controls(armature, self.body) if body else Controls()
        own, controls = [bone.name for bone in binding.bones], self.followed.names
        self.names = own + [name for name in controls if name not in own]
        self.written = binding
        if added := len(self.names) - len(own):
            joints = np.r_[binding.joints, len(driven) + np.arange(added)]
            bones = [self.pose_bones[name].bone for name in self.names]
            self.written = bind_bones(bones, joints, binding.from_library)
        self.driven, self.slides = (
            np.pad(flags[binding.joints], (0, added)) | np.isin(self.names, controls)
            for flags in (driven, slides)
        )

    def keyed(self) -> list[str]:
        return [name for name, driven in zip(self.names, self.driven, strict=True) if driven]

    def overridden(self) -> list[str]:
        """The keyed bones that have a constraint which no key satisfies."""
        return [
            name
            for name in self.keyed()
            if any(
                own.enabled and own.influence > 0 and (name, own.name) not in self.followed.held
                for own in self.pose_bones[name].constraints
            )
        ]

    def read(self, matrices: Floats, to_library: space.Similarity) -> WorldPoses:
        return playback.joint_poses(self.armature, matrices, self.binding, to_library)

    def channels(
        self,
        world: WorldPoses,
        to_armature: space.Similarity,
        posed: Flags,
        carriage: Carriage | None = None,
        sparse: bool = False,
    ) -> list[Channel]:
        """The channels that show these poses. With a carriage, they must have no travel."""
        binding, names = self.written, self.names
        poses = self._with_controls(bone_poses(self.binding, world, to_armature, posed))
        if carriage and carriage.bone in names:
            row = names.index(carriage.bone)
            poses.rotations[:, row], poses.heads[:, row] = quat.IDENTITY, binding.heads[row]
            # The root does not carry a foot or a control that hangs from something else.
            tops = [lineage(binding.parents, own)[0] for own in range(len(names))]
            loose = np.not_equal(tops, tops[row]) & np.isin(
                tops, np.take(tops, self.driven.nonzero())
            )
            moved = carriage.carry(poses)
            poses.rotations[:, loose] = moved.rotations[:, loose]
            poses.heads[:, loose] = moved.heads[:, loose]
        rotations, locations = bone_values(binding, poses, self.hips)
        moves = np.abs(locations).max(axis=(0, 2)) > storage.STILL * binding.from_library.scale
        turns = np.abs(rotations[..., 1:]).max(axis=(0, 2)) > _UNTURNED
        channels = []
        for row, bone in enumerate(self.pose_bones[name] for name in names):
            # Any other bone is keyed only where it keeps a pose that the animator gave it.
            extra = (moves[row] or turns[row]) and not bone.constraints
            if (carriage and bone.name == carriage.bone) or not (self.driven[row] or extra):
                continue
            if moves[row]:
                channels.append(Channel(bone, "location", locations[:, row], sparse))
            elif self.slides[row]:
                # Unkeyed, it would stay wherever another action left it.
                channels.append(Channel(bone, "location", np.zeros((len(world), 3)), True))
            turning = to_mode(bone.rotation_mode, rotations[:, row])
            channels.append(Channel(bone, *turning, sparse or _is_steady(rotations[:, row])))
        return self._root_channels(carriage) + channels if carriage else channels

    def _with_controls(self, poses: WorldPoses) -> WorldPoses:
        """The poses of all the written bones. Whatever hangs from a control goes with it."""
        if not self.followed.goals:
            return poses
        bones = rig.bones_of(self.armature)
        known = {
            bone.name: (poses.rotations[:, row], poses.heads[:, row])
            for row, bone in enumerate(self.binding.bones)
        }
        moved = self.followed.deltas(known, bones)
        for bone in bones:
            free = bone.name not in moved and bone.name not in self.body
            if free and bone.parent and bone.parent.name in moved:
                moved[bone.name] = carried(bone, bone.parent, moved[bone.parent.name])
        known |= moved
        turns, heads = zip(*(known[name] for name in self.names), strict=True)
        return WorldPoses(np.stack(turns, axis=1), np.stack(heads, axis=1))

    def _root_channels(self, carriage: Carriage) -> list[Channel]:
        bone, count = self.pose_bones[carriage.bone], len(carriage.turns)
        root = bind_bones([bone.bone], np.zeros(1, int), self.binding.from_library)
        rest = WorldPoses(np.tile(quat.IDENTITY, (count, 1, 1)), np.tile(root.heads, (count, 1, 1)))
        rotations, locations = bone_values(root, carriage.carry(rest), 0)
        turning = Channel(bone, *to_mode(bone.rotation_mode, rotations[:, 0]))
        return [Channel(bone, "location", locations[:, 0]), turning]


class RigifyWriter(RigWriter):
    """Keys FK and IK alike, so that either may be switched on at any frame."""

    def __init__(self, armature: Object, binding: Binding, parts: dict[str, str]) -> None:
        everything = np.ones(binding.joints.max() + 1, bool)
        super().__init__(armature, binding, 0, everything, everything)
        self.parts = parts
        self.controls = rigify.find_controls(armature, self.names, parts)

    def keyed(self) -> list[str]:
        return list(self.controls)

    def read(self, matrices: Floats, to_library: space.Similarity) -> WorldPoses:
        """The back's own bones turn with its tweaks; its FK controls hold the bends."""
        poses, bones = super().read(matrices, to_library), rig.bones_of(self.armature)
        limbs = {name for part, name in self.parts.items() if "_" in part}
        back = [
            (row, bones[name])
            for row, own in enumerate(self.names)
            if own not in limbs and (name := rigify.control(own, "_fk")) in bones
        ]
        if back:
            rows, controls = zip(*back, strict=True)
            binding = bind_bones(list(controls), np.array(rows), self.binding.from_library)
            read = playback.joint_poses(self.armature, matrices, binding, to_library)
            poses.rotations[:, binding.joints] = read.rotations
        return poses

    def channels(
        self,
        world: WorldPoses,
        to_armature: space.Similarity,
        posed: Flags,
        carriage: Carriage | None = None,
        sparse: bool = False,
    ) -> list[Channel]:
        poses = bone_poses(self.binding, world, to_armature, posed)
        if carriage:
            row = self.names.index(carriage.bone)
            poses.rotations[:, row], poses.heads[:, row] = quat.IDENTITY, self.binding.heads[row]
            poses = carriage.carry(poses)
        mechanism = self._mechanism(poses)
        own, above = (
            [np.stack(column, axis=1) for column in zip(*map(find, self.controls), strict=True)]
            for find in (mechanism.delta, mechanism.inherited)
        )
        bones = [self.pose_bones[name] for name in self.controls]
        controls = bind_bones([b.bone for b in bones], np.arange(len(bones)), to_armature)
        rotations, locations = local_values(controls, own[0], above[0], own[1] - above[1])
        channels = []
        for row, bone in enumerate(bones):
            still = np.abs(rotations[:, row, 1:]).max() < _UNTURNED
            if self.controls[bone.name][1]:
                channels.append(Channel(bone, "location", locations[:, row], sparse or still))
            elif still and bone.name not in self._main_controls():
                continue  # fingers that the library does not move are the animator's
            turning = to_mode(bone.rotation_mode, rotations[:, row])
            channels.append(Channel(bone, *turning, sparse or _is_steady(rotations[:, row])))
        # Rigify's IK folds a leg of three bones in a way of its own.
        switches = rigify.paw_switches(self.armature, self.names)
        channels += [Channel(own, '["IK_FK"]', np.ones((len(poses), 1)), True) for own in switches]
        return channels

    def _main_controls(self) -> set[str]:
        return {name for name, (bone, _) in self.controls.items() if bone in self.parts.values()}

    def _mechanism(self, poses: WorldPoses) -> rigify.Mechanism:
        mechanism = rigify.Mechanism(self.armature, self.binding, poses)
        for name, (bone, located) in self.controls.items():
            if located:
                mechanism.known[name] = mechanism.carried(name, bone)
            else:
                mechanism.turns[name] = mechanism.delta(bone)[0]
        if "neck" in self.controls and "head" in self.parts:
            # One control spans all the neck's bones.
            neck, head = self.parts["neck"], self.parts["head"]
            turn, base = mechanism.delta(neck)
            led, wanted = mechanism.carried(head, neck)[1], mechanism.delta(head)[1]
            mechanism.turns["neck"] = quat.multiply(quat.between(led - base, wanted - base), turn)
        if "chest" in self.parts and mechanism.in_fk:
            # It may turn only halfway with its control, and the fore legs must not feel that.
            del mechanism.known[self.parts["chest"]]
        return mechanism


def _is_steady(rotations: Quats) -> bool:
    return bool(np.ptp(quat.unflip(rotations), axis=0).max() < _UNTURNED)


def own_writer(armature: Any, library: Library) -> RigWriter:
    """The writer for an armature that has the library's own skeleton."""
    binding = bind(armature, library.skeleton, library.body)
    if rigify.is_rigify(armature):
        return RigifyWriter(armature, binding, library_map(armature, library))
    every, joints = np.ones(len(library.skeleton.names), bool), armature.data.motion_graphs.joints
    slides = storage.column(joints, "slides", bool) if joints else ~every
    body = None
    if any(bone.constraints for bone in armature.pose.bones):
        body = body_bones(binding, library.skeleton, find_parts(library.skeleton, library.body))
    return RigWriter(armature, binding, library.body.hips, every, slides, body)


def body_bones(binding: Binding, skeleton: Skeleton, parts: Parts) -> dict[str, str]:
    """The bones from the top of the skeleton out to each part, each with the one above it."""
    names = {joint: b.name for joint, b in zip(binding.joints.tolist(), binding.bones, strict=True)}
    ways = (
        [names[j] for j in lineage(skeleton.parents, end) if j in names] for end in parts.values()
    )
    return {name: above for way in ways for above, name in pairwise(["", *way])}
