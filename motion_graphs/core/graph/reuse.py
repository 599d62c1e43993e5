"""What still holds of a graph after a few of its library's clips were added, trimmed or removed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Ints
from ..base.signals import ranges
from ..library.library_model import Library
from .analysis import WHOLE_UP_TO, tracks_of
from .exact_distance import Matches
from .graph_model import Graph, Settings, Tracks, Transitions

# The share of the frames. Past it, the threshold and the norms should be found afresh.
MOST_CHANGED = 0.2


@dataclass(frozen=True, eq=False)
class Reuse:
    graph: Graph
    earlier: Ints  # for each frame now, the same one in the graph, or -1
    later: Ints  # and the other way

    @classmethod
    def of(cls, graph: Graph, library: Library, settings: Settings) -> "Reuse | None":
        """None if a full build would be as quick, or if nothing changed, which asks for one."""
        if graph.settings != settings or graph.weights is None:
            return None
        if not np.array_equal(graph.weights, library.weights):
            return None
        tracks = tracks_of(library, settings.mirror)
        before = dict(zip(_identities(graph.tracks), graph.tracks.bounds.tolist(), strict=False))
        firsts = np.array([before.get(identity, -1) for identity in _identities(tracks)])
        earlier, track = ranges(firsts, np.diff(tracks.bounds))
        earlier[firsts[track] < 0] = -1
        kept = np.flatnonzero(earlier >= 0)
        later = np.full(len(graph.track), -1)
        later[earlier[kept]] = kept
        changed = len(earlier) + len(later) - 2 * len(kept)
        large = len(kept) > WHOLE_UP_TO * (1 + settings.mirror)
        worthwhile = large and 0 < changed <= MOST_CHANGED * len(kept)
        return cls(graph, earlier, later) if worthwhile else None

    def matches(self) -> Matches:
        """The ordinary transitions between the frames that remain, less their mirror images."""
        old = self.graph.candidates
        source, target = self.later[old.source], self.later[old.target]
        found = Matches(source, target, old.distance, old.turn, old.shift)
        originals = len(self.later) // (1 + self.graph.settings.mirror)
        return found[(source >= 0) & (target >= 0) & ~old.bridge & (old.source < originals)]

    def bridges(self) -> Transitions:
        """The old bridges. None is kept if a clip was removed, as one may now lead nowhere."""
        old = self.graph.candidates
        old = old[old.bridge & (self.later >= 0).all()]
        source, target = (self.later[end].astype(end.dtype) for end in (old.source, old.target))
        return replace(old, source=source, target=target)

    @cached_property
    def changed(self) -> Ints:
        """The new frames, and those that lost a transition, which another may now replace."""
        old = self.graph.candidates
        source, target = (self.later[end[~old.bridge]] for end in (old.source, old.target))
        orphans = np.r_[source[target < 0], target[source < 0]]
        return np.r_[np.flatnonzero(self.earlier < 0), orphans[orphans >= 0]]


def _identities(tracks: Tracks) -> list[tuple[object, ...]]:
    """For each track, values that change if its motion (the key) or its trim does."""
    columns = tracks.keys, tracks.mirrored, tracks.starts, np.diff(tracks.bounds)
    return list(zip(*(column.tolist() for column in columns), strict=True))
