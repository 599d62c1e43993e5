"""A member as a point that walks: its pace, its plan, and the request that follows from those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.errors import RequestError
from ..base.signals import distance_along, running_sum
from ..environment.steepness import along_path
from ..library.sampling import body_length
from ..request import Request, Waypoint
from ..search.gradient import climbing
from ..search.itinerary import RELAXED, lay_out
from ..search.path import Path
from ..search.repertoire import Repertoire
from ..search.segments import HALT_SECONDS
from ..search.style import Style
from .giving_way import ELBOW_ROOM, PaceRange, give_way
from .lanes import Lanes
from .tracks import Track, passing_near

PACE_SPREAD = 0.09  # of the crowd's pace, either way
RETIMED = 1.1  # beyond the clips' own paces, which leaves the search some of its retiming
MOST_HASTE = 1.6  # of its own pace, either way
RIGHT_OF_WAY = 2.5  # seconds after its start, in which a member cannot dodge much
ON_TIME = 0.04  # seconds off an even pace that are not worth a waypoint
LONGEST_LEG = 3  # stations: over more, a take drifts from an even pace
EAGER = 1.5  # times that spread, at either end of a take whose length is given
STAGGER = 2.0  # seconds: the most that a standing start is put off
SPARED = 0.8  # for that, of the time that hurrying would save
LOCKSTEP_HURRY = 0.08  # of its time, that a member in step with another may save in any case
LEAST_WAIT, GOING_ON = 0.3, 1.2  # seconds: of standing on the way, and lost in leaving it
WAIT = "Wait"  # the name of a stop on the way


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    request: Request  # along its own path, as if it were alone
    room: Floats | None = None  # see `room_beside`


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request  # with the detours, the times, and the standing at each end
    track: Track
    patient: bool = False  # it was allowed to wait


@dataclass(frozen=True, eq=False)
class Walker:
    member: Member
    path: Path
    pacing: PaceRange
    timed: bool  # its clips can keep its pace, so it can be told when to be where
    rest: int = 0  # frames by which it halts before its seconds are up
    length: float = 0.0  # see `body_length`

    @classmethod
    def of(cls, repertoire: Repertoire, member: Member, turn: float, draw: int = 0) -> "Walker":
        """`turn` is how late it is to set off, from 0 to 1. Another `draw` gives another pace."""
        request = member.request
        assert request.path is not None
        lay_out(request, repertoire.library.body)
        if request.is_cycle:
            raise RequestError("A loop needs a closed path in a crowd: make the curve cyclic")
        path = Path.through(request.path, RELAXED * request.tolerance)
        length = _level_length(path, request)
        lost = HALT_SECONDS * request.start_still, HALT_SECONDS * request.stop
        moving = max(request.seconds - sum(lost), request.seconds / 2)
        asked = length / moving if request.seconds else request.speed
        style = repertoire.travel(request.tags, asked)
        slow, usual, fast = _paces(style, asked)
        give = RETIMED if request.polish else 1.0
        slow, fast, own = slow / give, fast * give, asked or usual
        haste = np.random.default_rng(request.seed + draw).uniform(-PACE_SPREAD, PACE_SPREAD)
        brisk = (usual + fast) / 2  # the fastest clips may not turn, or join up
        to_spare = max(moving - length / brisk, LOCKSTEP_HURRY * moving * bool(draw))
        delay, rest = _stagger(request, turn, to_spare)
        if request.seconds:
            own = length / (moving - delay - rest / request.fps)
        early = bool(request.seconds) and own < slow and repertoire.can_idle and not request.loop
        timed = early or slow <= own <= fast
        if timed or not request.seconds:
            own = float(np.clip(own * (1 if request.seconds else 1 + haste), slow, fast))
        most = MOST_HASTE if timed else 1.0
        slow, fast = np.clip([slow, fast], own / most, own * most).tolist()
        pacing = PaceRange(
            own,
            slow,
            fast,
            *lost,
            deadline=request.seconds - rest / request.fps,
            delay=delay,
            shortest_stop=_shortest_stop(repertoire, style) if timed else 0.0,
            # With one time for all, they would keep abreast.
            eagerness=EAGER * haste if request.seconds else 0.0,
            early=early,
        )
        return cls(member, path, pacing, timed, rest, body_length(repertoire.library))

    def intention(self) -> Track:
        """How it sets off and arrives, for those who plan before it to leave room for."""
        lasts = _level_length(self.path, self.member.request) / self.pacing.own
        delay, points = self.pacing.delay, self.path.points
        times = delay + self.pacing.setting_off + np.linspace(0, lasts, len(points))
        known_again = np.inf if self.member.request.loop else times[-1] - RIGHT_OF_WAY / 2
        return replace(self.track(times, points), undecided=(delay + RIGHT_OF_WAY, known_again))

    def track(self, times: Floats, places: Ground) -> Track:
        request = self.member.request
        track = Track(self.member.name, times, places, request.loop, length=self.length)
        return track.scaled(request.scale)

    def plan(
        self, others: Sequence[Track], clearance: float, reach: float, patient: bool = False
    ) -> Plan:
        asked = self.member.request
        lanes = Lanes.along(self.path, reach, self.member.room, along_path(asked.slopes))
        clearance += self.track(np.zeros(1), np.zeros(1)).bulk / asked.scale
        felt = (clearance + ELBOW_ROOM + 2 * self.length) * asked.scale
        near = passing_near(lanes.places * asked.scale, others, felt)
        others = [other.scaled(1 / asked.scale) for other in near]
        if self.length:
            # Its nose arrives before its hips, so they must also miss what is behind another.
            shares = np.linspace(-1, 1, 2 * int(np.ceil(self.length / clearance)) + 1)
            others = [other.ahead(share * self.length) for other in others for share in shares]
        schedule = give_way(lanes, self.pacing, others, clearance, asked.loop, patient)
        line, stations = lanes.detour(schedule.lanes)
        deadline = self.pacing.deadline
        fit = deadline / schedule.times[-1] if deadline else 1
        fit = min(fit, 1) if self.pacing.early else fit
        times, pauses = schedule.times * fit, schedule.pauses * fit
        delay = round(pauses[0] * asked.fps)
        pauses[0] = delay / asked.fps
        request = replace(asked, path=line) if schedule.lanes.any() else asked
        if asked.slopes is not None:
            own, longer = distance_along(self.path.points), distance_along(line)
            slopes = np.stack([np.interp(asked.slopes[0], own, longer), asked.slopes[1]])
            request = replace(request, slopes=slopes)
        seconds = deadline and deadline - float(pauses[0])
        request = replace(request, seconds=seconds, delay=delay, rest=self.rest)
        if self.timed:
            request = self._timed(
                request, stations, np.r_[0, times[1:] - pauses[0]], np.r_[0, pauses[1:]]
            )
        loose = [waypoint.seconds for waypoint in request.waypoints]
        loose += [request.seconds] if request.seconds and not asked.seconds else []
        request = replace(request, loose_times=tuple(loose))
        return Plan(request, self._along(line, times, pauses), patient)

    def _along(self, line: Ground, times: Floats, pauses: Floats) -> Track:
        """The planned track. Starts and stops are instant, and their time is spent standing."""
        leaves = times[:-1] + pauses[:-1] + self.pacing.setting_off * (times[:-1] == 0)
        comes = np.r_[times[1:-1], times[-1] - self.pacing.halting]
        share = np.linspace(0, 1, len(line) // len(comes) + 2)
        stations = np.arange(len(comes))[:, None] + share
        places = np.interp(stations.ravel(), np.linspace(0, len(comes), len(line)), line)
        moving = (leaves[:, None] * (1 - share) + comes[:, None] * share).ravel()
        end = max(times[-1], self.member.request.seconds)
        return self.track(np.r_[0, moving, end], np.pad(places, 1, "edge"))

    def _timed(self, request: Request, stations: Ground, times: Floats, pauses: Floats) -> Request:
        # A start or a stop needs more room than one leg, and closing a loop in step still more.
        inner = range(1 + request.start_still, len(times) - 1 - max(request.stop, 2 * request.loop))
        stops, run_up = np.flatnonzero(pauses), self.pacing.run_up
        walked = times - running_sum(pauses)[:-1]
        marks = {*_changes_of_pace(walked), *inner[: request.start_still]}
        marks |= {*inner[::-1][: request.stop or request.loop], *(stops + run_up)}
        marks -= {stop + legs for stop in stops for legs in range(1 - run_up, run_up)}
        waypoints = tuple(
            _mark(complex(stations[mark]), float(times[mark]), float(pauses[mark]))
            for mark in sorted({*marks.intersection(inner), *stops})
        )
        free_end = request.stop or request.loop or request.after is not None
        if request.seconds or not (free_end or (request.start_still and not inner)):
            seconds = request.seconds or float(times[-1])
            return replace(request, waypoints=waypoints, seconds=seconds, speed=0.0)
        return replace(request, waypoints=waypoints, speed=self.pacing.own if waypoints else 0.0)


def _level_length(path: Path, request: Request) -> float:
    """Metres of level walking that take as many steps as the path does."""
    return path.length + float(climbing(along_path(request.slopes), path.points)[1][-1])


def _stagger(request: Request, turn: float, to_spare: float) -> tuple[float, int]:
    """Seconds to stand at the start, and frames at the end, so that no two do either together."""
    spread = STAGGER * request.polish
    if not request.seconds:
        return spread * turn * request.start_still, 0
    spread = float(np.clip(SPARED * to_spare, 0, spread))
    halts = request.stop and request.after is None
    return spread * turn * request.start_still, round(spread * (1 - turn) * halts * request.fps)


def _mark(place: complex, seconds: float, pause: float) -> Waypoint:
    if not pause:
        return Waypoint("", place, seconds=seconds)
    wait = max(pause - HALT_SECONDS - GOING_ON, LEAST_WAIT)
    return Waypoint(WAIT, place, seconds=seconds + HALT_SECONDS, wait=wait)


def _shortest_stop(repertoire: Repertoire, style: Style) -> float:
    """Seconds lost by halting, and by the graph's usual way from standing back into this style."""
    if repertoire.standing is None:
        return 0.0
    back = repertoire.standing.home & np.isfinite(style.homeward.cost)
    if not back.any():
        return 0.0
    return HALT_SECONDS + LEAST_WAIT + max(float(np.median(style.homeward.seconds[back])), GOING_ON)


def _paces(style: Style, asked: float) -> tuple[float, float, float]:
    """The style's slow, usual and fast pace, narrowed to those that it can change between."""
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
