from dataclasses import replace

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene import clip_actions
from tests.blender.helpers import captures, heads, ops, state, write_bvh


def test_a_file_plays_where_it_was_captured_and_at_true_speed(empty, tmp_path):
    truth = write_bvh(tmp_path / "stroll.bvh")
    empty.render.fps = 24
    assert ops.import_clips(filepath=str(tmp_path / "stroll.bvh")) == {"FINISHED"}
    armature = bpy.context.active_object
    assert (armature.animation_data.action.name, empty.render.fps) == ("stroll", 24)
    shown = heads(armature, 1 + np.arange(0, len(truth), 7) * 24 / 30)
    assert np.abs(shown - truth[::7])[..., :2].max() < 0.001
    assert np.abs(shown - truth[::7])[..., 2].max() < 0.02  # levelled onto the floor


def test_clips_keep_their_speed_when_the_frame_rate_changes(armature):
    before = heads(armature, [1, 31, 61])
    twin = armature.copy()
    twin.data = armature.data.copy()
    bpy.context.scene.collection.objects.link(twin)
    bpy.context.scene.render.fps = 60
    bpy.context.view_layer.update()
    np.testing.assert_allclose(heads(armature, [1, 61, 121]), before, atol=1e-4)


def test_the_scenes_unit_scale_is_honoured(empty, tmp_path):
    truth = write_bvh(tmp_path / "stroll.bvh")
    empty.unit_settings.scale_length = 0.01
    armature = api.import_clips(tmp_path).armature
    np.testing.assert_allclose(heads(armature, [11])[0], 100 * truth[10], atol=2)


def test_units_can_be_overridden(empty, tmp_path):
    truth = write_bvh(tmp_path / "stroll.bvh")
    ops.import_clips(filepath=str(tmp_path), metres_per_unit=0.005, up="Y")
    np.testing.assert_allclose(heads(bpy.context.active_object, [11])[0], truth[10] / 2, atol=0.02)


def test_the_same_skeleton_joins_and_another_gets_its_own_armature(empty, tmp_path):
    first, second = captures()[:2]
    write_bvh(tmp_path / "a.bvh", first)
    write_bvh(tmp_path / "b.bvh", second)
    renamed = replace(first.skeleton, names=tuple(f"x{name}" for name in first.skeleton.names))
    write_bvh(tmp_path / "c.bvh", replace(first, skeleton=renamed))
    a = api.import_clips(tmp_path / "a.bvh").armature
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.object.mode_set(mode="EDIT")
    assert api.import_clips(tmp_path / "b.bvh").armature == a == bpy.context.active_object
    assert a.animation_data.action.name == "b"
    c = api.import_clips(tmp_path / "c.bvh").armature
    assert [o.data.motion_graphs.clips.keys() for o in (a, c)] == [["a", "b"], ["c"]]


def test_selected_files_import_and_a_bad_one_is_skipped(empty, tmp_path):
    for name in "ab":
        write_bvh(tmp_path / f"{name}.bvh")
    (tmp_path / "bad.bvh").write_text("no capture")
    ops.browse_clips(directory=str(tmp_path), files=[{"name": "bad.bvh"}, {"name": "b.bvh"}])
    assert bpy.context.active_object.data.motion_graphs.clips.keys() == ["b"]


def test_in_a_long_library_a_clip_gets_its_action_when_shown(empty, monkeypatch, tmp_path):
    monkeypatch.setattr(clip_actions, "ACTION_SECONDS", 1)
    write_bvh(tmp_path / "a.bvh")
    truth = write_bvh(tmp_path / "b.bvh", captures()[1])
    armature = api.import_clips(tmp_path).armature
    assert bpy.data.actions.keys() == ["a"]
    ops.preview_clip(index=1)
    np.testing.assert_allclose(heads(armature, [41])[0], truth[40], atol=0.02)


def test_trim_follows_the_playhead_and_stays_inside_the_clip(armature):
    item, scene = armature.data.motion_graphs.clips[1], bpy.context.scene
    ops.preview_clip(index=1)
    scene.frame_current = 21
    ops.trim_clip(end="first")
    item.last = 10**6
    clip = storage.load_library(armature).clips[1]
    assert (clip.first, clip.last) == (20, len(clip.poses) - 1)
    assert scene.frame_preview_start == 21


def test_the_sample_is_labelled_and_has_a_body(empty):
    ops.load_sample()
    armature = bpy.context.active_object
    assert "synthetic" in armature.name
    assert [child.type for child in armature.children] == ["MESH"]
    assert {"walk", "jog", "stand", "wave"} <= set(bpy.data.actions.keys())


@pytest.mark.parametrize(
    ("name", "content"),
    [("empty.bvh", ""), ("notes.bvh", "hello"), ("photo.png", "x"), ("gone.bvh", None), ("", None)],
)
def test_a_wrong_file_is_named_and_changes_nothing(armature, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_text(content)
    before = state()
    with pytest.raises(RuntimeError, match=name or tmp_path.name) as refusal:
        ops.import_clips(filepath=str(tmp_path / name))
    assert "Traceback" not in str(refusal.value)
    assert state() == before


def test_real_amc_files_take_the_rate_given(empty, shared):
    file = str(shared / "mocap/cmu16/16_35.amc")
    lengths = []
    for rate in (120, 60):
        ops.import_clips(filepath=file, amc_fps=rate)
        lengths.append(np.ptp(bpy.context.active_object.animation_data.action.frame_range[:]))
    assert lengths[1] == pytest.approx(2 * lengths[0])
    assert 0.8 < heads(bpy.context.active_object, [10])[0, 0, 2] < 1.2
