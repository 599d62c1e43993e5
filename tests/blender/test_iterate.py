import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import shot_properties
from motion_graphs.blender.features.shot import auto
from tests.blender.character_helpers import add_character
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


@pytest.fixture
def door(armature):
    """The armature has a take that walks to it."""
    door = add_object("Door", location=(0, -5, 0))
    api.reach_target(armature, door, seconds=4.1, frame_start=11, seed=3)
    return door


def take_of(armature):
    return armature.animation_data.action


def nudge_key(take, frame=20):
    curve = next(c for c in curves_of(take) if "head" in c.data_path and c.array_index == 1)
    next(key for key in curve.keyframe_points if key.co.x == frame).co.y += 0.2


def largest_step(armature):
    return np.linalg.norm(np.diff(heads(armature), 2, axis=0), axis=-1).max()


def test_rebake_updates_the_same_take(armature, door):
    take, names, before = take_of(armature), bpy.data.actions.keys(), keys_of(take_of(armature))
    ops.rebake()
    assert keys_of(take) == before
    door.name, door.location.x = "Gate", 1.5
    ops.rebake()
    assert (take_of(armature), bpy.data.actions.keys()) == (take, names)
    assert take.frame_range[:] == (11, 134)
    assert abs(hips_track(armature)[-1] - (1.5 - 5j)) < 0.03
    assert all(f'["{curve.group.name}"]' in curve.data_path for curve in curves_of(take))


def test_a_rebake_keeps_the_performance_and_another_take_does_not(armature, door, tmp_path):
    def clips(report):
        return [(piece.clip, piece.first, piece.last, piece.mirrored) for piece in report.pieces]

    first = clips(takes.read_report(take_of(armature)))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    armature = bpy.data.objects["Actor"]
    shot_properties.of_take(take_of(armature)).seconds = 4.5
    bpy.data.objects["Door"].location.x = 0.4
    api.build_graph(armature)
    assert clips(api.rebake(armature)) == first
    fresh = clips(api.reach_target(armature, bpy.data.objects["Door"], seconds=4.5, seed=3))
    assert first != fresh != clips(api.another_take(armature))


def test_a_new_character_is_given_the_last_ones_route_and_performance(armature):
    api.add_waypoint(armature, add_object("Door", location=(1, -6, 0)), seconds=5)
    api.add_look(armature, bpy.data.objects["Door"], 20, 60)
    old, take, hero = api.follow_route(armature, seed=2), take_of(armature), add_character()
    size = api.set_character(armature, hero).size
    hero.scale = [1.06 / size] * 3
    keys, new = keys_of(take), api.rebake(armature)
    assert [(p.clip, p.first) for p in new.pieces] == [(p.clip, p.first) for p in old.pieces]
    assert (new.met, new.frames, new.arrivals[0].name) == (True, 151, "Door")
    assert [cue.last for cue in hero.motion_graphs_cues.cues] == [60]
    assert take_of(hero) != take and keys_of(take) == keys


@pytest.mark.parametrize(
    "edit",
    [
        nudge_key,
        lambda take: curves_of(take)[0].modifiers.new("NOISE"),
        lambda take: setattr(curves_of(take)[0].keyframe_points[3], "interpolation", "CONSTANT"),
    ],
)
def test_a_hand_edited_take_is_kept(armature, door, edit, tmp_path):
    edit(take_of(armature))
    edited = keys_of(take_of(armature))
    door.location.x = 1
    report = api.rebake(armature)
    assert "Take Door (edited)" in report.warnings[-1]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert keys_of(bpy.data.actions["Take Door (edited)"]) == edited
    assert takes.read_report(bpy.data.actions["Take Door"]) == report
    names = bpy.data.actions.keys()
    ops.rebake()
    assert bpy.data.actions.keys() == names


def test_a_refused_rebake_changes_nothing(armature, door):
    nudge_key(take_of(armature))
    bpy.data.objects.remove(door)
    before = state(), keys_of(take_of(armature))
    with pytest.raises(api.RequestError, match="target"):
        api.rebake(armature)
    assert (state(), keys_of(take_of(armature))) == before


def test_another_take_keeps_the_first_and_never_repeats_a_seed(armature):
    api.random_walk(armature, seconds=4)
    first, before = take_of(armature), keys_of(take_of(armature))
    ops.another_take()
    second = take_of(armature)
    ops.show_take(name=first.name)
    ops.another_take()
    assert [t.motion_graphs_shot.seed for t in (first, second, take_of(armature))] == [0, 1, 2]
    assert keys_of(first) == before != keys_of(second)


def edit_settles():
    """Whether Auto took notice. Timers do not run without a window."""
    bpy.context.view_layer.update()
    noticed = bpy.app.timers.is_registered(auto.settle)
    if noticed:
        bpy.app.timers.unregister(auto.settle)
        auto.settle()
    return noticed


def test_auto_follows_each_edit_and_then_rests(armature):
    curve = add_curve([(0, 0), (0, -4)])
    api.follow_path(armature, curve)
    curve.location.x = 1
    assert not edit_settles()
    bpy.context.scene.motion_graphs.auto = True
    curve.data.splines[0].points[1].co.y = -5
    assert edit_settles()
    assert not edit_settles()
    assert abs(hips_track(armature)[-1] - (1 - 5j)) < 0.03
    add_object("Lamp").location.x = 3
    assert not edit_settles()

    settings = take_of(armature).motion_graphs_shot
    settings.timing, settings.seconds = "SECONDS", 4
    assert edit_settles()
    assert len(hips_track(armature)) == 121
    settings.tags = "skip"
    assert edit_settles()
    assert "skip" in auto.state.refusal
    assert len(hips_track(armature)) == 121


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_range_is_redone_and_the_rest_kept_key_for_key(actor, mode):
    for bone in actor.pose.bones:
        bone.rotation_mode = mode
    api.follow_path(actor, add_curve([(0, 0), (0, -5), (4, -10)], "BEZIER"), frame_start=11)
    take, smooth = take_of(actor), largest_step(actor)
    before = keys_of(take)
    ops.redo_range(first=70, last=190)
    assert largest_step(actor) < 1.5 * smooth
    after = keys_of(take)
    assert after != before
    for channel, keys in before.items():
        assert after[channel][:59] + after[channel][180:] == keys[:59] + keys[180:]
    assert "(redone)" in api.rebake(actor).warnings[-1]


def test_a_take_is_continued_and_only_the_new_part_rebaked(armature, door):
    take, smooth = take_of(armature), largest_step(armature)
    nudge_key(take)
    before, gate = keys_of(take), add_object("Gate", location=(2, -10, 0))
    ops.reach_target(target="Gate", extend=True)
    assert abs(hips_track(armature)[-1] - (2 - 10j)) < 0.03
    gate.location.x = -2
    report = api.rebake(armature)
    assert take_of(armature) == take
    assert [arrival.name for arrival in report.arrivals] == ["Door", "Gate"]
    assert abs(hips_track(armature)[-1] - (-2 - 10j)) < 0.03
    assert largest_step(armature) < 2 * smooth
    assert {channel: keys[:124] for channel, keys in keys_of(take).items()} == before
    assert len(hips_track(armature)) == report.frames
    for first, last in ((100, 170), (150, 220)):
        api.redo_range(armature, first, last)
        assert np.abs(hips_track(armature)[[123, -1]] - [-5j, -2 - 10j]).max() < 0.05


@pytest.mark.parametrize(
    ("operator", "arguments", "cause"),
    [
        ("redo_range", {"first": 5, "last": 60}, "runs from 11 to 134"),
        ("redo_range", {"first": 60, "last": 40}, "not a range"),
        ("random_walk", {"extend": True, "frame_start": 4}, "not both"),
        ("random_walk", {"extend": True, "loop": True}, "loop"),
        ("reach_target", {"target": "Door", "loop": True}, "cannot loop"),
    ],
)
def test_bad_rework_is_refused(armature, door, operator, arguments, cause):
    before = state(), keys_of(take_of(armature))
    with pytest.raises(RuntimeError, match=cause) as refusal:
        getattr(ops, operator)(**arguments)
    assert "Traceback" not in str(refusal.value)
    assert (state(), keys_of(take_of(armature))) == before


def test_rework_needs_a_take_at_the_scenes_rate(armature, door):
    bpy.context.scene.render.fps = 24
    with pytest.raises(api.RequestError, match="30 fps"):
        api.random_walk(armature, extend=True)
    assert api.rebake(armature).frames == 99
    ops.preview_clip(index=0)
    with pytest.raises(api.RequestError, match="not playing a take"):
        api.rebake(armature)


@pytest.mark.parametrize("on_the_spot", [False, True])
def test_a_loop_repeats_with_no_seam(armature, on_the_spot):
    if on_the_spot:
        report = api.random_walk(armature, seconds=3, loop=True)
        assert np.abs(hips_track(armature)).max() < 0.3
    else:
        bpy.ops.curve.primitive_bezier_circle_add(radius=2)
        report = api.follow_path(armature, bpy.context.active_object, loop=True)
    lap = report.frames - 1
    shown = heads(armature, np.arange(1, lap + 12, 1.0))
    np.testing.assert_allclose(shown[lap:], shown[:11], atol=1e-3)
    jolts = np.linalg.norm(np.diff(shown, 2, axis=0), axis=-1).max(axis=1)
    assert jolts[lap - 2 : lap + 1].max() <= 1.2 * jolts[: lap - 2].max()
    assert take_of(armature).use_cyclic
    take_of(armature).motion_graphs_shot.loop = False
    assert not any("edited" in warning for warning in api.rebake(armature).warnings)
    assert not any(curve.modifiers for curve in curves_of(take_of(armature)))


def test_markers_follow_the_take_and_spare_the_animators_own(armature, door):
    take = take_of(armature)
    take.pose_markers.new("Mine").frame = 50
    ops.show_markers()
    report = takes.read_report(take)
    falls = [marker.frame - 11 for marker in take.pose_markers if marker.name == "Foot.L"]
    assert tuple(falls) == report.footfalls[0] != ()
    assert len(take.pose_markers) == 2 + report.transitions + sum(map(len, report.footfalls))
    api.show_markers(armature, transitions=False, footfalls=False)
    take.motion_graphs_shot.seconds = 4
    api.rebake(armature)
    assert {m.name: m.frame for m in take.pose_markers} == {"Mine": 50, "Door": 131}


@pytest.mark.parametrize("at_the_start", [True, False])
def test_a_range_at_either_end_can_be_redone_again_and_again(armature, door, at_the_start):
    api.reach_target(armature, door)
    action = armature.animation_data.action
    first, last = whole = tuple(map(round, action.frame_range))
    for _ in range(2):
        api.redo_range(armature, *((first, first + 50) if at_the_start else (last - 50, last)))
        assert tuple(armature.animation_data.action.frame_range) == whole
    assert bpy.context.scene.frame_start == first
