"""Takes on a ground mesh, as Blender plays them."""

import re

import bpy
import numpy as np
import pytest

from benchmarks import set_pieces as pieces
from motion_graphs import api
from motion_graphs.blender.bake import make_request
from motion_graphs.blender.data import shot_properties, storage
from tests.blender.helpers import add_curve, add_object, heads, ops, state

LINE = [(0, 0), (14, 0)]


def feet_of(armature, frames=None):
    legs = storage.load_library(armature).body.legs
    return heads(armature, frames)[:, [[leg.ankle, leg.toe] for leg in legs]]


def assert_stands_on(armature, heights, frames=None):
    feet = feet_of(armature, frames)
    gaps = pieces.sole_gaps(heights, feet, storage.load_graph(armature).floor).min(axis=2)
    still = np.abs(np.diff(feet @ [1, 1j, 0], axis=0)).min(axis=2) < 0.001
    assert gaps.min() > -0.02
    assert np.abs(gaps[1:-1][still[1:] & still[:-1]]).max() < 0.02
    assert still.any(axis=1).mean() > 0.9


def worst_jolt(armature, frames=None):
    return np.linalg.norm(np.diff(heads(armature, frames), 2, axis=0), axis=-1).max()


def level(height):
    return lambda places: np.full(places.shape, height)


def join(*objects):
    with bpy.context.temp_override(active_object=objects[0], selected_editable_objects=objects):
        bpy.ops.object.join()
    return objects[0]


@pytest.mark.parametrize("heights", [pieces.ramp, pieces.rolling, pieces.steps])
def test_feet_land_on_the_ground_and_swing_clear_of_it(armature, heights):
    curve = add_curve(LINE)
    api.follow_path(armature, curve)
    jolt = worst_jolt(armature)
    report = api.follow_path(armature, curve, ground=pieces.add_ground(heights))
    assert_stands_on(armature, heights)
    assert report.warnings == ()
    assert report.foot_slide < 0.015
    assert worst_jolt(armature) < 2.5 * jolt
    assert max(report.path_error[1], report.miss) < 0.05


@pytest.mark.parametrize("goal", ["path", "target", "timed"])
def test_stairs_are_taken_one_at_a_time(armature, goal):
    ground, armature.rotation_euler.z = pieces.add_ground(pieces.steps), np.pi / 2
    if goal == "target":
        report = api.reach_target(armature, add_object("Top", location=(7, 0, 0)), ground=ground)
    else:
        line, seconds = add_curve([(0, 0), (7, 0)]), 9 * (goal == "timed")
        report = api.follow_path(armature, line, ground=ground, seconds=seconds)
    assert report.met
    balls = feet_of(armature)[:, :, 1] @ [1, 1j, 0]
    landings = [balls[frames, side] for side, frames in enumerate(map(list, report.footfalls))]
    assert len(set(pieces.steps(np.concatenate(landings)))) >= pieces.STEPS


def test_what_is_parented_to_the_ground_is_ground_unless_it_is_an_obstacle(armature):
    floor, kerb = pieces.add_ground(level(0.0)), pieces.add_box((2 - 3j, 9 + 3j), 0, 0.15)
    props = pieces.add_obstacles([(4 - 3j, 9 + 3j)], high=0.2)
    kerb.parent = props.objects[0].parent = floor
    api.follow_path(armature, add_curve([(0, 0), (6, 0)]), ground=floor, obstacles=props)
    assert_stands_on(armature, lambda places: 0.15 * (places.real > 2))


def test_a_target_is_reached_round_a_mound_and_by_the_stairs_of_a_landing(actor):
    mound = pieces.add_ground(lambda places: 1.2 * np.maximum(1.2 - np.abs(places - 4), 0))
    actor.rotation_euler.z = np.pi / 2
    report = api.reach_target(actor, add_object("Far", location=(8, 0, 0)), ground=mound)
    assert (report.warnings, heads(actor)[:, 0, 2].max() < 1.05) == ((), True)

    flight = [pieces.add_box((2 + 1j, 4 + (3 - 0.3 * n) * 1j), 0, 0.15 * (n + 1)) for n in range(6)]
    floor, landing = (
        pieces.add_box((-2 - 3j, 8 + 6j), -1, 0),
        pieces.add_box((2 - 1j, 4 + 1j), 0, 0.9),
    )
    ground = join(floor, landing, *flight)
    report = api.reach_target(actor, add_object("Top", location=(3, 0, 0)), ground=ground)
    assert (report.warnings, heads(actor)[-1, 0, 2] > 1.7) == ((), True)


def test_level_ground_changes_nothing_but_the_height(armature):
    curve = add_curve([(0, 0), (5, 1)])
    api.follow_path(armature, curve)
    flat = heads(armature)
    api.follow_path(armature, curve, ground=pieces.add_ground(level(-3.0)))
    assert heads(armature) + np.array([0, 0, 3]) == pytest.approx(flat, abs=0.004)


def test_a_planted_foot_tilts_with_the_slope_and_the_body_leans_into_it(armature):
    curve = add_curve([(2.5, 0), (5.5, 0)])

    def pitches(**options):
        api.follow_path(armature, curve, **options)
        feet, joints = feet_of(armature), heads(armature)
        still = (np.abs(np.diff(feet, axis=0)) < 0.001).all(axis=(2, 3))
        foot = (feet[1:, :, 1] - feet[1:, :, 0])[still]
        back = joints[:, joints[0, :, 2].argmax()] - joints[:, 0]
        return np.degrees([np.median(np.arctan2(v[:, 2], v[:, 0])) for v in (foot, back)])

    foot, back = pitches(ground=pieces.add_ground(pieces.ramp)) - pitches()
    assert foot == pytest.approx(15, abs=1.5)
    assert -9 < back < -3


def test_on_steps_a_planted_foot_is_on_one_tread(armature):
    api.follow_path(armature, add_curve(LINE), ground=pieces.add_ground(pieces.steps))
    feet = feet_of(armature)
    flat = (np.abs(np.diff(feet, axis=0)) < 0.001).all(axis=(2, 3))
    ankle, ball = (feet[1:][flat] @ [1, 1j, 0]).T
    assert len(set(pieces.steps(ankle))) > 4
    assert (pieces.steps(ankle) == pieces.steps(ball)).all()
    assert (pieces.steps(ball + 0.07) <= pieces.steps(ball)).all()
    assert (pieces.steps(ankle - 0.05) <= pieces.steps(ankle)).all()


@pytest.mark.parametrize(("height", "storey"), [(0.3, 0.0), (2.0, 2.8), (9.0, 2.8)])
def test_it_starts_on_the_nearest_storey_and_stays_there(armature, height, storey):
    ground = join(pieces.add_ground(level(0.0)), pieces.add_box((-1 - 2j, 6 + 2j), 2.5, 2.8))
    curve = add_curve([(0, 0), (4, 0)])
    curve.location.z = height
    api.follow_path(armature, curve, ground=ground)
    assert_stands_on(armature, level(storey))


def test_it_climbs_a_spiral_over_its_own_track(armature):
    angles, radii = np.linspace(-0.5, 9, 200), np.array([3.5, 1.5])
    places = np.outer(np.exp(1j * angles), radii)
    rises = np.outer(0.4 * angles, [1, 1])
    ground = pieces.add_sheet("Spiral", np.stack([places.real, places.imag, rises], axis=-1))
    track = 2.5 * np.exp(1j * np.linspace(0, 8, 60))
    api.follow_path(armature, add_curve(np.c_[track.real, track.imag]), ground=ground)
    hips = heads(armature)[:, 0]
    above = hips[:, 2] - 0.4 * np.unwrap(np.angle(hips @ [1, 1j, 0]))
    assert above.min() > 0.75
    assert above.max() < 1.05


@pytest.mark.parametrize(
    ("heights", "warning"),
    [
        (lambda places: pieces.ramp(places, 30), r"slopes by 30° at \(2.\d, -?0.0\)"),
        (lambda places: 0.3 * (places.real > 3), r"step of 30 cm at \(3.0, -?0.0\)"),
    ],
)
def test_steeper_ground_is_reported_with_its_place(armature, heights, warning):
    ground = pieces.add_ground(heights)
    report = api.follow_path(armature, add_curve([(0, 0), (5, 0)]), ground=ground)
    assert re.search(warning, report.warnings[0])


def test_a_wall_in_the_ground_is_reported(armature):
    ground = join(pieces.add_ground(level(0.0)), pieces.add_box((3 - 2j, 3.2 + 2j)))
    report = api.follow_path(armature, add_curve([(0, 0), (5, 0)]), ground=ground)
    assert "has a wall at (3.0, 0.0)" in report.warnings[0]
    assert not report.met


def test_refusals_say_where_and_change_nothing(armature):
    ground = pieces.add_ground(lambda places: -2.0 * (places.real > 9))
    off, away = add_curve([(0, 0), (0, 6)]), add_curve([(-5, 0), (3, 0)])
    cliff, mark = add_curve([(6, 0), (12, 0)]), add_object("Mark", location=(0, -8, 0))
    before = state()
    for bake, guide, on, message in (
        (api.follow_path, off, ground, r'leaves the ground "Ground" at \(0.0, 3.0\)'),
        (api.follow_path, away, ground, r"begins at \(-5.0, 0.0\)"),
        (api.follow_path, cliff, ground, r"at \(9.0, 0.0\), at a drop of 2.0 m"),
        (api.reach_target, mark, ground, r'"Mark", at \(0.0, -8.0\), is off the ground'),
        (api.follow_path, off, mark, '"Mark" has no faces'),
        (api.follow_path, off, "Ground", "ground must be of type Object"),
    ):
        with pytest.raises(api.RequestError, match=message):
            bake(armature, guide, ground=on)
    assert state() == before


def test_a_wander_keeps_to_the_ground_and_a_target_is_reached_round_a_pit(actor):
    platform = pieces.add_box((-3 - 3j, 3 + 3j), -1, 0.5)
    api.random_walk(actor, seconds=12, ground=platform)
    assert np.abs(heads(actor)[:, 0, :2]).max() < 3
    assert_stands_on(actor, level(0.5))

    arms = [(-1 - 1j, 5 + 1j), (3 - 6j, 5 - 1j)]
    corner = join(*(pieces.add_box(arm, -1, 0) for arm in arms))
    report = api.reach_target(actor, add_object("Mark", location=(4, -5, 0)), ground=corner)
    assert report.miss < 0.03
    assert pieces.distance_to(arms, heads(actor)[:, 0] @ [1, 1j, 0]).max() == 0


def test_a_moved_scaled_and_hidden_ground_counts_with_its_modifiers(armature):
    bpy.context.scene.unit_settings.scale_length = 0.5
    ground = pieces.add_box((-1 - 2j, 1 + 2j), -1, 0.5)
    ground.modifiers.new("Longer", "ARRAY").count = 4
    ground.location.z, ground.scale, ground.hide_viewport = 1, (1, -1, 2), True
    ops.follow_path(curve=add_curve([(0, 0), (5, 0)]).name, ground=ground.name)
    assert_stands_on(armature, level(2.0))


def test_a_rebake_follows_an_edit_to_the_ground(armature):
    ground = pieces.add_ground(pieces.ramp)
    api.follow_path(armature, add_curve([(0, 0), (5, 0)]), ground=ground)
    take = armature.animation_data.action
    shot = shot_properties.read(shot_properties.of_take(take))
    assert make_request.layout_digest(armature, shot) == take.motion_graphs.layout
    for vertex in ground.data.vertices:
        vertex.co.z *= -1
    ground.data.update()
    assert make_request.layout_digest(armature, shot) != take.motion_graphs.layout
    api.rebake(armature)
    assert_stands_on(armature, lambda places: -pieces.ramp(places))


@pytest.mark.parametrize(
    ("heights", "seam"), [(pieces.ramp, 4), (pieces.steps, 3.7), (pieces.steps, 4)]
)
def test_continuing_and_redoing_meet_what_is_kept_on_the_ground(actor, heights, seam):
    ground = pieces.add_ground(heights)
    api.follow_path(actor, add_curve(LINE), ground=ground)
    jolt = worst_jolt(actor)
    api.follow_path(actor, add_curve([(0, 0), (seam, 0)]), ground=ground)
    kept = heads(actor)
    api.reach_target(actor, add_object("Mark", location=(10, 0, 0)), ground=ground, extend=True)
    assert heads(actor)[: len(kept)] == pytest.approx(kept, abs=1e-4)
    assert_stands_on(actor, heights)
    assert worst_jolt(actor) < 1.6 * jolt

    whole = heads(actor)
    api.redo_range(actor, 75, 150)
    assert heads(actor)[150:] == pytest.approx(whole[150:], abs=1e-4)
    assert_stands_on(actor, heights)
    assert worst_jolt(actor) < 1.6 * jolt


def test_a_route_ends_in_an_action_that_was_made_on_a_level_floor(actor):
    ground, wave = pieces.add_ground(pieces.ramp), bpy.data.actions["wave"]
    actor.rotation_euler.z = np.pi / 2
    api.add_waypoint(actor, add_object("Halt", location=(3, 0, 0)), wait=1)
    api.add_waypoint(actor, add_object("Top", location=(5, 1, 0)))
    api.follow_route(actor, ground=ground, into_action=wave)
    assert_stands_on(actor, pieces.ramp)


def test_a_loop_over_hills_ends_as_it_begins(actor):
    track = 5 + 2.2 * np.exp(2j * np.pi * np.arange(32) / 32)
    curve = add_curve(np.c_[track.real, track.imag], closed=True)
    api.follow_path(actor, curve, loop=True, ground=pieces.add_ground(pieces.rolling))
    assert_stands_on(actor, pieces.rolling)
    joints = heads(actor)
    assert joints[0] == pytest.approx(joints[-1], abs=0.002)


@pytest.mark.parametrize("heights", [pieces.ramp, pieces.steps])
def test_another_character_stands_on_the_ground_too(actor, heights):
    character = add_object("Short", bpy.data.armatures.new("Short"))
    bpy.context.view_layer.objects.active = character
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in actor.data.bones:
        own = character.data.edit_bones.new(bone.name)
        own.head, own.tail = (
            (end.x, end.y, 0.8 * end.z) for end in (bone.head_local, bone.tail_local)
        )
        own.parent = bone.parent and character.data.edit_bones[bone.parent.name]
    bpy.ops.object.mode_set(mode="OBJECT")
    api.set_character(actor, character)
    report = api.follow_path(actor, add_curve(LINE), ground=pieces.add_ground(heights))

    toes = [character.pose.bones[f"toe.{side}"] for side in "LR"]
    places = []
    for frame in range(1, report.frames + 1):
        bpy.context.scene.frame_set(frame)
        places.append([toe.head[:] for toe in toes])
    gaps = pieces.sole_gaps(heights, np.array(places), toes[0].bone.head_local.z)
    still = np.linalg.norm(np.diff(places, axis=0), axis=2) < 0.001
    assert still.any(axis=1).mean() > 0.7
    assert gaps.min() > -0.02
    assert np.abs(gaps[1:][still]).max() < 0.02
