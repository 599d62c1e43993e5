"""Which local minima become transitions: the best of those that lead somewhere different."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..signals import rank_in_group
from .matching import Matcher
from .model import RATE, Gait

BLOCK = 5  # frames that share one allowance of transitions
EXITS_PER_KIND, EXITS, ENTRIES = 2, 14, 2  # for each block
FUTURE = RATE  # frames after a cut that say where it leads
TURN_BANDS = np.radians([-110, -60, -25, -8, 8, 25, 60, 110])
PACE_BAND = 0.2  # in the logarithm of one plus the pace

# The automatic threshold gives half the blocks in motion this many exits, within bounds, in hip
# heights: below the first no blend can be seen, and above the second most can.
WANTED_EXITS = 8
LEAST_THRESHOLD, MOST_THRESHOLD = 0.035, 0.06


def automatic_threshold(matcher: Matcher, sources: Ints, levels: Floats) -> float:
    gaits, size = matcher.analysis.frames.gaits, matcher.analysis.hip_height
    blocks = np.unique(np.flatnonzero(matcher.fits & (gaits & Gait.STAND == 0)) // BLOCK)
    needed = np.full(len(gaits) // BLOCK + 1, MOST_THRESHOLD * size)
    enough = rank_in_group(sources // BLOCK, levels) == WANTED_EXITS - 1
    needed[sources[enough] // BLOCK] = levels[enough]
    typical = np.median(needed[blocks]) if len(blocks) else 0
    return float(np.clip(typical, LEAST_THRESHOLD * size, MOST_THRESHOLD * size))


def select(matcher: Matcher, sources: Ints, targets: Ints, levels: Floats) -> Flags:
    kinds = _futures(matcher)
    rank = rank_in_group(sources // BLOCK * (kinds.max() + 1) + kinds[targets], levels)
    # The first of each kind goes before the second of any, unless it is much the worse match.
    exits = rank_in_group(sources // BLOCK, levels * (1 + rank) + (rank >= EXITS_PER_KIND)) < EXITS
    return (exits & (rank < EXITS_PER_KIND)) | (rank_in_group(targets // BLOCK, levels) < ENTRIES)


def _futures(matcher: Matcher) -> Ints:
    """For each frame, a number for the gait, pace and turn that follow it."""
    frames = matcher.analysis.frames
    later = np.arange(len(frames.gaits)) + np.clip(matcher.after, 0, FUTURE)
    turn = np.digitize(np.angle(frames.facing[later] * frames.facing.conj()), TURN_BANDS)
    pace = (np.log1p(frames.pace[later] / matcher.analysis.hip_height) / PACE_BAND).astype(int)
    gait = frames.gaits[later].astype(int) & ~int(Gait.TURN)
    return np.unique((pace * 256 + gait) * (len(TURN_BANDS) + 1) + turn, return_inverse=True)[1]
