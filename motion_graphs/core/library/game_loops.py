"""Game loops: restores the travel of one made on the spot, and repeats any to allow blends."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_local, to_world
from .library_model import Body, Clip, Library
from .sampling import concatenate, foot_points

# Lengths are in hip heights.
ON_THE_SPOT = 0.3  # the most that the hips wander, in a clip without travel
ON_THE_FEET = 0.35  # from the feet up to the hips: less is swimming, rolling or sitting
BEARING = 0.02  # over a foot's lowest, for it to be on the ground
SLOWEST = 0.25  # a second: planted feet that move more slowly are only shuffling
MOSTLY = 0.7  # of each foot's frames on the ground must go along with the treadmill
RUNNING = 1.5  # a second: any slower, and each foot is on the ground for much of the time
WALKING_SHARE = 0.35  # of the time
SEAM = 0.004  # between the first pose and the last, in a loop: no capture comes so close
ROUGH_SEAM = 0.25  # of a frame's largest step, in a loop on the spot that was closed by eye
IDLING = 0.12  # the most that any joint strays, in a standing loop that is no gesture
LOOP_SECONDS = 4.0  # a loop is repeated to last this long, so that blends fit in it
FEWEST_LAPS = 2
LOOKS = 5  # frames


def all_looped(library: Library, clips: Sequence[Clip]) -> tuple[Clip, ...]:
    """`looped` for each clip, skipping those that a few frames show to be no loop."""
    looks = [clip.poses[np.linspace(0, len(clip.poses) - 1, LOOKS).astype(int)] for clip in clips]
    heads = to_world(library.skeleton.parents, concatenate(looks)).heads
    shapes = _shapes(library, heads)
    seams = np.abs(shapes[::LOOKS] - shapes[LOOKS - 1 :: LOOKS]).max(axis=(1, 2))
    wanders = np.ptp(heads[:, library.body.hips, :2].reshape(-1, LOOKS, 2), axis=1).max(axis=1)
    likely = (wanders < ON_THE_SPOT * library.body.hip_height) | (seams < 2 * SEAM)
    return tuple(looped(library, c) if may else c for c, may in zip(clips, likely, strict=True))


def looped(library: Library, clip: Clip) -> Clip:
    """The clip with its travel recovered and its laps laid out, where it needs either."""
    body, parents, count = library.body, library.skeleton.parents, len(clip.poses)
    if count < 4:
        return clip
    world = to_world(parents, clip.poses)
    world = WorldPoses(world.rotations, world.heads.astype(float))
    drift = _treadmill_velocity(body, world, clip.fps)
    period = _period(_shapes(library, world.heads), bool(drift))
    world.heads[:, body.travels] += at_height(drift * np.arange(count) / clip.fps)[:, None]
    hips = from_above(world.heads[:, body.hips])
    strays = np.ptp(world.heads[:, library.weights > 0], axis=0).max() / body.hip_height
    # A lunge that ends as it began is no loop: it stands still at its seam.
    travels = np.abs(np.diff(hips))[[0, -1]].min() * clip.fps > SLOWEST * body.hip_height
    if period and (travels or SEAM < strays < IDLING):
        laps = max(FEWEST_LAPS, math.ceil(LOOP_SECONDS * clip.fps / period))
        lap, rows = np.divmod(np.arange(laps * period + 1), period)
        # The source's own frames stay as they are, its last one too.
        lap[:count], rows[:count] = 0, np.arange(count)
        stride = drift * period / clip.fps if period == count else hips[-1] - hips[0]
        world = world[rows]
        world.heads[:, body.travels] += at_height(lap * stride)[:, None]
    elif not drift:
        return clip
    poses = single_precision(to_local(parents, world))
    return replace(clip, poses=poses, captured=count, drift=drift)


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


def _period(shapes: Floats, on_the_spot: bool) -> int:
    """Frames to a lap, or 0. A loop's last frame is its first again, or the one before that."""
    gap, step = np.abs(shapes[0] - shapes[-1]).max(), np.abs(np.diff(shapes, axis=0)).max()
    if gap < max(SEAM, on_the_spot * ROUGH_SEAM * step):
        return len(shapes) - 1
    # Then the step across the seam is like those beside it, to within the usual jolt.
    jolt = np.abs(np.diff(np.concatenate([shapes[-2:], shapes[:2]]), 2, axis=0)).max()
    usual = np.abs(np.diff(shapes, 2, axis=0)).max()
    return len(shapes) if on_the_spot and jolt <= 1.1 * usual else 0


def _treadmill_velocity(body: Body, world: WorldPoses, fps: float) -> complex:
    """How the body would travel if its planted feet stayed put; 0 unless it is on a treadmill."""
    hips, points, size = world.heads[:, body.hips], foot_points(body, world), body.hip_height
    rise = hips[:, 2] - points[..., 2].min(axis=(1, 2))
    if np.ptp(hips[:, :2], axis=0).max() > ON_THE_SPOT * size or rise.min() < ON_THE_FEET * size:
        return 0j
    balls = points[:, :, 1]
    velocities = -np.diff(from_above(balls), axis=0) * fps
    heights = np.maximum(balls[1:, :, 2], balls[:-1, :, 2])
    down = heights < np.percentile(heights, 5, axis=0) + BEARING * size
    belt = complex(np.median(velocities[down].real), np.median(velocities[down].imag))
    along = down & (np.abs(velocities - belt) < abs(belt))
    steps = abs(belt) > RUNNING * size or down.mean(axis=0).min() > WALKING_SHARE
    if abs(belt) > SLOWEST * size and steps and (along.sum(0) >= MOSTLY * down.sum(0)).all():
        return belt
    return 0j
