"""A whole library's frames, measured in batches of clips, and then mirrored."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.pool import ALONE, Pool, unreported
from ..base.signals import peak, ranges
from ..base.skeleton import subtree
from ..library.game_loops import is_cycle
from ..library.library_model import Library
from .contacts import without_flight
from .distance import stacked
from .gaits import cycle_gait
from .glitches import MOMENTUM, find_clean, overruled
from .graph_model import GAIT_BITS, UNUSUAL, Frames, Gait, Graph, Tracks
from .measuring import frame_count, main_joints, measure, posed

# Frames. The norms come from all of a library up to the first size, and else from a sample.
WHOLE_UP_TO, SAMPLE = 15_000, 5000
BATCH = 2000  # frames whose poses fit in the cache
MOST_POSTURES = 4000  # for one median
QUICKER_PAWS = 2.5  # times that an animal outdoes a person of its hip height, in pace and jolts
STANCE = 0.5  # what the legs count for in a stand: feet set wide apart are no gesture


@dataclass(frozen=True, eq=False)
class Analysis:
    tracks: Tracks
    frames: Frames
    floor: Floats
    points: Floats  # (frames, joints that weigh, 3)
    weights: Floats  # of those joints
    hip_height: float


def tracks_of(library: Library, mirror: bool) -> Tracks:
    clips = [clip for clip in library.clips if clip.enabled]
    both = clips * (1 + mirror)
    return Tracks(
        keys=np.array([clip.key for clip in both]),
        mirrored=np.arange(len(both)) >= len(clips),
        starts=np.array([clip.first / clip.fps for clip in both]),
        bounds=np.cumsum([0, *map(frame_count, both)]),
    )


def analyse(
    library: Library,
    mirror: bool,
    progress: Callable[[float], None] = unreported,
    pool: Pool = ALONE,
    known: tuple[Graph, Ints] | None = None,
) -> Analysis:
    """Measures every frame. `known` is an earlier graph, and each frame's number there or -1."""
    body, tracks = library.body, tracks_of(library, mirror)
    clips = [clip for clip in library.clips if clip.enabled]
    firsts, counts = tracks.bounds[: len(clips)], np.diff(tracks.bounds)[: len(clips)]
    total = int(counts.sum())
    earlier = known[1][:total] if known else np.full(total, -1)

    def batches(chosen: Flags) -> list[Ints]:
        cuts = np.flatnonzero(np.diff(np.cumsum(counts[chosen]) // BATCH)) + 1
        return np.split(np.flatnonzero(chosen), cuts) if chosen.any() else []

    def part(numbers: Ints) -> Library:
        return replace(library, clips=tuple(clips[number] for number in numbers))

    sample = np.arange(len(clips)) % (1 if total <= WHOLE_UP_TO else total // SAMPLE) == 0
    new = batches(~sample & (earlier[firsts] < 0))
    parts = [measure(None, part(np.flatnonzero(sample)))]
    parts += pool.map(measure, parts[0].norms, [part(numbers) for numbers in new], progress)
    order = np.concatenate([np.flatnonzero(sample), *new])
    rows = ranges(firsts[order], counts[order])[0]

    found: dict[str, Floats] = vars(stacked([p.frames for p in parts]))
    paces = np.split(np.abs(found["velocity"]) / body.hip_height, np.cumsum(counts[order])[:-1])
    pace = np.concatenate([peak(own, MOMENTUM) for own in paces])
    main = main_joints(library)
    twins = np.where(main[body.twins], body.twins, np.arange(len(main)))
    twins = (np.cumsum(main) - 1)[twins[main]]
    jolts, sweeps = (
        np.concatenate(own) for own in zip(*((p.jolts, p.sweeps) for p in parts), strict=True)
    )
    quick = QUICKER_PAWS if body.four_legged else 1
    found["clean"] = find_clean(jolts / quick, sweeps / quick, pace / quick, twins)
    # A loop was keyed by an animator, and its snap is no glitch.
    loops = np.array([0 < clip.captured < len(clip.poses) for clip in clips])
    found["clean"] |= np.repeat(loops[order], counts[order])
    for number, stop in zip(order, np.cumsum(counts[order]), strict=True):
        if is_cycle(clips[number]):
            laps = slice(stop - counts[number], stop)
            found["gaits"][laps] = gait = cycle_gait(found["gaits"][laps], found["contacts"][laps])
            if gait & Gait.WALK:
                found["contacts"][laps] = without_flight(found["contacts"][laps])
    legs = np.any([subtree(library.skeleton.parents, leg.thigh) for leg in body.legs], axis=0)
    postures = np.concatenate([p.posture for p in parts])
    found["oddness"] = _oddness(postures, found["gaits"], legs[main])
    for name, values in found.items():
        found[name] = np.empty((total, *values.shape[1:]), values.dtype)
        found[name][rows] = values
        if known:
            found[name][earlier >= 0] = getattr(known[0].frames, name)[earlier[earlier >= 0]]
    frames = Frames(**found)

    heads = np.empty((total, len(body.twins), 3), "f4")
    heads[rows] = np.concatenate([p.heads for p in parts])
    for numbers in batches(~sample & (earlier[firsts] >= 0)):
        heads[ranges(firsts[numbers], counts[numbers])[0]] = posed(part(numbers)).heads
    heads[..., 2] -= frames.ground[:, None]

    weights: Floats = library.weights * body.travels
    if mirror:
        # With twins weighing the same, two mirror images are as alike as their originals.
        weights = (weights + weights[body.twins]) / 2
    joints = np.flatnonzero(weights > 0)
    points = np.empty((total * (1 + mirror), len(joints), 3), "f4")
    heads.take(joints, axis=1, out=points[:total], mode="clip")
    if mirror:
        heads.take(body.twins[joints], axis=1, out=points[total:], mode="clip")
        points[total:, :, 0] *= -1
        frames = _with_mirror_image(frames)
    frames = replace(frames, clean=overruled(frames.clean, library, tracks))
    floor = known[0].floor if known else parts[0].norms.floor
    return Analysis(tracks, frames, floor, points, weights[joints], body.hip_height)


def _oddness(posture: Floats, gaits: Ints, legs: Flags) -> Floats:
    """How far the joint furthest from its usual place is: high with a box in hand, or a wave."""
    oddness = np.zeros(len(posture), "f4")
    kinds = gaits & ~GAIT_BITS(Gait.TURN)
    for kind in np.unique(kinds[kinds & UNUSUAL == 0]):
        rows = kinds == kind
        own = posture[rows]
        # A library's only standing may be its gestures. Averaged, a walk is a plain stand.
        like = posture[kinds == Gait.WALK] if kind == Gait.STAND and Gait.WALK in kinds else own
        usual = np.median(like[:: len(like) // MOST_POSTURES + 1], axis=0)
        counts = np.where(legs & (kind == Gait.STAND), STANCE, 1)
        oddness[rows] = (counts * quat.length(own - usual)).max(axis=1)
    return oddness


def _with_mirror_image(frames: Frames) -> Frames:
    in_world = ("place", "sway", "velocity", "facing")
    image = {name: -getattr(frames, name).conj() for name in in_world}
    twins = np.arange(frames.feet.shape[1]) ^ 1
    image |= {"feet": frames.feet[:, twins].conj(), "contacts": frames.contacts[:, twins]}
    return stacked([frames, replace(frames, **image)])
