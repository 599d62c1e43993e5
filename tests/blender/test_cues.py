"""Looks, reaches, gestures, steps and key poses, as Blender plays them on a character."""

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import cue_properties
from motion_graphs.blender.scene.performer import performer_of
from motion_graphs.core.acting.actor import actor_of
from tests.blender.character_helpers import add_character, add_rigify, matrices, points, slide
from tests.blender.helpers import add_object, curves_of, heads, keys_of, ops, state

FEET = "foot_l", "ball_l", "foot_r", "ball_r"
STILL = {"start_still": True}


@pytest.fixture
def hero(actor):
    character = add_character(y_up=True)
    api.set_character(actor, character)
    return character


def box(name, location, size):
    mesh = bpy.data.meshes.new(name)
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * size / 2
    faces = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    mesh.from_pydata(corners.tolist(), [], faces)
    return add_object(name, mesh, location)


def track(thing, frames):
    shown = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        shown.append(np.array(thing.matrix_world))
    return np.array(shown)


def gaze(hero, thing, frames):
    """The cosine of the most that the head faces away from it."""
    head = matrices(hero, ["head"], frames)[:, 0]
    rest = np.array(hero.matrix_world @ hero.data.bones["head"].matrix_local)
    faces = head[:, :3, :3] @ np.linalg.inv(rest[:3, :3]) @ [0, -1, 0]
    line = track(thing, frames)[:, :3, 3] - head[:, :3, 3]
    return ((faces * line).sum(axis=1) / np.linalg.norm(line, axis=1)).min()


def palm(actor, frames, side=1):
    performer = performer_of(actor)
    return performer.to_world(actor_of(performer.figure).arms[side].palm(performer.read(frames)))


def walk(actor, metres=6, **options):
    return api.reach_target(actor, add_object("Mark", None, (0, -metres, 0)), **options)


def pause_at_a_table(actor):
    api.add_waypoint(actor, add_object("Table", None, (0, -1, 0)), seconds=2.5, wait=2, face=True)
    api.add_waypoint(actor, add_object("Away", None, (2, -1.5, 0)))


def codes(report):
    return {notice.code for notice in report.notices}


def test_a_look_follows_a_moving_object_and_leaves_the_feet(actor, hero):
    walk(actor)
    feet, bird = points(hero, FEET), add_object("Bird", None, (3, -3, 2))
    bird.keyframe_insert("location", frame=30)
    bird.location = -2, -7, 0.5
    bird.keyframe_insert("location", frame=100)
    ops.add_look(target="Bird", first=30, last=100)
    assert api.rebake(actor).met
    frames = range(30, 101, 5)
    assert gaze(hero, bird, frames) > np.cos(np.radians(2))
    assert np.abs(points(hero, FEET) - feet).max() < 1e-4


def test_a_look_behind_stops_at_the_shoulder_and_is_not_met(actor, hero):
    api.add_look(actor, add_object("Door", None, (0.2, 3, 1.6)), 20)
    report = walk(actor)
    assert not report.met
    assert 'Cue 1, look at "Door"' in report.warnings[0]
    head = matrices(hero, ["head"])[:, 0, :3, :3] * 100
    assert np.abs(np.diff(head, axis=0)).max() < 0.3  # no snap from one shoulder to the other


@pytest.mark.parametrize("height", [0.15, 0.8, 1.7])
def test_a_cup_is_taken_and_carried_upright_with_no_slip(actor, hero, height):
    pause_at_a_table(actor)
    cup = box("Cup", (-0.15, -1.45, height), np.array([0.06, 0.06, 0.1]))
    api.add_reach(actor, cup, 105, carry=True)
    report = api.follow_route(actor, **STILL)
    assert report.met
    assert np.linalg.norm(palm(actor, [105])[0] - (-0.15, -1.45, height)) < 0.01
    frames = range(105, report.frames, 4)
    carried = track(cup, frames)
    grip = np.linalg.inv(matrices(hero, ["hand_r"], frames)[:, 0]) @ carried
    assert np.ptp(grip[:, :3, 3], axis=0).max() < 0.01  # of the rig's centimetres
    assert carried[:, 2, 2].min() > 0.999
    assert carried[-1, 0, 3] > 1.5
    assert track(cup, [104])[0, :3, 3] == pytest.approx((-0.15, -1.45, height))
    assert slide(points(hero, FEET)) < 0.005


def test_a_prop_is_put_on_a_table_and_keeps_its_own_animation(actor, hero, tmp_path):
    cup = box("Cup", (-0.35, -1, 1.0), np.array([0.06, 0.06, 0.1]))
    cup.keyframe_insert("location", frame=1)
    cup.location.y = -2.2
    cup.keyframe_insert("location", frame=20)
    own = keys_of(cup.animation_data.action)
    box("Table", (-0.8, -5, 0.4), np.array([0.9, 3, 0.8]))
    api.add_reach(actor, cup, 50, 105, carry=True)
    assert not walk(actor, 7, seconds=5.5).notices
    for _ in range(2):
        shown = track(cup, [1, 20, 49, 105, 106, 160])[:, :3, 3]
        assert shown[:3, 1] == pytest.approx([-1, -2.2, -2.2])
        assert shown[3:, 2] == pytest.approx(0.85, abs=0.01)
        assert np.ptp(shown[3:], axis=0).max() < 1e-4
        assert keys_of(cup.animation_data.action) == own
        name = actor.name
        bpy.context.scene.frame_set(80)
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        actor, cup = bpy.data.objects[name], bpy.data.objects["Cup"]
        assert api.rebake(actor).met

    api.clear_cues(actor)
    api.rebake(actor)
    assert not cup.constraints
    assert "Cup Carry" not in bpy.data.objects


def test_each_take_has_its_own_carry_and_an_extension_keeps_it(actor):
    cup = add_object("Cup", None, (-0.3, -1.9, 1.0))
    plain = walk(actor, 4) and actor.animation_data.action
    api.add_reach(actor, cup, 40, carry=True)
    first = walk(actor, 4, seconds=3.2)
    carrying = actor.animation_data.action
    assert api.redo_range(actor, 55, 90).met
    whole = walk(actor, 7, extend=True)
    assert whole.met
    held = track(cup, range(first.frames - 10, whole.frames))[:, :3, 3]
    assert np.abs(np.diff(held, 2, axis=0)).max() < 0.02
    for take, y in (plain, -1.9), (carrying, -7.3):
        ops.show_take(name=take.name)
        assert track(cup, [whole.frames])[0, 1, 3] == pytest.approx(y, abs=0.25)


def test_a_thing_out_of_reach_says_when_it_is_near_and_stays_put(actor):
    cup = add_object("Cup", None, (-0.4, -4, 1))
    api.add_reach(actor, cup, 15, carry=True)
    report = walk(actor)
    assert not report.met
    assert "is near it on frames" in report.warnings[0]
    assert track(cup, [100])[0, :3, 3] == pytest.approx((-0.4, -4, 1))


def test_rigify_reaches_and_looks(actor):
    api.set_character(actor, add_rigify())
    pause_at_a_table(actor)
    api.add_reach(actor, add_object("Key", None, (0.2, -1.5, 0.5)), 100, 110, hand="LEFT")
    api.add_look(actor, add_object("Lamp", None, (-2, -3, 2)), 30, 60)
    assert api.follow_route(actor, **STILL).met
    assert np.linalg.norm(palm(actor, [100, 110], 0) - (0.2, -1.5, 0.5), axis=1).max() < 0.02


@pytest.mark.parametrize(("part", "side"), [("RIGHT_ARM", "r"), ("LEFT_ARM", "l")])
def test_a_wave_plays_on_the_arm_asked_for_while_the_legs_walk_on(actor, hero, part, side):
    other = "l" if side == "r" else "r"
    walk(actor, 12)
    still = points(hero, [*FEET, f"hand_{other}", "head"])
    api.add_gesture(actor, "wave", 30, 240, part)
    assert api.rebake(actor).met
    hand, head = points(hero, [f"hand_{side}", "head"])[..., 2].T
    assert (hand > head - 0.15)[30:240].mean() > 0.3
    assert (hand < head - 0.5)[[*range(5), -1]].all()
    assert np.abs(np.diff(hand, 2)).max() < 0.03
    assert np.abs(points(hero, [*FEET, f"hand_{other}", "head"]) - still).max() < 1e-4


def test_feet_land_on_their_marks(actor, hero):
    marks = [("LEFT", (0.3, -3.3)), ("RIGHT", (-0.1, -6)), ("LEFT", (0.1, -6.6))]
    for foot, place in marks:
        api.add_step(actor, add_object("Stone", None, (*place, 0)), foot)
    assert walk(actor, 11).met
    for foot, place in marks:
        ball = points(hero, [f"ball_{foot[0].lower()}"])[:, 0]
        assert (np.linalg.norm(ball[:, :2] - place, axis=1) < 0.01).sum() > 6
    assert slide(points(hero, FEET)) < 0.005

    api.add_step(actor, add_object("Far", None, (3, -5, 0)))
    assert "passes" in api.rebake(actor).warnings[0]


def test_a_pinned_footprint_holds_the_walk_until_it_is_dragged(actor):
    falls = walk(actor, 8).footfalls
    before = heads(actor)
    ops.pin_footprint(frame=falls[1][2] + 1)
    pin = bpy.data.objects["Right Step"]
    assert api.rebake(actor).met
    assert np.abs(heads(actor) - before).max() < 0.01
    pin.location.y -= 0.2
    report = api.rebake(actor)
    assert report.met
    assert report.footfalls == falls
    assert 0.15 < np.abs(heads(actor) - before).max() < 0.3


def blocked(actor, character, frames):
    """An action with keys on these frames alone: a walk's poses, with an arm raised in one."""
    walk(actor, 5, seconds=4, seed=5)
    poses = {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        poses[frame] = [bone.matrix_basis.copy() for bone in character.pose.bones]
    character.animation_data.action = None
    for frame, pose in poses.items():
        for bone, matrix in zip(character.pose.bones, pose, strict=True):
            bone.matrix_basis = matrix
            if frame == frames[1] and bone.name == "upperarm_l":
                bone.rotation_quaternion = 0.8, 0.6, 0, 0
            bone.keyframe_insert("location", frame=frame)
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    return character.animation_data.action


@pytest.mark.parametrize("frames", [(1, 31, 61, 91), (1, 100, 121)])
def test_a_blocked_shot_becomes_a_walk_through_its_poses(actor, hero, frames):
    action = blocked(actor, hero, frames)
    names, keys = hero.pose.bones.keys()[1:], keys_of(action)
    wanted = points(hero, names, frames)
    ops.add_poses()
    report = api.follow_route(actor)
    assert report.met
    assert report.frames == frames[-1]
    assert np.abs(points(hero, names, frames) - wanted).max() < 0.005
    assert sum(map(len, report.footfalls)) >= 4
    assert slide(points(hero, FEET)) < 0.015
    assert keys_of(action) == keys


def test_a_wander_passes_through_a_pose_and_goes_on(actor, hero):
    action = blocked(actor, hero, (1, 61))
    wanted = points(hero, ["hand_l", *FEET], [61])
    api.add_pose(actor, action, 61)
    report = api.random_walk(actor, seconds=5)
    assert report.met
    assert report.frames == 151
    assert np.abs(points(hero, ["hand_l", *FEET], [61]) - wanted).max() < 0.005
    assert np.linalg.norm(np.diff(points(hero, ["pelvis"], [100, 150]), axis=0)) > 1


def test_poses_too_far_apart_for_their_time_are_not_met(actor, hero):
    action = blocked(actor, hero, (1, 121))
    for curve in curves_of(action):
        curve.keyframe_points[1].co.x = 11
    api.add_pose(actor, action, 1)
    api.add_pose(actor, action, 11)
    report = api.follow_route(actor)
    assert not report.met
    assert any("Cue 2" in text and "more frames" in text for text in report.warnings)
    assert report.foot_slide < 0.02


def test_cues_that_cannot_be_followed_are_refused_and_change_nothing(actor):
    cup, door = add_object("Cup"), add_object("Door")
    add_object("Mark", None, (0, -4, 0))

    def refused(words):
        before = state()
        with pytest.raises(api.RequestError, match=words):
            api.reach_target(actor, bpy.data.objects["Mark"])
        assert state() == before
        api.clear_cues(actor)

    api.add_look(actor, cup, 10, 40)
    api.add_look(actor, door, 30, 60)
    refused('"Cup", and cue 2, look at "Door", both need the head on frame 30')
    api.add_reach(actor, cup, 10, carry=True)
    api.add_reach(actor, door, 50, carry=True)
    refused("both need the right hand")
    api.add_gesture(actor, "juggle", 10)
    refused('Cue 1, gesture "juggle": no clip')
    api.add_reach(actor, cup, 10)
    bpy.data.objects.remove(cup)
    refused("Cue 1, reach, has no object")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"first": 20, "last": 10}, "end it later"),
        ({"first": 2.5}, "whole frame"),
        ({"first": 5, "hand": "both"}, "LEFT, RIGHT"),
    ],
)
def test_a_wrong_cue_is_refused_when_it_is_added(actor, arguments, words):
    with pytest.raises(api.RequestError, match=words):
        api.add_reach(actor, add_object("Cup"), **arguments)
    assert not cue_properties.of(actor).cues


def test_a_cue_after_the_end_or_on_a_busy_arm_is_not_met(actor):
    api.add_look(actor, add_object("Door", None, (0, -20, 1)), 900)
    api.add_reach(actor, add_object("Rail", None, (-0.35, -2.1, 1)), 45)
    api.add_gesture(actor, "wave", 20, 70)
    assert codes(walk(actor)) >= {"cue_outside", "busy_arm"}


def test_cues_of_a_newer_release_are_refused(actor):
    api.add_look(actor, add_object("Door"), 1)
    actor.motion_graphs_cues.version += 1
    with pytest.raises(api.MotionGraphsError, match="newer"):
        walk(actor)


@pytest.fixture
def cup(actor):
    """One that has been carried off."""
    pause_at_a_table(actor)
    cup = box("Cup", (-0.15, -1.45, 0.9), np.array([0.06, 0.06, 0.1]))
    api.add_reach(actor, cup, 105, carry=True)
    assert api.follow_route(actor, **STILL).met
    return cup


@pytest.mark.parametrize("carried", [False, True])
def test_a_duplicate_of_a_carried_prop_goes_its_own_way(actor, cup, carried):
    twin = cup.copy()
    bpy.context.scene.collection.objects.link(twin)
    twin.location.x = 0.2
    if carried:
        api.add_reach(actor, twin, 120, hand="LEFT", carry=True)
    report = api.rebake(actor)
    assert report.met
    end = [report.frames]
    assert track(cup, end)[0, :3, 3] == pytest.approx(palm(actor, end)[0], abs=0.01)
    place = palm(actor, end, 0)[0] if carried else (0.2, -1.45, 0.9)
    assert track(twin, end)[0, :3, 3] == pytest.approx(place, abs=0.01)
    api.clear_cues(actor)
    api.rebake(actor)
    assert not [own for own in bpy.data.objects if "Carry" in own.name or own.constraints]


def test_a_prop_that_does_not_go_with_the_hand_is_not_met(actor, cup):
    cup.constraints[0].enabled = False
    report = api.rebake(actor)
    assert not report.met
    assert "from the hand: enable" in report.warnings[0]
    cup.constraints[0].enabled = True
    bpy.context.view_layer.objects.active = cup
    bpy.ops.rigidbody.object_add(type="ACTIVE")
    report = api.rebake(actor)
    assert not report.met
    assert "tick Animated" in report.warnings[0]
    cup.rigid_body.kinematic = True
    assert api.rebake(actor).met


def test_a_look_follows_the_child_of_a_carried_prop(actor, hero):
    pause_at_a_table(actor)
    grip, tip = (
        add_object("Grip", None, (-0.15, -1.45, 0.9)),
        add_object("Tip", None, (0, -0.5, 0.3)),
    )
    tip.parent = grip
    api.add_reach(actor, grip, 105, carry=True)
    api.add_look(actor, tip, 170, 190)
    assert api.follow_route(actor, **STILL).met
    assert gaze(hero, tip, [180]) > np.cos(np.radians(2))


def test_a_second_hand_on_a_carried_prop_is_refused(actor, cup):
    api.add_reach(actor, cup, 110, 130, hand="LEFT")
    with pytest.raises(api.RequestError, match="only one hand can carry"):
        api.rebake(actor)


def test_a_reach_through_a_table_is_not_met(actor):
    pause_at_a_table(actor)
    api.add_reach(actor, add_object("Coin", None, (-0.1, -1.45, 0.05)), 105)
    assert api.follow_route(actor, **STILL).met
    box("Table", (0, -1.7, 0.72), np.array([1.2, 0.9, 0.06]))
    report = api.rebake(actor)
    assert not report.met
    assert "bends through the furniture" in report.warnings[0]


def test_the_head_does_not_snap_after_a_target_that_jumps(actor, hero):
    camera = add_object("Camera", None, (-4, -6, 1.6))
    camera.keyframe_insert("location", frame=60)
    camera.location.x = 4
    camera.keyframe_insert("location", frame=61)
    api.add_look(actor, camera, 30, 90)
    assert "faster than a head turns" in walk(actor).warnings[0]
    head = matrices(hero, ["head"])[:, 0, :3, :3] * 100
    assert np.abs(np.diff(head, axis=0)).max() < 0.3


@pytest.mark.parametrize(("height", "way"), [(0.3, "above"), (-0.3, "below")])
def test_a_step_on_a_mark_off_the_floor_is_not_met(actor, height, way):
    api.add_step(actor, add_object("Stone", None, (0.1, -3, height)))
    report = walk(actor)
    assert not report.met
    assert f"m {way} where the foot lands" in report.warnings[0]


@pytest.mark.parametrize(("across", "met"), [(0.15, True), (0.45, False)])
def test_steps_across_the_line_are_met_unless_the_legs_cross(actor, hero, across, met):
    for foot, place in (
        ("LEFT", (-across, -3.3)),
        ("RIGHT", (across, -4)),
        ("LEFT", (-across, -4.7)),
    ):
        api.add_step(actor, add_object("Stone", None, (*place, 0)), foot)
    report = walk(actor, 8)
    left, right = (
        np.linspace(*points(hero, [f"calf_{side}", f"foot_{side}"]).swapaxes(0, 1), 17)
        for side in "lr"
    )
    assert (np.linalg.norm(left[:, None] - right, axis=-1).min() > 0.045) == report.met == met
    assert met or "one leg pass through the other" in report.warnings[0]


def test_a_mark_anywhere_in_a_stride_is_landed_on(actor, hero):
    stone = add_object("Stone")
    api.add_step(actor, stone)
    for y in np.linspace(-1.8, -3, 7):
        stone.location = -0.1, y, 0
        assert walk(actor).met
        ball = points(hero, ["ball_l"])[:, 0, :2]
        assert np.linalg.norm(ball - (-0.1, y), axis=1).min() < 0.01


def test_a_character_with_a_wide_stance_lands_on_its_mark(actor):
    wide = add_character()
    bpy.context.view_layer.objects.active = wide
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "lr":
        thigh = wide.data.edit_bones[f"thigh_{side}"]
        leg, out = [thigh, *thigh.children_recursive], 3.5 * thigh.head.x
        for bone, head, tail in [(bone, bone.head.x, bone.tail.x) for bone in leg]:
            bone.head.x, bone.tail.x = head + out, tail + out
    bpy.ops.object.mode_set(mode="OBJECT")
    api.set_character(actor, wide)
    api.add_step(actor, add_object("Stone", None, (0.3, -4, 0)))
    assert walk(actor, 8).met
    assert np.linalg.norm(points(wide, ["ball_l"])[:, 0, :2] - (0.3, -4), axis=1).min() < 0.01


@pytest.mark.parametrize("later", [0, 5])
def test_both_hands_reach_at_once(actor, hero, later):
    pause_at_a_table(actor)
    places = (0.2, -1.45, 0.9), (-0.1, -1.6, 0.8)
    api.add_reach(actor, add_object("Cup", None, places[1]), 105)
    api.add_reach(actor, add_object("Jug", None, places[0]), 105 + later, hand="LEFT")
    assert api.follow_route(actor, **STILL).met
    assert palm(actor, [105])[0] == pytest.approx(places[1], abs=0.02)
    assert palm(actor, [105 + later], 0)[0] == pytest.approx(places[0], abs=0.02)


@pytest.mark.parametrize("frame", [130, 185], ids=["standing", "walking"])
def test_a_prop_goes_from_hand_to_hand(actor, hero, frame):
    pause_at_a_table(actor)
    cup = box("Cup", (-0.15, -1.45, 0.9), np.array([0.06, 0.06, 0.1]))
    api.add_reach(actor, cup, 90, frame, carry=True)
    api.add_reach(actor, cup, frame + 1, hand="LEFT", carry=True)
    report = api.follow_route(actor, **STILL)
    assert not report.notices
    way = track(cup, range(frame - 5, frame + 6))[:, :3, 3]
    assert way[:, 2].min() > 0.8
    assert np.abs(np.diff(way, 2, axis=0)).max() < 0.01
    end = [report.frames]
    assert track(cup, end)[0, :3, 3] == pytest.approx(palm(actor, end, 0)[0], abs=0.02)


def test_a_prop_is_put_on_the_floor_and_taken_up_again(actor, hero):
    api.add_waypoint(actor, add_object("Mark", None, (0, -1, 0)), seconds=2.5, wait=6, face=True)
    cup = box("Cup", (-0.15, -1.45, 0.9), np.array([0.06, 0.06, 0.1]))
    api.add_reach(actor, cup, 90, 150, carry=True)
    api.add_reach(actor, cup, 200, carry=True)
    assert not api.follow_route(actor, **STILL).notices
    down, up = track(cup, [170, 250])[:, 2, 3]
    assert down == pytest.approx(0.05, abs=0.005)
    assert up > 0.7


@pytest.mark.parametrize("height", [0.8, 0.85])
def test_a_prop_stands_on_the_table_where_its_spot_is(actor, height):
    pause_at_a_table(actor)
    box("Table", (0, -1.8, 0.78), np.array([1.2, 0.9, 0.04]))
    cup = box("Cup", (-0.3, -1.45, 0.85), np.array([0.06, 0.06, 0.1]))
    api.add_reach(actor, cup, 90, 125, carry=True)
    api.add_reach(actor, add_object("Spot", None, (0, -1.5, height)), 125)
    assert api.follow_route(actor, **STILL).met
    assert track(cup, [140])[0, :3, 3] == pytest.approx((0, -1.5, 0.85), abs=0.005)


def test_a_reach_through_a_door_is_met_only_if_it_is_open_by_then(actor):
    pause_at_a_table(actor)
    api.add_reach(actor, add_object("Jar", None, (-0.1, -1.55, 1.2)), 105)
    door = box("Door", (0, -1.35, 1.3), np.array([1, 0.02, 0.8]))
    report = api.follow_route(actor, **STILL)
    assert not report.met
    assert 'has the arm through "Door" on frame 105' in report.warnings[0]
    door.keyframe_insert("location", frame=1)
    door.location.z = 3
    door.keyframe_insert("location", frame=50)
    bpy.context.scene.frame_set(1)
    assert not api.rebake(actor).notices


@pytest.mark.parametrize(("height", "met"), [(1.0, True), (0.88, False)])
def test_a_hand_may_lie_on_a_counter_but_not_go_through_it(actor, hero, height, met):
    pause_at_a_table(actor)
    box("Counter", (0, -1.6, 0.98), np.array([1.2, 0.8, 0.04]))
    api.add_reach(actor, add_object("Key", None, (-0.1, -1.5, height)), 105)
    assert api.follow_route(actor, **STILL).met == met


def test_one_missed_reach_does_not_hide_a_prop_that_stays_behind(actor, cup):
    cup.constraints[0].enabled = False
    api.add_reach(actor, add_object("Moon", None, (0, 0, 9)), 30, hand="LEFT")
    assert any("from the hand: enable" in text for text in api.rebake(actor).warnings)


def test_a_prop_that_leaves_the_hand_for_a_moment_is_not_met(actor, cup):
    for frame, influence in (170, 1), (172, 0), (174, 1):
        cup.constraints[0].influence = influence
        cup.constraints[0].keyframe_insert("influence", frame=frame)
    assert "from the hand" in api.rebake(actor).warnings[0]


@pytest.mark.parametrize(("last", "met"), [(130, True), (180, False)])
def test_a_rigid_body_may_be_keyed_to_fall_once_its_carry_ends(actor, cup, last, met):
    api.clear_cues(actor)
    api.add_reach(actor, cup, 105, last, carry=True)
    bpy.context.view_layer.objects.active = cup
    bpy.ops.rigidbody.object_add(type="ACTIVE")
    for frame, animated in (1, True), (131, False):
        cup.rigid_body.kinematic = animated
        cup.rigid_body.keyframe_insert("kinematic", frame=frame)
    for playhead in 1, 150:
        bpy.context.scene.frame_set(playhead)
        assert api.rebake(actor).met == met


def test_a_rigid_body_under_a_carried_empty_is_not_met(actor):
    pause_at_a_table(actor)
    grip = add_object("Grip", None, (-0.15, -1.45, 0.9))
    bpy.context.view_layer.objects.active = cup = box("Cup", (0, 0, 0), np.full(3, 0.1))
    cup.parent = grip
    bpy.ops.rigidbody.object_add(type="ACTIVE")
    api.add_reach(actor, grip, 105, carry=True)
    assert 'settings of "Cup"' in api.follow_route(actor, **STILL).warnings[0]


def test_a_look_follows_what_is_constrained_to_a_carried_prop(actor, hero):
    pause_at_a_table(actor)
    cup, steam = add_object("Cup", None, (-0.15, -1.45, 0.9)), add_object("Steam")
    steam.constraints.new("COPY_LOCATION").target = cup
    api.add_reach(actor, cup, 105, carry=True)
    api.add_look(actor, steam, 170, 190)
    assert api.follow_route(actor, **STILL).met
    assert gaze(hero, steam, [180]) > np.cos(np.radians(5))


def test_a_reach_for_what_the_character_wears_is_not_met_if_that_moves_away(actor, hero):
    pause_at_a_table(actor)
    api.follow_route(actor, **STILL)
    hat = add_object("Hat")
    hat.parent, hat.parent_type, hat.parent_bone = hero, "BONE", "head"
    api.add_reach(actor, hat, 105)
    report = api.rebake(actor)
    assert np.linalg.norm(track(hat, [105])[0, :3, 3] - palm(actor, [105])[0]) > 0.03
    assert not report.met
    assert any("moves with the character" in text for text in report.warnings)


@pytest.mark.parametrize(("last", "met"), [(None, True), (107, False)])
def test_the_head_takes_its_time_from_one_side_to_the_other(actor, hero, last, met):
    pause_at_a_table(actor)
    api.add_look(actor, add_object("Left", None, (4, -1, 1.6)), 80, last)
    api.add_look(actor, add_object("Right", None, (-4, -1, 1.6)), 115, 130)
    report = api.follow_route(actor, **STILL)
    assert report.met == met
    assert met or "the next look comes too soon" in report.warnings[0]
    faces = matrices(hero, ["head"])[:, 0, :3, :3] * 100
    assert np.linalg.norm(np.diff(faces, axis=0), axis=1).max() * 30 < np.radians(560)
