"""Flights of stairs to measure on and to test with, and what a skinned character does on them."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from benchmarks.set_pieces import add_sheet
from motion_graphs.core.base.arrays import Floats, Ground

SHOE = 0.12  # metres: what is lower than this in the rest pose
STILL = 0.001  # metres a frame


@dataclass(frozen=True)
class Flight:
    """Up from x = 3, along a landing, and down to x = 10."""

    rise: float
    tread: float
    steps: int = 8

    @property
    def profile(self) -> Ground:
        """Its corners, as x + z * 1j."""
        step, top = np.divmod(np.arange(2 * self.steps), 2)
        up = 3 + self.tread * step + 1j * self.rise * (step + top)
        return np.r_[-3, up, 13 - up[::-1].conj(), 16]

    def add(self) -> Any:
        rows = [[(at.real, y, at.imag) for y in (-6, 6)] for at in self.profile]
        return add_sheet("Stairs", np.array(rows))

    def step_at(self, x: Floats) -> Floats:
        return np.clip(np.ceil((3.5 - np.abs(x - 6.5)) / self.tread), 0, self.steps)

    def deepest(self, points: Floats) -> float:
        """How far any of (..., 3) points is inside, from the nearest tread or riser."""
        inside = points[points[..., 2] < self.rise * self.step_at(points[..., 0])] @ [1, 0, 1j]
        offsets, edges = inside[:, None] - self.profile[:-1], np.diff(self.profile)
        away = np.abs(offsets - edges * np.clip((offsets / edges).real, 0, 1))
        return float(away.min(axis=1).max(initial=0))


@dataclass(frozen=True)
class Climb:
    """Angles are in degrees."""

    treads: Floats  # how many each footfall is above the last
    pitches: Floats  # toes down, on the frame before each footfall, from a flat foot's
    knees: Floats  # the bend of that leg then
    straightest: Floats  # the least that either knee is bent, from the last footfall to this


def climb(flight: Flight, legs: Floats) -> Climb:
    """From (frames, side, 4, 3) hips, knees, ankles and balls."""
    thigh, shin, foot = np.moveaxis(np.diff(legs, axis=2), 2, 0)
    bends = np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=-1), (thigh * shin).sum(axis=-1))
    pitches = np.arctan2(-foot[..., 2], np.abs(foot @ [1, 1j, 0]))
    still = np.linalg.norm(np.diff(legs[:, :, 2:], axis=0), axis=-1) < STILL
    pitches -= np.median(pitches[1:][still.all(axis=2)])
    down = np.lib.stride_tricks.sliding_window_view(still.any(axis=2), 4, axis=0)
    frames, sides = np.nonzero(~down[..., :-1].any(axis=2) & down[..., -1])
    frames += 3
    treads = np.diff(flight.step_at(legs[frames, sides, 3, 0]))
    least = np.minimum.reduceat(bends.min(axis=1), frames)[:-1]
    landing = frames[1:] - 1, sides[1:]
    return Climb(treads, *np.degrees([pitches[landing], bends[landing], least]))


def play(character: Any, legs: list[list[str]]) -> tuple[Floats, Floats]:
    """On each frame of its take: the heads of these bones, and the points of its skin's shoes."""
    scene: Any = bpy.context.scene
    skins = [own for own in character.children_recursive if own.type == "MESH"]

    def points(skin: Any, mesh: Any) -> Floats:
        places, matrix = np.empty(3 * len(mesh.vertices), np.float32), np.array(skin.matrix_world)
        mesh.vertices.foreach_get("co", places)
        return places.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]

    heights = np.concatenate([points(skin, skin.data) for skin in skins])[:, 2]
    shoes = heights < heights.min() + SHOE
    first, last = map(round, character.animation_data.action.frame_range)
    joints, soles = [], []
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        bones, posed = character.pose.bones, bpy.context.evaluated_depsgraph_get()
        joints.append([[character.matrix_world @ bones[name].head for name in leg] for leg in legs])
        skin = [points(own, own.evaluated_get(posed).data) for own in skins]
        soles.append(np.concatenate(skin)[shoes])
    return np.array(joints), np.array(soles)
