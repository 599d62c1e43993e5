"""The ground, as rays find it. A set has storeys, so a height is always sought near a level."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground
from ..base.skeleton import at_height

# From (n, 3) origins along (n, 3) unit directions: (n,) distances, infinite for a miss, and the
# upward part of each normal there.
Cast = Callable[[Floats, Floats], tuple[Floats, Floats]]

DOWN = np.array([0.0, 0.0, -1.0])
STOREY = 0.65  # hip heights above or below a level: a surface further off is another storey's
HEADROOM = 1.0  # hip heights: with less, a surface is inside or under something
LAYERS = 64  # the most surfaces to look through on one vertical
THROUGH = 1e-3  # metres to go past a surface, to look for the next


@dataclass(frozen=True, eq=False)
class Terrain:
    name: str  # for messages
    cast: Cast
    top: float  # nothing is higher
    size: float  # the character's hip height
    start_height: float  # a walk begins on the surface nearest to this

    def probe(self, places: Ground, levels: Floats | float) -> tuple[Floats, Floats]:
        """Heights on the storey of these levels, NaN where it has none, and slopes in radians."""
        reach = STOREY * self.size
        origins = at_height(places, levels + reach)
        flat = origins.reshape(-1, 3)
        distances, upward = self.cast(flat, np.broadcast_to(DOWN, flat.shape))
        heights = np.where(distances <= 2 * reach, flat[:, 2] - distances, np.nan)
        slopes = np.arccos(np.minimum(np.abs(upward), 1))
        return heights.reshape(origins.shape[:-1]), slopes.reshape(origins.shape[:-1])

    def heights(self, places: Ground, levels: Floats | float) -> Floats:
        return self.probe(places, levels)[0]

    def is_walled(self, starts: Ground, ends: Ground, levels: Floats) -> Flags:
        """Whether something too high to be a step stands between each start and its end."""
        steps, origins = at_height(ends - starts), at_height(starts, levels + STOREY * self.size)
        return self.cast(origins, quat.normalize(steps))[0] <= quat.length(steps)

    def floors(self, place: complex) -> list[float]:
        """Every height at which one could stand here, from the top down."""
        found, above, entered = [], np.inf, False
        height = self.top + self.size
        for _ in range(LAYERS):
            distance, upward = self.cast(at_height(np.array([place]), height - THROUGH), DOWN[None])
            if not np.isfinite(distance[0]):
                break
            height -= THROUGH + float(distance[0])
            # A face that looks down is a floor with its normals flipped, unless it ends a solid.
            underside = entered and upward[0] < 0
            if not underside and above - height > HEADROOM * self.size:
                found.append(height)
            above, entered = height, upward[0] > 0
        return found

    def nearest_floor(self, place: complex, height: float, around: float = 0.0) -> float:
        """Above or below. If there is none here, one `around` here will do; or else NaN."""
        for spot in place + around * np.r_[0, np.exp(0.25j * np.pi * np.arange(8))]:
            if floors := self.floors(complex(spot)):
                return min(floors, key=lambda floor: abs(floor - height))
        return np.nan
