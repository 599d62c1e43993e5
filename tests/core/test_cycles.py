"""Loops on open paths."""

import numpy as np
import pytest

from motion_graphs.core.base.laps import Lap, continued
from motion_graphs.core.base.skeleton import from_above
from motion_graphs.core.search.path import Path
from tests.core.take_helpers import hips, jolt, slide, take_of


def arc(metres, degrees, points=13):
    turn, shares = np.radians(degrees), np.linspace(0, 1, points)
    return metres / turn * (np.exp(1j * turn * shares) - 1) / 1j if turn else metres * shares + 0j


def test_an_arc_continued_keeps_to_its_circle():
    line = continued(arc(np.pi, 90), 1j, margin=40)
    np.testing.assert_allclose(np.abs(line - 2j), 2)
    np.testing.assert_allclose(np.abs(np.diff(line)), abs(line[1] - line[0]))
    assert Lap(shift=2j).after(np.array([-2, 3]), np.ones(2)).tolist() == [1 - 4j, 1 + 6j]


@pytest.mark.parametrize(
    ("points", "degrees"),
    [
        (arc(8, 90), 90),
        (arc(1.4, -45, 200), -45),
        (np.array([0, 3, 3 + 3j]), 90),
        (np.array([0, 2, 4 + 1j, 7 + 1.1j]), 0),
    ],
)
def test_a_cycle_turns_as_its_path_was_drawn(points, degrees):
    lap = Path.through(points, repeats=True).lap
    assert np.degrees(np.angle(lap.turn)) == pytest.approx(degrees, abs=0.2)


@pytest.mark.parametrize(
    ("metres", "degrees", "tags"), [(1.4, 0, ""), (2, 0, ""), (4, 90, ""), (4, -40, "run")]
)
def test_a_cycle_ends_as_it_begins_moved_on(metres, degrees, tags):
    path, turn = arc(metres, degrees), np.exp(1j * np.radians(degrees))
    take = take_of(path=path, loop=True, tags=tags)
    assert take.report.met
    np.testing.assert_allclose(hips(take)[[0, -1]], path[[0, -1]], atol=0.015)
    heads = take.motion.heads[:, take.motion.rig.body.travels]
    ground = from_above(heads) - hips(take)[0]
    ground = hips(take)[-1] + turn * ground
    following = np.stack([ground.real, ground.imag, heads[..., 2]], axis=-1)
    np.testing.assert_allclose(following[0], heads[-1], atol=0.002)
    assert jolt(np.concatenate([heads[-2:], following[1:2]])) <= jolt(heads)
    assert tags or slide(take) < 0.01
    # The left foot has just landed.
    assert take.motion.stances[0, 0].any()
    assert take.report.footfalls[0][-1] >= take.report.frames - 4


def test_a_cycle_with_too_much_time_says_so_and_does_not_stop_to_fill_it():
    take = take_of(path=arc(3, 0), loop=True, seconds=14)
    assert not take.report.met
    assert np.abs(np.diff(hips(take))).min() * take.motion.fps > 0.3
