"""What a bake asks for. A path, a target, a route and a wander differ only in its terms.

Places are seen from above, in the library's metres, on a floor at height 0.
Directions are complex numbers of length 1.
"""

from dataclasses import dataclass

from .arrays import Ground


@dataclass(frozen=True)
class Waypoint:
    name: str  # for messages
    place: complex
    facing: complex | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """With a path, follow it; else visit the waypoints; with neither, wander."""

    fps: float
    start: complex = 0j  # a path starts at its own first point, along itself
    facing: complex = -1j
    path: Ground | None = None  # a polyline; a closed one repeats its first point
    waypoints: tuple[Waypoint, ...] = ()
    seconds: float = 0.0
    speed: float = 0.0
    seed: int = 0
    polish: bool = True
    # Scene metres to each of the library's: messages and the report give lengths in the former.
    scale: float = 1.0
