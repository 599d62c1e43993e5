"""The legs that could serve a segment: the usual ways to its mark, and those to fall back on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats
from ..graph.graph_model import RATE, Gait
from ..request import Request
from .choose_guide import LAST_TURN, Bearing, guide_to_mark, turn_radius
from .cost_to_go import Prospects
from .gradient import climbing
from .guides import FANCY_SECONDS, AlongPath, ForAWhile, Guide, ToMark
from .itinerary import Itinerary
from .problem import OFF_PACE, Leg
from .segments import Segment

HOPELESS = 1.3  # times the fastest pace: with more needed, the take runs at its own rate
# The most that a clip out of favour costs a second, so that no take repeats one stretch for long.
VARIETY, WANDERLUST = 0.6, 3.5
SWINGING_WIDE = 1.5  # metres of detour, past which a turn on the spot is worth a try
SHORT_MOVE, FURTHER = 2.5, (0.4, 0.8, 1.3, 1.8)  # metres
SETTING_OFF = 0.4  # m/s: slower than this, a leg begins with a start
LEAST_STRIDE = 0.12  # of the captured one
FANCY = np.radians(120)  # the most that a wanderer means to turn at a time
WIDER = 1.6  # times the usual room to turn in


@dataclass(frozen=True, eq=False)
class Legs:
    request: Request
    itinerary: Itinerary
    segment: Segment
    start: Bearing
    then: complex | None  # the next mark
    budget: float

    def usual(self) -> Iterator[Leg]:
        visit, style, path = self.segment.visit, self.segment.style, self.itinerary.path
        if visit.place is None:
            yield self._wander()
            return
        if path is not None:
            yield self._leg(
                AlongPath(path, visit.progress, self.request.tolerance / 4), visit.length
            )
            return
        leg = self._to_mark(self.segment, self.then)
        yield leg
        segment, gap = self.segment, visit.place - self.start.place
        if (
            segment.halts
            and self.start.pace < SETTING_OFF
            and self.request.polish
            and visit.way is None
            and 0 < abs(gap) < SHORT_MOVE
        ):
            # No start and stop is that short: walk to a mark further on, and let polish draw it in.
            for further in (
                extra for extra in FURTHER if abs(gap) > LEAST_STRIDE * (abs(gap) + extra)
            ):
                place = visit.place + further * gap / abs(gap)
                far = replace(visit, place=place, length=visit.length + further)
                yield self._to_mark(replace(segment, visit=far), None)
        spins = Gait.STAND | Gait.TURN
        swings_wide = leg.length > abs(visit.place - self.start.place) + SWINGING_WIDE
        if swings_wide and self.segment.halts and visit.facing is not None and visit.way is None:
            gaits = style.graph.frames.gaits[style.allowed]
            if (gaits & spins == spins).any():
                yield self._leg(
                    ToMark(visit.place, turn_radius(leg.pace), visit.facing), visit.length
                )

    def fallbacks(self) -> Iterator[Leg]:
        """With more room to turn, or with the place alone to meet."""
        segment, visit = self.segment, self.segment.visit
        if self.itinerary.path is not None or visit.place is None:
            return
        gap = visit.place - self.start.place
        if visit.facing is not None:
            yield self._to_mark(segment, self.then, WIDER)
        if visit.facing is not None or self.then is not None:
            yield replace(self._to_mark(self._facing(None), None), must_face=False)
        if visit.facing is None and not self.budget and 0 < abs(gap) < SHORT_MOVE:
            # It lies inside the tightest turn: go on, and come round to it.
            yield self._to_mark(self._facing(-self.start.course), None, WIDER)

    def _facing(self, facing: complex | None) -> Segment:
        return replace(self.segment, visit=replace(self.segment.visit, facing=facing))

    def _onward_facing(self) -> complex | None:
        """At a halt with no facing of its own, it should not end up turned from the way it came."""
        visit, path = self.segment.visit, self.itinerary.path
        if not self.segment.halts or visit.place is None or self.request.after is not None:
            return None
        if path is not None:
            return complex(path.at(np.array(visit.progress))[1])
        gap = visit.place - self.start.place if visit.way is None else visit.way[-1] - visit.way[-2]
        return gap / abs(gap) if visit.length > SHORT_MOVE else None

    def _pace(self, length: float) -> float:
        segment = self.segment
        hurried = segment.pace * (
            length / max(segment.visit.length, 0.1) if self.budget and length else 1
        )
        return float(np.clip(hurried, segment.style.paces[0], segment.style.paces[2]))

    def _to_mark(self, segment: Segment, then: complex | None, width: float = 1.0) -> Leg:
        length = segment.visit.length
        pace, polish, room = self._pace(length), self.request.polish, self.itinerary.room
        guide = guide_to_mark(self.start, segment, then, pace, polish, room, width)
        if isinstance(guide, AlongPath):
            length = guide.end + self._climbing(guide)[1][-1]
        return self._leg(guide, length)

    def _climbing(self, guide: Guide) -> tuple[Floats, Floats]:
        place = self.segment.visit.place
        line = np.array([self.start.place, self.start.place if place is None else place])
        if isinstance(guide, AlongPath) and self.itinerary.grades:
            line = guide.path.between(0, guide.end)
        return climbing(
            self.itinerary.grades, line, 0, self._pace(0) / self.segment.style.hip_height
        )

    def _wander(self) -> Leg:
        loop = self.request.loop
        heading = self.itinerary.facing if loop else None
        guide = ForAWhile(self.budget, max(self._pace(0), 0.1), heading)
        leg = self._leg(guide, 0)
        if loop:
            return leg  # it must end in step, and so needs a deadline's give in its length
        turns = np.random.default_rng(self.request.seed).uniform(
            -1, 1, int(self.budget / FANCY_SECONDS) + 1
        )
        fancies = self.start.course * np.exp(
            1j * np.cumsum(np.r_[0, FANCY * turns * np.abs(turns) ** 0.5])
        )
        guide = replace(guide, fancies=fancies if leg.pace > 0.3 else None)
        off_pace = leg.off_pace * (1 if self.request.speed else 1.6)
        frames, radius = max(1, round(self.budget * RATE)), turn_radius(leg.pace)
        leg = replace(leg, guide=guide, budget=0, frames=frames, whim=WANDERLUST, off_pace=off_pace)
        return replace(leg, prospects=Prospects.of(leg.room, radius) if leg.room else None)

    def _leg(self, guide: Guide, length: float) -> Leg:
        request, segment = self.request, self.segment
        return Leg(
            guide=guide,
            style=segment.style,
            pace=self._pace(length),
            length=length,
            polish=request.polish,
            seed=request.seed,
            budget=self.budget,
            ending=segment.ending,
            onward=segment.onward,
            likeness=segment.likeness,
            room=self.itinerary.room,
            grades=self.itinerary.grades,
            climbing=self.itinerary.grades and self._climbing(guide),
            walking_distances=segment.visit.distances,
            facing=segment.visit.facing or self._onward_facing(),
            must_face=segment.visit.facing is not None,
            insists=bool(segment.visit.tags)
            and length > SHORT_MOVE
            and bool(segment.style.inner.endless.any()),
            last_turn=LAST_TURN
            * bool(segment.halts and segment.visit.facing and request.polish and not request.loop),
            retimes=not (self.budget and length > HOPELESS * self.budget * segment.style.paces[2]),
            off_pace=OFF_PACE / (2 if request.speed else 1),
            whim=0 if request.loop else VARIETY,
        )
