"""Play a walk: each piece laid on the last, and blended across each cut."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import direction, ease, running_sum
from ..base.skeleton import Poses, from_above, to_world
from ..graph.graph_model import Gait, Graph
from ..library.library_model import Library
from ..library.sampling import (
    carriers,
    clearances,
    concatenate,
    contact_points,
    free_parents,
    mix,
    move,
    play,
    set_free,
)
from ..search.walk import Walk
from .context import TakeContext
from .motion import Motion
from .stances import SURE, find_stances

FLIES_FROM = 2.1  # hip heights a second: a slower run barely leaves the ground
HIGHEST_PAW = 0.09  # hip heights over the floor, for one that is planted
GRID = np.linspace(0, 1, 33)  # across a blend


@dataclass(frozen=True, eq=False)
class Blended:
    poses: Poses  # on `free_parents`, in the world
    contacts: Floats  # (frames, side, 2) from 0 to 1: how surely the heel and the ball are planted
    grounded: Flags  # neither jumping nor running fast, so that a foot should be planted

    def as_motion(self, library: Library, graph: Graph, fps: float) -> Motion:
        world = to_world(free_parents(library), self.poses)
        stances = find_stances(
            self.contacts, self.grounded, contact_points(library.body, world), fps
        )
        if library.body.four_legged:  # a brief stance must not be drawn out into the air
            low = (
                clearances(library.body, world, graph.floor) < HIGHEST_PAW * library.body.hip_height
            )
            low |= self.contacts[..., 1] > SURE
            stances &= (low[1:] & low[:-1])[..., None]
        return Motion(world.rotations, world.heads, library, graph.floor, fps, stances)


def blend(context: TakeContext) -> Motion:
    library, graph, request = context.library, context.graph, context.request
    blended = Splice(library, graph, context.walk).play(context.ticks, level=request.polish)
    return blended.as_motion(library, graph, request.fps)


class Splice:
    """Where and when each piece of a walk plays."""

    def __init__(self, library: Library, graph: Graph, walk: Walk) -> None:
        self.library, self.graph, self.walk = library, graph, walk
        joins, place = walk.joins, graph.frames.place.astype(complex)
        first = walk.frames[0] if not len(joins) or walk.cuts[0] else joins.source[0]
        self.firsts = np.r_[first, joins.target]
        # A placed clip may be cut after its end, where its last pose holds.
        self.lasts = self.firsts[:-1] + np.diff(walk.cuts, prepend=0)
        self.tracks = graph.track[self.firsts]
        # A point p of piece k lies in the world at origins[k] + turns[k] * p.
        self.turns = direction(walk.turn * np.cumprod(np.r_[1, joins.turn.astype(complex)]))
        strides = self.turns[:-1] * (place[joins.source] - place[self.firsts[:-1]] + joins.shift)
        self.origins = walk.place + running_sum(strides) - self.turns * place[self.firsts]

    def play(self, ticks: Floats, level: bool) -> Blended:
        """level takes out the slope of each capture's floor."""
        walk, joins = self.walk, self.walk.joins
        piece = np.searchsorted(walk.cuts + joins.half, ticks, side="right")
        frames = self.firsts[piece] + ticks - np.r_[0, walk.cuts][piece]
        rows = np.flatnonzero(ticks > np.r_[walk.cuts - joins.half, np.inf][piece])
        cut = piece[rows]
        along = (ticks[rows] - walk.cuts[cut]) / (2 * joins.half[cut]) + 0.5
        frames[rows], incoming = self._frames_in_blend(cut, along)

        count, share = len(ticks), ease(along)
        piece, frames = np.r_[piece, cut + 1], np.r_[frames, incoming]
        bounds = self.graph.tracks.bounds
        frames = np.clip(frames, bounds[self.tracks[piece]], bounds[self.tracks[piece] + 1] - 1)
        both = self._sample(piece, frames)
        if level:
            ground = _between(self.graph.frames.ground, frames)
            both.offsets[:, carriers(self.library), 2] -= ground[:, None]
        poses, blended = both[:count], mix(both[rows], both[count:], share)
        hips = from_above(blended.offsets[:, self.library.body.hips]) - self._surge(cut, along)
        blended = move(self.library, blended, np.ones(len(rows), complex), hips)
        poses.rotations[rows], poses.offsets[rows] = blended.rotations, blended.offsets

        measured = self.graph.frames
        contacts = _between(measured.contacts, frames)
        contacts[rows] += (contacts[count:] - contacts[rows]) * share[:, None, None]
        nearest = np.round(frames).astype(int)
        gaits, slow = (
            measured.gaits[nearest],
            measured.pace[nearest] < FLIES_FROM * self.library.body.hip_height,
        )
        grounded = (gaits & Gait.JUMP == 0) & ((gaits & Gait.RUN == 0) | slow)
        grounded[rows] = (grounded[rows] & (share < 0.8)) | (grounded[count:] & (share > 0.2))
        return Blended(poses, contacts[:count], grounded[:count])

    def _frames_in_blend(self, cut: Ints, along: Floats) -> tuple[Floats, Floats]:
        """Of the outgoing and the incoming clip. Their rates ease as their weights do."""
        joins = self.walk.joins
        span = 2.0 * joins.half[cut]
        eased = along**3 - along**4 / 2  # the integral of `ease`
        out = along - 0.5 + (joins.rates[cut, 0] - 1) * eased
        into = along - 0.5 - (joins.rates[cut, 1] - 1) * (0.5 - along + eased)
        return self.lasts[cut] + span * out, joins.target[cut] + span * into

    def _surge(self, cut: Ints, along: Floats) -> Ground:
        """What mixing places adds to mixing velocities, apart from closing the gap between them.

        Left in, it makes the hips lurch backward before a start, and overshoot a change of pace.
        """
        cuts, which = np.unique(cut, return_inverse=True)
        out, into = self._frames_in_blend(cuts[:, None], GRID)
        bounds, place = self.graph.tracks.bounds, self.graph.frames.place
        out = np.minimum(out, bounds[self.tracks[cuts, None] + 1] - 1)
        into = np.minimum(into, bounds[self.tracks[cuts + 1, None] + 1] - 1)
        gap = self.origins[cuts + 1, None] + self.turns[cuts + 1, None] * _between(place, into)
        gap -= self.origins[cuts, None] + self.turns[cuts, None] * _between(place, out)
        added = running_sum((np.diff(ease(GRID)) * (gap[:, 1:] + gap[:, :-1]) / 2).T).T
        surge = added - ease(GRID) * added[:, -1:]
        return _between(surge.ravel(), which * len(GRID) + along * (len(GRID) - 1))

    def _sample(self, piece: Ints, frames: Floats) -> Poses:
        library, walk = self.library, self.walk
        clips = {clip.key: clip for clip in library.clips}
        seconds, keys = self.graph.clip_seconds(frames, self.tracks[piece]), walk.keys[piece]
        parts = [play(clips[key], seconds[keys == key]) for key in np.unique(keys).tolist()]
        own = concatenate(parts)[np.argsort(np.argsort(keys, kind="stable"))]
        free = set_free(library, own, walk.mirrored[piece])
        turn = self.turns[piece]
        hips = self.origins[piece] + turn * from_above(free.offsets[:, library.body.hips])
        return move(library, free, turn, hips)


def _between(values: Floats, at: Floats) -> Floats:
    at = np.clip(at, 0, len(values) - 1)
    before = at.astype(int)
    share = (at - before).reshape(at.shape + (1,) * (values.ndim - 1))
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share
