"""A take is right, or not met with the cause named, or refused."""

import bpy
import numpy as np
import pytest

from motion_graphs import api
from tests.blender.helpers import add_curve, add_object, curves_of, heads, hips_track, state


def shortfalls(report):
    return {notice.code: notice.text for notice in report.notices if notice.severity == "UNMET"}


def test_legs_held_by_ik_are_not_met_and_their_slide_is_the_one_that_plays(armature):
    for side in "LR":
        ik = armature.pose.bones[f"shin.{side}"].constraints.new("IK")
        ik.target, ik.chain_count = add_object(f"Foot {side}"), 2
    report = api.reach_target(armature, add_object("Door", location=(0, -4, 0)))
    assert not report.met
    assert '"IK" on "shin.L"' in shortfalls(report)["plays_differently"]
    assert report.foot_slide > 0.3


@pytest.mark.parametrize("other_animation", [False, True])
def test_a_moving_parent_is_named_and_the_miss_is_the_one_that_plays(armature, other_animation):
    armature.parent = cart = add_object("Cart")
    if other_animation:
        cart.keyframe_insert("location", frame=1)
        cart.location.x = 3
        cart.keyframe_insert("location", frame=40)
    else:
        cart.driver_add("location", 0).driver.expression = "min(frame - 1, 30) / 10"
    bpy.context.scene.frame_set(1)
    report = api.reach_target(armature, add_object("Door", location=(0, -4, 0)))
    assert '"Cart"' in shortfalls(report)["plays_differently"]
    assert report.miss == pytest.approx(abs(hips_track(armature)[-1] + 4j), abs=0.01)
    assert report.miss > 2.9


def test_a_driver_on_a_bone_is_named(armature):
    armature.pose.bones["hips"].driver_add("location", 0).driver.expression = "frame / 50"
    report = api.random_walk(armature, seconds=2)
    assert 'bones["hips"].location' in shortfalls(report)["plays_differently"]


def test_a_constraint_that_only_turns_the_head_leaves_the_take_met(armature):
    armature.pose.bones["head"].constraints.new("DAMPED_TRACK").target = add_object("Bird")
    assert api.random_walk(armature, seconds=2).met


def test_checking_a_take_loses_no_unkeyed_change(armature):
    prop = add_object("Prop")
    prop.keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()
    prop.location.x = 5
    api.random_walk(armature, seconds=2)
    assert prop.location.x == 5
    assert len(bpy.data.scenes) == 1


def test_met_and_warnings_are_of_the_call_that_returned_them(armature):
    door = add_object("Door", location=(0, -30, 0))
    late = api.reach_target(armature, door, seconds=2)
    assert [(n.code, n.waypoint) for n in late.notices] == [("late", "Door")]
    curves_of(armature.animation_data.action)[-1].keyframe_points[0].co.y += 0.01
    edited = api.random_walk(armature, seconds=3, extend=True)
    assert edited.met
    assert [notice.code for notice in edited.notices] == ["copy_kept"]
    assert not edited.arrivals[0].met
    assert api.random_walk(armature, seconds=2, extend=True).warnings == ()
    assert api.redo_range(armature, 100, 170).warnings == ()


def test_a_redo_keeps_clear_of_an_obstacle_as_it_now_stands(armature):
    things = bpy.data.collections.new("Things")
    bpy.context.scene.collection.children.link(things)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(5, -5, 0.5))
    things.objects.link(box := bpy.context.active_object)
    api.reach_target(armature, add_object("Door", location=(0, -10, 0)), obstacles=things)
    box.location.x = 0.5
    report = api.redo_range(armature, 30, 200)
    assert report.met
    assert np.abs(hips_track(armature) - (0.5 - 5j)).min() > 0.75


def test_a_range_of_a_walk_on_the_spot_is_refused(armature):
    api.random_walk(armature, seconds=4, loop=True)
    before = state()
    with pytest.raises(api.RequestError, match="on the spot"):
        api.redo_range(armature, 20, 80)
    assert state() == before


@pytest.mark.parametrize("thin", [0, 0.01])
def test_rework_on_a_path_that_crosses_itself_keeps_the_rest_and_is_no_hand_edit(armature, thin):
    turn = np.linspace(0, 2 * np.pi, 60)
    api.set_output(armature, thin=thin)
    api.follow_path(armature, add_curve(np.c_[5 * np.sin(turn), 2.5 * np.sin(2 * turn)].tolist()))
    before = heads(armature)
    middle = len(before) // 2
    for _ in range(2):
        report = api.redo_range(armature, middle, middle + 80)
        assert (report.met, report.warnings) == (True, ())
    after = heads(armature)
    moved = np.abs(after - before).max(axis=(1, 2))
    assert moved[np.r_[: middle - 1, middle + 81 : len(moved)]].max() < 1e-4 < moved.max()
    assert np.abs(after - before)[:, 0].max() < 0.5
