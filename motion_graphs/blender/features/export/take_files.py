"""Writes takes, with their characters and meshes, as glTF or FBX."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Action, Object

from ....core.base.arrays import Floats
from ....core.base.capacity import require_memory
from ....core.base.drafts import atomic_file
from ....core.base.errors import RequestError
from ....core.formats.engines import Engine
from ....core.formats.glb import Glb
from ...bake import takes
from ...data import changes, shot_properties
from ...scene import bone_map, playback, scenes
from ...scene.file_operators import file_operator
from ...scene.performer import performer_of
from . import game_rig
from .exported_character import Y_UP, from_home, skins
from .game_rig import GameRig, transform_parts
from .stand_ins import RestMesh, StandIns

_METRES = {".glb": 1.0, ".fbx": 0.01}  # in each one's own unit, a file needs no scale
_PATHS, _STILL = ("translation", "rotation", "scale"), 3e-5  # what changes by less has no track
_FEET = "left", "right", "fore_left", "fore_right"
_OFF_THE_ROOT = 0.5  # of the skeleton's size: hips that get so far from the root have the travel


@dataclass(frozen=True)
class NamedTake:
    character: Object
    action: Action
    name: str

    @property
    def loops(self) -> bool:
        return bool(shot_properties.of_take(self.action).loop)


class _Cast(NamedTuple):
    """One character of the file."""

    name: str
    rig: GameRig
    meshes: list[RestMesh]
    takes: list[NamedTake]


def write_takes(
    file: Path, armature: Object, named: Sequence[NamedTake], engine: Engine | None
) -> list[str]:
    """Gives any warnings. With no engine, each rig keeps its bones, its place and its travel."""
    characters = list(dict.fromkeys(take.character for take in named))
    if engine and len(characters) > 1:
        raise RequestError(f"A file for {engine.label} holds one character: give each its own")
    require_memory()
    metres, warnings, cast = _METRES[file.suffix.lower()], list[str](), []
    to_file = np.diag([*[scenes.metres_per_unit() / metres] * 3, 1])
    to_file = to_file if engine and engine.z_up else Y_UP @ to_file
    with changes.baking(), ExitStack() as undo, atomic_file(file) as draft:
        draft.touch()  # before the work, in case it cannot be
        stand_ins = StandIns(undo)
        for character in characters:
            own = [take for take in named if take.character == character]
            space = to_file @ from_home(performer_of(armature, character)) if engine else to_file
            meshes = stand_ins.rest_meshes(character, skins(character), space)
            rig = game_rig.recorded(character, [take.action for take in own], space)
            if engine:
                bones: Any = character.data
                kept = {bone.name for bone in bones.bones if bone.use_deform}
                kept |= {mesh.carrier for mesh in meshes if mesh.carrier}
                rig = game_rig.rooted(rig, character, kept or set(rig.names))
                warnings += _without_root_motion(rig, own)
            name = (engine and engine.rig_name) or character.name
            cast.append(_Cast(name, game_rig.out_of_line(rig), meshes, own))
        # Blender prints an exporter's error on stderr too.
        with stand_ins.own_scene(metres), redirect_stderr(io.StringIO()):
            write = _write_glb if draft.suffix == ".glb" else _write_fbx
            write(draft, stand_ins, cast, engine)
    return warnings


def _without_root_motion(rig: GameRig, named: Sequence[NamedTake]) -> Iterator[str]:
    hips, size = bone_map.bone_map(named[0].character).get("hips", ""), np.ptp(rig.rest[:, :3, 3])
    for take, own in zip(rig.takes, named, strict=True) if hips in rig.names else ():
        away = take.bones[:, rig.names.index(hips), :3, 3] - take.bones[:, 0, :3, 3]
        if np.ptp(away, axis=0).max() > _OFF_THE_ROOT * size:
            yield (
                f'"{own.name}" has no root motion, as its travel is on the hips: bake it again with'
                " the travel on the root bone or the object"
            )


def _write_glb(file: Path, stand_ins: StandIns, cast: list[_Cast], engine: Engine | None) -> None:
    """Blender writes the characters. It would take far longer over the animations."""
    armatures = [stand_ins.add(own.name, own.rig, own.meshes).name for own in cast]
    file_operator("export_scene", "gltf")(
        filepath=str(file),
        use_active_scene=True,
        export_yup=False,  # it is so already
        export_animations=False,
    )
    glb = Glb.read(file.read_bytes())
    nodes = glb.document["nodes"]
    tops = {nodes[top]["name"]: top for top in glb.document["scenes"][0]["nodes"]}
    for own, name in zip(cast, armatures, strict=True):
        footfalls = {take.name: _footfalls(take.action) for take in own.takes}
        # Godot keeps the extras of a node, and not those of an animation.
        nodes[tops[name]]["extras"] = {"footfalls": footfalls}
        for take, tracks in zip(own.takes, _tracks(own.rig, nodes, tops[name]), strict=True):
            mark = engine.loop_mark if engine and take.loops else ""
            glb.add_animation(take.name + mark, scenes.frame_rate(), tracks)
            extras = {"loop": take.loops, "footfalls": footfalls[take.name]}
            glb.document["animations"][-1]["extras"] = extras
    file.write_bytes(glb.packed())


def _tracks(rig: GameRig, nodes: list[Any], top: int) -> list[dict[tuple[int, str], Floats]]:
    """For each take. All have the same ones, or a take would keep what the last one left."""
    found = [top]
    for name, parent in zip(rig.names, rig.parents, strict=True):
        below = (own for own in nodes[found[parent + 1]]["children"] if "mesh" not in nodes[own])
        found.append(next(own for own in below if nodes[own]["name"] == name))
    rest = np.concatenate([np.eye(4)[None], rig.on_parents(rig.rest)])
    played = [np.hstack([take.node[:, None], rig.on_parents(take.bones)]) for take in rig.takes]
    every = (
        np.abs(own - own[0]).max(axis=(0, 2))
        for own in transform_parts(np.vstack([rest[None], *played]))
    )
    moves = np.array(list(every)) > _STILL
    moves[:2, 1] = True  # the first bone: an engine looks for root motion there
    return [
        {(found[row], _PATHS[kind]): parts[kind][:, row] for kind, row in np.argwhere(moves)}
        for parts in map(transform_parts, played)
    ]


def _footfalls(action: Action) -> dict[str, list[float]]:
    """In seconds from its start."""
    count, sides = len(playback.frames_of(action)), takes.read_report(action).all_footfalls
    return {
        side: [round(frame / scenes.frame_rate(), 4) for frame in frames if frame < count]
        for side, frames in zip(_FEET, sides, strict=False)
    }


def _write_fbx(file: Path, stand_ins: StandIns, cast: list[_Cast], engine: Engine | None) -> None:
    for own in cast:
        armature = stand_ins.add(own.name, own.rig, own.meshes)
        for take, named in zip(own.rig.takes, own.takes, strict=True):
            stand_ins.add_strip(armature, own.rig, take, named.name)
    z_up = engine and engine.z_up
    file_operator("export_scene", "fbx")(
        filepath=str(file),
        axis_up="Z" if z_up else "Y",
        axis_forward="Y" if z_up else "-Z",
        use_space_transform=False,  # it is in those axes already
        mesh_smooth_type="FACE",  # or Unreal warns of no smoothing groups
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=True,
        bake_anim_simplify_factor=0,  # or planted feet would drift
    )
