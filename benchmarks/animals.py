"""A dog's capture, a horse's keyed cycles, and the dog on another rig."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from benchmarks.measuring import FPS, SHARED, Bench, print_table, ruler
from benchmarks.set_pieces import Heights, add_ground, ramp
from motion_graphs import api
from motion_graphs.core.base.arrays import Floats, Ground
from motion_graphs.core.base.skeleton import subtree

ALONG = np.linspace(0, 1, 400)
ROUND = 2 * np.pi * ALONG[:-1]
STANCE = 0.15  # of a stride from its footfall: even a gallop's foot is down for as long
STRIDE_SECONDS = 1.0


@dataclass(frozen=True)
class Animal:
    library: str
    rig: str
    paws: tuple[str, ...]  # the joints that it stands on, in the order of the footfalls
    hips: str
    shoulder: str
    size: float  # of its shots, over the dog's


ANIMALS = {
    "labrador": Animal(
        "mocap/labrador",
        "",
        ("b_LeftToe", "b_RightToe", "b__LeftFinger", "b_RightFinger"),
        "b_Hips",
        "b_LeftArm",
        1.0,
    ),
    "horse": Animal(
        "rigs/horse-animations.glb",
        "",
        tuple(f"{end}_leg_leaf_{side}" for end in ("back", "front") for side in "lr"),
        "hips",
        "front_scapula_l",
        1.6,
    ),
    "labrador on fox-dog": Animal(
        "mocap/labrador",
        "rigs/fox-dog.glb",
        tuple(f"{end}_Leg_Tip_{side}" for end in ("Back", "Front") for side in "LR"),
        "Hips",
        "Front_Leg_Shoulder_L",
        1.6,
    ),
}


def terraces(places: Ground) -> Floats:
    """Six steps of 12 cm by 50 cm, up and down again."""
    return 0.12 * np.clip(np.ceil((4.5 - np.abs(places.real - 7)) / 0.5), 0, 6)


def floor(places: Ground) -> Floats:
    return np.zeros(places.shape)


def add_rig(path: str) -> Any:
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(SHARED / path))
    return next(own for own in set(bpy.data.objects) - before if own.type == "ARMATURE")


def stances(report: api.Report, paws: Floats) -> list[Floats]:
    """For each paw, (steps, 2, 3) where it is on both frames of each step after a footfall."""
    found = []
    for side, falls in enumerate(report.all_footfalls):
        lasts = np.maximum(np.round(STANCE * np.minimum(np.diff(falls), FPS)), 1).astype(int)
        frames = np.concatenate(
            [fall + np.arange(n) for fall, n in zip(falls, lasts, strict=False)]
        )
        found.append(np.stack([paws[frames, side], paws[frames + 1, side]], axis=1))
    return found


def paw_slide(report: api.Report, paws: Floats) -> float:
    """The worst paw's mean, in cm/s."""
    return (
        100
        * FPS
        * max(float(np.abs(np.diff(own @ [1, 1j, 0])).mean()) for own in stances(report, paws))
    )


def paw_heights(report: api.Report, paws: Floats, ground: Heights) -> list[Floats]:
    return [own[..., 2] - ground(own @ [1, 1j, 0]) for own in stances(report, paws)]


def drift(hips: Ground, path: Ground) -> float:
    """Mean cm that a stride is from the path."""
    dense = np.interp(np.linspace(0, len(path) - 1, 20 * len(path)), range(len(path)), path)
    way, ahead = np.gradient(hips), np.gradient(dense)
    turned = np.abs(np.angle(ahead * way.conj()[:, None]))
    nearest = (np.abs(dense - hips[:, None]) + 0.1 * turned).argmin(axis=1)
    aside = ((hips - dense[nearest]) * (np.abs(ahead) / ahead)[nearest]).imag
    count = round(STRIDE_SECONDS * FPS)
    return 100 * float(np.abs(np.convolve(aside, np.ones(count) / count, "valid")).mean())


def _clips_on(bench: Bench, character: Any) -> list[Floats]:
    """The capture, as that rig plays it when it is made a library of the same clips."""
    api.random_walk(bench.armature, seconds=2)
    seed = character.animation_data.action
    api.add_actions(character, seed.name)
    names = api.retarget_clips(character, bench.armature).clips
    items = character.data.motion_graphs.clips
    return [ruler.sample(character, items[name].action) for name in names]


def column(animal: Animal) -> dict[str, str]:
    bench, size = Bench(f"../{animal.library}"), animal.size
    character, clips = bench.armature, bench.clips
    if animal.rig:
        api.set_character(bench.armature, donor := add_rig(animal.rig))
        clips = _clips_on(bench, donor)
        api.set_character(bench.armature, character := add_rig(animal.rig))
    names, parents = ruler.skeleton(character)
    paws = [names.index(name) for name in animal.paws]
    takes: dict[str, tuple[api.Report, Floats, float]] = {}

    def shoot(name: str, bake: Callable[..., api.Report], *arguments: Any, **options: Any) -> None:
        times = []
        for _ in range(3):
            started = time.process_time()
            report = bake(bench.armature, *arguments, **options)
            times.append(time.process_time() - started)
        takes[name] = report, ruler.sample(character), report.seconds / float(np.median(times))

    eight = size * (4 * np.sin(ROUND) + 2j * np.sin(2 * ROUND))
    slalom = size * (30 * ALONG + 1j * np.sin(2 * np.pi * 2.5 * ALONG))
    shoot("eight", api.follow_path, bench.curve(eight, True), tags="walk")
    for gait in "trot", "run":
        shoot(gait, api.follow_path, bench.curve(slalom), tags=gait)
    marks = size * np.array([-5j, 2 - 18j, 2 - 22j])
    for mark, gait in zip(marks, ("walk", "run", "walk"), strict=True):
        api.add_waypoint(bench.armature, bench.empty(mark), tags=gait)
    shoot("route", api.follow_route, start_still=True, stop=True)
    api.clear_route(bench.armature)
    level, grounds = list(takes), {"slope": ramp, "steps": terraces}
    for name, heights in grounds.items():
        shoot(
            name,
            api.follow_path,
            bench.curve(np.linspace(0, 13, 9) + 0j),
            ground=add_ground(heights),
        )

    # The ruler would take a nub that swings under the floor for the dog's only foot.
    top, tree = names.index(animal.hips), subtree(np.array(parents), names.index(animal.hips))
    main = [bone for bone in np.flatnonzero(tree) if not ruler.EXTREMITY.search(names[bone])]
    body = ruler.Body(top, paws, main, [])
    hips = {name: take[1][:, body.hips] @ [1, 1j, 0] for name, take in takes.items()}
    flat = [
        np.median(own) for own in paw_heights(takes["eight"][0], takes["eight"][1][:, paws], floor)
    ]

    def off_ground(name: str) -> float:
        report, motion, _ = takes[name]
        heights = paw_heights(report, motion[:, paws], grounds.get(name, floor))
        return 100 * max(
            float(np.abs(own - usual).max()) for own, usual in zip(heights, flat, strict=True)
        )

    slides = {name: paw_slide(take[0], take[1][:, paws]) for name, take in takes.items()}
    pops = {name: ruler.pop(take[1], clips, body, FPS) for name, take in takes.items()}
    return {
        "met": f"{sum(take[0].met for take in takes.values())} of {len(takes)}",
        "drift: eight / trot / run": " / ".join(
            f"{drift(hips[name], path):.1f}"
            for name, path in (("eight", np.r_[eight, eight[0]]), ("trot", slalom), ("run", slalom))
        )
        + " cm",
        "miss at the stop": f"{100 * abs(hips['route'][-1] - marks[-1]):.1f} cm",
        "worst paw's slide: level / slope / steps": _by_ground(slides, level, ".2f") + " cm/s",
        "a planted paw's worst height": _by_ground(
            {name: off_ground(name) for name in takes}, level, ".1f"
        )
        + " cm",
        "pop": _by_ground(pops, level, ".2f"),
        "times faster than it plays, the slowest": _by_ground(
            {name: take[2] for name, take in takes.items()}, level, ".0f", min
        ),
        "paw joints over the floor: hind / fore": f"{100 * flat[0]:.1f} / {100 * flat[2]:.1f} cm",
        "shoulder, standing": f"{takes['route'][1][0, names.index(animal.shoulder), 2]:.2f} m",
    }


def _by_ground(figures: dict[str, float], level: list[str], form: str, worst: Any = max) -> str:
    own = worst(figures[name] for name in level), figures["slope"], figures["steps"]
    return " / ".join(format(figure, form) for figure in own)


def main() -> None:
    columns = {name: column(animal) for name, animal in ANIMALS.items()}
    rows = ((label, *(own[label] for own in columns.values())) for label in columns["horse"])
    print_table(("", *columns), *rows)
