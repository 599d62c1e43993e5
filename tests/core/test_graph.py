from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import GraphError
from motion_graphs.core.base.skeleton import Poses
from motion_graphs.core.graph.graph_model import Gait
from motion_graphs.core.graph.network import Network
from motion_graphs.core.library.sampling import interpolate
from motion_graphs.core.request import Waypoint
from tests.core.take_helpers import built, captures, graph_of, hips, jolt, slide, speeds, take_of


def changed(name, edit, **fields):
    capture = captures()[name]
    poses = Poses(capture.poses.rotations.copy(), capture.poses.offsets.copy())
    return replace(capture, poses=edit(poses) or poses, **{"name": "changed", **fields})


def frames_of(graph, track):
    return slice(*graph.tracks.bounds[track : track + 2])


def sideways(poses):
    poses.rotations[:, 0] = quat.multiply(quat.about_axis(2, np.pi / 2), poses.rotations[:, 0])


def stooping(poses):
    spine = captures()["stand"].skeleton.names.index("spine")
    poses.rotations[60:120, spine] = quat.about_axis(0, 1.5 * np.sin(np.linspace(0, np.pi, 60)))


def leaping(poses):
    poses.offsets[80:95, 0, 2] += 1.2 * np.linspace(0, 1, 15) * np.linspace(1, 0, 15)


@pytest.mark.parametrize(
    ("name", "edit", "frame", "gaits"),
    [
        ("stand", lambda poses: None, 90, Gait.STAND),
        ("walk brisk", lambda poses: None, 90, Gait.WALK),
        ("jog", lambda poses: None, 50, Gait.RUN),
        ("walk", lambda poses: poses[::-1], 60, Gait.WALK | Gait.BACKWARD),
        ("walk", sideways, 60, Gait.WALK | Gait.SIDESTEP),
        ("stand", stooping, 90, Gait.STAND | Gait.CROUCH),
        ("stand", leaping, 87, Gait.STAND | Gait.JUMP),
    ],
)
def test_a_gait_is_measured_whatever_the_clip_is_called(name, edit, frame, gaits):
    _, graph = graph_of([captures()["walk slow"], changed(name, edit)], mirror=False)
    assert graph.frames.gaits[frames_of(graph, 1)][frame] == gaits


def test_only_the_middle_of_a_turn_is_a_turn():
    _, graph = built("walk", "walk turn left", mirror=False)
    turning = graph.frames.gaits[frames_of(graph, 1)] & Gait.TURN > 0
    assert turning.any()
    assert not turning[:20].any()
    assert not turning[-20:].any()


@pytest.mark.parametrize("fps", [30, 120])
def test_a_glitch_is_never_played_even_between_the_graphs_frames(fps):
    def glitched(poses):
        poses = interpolate(poses, np.arange(0, len(poses) - 1, 30 / fps))
        poses.offsets[2 * fps + 1, 0, 2] += 0.12
        poses.rotations[0] = quat.IDENTITY  # as a converted file opens
        return poses

    source = graph_of([changed("walk brisk", glitched, fps=fps)])
    clean = source[1].frames.clean[frames_of(source[1], 0)]
    assert not clean[[0, 60]].any()
    assert clean.mean() > 0.9
    assert "glitches" in source[1].usage[0].reason
    for seed in range(3):
        assert jolt(take_of(source, seconds=15, seed=seed).motion.heads) < 0.08


def test_a_sloping_capture_floor_does_not_show():
    def sloping(poses):
        poses.offsets[:, 0, 2] += np.linspace(-0.03, 0.03, len(poses))

    source = graph_of([changed("walk brisk", sloping)])
    heads = take_of(source, seconds=12).motion.heads
    lowest = heads[:, [leg.toe for leg in source[0].body.legs], 2].min(axis=1)
    assert np.ptp(np.percentile(lowest, [10, 60])) < 0.006


def test_gaits_that_were_never_joined_are_bridged():
    source = built("walk", "jog", "stand")
    marks = Waypoint("a", -4j), Waypoint("b", -18j, tags="run")
    take = take_of(source, waypoints=marks, start_still=True, stop=True)
    pace = speeds(take)
    assert take.report.met
    assert sum(piece.bridged for piece in take.report.pieces) >= 2, "into the run, and out"
    assert max(pace[0], pace[-1]) < 0.1
    assert pace.max() > 2.2
    assert np.diff(hips(take)).imag.max() < 0.002, "the hips never lurch backward"
    assert jolt(take.motion.heads) < 0.12


def test_a_captured_change_of_gait_is_preferred_to_a_bridge():
    marks = Waypoint("a", -4j), Waypoint("b", -18j, tags="run")
    pieces = take_of(waypoints=marks, start_still=True, stop=True).report.pieces
    assert not any(piece.bridged for piece in pieces)


@pytest.mark.parametrize(("frames", "mirror"), [(38, True), (52, False)])
def test_one_walk_cycle_is_enough(frames, mirror):
    source = graph_of([changed("walk", lambda poses: poses[20 : 20 + frames])], mirror=mirror)
    take = take_of(source, path=np.array([0, 6, 10 + 2j]), tolerance=0.3)
    assert take.report.met
    assert slide(take) < 0.01


def test_the_threshold_is_held_to_and_a_higher_one_keeps_more():
    low, high = (built("walk", "walk turn left", threshold=metres)[1] for metres in (0.01, 0.05))
    assert low.transitions.level[~low.transitions.bridge].max() <= 0.01
    assert high.transition_count > low.transition_count


def test_a_clip_too_short_to_blend_is_refused_or_named():
    short = changed("walk", lambda poses: poses[:8])
    with pytest.raises(GraphError, match="frames in a row"):
        graph_of([short])
    _, graph = graph_of([captures()["walk"], short])
    assert graph.usage[1].reason == "shorter than one blend"
    assert "changed" in graph.warnings[0]


@given(st.integers(0, 10_000))
def test_the_network_agrees_with_plain_relaxation(seed):
    random, size = np.random.default_rng(seed), 40
    onward = np.r_[random.random(size - 1) < 0.85, False]
    leave, land = random.integers(0, size, (2, 7))
    playing, blending = random.uniform(0.1, 1, size), random.uniform(0.1, 3, 7)
    goal = np.where(random.random(size) < 0.06, 0.0, np.inf)
    network = Network(np.ones(size, bool), onward, leave, land, np.arange(7))
    edges = [(f, f + 1, playing[f]) for f in np.flatnonzero(onward)]
    edges += zip(leave, land, blending, strict=True)

    cost, alive = goal.copy(), set(range(size))
    for _ in range(size):
        alive = {start for start, end, _ in edges if end in alive}
        for start, end, price in edges:
            cost[start] = min(cost[start], price + cost[end])
    np.testing.assert_allclose(network.cost_to(goal, playing, blending), cost, atol=0.01)
    assert (network.leading_to(goal == 0) == np.isfinite(cost)).all()
    assert set(np.flatnonzero(network.endless)) == alive
