"""How each foot stands on the floor, and which way each knee bends. Z is up."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Quats
from .chains import SHORTEST_FOOT, Chain
from .library_model import Limb
from .limbs import foot_vectors
from .survey import Survey, frame_of, socket_of, usual_rotation

UP = np.array([0.0, 0.0, 1.0])
STANDING_SHIN = 0.85  # the upward share of a shin's direction, over a foot that may be flat
LOWEST_SHARE = 30  # percent of a clip's frames: a walking foot is flat for about that long
# Leg lengths ahead of the ankle and below it, for a skeleton that does not say.
USUAL_BALL = (0.15, 0.06)
BALL_ALONG_FOOT = 0.75  # of the way from the ankle to the tip of the toes
BENT_BACK = -0.7  # the cosine between the hip line and the hinge of a knee locked past straight
PAW_OVER_FLOOR = 0.45  # leg lengths: an ankle that is lower is standing on a floor at 0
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


def find_paw(survey: Survey, leg: Chain, twin: Chain, left: Floats, standing: Flags) -> FootShape:
    """Measures one leg of an animal, on the frames where it stands."""
    world, left = survey.world[np.flatnonzero(standing)], left[standing]
    top, middle, ankle = (world.heads[:, joint] for joint in leg.joints)
    low = ankle[:, 2] <= np.percentile(ankle[:, 2], 2 * LOWEST_SHARE)
    turns = quat.multiply(quat.inverse(frame_of(left, UP)), world.rotations[:, leg.end])
    flat = usual_rotation(turns[low, None])[0]
    ball = np.median(survey.seen_from(leg.end, foot_vectors(survey, leg.end, leg.paw)), axis=0)
    height, drop = np.median(ankle[low, 2]), -quat.rotate(flat, ball)[2]
    # An importer may point a last bone anywhere.
    if (
        leg.paw == leg.end
        and 0 < height < PAW_OVER_FLOOR * leg.length
        and not 0.5 < drop / height < 1.3
    ):
        ball = quat.rotate(quat.inverse(flat), -UP * height)

    # A stifle and an elbow fold opposite ways, in the plane of the body.
    lower = world.heads[:, leg.hock] if leg.hock >= 0 else ankle
    folds = quat.cross(quat.normalize(middle - top), quat.normalize(lower - middle))
    folds = folds + STRAIGHT_KNEE * left
    folds = folds + left * np.sign(quat.dot(folds, left).mean())
    above = world.rotations[:, survey.skeleton.parents[leg.middle]]
    hinge = quat.normalize(quat.rotate(quat.inverse(above), folds).mean(axis=0))
    socket = socket_of(survey.skeleton.parents, leg.top, twin.top)
    limb = Limb(leg.top, leg.middle, leg.end, leg.paw, ball, hinge, hock=leg.hock, socket=socket)
    return FootShape(limb, flat)


def _lowest(survey: Survey, among: Flags, heights: Floats) -> Flags:
    """The lowest of these frames, found clip by clip, as each may have its own floor."""
    lowest = np.zeros_like(among)
    for clip in np.unique(survey.clips[among]):
        own = among & (survey.clips == clip)
        lowest |= own & (heights <= np.percentile(heights[own], LOWEST_SHARE))
    return lowest
