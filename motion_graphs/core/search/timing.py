"""When each mark of a walk falls, once its legs are retimed to meet their times or the speed."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Ints
from ..graph.graph_model import RATE, Gait, Graph
from ..request import Request
from .walk import Mark, Walk


def schedule(graph: Graph, request: Request, walk: Walk, marks: list[Mark]) -> tuple[Mark, ...]:
    """The marks with their times, each on a frame of the take. Only travel is retimed."""
    since = [Mark("", 0, 0), *marks]
    own = np.diff([mark.tick for mark in since]) / RATE
    retimed = np.array([mark.arrival and request.polish for mark in marks])
    seconds = np.array([mark.lasts or ticks for mark, ticks in zip(marks, own, strict=True)])
    for index, mark in enumerate(marks):
        if mark.pacing.speed and (pace := leg_pace(graph, walk, since[index], mark)):
            seconds[index] *= np.clip(pace / mark.pacing.speed, *mark.pacing.stretch)
    first = 0
    for last, mark in enumerate(marks):
        if mark.due:
            span = np.arange(first, last + 1)
            legs = span[retimed[span]]
            budget = mark.due - seconds[: last + 1].sum() + seconds[legs].sum()
            stretch = budget / max(own[legs].sum(), 1e-9)
            seconds[legs] = own[legs] * np.clip(stretch, *mark.pacing.stretch)
            # A walk's length comes in whole ticks, which may leave a sliver over.
            sliver = mark.due - seconds[: last + 1].sum()
            seconds[last] += sliver if abs(sliver) <= 1 / RATE else 0
            first = last + 1
    frames = np.round(np.cumsum(seconds) * request.fps + 1e-6)
    frames = np.maximum.accumulate(np.maximum(frames, 1))
    return tuple(
        replace(mark, seconds=float(frame / request.fps))
        for mark, frame in zip(marks, frames, strict=True)
    )


def leg_pace(graph: Graph, walk: Walk, since: Mark, mark: Mark) -> float:
    """m/s before retiming. Along a path, polish draws the leg out to its marks."""
    pace = cruising_pace(graph, walk.frames[since.tick : mark.tick + 1]) * mark.pacing.stride
    asked = mark.progress - since.progress
    walked = walk.progress[mark.tick] - walk.progress[since.tick]
    return float(pace * asked / walked) if mark.reached and min(asked, walked) > 0 else pace


def cruising_pace(graph: Graph, frames: Ints) -> float:
    """The mean pace in m/s over these frames, leaving out any standing."""
    moving = frames[graph.frames.gaits[frames] & Gait.STAND == 0]
    return float(graph.frames.pace[moving].mean()) if len(moving) else 0.0
