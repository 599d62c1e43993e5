"""Give a direction, a speed and tags each frame, and get a pose. Record it all as a take."""

import numpy as np

from .base.arrays import Floats
from .base.errors import RequestError
from .base.skeleton import WorldPoses, from_above, to_world
from .environment.floor_plan import Environment
from .graph.graph_model import RATE, Graph
from .library.library_model import Library
from .library.sampling import concatenate, free_parents, move
from .passes.blend import Blended, Splice
from .passes.context import TakeContext
from .passes.transfer import Transfer
from .pipeline import Take, finish
from .request import Request
from .search.pilot import Pilot
from .search.repertoire import repertoire_of
from .search.states import STEP
from .search.style import Style
from .search.timing import STRETCH_LIMITS
from .search.walk import walk_of

BEND_HALF_LIFE, RATE_HALF_LIFE = 0.05, 0.3  # seconds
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
    ) -> None:
        self.library, self.graph, self.fps = library, graph, fps
        self.place, self.facing = complex(place), complex(facing)
        self._repertoire, self._seed = repertoire_of(library, graph), seed
        self._pilot: Pilot | None = None
        self._styles: dict[tuple[str, float], Style] = {}
        self._ticks: list[float] = []
        self._played: list[Blended] = []
        self._ready: WorldPoses | None = None  # made a few frames at a time
        self._shown, self._rate, self._yaw = 0, 1.0, 0.0
        self._end, self._resting = self.place, True

    def step(self, direction: complex, speed: float = 0.0, tags: str = "") -> WorldPoses:
        """One frame. Direction 0 stops, if the library can; speed 0 is the gait's own pace."""
        if not (np.isfinite(direction) and 0 <= speed < np.inf):
            raise RequestError(f"Cannot steer toward {direction} at {speed} m/s")
        if self._ready is None or not len(self._ready):
            self._ready = self._next_frames(direction, speed, tags)
        pose, self._ready = self._ready[:1], self._ready[1:]
        self._shown += 1
        self.place = complex(from_above(pose.heads[0, self.library.body.hips]))
        return pose

    def chase(self, target: complex, speed: float = 0.0, tags: str = "") -> WorldPoses:
        """One frame toward a place, stopping near it."""
        gap, standing, braking = target - self.place, self._repertoire.standing, 0.0
        if standing is not None and self._pilot is not None and not self._resting:
            way = standing.homeward
            braking = min(float(way.metres[self._pilot.frames[-1]]), 2 * self._pace_now() + 0.5)
        reach = SET_OFF + 2 * ARRIVED if self._resting else braking + ARRIVED
        halting = (
            self._resting and self._pace_now() > 0.2 and abs(gap) < 2 * self._pace_now() + SET_OFF
        )
        self._resting = standing is not None and (abs(gap) < reach or halting)
        return self.step(0j if self._resting else gap, speed, tags)

    def _pace_now(self) -> float:
        return float(self.graph.frames.pace[self._pilot.frames[-1]]) if self._pilot else 0.0

    def _style(self, tags: str, speed: float) -> Style:
        key = tags, round(speed, 1)
        if key not in self._styles:
            self._styles[key] = self._repertoire.travel(tags, speed, may_stand=True)
        return self._styles[key]

    def _next_frames(self, direction: complex, speed: float, tags: str) -> WorldPoses:
        style, standing = self._style(tags, speed), self._repertoire.standing
        pace = float(np.clip(speed or style.paces[1], style.paces[0], style.paces[2]))
        heading = direction / abs(direction) if direction else None
        if heading is None and standing is not None and style.paces[1] > 0.3:
            style, pace = standing, 0.0
        pilot = self._pilot = self._pilot or self._start(style)

        count = max(1, int(STEP * self.fps / RATE))
        wish = np.clip(speed / max(self._pace_now(), 0.1), *STRETCH_LIMITS) if speed and pace else 1
        rates = wish + (self._rate - wish) * 0.5 ** (
            np.arange(1, count + 1) / self.fps / RATE_HALF_LIFE
        )
        self._rate = float(rates[-1])
        last = self._ticks[-1] if self._ticks else 0.0
        ticks = last + np.r_[0, np.cumsum(rates)] * RATE / self.fps
        pilot.commit(last, ticks[-1] + 1e-6, style, pace, heading)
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
        hips = self._end + np.r_[0, np.cumsum(np.diff(own) * turn[1:])]
        self._yaw, self._end = yaw[-1], complex(hips[-1])

        new = slice(1 if self._ticks else 0, None)
        poses = move(self.library, played.poses, turn, hips)[new]
        self._played.append(Blended(poses, played.contacts[new], played.grounded[new]))
        self._ticks += ticks[new].tolist()
        return to_world(free_parents(self.library), poses)

    def record(
        self,
        environment: Environment | None = None,
        character: Transfer | None = None,
        scale: float = 1.0,
    ) -> Take:
        """Every frame so far, as a finished take. `scale` is as a request's."""
        if self._pilot is None or self._shown < 2:
            raise RequestError("There is nothing to record yet: steer for a moment first")
        library, count, pilot = self.library, self._shown, self._pilot
        played = Blended(
            concatenate([part.poses for part in self._played])[:count],
            np.concatenate([part.contacts for part in self._played])[:count],
            np.concatenate([part.grounded for part in self._played])[:count],
        )
        moves = pilot.moves[: int(self._ticks[count - 1] // STEP) + 1]
        walk = walk_of(self.graph, (pilot.frames[0], 0j, pilot.turns[0]), moves, [])
        request, ticks = Request(self.fps, scale=scale), np.array(self._ticks[:count])
        context = TakeContext(library, self.graph, request, walk, ticks, environment, character)
        return finish(played.as_motion(library, self.graph, self.fps), context)
