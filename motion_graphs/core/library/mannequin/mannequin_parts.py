"""The mannequin, piece by piece. Sizes are in hip heights."""

import numpy as np

from ...base import quat
from ...base.arrays import Floats
from ...base.skeleton import rest_heads
from ..library_model import Library, Limb
from ..retarget.body_parts import limbs_of
from ..retarget.mapping import find_parts
from .animal_parts import animal_mesh
from .landmarks import Sole, find_soles, find_spine
from .shapes import LathedPiece, Outline, SkinnedMesh, ball, join, turned

_BACK, _UP = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])

_PELVIS = ((0, 0.05, 0.05), (0.3, 0.13, 0.11), (0.7, 0.155, 0.105), (1, 0.115, 0.085))
_WAIST = ((0, 0.06, 0.05), (0.3, 0.112, 0.085), (0.7, 0.112, 0.085), (1, 0.06, 0.05))
_CHEST: Outline = ((0, 0.115, 0.085), (0.3, 0.14, 0.11), (0.7, 0.175, 0.125), (0.92, 0.17, 0.08),
          (1, 0.06, 0.05))  # fmt: skip
_NECK = ((0, 0.05, 0.05), (0.5, 0.04, 0.042), (1, 0.042, 0.045))
_HEAD = ((0, 0.03, 0.035), (0.3, 0.075, 0.088), (0.75, 0.092, 0.11), (1, 0.045, 0.055))
_THIGH = ((0.08, 0.07, 0.072), (0.22, 0.084, 0.088), (0.6, 0.068, 0.072), (0.95, 0.05, 0.052))
_SHIN = ((0.06, 0.045, 0.046), (0.28, 0.06, 0.064), (0.7, 0.038, 0.04), (0.96, 0.031, 0.033))
_UPPER_ARM = ((0.08, 0.04, 0.04), (0.35, 0.049, 0.049), (0.94, 0.035, 0.035))
_FOREARM = ((0.07, 0.032, 0.032), (0.28, 0.042, 0.042), (0.96, 0.025, 0.023))
_HAND = ((0.06, 0.024, 0.017), (0.4, 0.048, 0.021), (0.8, 0.04, 0.014), (1, 0.022, 0.009))
# A foot is the upper part of its shape: the rest is pressed flat into a sole.
_FOOT = ((0, 0.03, 0.05), (0.25, 0.042, 0.08), (0.65, 0.047, 0.052), (0.97, 0.051, 0.033),
         (1, 0.045, 0.03))  # fmt: skip
_TOES = ((0, 0.045, 0.028), (0.1, 0.05, 0.031), (0.7, 0.046, 0.026), (1, 0.025, 0.018))
_HEEL_LENGTH, _TOES_LENGTH, _HAND_LENGTH, _HEAD_LENGTH = 0.07, 0.07, 0.18, 0.235
_SOLE_PRESSED = 0.012  # how far a foot's axis is above its sole
_SHOULDER_SPAN = 0.37  # that the chest's outline is drawn for
_SHOULDER_HEIGHT = 0.5  # over the hip sockets, on a skeleton that has no arms to tell


class _MannequinBuilder:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.heads = rest_heads(library.skeleton)
        self.size = library.body.hip_height
        self.parts: list[LathedPiece] = []

    def fix(self, rings: Floats, joint: int, is_ball: bool = False) -> None:
        weights = np.zeros((len(rings), len(self.heads)))
        weights[:, joint] = 1
        self.parts.append(LathedPiece(rings, weights, is_ball))

    def ball_joint(self, joint: int, radius: float) -> None:
        self.fix(ball(self.heads[joint], radius * self.size), joint, is_ball=True)

    def limb(self, joint: int, end: Floats, outline: Outline, deep: Floats = _BACK) -> None:
        start = self.heads[joint]
        if abs(quat.dot(quat.normalize(end - start), deep)) > 0.9:
            deep = np.roll(deep, 1)
        self.fix(turned(start, end, deep, outline, self.size), joint)

    def arm(self, joints: list[int]) -> None:
        shoulder, elbow, wrist = self.heads[joints]
        fingertips = wrist + quat.normalize(wrist - elbow) * _HAND_LENGTH * self.size
        # At rest a palm faces down in a T-pose, and the thigh when the arm hangs.
        palm = quat.normalize(quat.cross(wrist - shoulder, _BACK) + 1e-9 * _UP)
        self.limb(joints[0], elbow, _UPPER_ARM, palm)
        self.limb(joints[1], wrist, _FOREARM, palm)
        self.limb(joints[2], fingertips, _HAND, palm)
        for joint, radius in zip(joints, (0.05, 0.034, 0.023), strict=True):
            self.ball_joint(joint, radius)

    def leg(self, leg: Limb) -> None:
        self.limb(leg.thigh, self.heads[leg.knee], _THIGH)
        self.limb(leg.knee, self.heads[leg.ankle], _SHIN)
        for joint, radius in (leg.thigh, 0.074), (leg.knee, 0.049), (leg.ankle, 0.032):
            self.ball_joint(joint, radius)
        heel_sole, toe_sole = find_soles(self.library, leg)
        ahead: Floats = leg.ball - heel_sole.up * quat.dot(leg.ball, heel_sole.up)
        reach = float(quat.length(ahead)) / self.size
        self.shoe(leg.ankle, heel_sole, ahead, -_HEEL_LENGTH, reach + 0.01, _FOOT)
        toes = reach if leg.toe == leg.ankle else 0.0
        self.shoe(leg.toe, toe_sole, ahead, toes, toes + _TOES_LENGTH, _TOES)

    def shoe(
        self, joint: int, sole: Sole, ahead: Floats, start: float, end: float, outline: Outline
    ) -> None:
        ahead = quat.normalize(ahead - sole.up * quat.dot(ahead, sole.up)) * self.size
        floor = self.heads[joint] - sole.up * sole.depth
        axis = floor + sole.up * _SOLE_PRESSED * self.size
        rings = turned(axis + start * ahead, axis + end * ahead, sole.up, outline, self.size)
        under = np.minimum(quat.dot(rings - floor, sole.up), 0)
        self.fix(rings - under[..., None] * sole.up, joint)

    def trunk(self, spine: list[int], arms: list[list[int]]) -> None:
        size, line = self.size, self.heads[spine]
        heights = np.maximum.accumulate(line[:, 2]) + 1e-6 * np.arange(len(line))
        sockets = self.heads[[leg.thigh for leg in self.library.body.legs]].mean(axis=0)
        shoulders = sockets + _UP * _SHOULDER_HEIGHT * size
        chest = _CHEST
        if len(arms) == 2:
            left, right = self.heads[[arm[0] for arm in arms]]
            shoulders, broad = (left + right) / 2, (left - right)[0] / size / _SHOULDER_SPAN
            chest = tuple((at, wide * (1 + at * (broad - 1)), deep) for at, wide, deep in _CHEST)

        def level(share: float, more: float = 0.0) -> Floats:
            return sockets + share * (shoulders - sockets) + more * size * _UP

        def carrier(place: Floats) -> int:
            return spine[max(0, int(np.searchsorted(heights, place[2])) - 1)]

        def flexible(start: Floats, end: Floats, outline: Outline, is_ball: bool = False) -> None:
            """Each ring goes with the bones at its height, and none goes with the neck's."""
            rings = turned(start, end, _BACK, outline, size)
            middles = (heights + np.r_[heights[1:], heights[-1] + 0.1 * size]) / 2
            last = spine.index(carrier(level(0.9))) + 1
            weights = np.zeros((len(rings), len(self.heads)))
            for joint, own in zip(spine[:last], np.eye(last), strict=True):
                weights[:, joint] = np.interp(rings[:, :, 2].mean(axis=1), middles[:last], own)
            self.parts.append(LathedPiece(rings, weights, is_ball))

        self.fix(turned(level(0, -0.075), level(0.27), _BACK, _PELVIS, size), spine[0])
        flexible(level(0.14), level(0.5), _WAIST, is_ball=True)
        flexible(level(0.37), level(1, 0.06), chest)
        chin = level(1, 0.115) - 0.02 * size * _BACK
        crown = chin + size * (_HEAD_LENGTH * _UP + 0.015 * _BACK)
        skull = carrier((chin + crown) / 2)
        nape = chin + size * (0.06 * _UP + 0.015 * _BACK)
        neck = turned(level(1, 0.02), nape, _BACK, _NECK, size)
        weights = np.zeros((len(neck), len(self.heads)))
        rising = np.linspace(0, 1, len(neck))
        weights[:, carrier(level(0.9))] += 1 - rising
        weights[:, skull] += rising
        self.parts.append(LathedPiece(neck, weights, is_ball=True))
        self.fix(turned(chin, crown, _BACK, _HEAD, size), skull)


def mannequin_mesh(library: Library) -> SkinnedMesh:
    parts = find_parts(library.skeleton, library.body)
    if library.body.four_legged:
        return animal_mesh(library, parts)
    builder, spine, limbs = _MannequinBuilder(library), find_spine(library), limbs_of(parts)
    arms = [joints for part, joints in limbs.items() if part.endswith("upper_arm")]
    builder.trunk(spine, arms)
    for arm in arms:
        builder.arm(arm)
    for leg in library.body.legs:
        builder.leg(leg)
    return join(builder.parts)
