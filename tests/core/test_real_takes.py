"""Takes from real captures, held to the ruler's limits."""

import functools
import importlib.util
import sys

import numpy as np
import pytest

from motion_graphs.core.base.skeleton import at_height, from_above, to_world
from motion_graphs.core.controller import Controller
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.graph_model import Gait, Settings
from motion_graphs.core.library.assemble import assemble
from motion_graphs.core.library.sampling import play
from motion_graphs.core.request import Waypoint
from tests.core.take_helpers import CIRCLE, FPS, jolt, take_of


@pytest.fixture(scope="module")
def ruler(shared):
    spec = importlib.util.spec_from_file_location("ruler", shared / "ruler.py")
    module = sys.modules["ruler"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@functools.cache
def real(folder):
    library = assemble(read_captures(folder).captures)[0].library
    seconds = [np.arange(0, (len(c.poses) - 1) / c.fps, 1 / FPS) for c in library.clips]
    clips = [
        to_world(library.skeleton.parents, play(clip, times)).heads
        for clip, times in zip(library.clips, seconds, strict=True)
    ]
    return (library, build_graph(library, Settings())), clips


DOOR_THEN_JOG = Waypoint("door", -4j, seconds=3), Waypoint("far", 12 - 4j, 1 + 0j, tags="jog")


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        *((name, {"path": 3 * CIRCLE}) for name in ("cmu16", "accad")),
        *(
            (name, {"waypoints": (Waypoint("t", 3.4 + 1.4j, seconds=4.6),)})
            for name in ("cmu16", "accad")
        ),
        *((name, {"waypoints": DOOR_THEN_JOG, "stop": True}) for name in ("cmu16", "accad")),
        ("cmu16", {"path": 6 * CIRCLE, "tags": "run"}),
        ("bandai", {"waypoints": (Waypoint("a", -5j, perform="wave"), Waypoint("b", -10j))}),
    ],
)
def test_a_take_keeps_to_the_limits(shared, ruler, name, terms):
    source, clips = real(shared / "mocap" / name)
    take, skeleton = take_of(source, **terms), source[0].skeleton
    motion = take.motion.heads
    body = ruler.find_body(list(skeleton.names), skeleton.parents.tolist(), motion)
    bridged = any(piece.bridged for piece in take.report.pieces)
    assert take.report.met
    assert ruler.foot_slide(motion, body, FPS) < 1
    assert ruler.pop(motion, clips, body, FPS) < 2
    assert np.less(
        ruler.invention(motion, clips, body, FPS), (4, 12) if bridged else (3.5, 9)
    ).all()
    if "path" in terms:
        assert np.less(ruler.path_error(motion, body, at_height(terms["path"])), (2.5, 8)).all()
    for arrival, waypoint in zip(take.report.arrivals, terms.get("waypoints", ()), strict=False):
        assert abs(from_above(motion[arrival.take_frame, body.hips]) - waypoint.place) < 0.02


def test_a_brisk_walk_slows_to_a_stop_without_breaking_into_a_run(shared):
    source, _ = real(shared / "mocap" / "cmu16")
    route = Waypoint("a", 13.5 + 0.8j), Waypoint("b", 5.6 + 1.8j)
    take = take_of(source, waypoints=route, facing=1 + 0j, speed=1.7, stop=True)
    assert take.report.miss < 0.02
    assert not (take.context.graph.frames.gaits[take.context.walk.frames] & Gait.RUN).any()


def test_unpolished_a_library_that_only_stands_to_gesture_says_so(shared):
    source, _ = real(shared / "mocap" / "bandai")
    take = take_of(source, waypoints=(Waypoint("a", -4j, wait=2),), polish=False)
    assert "no plain standing" in take.report.warnings[-1]


@pytest.mark.parametrize("seed", [1, 4, 5])
def test_live_control_gets_from_a_walk_to_a_run_and_then_a_jog(shared, seed):
    controller, places = Controller(*real(shared / "mocap/accad")[0], FPS, seed=seed), []
    for frames, *wish in (60 + 3 * seed, 0.9 * (seed % 2), ""), (120, 0, "run"), (120, 0, "jog"):
        for _ in range(frames):
            controller.step(-1j, *wish)
            places.append(controller.place)
    assert abs(places[-121] - places[-136]) * 2 > 3
    assert 2.4 < abs(places[-1] - places[-31]) < 3.3


@pytest.mark.parametrize("radius", [3, 5])
def test_a_run_with_few_transitions_loops_round_any_circle(shared, radius):
    source = real(shared / "mocap/bandai1")[0]
    take = take_of(source, path=radius * CIRCLE, tags="run", loop=True)
    heads = take.motion.heads
    assert take.report.met
    assert 2 * np.pi * radius / take.report.seconds > 2.3
    assert jolt(np.r_[heads[-6:-1], heads[:6]]) < 1.1 * jolt(heads[6:-6])
