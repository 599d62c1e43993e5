"""What the index is held against: the true D of every pair of frames."""

import numpy as np

from motion_graphs.core.base.pool import ALONE
from motion_graphs.core.graph.analysis import analyse
from motion_graphs.core.graph.candidates import HEADROOM, CandidateFinder
from motion_graphs.core.graph.comparison import Matcher
from motion_graphs.core.graph.distance import all_distances
from motion_graphs.core.graph.exact_distance import NEIGHBOURS
from motion_graphs.core.graph.graph_model import Graph, Transitions
from motion_graphs.core.library.library_model import Library

ROWS = 256


def exhaustive_candidates(library: Library, graph: Graph) -> Transitions:
    """The build's own selection, made among all the local minima that there are."""
    matcher = Matcher(analyse(library, graph.settings.mirror), graph.settings.half)
    windows, pairs = matcher.windows.clouds(np.arange(len(matcher.fits))), []
    limits = (HEADROOM * graph.threshold * matcher.leeway) ** 2
    for top in range(0, matcher.originals - 2, ROWS):
        rows = np.arange(top, min(top + ROWS + 2, matcher.originals))
        table = all_distances(windows[rows], windows)
        table[:, ~matcher.fits] = table[~matcher.fits[rows]] = np.inf
        i, j = np.array(np.nonzero(table[1:-1, 1:-1] <= limits[rows[1:-1], None])) + 1
        for down, right in NEIGHBOURS[1:]:
            lowest = table[i, j] <= table[i + down, j + right]
            i, j = i[lowest], j[lowest]
        pairs.append(np.c_[i + top, j])
    minima = matcher.windows.measure(*np.vstack(pairs).T)
    return CandidateFinder(matcher, ALONE, lambda share, stage: None).choose(
        minima, graph.threshold
    )


def share_found(wanted: Transitions, found: Transitions) -> float:
    """By the very same two frames."""
    own, others = ((t.source.astype(np.int64) << 32) + t.target for t in (wanted, found))
    return float(np.isin(own, others).mean())
