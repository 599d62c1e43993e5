"""Sample a library at the graph's rate, and measure every frame."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from .. import quat
from ..arrays import Floats, Ground, Ints
from ..library.model import Clip, Library
from ..library.sampling import facing, foot_points, play
from ..signals import slope, smooth
from ..skeleton import WorldPoses, at_height, from_above, to_world
from .contacts import find_contacts, find_slow, floor_heights, foot_speeds, ground_heights
from .gaits import STEP, find_still, measure_gaits
from .glitches import find_clean, jolts
from .model import RATE, UNUSUAL, Frames, Gait, Tracks

POSTURE_SECONDS = 0.4  # a blur this wide leaves how the limbs are held, without their swing


@dataclass(frozen=True, eq=False)
class Analysis:
    tracks: Tracks
    frames: Frames
    floor: Floats
    points: Floats  # (frames, joints that weigh, 3)
    weights: Floats  # of those joints
    hip_height: float


def trimmed_seconds(clip: Clip) -> Floats:
    """The moments of a clip that become the graph's frames."""
    last = len(clip.poses) - 1 if clip.last < 0 else min(clip.last, len(clip.poses) - 1)
    count = max(0, int((last - clip.first) / clip.fps * RATE + 1e-6)) + 1
    return clip.first / clip.fps + np.arange(count) / RATE


def analyse(library: Library, mirror: bool, progress: Callable[[float], None]) -> Analysis:
    body = library.body
    clips = [clip for clip in library.clips if clip.enabled]
    worlds = []
    for done, clip in enumerate(clips):
        progress(done / len(clips))
        world = to_world(library.skeleton.parents, play(clip, trimmed_seconds(clip)))
        worlds.append(WorldPoses(world.rotations.astype("f4"), world.heads.astype("f4")))
    frames, floor = _measure(library, worlds)

    weights = library.weights * body.travels
    heads = np.concatenate([world.heads for world in worlds])
    keys = np.array([clip.key for clip in clips])
    starts = np.array([clip.first / clip.fps for clip in clips])
    counts = np.array([len(world) for world in worlds])
    heads[..., 2] -= frames.ground[:, None]
    if mirror:
        # With twins weighing the same, two mirror images are as alike as their originals.
        weights = (weights + weights[body.twins]) / 2
        heads = np.concatenate([heads, heads[:, body.twins] * np.array([-1, 1, 1], "f4")])
        frames = _with_mirror_image(frames)
        keys, starts, counts = np.tile(keys, 2), np.tile(starts, 2), np.tile(counts, 2)
    tracks = Tracks(keys, np.arange(len(keys)) >= len(clips), starts, np.r_[0, np.cumsum(counts)])
    weighs = weights > 0
    return Analysis(tracks, frames, floor, heads[:, weighs], weights[weighs], body.hip_height)


def _measure(library: Library, worlds: list[WorldPoses]) -> tuple[Frames, Floats]:
    body, size = library.body, library.body.hip_height
    heads = np.concatenate([world.heads for world in worlds])
    cuts = np.cumsum([len(world) for world in worlds])[:-1]

    def by_clip(measure: Callable[..., Floats], *arrays: Floats) -> Floats:
        parts = zip(*(np.split(array, cuts) for array in arrays), strict=True)
        return np.concatenate([measure(*part) for part in parts])

    place, faces = from_above(heads[:, body.hips]), facing(body, heads)
    line = by_clip(lambda hips: smooth(hips, STEP * 0.8, keep_slope=True), place)
    velocity = by_clip(slope, line) * RATE
    points = np.concatenate([foot_points(body, world) for world in worlds])
    feet = (from_above(points[:, :, 0]) - place[:, None]) * faces.conj()[:, None]
    speeds = by_clip(lambda clip: foot_speeds(clip, RATE), points)
    slow = find_slow(speeds, np.abs(velocity), size)
    clearance = points[..., 2] - floor_heights(points, speeds, size)
    ground = by_clip(lambda low, flags: ground_heights(low, flags, RATE, size), clearance, slow)
    heads[..., 2] -= ground[:, None]
    points[..., 2] -= ground[:, None, None]
    floor = floor_heights(points, speeds, size)
    contacts = find_contacts(points[..., 2] - floor, slow, size)

    main = heads[:, body.travels & ((library.weights > 0) | (library.weights.max() <= 0))]
    crown = np.median(main[..., 2], axis=0).argmax()
    top = main[:, crown, 2] / np.percentile(main[:, crown, 2], 75)
    hips = heads[:, body.hips, 2] / size
    gaits = by_clip(measure_gaits, velocity / size, faces, feet / size, hips, top)
    posture = by_clip(lambda clip: smooth(clip, POSTURE_SECONDS * RATE), _held(main, place, faces))
    frames = Frames(
        place=place.astype("c8"),
        sway=(place - line).astype("c8"),
        velocity=velocity.astype("c8"),
        facing=faces.astype("c8"),
        feet=feet.astype("c8"),
        ground=ground.astype("f4"),
        contacts=contacts,
        gaits=gaits,
        still=by_clip(find_still, place / size, gaits, contacts),
        clean=find_clean(by_clip(jolts, main / size), np.abs(velocity) / size),
        oddness=_oddness(posture, gaits),
    )
    return frames, floor


def _held(heads: Floats, place: Ground, faces: Ground) -> Floats:
    """The joints as seen from the hips."""
    return at_height((from_above(heads) - place[:, None]) * faces.conj()[:, None], heads[..., 2])


def _oddness(posture: Floats, gaits: Ints) -> Floats:
    """How far the joint furthest from its usual place is: high with a box in hand, or a wave."""
    oddness = np.zeros(len(posture), "f4")
    kinds = gaits & ~np.uint8(Gait.TURN)
    for kind in np.unique(kinds[kinds & UNUSUAL == 0]):
        rows = kinds == kind
        oddness[rows] = quat.length(posture[rows] - np.median(posture[rows], axis=0)).max(axis=1)
    return oddness


def _with_mirror_image(frames: Frames) -> Frames:
    image = {
        name: -getattr(frames, name).conj() for name in ("place", "sway", "velocity", "facing")
    }
    image |= {"feet": frames.feet[:, ::-1].conj(), "contacts": frames.contacts[:, ::-1]}
    both = {field.name: getattr(frames, field.name) for field in fields(frames)}
    return Frames(**{k: np.concatenate([own, image.get(k, own)]) for k, own in both.items()})
