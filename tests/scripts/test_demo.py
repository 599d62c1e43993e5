"""The demo's shot and its pictures, small."""

import bpy
import numpy as np
import pictures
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
    """(rows, columns): where there is wood or the path, as opposed to the sky or the floor."""
    image = bpy.data.images.load(str(file))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    return pixels[..., 0] - pixels[..., 2] > 0.1


def test_the_demo_leaves_a_shot_that_plays_and_a_picture_of_it(tmp_path):
    make_shot(tmp_path, None, width=320)
    assert 0.005 < warm_pixels(tmp_path / "demo.png").mean() < 0.3

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "demo.blend"))
    scene, armature = bpy.context.scene, bpy.data.objects["Mannequin"].parent
    scene.frame_set(scene.frame_end)
    end = bpy.data.objects["Path"].data.splines[0].bezier_points[-1].co
    assert (armature.pose.bones["hips"].head - end).xy.length < 0.1
    assert scene.camera


def test_a_contact_sheet_has_a_pose_in_each_cell_and_leaves_nothing_behind(tmp_path):
    bpy.ops.motion_graphs.load_sample()
    before = set(bpy.data.objects), set(bpy.data.scenes), bpy.context.scene.frame_current
    file = tmp_path / "sheet.png"
    pictures.render_sheet(bpy.context.object.children[0], file, [5, 30, 60], columns=2, width=120)
    assert (set(bpy.data.objects), set(bpy.data.scenes), bpy.context.scene.frame_current) == before
    lower, upper = np.array_split(warm_pixels(file), 2)
    cells = [cell.any() for row in (upper, lower) for cell in np.array_split(row, 2, axis=1)]
    assert cells == [True, True, True, False]
