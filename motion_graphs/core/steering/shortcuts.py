"""Transitions that a game needs and a take does not: from anywhere, at once, into each manoeuvre.

A take is planned ahead, so it can wait the seconds that the graph needs to reach a stop or a run.
"""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.products import product
from ..base.signals import running_sum, slope
from ..base.skeleton import to_world
from ..graph.distance import TILE, as_real, squares, stacked
from ..graph.edits import Cut, joint_weights, matching
from ..graph.graph_model import RATE, Graph, Transitions
from ..graph.stride_shapes import poses_at
from ..library.sampling import foot_points, free_parents
from ..search.repertoire import Repertoire
from .choice_points import SPACING
from .manoeuvres import Manoeuvre
from .root_track import RootTrack

SHORT, LONG = 4, 4 + SPACING  # frames of blend to each side of the cut
NEEDS_LONG, WORST, WORST_TAGGED = 0.16, 0.38, 0.2  # hip heights of mismatch
WORST_UNLIKE = 0.55  # from a gait that has few better, as a run that was never captured slowing
# What each adds to the mismatch: seconds of a foot's velocity and of the hips', and hip heights.
FOOT_SPEED, HIPS_SPEED, CONTACT = 0.06, 0.17, 0.05
FEET = 0.7  # the weight of the feet's places, beside that of the whole pose


def shortcuts(
    repertoire: Repertoire,
    root: RootTrack,
    manoeuvres: list[Manoeuvre],
    kept: Flags,
    banned: Sequence[Cut],
) -> Transitions:
    """From each choice point, the best match in each manoeuvre. `level` is its mismatch."""
    graph, size = repertoire.graph, repertoire.library.body.hip_height
    frames = np.flatnonzero(kept)
    features = np.zeros((len(kept), 0), "f4")
    if len(frames):
        own = _features(repertoire, root, frames)
        features = np.zeros((len(kept), own.shape[1]), "f4")
        features[frames] = own
    fits, fits_long = (_has_room(graph, kept, half) for half in (SHORT, LONG))
    sources = np.flatnonzero(fits & ((np.arange(len(kept)) - SHORT) % SPACING == 0))
    gaits = {own.intent.gait: own.intent.style.wanted for own in manoeuvres if not own.intent.tag}
    found = [graph.transitions[:0]]
    for manoeuvre in manoeuvres:
        targets = np.flatnonzero(manoeuvre.frames & fits_long)
        if not (len(targets) and len(sources)):
            continue
        target, level = _nearest(features, sources, targets)
        half = np.where(level > NEEDS_LONG * size, LONG, SHORT)
        if manoeuvre.intent.tag:
            good = level < WORST_TAGGED * size
        else:
            good = _close_enough(level / size, [gait[sources] for gait in gaits.values()])
        good &= (half == SHORT) | fits_long[sources]
        found.append(_joined(root, sources, target, level, half)[good])
    joins = stacked(found)
    allowed = np.zeros(len(joins), bool)
    allowed[np.unique(np.c_[joins.source, joins.target], axis=0, return_index=True)[1]] = True
    for cut in banned:
        allowed[matching(graph, joins, cut)] = False
    return joins[allowed]


def _close_enough(levels: Floats, gaits: list[Flags]) -> Flags:
    """A gait keeps its better half, or one that is unlike the rest could hardly be left."""
    good = levels < WORST
    for gait in filter(np.any, gaits):
        good |= gait & (levels < min(np.median(levels[gait]), WORST_UNLIKE))
    return good


def _has_room(graph: Graph, kept: Flags, half: int) -> Flags:
    here, count = np.arange(len(kept)), running_sum(kept.astype(int))
    first, last = np.maximum(here - half, 0), np.minimum(here + half, len(kept) - 1)
    return (count[last + 1] - count[first] > 2 * half) & (graph.track[first] == graph.track[last])


def _features(repertoire: Repertoire, root: RootTrack, frames: Ints) -> Floats:
    """(frames, features) in metres. Unlike D, they let a run match a walk that is in step."""
    library, graph = repertoire.library, repertoire.graph
    measured, undo = graph.frames, root.facing[frames, None].conj()
    world = to_world(free_parents(library), poses_at(library, graph, frames, root.facing[frames]))
    weights = joint_weights(library, graph)
    pose = world.heads[:, weights > 0] * np.sqrt(weights[weights > 0, None] / weights.sum())
    legs = len(library.body.legs)
    ankles = measured.feet * measured.facing[:, None]
    parts = (
        pose,
        foot_points(library.body, world) * FEET / np.sqrt(2 * legs),
        as_real((slope(ankles)[frames] * undo).astype("c8")) * RATE * FOOT_SPEED / np.sqrt(legs),
        as_real((measured.velocity[frames, None] * undo).astype("c8")) * HIPS_SPEED,
        measured.contacts[frames] * CONTACT * library.body.hip_height,
    )
    return np.hstack([part.reshape(len(frames), -1) for part in parts]).astype("f4")


def _nearest(features: Floats, sources: Ints, targets: Ints) -> tuple[Ints, Floats]:
    """For each source, the best target that is not merely its own clip playing on."""
    theirs, best, levels = features[targets], [], []
    for rows in np.array_split(sources, len(sources) * len(targets) // TILE + 1):
        own = features[rows]
        gaps = squares(own)[:, None] + squares(theirs) - 2 * product(own, theirs.T)
        gaps[np.abs(rows[:, None] - targets) <= 2 * LONG] = np.inf
        best.append(targets[gaps.argmin(axis=1)])
        levels.append(np.sqrt(np.maximum(gaps.min(axis=1), 0)))
    return np.concatenate(best), np.concatenate(levels)


def _joined(root: RootTrack, source: Ints, target: Ints, level: Floats, half: Ints) -> Transitions:
    """With the hips on one spot at the cut, and facing one way."""
    turn = np.exp(1j * (root.heading[source] - root.heading[target]))
    rates, no = np.ones((len(source), 2)), np.zeros(len(source), bool)
    return Transitions(source, target, level, level, turn, np.zeros_like(turn), half, rates, no)
