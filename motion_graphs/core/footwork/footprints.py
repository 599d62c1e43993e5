"""The fewest steps that take a standing body to another place and facing.

Each step puts one foot where it would stand if the body were at some new place and facing. The
feet take turns, and each may go far to its own side but hardly at all to the other: so the foot on
the side of the move leads, and the legs never cross. Lengths are in hip heights.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from .manner import SIDES

# The most that one step can do, if it does nothing else.
FORWARD, BACKWARD, OUTWARD, INWARD = 0.68, 0.5, 0.48, 0.04
TURN_OUT, TURN_IN = np.radians([80, 18])
LEEWAY, STRETCH = 1.04, 1.3  # of those; and where a further step would be one too many
FEW = 4  # steps, before the one that brings the feet together
MOST_STEPS = 8
PLANS_KEPT = 4  # from one corner to the next
DETOURS = np.radians(np.arange(-120, 121, 20))  # headings to turn through on the way


@dataclass(frozen=True, eq=False)
class StepPlan:
    """For each step, the foot and where the body would be. The last two are both at the goal."""

    sides: Ints
    places: Ground
    headings: Floats
    effort: float


@lru_cache(maxsize=32)
def plan_steps(place: complex, turn: float, first: int = -1, last: int = -1) -> StepPlan:
    """From the origin, facing +X. `first` and `last` may say which foot takes those steps."""
    for count in range(1, MOST_STEPS):
        leads = [s for s in (0, 1) if first in (-1, s) and last in (-1, (s + count) % 2)]
        tried = [_steps(place, turn, (lead + np.arange(count)) % 2) for lead in leads]
        if tried:
            strain, best = min(tried, key=lambda pair: (pair[0] > LEEWAY, pair[1].effort))
            if strain <= (LEEWAY if count < FEW else STRETCH):
                break
    return best


@lru_cache(maxsize=32)
def plan_round(corners: tuple[complex, ...], place: complex, turn: float) -> StepPlan:
    """By way of these places, at which the feet do not come together."""
    if not corners:
        return plan_steps(place, turn)
    points = np.array([0, *corners, place])
    plans = [StepPlan(np.array([side]), np.zeros(1, complex), np.zeros(1), 0.0) for side in (0, 1)]
    for gap, onward in zip(np.diff(points), np.diff(points[1:]), strict=False):
        # It passes a corner facing as it began, as it will end, or the way that it goes.
        headings = dict.fromkeys([0.0, turn, float(np.angle(gap + onward))])
        onto = [_carried_on(plan, gap, heading) for plan in plans for heading in headings]
        plans = sorted(onto, key=_labour)[:PLANS_KEPT]
    return min((_carried_on(plan, place - points[-2], turn) for plan in plans), key=_labour)


def _carried_on(plan: StepPlan, gap: complex, heading: float) -> StepPlan:
    """With further steps in place of its last, which only brought the feet together."""
    place, faced = plan.places[-1], float(plan.headings[-1])
    axis = np.exp(1j * faced)
    more = plan_steps(complex(gap / axis), heading - faced, int(plan.sides[-1]))
    return StepPlan(
        np.r_[plan.sides[:-1], more.sides],
        np.r_[plan.places[:-1], place + axis * more.places],
        np.r_[plan.headings[:-1], faced + more.headings],
        plan.effort + more.effort,
    )


def _labour(plan: StepPlan) -> float:
    return len(plan.sides) + plan.effort


def _steps(place: complex, turn: float, sides: Ints) -> tuple[float, StepPlan]:
    """The easiest way with these feet, and the most of its reach that any step uses."""
    signs, count = SIDES[sides], len(sides)

    def shared(angles: Floats, rows: slice) -> Floats:
        """Each angle, shared over these steps by how far each can turn that way."""
        can = np.where(np.outer(angles, signs[rows]) > 0, TURN_OUT, TURN_IN)
        return angles[:, None] * can / can.sum(axis=1, keepdims=True)

    # (ways, steps): straight to the goal's heading, or by way of another.
    turns = np.concatenate(
        [
            shared(np.array([turn]), slice(None)),
            *(
                np.c_[shared(DETOURS, slice(cut)), shared(turn - DETOURS, slice(cut, None))]
                for cut in range(1, count)
            ),
        ]
    )
    twist = (turns / np.where(turns * signs > 0, TURN_OUT, TURN_IN)) ** 2
    axes, room = np.exp(1j * (turns.cumsum(axis=1) - turns / 2)), np.maximum(1 - twist, 0.1)
    # Least squares: each step goes along one pull, as far as its reach in that direction allows.
    pull = np.full((len(turns), 1), place)
    for _ in range(4):
        own = pull * axes.conj()
        along = np.where(own.real > 0, FORWARD, BACKWARD) ** 2
        across = np.where(own.imag * signs > 0, OUTWARD, INWARD) ** 2
        even = (room * (along + across)).sum(axis=1, keepdims=True) / 2
        odd = (room * (along - across) * axes**2).sum(axis=1, keepdims=True) / 2
        pull = (even * place - odd * np.conj(place)) / (even**2 - np.abs(odd) ** 2)
    own = pull * axes.conj()
    moves = room * (along * own.real + 1j * across * own.imag)
    strain = twist + (moves.real / np.where(moves.real > 0, FORWARD, BACKWARD)) ** 2
    strain += (moves.imag / np.where(moves.imag * signs > 0, OUTWARD, INWARD)) ** 2
    efforts = (strain**2).sum(axis=1) + 0.2 * np.abs(turns).sum(axis=1)
    best = int((efforts + 100 * (strain.max(axis=1) > LEEWAY**2)).argmin())
    places, headings = (
        np.r_[(moves * axes)[best].cumsum(), place],
        np.r_[turns[best].cumsum(), turn],
    )
    prints = StepPlan(np.r_[sides, 1 - sides[-1]], places, headings, float(efforts[best]))
    return float(np.sqrt(strain[best].max())), prints
