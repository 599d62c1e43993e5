"""A cycle that travels begins as the left foot lands, and is a whole number of strides long."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.signals import running_sum, spans
from ..graph.graph_model import RATE
from .pacing import STRIDES
from .segments import Segment
from .style import Style

SWING = 5  # frames in the air before a landing: with fewer, the foot only rocked
OFF_STRIDE = 0.06  # the share by which a first stride differs from the usual one, that costs 1
OFF_TURN = np.radians(20)  # and likewise, how much more or less it turns than the way does
STRETCHING = 2.0  # times as much is seen of a longer step as of a shorter one
UNSEEN = 0.03  # the share of a stride that the warp makes up by itself


@dataclass(frozen=True, eq=False)
class Landings:
    """Those of the left foot in a style, each with the stride that it begins."""

    frames: Ints  # the last in a clip has the stride before it
    metres: Floats
    paces: Floats  # m/s
    turns: Floats  # radians

    @classmethod
    def of(cls, style: Style) -> "Landings":
        graph = style.graph
        lifts, lands = spans(~graph.frames.contacts[:, 0].any(axis=1))
        lands = lands[(lands - lifts >= SWING) & (lands < len(graph.track))]
        captured = style.wanted & ~graph.made
        lands = lands[captured[lands] & (graph.track[lands - SWING] == graph.track[lands])]
        whole = np.flatnonzero(lands[1:] <= style.inner.run_end[lands[:-1]])
        along = running_sum(graph.frames.pace) / RATE
        metres = np.diff(along[lands])[whole]
        paces = metres / np.diff(lands)[whole] * RATE
        turns = np.angle(graph.frames.facing[lands[1:]] / graph.frames.facing[lands[:-1]])[whole]
        frames, rows = np.unique(np.r_[lands[whole], lands[whole + 1]], return_index=True)
        return cls(frames, *(np.tile(own, 2)[rows] for own in (metres, paces, turns)))

    def usual(self, pace: float) -> float:
        """Metres, of those that are nearest to this pace. 0 if there is none."""
        nearest = np.argsort(np.abs(self.paces - pace))[: 1 + len(self.paces) // 3]
        return float(np.median(self.metres[nearest])) if len(nearest) else 0.0

    def costs(self, pace: float, bend: float) -> Floats:
        """Of beginning a cycle with each, on a way that turns by so many radians a metre."""
        unusual = np.log(self.metres / self.usual(pace)) / OFF_STRIDE
        return unusual**2 + ((self.turns - bend * self.metres) / OFF_TURN) ** 2


def in_whole_strides(segment: Segment, anchor: int) -> Segment:
    """With its steps made shorter or longer, so that it can end on the frame that it begins on."""
    strides, asked = Landings.of(segment.style), segment.pacing.stride
    if anchor not in strides.frames:
        return segment
    fit = segment.visit.length / strides.metres[strides.frames == anchor][0]
    shares = fit / np.maximum(np.floor(fit / asked) + np.arange(2), 1)
    seen = np.abs(np.log(shares / asked)) * np.where(shares > max(asked, 1), STRETCHING, 1)
    share = float(np.clip(shares[seen.argmin()], *STRIDES))
    if abs(share - asked) < UNSEEN:
        return segment
    return replace(segment, pacing=replace(segment.pacing, stride=share))
