import numpy as np
import pytest

from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.controller import Controller
from tests.core.take_helpers import FPS, built, hips, jolt, slide


def steer(controller, seconds, *wish):
    """The velocity over the last third of a second."""
    places = [(controller.step(*wish), controller.place)[1] for _ in range(round(seconds * FPS))]
    return (places[-1] - places[-11]) * FPS / 10


def test_it_sets_off_turns_runs_and_stops():
    controller = Controller(*built(), FPS)
    assert abs(steer(controller, 1, 0j)) < 0.1
    assert steer(controller, 3, -1j) == pytest.approx(-1.2j, abs=0.3)
    assert abs(np.angle(steer(controller, 1.7, 1 + 0j))) < np.radians(12)
    assert steer(controller, 4, 1 + 0j, 0, "run").real > 2.2
    assert steer(controller, 5, 1 + 0j, 1.5).real == pytest.approx(1.5, abs=0.15)
    assert abs(steer(controller, 4, 0j)) < 0.1
    assert abs(steer(controller, 4, 1j)) > 0.8, "and sets off again"


def test_the_record_is_what_was_seen_with_planted_feet():
    controller, seen = Controller(*built(), FPS, place=2 + 1j), []
    for frame in range(240):
        controller.step(np.exp(1j * frame / 50) * -1j)
        seen.append(controller.place)
    take = controller.record()
    np.testing.assert_allclose(hips(take), seen, atol=1e-6)
    assert seen[0] == pytest.approx(2 + 1j)
    assert slide(take) < 0.005
    assert jolt(take.motion.heads) < 0.08


@pytest.mark.parametrize("target", [-2 - 2j, 5j])
def test_a_chase_comes_to_rest_near_its_target(target):
    controller = Controller(*built(), FPS)
    for _ in range(11 * FPS):
        controller.chase(target)
    assert abs(controller.place - target) < 1


def test_bad_steering_is_refused_and_leaves_it_running():
    controller = Controller(*built(), FPS)
    with pytest.raises(RequestError, match="nothing to record"):
        controller.record()
    with pytest.raises(RequestError, match="unknown tag"):
        controller.step(1j, 0, "moonwalk")
    assert abs(steer(controller, 3, -1j)) > 0.8
