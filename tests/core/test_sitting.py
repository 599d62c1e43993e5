import numpy as np
import pytest

from benchmarks.chairs import Chair
from motion_graphs.core.acts.find_sits import sits_of
from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.request import Seat, Waypoint
from tests.core.take_helpers import CIRCLE, built, hips, jolt, slide, take_of
from tests.core.test_real_takes import real

OUT = Waypoint("out", 0j)


def on(chair, name="Chair", **terms):
    seat = Seat(chair.place, chair.facing, chair.height, 0.22, 0.22)
    return Waypoint(name, chair.place, seat=seat, **terms)


def legs(take):
    limbs = take.motion.rig.body.legs
    return take.motion.heads[:, [[leg.thigh, leg.knee, leg.ankle, leg.toe] for leg in limbs]]


def seated(take, chair):
    """The frames on which it is on the chair, as the eye would have it."""
    off, over, turn = chair.sat_on(legs(take))
    return np.flatnonzero((off < 0.05) & (np.abs(over - 0.1) < 0.02) & (turn < 10))


def codes(take):
    return [notice.code for notice in take.report.notices]


def test_sitting_is_found_by_its_shape_and_not_in_any_other_clip():
    library, graph = built()
    sits = sits_of(library, graph)
    tracks = graph.track[[sit.seated.first for sit in sits]]
    assert {library.clips[track % len(library.clips)].name for track in tracks} == {"sit"}
    assert sits[0].height == pytest.approx(0.45, abs=0.02)
    assert sits[0].down.frames > 20 < sits[0].up.frames


@pytest.mark.parametrize(
    ("facing", "height"), [(1j, 0.45), (1, 0.31), (-1j, 0.59), (np.exp(-2.4j), 0.5)]
)
def test_it_sits_for_the_wait_from_any_side_and_walks_on(facing, height):
    chair = Chair(-4j, facing, height)
    take = take_of(waypoints=(on(chair, wait=2), OUT))
    first, frames = take.report.arrivals[0].take_frame, seated(take, chair)
    assert (take.report.met, take.report.warnings) == (True, ())
    assert set(range(first, first + 61)) <= set(frames)
    assert len(frames) < 85
    assert chair.clear_of(legs(take)).min() > 0.01
    assert np.abs(np.diff(hips(take)[:first])).sum() < 4 + 2
    assert abs(hips(take)[-1]) < 0.03
    assert slide(take) < 0.015
    assert jolt(take.motion.heads) < 0.07


@pytest.mark.parametrize("fps", [24, 60])
def test_the_arrival_is_the_moment_of_being_seated_and_the_last_seat_is_kept(fps):
    chair = Chair(-4j, 1)
    take = take_of(waypoints=(on(chair, seconds=6.5),), seconds=30, fps=fps)
    assert (take.report.met, take.report.frames) == (True, 30 * fps + 1)
    assert take.report.arrivals[0].take_frame == pytest.approx(6.5 * fps, abs=1)
    assert set(range(round(6.5 * fps), 30 * fps + 1)) <= set(seated(take, chair))
    # It is longer than the clip, and neither freezes nor jumps.
    heads = take.motion.heads[20 * fps :]
    assert np.ptp(heads, axis=0).max() > 0.005
    assert jolt(heads) < 0.005


def test_the_hands_stay_on_the_thighs_whatever_the_height():
    def over_thigh(height):
        motion = take_of(waypoints=(on(Chair(-2j, 1j, height), wait=1.5),)).motion
        at = dict(zip(motion.rig.skeleton.names, motion.heads[-20], strict=True))
        thigh = at["shin.L"] - at["thigh.L"]
        return np.linalg.norm(np.cross(at["hand.L"] - at["thigh.L"], thigh)) / np.linalg.norm(thigh)

    assert over_thigh(0.3) == pytest.approx(over_thigh(0.45), abs=0.025)


def test_too_little_time_names_the_time_that_was_asked():
    report = take_of(waypoints=(on(Chair(-6j), seconds=4.5), OUT)).report
    assert not report.met
    assert 'Cannot reach "Chair" in 4.5 s' in report.warnings[0]
    assert report.arrivals[0].late == pytest.approx(report.arrivals[0].take_frame / 30 - 4.5)


def test_waypoints_in_a_row_on_a_seat_stay_seated():
    chair = Chair(-3j, 1j)
    take = take_of(waypoints=(on(chair, wait=1), on(chair, wait=2), OUT))
    first, second, _ = (arrival.take_frame for arrival in take.report.arrivals)
    assert (take.report.met, second - first) == (True, 30)
    assert set(range(first, first + 91)) <= set(seated(take, chair))


def test_it_stands_up_to_wave_and_goes_from_one_seat_to_the_next():
    chair, other = Chair(-3j, 1j), Chair(0.9 - 3j, 1j)
    wave = Waypoint("Chair", chair.place, perform="wave")
    take = take_of(waypoints=(on(chair, wait=1), wave, on(other, "Other", wait=1)))
    waves = next(
        piece.take_frame
        for piece in take.report.pieces
        if piece.clip == "wave" and piece.last > 100
    )
    assert take.report.met
    assert seated(take, chair).max() < waves < seated(take, other).min()
    assert min(own.clear_of(legs(take)).min() for own in (chair, other)) > 0


@pytest.mark.parametrize(
    ("terms", "ends_seated"),
    [
        ({"path": np.array([-5 - 2j, 5 - 2j])}, False),
        ({"path": np.array([2j, -3j])}, True),
        ({"path": 2.2 * CIRCLE, "loop": True}, False),
        ({"loop": True}, False),
    ],
)
def test_it_sits_beside_a_path_at_its_end_and_in_a_loop(terms, ends_seated):
    chair = Chair(-3j, 1j)
    take = take_of(waypoints=(on(chair, wait=1),), **terms)
    first = take.report.arrivals[0].take_frame
    assert (take.report.met, take.report.warnings) == (True, ())
    assert set(range(first, first + 31)) <= set(seated(take, chair))
    assert (seated(take, chair)[-1] == take.report.frames - 1) == ends_seated
    assert chair.clear_of(legs(take)).min() > 0
    assert slide(take) < 0.015
    assert jolt(take.motion.heads) < 0.07


def test_a_path_that_is_drawn_through_the_seat_is_warned_of():
    take = take_of(waypoints=(on(Chair(-3j, 1j)),), path=np.array([0, -7j]))
    assert codes(take) == ["obstacle"]
    assert 'through the seat "Chair"' in take.report.warnings[0]


def test_a_long_capture_gives_a_low_sit_and_a_high_one(shared):
    library, graph = real(shared / "mocap" / "cmu14")[0]
    heights = {}
    for sit in sits_of(library, graph):
        clip = library.clips[graph.track[sit.seated.first] % len(library.clips)]
        heights.setdefault(clip.name, []).append(sit.height)
    expected = {"14_27": 0.66, "14_29": 0.64, "14_31": 0.34, "14_32": 0.34}
    assert {name: np.median(own) for name, own in heights.items()} == pytest.approx(
        expected, abs=0.05
    )


def test_a_take_that_begins_seated_stands_up_first():
    chair = Chair(-3j, 1, 0.55)
    before = take_of(waypoints=(on(chair, wait=1),)).motion[-5:]
    take = take_of(before=before, waypoints=(Waypoint("behind", -4 - 3j),))
    assert take.report.met
    assert 8 < len(seated(take, chair)) < 30
    assert chair.clear_of(legs(take)).min() > 0
    assert jolt(np.r_[before.heads[:-1], take.motion.heads]) < 0.07


@pytest.mark.parametrize(("height", "met"), [(0.66, True), (1.1, False), (0.0, False)])
def test_a_seat_far_from_any_sit_says_so(height, met):
    take = take_of(waypoints=(on(Chair(-3j, 1j, height), wait=1),))
    assert (take.report.met, take.report.arrivals[0].met, codes(take)) == (
        met,
        met,
        ["seat_height"],
    )
    assert f'"Chair" is {height:.2f} m high' in take.report.warnings[0]


@pytest.mark.parametrize(
    ("names", "terms", "polish", "cause"),
    [
        (("walk", "walk stop", "stand"), {}, True, "no clip sits"),
        ((), {"perform": "wave"}, True, '"wave" has no sitting in it: choose one of sit'),
        ((), {}, False, "turn polish on"),
        ((), {"seconds": 1}, True, r"it takes \d.\d s there"),
    ],
)
def test_a_sit_that_cannot_be_made_is_refused(names, terms, polish, cause):
    with pytest.raises(RequestError, match=f'Waypoint "Chair": .*{cause}'):
        take_of(built(*names), waypoints=(on(Chair(-3j), **terms),), polish=polish)
