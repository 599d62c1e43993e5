"""The key to the picture, along the bottom of the editor, and the note beside the pointer."""

from collections.abc import Callable

import numpy as np

from .markings import Note
from .palette import DARK, Colour, Palette, faded, ramp
from .sketch import Measure, Sketch, box_outlines

SIZE = 11.0
ROW, PADDING, SPACE = 19.0, 10.0, 16.0


def draw_legend(
    caption: str, threshold: float, room: float, palette: Palette, measure: Measure
) -> list[Sketch]:
    """The legend, with its bottom left corner at 0, wrapped to the width `room`."""
    back, keys = Sketch(), Sketch()

    def swatch(colour: Colour) -> Callable[[complex], None]:
        return lambda at: keys.boxes(at - 5j, at + 14 + 5j, colour)

    def arrow(colour: Colour, dashed: bool = False) -> Callable[[complex], None]:
        return lambda at: keys.arrows(at + np.linspace(0, 26, 8)[None], 1.5, colour, dashed)

    def scale(at: complex) -> None:
        share = np.linspace(0, 1, 21)
        edges = at + 48 * share
        keys.boxes(edges[:-1] - 2j, edges[1:] + 2j, ramp(palette.costs, share[1:]))

    gaits = zip(("stand", "walk", "run"), palette.gaits, strict=True)
    entries: list[tuple[str, float, Callable[[complex], None]]] = [
        *((name, 14, swatch(colour)) for name, colour in gaits),
        ("unusable", 14, swatch(palette.unusable)),
        ("glitch", 14, swatch(palette.fault)),
        ("choice point", 6, lambda at: keys.discs(at + 3, 2.5, palette.route)),
        (f"transition, cost 0 to {100 * threshold:.1f} cm", 48, scale),
        ("bridge", 26, arrow(palette.bridge, True)),
        ("added", 26, arrow(palette.added)),
        ("disabled", 26, arrow(palette.fault, True)),
        ("this take", 26, arrow(palette.route)),
    ]
    x, row, widest, places = 0.0, 0, measure(caption, SIZE), []
    for text, width, _ in entries:
        length = width + 6 + measure(text, SIZE)
        if x and x + length > room - 2 * PADDING:
            x, row = 0.0, row + 1
        places.append((x, row))
        x, widest = x + length + SPACE, max(widest, x + length)
    top = (row + 2) * ROW + PADDING
    for (text, width, draw), (x, line) in zip(entries, places, strict=True):
        at = complex(PADDING + x, top - PADDING / 2 - (line + 0.5) * ROW)
        draw(at)
        keys.text(text, at + width + 6 - 4j, SIZE, palette.text)
    keys.text(caption, complex(PADDING, PADDING / 2 + ROW / 2 - 4), SIZE, palette.faint)
    _panel(back, 0j, complex(widest + 2 * PADDING, top), palette)
    return [back, keys]


def draw_note(lines: list[str], palette: Palette, measure: Measure) -> Sketch:
    """A tooltip, with its top left corner at 0."""
    sketch = Sketch()
    width = max(measure(line, SIZE) for line in lines) + 2 * PADDING
    _panel(sketch, -1j * (len(lines) * 16 + PADDING), complex(width), palette)
    for row, line in enumerate(lines):
        colour = palette.faint if row else palette.text
        sketch.text(line, PADDING - 1j * (17 + 16 * row), SIZE, colour)
    return sketch


def _panel(sketch: Sketch, low: complex, high: complex, palette: Palette) -> None:
    outline = box_outlines(low, high, 5)
    sketch.polygons(outline[:, :-1], faded(palette.card, 0.97))
    sketch.lines(outline, 1.0, palette.edge)


def draw_tags(notes: list[Note], points: list[complex], room: float, measure: Measure) -> Sketch:
    """A label beside each point, where there is room. Being dark, it reads on any scene."""
    sketch = Sketch()
    taken: list[tuple[complex, float]] = []
    for note, point in zip(notes, points, strict=True):
        width = measure(note.text, SIZE) + PADDING
        for corner in (point + 18 - 9j, point - 18 - width - 9j, point + 18 + 12j):
            free = not any(
                abs((corner - other).imag) < ROW and -width < (corner - other).real < length
                for other, length in taken
            )
            if free and 0 <= corner.real <= room - width:
                break
        else:
            if not note.major:
                continue
        taken.append((corner, width))
        outline = box_outlines(corner, corner + width + 18j, 4)
        sketch.polygons(outline[:, :-1], faded(DARK.unusable, 0.92))
        sketch.text(note.text, corner + PADDING / 2 + 5j, SIZE, note.colour)
    return sketch
