"""Finds the legs and arms, in any units and axes."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.errors import LibraryError
from .chains import NAME_BONUS, SHORTEST_FOOT, Chain, Pair, can_pair, find_chains
from .end_paws import NoPawsError, possible_shins, survey_with_paws
from .four_legs import check_leg_count, find_four_legs
from .names import ends_a_limb, limb_hint, other_sides
from .survey import Survey, children_of, fork, lineage, reaches

SHORTEST_ARM = 0.35  # leg lengths; fingers are far shorter
LONGEST_FOOT = 0.6  # leg lengths, for a cartoon's or an animal's
CLEAR_FACING = 0.01  # leg lengths by which knees and toes must point one way, to overrule names
LEAST_STEADY = 0.5  # shoulders may shrug, and are still the best pair of arms


@dataclass(frozen=True)
class Limbs:
    hips: int
    legs: tuple[Chain, ...]  # as a body's
    toes: tuple[int, ...]  # the ankle again where there is none
    arms: tuple[Chain, ...]  # two, in no order, or none

    @property
    def leg_length(self) -> float:
        return (self.legs[0].length + self.legs[1].length) / 2

    @property
    def four_legged(self) -> bool:
        return len(self.legs) == 4

    def scaled(self, scale: float) -> "Limbs":
        legs, arms = (
            tuple(replace(chain, length=chain.length * scale) for chain in own)
            for own in (self.legs, self.arms)
        )
        return replace(self, legs=legs, arms=arms)


def find_limbs(survey: Survey) -> Limbs:
    names, parents = survey.skeleton.names, survey.skeleton.parents
    chains, merits = _find_pairs(survey)
    hints = {chain: limb_hint(names[joint] for joint in chain.joints) for chain in chains}
    pairs = list(merits)

    if legs := find_four_legs(survey, pairs):
        check_leg_count(survey, legs, pairs)
        return Limbs(fork(parents, legs[0].top, legs[1].top), legs, tuple(c.paw for c in legs), ())

    if len(shins := possible_shins(survey)) > 1:
        pawed = survey_with_paws(survey, shins)
        ends = np.array(
            [leg.end for leg in find_four_legs(pawed, list(_find_pairs(pawed)[1]))], int
        )
        if (ends >= len(names)).any():
            raise NoPawsError(
                survey.skeleton, shins[np.sort(ends[ends >= len(names)]) - len(names)]
            )

    possible = [pair for pair in pairs if hints[pair[0]] >= 0 and hints[pair[1]] >= 0]
    if not possible:
        tops = [names[c.top] for c in chains if hints[c] > 0 and ends_a_limb(names[c.end])]
        found = f'only one leg (at "{tops[0]}")' if len(tops) == 1 else "no pair of legs"
        raise LibraryError(
            f'The skeleton "{names[0]}" has {found}: walking needs two of about one length, '
            "each with a thigh, a knee and an ankle, that hang from the same hips"
        )
    a, b = max(possible, key=lambda pair: merits[pair] * NAME_BONUS ** hints[pair[0]])
    toes = _toe(survey, a), _toe(survey, b)
    if not _is_left(survey, a, b, toes):
        a, b, toes = b, a, toes[::-1]
    check_leg_count(survey, (a, b), pairs)

    def is_arm(chain: Chain) -> bool:
        apart = not {a.top, b.top} & set(lineage(parents, chain.end))
        return apart and hints[chain] <= 0 and chain.length > SHORTEST_ARM * a.length

    arms = [pair for pair in pairs if all(map(is_arm, pair))]
    return Limbs(fork(parents, a.top, b.top), (a, b), toes, arms[0] if arms else ())


def _find_pairs(survey: Survey) -> tuple[dict[Chain, float], dict[Pair, float]]:
    """The chains and their pairs, each with its merit. The best pair is first."""
    names, chains = survey.skeleton.names, find_chains(survey)

    def merit(pair: Pair) -> float:
        a, b = pair
        likeness = min(a.length, b.length) / max(a.length, b.length)
        twin_names = names[b.top] in other_sides(names[a.top])
        # Limbs start a fixed way apart, where the controls of an IK rig go with the feet.
        apart = quat.length(survey.world.heads[:, a.top] - survey.world.heads[:, b.top])
        steadiness = max(1 - float(np.ptp(apart)) / a.length, LEAST_STEADY)
        bonus = NAME_BONUS if twin_names else 1
        return min(chains[a], chains[b]) * likeness * steadiness * bonus

    merits = {pair: merit(pair) for pair in combinations(chains, 2) if can_pair(survey, *pair)}
    return chains, dict(sorted(merits.items(), key=lambda item: -item[1]))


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
