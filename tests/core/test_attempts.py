"""Requests on real captures that need one attempt, or one cost term, of the search."""

import numpy as np
import pytest

from motion_graphs.core.base.skeleton import from_above
from motion_graphs.core.request import Waypoint
from tests.core.take_helpers import take_of
from tests.core.test_real_takes import real


@pytest.fixture
def bake(shared):
    """The take and its body. `to` is a target, and `degrees` its facing."""

    def bake(name, to=None, degrees=None, **terms):
        source, _ = real(shared / "mocap" / name)
        if to is not None:
            facing = None if degrees is None else np.exp(1j * np.radians(degrees))
            terms["waypoints"] = (Waypoint("mark", to, facing),)
        take = take_of(source, **terms)
        return take, source[0].body

    return bake


def track(take, joint):
    return from_above(take.motion.heads[:, joint])


def walked(take, joint):
    return np.abs(np.diff(track(take, joint))).sum()


@pytest.mark.parametrize(
    ("name", "to", "terms"),
    [
        pytest.param("bandai", 0.5 - 1.4j, {"degrees": 30, "tags": "run"}, id="wider turn"),
        pytest.param("cmu16", -1 - 0.4j, {"degrees": 180, "seconds": 2}, id="place alone"),
        pytest.param("accad", (1.2 - 0.1j), {"stop": True}, id="come round"),
    ],
)
def test_a_mark_inside_the_tightest_turn_is_met(bake, name, to, terms):
    take, body = bake(name, to, **terms)
    assert take.report.met
    assert abs(track(take, body.hips)[-1] - to) < 0.02


def test_it_turns_on_the_spot_where_the_library_can(bake):
    take, body = bake("accad", -0.3 - 0.7j, 105, seconds=6)
    assert take.report.met
    assert walked(take, body.hips) < 2, "and does not walk a circle to come in facing that way"


def test_a_run_never_slows_to_a_stumble(bake):
    take, body = bake("cmu16", tags="run", seconds=15)
    hips = track(take, body.hips)
    speeds = np.abs(hips[5:] - hips[:-5])
    assert speeds.min() > 0.8 * np.median(speeds)


def test_the_beam_keeps_enough_variety_to_find_a_clean_stop(bake):
    take, _ = bake("bandai", -1.7 - 2.5j, 15, tags="run", stop=True)
    assert take.report.met
    assert sum(piece.bridged for piece in take.report.pieces) <= 3


@pytest.mark.parametrize("to", [0.45j, 0.15j, 0.12, -0.2j])
def test_a_mark_is_reached_by_steps_and_not_by_sliding(bake, to):
    take, _ = bake("accad", to, -90, start_still=True, stop=True)
    assert take.report.met
    assert all(take.report.footfalls)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loop", [True, False])
def test_a_crouch_neither_lies_down_nor_stands_up(bake, loop, seed):
    take, _ = bake("accad", tags="crouch", seconds=2 if loop else 4, loop=loop, seed=seed)
    top = take.motion.heads[..., 2].max(axis=1)
    assert take.report.met
    assert 0.6 < top.min() <= top.max() < 1.35
