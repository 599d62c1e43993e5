"""The pass that lays the cues over a finished walk: the feet first, and the head last."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..base.skeleton import WorldPoses, joined, to_local, to_world
from ..cues import Cues, KeyPose, Look
from ..library.sampling import free_parents
from ..passes.context import TakeContext
from ..passes.handoff import ease_from, ease_into
from ..passes.loop import last_pose
from ..passes.motion import Motion
from .actor import Actor, actor_of
from .clashes import end_of
from .easing import window
from .gesture import gesture
from .key_poses import FURTHEST_POSE, gap_to, meet_poses
from .lean import lean
from .look import IN, OUT, Gaze, turn_chest, turn_head, turn_seconds
from .pose_marks import mark_name
from .reach import reach
from .step_marks import land_on_steps
from .touches import Hand, Touch, held_place, plan_touches, whereabouts

GLANCE = 0.75  # of the way that the head turns to what a hand reaches for; the eyes do the rest
GLANCE_LEADS = 0.55  # of the hand's time


def act(motion: Motion, context: TakeContext) -> Motion:
    if (cues := context.cues) is None:
        return motion
    count, actor = len(motion) - max(motion.held[1] - 1, 0), actor_of(cues.figure)
    own = WorldPoses(motion.rotations[:count].astype(float), motion.heads[:count].astype(float))
    acted = replace(motion.posed(own), stances=motion.stances[: count - 1])
    acted = meet_poses(land_on_steps(acted, context, cues.steps), _reached(acted, context, cues))
    for cue in cues.gestures:
        gesture(acted, context, actor, cue)
    touches = plan_touches(acted, cues)
    lean(acted, actor, touches)
    turn_chest(acted, actor, _looks(acted, actor, cues, _planned_hands(acted, touches)))
    for side, arm in enumerate(actor.arms):
        if arm and (reaches := [cue for cue in cues.reaches if cue.side == side]):
            reach(acted, actor, arm, reaches, [t for t in touches if t.cue.side == side])
    if actor.neck:
        looks = _looks(acted, actor, cues, hands_of(acted, actor))
        for gaze in _glances(acted, cues, touches) + looks:
            turn_head(acted, actor, gaze)
    stances = np.concatenate([acted.stances, motion.stances[count - 1 :]])
    return replace(motion.posed(_rejoined(acted, motion, context)), stances=stances)


def _reached(motion: Motion, context: TakeContext, cues: Cues) -> list[KeyPose]:
    """The key poses that the walk gets to, each on the frame when it does, which may be late."""
    times = {mark.name: mark.seconds for mark in context.walk.marks if mark.due}
    reached: list[KeyPose] = []
    for pose in cues.poses:
        frame = round(times.get(mark_name(cues, pose), pose.frame / motion.fps) * motion.fps)
        later = (reached[-1].frame if reached else -1) < frame < len(motion)
        if later and gap_to(motion, replace(pose, frame=frame)) < FURTHEST_POSE:
            reached.append(replace(pose, frame=frame))
    return reached


def hands_of(motion: Motion, actor: Actor) -> list[Hand]:
    return [
        Hand(arm.palm(motion), motion.rotations[:, arm.limb.ankle].copy()) if arm else planned
        for arm, planned in zip(actor.arms, _planned_hands(motion, []), strict=True)
    ]


def _planned_hands(motion: Motion, touches: list[Touch]) -> list[Hand]:
    palms = [held_place(motion, side) for side in range(2)]
    for touch in touches:
        rows, share = touch.easing(len(motion))
        palm = palms[touch.cue.side][rows]
        palm += share[:, None] * (touch.places(np.arange(rows.start, rows.stop)) - palm)
    return [Hand(palm, motion.rotations[:, motion.rig.body.hips]) for palm in palms]


def gaze_of(cues: Cues, hands: list[Hand], cue: Look) -> Gaze:
    return Gaze(partial(whereabouts, cues, hands, cue.target), cue.first, end_of(cue))


def _looks(motion: Motion, actor: Actor, cues: Cues, hands: list[Hand]) -> list[Gaze]:
    """One that soon follows another goes straight from it, and not by way of the walk's."""
    gazes = [gaze_of(cues, hands, cue) for cue in cues.looks]
    for index, (one, other) in enumerate(pairwise(cues.looks)):
        if (gap := (other.first - end_of(one)) / motion.fps) < IN + OUT:
            lead = max(min(gap, IN), turn_seconds(motion, actor, *gazes[index : index + 2]))
            last = max(other.first - OUT * motion.fps / 2, end_of(one))
            gazes[index] = replace(gazes[index], last=last)
            gazes[index + 1] = replace(gazes[index + 1], lead=lead)
    return gazes


def _glances(motion: Motion, cues: Cues, touches: list[Touch]) -> list[Gaze]:
    """People look at what they are about to touch, unless they are posed otherwise."""
    gazes = []
    for touch in touches:
        first = touch.first - GLANCE_LEADS * touch.before
        gaze = Gaze(touch.places, first, touch.first - touch.before / 6, share=GLANCE)
        rows = window(len(motion), first - IN * motion.fps, gaze.last + OUT * motion.fps)
        if not any(rows.start <= pose.frame < rows.stop for pose in cues.poses):
            gazes.append(gaze)
    return gazes


def _rejoined(acted: Motion, motion: Motion, context: TakeContext) -> WorldPoses:
    """A cue gives way to the frames that are held, and to a loop's seam."""
    if not (any(motion.held) or context.request.loop):
        return acted
    parents, count = free_parents(motion.rig), len(acted)
    local = to_local(parents, acted)
    if motion.held[0]:
        local = ease_from(local, to_local(parents, motion[:1]), motion.fps, in_step=False)
    if motion.held[1] or context.request.loop:
        end = motion[count - 1 : count] if motion.held[1] else last_pose(acted, context)
        local = ease_into(local, to_local(parents, end), motion.fps, in_step=False)
    return joined(to_world(parents, local), motion[count:])
