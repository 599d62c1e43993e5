"""Leg IK that keeps the capture's knee: it bends about its own hinge, and never snaps straight."""

import numpy as np

from .. import quat
from ..arrays import Floats, Quats
from ..library.model import Library, Limb
from ..skeleton import WorldPoses, subtree

# A leg's slack is how much shorter it is than when straight. The knee's sideways speed grows
# without bound as slack runs out, so only so much of the capture's own may be used up.
KEPT_SLACK = 0.35
SNUG = 0.004  # of the leg's length: less slack than this is kept whole


def reach_limit(world: WorldPoses, leg: Limb) -> tuple[Floats, Floats]:
    """How long the leg may comfortably be on each frame, and how long it is when straight."""
    hip, knee, ankle = (world.heads[:, joint] for joint in (leg.thigh, leg.knee, leg.ankle))
    straight = quat.length(knee - hip) + quat.length(ankle - knee)
    slack = straight - quat.length(ankle - hip)
    return straight - np.minimum(slack, np.maximum(KEPT_SLACK * slack, SNUG * straight)), straight


def reach(library: Library, world: WorldPoses, leg: Limb, goal: Floats, foot_turn: Quats) -> None:
    """Put the ankle at goal, or softly short of it, with the foot turned as given. In place."""
    parents, heads, rotations = library.skeleton.parents, world.heads, world.rotations
    hip, knee, ankle = (heads[:, joint].copy() for joint in (leg.thigh, leg.knee, leg.ankle))
    limit, straight = reach_limit(world, leg)
    wanted, give = quat.length(goal - hip), (straight - limit) / 2 + 1e-9
    length = np.minimum(wanted, limit) + give * np.tanh(np.maximum(wanted - limit, 0) / give)

    thigh, shin = knee - hip, ankle - knee
    hinge = quat.rotate(rotations[:, parents[leg.knee]], leg.hinge)
    # About the hinge, only the parts of the bones square to it close or open the leg.
    along = quat.dot(thigh, hinge) * quat.dot(shin, hinge)
    cosine, sine = quat.dot(thigh, shin) - along, quat.dot(quat.cross(thigh, shin), hinge)
    needed = (length**2 - quat.dot(thigh, thigh) - quat.dot(shin, shin)) / 2 - along
    angle = np.arccos(np.clip(needed / np.hypot(cosine, sine), -1, 1))
    bend = quat.from_rotation_vector(hinge * (angle - np.arctan2(sine, cosine))[:, None])
    bent = thigh + quat.rotate(bend, shin)
    swing = quat.between(bent, goal - hip)

    foot, lower = subtree(parents, leg.ankle), subtree(parents, leg.knee)
    for joints, turn, pivot, moved in (
        (subtree(parents, leg.thigh) & ~lower, swing, hip, hip),
        (lower & ~foot, quat.multiply(swing, bend), knee, hip + quat.rotate(swing, thigh)),
        (foot, foot_turn, ankle, hip + quat.rotate(swing, bent)),
    ):
        around = quat.rotate(turn[:, None], heads[:, joints] - pivot[:, None])
        heads[:, joints] = moved[:, None] + around
        rotations[:, joints] = quat.multiply(turn[:, None], rotations[:, joints])
