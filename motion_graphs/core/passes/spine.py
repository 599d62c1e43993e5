"""An animal's back bends along a turn that was not captured, so its hind feet track its fore."""

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.signals import ease, slope, smooth
from ..base.skeleton import WorldPoses, from_above, rest_heads
from ..library.leg_ik import turn_branch
from ..library.library_model import Library
from ..library.sampling import girdles
from ..library.survey import children_of, fork, lineage
from .context import TakeContext

MOST_BEND = np.radians(50)  # from the hips to the shoulders
NECK = 0.5  # of that, more: the head looks into the turn
UNDER_WAY = 1.0  # hip heights a second
ON_THE_SPOT, BLUR = 0.35, 0.2  # seconds: the shoulders' lead in a turn with no travel; a blur


def bend_spine(rig: Library, world: WorldPoses, yaw: Floats, context: TakeContext) -> None:
    """In place. The shoulders head as the hips will when they get there: `yaw` is what they add."""
    body, parents, frames = rig.body, rig.skeleton.parents, np.arange(len(world))
    fps, loops = context.request.fps, context.request.loop
    # It is the character's back that must fit the turn.
    shown = context.character.target.library if context.character else rig
    hind, fore = from_above(girdles(shown.body, rest_heads(shown.skeleton)))
    hips = from_above(world.heads[:, body.hips])
    pace = np.abs(slope(smooth(hips, 2 * BLUR * fps, keep_slope=True))) * fps
    going, rate = ease(pace / (UNDER_WAY * body.hip_height)), smooth(slope(yaw), BLUR * fps)
    lead = fps * abs(fore - hind) / np.maximum(pace, UNDER_WAY * body.hip_height)
    at = frames + going * lead / 2
    rate = np.interp(at, frames, rate, period=frames[-1] if loops else None)
    bend = smooth(rate * (going * lead + (1 - going) * ON_THE_SPOT * fps), BLUR * fps / 2)
    bend = MOST_BEND * np.tanh(bend / MOST_BEND)

    chest = fork(parents, body.legs[2].thigh, body.legs[3].thigh)
    back = [joint for joint in lineage(parents, chest) if joint not in lineage(parents, body.hips)]
    for joint in back:
        turn_branch(rig, world, joint, quat.about_axis(2, bend / len(back)))
    for joint in children_of(parents)[chest] if back else ():
        if not any(joint in lineage(parents, leg.thigh) for leg in body.legs):
            turn_branch(rig, world, joint, quat.about_axis(2, NECK * bend))
