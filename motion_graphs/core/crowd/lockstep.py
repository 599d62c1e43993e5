"""How long two members play one moment of one clip, or march in step, which the eye picks out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats
from ..base.signals import running_sum, spans
from ..library.library_model import Library
from ..report import Report
from .tracks import Track

LOOK = 0.1  # seconds between looks
IN_STEP = 0.1  # seconds apart in a clip, within which two move as one
IN_STRIDE, MARCHING = 0.04, 0.8  # of a stride; what a second in step counts for, in any clips
NOTICED = 1.2  # seconds of moving as one
LONGEST_STRIDE = 2.0  # seconds
NEAR = 8.0  # metres within which two are seen together
CLIPS_APART = 1e5  # seconds: longer than any clip


def performing(track: Track, library: Library, report: Report) -> Track:
    """The track, with what its take plays along it."""
    pieces = tuple((piece.key, piece.mirrored, piece.first) for piece in report.pieces)
    return replace(track, moments=_moments(library, report, track.times[0]), pieces=pieces)


def _moments(library: Library, report: Report, since: float) -> Floats:
    """(2, looks) for a take that begins `since`, at each look from the crowd's first frame.

    First the moment that it plays, in seconds, with all clips far apart on one line. A mirror
    image is the same moment, and holding still is none. Then the strides since its left foot fell.
    """
    fps = (report.frames - 1) / report.seconds
    frames = (np.arange(0, since + report.seconds, LOOK) - since) * fps
    clips = {clip.key: (number, clip.fps) for number, clip in enumerate(library.clips)}
    played = np.full(len(frames), np.nan)
    ends = [*(piece.take_frame for piece in report.pieces[1:]), report.frames - 1]
    for piece, end in zip(report.pieces, ends, strict=True):
        if piece.key in clips and piece.last > piece.first:
            (number, rate), now = clips[piece.key], (frames >= piece.take_frame) & (frames < end)
            own = np.interp(frames[now], [piece.take_frame, end], [piece.first, piece.last])
            played[now] = number * CLIPS_APART + own / rate
    falls, strides = np.array(report.footfalls[0]), np.full(len(frames), np.nan)
    for fall, then in pairwise(falls):
        now = (frames >= fall) & (frames < then) & (then - fall < LONGEST_STRIDE * fps)
        strides[now] = (frames[now] - fall) / (then - fall)
    return np.stack([played, strides])


def seconds_in_lockstep(track: Track, others: Sequence[Track]) -> float:
    """The most seconds on end for which it moves as one with another. Far off, they count half.

    It is 0 where that is too brief to be noticed. A take that another plays too, at whatever
    time, counts whole.
    """
    if len(track.pieces) > 1 and any(other.pieces == track.pieces for other in others):
        return float(np.ptp(track.times))
    most = 0.0
    for other in others:
        both = min(track.moments.shape[1], other.moments.shape[1])
        seconds, strides = np.abs(track.moments[:, :both] - other.moments[:, :both])
        marching = np.minimum(strides, 1 - strides) <= IN_STRIDE
        for alike, weight in (seconds <= IN_STEP, LOOK), (marching, LOOK * MARCHING):
            if weight * np.count_nonzero(alike) < max(most, NOTICED):
                continue
            apart = np.maximum(np.abs(track.every(LOOK, both) - other.every(LOOK, both)), NEAR)
            so_far = running_sum(weight * np.maximum(NEAR / apart, 0.5))
            firsts, stops = spans(alike)
            most = max(most, float((so_far[stops] - so_far[firsts]).max()))
    return most if most >= NOTICED else 0.0
