"""A take baked again after a note keeps its performance, and gives way where it cannot."""

from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base.packing import pack, unpack
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import FloorPlan, Request, Waypoint
from motion_graphs.core.search.walk_record import WalkRecord, record_from_report
from tests.core.take_helpers import CIRCLE, FPS, built, faces, hips, speeds

ALONG = np.linspace(0, 1, 100)
BEND = 8 * ALONG + 1j * np.sin(4 * ALONG)
ROUTE = Waypoint("a", -4j), Waypoint("b", 3 - 7j, wait=1), Waypoint("c", 7 - 10j, seconds=13)


def baked(source=None, **terms):
    return make_take(*(source or built()), Request(fps=FPS, **terms))


def noted(take, waypoint=None, source=None, record=None, **changes):
    request = take.context.request
    if waypoint is not None:
        marks = list(request.waypoints)
        marks[waypoint] = replace(marks[waypoint], **changes)
        changes = {"waypoints": tuple(marks)}
    earlier = record or unpack(WalkRecord, pack(take.record))
    return make_take(*(source or built()), replace(request, **changes), earlier=earlier)


def clips(take):
    return [(piece.key, piece.mirrored) for piece in take.report.pieces]


def footfalls(take):
    both = [(frame, side) for side in (0, 1) for frame in take.report.footfalls[side]]
    return [side for _, side in sorted(both)]


def apart(one, other):
    """The furthest that a joint is from where it was at that share of the time."""
    old, new = one.motion.heads, other.motion.heads
    at = np.linspace(0, len(new) - 1, len(old))
    before = np.minimum(at.astype(int), len(new) - 2)
    new = new[before] + (new[before + 1] - new[before]) * (at - before)[:, None, None]
    return np.linalg.norm(old - new, axis=-1).max()


@pytest.mark.parametrize(
    "terms",
    [
        {"waypoints": (Waypoint("", 4 - 5j),), "seconds": 6},
        {"waypoints": (Waypoint("", -2 + 3j, 1),), "seconds": 8, "stop": True, "start_still": True},
        {"waypoints": (Waypoint("", -3j),), "seconds": 9, "stop": True},  # it arrives early
        {"path": BEND, "seconds": 8},
        {"path": 2 * CIRCLE, "seconds": 11, "loop": True},
        {"seconds": 5},
    ],
)
def test_five_percent_later_or_sooner_is_the_same_performance(terms):
    take = baked(**terms)
    for share in (0.95, 1.05):
        again = noted(take, seconds=share * terms["seconds"])
        assert again.report.met
        assert again.report.frames - 1 == pytest.approx(share * terms["seconds"] * FPS, abs=0.51)
        assert clips(again) == clips(take)
        assert apart(take, again) < 0.15


def test_a_moved_mark_is_met_by_the_same_steps():
    take = baked(waypoints=(Waypoint("door", 4 - 5j, 1),), stop=True)
    again = noted(take, 0, place=4.4 - 4.8j, facing=np.exp(0.3j))
    assert (clips(again), footfalls(again)) == (clips(take), footfalls(take))
    assert abs(hips(again)[-1] - (4.4 - 4.8j)) < 0.02
    assert abs(np.angle(faces(again)[-1]) - 0.3) < 0.05
    assert again.report.met


def test_a_nudged_curve_and_a_new_speed_keep_the_clips():
    take = baked(path=BEND, speed=1.2)
    nudged = noted(take, path=BEND + 0.3j * np.sin(np.pi * ALONG) ** 2)
    brisker = noted(take, speed=1.32)
    assert clips(nudged) == clips(brisker) == clips(take)
    assert nudged.report.path_error[1] < 0.1
    assert speeds(brisker).mean() == pytest.approx(1.32, rel=0.04)


@pytest.mark.parametrize(
    "note", [{"seconds": 13.5}, {"place": 7.4 - 10j}, {"place": 6 - 3j}, {"seconds": 20}]
)
def test_a_note_on_a_waypoint_leaves_all_before_the_previous_one(note):
    take = baked(waypoints=ROUTE)
    again = noted(take, 2, **note)
    assert again.report.met
    until = take.report.arrivals[1].take_frame
    assert again.report.arrivals[1].take_frame == until
    assert np.abs(again.motion.heads[:until] - take.motion.heads[:until]).max() < 0.01


def test_the_legs_after_a_note_are_kept_too():
    take = baked(waypoints=ROUTE)
    assert clips(noted(take, 0, place=0.3 - 4j)) == clips(noted(take, 1, wait=1.2)) == clips(take)


def test_earlier_legs_give_up_their_times_for_an_arrival_that_needs_them():
    take = baked(waypoints=(Waypoint("a", -8j), Waypoint("b", -11j, seconds=9)))
    again = noted(take, 1, seconds=5)
    assert again.report.met
    assert again.report.frames == 5 * FPS + 1


def test_other_tags_a_stop_and_a_far_mark_are_obeyed():
    take = baked(waypoints=(Waypoint("door", -7j),))
    assert speeds(noted(take, tags="jog")).mean() > 1.5 * speeds(take).mean()
    assert speeds(noted(take, stop=True))[-1] < 0.1
    further = noted(take, 0, place=-12j)
    assert further.report.met
    assert np.abs(further.motion.heads[:60] - take.motion.heads[:60]).max() < 0.1


def test_an_obstacle_is_gone_round_and_its_detour_goes_with_it():
    blocked = np.zeros((100, 140), bool)
    blocked[40:60, 65:75] = True
    plan = FloorPlan(blocked, -5 - 11j, 0.1, 0.35)
    round_it = noted(baked(waypoints=(Waypoint("door", -8j),)), floor_plan=plan)
    assert round_it.report.met
    assert np.abs(hips(round_it).real).max() > 1.2
    assert np.abs(hips(noted(round_it, floor_plan=None)).real).max() < 0.6


def test_a_lost_transition_changes_only_its_own_leg_and_what_follows():
    (library, graph), take = built(), baked(waypoints=ROUTE)
    joins, found = take.context.walk.joins, graph.candidates
    last = np.flatnonzero(~take.context.graph.made[np.maximum(joins.source, joins.target)])[-1]
    kept = (found.source != joins.source[last]) | (found.target != joins.target[last])
    again = noted(take, source=(library, replace(graph, candidates=found[kept])))
    used = again.context.walk.joins
    assert not ((used.source == joins.source[last]) & (used.target == joins.target[last])).any()
    assert again.report.met
    until = take.report.arrivals[0].take_frame
    assert np.abs(again.motion.heads[:until] - take.motion.heads[:until]).max() < 0.01


@pytest.mark.parametrize("terms", [{"path": BEND}, {"waypoints": ROUTE[:2], "stop": True}])
def test_a_report_alone_is_enough_to_keep_the_clips(terms):
    take = baked(seconds=9.5 - 1.5 * ("path" in terms), **terms)
    request = take.context.request
    record = record_from_report(built()[0], request, take.report)
    assert clips(noted(take, record=record, seconds=1.05 * request.seconds)) == clips(take)
