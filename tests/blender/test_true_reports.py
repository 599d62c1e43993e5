"""A take is right, or not met with the cause named, or refused."""

import bpy
import numpy as np
import pytest

from benchmarks import set_pieces as pieces
from motion_graphs import api
from tests.blender.helpers import (
    add_curve,
    add_object,
    curves_of,
    heads,
    hips_track,
    keys_of,
    state,
)


def shortfalls(report):
    return {notice.code: notice.text for notice in report.notices if notice.severity == "UNMET"}


def keyed(name, *keys):
    own = add_object(name)
    for frame, *own.location in keys:
        own.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    return own


def add_platform(height=1.0):
    return pieces.add_box((-6 - 30j, 6 + 3j), height - 0.2, height)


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


@pytest.mark.parametrize("how", ["disabled", "excluded", "with its parent"])
def test_a_hidden_target_is_where_its_keys_put_it(armature, how):
    target = moving = keyed("Hare", (1, 0, -2, 0), (60, 2, -4, 0))
    if how == "with its parent":
        target = add_object("Ear")
        target.parent = moving
    if how == "excluded":
        marks, scene = bpy.data.collections.new("Marks"), bpy.context.scene
        scene.collection.children.link(marks)
        marks.objects.link(target)
        scene.collection.objects.unlink(target)
        bpy.context.view_layer.layer_collection.children["Marks"].exclude = True
    else:
        target.hide_viewport = moving.hide_viewport = True
    bpy.context.scene.frame_set(60)
    api.reach_target(armature, target)
    assert abs(hips_track(armature)[-1] - (2 - 4j)) < 0.05
    api.chase(armature, target, seconds=5)
    assert np.abs(hips_track(armature) - (2 - 4j)).min() < 1.2
    assert not target.visible_get()


@pytest.mark.parametrize("cause", ["Copy Location", "Cart"])
def test_interference_of_a_few_frames_is_named(armature, cause):
    if cause == "Cart":
        armature.parent = add_object("Cart")
        armature.parent.parent = keyed("Lift", (9, 0, 0, 0), (12, 0, 0, 1), (15, 0, 0, 0))
    else:
        pull = armature.pose.bones["hips"].constraints.new("COPY_LOCATION")
        pull.target = add_object("Hook")
        pull.driver_add("influence").driver.expression = "1 if 9 < frame < 15 else 0"
    report = api.reach_target(armature, add_object("Door", location=(0, -4, 0)))
    assert f'"{cause}"' in shortfalls(report)["plays_differently"]


def test_rework_under_a_moving_parent_is_refused(armature):
    armature.parent = cart = add_object("Cart")
    api.reach_target(armature, add_object("Door", location=(0, -6, 0)))
    cart.keyframe_insert("location", frame=1)
    assert api.redo_range(armature, 40, 100).met, "a parent that is keyed and still does no harm"
    cart.location.x = 2
    cart.keyframe_insert("location", frame=100)
    bpy.context.scene.frame_set(1)
    before = state(), keys_of(armature.animation_data.action)
    with pytest.raises(api.RequestError, match='its parent "Cart"'):
        api.redo_range(armature, 40, 100)
    with pytest.raises(api.RequestError, match='its parent "Cart"'):
        api.random_walk(armature, seconds=2, extend=True)
    assert (state(), keys_of(armature.animation_data.action)) == before


@pytest.mark.parametrize("rise", [0.1, -0.1])
def test_a_redo_on_a_ground_that_has_moved_is_refused(armature, rise):
    ground = add_platform()
    api.reach_target(armature, add_object("Door", location=(0, -6, 0)), ground=ground)
    ground.location.z += rise
    before = keys_of(armature.animation_data.action)
    with pytest.raises(api.RequestError, match="rebake"):
        api.redo_range(armature, 40, 100)
    assert keys_of(armature.animation_data.action) == before


def test_a_redo_of_a_run_on_the_ground_may_end_in_the_air(actor):
    door = add_object("Door", location=(0, -14, 0))
    api.reach_target(actor, door, ground=(ground := add_platform()), tags="run")
    ground.location.z -= 0.04  # within what counts as standing on it, but for the highest frames
    played = heads(actor)
    highest = 70 + played[70:100, :, 2].min(axis=1).argmax()
    assert api.redo_range(actor, 20, int(highest) + 1).met
    steps = (np.linalg.norm(np.diff(own, axis=0), axis=-1).max() for own in (heads(actor), played))
    assert next(steps) < 1.2 * next(steps)


def test_an_extension_stays_on_the_set_of_its_take(armature):
    ground, wall = add_platform(), [(-0.5 - 7.1j, 0.5 - 7j)]
    door, things = add_object("Door", location=(0, -3, 0)), pieces.add_obstacles(wall)
    api.reach_target(armature, door, ground=ground, obstacles=things, clearance=0.6)
    assert api.reach_target(armature, add_object("Gate", location=(0, -11, 0)), extend=True).met
    assert heads(armature)[..., 2].min() > 0.95
    assert pieces.distance_to(wall, hips_track(armature)).min() > 0.5
    bpy.data.objects.remove(ground)
    with pytest.raises(api.RequestError, match="has been deleted"):
        api.random_walk(armature, seconds=2, extend=True)


@pytest.mark.parametrize("change", ["dropped", "moved"])
def test_an_extension_that_drops_to_another_floor_is_not_met(armature, change):
    ground = add_platform()
    api.reach_target(armature, add_object("Door", location=(0, -3, 0)), ground=ground)
    if change == "dropped":
        armature.animation_data.action.motion_graphs_shot.ground = None
    else:
        ground.location.z -= 1
    report = api.reach_target(armature, add_object("Gate", location=(0, -6, 0)), extend=True)
    assert "m above the floor" in shortfalls(report)["jump"]


@pytest.mark.parametrize("goal", ["target", "path"])
@pytest.mark.parametrize("moved", ["character", "goal"])
def test_a_redo_gives_the_miss_as_things_now_stand(armature, goal, moved):
    if goal == "path":
        frames = api.follow_path(armature, guide := add_curve([(0, 0), (0, -6)])).frames
    else:
        frames = api.reach_target(armature, guide := add_object("Door", None, (0, -6, 0))).frames
    (guide if moved == "goal" else armature).location.x = 2
    before = hips_track(armature)
    for last, met in (90, True), (frames, False):
        report = api.redo_range(armature, 30, last)
        assert report.miss == pytest.approx(2, abs=0.06)
        assert (report.met, [notice.code for notice in report.notices]) == (met, ["miss"])
        assert np.abs(hips_track(armature) - before).max() < 0.4


def test_a_target_that_the_ground_walls_in_is_refused(armature):
    floor = add_platform(0)
    pieces.add_box((-2 - 8j, 2 - 4j), 0, 1.2).parent = floor
    with pytest.raises(api.RequestError, match="walled in"):
        api.reach_target(armature, add_object("Top", location=(0, -6, 1.2)), ground=floor)
