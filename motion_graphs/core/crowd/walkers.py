"""A member as a point that walks: its pace, its plan, and the request that follows from those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ground
from ..request import Request, Waypoint
from ..search.itinerary import RELAXED, lay_out
from ..search.path import Path
from ..search.repertoire import Repertoire
from ..search.stages import HALT_SECONDS
from ..search.style import Style
from .giving_way import Pacing, give_way
from .lanes import Lanes
from .tracks import Track

PACE_SPREAD = 0.09  # of the crowd's pace, either way
RETIMED = 1.1  # beyond the clips' own paces, which leaves the search some of its retiming
MOST_HASTE = 1.6  # of its own pace, either way
RIGHT_OF_WAY = 2.5  # seconds after its start, in which a member cannot dodge much
ON_TIME = 0.04  # seconds off an even pace that are not worth a waypoint
LONGEST_LEG = 3  # stations: over more, a take drifts from an even pace


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    request: Request  # along its own path, as if it were alone
    room: Floats | None = None  # see `room_beside`


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request  # with the detours and the times
    track: Track


@dataclass(frozen=True, eq=False)
class Walker:
    member: Member
    path: Path
    pacing: Pacing
    timed: bool  # its clips can keep its pace, so it can be told when to be where

    @classmethod
    def of(cls, repertoire: Repertoire, member: Member) -> "Walker":
        request = member.request
        assert request.path is not None
        lay_out(request, repertoire.library.body)
        path = Path.through(request.path, RELAXED * request.tolerance)
        lost = HALT_SECONDS * request.start_still, HALT_SECONDS * request.stop
        asked = request.speed
        if request.seconds:
            asked = path.length / max(request.seconds - sum(lost), request.seconds / 2)
        slow, usual, fast = _paces(repertoire.travel(request.tags, asked), asked)
        give = RETIMED if request.polish else 1.0
        slow, fast, own = slow / give, fast * give, asked or usual
        timed = slow <= own <= fast
        if not request.seconds:
            own *= 1 + np.random.default_rng(request.seed).uniform(-PACE_SPREAD, PACE_SPREAD)
        if timed or not request.seconds:
            own = float(np.clip(own, slow, fast))
        haste = MOST_HASTE if timed else 1.0
        limits = np.clip([slow, fast], own / haste, own * haste).tolist()
        return cls(member, path, Pacing(own, limits[0], limits[1], *lost, request.seconds), timed)

    def intention(self) -> Track:
        """How it sets off and arrives, for those who plan before it to leave room for."""
        lasts, points = self.path.length / self.pacing.own, self.path.points
        times = self.pacing.setting_off + np.linspace(0, lasts, len(points))
        known_again = np.inf if self.member.request.loop else times[-1] - RIGHT_OF_WAY / 2
        return replace(self.track(times, points), undecided=(RIGHT_OF_WAY, known_again))

    def track(self, times: Floats, places: Ground) -> Track:
        request = self.member.request
        return Track(self.member.name, times, places * request.scale, request.loop)

    def plan(self, others: Sequence[Track], clearance: float, reach: float) -> Plan:
        asked = self.member.request
        lanes = Lanes.along(self.path, reach, self.member.room)
        others = [other.scaled(1 / asked.scale) for other in others]
        schedule = give_way(lanes, self.pacing, others, clearance, asked.loop)
        line, stations = lanes.detour(schedule.lanes)
        times = schedule.times * (asked.seconds / schedule.times[-1] if asked.seconds else 1)
        request = replace(asked, path=line) if schedule.lanes.any() else asked
        moving = np.r_[self.pacing.setting_off, times[1:-1], times[-1] - self.pacing.halting]
        along = np.linspace(0, lanes.legs, len(line))
        track = self.track(np.interp(along, np.arange(len(times)), moving), line)
        return Plan(self._timed(request, stations, times) if self.timed else request, track)

    def _timed(self, request: Request, stations: Ground, times: Floats) -> Request:
        # A start or a stop needs more room than one leg, and closing a loop in step still more.
        inner = range(1 + request.start_still, len(times) - 1 - max(request.stop, 2 * request.loop))
        marks = {*_changes_of_pace(times), *inner[: request.start_still]}
        marks |= {*inner[::-1][: request.stop or request.loop]}
        waypoints = tuple(
            Waypoint("", complex(stations[mark]), seconds=float(times[mark]))
            for mark in inner
            if mark in marks
        )
        free_end = request.stop or request.loop or request.after is not None
        if request.seconds or not (free_end or (request.start_still and not inner)):
            return replace(request, waypoints=waypoints, seconds=float(times[-1]), speed=0.0)
        return replace(request, waypoints=waypoints, speed=self.pacing.own if waypoints else 0.0)


def _paces(style: Style, asked: float) -> tuple[float, float, float]:
    """Like the style's, but only those that it can change between, and back again."""
    pace, hub = style.graph.frames.pace, style.home & style.inner.hub
    slow, usual, fast = style.paces
    if not hub.any():
        return slow, usual, fast
    low, high = np.percentile(pace[hub], [5, 95])
    if asked > high * RETIMED:
        low, high = asked, fast
    low, high = np.clip([low, high], slow, fast).tolist()
    return low, float(np.clip(usual, low, high)), high


def _changes_of_pace(times: Floats) -> list[int]:
    """The fewest stations, about, between which the pace is even."""
    marks = [0]
    for station in range(2, len(times)):
        since = times[marks[-1] : station + 1]
        uneven = np.abs(since - np.linspace(since[0], since[-1], len(since))).max() > ON_TIME
        if uneven or station - marks[-1] > LONGEST_LEG:
            marks.append(station - 1)
    return marks[1:]
