"""Ground and obstacles to measure on, and to test with. Each ground is also a formula."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

from motion_graphs.core.base.arrays import Floats, Ground

Heights = Callable[[Ground], Floats]
Box = tuple[complex, complex]  # opposite corners, seen from above

RISE, TREAD, STEPS = 0.15, 0.3, 10
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def ramp(places: Ground, degrees: float = 15) -> Floats:
    """Up from x = 2 to 6, along a landing, and down from x = 8 to 12."""
    return np.tan(np.radians(degrees)) * np.clip(5 - np.abs(places.real - 7), 0, 4)


def rolling(places: Ground) -> Floats:
    x, y = places.real, places.imag
    return 0.22 * np.sin(1.1 * x) * np.cos(0.6 * y + 0.5) + 0.02 * np.sin(3.7 * x + 2.9 * y)


def steps(places: Ground, rise: float = RISE) -> Floats:
    """Up from x = 2.5, along a landing, and down to x = 11.5."""
    return rise * np.clip(np.ceil((4.5 - np.abs(places.real - 7)) / TREAD), 0, STEPS)


def add_mesh(name: str, points: Any, faces: Any, collection: Any = None) -> Any:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(points, float).tolist(), [], faces)
    made = bpy.data.objects.new(name, mesh)
    (collection or bpy.context.scene.collection).objects.link(made)  # type: ignore[union-attr]
    return made


def add_sheet(name: str, points: Floats) -> Any:
    """From (rows, columns, 3) points."""
    at = np.arange(points[..., 0].size).reshape(points.shape[:2])
    faces = np.stack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]], axis=-1)
    return add_mesh(name, points.reshape(-1, 3), faces.reshape(-1, 4).tolist())


def add_ground(heights: Heights, name: str = "Ground") -> Any:
    """From x = -2 to 16, and y = -3 to 3. A step may rise at any multiple of 10 cm."""
    x = (np.arange(-20, 161)[:, None] / 10 + [-1e-5, 1e-5]).ravel()
    places = x[:, None] + 1j * np.linspace(-3, 3, 61)
    return add_sheet(name, np.stack([places.real, places.imag, heights(places)], axis=-1))


def add_box(box: Box, low: float = 0, high: float = 2.4, collection: Any = None) -> Any:
    a, b = box
    corners = [(x, y, z) for x in (a.real, b.real) for y in (a.imag, b.imag) for z in (low, high)]
    return add_mesh("Box", corners, BOX_FACES, collection)


def add_obstacles(boxes: Sequence[Box], name: str = "Set", high: float = 2.4) -> Any:
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)  # type: ignore[union-attr]
    for box in boxes:
        add_box(box, high=high, collection=collection)
    return collection


def distance_to(boxes: Sequence[Box], places: Ground) -> Floats:
    low, high = np.array(boxes).T
    at = places[..., None]
    x = np.maximum(np.maximum(low.real - at.real, at.real - high.real), 0)
    y = np.maximum(np.maximum(low.imag - at.imag, at.imag - high.imag), 0)
    return np.hypot(x, y).min(axis=-1)


# Each is walked from the origin, facing -Y, to its target.
DOORWAY = [(-8 - 4.1j, 1.5 - 3.9j), (2.5 - 4.1j, 8 - 3.9j)], -1 - 8j
TRAP = [(-2 - 2.2j, 2 - 2j), (-2 - 2j, -1.8 + 2j), (1.8 - 2j, 2 + 2j)], -6j
_POSTS = [
    complex(1.7 * column - 3.4 + 0.85 * (row % 2), -2 - 1.7 * row)
    for row in range(4)
    for column in range(5)
]
PILLARS = [(post - 0.2 - 0.2j, post + 0.2 + 0.2j) for post in _POSTS], 1 - 10j


def shortest_way(boxes: Sequence[Box], goal: complex, clear: float) -> float:
    """From the origin, by straight lines between points on arcs round the corners."""
    low, high = np.array(boxes).T
    corners = np.r_[low, high, low.real + 1j * high.imag, high.real + 1j * low.imag]
    arcs = corners[:, None] + 1.04 * clear * np.exp(2j * np.pi * np.arange(12) / 12)
    points = np.r_[0, goal, arcs[distance_to(boxes, arcs) >= clear]]
    ways, done = np.r_[0, np.full(len(points) - 1, np.inf)], np.zeros(len(points), bool)
    while not done[1]:
        nearest = int(np.where(done, np.inf, ways + np.abs(points - goal)).argmin())
        done[nearest] = True
        lines = np.linspace(points[nearest], points, 100)
        free = distance_to(boxes, lines).min(axis=0) >= clear
        ways[free] = np.minimum(ways, ways[nearest] + np.abs(points - points[nearest]))[free]
    return float(ways[1])


def sole_gaps(heights: Heights, feet: Floats, flat: Floats) -> Floats:
    """How far (..., 3) joints are from where they would be, `flat` above the surface."""
    places, step = feet @ [1, 1j, 0], 1e-4
    here = heights(places)
    grade = np.hypot(heights(places + step) - here, heights(places + 1j * step) - here) / step
    return (feet[..., 2] - here) / np.hypot(1, np.where(grade < 10, grade, 0)) - flat
