"""Paths and targets with default settings. Each figure is the worst of all the takes."""

import numpy as np

from benchmarks.measuring import FPS, Bench, drift, path_error, print_columns, worst_pair
from motion_graphs import api

ALONG = np.linspace(0, 1, 400)
ROUND = 2 * np.pi * ALONG[:-1]
PATHS = {
    "line": (20 * ALONG + 0j, False),
    "circle": (3 * np.exp(1j * ROUND), True),
    "eight": (4 * np.sin(ROUND) + 2j * np.sin(2 * ROUND), True),
    "slalom": (20 * ALONG + 1j * np.sin(2 * np.pi * 20 / 6 * ALONG), False),
    "spiral": ((1.5 + 3.5 * ALONG) * np.exp(4j * np.pi * ALONG), False),
}
DIRECTIONS = 16
WALKING, TURNING = 1.15, 0.45  # m/s, and seconds a radian: a deadline that a walk can meet


def column(name: str) -> dict[str, str]:
    bench = Bench(name)
    takes, errors, drifts, misses, frames_off = [], [], [], [], []
    for points, closed in PATHS.values():
        curve = bench.curve(points, closed)
        takes.append(bench.measure(api.follow_path, curve))
        errors.append(path_error(takes[-1], curve))
        drifts.append(drift(bench.armature, takes[-1].motion, curve))
    for index in range(DIRECTIONS):
        metres, turn = 2 + 2 * index % 5, np.exp(2j * np.pi * index / DIRECTIONS)
        seconds = round(metres / WALKING + TURNING * abs(np.angle(turn)), 1)
        place = -1j * metres * turn
        takes.append(bench.measure(api.reach_target, bench.empty(place), seconds=seconds))
        misses.append(100 * abs(takes[-1].hips[-1] - place))
        frames_off.append(abs(len(takes[-1].hips) - 1 - round(seconds * FPS)))
    first, *speeds = [take.faster for take in takes]
    return {
        "path error, mean / worst": worst_pair(errors),
        "drift, mean / worst": worst_pair(drifts),
        "miss at the target": f"{max(misses):.1f} cm, {max(frames_off)} frames off",
        "foot slide": f"{max(take.slide for take in takes):.2f} cm/s",
        "pop": f"{max(take.pop for take in takes):.2f}",
        "invention, mean / worst": worst_pair(take.invention for take in takes),
        "floor": f"{max(take.floor for take in takes):.1f} cm",
        "times faster than it plays: the first bake, of the line": f"{first:.0f}",
        "the slowest of the others": f"{min(speeds):.0f}",
        "their median": f"{np.median(speeds):.0f}",
    }


def main() -> None:
    print_columns("Worst of 5 paths and 16 targets", column)
