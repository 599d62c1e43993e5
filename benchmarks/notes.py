"""Notes on a baked take, on a skinned character: what a rebake keeps of the performance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np

from benchmarks.measuring import FPS, SHARED, Bench, print_table, ruler
from motion_graphs import api
from motion_graphs.blender.data import shot_properties

LIBRARIES, RIG = ("cmu16", "accad"), "mixamo-sample-rig.glb"
SEEDS = range(2)
ALONG = np.linspace(0, 1, 100)
SLALOM = 10 * ALONG + 1j * np.sin(7 * ALONG)
MOVED = 0.3  # metres


@dataclass(frozen=True)
class Played:
    report: api.Report
    motion: Any  # (frames, joints, 3) in metres

    @property
    def clips(self) -> list[tuple[int, bool]]:
        return [(piece.key, piece.mirrored) for piece in self.report.pieces]

    @property
    def footfalls(self) -> list[int]:
        both = [(frame, side) for side in (0, 1) for frame in self.report.footfalls[side]]
        return [side for _, side in sorted(both)]


class NoteBench(Bench):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        bpy.ops.import_scene.gltf(filepath=str(SHARED / "rigs" / RIG))
        self.rig = next(o for o in bpy.context.selected_objects if o.type == "ARMATURE")
        api.set_character(self.armature, self.rig)
        self.slide = 0.0

    def played(self, bake: Callable[..., api.Report]) -> Played:
        report, motion = bake(self.armature), ruler.sample(self.rig)
        body = ruler.find_body(*ruler.skeleton(self.rig), motion)
        self.slide = max(self.slide, ruler.foot_slide(motion, body, FPS))
        return Played(report, motion)

    @property
    def settings(self) -> Any:
        return shot_properties.of_take(self.rig.animation_data.action)

    def shots(self) -> Iterator[tuple[Callable[..., api.Report], Any]]:
        """Each with the object that a note may move."""
        for seed in SEEDS:
            halts = {"start_still": True, "stop": True, "seed": seed}
            mark = self.empty(4 - 6j)
            yield partial(api.reach_target, target=mark, seconds=6, seed=seed), mark
            mark = self.empty(-3 + 4j, 1)
            yield partial(api.reach_target, target=mark, face=True, seconds=9, **halts), mark
            mark = self.empty(3 - 18j)
            yield partial(api.reach_target, target=mark, seconds=6, seed=seed), mark
            curve = self.curve(SLALOM)
            yield partial(api.follow_path, curve=curve, seconds=11, **halts), curve


def apart(old: Played, new: Played) -> float:
    """Centimetres that any joint is from where it was at that share of the time."""
    at = np.linspace(0, len(new.motion) - 1, len(old.motion))
    before = np.minimum(at.astype(int), len(new.motion) - 2)
    a, b = new.motion[before], new.motion[before + 1]
    return (
        100 * np.linalg.norm(a + (b - a) * (at - before)[:, None, None] - old.motion, axis=-1).max()
    )


def kept(pairs: list[tuple[Played, Played]]) -> str:
    clips = sum(a.clips == b.clips and b.report.met for a, b in pairs)
    return f"{clips}, {sum(a.footfalls == b.footfalls for a, b in pairs)} of {len(pairs)}"


def nudge(guide: Any) -> None:
    if guide.data is None:
        guide.location.x += MOVED
        return
    for point, share in zip(guide.data.splines[0].points, ALONG, strict=True):
        point.co.y += MOVED * np.sin(np.pi * share) ** 2


def before_the_previous(bench: NoteBench) -> float:
    """Centimetres that a joint moves, until a second before the waypoint before a note."""
    worst = 0.0
    for place, seconds in ((8 - 9j, 15.75), (8.3 - 9j, 15), (7 - 3j, 15)):
        api.clear_route(bench.armature)
        api.add_waypoint(bench.armature, bench.empty(-4j))
        api.add_waypoint(bench.armature, bench.empty(4 - 6j), wait=1)
        api.add_waypoint(bench.armature, last := bench.empty(8 - 9j), seconds=15)
        old = bench.played(partial(api.follow_route, stop=True))
        last.location.xy = place.real, place.imag
        bench.rig.motion_graphs_route.waypoints[2].seconds = seconds
        new, until = bench.played(api.rebake), old.report.arrivals[1].take_frame - FPS
        worst = max(worst, np.linalg.norm(old.motion[:until] - new.motion[:until], axis=-1).max())
    return 100 * worst


def column(name: str) -> list[str]:
    bench, timed, fresh, moved = NoteBench(name), [], [], []
    for bake, guide in bench.shots():
        for share in (1.05, 0.95):
            old = bench.played(bake)
            bench.settings.seconds = seconds = share * old.report.seconds
            timed.append((old, bench.played(api.rebake)))
            fresh.append((old, bench.played(partial(bake, seconds=seconds))))
        old = bench.played(bake)
        nudge(guide)
        moved.append((old, bench.played(api.rebake)))
    return [
        kept(timed),
        f"{max(apart(*pair) for pair in timed):.1f} cm",
        f"{kept(fresh)}; {max(apart(*pair) for pair in fresh):.0f} cm",
        kept(moved),
        f"{before_the_previous(bench):.1f} cm",
        f"{bench.slide:.2f} cm/s",
    ]


def main() -> None:
    rows = (
        "5% later or sooner: the same clips, the same footfalls",
        "and the furthest joint from where it was at that share of the time",
        "those, for a new bake with the same seed",
        "a mark or a curve moved 30 cm: the same clips, the same footfalls",
        "a note on waypoint 3: the furthest joint, until a second before waypoint 2",
        "foot slide, at worst",
    )
    print_table(("", *LIBRARIES), *zip(rows, *map(column, LIBRARIES), strict=True))
