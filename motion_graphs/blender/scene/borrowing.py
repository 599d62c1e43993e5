"""Another rig's action, as poses of the character."""

from typing import Any

import numpy as np
from bpy.types import Action

from ...core.base.errors import MotionGraphsError, RequestError
from ...core.base.skeleton import WorldPoses, at_height, from_above
from ...core.library.sampling import moved
from . import actions, scenes
from .performer import Performer


def borrowed(performer: Performer, action: Action) -> WorldPoses:
    """Read on a rig of the scene that it was made for, and retargeted. It begins where it does."""
    objects: Any = scenes.current().objects
    rigs = [own for own in objects if own.type == "ARMATURE" and actions.fits(own, action)]
    if not rigs:
        raise RequestError(
            f'The action "{action.name}" does not move the bones of "{performer.character.name}",'
            " or of any other rig in the scene: choose another, or add the rig that it was made for"
        )
    rig = min(rigs, key=lambda own: (actions.assigned(own) != action, own != performer.armature))
    try:
        owner = Performer(performer.armature, rig)
    except MotionGraphsError as cause:
        raise RequestError(
            f'The action "{action.name}" is for "{rig.name}", which cannot be retargeted. {cause}'
        ) from None
    poses = owner.read_action(action)
    poses = owner.transfer.back(poses) if owner.transfer else poses
    # Each rig sees the world shrunk by its own size.
    body = performer.library.body
    shift = from_above(poses.heads[0, body.hips]) * (owner.size / performer.size - 1)
    poses = moved(body, poses, at_height(np.full(len(poses), shift)))
    return performer.transfer.forth(poses) if performer.transfer else poses
