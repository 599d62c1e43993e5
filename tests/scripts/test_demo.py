"""The demo's shot and its picture, small."""

import bpy
import numpy as np
import pytest
from demo_shot import make_shot

import motion_graphs


@pytest.fixture(autouse=True)
def empty_scene():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    motion_graphs.register()
    yield
    motion_graphs.unregister()


def warm_pixels(file):
    """(rows, columns): where there is wood, as opposed to the sky, the floor or the path."""
    image = bpy.data.images.load(str(file))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    return pixels[..., 0] - pixels[..., 2] > 0.1


def test_the_demo_leaves_a_shot_that_plays_and_a_picture_of_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("demo_shot.PICTURE", (320, 180))
    make_shot(tmp_path, None)
    assert "cm/s\n== Rendering" in capsys.readouterr().out  # with no warning between
    assert 0.005 < warm_pixels(tmp_path / "demo.png").mean() < 0.3

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "demo.blend"))
    scene, armature = bpy.context.scene, bpy.data.objects["Mannequin"].parent
    scene.frame_set(scene.frame_end)
    hips = armature.matrix_world @ armature.pose.bones["hips"].head
    assert (hips - bpy.data.objects["Away"].location).xy.length < 0.1
    assert (hips - bpy.data.objects["Cup"].matrix_world.translation).length < 0.6
    assert scene.camera
