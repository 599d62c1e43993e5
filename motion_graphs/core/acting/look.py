"""The head turns to an object. The chest takes a share of a wide turn, and comes round later."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints
from ..base.signals import ease, peak, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.leg_ik import turn_branch
from ..library.retarget.figure import FORWARD
from ..library.sampling import facing
from ..passes.motion import Motion
from .actor import Actor
from .easing import envelope, window

# Radians. The neck's are from the chest: round, up and down.
CHEST_ROUND, NECK_ROUND, NECK_UP, NECK_DOWN = np.radians([45, 75, 55, 65])
NECK_ALONE = np.radians(25)  # round, or twice that up or down, before the chest helps
CHEST_SHARE, CHEST_NOD = 0.5, 0.4  # of the rest, round and up or down
HEAD_SHARE = 0.45  # of the neck's turn that is made at the skull
KEPT_TILT = 0.6  # of the capture's, to the side
IN, OUT = 0.5, 0.7  # seconds
CHEST_BLUR, BEHIND_BLUR = 0.16, 0.22  # seconds: the chest's lag, and a swing to the other shoulder
QUICKEST, CATCH_UP = np.radians(300), 0.11  # a second; and seconds of blur over what is quicker
QUICKEST_LOOK = 0.25  # seconds from one thing to the next
BRISK = np.radians(240)  # a second, on average, between them; it peaks at nearly twice that
NEARLY_BEHIND = np.radians(25)  # beyond the limit, over which it stops following exactly


@dataclass(frozen=True, eq=False)
class Gaze:
    """A look, or a glance at what a hand is about to touch. A later one overrides an earlier."""

    places: Callable[[Ints], Floats]
    first: float
    last: float
    lead: float = IN  # seconds
    share: float = 1.0

    def rows(self, motion: Motion) -> slice:
        return window(len(motion), self.first - 2 * IN * motion.fps, self.last + OUT * motion.fps)

    def weights(self, frames: Ints, fps: float) -> Floats:
        return self.share * envelope(frames, self.first, self.last, self.lead * fps, OUT * fps)


def turn_chest(motion: Motion, actor: Actor, gazes: list[Gaze]) -> None:
    """In place, and before the arms reach for anything."""
    if not (actor.spine and gazes):
        return
    fps, turn = motion.fps, np.zeros((len(motion), 2))
    ahead = facing(motion.rig.body, motion.heads)
    chest = quat.rotate(actor.turned(motion, actor.chest), FORWARD)
    for gaze in gazes:
        frames = np.arange(len(motion))[rows := gaze.rows(motion)]
        if len(frames):
            line = gaze.places(frames) - motion.heads[rows, actor.neck[-1]]
            about = _round(from_above(line) * ahead[rows].conj(), CHEST_ROUND + NECK_ROUND, fps)
            wanted = np.c_[about, (_rise(line) - _rise(chest[rows])) / 2]
            wanted = (wanted - wanted.clip(-NECK_ALONE, NECK_ALONE)) * [CHEST_SHARE, 2 * CHEST_NOD]
            turn[rows] += gaze.weights(frames, fps)[:, None] * (wanted - turn[rows])
    about, up = smooth(turn.clip(-CHEST_ROUND, CHEST_ROUND), CHEST_BLUR * fps).T
    each = at_height(-1j * ahead * np.exp(0.5j * about) * up, about) / len(actor.spine)
    for joint in actor.spine:
        turn_branch(motion.rig, motion, joint, quat.from_rotation_vector(each))


def turn_head(motion: Motion, actor: Actor, gaze: Gaze) -> None:
    """In place."""
    frames, head = np.arange(len(motion))[rows := gaze.rows(motion)], actor.neck[-1]
    if not len(frames):
        return
    poses, places, share = motion[rows], gaze.places(frames), gaze.weights(frames, motion.fps)
    before = actor.turned(poses, head)
    # The neck moves the head, so the skull aims again from where it then is.
    for joints, part in (actor.neck[:-1], 1 - HEAD_SHARE), ([head], 1.0):
        line = _followed(quat.normalize(places - poses.heads[:, head]), motion.fps)
        line = _within_limits(actor, poses, line, motion.fps)
        wanted = quat.mix(before, _facing(before, line), share)
        turn = quat.to_rotation_vector(
            quat.multiply(wanted, quat.inverse(actor.turned(poses, head)))
        )
        for joint in joints:
            turn_branch(
                motion.rig, poses, joint, quat.from_rotation_vector(turn * part / len(joints))
            )


def turn_seconds(motion: Motion, actor: Actor, one: Gaze, other: Gaze) -> float:
    """That the head needs from the end of one to the start of the other."""
    frames = np.array([one.last, other.first], int).clip(0, len(motion) - 1)
    places = np.r_[one.places(frames[:1]), other.places(frames[1:])]
    lines = places - motion.heads[frames, actor.neck[-1]]
    # By way of the front, even if it is nearer round the back.
    about = np.angle(from_above(lines) * facing(motion.rig.body, motion.heads[frames]).conj())
    about = about.clip(-CHEST_ROUND - NECK_ROUND, CHEST_ROUND + NECK_ROUND)
    return max(float(np.hypot(np.ptp(about), np.ptp(_rise(lines))) / BRISK), QUICKEST_LOOK)


def too_quick(line: Floats, fps: float) -> Floats:
    """From 0 to 1, around where (frames, 3) directions swing faster than a head can follow."""
    speed = quat.length(np.diff(line, axis=0, prepend=line[:1])) * fps
    return smooth(peak(ease(speed / QUICKEST - 1), 3 * CATCH_UP * fps), CATCH_UP * fps / 2)


def _followed(line: Floats, fps: float) -> Floats:
    return line + too_quick(line, fps)[:, None] * (smooth(line, CATCH_UP * fps) - line)


def _facing(head: Floats, line: Floats) -> Floats:
    """A head that looks along the line, with some of the tilt that it had."""
    tilt = KEPT_TILT * np.arcsin(quat.rotate(head, np.array([1.0, 0, 0]))[:, 2].clip(-1, 1))
    level = quat.multiply(quat.about_axis(0, -_rise(line)), quat.about_axis(1, -tilt))
    return quat.multiply(quat.about_axis(2, np.angle(1j * from_above(line))), level)


def _within_limits(actor: Actor, poses: WorldPoses, line: Floats, fps: float) -> Floats:
    chest = actor.turned(poses, actor.chest)
    own = quat.rotate(quat.inverse(chest), line)
    about, up = _round(1j * from_above(own), NECK_ROUND, fps), _rise(own).clip(-NECK_DOWN, NECK_UP)
    return quat.rotate(chest, at_height(-1j * np.exp(1j * about) * np.cos(up), np.sin(up)))


def _round(line: Floats, most: float, fps: float) -> Floats:
    """The angles of complex numbers, within a limit. What passes behind is not snapped to."""
    angle = np.angle(line)
    side = np.where(smooth(np.sin(angle), 2 * BEHIND_BLUR * fps) < 0, -most, most)
    limited = np.where(np.abs(angle) > (np.pi + most) / 2, side, angle.clip(-most, most))
    lost = ease((np.abs(angle) - most) / NEARLY_BEHIND)
    lost = smooth(peak(lost, BEHIND_BLUR * fps), BEHIND_BLUR * fps / 2)
    return limited + lost * (smooth(limited, BEHIND_BLUR * fps) - limited)


def _rise(line: Floats) -> Floats:
    return np.arctan2(line[:, 2], np.abs(from_above(line)))
