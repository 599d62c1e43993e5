"""When each mark of a walk falls, once its legs are retimed to meet their times or the speed."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Ints
from ..graph.graph_model import RATE, Gait, Graph
from ..request import Request
from .beam import Move
from .problem import MOST_RETIME
from .walk import Mark, Walk

STRETCH_LIMITS = 1 / (1 + MOST_RETIME), 1 + MOST_RETIME


@dataclass(frozen=True)
class Part:
    moves: list[Move]
    mark: Mark
    retimed: bool  # a leg is; a wait or a performance is not


def schedule(graph: Graph, request: Request, walk: Walk, parts: list[Part]) -> tuple[Mark, ...]:
    """Every mark falls on a frame of the take."""
    ticks = np.cumsum([0] + [sum(move.frames for move in part.moves) for part in parts])
    marks = [Mark("", 0, 0)]
    marks += [replace(p.mark, tick=int(tick)) for p, tick in zip(parts, ticks[1:], strict=True)]
    own = np.diff(ticks) / RATE
    retimed = np.array([part.retimed and request.polish for part in parts])
    seconds = own.copy()
    if request.speed:
        for index in np.flatnonzero(retimed):
            pace = leg_pace(graph, walk, marks[index], marks[index + 1])
            seconds[index] *= np.clip(pace / request.speed, *STRETCH_LIMITS) if pace else 1
    first = 0
    for last, part in enumerate(parts):
        if part.mark.due:
            span = np.arange(first, last + 1)
            legs = span[retimed[span]]
            budget = part.mark.due - seconds[: last + 1].sum() + seconds[legs].sum()
            stretch = budget / max(own[legs].sum(), 1e-9)
            seconds[legs] = own[legs] * np.clip(stretch, *STRETCH_LIMITS)
            # A walk's length comes in whole ticks, which may leave a sliver over.
            sliver = part.mark.due - seconds[: last + 1].sum()
            seconds[last] += sliver if abs(sliver) <= 1 / RATE else 0
            first = last + 1
    frames = np.round(np.cumsum(seconds) * request.fps + 1e-6)
    frames = np.maximum.accumulate(np.maximum(frames, 1))
    return tuple(
        replace(mark, seconds=float(frame / request.fps))
        for mark, frame in zip(marks[1:], frames, strict=True)
        if not mark.on_the_way
    )


def leg_pace(graph: Graph, walk: Walk, since: Mark, mark: Mark) -> float:
    """m/s before retiming. Along a path, polish draws the leg out to its marks."""
    pace = cruising_pace(graph, walk.frames[since.tick : mark.tick + 1])
    asked = mark.progress - since.progress
    walked = walk.progress[mark.tick] - walk.progress[since.tick]
    return float(pace * asked / walked) if mark.reached and min(asked, walked) > 0 else pace


def cruising_pace(graph: Graph, frames: Ints) -> float:
    """m/s over these frames, but for any standing."""
    moving = frames[graph.frames.gaits[frames] & Gait.STAND == 0]
    return float(graph.frames.pace[moving].mean()) if len(moving) else 0.0
