"""Measures each cue on the finished take, and says why one was not met."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.notices import UNMET, Notice
from ..base.skeleton import from_above
from ..cues import LEFT_ARM, RIGHT_ARM, Cues, KeyPose, Look, RangeCue, Reach, StepOn
from ..library.retarget.body_parts import SIDES
from ..library.sampling import clearances
from ..passes.motion import Motion
from .act import gaze_of, hands_of
from .actor import Actor, actor_of
from .clashes import end_of, overlap, uses_arm
from .foot_pins import planted_balls
from .furniture import furniture_notices
from .key_poses import gap_to
from .look import too_quick, turn_seconds
from .timing_words import longest_run
from .touches import HURRIED, Hand, Touch, floor_under, plan_touches, taken_over, whereabouts

ON_TARGET = np.radians(5)
TOUCHING, ON_THE_MARK, IN_POSE = 0.02, 0.02, 0.01  # metres
OVER_A_FOOT = (
    0.08  # metres above its ball or below its sole, at which a mark is no longer on the floor
)
SHINS_MEET = 0.05  # hip heights between their middles; captured walks keep 0.065 or more
HANDY = 0.75  # hip heights, seen from above, within which a thing can be reached


def cue_notices(motion: Motion, cues: Cues | None, scale: float) -> list[Notice]:
    if cues is None:
        return []
    check = _CueCheck(motion, cues, actor_of(cues.figure), scale)
    return list(check.notices())


@dataclass(frozen=True, eq=False)
class _CueCheck:
    motion: Motion
    cues: Cues
    actor: Actor
    scale: float

    def notices(self) -> Iterator[Notice]:
        cues, hands = self.cues, hands_of(self.motion, self.actor)
        ranges: list[RangeCue] = [*cues.looks, *cues.reaches, *cues.gestures]
        ranges += [RangeCue(pose.name, pose.frame, pose.frame) for pose in cues.poses]
        for cue in ranges:
            yield from self._outside(cue)
        for look in cues.looks:
            yield from self._look(look, hands)
        touches = plan_touches(self.motion, cues)
        for touch in touches:
            if touch.lets_go:
                yield from self._drop(touch, hands[touch.cue.side].palm)
            else:
                yield from self._touch(touch, touches, hands)
            yield from furniture_notices(self.motion, cues, self.actor, touch)
        for step in cues.steps:
            yield from self._step(step)
        for pose in cues.poses:
            yield from self._pose(pose)
        yield from self._busy_arms()

    def _frames(self, first: int, last: int) -> Ints:
        return np.arange(max(first, 0), min(last + 1, len(self.motion)))

    def _when(self, frames: Ints, among: Flags) -> str:
        return longest_run(self.cues.origin + frames, among)

    def _outside(self, cue: RangeCue) -> Iterator[Notice]:
        cues, count = self.cues, len(self.motion)
        if (end_of(cue) < 0 and not cues.begins_late) or (
            cue.first >= count and not cues.ends_early
        ):
            text = (
                f"{cue.name}, is on frame {cues.origin + cue.first}, but the take runs from"
                f" {cues.origin} to {cues.origin + count - 1}: move it, or make the take longer"
            )
            yield Notice("cue_outside", text, UNMET)

    def _look(self, cue: Look, hands: list[Hand]) -> Iterator[Notice]:
        last, needs = end_of(cue), 0
        if later := next((other for other in self.cues.looks if other.first > last), None):
            gazes = (gaze_of(self.cues, hands, own) for own in (cue, later))
            needs = int(np.ceil(turn_seconds(self.motion, self.actor, *gazes) * self.motion.fps))
            last = max(min(last, later.first - needs), cue.first) if cue.gives_way else last
        frames = self._frames(cue.first, last)
        poses, places = self.motion[frames], whereabouts(self.cues, hands, cue.target, frames)
        line = quat.normalize(places - poses.heads[:, self.actor.neck[-1]])
        off = np.arccos(quat.dot(line, self.actor.gaze(poses)).clip(-1, 1))
        if not (off > ON_TARGET).any():
            return
        worst = frames[off.argmax()]
        cause = "it is further round, up or down than a head turns. Face it more, or move the cue"
        if later and later.first - worst < needs:
            cause = f"the next look comes too soon. Leave {needs} frames between them"
        elif too_quick(line, self.motion.fps)[off.argmax()] > 0.5:
            cause = "it moves faster than a head turns. End the cue before that, and add another"
        text = (
            f"{cue.name}, is up to {np.degrees(off.max()):.0f}° off on"
            f" {self._when(frames, off > ON_TARGET)}: {self._held(worst) or cause}"
        )
        yield Notice("look", text, UNMET)

    def _held(self, frame: int) -> str:
        """The cause, where a frame is near one that must stay as it is."""
        motion = self.motion
        to_go = len(motion) - max(motion.held[1], 1) - frame
        near = (motion.held[0] and frame < motion.fps / 2) or (
            motion.held[1] and to_go < motion.fps / 2
        )
        return "the take joins other animation there. Move the cue away from that" if near else ""

    def _drop(self, touch: Touch, palm: Floats) -> Iterator[Notice]:
        cue, motion, frame = touch.cue, self.motion, touch.first
        if any(own.side == cue.side and own.first <= frame <= end_of(own) for own in self._aimed):
            return  # the animator chose the spot
        if taken_over(self.cues, cue):
            return
        under = floor_under(motion, frame)
        if self.cues.surface_under:
            under = np.fmax(under, self.cues.surface_under(palm[[frame]], cue.target)[0])
        if (gap := palm[frame, 2] - cue.target.foot - under) > TOUCHING:
            text = (
                f"{cue.name}, ends on frame {self.cues.origin + frame} with nothing in reach to put"
                f" it on, so it stays {gap * self.scale:.2f} m in the air: end it beside furniture,"
                " or in a wait"
            )
            yield Notice("left_in_the_air", text)

    @property
    def _aimed(self) -> list[Reach]:
        return [cue for cue in self.cues.reaches if not cue.carry]

    def _touch(self, touch: Touch, touches: list[Touch], hands: list[Hand]) -> Iterator[Notice]:
        cue, frames, motion = touch.cue, self._frames(touch.first, touch.last), self.motion
        palm, places = hands[cue.side].palm, touch.places(frames)
        if any(own.lets_go and cue.target.goes_with(own.cue.target) for own in touches):
            places = whereabouts(self.cues, hands, cue.target, frames)  # where it was really left
        off = quat.length(places - palm[frames])
        if not (off > TOUCHING).any():
            return
        worst, needs = frames[off.argmax()], round(HURRIED * motion.fps)
        every, size = np.arange(len(motion)), motion.rig.body.hip_height
        place = places[off.argmax()]
        handy = np.abs(from_above(place) - motion.hips) < HANDY * size
        both = any(
            other.cue.side != cue.side and other.first - needs < worst < other.last + needs
            for other in touches
        )
        if both and handy[worst]:
            cause = (
                "the body cannot bring both hands there. Move the two objects nearer to each"
                f" other, or leave {needs} frames between the reaches"
            )
        elif any(0 < other.first - worst <= needs for other in touches):
            cause = f"the next reach comes too soon. Leave {needs} frames between them"
        elif handy[worst]:
            way = "high" if place[2] > palm[worst, 2] + off.max() / 2 else "low or too far behind"
            cause = f"it is too {way} to reach. Move it that much nearer"
        elif handy.any():
            cause = f"it is out of reach. The character is near it on {self._when(every, handy)}"
        else:
            near = HANDY * size * self.scale / 1.5
            cause = f"it is out of reach. Add a waypoint {near:.1f} m from it"
        text = (
            f"{cue.name}, falls {off.max() * self.scale:.2f} m short on"
            f" {self._when(frames, off > TOUCHING)}: {self._held(worst) or cause}"
        )
        yield Notice("reach", text, UNMET)

    def _step(self, cue: StepOn) -> Iterator[Notice]:
        frames, balls = planted_balls(self.motion, cue.side)
        off = np.abs(balls - cue.place).min(initial=np.inf)
        if off <= ON_THE_MARK:
            yield from self._landing(cue, int(frames[np.abs(balls - cue.place).argmin()]))
            return
        passes = np.abs(self.motion.hips - cue.place).min()
        is_far = passes > HANDY * self.motion.rig.body.hip_height / 2
        if is_far and (self.cues.begins_late or self.cues.ends_early):
            return
        cause = (
            "it is too near another step, a waypoint or an end of the take. Move it, or change feet"
        )
        if is_far:
            cause = f"the walk passes {passes * self.scale:.2f} m from it. Lead the walk nearer"
        missed = f"missed by {off * self.scale:.2f} m" if np.isfinite(off) else "missed"
        yield Notice("step", f"{cue.name}, is {missed}: {cause}", UNMET)

    def _landing(self, cue: StepOn, frame: int) -> Iterator[Notice]:
        motion, body = self.motion, self.motion.rig.body
        near = motion.heads[self._frames(frame - round(motion.fps), frame + round(motion.fps))]
        left, right = (
            np.linspace(near[:, leg.knee], near[:, leg.ankle], 17) for leg in body.legs[:2]
        )
        sole = clearances(body, motion[frame : frame + 1], motion.floor)[0, cue.side]
        if (over := cue.height - motion.feet[frame, cue.side, 1, 2]) > OVER_A_FOOT:
            text = (
                f"is {over * self.scale:.2f} m above where the foot lands: lower it, or make what"
                " it stands on part of the Ground"
            )
        elif (under := sole - cue.height) > OVER_A_FOOT:
            text = (
                f"is {under * self.scale:.2f} m below where the foot lands: raise it, or make what"
                " it stands on the Ground"
            )
        elif quat.length(left[:, None] - right).min() < SHINS_MEET * body.hip_height:
            text = "makes one leg pass through the other: change feet, or lead the walk over it"
        else:
            return
        yield Notice("step", f"{cue.name}, {text}", UNMET)

    def _pose(self, cue: KeyPose) -> Iterator[Notice]:
        if not 0 <= cue.frame < len(self.motion):
            return
        joints = [joint for part, joint in self.cues.figure.parts.items() if part != "root"]
        off = quat.length(self.motion.heads[cue.frame] - cue.pose.heads[0])[joints]
        if off.max() > IN_POSE:
            cause = "another cue moves it then. Move that, or the pose"
            if gap_to(self.motion, cue) > IN_POSE * 10:
                cause = "the walk cannot be there by then. Give it more frames, or move it nearer"
            text = (
                f'{cue.name}, has "{self.motion.rig.skeleton.names[joints[off.argmax()]]}"'
                f" {100 * off.max() * self.scale:.0f} cm off: {self._held(cue.frame) or cause}"
            )
            yield Notice("key_pose", text, UNMET)

    def _busy_arms(self) -> Iterator[Notice]:
        for cue in self.cues.gestures:
            for other in self.cues.reaches:
                both = self._frames(max(cue.first, other.first), min(end_of(cue), end_of(other)))
                if overlap(cue, other) and uses_arm(cue, other.side) and len(both):
                    text = (
                        f"{cue.name}, loses the {SIDES[other.side]} arm to a reach for"
                        f' "{other.target.name}" on {self._when(both, both >= 0)}: move either,'
                        f" or give the gesture the part {(RIGHT_ARM, LEFT_ARM)[other.side]}"
                    )
                    yield Notice("busy_arm", text, UNMET)
