"""Members as points: the plan that a crowd's takes follow."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_graphs.core.crowd.giving_way import PaceRange
from motion_graphs.core.crowd.tracks import Track, meetings
from motion_graphs.core.crowd.walkers import Member, Walker
from motion_graphs.core.request import Request
from motion_graphs.core.search.path import Path

LINE = np.array([-6, 6 + 0j])


def planned(*others, reach=1.25):
    member = Member("own", Request(30, path=LINE))
    walker = Walker(member, Path.through(LINE), PaceRange(1.2, 0.85, 1.7), timed=True)
    return walker.plan(others, 0.65, reach).track


def gap(track, other):
    return meetings(track, [other], 30)[0].gap


def test_alone_it_keeps_to_its_line_and_its_pace():
    track = planned()
    assert track.at(np.array([0, 5, 10])) == pytest.approx([-6, 0, 6], abs=0.01)


@given(st.floats(0.5, 2 * np.pi - 0.5), st.floats(9, 11))
def test_it_gives_way_to_one_who_crosses_from_any_side(angle, seconds):
    other = Track("other", np.array([0, seconds]), LINE * np.exp(1j * angle))
    track = planned(other)
    assert gap(track, other) > 0.55
    assert track.places[[0, -1]] == pytest.approx(LINE, abs=0.01)


def test_with_no_room_it_gives_way_by_timing():
    other = Track("other", np.array([0, 10]), LINE * 1j)
    track = planned(other, reach=0)
    assert gap(track, other) > 0.55
    assert not track.places.imag.any()


def test_it_walks_round_one_whose_take_has_ended():
    other = Track("other", np.array([0, 1]), np.array([1j, 0]))
    assert gap(planned(other), other) > 0.55


def test_it_waits_clear_of_a_long_line_and_then_goes_on():
    line = [Track("other", np.array([0, 20]), 1j * (np.array([-6, 18]) - n)) for n in range(10)]
    member, pacing = Member("own", Request(30, path=LINE)), PaceRange(1.2, 1, 1.4, shortest_stop=2)
    plan = Walker(member, Path.through(LINE), pacing, timed=True).plan(line, 0.65, 0, patient=True)
    assert min(gap(plan.track, other) for other in line) > 0.55
    assert sum(waypoint.wait > 0 for waypoint in plan.request.waypoints) == 1
    assert plan.track.at(np.array([20])) == pytest.approx(6)


def test_it_does_not_end_where_another_will_pass_later():
    other = Track("other", np.array([0, 40]), np.array([46, 0j]))
    assert gap(planned(other), other) > 0.55
