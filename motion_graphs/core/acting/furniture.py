"""Finds where a reach takes the body or the arm through the set, which it does not steer round."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.notices import UNMET, Notice
from ..base.skeleton import at_height, from_above
from ..cues import Cues, Prop
from ..passes.motion import Motion
from .actor import Actor
from .timing_words import longest_run
from .touches import Touch

# Hip heights: the head's drop, and from its joint or the chest's to the skin.
STOOPS, THICK = 0.2, 0.06
RESTS_ON = (
    0.04  # hip heights: an arm that is no deeper in a table only follows a palm that is on it
)


def furniture_notices(motion: Motion, cues: Cues, actor: Actor, touch: Touch) -> Iterator[Notice]:
    cue, frames = touch.cue, np.arange(len(motion))[touch.easing(len(motion))[0]]
    if (inside := _bends_through(motion, cues, actor, cue.target, frames)).any():
        text = (
            f"{cue.name}, bends through the furniture on"
            f" {longest_run(cues.origin + frames, inside)}: stand further back or to its side, or"
            " move the object out"
        )
        yield Notice("reach", text, UNMET)
    elif cues.in_the_way and (arm := actor.arms[cue.side]):
        joints = motion.heads[frames][:, [arm.limb.thigh, arm.limb.knee, arm.limb.ankle]]
        bones = np.stack([joints[:, :-1], joints[:, 1:]], axis=2).reshape(-1, 2, 3)
        lifted = bones + np.array([0, 0, RESTS_ON * motion.rig.body.hip_height])
        name, crosses = cues.in_the_way(np.r_[bones, lifted], cue.target, max(touch.first, 0))
        inside = crosses.reshape(2, len(frames), -1).any(axis=2).all(axis=0)
        there = inside & (touch.first <= frames) & (frames <= touch.last)
        if there.any():
            text = (
                f'{cue.name}, has the arm through "{name}" on'
                f" {longest_run(cues.origin + frames, there)}: come at the object from a side that"
                " is open, or move it out"
            )
            yield Notice("reach", text, UNMET)
        elif inside.any():
            text = (
                f'{cue.name}, swings the arm through "{name}" on'
                f" {longest_run(cues.origin + frames, inside)}: stand further back from it"
            )
            yield Notice("arm_in_furniture", text)


def _bends_through(motion: Motion, cues: Cues, actor: Actor, prop: Prop, frames: Ints) -> Flags:
    """The head and the chest come down in an arc, whatever is in their way."""
    joints, size = (
        motion.heads[frames][:, [actor.chest, *actor.neck[-1:]]],
        motion.rig.body.hip_height,
    )
    if not cues.surface_under or np.ptp(joints[:, -1, 2]) < STOOPS * size:
        return np.zeros(len(frames), bool)
    above = at_height(from_above(joints), joints[..., 2] + THICK * size).reshape(-1, 3)
    depth = above[:, 2] - cues.surface_under(above, prop)
    return np.any((depth < 2 * THICK * size).reshape(len(frames), -1), axis=1)
