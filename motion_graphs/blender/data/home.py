"""Where a character's object stood before a take began to move it. Later takes start there."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from .character_properties import settings


def remember(character: Object) -> None:
    settings(character).home = np.array(character.matrix_basis).ravel()


def basis(character: Object) -> Floats:
    known = np.reshape(settings(character).home, (4, 4))
    return known if known.any() else np.array(character.matrix_basis)


def go(character: Object) -> None:
    character.matrix_basis = Matrix(basis(character).tolist())
