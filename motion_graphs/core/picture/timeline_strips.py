"""A take's arrivals, cues and clips, as labelled strips in lanes over the Timeline.

Points are in the interface's pixels, from the left of the region and the top of the first lane.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..report import Report
from .palette import CLIPS, DARK, Colour, faded, rgb
from .sketch import Label, Measure, Sketch, box_outlines

ARRIVAL, CUE, CLIP = "ARRIVAL", "CUE", "CLIP"
FIRST, LAST, WHOLE = "FIRST", "LAST", "WHOLE"  # what a drag moves
LANE, LOW_LANE = 19.0, 14.0  # the usual height, and the least that holds a label
SIZE, PADDING, GRIP = 10.5, 6.0, 7.0
INK, BACK = rgb(0x14161B), faded(rgb(0x1D1F24), 0.88)
# Of "Male1_B3_Walk", all but "Walk": a narrow strip has no room for who, and which.
_SERIALS = re.compile(r"^([^_ ]*\d[^_ ]*[_ ])+(?=[^\W\d_]{3})")


@dataclass(frozen=True)
class TimeStrip:
    kind: str
    text: str
    first: int  # the scene's frames; the same for a moment
    last: int
    colour: Colour
    index: int = -1  # of its cue, or among the take's arrivals
    grips: tuple[str, ...] = ()
    faulty: bool = False


@dataclass(frozen=True)
class TimeView:
    origin: float  # the pixel of frame 0
    per_frame: float
    width: float
    height: float

    def x(self, frame: float) -> float:
        return self.origin + self.per_frame * frame


@dataclass(frozen=True)
class StripLanes:
    strips: tuple[TimeStrip, ...]  # those in view
    rows: tuple[int, ...]
    height: float  # of each
    wanted: int  # how many it takes for none to be shared


def clip_strips(report: Report, start: int) -> tuple[TimeStrip, ...]:
    """In the colours that they have on the trail."""
    keys = {key: row for row, key in enumerate(dict.fromkeys(p.key for p in report.pieces))}
    ends = [*(piece.take_frame for piece in report.pieces[1:]), report.frames - 1]
    strips = []
    for piece, end in zip(report.pieces, ends, strict=True):
        name, tint = _SERIALS.sub("", piece.clip), CLIPS[keys[piece.key] % len(CLIPS)]
        if end > piece.take_frame:
            strips.append(TimeStrip(CLIP, name, start + piece.take_frame, start + end, tint))
    return tuple(strips)


def in_lanes(strips: Sequence[TimeStrip], view: TimeView) -> StripLanes:
    """Arrivals, then cues, then clips. In a low region the cues share lanes."""
    cues = sorted((own for own in strips if own.kind == CUE), key=lambda own: own.first)
    busy: list[int] = []  # until which frame, for each of the cues' lanes
    lane_of = {}
    for cue in cues:
        lane = next((lane for lane, until in enumerate(busy) if until < cue.first), len(busy))
        busy[lane : lane + 1], lane_of[cue] = [cue.last], lane
    wanted = len(busy) + 2
    count = max(min(wanted, int(view.height / LOW_LANE)), 2)

    def row(strip: TimeStrip) -> int:
        if strip.kind == CUE:
            return min(lane_of[strip] + 1, count - 2)
        return 0 if strip.kind == ARRIVAL else count - 1

    margin = view.width / 4  # for a label that lies beside its strip
    shown = [
        s for s in strips if view.x(s.last) > -margin and view.x(s.first) < view.width + margin
    ]
    shown.sort(key=lambda own: (own.kind == ARRIVAL, own.first))
    height = float(np.clip(view.height / count, LOW_LANE, LANE))
    return StripLanes(tuple(shown), tuple(map(row, shown)), height, wanted)


def grip_at(lanes: StripLanes, view: TimeView, point: complex) -> tuple[TimeStrip, str] | None:
    """The nearest end within reach, or else the strip that the point is on."""
    found = []
    for strip, row in zip(lanes.strips, lanes.rows, strict=True):
        if row == -point.imag // lanes.height:
            left, right = view.x(strip.first), view.x(strip.last)
            # Where both ends are on one frame, each has its own side.
            away = {FIRST: abs(point.real - left + 1), LAST: abs(point.real - right - 1)}
            away[WHOLE] = GRIP if left <= point.real <= right else np.inf
            found += [(away[grip], strip, grip) for grip in strip.grips if away[grip] <= GRIP]
    return min(found, key=lambda own: own[0])[1:] if found else None


def dragged(strip: TimeStrip, grip: str, frames: int) -> TimeStrip:
    """An arrival takes its wait along, and a moment stays one."""
    if grip == LAST:
        return replace(strip, last=max(strip.last + frames, strip.first))
    if grip == FIRST and strip.kind == CUE and strip.last > strip.first:
        return replace(strip, first=min(strip.first + frames, strip.last))
    return replace(strip, first=strip.first + frames, last=strip.last + frames)


def draw_strips(lanes: StripLanes, view: TimeView, measure: Measure) -> Sketch:
    sketch, count = Sketch(), max(lanes.rows, default=-1) + 1
    sketch.boxes(-1j * count * lanes.height, complex(view.width), BACK)
    taken: list[list[tuple[float, float]]] = [[] for _ in range(count)]
    for strip, row in zip(lanes.strips, lanes.rows, strict=True):
        taken[row].append((view.x(strip.first) - PADDING / 2, view.x(strip.last) + PADDING / 2))
    for strip, row in zip(lanes.strips, lanes.rows, strict=True):
        top, left, right = -row * lanes.height, view.x(strip.first), view.x(strip.last)
        middle, colour = top - lanes.height / 2, DARK.fault if strip.faulty else strip.colour
        low, high = complex(left + 0.5, top - lanes.height + 1), complex(right - 0.5, top - 1)
        if right - left > 1:
            radius = 3 * (right - left > 8)
            sketch.polygons(box_outlines(low, high, radius)[:, :-1], faded(colour, 0.85))
        if strip.kind == ARRIVAL:
            sketch.segments(complex(left, middle), complex(left, -count * lanes.height), 1, colour)
        if strip.kind == ARRIVAL or strip.first == strip.last:
            corners = (lanes.height / 2 - 1) * 1j ** np.arange(4)
            sketch.polygons(complex(left, middle) + 1.25 * corners[None], INK)
            sketch.polygons(complex(left, middle) + corners[None], colour)
        for grip, x in (FIRST, left + 3), (LAST, right - 3):
            if (
                grip in strip.grips
                and right - left > 3 * GRIP
                and (grip, strip.kind) != (FIRST, ARRIVAL)
            ):
                sketch.segments(complex(x, middle - 4), complex(x, middle + 4), 1.5, INK)
        _label(sketch, strip, view, middle - 0.36 * SIZE, taken[row], measure)
    return sketch


def _label(
    sketch: Sketch,
    strip: TimeStrip,
    view: TimeView,
    y: float,
    taken: list[tuple[float, float]],
    measure: Measure,
) -> None:
    """Inside the strip if it fits, and else beside it, where its lane has the most room."""
    left, right = max(view.x(strip.first), 0), min(view.x(strip.last), view.width)
    pad = 3 if strip.kind == CLIP else PADDING + 4
    width, inside = measure(strip.text, SIZE), right - left - 2 * pad
    after = min([a for a, b in taken if b > right + PADDING] + [view.width]) - right - 2 * pad
    before = left - max([b for a, b in taken if a < left - PADDING] + [0]) - 2 * pad
    colour = DARK.fault if strip.faulty else strip.colour
    if strip.kind == CLIP or inside >= min(width, max(before, after)):
        at, room, colour = left + pad, inside, INK
    else:
        goes_before = (
            before >= min(width, after) if strip.kind == ARRIVAL else after < min(width, before)
        )
        room = min(before if goes_before else after, width)
        at = left - pad - room if goes_before else right + pad
        taken.append((at, at + room))
    if room >= min(width, 2 * SIZE):
        sketch.labels.append(Label(strip.text, complex(at, y), SIZE, colour, room=room + 0.5))


def draw_drag(lanes: StripLanes, view: TimeView, held: TimeStrip, grip: str, frames: int) -> Sketch:
    """Where the strip would go."""
    sketch, moved = Sketch(), dragged(held, grip, frames)
    row = lanes.rows[lanes.strips.index(held)] if held in lanes.strips else 0
    low = complex(view.x(moved.first) - 1, -(row + 1) * lanes.height)
    high = complex(view.x(moved.last) + 1, -row * lanes.height)
    frame = moved.last if grip == LAST else moved.first
    sketch.boxes(low, high, faded(DARK.selected, 0.45))
    sketch.lines(box_outlines(low, high), 1.5, DARK.selected)
    sketch.segments(view.x(frame) + 0j, complex(view.x(frame), -view.height), 1.5, DARK.selected)
    corner = complex(view.x(frame) + 5, low.imag)
    sketch.boxes(corner, corner + complex(74, lanes.height), DARK.selected)
    text = f"{frame}  ({frame - (held.last if grip == LAST else held.first):+})"
    sketch.text(text, corner + complex(37, lanes.height / 2 - 0.36 * SIZE), SIZE, INK, 0.5)
    return sketch
