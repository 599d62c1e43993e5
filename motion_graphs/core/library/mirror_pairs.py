"""Finds each joint's twin: the same joint on the other side of the body."""

import math
from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints
from ..base.skeleton import Skeleton
from .chains import ALIKE
from .limbs import Limbs
from .names import other_sides
from .survey import children_of, lineage, reaches

LANDMARK_WAY = 0.4  # leg lengths along a branch: past the collar, yet before the elbow's swing
OFF_CENTRE = 0.01  # leg lengths that a branch must be to one side, to have a twin
KNOWN, NAMED = -2.0, -1.0  # costs below any that shape alone gives


def find_twins(skeleton: Skeleton, limbs: Limbs, usual: Floats, usual_tips: Floats) -> Ints:
    """usual, usual_tips: (joints, 3) heads and tails in the mean pose, with the centre at X = 0."""
    names, parents = skeleton.names, skeleton.parents
    children, reach = children_of(parents), reaches(skeleton) / limbs.leg_length
    lengths = quat.length(skeleton.offsets) / limbs.leg_length
    known = set()
    chains = limbs.legs + limbs.arms
    for left, right in zip(chains[::2], chains[1::2], strict=True):
        ways = lineage(parents, left.end), lineage(parents, right.end)
        known |= {frozenset(pair) for pair in zip(*ways, strict=False) if pair[0] != pair[1]}

    def landmark(joint: int) -> Floats:
        way = lengths[joint]
        while way < LANDMARK_WAY and children[joint]:
            joint = max(children[joint], key=lambda child: reach[child])
            way += lengths[joint]
        return (usual_tips if way < LANDMARK_WAY else usual)[joint] / limbs.leg_length

    landmarks = [landmark(joint).tolist() for joint in range(len(parents))]
    sibling_order = {child: place for own in children for place, child in enumerate(own)}

    def across_centre(a: int, b: int) -> float:
        (x, y, z), there = landmarks[a], landmarks[b]
        miss, aside = math.dist((-x, y, z), there), min(abs(x), abs(there[0]))
        mirrored = aside > OFF_CENTRE and miss < aside
        alike = mirrored and min(reach[a], reach[b]) > ALIKE * max(reach[a], reach[b])
        return miss if alike else math.inf

    def along_twins(a: int, b: int) -> float:
        tie_break = 1e-4 * abs(sibling_order[a] - sibling_order[b])
        return float(abs(reach[a] - reach[b]) + abs(lengths[a] - lengths[b]) + tie_break)

    others = [other_sides(name) for name in names]
    twins = np.arange(len(parents))

    def pair_off(pairs: list[tuple[int, int]], by_shape: Callable[[int, int], float]) -> None:
        def cost(a: int, b: int) -> float:
            if frozenset((a, b)) in known:
                return KNOWN
            return NAMED if names[b] in others[a] else by_shape(a, b)

        for price, a, b in sorted((cost(a, b), a, b) for a, b in pairs):
            if price < np.inf and twins[a] == a and twins[b] == b:
                twins[a], twins[b] = b, a

    pair_off(list(combinations(children[-1], 2)), across_centre)
    for joint in range(len(parents)):
        if twins[joint] == joint:
            pair_off(list(combinations(children[joint], 2)), across_centre)
        elif twins[joint] > joint:
            pair_off(list(product(children[joint], children[twins[joint]])), along_twins)
    return twins
