"""The whole strides of a graph's capture, each posed at the same few moments, to compare them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction, running_sum
from ..base.skeleton import Poses, to_world
from ..library.library_model import Library
from ..library.sampling import carriers, concatenate, free_parents, move, play, set_free
from .graph_model import RATE, Gait, Graph

MOMENTS = 6  # to a stride
STEP_SECONDS = 0.2, 1.2  # the bounds of a step


@dataclass(frozen=True, eq=False)
class Strides:
    """Each is two steps, from one passing of the feet to the next but one. None is mirrored."""

    graph: Graph
    passings: Floats  # (strides, 3) frames of the graph
    left_first: Ints  # 1 where the left foot goes ahead at the first of them

    def __len__(self) -> int:
        return len(self.passings)

    def __getitem__(self, rows: Ints) -> "Strides":
        return Strides(self.graph, self.passings[rows], self.left_first[rows])

    @cached_property
    def frames(self) -> Ints:
        return np.round(self.passings).astype(int)

    @cached_property
    def travel(self) -> Ground:
        place = self.graph.frames.place
        return (place[self.frames[:, 2]] - place[self.frames[:, 0]]).astype(complex)

    @property
    def pace(self) -> Floats:
        return np.abs(self.travel) * RATE / (self.frames[:, 2] - self.frames[:, 0])

    def mean(self, values: Floats) -> Floats:
        """Over each stride, of something that has a value on each frame of the graph."""
        total, (first, _, last) = running_sum(values + np.float64(0)), self.frames.T
        return (total[last] - total[first]) / (last - first)

    def poses(self, library: Library) -> Poses:
        """MOMENTS frames for each, from when the left foot goes ahead, travelling along +X."""
        graph, moments = self.graph, np.arange(MOMENTS) / MOMENTS
        shares = (moments + (1 - self.left_first[:, None]) / 2) % 1
        at = self.passings[:, :1] + shares * (self.passings[:, 2:] - self.passings[:, :1])
        # In a turn, the heading goes round with the stride.
        ends = graph.frames.facing[self.frames[:, ::2]]
        turned = np.angle(ends[:, 1:] * ends[:, :1].conj()) * (shares - 0.5)
        heading = direction(self.travel)[:, None] * np.exp(1j * turned)
        return poses_at(library, graph, at.ravel(), heading.ravel())

    def heads(self, library: Library) -> Floats:
        """(strides, MOMENTS, joints, 3)"""
        heads = to_world(free_parents(library), self.poses(library)).heads
        return heads.reshape(len(self), MOMENTS, -1, 3)


def find_strides(graph: Graph) -> Strides:
    measured, count = graph.frames, graph.originals
    lead = (measured.feet[:count, 0] - measured.feet[:count, 1]).real.astype(float)
    before = np.flatnonzero((lead[1:] > 0) != (lead[:-1] > 0))
    passings = before + lead[before] / (lead[before] - lead[before + 1])
    moving = (measured.gaits[:count] & Gait.STAND == 0) & measured.clean[:count]
    run = np.cumsum(~moving) + graph.track[:count]
    seconds = np.diff(passings) / RATE
    steps = (run[before[1:] + 1] == run[before[:-1]]) & (seconds == seconds.clip(*STEP_SECONDS))
    firsts = np.flatnonzero(steps[1:] & steps[:-1])
    return Strides(graph, passings[firsts[:, None] + np.arange(3)], 1 * (lead[before[firsts]] <= 0))


def poses_at(library: Library, graph: Graph, at: Floats, heading: Ground) -> Poses:
    """Frames of the graph, in the order of their tracks, turned so that `heading` lies along +X."""
    frames = at.astype(int)
    clips, tracks = {clip.key: clip for clip in library.clips}, graph.track[frames]
    each, firsts = np.unique(tracks, return_index=True)
    parts = [
        play(clips[graph.tracks.keys[track]], graph.clip_seconds(own, track))
        for track, own in zip(each, np.split(at, firsts[1:]), strict=True)
    ]
    free = set_free(library, concatenate(parts), graph.tracks.mirrored[tracks])
    free.offsets[:, carriers(library), 2] -= graph.frames.ground[frames, None]
    return move(library, free, heading.conj(), np.zeros(len(frames), complex))
