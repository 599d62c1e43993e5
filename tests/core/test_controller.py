from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.controller import Controller
from motion_graphs.core.live_log import Chased, LiveLog
from tests.core.take_helpers import FPS, built, captures, graph_of, hips, jolt, slide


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


@pytest.mark.parametrize("way", [-1j, 1 + 0j, 1j])
def test_it_sets_off_at_once_whichever_way(way):
    controller = Controller(*built("walk", "walk turn left"), FPS)
    steer(controller, 1.2, way)
    assert abs(controller.place) > 0.25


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


def chased(target_at, seconds, *wish):
    controller = Controller(*built(), FPS)
    for frame in range(seconds * FPS):
        controller.chase(target_at(frame / FPS), *wish)
    return controller.record()


def codes(take):
    return {notice.code: notice.severity for notice in take.report.notices}


@pytest.mark.parametrize(
    ("target_at", "tags", "severity"),
    [
        (lambda seconds: -2j - 7j * seconds, "", "UNMET"),
        (lambda _: -30j, "", "WARNING"),
        (lambda _: -6j, "wave", "UNMET"),
    ],
    ids=["outrun", "gaining", "never moves"],
)
def test_a_chase_that_ends_far_from_its_target_says_how_far(target_at, tags, severity):
    take = chased(target_at, 5, 0, tags)
    assert take.report.miss == pytest.approx(abs(hips(take)[-1] - target_at(5 - 1 / FPS)), abs=0.02)
    assert codes(take) == {"left_behind": severity}


@pytest.mark.parametrize("target", [3, 2 + 2j, 3j, -9j])
def test_a_running_chase_comes_to_rest_at_a_still_target(target):
    take = chased(lambda _: target, 9, 0, "run")
    assert codes(take) == {}
    assert take.report.miss < 1.3
    assert abs(hips(take)[-1] - hips(take)[-FPS]) < 0.1


def test_a_chase_that_cannot_stop_at_its_target_is_not_met():
    log = LiveLog(FPS, 1.0)
    log.chased = [Chased(1.5 * np.exp(2j * frame / FPS), 0j, 1.5) for frame in range(6 * FPS)]
    assert [(own.code, own.severity) for own in log.chase_notices()] == [("circling", "UNMET")]


@pytest.mark.parametrize(("speed", "notices"), [(0.7, {}), (1.9, {}), (9, {"pace": "UNMET"})])
def test_a_speed_is_kept_or_is_not_met(speed, notices):
    controller = Controller(*built(), FPS)
    steer(controller, 7, -1j, speed)
    take = controller.record()
    pace = abs(hips(take)[-1] - hips(take)[-1 - 2 * FPS]) / 2
    assert codes(take) == notices
    assert (pace == pytest.approx(speed, rel=0.1)) == (not notices)
    assert take.report.foot_slide < 0.01


def test_motion_that_does_not_keep_going_is_not_met():
    walk = captures()["walk"]
    one_step = replace(walk, name="limp", poses=walk.poses[30 : 30 + round(0.8 * walk.fps)])
    controller = Controller(*graph_of([walk, one_step]), FPS)
    steer(controller, 10, -1j, 0, "limp")
    assert codes(controller.record()) == {"tags": "UNMET"}
