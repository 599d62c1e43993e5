"""A trail as it is drawn in the viewport: a track coloured by clip, footprints, and notes."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.wording import count
from ..report import Arrival, Report
from .palette import CLIPS, DARK, Colour, faded
from .sketch import Paint, triangle_fan
from .trail import Trail

# Half a sole from the heel to the toe, in lengths from the ankle to the ball: along, and across.
_HALF_SOLE = np.array(
    [(-0.42, 0.1), (-0.2, 0.22), (0.35, 0.21), (0.95, 0.33), (1.35, 0.26), (1.55, 0.08)]
)
SOLE = np.r_[_HALF_SOLE, _HALF_SOLE[::-1] * [1, -1]]
RING = 0.8  # the radius of a transition's ring, likewise; a waypoint's is twice that
NOTICEABLE = 0.1  # metres of miss that a note mentions


@dataclass(frozen=True)
class Note:
    text: str
    at: tuple[float, ...]
    colour: Colour
    major: bool  # an arrival: it is never left out to make room


@dataclass(frozen=True, eq=False)
class Markings:
    lines: Floats  # (2 * segments, 3)
    line_colours: Floats
    triangles: Floats  # (3 * triangles, 3)
    triangle_colours: Floats
    notes: tuple[Note, ...]


def markings_of(trail: Trail, report: Report, start: int) -> Markings:
    """`start` is the scene's frame where the take begins."""
    track, last = trail.track, len(trail.track) - 1
    keys = list(dict.fromkeys(piece.key for piece in report.pieces))
    tints = [CLIPS[keys.index(piece.key) % len(CLIPS)] for piece in report.pieces]
    begins = np.minimum([piece.take_frame for piece in report.pieces], last).astype(int)
    # Frames before the first piece are the animator's own.
    colours = np.array([DARK.faint, *tints])[np.searchsorted(begins, np.arange(last + 1), "right")]

    ankles = trail.prints[:, 0]
    along, across = trail.prints[:, 1] - ankles, trail.prints[:, 2] - ankles
    soles = ankles[:, None] + SOLE[:, :1] * along[:, None] + SOLE[:, 1:] * across[:, None]
    fan = triangle_fan(len(SOLE))

    angles = np.linspace(0, 2 * np.pi, 21)[:, None]
    ring = RING * (np.cos(angles) * trail.floor_axes[0] + np.sin(angles) * trail.floor_axes[1])
    strokes: list[tuple[Floats, Paint]] = [(track, colours[:-1])]
    strokes += [(track[frame] + ring, DARK.route) for frame in begins[1:]]
    notes = []
    for arrival, asked in zip(report.arrivals, trail.asked, strict=True):
        colour = DARK.route if arrival.met else DARK.fault
        miss = np.stack([track[min(arrival.take_frame, last)], asked])
        strokes += [(asked + 2 * ring, colour), (miss, colour)]
        notes.append(
            Note(arrival_text(arrival, start, trail.fps), tuple(asked.tolist()), colour, True)
        )
    for number, (piece, tint) in enumerate(zip(report.pieces, tints, strict=True)):
        text = f"{number or ''}  {piece.clip}{', mirrored' if piece.mirrored else ''}".lstrip()
        notes.append(Note(text, tuple(track[begins[number]].tolist()), tint, False))

    # A hair above the floor, or it would flicker in a floor mesh.
    up = np.cross(*trail.floor_axes)
    lift = 0.05 * up / max(float(np.sqrt(quat.length(up))), 1e-9)
    lines = [np.stack([points[:-1], points[1:]], axis=1) for points, _ in strokes]
    painted = [np.broadcast_to(paint, (len(points) - 1, 4)) for points, paint in strokes]
    return Markings(
        np.concatenate(lines).reshape(-1, 3) + 2 * lift,
        np.repeat(np.concatenate(painted), 2, axis=0),
        soles[:, fan].reshape(-1, 3) + lift,
        np.repeat(faded(colours[trail.print_frames], 0.7), len(fan), axis=0),
        tuple(notes),
    )


def arrival_text(arrival: Arrival, start: int, fps: float) -> str:
    parts = [f"{arrival.name or 'End'} at {start + arrival.take_frame}"]
    if arrival.late:
        frames = count(round(abs(arrival.late) * fps), "frame")
        parts.append(f"{frames} {'late' if arrival.late > 0 else 'early'}")
    if arrival.miss > NOTICEABLE:
        parts.append(f"missed by {arrival.miss:.2f} m")
    return ", ".join(parts)
