"""What may be a limb: two long bones that meet at a hinge, in any units and axes."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.skeleton import rest_heads
from .names import ends_a_limb, is_control
from .survey import Survey, lineage, spread

STRAIGHT = 1.005  # the way through a twist joint is at most this much longer than the direct one
ALIKE = 0.8  # the shorter of a pair of limbs, against the longer
EVEN = 0.4  # the shorter bone of a limb, against the longer: a cartoon's forearm is twice its arm
NAME_BONUS = 2.0  # a limb named as a leg beats an unnamed one up to this many times as long
SHORTEST_FOOT = 0.04  # leg lengths from the ankle to a joint that can be the ball of the foot
CLEARLY_BETTER = 1.001  # more than rounding
MOST_TWISTS = 8  # joints along one bone
MOST_CHAINS = 100  # the best ones; the rest are fingers, hair and cloth
_FRAMES = 60  # enough to see which joints bend


@dataclass(frozen=True)
class Chain:
    """Thigh, knee and ankle; or shoulder, elbow and wrist."""

    top: int
    middle: int
    end: int
    length: float
    hock: int = -1  # of an animal's leg: see `Limb`
    paw: int = -1  # the joint that it stands on, or `end` again

    @property
    def joints(self) -> list[int]:
        return [self.top, self.middle, self.end]


Pair = tuple[Chain, Chain]


def find_chains(survey: Survey) -> dict[Chain, float]:
    """The best two bones in a row that end at each joint, with their merit.

    That is for being long and alike, and for straightening, at rest or in the motion.
    """
    names, parents = survey.skeleton.names, survey.skeleton.parents
    heads = survey.world.heads[spread(len(survey.world), _FRAMES)]
    lengths = quat.length(survey.skeleton.offsets).tolist()
    with_rest = np.concatenate([heads, rest_heads(survey.skeleton)[None]])
    # For each joint, the straight runs of bones that end at it: where each starts, and its length.
    runs: list[list[tuple[int, float]]] = [[] for _ in parents]
    found = []
    for joint in np.flatnonzero(survey.rigid).tolist():
        parent = int(parents[joint])
        # A wrist that the capture never bends looks just like a twist joint.
        through = [] if ends_a_limb(names[parent]) else runs[parent][:MOST_TWISTS]
        for start, before in [(parent, 0.0), *through]:
            way = before + lengths[joint]
            direct = np.sort(quat.length(heads[:, joint] - heads[:, start]))[len(heads) // 10]
            if start == parent or way <= STRAIGHT * direct:
                runs[joint].append((start, way))
        best, most = None, 0.0
        for middle, lower in runs[joint]:
            for top, upper in runs[middle]:
                shorter, longer = sorted((upper, lower))
                merit = shorter * (shorter / longer) ** 0.5 if shorter > EVEN * longer else 0.0
                # Of joints in one place the nearest is tried first, and so is kept.
                if merit > most * CLEARLY_BETTER:
                    best, most = Chain(top, middle, joint, upper + lower), merit
        if best and lengths[joint] > (CLEARLY_BETTER - 1) * best.length:
            span = quat.length(with_rest[:, joint] - with_rest[:, best.top]).max()
            hint = ends_a_limb(names[joint]) - any(is_control(names[j]) for j in best.joints)
            found.append((best, most * min(span / best.length, 1) * NAME_BONUS**hint))
    return dict(sorted(found, key=lambda item: -item[1])[:MOST_CHAINS])


def can_pair(survey: Survey, a: Chain, b: Chain) -> bool:
    first, second = (lineage(survey.skeleton.parents, chain.top) for chain in (a, b))
    side_by_side = first[0] == second[0] and a.top not in second and b.top not in first
    return side_by_side and min(a.length, b.length) > ALIKE * max(a.length, b.length)
