"""Which objects make up a shot's set."""

from typing import Any

import numpy as np
from bpy.types import Object

from .. import scene
from ..shots.options import Options


def obstacles_of(options: Options, character: Object | None = None) -> list[Object]:
    """Without the ground, the area and the character's own meshes, which may share a collection."""
    members: Any = options.obstacles.all_objects if options.obstacles else ()
    others = (options.ground, options.area)
    return [own for own in members if own not in others and not _belongs_to(own, character)]


def pieces_of(options: Options, character: Object | None = None) -> list[Object]:
    named = [own for own in (options.ground, options.area) if own and scene.contains(own)]
    return named + obstacles_of(options, character)


def shape_digest(piece: Any) -> bytes:
    """Changes when its mesh is edited, or a modifier changes its size."""
    points = np.empty((len(piece.data.vertices) if piece.type == "MESH" else 0, 3), np.float32)
    if len(points):
        piece.data.vertices.foreach_get("co", points.ravel())
    return points.tobytes() + np.array(piece.bound_box).tobytes()


def _belongs_to(piece: Any, character: Object | None) -> bool:
    if character is None or piece is None:
        return False
    rigs = (modifier.object for modifier in piece.modifiers if modifier.type == "ARMATURE")
    return piece == character or character in rigs or _belongs_to(piece.parent, character)
