"""Walks over uneven ground, round obstacles, and up and down stairs, on cmu16."""

from typing import Any

import bpy
import numpy as np

from benchmarks import flights
from benchmarks import set_pieces as pieces
from benchmarks.measuring import FPS, SHARED, Bench, Measured, print_table
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene import rig
from motion_graphs.core.base.arrays import Floats

GROUNDS = {"A 15° ramp": pieces.ramp, "Rolling ground": pieces.rolling, "15 cm steps": pieces.steps}
SETS = {
    "A 1 m doorway": pieces.DOORWAY,
    "A U-shaped trap": pieces.TRAP,
    "20 pillars": pieces.PILLARS,
}
STAIRS = [
    (0.17, 0.29, 0),
    (0.12, 0.35, 0),
    (0.2, 0.25, 0),
    (0.17, 0.29, 25),
]  # rise, tread, degrees
MIXAMO_LEGS = [
    [f"mixamorig:{side}{bone}" for bone in ("UpLeg", "Leg", "Foot", "ToeBase")]
    for side in ("Left", "Right")
]
SEEDS = range(3)
STILL = 0.03  # m/s: a joint this slow is planted
CLEAR = 0.3  # metres, for the shortest way


def foot_gaps(armature: Any, take: Measured, heights: pieces.Heights) -> tuple[float, float]:
    """In cm: the furthest that a planted foot is from the surface, and the deepest under it."""
    library = storage.load_library(armature)
    bones: list[Any] = rig.find_bones(armature, library.skeleton)
    names = armature.pose.bones.keys()
    joints = [
        [names.index(bones[j].name) for j in (leg.ankle, leg.toe)] for leg in library.body.legs
    ]
    feet = take.motion[:, joints]
    gaps = pieces.sole_gaps(heights, feet, storage.load_graph(armature).floor).min(axis=2)
    speeds = np.abs(np.diff(feet @ [1, 1j, 0], axis=0)).min(axis=2) * FPS
    planted = (speeds[1:] < STILL) & (speeds[:-1] < STILL)
    return 100 * np.abs(gaps[1:-1][planted]).max(), 100 * max(-gaps.min(), 0)


def on_ground(bench: Bench, heights: pieces.Heights) -> Floats:
    ground, line = pieces.add_ground(heights), bench.curve(np.array([0, 14 + 0j]))
    takes = [bench.measure(api.follow_path, line, ground=ground, seed=seed) for seed in SEEDS]
    figures = [(*foot_gaps(bench.armature, t, heights), t.slide, t.pop, -t.faster) for t in takes]
    bpy.data.objects.remove(ground)
    return np.abs(np.max(figures, axis=0))


def on_stairs(bench: Bench, character: Any, flight: flights.Flight, degrees: float) -> Floats:
    """The worst of each figure. The way is so many degrees off square to the stairs."""
    ends = 6.5 + 6 * np.array([-1, 1]) * (1 + 1j * np.tan(np.radians(degrees)))
    ground, line, figures = flight.add(), bench.curve(ends), []
    for seed in SEEDS:
        api.follow_path(bench.armature, line, ground=ground, seed=seed)
        legs, shoes = flights.play(character, MIXAMO_LEGS)
        seen = flights.climb(flight, legs)
        skipped = np.maximum(np.abs(seen.treads) - 1, 0).sum()
        pitch, knee = seen.pitches[seen.treads < 0].min(), seen.straightest[seen.treads != 0].max()
        figures.append((skipped, -pitch, knee, 100 * flight.deepest(shoes)))
    bpy.data.objects.remove(ground)
    return np.max(figures, axis=0) * [1, -1, 1, 1]


def add_mixamo(bench: Bench) -> Any:
    operators: Any = bpy.ops
    operators.import_scene.gltf(filepath=str(SHARED / "rigs/mixamo-sample-rig.glb"), loglevel=50)
    character = next(o for o in bpy.data.objects if o.type == "ARMATURE" and o != bench.armature)
    api.set_character(bench.armature, character)
    return character


def among(bench: Bench, boxes: list[pieces.Box], goal: complex) -> Floats:
    obstacles, target = pieces.add_obstacles(boxes), bench.empty(goal)
    shortest, figures = pieces.shortest_way(boxes, goal, CLEAR), []
    for seed in SEEDS:
        take = bench.measure(api.reach_target, target, obstacles=obstacles, seed=seed)
        clear, miss = pieces.distance_to(boxes, take.hips).min(), abs(take.hips[-1] - goal)
        detour = np.abs(np.diff(take.hips)).sum() / shortest
        figures.append((-100 * clear, 100 * miss, detour, take.slide, take.pop, -take.faster))
    bpy.data.batch_remove([*obstacles.objects, obstacles])
    return np.abs(np.max(figures, axis=0))


def main() -> None:
    bench = Bench("cmu16")
    motion = ("Foot slide", "Pop", "Faster than real time")
    formats = ["{:.1f} cm", "{:.1f} cm", "{:.1f} cm/s", "{:.1f}", "{:.0f} times"]
    print_table(
        ("Ground", "Planted foot from the surface", "Deepest foot", *motion),
        *(
            (name, *map(str.format, formats, on_ground(bench, own)))
            for name, own in GROUNDS.items()
        ),
    )
    print()
    formats.insert(2, "{:.2f}")
    print_table(
        ("Obstacles", "Hips clear by", "Miss", "Way, over the shortest", *motion),
        *((name, *map(str.format, formats, among(bench, *own))) for name, own in SETS.items()),
    )
    print()
    character, rows = add_mixamo(bench), []
    for rise, tread, degrees in STAIRS:
        figures = on_stairs(bench, character, flights.Flight(rise, tread), degrees)
        name = f"{100 * rise:.0f} by {100 * tread:.0f} cm, {degrees}° off square"
        rows.append(
            (name, *map(str.format, ("{:.0f}", "{:.0f}°", "{:.0f}°", "{:.1f} cm"), figures))
        )
    print_table(
        ("Stairs", "Treads skipped", "Toes down, landing", "Straightest knee", "Deepest shoe"),
        *rows,
    )
