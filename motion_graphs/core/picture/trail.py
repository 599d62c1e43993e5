"""What a take leaves on the ground."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.signals import direction, smooth
from ..base.skeleton import at_height, from_above
from ..library.sampling import facing
from ..pipeline import Take
from ..report import Report

SETTLING = 0.1  # seconds from a heel's strike until the foot is flat
FOOT = 0.14  # hip heights from under the ankle to the ball
PAW = 0.6  # of that
FLOOR_BLUR = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class Trail:
    """Points in the space of the character's object, so that they go where it goes."""

    track: Floats  # (frames, 3) on the floor, under the hips
    prints: Floats  # (footfalls, 3, 3) under the ankle, under the ball, and as far to the side
    print_frames: Ints
    asked: Floats  # (arrivals, 3) where each was meant to be
    floor_axes: Floats  # (2, 3) level and square to each other, as long as from ankle to ball
    fps: float


def trail_of(take: Take, to_object: Callable[[Floats], Floats]) -> Trail:
    motion, report, request = take.motion, take.report, take.context.request
    feet, last, hips = motion.feet, len(motion) - 1, motion.hips
    frames = np.array([frame for side in report.all_footfalls for frame in side], int)
    sides = np.repeat(range(feet.shape[1]), [len(side) for side in report.all_footfalls])
    order = np.argsort(frames)
    frames, sides = np.minimum(frames[order], last), sides[order]
    flat = feet[np.minimum(frames + round(SETTLING * request.fps), last), sides]

    # The floor is where the feet come down, which need not be level.
    soles = flat[..., 2].min(axis=1) if len(frames) else feet[:1, ..., 2].min(axis=(1, 2))
    floor = np.interp(np.arange(last + 1), frames if len(frames) else [0], soles)
    floor = smooth(floor, FLOOR_BLUR * request.fps)
    ankles, balls = from_above(flat).T
    foot = FOOT * motion.rig.body.hip_height
    ahead = foot * direction(balls - ankles)
    if motion.rig.body.four_legged:
        ahead = PAW * foot * facing(motion.rig.body, motion.heads[frames])
    prints = np.stack([balls - ahead, balls, balls - ahead * (1 + 1j)], axis=1)

    at = np.minimum([arrival.take_frame for arrival in report.arrivals], last).astype(int)
    asked = hips[at]
    for row, arrival in enumerate(report.arrivals):
        places = [mark.place for mark in request.waypoints if mark.name == arrival.name]
        if not places and request.path is not None:
            places = [request.path[-1]]
        asked[row] = min(places, key=lambda place: abs(place - hips[at[row]]), default=asked[row])
    return Trail(
        to_object(at_height(hips, floor)).astype("f4"),
        to_object(at_height(prints, np.repeat(floor[frames, None], 3, axis=1))).astype("f4"),
        frames,
        to_object(at_height(asked, floor[at])).astype("f4"),
        (to_object(foot * np.eye(3)[:2]) - to_object(np.zeros(3))).astype("f4"),
        request.fps,
    )


def spliced_trail(
    before: tuple[Trail, Report], part: tuple[Trail, Report], whole: Report, first: int, last: int
) -> Trail:
    """The trail before, with the part's in place of its frames from first to last."""
    old, new = before[0], part[0]
    asked = {
        (arrival.name, arrival.take_frame + since): place
        for trail, report, since in ((old, before[1], 0), (new, part[1], first))
        for arrival, place in zip(report.arrivals, trail.asked, strict=False)
    }
    places = [asked[arrival.name, arrival.take_frame] for arrival in whole.arrivals]
    kept = (old.print_frames <= first) | (old.print_frames > last)
    added = new.print_frames <= last - first
    frames = np.r_[old.print_frames[kept], first + new.print_frames[added]]
    return replace(
        new,
        track=np.r_[old.track[:first], new.track[: last - first + 1], old.track[last + 1 :]],
        prints=np.r_[old.prints[kept], new.prints[added]][frames.argsort()],
        print_frames=np.sort(frames),
        asked=np.array(places, "f4").reshape(-1, 3),
    )
