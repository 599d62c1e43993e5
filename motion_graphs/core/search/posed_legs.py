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
from .leg import Leg, Solution
from .pacing import RETIMING
from .pose_costs import FORESEEN, into_pose, pose_costs
from .problem import SearchProblem
from .repertoire import Repertoire
from .segments import Segment

BEAMS = [Beam(width, cell=0.1, crowding=0.3, runners_up=25.0) for width in (300, 2500)]
ALIKE = 14.0  # cost above the closest match to a pose, within which a long leg must end
MOST_FORESEEN = 500.0  # that the poses to come add to one
# Metres, and radians: what costs 1 at the pose, and the most that polish makes up.
MISS, MOST_MISS, FACING, MOST_TURN = 0.07, 0.45, np.radians(10), np.radians(55)
STRETCH = 0.35  # or this share of the way, if that is more
SWAYING = 0.25  # metres that the hips move over fixed feet
ASTRAY = 0.2  # metres, on the way, from an even course between the poses
OFF_TIME = 0.06  # in the logarithm of the rate, that costs 1 a second


@dataclass(frozen=True)
class Between(Guide):
    """It bends nothing, and only looks out for a walk that will not get there."""

    start: complex
    end: complex
    seconds: float
    pace: float

    def steer(self, moved: Moved) -> Guidance:
        share, nothing = min(moved.seconds / self.seconds, 1), np.zeros(len(moved.line))
        astray = np.abs(moved.line - self.start - share * (self.end - self.start))
        outlook = (astray / (ASTRAY * (2 - 1.5 * share))) ** 2
        remaining = nothing + (1 - share) * self.seconds * self.pace
        return Guidance(remaining, moved.progress, nothing, 0.0, outlook)

    def miss(self, place: Ground, progress: Floats) -> Floats:
        return np.maximum(np.abs(place - self.end) - SWAYING, 0)


def with_pose_costs(
    repertoire: Repertoire, request: Request, start: complex, segments: list[Segment]
) -> list[Segment]:
    """Each key pose is a cost at the end of its leg, with that of the short legs that follow."""
    poses = [request.before if request.opens_on_a_pose else None, *(s.visit.pose for s in segments)]
    if not any(poses):
        return segments
    places = np.array([start, *(own.visit.place or 0 for own in segments)])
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
            ticks, pace = round(seconds[index] * RATE), abs(velocities[index])
            into = into_pose(anything, ends, likeness, ticks, pace)
        style = segment.style
        reachable = style.outer.reached_from(style.home) & style.allowed
        reachable &= np.isfinite(segment.onward.cost) if segment.onward else True
        ending = reachable & (likeness <= likeness[reachable].min(initial=np.inf) + ALIKE)
        posed[index] = replace(segment, likeness=likeness, ending=ending, into_pose=into)
    return posed


def between_poses(leg: Leg, best: Solution | None) -> Solution | None:
    segment, visit, room = leg.segment, leg.segment.visit, leg.itinerary.room
    if segment.into_pose is None or not (leg.is_free and leg.seconds and visit.way is None):
        return None
    assert visit.place is not None and visit.facing is not None and segment.likeness is not None
    pace = max(abs(leg.gap) / leg.seconds, 0.1)
    terms = (
        costs.Blends(),
        costs.Variety(leg.request.seed),
        replace(segment.into_pose, ticks=round(leg.seconds * RATE)),
        costs.EndPose(segment.likeness),
        costs.Miss(ToMark(visit.place, 0), MISS),
        costs.Facing(visit.facing, FACING, MOST_TURN, standing=MOST_TURN * 0.7),
        costs.Deadline(leg.seconds, OFF_TIME, RETIMING * leg.request.polish),
        *([costs.Obstacles(room, None, MOST_MISS)] if room else []),
    )
    guide = Between(leg.start.place, visit.place, leg.seconds, pace)
    style, grades = leg.repertoire.anything, leg.itinerary.grades
    problem = SearchProblem(
        style,
        guide,
        terms,
        pace,
        most_miss=max(MOST_MISS, STRETCH * abs(leg.gap)) - SWAYING,
        onward=segment.onward,
        grades=grades,
    )
    return next((found for beam in BEAMS if (found := leg.solved(problem, beam)).met), None)
