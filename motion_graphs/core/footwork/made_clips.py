"""A living stand, and starts and stops on either foot, from the actor's manner of walking."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.signals import ease
from ..base.skeleton import WorldPoses, at_height, to_local
from ..graph.graph_model import RATE
from ..library.leg_ik import LegIK, turn_branch
from ..library.library_model import Clip
from ..library.sampling import moved
from .manner import SIDES, Manner
from .stepping import SWING, Steps, follow_steps, pose_steps

# Each step's length, as a share of the walk's.
START = (0.75, 0.95, 1, 1, 1, 1, 1)
STOPS = {"stop": (1, 1, 1, 1, 1, 0.9, 0), "short stop": (1, 1, 1, 1, 0.95, 0.55, 0)}
UNPLAYED = 3.5  # of those steps lie outside the clip, so that it meets the walk at full stride
STANDS_FOR = 1.3  # seconds before the first step, or after the last

IDLE_SECONDS = 24.0
BREATHS = 6  # in that time, as are the next
# The weight goes from foot to foot at these seconds, by this share of the most; and the head turns.
SHIFTS = (0, 2.5, 4.5, 9, 11.5, 15, 17, 21.5, 24), (0, 0, 1, 0.8, -1, -0.7, 0.4, 0.5, 0)
GLANCES = (0, 1, 2, 6, 7.5, 12, 13, 18.5, 20, 24), (0, 0, 0.5, 0.6, -0.8, -0.5, 0.2, 0.1, -0.4, 0)
MOST_SHIFT = 0.035  # hip heights
HIP_DROP, MOST_GLANCE, BREATH = np.radians([2.2, 7, 1.1])


@dataclass(frozen=True, eq=False)
class MadeClip:
    clip: Clip
    contacts: Flags  # (frames, side, 2)
    kind: str  # "stand", "start" or "stop"


def made_clips(manner: Manner) -> list[MadeClip]:
    """Their keys are negative, which no captured clip's is."""
    made = [("stand", "stand", _idle(manner))]
    for side, foot in enumerate(("left", "right")):
        made.append(("start", f"start, {foot} foot", _walk(manner, START, side)))
        made += [
            ("stop", f"{name}, {foot} foot", _walk(manner, STOPS[name], side)) for name in STOPS
        ]
    parents = manner.library.skeleton.parents
    return [
        MadeClip(Clip(f"Made {name}", RATE, to_local(parents, world), key=-number), contacts, kind)
        for number, (kind, name, (world, contacts)) in enumerate(made, 1)
    ]


def _walk(manner: Manner, lengths: tuple[float, ...], first: int) -> tuple[WorldPoses, Flags]:
    """From a stand and to one, cut off at whichever end is at full stride."""
    count, stops = len(lengths), not lengths[-1]
    sides = np.r_[0, 1, (first + np.arange(count)) % 2]
    hips = np.r_[0, 0, np.cumsum(lengths)] * manner.step_length + 0j
    ankles = hips + manner.stance[sides]
    walking = slice(2, -2 if stops else None)
    ankles[walking] = ankles[walking].real + 0.5j * manner.step_width * SIDES[sides[walking]]
    lifts = STANDS_FOR + manner.step_seconds * np.r_[0, 0, np.arange(count)]
    lands = lifts + SWING * manner.step_seconds
    steps = Steps(
        sides, ankles, manner.toe_out * SIDES[sides], hips, np.zeros(len(sides)), lifts, lands
    )
    times = np.arange(0, lands[-1] + STANDS_FOR, 1 / RATE)
    stepping = follow_steps(manner, steps, times)
    unplayed = UNPLAYED * manner.step_seconds
    kept = np.flatnonzero(times > STANDS_FOR + unplayed if stops else times < lands[-1] - unplayed)
    whole, base = np.ones((len(times), 2)), manner.stand[np.zeros(len(times), int)]
    return pose_steps(manner, base, stepping, whole[:, 0], whole, RATE)[kept], stepping.planted[
        kept
    ]


def _idle(manner: Manner) -> tuple[WorldPoses, Flags]:
    """It ends as it begins."""
    library, times = manner.library, np.arange(0, IDLE_SECONDS, 1 / RATE)
    body, stand = library.body, manner.stand[np.zeros(len(times), int)]
    shift, glance = _eased_keys(*SHIFTS, times), _eased_keys(*GLANCES, times)
    breath = BREATH * np.sin(2 * np.pi * BREATHS * times / IDLE_SECONDS)
    # Nobody stands quite still: the body drifts to and fro over the ankles.
    drift = 0.15 * np.sin(2 * np.pi * np.outer(times / IDLE_SECONDS, [3, 5])).sum(axis=1)
    ground = MOST_SHIFT * manner.size * (drift + 1j * shift)
    # The hip over the loaded leg stays up, the other drops, and the back rights itself.
    roll = HIP_DROP * shift
    sink = -np.abs(manner.stance[0].imag * HIP_DROP) * shift**2
    world = moved(body, stand, at_height(ground, sink), quat.about_axis(0, roll))
    back, neck = manner.back[:-2], manner.back[-2:]
    for joints, turn in (
        (back, [-1.3 * roll, -breath, 0 * roll]),
        (neck, [0.3 * roll, breath, MOST_GLANCE * glance]),
    ):
        for joint in joints:
            turn_branch(
                library, world, joint, quat.from_rotation_vector(np.transpose(turn) / len(joints))
            )
    for limb in body.legs:
        leg = LegIK(library, world, limb, np.zeros(len(times)))
        leg.reach(world, stand.heads[:, limb.ankle], quat.about_axis(0, -roll))
    return world, np.ones((len(times), 2, 2), bool)


def _eased_keys(seconds: tuple[float, ...], values: tuple[float, ...], times: Floats) -> Floats:
    shares = (times[:, None] - np.array(seconds[:-1])) / np.diff(seconds)
    return values[0] + ease(shares) @ np.diff(values)
