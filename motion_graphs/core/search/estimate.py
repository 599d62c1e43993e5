"""An estimate of the cost that a state has still to pay, by which the beam ranks it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats
from ..graph.graph_model import RATE
from .costs import Cost, Deadline
from .states import STEP, States
from .style import Style

UNMET = 1e6  # a walk that falls short loses to any that does not
LEAD_OUT = 1.0  # metres to spare, for a stop or another ending


@dataclass(frozen=True, eq=False)
class Estimate:
    style: Style
    pace: float  # m/s
    ending: Flags | None
    deadline: Deadline | None
    by_time: bool  # with no place to get to, only the time tells when to begin the ending
    per_second: float = 1.5  # cost of the travel still to do
    miss_tolerance: float = 0.3  # metres
    dead_end: float = 40.0  # cost of being in wanted motion that will run out too soon
    spread: float = 2.0  # by which the cost of getting to the ending usually varies

    @cached_property
    def usual(self) -> tuple[float, float, float]:
        """The cost, metres and seconds of getting from the wanted motion to the ending."""
        if self.ending is None:
            return 0, 0, 0
        way = self.style.approach(self.ending)
        rows = self.style.home & np.isfinite(way.cost)
        usual = np.stack([way.cost, way.metres, way.seconds])[:, rows]
        cost, metres, seconds = np.median(usual, axis=1) if rows.any() else (0, 0, 0)
        return cost, max(self.pace, 0.1) * seconds if self.by_time else metres, seconds

    @cached_property
    def _soonest(self) -> Floats | None:
        return None if self.ending is None else self.style.soonest(self.ending)

    def of(self, states: States, remaining: Floats, owed: Cost) -> Floats:
        """The better of going straight for the ending, and of first travelling as asked."""
        style, pace, frame = self.style, max(self.pace, 0.1), states.frame
        home_cost, to_home, home_seconds = style.homeward.of(frame, states.free)
        end_cost = to_end = end_seconds = np.zeros(len(frame))
        if self.ending is not None:
            end_cost, to_end, end_seconds = style.approach(self.ending).of(frame, states.free)
        usual_cost, usual_metres, usual_seconds = self.usual
        if self.by_time:
            to_home, to_end = pace * home_seconds, pace * end_seconds

        direct = end_cost + ((remaining - to_end) / self.miss_tolerance) ** 2 + owed
        cruise = remaining - to_home - usual_metres
        around = home_cost + usual_cost + (np.minimum(cruise, 0) / self.miss_tolerance) ** 2
        # From some motion, such as a brisk walk, the ending is much further off than usual.
        unusual = np.maximum(np.minimum(end_cost, UNMET) - home_cost - usual_cost - self.spread, 0)
        overshoot = np.clip(to_end - remaining, 0, LEAD_OUT) * (unusual > 0)
        around += unusual + (overshoot / self.miss_tolerance) ** 2
        cruise = np.maximum(cruise, 0) / pace
        now, lately = (np.maximum(frame - back, states.free) for back in (0, STEP))
        doomed = states.entered & ~(style.inner.endless[now] | style.inner.endless[lately])
        lasts = (style.inner.run_end[frame] - frame) / RATE >= cruise
        around += self.dead_end * doomed * style.wanted[frame]
        around = np.where(doomed & lasts, usual_cost, around) + self.per_second * cruise
        cost = np.where(np.isinf(end_cost), np.inf, np.minimum(direct, around))
        if self.deadline:
            if self._soonest is not None:
                # Better to stop short of the mark than to run out of time to stop at all.
                ahead = (self._soonest[f] + f - frame for f in (now, lately))
                cost[states.clock + np.minimum(*ahead) > self.deadline.latest] += UNMET
            via_home = home_seconds + cruise + usual_seconds
            due = states.clock / RATE + np.where(direct < around, end_seconds, via_home)
            spare = np.maximum(self.deadline.seconds - due, 0)
            cost += self.deadline.retiming(due) + self.per_second * spare
        return cost
