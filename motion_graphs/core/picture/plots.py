"""A plot on a card of its own: a title, axes with round ticks, and room for notes."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ground
from .palette import Palette, faded
from .sketch import Label, Sketch, box_outlines

WIDTH, HEIGHT = 420.0, 400.0  # of the card, whose top left corner is at 0
TITLE_SIZE, TEXT_SIZE = 14.0, 11.0
TICKS = 5  # along an axis, at about the most


@dataclass(frozen=True)
class Axes:
    low: complex  # corners on the card
    high: complex
    least: complex  # the values there
    most: complex

    def place(self, x: Floats | float, y: Floats | float) -> Ground:
        size, span = self.high - self.low, self.most - self.least
        across = (np.asarray(x) - self.least.real) * size.real / span.real
        return self.low + across + 1j * (y - self.least.imag) * size.imag / span.imag

    def values(self, point: complex) -> tuple[float, float] | None:
        size, span, off = self.high - self.low, self.most - self.least, point - self.low
        x, y = off.real / size.real, off.imag / size.imag
        if not (0 <= x <= 1 and 0 <= y <= 1):
            return None
        return self.least.real + x * span.real, self.least.imag + y * span.imag


def round_ticks(a: float, b: float) -> Floats:
    low, high = sorted((a, b))
    rough = (high - low) / TICKS
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[np.abs(np.log(steps / rough)).argmin()]
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def draw_card(title: str, subtitle: str, palette: Palette) -> Sketch:
    sketch, outline = Sketch(), box_outlines(-1 - 1j * (HEIGHT + 1), WIDTH + 1 + 1j, 6)
    sketch.polygons(outline[:, :-1], palette.card)
    sketch.lines(outline, 1.0, palette.edge)
    sketch.text(title, 14 - 23j, TITLE_SIZE, palette.text)
    sketch.text(subtitle, WIDTH - 14 - 23j, TEXT_SIZE, palette.faint, 1.0)
    return sketch


def draw_axes(
    sketch: Sketch, axes: Axes, names: tuple[str, str], palette: Palette, grid: bool
) -> None:
    """Tick labels have no sign: a name says which way is which."""
    least, most, size = axes.least, axes.most, axes.high - axes.low
    xs, ys = round_ticks(least.real, most.real), round_ticks(least.imag, most.imag)
    below, beside = axes.place(xs, least.imag), axes.place(least.real, ys)
    sketch.lines(box_outlines(axes.low, axes.high), 1.0, palette.edge)
    sketch.segments(below - 4j, below + grid * 1j * size.imag, 1.0, faded(palette.edge, 0.6))
    sketch.segments(beside - 4, beside + grid * size.real, 1.0, faded(palette.edge, 0.6))
    for value, at in zip(xs, below, strict=True):
        sketch.text(f"{abs(value):g}", at - 16j, TEXT_SIZE, palette.faint, 0.5)
    for value, at in zip(ys, beside, strict=True):
        sketch.text(f"{abs(value):g}", at - 7 - 4j, TEXT_SIZE, palette.faint, 1.0)
    under, left = axes.low + size.real / 2 - 32j, axes.low + 0.5j * size.imag - 36
    sketch.labels += [
        Label(names[0], under, TEXT_SIZE, palette.text, 0.5, size.real),
        Label(names[1], left, TEXT_SIZE, palette.text, 0.5, size.imag, upright=True),
    ]
