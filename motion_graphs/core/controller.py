"""Give a direction, a speed and tags each frame, and get a pose. Record it all as a take."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from .acting.clashes import settled
from .base.arrays import Floats, Ground
from .base.errors import RequestError
from .base.notices import UNMET, Notice
from .base.skeleton import WorldPoses, from_above, to_world
from .cues import Cues
from .environment.floor_plan import Environment
from .environment.level import where
from .graph.graph_model import RATE, Graph
from .library.library_model import Library
from .library.sampling import concatenate, free_parents, move
from .live_log import Chased, LiveLog, Played, Wish
from .navigator import TIGHT_TURN, TIGHT_WITHIN, Navigator
from .passes.blend import Blended, Splice
from .passes.context import TakeContext
from .passes.transfer import Transfer
from .pipeline import Take, finish
from .request import Request
from .search.pacing import Pacing, jogging_pace, natural_pace, pacing_for
from .search.pilot import Pilot
from .search.repertoire import repertoire_of
from .search.states import STEP
from .search.style import Style
from .search.tags import asks_for_a_jog
from .search.walk import Mark, walk_of

BEND_HALF_LIFE, RATE_HALF_LIFE, LIFT_HALF_LIFE = 0.05, 0.3, 0.08  # seconds
REACTION = 0.3  # seconds of moves that are settled before a stop can begin
RUNNING = 2.0  # m/s
ARRIVED, SET_OFF = 0.25, 0.8  # metres beyond a stop's own length: to stop, and to start again


class Controller:
    """Poses come with unplanted feet, as nothing is known of the future; `record` plants them."""

    def __init__(
        self,
        library: Library,
        graph: Graph,
        fps: float,
        place: complex = 0j,
        facing: complex = -1j,
        seed: int = 0,
        environment: Environment | None = None,
        scale: float = 1.0,
    ) -> None:
        """`scale` is as a request's."""
        self._environment, self._scale = environment, scale
        self._navigator = Navigator(environment, place, scale)
        self._lift = self._navigator.level  # of the poses that are shown, onto the ground
        self._unreached: complex | None = None  # a target that a chase stood waiting for
        self.place, self.facing = complex(place), complex(facing)
        self._repertoire, self._seed = repertoire_of(library, graph).with_footwork, seed
        self.library, self.graph, self.fps = self._repertoire.library, self._repertoire.graph, fps
        self._pilot: Pilot | None = None
        self._styles: dict[tuple[str, float], Style] = {}
        self._ticks: list[float] = []
        self._log, self._left = LiveLog(fps, scale), 0.0
        self._paced: list[Mark] = []  # each ends a stretch with one length of stride
        self._played: list[Blended] = []
        self._ready: WorldPoses | None = None  # made a few frames at a time
        self._shown, self._rate, self._yaw = 0, 1.0, 0.0
        self._end, self._resting = self.place, True
        self._stopping_for = 0.0  # metres ahead within which it met what it is stopping for

    def step(self, direction: complex, speed: float = 0.0, tags: str = "") -> WorldPoses:
        """One frame. Direction 0 stops, if the library can; speed 0 is the gait's own pace."""
        _check(direction, speed)
        if not self._ready:
            reach = max(self._braking() + REACTION * self._pace_now(), 2 * SET_OFF) + ARRIVED
            # A stop needs less room as it goes on, which is no reason to give it up.
            reach = max(reach, self._stopping_for)
            heading = self._navigator.clear_heading(self.place, direction, reach)
            self._stopping_for = reach * bool(direction and not heading and self._pace_now() > 0.2)
            self._ready = self._next_frames(heading, speed, tags)
        return self._pop(self._ready)

    def chase(self, target: complex, speed: float = 0.0, tags: str = "") -> WorldPoses:
        """One frame toward a place, round what is in the way, stopping near it."""
        _check(target, speed)
        if not self._ready:
            way = self._navigator.route(self.place, target)
            left, pace = np.abs(np.diff(np.r_[self.place, way])).sum(), self._pace_now()
            reach = SET_OFF + 2 * ARRIVED if self._resting else self._braking() + ARRIVED
            reach += REACTION * pace * self._navigator.cut_off  # there is no room to overshoot
            halting = self._resting and pace > 0.2 and left < 2 * pace + SET_OFF
            self._resting = self._repertoire.standing is not None and (left < reach or halting)
            if self._navigator.cut_off and left < reach:
                self._unreached = target
            if self._style(tags, speed).paces[1] > RUNNING and self._is_cramped(way, left, target):
                speed, tags = 0.0, ""
            self._left = float(left)
            direction = 0j if self._resting else complex(way[-1] - self.place)
            self._ready = self._next_frames(direction, speed, tags, way if len(way) > 2 else None)
        pose = self._pop(self._ready)
        self._log.chased.append(Chased(self.place, target, self._left))
        return pose

    def _is_cramped(self, way: Ground, left: float, target: complex) -> bool:
        """Whether a run would have to turn more sharply than any capture does, or overshoot."""
        if self._navigator.is_tight(way):
            return True
        if left > TIGHT_WITHIN or not self._log.target_stands(target):
            return False
        if self._pilot is None or self._pace_now() < RUNNING:
            return True
        return bool(
            abs(np.angle((target - self.place) * self._pilot.course.conjugate())) > TIGHT_TURN
        )

    def _pop(self, ready: WorldPoses) -> WorldPoses:
        pose, self._ready = ready[:1], ready[1:]
        self._shown += 1
        self.place = complex(from_above(pose.heads[0, self.library.body.hips]))
        easing = 1 - 0.5 ** (1 / self.fps / LIFT_HALF_LIFE)
        self._lift += easing * (self._navigator.level - self._lift)
        return replace(pose, heads=pose.heads + np.array([0, 0, self._lift]))

    def _braking(self) -> float:
        """Metres that it would take to stop."""
        standing = self._repertoire.standing
        if standing is None or self._pilot is None:
            return 0.0
        metres = float(standing.homeward.metres[self._pilot.frames[-1]])
        return min(metres, 2 * self._pace_now() + 0.5)

    def _pace_now(self) -> float:
        return float(self.graph.frames.pace[self._pilot.frames[-1]]) if self._pilot else 0.0

    def _style(self, tags: str, speed: float) -> Style:
        key = tags, round(speed, 1)
        if key not in self._styles:
            self._styles[key] = self._repertoire.travel(tags, speed, may_stand=True, one_gait=True)
        return self._styles[key]

    def _next_frames(
        self, direction: complex, speed: float, tags: str, way: Ground | None = None
    ) -> WorldPoses:
        style, standing = self._style(tags, speed), self._repertoire.standing
        heading, travels = direction / abs(direction) if direction else None, style.paces[1] > 0.3
        asked = Wish(tags, speed) if direction else None
        speed = speed or (jogging_pace(style) if asks_for_a_jog(tags) else 0.0)
        pacing = pacing_for(style, speed) if travels else Pacing()
        pace = natural_pace(style, speed) if speed else style.paces[1]
        if heading is None and standing is not None and travels:
            style, pace, pacing = standing, 0.0, Pacing()
        pilot = self._pilot = self._pilot or self._start(style)

        count = max(1, int(STEP * self.fps / RATE))
        natural = max(self._pace_now() * pacing.stride, 0.1)
        wish = 1 / np.clip(natural / speed, *pacing.stretch) if speed and pace else 1
        rates = wish + (self._rate - wish) * 0.5 ** (
            np.arange(1, count + 1) / self.fps / RATE_HALF_LIFE
        )
        self._rate = float(rates[-1])
        last = self._ticks[-1] if self._ticks else 0.0
        ticks = last + np.r_[0, np.cumsum(rates)] * RATE / self.fps
        pilot.locate(last, self._end, self._navigator.room, self._navigator.grades)
        pilot.steering.way = way
        pilot.commit(last, ticks[-1] + 1e-6, style, pace, pacing, heading)
        wanted = bool(style.wanted[pilot.frames[-1]])
        self._log.played.append(Played(asked, count / self.fps, wanted, natural * self._rate))
        if self._paced and self._paced[-1].pacing.stride == pacing.stride:
            self._paced.pop()
        self._paced.append(Mark("", STEP * len(pilot.moves), 0, arrival=False, pacing=pacing))
        return self._show(pilot, ticks)

    def _start(self, style: Style) -> Pilot:
        """Standing and ready to go, if the library can stand."""
        standing = self._repertoire.standing
        going = style if style is not standing else self._style("", 0.0)
        among = style.home if standing is None else standing.home
        cost = np.where(among, np.minimum(going.homeward.cost, 1e3) + going.frame_costs, np.inf)
        frame = int(cost.argmin())
        turn = self.facing * complex(self.graph.frames.facing[frame]).conjugate()
        return Pilot(self._repertoire, frame, turn, self._seed)

    def _show(self, pilot: Pilot, ticks: Floats) -> WorldPoses:
        """The first of the ticks has been shown already, unless it is the take's first."""
        reach = int(self.graph.transitions.half.max(initial=0))
        first = max(0, int((ticks[0] - reach) // STEP))
        moves = pilot.moves[first:]
        walk = walk_of(self.graph, (pilot.frames[first], 0j, pilot.turns[first]), moves, [])
        played = Splice(self.library, self.graph, walk).play(ticks - STEP * first, level=True)

        # A move's bend is spread over the move, and eased, so it shows a moment late.
        bends = np.cumsum([0, *(step.bend for step in moves)])
        wishes = np.interp(
            ticks / STEP - first, np.arange(len(bends)), pilot.bent - bends[-1] + bends
        )
        yaw = [self._yaw]
        for wish in wishes[1:]:
            yaw.append(wish + (yaw[-1] - wish) * 0.5 ** (1 / self.fps / BEND_HALF_LIFE))
        turn = np.exp(1j * np.array(yaw))
        own = from_above(played.poses.offsets[:, self.library.body.hips])
        strides = np.r_[
            pilot.moves[first - 1].stride if first else 1, [step.stride for step in moves]
        ]
        strides = np.interp(ticks[1:] / STEP - first, np.arange(len(strides)) - 0.5, strides)
        steps = (np.diff(own) * turn[1:] * strides).tolist()
        hips = np.array(list(accumulate(steps, self._navigator.moved, initial=self._end)))
        self._yaw, self._end = yaw[-1], complex(hips[-1])

        new = slice(1 if self._ticks else 0, None)
        poses = move(self.library, played.poses, turn, hips)[new]
        self._played.append(Blended(poses, played.contacts[new], played.grounded[new]))
        self._ticks += ticks[new].tolist()
        return to_world(free_parents(self.library), poses)

    def record(self, character: Transfer | None = None, cues: Cues | None = None) -> Take:
        """Every frame so far, as a finished take."""
        if self._pilot is None or self._shown < 2:
            raise RequestError("There is nothing to record yet: steer for a moment first")
        library, count, pilot = self.library, self._shown, self._pilot
        played = Blended(
            concatenate([part.poses for part in self._played])[:count],
            np.concatenate([part.contacts for part in self._played])[:count],
            np.concatenate([part.grounded for part in self._played])[:count],
        )
        moves = pilot.moves[: int(self._ticks[count - 1] // STEP) + 1]
        walk = walk_of(self.graph, (pilot.frames[0], 0j, pilot.turns[0]), moves, list(self._paced))
        request, ticks = Request(self.fps, scale=self._scale), np.array(self._ticks[:count])
        context = TakeContext(self._repertoire, request, walk, ticks, self._environment, character)
        context = replace(context, cues=cues and settled(cues, self._repertoire, self.fps))
        take = finish(played.as_motion(library, self.graph, self.fps), context)
        report = take.report.with_notices([*self._notices(), *take.report.notices])
        return replace(take, report=replace(report, miss=self._log.miss))

    def _notices(self) -> list[Notice]:
        notices, target = self._navigator.notices() + self._log.motion_notices(), self._unreached
        if target is None and self._navigator.cut_off:
            target = self._navigator.target
        if target is None:
            return notices + self._log.chase_notices()
        text = (
            f"There is no way to the target at {where(target, self._scale)}: keep it on the"
            " ground and clear of obstacles, open a gap, or lower the clearance"
        )
        return [Notice("blocked", text, UNMET), *notices]


def _check(toward: complex, speed: float) -> None:
    if not (np.isfinite(toward) and 0 <= speed < np.inf):
        raise RequestError(f"Cannot steer toward {toward} at {speed} m/s")
