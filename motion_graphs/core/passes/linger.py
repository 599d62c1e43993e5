"""A take that stands for a while before it sets off, or after it halts.

The search cannot time this: some graphs need seconds to get from lasting standing into a walk.
So the sway of a captured stand is played, to and fro, on the take's own end pose.
"""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Ints
from ..base.signals import spans
from ..base.skeleton import Poses, WorldPoses, from_above, joined, to_local, to_world
from ..graph.graph_model import RATE
from ..library.sampling import facing, free_parents, move, play, set_free
from ..request import Request
from ..search.repertoire import Repertoire
from .context import TakeContext
from .handoff import ease_into
from .motion import Motion

LONGEST_SWAY = 2.0  # seconds of a stand: over more, it drifts too far from the pose
QUICKEST_SWAY = 0.8  # a shorter stand is slowed, or it would tremble
SWAYS_TRIED, LIVELY = 6, 0.035  # hip heights that a hand or the head moves in a plain stand


def linger(motion: Motion, context: TakeContext) -> Motion:
    request = context.request
    if not (request.delay or request.rest):
        return motion
    repertoire, parts = context.repertoire, [motion[:]]
    if request.delay:
        parts.insert(0, _standing(repertoire, motion[:2], request.delay, request))
    if request.rest:
        parts.append(_standing(repertoire, motion[:-3:-1], request.rest, request)[::-1])
    added = (request.delay, request.rest), (0, 0), (0, 0)
    stances = np.pad(motion.stances, added, constant_values=True)
    return replace(motion.posed(joined(*parts)), stances=stances)


def _standing(
    repertoire: Repertoire, then: WorldPoses, frames: int, request: Request
) -> WorldPoses:
    """Frames that lead into `then`."""
    library, fps = repertoire.library, request.fps
    body, parents = library.body, free_parents(library)
    first, sway = to_local(parents, then), _idle(repertoire, frames, request)
    turn = facing(body, then.heads[0]) / facing(body, to_world(parents, sway[-1:]).heads[0])
    hips = turn * from_above(sway.offsets[:, body.hips])
    sway = move(library, sway, np.full(len(sway), turn), hips)
    change = quat.multiply(quat.inverse(sway.rotations[-1:]), sway.rotations)
    offsets = first.offsets[:1] + sway.offsets - sway.offsets[-1:]
    poses = ease_into(Poses(quat.multiply(first.rotations[:1], change), offsets), first, fps)
    return to_world(parents, poses)[:-1]


def _idle(repertoire: Repertoire, frames: int, request: Request) -> Poses:
    """Of a few sways, the one that is furthest from both a statue and a gesture."""
    graph, random = repertoire.graph, np.random.default_rng([request.seed, frames])
    calm = repertoire.at_rest(repertoire.still, 0)
    stands = spans(calm & (graph.track == np.roll(graph.track, 1)))
    if not len(stands[0]):
        stands = np.flatnonzero(calm), np.flatnonzero(calm)

    def unnatural(sway: Poses) -> float:
        heads = to_world(free_parents(repertoire.library), sway).heads
        moved = np.ptp(heads, axis=0).max() / repertoire.library.body.hip_height
        return abs(float(np.log(moved / LIVELY + 1e-6)))

    sways = (_sway(repertoire, stands, frames, request, random) for _ in range(SWAYS_TRIED))
    return min(sways, key=unnatural)


def _sway(
    repertoire: Repertoire,
    stands: tuple[Ints, Ints],
    frames: int,
    request: Request,
    random: np.random.Generator,
) -> Poses:
    """To and fro in one of the stands, never faster than it was captured."""
    graph, (starts, stops) = repertoire.graph, stands
    seconds, lengths = frames / request.fps, np.minimum((stops - starts) / RATE, LONGEST_SWAY)
    chosen = random.choice(np.flatnonzero(lengths >= min(seconds, lengths.max()) / 2))
    passes = max(1, int(seconds / (np.pi / 2 * max(lengths[chosen], QUICKEST_SWAY))))
    passes += passes % 2 * request.loop  # to end where it began
    reach = RATE * min(lengths[chosen], seconds / passes / (np.pi / 2))
    start = starts[chosen] + random.random() * (stops[chosen] - starts[chosen] - reach)
    at = start + reach * np.sin(np.linspace(0, passes * np.pi / 2, frames + 1)) ** 2
    track = graph.track[starts[chosen]]
    clip = repertoire.tagging.clips[track]
    assert clip is not None
    mirrored = np.full(len(at), graph.tracks.mirrored[track])
    return set_free(repertoire.library, play(clip, graph.clip_seconds(at, track)), mirrored)
