"""What a bake asks for. A path, a target, a route and a wander differ only in its terms.

Places are seen from above, in the library's metres, on a floor at height 0.
Directions are complex numbers of length 1.
"""

from dataclasses import dataclass

from .base.arrays import Flags, Floats, Ground
from .base.skeleton import WorldPoses

CLOSED = 1e-4  # metres between the ends of a path that are one point


@dataclass(frozen=True)
class Seat:
    place: complex  # its middle
    facing: complex  # of the sitter
    height: float  # of its surface
    front: float  # from its middle to its front edge
    half_width: float
    floor: float = 0.0  # the height of the ground before it, which the pipeline finds

    @property
    def rise(self) -> float:
        return self.height - self.floor


@dataclass(frozen=True)
class Waypoint:
    name: str  # for messages
    place: complex
    facing: complex | None = None
    seconds: float = 0.0  # the arrival, from the take's start; 0 for whenever
    tags: str = ""  # how to get there; empty for the request's own
    wait: float = 0.0  # seconds
    perform: str = ""  # a clip's name, or tags
    seat: Seat | None = None  # to sit on, for the wait. The arrival is the moment of being seated
    pose: WorldPoses | None = None  # one frame, to be in on arrival

    @property
    def stays(self) -> bool:
        return bool(self.wait or self.perform or self.seat)


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """Where the character may not go."""

    blocked: Flags  # (x, y) square cells
    origin: complex  # the middle of cell (0, 0)
    cell: float
    clearance: float  # to keep between the hips and any blocked cell
    fenced: bool = False  # all beyond the cells is blocked too
    body_length: float = 0.0  # ahead of the hips, which must keep clear too


@dataclass(frozen=True, eq=False)
class Request:
    """Follow the path, by the waypoints near it; else visit the waypoints; or else wander."""

    fps: float
    start: complex = 0j  # a path starts at its own first point, along itself
    facing: complex = -1j
    path: Ground | None = None  # a polyline; a closed one repeats its first point
    waypoints: tuple[Waypoint, ...] = ()
    roams: bool = False  # it wanders on from the last of them, which can only be key poses
    # From `before` into `after` with no more ado: straight ahead, or on the spot of a waypoint.
    direct: bool = False
    seconds: float = 0.0
    speed: float = 0.0
    tags: str = ""
    start_still: bool = False
    stop: bool = False
    tolerance: float = 0.0  # how far from the path is still on it
    drawn: bool = True  # the path is the animator's, so it is followed even through an obstacle
    loop: bool = False
    # The character's own animation, at fps: up to and with the take's first frame, and to end in.
    before: WorldPoses | None = None
    after: WorldPoses | None = None
    floor_plan: FloorPlan | None = None  # not for a path, which goes where it was drawn
    # Of steep ground under the path, where the ground itself is not at hand: see `slopes_along`.
    slopes: Floats | None = None
    delay: int = 0  # frames of standing before the walk, whose times count from after them
    rest: int = 0  # and frames of standing after it
    loose_times: tuple[float, ...] = ()  # that only pace the walk, and are no fault to miss
    seed: int = 0
    polish: bool = True
    # Scene metres to each of the library's: messages and the report give lengths in the former.
    scale: float = 1.0
    bones: int = 0  # of the character or the library, whichever has more: it limits the length

    @property
    def opens_on_a_pose(self) -> bool:
        """`before` is a key pose, and has no velocity to go on with."""
        return self.before is not None and len(self.before) == 1

    @property
    def is_cycle(self) -> bool:
        """A loop that travels: it ends as it begins, at the other end of an open path."""
        return self.loop and self.path is not None and abs(self.path[-1] - self.path[0]) >= CLOSED

    @property
    def wanders(self) -> bool:
        return self.path is None and not self.waypoints
