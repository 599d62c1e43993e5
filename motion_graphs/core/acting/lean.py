"""The body turns, bends and squats by as much as brings a thing within the arm's reach.

People do all three together, so one effort, from 0 to 1, sets them all.
"""

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground, Ints, Quats
from ..base.signals import direction, ease, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.leg_ik import LegIK, turn_branch
from ..library.sampling import facing
from ..passes.motion import Motion
from .actor import Actor, Arm
from .easing import envelope, window
from .touches import Touch

EFFORTS = np.linspace(0, 1, 17)
EASY_ARM = 0.93, 0.96  # of its length, with no effort and with all
HOPELESS = 1.2  # arm's lengths out of reach, at which it only holds out a hand
MOST_BEND, MOST_TWIST, SHOULDER_FIRST = np.radians([82, 45, 22])
FORWARD_ONLY = -0.15, 0.6  # of that bend, backward and to the side
FOLDS_OVER = 0.22  # of it more, for a sitter, who cannot squat
AT_THE_HIPS = 0.55  # of a bend; the spine makes the rest
# Hip heights.
LOWEST_HIPS, HANGING_HAND, KNEE = 0.42, 1.0, 0.3
BACK_IN_A_BOW, BACK_IN_A_SQUAT = 0.13, 0.28  # the hips go back, to keep over the feet
ON_ITS_FEET = 0.16, 0.3  # from the feet to the hips, seen from above: beyond, it sits
KNEES_APART = np.radians(22)  # in the lowest squat, to let the chest between them
EFFORT_BLUR = 0.1  # seconds


def lean(motion: Motion, actor: Actor, touches: list[Touch]) -> None:
    """In place. The feet stay."""
    moves = np.zeros((len(motion), 5))  # a bend ahead and left, a twist, a squat, and being upright
    ahead = facing(motion.rig.body, motion.heads)
    latest: dict[int, Touch] = {}
    for touch in touches:
        held, latest[touch.cue.side] = window(len(motion), touch.first, touch.last), touch
        poses, frames = motion.posed(motion[held]), np.arange(held.start, held.stop)
        needed, other = _needed(poses, actor, [touch], frames), latest.get(1 - touch.cue.side)
        if other and other.last > touch.first - touch.before:  # one body serves both hands
            busy = envelope(frames, other.first, max(other.last, touch.first), 1, other.after)
            needed += busy[:, None] * (_needed(poses, actor, [touch, other], frames) - needed)
        rows, share = touch.easing(len(motion))
        needed = needed.take(np.arange(rows.start, rows.stop) - held.start, 0, mode="clip")
        moves[rows] += share[:, None] * (smooth(needed, EFFORT_BLUR * motion.fps) - moves[rows])
    active = np.flatnonzero(moves.any(axis=1))
    if len(active):
        rows = slice(active[0], active[-1] + 1)
        _apply(motion.posed(motion[rows]), actor, moves[rows], ahead[rows])


def _needed(poses: Motion, actor: Actor, touches: list[Touch], frames: Ints) -> Floats:
    """(frames, 5) the least moves that will do for all of these, each of another hand."""
    arms = [arm for touch in touches if (arm := actor.arms[touch.cue.side])]
    each = np.array([touch.places(frames.clip(touch.first, touch.last)) for touch in touches])
    places, outward = each.mean(axis=0), np.mean([arm.outward for arm in arms])
    body, size, count = poses.rig.body, poses.rig.body.hip_height, len(poses)
    ahead, feet = facing(body, poses.heads), poses.feet
    floor = (feet[..., 2] - poses.floor).min(axis=(1, 2))
    hips, height = (poses.heads[:, body.hips, 2] - floor) / size, (places[:, 2] - floor) / size
    behind = ((from_above(feet).mean(axis=(1, 2)) - poses.hips) * ahead.conj()).real / size
    upright = 1 - ease((behind - ON_ITS_FEET[0]) / np.ptp(ON_ITS_FEET)) * (hips < 0.9)
    toward = direction((from_above(places) - poses.hips) * ahead.conj() + 0.15 * size)
    low = ease((HANGING_HAND - height) / (HANGING_HAND - KNEE))
    bend = np.maximum(toward.real, FORWARD_ONLY[0]) + 1j * FORWARD_ONLY[1] * toward.imag
    bend *= 1 + FOLDS_OVER * low * (1 - upright)
    twist = 0.4 * np.angle(toward) - outward * SHOULDER_FIRST * toward.real.clip(0)
    twist, squat = twist.clip(-MOST_TWIST, MOST_TWIST), low * (hips - LOWEST_HIPS).clip(0) * upright

    def moves(effort: Floats) -> Floats:
        bent, some = (
            MOST_BEND * bend * effort * (1.35 - 0.35 * effort),
            0.4 + 0.6 * ease(4 * effort),
        )
        parts = bent.real, bent.imag, twist * some, squat * effort**1.3, upright + 0 * effort
        return np.stack(parts, axis=-1)

    tried = moves(EFFORTS[:, None] + np.zeros(count))
    stretches = [
        quat.length(own - _shoulder(poses, actor, arm, tried, ahead)) / arm.length
        for arm, own in zip(arms, each, strict=True)
    ]
    spare = np.interp(EFFORTS, (0, 1), EASY_ARM)[:, None] - np.max(stretches, axis=0)
    # The first effort that is enough, or else the one that comes nearest.
    tries = 1 - ease(-spare.max(axis=0) / HOPELESS)
    spare -= np.minimum(spare.max(axis=0) - 0.005, 0)
    enough, rows = (spare >= 0).argmax(axis=0), np.arange(count)
    over, under = spare[enough, rows], spare[np.maximum(enough - 1, 0), rows]
    effort = EFFORTS[enough] - (enough > 0) * EFFORTS[1] * over / (over - under + 1e-9)
    return moves(effort * tries)


def _turns(actor: Actor, moves: Floats, ahead: Ground, size: float) -> tuple[list[Quats], Floats]:
    """For the trunk and each joint of the spine, and the shift of the hips."""
    forward, left, twist, squat, upright = np.moveaxis(moves, -1, 0)
    bend = (forward + 1j * left) * ahead
    at_the_hips = AT_THE_HIPS if actor.spine else 1.0
    turns = [quat.from_rotation_vector(at_height(1j * bend * at_the_hips, 0.2 * twist * upright))]
    each = (1 - at_the_hips) / max(len(actor.spine), 1)
    for number in range(len(actor.spine)):
        up = quat.from_rotation_vector(at_height(1j * bend * (at_the_hips + number * each)))
        along = quat.rotate(up, np.array([0, 0, 1.0])) * (twist * 0.8 / len(actor.spine))[..., None]
        turns.append(quat.from_rotation_vector(at_height(1j * bend * each) + along))
    back = BACK_IN_A_BOW * direction(bend) * np.sin(np.abs(bend)) + BACK_IN_A_SQUAT * squat * ahead
    # Hips that go back over straight legs must also come down.
    return turns, size * at_height(-back * upright, -squat - np.abs(back * upright) ** 2 / 1.6)


def _pivot(poses: Motion) -> Floats:
    return poses.heads[:, [leg.thigh for leg in poses.rig.body.legs]].mean(axis=1)


def _shoulder(poses: Motion, actor: Actor, arm: Arm, moves: Floats, ahead: Ground) -> Floats:
    """Where each of (tries, frames, 5) moves would put it."""
    turns, shift = _turns(actor, moves, ahead, poses.rig.body.hip_height)
    chain = [_pivot(poses), *poses.heads[:, [*actor.spine, arm.limb.thigh]].swapaxes(0, 1)]
    place, turned = chain[0] + shift, quat.IDENTITY
    for turn, bone in zip(turns, np.diff(chain, axis=0), strict=True):
        turned = quat.multiply(turn, turned)
        place = place + quat.rotate(turned, bone)
    return place


def _apply(poses: Motion, actor: Actor, moves: Floats, ahead: Ground) -> None:
    rig, body = poses.rig, poses.rig.body
    before, pivot = WorldPoses(poses.rotations.copy(), poses.heads.copy()), _pivot(poses)
    (whole, *spine), shift = _turns(actor, moves, ahead, body.hip_height)
    turn_branch(rig, poses, actor.trunk, whole)
    poses.heads[:, body.travels] += (pivot + shift - _pivot(poses))[:, None]
    for joint, turn in zip(actor.spine, spine, strict=True):
        turn_branch(rig, poses, joint, turn)
    # The head comes down by less than the chest.
    lifted = at_height(-1j * (moves[:, 0] + 1j * moves[:, 1]) * ahead * 0.35)
    for joint in actor.neck:
        turn_branch(rig, poses, joint, quat.from_rotation_vector(lifted / len(actor.neck)))
    unturned = np.tile(quat.IDENTITY, (len(poses), 1))
    for outward, leg in zip((1, -1), body.legs, strict=True):
        apart = quat.about_axis(2, outward * KNEES_APART * moves[:, 3] / (1 - LOWEST_HIPS))
        turn_branch(rig, poses, leg.thigh, quat.multiply(apart, quat.inverse(whole)))
        turn_branch(rig, poses, leg.ankle, quat.inverse(apart))
    for outward, arm in zip((1, -1), actor.arms, strict=True):
        if arm:  # it hangs, and clears the knee
            out = at_height(outward * ahead * moves[:, 3] * 0.5)
            turn_branch(rig, poses, arm.limb.thigh, quat.from_rotation_vector(2 * lifted + out))
    for leg in body.legs:
        ik = LegIK(rig, poses, leg, np.zeros(len(poses)))
        ik.allow(np.radians(4), np.ones(len(poses)))
        ik.reach(poses, before.heads[:, leg.ankle], unturned)
