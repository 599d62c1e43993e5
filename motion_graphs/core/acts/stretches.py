"""Runs of frames to play in a row, and the ways to make one last for a given time."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints
from ..base.skeleton import to_world
from ..graph.graph_model import RATE, Graph
from ..graph.measuring import main_joints
from ..graph.stride_shapes import poses_at
from ..library.library_model import Clip, Library
from ..library.sampling import free_parents

LONGEST_HALF = 12  # frames of blend to each side of a cut
SEAM = 0.02  # hip heights RMS between a loop's last frame and its first
BUSY_SEAM = 0.4  # of its mean speed: a gesture that merely ends as it began is at rest there
MARGIN = RATE // 4  # frames at each end of a stretch that are left for blending
REPLAYED = 0.75  # the most of a stretch that is played again at a time


@dataclass(frozen=True)
class Stretch:
    """Past the end of its clip, the last pose holds."""

    first: int  # a frame of the graph
    frames: int  # from there to its cut
    # In a blend it plays at full speed, on frames beyond its own. Otherwise it eases from rest.
    flows_in: bool = False
    flows_out: bool = False
    halves: tuple[int, int] = (1, LONGEST_HALF)  # the bounds of the blend into it

    @property
    def last(self) -> int:
        return self.first + self.frames


def frames_in(stretches: tuple[Stretch, ...]) -> int:
    return sum(stretch.frames for stretch in stretches)


def clip_end(graph: Graph, frames: Ints | int) -> Ints:
    """The last frame of the track that each is in."""
    return graph.tracks.bounds[graph.track[frames] + 1] - 1


def shapes(library: Library, graph: Graph, frames: Ints) -> Floats:
    """(frames, main joints, 3) in hip heights, facing +X, with the hips over the origin."""
    return heads_at(library, graph, frames)[:, main_joints(library)] / library.body.hip_height


def heads_at(library: Library, graph: Graph, frames: Ints) -> Floats:
    """(frames, joints, 3) placed as `shapes` are, in metres."""
    each, rows = np.unique(frames, return_inverse=True)
    poses = poses_at(library, graph, each, graph.frames.facing[each])
    return to_world(free_parents(library), poses).heads[rows]


def unlikeness(a: Floats, b: Floats) -> Floats:
    """The RMS distance between shapes."""
    return np.sqrt((quat.length(a - b) ** 2).mean(axis=-1))


def is_loop(library: Library, graph: Graph, clip: Clip, stretch: Stretch) -> bool:
    """It ends as it begins, and was meant to: by its name, or by moving through its seam."""
    own = shapes(library, graph, np.arange(stretch.first, stretch.last + 1))
    steps = unlikeness(own[1:], own[:-1])
    if not len(steps) or unlikeness(own[0], own[-1]) > SEAM + steps.max():
        return False
    named = re.search("loop|cycle|idle", clip.name, re.IGNORECASE)
    return bool(clip.captured or named or steps[[0, -1]].min() > BUSY_SEAM * steps.mean())


def repeated(loop: Stretch, frames: int) -> tuple[Stretch, ...]:
    laps, rest = divmod(frames, loop.frames)
    lengths = [loop.frames] * laps + [rest] * (rest > 0)
    if laps and 0 < rest < LONGEST_HALF:
        # Too short to blend out of: the last lap holds, or plays on.
        lengths[-2:] = [loop.frames + rest]
    return tuple(
        Stretch(loop.first, length, halves=(1, 1 if lap else LONGEST_HALF))
        for lap, length in enumerate(lengths)
    )


def refitted(library: Library, graph: Graph, calm: Stretch, frames: int) -> tuple[Stretch, ...]:
    """With its own start and end, and a skip, or jumps back, where the poses are most alike."""
    extra, margin = frames - calm.frames, min(MARGIN, min(frames, calm.frames) // 4)
    if not (extra and margin) or (extra > 0 and calm.frames < 2 * MARGIN):
        return (replace(calm, frames=frames),)
    count = 1 if extra < 0 else int(np.ceil(extra / (REPLAYED * (calm.frames - 2 * margin))))
    jumps = np.diff(np.arange(count + 1) * extra // count)
    longest = int(jumps.max())
    cuts = np.arange(margin + max(longest, 0), calm.frames - margin + min(longest, 0) + 1)
    own = shapes(library, graph, np.arange(calm.first, calm.last + 1))
    cut = int(cuts[unlikeness(own[cuts], own[cuts - longest]).argmin()])
    firsts, lasts = [0, *(cut - jumps).tolist()], [cut] * count + [calm.frames]
    slow = LONGEST_HALF, LONGEST_HALF
    return tuple(
        Stretch(calm.first + a, b - a, halves=slow) for a, b in zip(firsts, lasts, strict=True)
    )
