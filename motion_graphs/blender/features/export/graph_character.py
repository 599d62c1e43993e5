"""The character of an exported graph: its .glb at rest, and how Blender poses its bones."""

import io
import tempfile
from contextlib import ExitStack, redirect_stderr
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....core.base import quat
from ....core.base.arrays import Floats
from ....core.base.errors import RequestError
from ....core.base.skeleton import WorldPoses, at_height
from ....core.formats.glb import Glb, node_value, rotations_of
from ....core.steering.graph_file import GameCharacter
from ...scene import rigify, scenes
from ...scene.file_operators import file_operator
from ...scene.performer import Performer
from .exported_character import Y_UP, from_home, skins
from .game_rig import rigid


def game_character(performer: Performer) -> GameCharacter:
    """Its `moves` hold Blender's data: do not keep it."""
    rig: Any = performer.character
    glb, exported_at = _at_rest(rig)
    to_file = Y_UP @ np.diag([*[scenes.metres_per_unit()] * 3, 1]) @ from_home(performer)
    placed = to_file @ performer.home @ np.linalg.inv(Y_UP @ exported_at)
    placement = {
        "translation": placed[:3, 3].tolist(),
        "rotation": node_value("rotation", rotations_of(placed)),
        "scale": np.linalg.norm(placed[:3, :3], axis=0).tolist(),
    }
    glb.add_parent({"name": "Placement"} | placement)

    joints = sorted({node for skin in glb.document["skins"] for node in skin["joints"]})
    joints = [node for node in joints if glb.document["nodes"][node]["name"] in rig.data.bones]
    names = [glb.document["nodes"][node]["name"] for node in joints]
    rows = [rig.pose.bones.find(name) for name in names]
    rest = to_file @ performer.home @ np.array([rig.data.bones[n].matrix_local for n in names])
    undo = np.linalg.inv(rigid(rest))
    yaw = quat.about_axis(2, float(np.angle(1j * performer.facing)))

    def moves(poses: WorldPoses) -> Floats:
        heads = quat.rotate(yaw, poses.heads) + at_height(np.array(performer.start))
        played = performer.play(WorldPoses(quat.multiply(yaw, poses.rotations), heads))
        return rigid(to_file @ played[:, rows]) @ undo

    nodes = dict(zip(names, joints, strict=True))
    legs = _legs(performer, glb, nodes, to_file @ performer.home)
    return GameCharacter(glb.packed(), performer.scale, performer.transfer, joints, legs, moves)


def _at_rest(rig: Any) -> tuple[Glb, Floats]:
    """The rig and its skin from Blender's exporter, and the rig's world matrix in that file."""
    meshes: list[Any] = skins(rig)
    layer = scenes.view_layer().objects
    with ExitStack() as undo, tempfile.TemporaryDirectory() as folder:
        if layer.active and layer.active.mode != "OBJECT":  # which the exporter would leave
            undo.callback(bpy.ops.object.mode_set, mode=layer.active.mode)
            scenes.leave_mode()
        undo.enter_context(scenes.evaluated(rig, *meshes))
        for own in layer:
            undo.callback(own.select_set, own.select_get())
            if own == rig or own in meshes:
                scenes.set_for_now(undo, own, "hide_select", False)
            own.select_set(own == rig or own in meshes)
        file = Path(folder, "character.glb")
        with redirect_stderr(io.StringIO()):  # where Blender prints an error too
            file_operator("export_scene", "gltf")(
                filepath=str(file),
                use_selection=True,
                use_active_scene=True,
                export_animations=False,
                export_current_frame=True,
                export_def_bones=rigify.is_rigify(rig),
                export_apply=not any(mesh.data.shape_keys for mesh in meshes),
            )
        return Glb.read(file.read_bytes()), np.array(rig.matrix_world)


def _legs(performer: Performer, glb: Glb, nodes: dict[str, int], to_file: Floats) -> list[Any]:
    binding, legs = performer.binding, []
    names = dict(zip(binding.joints.tolist(), (bone.name for bone in binding.bones), strict=True))
    from_library = to_file[:3, :3] @ quat.to_matrix(binding.from_library.rotation)
    from_library *= binding.from_library.scale

    def node(joint: int) -> int:
        """Of the joint's bone, or of the one that deforms for it in a Rigify rig."""
        for name in (names[joint], names[joint].replace("ORG-", "DEF-", 1)):
            if name in nodes:
                return nodes[name]
        raise RequestError(f'The leg bone "{names[joint]}" deforms nothing: switch on its Deform')

    def seen_from(joint: int, vector: Floats) -> Floats:
        return np.linalg.solve(glb.world_matrix(node(joint))[:3, :3], from_library @ vector)

    for leg in performer.body.legs:
        own: dict[str, Any] = {p: node(getattr(leg, p)) for p in ("thigh", "knee", "ankle")}
        own["ball"] = seen_from(leg.ankle, leg.ball).tolist()
        own["hinge"] = quat.normalize(seen_from(leg.knee, leg.hinge)).tolist()
        legs.append(own)
    return legs
