"""The exported frames as clips: on the character, with planted feet, and less their travel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Ints
from ..base.signals import spans
from ..base.skeleton import WorldPoses, at_height
from ..graph.graph_model import RATE
from ..passes.blend import blend
from ..passes.context import TakeContext
from ..passes.motion import Motion
from ..passes.plant import plant
from ..passes.retarget import retarget
from ..passes.transfer import Transfer
from ..request import Request
from ..search.beam import Move
from ..search.repertoire import Repertoire
from ..search.walk import walk_of
from .playable import Playable

MARGIN = RATE  # frames to each side that are planted too, so that a cut stance is seen whole


@dataclass(frozen=True, eq=False)
class PlantedClip:
    name: str
    frames: Ints  # of the graph
    poses: WorldPoses  # as seen from the root, which is at the origin and faces -Y
    stances: Flags  # (frames, legs, 2) the heel, or the ball, stays put until the next frame


def planted_clips(playable: Playable, character: Transfer | None) -> Iterator[PlantedClip]:
    repertoire, root = playable.repertoire, playable.steering.root
    tracks, names = repertoire.graph.tracks, set()
    for track, clip in enumerate(repertoire.tagging.clips):
        origin, end = tracks.bounds[track : track + 2].tolist()
        for first, stop in origin + np.transpose(spans(playable.shown[origin:end])):
            assert clip is not None
            lead = min(MARGIN, first - origin)
            motion = _planted(repertoire, character, first - lead, min(stop + MARGIN, end))
            frames, rows = np.arange(first, stop), np.arange(lead, lead + stop - first)
            back = quat.about_axis(2, -np.pi / 2 - root.heading[frames])[:, None]
            heads = quat.rotate(back, motion.heads[rows] - at_height(root.place[frames])[:, None])
            poses = WorldPoses(quat.multiply(back, motion.rotations[rows]), heads)
            name = whole = clip.name + " mirrored" * bool(tracks.mirrored[track])
            part = 1
            while name in names:
                part += 1
                name = f"{whole} part {part}"
            names.add(name)
            yield PlantedClip(name, frames, poses, motion.stances.take(rows, axis=0, mode="clip"))


def _planted(repertoire: Repertoire, character: Transfer | None, first: int, stop: int) -> Motion:
    """These frames of one clip, in its own space."""
    graph, count = repertoire.graph, stop - first
    start = first, complex(graph.frames.place[first]), 1 + 0j
    walk = walk_of(graph, start, [Move(count - 1, -1, 0.0, 0.0, 1.0)], [])
    context = TakeContext(repertoire, Request(RATE), walk, np.arange(count, dtype=float))
    context = replace(context, character=character)
    return plant(retarget(blend(context), context), context)
