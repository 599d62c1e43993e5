"""Clips from a file with no skin, whose joints Blender imports as a tree of plain objects."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ....core.base import quat
from ....core.base.skeleton import Skeleton, WorldPoses, rest_heads, to_local, to_world
from ....core.library.capture import Capture
from ....core.library.library_model import Library
from ....core.library.names import unnumbered
from ....core.library.same_skeleton import has_its_bones
from ...scene import playback, scenes
from ...scene.binding import bind
from .adopting import sampled_frames

FEWEST_JOINTS = 7  # hips and two legs
_BONE_AXES = quat.about_axis(0, np.pi / 2)  # of the bone that the glTF importer makes of a node

Take = dict[Object, tuple[Action, Any]]  # each object's action, and its slot


def node_captures(objects: list[Object]) -> list[Capture]:
    """Each take of each animated tree, in metres, under the take's name."""
    takes, captures = _takes(objects), []
    for top in (own for own in objects if own.parent is None):
        nodes = _joints(top)
        for name, take in takes.items():
            if len(nodes) >= FEWEST_JOINTS and take.keys() & nodes:
                captures += _captures(name, take, nodes, objects)
    return captures


def on_rig(captures: list[Capture], home: Object, library: Library) -> list[Capture]:
    """The captures in the terms of a library that came from their skinned glTF file, or none."""
    skeleton, binding = library.skeleton, bind(home, library.skeleton, library.body)
    joints = np.flatnonzero(library.body.travels)
    names = [skeleton.names[joint] for joint in joints]
    as_imported = (library.source_rest == quat.IDENTITY).all()
    if not as_imported or len(binding.bones) < len(skeleton.names):
        return []
    to_joint = quat.multiply(quat.inverse(binding.axes[joints]), binding.from_library.rotation)
    to_joint, found = quat.multiply(_BONE_AXES, to_joint), []
    for capture in captures:
        if set(names) - set(capture.skeleton.names):
            return []
        nodes = to_world(capture.skeleton.parents, capture.poses)
        rows, each_frame = [*map(capture.skeleton.names.index, names)], (len(nodes), 1, 1)
        rotations, heads = (
            np.tile(a, each_frame) for a in (library.source_rest, rest_heads(skeleton))
        )
        rotations[:, joints] = quat.multiply(nodes.rotations[:, rows], to_joint)
        heads[:, joints] = nodes.heads[:, rows]
        poses = to_local(skeleton.parents, WorldPoses(rotations, heads))
        if not has_its_bones(library, poses):
            return []
        found.append(replace(capture, skeleton=skeleton, poses=poses))
    return found


def _takes(objects: list[Any]) -> dict[str, Take]:
    """The glTF importer gives each take an NLA track. The FBX one plays a file's first take."""
    takes: dict[str, Take] = {}
    for own in (own for own in objects if own.animation_data):
        animation = own.animation_data
        for track in animation.nla_tracks:
            for strip in track.strips:
                played = strip.action, getattr(strip, "action_slot", None)
                takes.setdefault(track.name, {})[own] = played
        if animation.action and not animation.nla_tracks:
            takes.setdefault("", {})[own] = (
                animation.action,
                getattr(animation, "action_slot", None),
            )
    return takes


def _joints(top: Object) -> list[Object]:
    """Parents first. What only holds the skeleton is left out, as each file names it anew."""
    branches = [own for own in top.children if own.children]
    return _joints(branches[0]) if len(branches) == 1 else [top, *top.children_recursive]


def _captures(name: str, take: Take, nodes: list[Object], objects: list[Any]) -> list[Capture]:
    """One, unless the take is a single pose."""
    longest = max((action for action, _ in take.values()), key=lambda a: np.ptp(a.frame_range[:]))
    if len(playback.frames_of(longest)) < 2:
        return []
    frames, before = (
        sampled_frames(longest, len(nodes)),
        [own.matrix_basis.copy() for own in objects],
    )
    for own in (own for own in objects if own.animation_data):
        own.animation_data.use_nla = False
        own.animation_data.action, slot = take.get(own, (None, None))
        if slot:
            own.animation_data.action_slot = slot
    matrices = playback.record_objects(nodes, frames)
    for own, basis in zip(objects, before, strict=True):
        own.matrix_basis = basis

    axes = quat.normalize(matrices[..., :3, :3].swapaxes(2, 3)).swapaxes(2, 3)
    world = WorldPoses(quat.from_matrix(axes), matrices[..., :3, 3] * scenes.metres_per_unit())
    parents = np.array([nodes.index(own.parent) if own.parent in nodes else -1 for own in nodes])
    poses = to_local(parents, world)
    names = tuple(_name_in_file(own, objects) for own in nodes)
    skeleton = Skeleton(names, parents, poses.offsets[0], np.zeros((len(nodes), 3)))
    return [Capture(name, scenes.frame_rate() / (frames[1] - frames[0]), skeleton, poses, 1.0)]


def _name_in_file(node: Object, imported: list[Object]) -> str:
    """Without the number that it was given because the scene already had its name."""
    namesake = bpy.data.objects.get(unnumbered(node.name))
    return namesake.name if namesake and namesake not in imported else node.name
