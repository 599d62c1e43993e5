"""Stretches in a row, with a transition made for each cut, however poor the match."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground, Ints
from ..base.signals import running_sum
from ..graph.graph_model import RATE, Graph, Transitions
from ..graph.measuring import main_joints
from ..library.library_model import Library
from .stretches import Stretch, clip_end, heads_at, unlikeness

EASING = 5.0  # hip heights a second squared, with which a blend moves the joint furthest off
UPRIGHT = 0.85  # of the hip height


@dataclass(frozen=True, eq=False)
class Passage:
    """Places and facings are in the space of the first stretch's clip."""

    joins: Transitions
    cuts: Ints  # the tick of each
    frames: Ints  # (ticks,) of the graph
    turns: Ground  # (ticks,) from that frame's clip
    places: Ground  # (ticks,) of the hips, apart from the blends

    @classmethod
    def of(cls, library: Library, graph: Graph, stretches: Sequence[Stretch]) -> "Passage":
        runs = _merged(graph, stretches)
        firsts, lengths = np.array([(run.first, run.frames) for run in runs]).T
        joins, place = _joins(library, graph, runs), graph.frames.place.astype(complex)
        turns = np.cumprod(np.r_[1, joins.turn.astype(complex)])
        strides = turns[:-1] * (place[joins.source] - place[firsts[:-1]] + joins.shift)
        origins = place[firsts[0]] + running_sum(strides) - turns * place[firsts]

        starts, ticks = running_sum(lengths)[:-1], np.arange(lengths.sum() + 1)
        run = np.searchsorted(starts, ticks, side="right") - 1
        frames = np.minimum(firsts[run] + ticks - starts[run], clip_end(graph, firsts[run]))
        return cls(joins, starts[1:], frames, turns[run], origins[run] + turns[run] * place[frames])

    def facings(self, graph: Graph) -> Ground:
        return self.turns * graph.frames.facing[self.frames]


def half_for(a: Floats, b: Floats) -> Ints:
    """Frames of blend to each side, between shapes."""
    seconds = np.sqrt(6 * quat.length(a - b).max(axis=-1) / EASING)
    return np.ceil(seconds * RATE / 2).astype(int)


def _merged(graph: Graph, stretches: Sequence[Stretch]) -> list[Stretch]:
    """With no cut where one plays on into the next."""
    runs = list(stretches[:1])
    for stretch in (own for own in stretches[1:] if own.frames):
        run = runs[-1]
        if run.last == stretch.first and run.last <= clip_end(graph, run.first):
            runs[-1] = replace(run, frames=run.frames + stretch.frames, flows_out=stretch.flows_out)
        else:
            runs.append(stretch)
    return runs


def _joins(library: Library, graph: Graph, runs: list[Stretch]) -> Transitions:
    if len(runs) == 1:
        return graph.transitions[:0]
    measured, size = graph.frames, library.body.hip_height
    firsts, lengths = np.array([(run.first, run.frames) for run in runs]).T
    sources, targets = np.minimum(firsts + lengths, clip_end(graph, firsts))[:-1], firsts[1:]
    heads = heads_at(library, graph, np.r_[sources, targets]).reshape(2, len(sources), -1, 3) / size
    a, b = heads[:, :, main_joints(library)]

    # No two blends overlap: each stretch is shared by the two at its ends.
    halves = np.clip(half_for(a, b), *np.transpose([run.halves for run in runs[1:]]))
    share = np.minimum(lengths / (np.r_[0, halves] + np.r_[halves, 0]), 1)
    halves = np.maximum(halves * np.minimum(share[:-1], share[1:]), 1).astype("i2")

    # Who stands keeps the feet where they are, and who sits or runs keeps the hips.
    planted = measured.contacts.any(axis=2).all(axis=1)
    stands = (heads[:, :, library.body.hips, 2] > UPRIGHT).any(axis=0)
    apart = (measured.feet[sources] - measured.feet[targets]).mean(axis=1)
    shift = measured.facing[sources] * apart * (stands & planted[sources] & planted[targets])
    flows = np.c_[[run.flows_out for run in runs[:-1]], [run.flows_in for run in runs[1:]]]
    room = np.c_[
        clip_end(graph, sources) - sources, targets - graph.tracks.bounds[graph.track[targets]]
    ]
    rates = flows * np.minimum(room / halves[:, None], 1)
    distance = (unlikeness(a, b) * size).astype("f4")
    return Transitions(
        source=sources.astype("i4"),
        target=targets.astype("i4"),
        distance=distance,
        level=distance,
        turn=measured.facing[sources] * measured.facing[targets].conj(),
        shift=shift,
        half=halves,
        rates=rates.astype("f4"),
        bridge=np.zeros(len(sources), bool),
    )
