"""What to tell the animator about one leg of a take: where it falls short, and what would work."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .base.arrays import Ground
from .base.notices import UNMET, WARNING, Notice
from .base.signals import spans
from .graph.graph_model import RATE, Gait
from .library.sampling import facing
from .passes.context import TakeContext
from .passes.motion import Motion
from .search.segments import HALT_SECONDS, Segment
from .search.timing import leg_pace
from .search.walk import Mark

ON_MARK = 0.1  # metres
ON_FACING = np.radians(15)
ON_PACE = 0.05  # of the speed
MOST_OFF_TAG = 0.25  # of a leg longer than SHORT_LEG, once it has been led into
SHORT_LEG = 5 * RATE
WORTH_A_GAIT = 2.0  # metres: a shorter leg is all leading in and out
ROUNDABOUT = 3.0  # metres walked beyond the shortest way, and the straight line again
LONGEST_PAUSE = 2.5  # seconds on both feet, that a start or a stop may take
# Past these, in metres and radians, the hips cannot move or turn unless a foot does.
NEEDS_A_STEP, NEEDS_A_PIVOT = 0.25, np.radians(60)


@dataclass(frozen=True, eq=False)
class LegCheck:
    context: TakeContext
    motion: Motion
    segment: Segment
    since: Mark  # where the leg began
    mark: Mark  # its arrival
    timed: Mark  # the one that has its time: the arrival, or the end of a wait for that time
    lead: float = 0.0  # seconds of sitting down, by which the time asked for is after the mark's

    @property
    def first_frame(self) -> int:
        return round(self.since.seconds * self.motion.fps)

    @property
    def last_frame(self) -> int:
        return round(self.mark.seconds * self.motion.fps)

    @property
    def miss(self) -> float:
        # A walk that has reached a seat runs on into the steps that turn and back in.
        if self.mark.place is None or (self.segment.visit.seat and self.mark.reached):
            return 0.0
        return float(abs(self._hips[-1] - self.mark.place))

    @property
    def late(self) -> float:
        late = self.timed.seconds - self.timed.due if self.timed.due else 0.0
        return late if abs(late) > 0.51 / self.motion.fps and self.mark.place is not None else 0.0

    def notices(self) -> list[Notice]:
        checks = self._off_mark, self._no_step, self._off_tags, self._off_pace
        found = (
            check() for check in (*checks, self._stands_early, self._roundabout, self._dawdles)
        )
        return [notice for notice in found if notice]

    @cached_property
    def _hips(self) -> Ground:
        return self.motion.hips[self.first_frame : self.last_frame + 1]

    @cached_property
    def _faces(self) -> Ground:
        """As the leg begins, and as it ends."""
        return facing(self.motion.rig.body, self.motion.heads[[self.first_frame, self.last_frame]])

    @property
    def _what(self) -> str:
        if self.mark.name:
            return f'"{self.mark.name}"'
        return "the end of the path" if self.context.request.path is not None else "the end"

    def _notice(self, code: str, text: str, severity: str = UNMET) -> Notice:
        return Notice(code, text, severity, self.mark.name)

    def _off_mark(self) -> Notice | None:
        mark, what, request = self.mark, self._what, self.context.request
        metres = f"{self.miss * request.scale:.2f} m"
        hurried = mark.needs > mark.due or (
            not mark.needs and self.segment.pace > self.segment.style.paces[0]
        )
        if self.late > 0 or (mark.due and self.miss > ON_MARK and hurried):
            return self._too_soon(metres)
        if self.late < 0:
            return self._notice(
                "early",
                f"Cannot take as long as {mark.due + self.lead:g} s to reach {what}: the slowest "
                f"motion gets there in {mark.seconds + self.lead:.1f} s. Give less time, or add a "
                "clip that stops",
            )
        if self.miss > ON_MARK:
            cure = "give it more room, or add more clips" if request.polish else "turn polish on"
            return self._notice("miss", f"The take misses {what} by {metres}: {cure}")
        if not mark.ended:
            text = f"There is no time to stop or hand off at {what}: give more"
            return self._notice("no_time_to_stop", text)
        if mark.facing is None or request.is_cycle:  # a cycle ends in its first pose, moved on
            return None
        turn = abs(np.angle(self._faces[1] / mark.facing))
        if turn > ON_FACING:
            text = f"The take faces {np.degrees(turn):.0f}° off at {what}: leave more room to turn"
            return self._notice("facing", text)
        return None

    def _too_soon(self, metres: str) -> Notice:
        segment, mark, since, context = self.segment, self.timed, self.since, self.context
        _, usual, fast = segment.style.paces
        halts = segment.halts + (context.request.start_still and not since.tick)
        needs = since.seconds + segment.visit.length / max(fast, 0.1) + HALT_SECONDS * halts
        needs = max(mark.needs or needs, mark.seconds + self.miss / max(2 * usual, 0.1))
        needs, due = needs + self.lead, mark.due + self.lead
        about = f"{needs:.0f}" if needs > due + 4 else f"{np.ceil(needs * 10) / 10:g}"
        gaits = context.repertoire.tagging.gaits
        runs = gaits[segment.style.home] & Gait.RUN > 0
        result = (
            f"ends {metres} from it" if self.miss > ON_MARK else f"arrives {self.late:.1f} s late"
        )
        return self._notice(
            "late",
            f"Cannot reach {self._what} in {due:g} s: it needs about {about} s, "
            f"{'running' if runs.mean() > 0.5 else 'walking'}. The take {result}",
        )

    def _no_step(self) -> Notice | None:
        if self.mark.place is None or self.segment.visit.seat:
            return None
        planted = self.motion.stances[self.first_frame : self.last_frame].any(axis=2).all()
        moves = abs(self._hips[-1] - self._hips[0]) > NEEDS_A_STEP
        turns = abs(np.angle(self._faces[1] / self._faces[0])) > NEEDS_A_PIVOT
        if not (planted and (moves or turns)):
            return None
        return self._notice(
            "no_step",
            f"The hips {'slide' if moves else 'twist'} over fixed feet to {self._what}, as the"
            " clips have no step that short: move it further away",
        )

    def _off_tags(self) -> Notice | None:
        visit, style = self.segment.visit, self.segment.style
        wanted = style.wanted[self.context.walk.frames[self.since.tick : self.mark.tick + 1]]
        if not visit.tags:
            return None
        long_enough = visit.length > WORTH_A_GAIT or visit.place is None
        if not wanted.any():
            text = f'The way to {self._what} is too short to get into "{visit.tags}" and out again'
            return self._notice("tags", f"{text}: make it longer") if long_enough else None
        inside = np.flatnonzero(wanted)
        share = 1 - wanted[inside[0] : inside[-1] + 1].mean()
        if not style.inner.endless.any() and long_enough:
            share = 1 - wanted.mean()
        elif inside[-1] - inside[0] < SHORT_LEG:
            return None
        if share <= MOST_OFF_TAG:
            return None
        return self._notice(
            "tags",
            f'The motion tagged "{visit.tags}" cannot keep going, so {share:.0%} of the way is '
            "other motion: add a longer clip of it",
        )

    def _off_pace(self) -> Notice | None:
        request, walk, mark, since = self.context.request, self.context.walk, self.mark, self.since
        timed = any(other.due for other in walk.marks if other.place is not None)
        if not request.speed or timed or mark.seconds <= since.seconds:
            return None
        rate = (mark.tick - since.tick) / RATE / (mark.seconds - since.seconds)
        pace = leg_pace(self.context.graph, walk, since, mark) * rate
        if abs(pace / request.speed - 1) <= ON_PACE * (1 if request.polish else 3):
            return None
        return self._notice(
            "pace",
            f"The clips have no pace near {request.speed * request.scale:.3g} m/s: the take has "
            f"the nearest natural one, {pace * request.scale:.3g} m/s",
        )

    def _stands_early(self) -> Notice | None:
        if self.timed is self.mark:
            return None
        text = (
            f"Even a slow walk reaches {self._what} in {self.mark.seconds:.1f} s, so the "
            f"character stands there until {round(self.timed.due, 2):g} s"
        )
        return self._notice("stands_early", text, WARNING)

    def _roundabout(self) -> Notice | None:
        request, hips = self.context.request, self._hips
        walked, straight = np.abs(np.diff(hips)).sum(), abs(hips[-1] - hips[0])
        way = self.segment.visit.way
        shortest = straight if way is None else np.abs(np.diff(way)).sum()
        free = request.path is None and self.mark.name
        if not free or walked <= shortest + straight + ROUNDABOUT:
            return None
        cure = "give it less time" if self.timed.due else "move it further on, or drop its facing"
        text = (
            f"The take walks {walked * request.scale:.1f} m round to {self._what}, which is "
            f"{straight * request.scale:.1f} m away: {cure}"
        )
        return self._notice("roundabout", text, WARNING)

    def _dawdles(self) -> Notice | None:
        if self.mark.place is None or self.segment.visit.seat or self.segment.visit.pose:
            return None
        planted = self.motion.stances[self.first_frame : self.last_frame].any(axis=2).all(axis=1)
        begins, ends = spans(planted)
        seconds = (ends - begins).max(initial=0) / self.motion.fps
        if seconds <= LONGEST_PAUSE or self.timed.due:
            return None
        text = f"The take stands for {seconds:.1f} s on its way to {self._what}: give it more room"
        return self._notice("dawdles", text, WARNING)


def stand_in_notices(context: TakeContext) -> list[Notice]:
    """For a take that stands, from a library that only stands in order to gesture."""
    request, graph, played = context.request, context.graph, context.walk.frames
    if not (request.stop or request.start_still or any(s.stands for s in context.segments)):
        return []
    repertoire = context.repertoire
    odd = played[repertoire.still[played] & (graph.frames.oddness[played] > repertoire.plainest)]
    clip = repertoire.tagging.clips[graph.track[odd[-1]]] if len(odd) else None
    if repertoire.can_idle or clip is None:
        return []
    text = f'The library has no plain standing, so "{clip.name}" stands in: add an idle clip'
    return [Notice("no_idle", text)]
