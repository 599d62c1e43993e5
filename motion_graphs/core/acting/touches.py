"""Where each hand must be, and when: to touch a thing, to pick it up, and to put it down."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints, Quats
from ..base.signals import slope
from ..base.skeleton import at_height, from_above
from ..cues import Cues, Prop, Reach
from ..library.sampling import clearances, facing
from ..passes.motion import Motion
from .easing import envelope, window

# In hip heights, and from the hips: ahead is along the real axis, and the hand's side is up.
HELD_AT = 0.3 + 0.17j
PUT_WAYS = np.exp(1j * np.radians([20, 45, -5, 75, -30]))  # the handiest first
PUT_AT = np.outer([0.35, 0.45, 0.55, 0.65, 0.75], PUT_WAYS).ravel()
HANDIEST = 0.35, 0.45  # how far, on the floor and on a table
EDGE = 0.07 * np.exp(0.5j * np.pi * np.arange(4))  # that must be as level, round what is put down
TABLE, HIGHEST, LOWEST_IN_PASSING = 0.85, 1.45, 0.65
LAP = 0.1, 0.2  # nothing is put down over this height and this near a knee, as on its own seat
LINGERS, STILL = 0.6, 0.25  # it stoops only if, for these seconds around, it is slower than this
QUICKEST, SLOWEST = 0.75, 1.3  # seconds to reach a table, and the floor or a high shelf
HURRIED = 0.35  # seconds from one touch to the next


class Hand(NamedTuple):
    palm: Floats  # (frames, 3)
    rotations: Quats


@dataclass(frozen=True, eq=False)
class Touch:
    cue: Reach
    first: int
    last: int
    places: Callable[[Ints], Floats]
    before: float  # frames of easing
    after: float
    lets_go: bool = False

    def easing(self, count: int) -> tuple[slice, Floats]:
        """The frames of a take that it affects, and its share of each."""
        rows = window(count, self.first - self.before, self.last + self.after)
        return rows, envelope(
            np.arange(count)[rows], self.first, self.last, self.before, self.after
        )


def plan_touches(motion: Motion, cues: Cues) -> list[Touch]:
    """In the order of their frames."""
    touches: list[Touch] = []
    rise = motion.heads[:, motion.rig.body.hips, 2]
    events = [(cue.first, False, cue) for cue in cues.reaches]
    events += [(cue.last, True, cue) for cue in cues.reaches if cue.carry and cue.last is not None]
    handed = {taken_over(cues, cue) for cue in cues.reaches}
    for frame, lets_go, cue in sorted(events, key=lambda event: event[:2]):
        last = frame if cue.carry or cue.last is None else cue.last
        if frame >= len(motion) or last < 0:
            continue
        at = max(frame, 0)
        places = partial(_planned_places, cue.target, list(touches))
        if lets_go:
            placed = [t for t in touches if t.cue.side == cue.side and t.first <= frame <= t.last]
            spot = placed[-1].places(np.array([at]))[0] if placed else _spot(motion, cues, cue, at)
            spot = held_place(motion, cue.side)[at] if spot is None else spot
            places = partial(_fixed, spot)
        elif cue in handed:
            places = partial(_fixed, _between_hands(motion, at))
        elif cue.carry:
            places = partial(_until, places, frame)
        elif carry := _put_down_by(cues, cue):
            spot = places(np.array([min(last, len(motion) - 1)]))[0]
            places = partial(_raised, places, _sunk(motion, cues, carry.target, spot, at))
        low = (rise[at] - places(np.array([at]))[0, 2]) / motion.rig.body.hip_height
        ease = float(np.interp(abs(low), (0.15, 0.9), (QUICKEST, SLOWEST))) * motion.fps
        since = min((frame - t.last for t in touches if t.last < frame), default=ease)
        before = min(ease, max(since, HURRIED * motion.fps))
        touches.append(Touch(cue, frame, last, places, before, ease, lets_go))
    return touches


def held_place(motion: Motion, side: int) -> Floats:
    """(frames, 3) about where a carried thing is."""
    body = motion.rig.body
    own = (HELD_AT.conjugate() if side else HELD_AT) * body.hip_height
    return motion.heads[:, body.hips] + at_height(facing(body, motion.heads) * own, 0.1)


def floor_under(motion: Motion, frame: int) -> float:
    feet = clearances(motion.rig.body, motion[frame : frame + 1], motion.floor)
    return float(feet.min()) if motion.level else 0.0


def whereabouts(cues: Cues, hands: list[Hand], target: Prop, frames: Ints) -> Floats:
    """Where a thing is, if these hands carry it, or its parent, whenever a cue says so."""
    places, turned = target.places(frames).copy(), quat.IDENTITY
    for cue in sorted(cues.reaches, key=lambda cue: cue.first):
        hand = hands[cue.side]
        last = len(hand.palm) - 1 if cue.last is None else min(cue.last, len(hand.palm) - 1)
        if cue.carry and target.goes_with(cue.target) and last >= 0:
            last = min(last + bool(taken_over(cues, cue)), len(hand.palm) - 1)
            taken, at = frames > cue.first, np.array([cue.first])
            rows = np.r_[frames[taken], last].clip(0, last)
            grip = quat.multiply(quat.inverse(hand.rotations[at.clip(0, last)]), turned)
            turns = quat.multiply(hand.rotations[rows], grip)
            offset = quat.rotate(turns, target.places(at) - cue.target.places(at))
            places[taken], turned = (hand.palm[rows] + offset)[:-1], turns[-1]
    return places


def _planned_places(target: Prop, earlier: list[Touch], frames: Ints) -> Floats:
    places = target.places(frames)
    left = [touch for touch in earlier if touch.lets_go and target.goes_with(touch.cue.target)]
    return places + left[-1].places(frames) - left[-1].cue.target.places(frames) if left else places


def _fixed(place: Floats, frames: Ints) -> Floats:
    return np.tile(place, (len(frames), 1))


def _raised(places: Callable[[Ints], Floats], by: float, frames: Ints) -> Floats:
    return places(frames) + np.array([0, 0, by])


def _put_down_by(cues: Cues, reach: Reach) -> Reach | None:
    """The carry that ends during this reach of the same hand."""
    last = reach.first if reach.last is None else reach.last
    carries = (cue for cue in cues.reaches if cue.carry and cue.side == reach.side)
    return next((c for c in carries if c.last is not None and reach.first <= c.last <= last), None)


def _sunk(motion: Motion, cues: Cues, prop: Prop, spot: Floats, frame: int) -> float:
    """How far its base would be in the furniture or the floor, with its origin on this spot."""
    under = floor_under(motion, frame)
    if cues.surface_under:
        above = spot + np.array([0, 0, max(prop.foot, 0)])
        under = np.fmax(under, cues.surface_under(above[None], prop)[0])
    return float(max(under + prop.foot - spot[2], 0))


def taken_over(cues: Cues, carry: Reach) -> Reach | None:
    """The carry that takes the thing from this one's hand, on the frame after its last."""
    if not carry.carry or carry.last is None:
        return None
    same = (cue for cue in cues.reaches if cue.carry and cue.target is carry.target)
    return next((cue for cue in same if cue.first == carry.last + 1), None)


def _between_hands(motion: Motion, frame: int) -> Floats:
    return (held_place(motion, 0)[frame] + held_place(motion, 1)[frame]) / 2


def _until(places: Callable[[Ints], Floats], last: int, frames: Ints) -> Floats:
    return places(np.minimum(frames, last))


def _spot(motion: Motion, cues: Cues, cue: Reach, frame: int) -> Floats | None:
    """The handiest place to put a thing down: on furniture, or for one who stands, the floor."""
    if taken_over(cues, cue):
        return _between_hands(motion, frame)
    body, fps, size = motion.rig.body, motion.fps, motion.rig.body.hip_height
    floor = floor_under(motion, frame)
    own = (PUT_AT.conj() if cue.side else PUT_AT)[:, None] + np.r_[0, EDGE]
    places = motion.hips[frame] + facing(body, motion.heads[frame]) * own * size
    heights = np.full(places.shape, floor)
    if cues.surface_under:
        above = at_height(places.ravel(), floor + HIGHEST * size)
        heights = np.fmax(cues.surface_under(above, cue.target).reshape(places.shape), floor)
    near = slice(max(frame - round(LINGERS * fps), 0), frame + round(LINGERS * fps))
    stands = np.abs(slope(motion.hips)[near]).max() * fps < STILL
    over = (heights[:, 0] - floor) / size
    fits = (np.ptp(heights, axis=1) < 0.01 * size) & (stands | (over > LOWEST_IN_PASSING))
    knees = from_above(motion.heads[frame, [leg.knee for leg in body.legs]])
    fits &= (over < LAP[0]) | (np.abs(places[:, :1] - knees).min(axis=1) > LAP[1] * size)
    if not fits.any():
        return None
    handiest = np.interp(over, (0, TABLE), HANDIEST) * PUT_WAYS[0]
    effort = np.abs(over - TABLE) + np.abs(PUT_AT - handiest) / 2
    best = np.where(fits, effort, np.inf).argmin()
    return at_height(places[best, 0], heights[best, 0] + cue.target.foot)
