"""A line to be guided by, for a leg that must arrive heading some way."""

from itertools import product

import numpy as np

from ..base.arrays import Ground

ARC_POINTS = 24
NEARLY_NONE = 0.3  # radians the wrong way round that are no reason to make a whole circle


def swing_in(
    start: complex, course: complex, end: complex, heading: complex, radii: tuple[float, float]
) -> list[Ground]:
    """The ways made of an arc, a straight line and another arc, the shortest first."""
    ways = []
    for first, last in product((1, -1), repeat=2):
        # Signed radii: a circle's centre lies that far to the left of the way.
        out, into = first * radii[0], last * radii[1]
        centres = start + 1j * out * course, end + 1j * into * heading
        gap = centres[1] - centres[0]
        if abs(gap) <= abs(into - out):
            continue
        straight = np.sqrt(abs(gap) ** 2 - (into - out) ** 2)
        along = gap / (straight + 1j * (into - out))
        turns = _turn(course, along, first), _turn(along, heading, last)
        steps = np.linspace(0, 1, ARC_POINTS)
        arcs = (
            centres[0] - 1j * out * course * np.exp(1j * turns[0] * steps),
            centres[1] - 1j * into * heading * np.exp(-1j * turns[1] * steps[::-1]),
        )
        ways.append(
            (straight + abs(turns[0]) * (radii[0] + 0.5) + abs(turns[1]) * (radii[1] + 0.5), arcs)
        )
    return [np.concatenate(arcs) for _, arcs in sorted(ways, key=lambda way: way[0])]


def _turn(start: complex, end: complex, side: int) -> float:
    angle = side * float(np.angle(end / start))
    return side * (angle + 2 * np.pi if angle < -NEARLY_NONE else max(angle, 0))
