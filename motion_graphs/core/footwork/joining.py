"""The transitions that join the made clips to the capture, and to each other."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.signals import peak, ranges
from ..graph.distance import Clouds, all_distances, best_turn, limit
from ..graph.edits import joint_weights, windows
from ..graph.exact_distance import Matches
from ..graph.graph_model import RATE, Gait, Graph, Transitions
from ..library.library_model import Library
from .made_clips import MadeClip
from .manner import Manner

MOST_WALKING, MOST_STANDING = 1500, 300  # captured frames that are tried for a transition
STRIDE_BLOCK, STAND_BLOCK = 12, 8  # frames, each run of which gets its best transition
UNDER_WAY = 0.7  # of the walk's pace, from which a start or a stop may be joined to it
LOOSER = 1.5  # times the threshold, or the best match: made motion is an average, and like none
LONGEST_BLEND = 9  # frames to each side, between two stands


class Joiner:
    def __init__(self, library: Library, graph: Graph) -> None:
        """Both have the made clips at their end."""
        self.library, self.graph, self.half = library, graph, graph.settings.half
        self._windows: dict[bytes, Clouds] = {}
        opens = (np.diff(graph.track, prepend=-1) > 0) | np.diff(graph.frames.clean, prepend=False)
        counts = np.diff(np.flatnonzero(opens), append=len(opens))
        before, run = ranges(np.zeros_like(counts), counts)
        # For each frame, how many clean frames of its clip lie on its shorter side.
        self.room = np.where(graph.frames.clean, np.minimum(before, counts[run] - 1 - before), -1)

    def transitions(
        self, manner: Manner, walking: Flags, made: list[MadeClip]
    ) -> Iterator[Transitions]:
        graph, fits = self.graph, self.room >= self.half
        still, first = graph.frames.still, len(graph.tracks.keys) - len(made)
        calm = fits & ~peak(~still, 2)
        moving = fits & (graph.frames.pace * manner.step_seconds > UNDER_WAY * manner.step_length)
        kinds = np.array([""] * first + [own.kind for own in made])[graph.track]
        walk = _spread(walking & fits, MOST_WALKING)
        stands = np.flatnonzero(
            still & ~graph.made & fits & (graph.frames.gaits & Gait.CROUCH == 0)
        )
        stands = stands[:: len(stands) // MOST_STANDING + 1]
        idle, stops = np.flatnonzero((kinds == "stand") & fits), kinds == "stop"
        for track, clip in enumerate(made, first):
            own = graph.track == track
            striding, resting = np.flatnonzero(own & moving), np.flatnonzero(own & calm)
            if clip.kind == "start":
                yield from self._best(striding, walk, stepping=True, by_source=False)
                yield from self._best(
                    striding, np.flatnonzero(stops & moving), stepping=True, by_source=False
                )
                yield from self._best(
                    np.r_[stands, idle, np.flatnonzero(stops & calm)], resting[-2:]
                )
            elif clip.kind == "stop":
                yield from self._best(walk, striding, stepping=True)
                yield from self._best(resting, idle[::STAND_BLOCK])
        yield from self._best(stands, idle[::STAND_BLOCK])
        yield from self._best(idle[::STAND_BLOCK], stands, by_source=False)
        yield from self._best(idle[-STAND_BLOCK:], idle[:STAND_BLOCK])

    def _around(self, frames: Ints) -> Clouds:
        if frames.tobytes() not in self._windows:
            self._windows[frames.tobytes()] = windows(self.library, self.graph, frames, self.half)
        return self._windows[frames.tobytes()]

    def _best(
        self, sources: Ints, targets: Ints, stepping: bool = False, by_source: bool = True
    ) -> Iterator[Transitions]:
        """The best from each run of the sources, or else into each run of the targets."""
        if not (len(sources) and len(targets)):
            return
        graph, half, place = self.graph, self.half, self.graph.frames.place
        a, b = self._around(sources), self._around(targets)
        whole = limit(1.0, joint_weights(self.library, graph), half)
        rms = np.sqrt(np.maximum(all_distances(a, b), 0) / whole)
        rms, own = (rms, sources) if by_source else (rms.T, targets)
        best, blocks = rms.min(axis=1), own // (STRIDE_BLOCK if stepping else STAND_BLOCK)
        rows = np.lexsort((best, blocks))
        rows = rows[np.diff(blocks[rows], prepend=-1) > 0]
        if stepping:
            rows = rows[best[rows] <= LOOSER * max(graph.threshold, best.min())]
        pair = rows, rms[rows].argmin(axis=1)
        i, j = pair if by_source else pair[::-1]
        a, b, sources, targets = a[i], b[j], sources[i], targets[j]
        turn = best_turn(a, b)
        shift = a.centre - place[sources] + turn * (place[targets] - b.centre)
        found = Matches(sources, targets, best[rows], turn, shift).as_transitions(best[rows], half)
        # Between stands that differ, a quick blend would show as a twitch.
        longest = np.minimum(self.room[sources], self.room[targets]).clip(
            half, max(half, LONGEST_BLEND)
        )
        quick = stepping | (found.distance < graph.threshold / 2)
        yield replace(found, half=np.where(quick, half, longest).astype("i2"))


def _spread(flags: Flags, most: int) -> Ints:
    """Runs of these frames from all over the graph, so many in all."""
    frames = np.flatnonzero(flags)
    return frames[np.arange(len(frames)) // RATE % (len(frames) // most + 1) == 0]
