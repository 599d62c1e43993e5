"""From a library's graph to one that a game can play, within so many frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Flags
from ..base.errors import RequestError
from ..graph.edits import Cut
from ..search.repertoire import Repertoire
from .choice_points import choice_points
from .intents import intents_of
from .manoeuvres import Manoeuvre, manoeuvres_of, worth_keeping
from .policy import Policy, SteeringSolver
from .root_track import root_track
from .shortcuts import shortcuts

SAME_PACE = 0.05  # the share by which two paces may differ, and be served by one table
NO_TRAVEL = "it has no plain walk or run that can go on for ever"
NO_TURN = "it has no walk or run that turns and then goes on"


class Unplayable(RequestError):
    """Its text is the cause alone."""


@dataclass(frozen=True, eq=False)
class Playable:
    repertoire: Repertoire
    steering: SteeringSolver
    policies: list[Policy]  # the plain ones first

    @cached_property
    def edges(self) -> Flags:
        """Those that are exported: all of the graph's own, and the shortcuts that are taken."""
        flags = ~np.r_[self.steering.is_shortcut, False][self.steering.points.join]
        for policy in self.policies:
            flags[policy.edges] = True
        return flags

    @cached_property
    def shown(self) -> Flags:
        """The frames that are exported."""
        return self.steering.points.shown(len(self.repertoire.graph.track), self.edges)


class GameGraph:
    """What is the same at any size."""

    def __init__(self, repertoire: Repertoire, banned: Sequence[Cut] = ()) -> None:
        """No shortcut is made near a `banned` transition."""
        self.repertoire, self.banned = repertoire, banned
        self.root = root_track(repertoire.graph, repertoire.library.body.hip_height)
        self.intents = intents_of(repertoire)
        self.manoeuvres = manoeuvres_of(repertoire, self.root, self.intents)
        self._require_steering(self.manoeuvres)

    def within(self, frames: int) -> Playable:
        repertoire, graph = self.repertoire, self.repertoire.graph
        kept = worth_keeping(repertoire, self.manoeuvres, frames)
        added = shortcuts(repertoire, self.root, self.manoeuvres, kept, self.banned)
        joins = graph.transitions + added
        points = choice_points(graph, joins, kept)
        reached = [own for own in self.manoeuvres if own.frames[points.frames].any()]
        self._require_steering(reached)
        is_shortcut = np.arange(len(joins)) >= len(graph.transitions)
        size = repertoire.library.body.hip_height
        steering = SteeringSolver(graph, self.root, points, is_shortcut, size)
        policies = list(filter(None, map(steering.solve, self.intents)))
        served = [policy.intent.style for policy in policies]
        self._require_steering([own for own in reached if own.intent.style in served])
        policies = [
            own for own, last in zip(policies, [None, *policies], strict=False) if _adds(own, last)
        ]
        return Playable(repertoire, steering, policies)

    @staticmethod
    def _require_steering(manoeuvres: list[Manoeuvre]) -> None:
        travel = [own for own in manoeuvres if own.intent.pace and not own.intent.tag]
        if not any(own.turns for own in travel):
            raise Unplayable(NO_TURN if travel else NO_TRAVEL)


def _adds(policy: Policy, last: Policy | None) -> bool:
    """Whether it does more than repeat the last, as where a gait has only one cycle."""
    same = last and last.intent.words == policy.intent.words
    return not (last and same and abs(policy.pace - last.pace) <= SAME_PACE * last.pace)
