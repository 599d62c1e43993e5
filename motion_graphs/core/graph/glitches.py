"""Frames where the capture jumps: a swapped marker, a limb that drops out, an opening T-pose."""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak, smooth, spans
from ..library.library_model import Library
from .graph_model import RATE, Tracks

# A jolt is a glitch when it is this many times what the joint usually peaks at, at such a pace.
TIMES_USUAL = 2.6
USUAL_PERCENTILE = 98
# Hip heights a second squared: no jolt below the first is a glitch, and all above the second are.
HARMLESS, IMPOSSIBLE = 12.0, 160.0
MOMENTUM = RATE // 3  # frames to each side: a start or a stop jolts as its faster part does
PACE_BANDS = (0.3, 1.0, 1.6, 2.3, 3.2)  # hip heights a second
# Fast is not broken: a joint that keeps up a speed may lose or gain this share of it in a frame.
GIVE, KEPT_UP = 0.45, 5  # and the frames over which it must do so, for the most part
OVERRULING = {"clean": True, "glitch": False}  # the user's tags


def jolts(points: Floats) -> Floats:
    """(frames, joints) the part of each joint's acceleration that comes and goes in an instant."""
    if len(points) < 3:
        return np.zeros(points.shape[:2])
    acceleration = np.diff(points, 2, axis=0) * RATE**2
    sudden = quat.length(acceleration - smooth(acceleration, 1.5))
    return np.concatenate([sudden[:1], sudden, sudden[-1:]])


def sweeps(points: Floats) -> Floats:
    """(frames, joints) the speed that each keeps up. A jump, or one there and back, is not it."""
    if len(points) < 2:
        return np.zeros(points.shape[:2])
    speeds = quat.length(np.diff(points, axis=0)) * RATE
    padded = np.pad(speeds, ((KEPT_UP // 2 + 1, KEPT_UP // 2), (0, 0)), "reflect")
    # It counts for the moments beside it too, in which the joint sets off, stops or turns back.
    return peak(
        np.sort(sliding_window_view(padded, KEPT_UP, axis=0))[..., KEPT_UP // 2], KEPT_UP // 2
    )


def find_clean(jolt: Floats, sweep: Floats, pace: Floats, twins: Ints) -> Flags:
    """Flags the frames with no glitch, judging each against the library's others of its pace.

    A limb that glitches often would make that look usual, so the other side's limit applies too.
    """
    band = np.digitize(pace, PACE_BANDS)
    bad = np.zeros(len(jolt), bool)
    for rows in (band == which for which in np.unique(band)):
        usual = np.percentile(jolt[rows], USUAL_PERCENTILE, axis=0)
        usual = np.minimum(usual, usual[twins])
        most = np.maximum(TIMES_USUAL * usual, GIVE * RATE * sweep[rows])
        bad[rows] = (jolt[rows] > np.clip(most, HARMLESS, IMPOSSIBLE)).any(axis=1)
    return ~peak(bad, 1)


def overruled(clean: Flags, library: Library, tracks: Tracks) -> Flags:
    """The flags as the user has tagged them: these very ones, if there is no such tag."""
    rulings = {
        clip.key: (clip.fps, found)
        for clip in library.clips
        if (found := [(own, word) for own in clip.tags for word in _words(own.words)])
    }
    if not rulings:
        return clean
    clean = clean.copy()
    for track in np.flatnonzero(np.isin(tracks.keys, list(rulings))):
        fps, found = rulings[tracks.keys[track]]
        flags = clean[tracks.bounds[track] : tracks.bounds[track + 1]]
        frames = (tracks.starts[track] + np.arange(len(flags)) / RATE) * fps
        for own, word in found:
            last = np.inf if own.last < 0 else own.last
            inside = (frames > own.first - fps / RATE) & (frames < last + fps / RATE)
            # A glitch spreads to the frames beside it, and is cleared as a whole.
            for first, stop in zip(*spans(~flags & OVERRULING[word]), strict=True):
                inside[first:stop] |= inside[first:stop].any()
            flags[inside] = OVERRULING[word]
    return clean


def _words(tags: str) -> list[str]:
    return [word for word in re.split(r"[\s,;]+", tags.casefold()) if word in OVERRULING]
