"""Where a foot comes to rest: on one tread, at the surface's height and tilted as it is."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.signals import direction
from ..base.skeleton import WorldPoses, at_height, from_above
from ..environment.surface import STOREY, Terrain
from ..library.library_model import Body
from ..library.sampling import contact_points, facing

# In hip heights: a shoe behind the ankle and ahead of the ball, and the room left at its ends.
HEEL, TOE, ROOM = 0.07, 0.085, 0.09
PAW = 0.45  # the size of a paw, as a share of a shoe's
STRIKE = 0.02  # behind the ankle, where a heel bears weight
ALONG, ACROSS = 0.015, 0.045  # hip heights between soundings; a sole is three of them wide
MOST_ALONG, MOST_ACROSS = 14, 2  # soundings by which a foot may be shifted
SNUG = 0.004  # hip heights of mean gap under a sole, which are not worth a shift
OVERHANG = 0.1  # what a gap under the heel's or the toe's end counts for
CROWDED = 0.6  # and a riser just beyond it, which the swing would have to hop over
SINK = 0.004  # hip heights by which a bump may press into a sole
SHIFT_COST = 0.06  # of mean gap, for each length of shift
MOST_TILT = 0.7  # rise over run: an ankle bends no further
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Foothold:
    """The rigid move that takes a foot from the level floor to the ground."""

    pivot: Floats  # (3,) on the floor
    place: Floats  # (3,) where that goes
    tilt: Quats

    def carry(self, point: Floats) -> Floats:
        return self.place + quat.rotate(self.tilt, point - self.pivot)


def soles(body: Body, world: WorldPoses, floor: Floats, size: float) -> Floats:
    """(frames, side, 4, 3) under the heel's end, the ankle, the ball and the toe's end.

    `floor` has the heights of the ankle and the ball in a flat foot.
    """
    ankle, ball = np.moveaxis(contact_points(body, world) - floor[..., None] * UP, 2, 0)
    if body.four_legged:
        size *= PAW
        ankle = ball - at_height(HEEL * size * facing(body, world.heads))[:, None]
    ahead = quat.normalize(ball - ankle)
    # The toes bend to stay level as the heel rises.
    toes = np.where(ahead[..., 2:] > 0, ahead, at_height(direction(from_above(ahead))))
    return np.stack([ankle - HEEL * size * ahead, ankle, ball, ball + TOE * size * toes], axis=2)


def find_foothold(
    terrain: Terrain,
    sole: Floats,
    level: float,
    nudge: complex = 0j,
    fixed: bool = False,
) -> Foothold:
    """For a (4, 3) sole: `nudge` from where it is, or as near as it fits unless it is `fixed`."""
    size, (_, ankle, ball, _) = terrain.size, from_above(sole)
    middle, ahead = (ankle + ball) / 2, complex(direction(ball - ankle))
    half = abs(ball - ankle) / 2 / size
    along, weights = soundings(half), _bearing(half)
    if fixed:  # it cannot step back from a riser, and must not perch on that by the tip of a shoe
        weights = 1.0 * (np.abs(along) <= half + ALONG / 2)
    offsets = size * (along[:, None] + 1j * ACROSS * np.arange(-1, 2))

    for rows, columns in ((0, 0), (MOST_ALONG, MOST_ACROSS)):
        x = soundings(half, rows)
        y = ACROSS * np.arange(-1 - columns, columns + 2)
        found = terrain.heights(middle + nudge + ahead * size * (x[:, None] + 1j * y), level)
        void = level if np.isnan(found).all() else level - STOREY * size
        patches = sliding_window_view(np.nan_to_num(found, nan=void), offsets.shape)
        grades, heights, gaps = _rest(patches, offsets, weights, SINK * size)
        shifts = size * (
            ALONG * np.arange(-rows, rows + 1)[:, None]
            + 1j * ACROSS * np.arange(-columns, columns + 1)
        )
        # A step to the side shows more than a longer or a shorter one.
        costs = gaps + SHIFT_COST * (np.abs(shifts.real) + 2 * np.abs(shifts.imag))
        best = np.unravel_index(np.argmin(costs), costs.shape)
        if fixed or gaps[best] < SNUG * size:
            break
    place = at_height(middle + nudge + ahead * shifts[best], heights[best])
    return Foothold(at_height(middle), place, quat.between(UP, at_height(-grades[best] * ahead, 1)))


def soundings(half: float, more: int = 0) -> Floats:
    """Along a shoe and the room at its ends, with `more` beyond each, in hip heights.

    They are from midway between the ankle and the ball, which are twice `half` apart.
    """
    back, front = (int(np.ceil((half + end + ROOM) / ALONG)) for end in (HEEL, TOE))
    return ALONG * np.arange(-back - more, front + more + 1)


def fits_along(heights: Floats, half: float, size: float) -> tuple[Floats, Floats]:
    """A sole's height and mean gap, at each place along a line of `soundings`."""
    offsets = size * (soundings(half)[:, None] + 1j * ACROSS * np.arange(-1, 2))
    patches = sliding_window_view(np.repeat(heights[:, None], 3, axis=1), offsets.shape)
    _, levels, gaps = _rest(patches, offsets, _bearing(half), SINK * size)
    return levels[:, 0], gaps[:, 0]


def _bearing(half: float) -> Floats:
    """How much a gap counts for, under each of a shoe's soundings."""
    along = soundings(half)
    weights = np.where((along >= -half - STRIKE) & (along <= half + ALONG), 1, OVERHANG)
    return np.where((along > -half - HEEL) & (along < half + TOE), weights, 0)


def _rest(
    patches: Floats, offsets: Floats, weights: Floats, sink: float
) -> tuple[Floats, Floats, Floats]:
    """A flat sole laid on each patch of heights: its uphill vector, height and mean gap."""
    # A median, so that the edge of a step does not tilt the foot.
    along = np.median(np.diff(patches, axis=2), axis=(2, 3)) / (offsets[1, 0] - offsets[0, 0]).real
    across = np.median(np.diff(patches, axis=3), axis=(2, 3)) / (offsets[0, 1] - offsets[0, 0]).imag
    grades = along + 1j * across
    grades *= MOST_TILT / np.maximum(np.abs(grades), MOST_TILT)
    rises = patches - (grades[..., None, None].conj() * offsets).real
    borne = rises[:, :, weights > 0]
    above = rises.mean(axis=3) - borne.max(axis=(2, 3))[..., None]
    bare = np.abs(offsets[:, 1, None] - offsets[weights > 0, 1]).min(axis=1)
    crowding = CROWDED * (1 - bare / (bare.max() + bare[bare > 0].min()))
    gaps = np.maximum(above, 0) @ crowding - above @ weights
    line = borne[..., 1]
    heights = np.maximum(line.max(axis=2) - sink, np.median(line, axis=2))
    return grades, heights, gaps / weights.sum()
