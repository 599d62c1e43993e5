"""Restores the travel of a clip made on the spot, and repeats any loop to allow blends."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_local, to_world
from .library_model import Clip, Library
from .sampling import concatenate
from .treadmill import ON_THE_SPOT, SLOWEST, find_treadmill

# Lengths are in hip heights.
SEAM = 0.004  # between the first pose and the last, in a loop: no capture comes so close
ROUGH_SEAM = 0.25  # of a frame's largest step, in a loop on the spot that was closed by eye
SEAM_JOLT, KEY_JOLT = 1.1, 1.5  # times the largest within the clip
# How far the feet may seem to go in a clip that is meant to stay on the spot.
SLIP, LUNGE = 1.5, 4.0  # the second if it ends as it began, as an attack does
IDLING = 0.12  # the most that any joint strays, in a standing loop that is no gesture
LOOP_SECONDS = 4.0  # a loop is repeated to last this long, so that blends fit in it
CYCLE_SECONDS = 2.0  # the slowest stride
FEWEST_LAPS = 2


def all_looped(library: Library, clips: Sequence[Clip]) -> tuple[Clip, ...]:
    """`looped` for each clip, skipping those that a few frames show to travel and be no loop."""
    looks = []
    for clip in clips:
        last = len(clip.poses) - 1
        looks.append(clip.poses[np.clip([0, 1, last // 2, last - 1, last], 0, last)])
    heads = to_world(library.skeleton.parents, concatenate(looks)).heads
    shapes = _shapes(library, heads).reshape(len(clips), len(looks[0]), -1)
    # From the last frame to the first, and on from each to the next.
    seams, opening, *_, closing = np.abs(shapes - np.roll(shapes, 1, axis=1)).max(axis=2).T
    hips = heads[:, library.body.hips, :2].reshape(len(clips), -1, 2)
    likely = np.ptp(hips, axis=1).max(axis=1) < ON_THE_SPOT * library.body.hip_height
    likely |= seams < 2 * (SEAM + np.maximum(opening, closing))
    return tuple(looped(library, c) if may else c for c, may in zip(clips, likely, strict=True))


def looped(library: Library, clip: Clip) -> Clip:
    """The clip with its travel recovered and its laps laid out, where it needs either."""
    body, parents, count = library.body, library.skeleton.parents, len(clip.poses)
    if count < 4:
        return clip
    world = to_world(parents, clip.poses)
    world = WorldPoses(world.rotations, world.heads.astype(float))
    treadmill = find_treadmill(library, world, clip.fps)
    drift = treadmill.belt if treadmill else 0j
    period = _period(_shapes(library, world.heads), bool(drift), body.four_legged)
    if treadmill and not (drift and period):
        least = LUNGE if period == count - 1 else 0 if treadmill.pinned else SLIP
        if treadmill.reach > least:
            world.heads[:, body.travels] += treadmill.shifts[:, None]
            return replace(clip, poses=single_precision(to_local(parents, world)))
        drift = 0j
    world.heads[:, body.travels] += at_height(drift * np.arange(count) / clip.fps)[:, None]
    hips = from_above(world.heads[:, body.hips])
    strays = np.ptp(world.heads[:, library.weights > 0], axis=0).max() / body.hip_height
    # A lunge that ends as it began is no loop: it stands still at its seam.
    travels = np.abs(np.diff(hips))[[0, -1]].min() * clip.fps > SLOWEST * body.hip_height
    if period and (travels or (SEAM < strays < IDLING and period < count)):
        laps = max(FEWEST_LAPS, math.ceil(LOOP_SECONDS * clip.fps / period))
        lap, rows = np.divmod(np.arange(laps * period + 1), period)
        # The source's own frames stay as they are, its last one too.
        lap[:count], rows[:count] = 0, np.arange(count)
        stride = hips[-1] - hips[0] + (period == count) * np.diff(hips)[[0, -1]].mean()
        world = world[rows]
        world.heads[:, body.travels] += at_height(lap * stride)[:, None]
    elif not drift:
        return clip
    poses = single_precision(to_local(parents, world))
    return replace(clip, poses=poses, captured=count, drift=drift)


def is_cycle(clip: Clip) -> bool:
    """Whether it is a loop of one gait: one made on the spot, or one too short to hold two."""
    return bool(clip.drift) or 0 < clip.captured < min(len(clip.poses), CYCLE_SECONDS * clip.fps)


def as_captured(library: Library, clip: Clip) -> Poses:
    """Undoes `looped`."""
    if not clip.captured:
        return clip.poses
    world = to_world(library.skeleton.parents, clip.poses[: clip.captured])
    drift = at_height(clip.drift * np.arange(clip.captured) / clip.fps)
    world.heads[:, library.body.travels] -= drift[:, None]
    return single_precision(to_local(library.skeleton.parents, world))


def single_precision(poses: Poses) -> Poses:
    return Poses(np.asarray(poses.rotations, "f4"), np.asarray(poses.offsets, "f4"))


def _shapes(library: Library, heads: Floats) -> Floats:
    hips = heads[:, [library.body.hips]] * [1, 1, 0]
    return (heads - hips)[:, library.weights > 0] / library.body.hip_height


def _period(shapes: Floats, on_the_spot: bool, animal: bool) -> int:
    """Frames to a lap, or 0. A loop's last frame is its first again, or the one before that."""
    gap, step = np.abs(shapes[0] - shapes[-1]).max(), np.abs(np.diff(shapes, axis=0)).max()
    if gap < max(SEAM, on_the_spot * ROUGH_SEAM * step):
        return len(shapes) - 1
    # Then the step across the seam is like those beside it, to within the usual jolt.
    seam = np.concatenate([shapes[-2:], shapes[:2]])
    jolts, usual = (np.abs(np.diff(own, 2, axis=0)).max(axis=(0, 2)) for own in (seam, shapes))
    if on_the_spot and animal:  # no capture of one is on the spot, so any fair seam was meant
        return len(shapes) * bool(gap <= SEAM_JOLT * step)
    if on_the_spot:
        return len(shapes) * bool(jolts.max() <= SEAM_JOLT * usual.max() + SEAM / 4)
    # A capture that travels may end near its first pose by chance, so the whole body must agree.
    # No one joint need: a keyed cycle begins on a key, where some have their sharpest turn.
    whole = jolts.sum() <= SEAM_JOLT * usual.sum()
    return len(shapes) * bool(whole and jolts.max() <= KEY_JOLT * usual.max())
