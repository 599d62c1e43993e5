"""Tags, routes, waits, loops, how much of a library connects, and the live controller."""

import time
from typing import Any

import numpy as np

from benchmarks.measuring import (
    FPS,
    Bench,
    Measured,
    drift,
    path_error,
    print_table,
    ruler,
    worst_pair,
)
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.core.base.signals import smooth
from motion_graphs.core.base.skeleton import from_above
from motion_graphs.core.controller import Controller
from motion_graphs.core.graph.graph_model import Gait
from motion_graphs.core.graph.network import Network
from motion_graphs.core.graph.usage import playable
from motion_graphs.core.search.repertoire import repertoire_of

ROUND = np.exp(2j * np.pi * np.arange(400) / 400)
STILL, RUNNING = 0.15, 2.2  # m/s
TURNED = np.radians(10)  # from the new direction
Row = tuple[str, str, str]


def quality(*takes: Measured) -> str:
    bridges = sum(piece.bridged for take in takes for piece in take.report.pieces)
    return (
        f"{max(take.slide for take in takes):.2f} cm/s; {max(take.pop for take in takes):.2f}; "
        f"{max(take.floor for take in takes):.1f} cm; "
        f"{worst_pair(take.invention for take in takes)}; {bridges}"
    )


def speeds(take: Measured) -> Any:
    return np.abs(np.diff(take.hips)) * FPS


def off_path(bench: Bench, curve: Any, *takes: Measured) -> str:
    errors = worst_pair(path_error(take, curve) for take in takes)
    drifts = worst_pair(drift(bench.armature, take.motion, curve) for take in takes)
    return f"path error {errors}, drift {drifts}"


def route(bench: Bench, *waypoints: tuple[Any, dict[str, Any]], **options: Any) -> Measured:
    for target, how in waypoints:
        api.add_waypoint(bench.armature, target, **how)
    take = bench.measure(api.follow_route, **options)
    api.clear_route(bench.armature)
    return take


def running_circle(bench: Bench) -> Row:
    curve = bench.curve(6 * ROUND, closed=True)
    take = bench.measure(api.follow_path, curve, tags="run")
    result = f"{speeds(take).min():.2f} m/s at least; {off_path(bench, curve, take)}"
    return "run a circle of radius 6 m", result, quality(take)


def door_then_jog(bench: Bench) -> Row:
    takes, misses, turns, in_order = [], [], [], 0
    names, _ = ruler.skeleton(bench.armature)
    library = storage.load_library(bench.armature)
    thighs = [names.index(library.skeleton.names[leg.thigh]) for leg in library.body.legs]
    for side, faces in ((side, faces) for side in (1, -1) for faces in (1, 1j, -1, -1j)):
        door, mark = -4j, 12 * side - 4j
        legs = (
            (bench.empty(door), {"seconds": 3}),
            (bench.empty(mark, faces), {"tags": "jog", "face": True}),
        )
        takes.append(take := route(bench, *legs, stop=True))
        misses += [abs(take.hips[3 * FPS] - door), abs(take.hips[-1] - mark)]
        left, right = from_above(take.motion[-1, thighs])
        turns.append(abs(np.angle(-1j * (left - right) / faces)))
        pace = smooth(speeds(take), FPS / 6)
        in_order += pace[: 3 * FPS].max() < RUNNING < pace.max() and speeds(take)[-3:].max() < STILL
    return (
        "a door at 3 s, jog 12 m aside, stop facing (2 sides, 4 facings)",
        f"{100 * max(misses):.1f} cm; {np.degrees(max(turns)):.1f}°; "
        f"{in_order} of {len(takes)} walk, run, then stand",
        quality(*takes),
    )


def wave(bench: Bench) -> Row:
    take = route(bench, (bench.empty(-5j), {"perform": "wave"}), (bench.empty(-10j), {}))
    piece = max((p for p in take.report.pieces if "wave" in p.clip), key=lambda p: p.last - p.first)
    clip = next(c for c in storage.load_library(bench.armature).clips if c.name == piece.clip)
    waving = take.hips[piece.take_frame :][: piece.last - piece.first]
    arrival = take.hips[take.report.arrivals[0].take_frame]
    return (
        "walk 5 m, wave, walk on",
        f"frames {piece.first} to {piece.last} of {len(clip.poses)}, the rest in its blends; "
        f"{100 * abs(arrival + 5j):.1f} cm on arrival, "
        f"{100 * np.abs(waving + 5j).max():.0f} cm at most",
        quality(take),
    )


def wait(bench: Bench) -> Row:
    legs = (bench.empty(-4j), {"wait": 2}), (bench.empty(2 - 8j), {})
    take = route(bench, *legs, start_still=True, stop=True)
    pace, arrives = speeds(take), take.report.arrivals[0].take_frame
    parts = pace[:5], pace[arrives : arrives + 2 * FPS], pace[-5:]
    result = "hips at most " + ", ".join(f"{100 * part.max():.0f}" for part in parts) + " cm/s"
    return "start still, wait 2 s, stop", result, quality(take)


def timed_line(bench: Bench) -> Row:
    curve, times = bench.curve(np.array([0, 20 + 0j])), (12, 16, 20)
    takes = [bench.measure(api.follow_path, curve, seconds=seconds) for seconds in times]
    rates = {clip.key: clip.fps for clip in storage.load_library(bench.armature).clips}
    played = [sum((p.last - p.first) / rates[p.key] for p in take.report.pieces) for take in takes]
    late = max(abs(len(t.hips) - 1 - s * FPS) for t, s in zip(takes, times, strict=True))
    scaled = np.abs(np.array(times) / played - 1).max()
    result = f"{late} frames off; {off_path(bench, curve, *takes)}; retimed by {scaled:.0%}"
    return "20 m in 12, 16 and 20 s", result, quality(*takes)


def connected(bench: Bench) -> Row:
    library, graph = storage.load_library(bench.armature), storage.load_graph(bench.armature)
    tagging = repertoire_of(library, graph).tagging
    hub = Network.of(graph.transitions, graph.track, tagging.select("walk").wanted).hub
    reached, returns = playable(graph, hub)
    tagged = graph.frames.gaits & (Gait.WALK | Gait.RUN) > 0
    plain = tagged & tagging.matching(set(), {"backward", "sidestep", "jump", "crouch"})
    both = reached & returns
    return (
        "walk and run frames that a walk reaches and returns from",
        f"{both[plain].mean():.1%} ({both[tagged].mean():.1%} with jumps, crouches and the like)",
        "",
    )


def loop(bench: Bench) -> Row:
    take = bench.measure(api.follow_path, bench.curve(3 * ROUND, closed=True), loop=True)
    seam = np.concatenate([take.motion[-3:-1], take.motion[:3]])
    gap = 100 * np.abs(take.motion[-1] - take.motion[0]).max()
    jolts = [
        np.linalg.norm(np.diff(m[:, take.body.main], 2, axis=0), axis=-1)
        for m in (seam, take.motion)
    ]
    share = (jolts[0].max(axis=0) / jolts[1][1:-1].max(axis=0)).max()
    result = f"{share:.2f} of the peak elsewhere, for the worst bone; ends {gap:.2f} cm apart"
    return "a loop", result, quality(take)


def controller(bench: Bench) -> Row:
    library, graph = storage.load_library(bench.armature), storage.load_graph(bench.armature)
    hold, ways = 97, -1j * np.cumprod([1] + [1j, -1j, -1j, 1j, 1j] * 3)
    started = time.process_time()
    live = Controller(library, graph, FPS)
    poses = [live.step(complex(way)) for way in ways for _ in range(hold)]
    each = (time.process_time() - started) / len(poses)
    hips = from_above(np.array([pose.heads[0, library.body.hips] for pose in poses]))
    course = np.gradient(smooth(hips, FPS / 8, keep_slope=True)).reshape(len(ways), hold)
    turned = (np.abs(np.angle(course / ways[:, None])) < TURNED)[1:]
    took = np.where(turned.any(axis=1), turned.argmax(axis=1), hold) / FPS
    result = f"{1000 * each:.1f} ms a frame; {len(took)} turns of 90°: {took.mean():.2f} s"
    result += f" on average, {took.max():.2f} s at most"
    return "the controller", result, ""


def main() -> None:
    rows = []
    for name, cases in (
        ("cmu16", (running_circle, door_then_jog, timed_line, connected, loop, controller)),
        ("accad", (door_then_jog, wait, connected)),
        ("bandai", (wave,)),
    ):
        bench = Bench(name)
        rows += [(name, *case(bench)) for case in cases]
    print_table(("On", "Request", "Result", "Slide; pop; floor; invention; bridges"), *rows)
