"""Poses a body as it steps from footprint to footprint, in the actor's manner."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import ease, peak, slope, smooth
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_local, to_world
from ..library.leg_ik import LegIK, set_rotation, turn_branch
from ..library.sampling import facing, free_parents, moved
from .footprints import StepPlan
from .manner import SIDES, STANCE, Manner, leg_splits

GRAVITY = 9.81
SWING = 0.82  # the share of a step's time for which its foot is in the air
SMALL_HEEL_OFF, TOE_FIRST = np.radians([16, 14])  # a foot's pitch as a small step lifts, and lands
PLACING = 7.0  # m/s², the acceleration of a foot that is placed
TEMPOS = 0.8, 1.5  # the bounds of that step's time, over a walking step's
SLOWING = 1.06  # from the first step to the last
FULL_STRIDE = 0.6, 0.8  # shares of the walk's, between which a step comes to be swung
PENDULUM = 0.8  # hip heights: the body balances as if its mass were this high
ROLLING = 0.05  # seconds of travel by which the hips are ahead of that
HEEL = 0.07  # hip heights behind the ankle
CLEARANCE = 0.04  # hip heights under a swinging foot
PASSING = 0.15  # hip heights from one ankle to the other, as it swings by
FLAT = np.radians(2)  # of pitch, within which both the heel and the ball are planted
TURN_BLUR, DIP_SECONDS = 0.16, 0.08  # seconds
SOFT_KNEES = 0.008  # hip heights of reach that a leg keeps in hand, or its knee would snap
LOOK_AHEAD, MOST_LOOK = 0.35, np.radians(38)  # the head faces where the hips will, seconds later
HEAD_SHARE = 0.6  # of that is in the neck and the head, and the rest in the back


@dataclass(frozen=True, eq=False)
class Steps:
    """The first two rows are where the left and the right foot begin. Each other is a step."""

    sides: Ints
    ankles: Ground
    yaws: Floats  # radians, unwrapped: where the foot points
    hips: Ground  # where the hips would be, standing with the foot there
    headings: Floats  # and where they would face
    lifts: Floats  # seconds
    lands: Floats


@dataclass(frozen=True, eq=False)
class Stepping:
    """What the steps come to on each frame."""

    ankles: Floats  # (frames, side, 3)
    yaws: Floats  # (frames, side)
    pitches: Floats  # heel up is positive
    planted: Flags  # (frames, side, heel or ball)
    hips: Ground
    heading: Floats
    busy: Floats  # from 0 in a stand to 1 among the steps


def step_times(manner: Manner, prints: StepPlan) -> Floats:
    """Seconds for each step. A full stride swings through, and any other is placed with care."""
    turns = np.r_[0, 0, prints.headings]
    under = manner.stance[np.r_[prints.sides[:2], prints.sides]]
    balls = np.r_[0, 0, prints.places] * manner.size + np.exp(1j * turns) * (
        under + manner.ball[0, 0]
    )
    strides = (balls[2:] - balls[:-2]) * np.exp(-1j * turns[2:])
    pivots = np.abs(turns[2:] - turns[:-2]) * manner.ball[0, 0] / 2  # the toes go round an arc
    placed = np.pi * np.sqrt((np.abs(strides) + pivots) / (2 * PLACING))
    placed = np.clip(placed / SWING, *(manner.step_seconds * np.array(TEMPOS)))
    swung = np.interp(strides.real / (2 * manner.step_length), FULL_STRIDE, (0, 1))
    slowing = np.linspace(1, SLOWING, len(placed))
    return (placed + swung * (manner.step_seconds - placed)) * slowing


def follow_steps(manner: Manner, steps: Steps, times: Floats) -> Stepping:
    fps, size, shape = 1 / (times[1] - times[0]), manner.size, (len(times), 2)
    places, yaws = (
        np.tile(steps.ankles[:2], (len(times), 1)),
        np.tile(steps.yaws[:2], (len(times), 1)),
    )
    bodies = np.tile(steps.hips[:2], (len(times), 1))
    headings = np.tile(steps.headings[:2], (len(times), 1))
    pitches, rises, loads = np.zeros(shape), np.zeros(shape), np.ones(shape)
    flying, last = np.zeros(shape, bool), [0, 1]
    for row in range(2, len(steps.sides)):
        side, lift, land = steps.sides[row], steps.lifts[row], steps.lands[row]
        since, other, last[side], lasts = last[side], last[1 - side], row, land - lift
        share = np.clip((times - lift) / lasts, 0, 1)
        gone, arch = np.sin(np.pi * share / 2) ** 2, np.sin(np.pi * share) ** 2
        for values, ends in (
            (places, steps.ankles),
            (yaws, steps.yaws),
            (bodies, steps.hips),
            (headings, steps.headings),
        ):
            values[:, side] += gone * (ends[row] - ends[since])
        ahead = np.exp(1j * steps.headings[other])
        midway = (steps.ankles[row] + steps.ankles[since]) / 2 - steps.ankles[other]
        outward = max(PASSING * size - SIDES[side] * (midway / ahead).imag, 0)
        places[:, side] += arch * outward * 1j * SIDES[side] * ahead

        # The heel rises by as much as the foot trails, or as it is about to stride forward.
        stride = (steps.ankles[row] - steps.ankles[since]) / np.exp(1j * steps.yaws[row])
        apart = (steps.ankles[other] - steps.ankles[since]) / np.exp(1j * steps.yaws[since])
        trails = np.hypot(max(apart.real, 0), max(abs(apart.imag) - 2 * STANCE * size, 0) / 2)
        forward = float(np.clip(max(stride.real / 2, trails) / manner.step_length, 0, 1))
        reaching = ((steps.ankles[row] - steps.ankles[other]) / ahead).real / manner.step_length
        off = SMALL_HEEL_OFF + (manner.heel_off - SMALL_HEEL_OFF) * forward
        on = np.interp(reaching, [-0.3, 0.25, 1], [TOE_FIRST, 0, -manner.heel_strike])
        keys = lift + lasts * np.array([-0.3 - 0.4 * forward, 0.15, 0.95, 1.35])
        for start, stop, change in zip(keys, keys[1:], (off, on - off, -on), strict=False):
            pitches[:, side] += change * ease((times - start) / (stop - start))
        rises[:, side] += CLEARANCE * size * arch
        flying[:, side] |= (share > 0) & (share < 1)
        outside = np.maximum(lift - times, times - land) / (lasts * (1 / SWING - 1))
        loads[:, side] = np.minimum(loads[:, side], np.clip(outside, 1e-6, 1))

    # With its heel up a foot turns about the ball, and with its toes up it stands on the heel.
    lever = -(manner.ball[:, 0] + 1j * manner.ball[:, 2])
    rolled = lever * (np.exp(-1j * np.maximum(pitches, 0)) - 1)
    rises += rolled.imag + HEEL * size * np.sin(np.maximum(-pitches, 0))
    ankles = at_height(places + rolled.real * np.exp(1j * yaws), manner.floor[:, 0] + rises)
    planted = ~flying[..., None] & np.stack([pitches < FLAT, pitches > -FLAT], axis=-1)
    centred = places - manner.stance.real.mean() * np.exp(1j * headings)
    # Feet that stand unevenly do not put the weight midway between them.
    ends = np.array([(bodies - centred)[row].mean() for row in (0, -1)])
    done = ease((times - steps.lifts[2]) / (steps.lands[-1] - steps.lifts[2]))
    pressure = (
        (centred * loads).sum(axis=1) / loads.sum(axis=1) + ends[0] + done * (ends[1] - ends[0])
    )
    # The weight rolls along each foot, the way that the body is going.
    hips = _balanced(pressure, PENDULUM * size, fps)
    hips += ROLLING * fps * smooth(slope(hips), TURN_BLUR * fps)
    heading = smooth(headings.mean(axis=1), TURN_BLUR * fps)
    busy = smooth(1.0 * peak(flying.any(axis=1), manner.step_seconds * fps / 3), TURN_BLUR * fps)
    return Stepping(ankles, yaws, pitches, planted, hips, heading, busy)


def _balanced(pressure: Ground, height: float, fps: float) -> Ground:
    """Where a mass must be, at that height, for its weight to fall on these points.

    An inverted pendulum has x - (height / g) x'' = pressure, which is this blur. It gives the
    shift of weight before a step, the sway, and the settling afterwards.
    """
    frames = np.sqrt(height / GRAVITY) * fps
    reach = int(6 * frames)
    kernel = np.exp(-np.abs(np.arange(-reach, reach + 1)) / frames)
    return np.convolve(np.pad(pressure, reach, "edge"), kernel / kernel.sum(), "valid")


def pose_steps(
    manner: Manner,
    base: WorldPoses,
    stepping: Stepping,
    body_share: Floats,
    feet_share: Floats,
    fps: float,
) -> WorldPoses:
    """The base poses, with the steps laid over them by these shares: (frames,), (frames, side)."""
    library, body = manner.library, manner.library.body
    parents, faces = free_parents(library), facing(body, base.heads)
    own_ankles = base.heads[:, [leg.ankle for leg in body.legs]]
    ankles = own_ankles + feet_share[..., None] * (stepping.ankles - own_ankles)
    yaw = np.unwrap(np.angle(np.exp(1j * stepping.heading) / faces))
    yaw = body_share * (yaw - 2 * np.pi * np.round(yaw[0] / (2 * np.pi)))

    splits = leg_splits(ankles, faces * np.exp(1j * yaw)) - leg_splits(own_ankles, faces)
    splits = smooth(splits, DIP_SECONDS * fps / 2) * body_share[:, None]
    local, swing = to_local(parents, base), np.tensordot(splits, manner.swing, 1)
    swung = Poses(quat.multiply(local.rotations, quat.from_rotation_vector(swing)), local.offsets)
    shifts = body_share * (stepping.hips - from_above(base.heads[:, body.hips]))
    world = moved(body, to_world(parents, swung), at_height(shifts), quat.about_axis(2, yaw))

    frames = np.arange(len(base))
    look = np.interp(frames + LOOK_AHEAD * fps, frames, stepping.heading) - stepping.heading
    look = MOST_LOOK * np.tanh(look / MOST_LOOK) * body_share
    back, neck = manner.back[:-2], manner.back[-2:]
    for joints, share in (back, 1 - HEAD_SHARE), (neck, HEAD_SHARE):
        for joint in joints:
            turn_branch(library, world, joint, quat.about_axis(2, look * share / len(joints)))

    legs = [LegIK(library, world, limb, body_share) for limb in body.legs]
    excess = np.max([leg.too_high(world, ankles[:, side]) for side, leg in enumerate(legs)], axis=0)
    excess, dip = excess + SOFT_KNEES * manner.size * stepping.busy, np.zeros(len(base))
    for _ in range(2):  # a blur falls a little short of a sharp peak
        dip += smooth(peak(np.maximum(excess - dip, 0), DIP_SECONDS * fps / 2), DIP_SECONDS * fps)
    world.heads[:, body.travels, 2] -= (dip * body_share)[:, None]
    for side, leg in enumerate(legs):
        limb, level = leg.limb, quat.about_axis(2, stepping.yaws[:, side])
        pitches = stepping.pitches[:, side]
        # The toes stay on the floor as the heel rises.
        foot, toes = (
            quat.mix(
                base.rotations[:, joint],
                quat.multiply(quat.multiply(level, quat.about_axis(1, pitch)), flat),
                feet_share[:, side],
            )
            for joint, pitch, flat in zip(
                (limb.ankle, limb.toe),
                (pitches, np.minimum(pitches, 0.3 * pitches)),
                manner.flat[side],
                strict=True,
            )
        )
        # The knee points where the foot does.
        twist = np.angle(
            np.exp(1j * (stepping.yaws[:, side] - SIDES[side] * manner.toe_out - yaw)) / faces
        )
        turn_branch(
            library, world, limb.thigh, quat.about_axis(2, twist * feet_share[:, side] * body_share)
        )
        leg = LegIK(library, world, limb, body_share)
        leg.reach(
            world,
            ankles[:, side],
            quat.multiply(foot, quat.inverse(world.rotations[:, limb.ankle])),
        )
        if limb.toe != limb.ankle:
            set_rotation(library, world, limb.toe, toes)
    return world
