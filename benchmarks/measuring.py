"""Libraries, scenes and the ruler, for the benchmarks of motion."""

import importlib.util
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import motion_graphs
from motion_graphs import api

SHARED = Path(__file__).resolve().parents[2] / "shared"
FPS = 30


def load_shared(name: str) -> Any:
    spec: Any = importlib.util.spec_from_file_location(name, SHARED / f"{name}.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


ruler, judge = load_shared("ruler"), load_shared("judge")


@dataclass(frozen=True)
class Measured:
    """In the ruler's units: centimetres, and centimetres a second."""

    report: api.Report
    motion: Any
    body: Any
    faster: float  # than the take plays
    slide: float
    pop: float
    invention: tuple[float, float]
    floor: float  # the lowest foot's median height, from the capture's

    @property
    def hips(self) -> Any:
        return self.motion[:, self.body.hips] @ [1, 1j, 0]


class Bench:
    """One library, alone in a scene, and its clips as the ruler sees them."""

    def __init__(self, name: str) -> None:
        if not hasattr(bpy.types.Armature, "motion_graphs"):
            motion_graphs.register()
        bpy.ops.wm.read_homefile(use_empty=True)
        self.scene: Any = bpy.context.scene
        self.scene.render.fps = FPS
        self.armature: Any = api.import_clips(SHARED / "mocap" / name).armature
        self.clips = [ruler.sample(self.armature, action) for action in list(bpy.data.actions)]
        api.build_graph(self.armature)

    def curve(self, points: Any, closed: bool = False) -> Any:
        data: Any = bpy.data.curves.new("Path", "CURVE")
        data.dimensions = "3D"
        spline = data.splines.new("POLY")
        spline.points.add(len(points) - 1)
        for point, place in zip(spline.points, points, strict=True):
            point.co = place.real, place.imag, 0, 1
        spline.use_cyclic_u = closed
        return self._add("Path", data)

    def empty(self, place: complex, facing: complex = -1j) -> Any:
        empty = self._add("Mark", None)
        empty.location = place.real, place.imag, 0
        empty.rotation_euler.z = np.angle(facing / -1j)
        return empty

    def _add(self, name: str, data: Any) -> Any:
        added = bpy.data.objects.new(name, data)
        self.scene.collection.objects.link(added)
        return added

    def measure(self, bake: Callable[..., api.Report], *arguments: Any, **options: Any) -> Measured:
        started = time.perf_counter()
        report = bake(self.armature, *arguments, **options)
        took = time.perf_counter() - started
        motion = ruler.sample(self.armature)
        body = ruler.find_body(*ruler.skeleton(self.armature), motion)
        captured = ruler.floor_range(np.concatenate(self.clips), body)[1]
        return Measured(
            report=report,
            motion=motion,
            body=body,
            faster=report.seconds / took,
            slide=ruler.foot_slide(motion, body, FPS),
            pop=ruler.pop(motion, self.clips, body, FPS),
            invention=ruler.invention(motion, self.clips, body, FPS),
            floor=abs(ruler.floor_range(motion, body)[1] - captured),
        )


def path_error(take: Measured, curve: Any) -> tuple[float, float]:
    return ruler.path_error(take.motion, take.body, ruler.curve_points(curve))


def drift(armature: Any, motion: Any, curve: Any, pattern: str = "*") -> tuple[float, float]:
    """As the path error, but of whole strides, so that the hips' sway does not count."""
    figure = judge.find_figure(*ruler.skeleton(armature, pattern), motion)
    return judge.drift(motion, figure, FPS, ruler.curve_points(curve) @ [1, 1j, 0])


def worst_pair(pairs: Iterable[tuple[float, float]]) -> str:
    return "{:.1f} / {:.1f} cm".format(*np.max(list(pairs), axis=0))


def print_table(*rows: Iterable[str]) -> None:
    head, *body = (list(row) for row in rows)
    for row in (head, ["---"] * len(head), *body):
        print("|", " | ".join(row), "|")


def print_columns(title: str, column: Callable[[str], dict[str, str]]) -> None:
    """A table with a column for each of two libraries."""
    columns = {name: column(name) for name in ("cmu16", "accad")}
    rows = ((label, *(own[label] for own in columns.values())) for label in columns["cmu16"])
    print_table((title, *columns), *rows)
