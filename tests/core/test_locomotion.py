"""The locomotion set, as an engine would join its takes."""

import functools

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.locomotion import NAMES, SetMaker
from motion_graphs.core.request import Request
from tests.core.take_helpers import FPS, built, slide


@functools.cache
def made(*clips, **terms):
    base = Request(fps=FPS, start=2 + 1j, facing=1j, **terms)
    return dict(SetMaker(*built(*clips), base, None).takes())


def on_root(take, frame):
    """The joints, as the root sees them."""
    heads = take.motion.heads[frame, take.motion.rig.body.travels] - take.root.places[frame]
    return quat.rotate(quat.about_axis(2, -take.root.headings[frame]), heads)


def test_the_sample_has_the_whole_set_with_planted_feet():
    takes = made()
    assert list(takes) == list(NAMES)
    assert all(take.report.met for take in takes.values())
    assert max(slide(take) for name, take in takes.items() if "Run" not in name) < 0.01


@pytest.mark.parametrize("gait", ["Walk", "Run"])
def test_the_cycles_of_a_gait_are_in_step(gait):
    straight, *curving = (made()[f"{gait}{side}"] for side in ("", " Left", " Right"))
    for take, side in zip(curving, (1, -1), strict=True):
        assert take.report.frames == straight.report.frames
        assert np.abs(np.subtract(take.report.footfalls, straight.report.footfalls)).max() <= 1
        assert (side * np.diff(take.root.headings) > 0).all()
    assert [len(own) for own in straight.report.footfalls] == [1, 1]


def test_starts_stops_and_turns_join_the_cycles_with_no_blend():
    takes = made()
    joins = {name: ("Idle", "Idle") for name in takes if name.startswith("Turn")}
    for gait in "Walk", "Run":
        joins |= {f"{gait} Start": ("Idle", gait), f"{gait} Stop": (gait, "Idle")}
    for name, cycles in joins.items():
        for frame, cycle in zip((0, -1), cycles, strict=True):
            gap = on_root(takes[name], frame) - on_root(takes[cycle], 0)
            assert np.abs(gap).max() < 0.001, name


@pytest.mark.parametrize("gait", ["Walk", "Run"])
def test_a_stop_sets_its_first_foot_down_as_the_cycle_does(gait):
    stop, cycle = (made()[name].motion.feet[1, 0] for name in (f"{gait} Stop", gait))
    assert np.abs(stop - cycle)[:, 2].max() < 0.005


def test_each_root_does_what_its_name_says():
    for name, take in made().items():
        way, turn = take.root.places[-1] - (2, 1, 0), np.degrees(np.diff(take.root.headings).sum())
        if name.startswith("Turn"):
            assert turn == pytest.approx(int(name[-3:]) * (1 if "Left" in name else -1))
            assert np.abs(take.motion.hips - (2 + 1j)).max() < 0.3
        elif not name.endswith(("Left", "Right")):
            assert (turn, way[0]) == pytest.approx((0, 0), abs=0.005)
        assert (way[1] > 0.5) == name.startswith(("Walk", "Run"))
    assert not np.ptp(made()["Idle"].root.places, axis=0).any()


def test_what_the_library_cannot_do_is_named_with_its_cause():
    takes = made("walk", "walk curve left")
    left_out = {name: why for name, why in takes.items() if isinstance(why, str)}
    assert list(left_out) == [name for name in NAMES if "Run" in name]
    assert ('"run"' in left_out["Run"], left_out["Run Stop"]) == (True, 'it needs "Run"')
    with pytest.raises(RequestError, match='unknown tag "tired"'):
        made(tags="tired")
