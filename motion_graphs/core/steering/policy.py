"""The best edge at each choice point, for each direction that may be wanted: policy iteration.

A state is a choice point and an error, which is the turn from its course to the wanted one. An edge
takes its own turn off the error, and the player's bend takes off some of what is left.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..graph.graph_model import RATE, Graph
from .choice_points import ChoicePoints
from .intents import Intent
from .root_track import RootTrack

DIRECTIONS = 16
BEND = np.radians(100)  # a second, at most
FULL_BEND_FROM = 0.6  # hip heights a second: a stand cannot be bent, as its feet stay put
SHARP = np.radians(60)  # a greater error is best turned out at a low pace
HORIZON = 5.0  # seconds after which a cost counts for 1/e
ROUNDS, SWEEPS = 14, 30  # improvements of the choices, and updates of the values after each
DOUBLINGS = 9  # so 512 edges are followed to reach the steady motion, and as many to measure it
KEPT_UP, KEPT_UP_TAGGED = 0.7, 0.3  # the share of that motion which must be the intent's
URGENCIES = 1, 3, 10  # times the cost of any other motion


@dataclass(frozen=True)
class SteeringCosts:
    """Added to a style's own, in which a second of good walking costs about 1."""

    astray: float = 5.0  # per second, for each radian of error
    wrong_way: float = 3.0  # per hip height travelled, for each radian of error beyond SHARP
    bend: float = 2.0  # per radian, so that a captured turn wins where it is as quick
    swerve: float = 2.0  # per radian that it turns, where no direction is solved for
    unwanted: float = 3.0  # per second of other motion than the intent's
    not_allowed: float = 10.0  # and more, for what may not even lead into it
    pace: float = 8.0  # per second, at half or twice the pace, or any further from it
    unstopped: float = 7.0  # per hip height that it travels, when it should stand
    transition: float = 0.45
    shortcut: float = 0.5  # more, so that the graph's own transitions win where they will do
    bridge: float = 2.0
    fair_match: float = 0.045  # hip heights of mismatch that cost 1, in the graph's own
    worst_match: float = 12.0  # the most for that: a bridge is no less needed for being rough
    fair_shortcut: float = 0.11  # as `fair_match`, for a shortcut, whose measure counts more


COSTS = SteeringCosts()


@dataclass(frozen=True, eq=False)
class Policy:
    intent: Intent
    edges: Ints  # (points, directions) the first is straight on, and the rest go round to the left
    steady: int  # a choice point of the motion that it settles into, going straight
    pace: float  # of that motion, in m/s; 0 for a stand


@dataclass(frozen=True, eq=False)
class SteeringSolver:
    graph: Graph
    root: RootTrack
    points: ChoicePoints
    is_shortcut: Flags  # (joins,)
    hip_height: float

    @cached_property
    def seconds(self) -> Floats:
        return self.points.total(np.ones(len(self.root.pace))) / RATE

    @cached_property
    def turns(self) -> Floats:
        """Radians by which each edge changes the course."""
        points, course = self.points, self.root.course
        source, target = points.cuts
        laid = np.r_[points.joins.turn, 1][points.join]
        return points.change(course) + np.angle(
            laid * np.exp(1j * (course[target] - course[source]))
        )

    @cached_property
    def _blend_costs(self) -> Floats:
        joins, added = self.points.joins, self.is_shortcut
        fair = np.where(added, COSTS.fair_shortcut, COSTS.fair_match) * self.hip_height
        mismatch = (joins.level / fair) ** 2
        costs = COSTS.transition + np.where(
            added, mismatch, np.minimum(mismatch, COSTS.worst_match)
        )
        return np.r_[costs + COSTS.shortcut * added + COSTS.bridge * joins.bridge, 0][
            self.points.join
        ]

    @cached_property
    def _errors(self) -> tuple[Floats, Floats]:
        """(edges, directions) the cost of the error along each edge, and what is left of it."""
        share = np.minimum(self.root.pace / (FULL_BEND_FROM * self.hip_height), 1)
        most = self.points.total(share)[:, None] * BEND / RATE
        before = _wrapped(np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS)
        unbent = _wrapped(before - self.turns[:, None])
        bend = np.clip(unbent, -most, most)
        mean = (np.abs(before) + np.abs(unbent - bend)) / 2
        way = self.points.total(self.root.pace)[:, None] / RATE / self.hip_height
        costs = COSTS.astray * mean * self.seconds[:, None] + COSTS.bend * np.abs(bend)
        return costs + COSTS.wrong_way * way * np.maximum(mean - SHARP, 0), unbent - bend

    def _edge_costs(self, intent: Intent, urgency: float) -> Floats:
        style, pace = intent.style, self.root.pace
        costs = COSTS.not_allowed * ~style.allowed
        if intent.pace:
            off = np.abs(np.log2(np.clip(pace / intent.pace, 0.5, 2)))
            if intent.tag:  # or plain motion at the right pace would pass for second best
                off[~style.wanted] = 1
            costs = costs + COSTS.unwanted * ~style.wanted + COSTS.pace * off
        else:
            costs = costs + COSTS.unstopped * pace / self.hip_height * ~style.wanted
        costs = (costs + style.frame_costs) * np.where(style.wanted, 1, urgency)
        return (self.points.total(costs) / RATE + self._blend_costs)[:, None]

    def solve(self, intent: Intent) -> Policy | None:
        """None if it cannot be reached and kept up. Only plain travel is solved by direction."""
        least = KEPT_UP_TAGGED if intent.tag else KEPT_UP
        wanted = self.points.total(intent.style.wanted) / RATE
        # Where the way into it is long or rough, a walker would put it off for ever.
        for urgency in URGENCIES:
            costs = self._edge_costs(intent, urgency)
            straight = costs + COSTS.swerve * np.abs(self.turns[:, None])
            values, edges = self._iterate(
                straight, 0 * costs, np.zeros((len(self.points.frames), 1))
            )
            if intent.pace and not intent.tag:
                astray, left = self._errors
                values, edges = self._iterate(costs + astray, left, np.tile(values, DIRECTIONS))
            ends, met = self._settled(edges[:, 0], wanted)
            if met.min() >= least or met.max() < least:
                break
        best = int(values[:, 0].argmin())
        if (met.min() if intent.tag else met[best]) < least:
            return None
        metres = self.points.total(self.root.pace) / RATE * bool(intent.pace)
        pace = self._settled(edges[:, 0], metres)[1][best]
        return Policy(intent, edges, int(ends[best]), float(pace))

    def _settled(self, edges: Ints, amounts: Floats) -> tuple[Ints, Floats]:
        """From each point, where these edges lead in the long run, and an amount's rate there."""
        ends, sums = self.points.goal[edges], np.c_[amounts, self.seconds][edges]
        for _ in range(DOUBLINGS):
            ends, sums = ends[ends], sums + sums[ends]
        return ends, sums[ends, 0] / sums[ends, 1]

    def _iterate(self, costs: Floats, left: Floats, values: Floats) -> tuple[Floats, Ints]:
        """From (edges, directions) costs and errors left, to each state's value and best edge."""
        points, count = self.points, costs.shape[1]
        column, share = np.divmod(left * count / (2 * np.pi), 1)
        below, above = (
            (points.goal[:, None] * count + (column + step) % count).astype("i4") for step in (0, 1)
        )
        discount = np.exp(-self.seconds[:, None] / HORIZON)
        # A cost is spread over its edge, so that a long edge is no dearer than several short ones.
        costs = costs * (1 - discount) * HORIZON / self.seconds[:, None]
        terms = [own.astype("f4") for own in (costs, discount * (1 - share), discount * share)]
        values, rows = values.astype("f4"), np.arange(len(costs), dtype="i4")[:, None]
        for _ in range(ROUNDS):
            offers = terms[0] + terms[1] * values.take(below) + terms[2] * values.take(above)
            values = np.minimum.reduceat(offers, points.firsts)
            best = np.where(offers <= values[points.origin], rows, len(rows))
            edges = np.minimum.reduceat(best, points.firsts)
            cost, low, high, at_low, at_high = (
                np.take_along_axis(own, edges, axis=0) for own in (*terms, below, above)
            )
            for _ in range(SWEEPS):
                values = cost + low * values.take(at_low) + high * values.take(at_high)
        return values, edges


def _wrapped(angles: Floats) -> Floats:
    return (angles + np.pi) % (2 * np.pi) - np.pi
