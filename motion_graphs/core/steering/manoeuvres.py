"""What each frame leads into, if its clip plays on: a steady pace, a turn, a start or a stop."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.signals import peak, rank_in_group, spans
from ..graph.graph_model import RATE, Graph
from ..search.repertoire import Repertoire
from .intents import PACE_RANGE, Intent
from .root_track import RootTrack

AHEAD = 24  # frames that show what a frame leads into
STOPS_WITHIN = 0, 12, 20, 28  # frames: each range is a manoeuvre, from the last step to a few
STRAIGHT, TURNING, SHARP = np.radians([10, 20, 55])  # over those frames
LONGEST_STRETCH, LEAD_IN = 3 * RATE, 15  # frames
TAGGED_LATER = 2  # so many of each plain manoeuvre are kept before one with a tag


@dataclass(frozen=True, eq=False)
class Manoeuvre:
    intent: Intent  # that it serves
    frames: Flags  # on which it begins
    turns: bool = False


def manoeuvres_of(
    repertoire: Repertoire, root: RootTrack, intents: list[Intent]
) -> list[Manoeuvre]:
    graph, found = repertoire.graph, []
    here = np.arange(len(graph.track))
    last = _last_clean(graph)
    later = np.minimum(here + AHEAD, last)
    turn, room = root.course[later] - root.course, last - here
    plain = repertoire.plain & repertoire.typical
    for intent in intents:
        wanted = intent.style.wanted
        if intent.tag:
            found.append(Manoeuvre(intent, wanted & wanted[later] & (room >= AHEAD)))
        elif not intent.pace:
            rests = np.minimum.accumulate(np.where(wanted, here, len(here))[::-1])[::-1]
            stops = np.searchsorted(STOPS_WITHIN, np.where(rests <= last, rests - here, np.inf))
            for number in range(len(STOPS_WITHIN)):
                found.append(
                    Manoeuvre(intent, plain & (stops == number) & (np.abs(turn) < TURNING))
                )
        else:
            leads = plain & wanted[later] & (room >= AHEAD / 2)
            paces = np.abs(np.log(np.maximum([root.pace, root.pace[later]], 1e-3) / intent.pace))
            steady = wanted & (paces < np.log(PACE_RANGE) / 2).all(axis=0)
            found.append(Manoeuvre(intent, leads & steady & (np.abs(turn) < STRAIGHT)))
            if any(own.intent.style is intent.style for own in found[:-1]):
                continue  # a gait's paces share its starts and turns
            found.append(Manoeuvre(intent, leads & (root.pace < 0.6 * root.pace[later])))
            for side in (turn, -turn):
                found.append(Manoeuvre(intent, leads & (side > TURNING) & (side <= SHARP), True))
                found.append(Manoeuvre(intent, leads & (side > SHARP), True))
    return [own for own in found if own.frames.any()]


def _last_clean(graph: Graph) -> Ints:
    """For each frame, the last that playing on reaches with no glitch."""
    clean, track = graph.frames.clean, graph.track
    ends = np.flatnonzero(~(clean & np.r_[clean[1:] & (track[1:] == track[:-1]), False]))
    return np.repeat(ends, np.diff(ends, prepend=-1))


def worth_keeping(repertoire: Repertoire, manoeuvres: list[Manoeuvre], most: int) -> Flags:
    """At most so many frames: the best stretch of each manoeuvre, then the next best, and so on."""
    graph, usable = repertoire.graph, repertoire.tagging.usable
    track, bounds = graph.track, graph.tracks.bounds
    stretches = []
    for number, own in enumerate(manoeuvres):
        # Gaps of a few frames are only noise in the measurements.
        for start, end in zip(*spans(peak(own.frames, 2)), strict=True):
            for first in range(start, end, LONGEST_STRETCH):
                rows = first + np.flatnonzero(own.frames[first:end][:LONGEST_STRETCH])
                if len(rows):
                    rows = rows[track[rows] == track[rows[0]]]
                    cost = own.intent.style.frame_costs[rows].mean() + RATE / len(rows)
                    stretches.append((number, cost, rows[0], rows[-1]))
    kinds, costs, firsts, lasts = map(np.array, zip(*stretches, strict=True))
    tagged = np.array([bool(own.intent.tag) for own in manoeuvres])[kinds]
    turns = rank_in_group(kinds, costs) + tagged * (TAGGED_LATER - 0.5)
    kept, count = np.zeros_like(usable), 0
    for row in np.argsort(turns, kind="stable"):
        clip = track[firsts[row]]
        whole = slice(
            max(firsts[row] - LEAD_IN, bounds[clip]),
            min(lasts[row] + AHEAD + LEAD_IN, bounds[clip + 1]),
        )
        count += np.count_nonzero(usable[whole] & ~kept[whole])
        if count > most:
            return kept
        kept[whole] = usable[whole]
    rest = usable & ~kept
    return kept | (rest & (np.cumsum(rest) <= most - count))
