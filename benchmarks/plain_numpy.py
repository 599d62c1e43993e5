"""The hour's build from the installed zip, on a numpy with no BLAS and on PyPI's.

The first run compiles such a numpy into .tools/, which needs a C++ compiler and five minutes.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import bpy
import numpy as np
from build import build
from provision import TOOLS

import motion_graphs
from benchmarks import scale
from benchmarks.measuring import SHARED, print_table
from motion_graphs import api
from motion_graphs.core.base.pool import cores

ROUNDS = 3
PLAIN = TOOLS / "plain-numpy"
TIMED_BUILD = """
import json, os, sys, time, bpy
archive, blend = sys.argv[1:]
bpy.ops.extensions.package_install_files(
    filepath=archive, repo="user_default", enable_on_install=True
)
from bl_ext.user_default.motion_graphs import api
bpy.ops.wm.open_mainfile(filepath=blend)
clock = lambda: (time.perf_counter(), sum(os.times()[:4]))
start = clock()
api.build_graph(bpy.context.object)
print(json.dumps([now - then for now, then in zip(clock(), start)]), flush=True)
os._exit(0)
"""


def _compile_numpy() -> None:
    options = (f"-Csetup-args=-D{own}" for own in ("blas=none", "lapack=none", "allow-noblas=true"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", f"--target={PLAIN}", *options]
    subprocess.run([*pip, "--no-binary=numpy", f"numpy=={np.__version__}"], check=True)


def _timed_build(archive: Path, blend: Path, plain: bool) -> list[float]:
    """Seconds by the clock, and of CPU in all the processes."""
    with tempfile.TemporaryDirectory() as settings:
        variables = {"BLENDER_USER_RESOURCES": settings, "PYTHONPATH": str(PLAIN) * plain}
        command = [sys.executable, "-c", TIMED_BUILD, archive, blend]
        shown = subprocess.check_output(command, cwd=settings, env=os.environ | variables)
    return json.loads(shown.splitlines()[-1])


def _spread(values: np.ndarray, digits: int = 1) -> str:
    figures = (f"{own:.{digits}f}" for own in np.percentile(values, [50, 0, 100]))
    return "{} ({} to {})".format(*figures)


def main() -> None:
    if not PLAIN.exists():
        _compile_numpy()
    motion_graphs.register()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with tarfile.open(SHARED / "mocap" / "bandai-hour.tar.xz") as archive:
            archive.extractall(folder / "clips", filter="data")
        scale.empty_scene()
        hour, blend = api.import_clips(folder / "clips").armature, folder / "hour.blend"
        bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True, compress=False)
        whole, bare = build(folder / "whole"), build(folder / "bare", wheels=[])
        cases = {"PyPI's, and no wheel": (bare, False), "no BLAS, and the wheel": (whole, True)}
        times: dict[str, list[list[float]]] = {name: [] for name in cases}
        baselines = []
        for _ in range(ROUNDS):
            baselines.append(scale.baseline(hour, scale.frames_of(hour)))
            for name, (zipped, plain) in cases.items():
                times[name].append(_timed_build(zipped, blend, plain))
        times["no BLAS, and no wheel: one run"] = [_timed_build(bare, blend, True)]

    rows, first = [], np.array(next(iter(times.values())))
    for name, own in times.items():
        (wall, busy), count = np.array(own).T, len(own)
        against = _spread(busy / first[-count:, 1], 2)
        faster = (np.array(baselines[-count:]) / taken for taken in (wall, busy / cores()))
        rows.append((name, _spread(wall), _spread(busy), against, *map(_spread, faster)))
    head = "numpy", "seconds", "CPU seconds", "CPU, over the first", "times faster than all pairs"
    print_table((*head, "the same, by CPU"), *rows)
