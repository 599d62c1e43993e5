"""An object as a seat: where its surface is, and how far ahead that ends."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.acts.find_sits import USUAL_EDGE
from ...core.base.arrays import Floats, Ground
from ...core.base.errors import RequestError
from ...core.base.skeleton import at_height
from ...core.environment.surface import DOWN
from ...core.request import Seat
from . import space
from .meshes import Faces, object_at, triangles_of
from .performer import Performer
from .rays import Rays
from .set_objects import seat_parts

# In hip heights.
AHEAD = np.arange(0, 0.7, 0.005)  # from the middle: where the surface is probed
NEAR_MIDDLE = 0.05  # a gap between slats, or a cushion's button, is narrower than this
LEVEL = 0.1  # from the middle's height, within which a surface is still the seat's


def seat_of(performer: Performer, target: Any, obstacles: list[Object]) -> Seat:
    """A mesh's top over its origin, or else the object's own place."""
    size, faces = performer.library.body.hip_height, space.facing(target)
    place, height = (
        performer.place_of(target),
        performer.to_library(np.array(target.matrix_world.translation))[2],
    )
    under = object_at(obstacles, place * performer.size)
    triangles = performer.to_library(triangles_of([*seat_parts(target), *filter(None, [under])]))
    if target.type == "MESH":
        own = _tops(performer.to_library(triangles_of([target])), place + faces * size * AHEAD)
        if np.isnan(own[AHEAD < NEAR_MIDDLE]).all():
            raise RequestError(
                f'The seat "{target.name}" has no surface over its origin: set the origin under'
                " the middle of the seat, or put an empty there and use that"
            )
        height = np.nanmax(own[AHEAD < NEAR_MIDDLE])

    def edge(way: complex) -> float:
        """Where the first long gap in the surface begins."""
        tops = _tops(triangles, place + way * size * AHEAD, height + LEVEL * size)
        level = AHEAD[np.abs(tops - height) < LEVEL * size]
        gaps = np.diff(np.r_[0, level, np.inf]) > NEAR_MIDDLE
        return float(size * (USUAL_EDGE if gaps[0] else level[gaps.argmax() - 1]))

    return Seat(place, faces, float(height), edge(faces), max(edge(1j * faces), edge(-1j * faces)))


def _tops(triangles: Floats, places: Ground, below: float | None = None) -> Floats:
    """The height of the first surface down from `below`, or from over them all. NaN for none."""
    if not len(triangles):
        return np.full(len(places), np.nan)
    top = triangles[..., 2].max() + 1 if below is None else below
    origins = at_height(places, top)
    distances = Rays(Faces.apart(triangles)).cast(origins, np.broadcast_to(DOWN, origins.shape))[0]
    return np.where(np.isfinite(distances), top - distances, np.nan)
