"""Presses a paw to the floor. It has no heel to roll from, so it is down for all of its stance."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Quats
from ..base.signals import ease
from ..base.skeleton import at_height, from_above
from ..library.library_model import Limb
from ..library.sampling import facing
from .motion import Motion
from .stances import across_swings, planted_frames

MOST_PRESS, PRESS_SECONDS = 0.16, 0.2  # hip heights; and how soon it is let go
CLEAR, MOST_CLEAR = 0.055, 0.027  # hip heights under a swinging paw; and metres
STEEPLY = 1.0  # its rise over its run, as it leaves the floor or comes to it
SUNK_HEEL = 0.6  # of a paw's slope at rest, to which it may give under a load


def press(clearance: Floats, places: Ground, down: Flags, size: float, fps: float) -> Floats:
    """The lift that does so, and takes each swing clear of the floor at once."""
    planted, frames = planted_frames(down), np.arange(len(clearance))
    if not planted.any():
        return np.maximum(-clearance, 0)
    at = np.flatnonzero(planted)
    following = np.searchsorted(at, frames)
    nearest = at[np.clip([following - 1, following], 0, len(at) - 1)]  # before, and after
    lift = np.clip(-clearance, -MOST_PRESS * size, MOST_PRESS * size)
    lift = across_swings(lift, planted, np.diff(lift) * down, fps)
    # Only the ends of a stance need it, and the swing keeps its height.
    lift *= 1 - ease(np.abs(frames - nearest).min(axis=0) / (PRESS_SECONDS * fps))
    # A capture's paw may skim the floor, which would look like a slide.
    prints = places[nearest]
    clear = min(CLEAR * size, MOST_CLEAR)
    return np.maximum(
        lift, clear * np.tanh(STEEPLY * np.abs(places - prints).min(axis=0) / clear) - clearance
    )


def toes_down(world: Motion, limb: Limb, reach: Floats, lift: Floats) -> Quats:
    """The pitch that lowers the ball of a paw with its toes up, where its heel would else sink."""
    faces = facing(world.rig.body, world.heads)
    own = np.arctan2(-reach[:, 2], (from_above(reach) * faces.conj()).real)
    flat = np.arctan2(-limb.ball[2], abs(from_above(limb.ball)))
    length = max(quat.length(limb.ball), 1e-6)
    angles = np.minimum(np.clip(SUNK_HEEL * flat - own, 0, 1), np.maximum(-lift, 0) / length)
    return quat.from_rotation_vector(at_height(1j * faces * angles * (own > -1)))
