"""Which speeds and turns the usable frames cover, and what that means for a shot."""

import textwrap
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.signals import running_sum
from ..graph.graph_model import RATE, UNUSUAL, Gait
from . import plots
from .atlas import Atlas
from .palette import Palette, faded
from .sketch import LETTER, Sketch

TURN_FRAMES = 8  # to each side: a turn is measured over about a step
HELD = 8  # frames that must turn as tightly, for the library to have that turn
STRAIGHT = np.radians(12)  # a second: less is a wobble, and no turn
ON_THE_SPOT = np.radians(25)  # a second
SPEED_GAP = 0.35  # hip heights a second: retiming closes a narrower gap
TYPICAL = 0, 0.4, 0.75  # of each gait's median speed
ALIKE = 1.25  # radii within this ratio are told as one
LOW, HIGH = 58 - 262j, 404 - 40j  # the plot's corners on its card
BINS = 72, 46  # across and up: a dot stands for all the frames in one
GAITS = (Gait.STAND, Gait.WALK, Gait.RUN)
DOING = ("standing", "walking", "running")
MOST_LINES = 5  # of advice on the card


@dataclass(frozen=True, eq=False)
class Coverage:
    """For each usable frame of plain, forward motion."""

    speed: Floats  # m/s
    turning: Floats  # radians a second, to the left
    gait: Ints  # an index into GAITS
    advice: tuple[str, ...]


def coverage_of(atlas: Atlas) -> Coverage:
    graph, frames = atlas.graph, atlas.graph.frames
    # The hips swing with each step, while their line of travel does not. A stand has no line.
    standing = atlas.gaits & Gait.STAND > 0
    facing, course = (np.angle(v[1:] * v[:-1].conj()) for v in (frames.facing, frames.velocity))
    steps = np.where(standing[1:] | standing[:-1], facing, course)
    turned = running_sum(steps.astype(float))
    here, bounds = np.arange(len(standing)), graph.tracks.bounds
    before = np.maximum(here - TURN_FRAMES, bounds[graph.track])
    after = np.minimum(here + TURN_FRAMES, bounds[graph.track + 1] - 1)
    turning = (turned[after] - turned[before]) * RATE / np.maximum(after - before, 1)

    kept = atlas.usable & (atlas.gaits & UNUSUAL == 0)
    gait = np.where(atlas.gaits & Gait.RUN > 0, 2, ~standing)[kept]
    speed, turning = frames.pace[kept], turning[kept]
    size = atlas.library.body.hip_height
    return Coverage(speed, turning, gait, advise(speed, turning, gait, size))


def advise(speed: Floats, turning: Floats, gait: Ints, hip_height: float) -> tuple[str, ...]:
    if len(speed) < HELD:
        return ("No plain motion can be kept up: add a steady walk, or raise the threshold",)
    advice = []
    for index in (2, 1):
        rows = gait == index
        if np.count_nonzero(rows) < HELD:
            advice.append(f"No {DOING[index]}")
        else:
            # A few slow steps at the edge of a gait say nothing of how it turns.
            rows &= speed >= TYPICAL[index] * np.median(speed[rows])
            advice += _turn_limits(speed[rows], turning[rows], DOING[index])
    if np.count_nonzero(gait == 0) < HELD:
        advice.append("No standing, so a take cannot start still, stop or wait")
    elif np.count_nonzero(np.abs(turning[gait == 0]) > ON_THE_SPOT) < HELD:
        advice.append("No turn on the spot")
    paces = np.sort(speed[gait > 0])
    if len(paces) > 2 * HELD:
        gaps = paces[HELD:] - paces[:-HELD]
        if gaps[: len(gaps) - HELD].max() > SPEED_GAP * hip_height:
            slow = int(gaps[: len(gaps) - HELD].argmax())
            advice.append(
                f"Next to nothing between {paces[slow]:.1f} and {paces[slow + HELD]:.1f} m/s"
            )
        advice.append(f"Nothing faster than {paces[-HELD]:.1f} m/s")
    return tuple(advice)


def _turn_limits(speed: Floats, turning: Floats, doing: str) -> list[str]:
    radii = {}
    for side, sign in (("left", 1), ("right", -1)):
        turns = sign * turning > STRAIGHT
        found = np.sort(speed[turns] / np.abs(turning[turns]))
        radii[f"{side} "] = found[HELD - 1] if len(found) >= HELD else np.inf
    if max(radii.values()) <= ALIKE * min(radii.values()):
        radii = {"": max(radii.values())}
    return [
        f"No {side}turn tighter than {max(radius, 0.1):.{int(radius < 3)}f} m when {doing}"
        if np.isfinite(radius)
        else f"No {side}turn when {doing}"
        for side, radius in radii.items()
    ]


def draw_coverage(coverage: Coverage, palette: Palette) -> list[Sketch]:
    sketch, dots = plots.draw_card("Coverage", "", palette), Sketch()
    degrees = np.degrees(coverage.turning)
    widest, fastest = (
        1.12 * max(np.quantile(values, 0.998) if len(values) else 0, least)
        for values, least in ((np.abs(degrees), 45), (coverage.speed, 1))
    )
    axes = plots.Axes(LOW, HIGH, complex(widest), complex(-widest, fastest))
    names = "left   ←   turn, degrees a second   →   right", "speed, m/s"
    plots.draw_axes(sketch, axes, names, palette, grid=True)
    for index, colour in enumerate(palette.gaits):
        rows = coverage.gait == index
        counts, xs, ys = np.histogram2d(
            degrees[rows], coverage.speed[rows], BINS, np.array([(-widest, widest), (0, fastest)])
        )
        i, j = np.nonzero(counts)
        weight = np.log1p(counts[i, j]) / np.log1p(counts.max(initial=1))
        points = axes.place((xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2)
        dots.specks(points, 2.6 + 1.6 * weight, faded(colour, 0.55 + 0.45 * weight))
        key = 232 + 62 * index - 19j
        dots.discs(key, 4, colour)
        dots.text(str(GAITS[index].name).lower(), key + 9 - 4j, plots.TEXT_SIZE, palette.faint)

    size = plots.TEXT_SIZE + 1
    letters = int((plots.WIDTH - 28) / (LETTER * size))
    lines = [line for advice in coverage.advice for line in textwrap.wrap(advice, letters)]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = ["More in the sidebar"]
    for row, line in enumerate(lines):
        sketch.text(line, 14 - 1j * (320 + 16.5 * row), size, palette.text)
    return [sketch, dots]
