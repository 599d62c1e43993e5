"""What a take remembers of its walk, for a rebake to prefer. These fields are a stored format.

It names clips and their times, and not a graph's frames, so that it outlasts a rebuild.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import running_sum
from ..graph.graph_model import RATE, Graph
from ..library.library_model import Library
from ..report import Report
from ..request import Request, Waypoint
from .itinerary import Itinerary
from .pacing import Pacing
from .repertoire import Repertoire
from .segments import Segment
from .states import STEP, moves_of
from .walk import Mark, Walk


@dataclass(frozen=True)
class StandRecord:
    """Ticks of waiting, or of standing under made steps."""

    first: int
    last: int
    seconds: float = 0.0  # that a wait took
    shift: complex = 0j  # as a Footwork's, but in the space of the clip that it begins in
    turn: float = 0.0
    after_stop: bool = False
    before_start: bool = False


@dataclass(frozen=True, eq=False)
class LegRecord:
    # What was asked.
    name: str
    place: complex | None
    facing: complex | None
    tags: str
    halts: bool
    due: float  # 0 for whenever
    stay: float
    # What was played.
    first: int
    last: int  # the tick of the arrival
    left: float  # seconds of the take
    arrived: float
    met: bool
    steps: tuple[StandRecord, ...] = ()
    spare: StandRecord | None = None  # having arrived early
    wait: StandRecord | None = None
    pace: float = 0.0  # the segment's; 0 where it is not known
    pacing: Pacing = Pacing()  # noqa: RUF009
    detour: float = 0.0  # metres of its way round obstacles, if it had one
    tagged: float = 0.0  # the share of its ticks that its tags ask for
    # What the search left for polish.
    miss: complex = 0j  # from the hips to the mark; along a path, in metres of progress
    off_facing: complex = 1 + 0j  # likewise, a turn
    strayed: float = 0.0  # metres from the path, at most


@dataclass(frozen=True, eq=False)
class WalkRecord:
    keys: Ints  # these four are a Walk's
    mirrored: Flags
    clip_seconds: Floats
    cuts: Ints
    legs: tuple[LegRecord, ...]
    start_still: bool
    seconds: float  # asked of the whole take
    bends: Floats | None = None  # (ticks,) radians
    track: Ground | None = None  # (ticks,) of the hips, before polish


def record_of(
    repertoire: Repertoire,
    request: Request,
    itinerary: Itinerary,
    segments: Sequence[Segment],
    walk: Walk,
) -> WalkRecord:
    graph, marks, path = repertoire.graph, (Mark("", 0, 0), *walk.marks), itinerary.path
    arriving = np.r_[walk.frames[0], walk.frames[:-1] + 1]  # before any cut on that tick
    track, turns = _track(graph, walk, arriving)
    line = track - turns * moves_of(graph).sway[arriving]
    aside = np.zeros(len(line)) if path is None else np.abs(line - path.at(walk.progress)[0])
    firsts = [row for row, mark in enumerate(marks) if row and mark.arrival] + [len(marks)]
    legs = []
    for segment, row, stop in zip(segments, firsts, firsts[1:], strict=False):
        since, mark, visit = marks[row - 1], marks[row], segment.visit
        at, ticks = mark.tick, slice(since.tick, mark.tick + 1)
        stands = {
            bool(own.due): StandRecord(before.tick, own.tick, own.lasts)
            for before, own in zip(marks[row:], marks[row + 1 : stop], strict=False)
            if own.lasts
        }
        steps = tuple(
            StandRecord(
                f.first, f.last, 0, f.shift / turns[f.first], f.turn, f.after_stop, f.before_start
            )
            for f in walk.footwork
            if since.tick <= f.first < at
        )
        miss = mark.progress - walk.progress[at] if path else (mark.place or 0) - track[at]
        faces = turns[at] * graph.frames.facing[arriving[at]]
        legs.append(
            LegRecord(
                name=mark.name,
                place=mark.place,
                facing=mark.facing,
                tags=visit.tags,
                halts=segment.halts,
                due=max(own.due for own in marks[row:stop]),
                stay=segment.stay,
                first=since.tick,
                last=at,
                left=since.seconds,
                arrived=mark.seconds,
                met=mark.reached and mark.ended,
                steps=steps,
                spare=stands.get(True),
                wait=stands.get(False),
                pace=segment.pace,
                pacing=mark.pacing,
                detour=0.0 if visit.way is None else visit.length,
                tagged=tagged_share(repertoire, visit.tags, walk.frames[ticks]),
                miss=complex(miss),
                off_facing=complex(mark.facing / faces if mark.facing else 1),
                strayed=float(aside[ticks][::STEP].max()),
            )
        )
    pieces = walk.keys, walk.mirrored, walk.clip_seconds, walk.cuts
    return WalkRecord(
        *pieces, tuple(legs), request.start_still, request.seconds, walk.bends, track.astype("c8")
    )


def tagged_share(repertoire: Repertoire, tags: str, frames: Ints) -> float:
    return float(repertoire.tagging.select(tags).wanted[frames].mean())


def _track(graph: Graph, walk: Walk, arriving: Ints) -> tuple[Ground, Ground]:
    """On each tick, as the search had them: the hips, and the turn from the clip to the world."""
    place, joins = moves_of(graph).place, walk.joins
    travel = place[arriving[1:]] - place[walk.frames[:-1]]
    travel[walk.cuts] = joins.shift + joins.turn * travel[walk.cuts]
    yaw, shifts = walk.bends.copy(), np.zeros(len(arriving), complex)
    yaw[walk.cuts + 1] += np.angle(joins.turn)
    for footwork in walk.footwork:
        yaw[footwork.last] += footwork.turn
        shifts[footwork.last] += footwork.shift
    turns = walk.turn * np.exp(1j * np.cumsum(yaw))
    return walk.place + running_sum(turns[:-1] * travel * walk.strides) + np.cumsum(shifts), turns


def record_from_report(
    library: Library, request: Request, report: Report, since: int = 0
) -> WalkRecord | None:
    """As much as a report tells of the walk from frame `since` on, for a take with no record."""
    rates = {clip.key: clip.fps for clip in library.clips}
    pieces = [piece for piece in report.pieces if piece.take_frame >= since]
    if not pieces:
        return None
    fps = np.array([rates.get(piece.key, RATE) for piece in pieces])
    clip_seconds, ends = np.transpose([(piece.first, piece.last) for piece in pieces]) / fps
    ticks = running_sum(np.round((ends - clip_seconds) * RATE).astype(int))
    frames = np.array([*(piece.take_frame for piece in pieces), report.frames - 1]) - since

    def tick(seconds: float) -> int:
        return round(float(np.interp(seconds * request.fps, frames, ticks)))

    asked, legs, left = list(request.waypoints), [], 0.0
    arrivals = [(a.name, a.take_frame - since, a.met) for a in report.arrivals]
    arrivals = [found for found in arrivals if found[1] > 0] or [("", frames[-1], report.met)]
    for index, (name, frame, met) in enumerate(arrivals, 1):
        waypoint = next((w for w in asked if w.name == name), Waypoint("", 0j))
        asked = [w for w in asked if w is not waypoint]
        arrived, ends_take = frame / request.fps, index == len(arrivals)
        free = arrived
        if waypoint.perform:  # it plays until the blend out of its clip, or thereabouts
            free = frames[np.searchsorted(frames[:-1], frame + request.fps / 2)] / request.fps
            free -= 0 if free * request.fps >= frames[-1] else STEP / RATE
        stay = free + waypoint.wait - arrived
        legs.append(
            LegRecord(
                name=name,
                place=waypoint.place if name and request.path is None else None,
                facing=waypoint.facing,
                tags=waypoint.tags.strip() or request.tags,
                halts=bool(waypoint.wait or waypoint.perform or (ends_take and request.stop)),
                due=waypoint.seconds or (ends_take and request.seconds and arrived),
                stay=stay,
                first=tick(left),
                last=tick(arrived),
                left=left,
                arrived=arrived,
                met=met,
                wait=StandRecord(tick(free), tick(arrived + stay), waypoint.wait),
            )
        )
        left = arrived + stay
    keys, mirrored = map(np.array, zip(*((p.key, p.mirrored) for p in pieces), strict=True))
    return WalkRecord(
        keys, mirrored, clip_seconds, ticks[1:-1], tuple(legs), request.start_still, request.seconds
    )
