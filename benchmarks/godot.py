"""The exported graph, steered in Godot, and measured on its skeleton's world positions."""

import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import motion_graphs
from motion_graphs import api
from motion_graphs.cli import rigs
from motion_graphs.core.formats.glb import Glb
from tests.godot.driving import Drive, Order, dead_ends, drive, random_orders

from .measuring import SHARED, print_columns, ruler

FPS = 60
SPEEDS = 1.3, 3.0
TRIALS = 24  # of each turn and stop, begun at different points of the stride
ON_COURSE, STOPPED = np.radians(15), 0.1  # and m/s
STEP_SECONDS = 0.5  # the hips' travel is taken over this long, centred, to leave out their sway
STUCK_SECONDS = 2.5  # after an order, by when it must be under way or have stopped


def done_after(met: Any, fps: int) -> float:
    """Seconds from which it holds for good."""
    return float(np.flatnonzero(~np.r_[False, met]).max()) / fps


def responses(godot: str, file: Path, hips: int, speed: float, fps: int) -> dict[str, str]:
    random, orders, way = np.random.default_rng(1), [], -1j
    for trial in range(TRIALS):
        turned = way * (1j if trial % 2 else -1j)
        orders += [
            Order(random.uniform(5, 7), speed * way),
            Order(random.uniform(4, 5), speed * turned),
        ]
        orders.append(Order(4))
        way = turned
    run = drive(godot, [file], orders, fps)
    travel, brief = (run.velocity(hips, own) for own in (STEP_SECONDS, 0.1))
    spans = np.c_[run.starts, np.r_[run.starts[1:], len(travel)] - fps // 2].reshape(-1, 3, 2)
    turns, stops, paces = [], [], []
    for (straight, turn, stop), order in zip(spans, orders[1::3], strict=True):
        paces.append(abs(travel[straight[1] - 2 * fps : straight[1]].mean()) / speed - 1)
        astray = np.abs(np.angle(travel[slice(*turn)] / order.velocity))
        turns.append(done_after(astray < ON_COURSE, fps))
        stops.append(done_after(np.abs(brief[slice(*stop)]) < STOPPED, fps))
    return {
        f"{what} at {speed} m/s, median / worst": f"{np.median(times):.2f} / {max(times):.2f} s"
        for what, times in (("turn by 90°", turns), ("stop", stops))
    } | {
        f"steady pace at {speed} m/s, worst": f"{max(paces, key=abs):+.1%}",
    }


def stuck(run: Drive, orders: list[Order], hips: int, fps: int) -> str:
    """Orders that were held for long enough, and not obeyed by then."""
    travel, obeyed = run.velocity(hips, STEP_SECONDS), []
    for order, start in zip(orders, run.starts, strict=True):
        if order.seconds > STUCK_SECONDS + STEP_SECONDS / 2:
            own = travel[start + round(STUCK_SECONDS * fps)]
            obeyed.append(
                (own / order.velocity).real > 0.5 if order.velocity else abs(own) < STOPPED
            )
    return f"{len(obeyed) - sum(obeyed)} of {len(obeyed)}"


def measured(godot: str, file: Path, fps: int = FPS) -> dict[str, str]:
    orders = random_orders(600)
    run = drive(godot, [file], orders, fps, clips=True)
    body = ruler.find_body(run.names, run.parents, run.motion)
    glb, rows = Glb.read(file.read_bytes()), {}
    for speed in SPEEDS:
        rows |= responses(godot, file, body.hips, speed, fps)
    parts = (part for mesh in glb.document["meshes"] for part in mesh["primitives"])
    used = {index for part in parts for index in (part["indices"], *part["attributes"].values())}
    looks = [*(glb.document["accessors"][i] for i in used), *glb.document.get("images", ())]
    views = {own["bufferView"] for own in looks}
    size = file.stat().st_size - sum(glb.document["bufferViews"][v]["byteLength"] for v in views)
    # A frame that takes a millisecond was interrupted by the system.
    own, plain = run.spent[run.spent.max(axis=1) < 1000].mean(axis=0)
    lowest, usual = ruler.floor_range(run.motion, body)
    return rows | {
        "foot slide": f"{ruler.foot_slide(run.motion, body, fps):.2f} cm/s",
        "pop, against the exported clips": f"{ruler.pop(run.motion, run.clips, body, fps):.2f}",
        "deepest foot, below the usual": f"{usual - lowest:.1f} cm",
        "orders not obeyed": stuck(run, orders, body.hips, fps),
        "dead ends in the tables": str(dead_ends(glb.document["extras"]["motion_graph"])),
        "time for a frame, in AnimationPlayers": f"{own / plain:.1f}",
        "file, less meshes and textures": f"{size / 1e6:.1f} MB",
    }


def column(name: str) -> dict[str, str]:
    godot = shutil.which(os.environ.get("GODOT_EXECUTABLE") or "godot")
    if not godot:
        raise SystemExit("This needs Godot 4: put it on the PATH, or set GODOT_EXECUTABLE")
    bpy.ops.wm.read_homefile(use_empty=True)
    armature = api.import_clips(SHARED / "mocap" / name).armature
    api.build_graph(armature)
    rigs.from_file(SHARED / "rigs" / "mixamo-sample-rig.glb", armature)
    with tempfile.TemporaryDirectory() as folder:
        file, started = Path(folder, "graph.glb"), time.perf_counter()
        report = api.export_graph(armature, file)
        took = time.perf_counter() - started
        exported = f"{report.seconds:.0f} s, {report.seconds / took:.0f} times faster than it plays"
        return measured(godot, file) | {"motion exported": exported}


def main() -> None:
    motion_graphs.register()
    print_columns("on a Mixamo character", column)
