"""A graph with the made clips joined to it. It is never stored, so every graph can have them."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import peak, ranges
from ..base.skeleton import subtree, to_world
from ..graph.distance import all_distances, best_turn, limit, stacked
from ..graph.edits import joint_weights, windows
from ..graph.exact_distance import Matches
from ..graph.graph_model import RATE, Frames, Gait, Graph, Tracks, Transitions
from ..graph.measuring import Norms, main_joints, measure
from ..library.library_model import Library
from ..library.sampling import free_parents
from .made_clips import MadeClip, made_clips
from .manner import Manner, poses_at

# A plain stand is within these of the actor's walking posture: hip heights, and radians.
PLAIN_LIMBS, PLAIN_HEAD = 0.2, np.radians(22)
PLAIN_KNEES = 0.03  # hip heights lower than on straight legs
PLAIN_FEET = 0.3  # hip heights from where each would be in a stand
GESTURE = 0.45  # hip heights: the oddness of any other
UNSETTLED = 8  # frames before and after a gesture that are part of it
LOOKED_AT = 3  # one standing frame in so many
MOST_WALKING, MOST_STANDING = 1500, 300  # captured frames that are tried for a transition
STRIDE_BLOCK, STAND_BLOCK = 12, 8  # frames, each run of which gets its best transition
LOOSER = 1.5  # times the threshold, or the best match: made motion is an average, and like none
LONGEST_BLEND = 9  # frames to each side, between two stands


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

    half, still, is_made = graph.settings.half, graph.frames.still, graph.made
    room = _room(graph)
    fits, calm = room >= half, ~peak(~still, 2)
    kinds = np.array([clip.name.split()[1].rstrip(",") for clip in library.clips[-len(made) :]])
    kind = np.r_[np.full(len(old.keys), ""), kinds][graph.track]
    idle, starts, stops = (
        kind == "stand",
        kind == "start",
        is_made & (kind != "stand") & (kind != "start"),
    )
    striding = is_made & (graph.frames.pace * manner.step_seconds > 0.7 * manner.step_length)
    walk = _spread(np.pad(walking, (0, sum(lengths))) & fits, MOST_WALKING)
    stands = _spread(still & ~is_made & fits, MOST_STANDING)
    rest, joins = np.flatnonzero(idle & fits), []

    def join(sources: Ints, targets: Ints, stepping: bool, by_source: bool = True) -> None:
        if len(sources) and len(targets):
            joins.append(_transitions(library, graph, sources, targets, stepping, by_source, room))

    for track in np.unique(graph.track[starts | stops]):
        own = (graph.track == track) & fits
        moving, resting = np.flatnonzero(own & striding), np.flatnonzero(own & calm)
        if starts[own].any():
            join(moving, walk, True, by_source=False)
            join(moving, np.flatnonzero(stops & striding & fits), True, by_source=False)
            join(np.r_[stands, rest, np.flatnonzero(stops & calm & fits)], resting[-2:], False)
        else:
            join(walk, moving, True)
            join(resting, rest[::STAND_BLOCK], False)
    join(stands, rest[::STAND_BLOCK], False)
    join(rest[::STAND_BLOCK], stands, False, by_source=False)
    join(rest[-STAND_BLOCK:], rest[:STAND_BLOCK], False)
    return library, replace(
        graph, candidates=stacked([graph.transitions, *joins]), threshold=np.inf
    )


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
    return replace(frames, contacts=contacts, still=still, ground=np.zeros_like(frames.ground))


def _gestures(manner: Manner, graph: Graph) -> Flags:
    """The standing in which the arms, the back, the head or the feet are held unlike the walk's."""
    library, measured = manner.library, graph.frames
    stands = measured.gaits & ~np.uint8(Gait.TURN) == Gait.STAND
    odd = stands & (measured.oddness > GESTURE * manner.size)
    frames = np.flatnonzero(stands & ~odd)[::LOOKED_AT]
    if len(frames):
        usual, body = manner.stand, library.body
        world = to_world(
            free_parents(library), poses_at(library, graph, frames, measured.facing[frames])
        )
        legs = np.any([subtree(library.skeleton.parents, leg.thigh) for leg in body.legs], axis=0)
        away = quat.length(world.heads - usual.heads)[:, main_joints(library) & ~legs].max(axis=1)
        head = (manner.back or [body.hips])[-1]
        turn = quat.multiply(world.rotations[:, head], quat.inverse(usual.rotations[:, head]))
        sunk = usual.heads[:, body.hips, 2] - world.heads[:, body.hips, 2]
        odd[frames] = (away > PLAIN_LIMBS * manner.size) | (sunk > PLAIN_KNEES * manner.size)
        odd[frames] |= quat.length(quat.to_rotation_vector(turn)) > PLAIN_HEAD
    odd |= measured.still & (
        np.abs(measured.feet - manner.stance).max(axis=1) > PLAIN_FEET * manner.size
    )
    firsts = graph.tracks.bounds
    near = [peak(own, min(UNSETTLED, len(own) - 1)) for own in np.split(odd, firsts[1:-1])]
    return np.concatenate(near) & stands


def _room(graph: Graph) -> Ints:
    """For each frame, how many clean frames of its clip lie on its shorter side."""
    opens = np.diff(graph.track, prepend=-1) > 0
    opens |= np.diff(graph.frames.clean, prepend=False)
    firsts = np.flatnonzero(opens)
    counts = np.diff(firsts, append=len(opens))
    before, run = ranges(np.zeros_like(firsts), counts)
    return np.where(graph.frames.clean, np.minimum(before, counts[run] - 1 - before), -1)


def _spread(flags: Flags, most: int) -> Ints:
    """Runs of these frames from all over the graph, so many in all."""
    frames = np.flatnonzero(flags)
    return frames[np.arange(len(frames)) // RATE % (len(frames) // most + 1) == 0]


def _transitions(
    library: Library,
    graph: Graph,
    sources: Ints,
    targets: Ints,
    stepping: bool,
    by_source: bool,
    room: Ints,
) -> Transitions:
    """The best from each run of the sources, or into each run of the targets."""
    half, place = graph.settings.half, graph.frames.place
    a, b = (windows(library, graph, frames, half) for frames in (sources, targets))
    whole = limit(1.0, joint_weights(library, graph), half)
    rms: Floats = np.sqrt(np.maximum(all_distances(a, b), 0) / whole)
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
    if stepping:
        return found
    longest = np.minimum(room[sources], room[targets]).clip(half, max(half, LONGEST_BLEND))
    alike = found.distance < graph.threshold / 2
    return replace(found, half=np.where(alike, half, longest).astype("i2"))
