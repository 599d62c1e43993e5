"""Which local minima become transitions: the best of those that lead somewhere different."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from .comparison import Matcher
from .graph_model import RATE, Gait

BLOCK = 5  # frames that share one quota of transitions
EXITS_PER_KIND, EXITS, ENTRIES = 2, 14, 2  # for each block
TIE_BREAK = 1e-14  # metres for each frame of a target's number
FUTURE = RATE  # frames after a cut that say where it leads
TURN_BANDS = np.radians([-110, -60, -25, -8, 8, 25, 60, 110])
PACE_BAND = 0.2  # in the logarithm of one plus the pace

# The automatic threshold gives half the blocks in motion this many exits, within bounds, in hip
# heights: below the first no blend can be seen, and above the second most can.
WANTED_EXITS = 8
LEAST_THRESHOLD, MOST_THRESHOLD = 0.035, 0.06


@dataclass(frozen=True, eq=False)
class Quotas:
    """Limits the transitions of each block of frames, in all and into each kind of motion."""

    block: Ints  # (frames,) the first frame of each one's block, counted from its clip's start
    kind: Ints  # (frames,) a number for the gait, pace and turn that follow it

    @classmethod
    def of(cls, matcher: Matcher) -> "Quotas":
        frames, here = matcher.analysis.frames, np.arange(len(matcher.fits))
        later = here + np.clip(matcher.after, 0, FUTURE)
        turn = np.digitize(np.angle(frames.facing[later] * frames.facing.conj()), TURN_BANDS)
        pace = (np.log1p(frames.pace[later] / matcher.analysis.hip_height) / PACE_BAND).astype(int)
        gait = frames.gaits[later].astype(int) & ~int(Gait.TURN)
        kind = (pace * 256 + gait) * (len(TURN_BANDS) + 1) + turn
        numbers = np.cumsum(np.bincount(kind) > 0) - 1
        return cls(here - (matcher.before - matcher.half) % BLOCK, numbers[kind])

    def select(
        self, sources: Ints, targets: Ints, levels: Floats, at_best: Floats | None = None
    ) -> tuple[Flags, Flags]:
        """The pairs that are exits, and those whose reverse is an entry to the source's block.

        For approximate levels, give their upper bounds, and as `at_best` their lower bounds. The
        result then includes every pair that the exact levels could select.
        """
        block, blocks = _numbered(self.block[sources])
        kind, kinds = _numbered(self.kind[targets])
        # Copies of one clip tie, and must not all count as the best.
        levels = levels + TIE_BREAK * targets + TIE_BREAK / BLOCK * (sources % BLOCK)
        at_best = levels if at_best is None else at_best
        group = block * kinds + kind
        best = lowest(group, levels, blocks * kinds, EXITS_PER_KIND)
        rank = (at_best > best[:, group]).sum(axis=0)
        # The first of each kind goes before the second of any, unless it is much the worse match.
        best = best.reshape(EXITS_PER_KIND, blocks, kinds)
        scores = np.hstack(list(best * np.arange(1, EXITS_PER_KIND + 1)[:, None, None]))
        exits = (rank < EXITS_PER_KIND) & (at_best * (1 + rank) <= _nth(scores, EXITS)[block])
        return exits, at_best <= _nth(np.hstack(list(best)), ENTRIES)[block]


def _numbered(labels: Ints) -> tuple[Ints, int]:
    """The labels as 0, 1, 2..., and how many there are."""
    seen = np.zeros(labels.max(initial=0) + 1, bool)
    seen[labels] = True
    used, numbers = np.flatnonzero(seen), np.empty(len(seen), int)
    numbers[used] = np.arange(len(used))
    return numbers[labels], len(used)


def lowest(groups: Ints, scores: Floats, count: int, places: int) -> Floats:
    """(places, count) each group's lowest score, its next lowest and so on; inf past its last."""
    table = np.full((places, count), np.inf, scores.dtype)
    for row in table:
        np.minimum.at(row, groups, scores)
        scores = np.where(scores > row[groups], scores, np.inf)
    return table


def _nth(scores: Floats, place: int) -> Floats:
    if scores.shape[1] < place:
        return np.full(len(scores), np.inf)
    return np.partition(scores, place - 1, axis=1)[:, place - 1]


def automatic_threshold(matcher: Matcher, blocks: Ints, needed: Floats) -> float:
    """The threshold in metres. `needed` is the level at which each block has WANTED_EXITS."""
    gaits, size = matcher.analysis.frames.gaits, matcher.analysis.hip_height
    moving = gaits[blocks] & Gait.STAND == 0
    typical = np.median(np.minimum(needed[moving], MOST_THRESHOLD * size)) if moving.any() else 0
    return float(np.clip(typical, LEAST_THRESHOLD * size, MOST_THRESHOLD * size))
