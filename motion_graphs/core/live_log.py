"""What live control was asked for and what it did, and where the one fell short of the other."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from .advice import MOST_OFF_TAG, ON_PACE
from .base.notices import UNMET, WARNING, Notice

SETTLING, JUDGED = 4.0, 1.5  # seconds to get into a motion, and then the fewest to judge it by
NEAR, LAG = 2.0, 1.5  # a chase keeps within these metres, and these seconds at its own pace
LATELY, GAINING = 2.0, 0.1  # seconds over which a chase that closes by these m/s is gaining
STILL = 0.3  # m/s: a slower target, or character, stands
CIRCLING = 12.0  # metres walked after coming near a still target


class Wish(NamedTuple):
    tags: str
    speed: float  # m/s; 0 for the gait's own


class Played(NamedTuple):
    wish: Wish | None  # none while it is told to stand
    seconds: float
    wanted: bool  # the motion was of the kind asked for
    pace: float  # m/s on level ground


class Chased(NamedTuple):
    place: complex
    target: complex
    left: float  # metres along the way to it


@dataclass
class LiveLog:
    fps: float
    scale: float

    def __post_init__(self) -> None:
        self.played: list[Played] = []  # a few frames each
        self.chased: list[Chased] = []  # a frame each

    @property
    def miss(self) -> float:
        """Scene metres from the target, on the last frame of a chase."""
        return (
            abs(self.chased[-1].target - self.chased[-1].place) * self.scale if self.chased else 0
        )

    def target_stands(self, target: complex) -> bool:
        """Whether it has lately stayed where it now is."""
        recent = self.chased[-round(self.fps / 2) :]
        return not recent or abs(target - recent[0].target) < STILL * len(recent) / self.fps

    def motion_notices(self) -> list[Notice]:
        """For each wish that was held long enough to be met, and was not."""
        found: dict[Wish, Notice] = {}
        for wish, group in groupby(self.played, lambda played: played.wish):
            seconds, wanted, pace = np.array([played[1:] for played in group]).T
            weights = seconds * (np.cumsum(seconds) > SETTLING)
            if wish and weights.sum() >= JUDGED:
                shares = (float(np.average(own, weights=weights)) for own in (1 - wanted, pace))
                if notice := self._judged(wish, *shares):
                    found.setdefault(wish, notice)
        return list(found.values())

    def _judged(self, wish: Wish, off_tag: float, pace: float) -> Notice | None:
        if wish.tags.strip() and off_tag > MOST_OFF_TAG:
            text = (
                f'The motion tagged "{wish.tags}" is hard to reach or to keep up, so {off_tag:.0%}'
                " of its time is other motion: add a longer clip of it, or one that leads into it"
            )
            return Notice("tags", text, UNMET)
        if wish.speed and abs(pace / wish.speed - 1) > 2 * ON_PACE:
            text = (
                f"The clips give no steady pace near {wish.speed * self.scale:.3g} m/s: the take"
                f" has {pace * self.scale:.3g} m/s"
            )
            return Notice("pace", text, UNMET)
        return None

    def chase_notices(self) -> list[Notice]:
        if len(self.chased) < 2:
            return []
        places, targets, lefts = (np.array(own) for own in zip(*self.chased, strict=True))
        steps, frames = np.abs(np.diff(places)), min(round(LATELY * self.fps), len(places) - 1)
        seconds = frames / self.fps
        pace = steps[-frames:].sum() / seconds
        if lefts[-1] > NEAR + LAG * pace:
            gains = lefts[-1 - frames] - lefts[-1] > GAINING * seconds
            cause = "as it is too slow to keep up: give a higher speed, or tags that run"
            if gains:
                cause = "and is still gaining on it: give it more time, or a higher speed"
            elif pace < STILL:
                cause = "and is not moving: give tags of a motion that travels, or more time"
            text = f"The chase ends {self.miss:.1f} m from its target, {cause}"
            return [Notice("left_behind", text, WARNING if gains else UNMET)]
        settled = np.logical_and.accumulate(np.abs(targets - targets[-1])[::-1] < NEAR / 4)[::-1]
        has_come = np.logical_or.accumulate(settled & (lefts < 2 * NEAR))
        if pace > STILL and steps[has_come[1:]].sum() > CIRCLING:
            text = "The chase circles its target and cannot stop at it: go slower, or add a stop"
            return [Notice("circling", text, UNMET)]
        return []
