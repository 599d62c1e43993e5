import numpy as np
import pytest

from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.request import FloorPlan, Waypoint
from tests.core.take_helpers import FPS, hips, speeds, take_of

CELL = 0.05
X, Y = np.meshgrid(np.arange(-6, 6, CELL), np.arange(-10, 4, CELL), indexing="ij")


def box(left, right, near, far):
    return (left <= X) & (right >= X) & (near <= Y) & (far >= Y)


def plan(blocked, fenced=False):
    return FloorPlan(blocked, complex(X[0, 0], Y[0, 0]), CELL, 0.35, fenced)


def clearance(take, blocked):
    return np.abs(hips(take)[:, None] - (X + 1j * Y)[blocked]).min()


DOOR = box(-6, 1.5, -4.1, -3.9) | box(2.5, 6, -4.1, -3.9)
TRAP = box(-2, 2, -2.2, -2) | box(-2.2, -2, -2.2, 1.5) | box(2, 2.2, -2.2, 1.5)


@pytest.mark.parametrize(("blocked", "shortest"), [(DOOR, 8.8), (TRAP, 11.7)])
def test_the_way_round_is_clear_and_short(blocked, shortest):
    place = -8j if blocked is DOOR else -6j
    take = take_of(waypoints=(Waypoint("t", place),), floor_plan=plan(blocked))
    assert take.report.met
    assert clearance(take, blocked) > 0.3
    assert speeds(take).sum() / FPS < 1.25 * shortest


def test_a_mark_close_to_a_wall_can_be_reached():
    take = take_of(waypoints=(Waypoint("t", -3.7j),), floor_plan=plan(DOOR), stop=True)
    assert take.report.met


def test_a_wander_keeps_within_its_area():
    outside = ~box(-3, 3, -5, 2)
    take = take_of(seconds=40, floor_plan=plan(outside, fenced=True))
    assert np.abs(hips(take).real).max() < 2.7
    assert np.abs(hips(take).imag + 1.5).max() < 3.2
    assert speeds(take).mean() > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_wander_in_a_furnished_room_keeps_out_of_corners_that_it_cannot_leave(seed):
    walls = box(-2.6, 2.6, -2.1, 2.1) & ~box(-2.5, 2.5, -2, 2)
    blocked = walls | box(-1, 1, 1.05, 2) | box(1, 1.8, -1.2, 0)
    take = take_of(seconds=15, seed=seed, floor_plan=plan(blocked))
    assert clearance(take, blocked) > 0.3
    assert speeds(take).mean() > 0.7


def test_a_wander_with_nowhere_to_turn_is_refused():
    with pytest.raises(RequestError, match="no room to wander"):
        take_of(seconds=15, floor_plan=plan(~box(-0.4, 0.4, -1.5, 0.4)))


@pytest.mark.parametrize(
    ("place", "cause"),
    [(-4j, r'"t" is inside an obstacle, at \(-?0.0, -4.0\)'), (-7j, '"t".*walled off')],
)
def test_a_mark_that_cannot_be_reached_says_where(place, cause):
    ring = box(-2, 2, -9, -3.9) & ~box(-1.8, 1.8, -8.8, -4.1)
    with pytest.raises(RequestError, match=cause):
        take_of(waypoints=(Waypoint("t", place),), floor_plan=plan(ring))
