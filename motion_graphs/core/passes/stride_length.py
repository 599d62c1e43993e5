"""Shorter or longer steps, for a speed that no clip has. The warp changes the travel to match."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ground, Quats
from ..base.signals import direction, slope, smooth
from ..base.skeleton import WorldPoses, at_height, from_above, to_local, to_world
from ..library.leg_ik import LegIK, turn_branch
from ..library.sampling import free_parents, girdles, upper_body
from ..search.states import STEP, UNDER_WAY
from .context import TakeContext
from .motion import Motion
from .stances import planted_frames

STRIDE_BLUR = 0.4  # seconds: it leaves how a limb is held, without its swing
BOB_BLUR = 0.07  # seconds
TOES_LEAVE = 0.01, 0.06  # hip heights that the ball rises, as the toes come off the floor


def scale_strides(motion: Motion, context: TakeContext) -> Motion:
    marks, fps = context.walk.marks, motion.fps
    shares = np.array([mark.pacing.stride for mark in marks])
    if (shares == 1).all():
        return motion
    leg = np.searchsorted([mark.tick for mark in marks], context.ticks).clip(max=len(marks) - 1)
    velocity = slope(smooth(motion.hips, STRIDE_BLUR * fps, keep_slope=True)) * fps
    going = np.interp(np.abs(velocity), (0, UNDER_WAY[1]), (0, 1))
    scale = 1 + going * (smooth(shares[leg], STEP * 0.6) - 1)
    world, body, feet = _swinging(motion, scale), motion.rig.body, motion.feet
    if body.four_legged:
        return motion.posed(_paws(motion, world, direction(velocity), scale))
    goals, turns = zip(*(_foot(motion, s, direction(velocity), scale) for s in (0, 1)), strict=True)

    # The hips go as high as leaves a standing knee bent as it was.
    hips, ankles = motion.heads[:, [limb.thigh for limb in body.legs]], np.stack(goals, axis=1)
    upright = quat.length(hips - feet[:, :, 0]) ** 2 - np.abs(from_above(hips - ankles)) ** 2
    rises = ankles[..., 2] + np.sqrt(np.maximum(upright, 0)) - hips[..., 2]
    planted = np.transpose([planted_frames(down) for down in motion.stances.any(axis=2).T])
    down = np.flatnonzero(planted.any(axis=1))
    legs = [LegIK(motion.rig, world, limb, np.zeros(len(motion))) for limb in body.legs]
    if len(down):
        rise = np.interp(range(len(motion)), down, np.where(planted, rises, np.inf).min(1)[down])
        world.heads[:, body.travels, 2] += smooth(rise, BOB_BLUR * fps)[:, None]
    for side, limb in enumerate(body.legs):
        legs[side].reach(world, goals[side], turns[side])
        if limb.toe != limb.ankle:  # toes that lay on the floor still do
            lift = (feet[:, side, 1, 2] - motion.floor[side, 1]) / body.hip_height
            back = quat.mix(
                quat.inverse(turns[side]), quat.IDENTITY, np.interp(lift, TOES_LEAVE, (0, 1))
            )
            turn_branch(motion.rig, world, limb.toe, back)
    return motion.posed(world)


def _foot(motion: Motion, side: int, heading: Ground, scale: Floats) -> tuple[Floats, Quats]:
    """Where the ankle goes, and how the foot turns: its reach, lift and roll are all scaled."""
    ankle, ball = motion.feet[:, side].swapaxes(0, 1)
    sole, floor = ball - ankle, motion.floor[side]
    pitch = np.arcsin(np.clip((floor[1] - floor[0]) / quat.length(sole), -1, 1))
    pitch -= np.arctan2(sole[:, 2], (from_above(sole) * heading.conj()).real)
    across = at_height(1j * heading)
    flatten = quat.from_rotation_vector(-across * pitch[:, None])
    turn = quat.from_rotation_vector(across * (pitch * (scale - 1))[:, None])
    # Where the ankle would be if the foot lay flat stays put as it rolls, on the heel or the ball.
    on_ball, flat = pitch[:, None] > 0, quat.rotate(flatten, sole)
    pivot = ankle + on_ball * (sole - flat)
    ahead = ((from_above(pivot) - motion.hips) * heading.conj()).real
    lift = np.maximum(pivot[:, 2] - floor[0], 0)
    pivot += at_height((scale - 1) * ahead * heading, (np.sqrt(scale) - 1) * lift)
    return pivot + on_ball * (flat - quat.rotate(turn, sole)), turn


def _paws(motion: Motion, world: WorldPoses, heading: Ground, scale: Floats) -> WorldPoses:
    """Each reaches so many times as far from under its own girdle. Bent legs have room for that."""
    body, feet = motion.rig.body, motion.feet
    ahead = from_above(feet[:, :, 1] - girdles(body, motion.heads).repeat(2, axis=1))
    ahead = (ahead * heading.conj()[:, None]).real
    unturned = np.tile(quat.IDENTITY, (len(world), 1))
    for side, limb in enumerate(body.legs):
        goal = feet[:, side, 0] + at_height((scale - 1) * ahead[:, side] * heading)
        LegIK(motion.rig, world, limb, np.zeros(len(world))).reach(world, goal, unturned)
    return world


def _swinging(motion: Motion, scale: Floats) -> WorldPoses:
    """With the back and the arms swinging so many times as far."""
    parents, upper = free_parents(motion.rig), upper_body(motion.rig)
    local = to_local(parents, motion)
    own = quat.unflip(local.rotations[:, upper])
    held = quat.normalize(smooth(own, STRIDE_BLUR * motion.fps))
    local.rotations[:, upper] = quat.mix(held, own, scale[:, None])
    return to_world(parents, local)
