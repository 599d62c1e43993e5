"""How each stride is walked or run, and how far that is from the library's typical way."""

from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges
from ..library.game_loops import is_cycle
from ..library.library_model import Library
from .graph_model import RATE, UNUSUAL, USUAL_POSTURE, Gait, Graph
from .measuring import main_joints
from .stride_shapes import MOMENTS, Strides, find_strides

MOST_STRIDES, MOST_CANDIDATES = 1500, 200  # beyond the first, strides that overlap are left out
# Hip heights that the furthest joint is off, between two strides that are done the same way.
SAME_WAY = {Gait.WALK: 0.07, Gait.RUN: 0.22}
SHOWS = 0.2  # hip heights of oddness, for each time as far off again: a manner shows all the while
# A stride may be that far off again for this turn in it, or this share of change in its pace.
TURN, SURGE = np.radians(26), 0.3
EVEN, LIMP = 0.05, 0.1  # the share by which two steps may differ, and that much more is a limp
CRAB = np.radians(15)  # from the pelvis to the travel, at which a stride is unlikely to be typical
USUAL_PACE = {Gait.WALK: (1.3, 0.7), Gait.RUN: (3.2, 2.0)}  # hip heights a second, give or take
DESCRIBED = 0.25  # how likely a stride is to be typical, for each word that describes its clip
NAMED = 0.35  # times as far off again, for a clip that is named for something else
DOUBTED = 0.5  # the share by which such a clip's measured difference counts for more
STYLED = 1.35  # the furthest off that a keyed cycle counts as: each has its style, and is meant
LASTS = 1.2  # seconds over which neighbouring strides are taken to share a manner


@dataclass(frozen=True, eq=False)
class GaitShapes:
    """The strides of one gait."""

    strides: Strides
    # (strides, joints, 9) in hip heights: each main joint's mean place, and its swing about that.
    shapes: Floats
    keyed: Flags  # (strides,) of a game's cycles

    def distances(self, shape: Floats) -> Floats:
        """Of each stride's furthest joint."""
        return quat.length(self.shapes - shape).max(axis=1)


def gait_shapes(library: Library, graph: Graph) -> dict[Gait, GaitShapes]:
    every, gaits, found = find_strides(graph), graph.frames.gaits, {}
    keyed = np.isin(graph.tracks.keys, [c.key for c in library.clips if is_cycle(c)])[graph.track]
    for gait in SAME_WAY:
        rows = np.flatnonzero(every.mean(gaits & (gait | UNUSUAL) == gait) > 0.8)
        if len(rows) > MOST_STRIDES:
            rows = rows[every.left_first[rows] == 1]
        if len(rows):
            strides = every[rows]
            heads = strides.heads(library)[:, :, main_joints(library)] / library.body.hip_height
            lengths = np.maximum(np.abs(strides.travel), 0.1)
            mean, sine, cosine = harmonics(heads)
            # Limbs swing further in a longer stride, and that is no other manner.
            scale = np.sqrt(np.median(lengths) / lengths / 2)[:, None, None]
            shapes = np.concatenate([mean, scale * sine, scale * cosine], axis=-1)
            found[gait] = GaitShapes(strides, shapes.astype("f4"), keyed[strides.frames[:, 1]])
    return found


def harmonics(values: Floats) -> Floats:
    """From (strides, MOMENTS, ...) to (3, strides, ...): its mean, sine and cosine parts."""
    phase = 2 * np.pi * np.arange(MOMENTS) / MOMENTS
    waves = np.array([np.ones(MOMENTS), 2 * np.sin(phase), 2 * np.cos(phase)]) / MOMENTS
    return np.tensordot(waves, values, (1, 1))


def with_typical_gaits(
    graph: Graph, gaits: dict[Gait, GaitShapes], plain: Flags, words: Ints, hip_height: float
) -> Graph:
    """The graph, with a stride as odd as it is unlike the typical one of its gait.

    That is chosen from the `plain` frames. `words` counts those that describe each frame.
    """
    oddness = graph.frames.oddness.copy()
    for gait, own in gaits.items():
        strides, same = own.strides, SAME_WAY[gait]
        turn, surge, limp, crab = _irregularities(strides)
        steady = 1 / (1 + (2 * turn) ** 2 + (2 * surge) ** 2)
        usual, spread = USUAL_PACE[gait]
        off_pace = (strides.pace / hip_height - usual) / spread
        likely = steady * np.exp(-(limp**2) - crab**2 - off_pace**2)
        described = strides.mean(words)
        likely *= DESCRIBED**described * (strides.mean(plain) > 0.9)
        if not likely.any():
            continue
        off = own.distances(_typical(own, likely, same)) / same
        # A turn, a start or a stop hides the manner, which the strides around it show.
        manner = _among_neighbours(strides, off + limp - turn - surge, steady)
        manner = np.where(own.keyed, np.minimum(manner, STYLED), manner)
        named = np.clip(described - described[likely >= likely.max() / 3].min(), 0, 1)
        beyond = np.maximum(manner * (1 + DOUBTED * named) - 1, 0) + NAMED * named
        frames, stride = _nearest_strides(strides, graph.frames.gaits & (gait | UNUSUAL) == gait)
        by_posture = np.where(((off > 1) & ~own.keyed)[stride], oddness[frames], 0)
        oddness[frames] = np.maximum(
            by_posture, hip_height * (USUAL_POSTURE + SHOWS * beyond[stride])
        )
    if graph.settings.mirror:
        oddness[len(oddness) // 2 :] = oddness[: len(oddness) // 2]
    return replace(graph, frames=replace(graph.frames, oddness=oddness))


def crabbing(graph: Graph, gaits: dict[Gait, GaitShapes]) -> Flags:
    """The frames among strides that keep the pelvis turned well away from their travel."""
    flags = np.zeros(len(graph.track), bool)
    for gait, own in gaits.items():
        strides = own.strides
        crab = _among_neighbours(strides, _irregularities(strides)[3], np.ones(len(strides)))
        frames, stride = _nearest_strides(strides, graph.frames.gaits & (gait | UNUSUAL) == gait)
        flags[frames] = np.abs(crab[stride]) > 1
    if graph.settings.mirror:
        flags[len(flags) // 2 :] = flags[: len(flags) // 2]
    return flags


def _irregularities(strides: Strides) -> tuple[Floats, Floats, Floats, Floats]:
    """Each stride's turn, surge, limp and crab, in units of those constants."""
    measured, ends = strides.graph.frames, strides.frames[:, ::2]
    turn = np.abs(np.angle(measured.facing[ends[:, 1]] * measured.facing[ends[:, 0]].conj()))
    pace = np.maximum(strides.pace, 0.1)
    surge = np.abs(np.diff(measured.pace[ends])[:, 0]) / pace
    seconds, metres = np.diff(strides.passings), np.abs(np.diff(measured.place[strides.frames]))
    uneven = np.maximum(*(np.abs(np.diff(both)[:, 0]) / both.sum(1) for both in (seconds, metres)))
    crab = np.angle(strides.travel * strides.mean(measured.facing).conj())
    return turn / TURN, surge / SURGE, np.maximum(uneven - EVEN, 0) / LIMP, crab / CRAB


def _typical(own: GaitShapes, likely: Floats, same: float) -> Floats:
    """The mean shape of the largest group of likely strides that are alike."""
    rows = np.flatnonzero(likely >= likely.max() / 30)
    rows = rows[:: len(rows) // MOST_CANDIDATES + 1]
    few = GaitShapes(own.strides[rows], own.shapes[rows], own.keyed[rows])
    alike = np.exp(-((np.array([few.distances(shape) for shape in few.shapes]) / same) ** 2))
    group = likely[rows] * alike[np.argmax(likely[rows] * (alike @ likely[rows]))]
    return np.average(few.shapes, axis=0, weights=group)


def _among_neighbours(strides: Strides, values: Floats, weights: Floats) -> Floats:
    """The weighted mean over the strides near each, in its own clip."""
    rows = np.arange(len(strides))[:, None] + np.arange(-6, 7)
    near, middle = rows.clip(0, len(strides) - 1), strides.frames[:, 1]
    track = strides.graph.track[middle]
    shares = weights[near] * np.exp(-0.5 * ((middle[near] - middle[:, None]) / LASTS / RATE) ** 2)
    shares *= (near == rows) & (track[near] == track[:, None])
    return (shares * values[near]).sum(axis=1) / shares.sum(axis=1)


def _nearest_strides(strides: Strides, among: Flags) -> tuple[Ints, Ints]:
    """Those frames that share a clip with a stride near by, and for each the nearest."""
    middle, graph, reach = strides.frames[:, 1], strides.graph, round(2 * LASTS * RATE)
    frames, stride = ranges(middle - reach, np.full(len(middle), 2 * reach))
    bounds, track = graph.tracks.bounds, graph.track[middle[stride]]
    rows = np.flatnonzero((frames >= bounds[track]) & (frames < bounds[track + 1]))
    rows = rows[among[frames[rows]]]
    rows = rows[np.argsort(np.abs(frames - middle[stride])[rows], kind="stable")]
    frames, firsts = np.unique(frames[rows], return_index=True)
    return frames, stride[rows[firsts]]
