"""Checks where new motion meets the frames of a take that are kept."""

import numpy as np

from .base import quat
from .base.notices import UNMET, Notice
from .base.skeleton import WorldPoses, from_above, joined
from .environment.level import where
from .passes.footholds import soles
from .pipeline import Take

# A hip or a foot jumps where its step from frame to frame changes by this many hip heights, and
# by this many times what it does anywhere else.
JUMP, UNUSUAL = 0.1, 2.0
OFF_FLOOR = 0.2  # hip heights: more than a hand-off can take up unseen
DOWN_SHARE = 0.25  # of the time, a foot is down even in a sprint


def seam_notices(take: Take) -> list[Notice]:
    """The shortfalls of a redone range, or of an extension."""
    context, scale = take.context, take.context.request.scale
    before = context.before.poses if context.before else None
    after = context.after.poses if context.after and context.ends_in_place else None
    size, notices = take.motion.rig.body.hip_height, []
    for kept, frame in (before, 0), (after, len(context.ticks) - 1):
        if kept is not None and abs(height := _height(take, kept)) > OFF_FLOOR * size:
            text = (
                f"The frames that are kept at {where(take.motion.hips[frame], scale)} are"
                f" {abs(height) * scale:.2f} m {'above' if height > 0 else 'below'} the floor, so"
                " the take jumps there: give it the ground that they were baked on, or bake it anew"
            )
            notices.append(Notice("jump", text, UNMET))
    return notices or _jumps(take, before, after)


def _height(take: Take, kept: WorldPoses) -> float:
    """Of the lower foot above the ground, while one is down."""
    body, terrain = take.motion.rig.body, take.context.terrain
    sole = soles(body, kept, take.motion.floor, body.hip_height)[:, :, 1:3]
    lowest = sole[..., 2].min(axis=(1, 2))
    if terrain:
        gaps = sole[..., 2] - terrain.heights(from_above(sole), lowest[:, None, None])
        gaps = np.nan_to_num(gaps, nan=np.inf).min(axis=(1, 2))
        if np.isinf(gaps).all():
            place = complex(from_above(kept.heads[-1, body.hips]))
            return float(np.nan_to_num(lowest[-1] - terrain.nearest_floor(place, lowest[-1])))
        lowest = gaps[np.isfinite(gaps)]
    return float(np.quantile(lowest, DOWN_SHARE))


def _jumps(take: Take, before: WorldPoses | None, after: WorldPoses | None) -> list[Notice]:
    body, scale = take.motion.rig.body, take.context.request.scale
    poses, seams = take.motion[: len(take.context.ticks)], []
    if before is not None:
        poses, seams = joined(before, poses[1:]), [len(before) - 1]
    if after is not None:
        poses, seams = joined(poses[:-1], after), [*seams, len(poses) - 1]
    points = poses.heads[:, [body.hips, *(leg.ankle for leg in body.legs)]]
    jolts = np.r_[0, quat.length(np.diff(points, 2, axis=0)).max(axis=1), 0][: len(poses)]
    near = (np.abs(np.arange(len(poses))[:, None] - np.array(seams, int)) <= 1).any(axis=1)
    worst = int((jolts * near).argmax())
    usual = jolts[~near].max(initial=0)
    if not near[worst] or jolts[worst] <= max(JUMP * body.hip_height, UNUSUAL * usual):
        return []
    text = (
        f"The take jumps by {jolts[worst] * scale:.2f} m where it meets the frames that are kept,"
        f" at {where(complex(from_above(points[worst, 0])), scale)}: try another seed or range"
    )
    return [Notice("jump", text, UNMET)]
