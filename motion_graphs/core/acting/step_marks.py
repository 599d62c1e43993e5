"""A foot lands on a mark. The strides around it take up most of the way, and the foot the rest."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.signals import direction, ease, running_sum, slope, smooth, through
from ..base.skeleton import at_height
from ..cues import StepOn
from ..library.sampling import moved
from ..passes.context import TakeContext
from ..passes.motion import Motion
from ..passes.retarget import retarget
from ..passes.warp import IDLE_PACE, PIN_BLUR, mark_frames
from .foot_pins import FootPin, pin_feet, planted_balls

# Hip heights.
FURTHEST_ASIDE, FURTHEST = 0.7, 1.5  # from a footfall to a mark that it is moved onto
FOOT_ALONE, FOOT_AT_MOST = 0.06, 0.3  # that a foot goes wide with no help from the hips
CRAMPED = 10.0  # how much more a shift counts against a footfall, where there is no room for it
SPREAD, LEAST_SPREAD = 10.0, 2.5  # a shift is spread over this many times itself, each way
MOST_STRETCH = 0.28  # of the way to a mark that the hips must meet
TURNS_FROM, TURN_BLUR = 0.3, 0.15  # a second, below which it has no course; seconds
REMEMBERED = 3.0  # hip heights over which one step's shift carries on to the next


@dataclass(frozen=True)
class _Chosen:
    frame: int
    side: int
    shift: complex


def stride_to_steps(motion: Motion, context: TakeContext) -> Motion:
    """Before the feet are planted."""
    if not (context.cues and context.cues.steps):
        return motion
    size, fps, hips = motion.rig.body.hip_height, motion.fps, smooth(motion.hips, motion.fps / 3)
    along = running_sum(np.abs(np.diff(hips)) + IDLE_PACE / fps)
    marks = zip(mark_frames(context.walk.marks, fps), context.walk.marks, strict=True)
    fixed = [0, *(frame for frame, mark in marks if mark.place is not None)]
    fixed += [len(motion) - 1] * (context.after is not None or context.request.loop)
    room = MOST_STRETCH * np.abs(along[:, None] - along[fixed]).min(axis=1)
    # It is the character's foot that lands, and its stance may be much wider than the actor's.
    chosen = _choose(retarget(motion, context), context.cues.steps, along, room)
    knots = dict.fromkeys(fixed, 0j)
    for step in chosen:
        outward = direction(slope(hips)[step.frame]) * (-1j if step.side else 1j)
        shift = step.shift - outward * np.clip((step.shift / outward).real, 0, FOOT_ALONE * size)
        knots.setdefault(step.frame, shift * min(room[step.frame] / (abs(shift) + 1e-9), 1))
    steps = np.array([step.frame for step in chosen], int)
    spreads = np.maximum(SPREAD * np.abs([step.shift for step in chosen]), LEAST_SPREAD * size)
    for frame in np.searchsorted(along, np.r_[along[steps] - spreads, along[steps] + spreads]):
        if frame < len(along) and (np.abs(along[steps] - along[frame]) > 0.9 * spreads).all():
            knots.setdefault(int(frame), 0j)
    frames = np.array(sorted(knots))
    shifts = through(along, frames, np.array([knots[frame] for frame in frames]), PIN_BLUR * fps)
    # The body turns with its new course, or one leg would swing through the other.
    pace = slope(hips) * fps
    turns = np.angle((pace + slope(shifts) * fps) * pace.conj() + (TURNS_FROM * size) ** 2)
    turns = smooth(turns, TURN_BLUR * fps)
    turns *= ease(
        np.abs(np.arange(len(turns))[:, None] - fixed).min(axis=1) / (2 * TURN_BLUR * fps)
    )
    body = motion.rig.body
    return motion.posed(moved(body, motion, at_height(shifts), quat.about_axis(2, turns)))


def _choose(
    motion: Motion, steps: tuple[StepOn, ...], along: Floats, room: Floats
) -> list[_Chosen]:
    """A footfall for each mark that the walk passes, keeping the strides as even as can be.

    `room` is how far the hips may be moved on each frame.
    """
    size, balls = motion.rig.body.hip_height, [planted_balls(motion, side) for side in range(2)]
    passing = [int(np.abs(motion.hips - step.place).argmin()) for step in steps]
    chosen = [_Chosen(-1, 0, 0j)]
    for frame, step in sorted(zip(passing, steps, strict=True), key=lambda pair: pair[0]):
        (frames, places), last = balls[step.side], chosen[-1]
        carried = last.shift * np.exp(
            -(along[frame] - along[last.frame]).clip(0) / REMEMBERED / size
        )
        off = np.where(frames > last.frame, np.abs(step.place - places - carried), np.inf)
        passes = abs(motion.hips[frame] - step.place) < FURTHEST_ASIDE * size
        if passes and off.min(initial=np.inf) < FURTHEST * size:
            best = (off + CRAMPED * (np.abs(step.place - places) - room[frames]).clip(0)).argmin()
            chosen.append(_Chosen(int(frames[best]), step.side, step.place - places[best]))
    return chosen[1:]


def land_on_steps(motion: Motion, context: TakeContext, steps: tuple[StepOn, ...]) -> Motion:
    """After the feet are planted."""
    pins: list[dict[int, FootPin]] = [{} for _ in motion.rig.body.legs]
    for step in steps:
        frames, places = planted_balls(motion, step.side)
        off = np.abs(places - step.place)
        if off.min(initial=np.inf) < FOOT_AT_MOST * motion.rig.body.hip_height:
            frame, ankle = int(frames[off.argmin()]), motion.rig.body.legs[step.side].ankle
            height, both = (
                motion.feet[frame, step.side, 1, 2],
                np.r_[places[off.argmin()], step.place],
            )
            if context.terrain:
                height += np.nan_to_num(np.diff(context.terrain.heights(both, height))[0])
            pin = FootPin(frame, at_height(both[1], height), motion.rotations[frame, ankle], True)
            pins[step.side].setdefault(frame, pin)
    if not any(pins):
        return motion
    return pin_feet(motion, motion, [[own[frame] for frame in sorted(own)] for own in pins], [])
