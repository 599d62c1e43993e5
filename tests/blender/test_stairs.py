"""A skinned character on stairs, as Blender plays it."""

import bpy
import numpy as np
import pytest

from benchmarks import flights
from benchmarks.flights import Flight
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.mannequin_mesh import add_mannequin
from tests.blender.helpers import add_curve, add_object

LEGS = [[f"{bone}.{side}" for bone in ("thigh", "shin", "foot", "toe")] for side in "LR"]
USUAL = Flight(0.17, 0.29)


@pytest.fixture
def walker(actor):
    bpy.data.batch_remove(actor.children)
    add_mannequin(actor, storage.load_library(actor))
    return actor


@pytest.mark.parametrize(
    ("flight", "aside"), [(USUAL, 0), (Flight(0.12, 0.33), 0), (Flight(0.2, 0.25), 2)]
)
def test_stairs_are_walked_a_tread_at_a_time_and_toe_first_going_down(walker, flight, aside):
    line = add_curve([(1, -aside), (12, aside)])
    report = api.follow_path(walker, line, ground=flight.add())
    assert report.met
    assert report.foot_slide < 0.005
    legs, shoes = flights.play(walker, LEGS)
    seen = flights.climb(flight, legs)
    assert seen.treads[seen.treads != 0].tolist() == [1] * flight.steps + [-1] * flight.steps
    up, down = seen.treads > 0, seen.treads < 0
    assert seen.pitches[down] == pytest.approx(20, abs=5)
    assert seen.pitches[up] == pytest.approx(5, abs=5)
    assert np.median(seen.knees[down]) < 30
    assert seen.straightest[up | down].max() < 30
    assert flight.deepest(shoes) < 0.015


def test_a_kerb_is_stepped_down_toe_first_and_the_floor_beyond_is_walked_heel_first(walker):
    kerb = Flight(0.15, 0.3, steps=1)
    api.follow_path(walker, add_curve([(7, 0), (13, 0)]), ground=kerb.add())
    legs, shoes = flights.play(walker, LEGS)
    seen = flights.climb(kerb, legs)
    assert seen.pitches[seen.treads < 0] == pytest.approx([20], abs=5)
    assert seen.pitches[seen.treads == 0].max() < 0
    assert kerb.deepest(shoes) < 0.015


def test_a_wait_on_the_stairs_is_on_its_mark_with_the_shoes_on_the_treads(walker):
    ground, walker.rotation_euler.z = USUAL.add(), np.pi / 2
    api.add_waypoint(walker, add_object("Halt", location=(4.2, 0, 0)), wait=1)
    api.add_waypoint(walker, add_object("Top", location=(6, 0, 0)))
    report = api.follow_route(walker, ground=ground)
    assert report.met
    assert max(arrival.miss for arrival in report.arrivals) < 0.01
    assert USUAL.deepest(flights.play(walker, LEGS)[1]) < 0.015


@pytest.mark.parametrize("end", [9.0, 9.1, 9.2])
def test_a_take_that_begins_or_ends_in_mid_flight_keeps_its_feet_near_the_treads(walker, end):
    api.follow_path(walker, add_curve([(end - 5.5, 0), (end, 0)]), ground=USUAL.add())
    legs, shoes = flights.play(walker, LEGS)
    balls = legs[[0, -1], :, 3]
    assert (balls[..., 2] - USUAL.rise * USUAL.step_at(balls[..., 0])).max() < 0.3
    assert USUAL.deepest(shoes) < 0.015
