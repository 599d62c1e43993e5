"""How each foot stands on the floor, and which way each knee bends. Z is up."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Quats
from .library_model import Limb
from .limbs import SHORTEST_FOOT, Chain, foot_vectors
from .survey import Survey, frame_of

UP = np.array([0.0, 0.0, 1.0])
STANDING_SHIN = 0.85  # the upward share of a shin's direction, over a foot that may be flat
LOWEST_SHARE = 30  # percent of a clip's frames: a walking foot is flat for about that long
# Leg lengths ahead of the ankle and below it, for a skeleton that does not say.
USUAL_BALL = (0.15, 0.06)
BALL_ALONG_FOOT = 0.75  # of the way from the ankle to the tip of the toes
BENT_BACK = -0.7  # the cosine between the hip line and the hinge of a knee locked past straight
STRAIGHT_KNEE = 0.01  # the squared sine of a bend too slight to show its direction


@dataclass(frozen=True, eq=False)
class FootShape:
    limb: Limb
    flat: Quats  # the ankle's world rotation with its sole on the floor and its toes toward -Y


def find_foot(survey: Survey, leg: Chain, toe: int, left: Floats) -> FootShape:
    """Measures one leg's foot and knee. `left` (frames, 3) runs from right thigh to left."""
    heads = survey.world.heads
    thigh = quat.normalize(heads[:, leg.middle] - heads[:, leg.top])
    shin = quat.normalize(heads[:, leg.end] - heads[:, leg.middle])
    along = foot_vectors(survey, leg.end, toe)

    standing = -shin[:, 2] > STANDING_SHIN
    if standing.any():
        flat = _lowest(survey, standing, 2 * heads[:, leg.end, 2] + along[:, 2])
        up = np.median(survey.seen_from(leg.end, UP)[flat], axis=0)
    else:
        up = survey.seen_from(leg.end, -shin).mean(axis=0)
    up = quat.normalize(up)

    ball = np.median(survey.seen_from(leg.end, along), axis=0)
    ahead = ball - up * (ball @ up)
    if quat.length(ahead) < SHORTEST_FOOT * leg.length:
        ahead = quat.normalize(quat.cross(survey.seen_from(leg.end, left).mean(axis=0), up))
        ball = (ahead * USUAL_BALL[0] - up * USUAL_BALL[1]) * leg.length
        toe = leg.end
    elif toe == leg.end:
        ball = ball - ahead * (1 - BALL_ALONG_FOOT)

    bends = quat.cross(thigh, shin)
    overstretched = quat.dot(quat.normalize(bends), left) < BENT_BACK
    bends = bends * np.where(overstretched, 0, quat.length(bends))[:, None] + STRAIGHT_KNEE * left
    above_knee = survey.skeleton.parents[leg.middle]
    hinge = survey.seen_from(above_knee, bends - thigh * quat.dot(bends, thigh)[:, None])
    limb = Limb(leg.top, leg.middle, leg.end, toe, ball, quat.normalize(hinge.mean(axis=0)))
    return FootShape(limb, quat.inverse(frame_of(quat.cross(up, ahead), up)))


def _lowest(survey: Survey, among: Flags, heights: Floats) -> Flags:
    """The lowest of these frames, found clip by clip, as each may have its own floor."""
    lowest = np.zeros_like(among)
    for clip in np.unique(survey.clips[among]):
        own = among & (survey.clips == clip)
        lowest |= own & (heights <= np.percentile(heights[own], LOWEST_SHARE))
    return lowest
