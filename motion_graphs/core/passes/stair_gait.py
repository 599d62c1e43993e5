"""How a foot moves on stairs, which level capture does not show. Only the timing is the capture's.

Going down, the toes point and the ball lands first, and then the heel lowers. Going up, the heel
rises to push off, and the foot lands all but flat. A pitch is positive with the toes down.
"""

from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import direction, ease, smooth
from ..base.skeleton import at_height, from_above
from .foot_track import FlatFoot, FootTrack
from .footfalls import Footfall
from .footholds import UP, Foothold

FULL_RISER = 0.15  # hip heights, from which a step has all of the following
# For a step down, a level one and a step up:
LANDING = np.radians([22, 6, 4])  # the pitch at which the ball lands
LEAVING = np.radians([50, 42, 42])  # and the steepest, just after it leaves
HURRY = (0.85, 1.0, 1.2)  # a power of time: down, a foot goes out first, and up, it rises first
DRAW_BACK = (0.0, 0.0, 0.08)  # of a stride, early in a swing: it takes the toes round the nose
DRAW_UNTIL = 0.7  # the share of a swing by which that is made up
RISE_SECONDS, LOWER_SECONDS = 0.25, 0.18  # for a heel to come up before a swing, and down after
STEEPEST_AT, READY_AT = 0.25, 0.9  # shares of a swing, at which the pitch is as above
FLAT_AT = 0.4  # the share of a stance at which the foot is flat, however brief that is
BLEND_SECONDS = 0.05  # a blur between the capture and this gait, while the foot is flat


def on_stairs(falls: list[Footfall], rises: Floats) -> Flags:
    """(footfalls, 2) whether the swing to each begins as on stairs, and whether it ends so.

    `rises` are the risers up to each footfall, from the last.
    """
    stepped = np.r_[False, rises != 0, False]
    last, own, following = stepped[:-2], stepped[1:-1], stepped[2:]
    # A foot that joins the other on a tread is still on the stairs; one that walks off is not.
    stairs = np.stack([own | last, own | (last & following)], axis=1)
    for side in range(2):
        steps = [index for index, fall in enumerate(falls) if fall.side == side]
        stairs[steps[0]] = False
        for before, index in pairwise(steps):
            stairs[index] &= not (falls[before].in_air or falls[index].in_air)
    return stairs


def stair_share(falls: list[Footfall], stairs: Flags, count: int, fps: float) -> Floats:
    """(frames,) how far one foot has this gait: from a flat foot, through a swing, to the next."""
    frames, share, near = np.arange(count), np.zeros(count), round(2 * RISE_SECONDS * fps)
    for (last, fall), (begins, ends) in zip(pairwise(falls), stairs[1:], strict=True):
        if begins:
            start = max(_middle(last), last.last - near, 0)
            own = slice(start, max(min(_middle(fall), fall.first + near) + 1, 0))
            time = (frames[own] - last.last) / (fall.first - last.last)
            share[own] = 1 if ends else 1 - ease((time - STEEPEST_AT) / (READY_AT - STEEPEST_AT))
    return smooth(share, BLEND_SECONDS * fps)


def stair_track(
    laid: FootTrack,
    falls: list[Footfall],
    holds: list[Foothold],
    flats: list[FlatFoot],
    rises: Floats,
    jointed: bool,
    size: float,
    fps: float,
) -> FootTrack:
    """One foot in this gait throughout. `laid` is its captured track, from hold to hold.

    `rises` are the risers up to each hold from the other foot's.
    The foot is `jointed` if its toes can bend.
    """
    balls, feet, toes = (np.empty_like(own) for own in (laid.balls, laid.feet, laid.toes))
    places = [hold.carry(flat.ball) for hold, flat in zip(holds, flats, strict=True)]
    tilts = np.array([hold.tilt for hold in holds])
    flat_feet = quat.multiply(tilts, np.array([flat.foot for flat in flats]))
    flat_toes = quat.multiply(tilts, np.array([flat.toe for flat in flats]))
    riser = FULL_RISER * size
    balls[:], feet[:], toes[:] = places[0], flat_feet[0], flat_toes[0]
    for index, (last, fall) in enumerate(pairwise(falls)):
        own = slice(max(_middle(last), 0), max(_middle(fall), 0) if fall is not falls[-1] else None)
        frames = np.arange(len(balls))[own]
        time = np.clip((frames - last.last) / (fall.first - last.last), 0, 1)
        start, way = places[index], places[index + 1] - places[index]
        landing = float(np.interp(rises[index + 1] / riser, (-1, 0, 1), LANDING))
        leaving, hurry, back = (
            float(np.interp(way[2] / riser, (-1, 0, 1), row)) for row in (LEAVING, HURRY, DRAW_BACK)
        )
        pitch = _pitches(frames, last, fall, leaving, landing, fps)
        # The capture's own swerve is kept: it goes round the other leg, and round a bend.
        left = 1j * direction(from_above(way))
        aside = (from_above(laid.balls) / left).real
        aside = (
            np.interp(time, (0, 1), aside.take([last.last, fall.first], mode="clip")) - aside[own]
        )
        swerve = -left * aside * np.sin(np.pi * time)
        drawn = back * np.sin(np.pi * np.minimum(time / DRAW_UNTIL, 1)) ** 2
        progress = _progress(time, hurry) - drawn
        along = from_above(start) + from_above(way) * progress + swerve
        balls[own] = at_height(along, start[2] + way[2] * _progress(time, 1 / hurry))

        turned = ease(time)
        ahead = flats[index].ahead + np.outer(turned, flats[index + 1].ahead - flats[index].ahead)
        axes = quat.normalize(quat.cross(UP, ahead))
        # Toes lie flat on a tread, and straighten in the air.
        toe_pitch = pitch * np.sin(np.pi * time) ** 2 if jointed else pitch
        for turns, flat, angles in ((feet, flat_feet, pitch), (toes, flat_toes, toe_pitch)):
            level = quat.mix(flat[index], flat[index + 1], turned)
            turns[own] = quat.multiply(quat.from_rotation_vector(axes * angles[:, None]), level)
        if not jointed:  # it stands on its tip
            balls[own, 2] += (flats[index].fore @ flats[index].ahead).max() * np.sin(pitch)
    return FootTrack(balls, feet, toes)


def _middle(fall: Footfall) -> int:
    """The frame of a stance by which the heel is down, and after which it may rise."""
    return fall.first + round(FLAT_AT * (fall.last - fall.first))


def _progress(time: Floats, hurry: float) -> Floats:
    """From 0 to 1, level at both ends: late if `hurry` is over 1, and early if it is under."""
    return ease(time**hurry) if hurry > 1 else 1 - ease((1 - time) ** (1 / hurry))


def _pitches(
    frames: Floats, last: Footfall, fall: Footfall, leaving: float, landing: float, fps: float
) -> Floats:
    swing = fall.first - last.last
    keys = (
        max(last.last - RISE_SECONDS * fps, _middle(last)),
        last.last + STEEPEST_AT * swing,
        last.last + READY_AT * swing,
        min(fall.first + LOWER_SECONDS * fps, _middle(fall)),
    )
    changes = leaving, landing - leaving, -landing
    eased = [ease((frames - begin) / (end - begin)) for begin, end in pairwise(keys)]
    return np.array(changes) @ np.array(eased)
