"""An arm goes to what it touches, and keeps what it carries upright."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground, Quats
from ..base.signals import direction, ease, smooth
from ..base.skeleton import Poses, at_height, from_above, subtree, to_local, to_world
from ..cues import Reach
from ..library.leg_ik import LegIK, set_rotation, turn_branch
from ..library.retarget.figure import FORWARD
from ..library.sampling import concatenate, facing, free_parents
from ..library.survey import frame_of
from ..passes.handoff import ease_from, ease_into
from ..passes.motion import Motion
from .actor import Actor, Arm
from .easing import window
from .touches import Touch

# Radians. A hand is held as for a handshake, pointing up or down by its pitch.
PITCH = np.radians([-72, 32])
WRIST, TURNED_IN, ELBOW_OUT, STRAIGHTEST = np.radians([28, 18, 20, 6])
COLLAR_SHARE, MOST_COLLAR = 0.13, np.radians(16)  # of the arm's own turn
OPEN, GRIP = np.radians([-14, 24])  # each joint of the fingers
ELBOW_FIRST = np.radians(15)  # of more bend midway, which lifts the hand over a table's edge
CLOSING = 0.09  # seconds
KEPT_SWING, SWING_BLUR = 0.22, 0.45  # of the upper arm's in a carry; seconds


def reach(motion: Motion, actor: Actor, arm: Arm, cues: list[Reach], touches: list[Touch]) -> None:
    """In place, for one arm."""
    count, wrist = len(motion), arm.limb.ankle
    hand, pitches = motion.rotations[:, wrist].copy(), np.full(count, np.nan)
    for cue in (cue for cue in cues if cue.carry):
        rows = window(count, cue.first, count if cue.last is None else cue.last)
        if rows.start < rows.stop:
            taken = [t for t in touches if t.cue is cue and not t.lets_go]
            pitches[rows] = held = _pitch_of(motion, arm, taken[0] if taken else None)
            palm, hand[rows] = (own[rows] for own in _carried(motion, actor, arm, held))
            _pose(motion.posed(motion[rows]), arm, palm, hand[rows])
    curl = GRIP * np.isfinite(pitches)
    for touch in touches:
        (rows, share), at = touch.easing(count), window(count, touch.first, touch.last)
        there = motion.posed(motion[np.arange(at.start, at.stop)])
        places = touch.places(np.arange(at.start, at.stop))
        course, pitch = _aim(there, arm, places)
        pitch = np.where(np.isnan(pitches[at]), pitch, pitches[at])
        _pose(there, arm, places, _hand(arm, course, pitch))
        # On the way there and back, the hand turns with the body.
        nearest = np.arange(rows.start, rows.stop).clip(at.start, at.stop - 1)
        ahead = direction(smooth(facing(motion.rig.body, motion.heads), SWING_BLUR * motion.fps))
        course = course[nearest - at.start] * ahead[rows] / ahead[nearest]
        hand[rows] = quat.mix(hand[rows], _hand(arm, course, pitch[nearest - at.start]), share)
        free = np.isnan(pitches[rows]) * (4 * share * (1 - share))
        _swing_to(motion.posed(motion[rows]), arm, there, at.start - rows.start, share, free)
        curl[rows] += OPEN * free
    set_rotation(motion.rig, motion, wrist, hand)
    _close(motion, arm, smooth(curl, CLOSING * motion.fps))


def _swing_to(
    poses: Motion, arm: Arm, there: Motion, first: int, share: Floats, midway: Floats
) -> None:
    """Turns each joint toward `there`, which begins on frame `first`: the hand goes in an arc."""
    parents, fps, limb = free_parents(poses.rig), poses.fps, arm.limb
    own, held = to_local(parents, poses), to_local(parents, there)
    before = ease_into(held[np.zeros(first + 1, int)], held[:2], fps)[:-1]
    after = ease_from(held[np.full(len(poses) - first - len(held) + 1, -1)], held[-2:], fps)[1:]
    rotations = quat.mix(
        own.rotations, concatenate([before, held, after]).rotations, share[:, None]
    )
    bent = quat.from_rotation_vector(limb.hinge * (ELBOW_FIRST * midway)[:, None])
    rotations[:, limb.knee] = quat.multiply(bent, rotations[:, limb.knee])
    joints = subtree(parents, limb.thigh if arm.collar is None else arm.collar)
    posed = to_world(
        parents, Poses(np.where(joints[:, None], rotations, own.rotations), own.offsets)
    )
    poses.rotations[:, joints], poses.heads[:, joints] = (
        posed.rotations[:, joints],
        posed.heads[:, joints],
    )


def _aim(poses: Motion, arm: Arm, places: Floats) -> tuple[Ground, Floats]:
    """The course and the pitch of a hand that is at these places."""
    line = places - poses.heads[:, arm.limb.thigh]
    course = direction(from_above(line) + facing(poses.rig.body, poses.heads) * arm.length / 3)
    forearm = np.arctan2(line[:, 2], (from_above(line) * course.conj()).real)
    forearm += np.arccos(np.clip(quat.length(line) / arm.length, 0, 0.95))
    return course, (forearm - forearm.clip(-WRIST, WRIST)).clip(*PITCH)


def _pitch_of(motion: Motion, arm: Arm, taken: Touch | None) -> float:
    """Of the hand as it takes a thing, or as it has one when the take begins."""
    if taken is None:
        frame = quat.multiply(motion.rotations[0, arm.limb.ankle], arm.frame)
        return float(np.arcsin(quat.rotate(frame, np.array([0, 0, 1.0]))[2].clip(-1, 1)))
    at = np.array([taken.first])
    return float(_aim(motion.posed(motion[at]), arm, taken.places(at))[1][0])


def _hand(arm: Arm, course: Ground, pitch: Floats | float) -> Quats:
    along = at_height(course * np.cos(pitch), np.sin(pitch))
    thumb = at_height(-course * np.sin(pitch), np.cos(pitch))
    return quat.multiply(frame_of(thumb, along), quat.inverse(arm.frame))


def _carried(motion: Motion, actor: Actor, arm: Arm, pitch: float) -> tuple[Floats, Quats]:
    """The palm and the hand. The elbow hangs, and swings a little, with the forearm held still."""
    limb, blur = arm.limb, SWING_BLUR * motion.fps
    shoulder, elbow, wrist = (motion.heads[:, j] for j in (limb.thigh, limb.knee, limb.ankle))
    chest = from_above(quat.rotate(actor.turned(motion, actor.chest), FORWARD))
    ahead = direction(smooth(chest + facing(motion.rig.body, motion.heads), blur / 3))
    own: Floats = (from_above(quat.normalize(elbow - shoulder)) * ahead.conj()).real
    swing = KEPT_SWING * (own - smooth(own, blur))
    upper = quat.normalize(at_height(ahead * (0.06 + swing + 0.22j * arm.outward), -1.0))
    course = ahead * np.exp(-1j * arm.outward * TURNED_IN * np.cos(pitch) ** 2)
    slope = min(pitch, 0) - float(WRIST) / 3
    lower = at_height(course * np.cos(slope), float(np.sin(slope)))
    bones = quat.length(elbow - shoulder)[:, None] * upper
    bones += quat.length(wrist - elbow)[:, None] * lower
    hand = _hand(arm, course, pitch)
    return shoulder + bones + quat.rotate(hand, limb.ball), hand


def _pose(poses: Motion, arm: Arm, palm: Floats, hand: Quats) -> None:
    rig, limb = poses.rig, arm.limb
    goal = palm - quat.rotate(hand, limb.ball)
    if arm.collar is not None:
        shoulder = poses.heads[:, limb.thigh]
        collar = quat.normalize(shoulder - poses.heads[:, arm.collar])
        moved = quat.normalize(goal - shoulder) + np.array([0, 0, 1])  # from hanging
        stretch = ease(2.5 * quat.length(goal - shoulder) / arm.length - 1)[:, None]
        turn = quat.cross(collar, moved) * COLLAR_SHARE * (0.4 + stretch) / MOST_COLLAR
        turn *= MOST_COLLAR / np.sqrt(1 + quat.dot(turn, turn))[:, None]
        turn_branch(rig, poses, arm.collar, quat.from_rotation_vector(turn))
    ik = LegIK(rig, poses, limb, np.zeros(len(poses)))
    ik.allow(STRAIGHTEST, np.ones(len(poses)))
    ik.reach(poses, goal, np.tile(quat.IDENTITY, (len(poses), 1)))
    # The elbow hangs down and a little out, wherever the arm came from.
    axis = quat.normalize(poses.heads[:, limb.ankle] - poses.heads[:, limb.thigh])
    ahead = facing(rig.body, poses.heads)
    wanted = at_height(ahead * (-0.7 + 2j * arm.outward * np.tan(ELBOW_OUT)), -1.0)
    hinge = quat.rotate(poses.rotations[:, rig.skeleton.parents[limb.knee]], limb.hinge)
    points = quat.cross(axis, hinge)
    swivel = np.arctan2(quat.dot(quat.cross(points, wanted), axis), quat.dot(points, wanted))
    clear = ease(quat.length(quat.cross(axis, wanted)) / 0.5)
    turn = quat.from_rotation_vector(axis * (np.sin(swivel) * clear)[:, None])
    turn_branch(rig, poses, limb.thigh, turn)
    set_rotation(rig, poses, limb.ankle, hand)


def _close(poses: Motion, arm: Arm, curl: Floats) -> None:
    hand = poses.rotations[:, arm.limb.ankle]
    thumbward = quat.rotate(quat.multiply(hand, arm.frame), np.array([1.0, 0, 0]))
    closing = quat.from_rotation_vector(-arm.outward * thumbward * curl[:, None])
    for name, chain in arm.fingers.items():
        for joint in chain if name != "thumb" else ():
            turn_branch(poses.rig, poses, joint, closing)
