"""Real captures on real characters, game loops, and the readers against Blender's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import motion_graphs
from benchmarks.measuring import FPS, SHARED, drift, ruler, worst_pair
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.space import fit

CHARACTERS = (
    ("mannequin", "human-base-animations.glb", 1.0),
    ("Mixamo", "mixamo-sample-rig.glb", 1.0),
    ("Unreal", "unreal-sample-rig.glb", 1.0),
    ("Unreal, half size", "unreal-sample-rig.glb", 0.5),
    ("Rigify human", "", 1.0),
)
FRAMES_COMPARED = 20  # of each BVH file


def _empty() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    scene.render.fps = FPS
    return scene


def _slalom(length: float, wave: float, swing: float) -> Any:
    data: Any = bpy.data.curves.new("Slalom", "CURVE")
    spline, along = data.splines.new("POLY"), np.linspace(0, length, 200)
    spline.points.add(len(along) - 1)
    for point, y in zip(spline.points, along, strict=True):
        point.co = swing * np.sin(2 * np.pi * y / wave), -y, 0, 1
    curve = bpy.data.objects.new("Slalom", data)
    scene: Any = bpy.context.scene
    scene.collection.objects.link(curve)
    return curve


def _add_character(file: str) -> Any:
    before = set(bpy.data.objects)
    operators: Any = bpy.ops
    if not file:
        operators.preferences.addon_enable(module="rigify")
        operators.object.armature_human_metarig_add()
        operators.pose.rigify_generate()
        return bpy.context.active_object
    operators.import_scene.gltf(filepath=str(SHARED / "rigs" / file), loglevel=50)
    new = set(bpy.data.objects) - before
    bpy.data.batch_remove([own for own in new if own.type == "MESH"])  # skins only slow the ruler
    return next(own for own in set(bpy.data.objects) - before if own.type == "ARMATURE")


def _measured(character: Any, curve: Any, toes: list[str]) -> str:
    pattern = "ORG-*" if "rig_id" in character.data else "*"
    names, parents = ruler.skeleton(character, pattern)
    motion = ruler.sample(character, pattern=pattern)
    body = ruler.find_body(names, parents, motion)
    error = ruler.path_error(motion, body, ruler.curve_points(curve))
    off = " | ".join(worst_pair([own]) for own in (error, drift(character, motion, curve, pattern)))
    rest = [character.data.bones[name].head_local.z * character.scale.z for name in toes]
    lowest = 100 * (motion[:, [names.index(name) for name in toes], 2] - rest).min(axis=1)
    slide = ruler.foot_slide(motion, body, FPS)
    return f"{slide:.2f} | {off} | {lowest.min():.1f} / {np.median(lowest):.1f}"


def _retargets() -> Iterator[str]:
    for captures in "cmu16", "accad":
        _empty()
        library = api.import_clips(SHARED / "mocap" / captures).armature
        api.build_graph(library)
        for label, file, size in CHARACTERS:
            character = _add_character(file)
            character.scale *= size
            bones = api.set_character(library, character).bones
            curve = _slalom(16 * size, 8 * size, 0.8 * size)
            api.follow_path(library, curve)
            toes = [bones["left_toe"], bones["right_toe"]]
            yield f"| {captures} on {label} | {_measured(character, curve, toes)} |"
            bpy.data.objects.remove(character)


def _loops() -> Iterator[str]:
    _empty()
    library = api.import_clips(SHARED / "rigs" / CHARACTERS[0][1]).armature
    api.build_graph(library)
    bones, curve = api.set_character(library, None).bones, _slalom(60, 30, 1.5)
    for tags in "walk", "jog":
        api.follow_path(library, curve, tags=tags)
        toes = [bones["left_toe"], bones["right_toe"]]
        yield f"| the mannequin's own loops, {tags} | {_measured(library, curve, toes)} |"


def _against_blender(file: Path) -> float | None:
    """The worst joint's distance in mm, once unit, up axis and floor are made the same."""
    scene = _empty()
    importers: Any = bpy.ops.import_anim
    ours: Any = api.import_clips(file).armature
    clip = storage.load_library(ours).clips[0]
    try:
        importers.bvh(filepath=str(file))
    except RuntimeError:
        return None
    theirs: Any = bpy.context.active_object
    names = [bone.name for bone in ours.pose.bones if bone.name in theirs.pose.bones]
    rows = np.linspace(0, (clip.captured or len(clip.poses)) - 1, FRAMES_COMPARED).astype(int)
    shown = []
    for rig, step in (ours, FPS / clip.fps), (theirs, 1.0):
        for frame in 1 + rows * step:
            scene.frame_set(int(frame), subframe=frame % 1)
            shown += [rig.matrix_world @ rig.pose.bones[name].head for name in names]
    a, b = np.reshape(shown, (2, -1, 3))
    return 1000 * float(np.linalg.norm(fit(b, a)(b) - a, axis=1).max())


def main() -> None:
    motion_graphs.register()
    rows = [*_retargets(), *_loops()]
    files = [f for f in sorted((SHARED / "mocap/dialects").iterdir()) if f.suffix.lower() == ".bvh"]
    files += sorted((SHARED / "mocap/accad").glob("*.bvh"))[:1]
    gaps = {file.name: _against_blender(file) for file in files}

    print("\n| take | foot slide, cm/s | path error | drift | ball over its rest height, cm |")
    print("|---|---|---|---|---|", *rows, sep="\n")
    print("\n| file | worst joint against Blender's importer, mm |\n|---|---|")
    for name, gap in gaps.items():
        print(f"| {name} | {'Blender cannot read it' if gap is None else f'{gap:.3f}'} |")
