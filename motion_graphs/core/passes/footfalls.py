"""The stances of both feet, in the order that they land, and the risers between them."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.signals import direction, spans
from ..base.skeleton import from_above
from ..environment.surface import Terrain
from .footholds import Foothold, find_foothold
from .stances import planted_frames

SOUNDING = 0.025  # hip heights between soundings, in looking for a riser
LOWEST_RISER = 0.05  # hip heights: a lower one is walked over as a bump is
SWING_SECONDS, STANCE_SECONDS = 0.43, 0.67  # of a walk


@dataclass(frozen=True)
class Footfall:
    side: int
    first: int  # frames, both included; they may be outside the take
    last: int
    rest: int  # the frame on which the foot is flattest
    fixed: bool  # it is at a held end, and stays where that has it

    @property
    def in_air(self) -> bool:
        """A stand-in of one frame, for a foot that is held in mid-swing or never lands."""
        return self.first == self.last


def find_footfalls(stances: Flags, sole: Floats, held: tuple[bool, bool]) -> list[Footfall]:
    """`held` says whether the first frame, and the last, must stay as they are."""
    found = []
    for side, steps in enumerate(stances.any(axis=2).T):
        down = planted_frames(steps)
        down[0] |= held[0] or not (down.any() or held[1])
        down[-1] |= held[1]
        heights = sole[:, side, 1:3, 2].max(axis=1)
        for first, stop in np.transpose(spans(down)).tolist():
            rest = first + int(heights[first:stop].argmin())
            fixed = (held[0] and first == 0) or (held[1] and stop == len(down))
            found.append(Footfall(side, first, stop - 1, rest, fixed))
    return sorted(found, key=lambda fall: (fall.first, fall.last))


def beyond_ends(
    terrain: Terrain, falls: list[Footfall], holds: list[Foothold], sole: Floats, fps: float
) -> tuple[list[Footfall], list[Foothold]]:
    """Carries on, outside the take, each stance or swing that one of its ends cuts short."""
    swing, stance = round(SWING_SECONDS * fps), round(STANCE_SECONDS * fps)
    steps = [(_whole(fall, len(sole), stance), own) for fall, own in zip(falls, holds, strict=True)]
    for way in (-1, 1) if len(falls) > 1 else ():
        (own, hold), (other, beside) = steps[::way][-2:]
        if way > 0:
            cut, first = own.last < len(sole) - 1, max(own.last + swing, len(sole))
        else:
            cut, first = own.first > 0, min(own.first - swing, -1) - stance
        if cut and own.side != other.side and not (own.in_air or other.in_air):
            flat, step = sole[own.rest, own.side], beside.place - hold.place
            both = flat + sole[other.rest, other.side]
            across = 1j * direction(from_above(both[2] - both[1]))
            stride = 2 * (from_above(step) - across * (from_above(step) / across).real)
            nudge = complex(from_above(hold.place - hold.pivot) + stride)
            found = find_foothold(terrain, flat, beside.place[2] + step[2], nudge)
            fall = replace(own, first=first, last=first + stance, fixed=False)
            steps.insert(len(steps) * (way > 0), (fall, found))
    return [fall for fall, _ in steps], [hold for _, hold in steps]


def _whole(fall: Footfall, count: int, frames: int) -> Footfall:
    """At least so many frames long, if it is at an end of the take."""
    more = 0 if fall.in_air else max(frames - (fall.last - fall.first), 0)
    first, last = fall.first - more * (fall.first == 0), fall.last + more * (fall.last == count - 1)
    return replace(fall, first=first, last=last)


def risers_between(terrain: Terrain, places: Floats) -> Floats:
    """For each of (n, 3) places, the height gained since the last by risers, not by slopes."""
    rises = np.zeros(len(places))
    for index in range(1, len(places)):
        way = places[index] - places[index - 1]
        count = 2 + int(abs(from_above(way)) / (SOUNDING * terrain.size))
        line = np.linspace(places[index - 1], places[index], count)
        heights = terrain.heights(from_above(line), line[:, 2])
        jumps = np.diff(heights[np.isfinite(heights)])
        rises[index] = jumps[np.abs(jumps) > LOWEST_RISER * terrain.size].sum()
    return np.where(np.abs(rises) > LOWEST_RISER * terrain.size, rises, 0)
