"""D, against worked examples and against a search over the angle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_graphs.core.base.skeleton import at_height, from_above
from motion_graphs.core.graph.distance import all_distances, best_turn, clouds, distance, limit
from motion_graphs.core.graph.exact_distance import Windows

HALF, MIDDLE = 2, np.array([2])
seeds = st.integers(0, 2**32 - 1)


def random_windows(seed):
    random = np.random.default_rng(seed)
    return random.normal(size=(2, 2 * HALF + 1, 6, 3)), random.uniform(0.1, 1, 6)


def moved(points, angle, shift):
    return at_height(from_above(points) * np.exp(1j * angle) + shift, points[..., 2])


def d(a, b, weights):
    return distance(*(clouds(points, weights, MIDDLE, HALF) for points in (a, b)))[0]


@pytest.mark.parametrize(
    ("foot_off", "expected", "accepted"), [(0.1, 0.02, True), (0.6, 0.37, False)]
)
def test_the_worked_examples(foot_off, expected, accepted):
    pose = np.array([[[0, 0, 1.0], [0.4, 0, 1.2], [0.1, 0.2, 0]]])
    other = pose + np.array([[0, 0, 0], [0, 0, 0.1], [foot_off, 0, 0]])
    a, b = (clouds(p, np.ones(3), np.array([0]), 0, align=False) for p in (pose, other))
    found = distance(a, b, turn=np.ones(1))[0]
    tau = limit(np.sqrt(0.05 / 3), np.ones(3), 0)
    assert (found, tau) == pytest.approx((expected, 0.05))
    assert (found <= tau) == accepted


@given(seeds)
def test_the_closed_form_is_the_best_of_all_angles(seed):
    (a, b), weights = random_windows(seed)
    angles = np.linspace(-np.pi, np.pi, 3601)
    gaps = a - moved(b, angles[:, None, None], 0)
    shares = weights / weights.sum() / len(a)
    gaps[..., :2] -= np.einsum("afjk,j->ak", gaps[..., :2], shares)[:, None, None]
    tried = np.einsum("afjk,j->a", gaps**2, weights)
    turn = best_turn(*(clouds(points, weights, MIDDLE, HALF) for points in (a, b)))[0]
    assert d(a, b, weights) == pytest.approx(tried.min(), rel=1e-6)
    assert turn == pytest.approx(np.exp(1j * angles[tried.argmin()]), abs=2e-3)


@given(seeds, st.floats(-7, 7), st.complex_numbers(max_magnitude=1000))
def test_moving_or_turning_a_clip_changes_nothing(seed, angle, shift):
    (a, b), weights = random_windows(seed)
    assert d(a, moved(b, angle, shift), weights) == pytest.approx(d(a, b, weights))
    assert d(moved(a, angle, shift), b, weights) == pytest.approx(d(b, a, weights))
    assert d(a, moved(a, angle, shift), weights) == pytest.approx(0, abs=1e-12)


def test_height_counts_and_a_joint_of_no_weight_does_not():
    (a, b), weights = random_windows(0)
    assert d(a, a + np.array([0, 0, 0.1]), weights) == pytest.approx(limit(0.1, weights, HALF))
    weights[0], b[:, 1:] = 0, a[:, 1:]
    assert d(a, b, weights) == pytest.approx(0, abs=1e-12)


@given(seeds)
def test_the_fast_forms_give_the_same_d(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(12, 6, 3)), random.uniform(0.1, 1, 6)
    points[6:, :, :2] += 300  # single precision must hold up far from the origin
    i, j = np.array([2, 3]), np.array([8, 9])
    a, b = (clouds(points, weights, middles, HALF) for middles in (i, j))
    windows = Windows.of(points.astype("f4"), weights, np.zeros(12, "c8"), np.ones(12, bool), HALF)
    assert np.diag(all_distances(a, b)) == pytest.approx(distance(a, b))
    squared = windows.measure(i, j).rms ** 2 * limit(1, weights, HALF)
    assert squared == pytest.approx(distance(a, b), rel=1e-4)
