"""The zip, used as an animator or a script would use it."""

import importlib
import subprocess
import time
from types import SimpleNamespace

import bpy
import numpy as np
import pytest


def track(armature, bone):
    """(frames, 3): where a bone's head goes, as Blender plays the action."""
    first, last = armature.animation_data.action.frame_range
    heads = []
    for frame in range(round(first), round(last) + 1):
        bpy.context.scene.frame_set(frame)
        heads.append(armature.matrix_world @ armature.pose.bones[bone].head)
    return np.array(heads)


def run_blender(*arguments):
    command = [bpy.app.binary_path, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_blender_finds_the_zip_valid(archive):
    result = run_blender("--factory-startup", "--command", "extension", "validate", archive)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Success" in result.stdout


def test_what_runs_is_the_installed_copy(package):
    assert bpy.utils.user_resource("EXTENSIONS") in importlib.import_module(package).__file__
    assert importlib.util.find_spec("motion_graphs") is None


def test_it_can_be_turned_off_and_on(package):
    bpy.ops.preferences.addon_disable(module=package)
    assert not dir(bpy.ops.motion_graphs)
    bpy.ops.preferences.addon_enable(module=package)
    assert bpy.ops.motion_graphs.load_sample() == {"FINISHED"}


def test_a_wrong_file_is_refused_by_name(tmp_path):
    (tmp_path / "notes.bvh").write_text("shot 12: walk to the door")
    with pytest.raises(RuntimeError, match=r"notes\.bvh") as refusal:
        bpy.ops.motion_graphs.import_clips(filepath=str(tmp_path / "notes.bvh"))
    assert "Traceback" not in str(refusal.value)
    assert not bpy.data.objects


def test_a_second_blender_reads_a_gltf_file_and_leaves_the_wheel_alone(tmp_path, package):
    clips = importlib.import_module(f"{package}.blender.features.clips")
    bpy.ops.motion_graphs.load_sample()
    bpy.ops.export_scene.gltf(
        filepath=str(tmp_path / "a.glb"), export_animation_mode="ACTIVE_ACTIONS"
    )
    bpy.ops.wm.read_homefile(use_empty=True)
    request, told = clips.importing.request_for([tmp_path], 0, "AUTO", 120), []
    operator = SimpleNamespace(tell=lambda summary, warnings: told.append(summary))
    for _ in clips.background_import.start(request)(operator):
        time.sleep(0.02)
    assert told[0].startswith("Added 1 clip")
    assert bpy.context.object.children, "it has its skin"
    assert importlib.util.find_spec("scipy_openblas32")


def test_a_walk_is_baked_and_the_saved_graph_bakes_again_in_the_background(tmp_path, package):
    bpy.context.scene.render.fps = 30
    bpy.ops.motion_graphs.load_sample()
    name = bpy.context.object.name
    bpy.ops.motion_graphs.build_graph()
    bpy.ops.curve.primitive_nurbs_path_add(radius=3)
    bpy.ops.motion_graphs.follow_path(curve=bpy.context.object.name)
    hips = track(bpy.data.objects[name], "hips")
    assert hips[[0, -1], 0] == pytest.approx([-6, 6], abs=0.08)
    assert np.abs(hips[:, 1]).max() < 0.08

    bpy.ops.object.empty_add(location=(1, -3.5, 0))
    bpy.context.object.name = "Door"
    shot = tmp_path / "shot.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(shot))
    script = (
        "import bpy;"
        "bpy.ops.motion_graphs.reach_target(target='Door', seconds=3);"
        "bpy.ops.wm.save_mainfile()"
    )
    options = ["--addons", package, "--python-exit-code", "1", "--python-expr", script]
    result = run_blender("-b", shot, *options)
    assert result.returncode == 0, result.stdout + result.stderr

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    hips = track(bpy.data.objects[name], "hips")
    assert len(hips) == 91
    assert hips[-1, :2] == pytest.approx([1, -3.5], abs=0.02)
