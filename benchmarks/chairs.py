"""A chair to measure on and to test with, and how a character sits on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.set_pieces import BOX_FACES, add_mesh
from motion_graphs.core.base.arrays import Floats

HALF, SLAB, BACK = 0.22, 0.04, 0.4  # metres: half its width, its thickness, its back's height


@dataclass(frozen=True)
class Chair:
    place: complex
    facing: complex = -1j
    height: float = 0.45
    floor: float = 0.0

    @property
    def back(self) -> Floats:
        return np.array([(-HALF, HALF, 0), (HALF, HALF + SLAB, self.height + BACK)])

    def add(self, collection: Any = None) -> Any:
        """One mesh, with its origin on the floor."""
        top, inset = self.height - SLAB, HALF - SLAB / 2
        boxes = [np.array([(-HALF, -HALF, top), (HALF, HALF, self.height)]), self.back]
        for x, y in (-1, -1), (1, -1):
            middle = np.array([x * inset, y * inset, top / 2])
            boxes.append(middle + np.outer([-0.5, 0.5], [SLAB, SLAB, top]))
        corners = [(x, y, z) for b in boxes for x in b[:, 0] for y in b[:, 1] for z in b[:, 2]]
        faces = [[8 * n + at for at in face] for n in range(len(boxes)) for face in BOX_FACES]
        chair = add_mesh("Chair", corners, faces, collection)
        chair.location = self.place.real, self.place.imag, self.floor
        chair.rotation_euler.z = np.angle(self.facing / -1j)
        return chair

    def clear_of(self, legs: Floats) -> Floats:
        """For (frames, side, joints, 3), the metres from the lines between those joints to the
        chair, taken as solid down to the floor. It is negative inside."""
        shares = np.linspace(0, 1, 12)[:, None, None, None, None]
        points = legs[:, :, :-1] + shares * np.diff(legs, axis=2)
        flat = (points @ [1, 1j, 0] - self.place) * -1j / self.facing
        own = np.stack([flat.real, flat.imag, points[..., 2] - self.floor], axis=-1)
        gaps = []
        for low, high in np.array([(-HALF, -HALF, -1), (HALF, HALF, self.height)]), self.back:
            out = np.maximum(low - own, own - high)
            gaps.append(np.linalg.norm(out.clip(0), axis=-1) + out.max(axis=-1).clip(max=0))
        return np.min(gaps, axis=(0, 1, 3, 4))

    def sat_on(self, legs: Floats) -> tuple[Floats, Floats, Floats]:
        """On each frame: metres from its middle to between the hip joints, seen from above, and
        up to them; and degrees off its facing."""
        hips, across = legs[:, :, 0].mean(axis=1), (legs[:, 0, 0] - legs[:, 1, 0]) @ [1, 1j, 0]
        turn = np.degrees(np.abs(np.angle(-1j * across / self.facing)))
        return np.abs(hips @ [1, 1j, 0] - self.place), hips[:, 2] - self.height - self.floor, turn
