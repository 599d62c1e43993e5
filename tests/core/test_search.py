import numpy as np
import pytest

from motion_graphs.core.base.errors import RequestError
from motion_graphs.core.request import Waypoint
from motion_graphs.core.search import costs
from motion_graphs.core.search.beam import Beam, search
from motion_graphs.core.search.guides import AlongPath, ToMark
from motion_graphs.core.search.path import Path
from motion_graphs.core.search.problem import SearchProblem
from motion_graphs.core.search.repertoire import repertoire_of
from motion_graphs.core.search.states import States
from tests.core.take_helpers import CIRCLE, FPS, built, faces, hips, jolt, slide, speeds, take_of

EVERYTHING = Beam(width=10**7, cell=1e-7)


def cheapest_by_enumeration(problem, starts):
    """Every walk, with nothing merged and nothing dropped."""
    (states, remaining, _), best, walks, step = problem.begin(starts), np.inf, 0, 0
    while len(states):
        ends, _ = problem.finish(states, remaining, step)
        best, walks = min(best, ends.cost.min(initial=np.inf)), walks + len(ends)
        states, remaining, _ = problem.advance(states, remaining, step)
        step += 1
    return best, walks


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("along_path", [False, True])
def test_the_search_finds_what_enumeration_does(seed, along_path):
    library, graph = built("walk", "walk turn left", threshold=0.02)
    style, random = repertoire_of(library, graph).travel(""), np.random.default_rng(seed)
    mark = -2.1j * np.exp(1j * random.uniform(-0.5, 0.5))
    path = Path.through(np.array([0, -1j, mark]), 0.3)
    guide = AlongPath(path, path.length, 0) if along_path else ToMark(mark, 0.7)
    terms = costs.Tags(), costs.Pace(1.2), costs.Miss(guide, 0.1), costs.Deadline(1.75, 0.08, 0.15)
    terms = costs.basic_terms(costs.Variety(seed), *terms)
    problem = SearchProblem(style, guide, terms, 1.2, 2.1, most_miss=0.3)
    frames = random.choice(np.flatnonzero(style.home), 6)
    starts = States.starting(frames, 0j, -1j * graph.frames.facing[frames].conj(), np.zeros(6))

    best, walks = cheapest_by_enumeration(problem, starts)
    assert walks > 1000
    assert search(problem, starts, EVERYTHING).cost == pytest.approx(best)
    assert search(problem, starts, Beam()).cost < best + 0.5


@pytest.mark.parametrize("degrees", [0, 70, 180, -120])
def test_a_target_is_met_on_the_frame(degrees):
    place = -4j * np.exp(1j * np.radians(degrees))
    take = take_of(waypoints=(Waypoint("door", place, seconds=4.5),))
    assert take.report.met
    assert len(hips(take)) == 4.5 * FPS + 1
    np.testing.assert_allclose(hips(take)[[0, -1]], [0, place], atol=1e-3)
    assert faces(take)[0] == pytest.approx(-1j, abs=0.02)
    assert speeds(take).max() < 2, "a walk can do it"


def test_a_path_that_crosses_itself_is_walked_whole():
    path = 4 * CIRCLE.imag + 2j * (CIRCLE**2).imag
    take = take_of(path=path)
    assert np.abs(hips(take)[:, None] - path).min(axis=0).max() < 0.08
    assert 1.0 < speeds(take).mean() < 1.5, "at the capture's own pace"


def test_tolerance_smooths_a_shaky_line_and_does_not_shrink_it():
    shaky = 3 * CIRCLE * (1 + 0.04 * np.sin(np.linspace(0, 40 * np.pi, 200)))
    take = take_of(path=shaky, tolerance=0.3)
    assert np.abs(np.abs(hips(take)) - 3).max() < 0.12
    assert take.report.path_error[1] > 0.05, "the report measures from the line as drawn"


def test_the_advice_on_a_missed_time_works():
    mark = Waypoint("door", 3j)
    take = take_of(waypoints=(mark,), seconds=1)
    assert not take.report.met
    assert take.report.frames == FPS + 1
    assert speeds(take).max() < 3.5
    assert take.report.miss == pytest.approx(abs(hips(take)[-1] - 3j))
    needs = float(take.report.warnings[0].split("about ")[1].split()[0])
    assert take_of(waypoints=(mark,), seconds=needs).report.met


@pytest.mark.parametrize("seconds", [3, 4, 5, 7])
def test_a_stop_is_never_given_up_for_a_time(seconds):
    marks = (Waypoint("door", -6j),)
    take = take_of(waypoints=marks, seconds=seconds, start_still=True, stop=True)
    assert take.report.seconds == seconds
    assert speeds(take)[-1] < 0.15
    assert take.report.met == (take.report.miss < 0.02)


def test_with_time_to_spare_it_stands_on_the_mark_and_says_so():
    take = take_of(waypoints=(Waypoint("door", -3j),), seconds=9)
    assert take.report.met
    assert np.abs(hips(take)[-3 * FPS :] + 3j).max() < 0.1
    assert abs(np.angle(faces(take)[-1] / -1j)) < 0.25
    assert "stands there until 9 s" in take.report.warnings[0]


def test_a_step_up_to_a_counter_is_taken_in_short_steps():
    take = take_of(waypoints=(Waypoint("counter", -0.8j),), start_still=True, stop=True)
    assert take.report.met
    assert speeds(take).sum() / FPS < 1.3
    assert slide(take) < 0.01


def test_two_waypoints_in_one_place_cause_no_hitch():
    marks = Waypoint("a", -4j), Waypoint("b", -4j), Waypoint("c", -8j)
    assert speeds(take_of(waypoints=marks)).min() > 0.7


def test_a_wander_is_varied_and_repeatable():
    first, again, other = (take_of(seconds=60, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.motion.heads, again.motion.heads)
    assert abs(hips(first)[-1] - hips(other)[-1]) > 1
    assert speeds(first).min() > 0.2
    late = first.report.pieces[len(first.report.pieces) // 2 :]
    assert len({(piece.clip, piece.mirrored) for piece in late}) >= 4
    assert np.ptp(np.unwrap(np.angle(faces(first)))) > 2


def test_a_dead_end_does_not_trap_a_walk():
    take = take_of(built("walk", "walk stop"), seconds=40)
    assert speeds(take)[:-FPS].min() > 0.5


@pytest.mark.parametrize(("speed", "gait"), [(1.0, "walk"), (1.5, "walk"), (2.7, "jog")])
def test_the_speed_chooses_the_gait(speed, gait):
    take = take_of(path=np.array([0, 15 + 0j]), speed=speed)
    assert 15 / take.report.seconds == pytest.approx(speed, rel=0.03)
    assert all(gait in piece.clip for piece in take.report.pieces)


def test_a_leg_too_short_for_its_tags_says_so():
    marks = (Waypoint("near", -2.2j, tags="jog"),)
    report = take_of(
        built("walk", "walk start", "walk stop", "walk to jog", "jog", "jog to walk"),
        waypoints=marks,
        start_still=True,
        stop=True,
    ).report
    assert not report.met
    assert '"near"' in report.warnings[0]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"path": np.array([1j, 1j])}, "no length"),
        ({"seconds": 2, "speed": 1}, "not both"),
        ({"seconds": float("nan")}, "seconds is nan"),
        ({"tags": "moonwalk"}, "Known tags: stand, walk, run"),
        ({"tags": "walk -walk"}, "exclude every frame"),
        ({"waypoints": (Waypoint("a", 0j),)}, 'already at "a"'),
        ({"waypoints": (Waypoint("a", 3j, tags="stand"),)}, '"a".*stays on the spot'),
        ({"waypoints": (Waypoint("a", 3j, seconds=4), Waypoint("b", 6j, seconds=3))}, '"b".*rise'),
        (
            {"waypoints": (Waypoint("a", 3j, seconds=7, perform="wave"),), "seconds": 8},
            "take has 8",
        ),
    ],
)
def test_a_bad_request_names_its_cause(terms, cause):
    with pytest.raises(RequestError, match=cause):
        take_of(**terms)


def test_a_leg_whose_time_the_one_before_used_up_is_still_walked():
    marks = Waypoint("a", -4j, seconds=3.5, perform="wave"), Waypoint("b", -8j, seconds=5)
    report = take_of(waypoints=marks).report
    assert not report.met
    assert report.miss < 0.02
    assert report.arrivals[1].late > 3


def test_a_loop_with_too_little_time_still_closes():
    take = take_of(path=3 * CIRCLE, loop=True, seconds=2)
    assert not take.report.met
    assert abs(hips(take)[-1] - hips(take)[0]) < 1e-3
    assert speeds(take).max() < 3.5


@pytest.mark.parametrize("seconds", [1, 3, 20])
def test_a_standing_loop_of_any_length_takes_no_step(seconds):
    take = take_of(tags="stand", loop=True, seconds=seconds)
    heads = take.motion.heads
    assert (take.report.met, take.report.seconds) == (True, seconds)
    assert np.ptp(take.motion.feet, axis=0).max() < 0.015
    assert jolt(np.r_[heads[:-1], heads]) < 0.005


def test_an_unpolished_stop_needs_a_captured_stand():
    with pytest.raises(RequestError, match="no standing"):
        take_of(built("walk"), stop=True, polish=False)
