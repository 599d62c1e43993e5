"""Limbs whose left and right are the wrong way round, as in a rig named as its viewer sees it."""

from ...base import quat
from ...base.arrays import Floats
from ...base.skeleton import Skeleton, rest_heads
from .body_parts import ARM, LEG, SIDES, Parts, naming

LIMBS = {"legs": (*LEG, "toe"), "arms": ("shoulder", *ARM)}
TOES_BEHIND = 0.04  # leg lengths: a foot on tiptoe tells nothing
OPPOSED = -0.7  # the cosine between the line of the shoulders and that of the hips


def swapped_limbs(skeleton: Skeleton, parts: Parts, trust_legs: bool = False) -> list[str]:
    """Which of LIMBS are swapped: toes should point ahead, and arms be on their legs' sides."""
    heads = rest_heads(skeleton)

    def both(part: str) -> list[int]:
        return [parts[name] for side in SIDES if (name := f"{side}_{part}") in parts]

    def leftward(pair: list[int]) -> Floats:
        return quat.normalize(heads[pair[0]] - heads[pair[1]])

    thighs, feet, toes, arms = map(both, ("thigh", "foot", "toe", "upper_arm"))
    if len(thighs + feet) < 4:
        return []
    left, swapped = leftward(thighs), []
    # A bone that is not named as a toe may be a heel's pivot.
    if not trust_legs and sum(bool(naming(skeleton.names[toe], "toe")) for toe in toes) == 2:
        up = (heads[thighs] - heads[feet]).mean(axis=0)
        ahead = (heads[toes] - heads[feet]) @ quat.cross(left, up)
        if ahead.max() < -TOES_BEHIND * (up @ up):
            left, swapped = -left, ["legs"]
    if len(arms) == 2 and leftward(arms) @ left < OPPOSED:
        swapped.append("arms")
    return swapped


def unswapped(skeleton: Skeleton, parts: Parts, trust_legs: bool) -> Parts:
    others = {
        f"{side}_{part}": f"{other}_{part}"
        for limbs in swapped_limbs(skeleton, parts, trust_legs)
        for part in LIMBS[limbs]
        for side, other in zip(SIDES, SIDES[::-1], strict=True)
    }
    return {others.get(part, part): joint for part, joint in parts.items()}
