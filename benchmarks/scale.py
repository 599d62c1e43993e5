"""An hour of capture: import, build, memory, file size and bakes.

It needs ../shared and Linux, and takes about two minutes on two idle cores.
"""

import io
import os
import resource
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import motion_graphs
from benchmarks.exhaustive import exhaustive_candidates, share_found
from benchmarks.measuring import FPS, SHARED, ruler
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.features.clips import importing
from motion_graphs.blender.scene import rig
from motion_graphs.blender.scene.file_operators import file_operator
from motion_graphs.cli.shot_runner import ShotRunner
from motion_graphs.core.base.pool import cores
from motion_graphs.core.base.skeleton import at_height, to_world
from motion_graphs.core.formats.files import capture_files
from motion_graphs.core.formats.shot_orders import TakeSpec
from motion_graphs.core.graph.analysis import analyse
from motion_graphs.core.graph.comparison import Matcher
from motion_graphs.core.graph.distance import all_distances
from motion_graphs.core.graph.measuring import frame_count
from motion_graphs.core.jobs.worker import watched_by
from motion_graphs.core.library.sampling import play

BASELINE_WINDOWS, BASELINE_TILE = 8000, 1000
BLENDER_FILES = 20  # that its own importer is timed on
LOOK_SECONDS = 0.25  # between two looks at the memory
RULER_CLIPS = 150  # that the ruler holds a take's pops against

Row = tuple[str, str]


class Memory:
    """The most that this process and those below it held together, shared pages counted once."""

    def __init__(self) -> None:
        self._most, self._looked = 0, 0.0

    def look(self, *_: object) -> None:
        if time.perf_counter() - self._looked > LOOK_SECONDS:
            self._most = max(self._most, self._kilobytes(os.getpid()))
            self._looked = time.perf_counter()

    def _kilobytes(self, pid: int) -> int:
        with suppress(OSError, IndexError):
            own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
            below = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            return int(own) + sum(self._kilobytes(int(child)) for child in below)
        return 0

    @property
    def gigabytes(self) -> float:
        return max(self._most, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss) * 1024 / 1e9


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = FPS


def _import(paths: list[Path]) -> Any:
    return importing.import_files(importing.request_for(paths, 0.0, "AUTO", 120.0)).armature


def frames_of(armature: Any) -> int:
    return sum(map(frame_count, storage.load_library(armature).clips))


def baseline(armature: Any, frames: int) -> float:
    """Seconds for all pairs of so many frames and their mirror images, if all cores shared it."""
    matcher = Matcher(analyse(storage.load_library(armature), mirror=False), 5)
    windows = matcher.windows.clouds(np.flatnonzero(matcher.fits)[:BASELINE_WINDOWS])
    tiles = [windows[at : at + BASELINE_TILE] for at in range(0, len(windows), BASELINE_TILE)]
    busy = time.process_time()
    wall, pairs = _timed(lambda: sum(all_distances(a, b).size for a in tiles[:3] for b in tiles))
    seconds = min(wall, (time.process_time() - busy) / cores())
    return seconds / pairs * (frames * matcher.fits.mean()) ** 2


def _blender_import(files: list[Path]) -> float:
    """Seconds a frame."""
    empty_scene()
    load = file_operator("import_anim", "bvh")
    with redirect_stdout(io.StringIO()):
        seconds, _ = _timed(lambda: [load(filepath=str(file)) for file in files])
    return seconds / sum(np.ptp(action.frame_range[:]) + 1 for action in bpy.data.actions)


def _bake_line(armature: Any, metres: float) -> tuple[float, api.Report, Any]:
    """Along a winding line. Gives the time, the report and the line."""
    along = np.arange(0, metres, 0.1)
    line = np.cumsum(0.1 * np.exp(1j * (0.9 * np.sin(along / 2.5) + np.sin(along / 7))))
    spec = TakeSpec(path=tuple(zip(line.real.tolist(), line.imag.tolist(), strict=True)))
    took, (_, report) = _timed(lambda: ShotRunner(armature).bake(spec))
    return took, report, line


def _bake_path(armature: Any, seconds: float) -> tuple[float, api.Report, Any]:
    """As `_bake_line`, for about so long."""
    return _bake_line(armature, 20 * seconds / _bake_line(armature, 20)[1].seconds)


def _quality(armature: Any, report: api.Report, line: Any) -> str:
    """As the ruler measures the action."""
    library = storage.load_library(armature)
    skeleton, heads = library.skeleton, []
    bones = [armature.pose.bones[bone.name] for bone in rig.find_bones(armature, skeleton)]
    for frame in range(report.frames):
        bpy.context.scene.frame_set(bpy.context.scene.frame_start + frame)
        heads.append([armature.matrix_world @ bone.head for bone in bones])
    motion, used = np.array(heads), {piece.key for piece in report.pieces}
    step = len(library.clips) // RULER_CLIPS + 1
    clips = [c for n, c in enumerate(library.clips) if c.key in used or n % step == 0]
    moments = (np.arange(frame_count(clip)) / FPS for clip in clips)
    captures = [to_world(skeleton.parents, p).heads for p in map(play, clips, moments)]
    body = ruler.find_body(list(skeleton.names), skeleton.parents.tolist(), motion)
    mean, worst = ruler.path_error(motion, body, at_height(line))
    slide, pop = ruler.foot_slide(motion, body, FPS), ruler.pop(motion, captures, body, FPS)
    return f"{slide:.2f} cm/s; {pop:.2f}; {mean:.1f} cm, {worst:.1f} at worst"


def measure(folder: Path) -> list[Row]:
    with tarfile.open(SHARED / "mocap" / "bandai-hour.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    files, memory, blend = capture_files(folder), Memory(), folder / "hour.blend"

    empty_scene()
    with watched_by(memory.look):
        importing_hour, hour = _timed(lambda: _import(files[:-1]))
        building, _ = _timed(lambda: api.build_graph(hour))
        imported = frames_of(hour)
        adding, _ = _timed(lambda: api.build_graph(_import(files[-1:])))
    frames = frames_of(hour)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True, compress=False)
    first, first_report, _ = _bake_line(hour, 20)
    minute, report, line = _bake_path(hour, 60)
    quality, peak = _quality(hour, report, line), memory.gigabytes
    ten_minutes, long_report, _ = _bake_path(hour, 10 * report.seconds)
    growth = ten_minutes / minute * 10 * report.seconds / long_report.seconds

    empty_scene()
    tenth = _import(files[::10])
    building_tenth, _ = _timed(lambda: api.build_graph(tenth))
    graph = storage.load_graph(tenth)
    found = share_found(exhaustive_candidates(storage.load_library(tenth), graph), graph.candidates)
    all_pairs = baseline(tenth, frames)
    blender = _blender_import(files[:: len(files) // BLENDER_FILES]) * imported

    empty_scene()
    accad = _import([SHARED / "mocap" / "accad"])
    api.build_graph(accad)
    on_accad = _quality(accad, *_bake_path(accad, 60)[1:])

    def faster(own: float, other: float) -> str:
        return f"{other / own:.1f} times ({own:.1f} s against {other:.1f} s)"

    return [
        ("build of the hour, against all pairs", faster(building, all_pairs)),
        ("build time, from a tenth to the hour", faster(building_tenth, building)),
        ("an exhaustive build's transitions found, on a tenth", f"{found:.1%}"),
        ("adding a clip, against a full build", faster(adding, building)),
        ("peak memory, Blender and workers", f"{peak:.2f} GB"),
        ("import, against Blender's", faster(importing_hour, blender)),
        ("the .blend, uncompressed", f"{blend.stat().st_size / 1e6:.0f} MB"),
        ("the library's first bake, 20 m, against playing it", faster(first, first_report.seconds)),
        ("a later one-minute path, against playing it", faster(minute, report.seconds)),
        ("its foot slide; pop; path error", quality),
        ("the same on accad", on_accad),
        ("a ten-minute path, against that", f"{growth:.1f} times ({ten_minutes:.1f} s)"),
    ]


def main() -> None:
    if not hasattr(bpy.types.Scene, "motion_graphs"):
        motion_graphs.register()
    with tempfile.TemporaryDirectory() as folder:
        rows = measure(Path(folder))
    print(f"\n| on {cores()} cores | result |\n|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
