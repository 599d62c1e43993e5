"""Rows of placed clips: those of waypoints in a row on one object, with the ways in and out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..acts.passage import half_for
from ..acts.stretches import LONGEST_HALF, Stretch, clip_end, shapes, unlikeness
from ..base.arrays import Flags, Floats, Ints
from ..base.errors import RequestError
from ..base.signals import running_sum
from ..footwork.footprints import plan_steps
from ..footwork.stepping import step_times
from ..graph.graph_model import RATE
from ..request import Request
from .itinerary import Itinerary
from .repertoire import SETTLED, Repertoire
from .seat_ways import standing_place
from .style import Style
from .visit_acts import Act, bearings, clip_act, ends_low, sit_act, stays_seated
from .visits import Visit

TRIED = 400  # frames of a stand or a walk that are compared with a clip's end
AS_GOOD = 1.25  # times the distance of the best match
LEAST_HALF, MOVING_HALF = 4, 7  # frames of blend: the least with a stand, the most with a walk
DELAY = 0.03  # hip heights of mismatch that are worth a second less of standing about
SITTING_HALF = 8  # frames: the way down blends in as the last step lands
# Seconds beside those of the steps, to a seat from a walk and from a stand, and away from it.
FROM_WALK, FROM_STAND, AWAY = -0.15, 0.7, -0.75
LEFT_TO_WALK = np.radians(20)  # of the turn away from a seat
WALKED = 1.0  # hip heights: a shorter leg is stepped


@dataclass(frozen=True, eq=False)
class Row:
    visits: tuple[Visit, ...]
    acts: tuple[Act, ...]
    ending: Flags  # the frames that the walk to it may end on
    lead_in: Stretch | None  # the walk plays on, into the blend. None: the take begins in the row
    lead_out: Stretch | None
    # At a seat: frames of standing for made steps, beyond the blends; and the facing they end with.
    before: int = 0
    after: int = 0
    going: complex = 1

    def lead(self, index: int) -> int:
        """Frames from the end of the walk, or of the act before, to a visit's arrival."""
        act = self.acts[index]
        if index or not (act.seated and self.lead_in):
            return 0
        return self.before + self.lead_in.frames + sum(way.frames for way in act.down)

    def frames(self, index: int) -> int:
        """All that a visit takes, with its lead."""
        opening = self.before + self.lead_in.frames if self.lead_in and not index else 0
        closes = self.lead_out is not None and index == len(self.acts) - 1
        closing = self.lead_out.frames + self.after if self.lead_out and closes else 0
        return opening + self.acts[index].frames + closing


@dataclass(frozen=True, eq=False)
class RowMaker:
    repertoire: Repertoire
    request: Request
    itinerary: Itinerary
    visits: Sequence[Visit]
    styles: Sequence[Style]

    def row_at(self, first: int) -> Row | None:
        """The longest that begins at this visit."""
        acts: list[Act] = []
        for index, visit in enumerate(self.visits[first:], first):
            # To stand, for a wait or up from a seat, is to end a row.
            stands = bool(acts) and bool(self.visits[index - 1].wait) and not acts[-1].waits
            if acts and (stands or not visit.stays):
                break
            try:
                act = self._act(index, acts[-1] if acts else None)
            except RequestError as cause:
                raise visit.refusal(cause) from None
            if act is None:
                break
            acts.append(act)
        if not acts:
            return None
        stop = first + len(acts)
        rises = stop < len(self.visits) or self._only_rises(stop - 1, acts[-1])
        begins_seated = not first and self.visits[0].stays
        acts = [
            replace(
                act,
                down=act.down if not (index or begins_seated) else (),
                up=act.up if rises and index == len(acts) - 1 else (),
            )
            for index, act in enumerate(acts)
        ]
        row = self._led_into(first, acts)
        row = replace(row, lead_in=None, before=0) if begins_seated else row
        return self._led_out(row, stop, rises)

    def _act(self, index: int, last: Act | None) -> Act | None:
        visit, repertoire, seed = self.visits[index], self.repertoire, self.request.seed
        if last and last.seated:
            if not stays_seated(repertoire, visit, seed):
                return None
        elif not visit.sits:
            return clip_act(repertoire, visit, seed) if visit.perform else None
        elif last:
            return None
        return sit_act(repertoire, self.request, self.itinerary, visit, index)

    def _only_rises(self, index: int, act: Act) -> bool:
        """Whether the clip that it was told to perform is one of standing up."""
        if not (act.seated and act.up and (text := self.visits[index].perform)):
            return False
        asked = self.repertoire.frames_named(text)
        return bool(asked[act.up[0].first] and not any(asked[way.first] for way in act.down))

    def _led_into(self, first: int, acts: list[Act]) -> Row:
        repertoire, style, visit = self.repertoire, self.styles[first], self.visits[first]
        opening, ending = (*acts[0].down, *acts[0].stretches)[0], repertoire.waiting
        if visit.sits:
            ending = ending | (repertoire.pausing & ~repertoire.still)
        stops = np.isfinite(style.approach(ending).cost[style.home]).any()
        flows = not (visit.stays or visit.sits) and (opening.flows_in or not stops)
        if flows:
            among = self._with_room(style.home, 2 * MOVING_HALF)
            gaps = self._gaps(among + MOVING_HALF, opening.first)
            ending = np.isin(np.arange(len(ending)), among[gaps <= AS_GOOD * gaps.min()])
        half = MOVING_HALF if flows else self._half(np.flatnonzero(ending), opening.first)
        visits = tuple(self.visits[first : first + len(acts)])
        if not (visit.seat and acts[0].seated):
            return Row(visits, tuple(acts), ending, Stretch(0, half, flows_out=flows), None)
        half, coming = (
            SITTING_HALF if acts[0].down else LONGEST_HALF,
            bearings(self.itinerary, first)[0],
        )
        gap = standing_place(visit.seat, style.hip_height) - complex(visit.place or 0)
        pause = FROM_WALK if visit.length > WALKED * style.hip_height else FROM_STAND
        frames = self._stepping(gap / coming, float(np.angle(visit.seat.facing / coming)), pause)
        return Row(visits, tuple(acts), ending, Stretch(0, half), None, max(frames - 2 * half, 1))

    def _led_out(self, row: Row, stop: int, rises: bool) -> Row:
        repertoire, act, visit = self.repertoire, row.acts[-1], row.visits[-1]
        closing, goes_on = (*act.stretches, *act.up)[-1], stop < len(self.visits)
        stands = bool(visit.wait) and not act.waits
        rests = self.request.stop and not goes_on and not ends_low(repertoire, closing)
        if not (goes_on or stands or rests):
            return row
        last = min(closing.last, int(clip_end(repertoire.graph, closing.first)))
        onward, ends = self.styles[min(stop, len(self.styles) - 1)], repertoire.waiting
        walks_on = goes_on and not (stands or self.visits[stop].stays)
        if not ends.any() or (walks_on and closing.flows_out):
            among = self._with_room(onward.home, 2 * MOVING_HALF) + MOVING_HALF
            target = int(among[self._gaps(among, last).argmin()])
            return replace(row, lead_out=Stretch(target, MOVING_HALF, flows_in=True))

        half = self._half(np.flatnonzero(ends), last)
        stills = repertoire.still
        if act.seated and visit.seat:
            half = SITTING_HALF if act.up else LONGEST_HALF
            row = self._stepping_away(row, stop, half)
            if walks_on and self.visits[stop].length > 2 * onward.hip_height:
                stills = repertoire.resting
                ends = repertoire.pausing if row.after else stills
        frames = half + SETTLED * rests
        among = self._with_room(stills, frames, ends)
        delays = onward.homeward.seconds[among + frames] * walks_on
        delays[np.isinf(onward.homeward.cost[among + frames]) & goes_on] = np.inf
        target = int(among[(self._gaps(among, last) + DELAY * delays).argmin()])
        return replace(row, lead_out=Stretch(target, frames, halves=(1, half)))

    def _stepping_away(self, row: Row, stop: int, half: int) -> Row:
        visit, size = row.visits[-1], self.styles[0].hip_height
        assert visit.seat is not None
        faces, walks_on = visit.seat.facing, stop < len(self.visits) and not self.visits[stop].stays
        turn = float(np.angle(bearings(self.itinerary, stop - 1)[1] / faces)) * walks_on
        turn -= np.clip(turn, -LEFT_TO_WALK, LEFT_TO_WALK)
        gap = (visit.left_at - standing_place(visit.seat, size)) / faces
        frames = self._stepping(gap, turn, AWAY if walks_on else FROM_STAND)
        return replace(row, after=max(frames - 2 * half, 0), going=faces * np.exp(1j * turn))

    def _stepping(self, gap: complex, turn: float, pause: float) -> int:
        manner = self.repertoire.manner
        assert manner is not None
        return round(RATE * (step_times(manner, plan_steps(gap / manner.size, turn)).sum() + pause))

    def _with_room(self, flags: Flags, frames: int, ends: Flags | None = None) -> Ints:
        """Some of the frames that have so many more of these after them, or else any of these."""
        track, count = self.repertoire.graph.track, running_sum(flags.astype(int))
        first = np.flatnonzero(flags[:-frames])
        whole = (count[first + frames + 1] - count[first] > frames) & (
            track[first] == track[first + frames]
        )
        whole &= True if ends is None else ends[first + frames]
        first = first[whole] if whole.any() else first
        return first[:: len(first) // TRIED + 1]

    def _gaps(self, frames: Ints, frame: int) -> Floats:
        own = shapes(self.repertoire.library, self.repertoire.graph, np.r_[frames, frame])
        return unlikeness(own[:-1], own[-1])

    def _half(self, stands: Ints, frame: int) -> int:
        """Of a blend between a stand and this frame."""
        own = shapes(self.repertoire.library, self.repertoire.graph, np.r_[frame, stands[-1:]])
        return int(np.clip(half_for(own[0], own[-1]), LEAST_HALF, LONGEST_HALF))
