"""A game's locomotion set: cycles, and the starts, stops and turns that join them.

Each is an ordinary request. Those that join two cycles hand off from the first pose of one and into
the first pose of the other, so an engine can cut between them.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from .base import quat
from .base.errors import RequestError
from .base.laps import Lap
from .base.notices import UNMET, Notice
from .base.skeleton import Poses, WorldPoses, at_height, to_local, to_world
from .graph.graph_model import Graph
from .library.library_model import Library
from .library.sampling import free_parents
from .passes.ground_track import GroundTrack, direct_track
from .passes.loop import laps_on
from .passes.transfer import Transfer
from .pipeline import Take, make_take
from .request import Request, Waypoint
from .search.cycle_strides import Landings
from .search.repertoire import repertoire_of

IDLE, IDLE_SECONDS = "Idle", 4.0
GAITS = "Walk", "Run"
# A curving cycle turns about so many degrees a second, by one of these, which add up to a circle.
CURVING, CURVES = 40, np.array([10, 15, 20, 30, 45])
SIDES = {"Left": 1, "Right": -1}
TURNS = 90, 180
NAMES = (
    IDLE,
    *(f"{gait} {kind}".strip() for gait in GAITS for kind in ("", *SIDES, "Start", "Stop")),
    *(f"Turn {side} {degrees}" for degrees in TURNS for side in SIDES),
)
SAME_LANDING = 0.15  # seconds
SHORT_OF_ABOUT = 1e-3  # radians: a turn of exactly 180° has no side
ARC_POINTS = 40
# The search does not see a foot that the hand-offs drag, so a start or a stop is tried at these
# shares of its first length too. One that is brisk already would only be hurried by less time.
LENGTHS, BRISK = (0.5, 0.65, 0.8, 0.88, 1.2, 1.5, 1.8, 2.2, 2.6), 2.5  # seconds
SKID = 0.04  # hip heights of sliding in a whole take, that are as bad as a second more of it
DRAGGED = 1.0  # such seconds, past which it is tried with made footwork too


@dataclass(frozen=True, eq=False)
class SetMaker:
    library: Library
    graph: Graph
    base: Request  # where the character stands, and the tags and the seed of the whole set
    character: Transfer | None

    def takes(self) -> Iterator[tuple[str, Take | str]]:
        """Each by its name, or else why the library cannot do it."""
        repertoire_of(self.library, self.graph).tagging.parse(self.base.tags)  # or refuses them
        made: dict[str, Take] = {}
        for name, make, needs in self._recipes():
            if lacking := [own for own in needs if own not in made]:
                yield name, f'it needs "{lacking[0]}"'
                continue
            try:
                take = make(*(made[own] for own in needs))
            except RequestError as refusal:
                yield name, str(refusal)
                continue
            if faults := _faults(take):
                # A notice's own cure is for a shot with a path and a time to change.
                cause = faults[0].text.partition(": ")[0]
                yield name, f"{cause}: add a clip of that motion"
            else:
                made[name] = take
                yield name, take

    def _recipes(self) -> Iterator[tuple[str, Callable[..., Take], tuple[str, ...]]]:
        """Each name, what makes it, and the takes that it is made from."""
        yield IDLE, self._idle, ()
        for gait in GAITS:
            yield gait, partial(self._straight, gait), ()
            for side, sign in SIDES.items():
                yield f"{gait} {side}", partial(self._curving, sign), (gait,)
            yield f"{gait} Start", partial(self._between, gait), (IDLE, gait)
            yield f"{gait} Stop", partial(self._between, gait), (gait, IDLE)
        for degrees in TURNS:
            for side, sign in SIDES.items():
                turn = partial(self._turn, sign * np.radians(degrees))
                yield f"Turn {side} {degrees}", turn, (IDLE,)

    def _take(self, request: Request) -> Take:
        return make_take(self.library, self.graph, request, character=self.character)

    def _tags(self, gait: str) -> str:
        return f"{gait.lower()} {self.base.tags}".strip()

    def _idle(self) -> Take:
        request = replace(self.base, tags="stand", seconds=IDLE_SECONDS, loop=True)
        return self._rooted(self._take(request), self.base.start)

    def _straight(self, gait: str) -> Take:
        base, tags = self.base, self._tags(gait)
        style = repertoire_of(self.library, self.graph).with_footwork.travel(tags)
        stride = Landings.of(style).usual(style.paces[1])
        if not stride:
            raise RequestError(f'no clip has a whole stride of "{tags}"')
        path = base.start + base.facing * np.array([0, stride])
        return self._take(replace(base, tags=tags, path=path, loop=True))

    def _curving(self, side: int, straight: Take) -> Take:
        """As long as the straight one, in time too, so that the two stay in step in a blend.

        A body that cannot turn so tightly takes a wider curve.
        """
        asked, seconds = straight.context.request, straight.report.seconds
        assert asked.path is not None
        for turn in side * np.radians(CURVES[np.abs(CURVES - CURVING * seconds).argmin() :: -1]):
            bends = np.exp(1j * np.linspace(0, turn, ARC_POINTS))
            path = asked.start + (asked.path[-1] - asked.start) * (bends - 1) / (1j * turn)
            take = self._take(replace(asked, path=path, seconds=seconds))
            if take.report.met:
                break
        return take

    def _between(self, gait: str, first: Take, last: Take) -> Take:
        before, after = _out_of_first_pose(first), _into_first_pose(last)
        request = replace(self.base, tags=self._tags(gait), before=before, after=after, direct=True)
        take = self._briskest(request)
        if _cost(take) - take.report.seconds > DRAGGED:
            with suppress(RequestError):
                take = min(take, self._unbridged._briskest(request), key=_cost)
        take = _landing_once(take, last)
        return self._rooted(take, self.base.start + take.motion.hips[-1] - last.motion.hips[0])

    @cached_property
    def _unbridged(self) -> "SetMaker":
        """With no bridge into a stand or out of one, so that it steps off and halts by footwork."""
        joins, still = self.graph.candidates, self.graph.frames.still
        drags = joins.bridge & (still[joins.leave] != still[joins.land])
        return replace(self, graph=replace(self.graph, candidates=joins[~drags]))

    def _briskest(self, request: Request) -> Take:
        """The best of several lengths, for the time that it takes and how far its feet slide."""
        best = self._take(request)
        first = best.report.seconds
        for share in LENGTHS:
            if (share > 1 or first > BRISK) and share * first < _cost(best):
                with suppress(RequestError):
                    other = self._take(replace(request, seconds=share * first))
                    best = min(best, other, key=_cost)
        return best

    def _turn(self, turn: float, idle: Take) -> Take:
        base, before = self.base, _into_first_pose(idle)
        about = np.exp(1j * (turn - np.sign(turn) * SHORT_OF_ABOUT))
        lap = Lap(about, base.start * (1 - about))
        after = laps_on(idle.motion.rig.body, idle.motion[:1], lap, np.ones(1, int))
        mark = Waypoint("", base.start, base.facing * about)
        request = replace(base, tags="", waypoints=(mark,), before=before, after=after, direct=True)
        return self._rooted(self._take(request), base.start, turn)

    def _rooted(self, take: Take, end: complex, turn: float = 0.0) -> Take:
        """With a root that goes straight from where the character stands to `end`."""
        heading = np.angle(1j * self.base.facing) + np.array([0, turn])
        ends = GroundTrack(at_height(np.array([self.base.start, end])), heading)
        motion = take.motion
        return replace(take, root=direct_track(motion.rig.body, motion, motion.fps, ends))


def _faults(take: Take) -> list[Notice]:
    return [notice for notice in take.report.notices if notice.severity == UNMET]


def _cost(take: Take) -> float:
    """In seconds. The slide is a distance, or standing about for longer would seem to cure it."""
    if any(fault.code != "foot_slide" for fault in _faults(take)):
        return np.inf
    motion, speed = take.motion, take.report.foot_slide / take.context.request.scale
    slid = speed * motion.stances.any(axis=2).sum() / motion.fps
    return float(take.report.seconds + slid / (SKID * motion.rig.body.hip_height))


def _landing_once(take: Take, cycle: Take) -> Take:
    """The landing that a cycle begins with is a footfall of the take before it, and no other's."""
    (left, right), margin = take.report.footfalls, SAME_LANDING * take.motion.fps
    later = take.report.frames - cycle.report.frames
    left = tuple(frame for frame in left if frame > margin)
    for frame in cycle.report.footfalls[0][-1:]:
        if all(own < frame + later - margin for own in left):
            left = (*left, frame + later)
    return replace(take, report=replace(take.report, footfalls=(left, right)))


def _out_of_first_pose(cycle: Take) -> WorldPoses:
    """The cycle's first pose, after a frame that leads into it as fast as the cycle leaves it.

    On the true frame before, the foot still falls: a hand-off would carry it into the floor.
    """
    parents = free_parents(cycle.motion.rig)
    own = to_local(parents, cycle.motion[:2])
    (first, second), (place, onward) = own.rotations, own.offsets
    earlier = quat.multiply(quat.multiply(first, quat.inverse(second)), first)
    return to_world(
        parents, Poses(np.stack([earlier, first]), np.stack([2 * place - onward, place]))
    )


def _into_first_pose(cycle: Take) -> WorldPoses:
    """The cycle's first pose, after the frame that leads into it."""
    lap, body = cycle.context.lap or Lap(), cycle.motion.rig.body
    return laps_on(body, cycle.motion[-2:], lap, np.full(2, -1))
