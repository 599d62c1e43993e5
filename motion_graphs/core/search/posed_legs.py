"""Legs that end in a key pose. A short one may use any motion, and is led by the pose alone."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ground
from ..graph.graph_model import RATE
from ..request import Request
from . import costs
from .beam import Beam
from .guides import Guidance, Guide, Moved, ToMark
from .itinerary import Itinerary
from .leg import Leg, Solution
from .pacing import RETIMING
from .pose_costs import FORESEEN, into_pose, pose_costs
from .problem import SearchProblem
from .repertoire import Repertoire
from .segments import Segment

ALIKE = 14.0  # cost above the closest match to a pose, within which a long leg must end
MOST_FORESEEN = 500.0  # that the poses to come add to one
MISS, FACING = 0.07, np.radians(10)  # that cost 1 at the pose, in metres and radians
SWAYING = 0.25  # metres that the hips move over fixed feet
ASTRAY = 0.2  # metres, on the way, from an even course between the poses
BENT_FROM = 1.5  # m/s: a walk turns as it likes between two poses, but a run cannot
OFF_TIME = 0.06  # in the logarithm of the rate, that costs 1 a second


@dataclass(frozen=True)
class Latitude:
    """The most that a try leaves for polish to make up."""

    beam: Beam
    miss: float  # metres
    stretch: float  # or this share of the way, if that is more
    turn: float  # radians


TRIES = (
    Latitude(Beam(300, cell=0.1, crowding=1.0, runners_up=150), 0.45, 0.3, np.radians(55)),
    Latitude(Beam(1500, cell=0.2, crowding=3.0, runners_up=300), 0.8, 0.55, np.radians(100)),
)


@dataclass(frozen=True)
class Between(Guide):
    """It bends only what is well under way, and looks out for a walk that will not get there."""

    start: complex
    end: complex
    seconds: float
    pace: float

    def steer(self, moved: Moved) -> Guidance:
        share, nothing = min(moved.seconds / self.seconds, 1), np.zeros(len(moved.line))
        astray = np.abs(moved.line - self.start - share * (self.end - self.start))
        outlook = (astray / (ASTRAY * (2 - 1.5 * share))) ** 2
        remaining = nothing + (1 - share) * self.seconds * self.pace
        turn = np.angle((self.end - moved.line) * moved.course.conj())
        bend = turn * np.clip(moved.pace / BENT_FROM - 1, 0, 1) * share * (share < 0.9)
        bend = bend.clip(-moved.most_bend, moved.most_bend) / 2
        return Guidance(remaining, moved.progress, bend, 0.0, outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.maximum(np.abs(place - self.end) - SWAYING, 0)


def with_pose_costs(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, segments: list[Segment]
) -> list[Segment]:
    """Each key pose is a cost at the end of its leg, with that of the short legs that follow."""
    poses = [request.before if request.opens_on_a_pose else None, *(s.visit.pose for s in segments)]
    if not any(poses):
        return segments
    places = np.array([itinerary.start, *(own.visit.place or 0 for own in segments)])
    faces = [itinerary.facing, *(own.visit.facing or 1 for own in segments)]
    seconds = np.diff([0, *(own.visit.seconds for own in segments)])
    short = [
        bool(last and (first or not index) and seconds[index] <= FORESEEN)
        for index, (first, last) in enumerate(pairwise(poses))
    ]
    velocities = {i: (places[i + 1] - places[i]) / seconds[i] for i in np.flatnonzero(short)}
    own: list[Floats | None] = []
    for index, pose in enumerate(poses):
        near = [velocities[i] for i in (index - 1, index) if i in velocities]
        velocity = complex(np.mean(near)) if near else None
        own.append(
            pose_costs(repertoire.library, repertoire.graph, pose, velocity) if pose else None
        )

    anything, posed = repertoire.anything, [replace(segments[0], opening=own[0]), *segments[1:]]
    for index in reversed(range(len(segments))):
        segment, likeness, into = posed[index], own[index + 1], None
        if likeness is None:
            continue
        if then := (posed[index + 1].into_pose if index + 1 < len(posed) else None):
            likeness = likeness + np.minimum(then.ahead[-1] - then.ahead[-1].min(), MOST_FORESEEN)
            segment = replace(segment, onward=anything.approach(anything.allowed))
        if short[index]:
            ends = [costs for costs in own[index : index + 2] if costs is not None]
            turn = float(np.angle(faces[index + 1] / faces[index]))
            going = velocities[index] / (faces[index] * np.exp(0.5j * turn))
            into = into_pose(anything, ends, likeness, round(seconds[index] * RATE), going, turn)
        style = segment.style
        reachable = style.outer.reached_from(style.home) & style.allowed
        reachable &= np.isfinite(segment.onward.cost) if segment.onward else True
        reachable &= True if segment.ending is None else segment.ending
        ending = reachable & (likeness <= likeness[reachable].min(initial=np.inf) + ALIKE)
        posed[index] = replace(segment, likeness=likeness, ending=ending, into_pose=into)
    return posed


def between_poses(leg: Leg, best: Solution | None) -> Solution | None:
    segment, visit, room = leg.segment, leg.segment.visit, leg.itinerary.room
    if segment.into_pose is None or not (leg.is_free and leg.seconds and visit.way is None):
        return None
    assert visit.place is not None and visit.facing is not None and segment.likeness is not None
    pace = max(abs(leg.gap) / leg.seconds, 0.1)
    for latitude in TRIES:
        most_miss = max(latitude.miss, latitude.stretch * abs(leg.gap))
        terms = (
            costs.Blends(),
            costs.Variety(leg.request.seed),
            replace(segment.into_pose, ticks=round(leg.seconds * RATE)),
            costs.EndPose(segment.likeness),
            costs.Miss(ToMark(visit.place, 0), MISS),
            costs.Facing(visit.facing, FACING, latitude.turn, standing=0.7 * latitude.turn),
            costs.Deadline(leg.seconds, OFF_TIME, RETIMING * leg.request.polish),
            *([costs.Obstacles(room, None, most_miss)] if room else []),
        )
        problem = SearchProblem(
            leg.repertoire.anything,
            Between(leg.start.place, visit.place, leg.seconds, pace),
            terms,
            pace,
            most_miss=most_miss - SWAYING,
            ending=segment.ending if segment.halts else None,
            onward=segment.onward,
            grades=leg.itinerary.grades,
        )
        if (found := leg.solved(problem, latitude.beam)).met:
            return found
    return None
