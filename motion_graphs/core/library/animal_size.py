"""The unit of an animal's capture. It may be a cat or a horse, so its strides must tell."""

from collections.abc import Sequence

import numpy as np

from ..base import quat
from ..base.notices import Notice
from ..base.skeleton import to_world
from .capture import Capture
from .limbs import Limbs
from .survey import spread
from .treadmill import GRAVITY

# Metres, each with how many times better it must fit in order to be chosen.
UNITS = {1.0: 1.0, 0.01: 1.0, 0.001: 1.0, 0.0254: 1.5, 0.1: 1.5}
LEGS = 0.12, 1.6  # metres from the hip to the paw, from a small cat's to a large horse's
USUAL_LEG = 0.5  # a dog's
DOUBTFUL = 1.8  # times the likely size, or that much less
# Mammals of any size take strides of 2.3 leg lengths times their Froude number to the power 0.3
# (R. McN. Alexander, 1976).
STRIDE, POWER = 2.3, 0.3
SHORTEST_STRIDE = 1.0  # leg lengths: shorter ones are shuffles
LOOK_RATE, MOST_LOOKS, MOST_CLIPS = 30, 1500, 12


def animal_unit(captures: Sequence[Capture], limbs: Limbs) -> tuple[float, tuple[Notice, ...]]:
    """The metres in the unit, and a notice if that is a guess."""
    length, estimate = limbs.leg_length, _leg_from_strides(captures, limbs)
    fitting = [u for u in (captures[0].metres_per_unit, *UNITS) if LEGS[0] <= length * u <= LEGS[1]]
    if fitting[:1] == [captures[0].metres_per_unit]:
        return fitting[0], ()

    # Strides give the size only to within about twice, so the commonest size counts as much.
    likely = float(np.sqrt((estimate or USUAL_LEG) * USUAL_LEG))

    def off(unit: float) -> float:
        return float(np.exp(abs(np.log(length * unit / likely))))

    unit = min(fitting, key=lambda own: off(own) * UNITS[own], default=likely / length)
    if estimate and UNITS.get(unit) == 1 and off(unit) <= min(DOUBTFUL, *map(off, fitting)):
        return unit, ()
    text = (
        f"{captures[0].name}: its unit is in doubt, and was taken as {unit:.3g} m, which gives hind"
        f" legs {length * unit:.2f} m long. If that is wrong, import it with its own unit"
    )
    return unit, (Notice("unknown_unit", text),)


def _leg_from_strides(captures: Sequence[Capture], limbs: Limbs) -> float:
    """In metres; 0 if the animal takes no stride over the ground."""
    (left, right, fore, _), found = limbs.legs, []
    for capture in (captures[index] for index in spread(len(captures), MOST_CLIPS)):
        step = max(round(capture.fps / LOOK_RATE), 1)
        world = to_world(capture.skeleton.parents, capture.poses[: step * MOST_LOOKS : step])
        heads = world.heads / limbs.leg_length
        lead = quat.dot(
            heads[:, left.end] - heads[:, right.end], heads[:, fore.top] - heads[:, left.top]
        )
        passings = np.flatnonzero((lead[1:] > 0) & (lead[:-1] <= 0))
        strides = quat.length(np.diff(heads[passings, limbs.hips], axis=0))
        paces = strides / np.diff(passings) * capture.fps / step
        long = strides > SHORTEST_STRIDE
        found += list(GRAVITY * (strides[long] / STRIDE) ** (1 / POWER) / paces[long] ** 2)
    return float(np.median(found)) if found else 0.0
