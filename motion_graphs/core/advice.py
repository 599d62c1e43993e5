"""What to tell the animator about one leg of a take: where it falls short, and what would work."""

from dataclasses import dataclass

import numpy as np

from .base.arrays import Ground, Ints
from .graph.graph_model import RATE, Gait
from .request import Request
from .search.repertoire import Repertoire
from .search.segments import HALT_SECONDS, Segment
from .search.timing import leg_pace
from .search.walk import Mark, Walk

ON_MARK = 0.1  # metres
ON_FACING = np.radians(15)
ON_PACE = 0.05  # of the speed
MOST_OFF_TAG = 0.25  # of a leg longer than SHORT_LEG, once it has been led into
SHORT_LEG = 5 * RATE
WORTH_A_GAIT = 2.0  # metres: a shorter leg is all leading in and out
ROUNDABOUT = 3.0  # metres walked beyond twice the straight line


@dataclass(frozen=True, eq=False)
class Verdict:
    repertoire: Repertoire
    request: Request
    segment: Segment
    walk: Walk
    since: Mark  # where the leg began
    mark: Mark  # its arrival
    timed: Mark  # the one that has its time: the arrival, or the end of a wait for that time
    trail: Ground  # the hips, frame by frame
    faces: complex  # on arrival

    @property
    def miss(self) -> float:
        return 0.0 if self.mark.place is None else float(abs(self.trail[-1] - self.mark.place))

    @property
    def late(self) -> float:
        late = self.timed.seconds - self.timed.due if self.timed.due else 0.0
        return late if abs(late) > 0.51 / self.request.fps and self.mark.place is not None else 0.0

    @property
    def _what(self) -> str:
        if self.mark.name:
            return f'"{self.mark.name}"'
        return "the end of the path" if self.request.path is not None else "the end"

    @property
    def _frames(self) -> Ints:
        return self.walk.frames[self.since.tick : self.mark.tick + 1]

    def faults(self) -> list[str]:
        return [fault for fault in (self._off_mark(), self._off_tags(), self._off_pace()) if fault]

    def notes(self) -> list[str]:
        """What it does meet, but not as the animator may expect."""
        notes, scale = [], self.request.scale
        if self.timed is not self.mark:
            notes.append(
                f"Even a slow walk reaches {self._what} in {self.mark.seconds:.1f} s, so the "
                f"character stands there until {self.timed.due:g} s"
            )
        walked, straight = np.abs(np.diff(self.trail)).sum(), abs(self.trail[-1] - self.trail[0])
        free = self.request.path is None and self.segment.visit.way is None and self.mark.name
        if free and walked > 2 * straight + ROUNDABOUT:
            cure = (
                "give it less time" if self.timed.due else "move it further on, or drop its facing"
            )
            notes.append(
                f"The take walks {walked * scale:.1f} m round to {self._what}, which is "
                f"{straight * scale:.1f} m away: {cure}"
            )
        return notes

    def _off_mark(self) -> str:
        mark, what, metres = self.mark, self._what, f"{self.miss * self.request.scale:.2f} m"
        hurried = mark.needs > mark.due or (
            not mark.needs and self.segment.pace > self.segment.style.paces[0]
        )
        if self.late > 0 or (mark.due and self.miss > ON_MARK and hurried):
            return self._too_soon(metres)
        if self.late < 0:
            return (
                f"Cannot take as long as {mark.due:g} s to reach {what}: the slowest motion gets "
                f"there in {mark.seconds:.1f} s. Give less time, or add a clip that stops"
            )
        if self.miss > ON_MARK:
            cure = (
                "give it more room, or add more clips" if self.request.polish else "turn polish on"
            )
            return f"The take misses {what} by {metres}: {cure}"
        if not mark.ended:
            return f"There is no time to stop or hand off at {what}: give more"
        turn = 0.0 if mark.facing is None else abs(np.angle(self.faces / mark.facing))
        if turn > ON_FACING:
            return f"The take faces {np.degrees(turn):.0f}° off at {what}: leave more room to turn"
        return ""

    def _too_soon(self, metres: str) -> str:
        segment, mark, since = self.segment, self.timed, self.since
        _, usual, fast = segment.style.paces
        halts = segment.halts + (self.request.start_still and not since.tick)
        needs = since.seconds + segment.visit.length / max(fast, 0.1) + HALT_SECONDS * halts
        needs = max(mark.needs or needs, mark.seconds + self.miss / max(2 * usual, 0.1))
        about = f"{needs:.0f}" if needs > mark.due + 4 else f"{np.ceil(needs * 10) / 10:g}"
        runs = self.repertoire.tagging.gaits[segment.style.home] & Gait.RUN > 0
        result = (
            f"ends {metres} from it" if self.miss > ON_MARK else f"arrives {self.late:.1f} s late"
        )
        return (
            f"Cannot reach {self._what} in {mark.due:g} s: it needs about {about} s, "
            f"{'running' if runs.mean() > 0.5 else 'walking'}. The take {result}"
        )

    def _off_tags(self) -> str:
        visit, frames = self.segment.visit, self._frames
        wanted = self.segment.style.wanted[frames]
        if not visit.tags:
            return ""
        if not wanted.any():
            too_short = f'The way to {self._what} is too short to get into "{visit.tags}" and out'
            return f"{too_short} again: make it longer" if visit.length > WORTH_A_GAIT else ""
        inside = np.flatnonzero(wanted)
        share = 1 - wanted[inside[0] : inside[-1] + 1].mean()
        if not self.segment.style.inner.endless.any() and visit.length > WORTH_A_GAIT:
            share = 1 - wanted.mean()
        elif inside[-1] - inside[0] < SHORT_LEG:
            return ""
        if share <= MOST_OFF_TAG:
            return ""
        return (
            f'The motion tagged "{visit.tags}" cannot keep going, so {share:.0%} of the way is '
            "other motion: add a longer clip of it"
        )

    def _off_pace(self) -> str:
        request, mark, since = self.request, self.mark, self.since
        timed = any(other.due for other in self.walk.marks if other.place is not None)
        if not request.speed or timed or mark.seconds <= since.seconds:
            return ""
        rate = (mark.tick - since.tick) / RATE / (mark.seconds - since.seconds)
        pace = leg_pace(self.repertoire.graph, self.walk, since, mark) * rate
        if abs(pace / request.speed - 1) <= ON_PACE * (1 if request.polish else 3):
            return ""
        return (
            f"The clips have no pace near {request.speed * request.scale:.3g} m/s: the take has "
            f"the nearest natural one, {pace * request.scale:.3g} m/s"
        )


def gesture_note(repertoire: Repertoire, walk: Walk) -> list[str]:
    """For a take that stands, from a library that only stands in order to gesture."""
    odd = repertoire.still & (repertoire.graph.frames.oddness > repertoire.plainest)
    frames = walk.frames[odd[walk.frames]]
    clip = repertoire.tagging.clips[repertoire.graph.track[frames[-1]]] if len(frames) else None
    if clip is None:
        return []
    return [f'The library has no plain standing, so "{clip.name}" stands in: add an idle clip']
