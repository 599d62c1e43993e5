"""The walk of an earlier take, found again in today's graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Ints
from ..graph.graph_model import RATE
from .costs import Familiar
from .repertoire import Repertoire
from .states import STEP, States, moves_of
from .walk_record import LegRecord, WalkRecord

SAME_CUT = 1  # frames by which a rebuild, or a clip's own rate, may have moved a transition


@dataclass(frozen=True, eq=False)
class Precedent:
    record: WalkRecord
    repertoire: Repertoire

    @cached_property
    def _starts(self) -> Ints:
        """(pieces,) the tick where each begins."""
        return np.r_[0, self.record.cuts]

    @cached_property
    def _firsts(self) -> Ints:
        """(pieces,) the frame where each begins, or -1 if the graph no longer has it."""
        record, tracks = self.record, self.repertoire.graph.tracks
        names = zip(tracks.keys.tolist(), tracks.mirrored.tolist(), strict=True)
        rows = {name: row for row, name in enumerate(names)}
        pieces = zip(record.keys.tolist(), record.mirrored.tolist(), strict=True)
        track = np.array([rows.get(name, -1) for name in pieces])
        into = np.round((record.clip_seconds - tracks.starts[track]) * RATE).astype(int)
        inside = (track >= 0) & (into >= 0) & (into < np.diff(tracks.bounds)[track])
        return np.where(inside, tracks.bounds[track] + into, -1)

    @cached_property
    def _joins(self) -> Ints:
        """(cuts,) the graph's transition for each, or -1."""
        moves, firsts = moves_of(self.repertoire.graph), self._firsts
        found = np.full(len(firsts) - 1, -1)
        for cut, source in enumerate(self.frames(self.record.cuts).tolist()):
            if min(source, firsts[cut + 1]) >= 0:
                rows = np.arange(*moves.first[[max(source - SAME_CUT, 0), source + SAME_CUT + 1]])
                off = np.abs([moves.source[rows] - source, moves.target[rows] - firsts[cut + 1]])
                if (near := off.max(axis=0, initial=0) <= SAME_CUT).any():
                    found[cut] = rows[near][off.sum(axis=0)[near].argmin()]
        return found

    def frames(self, ticks: Ints) -> Ints:
        """The frame that each tick came to, before any cut on it; -1 if it is gone."""
        piece, track = np.searchsorted(self.record.cuts, ticks), self.repertoire.graph.track
        first = self._firsts[piece]
        frames = np.minimum(first + ticks - self._starts[piece], len(track) - 1)
        return np.where((first >= 0) & (track[frames] == track[first]), frames, -1)

    def cuts(self, first: int, last: int) -> Ints:
        """The transitions between two ticks."""
        return self._joins[slice(*np.searchsorted(self.record.cuts, [first, last]))]

    def is_playable(self, first: int, last: int) -> bool:
        frames, usable = self.frames(np.arange(first, last + 1)), self.repertoire.tagging.usable
        return bool(
            (frames >= 0).all() and usable[frames].all() and -1 not in self.cuts(first, last)
        )

    def familiar(self, first: int, last: int, frame: int) -> Familiar:
        """The term that keeps a search from `frame` near what these ticks played."""
        frames, graph = self.frames(np.arange(first, last + 1)), self.repertoire.graph
        played: Flags = np.zeros(len(graph.track) + 1, bool)
        taken: Flags = np.zeros(len(graph.transitions) + 1, bool)
        played[frames] = taken[self.cuts(first, last)] = True
        joined = int((frames == frame).argmax()) if first else 0
        return Familiar(frames[joined::STEP], played[:-1], taken[:-1], int(frames[-1]))

    @property
    def first_frame(self) -> int:
        return int(self._firsts[0])


@dataclass(frozen=True, eq=False)
class EarlierLeg:
    precedent: Precedent
    record: LegRecord
    whole: bool = True  # it may be played again as it was, and not only be kept near to

    def familiar(self, states: States, standing: bool = False) -> Familiar | None:
        """For a search of the leg, or of the standing at its end."""
        record = self.record
        ticks = (record.wait or record.spare) if standing else record
        frame = int(states.frame[0])
        return self.precedent.familiar(ticks.first, ticks.last, frame) if ticks else None
