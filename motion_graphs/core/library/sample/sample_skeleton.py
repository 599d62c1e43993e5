"""The sample's skeleton: an adult of 1.76 m in a T-pose, facing -Y, with its left at +X."""

import numpy as np

from ...base.skeleton import Skeleton

# In metres.
THIGH, SHIN, TOE_LENGTH = 0.43, 0.42, 0.065
ANKLE_HEIGHT = 0.08
HIP_HEIGHT = ANKLE_HEIGHT + SHIN + THIGH
HIP_SOCKET = np.array([0.09, 0.0, -0.05])  # the left one, from the hips
BALL = np.array([0.0, -0.135, -0.06])  # from the ankle
HEEL = np.array([0.0, 0.055, -ANKLE_HEIGHT])  # where it meets the floor, from the ankle

SIDES = {"L": 1, "R": -1}  # the sign of X

# A bone: its name, its parent's, its head from its parent's head, and its tail from its own head.
_TRUNK = (
    ("hips", "", (0, 0, HIP_HEIGHT - HIP_SOCKET[2]), (0, 0, 0.09)),
    ("spine", "hips", (0, 0, 0.09), (0, 0, 0.14)),
    ("chest", "spine", (0, 0, 0.14), (0, 0, 0.27)),
    ("neck", "chest", (0, 0, 0.27), (0, -0.01, 0.09)),
    ("head", "neck", (0, -0.01, 0.09), (0, 0, 0.19)),
)
_LEFT = (
    ("shoulder", "chest", (0.03, 0, 0.21), (0.15, 0, 0)),
    ("upper_arm", "shoulder", (0.15, 0, 0), (0.29, 0, 0)),
    ("forearm", "upper_arm", (0.29, 0, 0), (0.25, 0, 0)),
    ("hand", "forearm", (0.25, 0, 0), (0.17, 0, 0)),
    ("thigh", "hips", tuple(HIP_SOCKET), (0, 0, -THIGH)),
    ("shin", "thigh", (0, 0, -THIGH), (0, 0, -SHIN)),
    ("foot", "shin", (0, 0, -SHIN), tuple(BALL)),
    ("toe", "foot", tuple(BALL), (0, -TOE_LENGTH, 0)),
)


def _skeleton() -> Skeleton:
    names: list[str] = []
    parents, offsets, tips = [], [], []
    for bones, suffix, sign in (_TRUNK, "", 1), (_LEFT, ".L", 1), (_LEFT, ".R", -1):
        for name, parent, offset, tip in bones:
            above = [names.index(n) for n in (parent + suffix, parent) if n in names]
            names.append(name + suffix)
            parents.append(above[0] if above else -1)
            offsets.append(np.multiply(offset, (sign, 1, 1)))
            tips.append(np.multiply(tip, (sign, 1, 1)))
    return Skeleton(tuple(names), np.array(parents), np.array(offsets), np.array(tips))


SKELETON = _skeleton()
