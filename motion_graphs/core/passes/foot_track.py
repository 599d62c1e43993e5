"""One foot through time, as two rigid parts that are hinged at the ball."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.signals import direction
from ..base.skeleton import at_height, from_above
from ..library.sampling import facing
from .footholds import ACROSS, HEEL, PAW, TOE, UP
from .motion import Motion

HIND_POINTS, TOE_POINTS = 6, 2  # along each edge of a sole: the nose of a step fits between fewer


@dataclass(frozen=True, eq=False)
class FootTrack:
    balls: Floats  # (frames, 3)
    feet: Quats  # the ankle's world rotation
    toes: Quats  # the toe joint's, or the ankle's again where there is none

    def __getitem__(self, frames: slice) -> "FootTrack":
        return FootTrack(self.balls[frames], self.feet[frames], self.toes[frames])

    def mixed(self, other: "FootTrack", share: Floats) -> "FootTrack":
        return FootTrack(
            self.balls + (other.balls - self.balls) * share[:, None],
            quat.mix(self.feet, other.feet, share),
            quat.mix(self.toes, other.toes, share),
        )


@dataclass(frozen=True, eq=False)
class FlatFoot:
    """A foot as it is in one stance, laid flat on the level floor."""

    ball: Floats  # (3,)
    foot: Quats
    toe: Quats
    ahead: Floats  # (3,) of length 1
    hind: Floats  # (points, 3) of the sole, from the ball, behind it
    fore: Floats  # and under the toes

    def sole(self, track: FootTrack) -> Floats:
        """(frames, points, 3) where the sole is, on a track."""
        parts = [
            quat.rotate(quat.multiply(turns, quat.inverse(flat))[:, None], points)
            for turns, flat, points in (
                (track.feet, self.foot, self.hind),
                (track.toes, self.toe, self.fore),
            )
        ]
        return track.balls[:, None] + np.concatenate(parts, axis=1)


def captured_track(motion: Motion, side: int) -> FootTrack:
    limb = motion.rig.body.legs[side]
    feet, toes = (motion.rotations[:, joint] for joint in (limb.ankle, limb.toe))
    return FootTrack(motion.feet[:, side, 1], feet, toes)


def flat_foot(motion: Motion, side: int, frame: int, size: float) -> FlatFoot:
    """From a frame on which it is flat, or nearly."""
    pose, floor = motion.posed(motion[frame : frame + 1]), motion.floor[side]
    track, (ankle, ball) = captured_track(pose, side), pose.feet[0, side]
    ahead = at_height(direction(from_above(ball - ankle)))
    drop = floor[0] - floor[1]
    length = np.sqrt(max(quat.dot(ball - ankle, ball - ankle) - drop**2, 0))
    level = quat.between(ball - ankle, length * ahead - drop * UP)
    counts = HIND_POINTS, TOE_POINTS
    if motion.rig.body.four_legged:  # a paw stands as it is
        ahead, size = at_height(facing(motion.rig.body, pose.heads[0])), PAW * size
        level, length, counts = quat.IDENTITY, 0.0, (1, 1)
    foot, toe = (quat.multiply(level, turns[0]) for turns in (track.feet, track.toes))
    edges = np.outer([-1, 1], ACROSS * size * quat.cross(UP, ahead)) - floor[1] * UP
    hind, fore = (
        (along[:, None, None] * ahead + edges).reshape(-1, 3)
        for along in (
            np.linspace(-length - HEEL * size, 0, counts[0]),
            np.linspace(0, TOE * size, counts[1] + 1)[1:],
        )
    )
    return FlatFoot(at_height(from_above(ball), floor[1]), foot, toe, ahead, hind, fore)
