"""Turns, steps, starts, stops and stands: what a viewer would see in the last metre."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motion_graphs.core.base import quat
from motion_graphs.core.base.signals import spans
from motion_graphs.core.library.sampling import facing
from motion_graphs.core.request import FloorPlan, Waypoint
from tests.core.take_helpers import FPS, built, jolt, slide, take_of
from tests.core.test_real_takes import real

STILL = {"start_still": True, "stop": True}


def only_walks():
    return built("walk")


def faces(take):
    return facing(take.motion.rig.body, take.motion.heads)


def steps(take):
    return sum(map(len, take.report.footfalls))


def walked(take):
    return np.abs(np.diff(take.motion.hips[::FPS])).sum()


def check_feet(take):
    """Planted, apart, and with the pelvis over them."""
    feet = take.motion.feet
    soles = ((feet[:, :, 1] - feet[:, :, 0]) @ [1, 1j, 0]).T
    between = sum(sole / abs(sole) for sole in soles)
    left_of_right = ((feet[:, 0, 0] - feet[:, 1, 0]) @ [1, 1j, 0] / between).imag * abs(between)
    assert take.report.met
    assert slide(take) < 0.005
    assert left_of_right.min() > 0.02, "the legs never cross"
    assert np.abs(np.angle(faces(take) / between, deg=True)).max() < 35
    assert jolt(take.motion.heads) < 0.06


@settings(max_examples=25)
@given(st.floats(0.15, 1.5), st.floats(-np.pi, np.pi), st.floats(-np.pi, np.pi))
def test_any_near_mark_and_facing_is_a_few_steps_away(metres, bearing, turn):
    place, face = metres * np.exp(1j * bearing), np.exp(1j * turn)
    take = take_of(only_walks(), waypoints=(Waypoint("a", place, face),), **STILL)
    check_feet(take)
    assert 2 <= steps(take) <= 6
    assert take.report.miss < 0.01
    assert abs(np.angle(faces(take)[-1] / face, deg=True)) < 3
    assert walked(take) < metres + 0.3


@pytest.mark.parametrize("fps", [24, 60])
@pytest.mark.parametrize("degrees", [45, -90, 180])
def test_it_turns_on_the_spot_head_first(degrees, fps):
    face = -1j * np.exp(1j * np.radians(degrees))
    take = take_of(only_walks(), fps, waypoints=(Waypoint("a", 0j, face),), **STILL)
    check_feet(take)
    assert take.report.seconds < 4
    assert np.abs(take.motion.hips).max() < 0.15
    head = take.motion.rotations[:, take.motion.rig.skeleton.names.index("head")]
    looks = quat.rotate(quat.multiply(head, quat.inverse(head[0])), np.array([1.0, 0, 0]))
    turned = np.abs(np.angle([looks @ [1, 1j, 0], faces(take) / faces(take)[0]], deg=True))
    head_first, hips_first = (turned > 20).argmax(axis=1)
    assert head_first < hips_first


@pytest.mark.parametrize("start_still", [False, True])
def test_it_sets_off_backward_and_arrives_facing_back_without_a_lap(start_still):
    mark = Waypoint("a", 4j, -1j)
    take = take_of(only_walks(), waypoints=(mark,), start_still=start_still, stop=True)
    assert take.report.met
    assert walked(take) < 4.3
    assert np.abs(take.motion.hips.real).max() < 0.35
    assert abs(np.angle(faces(take)[-1] / -1j, deg=True)) < 3
    assert slide(take) < 0.005


def test_it_turns_about_at_a_waypoint():
    take = take_of(only_walks(), waypoints=(Waypoint("a", -3j), Waypoint("b", 0j)))
    assert take.report.met
    assert np.abs(take.motion.hips.real).max() < 0.35
    assert take.motion.hips.imag.min() > -3.1


@pytest.mark.parametrize(("place", "seconds"), [(0.6, 2.4), (0.6, 6), (4j, 9)])
def test_footwork_keeps_to_a_time(place, seconds):
    mark = Waypoint("a", complex(place), 1 + 0j, seconds)
    take = take_of(only_walks(), waypoints=(mark,), **STILL)
    assert take.report.met
    assert take.report.frames == round(seconds * FPS) + 1
    assert walked(take) < abs(place) + 0.5


def test_it_turns_round_in_a_corridor():
    blocked = np.ones((25, 140), bool)
    blocked[3:-3, 3:-3] = False
    corridor = FloorPlan(blocked, -0.6 - 1j, 0.05, 0.35)
    take = take_of(only_walks(), waypoints=(Waypoint("a", 4j, -1j),), floor_plan=corridor, **STILL)
    assert take.report.met
    assert np.abs(take.motion.hips.real).max() < 0.2


def round_a_table(place, face=None):
    x, y = np.meshgrid(*[np.arange(160) * 0.05 - 4] * 2, indexing="ij")
    table = (abs(x + 0.4) < 0.8) & (abs(y + 0.95) < 0.45)
    plan = FloorPlan(table, -4 - 4j, 0.05, 0.3)
    take = take_of(only_walks(), waypoints=(Waypoint("a", place, face),), floor_plan=plan, **STILL)
    assert take.report.met
    assert np.abs(take.motion.hips[:, None] - (x + 1j * y)[table]).min() > 0.3
    return take


@pytest.mark.parametrize("face", [None, -1 + 0j, 1j])
def test_it_steps_round_the_corner_of_a_table(face):
    take = round_a_table(0.85 - 1.3j, face)
    check_feet(take)
    assert walked(take) < 2.3
    assert take.report.seconds < 7


@pytest.mark.parametrize("place", [0.5 - 1.85j, -0.3 - 1.85j, -1 - 1.85j])
def test_it_does_not_put_off_an_awkward_way_and_owns_up_to_a_long_pause(place):
    take = round_a_table(place)
    assert np.abs(take.motion.hips[3 * FPS]) > 0.4
    begins, ends = spans(take.motion.stances.any(axis=2).all(axis=1))
    assert any("stands for" in text for text in take.report.warnings) == (
        (ends - begins).max() > 2.5 * FPS
    )


def test_a_made_stand_is_alive_and_stays_put():
    take = take_of(only_walks(), waypoints=(Waypoint("a", -3j, wait=30),))
    waiting = take.motion[take.report.arrivals[0].take_frame + FPS :]
    moved = np.ptp(waiting.heads, axis=0).max(axis=1)
    ankles = [leg.ankle for leg in take.motion.rig.body.legs]
    assert 0.03 < moved.max() < 0.2
    assert moved[ankles].max() < 0.005
    assert jolt(waiting.heads) < 0.003


def test_made_pieces_are_named_and_polish_off_has_none():
    mark = (Waypoint("a", 3j),)
    pieces = take_of(only_walks(), waypoints=mark, **STILL).report.pieces
    assert [piece.made for piece in pieces] == [piece.clip != "walk" for piece in pieces]
    assert pieces[0].clip == "Made steps"
    raw = take_of(waypoints=mark, polish=False, **STILL).report.pieces
    assert not any(piece.made for piece in raw)


@pytest.mark.parametrize("name", ["cmu16", "accad"])
@pytest.mark.parametrize("place", [3 + 0j, 6j, -4 - 3j])
def test_capture_alone_stops_on_a_mark_in_any_direction(shared, name, place):
    source, _ = real(shared / "mocap" / name)
    take = take_of(source, waypoints=(Waypoint("a", place),), polish=False, **STILL)
    assert take.report.met
    assert abs(take.motion.hips[-1] - place) < 0.1


@pytest.mark.parametrize(("place", "own"), [(0.9, "SideStep"), (-0.85, "SideStep"), (1.5j, "Back")])
def test_captured_footwork_comes_before_made(shared, place, own):
    source, _ = real(shared / "mocap" / "accad")
    take = take_of(source, waypoints=(Waypoint("a", complex(place), -1j),), **STILL)
    assert take.report.met
    assert any(own in piece.clip for piece in take.report.pieces)
    assert "Made steps" not in [piece.clip for piece in take.report.pieces]


@pytest.mark.parametrize("name", ["accad", "bandai", "cmu16"])
def test_a_stop_and_a_wait_keep_the_hands_down_and_the_head_ahead(shared, name):
    source, _ = real(shared / "mocap" / name)
    for seed in range(3):
        take = take_of(source, waypoints=(Waypoint("a", -4j, wait=4),), seed=seed)
        motion, manner = take.motion, take.context.repertoire.manner
        arrived, head = take.report.arrivals[0].take_frame, manner.back[-1]
        heights = motion.heads[..., 2] - motion.heads[:, [motion.rig.body.hips], 2]
        assert (heights[arrived:] - heights[: arrived // 2].max(axis=0)).max() < 0.15
        turn = quat.multiply(
            motion.rotations[arrived:, head], quat.inverse(motion.rotations[0, head])
        )
        assert np.degrees(quat.length(quat.to_rotation_vector(turn))).max() < 40
