"""Writes the scene, or its takes, to a file. A failure leaves no partial file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..blender.features.export.take_files import NamedTake, write_takes
from ..blender.scene import playback, scenes
from ..core.base import quat
from ..core.base.capacity import require_memory
from ..core.base.drafts import atomic_file
from ..core.base.skeleton import Skeleton, WorldPoses, to_local
from ..core.formats.bvh_writer import bvh_text
from ..core.formats.engines import Engine
from .scenery import PreviewSet


@dataclass(frozen=True)
class BakedTake:
    character: Object
    meshes: list[Object]
    action: Action
    scenery: PreviewSet

    @property
    def frames(self) -> range:
        first, last = map(round, self.action.frame_range[:])
        return range(first, last + 1)


def write(
    file: Path, library: Object, takes: list[BakedTake], engine: Engine | None = None
) -> list[str]:
    """Gives any warnings."""
    scenes.leave_mode()
    if file.suffix.lower() in (".glb", ".fbx"):
        named = [NamedTake(take.character, take.action, take.action.name) for take in takes]
        return write_takes(file, library, named, engine)
    require_memory()
    with atomic_file(file) as draft:
        if draft.suffix == ".blend":
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, compress=True)
        else:
            draft.write_text(_bvh(takes[0]), "utf-8")
    return []


def _bvh(take: BakedTake) -> str:
    """The take as BVH text, in world space, on the deforming bones and their ancestors."""
    rig: Any = take.character
    deforming = [bone for bone in rig.data.bones if bone.use_deform] or list(rig.data.bones)
    kept = {above.name for bone in deforming for above in (bone, *bone.parent_recursive)}
    bones = [rig.data.bones[name] for name in sorted(kept)]
    bones.sort(key=lambda bone: len(bone.parent_recursive))
    names = [bone.name for bone in bones]
    parents = np.array([names.index(bone.parent.name) if bone.parent else -1 for bone in bones])
    posed = playback.record(rig, take.frames)[:, [rig.pose.bones.find(name) for name in names]]
    rest = np.array([rig.matrix_world @ bone.matrix_local for bone in bones])
    metres = scenes.metres_per_unit()

    def turns(matrix: Any) -> Any:
        axes = matrix[..., :3, :3]
        return quat.from_matrix(axes / np.linalg.norm(axes, axis=-2, keepdims=True))

    # A BVH file has one root: any others hang from the first.
    parents[1:] = np.maximum(parents[1:], 0)
    rotations = quat.multiply(turns(posed), quat.inverse(turns(rest)))
    poses = to_local(parents, WorldPoses(rotations, posed[..., :3, 3] * metres))
    heads = rest[:, :3, 3] * metres
    tips = rest[:, :3, 1] * np.array([bone.length for bone in bones])[:, None] * metres
    skeleton = Skeleton(tuple(names), parents, heads - heads[np.maximum(parents, 0)], tips)
    return bvh_text(skeleton, poses, scenes.frame_rate())
