import bpy
import numpy as np
import pytest

from benchmarks import set_pieces
from benchmarks.chairs import Chair
from motion_graphs import api
from tests.blender.character_helpers import add_character, add_rigify, points, slide
from tests.blender.helpers import add_object, heads, keys_of, ops, state

PARTS = ("thigh", "shin", "foot", "toe")
SAMPLE = [[f"{part}.{side}" for part in PARTS] for side in "LR"]


def legs(character, names=SAMPLE, frames=None):
    return points(character, np.ravel(names).tolist(), frames).reshape(-1, 2, 4, 3)


def check_sits(chair, shown, first, frames, size=1.0):
    off, over, turn = chair.sat_on(shown[first : first + frames + 1])
    assert off.max() < 0.05
    assert over == pytest.approx(0.1 * size, abs=0.025)
    assert turn.max() < 10
    assert chair.clear_of(shown).min() > 0


def test_a_chair_at_a_table_is_sat_on_and_survives_saving_and_moving(actor, tmp_path):
    chair, table = Chair(-4j, -1j, 0.5), (-0.7 - 5.7j, 0.7 - 4.85j)
    room = set_pieces.add_obstacles([table], high=0.75)
    chair.add(room)
    add_object("Door", location=(3, 0, 0))
    ops.add_waypoint(target="Chair", sit=True, wait=1)
    ops.add_waypoint(target="Door")
    report = api.follow_route(actor, obstacles=room)
    assert (report.met, report.warnings) == (True, ())
    shown = legs(actor)
    check_sits(chair, shown, report.arrivals[0].take_frame, 30)
    assert set_pieces.distance_to([table], shown[:, :, 0] @ [1, 1j, 0]).min() > 0.1

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sat.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "sat.blend"))
    actor = next(own for own in bpy.data.objects if own.type == "ARMATURE")
    bpy.data.objects["Chair"].location.x += 0.2
    report = api.rebake(actor)
    check_sits(Chair(0.2 - 4j, -1j, 0.5), legs(actor), report.arrivals[0].take_frame, 30)


@pytest.mark.parametrize("style", ["mixamo", "small unreal", "rigify"])
def test_any_character_sits(actor, style):
    character = add_rigify() if style == "rigify" else add_character(style.split()[-1])
    size = 0.8 if "small" in style else 1.0
    character.scale *= size
    bones = api.set_character(actor, character).bones
    names = [[bones[f"{side}_{part}"] for part in PARTS] for side in ("left", "right")]
    chair = Chair(-2.5j, 1, 0.45)
    api.add_waypoint(actor, chair.add(), sit=True, wait=0.5)
    report = api.follow_route(actor)
    shown = legs(character, names)
    assert report.met
    check_sits(chair, shown, report.arrivals[0].take_frame, 15, size)
    assert slide(shown[:, :, 2:].reshape(-1, 4, 3)) < 0.015


def test_an_empty_is_a_seat_on_the_ground_and_a_continued_take_stands_up(actor):
    ground, chair = set_pieces.add_ground(set_pieces.ramp), Chair(7 + 0j, 1j, 0.45, floor=1.0718)
    seat = add_object("Seat", location=(7, 0, chair.floor + chair.height))
    seat.rotation_euler.z, actor.rotation_euler.z = np.pi, np.pi / 2
    api.add_waypoint(actor, seat, sit=True, wait=1)
    report = api.follow_route(actor, ground=ground)
    assert report.met
    first = report.arrivals[0].take_frame
    report = api.reach_target(actor, add_object("On", location=(10, 1, 0)), extend=True)
    shown = legs(actor)
    assert report.met
    check_sits(chair, shown, first, 35)
    assert np.abs(np.diff(shown[first:], 2, axis=0)).max() < 0.08


def test_a_ledge_of_the_ground_itself_is_a_seat(actor):
    ground = set_pieces.add_box((-6 - 6j, 6 + 6j), -0.1, 0)
    set_pieces.add_box((-2 - 4j, 2 - 2.78j), 0, 0.45).parent = ground
    seat = add_object("Seat", location=(0, -3, 0.45))
    seat.rotation_euler.z = np.pi
    api.add_waypoint(actor, seat, sit=True, wait=1)
    report = api.follow_route(actor, ground=ground)
    shown = legs(actor)
    assert (report.met, report.warnings) == (True, ())
    check_sits(Chair(-3j, 1j), shown, report.arrivals[0].take_frame, 30)
    assert shown[-1, :, 3, 2].max() < 0.05
    assert np.abs(np.diff(shown, 2, axis=0)).max() < 0.08


def test_a_redo_may_not_begin_or_end_on_a_seat(actor):
    chair = Chair(-4j, 1j)
    api.add_waypoint(actor, chair.add(), sit=True, wait=1)
    api.add_waypoint(actor, add_object("Door", location=(0, 2, 0)))
    first = api.follow_route(actor).arrivals[0].take_frame
    keys = keys_of(actor.animation_data.action)
    with pytest.raises(api.RequestError, match="seat"):
        api.redo_range(actor, 20, first + 15)
    assert keys_of(actor.animation_data.action) == keys
    assert api.redo_range(actor, 20, first + 180).met
    check_sits(chair, legs(actor), first, 30)


def test_a_seat_with_no_surface_or_no_room_is_refused(actor):
    room = set_pieces.add_obstacles([(-1 - 3.7j, 1 - 3j)])
    api.add_waypoint(actor, Chair(-4j, 1j).add(), sit=True)
    before = state()
    with pytest.raises(api.RequestError, match=r'before the seat "Chair".*"Box"'):
        api.follow_route(actor, obstacles=room)
    for vertex in bpy.data.objects["Chair"].data.vertices:
        vertex.co.x += 2
    with pytest.raises(api.RequestError, match='"Chair" has no surface over its origin'):
        api.follow_route(actor)
    assert state() == before


def test_into_action_takes_the_action_of_another_rig(actor):
    wave, hero = bpy.data.actions["wave"], add_character("mixamo")
    bones = api.set_character(actor, hero).bones
    report = api.reach_target(actor, add_object("Mark", location=(0, -4, 0)), into_action=wave)
    hand, head = points(hero, [bones["right_hand"], bones["head"]]).swapaxes(0, 1)
    assert report.met
    assert (hand[-100:, 2] - head[-100:, 2]).max() > -0.1
    assert np.abs(head[-100:, 1] + 4).max() < 0.15
    # And the other way, from the character onto the library's own armature.
    take = hero.animation_data.action
    api.set_character(actor, None)
    api.reach_target(actor, add_object("Start", location=(3, -3, 0)), into_action=take)
    assert abs(heads(actor)[-1, 0] @ [1, 1j, 0] - (3 - 3j)) == pytest.approx(4, abs=0.2)
