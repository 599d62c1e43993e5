"""Where the clips sit, sit down and stand up, by measurement. Lengths are in leg lengths."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import slope, smooth, spans
from ..base.skeleton import from_above
from ..graph.graph_model import RATE, Gait, Graph
from ..library.library_model import Body, Library
from ..library.sampling import facing
from ..request import Seat
from .stretches import Stretch, heads_at

OVER_THE_SEAT = 0.12  # from a seat up to the sitter's hip joints
USUAL_EDGE = 0.23  # hip heights from the middle of a seat to its edges, with no mesh to go by
LOWEST, HIGHEST = 0.05, 1.0  # the hip joints' height; standing, it is about 1.08
THIGH_RAISED = np.cos(np.radians(55))  # from hanging
KNEELING, UPRIGHT = 0.2, 0.4  # a knee over the floor; the top of the body over the hips
# With the weight this far behind the ankles, or the feet this high, something else bears it.
BEHIND, OFF_THE_FLOOR = 0.14, 0.22
SETTLED, AT_REST = 0.06, 0.16  # from where the hips sit; and their speed, a second
SHORTEST = RATE // 2  # frames seated, unless the clip ends there
MOSTLY = 0.3  # the share of those that must be sure: a fall passes through sitting
LONGEST_WAY = 3 * RATE  # frames, down or up
STANDING, CLEAR = 0.97, 0.12  # of the height that the way begins at; and the least that it drops
BARELY_DOWN = 0.45  # the share of the way down by which the feet have come to their places


@dataclass(frozen=True)
class Sit:
    """One time that a clip sits. Either way may be missing, as a game's set has a clip for each."""

    down: Stretch | None  # from the last footfall
    seated: Stretch
    up: Stretch | None  # until a foot lifts
    height: float  # metres, of its seat


def leg_of(body: Body, heads: Floats) -> float:
    """Metres from a hip joint to its ankle, when straight, in any one pose."""
    joints = heads[[[leg.thigh, leg.knee, leg.ankle] for leg in body.legs]]
    return float(quat.length(np.diff(joints, axis=1)).sum() / 2)


def hip_joints(body: Body, heads: Floats) -> Floats:
    return heads[..., [leg.thigh for leg in body.legs], :].mean(axis=-2)


def is_seated(body: Body, heads: Floats) -> Flags:
    """For poses on a floor at height 0. One that leans far forward may be missed."""
    heads = heads / leg_of(body, heads[0])
    hips, carried = hip_joints(body, heads), heads[:, body.travels]
    knees, ankles = (heads[:, [getattr(leg, j) for leg in body.legs]] for j in ("knee", "ankle"))
    crown = carried[np.arange(len(heads)), carried[..., 2].argmax(axis=1)]
    weight = 0.5 * hips + 0.35 * crown + 0.15 * knees.mean(axis=1)
    ahead = (from_above(ankles - weight[:, None]) * facing(body, heads).conj()[:, None]).real
    borne = (ahead.min(axis=1) > BEHIND) | (ankles[..., 2].min(axis=1) > OFF_THE_FLOOR)
    hanging = quat.normalize(hips[:, None] - knees)[..., 2].mean(axis=1)
    return (
        borne
        & (hanging < THIGH_RAISED)
        & (np.clip(hips[:, 2], LOWEST, HIGHEST) == hips[:, 2])
        & (knees[..., 2].min(axis=1) > np.minimum(KNEELING, hips[:, 2] / 2))
        & (crown[:, 2] - hips[:, 2] > UPRIGHT)
    )


def seat_under(body: Body, heads: Floats) -> Seat | None:
    """The one that a pose sits on, if it sits."""
    if not is_seated(body, heads[None])[0]:
        return None
    hips, faces = hip_joints(body, heads), complex(facing(body, heads))
    place, height = (
        from_above(hips + heads[body.hips]) / 2,
        hips[2] - OVER_THE_SEAT * leg_of(body, heads),
    )
    edge = USUAL_EDGE * body.hip_height
    return Seat(complex(place), faces, float(height), edge, edge)


@lru_cache(maxsize=2)
def sits_of(library: Library, graph: Graph) -> tuple[Sit, ...]:
    """Those of the clips that are switched on, and then of their mirror images."""
    measured, originals, bounds = graph.frames, graph.originals, graph.tracks.bounds
    low = (measured.gaits & Gait.CROUCH > 0) | ~measured.contacts.any(axis=(1, 2))
    likely = np.flatnonzero((low & (measured.gaits & Gait.STAND > 0))[:originals])
    enabled = {clip.key for clip in library.clips if clip.enabled}
    sits = [
        sit
        for track in np.unique(graph.track[likely])
        if graph.tracks.keys[track] in enabled
        for sit in _in_clip(library, graph, int(bounds[track]), int(bounds[track + 1]))
    ]

    def image(own: Stretch | None) -> Stretch | None:
        return own and replace(own, first=own.first + originals)

    images = (Sit(image(s.down), image(s.seated) or s.seated, image(s.up), s.height) for s in sits)
    return (*sits, *(images if graph.settings.mirror else ()))


def _in_clip(library: Library, graph: Graph, origin: int, stop: int) -> Iterator[Sit]:
    body, heads = library.body, heads_at(library, graph, np.arange(origin, stop))
    leg, measured, rows = leg_of(body, heads[0]), graph.frames, slice(origin, stop)
    height, place = hip_joints(body, heads)[:, 2] / leg, measured.place[rows] / leg
    speed = smooth(np.hypot(np.abs(slope(place)), slope(height)), 1) * RATE
    sure = is_seated(body, heads) & (speed < AT_REST)
    planted = measured.contacts[rows].any(axis=2).all(axis=1)
    taken, posed = np.zeros(len(sure), bool), sure.copy()
    # A sitter may fidget or lean, and still sits for as long as the hips stay on that spot.
    while sure.any():
        begins, ends = spans(sure)
        longest = slice(*np.c_[begins, ends][(ends - begins).argmax()])
        level, spot = np.median(height[longest]), place[longest].mean()
        there = (np.abs(height - level) < SETTLED) & (np.abs(place - spot) < 2 * SETTLED)
        there &= ~taken
        there[longest] = True
        begins, ends = spans(there)
        own = np.searchsorted(ends, longest.start, side="right")
        sure[begins[own] : ends[own]] = False
        resting = begins[own] + np.flatnonzero(speed[begins[own] : ends[own]] < AT_REST)
        first, last = int(resting[0]), int(resting[-1])
        ways = [_way(height[frames], planted[frames]) for frames in _beside(first, last)]
        lasts = last - first >= SHORTEST or (any(ways) and (first == 0 or last == len(sure) - 1))
        if lasts and posed[first : last + 1].mean() > MOSTLY:
            down, up = ways
            taken[first - down : last + up + 1] = True
            sure &= ~taken
            yield Sit(
                Stretch(origin + first - down, down) if down else None,
                Stretch(origin + first, last - first),
                Stretch(origin + last, up) if up else None,
                float((level - OVER_THE_SEAT) * leg),
            )


def _beside(first: int, last: int) -> tuple[slice, slice]:
    """The frames that lead away from a sit, backward and forward."""
    before = first - LONGEST_WAY
    return slice(first, before if before >= 0 else None, -1), slice(last, last + LONGEST_WAY)


def _way(height: Floats, planted: Flags) -> int:
    """Frames from the seat to standing on the same footprints; 0 if it does not stand."""
    rise = height - height[0]
    if rise.max() < CLEAR or height.max() < HIGHEST:
        return 0
    top = int((height >= STANDING * height.max()).argmax())
    most = int((rise >= (1 - BARELY_DOWN) * rise.max()).argmax())
    # From a stool, the feet come to the floor only once the hips are off it.
    both = most + np.flatnonzero(planted[most:])
    if not len(both):
        return top
    lifts = both[0] + int(np.argmin(np.r_[planted[both[0] :], False])) - 1
    return int(min(lifts, max(top, both[0] + SHORTEST // 3)))
