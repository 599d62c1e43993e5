"""Levels a capture whose world is tilted, as a camera's is. Lengths are in leg lengths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints, Quats
from ..base.notices import Notice
from ..base.skeleton import Poses, to_world
from ..base.wording import listed
from .capture import Capture
from .foot_shape import UP
from .survey import lineage, spread

# The least tilt that counts. Footprints show it well, but a studio's floor may be out by this much.
# Across a straight track only the body's lean shows it, and people lean.
LEAST_TILT, LEAST_LEAN = np.radians([3.5, 6.0])
LOOK_SECONDS = 1 / 15  # over which a foot must keep still, however its capture trembles
MOST_LOOKS = 300
CREEP, CREEP_PER_PACE = 0.35, 0.15  # a second, for a planted foot
WALKING = 0.3  # a second: slower hips may be sitting, far behind their feet
FEWEST_PLANTED = 4  # looks
NARROW = 0.25  # footprints that spread less than this show little of the slope that way
SHORTEST_WAY = 1.5  # someone who goes less far shows no floor
UNEVEN = 0.06  # of the footprints from their plane: more is a stair or a seat
LEANING = np.radians(10)  # of the body from square to that plane: more is a slope that it climbs
GRAVITY = 11.5  # a second squared, for an adult
CLIPS_NAMED = 3

Leg = tuple[int, int, int]  # the thigh, the ankle, and the toe or the ankle again


@dataclass(frozen=True, eq=False)
class _Ups:
    body: Floats  # from the planted feet to the hips
    floor: Floats | None = None  # where the clip shows one


def untilted(
    captures: Sequence[Capture], legs: Sequence[Leg], length: float, upright: Quats = quat.IDENTITY
) -> tuple[list[Capture], tuple[Notice, ...]]:
    """The captures with level floors. `upright` turns their axes to have Z up, roughly."""
    found = [_find_ups(capture, np.array(legs), length, upright) for capture in captures]
    floors = [own.floor for own in found if own.floor is not None]
    usual = quat.normalize(np.median(floors, axis=0)) if floors else UP
    results, tilted = list(captures), []
    for index, (capture, own) in enumerate(zip(captures, found, strict=True)):
        # A clip that shows no floor has that of the others, if it stands as they do.
        alike = own.body @ usual > max(own.body[2], np.cos(LEANING))
        normal = own.floor if own.floor is not None else usual if alike else UP
        if (angle := np.arccos(min(normal[2], 1))) > LEAST_TILT:
            turn = quat.between(*quat.rotate(quat.inverse(upright), np.array([normal, UP])))
            results[index] = _turned(capture, turn)
            tilted.append(f"{capture.name} ({np.degrees(angle):.0f}°)")
    text = f"The floor was tilted in {listed(tilted, CLIPS_NAMED)}, and has been levelled"
    return results, (Notice("tilted_floor", text),) if tilted else ()


def _turned(capture: Capture, turn: Quats) -> Capture:
    roots = capture.skeleton.parents < 0
    rotations, offsets = capture.poses.rotations.copy(), capture.poses.offsets.copy()
    rotations[:, roots] = quat.multiply(turn, rotations[:, roots])
    offsets[:, roots] = quat.rotate(turn, offsets[:, roots])
    return replace(capture, poses=Poses(rotations, offsets))


def _find_ups(capture: Capture, legs: Ints, length: float, upright: Quats) -> _Ups:
    step = max(1, round(LOOK_SECONDS * capture.fps))
    if len(capture.poses) < step + FEWEST_PLANTED:
        return _Ups(UP)
    looks, seconds = spread(len(capture.poses) - step, MOST_LOOKS), step / capture.fps
    heads = quat.rotate(upright, _heads(capture, legs, np.r_[looks, looks + step])) / length
    now, moves = heads[: len(looks)], (heads[len(looks) :] - heads[: len(looks)]) / seconds
    hips, velocity = now[:, :, 0].mean(axis=1), moves[:, :, 0].mean(axis=1)
    pace = quat.length(velocity)[:, None, None]
    planted = quat.length(moves[:, :, 1:]) < CREEP + CREEP_PER_PACE * pace
    travels = quat.length(np.ptp(hips, axis=0)) > SHORTEST_WAY
    look, leg, kind = (planted & (pace > WALKING) if travels else planted).nonzero()
    if len(np.unique(look)) < FEWEST_PLANTED:
        return _Ups(UP)
    prints = now[look, leg, kind + 1]
    # Over its feet, a body leans only by its acceleration.
    gained = np.polyfit(looks / capture.fps, velocity, 1)[0]
    body = quat.normalize(quat.normalize((hips[look] - prints).mean(axis=0)) - gained / GRAVITY)
    for own in np.unique(kind):  # an ankle stands higher than a toe
        prints[kind == own] -= prints[kind == own].mean(axis=0)
    wide = quat.length(prints).mean() > SHORTEST_WAY / 4  # as they are along such a way
    return _Ups(body, _floor_normal(prints, body) if travels and wide else None)


def _floor_normal(prints: Floats, body: Floats) -> Floats | None:
    """That of the plane of centred footprints, if the body stands on one. UP if it may be level."""
    # The slope as the body sees it, by least squares: 0 whichever way the prints do not spread.
    square = quat.between(body, UP)
    prints = quat.rotate(square, prints)
    ground, heights = prints[:, :2], prints[:, 2]
    doubt = np.linalg.inv(ground.T @ ground / len(prints) / NARROW**2 + np.eye(2))
    slope = doubt @ ground.T @ heights / len(prints) / NARROW**2
    climbs = np.arctan(np.hypot(*slope)) > max(LEANING, np.arccos(body[2]))
    if climbs or np.std(heights - ground @ slope) > UNEVEN:
        return None
    normal = quat.rotate(quat.inverse(square), quat.normalize(np.r_[-slope, 1]))
    lean = LEAST_LEAN**2 * (1 + 1 / ground.var(axis=0).sum())  # a few steps say less than many
    least = LEAST_TILT**2 * np.eye(2) + (lean - LEAST_TILT**2) * doubt
    return normal if normal[:2] @ np.linalg.solve(least, normal[:2]) > 1 else UP


def _heads(capture: Capture, joints: Ints, frames: Ints) -> Floats:
    """(frames, *joints.shape, 3), posing no other joint than these need."""
    parents = capture.skeleton.parents
    needed = np.unique([above for joint in joints.flat for above in lineage(parents, joint)])
    above = np.where(parents[needed] < 0, -1, np.searchsorted(needed, parents[needed]))
    rows, poses = np.ix_(frames, needed), capture.poses
    world = to_world(above, Poses(poses.rotations[rows], poses.offsets[rows]))
    return world.heads[:, np.searchsorted(needed, joints)]
