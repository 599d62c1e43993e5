"""The level of the ground along a track, which keeps to its storey, and what is wrong with it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..base.arrays import Flags, Floats, Ground
from ..base.errors import RequestError
from ..base.signals import distance_along, peak, spans
from .surface import Terrain

AT_ONCE, SAME_HEIGHT = 24, 1e-4  # soundings; metres
SPACING = 0.03  # metres between soundings
WIDEST_GAP = 0.25  # metres: a foot spans the gap between planks, or overhangs an edge
STEEPEST, HIGHEST_STEP = 20.0, 0.18  # degrees and metres: past these, level walking looks wrong
STEEPEST_FLIGHT = 0.8  # rise over run: steps of 18 cm on treads of 23
LEEWAY = 1.03  # so that ground built to a limit is within it
SHORTEST_SLOPE = 0.3  # metres: a shorter one is a bump or a bevel
FLIGHT = 1.5  # metres over which a flight's steepness is taken
SAME_PLACE = 1.0  # metres between faults that are reported as one
MOST_PLACES = 3  # that are reported, for each kind of fault


class OffGroundError(RequestError):
    """The walk goes where the ground does not."""


@dataclass(frozen=True, eq=False)
class Level:
    places: Ground  # evenly along the track
    heights: Floats
    slopes: Floats  # radians
    at_points: Floats  # the height at each of the track's own points


def where(place: complex, scale: float) -> str:
    x, y = (round(scale * part, 1) + 0.0 for part in (place.real, place.imag))
    return f"({x:.1f}, {y:.1f})"


def trace(terrain: Terrain, track: Ground, scale: float) -> Level:
    """The ground under a track. Refuses one that leaves it. `scale` is as a request's."""
    along = distance_along(track)
    stations = np.linspace(0, along[-1], 2 + int(along[-1] / SPACING))
    places = np.interp(stations, along, track)
    level = terrain.nearest_floor(places[0], terrain.start_height, WIDEST_GAP / 2)
    if np.isnan(level):
        raise OffGroundError(
            f'The walk begins at {where(places[0], scale)}, where the ground "{terrain.name}" is'
            " neither above nor below it: move the start, or extend the ground"
        )
    heights, slopes, last = np.empty(len(places)), np.zeros(len(places)), 0
    index = 0
    while index < len(places):
        # Each is sought from the last one's level. A run of guesses holds until one proves wrong.
        guesses = terrain.heights(ahead := places[index : index + AT_ONCE], level)
        found, slope = terrain.probe(ahead, np.r_[level, np.nan_to_num(guesses[:-1], nan=level)])
        count = 1 + int(np.cumprod(np.abs(found - guesses)[:-1] < SAME_HEIGHT).sum())
        for height, steepness in zip(found[:count].tolist(), slope.tolist(), strict=False):
            if not np.isnan(height):
                level, slopes[index], last = height, steepness, index
            elif stations[index] - stations[last] > WIDEST_GAP:
                raise _off_ground(terrain, places[last], places[index], level, scale)
            heights[index], index = level, index + 1
    return Level(places, heights, slopes, np.interp(along, stations, heights))


def level_at(terrain: Terrain, start: complex, scale: float) -> float:
    """The ground's height where a walk starts. Refuses a start that is off the ground."""
    return float(trace(terrain, np.array([start, start]), scale).heights[0])


def _off_ground(
    terrain: Terrain, edge: complex, beyond: complex, level: float, scale: float
) -> OffGroundError:
    change = scale * (terrain.nearest_floor(beyond, level) - level)
    cliff = f", at a {'wall' if change > 0 else 'drop'} of {abs(change):.1f} m"
    return OffGroundError(
        f'The walk leaves the ground "{terrain.name}" at {where(edge, scale)}'
        f"{'' if np.isnan(change) else cliff}: keep it on the ground, or extend the ground"
    )


def steep_places(terrain: Terrain, level: Level, scale: float) -> list[str]:
    """A message for each place where the ground is too steep to look right."""
    heights, degrees = level.heights, np.degrees(level.slopes)
    half = round(SHORTEST_SLOPE / SPACING / 2)
    sustained = -peak(-degrees, half)
    sloping = sustained > LEEWAY * STEEPEST
    # What the slope on either side accounts for is no step.
    ramp = SPACING * np.tan(np.minimum(level.slopes[1:], level.slopes[:-1]))
    steps = np.r_[np.abs(np.diff(heights)) - ramp, 0]
    stepping = steps > LEEWAY * HIGHEST_STEP
    padded = np.pad(heights, reach := round(FLIGHT / SPACING / 2), "edge")
    grades = np.abs(padded[2 * reach :] - padded[: -2 * reach]) / FLIGHT
    climbing = (grades > LEEWAY * STEEPEST_FLIGHT) & ~peak(sloping | stepping, reach)
    describe = partial(_described, terrain, level, scale)
    most = f"{100 * scale * HIGHEST_STEP:.0f} cm"
    return [
        *describe(sloping, sustained, f"slopes by {{:.0f}}° at {{}}: steeper than {STEEPEST:.0f}°"),
        *describe(stepping, 100 * scale * steps, f"has a step of {{:.0f}} cm at {{}}: over {most}"),
        *describe(climbing, np.degrees(np.arctan(grades)), "has steps as steep as {:.0f}° at {}"),
    ]


def walls_crossed(terrain: Terrain, level: Level, scale: float) -> list[str]:
    """A message for each place where the track goes through a wall."""
    starts, ends = level.places[:-1], level.places[1:]
    if (starts == ends).all():
        return []
    heights = np.maximum(level.heights[1:], level.heights[:-1])
    walls = np.r_[terrain.is_walled(starts, ends, heights), False]
    what = "has a wall at {1}: the take goes through it"
    return _described(terrain, level, scale, walls, 1.0 * walls, what)


def _described(
    terrain: Terrain, level: Level, scale: float, flags: Flags, amounts: Floats, what: str
) -> list[str]:
    runs = zip(*spans(peak(flags, SAME_PLACE / SPACING / 2)), strict=True)
    worst = [a + int(np.argmax((np.round(amounts, 2) * flags)[a:b])) for a, b in runs]
    worst.sort(key=lambda index: -amounts[index])
    return [
        f'The ground "{terrain.name}" '
        + what.format(amounts[index], where(level.places[index], scale))
        for index in sorted(worst[:MOST_PLACES])
    ]
