"""When, and in which lane, a member passes each station of its path, to keep clear of the rest.

The member is a point here. It is dynamic programming over station, lane and time.
It may put off a standing start and, if it is patient, stop at a station to wait.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction, running_sum
from .lanes import LANE, SAMPLES, STRIDE, Lanes
from .tracks import Track

TICK = 0.05  # seconds between looks at the others
ALIKE = 0.15  # seconds: of the arrivals in one lane that are this close, only the best goes on
BEAM_PER_LANE = 30
PATIENT_BEAM = 5  # times that: a wait costs long before it pays
PACE_STEP = 0.055  # in the logarithm of the pace
MOST_SHIFT = 3  # lanes from one station to the next: about 20°
PATIENT_SHIFT = 5  # to get out of the stream, and wait
ELBOW_ROOM = 0.3  # metres beyond the clearance, which it keeps where that is easy
# Each is the amount that costs 1 on a leg.
OFF_PACE, PACE_CHANGE = 0.13, 0.13  # in the logarithm of the pace
OFF_LINE, SHIFT, SWERVE = 0.8, 0.5, 0.4  # metres aside, their change, and the change in that
OFF_END = 0.08  # metres aside, at the end
LATE = 0.02  # seconds
CROWDED, TOUCHING = 1.0, 300.0  # for each sample with no elbow room, and within the clearance
SAMPLE_SECONDS = 0.2  # of standing count as one sample
BARRED = 1e5
RUN_UP = 1.2  # seconds at its pace
OFF_DELAY = 0.4  # seconds from its own, which cost 1
DELAYS = 3.0  # seconds beyond its own, for one who is not patient
STOPPING, WAITING = 30.0, 1.0  # for a stop on the way, and for each second of it
WAITS = 0.4 * np.cumsum(np.r_[0, 1.04 ** np.arange(45)])  # seconds beyond the shortest stop


@dataclass(frozen=True)
class PaceRange:
    """How fast a member may go, and what its starts and stops take. In m/s and seconds."""

    own: float
    slowest: float
    fastest: float
    setting_off: float = 0.0  # lost to a standing start
    halting: float = 0.0
    deadline: float = 0.0
    delay: float = 0.0  # for which it would stand before a standing start; 0 if it cannot
    shortest_stop: float = 0.0  # lost to a stop on the way; 0 if it cannot make one
    eagerness: float = 0.0  # its haste on the first leg, which it gives back by the last
    early: bool = False  # it may arrive before the deadline, and stand

    @property
    def run_up(self) -> int:
        """The legs that it needs to stop in, or to get going."""
        return int(np.ceil(self.own * RUN_UP / STRIDE))


@dataclass(frozen=True, eq=False)
class Schedule:
    lanes: Ints  # (stations,)
    times: Floats  # of getting there
    pauses: Floats  # lost there, before it goes on


def give_way(
    lanes: Lanes,
    pacing: PaceRange,
    others: Sequence[Track],
    clearance: float,
    loops: bool = False,
    patient: bool = False,
) -> Schedule:
    """The cheapest schedule. Where it cannot keep clear of the others, the least bad one."""
    steps = np.log(np.array([pacing.slowest, pacing.fastest]) / pacing.own) / PACE_STEP
    hastes = PACE_STEP * np.arange(np.ceil(min(steps[0], 0)), np.floor(max(steps[1], 0)) + 1)
    most_shift = PATIENT_SHIFT if patient else MOST_SHIFT
    shifts = np.arange(-most_shift, most_shift + 1)
    share = np.arange(1, SAMPLES + 1) / SAMPLES
    steps = np.abs(np.diff(lanes.places[:, lanes.column(np.array(0))]))
    to_go = (steps * np.repeat(lanes.effort, SAMPLES))[::-1].cumsum()[::-1]
    longest = 1.2 * to_go[0] / (pacing.own * np.exp(hastes[0])) + pacing.setting_off
    busy = max([0.0, *(other.times[-1] for other in others)])
    waits = WAITS[(busy if patient else DELAYS) >= WAITS]
    longest += pacing.delay + waits[-1] * bool(patient or pacing.delay)
    longest = max(longest + pacing.halting, busy)
    clock = np.arange(0, longest + 2 * TICK, TICK)
    traffic = (
        np.array([other.every(TICK, len(clock)) for other in others]).reshape(-1, len(clock)).T
    )

    delays, cost = _delays(lanes, pacing, waits, traffic, clearance)
    lane, shift = np.zeros((2, len(delays)), int)
    time, haste = delays, np.zeros(len(delays))
    beam = BEAM_PER_LANE * (PATIENT_BEAM if patient else 1)
    stops = range(pacing.run_up + bool(pacing.setting_off), lanes.legs - pacing.run_up)
    liked, history = pacing.eagerness * np.linspace(1, -1, lanes.legs), []
    for leg in range(lanes.legs):
        rows, last = lanes.leg(leg), leg == lanes.legs - 1
        onward = lane[:, None] + shifts
        parent, turn = np.nonzero(np.abs(onward) <= (0 if last and loops else lanes.count))
        moved, here = shifts[turn], lane[parent]
        columns = lanes.column(here[:, None] + moved[:, None] * np.r_[0, share])
        ends = lanes.places[rows.start - 1 + np.arange(SAMPLES + 1), columns][:, :: SAMPLES // 2]
        metres, columns = np.abs(np.diff(ends)).sum(axis=1) * lanes.effort[leg], columns[:, 1:]
        aside = (here + moved) * LANE
        steering = (aside / (OFF_END if last else OFF_LINE)) ** 2
        steering += (moved * LANE / SHIFT) ** 2 + ((moved - shift[parent]) * LANE / SWERVE) ** 2
        steering += BARRED * lanes.barred[rows][np.arange(SAMPLES), columns].sum(axis=1)

        # From here on, arrays are (ways, hastes).
        start = time[parent, None] + pacing.setting_off * (leg == 0)
        lasts = metres[:, None] / (pacing.own * np.exp(hastes))
        arrival = start + lasts + pacing.halting * last
        total = (cost[parent] + steering)[:, None] + ((hastes - liked[leg]) / OFF_PACE) ** 2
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
        stranded = np.abs(here + moved) > most_shift * (lanes.legs - 1 - leg)
        outlook = np.where(loops & stranded[:, None], np.inf, outlook)

        way, pace = _best(outlook, here + moved + lanes.count, arrival, beam)
        lane, shift, time = (here + moved)[way], moved[way], arrival[way, pace]
        haste, cost = hastes[pace], total[way, pace]
        parent, pause = parent[way], np.zeros(len(way))
        if patient and pacing.shortest_stop and leg + 1 in stops:
            pauses = np.r_[0, pacing.shortest_stop + waits]
            here = lanes.places[rows.stop - 1], lanes.column(lane)
            total = cost[:, None] + _staying(*here, traffic, clearance, time, pauses)
            total += (STOPPING + WAITING * pauses) * (pauses > 0)
            outlook, leaving = total, time[:, None] + pauses
            if pacing.deadline:
                outlook = total + _hurry(pacing, hastes, leaving, left, lanes.legs - 1 - leg)
            way, wait = _best(outlook, lane + lanes.count, leaving, beam)
            parent, lane, pause = parent[way], lane[way], pauses[wait]
            shift, haste = shift[way] * (wait == 0), haste[way] * (wait == 0)
            time, cost = leaving[way, wait], total[way, wait]
        history.append((parent, lane, time - pause, pause))

    row, passed = 0, []
    for parent, lane, time, pause in reversed(history):
        passed.append((lane[row], time[row], pause[row]))
        row = parent[row]
    return Schedule(*map(np.array, zip((0, 0.0, delays[row]), *reversed(passed), strict=True)))


def _delays(
    lanes: Lanes, pacing: PaceRange, waits: Floats, traffic: Ground, clearance: float
) -> tuple[Floats, Floats]:
    """How long it may stand before it sets off, and what each costs."""
    if not pacing.delay:
        return np.zeros(1), np.zeros(1)
    delays = pacing.delay + np.r_[-waits[:0:-1], waits]
    delays = delays[delays > 0]
    here = lanes.places[0], lanes.column(np.zeros(1))
    crowded = _staying(*here, traffic, clearance, np.zeros(1), delays + pacing.setting_off)[0]
    off = np.abs(delays - pacing.delay) / OFF_DELAY
    return delays, crowded + np.minimum(off**2, 2 * off)


def _best(outlook: Floats, lane: Ints, arrival: Floats, beam: int) -> tuple[Ints, ...]:
    """The best way to each lane and time, best first."""
    moment = ((arrival - arrival.min()) / ALIKE).astype(int)
    cell = (moment * (lane.max() + 1) + lane[:, None]).ravel()
    costs, least = outlook.ravel(), np.full(cell.max() + 1, np.inf)
    np.minimum.at(least, cell, costs)
    kept = np.flatnonzero((costs == least[cell]) & np.isfinite(costs))
    kept = kept[np.unique(cell[kept], return_index=True)[1]]
    kept = kept[np.argsort(costs[kept], kind="stable")[: beam * (lane.max() + 1)]]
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


def _staying(
    places: Ground, columns: Ints, traffic: Ground, clearance: float, since: Floats, pauses: Floats
) -> Floats:
    """(ways, pauses) the cost of staying for each pause where each way has got to."""
    so_far = running_sum(_crowding(places, traffic, clearance)) * (TICK / SAMPLE_SECONDS)
    ticks = ((since[:, None] + np.r_[0, pauses]) / TICK).astype(int)
    sums = so_far[np.minimum(ticks, len(so_far) - 1), columns[:, None]]
    return sums[:, 1:] - sums[:, :1]


def _hurry(pacing: PaceRange, hastes: Floats, now: Floats, metres: float, legs: int) -> Floats:
    """What the rest of the way will cost, if it is to end on the deadline."""
    left = pacing.deadline - now - pacing.halting * (legs > 0)
    if pacing.early:
        left = np.minimum(left, metres / pacing.own)
    if not legs:
        return (np.maximum(np.abs(left) - ALIKE / 2, 0) / LATE) ** 2
    needed = np.log(metres / np.maximum(left, TICK) / pacing.own)
    possible = np.clip(needed, hastes[0], hastes[-1])
    off = metres / pacing.own * np.exp(-possible) - left
    return legs * (possible / OFF_PACE) ** 2 + (off / LATE) ** 2
