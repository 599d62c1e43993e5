"""When, and in which lane, a member passes each station of its path, to keep clear of the rest.

The member is a point here. It is dynamic programming over station, lane and time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ground, Ints
from ..signals import direction
from .lanes import LANE, SAMPLES, Lanes
from .tracks import Track

TICK = 0.05  # seconds between looks at the others
ALIKE = 0.15  # seconds: of the arrivals in one lane that are this close, only the best goes on
BEAM_PER_LANE = 30
PACE_STEP = 0.055  # in the logarithm of the pace
MOST_SHIFT = 3  # lanes from one station to the next: about 20°
ELBOW_ROOM = 0.3  # metres beyond the clearance, which it keeps where that is easy
# Each is the amount that costs 1 on a leg.
OFF_PACE, PACE_CHANGE = 0.13, 0.13  # in the logarithm of the pace
OFF_LINE, SHIFT, SWERVE = 0.8, 0.5, 0.4  # metres aside, their change, and the change in that
OFF_END = 0.08  # metres aside, at the end
LATE = 0.02  # seconds
CROWDED, TOUCHING = 1.0, 300.0  # for each sample with no elbow room, and within the clearance
BARRED = 1e5


@dataclass(frozen=True)
class Pacing:
    """In m/s and seconds."""

    own: float
    slowest: float
    fastest: float
    setting_off: float = 0.0  # lost to a standing start
    halting: float = 0.0
    deadline: float = 0.0


@dataclass(frozen=True, eq=False)
class Schedule:
    lanes: Ints  # (stations,)
    times: Floats


def give_way(
    lanes: Lanes, pacing: Pacing, others: Sequence[Track], clearance: float, loops: bool = False
) -> Schedule:
    """The least bad, where there is no keeping clear."""
    steps = np.log(np.array([pacing.slowest, pacing.fastest]) / pacing.own) / PACE_STEP
    hastes = PACE_STEP * np.arange(np.ceil(min(steps[0], 0)), np.floor(max(steps[1], 0)) + 1)
    shifts = np.arange(-MOST_SHIFT, MOST_SHIFT + 1)
    share = np.arange(1, SAMPLES + 1) / SAMPLES
    to_go = np.abs(np.diff(lanes.places[:, lanes.column(np.array(0))]))[::-1].cumsum()[::-1]
    longest = 1.2 * to_go[0] / (pacing.own * np.exp(hastes[0])) + pacing.setting_off
    longest = max([longest + pacing.halting, *(other.times[-1] for other in others)])
    clock = np.arange(0, longest + 2 * TICK, TICK)
    traffic = np.array([other.at(clock) for other in others]).reshape(-1, len(clock)).T

    lane, shift = np.zeros((2, 1), int)
    time, haste, cost = np.zeros((3, 1))
    history = []
    for leg in range(lanes.legs):
        rows, last = lanes.leg(leg), leg == lanes.legs - 1
        onward = lane[:, None] + shifts
        parent, turn = np.nonzero(np.abs(onward) <= (0 if last and loops else lanes.count))
        moved, here = shifts[turn], lane[parent]
        columns = lanes.column(here[:, None] + moved[:, None] * np.r_[0, share])
        ends = lanes.places[rows.start - 1 + np.arange(SAMPLES + 1), columns][:, :: SAMPLES // 2]
        metres, columns = np.abs(np.diff(ends)).sum(axis=1), columns[:, 1:]
        aside = (here + moved) * LANE
        steering = (aside / (OFF_END if last else OFF_LINE)) ** 2
        steering += (moved * LANE / SHIFT) ** 2 + ((moved - shift[parent]) * LANE / SWERVE) ** 2
        steering += BARRED * lanes.barred[rows][np.arange(SAMPLES), columns].sum(axis=1)

        # From here on, arrays are (ways, hastes).
        start = time[parent, None] + pacing.setting_off * (leg == 0)
        lasts = metres[:, None] / (pacing.own * np.exp(hastes))
        arrival = start + lasts + pacing.halting * last
        total = (cost[parent] + steering)[:, None] + (hastes / OFF_PACE) ** 2
        total += (leg > 0) * ((hastes - haste[parent, None]) / PACE_CHANGE) ** 2
        first, final = (min(int(t / TICK), len(clock) - 2) for t in (start.min(), arrival.max()))
        field = _crowding(lanes.places[rows], traffic[first : final + 2], clearance)
        for sample in np.flatnonzero(field.any(axis=(0, 2))):
            ticks = ((start + lasts * share[sample]) / TICK + 0.5).astype(int) - first
            total += field[np.minimum(ticks, len(field) - 1), sample, columns[:, [sample]]]
        if last and not loops:
            total += _standing(lanes.places[-1], traffic, clearance, arrival, columns[:, -1:])
        outlook = total
        if pacing.deadline:
            left = 0 if last else to_go[rows.stop - 1]
            outlook = total + _hurry(pacing, hastes, arrival, left, lanes.legs - 1 - leg)
        # A lap ends where it began, so it must be able to get back.
        stranded = np.abs(here + moved) > MOST_SHIFT * (lanes.legs - 1 - leg)
        outlook = np.where(loops & stranded[:, None], np.inf, outlook)

        way, pace = _best(outlook, here + moved + lanes.count, arrival)
        lane, shift, time = (here + moved)[way], moved[way], arrival[way, pace]
        haste, cost = hastes[pace], total[way, pace]
        history.append((parent[way], lane, time))

    row, passed = 0, []
    for parent, lane, time in reversed(history):
        passed.append((lane[row], time[row]))
        row = parent[row]
    return Schedule(*map(np.array, zip((0, 0.0), *reversed(passed), strict=True)))


def _best(outlook: Floats, lane: Ints, arrival: Floats) -> tuple[Ints, ...]:
    """The best way to each lane and time, best first."""
    moment = ((arrival - arrival.min()) / ALIKE).astype(int)
    cell = (moment * (lane.max() + 1) + lane[:, None]).ravel()
    costs, least = outlook.ravel(), np.full(cell.max() + 1, np.inf)
    np.minimum.at(least, cell, costs)
    kept = np.flatnonzero((costs == least[cell]) & np.isfinite(costs))
    kept = kept[np.unique(cell[kept], return_index=True)[1]]
    kept = kept[np.argsort(costs[kept], kind="stable")[: BEAM_PER_LANE * (lane.max() + 1)]]
    return np.unravel_index(kept, outlook.shape)


def _crowding(places: Ground, traffic: Ground, clearance: float) -> Floats:
    """The cost of being on each of the places at each tick: (ticks, *places)."""
    centre, felt = places.mean(), clearance + ELBOW_ROOM
    own, traffic = (places - centre).ravel(), traffic - centre
    tick, who = np.nonzero(np.abs(traffic) < np.abs(own).max() + felt)
    # The places are a strip, which the circle round them fits badly.
    across = direction(np.array(own[-1] - own[-places.shape[-1]])).conj()
    inside = np.abs((traffic[tick, who] * across).imag) < np.abs((own * across).imag).max() + felt
    tick, near = tick[inside], traffic[tick, who][inside]
    # Squared distances as a matrix product; each pass takes one neighbour of every tick.
    rows = np.stack([near.real, near.imag, np.abs(near) ** 2, np.ones(len(near))], 1).astype("f4")
    columns = np.stack([-2 * own.real, -2 * own.imag, np.ones(len(own)), np.abs(own) ** 2])
    columns, turn = columns.astype("f4"), np.arange(len(tick)) - np.searchsorted(tick, tick)
    least = np.full((len(traffic), len(own)), felt**2, "f4")
    for number in range(turn.max(initial=-1) + 1):
        now = turn == number
        least[tick[now]] = np.minimum(least[tick[now]], rows[now] @ columns)
    within = (felt - np.sqrt(np.maximum(least, 0))) / ELBOW_ROOM
    field = CROWDED * within**2 + TOUCHING * np.maximum(within - 1, 0)
    return np.where(least < np.float32(felt**2), field, 0).reshape(-1, *places.shape)


def _standing(
    places: Ground, traffic: Ground, clearance: float, since: Floats, columns: Ints
) -> Floats:
    """The cost of staying on one of these places for good."""
    worst = np.maximum.accumulate(_crowding(places, traffic, clearance)[::-1])[::-1]
    return SAMPLES * worst[np.minimum((since / TICK).astype(int), len(worst) - 1), columns]


def _hurry(pacing: Pacing, hastes: Floats, now: Floats, metres: float, legs: int) -> Floats:
    """What the rest of the way will cost, if it is to end on the deadline."""
    left = pacing.deadline - now - pacing.halting * (legs > 0)
    if not legs:
        return (np.maximum(np.abs(left) - ALIKE / 2, 0) / LATE) ** 2
    needed = np.log(metres / np.maximum(left, TICK) / pacing.own)
    possible = np.clip(needed, hastes[0], hastes[-1])
    off = metres / pacing.own * np.exp(-possible) - left
    return legs * (possible / OFF_PACE) ** 2 + (off / LATE) ** 2
