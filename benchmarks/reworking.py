"""The CPU time of small jobs: a redo, an extension, and the audition's shots near the start."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.measuring import FPS, Bench, load_shared, print_columns
from motion_graphs import api

audition = load_shared("audition")

RUNS = 5  # of each job, of which the median counts
SHORT, LONG = 20, 200  # metres
REDONE = 5 * FPS, 8 * FPS  # frames
ONWARD = 5  # metres


def cpu_seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def reworked(bench: Bench, metres: float) -> tuple[float, float]:
    """Seconds for the redo and for the extension, of a new take along a line."""
    armature, line = bench.armature, bench.curve(np.array([0, -1j * metres]))
    mark = bench.empty(-1j * (metres + ONWARD))
    api.follow_path(armature, line)
    redo = cpu_seconds(partial(api.redo_range, armature, *REDONE))
    return redo, cpu_seconds(partial(api.reach_target, armature, mark, extend=True))


def close_shots(bench: Bench) -> tuple[float, str, float]:
    """Seconds for a 10 m walk, and the name and the seconds of the slowest close shot."""
    times: dict[str, list[float]] = {}
    for seed in range(RUNS):
        shots = audition.shots(np.random.default_rng(seed))
        shots = {name: shots[name] for name in shots if name.startswith(("close", "turn"))}
        # Asked for as the others are: a mark, from a stand to a stop.
        shots["walk"] = audition.Shot(marks=[(-10j, {})], options=audition.STILL)
        for name, shot in shots.items():
            bake = partial(audition.bake, api, bench.armature, shot, seed)
            times.setdefault(name, []).append(cpu_seconds(bake))
    api.clear_route(bench.armature)
    medians = {name: float(np.median(own)) for name, own in times.items()}
    walk, slowest = medians.pop("walk"), max(medians, key=medians.__getitem__)
    return walk, slowest, medians[slowest]


def column(name: str) -> dict[str, str]:
    bench = Bench(name)
    runs = [[reworked(bench, metres) for metres in (SHORT, LONG)] for _ in range(RUNS)]
    redo, extension = np.median(runs, axis=0).T
    walk, slowest, close = close_shots(bench)

    def against(other: float, own: float) -> str:
        return f"{own / other:.1f} times ({own:.2f} s against {other:.2f} s)"

    return {
        "a redo of 3 s, in a take ten times as long": against(*redo),
        "an extension of 5 m, of a take ten times as long": against(*extension),
        "the slowest close shot, against a 10 m walk": f"{against(walk, close)}: {slowest}",
    }


def main() -> None:
    print_columns("CPU time", column)
