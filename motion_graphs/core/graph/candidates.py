"""From rough minima to the transitions that a graph keeps.

D is the same for a pair, its reverse and their mirror images. So only the originals' blocks are
scanned and selected for, and one pair of each such set is measured.
"""

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.pool import Pool, Progress
from .comparison import Matcher
from .distance import stacked
from .exact_distance import Matches
from .graph_model import Transitions
from .index import DOUBT, Index, Scan, Shortlist, group_blocks, scan, settle_and_measure
from .selection import LEAST_THRESHOLD, MOST_THRESHOLD, Quotas, automatic_threshold

HEADROOM = 1.5  # candidates are kept up to this many times the threshold
GROUPS_A_TASK, PAIRS_A_TASK = 12, 6000  # each takes about a twentieth of a second
NEAR_A_BLOCK = 300  # frames that a scan projects for one block
COMPARING, MEASURING = "Comparing frames", "Measuring transitions"  # as progress shows them


class CandidateFinder:
    def __init__(self, matcher: Matcher, pool: Pool, progress: Progress) -> None:
        self.matcher, self.pool, self.progress = matcher, pool, progress
        self.quotas = Quotas.of(matcher)
        own = np.arange(matcher.originals)
        self.blocks = own[matcher.fits[own] & (self.quotas.block[own] == own)]

    def find(self, threshold: float) -> tuple[Transitions, float]:
        """The candidates, and the threshold, which is automatic if 0."""
        size = self.matcher.analysis.hip_height
        scanned = threshold or LEAST_THRESHOLD * size
        index = self._index(self.blocks)
        found = self._scan(index, self.blocks, HEADROOM * scanned)
        # Only a library with few matches needs a second look, further out.
        while not threshold:
            wanted = automatic_threshold(self.matcher, found.blocks, found.needed)
            if wanted <= HEADROOM * scanned or scanned >= MOST_THRESHOLD * size:
                threshold = wanted
            if wanted > scanned:
                scanned, found = wanted, self._scan(index, self.blocks, HEADROOM * wanted)
        return self.choose(self._measure(index, found, threshold), threshold), threshold

    def extend(self, known: Matches, changed: Ints, threshold: float) -> Transitions:
        """The known candidates, and new ones that have an end in a changed frame's block."""
        block, originals = self.quotas.block, self.matcher.originals
        blocks = np.intersect1d(block[changed], self.blocks)
        if not len(blocks):
            return self._with_images(known)
        index = self._index(blocks)
        found = self._scan(index, blocks, HEADROOM * threshold, both_ways=True)
        new = self._measure(index, found, threshold)
        # Only the blocks that have a new match choose again, and what was kept stays.
        offered = np.zeros(len(block), bool)
        offered[block[np.r_[new.source, new.target] % originals]] = True
        choosing = np.resize(offered[block[:originals]], len(block))
        near = choosing[known.source] | choosing[known.target]
        chosen = self._select(stacked([known[near], new]), threshold, choosing)
        chosen = self._from_originals([known[near], chosen])
        return self._with_images(stacked([known[~near], chosen]))

    def _index(self, blocks: Ints) -> Index:
        """Projects every frame in advance, unless there are too few blocks to repay it."""
        if len(blocks) * NEAR_A_BLOCK > len(self.matcher.fits):
            self.matcher.projections = self.matcher.projections.tabled(self.pool)
        return Index.of(self.matcher, self.quotas)

    def _scan(
        self, index: Index, blocks: Ints, ceiling: float, both_ways: bool = False
    ) -> Shortlist:
        groups = group_blocks(index, blocks, self.matcher.analysis.frames.facing)
        starts = range(0, len(groups), GROUPS_A_TASK)
        tasks = [Scan(tuple(groups[at : at + GROUPS_A_TASK]), ceiling, both_ways) for at in starts]
        lists = self.pool.map(scan, index, tasks, lambda at: self.progress(0.6 * at, COMPARING))
        return stacked(lists)

    def _measure(self, index: Index, found: Shortlist, threshold: float) -> Matches:
        pairs = found.pairs[found.levels <= HEADROOM * threshold * (1 + DOUBT)]
        count = len(self.matcher.fits)
        pairs = np.c_[np.divmod(np.unique(self._set_numbers(*pairs.T)), count)]
        tasks = np.array_split(pairs, len(pairs) // PAIRS_A_TASK + 1)
        parts = self.pool.map(
            settle_and_measure, index, tasks, lambda at: self.progress(0.6 + 0.4 * at, MEASURING)
        )
        return stacked(parts)

    def _set_numbers(self, sources: Ints, targets: Ints) -> Ints:
        """One number for a pair, its reverse and their mirror images: that of the first of them."""
        count, image = len(self.matcher.fits), self.matcher.image
        ends = [(sources, targets), (image(sources), image(targets))]
        return np.min(
            [np.minimum(i, j).astype(np.int64) * count + np.maximum(i, j) for i, j in ends], axis=0
        )

    def choose(self, minima: Matches, threshold: float) -> Transitions:
        """Selects among these minima, their reverses and their mirror images."""
        return self._with_images(self._select(minima, threshold, self.matcher.fits))

    def _select(self, minima: Matches, threshold: float, choosing: Flags) -> Matches:
        """The minima that are kept as exits from, or entries to, the `choosing` frames."""
        matcher = self.matcher
        levels = matcher.level(minima.source, minima.target, minima.rms)
        apart = matcher.apart(minima.source, minima.target)
        minima = minima[apart & (levels <= HEADROOM * threshold)]
        minima = self._from_originals([minima, minima.reversed()])
        minima = minima[choosing[minima.source]]
        levels = matcher.level(minima.source, minima.target, minima.rms)
        exits, entries = self.quotas.select(minima.source, minima.target, levels)
        return self._from_originals([minima[exits], minima[entries].reversed()])

    def _with_images(self, kept: Matches) -> Transitions:
        matcher = self.matcher
        if matcher.originals < len(matcher.fits):
            kept = stacked([kept, kept.mirrored(matcher.originals)])
        return matcher.transitions(kept)

    def _from_originals(self, parts: list[Matches]) -> Matches:
        """Each pair once and in order, mirrored where that makes its source an original."""
        matches, originals = stacked(parts), self.matcher.originals
        image = matches.source >= originals
        matches = stacked([matches[~image], matches[image].mirrored(originals)])
        numbers = matches.source.astype(np.int64) * len(self.matcher.fits) + matches.target
        return matches[np.unique(numbers, return_index=True)[1]]
