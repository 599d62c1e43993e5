"""The joints that cues move, and which way the head and the hands face."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.skeleton import WorldPoses, rest_heads, subtree
from ..library.library_model import Limb
from ..library.retarget.body_parts import ARM, SIDES, limbs_of
from ..library.retarget.figure import FORWARD, Figure, trunk_of
from ..library.retarget.mapping import find_fingers
from ..library.survey import frame_of, lineage

HALF_A_HAND = 0.05  # hip heights from the wrist to the palm, where there are no knuckles to go by


@dataclass(frozen=True, eq=False)
class Arm:
    limb: Limb  # as a leg's: the shoulder, the elbow and the wrist, with the palm for the ball
    collar: int | None
    frame: Quats  # of the hand at rest: X toward the thumb, and Z along the fingers
    length: float  # from the shoulder to the palm
    fingers: dict[str, list[int]]
    outward: int  # 1 for the left, and -1 for the right

    def palm(self, poses: WorldPoses) -> Floats:
        wrist = self.limb.ankle
        return poses.heads[:, wrist] + quat.rotate(poses.rotations[:, wrist], self.limb.ball)


@dataclass(frozen=True, eq=False)
class Actor:
    figure: Figure
    trunk: int
    spine: list[int]  # upward. They carry the arms, and not the legs
    neck: list[int]  # from above those up to the head, or none
    arms: tuple[Arm | None, ...]

    def gaze(self, poses: WorldPoses) -> Floats:
        """(frames, 3) the way that the face points."""
        return quat.rotate(self.turned(poses, self.neck[-1]), FORWARD)

    def turned(self, poses: WorldPoses, joint: int) -> Quats:
        """From how the joint is held at ease, facing -Y."""
        return quat.multiply(poses.rotations[:, joint], quat.inverse(self.figure.ease[joint]))

    @property
    def chest(self) -> int:
        if self.neck and self.figure.library.body.four_legged:
            return int(self.figure.skeleton.parents[self.neck[0]])
        return (self.spine or [self.trunk])[-1]


@lru_cache(maxsize=4)
def actor_of(figure: Figure) -> Actor:
    parents, parts = figure.skeleton.parents, figure.parts
    arms = tuple(_arm(figure, side) for side in SIDES)
    way = lineage(parents, parts.get("head", parts.get("chest", parts["hips"])))
    below = set(lineage(parents, parts["hips"]))
    shoulders = {joint for arm in arms if arm for joint in lineage(parents, arm.limb.thigh)}
    shoulders |= set(lineage(parents, parts.get("chest", parts["hips"])))
    spine = [joint for joint in way if joint in shoulders - below]
    neck = [joint for joint in way if joint not in shoulders | below]
    if figure.library.body.four_legged:  # its back stands on its fore legs, so only its neck acts
        spine, arms = [], (None, None)
    return Actor(figure, trunk_of(figure.skeleton, parts), spine, neck, arms)


def _arm(figure: Figure, side: str) -> Arm | None:
    part, skeleton = f"{side}_{ARM[0]}", figure.skeleton
    if part not in limbs_of(figure.parts):
        return None
    shoulder, elbow, wrist = joints = limbs_of(figure.parts)[part]
    heads, fingers = rest_heads(skeleton), find_fingers(skeleton, wrist)
    knuckles = heads[[chain[0] for name, chain in fingers.items() if name != "thumb"]]
    thumbward = quat.rotate(quat.inverse(figure.ease[wrist]), FORWARD)
    palm = quat.normalize(figure.wrists[side]) * HALF_A_HAND * figure.library.body.hip_height
    if len(knuckles) > 1:
        middle = heads[fingers["middle"][0]] if "middle" in fingers else knuckles.mean(axis=0)
        thumbward, palm = knuckles[0] - knuckles[-1], (middle - heads[wrist]) / 2
    collar = figure.parts.get(f"{side}_shoulder")
    carries = collar is not None and subtree(skeleton.parents, collar)[shoulder]
    return Arm(
        Limb(shoulder, elbow, wrist, wrist, palm, figure.hinges[part]),
        collar if carries else None,
        frame_of(thumbward, palm),
        float(quat.length(np.diff(heads[joints], axis=0)).sum() + quat.length(palm)),
        fingers,
        1 if side == SIDES[0] else -1,
    )
