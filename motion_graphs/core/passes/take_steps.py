"""The pass that gives steps to a stand which the warp has slid or turned."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Ground, Ints
from ..base.signals import ease, spans
from ..base.skeleton import from_above, joined
from ..footwork.footprints import plan_round, plan_steps
from ..footwork.manner import SIDES, Manner
from ..footwork.stepping import SWING, Steps, follow_steps, pose_steps, step_times
from ..graph.graph_model import RATE
from ..library.sampling import facing
from ..search.step_moves import SETTLE, WIND_UP, corners
from ..search.walk import Footwork
from .context import TakeContext
from .motion import Motion
from .step_paws import step_paws

SHARED_WITHIN = 1.1  # seconds: a stop's or a start's step that is further off is left as it is
RETIMED = 1.4  # times that, within which it then lies in the take
SHORTEST_SWING = 0.2  # seconds: a shorter one is a shuffle, and not worth sharing
STRETCH = 0.5, 1.3  # the bounds of the steps' time, over what they would take at ease
HANDOVER = 0.15  # seconds over which a standing foot goes from the capture's pose to a flat one


def take_steps(motion: Motion, context: TakeContext) -> Motion:
    for footwork in context.walk.footwork:
        first, last = np.searchsorted(context.ticks, [footwork.first, footwork.last - 1e-6])
        if (manner := context.repertoire.manner) is None:
            motion = step_paws(motion, int(first), min(int(last), len(motion) - 1))
            continue
        footwork = replace(
            footwork,
            after_stop=footwork.after_stop and _steps_near(context, footwork.first, -1),
            before_start=footwork.before_start and _steps_near(context, footwork.last, 1),
        )
        via, last = _corners(context, footwork), min(last, len(motion) - 1)
        motion = _stepped(motion, manner, footwork, via, int(first), int(last))
    return motion


def _corners(context: TakeContext, footwork: Footwork) -> Ground:
    """Those of its leg's way round the obstacles, if the steps go all that way."""
    if not (context.itinerary and footwork.shift) or footwork.at_seat:
        return np.zeros(0, complex)
    leg = sum(mark.arrival and mark.tick <= footwork.first for mark in context.walk.marks)
    return corners(context.itinerary.room, context.segments[leg].visit.way)


def _steps_near(context: TakeContext, tick: int, way: int) -> bool:
    """Whether there is a step to share. It goes by the walk, so that no retiming changes it."""
    ticks = tick + way * np.arange(round(SHARED_WITHIN * RATE) + 1)
    frames = context.walk.frames[ticks.clip(0, len(context.walk.frames) - 1)]
    return not context.graph.frames.contacts[frames].any(axis=2).all()


def _stepped(
    motion: Motion, manner: Manner, footwork: Footwork, via: Ground, first: int, last: int
) -> Motion:
    """Between these frames the motion stands, and is moved as a whole."""
    fps, size = motion.fps, manner.size
    before = _swing_beside(motion, first, -1) if footwork.after_stop else None
    after = _swing_beside(motion, last, 1) if footwork.before_start else None
    feet, hips = from_above(motion.feet), motion.hips[[first, last]]
    faces = facing(motion.rig.body, motion.heads[[first, last]])
    if footwork.at_seat:
        hips = feet[[first, last], :, 0].mean(axis=1) - faces * manner.stance.mean()
    turn = footwork.turn + float(np.angle(faces[1] / faces[0] * np.exp(-1j * footwork.turn)))
    *passing, place = ((np.r_[via, hips[1]] - hips[0]) / faces[0] / size).tolist()
    if passing:
        prints = plan_round(tuple(passing), place, turn)
    else:
        prints = plan_steps(place, turn, before[0] if before else -1, after[0] if after else -1)

    # Each foot keeps its place under the body, as that changes from the first stance to the last.
    sides, count = np.r_[0, 1, prints.sides], len(prints.sides)
    bodies = hips[0] + faces[0] * size * np.r_[0, 0, prints.places]
    headings = np.angle(faces[0]) + np.r_[0, 0, prints.headings]
    soles = feet[..., 1] - feet[..., 0]
    under = (feet[[first, last], :, 0] - hips[:, None]) / faces[:, None]
    toes = np.angle(soles[[first, last]] / faces[:, None])
    which = np.r_[0, 0, np.full(count - 2, 2), 1, 1], sides
    ankles = bodies + np.exp(1j * headings) * np.r_[under, [manner.stance]][which]
    yaws = headings + np.r_[toes, [manner.toe_out * SIDES]][which]

    periods = step_times(manner, prints)[bool(before) : count - bool(after)]
    opens = before[2] / fps if before else first / fps + WIND_UP
    closes = after[1] / fps - (1 - SWING) * manner.step_seconds if after else last / fps - SETTLE
    periods *= np.clip((closes - opens) / max(periods.sum(), 1e-3), *STRETCH)
    lands = (closes - periods.sum() if after else opens) + periods.cumsum()
    lifts = lands - SWING * periods
    for swing, row, end in (before, None, 0), (after, -1, len(lands) + bool(before)):
        if swing:
            side, lift, land = swing
            lifts, lands = np.insert(lifts, end, lift / fps), np.insert(lands, end, land / fps)
            # The shared step still leaves from, or lands on, the capture's own footprint.
            row, flat = (
                (side, _flattest(motion, side, lift, -1))
                if row is None
                else (row, _flattest(motion, side, land, 1))
            )
            bodies[row] += feet[flat, side, 0] - ankles[row]
            ankles[row] = feet[flat, side, 0]
            yaws[row] += np.angle(soles[flat, side] * np.exp(-1j * yaws[row]))
    steps = Steps(sides, ankles, yaws, bodies, headings, np.r_[0, 0, lifts], np.r_[0, 0, lands])

    begins = lifts[0] * fps if before else min(first, (lifts[0] - WIND_UP) * fps)
    ends = lands[-1] * fps if after else max(last, (lands[-1] + HANDOVER) * fps)
    frames = np.arange(max(int(begins), 0), min(int(ends) + 1, len(motion)))
    times = frames / fps
    stepping = follow_steps(manner, steps, times)
    # Within a shared step, the made motion takes over from the capture's, or hands back to it.
    rise = ease((times - times[0]) / max((lands if before else lifts)[0] - times[0], HANDOVER))
    fall = ease((times[-1] - times) / max(times[-1] - (lifts if after else lands)[-1], HANDOVER))
    shares = np.empty((len(frames), 2))
    for side in range(2):
        mine = np.flatnonzero(prints.sides == side)
        start = min(lifts[mine[0]] - HANDOVER, first / fps) - HANDOVER
        stop = max(lands[mine[-1]] + HANDOVER, last / fps) + HANDOVER
        taking = ease((times - max(start, times[0])) / HANDOVER)
        leaving = ease((min(stop, times[-1]) - times) / HANDOVER)
        shares[:, side] = (rise if before and side == before[0] else taking) * (
            fall if after and side == after[0] else leaving
        )
    posed = pose_steps(manner, motion[frames], stepping, rise * fall, shares, fps)

    stances, planted = motion.stances.copy(), stepping.planted[1:] & stepping.planted[:-1]
    stances[frames[:-1]] = np.where(shares[1:, :, None] > 0.5, planted, stances[frames[:-1]])
    poses = joined(motion[: frames[0]], posed, motion[frames[-1] + 1 :])
    return replace(motion.posed(poses), stances=stances)


def _swing_beside(motion: Motion, frame: int, way: int) -> tuple[int, int, int] | None:
    """The foot, lift and landing of the last swing before a frame (-1), or the first after (1)."""
    swings = [
        (side, int(lift), int(land))
        for side, down in enumerate(motion.stances.any(axis=2).T)
        for lift, land in zip(*spans(~down), strict=True)
        if 0 <= (lift - frame if way > 0 else frame - land) <= RETIMED * SHARED_WITHIN * motion.fps
        and land - lift >= SHORTEST_SWING * motion.fps
        and lift > 0
        and land < len(down)
    ]
    return min(swings, key=lambda swing: way * swing[1], default=None)


def _flattest(motion: Motion, side: int, frame: int, way: int) -> int:
    """The nearest frame in that direction on which the foot is flat, or else this one."""
    frames: Ints = np.clip(frame + way * np.arange(round(motion.fps / 2)), 0, len(motion) - 2)
    return int(frames[motion.stances[frames, side].all(axis=1).argmax()])
