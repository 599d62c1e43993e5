from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest

from benchmarks import set_pieces as pieces
from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import storage
from motion_graphs.blender.data.shot_options import Options
from motion_graphs.blender.features.live import live_panel
from motion_graphs.blender.features.live.steering import LiveControl
from motion_graphs.core.measure import BRUSHING
from tests.blender.helpers import add_object, heads, hips_track, ops, state
from tests.blender.test_ground import assert_stands_on, feet_of


def hare(*keys):
    target = add_object("Hare")
    for frame, x, y in keys:
        target.location = x, y, 0
        target.keyframe_insert("location", frame=frame)
    return target


def test_an_animated_empty_is_chased_to_where_it_stops(actor):
    target = hare((1, 0, -2), (120, 0, -6), (220, 4, -6))
    scene = bpy.context.scene
    scene.frame_end = 330
    scene.frame_set(7)
    ops.chase(target="Hare")
    assert scene.frame_current == 7
    track = hips_track(actor)
    assert len(track) == 330
    assert abs(track[0]) < 0.05
    assert np.abs(track[:120].real).max() < 0.5 < -track[120].imag
    assert abs(track[-1] - (4 - 6j)) < 1.2
    assert takes.read_report(actor.animation_data.action).foot_slide < 0.015
    target.delta_location.x = -2
    api.rebake(actor)
    assert abs(hips_track(actor)[-1] - (2 - 6j)) < 1.2


def test_a_chase_keeps_to_its_tags_and_its_frames(actor):
    api.chase(actor, hare((1, 0, -30)), seconds=4, tags="run", frame_start=50)
    assert actor.animation_data.action.frame_range[:] == (50, 170)
    assert np.abs(np.diff(hips_track(actor)))[-30:].mean() * 30 > 2.2


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"tags": "hop"}, "hop"), ({"frame_start": 900}, "no length")]
)
def test_a_bad_chase_changes_nothing(armature, arguments, cause):
    target = hare((1, 0, -3))
    before = state()
    with pytest.raises(api.RequestError, match=cause):
        api.chase(armature, target, **arguments)
    assert state() == before


def test_what_is_steered_shows_at_once_and_is_kept_as_a_take(actor):
    actor.location, actor.scale = (3, 0, 0), (2, 2, 2)
    bpy.context.scene.frame_set(20)
    control = LiveControl(actor)
    control.advance(60, -1j, 0, "")
    control.advance(90, 1, 0, "run")
    live = complex(*(actor.matrix_world @ actor.pose.bones["hips"].head).xy)
    assert abs(live - control.place) < 0.05
    assert live.real > 9
    report = control.keep()
    assert actor.animation_data.action.frame_range[:] == (20, 169)
    assert abs(hips_track(actor)[-1] - live) < 0.1
    assert report.foot_slide < 0.03
    with pytest.raises(api.RequestError, match="steered live"):
        api.rebake(actor)
    assert api.random_walk(actor, seconds=1, extend=True).frames == 180


def test_a_session_that_is_discarded_leaves_no_trace(actor):
    shown = heads(actor, [5])
    before = state()
    control = LiveControl(actor)
    control.advance(30, 1j, 0, "")
    control.end()
    assert state() == before
    np.testing.assert_allclose(heads(actor, [5]), shown, atol=1e-5)


@pytest.mark.parametrize(("boxes", "goal"), [pieces.DOORWAY, pieces.TRAP, pieces.PILLARS])
def test_a_chase_goes_round_obstacles(actor, boxes, goal):
    target, obstacles = hare((1, goal.real, goal.imag)), pieces.add_obstacles(boxes)
    ops.chase(target=target.name, obstacles=obstacles.name, clearance=0.4, seconds=20)
    track = hips_track(actor)
    assert takes.read_report(actor.animation_data.action).met
    assert pieces.distance_to(boxes, track).min() > 0.3
    assert abs(track[-1] - goal) < 1.2


def test_a_chase_takes_stairs_one_at_a_time(actor):
    ground, actor.rotation_euler.z = pieces.add_ground(pieces.steps), np.pi / 2
    report = api.chase(actor, hare((1, 9, 0)), ground=ground, seconds=13)
    assert report.met
    assert_stands_on(actor, pieces.steps)
    balls = feet_of(actor)[:, :, 1] @ [1, 1j, 0]
    landings = [balls[frames, side] for side, frames in enumerate(map(list, report.footfalls))]
    rises = np.diff(np.sort(pieces.steps(np.concatenate(landings))))
    assert np.median(rises[rises > 0]) == pytest.approx(pieces.RISE)


PEN = [(-2 - 4j, 2 - 3.8j), (-2 - 8j, 2 - 7.8j), (-2 - 8j, -1.8 - 4j), (1.8 - 8j, 2 - 4j)]


@pytest.mark.parametrize("boxes", [PEN, [(-2 - 8j, 2 - 4j)]], ids=["walled off", "inside"])
def test_a_chase_that_is_blocked_stops_short_and_is_not_met(actor, boxes):
    report = api.chase(actor, hare((1, 0, -5.5)), obstacles=pieces.add_obstacles(boxes))
    assert not report.met
    assert "no way to the target at (0.0, -5.5)" in report.warnings[0]
    assert pieces.distance_to(boxes, hips_track(actor)).min() > 0.25


def test_a_chase_does_not_follow_its_target_off_the_ground(actor):
    bpy.ops.mesh.primitive_plane_add(size=8)
    ground = bpy.context.object
    report = api.chase(actor, hare((1, 0, -2), (150, 0, -9)), ground=ground)
    assert not report.met
    assert -3.8 < hips_track(actor).imag.min() < -2.5


@pytest.mark.parametrize("tags", ["", "run"])
def test_steering_at_a_wall_stops_before_it(actor, tags):
    wall = [(-30 - 7.1j, 30 - 7j)]
    control = LiveControl(actor, Options(obstacles=pieces.add_obstacles(wall)))
    control.advance(270, -1j, 0, tags)
    assert control.keep().met
    # Outside the clearance, and too near for another start and stop.
    assert -6.75 < hips_track(actor).imag.min() < -4.8


def test_what_is_steered_shows_on_the_ground_and_is_kept_on_it(actor):
    control = LiveControl(actor, Options(ground=pieces.add_ground(pieces.ramp)))
    control.advance(240, 1, 0, "")
    shown = (actor.matrix_world @ actor.pose.bones["hips"].head).z
    assert control.keep().met
    assert_stands_on(actor, pieces.ramp)
    assert shown > 1.5
    assert shown == pytest.approx(
        heads(actor)[-1, storage.load_library(actor).body.hips, 2], abs=0.15
    )


def test_a_chase_from_inside_an_obstacle_is_refused(armature):
    obstacles = pieces.add_obstacles([(-0.5 - 0.5j, 0.5 + 0.5j)])
    with pytest.raises(api.RequestError, match="starts inside the obstacle"):
        api.chase(armature, hare((1, 0, -5)), obstacles=obstacles)


def test_a_running_chase_walks_through_a_tight_door(actor):
    boxes, goal = pieces.DOORWAY
    target, obstacles = hare((1, goal.real, 3 * goal.imag)), pieces.add_obstacles(boxes)
    assert api.chase(actor, target, obstacles=obstacles, tags="run", seconds=11).met
    track = hips_track(actor)
    assert pieces.distance_to(boxes, track).min() > 0.35 - BRUSHING
    assert np.abs(np.diff(track[track.imag < -6])).max() * 30 > 2.2, "and then runs"


def test_the_panel_bakes_its_chase_on_the_set_that_it_shows(actor, monkeypatch):
    scene, target, obstacles = bpy.context.scene, hare((1, 0, -5)), pieces.add_obstacles([])
    scene.motion_graphs_live.mode, scene.motion_graphs_live.target = "CHASE", target
    scene.motion_graphs_bake.obstacles, scene.motion_graphs_bake.clearance = obstacles, 0.5
    monkeypatch.setattr(live_panel.MOTIONGRAPHS_OT_go_live, "unavailable", lambda _: "")
    layout, button = MagicMock(), SimpleNamespace(bl_rna=ops.chase.get_rna_type())
    layout.operator.return_value = button
    live_panel.MOTIONGRAPHS_PT_live.fill(None, bpy.context, layout)
    assert (button.target, button.obstacles, button.clearance) == ("Hare", obstacles.name, 0.5)
