"""The sample's sit: from a stand, down onto a chair with the hands on the thighs, and up again."""

from itertools import pairwise

import numpy as np

from ...base import quat
from ...base.arrays import Floats, Quats
from ...base.signals import ease, smooth
from ...base.skeleton import Poses, WorldPoses, to_local, to_world
from .sample_clips import STAND
from .sample_legs import SampleFoot, solve_leg
from .sample_poses import FPS, perform
from .sample_skeleton import HIP_SOCKET, SIDES, SKELETON

_STEPS = 18  # of standing, which last as long as the sit
_SEATED = np.array([0.0, 0.38, 0.6])  # metres, of the hips: the chair is 0.45 m high
# Keys: seconds, and a value. The weight stays over the feet until the seat takes it.
_BACK = (1.1, 2.2, 7.9, 8.9), (0, 1, 1, 0)  # of the way to the seat
_DOWN = (1.2, 2.3, 8.05, 9.05), (0, 1, 1, 0)
_LEAN = (1.0, 1.95, 2.9, 7.3, 8.15, 9.2), (0, 40, 3, 5, 44, 0)  # degrees, of the chest
_HANDS = (1.1, 2.0, 8.4, 9.4), (0, 1, 1, 0)  # of the way to the thighs
_GLANCE = (3.4, 4.2, 5.0, 6.0, 6.4, 7.1), (0, 16, 14, -10, -9, 0)  # degrees
# Each part's share of the lean, and the degrees that it slumps by on the seat.
_BENDS = {
    "hips": (0.75, -9),
    "spine": (0.9, 0),
    "chest": (1.0, 3),
    "neck": (0.8, 5),
    "head": (0.45, 1),
}
_ON_THE_THIGH, _OVER_IT = 0.6, np.array([0.025, -0.1, 0.0])  # a share of it; metres, left side
_ELBOWS = np.array([0.8, 0.8, -0.4])  # the way that the left one points
_ARM = ("upper_arm", "forearm", "hand")
_ROUNDING = 2.0  # frames: eased keys alone would start with a jerk


def sitting() -> Poses:
    stand = perform([STAND] * _STEPS)
    standing, joint = to_world(SKELETON.parents, stand), SKELETON.names.index
    seconds = np.arange(len(stand)) / FPS
    back, down, lean, hands, glance = (
        _keyed(times, values, seconds) for times, values in (_BACK, _DOWN, _LEAN, _HANDS, _GLANCE)
    )
    rotations, hips = standing.rotations.copy(), standing.heads[:, 0]
    hips = hips + (_SEATED - hips) * np.c_[back, back, down]
    for name, (share, slump) in _BENDS.items():
        bend = quat.about_axis(0, np.radians(share * lean + slump * down))
        turn = quat.about_axis(2, np.radians(glance) * {"neck": 0.5, "head": 1}.get(name, 0))
        rotations[:, joint(name)] = quat.multiply(
            quat.multiply(turn, bend), rotations[:, joint(name)]
        )
    for side, sign in SIDES.items():
        socket = hips + quat.rotate(rotations[:, 0], HIP_SOCKET * (sign, 1, 1))
        ankle, none = standing.heads[:, joint(f"foot.{side}")], np.zeros(len(stand))
        yaw = quat.to_rotation_vector(rotations[:, joint(f"foot.{side}")])[:, 2]
        for name, own in solve_leg(socket, none, SampleFoot(ankle, yaw, none, none, none)).items():
            rotations[:, joint(f"{name}.{side}")] = own

    local = to_local(SKELETON.parents, WorldPoses(rotations, standing.heads)).rotations
    arms = [joint(f"{name}.{side}") for name in ("shoulder", *_ARM) for side in SIDES]
    local[:, arms], offsets = stand.rotations[:, arms], stand.offsets.copy()
    offsets[:, 0] = hips
    resting = _resting_arm(to_world(SKELETON.parents, Poses(local, offsets)))
    for side, sign in SIDES.items():
        for name, own in zip(_ARM, resting, strict=True):
            at = joint(f"{name}.{side}")
            local[:, at] = quat.mix(local[:, at], own * (1, 1, sign, sign), hands)
    return Poses(quat.unflip(local), offsets)


def _keyed(times: tuple[float, ...], values: tuple[float, ...], seconds: Floats) -> Floats:
    shares = (seconds[:, None] - np.array(times[:-1])) / np.diff(times)
    return smooth(values[0] + ease(shares) @ np.diff(values), _ROUNDING)


def _resting_arm(world: WorldPoses) -> list[Quats]:
    """The left arm's local rotations, with its palm on the thigh."""
    joint = SKELETON.names.index
    top, hip, knee = (world.heads[:, joint(f"{name}.L")] for name in ("upper_arm", "thigh", "shin"))
    thigh = world.rotations[:, joint("thigh.L")]
    over = quat.rotate(thigh, _OVER_IT)
    reach = hip + _ON_THE_THIGH * (knee - hip) + over - top
    upper, lower = (SKELETON.tips[joint(f"{name}.L"), 0] for name in _ARM[:2])
    # It comes softly to its full reach, or the elbow would snap.
    span = (quat.length(reach) ** -12 + (0.97 * (upper + lower)) ** -12) ** (-1 / 12)
    along = quat.normalize(reach)
    hinge = quat.normalize(quat.cross(along, _ELBOWS))
    to_elbow = (upper**2 - lower**2 + span**2) / (2 * span)
    elbow = along * to_elbow[:, None]
    elbow += quat.cross(hinge, along) * np.sqrt(upper**2 - to_elbow**2)[:, None]

    def aimed(bone: Floats, up: Floats) -> Quats:
        bone = quat.normalize(bone)
        side = quat.normalize(quat.cross(up, bone))
        return quat.from_matrix(np.stack([bone, side, quat.cross(bone, side)], axis=-1))

    chain = [
        world.rotations[:, joint("shoulder.L")],
        aimed(elbow, hinge),
        aimed(along * span[:, None] - elbow, hinge),
        aimed(knee - hip - over / 2, over),
    ]
    return [quat.multiply(quat.inverse(above), own) for above, own in pairwise(chain)]
