"""Search a request leg by leg. Each hands the next many ways of arriving, not only its best."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Flags
from ..base.errors import RequestError
from ..base.laps import Lap
from ..graph.graph_model import RATE, Transitions
from ..request import Request
from .attempts import solve
from .beam import Move, Outcome
from .cycle_strides import in_whole_strides
from .guides import Swerving
from .itinerary import Itinerary
from .keeping_legs import as_before, wait_as_before
from .leg import NARROW, Leg, MadeSteps, Searched
from .pacing import Pacing
from .play_row import PlacedPart, play_row, seated_start, stand
from .posed_legs import with_pose_costs
from .precedent import EarlierLeg, Precedent
from .rebaking import matched, prepare_as_before, released, with_anchor, with_start
from .repertoire import Repertoire
from .rows import Row
from .segments import Segment, waiting_frames
from .starts import begins_standing, first_states, loop_anchors, seam_costs, states_on
from .states import States
from .step_moves import turns_about
from .style import Approach
from .timing import cruising_pace, schedule
from .walk import Footwork, Mark, Walk, walk_of
from .walk_record import WalkRecord

AS_ASKED = 0.8  # the share of a loop in the wanted motion, past which no other is sought


def plan(
    repertoire: Repertoire,
    request: Request,
    itinerary: Itinerary,
    earlier: WalkRecord | None = None,
) -> tuple[Walk, list[Segment]]:
    """`earlier` is the walk of the take that is being baked again."""
    precedent = Precedent(earlier, repertoire) if earlier else None
    segments, held = prepare_as_before(precedent, repertoire, request, itinerary)
    segments = with_pose_costs(repertoire, request, itinerary, segments)
    if not request.loop:
        asked = request
        if begins_standing(repertoire, request, itinerary, segments[0]):
            request = replace(request, start_still=True)
        if (row := segments[0].row) and row.lead_in is None:
            starts = seated_start(repertoire.graph, row)
        else:
            starts = first_states(repertoire, request, itinerary, segments[0])
            if precedent and matched(precedent, segments)[0]:
                starts = with_start(precedent, asked, itinerary, starts)
        walk = Planner(repertoire, request, itinerary, starts, precedent).walk(segments)[0]
        pacing = segments[0].pacing
        pace = cruising_pace(repertoire.graph, walk.frames) * pacing.stride
        if pacing.speed and pace and segments[0].visit.place is None:
            # A wander has both a length and a speed: now that its own pace is known, fit them.
            rate = 1 / float(np.clip(pace / pacing.speed, *pacing.stretch))
            planner = Planner(repertoire, request, itinerary, starts, precedent, rate)
            walk = planner.walk(segments)[0]
        return released(walk, held), segments
    return released(_loop(repertoire, request, itinerary, segments, precedent), held), segments


def _loop(
    repertoire: Repertoire,
    request: Request,
    itinerary: Itinerary,
    segments: list[Segment],
    precedent: Precedent | None,
) -> Walk:
    """It ends on its first frame if that goes well, or else on one that the seam can ease into."""
    ways, last = [(segments, True), (segments, False)], segments[-1]
    if request.wanders and (standing := repertoire.staying_put(last.style)):
        # A stand that had to come round to one frame on time would walk in order to do so.
        ways.insert(0, ([replace(last, style=standing)], False))
    wanted = np.any([segment.style.wanted for segment in segments], axis=0)
    halts = request.stop or request.start_still or any(segment.halts for segment in segments)
    tries: dict[tuple[bool, bool, float], Walk] = {}  # by: falls short, is other motion, cost
    refusal = None
    for (*earlier, last), exact in ways:
        anchors = loop_anchors(repertoire, request, itinerary, [*earlier, last][0], count=3)
        for anchor in with_anchor(precedent, anchors) if precedent else anchors:
            starts = states_on(repertoire, request, itinerary, np.array([anchor]), np.zeros(1))
            faces = complex(starts.turn[0] * repertoire.graph.frames.facing[anchor])
            costs = None if exact else seam_costs(repertoire, last.style, anchor)
            ending = np.arange(len(wanted)) == anchor if costs is None else costs < np.inf
            visit = replace(last.visit, facing=faces * (itinerary.lap or Lap()).turn)
            closing = replace(last, visit=visit, ending=ending, likeness=costs)
            if itinerary.lap and not (earlier or halts):
                closing = in_whole_strides(closing, anchor)
            planner = Planner(repertoire, request, itinerary, starts, precedent)
            try:
                walk, (short, cost) = planner.walk([*earlier, closing])
            except RequestError as error:
                refusal = error if planner.done < len(earlier) else refusal
                continue
            if walk.marks[-1].reached and walk.marks[-1].ended:
                tries[short, not halts and bool(wanted[walk.frames].mean() < AS_ASKED), cost] = walk
        if tries and not min(tries)[1]:
            break
    if tries:
        return tries[min(tries)]
    ends = "ends" if itinerary.lap else "comes back to its start"
    raise refusal or RequestError(
        f"No walk {ends} in step: make the loop a little longer or shorter, or give it wider turns"
    )


class Planner:
    def __init__(
        self,
        repertoire: Repertoire,
        request: Request,
        itinerary: Itinerary,
        starts: States,
        precedent: Precedent | None = None,
        rate: float = 1.0,
    ) -> None:
        self.precedent = precedent
        self.earlier: EarlierLeg | None = None  # of the segment in hand
        self.rate = rate  # of a wander, in ticks played over ticks asked for
        self.repertoire, self.request, self.itinerary = repertoire, request, itinerary
        self.starts = self.states = starts
        self.parts: list[Searched | PlacedPart] = []
        self.done = 0  # segments
        self.elapsed = 0.0  # seconds that the states' clocks do not count

    def walk(self, segments: list[Segment]) -> tuple[Walk, tuple[bool, float]]:
        """The walk, and how it ranks: whether it fell short, and its cost."""
        earlier = matched(self.precedent, segments) if self.precedent else [None] * len(segments)
        for segment, following in zip(segments, [*segments[1:], None], strict=True):
            self.earlier = earlier[self.done]
            if not segment.visit.stays:
                self._travel(segment, following)
            elif segment.row or not segment.placed:
                arrival = Mark(segment.visit.name, 0, 0, progress=segment.visit.progress)
                self.states = self.states[np.arange(1)]
                self.parts.append(PlacedPart(self.states, marks=(arrival,)))
            if segment.row is not None:
                self._place(segment, segment.row, segments[self.done + len(segment.row.acts) - 1])
            if segment.performance is not None:
                self._perform(segment, segment.performance.last)
            if segment.stands:
                # It must still be standing afterwards, to be free to set off in any direction.
                turns = following and (self.itinerary.path is None or segment.visit.facing)
                ending = (
                    waiting_frames(self.repertoire) if turns and self.repertoire.steps else None
                )
                self._wait(segment, segment.stands, segment.leaving, ending)
            self.done += 1
        found = [part.outcome for part in self.parts if isinstance(part, Searched)]
        short = not all(outcome.met for outcome in found)
        return self._traced(), (short, found[-1].cost if found else 0.0)

    def _traced(self) -> Walk:
        row, graph, traced = 0, self.repertoire.graph, list[tuple[int, list[Move]]]()
        for part in reversed(self.parts):
            end = row
            row, own = (
                (0, list(part.moves)) if isinstance(part, PlacedPart) else part.outcome.trace(row)
            )
            traced.insert(0, (end, own))
        moves, marks, footwork, sittings = list[Move](), list[Mark](), list[Footwork](), []
        placed, tick, count = list[Transitions](), 0, len(graph.transitions)
        for part, (end, own) in zip(self.parts, traced, strict=True):
            since, tick = tick, tick + sum(move.frames for move in own)
            if isinstance(part, Searched):
                moves += own
                marks += [replace(part.mark, tick=tick)] if part.mark else []
                footwork += [part.steps.footwork(end, since, tick)] if part.steps else []
                continue
            later = part.from_tick(since, count)
            moves, marks = [*moves, *later.moves], [*marks, *later.marks]
            footwork += later.footwork
            sittings += [later.sitting] if later.sitting else []
            if part.joins:
                placed, count = [*placed, part.joins], count + len(part.joins)
        start = self.starts.frame[row], self.starts.place[row], self.starts.turn[row]
        walk = walk_of(graph, start, moves, [], placed)
        timed = schedule(graph, self.request, walk, marks)
        return replace(walk, marks=timed, footwork=tuple(footwork), sittings=tuple(sittings))

    def _leg(self, segment: Segment) -> Leg:
        leg = Leg(self.repertoire, self.request, self.itinerary, segment, self.states)
        return replace(leg, earlier=self.earlier, first_frame=int(self.starts.frame[0]))

    def _travel(self, segment: Segment, following: Segment | None) -> None:
        visit, then = segment.visit, following.visit.place if following else None
        seconds = max(visit.seconds - self.elapsed, 1 / RATE) if visit.seconds else 0.0
        if self.itinerary.path is None:
            self.states = replace(self.states, progress=np.zeros(len(self.states)))
        leg = self._leg(segment)
        leg = asked = replace(leg, then=then, seconds=seconds * self.rate, elapsed=self.elapsed)
        if following and turns_about(leg, following):
            ready = waiting_frames(self.repertoire)
            leg = replace(leg, segment=replace(segment, halts=True, ending=ready, onward=None))
        found = as_before(asked) or solve(leg)
        problem, outcome = found.problem, found.outcome
        if outcome is None and isinstance(problem.guide, Swerving):
            raise RequestError(
                "There is no room to wander: every way from the start ends where the clips cannot "
                "turn. Turn or move the character, start still, or lower the clearance"
            )
        if outcome is None:
            cure = "raise the threshold" if self.request.polish else "turn polish on, to bend them"
            raise visit.refusal(f"no walk through the clips gets there: add more clips, or {cure}")
        on_time = outcome.met and (problem.deadline is not None or found.on_time)
        if seconds and not (on_time or (outcome.met and problem.frames)):
            # The clock is about to restart, so every end that goes on must have the same time.
            outcome = replace(outcome, ends=outcome.ends[np.arange(1)])
        mark = self._mark(segment, reached=outcome.met or not problem.misses(outcome.ends)[0])
        if self.request.direct and visit.place is None:
            start, ahead = self.itinerary.start, self.request.facing
            gone = float(((outcome.ends.place[0] - start) / ahead).real)
            mark = replace(mark, place=start + gone * ahead)
        due = 0.0 if found.spare else visit.seconds
        self.parts += found.earlier
        mark = replace(mark, due=due, needs=found.needs, ended=found.ended)
        walks = found.problem.stride != 1 or segment.pacing.stride == 1 or bool(found.earlier)
        pacing = found.pacing or (segment.pacing if walks else Pacing())
        self._keep(outcome, replace(mark, pacing=pacing), found.steps)
        if found.spare:
            standing = self.repertoire.standing
            onward = standing.homeward if standing and segment.stay else segment.onward
            self._wait(segment, found.spare, onward, segment.ending, visit.seconds)
        if seconds:
            self.elapsed += (
                seconds - found.spare / RATE if on_time or found.spare else found.frames / RATE
            )
            self.states = replace(self.states, clock=np.zeros_like(self.states.clock))

    def _wait(
        self,
        segment: Segment,
        frames: int,
        onward: Approach | None,
        ending: Flags | None = None,
        due: float = 0.0,
    ) -> None:
        if frames < 1:
            return
        leg = self._leg(segment)
        problem = leg.wait(frames, onward)
        outcome = wait_as_before(leg, problem, early=bool(due))
        outcome = outcome or leg.solved(replace(problem, ending=ending), NARROW).outcome
        outcome = outcome or leg.solved(problem).outcome
        if outcome is None:
            raise segment.visit.refusal("the graph's standing runs out before the wait is over")
        marks = (part.mark for part in reversed(self.parts) if isinstance(part, Searched))
        before = next(filter(None, marks), Mark("", 0, 0))
        mark = replace(self._mark(segment, before.reached), arrival=False, lasts=frames / RATE)
        mark = replace(mark, due=due, pacing=Pacing(stretch=before.pacing.stretch))
        if (segment.performance or segment.placed or segment.visit.stays) and not due:
            mark = replace(mark, place=None, facing=None)
        self._keep(outcome, mark)
        # A wait is never retimed, so the clock does not count it.
        self.states = replace(self.states, clock=self.states.clock - frames)
        self.elapsed += frames / RATE

    def _place(self, segment: Segment, row: Row, last: Segment) -> None:
        if row.before:
            self._keep(stand(self._leg(segment), row.before, None), None)
        played = play_row(self._leg(segment), row)
        self.parts.append(played)
        self.states = played.ends
        self.elapsed += (row.before + sum(move.frames for move in played.moves) + row.after) / RATE
        if played.sitting and row.lead_out:
            visit = last.visit
            back = Mark(visit.name, 0, 0, visit.left_at, progress=visit.progress, arrival=False)
            if row.after:
                self._keep(stand(self._leg(last), row.after, last.leaving), back)
            else:
                self.parts.append(PlacedPart(self.states, marks=(back,)))

    def _perform(self, segment: Segment, last: int) -> None:
        rows, place = np.arange(len(self.states)), self.repertoire.graph.frames.place
        first, ends = self.states[rows], self.states[rows]
        played = last - first.frame
        first.parent = ends.parent = rows
        ends.stride = np.ones(len(rows))
        ends.place = first.place + first.turn * (place[last] - place[first.frame])
        ends.frame = ends.free = first.frame + played
        outcome = Outcome([first], ends, np.zeros_like(rows), played, True, 0.0)
        mark = Mark(segment.visit.name, 0, 0, progress=segment.visit.progress, arrival=False)
        self._keep(outcome, mark)
        self.elapsed += played[0] / RATE

    def _mark(self, segment: Segment, reached: bool = True) -> Mark:
        visit = segment.visit
        return Mark(visit.name, 0, 0, visit.place, visit.facing, visit.progress, reached)

    def _keep(self, outcome: Outcome, mark: Mark | None, steps: MadeSteps | None = None) -> None:
        self.parts.append(Searched(outcome, mark, steps))
        self.states = outcome.ends
