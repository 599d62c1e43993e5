"""Paths and targets with default settings. Each figure is the worst of all the takes."""

import numpy as np

from benchmarks.measuring import FPS, Bench, path_error, print_table, worst_pair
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
TARGETS = {
    "path error, mean / worst": "2.5 / 8 cm; accad 4 / 12 cm",
    "miss at the target": "2 cm, on the exact frame",
    "foot slide": "1 cm/s",
    "pop": "2",
    "invention, mean / worst": "3 / 7 cm; accad 3.5 / 9 cm",
    "the lowest foot's median height, from the capture's": "2 cm",
    "whole bake, against its animation's length": "20 times faster",
}


def column(name: str) -> list[str]:
    bench = Bench(name)
    takes, errors, misses, frames_off = [], [], [], []
    for points, closed in PATHS.values():
        curve = bench.curve(points, closed)
        takes.append(bench.measure(api.follow_path, curve))
        errors.append(path_error(takes[-1], curve))
    for index in range(DIRECTIONS):
        metres, turn = 2 + 2 * index % 5, np.exp(2j * np.pi * index / DIRECTIONS)
        seconds = round(metres / WALKING + TURNING * abs(np.angle(turn)), 1)
        place = -1j * metres * turn
        takes.append(bench.measure(api.reach_target, bench.empty(place), seconds=seconds))
        misses.append(100 * abs(takes[-1].hips[-1] - place))
        frames_off.append(abs(len(takes[-1].hips) - 1 - round(seconds * FPS)))
    speeds = [take.faster for take in takes]
    return [
        worst_pair(errors),
        f"{max(misses):.1f} cm, {max(frames_off)} frames off",
        f"{max(take.slide for take in takes):.2f} cm/s",
        f"{max(take.pop for take in takes):.2f}",
        worst_pair(take.invention for take in takes),
        f"{max(take.floor for take in takes):.1f} cm",
        f"{min(speeds):.0f} times (median {np.median(speeds):.0f})",
    ]


def main() -> None:
    names = ("cmu16", "accad")
    rows = zip(TARGETS, TARGETS.values(), *map(column, names), strict=True)
    print_table(("Worst of 5 paths and 16 targets", "Target", *names), *rows)
