"""From rough minima to the transitions that a graph keeps.

D is the same for a pair, its reverse and their mirror images. So only the originals' blocks are
scanned and selected for, and one pair of each such set is measured.
"""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.pool import Pool
from .comparison import Matcher
from .graph_model import Transitions
from .index import DOUBT, Index, Scan, Shortlist, group_blocks, joined, scan, settle_and_measure
from .selection import LEAST_THRESHOLD, MOST_THRESHOLD, Allowances, automatic_threshold
from .windows import Matches

HEADROOM = 1.5  # candidates are kept up to this many times the threshold
GROUPS_A_TASK, PAIRS_A_TASK = 12, 6000  # each takes about a twentieth of a second
NEAR_A_BLOCK = 300  # frames that a scan sketches for each of a few blocks


class Finder:
    def __init__(
        self, matcher: Matcher, pool: Pool, progress: Callable[[float, str], None]
    ) -> None:
        self.matcher, self.pool, self.progress = matcher, pool, progress
        self.allowances = Allowances.of(matcher)
        own = np.arange(matcher.originals)
        self.blocks = own[matcher.fits[own] & (self.allowances.block[own] == own)]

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
        """The candidates, where all that are not known have an end in these frames' blocks."""
        block, originals = self.allowances.block, self.matcher.originals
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
        chosen = self._select(Matches.joined([known[near], new]), threshold, choosing)
        chosen = self._from_originals([known[near], chosen])
        return self._with_images(Matches.joined([known[~near], chosen]))

    def _index(self, blocks: Ints) -> Index:
        """A few blocks are near too few frames for all the sketches to be worth making."""
        if len(blocks) * NEAR_A_BLOCK > len(self.matcher.fits):
            self.matcher.sketches = self.matcher.sketches.tabled()
        return Index.of(self.matcher, self.allowances)

    def _scan(
        self, index: Index, blocks: Ints, ceiling: float, both_ways: bool = False
    ) -> Shortlist:
        groups = group_blocks(index, blocks, self.matcher.analysis.frames.facing)
        starts = range(0, len(groups), GROUPS_A_TASK)
        tasks = [Scan(tuple(groups[at : at + GROUPS_A_TASK]), ceiling, both_ways) for at in starts]
        return joined(
            self.pool.map(
                scan, index, tasks, lambda at: self.progress(0.6 * at, "Comparing frames")
            )
        )

    def _measure(self, index: Index, found: Shortlist, threshold: float) -> Matches:
        pairs = found.pairs[found.levels <= HEADROOM * threshold * (1 + DOUBT)]
        count = len(self.matcher.fits)
        pairs = np.c_[np.divmod(np.unique(self._set_numbers(*pairs.T)), count)]
        parts = self.pool.map(
            settle_and_measure,
            index,
            np.array_split(pairs, len(pairs) // PAIRS_A_TASK + 1),
            lambda at: self.progress(0.6 + 0.4 * at, "Measuring transitions"),
        )
        return Matches.joined(parts)

    def _set_numbers(self, sources: Ints, targets: Ints) -> Ints:
        """One number for a pair, its reverse and their mirror images: that of the first of them."""
        count, image = len(self.matcher.fits), self.matcher.image
        ends = [(sources, targets), (image(sources), image(targets))]
        return np.min(
            [np.minimum(i, j).astype(np.int64) * count + np.maximum(i, j) for i, j in ends], axis=0
        )

    def choose(self, minima: Matches, threshold: float) -> Transitions:
        """Selects among these and all that are symmetric to them."""
        return self._with_images(self._select(minima, threshold, self.matcher.fits))

    def _select(self, minima: Matches, threshold: float, choosing: Flags) -> Matches:
        """The exits and entries of these frames."""
        matcher = self.matcher
        levels = matcher.level(minima.source, minima.target, minima.rms)
        minima = minima[
            (levels <= HEADROOM * threshold) & matcher.apart(minima.source, minima.target)
        ]
        minima = self._from_originals([minima, minima.reversed()])
        minima = minima[choosing[minima.source]]
        levels = matcher.level(minima.source, minima.target, minima.rms)
        exits, entries = self.allowances.select(minima.source, minima.target, levels)
        return self._from_originals([minima[exits], minima[entries].reversed()])

    def _with_images(self, kept: Matches) -> Transitions:
        matcher = self.matcher
        if matcher.originals < len(matcher.fits):
            kept = Matches.joined([kept, kept.mirrored(matcher.originals)])
        return matcher.transitions(kept)

    def _from_originals(self, parts: list[Matches]) -> Matches:
        """Each pair once and in order, mirrored where that makes its source an original."""
        matches, originals = Matches.joined(parts), self.matcher.originals
        image = matches.source >= originals
        matches = Matches.joined([matches[~image], matches[image].mirrored(originals)])
        numbers = matches.source.astype(np.int64) * len(self.matcher.fits) + matches.target
        return matches[np.unique(numbers, return_index=True)[1]]
