"""A drawing as data. Points are complex numbers, with Y up; sizes are in the same units."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import direction, ranges
from .palette import Colour, faded

Paint = Colour | Floats  # one colour, or one for each shape
Measure = Callable[[str, float], float]  # the width of a text at a size

LETTER = 0.56  # a letter's usual width, in font sizes
_DASH = 13.0  # a dash and the gap after it
_SOFT = 0.8  # the width over which a disc's edge fades
_BARB = np.exp(1j * np.radians(153))  # from an arrow's direction to each side of its head


@dataclass(frozen=True)
class Label:
    text: str
    at: complex  # on the baseline
    size: float
    colour: Colour
    align: float = 0.0  # the share of the text that lies before `at`
    room: float = np.inf  # longer text is cut short
    upright: bool = False  # reads from bottom to top


@dataclass(frozen=True, eq=False)
class Image:
    pixels: Floats  # (rows from the bottom, columns, 4)
    low: complex
    high: complex


@dataclass(eq=False)
class Sketch:
    """Drawn in this order: fills, images, strokes, labels."""

    fills: list[tuple[Ground, Floats]] = field(default_factory=list)  # three corners a triangle
    images: list[Image] = field(default_factory=list)
    strokes: dict[float, list[tuple[Ground, Floats]]] = field(default_factory=dict)  # by width
    labels: list[Label] = field(default_factory=list)

    def polygons(self, outlines: Ground, paint: Paint) -> None:
        """Fills convex outlines, given as (shapes, corners)."""
        self.fills.append(_flat(outlines[:, triangle_fan(outlines.shape[1])], _each(paint)))

    def boxes(self, low: Ground | complex, high: Ground | complex, paint: Paint) -> None:
        self.polygons(box_outlines(low, high)[:, :-1], paint)

    def discs(self, centres: Ground | complex, radius: float, paint: Paint) -> None:
        ring, centres = _ring(14), np.reshape(centres, (-1, 1))
        inner, outer = (centres + r * ring for r in (radius - _SOFT / 2, radius + _SOFT / 2))
        self.polygons(inner[:, :-1], paint)
        a, b, c, d = inner[:, :-1], inner[:, 1:], outer[:, 1:], outer[:, :-1]
        rim = np.stack([a, b, c, a, c, d], axis=-1)
        self.fills.append(_flat(rim, faded(_each(paint)[:, None], np.array([1, 1, 0, 1, 0, 0]))))

    def specks(self, centres: Ground, radius: Floats | float, paint: Paint) -> None:
        """Small, cheap dots: more than opaque in the middle, so that only their rims fade."""
        rim = centres[:, None] + np.reshape(radius, (-1, 1)) * _ring(5)
        corners = np.stack(np.broadcast_arrays(centres[:, None], rim[:, :-1], rim[:, 1:]), axis=-1)
        self.fills.append(_flat(corners, faded(_each(paint)[:, None], np.array([2, 0, 0]))))

    def lines(self, points: Ground, width: float, paint: Paint, dashed: bool = False) -> None:
        """Draws polylines, given as (lines, points along each)."""
        ends, paint = np.stack([points[:, :-1], points[:, 1:]], axis=-1), _each(paint)
        if dashed and len(points):
            lengths = np.abs(np.diff(points)).sum(axis=1)
            line = ranges(np.zeros(len(points), int), np.ceil(lengths / _DASH).astype(int))
            shares = (line[0][:, None] + np.array([0, 0.6])) * _DASH / lengths[line[1], None]
            ends = _along(points, line[1][:, None], np.minimum(shares, 1))[:, None]
            paint = np.broadcast_to(paint, (len(points), 1, 4))[line[1]]
        if ends.size:
            self.strokes.setdefault(width, []).append(_flat(ends, _each(paint)[:, None]))

    def segments(
        self, a: Ground | complex, b: Ground | complex, width: float, paint: Paint
    ) -> None:
        self.lines(np.stack(np.broadcast_arrays(a, b), axis=-1).reshape(-1, 2), width, paint)

    def heads(self, tips: Ground, along: Ground, size: float, paint: Paint) -> None:
        back = size * direction(along)
        corners = np.stack([tips, tips + back * _BARB, tips + back * _BARB.conj()], axis=1)
        self.polygons(corners, paint)
        self.lines(corners[:, [1, 0, 2]], 1.0, paint)  # smooths the long edges

    def arrows(self, points: Ground, width: float, paint: Paint, dashed: bool = False) -> None:
        self.lines(points, width, paint, dashed)
        self.heads(points[:, -1], points[:, -1] - points[:, -2], 3.5 + 2.2 * width, paint)

    def text(self, text: str, at: complex, size: float, colour: Colour, align: float = 0.0) -> None:
        self.labels.append(Label(text, complex(at), size, colour, align))


def triangle_fan(corners: int) -> Ints:
    """The corners of triangles that fill a convex polygon, three at a time."""
    after = np.arange(1, corners - 1)
    return np.stack([0 * after, after, after + 1], axis=1).ravel()


def _each(paint: Paint) -> Floats:
    return np.reshape(paint, (-1, 1, 4))


def _flat(points: Ground, colours: Floats) -> tuple[Ground, Floats]:
    return points.ravel(), np.broadcast_to(colours, (*points.shape, 4)).reshape(-1, 4)


def _ring(sides: int) -> Ground:
    return np.exp(2j * np.pi * np.arange(sides + 1) / sides)


def box_outlines(low: Ground | complex, high: Ground | complex, radius: float = 0.0) -> Ground:
    """(boxes, points) closed outlines of rectangles, with corners rounded by `radius`."""
    inset = radius * (1 + 1j)
    low, high = np.broadcast_arrays(np.ravel(low) + inset, np.ravel(high) - inset)
    corners = np.stack([high, low.real + 1j * high.imag, low, high.real + 1j * low.imag], axis=1)
    if radius:
        arcs = 1j ** np.arange(4)[:, None] * np.exp(1j * np.linspace(0, np.pi / 2, 3))
        corners = (corners[..., None] + radius * arcs).reshape(len(low), arcs.size)
    return np.concatenate([corners, corners[:, :1]], axis=1)


def bezier(controls: list[Ground], segments: int) -> Ground:
    """(curves, segments + 1), from each control point of every curve."""
    share, degree = np.linspace(0, 1, segments + 1), len(controls) - 1
    ways = np.poly(-np.ones(degree))  # the binomial coefficients
    basis = [ways[k] * share**k * (1 - share) ** (degree - k) for k in range(degree + 1)]
    return np.stack(controls, axis=1) @ np.array(basis)


def _along(curves: Ground, rows: Ints, shares: Floats) -> Ground:
    """The points at these shares of the length of those curves."""
    gone = np.cumsum(np.abs(np.diff(curves, prepend=curves[:, :1])), axis=1)
    gone = gone / np.maximum(gone[:, -1:], 1e-9) + 2 * np.arange(len(curves))[:, None]
    return np.interp(2 * rows + shares, gone.ravel(), curves.ravel())


def evenly(curves: Ground, segments: int) -> Ground:
    """The same curves, in segments of equal length."""
    if not len(curves):
        return np.zeros((0, segments + 1), complex)
    return _along(curves, np.arange(len(curves))[:, None], np.linspace(0, 1, segments + 1))


def distances_to(curves: Ground, point: complex) -> Floats:
    """The distance from the point to each polyline of (curves, points)."""
    steps, offsets = np.diff(curves), point - curves[:, :-1]
    share = (offsets * steps.conj()).real / np.maximum(np.abs(steps) ** 2, 1e-9)
    return np.abs(offsets - np.clip(share, 0, 1) * steps).min(axis=1)
