import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.scene import curves
from tests.blender.helpers import (
    add_curve,
    add_object,
    curves_of,
    heads,
    hips_track,
    keys_of,
    ops,
    state,
)

BEND = [(0, 0), (0, -2), (1, -4), (3, -5)]


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
@pytest.mark.parametrize("closed", [False, True])
def test_any_curve_gives_the_line_that_blender_draws(empty, kind, closed):
    curve = add_curve(BEND, kind, closed)
    curve.parent = add_object("Set", location=(5, 1, 2))
    curve.parent.rotation_euler.z, curve.scale = 1, (2, 1, 1)
    bpy.context.view_layer.update()
    drawn = [complex(*(curve.matrix_world @ v.co)[:2]) for v in curve.to_mesh().vertices]
    curve.data.bevel_depth, curve.data.extrude = 0.1, 0.2
    before = state()
    line, warnings = curves.ground_line(curve)
    np.testing.assert_allclose(line, drawn + drawn[:closed], atol=1e-5)
    assert (warnings, state(), curve.data.extrude) == ([], before, pytest.approx(0.2))


def test_a_curve_counts_as_it_is_being_edited_or_hooked(empty):
    curve = add_curve(BEND)
    hook = curve.modifiers.new("Hook", "HOOK")
    hook.object = add_object("Handle")
    hook.vertex_indices_set([3])
    hook.object.location.x = 2
    bpy.context.view_layer.objects.active = curve
    bpy.ops.object.mode_set(mode="EDIT")
    curve.data.splines[0].points[0].co.x = -1
    line = curves.ground_line(curve)[0]
    assert (line[0], line[-1]) == pytest.approx((-1, 5 - 5j))
    assert curve.mode == "EDIT"


def test_of_several_splines_the_longest_is_followed(empty):
    curve = add_curve([(0, 0), (1, 0)])
    longer = curve.data.splines.new("POLY")
    longer.points.add(1)
    longer.points[1].co = (0, 7, 0, 1)
    line, warnings = curves.ground_line(curve)
    assert (list(line), len(warnings)) == ([0, 7j], 1)


def test_a_path_is_walked_with_the_curve_selected(armature):
    curve = add_curve(BEND, "BEZIER")
    bpy.context.view_layer.objects.active = curve
    bpy.context.scene.frame_end = 10
    assert ops.follow_path(curve=curve.name) == {"FINISHED"}
    track = hips_track(armature)
    assert np.abs(track[[0, -1]] - [0, 3 - 5j]).max() < 0.03
    assert bpy.context.scene.frame_end == len(track)


@pytest.mark.parametrize(("fps", "unit"), [(30, 1), (24, 0.01)])
def test_the_door_is_reached_on_the_frame(armature, fps, unit):
    scene = bpy.context.scene
    scene.render.fps, scene.unit_settings.scale_length = fps, unit
    armature.scale = (1 / unit,) * 3
    add_object("Door", location=(0.5 / unit, -3.6 / unit, 7))
    ops.reach_target(target="Door", seconds=3, frame_start=1001)
    action = armature.animation_data.action
    assert action.frame_range[:] == (1001, 1001 + 3 * fps)
    assert abs(hips_track(armature)[-1] * unit - (0.5 - 3.6j)) < 0.02
    assert takes.read_report(action).met


def test_hidden_objects_count_where_they_stand(armature):
    door, curve = add_object("Door"), add_curve([(0, 0), (0, -3)])
    door.hide_viewport = curve.hide_viewport = True
    door.location, curve.location = (1, -4, 0), (5, 0, 0)
    api.reach_target(armature, door)
    assert abs(hips_track(armature)[-1] - (1 - 4j)) < 0.03
    api.follow_path(armature, curve)
    assert abs(hips_track(armature)[-1] - (5 - 3j)) < 0.03


def test_speed_is_in_the_scenes_metres_whatever_the_characters_size(armature):
    armature.scale = (2, 2, 2)
    report = api.follow_path(armature, add_curve([(0, 0), (0, -10)]), speed=2.5)
    assert report.seconds == pytest.approx(4, abs=0.05)


def test_a_take_starts_and_ends_facing_as_the_objects_do(armature):
    armature.rotation_euler.z = np.pi / 2  # its -Y is the world's +X
    door = add_object("Door", location=(4, 3, 0))
    door.rotation_euler.z = np.pi
    api.reach_target(armature, door, face=True)
    facings = []
    for frame in armature.animation_data.action.frame_range:
        heads(armature, [frame])
        left, right = (armature.matrix_world @ armature.pose.bones[f"thigh.{s}"].head for s in "LR")
        facings.append(complex(*(left - right)[:2]) * -1j)
    assert np.degrees(np.abs(np.angle(np.array(facings) / [1, 1j]))).max() < 15


def test_an_impossible_request_is_baked_with_a_warning(armature):
    report = api.reach_target(armature, add_object("Far", location=(0, -30, 0)), seconds=2)
    assert (report.met, report.frames, bool(report.warnings)) == (False, 61, True)
    assert report.miss == pytest.approx(abs(hips_track(armature)[-1] + 30j), abs=0.01)


def test_the_action_is_fit_to_edit(armature):
    armature.pose.bones["head"].rotation_mode = "YXZ"
    report = api.random_walk(armature, seconds=1)
    channels = curves_of(armature.animation_data.action)
    assert all(f'["{curve.group.name}"]' in curve.data_path for curve in channels)
    assert {len(curve.keyframe_points) for curve in channels} == {report.frames}
    assert {c.group.name for c in channels if c.data_path.endswith("location")} == {"hips"}
    assert {c.group.name for c in channels if c.data_path.endswith("euler")} == {"head"}
    assert {key.interpolation for key in channels[0].keyframe_points} == {"LINEAR"}


def test_operator_and_function_agree_and_no_argument_is_remembered(armature):
    ops.random_walk(seconds=2, seed=5, frame_start=40, polish=False)
    bpy.context.scene.motion_graphs_bake.seed = 9
    ops.random_walk(seconds=2)
    by_operator = armature.animation_data.action
    api.random_walk(armature, seconds=2)
    assert armature.animation_data.action != by_operator
    assert keys_of(armature.animation_data.action) == keys_of(by_operator)


def test_no_earlier_action_is_lost_and_a_report_is_saved(armature, tmp_path):
    armature.animation_data.action = bpy.data.actions.new("Mine")
    report = api.random_walk(armature, seconds=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert "Mine" in bpy.data.actions
    assert takes.read_report(bpy.data.objects["Actor"].animation_data.action) == report


def test_a_take_comes_back_after_a_preview(armature):
    api.random_walk(armature, seconds=1)
    take, before = armature.animation_data.action, heads(armature)
    ops.preview_clip(index=1)
    assert bpy.context.scene.use_preview_range
    ops.show_take(name=take.name)
    np.testing.assert_array_equal(heads(armature), before)
    assert not bpy.context.scene.use_preview_range


def test_a_bake_is_one_undo_step(armature):
    names = bpy.data.actions.keys()
    bpy.ops.ed.undo_push()
    ops.random_walk("EXEC_DEFAULT", True, seconds=20)
    bpy.ops.ed.undo()
    assert bpy.data.actions.keys() == names
    assert bpy.context.scene.frame_end == 250


def test_an_old_graph_still_bakes_until_a_clip_is_removed(armature):
    armature.data.motion_graphs.clips[0].enabled = False
    assert "out of date" in " ".join(api.random_walk(armature, seconds=1).warnings)
    ops.remove_clip()
    with pytest.raises(api.GraphError, match="removed"):
        api.random_walk(armature)


def test_the_ready_path_and_target_can_be_baked(armature):
    armature.location, armature.rotation_euler.z = (4, 5, 0), 1
    dials = bpy.context.scene.motion_graphs_bake
    ops.add_path()
    ops.add_target()
    assert api.follow_path(armature, dials.curve).met
    assert abs(hips_track(armature)[0] - (4 + 5j)) < 0.03
    assert api.reach_target(armature, dials.target).met


@pytest.mark.parametrize(
    ("operator", "arguments", "cause"),
    [
        ("follow_path", {}, "No curve"),
        ("follow_path", {"curve": "Dot"}, "no length"),
        ("follow_path", {"curve": "Upright"}, "no length"),
        ("follow_path", {"curve": "Blank"}, "no length"),
        ("follow_path", {"curve": "Door"}, "not a curve"),
        ("reach_target", {"target": "Nothing"}, "deleted"),
        ("reach_target", {"target": "Unlinked"}, "deleted"),
        ("reach_target", {"target": "Actor"}, "own target"),
        ("reach_target", {"target": "Door", "seconds": 3, "speed": 1}, "not both"),
        ("random_walk", {"seconds": -1}, "seconds"),
        ("random_walk", {"seconds": 1e9}, "limit"),
        ("random_walk", {"frame_start": 1_048_570}, "limit"),
    ],
)
def test_a_bad_request_says_why_and_changes_nothing(armature, operator, arguments, cause):
    add_curve([(1, 1), (1, 1)], name="Dot")
    add_curve([(0, 0), (0, 3)], name="Upright").rotation_euler.x = np.pi / 2
    add_object("Blank", bpy.data.curves.new("Blank", "CURVE"))
    add_object("Door", location=(0, -3, 0))
    bpy.data.objects.new("Unlinked", None)
    before = state()
    with pytest.raises(RuntimeError, match=cause) as refusal:
        getattr(ops, operator)(**arguments)
    assert "Traceback" not in str(refusal.value)
    assert state() == before


def test_a_removed_target_is_refused(armature):
    door = add_object("Door")
    bpy.data.objects.remove(door)
    with pytest.raises(api.RequestError, match="deleted"):
        api.reach_target(armature, door)


def test_a_bake_needs_clips_and_a_graph(armature):
    armature.data.motion_graphs.property_unset("graph")
    with pytest.raises(RuntimeError, match="no graph yet"):
        ops.random_walk()
    bpy.data.objects.remove(armature)
    with pytest.raises(RuntimeError, match="no clips yet"):
        ops.random_walk()
