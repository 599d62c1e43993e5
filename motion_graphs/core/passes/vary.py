"""A stride that is played again takes on the difference between two captured strides like it.

That is a difference in how the back, the head and the arms are held, and in how far they swing.
Made steps, which are all alike, take one on too.
"""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ease, peak, slope, smooth
from ..base.skeleton import to_local, to_world
from ..graph.graph_model import RATE, Gait
from ..graph.measuring import main_joints
from ..graph.stride_shapes import MOMENTS
from ..graph.typical_gait import harmonics
from ..library.sampling import free_parents, upper_body
from .context import TakeContext
from .motion import Motion

DONORS = 16  # the captured strides most like those played
LIKE_THE_FIRST = 3  # seconds of the gait: any more, and a late note would change the start
DIFFERENCE = 0.016  # hip heights RMS, at most: about what an actor's own strides differ by
ALIKE = 0.002  # hip heights RMS: two such strides are one, from a loop
HOLDS, FADES = 1.0, 0.4  # seconds: each difference, and the way in and out


def vary(motion: Motion, context: TakeContext) -> Motion:
    if not context.request.polish:
        return motion
    ticks = context.ticks.round().astype(int).clip(max=len(context.walk.frames) - 1)
    frames, again = context.walk.frames[ticks], _played_before(context)[ticks]
    fps, upper, turns = motion.fps, upper_body(motion.rig), []
    seconds = np.arange(len(motion)) / fps
    # The ends stay, for a loop's seam and for hand-offs.
    free = ease(np.minimum(seconds, seconds[::-1]) / FADES)
    for gait in context.repertoire.gaits:
        varied = again & (context.graph.frames.gaits[frames] & gait > 0)
        played = context.walk.frames[context.graph.frames.gaits[context.walk.frames] & gait > 0]
        played = played[: LIKE_THE_FIRST * RATE]
        for footwork in context.walk.footwork if gait == Gait.WALK else ():
            varied[(ticks > footwork.first) & (ticks < footwork.last)] = True
        differences = _differences(context, gait, played) if varied.any() else None
        if differences is not None:
            keys = differences[np.arange(int(seconds[-1] / HOLDS) + 2) % len(differences)]
            key, share = np.divmod(seconds / HOLDS, 1)
            before, after = keys[key.astype(int)], keys[key.astype(int) + 1]
            held = before + (after - before) * ease(share)[:, None, None, None]
            weight = free * smooth(1.0 * peak(varied, FADES * fps), FADES * fps / 2)
            turns.append(np.einsum("f,fh,fhjx->fjx", weight, _waves(motion), held))
    if not turns:
        return motion
    parents = free_parents(motion.rig)
    local = to_local(parents, motion)
    added = quat.from_rotation_vector(np.sum(turns, axis=0))
    local.rotations[:, upper] = quat.multiply(local.rotations[:, upper], added)
    return motion.posed(to_world(parents, local))


def _played_before(context: TakeContext) -> Flags:
    """For each tick. Every lap of a clip that is a loop counts as the first."""
    graph, frames, clips = context.graph, context.walk.frames, context.repertoire.tagging.clips
    laps = np.array([round(RATE * c.captured / c.fps) if c else 0 for c in clips])
    first, lap = graph.tracks.bounds[graph.track[frames]], laps[graph.track[frames]]
    moments = np.where(lap > 0, first + (frames - first) % np.maximum(lap, 1), frames)
    again = np.ones(len(frames), bool)
    again[np.unique(moments, return_index=True)[1]] = False
    return again


def _differences(context: TakeContext, kind: Gait, played: Ints) -> Floats | None:
    """(pairs, harmonic, upper joints, 3) rotation vectors. None if all its strides are alike."""
    gait = context.repertoire.gaits[kind]
    library, graph, strides = context.library, context.graph, gait.strides
    upper = upper_body(library)
    own = np.searchsorted(strides.frames[:, 1], played % graph.originals).clip(max=len(strides) - 1)
    own = own if len(own) else graph.frames.oddness[strides.frames[:, 1]].argsort()[:DONORS]
    order = np.argsort(gait.distances(gait.shapes[own].mean(axis=0)), kind="stable")
    order = order[context.repertoire.tagging.usable[strides.frames[order, 1]]]
    rows = np.sort(order[:DONORS])
    shapes = gait.shapes[rows][:, upper[main_joints(library)]]
    if not shapes.size:
        return None
    sizes = np.sqrt((quat.length(shapes[:, None] - shapes) ** 2).mean(axis=-1))
    one, other = np.nonzero(sizes > max(ALIKE, np.median(sizes)))
    if not len(one):
        return None
    rotations = strides[rows].poses(library).rotations[:, upper]
    turns = quat.to_rotation_vector(quat.multiply(quat.inverse(quat.mean(rotations)), rotations))
    parts = harmonics(turns.reshape(len(rows), MOMENTS, -1, 3)).swapaxes(0, 1)
    shares = np.minimum(DIFFERENCE / sizes[one, other], 1)
    seen = (shapes[one] - shapes[other]).reshape(len(one), -1) * shares[:, None]
    first = np.random.default_rng([context.request.seed, int(kind)]).integers(len(one))
    turns = (parts[one] - parts[other]) * shares[:, None, None, None]
    return turns[_furthest_first(seen, int(first))]


def _furthest_first(points: Floats, first: int) -> list[int]:
    """An order in which each is as unlike all before it, and the origin, as any that is left."""
    squares = (points**2).sum(axis=1)
    apart = squares[:, None] + squares - 2 * points @ points.T
    order, nearest = [first], squares
    for _ in range(len(points) - 1):
        nearest = np.minimum(nearest, apart[order[-1]])
        order.append(int(nearest.argmax()))
    return order


def _waves(motion: Motion) -> Floats:
    """(frames, 3) what `harmonics` measures against: 1, and the sine and cosine of the stride."""
    lead = motion.lead
    waves = np.c_[lead, smooth(slope(lead), motion.fps / 15) * motion.fps / (2 * np.pi)]
    least = (0.1 * motion.rig.body.hip_height) ** 2
    return np.c_[np.ones(len(lead)), waves / np.sqrt(2 * smooth(waves**2, motion.fps / 2) + least)]
