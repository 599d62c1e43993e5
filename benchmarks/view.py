"""How fast the graph is shown and drawn, on 1,000 clips. Drawing needs Blender and a display."""

import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import blobs, memo, storage
from motion_graphs.blender.features.graph import graph_commands, picture_sources
from scripts.display import find_blender, run_in_window

ROOT = Path(__file__).resolve().parents[1]
HOUR = ROOT.parent / "shared" / "mocap" / "bandai-hour.tar.xz"


def prepare(folder: Path) -> Any:
    with tarfile.open(HOUR) as archive:
        for member in archive:
            if (source := archive.extractfile(member)) is not None:
                (folder / Path(member.name).name).write_bytes(source.read())
    armature = api.import_clips(folder).armature
    api.build_graph(armature)
    api.random_walk(armature, seconds=20)
    return armature


def measure(armature: Any, folder: Path) -> None:
    blobs.forget()
    memo.forget()
    started = time.perf_counter()
    graph_commands.show_graph(armature)
    shown = time.perf_counter() - started
    threshold = picture_sources.shown_atlas(armature).graph.threshold
    started = time.perf_counter()
    picture_sources.remains(armature, 0.8 * threshold)
    moved = time.perf_counter() - started

    file = folder / "hour.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(file))
    clips = len(storage.readable(armature).clips)
    print(f"| On {clips:,} clips | Result |\n|---|---|")
    print(f"| `show_graph`, with nothing yet unpacked | {shown:.2f} s |")
    print(f"| One move of the threshold slider | {moved:.2f} s |")
    script = Path(__file__).with_name("view_drawing.py")
    result = run_in_window(find_blender(), script, str(file), size=(1600, 900), seconds=300)
    if result.returncode:
        sys.exit(result.stdout)
    print("\n".join(line for line in result.stdout.splitlines() if line.startswith("|")))


def main() -> None:
    motion_graphs.register()
    with tempfile.TemporaryDirectory() as scratch:
        measure(prepare(Path(scratch)), Path(scratch))
    motion_graphs.unregister()
