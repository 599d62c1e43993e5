from dataclasses import replace

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene import scenes
from tests.blender.character_helpers import add_character, points, slide
from tests.blender.helpers import (
    add_curve,
    add_object,
    captures,
    curves_of,
    heads,
    ops,
    state,
    write_bvh,
)

NAMES = ["pelvis", "head", "hand_l", "calf_r", "foot_l", "foot_r", "ball_l", "ball_r"]


@pytest.fixture
def hero(armature):
    hero = add_character(y_up=True)
    hero.location = (1, 2, 0)
    api.set_character(armature, hero)
    return hero


def bake(armature, **output):
    api.set_output(armature, **output)
    curve = bpy.data.objects.get("Path") or add_curve([(0, 0), (2, 0), (4, 1)], "BEZIER")
    return api.follow_path(armature, curve)


def export(character, path):
    scenes.activate(character)
    shown = bpy.context.scene
    shown.frame_start, shown.frame_end = map(round, character.animation_data.action.frame_range)
    if path.suffix == ".glb":
        bpy.ops.export_scene.gltf(
            filepath=str(path), use_selection=True, export_animation_mode="ACTIVE_ACTIONS"
        )
    else:
        bpy.ops.export_scene.fbx(
            filepath=str(path), use_selection=True, bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0, add_leaf_bones=False,
        )  # fmt: skip


def test_wherever_the_travel_goes_the_motion_is_the_same(armature, hero):
    bake(armature, travel="HIPS")
    truth = points(hero, NAMES)
    for travel in "ROOT", "OBJECT", "OBJECT", "HIPS":
        bake(armature, travel=travel)
        np.testing.assert_allclose(points(hero, NAMES), truth, atol=1e-4)
        root = points(hero, ["root"])[:, 0]
        under = np.linalg.norm(root - truth[:, 0] * [1, 1, 0], axis=1).max() < 0.08
        assert under == (travel != "HIPS")
        assert (np.abs(np.subtract(hero.location, (1, 2, 0))).max() > 1) == (travel == "OBJECT")
    bake(armature, travel="NONE")
    spot = points(hero, NAMES)
    assert np.abs(spot[:, 0, :2] - (1, 2)).max() < 0.08
    np.testing.assert_allclose(spot[..., 2], truth[..., 2], atol=1e-4)


def test_root_travel_needs_a_root(armature):
    with pytest.raises(api.RequestError, match="no root bone"):
        api.set_output(armature, travel="ROOT")
    with pytest.raises(api.RequestError, match="one of HIPS"):
        api.set_output(armature, travel="feet")


@pytest.mark.parametrize("mode", ["QUATERNION", "YXZ"])
def test_thinned_keys_stay_within_the_tolerance(armature, hero, mode):
    for bone in hero.pose.bones:
        bone.rotation_mode = mode
    shown, keys = [], []
    for thin in 0, 0.01:
        bake(armature, thin=thin)
        shown.append(points(hero, NAMES))
        keys.append(sum(len(c.keyframe_points) for c in curves_of(hero.animation_data.action)))
    assert np.linalg.norm(shown[1] - shown[0], axis=-1).max() <= 0.01
    assert keys[1] < 0.6 * keys[0]


def test_a_pushed_take_plays_from_the_nla(armature, hero):
    frames = range(1, bake(armature).frames + 1)
    truth = points(hero, NAMES)
    ops.push_to_nla()
    assert hero.animation_data.action is None
    np.testing.assert_allclose(points(hero, NAMES, frames), truth, atol=1e-5)
    with pytest.raises(api.RequestError, match="not playing a take"):
        api.push_to_nla(armature)


@pytest.mark.parametrize("travel", ["ROOT", "OBJECT"])
@pytest.mark.parametrize("name", ["take.glb", "take.fbx"])
def test_an_exported_take_comes_back_as_the_same_clip(armature, hero, tmp_path, name, travel):
    bake(armature, travel=travel)
    truth = points(hero, NAMES)
    export(hero, tmp_path / name)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 60
    report = api.import_clips(tmp_path / name)
    assert (report.clips, bpy.context.scene.render.fps) == (("take",), 60)
    first = round(report.armature.animation_data.action.frame_range[0])
    shown = points(report.armature, NAMES, first + 2 * np.arange(len(truth)))
    np.testing.assert_allclose(shown, truth, atol=0.001)

    assert api.import_clips(tmp_path / name).clips == ()
    assert len(bpy.data.armatures) == 1
    api.build_graph(report.armature)
    api.follow_path(report.armature, add_curve([(0, 0), (0, -3)]))
    walked = points(report.armature, NAMES)
    np.testing.assert_allclose(walked[-1, 0, :2], (0, -3), atol=0.03)
    assert slide(walked[:, -4:]) < 0.015


def test_joints_are_where_blenders_own_bvh_importer_puts_them(empty, tmp_path):
    write_bvh(tmp_path / "walk.bvh")
    ours = api.import_clips(tmp_path / "walk.bvh").armature
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "walk.bvh"), global_scale=0.01)
    names = ours.pose.bones.keys()
    gap = points(ours, names) - points(bpy.context.active_object, names)
    assert np.abs(gap - [0, 0, gap[..., 2].mean()]).max() < 0.001  # but for the levelling


def test_a_take_exported_as_bvh_reads_back_the_same(armature, tmp_path):
    count = api.random_walk(armature, seconds=2).frames
    names = armature.pose.bones.keys()
    truth = points(armature, names)
    bpy.ops.export_anim.bvh(filepath=str(tmp_path / "take.bvh"), frame_start=1, frame_end=count)
    bpy.data.objects.remove(armature)
    gap = points(api.import_clips(tmp_path / "take.bvh").armature, names) - truth
    assert np.abs(gap - [0, 0, gap[..., 2].mean()]).max() < 0.001


@pytest.mark.parametrize("name", ["bad.fbx", "bad.glb", "bad.gltf"])
def test_a_damaged_scene_file_is_named_and_leaves_nothing(empty, tmp_path, name):
    (tmp_path / name).write_text("hello")
    before = state()
    with pytest.raises(api.FileError, match=f"{name}: Blender cannot read it") as refusal:
        api.import_clips(tmp_path / name)
    assert "Traceback" not in str(refusal.value)
    assert state() == before
    write_bvh(tmp_path / "good.bvh")
    report = api.import_clips(tmp_path)
    assert (report.clips, name in report.warnings[0]) == (("good",), True)


def test_clips_of_another_skeleton_are_retargeted_into_the_library(armature, tmp_path):
    walk = captures()[0]
    stretch = np.where(["arm" in name for name in walk.skeleton.names], 1.3, 0.8)[:, None]
    names = tuple(f"x:{name}" for name in walk.skeleton.names)
    skeleton = replace(walk.skeleton, names=names, offsets=walk.skeleton.offsets * stretch)
    poses = replace(walk.poses, offsets=walk.poses.offsets * stretch)
    write_bvh(tmp_path / "child.bvh", replace(walk, skeleton=skeleton, poses=poses))
    truth = heads(armature)
    report = api.import_clips(tmp_path / "child.bvh", retarget=True)
    assert (report.armature, report.clips) == (armature, ("child",))
    assert np.abs(heads(armature) - truth).max() < 0.06

    other = api.import_clips(tmp_path / "child.bvh").armature
    other.data.motion_graphs.clips[0].name = "kid"
    other.data.motion_graphs.clips[0].first = 5
    ops.retarget_clips(source=other.name)
    assert [(c.name, c.first) for c in storage.load_library(armature).clips][-1] == ("kid", 5)


def test_a_file_a_hundred_times_too_large_comes_in_at_a_persons_size(empty, shared):
    armature = api.import_clips(shared / "rigs/91_48.fbx").armature
    assert api.import_clips(shared / "rigs/91_49.fbx").armature == armature
    assert 0.8 < points(armature, ["hip"], [1])[0, 0, 2] < 1.0
    bpy.ops.import_scene.fbx(filepath=str(shared / "rigs/91_49.fbx"))
    giant = api.add_actions(bpy.context.active_object, "*|*")
    assert "scale its object by 0.01" in giant.warnings[0]
    assert 0.8 < storage.load_library(giant.armature).body.hip_height < 1.0


def test_a_game_packs_loops_walk_and_jog_a_slalom_and_join_its_idle(empty, shared):
    empty.render.fps = 24
    armature = api.import_clips(shared / "rigs/human-base-animations.glb").armature
    bpy.data.batch_remove(armature.children)
    api.build_graph(armature)
    along = np.linspace(0, 30, 60)
    curve = add_curve(np.c_[1.5 * np.sin(along * np.pi / 15), -along])
    for tags in "walk", "jog":
        report = api.follow_path(armature, curve, tags=tags)
        assert all(piece.clip.lower().startswith(tags) for piece in report.pieces)
        x, y, _ = points(armature, ["DEF-hips"])[:, 0].T
        assert np.abs(x + 1.5 * np.sin(y * np.pi / 15)).max() < 0.2
        assert y[-1] == pytest.approx(-30, abs=0.05)

    api.add_waypoint(armature, add_object("Far", location=(0, -25, 0)), tags="jog")
    report = api.follow_route(armature, start_still=True, stop=True)
    assert (report.met, report.warnings) == (True, ())
    assert [report.pieces[end].clip for end in (0, -1)] == ["Idle_Loop", "Idle_Loop"]
    assert "Jog_Fwd_Loop" in {piece.clip for piece in report.pieces}
