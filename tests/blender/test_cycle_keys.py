"""Cycles that travel, as Blender plays them."""

import numpy as np
import pytest

from benchmarks import set_pieces
from motion_graphs import api
from tests.blender.character_helpers import add_character, matrices, points
from tests.blender.helpers import add_curve, add_object, curves_of, state

NAMES = ["pelvis", "head", "hand_l", "foot_l", "ball_r"]
QUARTER = [(2 - 2 * np.cos(a), -2 * np.sin(a)) for a in np.linspace(0, np.pi / 2, 20)]


@pytest.fixture
def hero(armature):
    hero = add_character(y_up=True)
    api.set_character(armature, hero)
    return hero


@pytest.mark.parametrize("travel", ["HIPS", "ROOT", "OBJECT", "NONE"])
def test_a_straight_cycle_walks_on_for_ever(armature, hero, travel):
    api.set_output(armature, travel=travel)
    report = api.follow_path(armature, add_curve([(0, 0), (2, -2)]), loop=True)
    assert report.met
    frames = np.arange(1, 12)
    lap = np.array([2, -2, 0]) * (travel != "NONE")
    for laps in -1, 2:
        later = points(hero, NAMES, frames + laps * (report.frames - 1))
        np.testing.assert_allclose(later, points(hero, NAMES, frames) + laps * lap, atol=1e-3)


def test_the_root_of_a_straight_cycle_neither_sways_nor_twists(armature, hero):
    api.set_output(armature, travel="ROOT")
    api.follow_path(armature, add_curve([(0, 0), (0, -2.7)]), loop=True)
    root = matrices(hero, ["root"])[:, 0]
    assert np.ptp(root[:, :3, :3], axis=0).max() < 1e-6
    np.testing.assert_allclose(root[:, [0, 2], 3], 0, atol=1e-4)
    steps = -np.diff(root[:, 1, 3])
    np.testing.assert_allclose(steps, 2.7 / len(steps), rtol=0.06)


def test_a_curving_cycle_ends_turned_and_does_not_repeat_in_blender(armature, hero):
    api.set_output(armature, travel="ROOT")
    curve = add_curve([(0, 0), (0, -3)])
    api.follow_path(armature, curve, loop=True)
    curve.data = add_curve(QUARTER).data
    assert api.rebake(armature).met
    assert not any(curve.modifiers for curve in curves_of(hero.animation_data.action))
    first, last = matrices(hero, ["root", *NAMES])[[0, -1]]
    lap = np.array([[0, -1, 0, 2], [1, 0, 0, -2], [0, 0, 1, 0], [0, 0, 0, 1]])
    np.testing.assert_allclose(lap @ first, last, atol=2e-3)


def test_a_cycle_refuses_a_ground_and_a_redone_range(armature):
    curve = add_curve([(0, 0), (4, 0)])
    api.follow_path(armature, curve, loop=True)
    ground = set_pieces.add_ground(set_pieces.rolling)
    before = state()
    with pytest.raises(api.RequestError, match="with no ground"):
        api.follow_path(armature, curve, loop=True, ground=ground)
    with pytest.raises(api.RequestError, match="cycle that travels"):
        api.redo_range(armature, 10, 60)
    assert state() == before


def test_a_cycle_with_a_look_still_closes(armature, hero):
    api.add_look(armature, add_object("Bird", location=(3, -2, 2)), first=20)
    api.follow_path(armature, add_curve([(0, 0), (0, -2.7)]), loop=True)
    first, last = points(hero, NAMES)[[0, -1]]
    np.testing.assert_allclose(last, first + np.array([0, -2.7, 0]), atol=1e-3)
