"""Feet that roll from heel to toe on their footprints, and the legs that reach them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...base import quat
from ...base.arrays import Floats, Ground, Quats
from ...base.signals import ease
from ...base.skeleton import at_height
from .footsteps import FULL_STEP, Footprints, by_gait
from .key_curves import hermite, hump
from .sample_skeleton import ANKLE_HEIGHT, BALL, HEEL, SHIN, THIGH, TOE_LENGTH

# Each pair is (walking, jogging). Times are in steps, from the middle of the stance.
_HALF_STANCE = (0.61, 0.37)  # over a half, both feet share the floor; under it, there is a flight
_FLAT_AFTER = (0.22, 0.16)  # from the heel's strike
_HEEL_RISES = (0.08, -0.12)
_STRIKE_PITCH = (-0.33, -0.14)  # radians
_PUSH_PITCH = (1.0, 0.78)
_LEAST_PUSH = 0.25  # the heel leads even the smallest step
_LIFT = (0.043, 0.12)  # metres, over the arc that the push gives the ankle
_SMALL_STEP_LIFT = 0.01  # metres more, as a small step has no push to lift it
_BOW, _BOW_IN_TURNS = 0.012, 0.06  # metres, and metres a radian: out around the standing leg
_FREE_AFTER = 0.12  # share of the swing
_LIFT_ENDS = (0.85, 1.0)  # share of the swing
_LIFT_PEAK = (0.35, 0.46)  # share of the lift
_FOLLOW_THROUGH = (0.0, 0.5)  # the toes trail as the heel kicks up
_TOE_RELAXES = 0.45  # share of the swing in which the bent toes straighten
_SPIN_KEPT = 0.15  # of the foot's turning, once the floor no longer pushes it
_RISE_POWER = 3.0  # the heel peels off slowly, then fast
_NEARLY_STRAIGHT = 0.4  # radians: half the knee's bend
LONGEST_LEG = 0.997 * (THIGH + SHIN)  # the knee keeps 9 degrees of bend, so it never locks


@dataclass(frozen=True, eq=False)
class SampleFoot:
    """Each array has one value to a frame."""

    ankle: Floats  # (frames, 3)
    yaw: Floats
    pitch: Floats  # radians, heel up
    toe_bend: Floats  # radians, toes up
    free: Floats  # 0 on the floor, 1 well clear of it


def move_foot(prints: Footprints, progress: Floats, parity: int) -> SampleFoot:
    """The foot that makes the even footprints, or the odd ones."""
    gait = partial(by_gait, prints.jog)
    count = np.arange(len(prints.jog))
    lands, leaves = count - gait(_HALF_STANCE), count + gait(_HALF_STANCE)
    stride = np.minimum(prints.length / FULL_STEP, 1.1)
    size = np.sqrt(np.minimum(prints.swing, 1))
    strike = gait(_STRIKE_PITCH) * stride
    push = np.maximum(gait(_PUSH_PITCH) * np.roll(stride, -1), _LEAST_PUSH * size)
    rises = count + gait(_HEEL_RISES)

    here = 2 * (np.searchsorted(lands[parity::2], progress, "right") - 1) + parity
    there = here + 2

    def standing(at: Floats) -> tuple[Floats, Floats]:
        settled = ease((at - lands[here]) / gait(_FLAT_AFTER)[here])
        risen = np.maximum((at - rises[here]) / (leaves - rises)[here], 0) ** _RISE_POWER
        pitch = strike[here] * (1 - settled) + push[here] * risen
        return _rolled_ankle(prints.ankle[here], prints.yaw[here], pitch), pitch

    # In the air, go on from the last moment on the floor, at the rate that the foot had then.
    in_air = lands[there] - leaves[here]
    share = np.maximum(progress - leaves[here], 0) / in_air
    grounded, instant = np.minimum(progress, leaves[here]), 1e-4
    ankle, pitch = standing(grounded)
    ankle_before, pitch_before = standing(grounded - instant)
    toe_bend = np.maximum(pitch, 0) * (1 - ease(share / _TOE_RELAXES))
    ankle_rate = (ankle - ankle_before) * (in_air / instant)[:, None]
    landing = _rolled_ankle(prints.ankle[there], prints.yaw[there], strike[there])
    ankle = hermite(ankle, ankle_rate, landing, share[:, None])
    pitch_rate = (pitch - pitch_before) * in_air / instant * _SPIN_KEPT
    pitch = hermite(pitch, pitch_rate, strike[there], share)

    arc = size[here] * hump(share / gait(_LIFT_ENDS)[here], gait(_LIFT_PEAK)[here])
    lift = gait(_LIFT)[here] + _SMALL_STEP_LIFT * (1 - np.minimum(prints.swing[here], 1))
    ankle[:, 2] += arc * lift
    pitch += arc * gait(_FOLLOW_THROUGH)[here]
    turn = prints.yaw[there] - prints.yaw[here]
    yaw = prints.yaw[here] + turn * ease(share)
    bow = (-1) ** parity * size[here] * (_BOW + _BOW_IN_TURNS * np.abs(turn)) * hump(share, 0.5)
    ankle += at_height(bow * np.exp(1j * yaw))
    ball_height = ankle[:, 2] + quat.rotate(quat.about_axis(0, pitch), BALL)[:, 2]
    room = np.clip((ball_height - ANKLE_HEIGHT - BALL[2]) / TOE_LENGTH, 0, 1)
    toe_bend = np.maximum(toe_bend, pitch - np.arcsin(room))  # the toes never dig in
    return SampleFoot(ankle, yaw, pitch, toe_bend, ease(np.minimum(share, 1 - share) / _FREE_AFTER))


def _rolled_ankle(flat: Ground, yaw: Floats, pitch: Floats) -> Floats:
    """Where the ankle is when the foot rocks on its ball, or on its heel."""
    pivot = np.where(pitch[:, None] > 0, BALL, HEEL)
    moved = pivot - quat.rotate(quat.about_axis(0, pitch), pivot)
    return at_height(flat, ANKLE_HEIGHT) + quat.rotate(quat.about_axis(2, yaw), moved)


def overreach(socket: Floats, foot: SampleFoot) -> Floats:
    """How far the hip must come down for the leg to reach."""
    leg = socket - foot.ankle
    return leg[:, 2] - np.sqrt(LONGEST_LEG**2 - leg[:, 0] ** 2 - leg[:, 1] ** 2)


def _rounded(span: Floats, free: Floats) -> Floats:
    """Near full reach a millimetre of span is a degree of knee: smooth the angle, in the air."""
    half_bend = np.arccos(span / (THIGH + SHIN))
    smooth = np.convolve(np.pad(half_bend, 2, "edge"), np.array([1, 3, 4, 3, 1]) / 12, "valid")
    straight = ease(2 - 2 * half_bend / _NEARLY_STRAIGHT)
    return (THIGH + SHIN) * np.cos(half_bend + free * straight * (smooth - half_bend))


def solve_leg(socket: Floats, heading: Floats, foot: SampleFoot) -> dict[str, Quats]:
    """World rotations. The knee points between where the body and the foot do."""
    span = _rounded(quat.length(socket - foot.ankle), foot.free)
    up = quat.normalize(socket - foot.ankle)
    back = quat.normalize(quat.cross(up, at_height(np.exp(1j * (heading + 2 * foot.yaw) / 3))))
    straight = quat.from_matrix(np.stack([quat.cross(back, up), back, up], axis=-1))
    at_hip = np.arccos((THIGH**2 + span**2 - SHIN**2) / (2 * THIGH * span))
    at_ankle = np.arcsin(np.sin(at_hip) * THIGH / SHIN)
    flat = quat.about_axis(2, foot.yaw)
    return {
        "thigh": quat.multiply(straight, quat.about_axis(0, -at_hip)),
        "shin": quat.multiply(straight, quat.about_axis(0, at_ankle)),
        "foot": quat.multiply(flat, quat.about_axis(0, foot.pitch)),
        "toe": quat.multiply(flat, quat.about_axis(0, foot.pitch - foot.toe_bend)),
    }
