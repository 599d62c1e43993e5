"""Finds the legs and arms, in any units and axes: pairs of two long bones that meet at a hinge."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.errors import LibraryError
from ..base.skeleton import rest_heads
from .names import ends_a_limb, is_control, limb_hint, other_sides
from .survey import Survey, children_of, lineage, reaches, spread

STRAIGHT = 1.005  # the way through a twist joint is at most this much longer than the direct one
ALIKE = 0.8  # the shorter of a pair of limbs, against the longer
EVEN = 0.4  # the shorter bone of a limb, against the longer: a cartoon's forearm is twice its arm
NAME_BONUS = 2.0  # a limb named as a leg beats an unnamed one up to this many times as long
SHORTEST_ARM = 0.35  # leg lengths; fingers are far shorter
SHORTEST_FOOT = 0.04  # leg lengths from the ankle to a joint that can be the ball of the foot
LONGEST_FOOT = 0.6  # leg lengths, for a cartoon's or an animal's
CLEAR_FACING = 0.01  # leg lengths by which knees and toes must point one way, to overrule names
CLEARLY_BETTER = 1.001  # more than rounding
LEAST_STEADY = 0.5  # shoulders may shrug, and are still the best pair of arms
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

    @property
    def joints(self) -> list[int]:
        return [self.top, self.middle, self.end]


@dataclass(frozen=True)
class Limbs:
    hips: int
    legs: tuple[Chain, Chain]  # left, right
    toes: tuple[int, int]  # the ankle again where there is none
    arms: tuple[Chain, ...]  # two, in no order, or none

    @property
    def leg_length(self) -> float:
        return (self.legs[0].length + self.legs[1].length) / 2

    def scaled(self, scale: float) -> "Limbs":
        left, right, *arms = (replace(c, length=c.length * scale) for c in self.legs + self.arms)
        return replace(self, legs=(left, right), arms=tuple(arms))


def find_limbs(survey: Survey) -> Limbs:
    names, parents = survey.skeleton.names, survey.skeleton.parents
    chains = _chains(survey)
    hints = {chain: limb_hint(names[joint] for joint in chain.joints) for chain in chains}
    pairs = [pair for pair in combinations(chains, 2) if _can_pair(survey, *pair)]

    def merit(pair: tuple[Chain, Chain]) -> float:
        a, b = pair
        likeness = min(a.length, b.length) / max(a.length, b.length)
        twin_names = names[b.top] in other_sides(names[a.top])
        # Limbs start a fixed way apart, where the controls of an IK rig go with the feet.
        apart = quat.length(survey.world.heads[:, a.top] - survey.world.heads[:, b.top])
        steadiness = max(1 - float(np.ptp(apart)) / a.length, LEAST_STEADY)
        bonus = NAME_BONUS if twin_names else 1
        return min(chains[a], chains[b]) * likeness * steadiness * bonus

    possible = [pair for pair in pairs if hints[pair[0]] >= 0 and hints[pair[1]] >= 0]
    if not possible:
        legs = [names[c.top] for c in chains if hints[c] > 0 and ends_a_limb(names[c.end])]
        found = f'only one leg (at "{legs[0]}")' if len(legs) == 1 else "no pair of legs"
        raise LibraryError(
            f'The skeleton "{names[0]}" has {found}: walking needs two of about one length, '
            "each with a thigh, a knee and an ankle, that hang from the same hips"
        )
    a, b = max(possible, key=lambda pair: merit(pair) * NAME_BONUS ** hints[pair[0]])
    toes = _toe(survey, a), _toe(survey, b)
    if not _is_left(survey, a, b, toes):
        a, b, toes = b, a, toes[::-1]
    above = lineage(parents, b.top)
    hips = [joint for joint in lineage(parents, a.top) if joint in above][-1]

    def is_arm(chain: Chain) -> bool:
        apart = not {a.top, b.top} & set(lineage(parents, chain.end))
        return apart and hints[chain] <= 0 and chain.length > SHORTEST_ARM * a.length

    arms = [pair for pair in pairs if all(map(is_arm, pair))]
    return Limbs(hips, (a, b), toes, max(arms, key=merit) if arms else ())


def _chains(survey: Survey) -> dict[Chain, float]:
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


def _can_pair(survey: Survey, a: Chain, b: Chain) -> bool:
    first, second = (lineage(survey.skeleton.parents, chain.top) for chain in (a, b))
    side_by_side = first[0] == second[0] and a.top not in second and b.top not in first
    return side_by_side and min(a.length, b.length) > ALIKE * max(a.length, b.length)


def _toe(survey: Survey, leg: Chain) -> int:
    children, reach = children_of(survey.skeleton.parents), reaches(survey.skeleton)
    heads, joint = survey.world.heads, leg.end
    while children[joint]:
        joint = max(children[joint], key=lambda child: reach[child])
        distance = np.median(quat.length(heads[:, joint] - heads[:, leg.end])) / leg.length
        if distance > SHORTEST_FOOT:
            return joint if distance < LONGEST_FOOT else leg.end
    return leg.end


def foot_vectors(survey: Survey, ankle: int, toe: int) -> Floats:
    """(frames, 3) from the ankle to the toe joint, or else to the ankle's own tip."""
    if toe != ankle:
        return survey.world.heads[:, toe] - survey.world.heads[:, ankle]
    return quat.rotate(survey.world.rotations[:, ankle], survey.skeleton.tips[ankle])


def _is_left(survey: Survey, a: Chain, b: Chain, toes: tuple[int, int]) -> bool:
    """Knees and toes point forward, which tells left from right. Where they don't, names do."""
    heads, names = survey.world.heads, survey.skeleton.names
    across = quat.normalize(heads[:, a.top] - heads[:, b.top])
    ahead = aside = 0.0
    for leg, toe in zip((a, b), toes, strict=True):
        top, middle, end = (heads[:, joint] for joint in leg.joints)
        forward = quat.normalize(quat.cross(across, top - end))
        pointing = (middle - (top + end) / 2 + foot_vectors(survey, leg.end, toe)) / leg.length
        ahead += float(quat.dot(pointing, forward).mean())
        aside += float(quat.dot(pointing, across).mean())
    if abs(ahead) > max(CLEAR_FACING, abs(aside)):
        return ahead > 0
    return other_sides(names[a.top]).get(names[b.top], ahead >= 0)
