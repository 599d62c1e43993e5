"""Hangs each part of a body from the part above it, whatever the rig's own hierarchy.

A rig that was made for IK often has its feet or hands as children of the root or of a control.
"""

from itertools import pairwise

import numpy as np

from ...base import quat
from ...base.arrays import Ints
from ...base.skeleton import Skeleton, depths, rest_heads, subtree
from ..names import is_control, is_pole
from ..survey import children_of, lineage, reaches
from .body_parts import ARM, CHAINS, LEG, SIDES, Parts, is_twist, naming, side_of
from .mapping import limbs_by_shape

LOWER_BONE = (0.4, 2.5)  # a shin's or a forearm's length, over that of the bone above it
IN_LINE = 0.8  # the cosine of the most that a limb is bent at rest, if no name says it is one
NO_HOCK = 0.995  # the cosine of the bend at a twist bone
LOOSE_DEPTH, SMALL = 1, 0.2  # the most bones above a loose paw; its length, of the longest branch's
AT_THE_WRIST = 0.25  # of the forearm's length


def guessed_parents(skeleton: Skeleton) -> Ints:
    """With each limb that stops short given the loose bone that lies where it should end."""
    if (pawed := _with_loose_paws(skeleton)) is not None:
        return pawed
    names, parents = skeleton.names, skeleton.parents.copy()
    heads, reach = rest_heads(skeleton), reaches(skeleton) - quat.length(skeleton.offsets)
    children, sides = children_of(parents), [side_of(name) for name in names]
    named = {
        part: np.array([bool(naming(name, part)) and not is_twist(name) for name in names])
        for part in (*LEG[1:], *ARM[1:])
    }
    has_legs = any(
        named["shin"][lineage(parents, parents[foot])].any()
        for foot in np.flatnonzero(named["foot"])
    )
    for middle in np.flatnonzero(parents >= 0).tolist():
        limb = next((limb for limb in (LEG, ARM) if named[limb[1]][middle]), None)
        if limb is None and (has_legs or children[middle]):
            continue
        way = lineage(parents, middle)
        top = next((j for j in way[-2::-1] if not is_twist(names[j])), way[-2])
        upper, lower = heads[middle] - heads[top], heads - heads[middle]
        length, share = quat.length(upper), quat.length(lower)
        fits = (LOWER_BONE[0] * length < share) & (share < LOWER_BONE[1] * length)
        straightness = quat.normalize(lower) @ quat.normalize(upper)
        fits[way] = False
        ends = fits & named[limb[2]] & [side == sides[middle] for side in sides] if limb else None
        if ends is None or not ends.any():
            small = reach < length + share
            ends = fits & (straightness > IN_LINE) & small & np.isin(parents, [-1, *way[:-2]])
            ends &= not children[middle]
        if ends.any() and not (ends & subtree(parents, middle)).any():
            best = max(np.flatnonzero(ends), key=lambda j: straightness[j] - is_control(names[j]))
            parents[best] = middle
    return parents


def _with_loose_paws(skeleton: Skeleton) -> Ints | None:
    """An animal's bones have no names to go by: it is one if they then make four legs."""
    parents, heads, bones = (
        skeleton.parents.copy(),
        rest_heads(skeleton),
        quat.length(skeleton.offsets),
    )
    reach, depth = reaches(skeleton) - bones, depths(parents)
    loose = np.flatnonzero((depth <= LOOSE_DEPTH) & (reach < SMALL * reach.max()))
    leaves = [
        j
        for j in np.setdiff1d(np.flatnonzero(depth > LOOSE_DEPTH + 1), parents)
        if not set(lineage(parents, j)) & set(loose)
    ]
    ways = heads[loose, None] - heads[leaves]
    shares = quat.length(ways) / np.maximum(bones[leaves], 1e-9)
    onward = quat.dot(quat.normalize(ways), quat.normalize(heads[leaves] - heads[parents[leaves]]))
    fits = (shares > LOWER_BONE[0]) & (shares < LOWER_BONE[1]) & (onward > 0)
    fits &= np.array([not is_pole(skeleton.names[joint]) for joint in loose], bool)[:, None]
    gaps, paws = np.where(fits, quat.length(ways) * (2 - onward), np.inf), list[int]()
    while np.isfinite(gaps).any() and len(paws) < 4:
        paw, leaf = np.unravel_index(gaps.argmin(), gaps.shape)
        parents[loose[paw]], gaps[paw], gaps[:, leaf] = leaves[leaf], np.inf, np.inf
        paws.append(loose[paw])
    if len(paws) < 4:
        return None
    order, above = in_order(parents)
    offsets = heads[order] - np.where(above[:, None] < 0, 0, heads[order][above])
    joined = Skeleton(tuple(skeleton.names[j] for j in order), above, offsets, skeleton.tips[order])
    limbs = limbs_by_shape(joined)
    ends = [order[leg.end] for leg in limbs.legs] if limbs and limbs.four_legged else []
    return parents if ends and all(set(lineage(parents, end)) & set(paws) for end in ends) else None


def _lowest_bone(skeleton: Skeleton, knee: int, paw: int) -> int:
    """The hock, if a bent leg has one between the two; or else the knee."""
    heads = rest_heads(skeleton)
    for hock in children_of(skeleton.parents)[knee]:
        upper, lower = heads[hock] - heads[knee], heads[paw] - heads[hock]
        long = LOWER_BONE[0] < quat.length(lower) / max(quat.length(upper), 1e-9) < LOWER_BONE[1]
        if long and 0 < quat.normalize(upper) @ quat.normalize(lower) < NO_HOCK:
            return hock
    return knee


def mapped_parents(skeleton: Skeleton, parts: Parts) -> Ints:
    """With each part that hangs from no limb put under the part above it."""
    parents, heads = skeleton.parents.copy(), rest_heads(skeleton)
    limbs = {joint for part, joint in parts.items() if part.startswith(SIDES)}
    for chain in CHAINS:
        for upper, lower in pairwise(parts[part] for part in chain if part in parts):
            above = set(lineage(parents, lower)[:-1])
            if above.isdisjoint({upper, *limbs}) and lower not in lineage(parents, upper):
                parents[lower] = _lowest_bone(skeleton, upper, lower) if upper in limbs else upper
    # With no bone for the whole hand, the other fingers go with the one that stands for it.
    for side in SIDES:
        forearm, hand = (parts.get(f"{side}_{part}", -1) for part in ARM[1:])
        if min(forearm, hand) >= 0 and not naming(skeleton.names[hand], "hand"):
            away = quat.length(heads - heads[hand])
            for joint in np.flatnonzero(parents == parents[hand]).tolist():
                finger = joint != hand and joint in parents and not is_twist(skeleton.names[joint])
                if finger and away[joint] < AT_THE_WRIST * away[forearm]:
                    parents[joint] = hand
    return parents


def in_order(parents: Ints) -> tuple[Ints, Ints]:
    """The joints with each after its parent, moving as few as it can; and their parents then."""
    ways = (joint for own in range(len(parents)) for joint in lineage(parents, own))
    order = np.array(list(dict.fromkeys(ways)), int)
    return order, np.where(parents[order] < 0, -1, np.argsort(order)[parents[order]])
