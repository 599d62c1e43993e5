"""Spread what the search left over the walk: its retiming, its bends, and its small misses."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import ease, running_sum, slope, smooth, through
from ..base.skeleton import at_height
from ..footwork.paw_steps import detour
from ..graph.graph_model import RATE
from ..library.leg_ik import turn_branch
from ..library.sampling import facing, moved
from ..search.path import Path
from ..search.problem import MOST_OFF_FACING
from ..search.states import STEP
from ..search.walk import Mark, Walk
from .context import TakeContext
from .motion import Motion
from .spine import bend_spine

# Blurs, in seconds.
RETIME_BLUR, PIN_BLUR = 0.25, 0.2
RETIME_REACH = 0.7  # seconds before a mark, over which its two rates are eased together
PATH_BLUR, STRIDE_BLUR = 0.33, 0.5
LEAST_LEAD = 0.05  # metres between the feet, below which they are not stepping
MOST_PULL = 0.12  # metres toward the path, each pass: a corner is cut, not slid round
PASSES, CLEARING_PASSES = 2, 4
SLIP_SPREAD, LEAST_SPREAD = 20.0, 4.0  # a miss along a path is made up over this many times itself
FACING_SPREAD = 1.5  # metres
LEAN, LEAN_BLUR = 0.4, 0.25  # of what would balance the turn; seconds
GRAVITY = 9.81
IDLE_PACE = 0.02  # m/s that standing counts for, when a miss is shared out by distance


def mark_frames(marks: tuple[Mark, ...], fps: float) -> Ints:
    return np.array([round(mark.seconds * fps) for mark in marks])


def take_ticks(walk: Walk, fps: float, polish: bool) -> Floats:
    """For each frame of the take, the tick of the walk that it shows."""
    knots = np.r_[0, mark_frames(walk.marks, fps)]
    frames = np.arange(knots[-1] + 1)
    if not polish:
        return frames * RATE / fps
    ticks = np.array([0.0] + [mark.tick for mark in walk.marks])
    knots, ticks = _last_of_each(knots, ticks)
    # A leg keeps its own rate until shortly before its mark, so that the next leg's cannot move it.
    reach = round(RETIME_REACH * fps)
    held = np.sort(np.r_[knots, knots[1:-1][np.diff(knots[:-1]) > 2 * reach] - reach])
    knots, ticks = held, np.interp(held, knots, ticks)
    return np.maximum.accumulate(through(frames, knots, ticks, RETIME_BLUR * fps))


def warp(motion: Motion, context: TakeContext) -> Motion:
    walk, ticks, itinerary, fps = context.walk, context.ticks, context.itinerary, motion.fps
    if itinerary is None or not context.request.polish:
        return motion
    path, own, body = itinerary.path, motion.hips, motion.rig.body
    bent = smooth(np.cumsum(walk.bends), STEP * 0.6, keep_slope=True)
    yaw = np.interp(ticks, np.arange(len(bent)), bent)
    yaw -= _in_step(yaw, motion.lead, fps)
    strides = smooth(np.r_[walk.strides, walk.strides[-1:], 1][: len(bent)], STEP * 0.6)
    strides = np.interp((ticks[1:] + ticks[:-1] - 1) / 2, np.arange(len(bent)), strides)
    bending, stepped = slope(yaw), np.zeros(len(ticks), complex)
    for footwork in walk.footwork:
        done = ease((ticks - footwork.first) / (footwork.last - footwork.first))
        if body.four_legged:
            at = int(np.argmax(done > 0))
            gap = footwork.shift / facing(body, motion.heads[at]) * np.exp(-1j * yaw[at])
            yaw = yaw + detour(complex(gap), footwork.turn, body.hip_height, done)
        yaw, stepped = yaw + done * footwork.turn, stepped + done * footwork.shift
    steps = np.diff(own) * strides * np.exp(0.5j * (yaw[1:] + yaw[:-1]))
    hips = own[0] + running_sum(steps) + stepped
    marks = list(zip(mark_frames(walk.marks, fps).tolist(), walk.marks, strict=True))
    marks = [(frame, mark) for frame, mark in marks if mark.reached]
    seated = walk.at_seats(ticks)
    if path is not None:
        progress = np.interp(ticks, np.arange(len(bent)), walk.progress)
        on_it = [(at, mark) for at, mark in marks if not seated[at]]
        passes = PASSES * (2 if body.four_legged else 1)  # a gallop swings wide of a bend
        drawn, turned = _onto_path(hips, motion.lead, progress, path, on_it, fps, passes)
        hips, yaw = hips + _held(drawn - hips, seated), yaw + _held(turned, seated)

    along = running_sum(np.abs(np.diff(smooth(hips, PIN_BLUR * fps, True))) + IDLE_PACE / fps)
    pins = [(0, own[0])] + [(at, mark.place) for at, mark in marks if mark.place is not None]
    hips = hips + _pinned(along, [(at, place - hips[at]) for at, place in pins], fps)
    for _ in range(CLEARING_PASSES if itinerary.room else 0):
        assert itinerary.room is not None
        hips = hips + 1.5 * smooth(itinerary.room.push(hips, 0.02) * ~seated, PATH_BLUR * fps)
        hips = hips + _pinned(along, [(at, place - hips[at]) for at, place in pins], fps)

    faces = facing(body, motion.heads) * np.exp(1j * yaw)
    turns = [(0, -yaw[0])]
    for at, mark in marks:
        if mark.facing is not None:
            ends = along[turns[-1][0]] + FACING_SPREAD, along[at] - FACING_SPREAD
            if ends[0] < ends[1]:
                turns += [(int(rest), 0.0) for rest in np.searchsorted(along, ends)]
            off = np.angle(mark.facing / faces[at])
            turns.append((at, np.clip(off, -MOST_OFF_FACING, MOST_OFF_FACING)))
    rest = int(np.searchsorted(along, along[turns[-1][0]] + FACING_SPREAD))
    yaw += _pinned(along, turns + [(rest, 0.0)] * (rest < len(along)), fps)
    added = smooth(slope(smooth(hips, LEAN_BLUR * fps, True)) * 1j * bending, LEAN_BLUR * fps)
    # It leans into a bend that the capture did not have, with the soles kept level.
    lean = quat.from_rotation_vector(at_height(1j * added * fps**2 * LEAN / GRAVITY))
    world = moved(body, motion, at_height(hips - own), quat.multiply(lean, quat.about_axis(2, yaw)))
    if body.four_legged:
        bend_spine(motion.rig, world, yaw, context)
    for leg in body.legs:
        turn_branch(motion.rig, world, leg.ankle, quat.inverse(lean))
    return motion.posed(world)


def _held(change: Floats, seated: Flags) -> Floats:
    """A change that passes evenly over the frames at a seat."""
    frames = np.arange(len(change))
    return np.interp(frames, frames[~seated], change[~seated])


def _in_step(values: Floats, lead: Floats, fps: float) -> Floats:
    """The part that comes and goes with each stride, given how far the left foot leads.

    To correct that part of a course is to take out the hips' sway.
    """
    both = np.c_[values, lead, slope(lead) * fps / (2 * np.pi)]
    both -= smooth(both, STRIDE_BLUR * fps, keep_slope=True)
    quick, waves, blur = both[:, :1], both[:, 1:], 1.5 * STRIDE_BLUR * fps
    fit = smooth(quick * waves, blur) / (smooth(waves**2, blur) + LEAST_LEAD**2)
    return (fit * waves).sum(axis=1)


def _pinned(along: Floats, pins: list[tuple[int, complex]], fps: float) -> Floats:
    knots, values = _last_of_each(*map(np.array, zip(*pins, strict=True)))
    return through(along, knots, values, PIN_BLUR * fps)


def _last_of_each(knots: Ints, values: Floats) -> tuple[Ints, Floats]:
    keep = np.diff(knots, append=knots[-1] + 1) > 0
    return knots[keep], values[keep]


def _onto_path(
    hips: Ground,
    lead: Floats,
    progress: Floats,
    path: Path,
    marks: list[tuple[int, Mark]],
    fps: float,
    passes: int,
) -> tuple[Ground, Floats]:
    """The hips, drawn toward the path and slid along it to the marks, and the turn that takes."""
    blur = PATH_BLUR * fps

    def projected(hips: Ground, progress: Floats) -> Floats:
        point, tangent = path.at(progress)
        return progress + np.clip(((hips - point) * tangent.conj()).real, -0.2, 0.2)

    progress = projected(hips, progress)
    knots, slips = [0.0], [0.0]
    for at, mark in marks:
        if mark.place is not None and progress[at] > knots[-1]:
            slip = mark.progress - progress[at]
            spread = max(LEAST_SPREAD, SLIP_SPREAD * abs(slip - slips[-1]))
            knots += [max(knots[-1], progress[at] - spread), progress[at]]
            slips += [slips[-1], slip]
    slid = progress + np.interp(progress, knots, slips)
    (point, tangent), (new_point, new_tangent) = path.at(progress), path.at(slid)
    yaw = smooth(np.angle(new_tangent / tangent), blur, keep_slope=True)
    hips = hips + smooth(new_point - point, blur / 2, keep_slope=True)

    for _ in range(passes):
        slid = projected(hips, slid)
        point, tangent = path.at(slid)
        aside = ((hips - point) * tangent.conj()).imag
        aside = np.clip(aside - _in_step(aside, lead, fps), -MOST_PULL, MOST_PULL)
        hips = hips - smooth(1j * tangent * aside, blur)
    return hips, yaw
