"""When each heel and ball is planted. It is decided once, and the motion carries it from then."""

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.signals import ease, spans
from ..base.skeleton import from_above

CARRY_SECONDS = 0.05  # a correction's speed dies away over about this long, outside a stance
SURE = 0.7  # a blend of a planted foot and a moving one is moving
NEARLY_STILL, CRAWL = 0.6, 0.5  # of the feet's mean speed, or m/s
SWUNG = 3.0  # m/s: a foot that goes faster has left the ground, however briefly
SHORTEST_SWING, SHORTEST_STANCE = 0.11, 0.06  # seconds


def find_stances(contacts: Floats, grounded: Flags, feet: Floats, fps: float) -> Flags:
    """(frames - 1, side, 2): the heel, or the ball, stays put from this frame to the next.

    The contacts run from 0 to 1. On a frame that is `grounded`, some foot should be planted.
    """
    down = (contacts[1:] + contacts[:-1]) / 2 > SURE
    speed = np.abs(np.diff(from_above(feet), axis=0))
    slower = speed == speed.min(axis=2, keepdims=True)
    for side in range(down.shape[1]):
        # A runner's stance may be too brief for the frames on both sides to have seen it.
        likely = (contacts[1:, side] + contacts[:-1, side]).max(axis=1) > 0.9
        for first, stop in zip(*spans(likely), strict=True):
            if down[first:stop, side].any(axis=1).sum() < SHORTEST_STANCE * fps + 0.5:
                down[first:stop, side] |= slower[first:stop, side]
    afloat = grounded[1:] & grounded[:-1] & ~down.any(axis=(1, 2))
    # In true flight both feet move with the body, and neither can pass for planted.
    afloat &= speed.min(axis=(1, 2)) < np.maximum(
        NEARLY_STILL * speed.mean(axis=(1, 2)), CRAWL / fps
    )
    down |= afloat[:, None, None] & (speed == speed.min(axis=(1, 2), keepdims=True))
    for side in range(down.shape[1]):
        for first, stop in zip(*spans(~down[:, side].any(axis=1)), strict=True):
            brief = first > 0 and stop < len(down) and stop - first < SHORTEST_SWING * fps
            if brief and speed[first:stop, side].min(axis=1).mean() * fps < SWUNG:
                down[first:stop, side] = slower[first:stop, side]
    return down


def planted_frames(steps: Flags) -> Flags:
    """From flags on the steps between frames, to flags on the frames at both ends of each."""
    return np.r_[steps, False] | np.r_[False, steps]


def across_swings(values: Floats, known: Flags, slopes: Floats, fps: float) -> Floats:
    """Ease from each stance's last value to the next one's first, with no kink at either."""
    if not known.any():
        return values
    frames, at = np.arange(len(values)), np.flatnonzero(known)
    following = np.searchsorted(at, frames)
    before, after = at[np.maximum(following - 1, 0)], at[np.minimum(following, len(at) - 1)]
    share = ease((frames - before) / np.maximum(after - before, 1))
    padded = np.r_[0, slopes, 0]

    def carried(away: Floats) -> Floats:
        return np.maximum(away, 0) * np.exp(-np.abs(away) / (CARRY_SECONDS * fps))

    leaving = values[before] + padded[before] * carried(frames - before)
    landing = values[after] - padded[after + 1] * carried(after - frames)
    share = np.where(frames < at[0], 1, np.where(frames > at[-1], 0, share))
    return np.where(known, values, leaving + (landing - leaving) * share)
