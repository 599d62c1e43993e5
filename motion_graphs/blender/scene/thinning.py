"""Leaves out keys, so long as no joint strays by more than a tolerance."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core.base import quat
from ...core.base.arrays import Flags, Floats, Quats
from ...core.base.skeleton import Poses, depths, subtree, to_world
from .actions import Channel
from .binding import Binding
from .rotation_modes import from_mode

_TIGHTER = 0.7  # the share of each bone's allowance that is left for the next try


def thinned(channels: list[Channel], binding: Binding, tolerance: float) -> list[Channel]:
    """binding: the channels' bones, parents first. tolerance: in the armature's units.

    Errors add up along a chain, though seldom all one way: each channel gets a generous share,
    which shrinks until the joints are within the tolerance.
    """
    rows = {bone.name: row for row, bone in enumerate(binding.bones)}
    tails = np.array([bone.tail_local for bone in binding.bones])
    # A last bone's length says little of the flesh on it.
    shortest = np.ptp(binding.heads, axis=0).max() / 20
    reach = [
        max(quat.length(tails[subtree(binding.parents, row)] - head).max(), shortest)
        for row, head in enumerate(binding.heads)
    ]
    exact = _points(binding, tails, rows, channels, [channel.values for channel in channels])
    allowance = tolerance / np.sqrt(depths(binding.parents).max() + 1)
    kept = [np.isin(np.arange(len(c.values)), (0, len(c.values) - 1)) for c in channels]
    while True:
        values = [
            _refine(channel, flags, allowance / _lever(channel, reach[rows[channel.owner.name]]))
            for channel, flags in zip(channels, kept, strict=True)
        ]
        if quat.length(_points(binding, tails, rows, channels, values) - exact).max() <= tolerance:
            return [replace(c, sparse=True, kept=k) for c, k in zip(channels, kept, strict=True)]
        allowance *= _TIGHTER


def _lever(channel: Channel, reach: float) -> float:
    """How far the furthest joint moves for a unit of the channel. A quaternion has half angles."""
    return {"location": 1.0, "rotation_quaternion": 2 * reach}.get(channel.prop, reach)


def _refine(channel: Channel, kept: Flags, allowance: float) -> Floats:
    """Keeps the worst frame of each span until none is bad. Returns what Blender would play."""
    frames = np.arange(len(kept))
    while True:
        at = np.flatnonzero(kept)
        played = np.column_stack([np.interp(frames, at, keys) for keys in channel.values[at].T])
        errors = quat.length(played - channel.values)
        worst = np.maximum.reduceat(errors, at)[np.cumsum(kept) - 1]
        added = (errors == worst) & (errors > allowance) & ~kept
        if not added.any():
            return played
        kept |= added


def _points(
    binding: Binding,
    tails: Floats,
    rows: dict[str, int],
    channels: list[Channel],
    values: list[Any],
) -> Floats:
    """(frames, 2 * bones, 3) heads and tails."""
    count, parents = len(values[0]), binding.parents
    rest = binding.heads - np.where(parents[:, None] < 0, 0, binding.heads[parents])
    turns: Quats = np.tile(quat.IDENTITY, (count, len(parents), 1))
    offsets = np.tile(rest, (count, 1, 1))
    for channel, own in zip(channels, values, strict=True):
        row = rows[channel.owner.name]
        axes = binding.axes[row]
        if channel.prop == "location":
            offsets[:, row] += quat.rotate(axes, own)
        elif channel.prop.startswith("rotation"):
            rotation = from_mode(channel.owner.rotation_mode, own)
            turns[:, row] = quat.multiply(axes, quat.multiply(rotation, quat.inverse(axes)))
    world = to_world(parents, Poses(turns, offsets))
    ends = world.heads + quat.rotate(world.rotations, tails - binding.heads)
    return np.concatenate([world.heads, ends], axis=1)
