import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from tests.blender.helpers import add_curve, add_object, heads, hips_track, keys_of, ops, state


def speeds(actor):
    return np.abs(np.diff(hips_track(actor))) * 30


def names(actor):
    return [waypoint.target.name for waypoint in actor.motion_graphs_route.waypoints]


def test_walk_to_the_door_then_jog_to_the_mark_and_stop(actor):
    add_object("Door", location=(0, -4, 0))
    add_object("Mark", location=(12, -4, 0)).rotation_euler.z = np.pi / 2
    ops.add_waypoint(target="Door", seconds=3)
    ops.add_waypoint(target="Mark", tags="jog", face=True)
    ops.follow_route(stop=True, frame_start=101)
    track, pace = hips_track(actor), speeds(actor)
    assert np.abs(track[[90, -1]] - [-4j, 12 - 4j]).max() < 0.03
    assert pace[:60].max() < 2 < pace[90:].max()
    assert pace[-2:].max() < 0.2
    arrivals = takes.read_report(actor.animation_data.action).arrivals
    assert ([a.name for a in arrivals], arrivals[0].take_frame) == (["Door", "Mark"], 90)


def test_a_wait_and_a_gesture_happen_on_their_marks(actor):
    api.add_waypoint(actor, add_object("Kerb", location=(0, -3, 0)), wait=1.5)
    api.add_waypoint(actor, add_object("Friend", location=(0, -7, 0)), perform="wave")
    report = api.follow_route(actor, start_still=True)
    track, pace, kerb = hips_track(actor), speeds(actor), report.arrivals[0].take_frame
    assert pace[:2].max() < 0.2
    assert np.abs(track[kerb : kerb + 45] + 3j).max() < 0.1
    wave = next(p for p in report.pieces if p.clip == "wave" and p.take_frame > kerb + 45)
    assert abs(track[wave.take_frame + 20] + 7j) < 0.15


def test_a_waypoint_near_a_path_changes_the_gait_and_one_far_off_does_not_count(actor):
    api.add_waypoint(actor, add_object("Far", location=(30, 0, 0)), wait=5)
    api.add_waypoint(actor, add_object("Change", location=(0.4, -5, 0)), tags="walk")
    report = api.follow_path(actor, add_curve([(0, 0), (0, -16)]), tags="run")
    track, pace = hips_track(actor)[1:], speeds(actor)
    assert [arrival.name for arrival in report.arrivals] == ["Change", ""]
    assert pace[track.imag > -3].max() < 2 < pace[track.imag < -10].mean()


def test_the_route_is_reordered_and_outlasts_a_save_and_a_rename(armature, tmp_path):
    for name, y in (("A", -6), ("B", -3), ("C", 9)):
        api.add_waypoint(armature, add_object(name, location=(0, y, 0)))
    ops.move_waypoint(step=0)
    ops.move_waypoint(step=-1)
    ops.move_waypoint(step=-1)
    bpy.data.objects["A"].name = "End"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "route.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "route.blend"))
    armature = bpy.data.objects["Actor"]
    assert [arrival.name for arrival in api.follow_route(armature).arrivals] == ["B", "End"]
    ops.clear_route()
    assert (names(armature), "B" in bpy.context.scene.objects) == ([], True)


def test_a_linked_character_keeps_its_route_on_an_override(built_file, empty, tmp_path):
    with bpy.data.libraries.load(built_file, link=True) as (_, wanted):
        wanted.objects = ["Actor"]
    empty.collection.objects.link(wanted.objects[0])
    door = add_object("Door", location=(0, -4, 0))
    with pytest.raises(api.RequestError, match="override"):
        api.add_waypoint(wanted.objects[0], door)
    api.add_waypoint(wanted.objects[0].override_create(remap_local_usages=True), door, seconds=3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    arrival = api.follow_route(bpy.context.scene.objects["Actor"]).arrivals[0]
    assert (arrival.name, arrival.take_frame) == ("Door", 90)


def test_the_plus_button_takes_selected_empties_or_makes_a_mark(armature):
    add_object("Door", location=(0, -3, 0)).select_set(True)
    ops.new_waypoint()
    ops.new_waypoint()
    assert names(armature) == ["Door", "Waypoint"]
    assert api.follow_route(armature).met


def test_operators_and_functions_give_the_same_route(armature):
    door = add_object("Door", location=(1, -4, 0))
    ops.add_waypoint(target="Door", seconds=3.3)
    ops.follow_route()
    first = keys_of(armature.animation_data.action)
    api.clear_route(armature)
    api.add_waypoint(armature, door, 3.3)
    api.follow_route(armature)
    assert keys_of(armature.animation_data.action) == first


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"seconds": 2}, '"Gate".*times must rise'),
        ({"tags": "skip"}, '"Gate".*unknown tag "skip".*walk'),
        ({"tags": "walk -walk"}, '"Gate".*exclude every frame'),
        ({"perform": "bow"}, '"Gate".*bow'),
        ({"target": None}, "Waypoint 2 has no object"),
        ({"target": "unlinked"}, 'Waypoint 2, "Gate", has been deleted'),
    ],
)
def test_a_bad_route_names_the_waypoint_and_changes_nothing(armature, second, cause):
    api.add_waypoint(armature, add_object("Door", location=(0, -4, 0)), seconds=3)
    gate = add_object("Gate", location=(0, -8, 0))
    api.add_waypoint(armature, gate, **{k: v for k, v in second.items() if k != "target"})
    if second.get("target") == "unlinked":
        bpy.context.scene.collection.objects.unlink(gate)
    elif "target" in second:
        bpy.data.objects.remove(gate)
    pose = heads(armature, [5])
    before = state()
    with pytest.raises(RuntimeError, match=cause) as refusal:
        ops.follow_route(from_animation=True)
    assert "Traceback" not in str(refusal.value)
    assert (state(), len(armature.animation_data.nla_tracks)) == (before, 0)
    np.testing.assert_array_equal(heads(armature, [5]), pose)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "No waypoint object"),
        ({"target": "Nothing"}, "never existed"),
        ({"target": "Actor"}, "the character itself"),
        ({"target": "Door", "wait": -1}, '"Door": wait'),
        ({"target": "Door", "seconds": -1}, '"Door": seconds'),
    ],
)
def test_a_bad_waypoint_is_not_added(armature, arguments, cause):
    add_object("Door")
    with pytest.raises(RuntimeError, match=cause):
        ops.add_waypoint(**arguments)
    with pytest.raises(api.RequestError, match="is empty"):
        api.follow_route(armature)
