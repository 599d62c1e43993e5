"""The graph as the editor shows it: a clip and its mirror image are one, as are their links."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.candidates import HEADROOM
from ..graph.edits import TOLERANCE, Cut, Edit, cut_of, edit_candidates, matching
from ..graph.graph_model import UNUSUAL, Gait, Graph, Transitions
from ..graph.network import Network
from ..graph.usage import playable
from ..library.library_model import Clip, Library
from ..search.tags import Tagging


class Kind(IntEnum):
    ORDINARY = 0
    BRIDGE = 1
    ADDED = 2
    DISABLED = 3


@dataclass(frozen=True, eq=False)
class Links:
    """Transitions, a transition and its mirror image being one. Frames are unmirrored."""

    source: Ints
    target: Ints
    flips: Flags  # one of its clips plays mirrored
    cost: Floats  # its level, as a share of the threshold
    kind: Ints
    row: Ints  # in the atlas's joins

    def __len__(self) -> int:
        return len(self.source)


class Atlas:
    def __init__(self, library: Library, built: Graph, edits: tuple[Edit, ...] = ()) -> None:
        self.library, self.edits = library, edits
        edited = edit_candidates(library, built, edits)
        self.graph = replace(built, candidates=edited.joins[~edited.disabled]) if edits else built
        found = edited.joins
        shown = np.flatnonzero(found.bridge | (found.level <= built.threshold))
        self.joins: Transitions = found[shown]  # in force, or disabled
        self.kinds = np.select(
            [edited.disabled[shown], edited.added[shown], self.joins.bridge],
            [Kind.DISABLED, Kind.ADDED, Kind.BRIDGE],
            Kind.ORDINARY,
        )
        by_key = {clip.key: clip for clip in library.clips}
        keys = built.tracks.keys[~built.tracks.mirrored].tolist()
        self.clips: list[Clip] = [by_key[key] for key in keys]  # one for each unmirrored track
        self.track_named = {clip.name: track for track, clip in enumerate(self.clips)}
        self.bounds = built.tracks.bounds[: len(keys) + 1]
        self.frame_count = int(self.bounds[-1])

    @cached_property
    def gaits(self) -> Ints:
        """Every frame's gaits, as overridden by the user's tags."""
        return Tagging(self.library, self.graph).gaits

    @cached_property
    def usable(self) -> Flags:
        return usable_frames(self.graph)

    @cached_property
    def links(self) -> Links:
        joins, count = self.joins, self.frame_count
        source, target = joins.source % count, joins.target % count
        flips = (joins.source >= count) != (joins.target >= count)
        names = (source.astype(np.int64) * count + target) * 2 + flips
        rows = np.unique(names, return_index=True)[1]
        cost = joins.level[rows] / self.graph.threshold
        return Links(source[rows], target[rows], flips[rows], cost, self.kinds[rows], rows)

    def cut(self, link: int) -> Cut:
        links = self.links
        target = links.target[link] + self.frame_count * links.flips[link]
        return cut_of(self.graph, int(links.source[link]), int(target))

    def find(self, cut: Cut, seconds: float = TOLERANCE) -> int | None:
        """The link nearest to a cut, if one is near."""
        rows = matching(self.graph, self.joins, cut, seconds)
        if not len(rows):
            return None
        source, target = int(self.joins.source[rows[0]]), int(self.joins.target[rows[0]])
        links, count = self.links, self.frame_count
        first, stop = np.searchsorted(links.source, [source % count, source % count + 1])
        same = (links.target[first:stop] == target % count) & (links.flips[first:stop] == cut.flips)
        return int(first + same.argmax())

    def clip_of(self, track: int) -> Clip:
        return self.clips[track % len(self.clips)]

    def clip_at(self, frame: int) -> tuple[Clip, int]:
        """The clip that a frame of the graph shows, and its own frame, counted from 0."""
        track = self.graph.track[frame]
        clip = self.clip_of(track)
        return clip, round(float(self.graph.clip_seconds(np.array(frame), track)) * clip.fps)


@dataclass(frozen=True)
class Remains:
    """What a take could use of a library at another threshold."""

    transitions: int
    share: float  # of the frames
    at_least: bool  # the threshold is past what the build kept, so a new one would find more


def usable_frames(graph: Graph) -> Flags:
    """The frames that a take can reach from the graph's main hub, and return to it from."""
    frames = graph.frames
    walking = frames.clean & (frames.gaits & Gait.WALK > 0) & (frames.gaits & UNUSUAL == 0)
    for kind in (walking, frames.clean):
        hub = Network.of(graph.transitions, graph.track, kind).hub
        if hub.any():
            reached, returns = playable(graph, hub)
            return reached & returns & frames.clean
    return np.zeros_like(frames.clean)


def remains_at(graph: Graph, threshold: float) -> Remains:
    tried = replace(graph, threshold=threshold)
    share = float(usable_frames(tried).mean())
    return Remains(tried.transition_count, share, threshold > HEADROOM * graph.threshold)
