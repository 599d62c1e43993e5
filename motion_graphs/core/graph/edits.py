"""The user's changes to a graph's transitions.

Edits name clips and times, never a graph's own frames, so they outlast a rebuild. A transition
and its mirror image look the same, and one edit serves both.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.errors import GraphError
from ..base.skeleton import to_world
from ..library.library_model import Library
from ..library.sampling import concatenate, play
from .distance import Clouds, best_turn, clouds, distance, limit, stacked
from .exact_distance import Matches
from .graph_model import RATE, Graph, Transitions

TOLERANCE = 2.5 / RATE  # seconds: a new trim or new weights move a minimum by a frame or two
SAME = 0.5 / RATE  # seconds: the same frame
LEAST_HALF = 3  # frames: the search cuts at most once in a move of five


@dataclass(frozen=True)
class Moment:
    key: int  # of the clip
    mirrored: bool
    seconds: float  # into the untrimmed clip


@dataclass(frozen=True)
class Cut:
    source: Moment
    target: Moment

    @property
    def flips(self) -> bool:
        return self.source.mirrored != self.target.mirrored

    def is_near(self, other: "Cut", seconds: float = TOLERANCE) -> bool:
        ends = (self.source, other.source), (self.target, other.target)
        return self.flips == other.flips and all(
            a.key == b.key and abs(a.seconds - b.seconds) <= seconds for a, b in ends
        )


@dataclass(frozen=True)
class Edit:
    cut: Cut
    disabled: bool = False
    blend: float = 0.0  # seconds, or 0 for as built
    added: bool = False


@dataclass(frozen=True, eq=False)
class Edited:
    """A graph's candidates with the edits made, and the disabled ones still among them."""

    joins: Transitions
    disabled: Flags
    added: Flags


def apply_edits(library: Library, graph: Graph, edits: tuple[Edit, ...]) -> Graph:
    """The graph with the edits made. One whose frames the graph lacks has no effect."""
    if not edits:
        return graph
    edited = edit_candidates(library, graph, edits)
    return replace(graph, candidates=edited.joins[~edited.disabled])


def edit_candidates(library: Library, graph: Graph, edits: tuple[Edit, ...]) -> Edited:
    joins = graph.candidates
    disabled, replaced = np.zeros((2, len(joins)), bool)
    half, own = joins.half.copy(), []
    for edit in edits:
        rows = matching(graph, joins, edit.cut, SAME if edit.added else TOLERANCE)
        if edit.added:
            new = _measure(library, graph, edit)
            own += [(new, edit.disabled)] if new else []
            replaced[rows] = bool(new)
            continue
        disabled[rows] |= edit.disabled
        if edit.blend:
            half[rows] = _fitted(graph, joins[rows], edit.blend)
    joins, disabled = replace(joins, half=half), disabled[~replaced]
    joins = joins[~replaced] if replaced.any() else joins
    built = len(joins)
    if own:
        joins = stacked([joins, *(new for new, _ in own)])
        disabled = np.concatenate([disabled, *(np.full(len(new), off) for new, off in own)])
    return Edited(joins, disabled, np.arange(len(joins)) >= built)


def ruling(edits: tuple[Edit, ...], cut: Cut) -> list[Edit]:
    """The edits that apply to a transition: the one that added it, or else all that are near."""
    added = [edit for edit in edits if edit.added and edit.cut.is_near(cut, SAME)]
    return added or [edit for edit in edits if not edit.added and edit.cut.is_near(cut)]


def revised(edits: tuple[Edit, ...], cut: Cut, **changes: Any) -> tuple[Edit, ...]:
    """The edits after these changes to one transition, less any that now do nothing."""
    own = ruling(edits, cut)
    every = [replace(edit, **changes) if edit in own else edit for edit in edits]
    every += [] if own else [Edit(cut, **changes)]
    return tuple(edit for edit in every if edit != Edit(edit.cut))


def frame_of(graph: Graph, moment: Moment, slack: float = 0.0) -> float | None:
    """The graph's frame, with its fraction, if it has that moment or one within slack seconds."""
    found = (graph.tracks.keys == moment.key) & (graph.tracks.mirrored == moment.mirrored)
    if not found.any():
        return None
    track = int(found.argmax())
    first, stop = graph.tracks.bounds[track : track + 2].tolist()
    frame = first + (moment.seconds - float(graph.tracks.starts[track])) * RATE
    inside = min(max(frame, first), stop - 1)
    return inside if abs(frame - inside) <= slack * RATE + 0.5 else None


def moment_of(graph: Graph, frame: int) -> Moment:
    track, tracks = graph.track[frame], graph.tracks
    seconds = graph.clip_seconds(np.array(frame), track)
    return Moment(int(tracks.keys[track]), bool(tracks.mirrored[track]), float(seconds))


def cut_of(graph: Graph, source: int, target: int) -> Cut:
    return Cut(moment_of(graph, source), moment_of(graph, target))


def _images(graph: Graph, cut: Cut) -> Iterator[tuple[float, float]]:
    """The frames of the cut, and of its mirror image, where the graph has them."""
    for flip in (False, True):
        source, target = (
            frame_of(graph, replace(end, mirrored=end.mirrored != flip))
            for end in (cut.source, cut.target)
        )
        if source is not None and target is not None:
            yield source, target


def matching(graph: Graph, joins: Transitions, cut: Cut, seconds: float = TOLERANCE) -> Ints:
    """The rows of joins within so many seconds of the cut or its mirror image, nearest first."""
    found, gaps, reach = [np.zeros(0, int)], [np.zeros(0)], seconds * RATE + 1e-3
    for source, target in _images(graph, cut):
        low, high = int(np.ceil(source - reach)), int(source + reach)
        rows = np.flatnonzero((joins.source >= low) & (joins.source <= high))
        near = joins[rows]
        kept = (np.abs(near.target - target) <= reach) & (
            (graph.track[near.source] == graph.track[round(source)])
            & (graph.track[near.target] == graph.track[round(target)])
        )
        found.append(rows[kept])
        gaps.append((np.abs(near.source - source) + np.abs(near.target - target))[kept])
    return np.concatenate(found)[np.argsort(np.concatenate(gaps).round(2), kind="stable")]


def clean_around(graph: Graph, frame: int) -> tuple[int, int]:
    """How many clean frames of its clip come before it, and after; -1 on a glitch."""
    first, stop = graph.tracks.bounds[graph.track[frame] :][:2]
    clean = graph.frames.clean
    before, after = np.r_[clean[first : frame + 1][::-1], False], np.r_[clean[frame:stop], False]
    return int(before.argmin()) - 1, int(after.argmin()) - 1


def longest_half(graph: Graph, source: int, target: int, rates: Floats | None = None) -> int:
    """The longest half blend that stays on clean frames of both clips."""
    out, into = (1.0, 1.0) if rates is None else np.maximum(rates, 1e-3).tolist()
    (lead, tail), (run_up, rest) = clean_around(graph, source), clean_around(graph, target)
    return int(min(lead, tail / out, run_up / into, rest))


def half_of(seconds: float) -> int:
    return max(LEAST_HALF, round(seconds * RATE / 2))


def _fitted(graph: Graph, joins: Transitions, seconds: float) -> Ints:
    """For each transition, the half blend in frames that is nearest to `seconds` and fits."""
    ends = zip(joins.source.tolist(), joins.target.tolist(), joins.rates, strict=True)
    room = np.array([longest_half(graph, *end) for end in ends], int)
    return np.minimum(half_of(seconds), np.maximum(room, joins.half))


def check_addable(graph: Graph, cut: Cut) -> tuple[int, int, int]:
    """Refuses a cut that cannot be a transition, or gives its frames and longest half blend."""
    ends = next(_images(graph, cut), None)
    if ends is None:
        raise GraphError(
            "The graph does not have both of those frames: choose frames inside the trim of clips"
            " that are switched on, and build again if the clips or Mirror have changed"
        )
    source, target = map(round, ends)
    room = longest_half(graph, source, target)
    if room < LEAST_HALF:
        raise GraphError(
            f"There is no room to blend there: keep {LEAST_HALF / RATE:.1f} s away from the ends"
            " of both clips, and from their glitches"
        )
    if graph.track[source] == graph.track[target] and abs(source - target) <= 2 * LEAST_HALF:
        raise GraphError("Those frames are neighbours, so the motion would only stutter")
    return source, target, room


def _measure(library: Library, graph: Graph, edit: Edit) -> Transitions | None:
    """An added transition, and its mirror image."""
    try:
        room = check_addable(graph, edit.cut)[2]
    except GraphError:
        return None
    sources, targets = np.round(list(_images(graph, edit.cut))).astype("i4").T
    built = max(graph.settings.half, LEAST_HALF)
    compared = min(built, room)
    a, b = (windows(library, graph, frames, compared) for frames in (sources, targets))
    turn, place = best_turn(a, b), graph.frames.place
    rms = np.sqrt(distance(a, b, turn) / limit(1.0, joint_weights(library, graph), compared))
    shift = a.centre - place[sources] + turn * (place[targets] - b.centre)
    levels = np.minimum(rms, 0.999 * graph.threshold)  # it must pass, however poor the match
    half = min(half_of(edit.blend) if edit.blend else built, room)
    return Matches(sources, targets, rms, turn, shift).as_transitions(levels, half)


def joint_weights(library: Library, graph: Graph) -> Floats:
    weights = library.weights * library.body.travels
    weights = weights if weights.any() else library.body.travels.astype(float)
    return (weights + weights[library.body.twins]) / 2 if graph.settings.mirror else weights


def windows(library: Library, graph: Graph, middles: Ints, half: int) -> Clouds:
    """The windows that D compares, around these frames."""
    clips, frames = (
        {clip.key: clip for clip in library.clips},
        np.unique(middles[:, None] + np.arange(-half, half + 1)),
    )
    tracks = graph.track[frames]
    parts = [
        play(clips[graph.tracks.keys[track]], graph.clip_seconds(frames[tracks == track], track))
        for track in np.unique(tracks)
    ]
    heads = to_world(library.skeleton.parents, concatenate(parts)).heads
    heads[..., 2] -= graph.frames.ground[frames, None]
    mirrored = graph.tracks.mirrored[tracks]
    heads[mirrored] = heads[mirrored][:, library.body.twins] * [-1, 1, 1]
    weights = joint_weights(library, graph)
    weighs = weights > 0
    return clouds(heads[:, weighs], weights[weighs], np.searchsorted(frames, middles), half)
