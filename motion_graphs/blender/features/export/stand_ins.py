"""Temporary objects for Blender's exporters, in a scene of their own, so that the user's scene is
never changed for an export.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ....core.base.arrays import Floats
from ...scene import actions, root_motion, scenes
from ...scene.actions import Channel
from .game_rig import GameRig, GameTake, transform_parts

_BONE_LENGTH = 0.05  # of the skeleton's size; no file holds it


@dataclass(frozen=True, eq=False)
class RestMesh:
    name: str
    data: Any
    carrier: str | None  # the bone that it hangs from, or "" for the rig itself; None if skinned


class StandIns:
    """All that it makes is removed when `undo` closes."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def rest_meshes(self, character: Any, meshes: Sequence[Any], to_file: Floats) -> list[RestMesh]:
        """Copies in the file's space. Call it in the user's scene."""
        found = []
        with ExitStack() as undo:
            scenes.set_for_now(undo, character.data, "pose_position", "REST")
            undo.enter_context(scenes.evaluated(character, *meshes))
            graph, children = bpy.context.evaluated_depsgraph_get(), character.children_recursive
            homeward = root_motion.home_matrix(character) @ np.linalg.inv(character.matrix_world)
            for mesh in meshes:
                data = self._kept(bpy.data.meshes, _at_rest(mesh, graph))
                matrix = to_file @ (homeward if mesh in children else np.eye(4))
                matrix = matrix @ np.array(mesh.matrix_world)
                data.transform(Matrix(matrix.tolist()), shape_keys=True)
                if np.linalg.det(matrix) < 0:
                    data.flip_normals()
                found.append(RestMesh(mesh.name, data, _carrier(mesh, character)))
        return found

    @contextmanager
    def own_scene(self, metres_per_unit: float) -> Iterator[None]:
        window: Any = bpy.context.window
        user, scene = scenes.current(), self._kept(bpy.data.scenes, bpy.data.scenes.new("Export"))
        scene.render.fps, scene.render.fps_base = user.render.fps, user.render.fps_base
        scene.unit_settings.scale_length = metres_per_unit
        scene.frame_current = 0  # before the strips: an FBX file's own pose is that of this frame
        with ExitStack() as undo:
            scenes.restore_later(undo, window, "scene", "view_layer")
            window.scene = scene
            yield

    def add(self, name: str, rig: GameRig, meshes: Sequence[RestMesh]) -> Object:
        """An armature at rest, with its meshes."""
        data = self._kept(bpy.data.armatures, bpy.data.armatures.new(name))
        armature = self._object(name, data)
        _add_bones(armature, rig)
        tops = [own for own, above in zip(rig.names, rig.parents, strict=True) if above < 0]
        for mesh in meshes:
            own = self._object(mesh.name, mesh.data)
            own.parent = armature
            skin = own.modifiers.new("Armature", "ARMATURE")
            skin.object, skin.show_viewport = armature, False  # or each frame would deform it
            if mesh.carrier is not None:  # an engine would take a mesh among the bones for one
                own.vertex_groups.clear()
                group = own.vertex_groups.new(name=mesh.carrier or tops[0])
                group.add(range(len(mesh.data.vertices)), 1, "REPLACE")
        return armature

    def add_strip(self, armature: Any, rig: GameRig, take: GameTake, title: str) -> None:
        bases = np.linalg.inv(rig.on_parents(rig.rest)) @ rig.on_parents(take.bones)
        channels = _channels(armature, take.node)
        for row, name in enumerate(rig.names):
            channels += _channels(armature.pose.bones[name], bases[:, row])
        action = actions.write(armature, "Export", np.arange(len(bases)), channels)
        self._kept(bpy.data.actions, action)
        track = armature.animation_data_create().nla_tracks.new()
        strip = track.strips.new(title, 1, action)
        strip.name, strip.extrapolation = title, "NOTHING"
        if hasattr(strip, "action_slot"):
            strip.action_slot = action.slots[0]

    def _object(self, name: str, data: Any) -> Any:
        """With this very name, which any object that has it lends meanwhile."""
        if holder := bpy.data.objects.get((name, None)):
            self._undo.callback(setattr, holder, "name", name)
            holder.name = "Lent"
        made = self._kept(bpy.data.objects, bpy.data.objects.new(name, data))
        made.rotation_mode = "QUATERNION"
        scenes.current().collection.objects.link(made)
        return made

    def _kept(self, blocks: Any, block: Any) -> Any:
        self._undo.callback(blocks.remove, block)
        return block


def _at_rest(mesh: Any, graph: Any) -> Mesh:
    """With its modifiers applied, unless that would lose its shape keys."""
    if mesh.data.shape_keys or all(own.type == "ARMATURE" for own in mesh.modifiers):
        data = mesh.data.copy()
        for owner in filter(None, (data, data.shape_keys)):
            owner.animation_data_clear()
    else:
        shown = mesh.evaluated_get(graph)
        data = bpy.data.meshes.new_from_object(
            shown, preserve_all_data_layers=True, depsgraph=graph
        )
    for index, slot in enumerate(mesh.material_slots):
        if slot.link == "OBJECT":
            data.materials[index] = slot.material
    return data


def _carrier(mesh: Any, character: Object) -> str | None:
    by_bone = mesh.parent == character and mesh.parent_type == "BONE"
    skinned = any(own.type == "ARMATURE" and own.object == character for own in mesh.modifiers)
    if skinned or (mesh.find_armature() == character and not by_bone):
        return None
    while mesh.parent not in (character, None):
        mesh = mesh.parent
    return mesh.parent_bone if mesh.parent_type == "BONE" else ""


def _add_bones(armature: Any, rig: GameRig) -> None:
    scenes.view_layer().objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        made: list[Any] = []
        length = _BONE_LENGTH * np.ptp(rig.rest[:, :3, 3], axis=0).max()
        for name, parent, rest in zip(rig.names, rig.parents, rig.rest, strict=True):
            made.append(bone := armature.data.edit_bones.new(name))
            bone.tail, bone.parent = (0, length, 0), made[parent] if parent >= 0 else None
            bone.matrix = Matrix(rest.tolist())
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def _channels(owner: Any, matrices: Floats) -> list[Channel]:
    parts = zip(
        ("location", "rotation_quaternion", "scale"), transform_parts(matrices), strict=True
    )
    # The object has a key on every frame, so that the action is as long as a take that holds still.
    return [Channel(owner, name, own, not isinstance(owner, Object)) for name, own in parts]
