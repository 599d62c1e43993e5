"""The soles of a skinned rig: a few points of each foot's skin, which must stay above the floor."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.skeleton import WorldPoses
from .library_model import Limb

Skin = Mapping[int, Floats]  # (vertices, 3) from the head of the joint that they go with, at rest

_PITCHES, _ROLLS = np.meshgrid(np.radians(range(-70, 131, 10)), np.radians([-35, -10, 0, 10, 35]))
# Which way is down for a foot that faces -Y, from landing on its heel to trailing behind a runner.
_DOWNS = np.stack([np.tan(_ROLLS), -np.sin(_PITCHES), -np.cos(_PITCHES)]).reshape(3, -1)
_PUSHING_OFF = np.array([0.0, -0.4, -0.9])  # down, as the heel has risen by about 25 degrees


def shod(limb: Limb, skin: Skin, flat: Quats) -> Limb:
    """The leg with its sole, if it has skin. `flat` stands its foot on the floor, facing -Y."""
    if limb.ankle not in skin:
        return limb

    def outline(joint: int) -> Floats:
        return skin[joint][np.unique((quat.rotate(flat, skin[joint]) @ _DOWNS).argmax(axis=0))]

    if limb.toe != limb.ankle:
        toes = outline(limb.toe) if limb.toe in skin else None
        return replace(limb, sole=outline(limb.ankle), toe_sole=toes)
    # A foot that cannot bend rolls over the front of its sole.
    sole = quat.rotate(flat, outline(limb.ankle))
    ball = np.array([0.0, sole[(sole @ _PUSHING_OFF).argmax(), 1], sole[:, 2].min()])
    ball = quat.rotate(quat.inverse(flat), ball) if ball[1] < 0 else limb.ball
    return replace(limb, sole=outline(limb.ankle), ball=ball)


def resized(limb: Limb, scale: float = 1.0, shift: Floats | float = 0.0) -> Limb:
    """The leg of a skeleton that was scaled, with its sole then shifted."""
    sole, toes = (None if p is None else p * scale + shift for p in (limb.sole, limb.toe_sole))
    return replace(limb, ball=limb.ball * scale, sole=sole, toe_sole=toes)


def lowest_skin(limb: Limb, world: WorldPoses) -> Floats:
    """(frames,) the height of the lowest point of a foot that has a sole."""
    lowest = np.full(len(world), np.inf)
    for joint, points in (limb.ankle, limb.sole), (limb.toe, limb.toe_sole):
        if points is not None:
            up = quat.rotate(quat.inverse(world.rotations[:, joint]), np.array([0.0, 0.0, 1.0]))
            lowest = np.minimum(lowest, world.heads[:, joint, 2] + (up @ points.T).min(axis=1))
    return lowest
