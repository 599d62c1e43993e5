"""The locomotion set on a skinned character, exported for an engine and read back."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks.measuring import FPS, Bench, print_table, ruler
from benchmarks.sets import add_mixamo
from motion_graphs import api
from motion_graphs.blender.scene.gltf_import import import_gltf
from motion_graphs.blender.scene.performer import performer_of
from motion_graphs.core.base.arrays import Floats
from motion_graphs.core.base.skeleton import to_world
from motion_graphs.core.library.sampling import play

LAPS = 3
CHAINS = (
    "Idle, Walk Start, Walk, Walk Stop, Idle",
    "Idle, Run Start, Run, Run Stop, Idle",
    "Idle, Turn Left 90, Turn Right 90, Turn Left 180, Turn Right 180, Idle",
)


class Exported:
    """Each take's bone heads and root, as the file has them."""

    def __init__(self, file: Path) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        scene: Any = bpy.context.scene
        scene.render.fps = FPS
        import_gltf(file)
        bpy.data.batch_remove([own for own in bpy.data.objects if own.type == "MESH"])
        rig: Any = next(own for own in bpy.data.objects if own.type == "ARMATURE")
        rig.animation_data.use_nla = False
        self.names, self.parents = ruler.skeleton(rig)
        self.takes: dict[str, tuple[Floats, Floats]] = {}
        self.loops = [own.name[:-5] for own in bpy.data.actions if own.name.endswith("-loop")]
        root = rig.pose.bones["root"]
        for action in bpy.data.actions:
            heads = ruler.sample(rig, action)  # which leaves it on its last frame
            travel = np.array(root.matrix @ root.bone.matrix_local.inverted())
            self.takes[action.name.removesuffix("-loop")] = heads, travel

    def played(self, names: list[str]) -> Floats:
        """One after another with no blend, each from where the root motion of the last ended."""
        place, parts = np.eye(4), []
        for heads, travel in (self.takes[name] for name in names):
            parts.append(heads[:-1] @ place[:3, :3].T + place[:3, 3])
            place = place @ travel
        return np.concatenate(parts)


def clips_on(bench: Bench, character: Any) -> list[Floats]:
    """The captures, retargeted onto the character, for the ruler to hold a take against."""

    performer, clips = performer_of(bench.armature), []
    assert performer.transfer is not None
    for clip in performer.library.clips:
        poses = play(clip, np.arange(0, (len(clip.poses) - 1) / clip.fps, 1 / FPS))
        world = to_world(performer.library.skeleton.parents, poses)
        clips.append(performer.play(performer.transfer.forth(world))[..., :3, 3])
    return clips


def column(name: str) -> dict[str, str]:
    bench = Bench(name)
    character = add_mixamo(bench)
    bones, clips = character.pose.bones.keys(), clips_on(bench, character)
    api.bake_locomotion(bench.armature)
    with tempfile.TemporaryDirectory() as folder:
        api.export_takes(bench.armature, file := Path(folder, "set.glb"), engine="GODOT")
        exported = Exported(file)
    # The root bone, which the character itself lacks, is not measured.
    clips = [own[:, [bones.index(n) if n in bones else 0 for n in exported.names]] for own in clips]
    body = ruler.find_body(exported.names, exported.parents, exported.played(["Walk"] * LAPS))

    def figures(motion: Floats) -> str:
        pop = ruler.pop(motion, clips, body, FPS, least_pace=1.0)
        return f"{ruler.foot_slide(motion, body, FPS):.1f} | {pop:.2f}"

    rows = {}
    for cycle in exported.loops:
        motion = exported.played([cycle] * LAPS)
        jolts = np.linalg.norm(np.diff(motion[:, body.main], 2, axis=0), axis=-1).max(axis=1)
        lap = len(motion) // LAPS
        rows[cycle] = f"{figures(motion)} | {jolts[lap - 1] / jolts[lap : 2 * lap - 1].max():.2f}"
    return rows | {chain: f"{figures(exported.played(chain.split(', ')))} | " for chain in CHAINS}


def main() -> None:
    columns = {name: column(name) for name in ("cmu16", "accad")}
    heads = (f"{name} {what}" for name in columns for what in ("slide", "pop", "seam"))
    rows = ((label, *(own[label] for own in columns.values())) for label in columns["cmu16"])
    print_table(("Played", *heads), *rows)
