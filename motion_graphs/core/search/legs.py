"""The legs that could serve a stage: the usual ways to its mark, and those to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..graph.model import RATE, Gait
from ..request import Request
from .guides import AlongPath, ForAWhile, Guide, ToMark
from .itinerary import Itinerary
from .leg import OFF_PACE, Leg
from .stages import Stage
from .steering import LAST_TURN, Bearing, guide_to_mark, turn_radius

HOPELESS = 1.3  # times the fastest pace: with more needed, the take runs at its own rate
# The most that a clip out of favour costs a second, so that no take repeats one stretch for long.
VARIETY, WANDERLUST = 0.6, 2.5
SWINGING_WIDE = 1.5  # metres of detour, past which a turn on the spot is worth a try
WIDER = 1.6  # times the usual room to turn in


@dataclass(frozen=True, eq=False)
class Legs:
    request: Request
    itinerary: Itinerary
    stage: Stage
    start: Bearing
    then: complex | None  # the next mark
    budget: float

    def usual(self) -> Iterator[Leg]:
        visit, style, path = self.stage.visit, self.stage.style, self.itinerary.path
        if visit.place is None:
            yield self._wander()
            return
        if path is not None:
            yield self._leg(
                AlongPath(path, visit.progress, self.request.tolerance / 4), visit.length
            )
            return
        leg = self._to_mark(self.stage, self.then)
        yield leg
        spins = Gait.STAND | Gait.TURN
        swings_wide = leg.length > abs(visit.place - self.start.place) + SWINGING_WIDE
        if swings_wide and self.stage.halts and visit.facing is not None and visit.way is None:
            gaits = style.graph.frames.gaits[style.allowed]
            if (gaits & spins == spins).any():
                yield self._leg(
                    ToMark(visit.place, turn_radius(leg.pace), visit.facing), visit.length
                )

    def fallbacks(self) -> Iterator[Leg]:
        """For a mark with a heading: with more room to turn, and then with the place alone."""
        visit = self.stage.visit
        if self.itinerary.path is not None or visit.place is None:
            return
        if visit.facing is not None:
            yield self._to_mark(self.stage, self.then, WIDER)
        if visit.facing is not None or self.then is not None:
            leg = self._to_mark(replace(self.stage, visit=replace(visit, facing=None)), None)
            yield replace(leg, must_face=False)

    def _pace(self, length: float) -> float:
        stage = self.stage
        hurried = stage.pace * (
            length / max(stage.visit.length, 0.1) if self.budget and length else 1
        )
        return float(np.clip(hurried, stage.style.paces[0], stage.style.paces[2]))

    def _to_mark(self, stage: Stage, then: complex | None, width: float = 1.0) -> Leg:
        length = stage.visit.length
        pace, polish, room = self._pace(length), self.request.polish, self.itinerary.room
        guide = guide_to_mark(self.start, stage, then, pace, polish, room, width)
        return self._leg(guide, guide.end if isinstance(guide, AlongPath) else length)

    def _wander(self) -> Leg:
        loop = self.request.loop
        heading = self.itinerary.facing if loop else None
        leg = self._leg(ForAWhile(self.budget, max(self._pace(0), 0.1), heading), 0)
        if loop:
            return leg  # it must end in step, and so needs a deadline's give in its length
        return replace(leg, budget=0, frames=max(1, round(self.budget * RATE)), whim=WANDERLUST)

    def _leg(self, guide: Guide, length: float) -> Leg:
        request, stage = self.request, self.stage
        return Leg(
            guide=guide,
            style=stage.style,
            pace=self._pace(length),
            length=length,
            polish=request.polish,
            seed=request.seed,
            budget=self.budget,
            ending=stage.ending,
            onward=stage.onward,
            likeness=stage.likeness,
            room=self.itinerary.room,
            walking_distances=stage.visit.distances,
            facing=stage.visit.facing,
            last_turn=LAST_TURN * (stage.halts and request.polish and not request.loop),
            retimes=not (self.budget and length > HOPELESS * self.budget * stage.style.paces[2]),
            off_pace=OFF_PACE / (2 if request.speed else 1),
            whim=0 if request.loop else VARIETY,
        )
