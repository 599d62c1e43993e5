"""Fifty characters on crossing 20 m paths, in four layouts, measured as Blender plays them."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from benchmarks.measuring import FPS, Bench, print_table, ruler
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.mannequin_mesh import add_mannequin

COUNT = 50
LINE = np.array([-10.0, 10.0])
NUMBERS = np.arange(COUNT)[:, None]


def grid() -> Any:
    """Lines 75 cm apart, each running against its neighbours."""
    aside = 0.75 * (NUMBERS // 2 - COUNT // 4)
    return (LINE + 1j * aside) * 1j ** (NUMBERS % 2) * (-1) ** (NUMBERS // 2)


def scattered() -> Any:
    random, lines = np.random.default_rng(0), list[Any]()
    while len(lines) < COUNT:
        line = LINE + complex(random.uniform(-3, 3), random.uniform(-6, 6))
        line = line * np.exp(2j * np.pi * random.random())
        if all(np.abs(line - other).min() > 1 for other in lines):
            lines.append(line)
    return np.array(lines)


def streams() -> Any:
    """Two blocks, three deep, that meet head on."""
    return (LINE + 1.2 * (NUMBERS // 2 % 3 - 1) + 0.9j * (NUMBERS // 6 - 4)) * (-1) ** NUMBERS


def spokes() -> Any:
    """All pass within 30 cm of one point, and would do so at one time."""
    aside = np.random.default_rng(0).uniform(-0.3, 0.3, (COUNT, 1))
    return (LINE + 1j * aside) * np.exp(2j * np.pi * NUMBERS / COUNT)


LAYOUTS = {"grid": grid, "random": scattered, "opposing streams": streams, "spokes": spokes}


def prepare(lines: Any) -> tuple[Bench, Any]:
    bench, curves = Bench("cmu16"), bpy.data.collections.new("Paths")
    add_mannequin(bench.armature, storage.load_library(bench.armature))
    for line in lines:
        curves.objects.link(bench.curve(line))
    return bench, curves


def played(scene: Any, rigs: list[Any]) -> Any:
    """(rigs, frames, bones, 3) bone heads, from the first frame until the last has arrived."""
    for skin in (child for rig in rigs for child in rig.children):
        skin.hide_viewport = True
    last = max(round(rig.animation_data.action.frame_range[1]) for rig in rigs)
    heads = np.empty((len(rigs), last, len(rigs[0].pose.bones), 3), np.float32)
    for frame in range(last):
        scene.frame_set(frame + 1)
        for own, rig in zip(heads[:, frame], rigs, strict=True):
            rig.pose.bones.foreach_get("head", own.reshape(-1))
            matrix = np.array(rig.matrix_world)
            own[:] = own @ matrix[:3, :3].T + matrix[:3, 3]
    return heads


def measure(layout: Callable[[], Any]) -> list[str]:
    lines = layout()
    bench, curves = prepare(lines)
    started = time.perf_counter()
    crowd = api.bake_crowd(bench.armature, curves)
    took = time.perf_counter() - started

    reports = [member.report for member in crowd.members]
    heads = played(bench.scene, [member.character for member in crowd.members])
    takes = [own[: report.frames] for own, report in zip(heads, reports, strict=True)]
    body = ruler.find_body(*ruler.skeleton(bench.armature), takes[0])
    hips = heads[:, :, body.hips] @ [1, 1j, 0]
    closest = min(np.abs(a - b).min() for a, b in itertools.combinations(hips, 2))
    aside = np.abs(((hips - lines[:, :1]) / np.diff(lines)).imag).max(axis=1) * np.ptp(LINE)
    return [
        f"{100 * closest:.0f} cm",
        f"{len({tuple((p.key, p.mirrored, p.first) for p in r.pieces) for r in reports})}",
        f"{sum(report.seconds for report in reports) / took:.0f}x",
        f"{max(ruler.foot_slide(take, body, FPS) for take in takes):.1f} cm/s",
        f"{max(ruler.pop(take, bench.clips, body, FPS) for take in takes):.1f}",
        f"{aside.mean():.1f} / {aside.max():.1f} m",
    ]


def bake_seconds(count: int) -> float:
    """CPU time, on lines as far apart as the grid's, in blocks of 40 that do not meet."""
    numbers = np.arange(count)
    bench, curves = prepare(grid()[numbers % 40] + 40 * (numbers[:, None] // 40))
    started = time.process_time()
    api.bake_crowd(bench.armature, curves)
    return time.process_time() - started


def main() -> None:
    head = ["Closest hips", "Different takes", "Faster than they play", "Worst foot slide"]
    print_table(
        [f"{COUNT} characters", *head, "Worst pop", "Detour, mean / widest"],
        *([name, *measure(layout)] for name, layout in LAYOUTS.items()),
    )
    print(f"\nA crowd of 120 takes {bake_seconds(120) / bake_seconds(40):.1f} times the CPU of 40")
