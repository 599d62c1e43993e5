"""The travel of a clip that has none, from its planted feet. Lengths are in hip heights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import direction, running_sum, smooth, spans
from ..base.skeleton import WorldPoses, at_height, from_above
from .floor import ball_height
from .library_model import Library
from .sampling import contact_points
from .survey import spread

ON_THE_SPOT = 0.3  # the most that the hips wander, in a clip without travel
PINNED = 1e-3  # the most that they move, where a tool has fixed them
ON_THE_FEET = 0.35  # from the feet up to the hips: less is swimming, rolling or sitting
BEARING = 0.05  # over the floor, for a heel or a ball to be on it
PAW_BEARING = 0.04  # over its own lowest, for a paw
TURNING = np.radians(20)  # between one paw's way and the others', in a turn on the spot
JOLT = 0.004  # seconds squared: a change of 1 m/s is as unlikely as 4 cm too high for 0.1 s
SLOWEST = 0.25  # a second: planted feet that move more slowly are only shuffling
RUNNING = 1.5  # a second: any slower, and some foot is on the ground for most of the time
WALKING_SHARE = 0.7  # of the time
ALWAYS = 0.9  # of the time on the ground: such a clip has no flight
FLOOR_SHARE = 20  # percent of the frames, for which even a sprinter is on the floor
MOSTLY, ALONG = 0.7, 0.25  # of the time on the ground, at this share of a belt's pace or more
STEP_SECONDS = 0.2  # to either side: enough to take in a whole stance
STRIDE_SECONDS = 0.35  # a blur this wide hides the surge of each step
UNEVEN = 0.6  # of a belt's pace, through that blur: more is a start, a stop or a turn
ASTRAY = 0.2  # of the pace over that time, for a runner's foot that is not yet down or has left
BLUR_SECONDS = 0.02  # hides the change from one foot to the other
MOST_COMPARED = 500  # steps
GRAVITY = 9.81  # metres a second squared


@dataclass(frozen=True, eq=False)
class Treadmill:
    """How the body would move if the foot that bears it stayed put."""

    size: float  # the hip height, in metres
    fps: float
    velocities: Ground  # (frames - 1,) m/s, from the lowest foot
    grounded: Flags  # (frames - 1,) that foot is on the floor
    lifts: Floats | None  # (frames,) metres that put it there, where the hips' height is fixed
    pinned: bool  # the hips never move at all

    @property
    def belt(self) -> complex:
        """Its one velocity, if it walks or runs steadily. Else 0."""
        own, share = self.velocities[self.grounded], self.grounded.mean()
        mean = complex(own.mean())  # a hand-keyed foot goes back unevenly
        if abs(belt := _commonest(own)) > RUNNING * self.size:
            paces = own / belt
            bearing, idle = np.abs(paces - 1) < ASTRAY, np.abs(paces) < ASTRAY
            # A low jog may never seem to leave the floor, but most of its steps agree.
            if share < ALWAYS or (bearing.mean() > 0.5 and abs(belt) > abs(mean)):
                return belt if bearing.mean() > max(ALONG, idle.mean()) else 0j
        belt = mean
        if abs(belt) < SLOWEST * self.size or share < WALKING_SHARE:
            return 0j
        paces = _carried_on(self.velocities / belt, self.grounded)
        steady = np.abs(smooth(paces, STRIDE_SECONDS * self.fps) - 1).max() < UNEVEN
        return belt if steady and ((own / belt).real > ALONG).mean() > MOSTLY else 0j

    @cached_property
    def shifts(self) -> Floats:
        """(frames, 3) in metres, step by step."""
        fps, blur = self.fps, BLUR_SECONDS * self.fps
        bearing = self.grounded & _in_step(self.velocities * self.grounded, self.size, fps)
        places = running_sum(smooth(_carried_on(self.velocities, bearing), blur)) / fps
        if self.lifts is None:
            return at_height(places)
        return at_height(
            places, smooth(_in_flight(self.lifts, bearing, fps), blur, keep_slope=True)
        )

    @property
    def reach(self) -> float:
        """How far the steps take it, in hip heights."""
        return float(np.ptp(self.shifts[:, :2], axis=0).max() / self.size)


def find_treadmill(library: Library, world: WorldPoses, fps: float) -> Treadmill | None:
    """None unless the clip stays on the spot and on its feet, and they move."""
    body, size = library.body, library.body.hip_height
    hips, points = world.heads[:, body.hips], contact_points(body, world)
    rise = np.percentile(hips[:, 2] - points[..., 2].min(axis=(1, 2)), 25)
    wander = float(np.ptp(hips[:, :2], axis=0).max())
    if wander > ON_THE_SPOT * size or rise < ON_THE_FEET * size:
        return None
    level = bool(np.ptp(hips[:, 2]) < PINNED * size)
    pinned = level and wander < PINNED * size
    if np.ptp(points, axis=0).max() < (PINNED if pinned else ON_THE_SPOT) * size:
        return None
    if body.four_legged:
        return _under_paws(points[:, :, 1], size, fps, pinned)
    heights = points[..., 2] + np.array([[leg.ball[2], 0] for leg in body.legs])
    heights = heights.reshape(len(world), -1) - ball_height(library.skeleton, body)
    lowest = heights.min(axis=1)
    floor = lowest[:, None] if level else max(np.percentile(lowest, FLOOR_SHARE), 0)
    heights = np.maximum(heights - floor, 0)
    heights = (heights[1:] + heights[:-1]) / 2
    options = -np.diff(from_above(points).reshape(len(world), -1), axis=0) * fps
    steps = np.arange(len(options))
    low = heights < heights.min(axis=1, keepdims=True) + BEARING * size
    bearing = _bearing(
        np.where(low, heights / fps, np.inf), smooth(options, BLUR_SECONDS * fps) * JOLT
    )
    velocities, grounded = options[steps, bearing], heights[steps, bearing] < BEARING * size
    if level:
        grounded = _in_step(velocities, size, fps)
    if not grounded.any():
        return None
    return Treadmill(size, fps, velocities, grounded, -lowest if level else None, pinned)


def _under_paws(paws: Floats, size: float, fps: float, pinned: bool) -> Treadmill | None:
    """Keyed paws seldom agree on a pace, so it is the mean of theirs, if all go one way."""
    heights = (paws[1:, :, 2] + paws[:-1, :, 2]) / 2
    low = heights < heights.min(axis=0) + PAW_BEARING * size
    velocities = -np.diff(from_above(paws), axis=0) * fps
    way = direction((velocities * low).sum())
    # A paw also skims the floor as it comes forward.
    bearing = low & ((velocities * way.conj()).real > 0)
    each = (velocities * bearing).sum(axis=0) / np.maximum(bearing.sum(axis=0), 1)
    belt = complex(each.mean())
    if abs(belt) < SLOWEST * size or (bearing.sum(axis=0) < low.sum(axis=0) / 2).any():
        return None
    if np.abs(np.angle(each / belt)).max() > TURNING:
        return None
    return Treadmill(size, fps, np.full(len(low), belt), np.ones(len(low), bool), None, pinned)


def _commonest(velocities: Ground) -> complex:
    """The velocity at which most ground is covered: a runner's foot also lands and leaves."""
    some = velocities[spread(len(velocities), MOST_COMPARED)]
    alike = np.abs(some - some[:, None]) <= ASTRAY * np.abs(some)[:, None]
    own = some[alike[((alike.sum(axis=1) - 1) * np.abs(some)).argmax()]]
    return complex(np.median(own.real), np.median(own.imag))


def _carried_on(velocities: Ground, known: Flags) -> Ground:
    steps = np.arange(len(known))
    return np.interp(steps, steps[known], velocities[known]) if known.any() else velocities


def _bearing(costs: Floats, paces: Ground) -> Ints:
    """Which point bears the body on each step: the cheapest run, where a change of pace costs too.

    Height alone cannot tell, as a swinging foot skims the floor.
    """
    totals, before = costs[0], np.zeros(costs.shape, int)
    for step in range(1, len(costs)):
        ways = totals + np.abs(paces[step][:, None] - paces[step - 1])
        before[step], totals = ways.argmin(axis=1), ways.min(axis=1) + costs[step]
    chosen = np.full(len(costs), totals.argmin())
    for step in range(len(costs) - 1, 0, -1):
        chosen[step - 1] = before[step, chosen[step]]
    return chosen


def _in_step(velocities: Ground, size: float, fps: float) -> Flags:
    """A runner's foot is low for longer than it bears weight, and then falls off the pace."""
    reach = max(round(STEP_SECONDS * fps), 1)
    around = sliding_window_view(np.pad(velocities, reach, "reflect"), 2 * reach + 1)
    along = (around * direction(smooth(velocities, reach)).conj()[:, None]).real
    pace = np.percentile(along, 85, axis=1)
    return (pace < RUNNING * size) | (along[:, reach] > (1 - ASTRAY) * pace)


def _in_flight(standing: Floats, grounded: Flags, fps: float) -> Floats:
    """What stands the lowest foot on the floor, with the body falling freely through a flight."""
    lifts = standing.copy()
    for first, stop in zip(*spans(~grounded), strict=True):
        seconds = np.arange(stop + 1 - first) / fps
        arc = np.linspace(standing[first], standing[stop], len(seconds))
        arc += GRAVITY / 2 * seconds * seconds[::-1]
        lifts[first : stop + 1] = np.maximum(arc, standing[first : stop + 1])
    return lifts
