"""The pass that fits a sit to its seat: the hips onto it, and the legs clear of its edge.

It follows the ground, as a seat's height is the world's. Lengths are in leg lengths.
"""

from dataclasses import replace

import numpy as np

from ..acts.find_sits import OVER_THE_SEAT, hip_joints, leg_of
from ..base import quat
from ..base.arrays import Floats, Ground, Ints
from ..base.signals import ease, running_sum, smooth
from ..base.skeleton import at_height, from_above, joined
from ..library.library_model import Body
from ..library.retarget.body_parts import Parts
from ..library.retarget.mapping import find_parts
from ..library.sampling import facing, moved
from ..request import Seat
from ..search.walk import Sitting
from .context import TakeContext
from .lap_hands import follow_thighs
from .motion import Motion
from .plant import freedom
from .seat_legs import AIRBORNE, BLUR, SeatedLeg, step_round

MOST_LIFT = 0.32  # by which the hips may be raised or lowered; any more is no longer that sit
MARGIN = 0.6  # seconds before the way down and after the way up, for the fit to fade in
UNDERFOOT = 0.1  # metres from a seat's edge to where the floor before it is sounded
STEPPING = 4.0  # seconds before and after a sit, in which the feet may come near the seat
PLACE_BLUR, TURN_BLUR = 0.15, 0.5  # seconds


def sit(motion: Motion, context: TakeContext) -> Motion:
    for sitting in context.walk.sittings:
        seat = sitting.seat
        if not sitting.name and motion.level:
            # The search saw the pose that the take begins from as if on a level floor.
            floor = float(motion.level.at_points[0])
            seat = replace(seat, height=seat.rise + floor, floor=floor)
        frames, every = frames_of(sitting, context, motion), np.arange(len(motion))
        apart = np.abs(every - every.clip(frames[0], frames[3])) / motion.fps
        stepping = (apart > 0) & (apart < STEPPING) & (every >= motion.held[0] * motion.fps / 2)
        stepping &= every < len(motion) - motion.held[1] - (motion.held[1] > 0) * motion.fps / 2
        leg, rig = leg_of(motion.rig.body, motion.heads[0]), motion.rig
        parts = (
            context.character.target.parts
            if context.character
            else find_parts(rig.skeleton, rig.body)
        )
        motion = _fitted(step_round(motion, seat, leg, stepping), seat, frames, parts)
    return motion


def frames_of(sitting: Sitting, context: TakeContext, motion: Motion) -> Ints:
    """The frames of the motion that show a sitting's four ticks."""
    frames = np.searchsorted(context.ticks, np.array(sitting.ticks) - 1e-3)
    opens = motion.lap.start if motion.lap else context.request.delay
    return opens + frames.clip(max=len(context.ticks) - 1)


def footing(motion: Motion, context: TakeContext) -> Ground:
    """The hips' track, kept before each seat: that may be a ledge of the ground itself."""
    hips, margin = motion.hips, round(MARGIN * motion.fps)
    for sitting in context.walk.sittings:
        seat, (down, _, last, up) = sitting.seat, frames_of(sitting, context, motion)
        frames = slice(max(down - margin, 0), up + margin + motion.held[1] * (last == up))
        ahead = ((hips[frames] - seat.place) / seat.facing).real
        hips[frames] += seat.facing * np.maximum(seat.front + UNDERFOOT - ahead, 0)
    return hips


def pelvis(body: Body, heads: Floats) -> Floats:
    """What sits on a seat: as high as the hip joints, and halfway from them to the hips' bone."""
    joints = hip_joints(body, heads)
    return at_height(from_above(joints + heads[..., body.hips, :]) / 2, joints[..., 2])


def _fitted(motion: Motion, seat: Seat, frames: Ints, parts: Parts) -> Motion:
    body, fps, margin = motion.rig.body, motion.fps, round(MARGIN * motion.fps)
    stays = frames[3] <= frames[2] and frames[2] >= len(motion) - max(motion.held[1], 1)
    start = max(int(frames[0]) - margin, 0)
    stop = len(motion) if stays else min(int(frames[3]) + margin + 1, len(motion))
    own, (down, first, last, up) = motion[start:stop], frames - start
    leg, hips = leg_of(body, own.heads[0]), pelvis(body, own.heads)

    # The rig's own animation, at either end, stays as it was keyed.
    count, frame = len(motion) - max(motion.held[1] - 1, 0), np.arange(start, stop)
    opening, closing = (
        freedom(count, ends, MARGIN * fps)[frame.clip(max=count - 1)]
        for ends in ((motion.held[0] > 0, False), (False, motion.held[1] > 0))
    )
    free, share = opening * closing, closing * _share(hips, (down, first, last, up), fps)

    seated = np.arange(len(own)).clip(first, last)
    goal = at_height(np.array(seat.place), seat.height + OVER_THE_SEAT * leg)
    shifts = goal - smooth(hips[seated], PLACE_BLUR * fps, keep_slope=True)
    shifts -= (1 - opening)[:, None] * shifts[0]
    shifts[:, 2] = shifts[:, 2].clip(-MOST_LIFT * leg, MOST_LIFT * leg)
    yaw = np.angle(seat.facing / smooth(facing(body, own.heads)[seated], TURN_BLUR * fps))
    world = moved(body, own, shifts * share[:, None], quat.about_axis(2, yaw * share * opening))

    stances, carried = motion.stances.copy(), world[np.arange(len(world))]
    grounds = seat.floor + motion.floor[:, 0]
    heights = own.heads[:, [limb.ankle for limb in body.legs], 2] - grounds
    heights = np.minimum(
        heights, motion.feet[start:stop, :, 1, 2] - seat.floor - motion.floor[:, 1]
    )
    airborne = ease(heights / (AIRBORNE * leg) - 0.5)
    # From a high stool the feet were on a rung, which this seat may not have: they hang instead.
    perched = airborne[first : last + 1].min(axis=1).mean() > 0.5
    near = free * smooth(
        1.0 * (np.arange(len(own)).clip(down, up) == np.arange(len(own))), margin / 4
    )
    for side, limb in enumerate(body.legs):
        loose = smooth(airborne[:, side], BLUR * fps / 2)
        seated_leg = SeatedLeg(motion.rig, own, fps, limb, seat, leg, grounds[side], loose)
        lifted = seated_leg.fit(world, near, share * opening * perched)
        stances[start : stop - 1, side, 0] &= ~(lifted[1:, 0] | lifted[:-1, 0])
        stances[start : stop - 1, side, 1] &= ~(lifted[1:, 1] | lifted[:-1, 1])
    follow_thighs(motion.rig, parts, carried, world, fps)
    return replace(motion.posed(joined(motion[:start], world, motion[stop:])), stances=stances)


def _share(hips: Floats, frames: tuple[int, int, int, int], fps: float) -> Floats:
    """From 0, standing, to 1 on the seat, in step with the hips' own way there."""
    down, first, last, up = frames
    lead, along = round(MARGIN * fps / 3), running_sum(quat.length(np.diff(hips, axis=0)))
    keys = along[np.clip([down - lead, first, last, up + lead], 0, len(hips) - 1)]
    sinking = (along - keys[0]) / max(keys[1] - keys[0], 1e-6) if first else 1.0
    rising = (keys[3] - along) / max(keys[3] - keys[2], 1e-6) if up > last else 1.0
    return smooth(np.minimum(sinking, rising).clip(0, 1) * np.ones(len(hips)), BLUR * fps)
