"""A graph with the made clips joined to it. It is never stored, so every graph can have them."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags
from ..base.signals import peak
from ..base.skeleton import to_world
from ..graph.distance import stacked
from ..graph.graph_model import GAIT_BITS, UNUSUAL, Frames, Gait, Graph, Tracks
from ..graph.measuring import Norms, main_joints, measure
from ..graph.stride_shapes import poses_at
from ..library.library_model import Library
from ..library.sampling import free_parents, leg_joints
from .joining import Joiner
from .made_clips import MadeClip, made_clips
from .manner import Manner

# A plain stand is within these of the actor's walking posture: hip heights, and radians.
PLAIN_LIMBS, PLAIN_HEAD = 0.2, np.radians(22)
PLAIN_KNEES = 0.03  # hip heights lower than on straight legs
PLAIN_FEET = 0.3  # hip heights from where each would be in a stand
GESTURE = 0.45  # hip heights: the oddness of any other
UNSETTLED = 8  # frames before and after a gesture that are part of it
LOOKED_AT = 3  # one standing frame in so many


def extended(manner: Manner, graph: Graph, walking: Flags, trusted: Flags) -> tuple[Library, Graph]:
    """`walking` is what a start leads into. `trusted` is standing that needs no looking at."""
    made, captured = made_clips(manner), len(graph.track)
    library = replace(manner.library, clips=(*manner.library.clips, *(m.clip for m in made)))
    odd = _gestures(manner, graph) & ~trusted
    oddness = np.maximum(graph.frames.oddness, odd * np.float32(GESTURE * manner.size))
    frames = replace(graph.frames, still=graph.frames.still & ~odd, oddness=oddness)
    old, lengths = graph.tracks, [len(own.contacts) for own in made]
    tracks = Tracks(
        keys=np.r_[old.keys, [own.clip.key for own in made]],
        mirrored=np.pad(old.mirrored, (0, len(made))),
        starts=np.pad(old.starts, (0, len(made))),
        bounds=np.r_[old.bounds, captured + np.cumsum(lengths)],
    )
    graph = replace(graph, tracks=tracks, frames=stacked([frames, _measured(manner, made)]))

    joins = Joiner(library, graph).transitions(manner, np.pad(walking, (0, sum(lengths))), made)
    candidates = stacked([graph.transitions, *joins])
    return library, replace(graph, candidates=candidates, threshold=np.inf)


def _measured(manner: Manner, made: list[MadeClip]) -> Frames:
    library, heads = (
        replace(manner.library, clips=tuple(m.clip for m in made)),
        manner.stand.heads,
    )
    heights = heads[0, main_joints(library), 2]
    norms = Norms(manner.floor, manner.floor, int(heights.argmax()), float(heights.max()))
    frames = measure(norms, library).frames
    contacts = np.concatenate([own.contacts for own in made])
    still = frames.still & contacts.all(axis=(1, 2))
    # Made steps are a walk, though a cartoon's may have the pace of a run, and sway far aside.
    gaits = frames.gaits & ~GAIT_BITS(UNUSUAL)
    gaits[gaits & Gait.RUN > 0] ^= GAIT_BITS(Gait.RUN | Gait.WALK)
    ground = np.zeros_like(frames.ground)
    return replace(frames, contacts=contacts, gaits=gaits, still=still, ground=ground)


def _gestures(manner: Manner, graph: Graph) -> Flags:
    """The standing in which the arms, the back, the head or the feet are held unlike the walk's."""
    library, measured = manner.library, graph.frames
    stands = measured.gaits & ~GAIT_BITS(Gait.TURN) == Gait.STAND
    odd = stands & (measured.oddness > GESTURE * manner.size)
    frames = np.flatnonzero((stands & ~odd)[: graph.originals])[::LOOKED_AT]
    if len(frames):
        usual, body = manner.stand, library.body
        world = to_world(
            free_parents(library), poses_at(library, graph, frames, measured.facing[frames])
        )
        legs = leg_joints(library)
        away = quat.length(world.heads - usual.heads)[:, main_joints(library) & ~legs].max(axis=1)
        head = (manner.back or [body.hips])[-1]
        turn = quat.multiply(world.rotations[:, head], quat.inverse(usual.rotations[:, head]))
        sunk = usual.heads[:, body.hips, 2] - world.heads[:, body.hips, 2]
        odd[frames] = (away > PLAIN_LIMBS * manner.size) | (sunk > PLAIN_KNEES * manner.size)
        odd[frames] |= quat.length(quat.to_rotation_vector(turn)) > PLAIN_HEAD
    if graph.settings.mirror:
        odd[graph.originals :] = odd[: graph.originals]
    odd |= measured.still & (
        np.abs(measured.feet - manner.stance).max(axis=1) > PLAIN_FEET * manner.size
    )
    # With gaps between the clips, so that a gesture does not spread into the next.
    spaced = np.arange(len(odd)) + UNSETTLED * graph.track
    flags = np.zeros(spaced[-1] + 1, bool)
    flags[spaced] = odd
    return peak(flags, UNSETTLED)[spaced] & stands
