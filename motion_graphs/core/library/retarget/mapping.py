"""Finds which joint is which part: by names where the hierarchy agrees, and else by shape."""

from itertools import pairwise

import numpy as np

from ...base import quat
from ...base.errors import LibraryError
from ...base.skeleton import Poses, Skeleton, rest_heads, subtree
from ..capture import Capture
from ..chains import SHORTEST_FOOT
from ..library_model import Body
from ..limbs import Limbs, find_limbs
from ..survey import children_of, lineage, reaches, survey
from .animal_figure import find_tail, on_four_legs
from .body_parts import (
    ARM,
    CHAINS,
    FINGERS,
    LEG,
    NEEDED,
    SIDES,
    Parts,
    is_twist,
    label,
    naming,
    side_of,
)
from .sides import unswapped

ON_THE_SPINE = 0.06  # leg lengths to one side: an eye is nearer, but is passed over as a twin
ROOT_BELOW = 0.5  # leg lengths from the hips: a joint above them that is nearer is a pelvis
FEWEST_FINGERS = 3  # a capture with fewer has markers on a mitten


def find_parts(skeleton: Skeleton, body: Body | None = None) -> Parts:
    """As many parts as can be found. If a library's body is given, the legs are taken from it."""
    parts: Parts = {}
    for side, name in enumerate(SIDES):
        for limb in LEG, ARM:
            joints = _named_limb(skeleton, side, limb)
            joints = joints or (_handless_arm(skeleton, side) if limb == ARM else [])
            parts |= {f"{name}_{part}": joint for part, joint in zip(limb, joints, strict=False)}
    if body:
        parts |= leg_parts(body)
    # An animal's bones are named in too many ways to go by.
    named = len(parts) >= 2 * len(LEG + ARM) and not on_four_legs(skeleton, parts)
    limbs = None if named or (body and body.four_legged) else limbs_by_shape(skeleton)
    if limbs and limbs.four_legged and not body:
        parts = _limb_parts([leg.joints for leg in limbs.legs])
    elif limbs and not limbs.four_legged:
        _add_unnamed(skeleton, parts, limbs)
    # With one whole leg and the other's thigh, only the rest of that leg is left to choose.
    for joint, name in enumerate(skeleton.names):
        if naming(name, "thigh") > 1 and (own := side_of(name)) is not None:
            parts.setdefault(f"{SIDES[own]}_thigh", joint)
    if {"left_thigh", "right_thigh"} <= parts.keys() and {"left_foot", "right_foot"} & parts.keys():
        _add_trunk(skeleton, parts)
    if on_four_legs(skeleton, parts) and "hips" in parts:
        tail = find_tail(skeleton, parts)
        parts = {part: joint for part, joint in parts.items() if not part.endswith("toe")}
        return parts if tail is None else parts | {"tail": tail}
    return unswapped(skeleton, parts, trust_legs=body is not None)


def leg_parts(body: Body) -> Parts:
    parts = {"hips": body.hips} | _limb_parts([[g.thigh, g.knee, g.ankle] for g in body.legs])
    for side, leg in zip(SIDES, body.legs, strict=False):
        if leg.toe != leg.ankle and not body.four_legged:
            parts[f"{side}_toe"] = leg.toe
    return parts


def _limb_parts(legs: list[list[int]]) -> Parts:
    """An animal's fore legs are its arms."""
    names = [f"{side}_{part}" for limb in (LEG, ARM) for side in SIDES for part in limb]
    return dict(zip(names, (joint for leg in legs for joint in leg), strict=False))


def check_parts(skeleton: Skeleton, parts: Parts, rig: str) -> None:
    missing = [part for part in NEEDED if part not in parts]
    for side in SIDES:
        arm = [f"{side}_{part}" for part in ARM]
        missing += [part for part in arm if part not in parts and parts.keys() & arm]
    if missing:
        # The hips are found from the legs.
        named = ", ".join(label(part) for part in missing if part != "hips") or "hips"
        raise LibraryError(f'"{rig}" has no bone for: {named}. Choose them in its Bone Map')
    heads, names = rest_heads(skeleton), skeleton.names
    for chain in ("root", "hips"), *CHAINS:
        for upper, lower in pairwise(part for part in chain if part in parts):
            a, b = parts[upper], parts[lower]
            pair = f'In "{rig}", the {label(lower)} ("{names[b]}")'
            if a not in lineage(skeleton.parents, b)[:-1]:
                raise LibraryError(
                    f'{pair} does not hang from the {label(upper)} ("{names[a]}"):'
                    " correct its Bone Map"
                )
            if upper.endswith(LEG[:2] + ARM[:2]) and np.allclose(heads[a], heads[b], atol=1e-7):
                raise LibraryError(f"{pair} starts where the {label(upper)} does: move it")
    for part, joint in parts.items():
        if (first := next(p for p in parts if parts[p] == joint)) != part:
            raise LibraryError(
                f'In "{rig}", "{names[joint]}" is both the {label(first)} and the {label(part)}:'
                " correct its Bone Map"
            )


def find_fingers(skeleton: Skeleton, hand: int) -> dict[str, list[int]]:
    """Each named finger's three joints from the knuckle out, or as many as it has."""
    children, reach = children_of(skeleton.parents), reaches(skeleton)
    below = np.flatnonzero(subtree(skeleton.parents, hand))[1:].tolist()
    fingers = {}
    for finger in FINGERS:
        chain = [joint for joint in below if naming(skeleton.names[joint], finger)][:1]
        while 0 < len(chain) < 3 and children[chain[-1]]:
            chain.append(max(children[chain[-1]], key=lambda child: reach[child]))
        if chain:
            fingers[finger] = chain
    return fingers if len(fingers) >= FEWEST_FINGERS else {}


def _named_limb(skeleton: Skeleton, side: int, limb: tuple[str, str, str]) -> list[int]:
    """The best-named three joints that hang one from another. Of equals, the topmost."""
    names = skeleton.names
    own = {j for j, name in enumerate(names) if side_of(name) == side and not is_twist(name)}
    top, middle, end = ({j: n for j in own if (n := naming(names[j], part))} for part in limb)
    found = [
        (-top[a] - middle[b] - end[c], a, b, c)
        for c in end
        for b in middle.keys() & lineage(skeleton.parents, c)[:-1]
        for a in top.keys() & lineage(skeleton.parents, b)[:-1]
    ]
    return list(min(found)[1:]) if found else []


def _handless_arm(skeleton: Skeleton, side: int) -> list[int]:
    """A named arm whose fingers hang from its forearm. The longest stands for the hand."""
    names, parents, reach = skeleton.names, skeleton.parents, reaches(skeleton)
    found = [
        (reach[end], int(top), int(middle), end)
        for end, middle in enumerate(parents)
        if middle >= 0 and side_of(names[middle]) == side and naming(names[middle], "forearm")
        if (top := parents[middle]) >= 0 and naming(names[top], "upper_arm")
        if skeleton.offsets[end].any() and not is_twist(names[end])
    ]
    return list(max(found)[1:]) if found else []


def limbs_by_shape(skeleton: Skeleton) -> Limbs | None:
    rest = Poses(np.tile(quat.IDENTITY, (1, len(skeleton.names), 1)), skeleton.offsets[None])
    try:
        return find_limbs(survey([Capture("", 1.0, skeleton, rest)]))
    except LibraryError:
        return None


def _add_unnamed(skeleton: Skeleton, parts: Parts, limbs: Limbs) -> None:
    heads = rest_heads(skeleton)
    left, right = (parts.get(f"{s}_thigh", c.top) for s, c in zip(SIDES, limbs.legs, strict=True))
    arms = sorted(limbs.arms, key=lambda arm: heads[arm.top] @ (heads[right] - heads[left]))
    for limb, chains in (LEG, limbs.legs), (ARM, arms):
        for side, chain in zip(SIDES, chains, strict=False):
            taken = set(parts.values()) & set(lineage(skeleton.parents, chain.end)[-3:])
            if f"{side}_{limb[0]}" not in parts and not taken:
                parts |= {f"{side}_{p}": j for p, j in zip(limb, chain.joints, strict=True)}


def _add_trunk(skeleton: Skeleton, parts: Parts) -> None:
    parents, heads = skeleton.parents, rest_heads(skeleton)
    whole = [side for side in SIDES if f"{side}_foot" in parts]
    leg = float(quat.length(heads[parts[f"{whole[0]}_thigh"]] - heads[parts[f"{whole[0]}_foot"]]))

    def fork(part: str) -> list[int]:
        left, right = (lineage(parents, parts[f"{side}_{part}"]) for side in SIDES)
        return [joint for joint in left if joint in right]

    if not (above := fork("thigh")):
        return
    hips = parts.setdefault("hips", above[-1])
    if above[0] != hips and quat.length(heads[above[0]] - heads[hips]) > ROOT_BELOW * leg:
        parts["root"] = above[0]
    for side in whole:
        if (toe := _toe(skeleton, parts[f"{side}_foot"], leg)) is not None:
            parts.setdefault(f"{side}_toe", toe)
    if all(f"{side}_hand" in parts for side in SIDES) and (trunk := fork("upper_arm")):
        # Biped hangs the collar bones from the neck.
        chest = [j for j in trunk if not naming(skeleton.names[j], "neck")][-1:]
        if chest and chest[0] not in above:
            parts["chest"] = chest[0]
        for side in SIDES:
            if collars := lineage(parents, parts[f"{side}_upper_arm"])[len(trunk) : -1]:
                parts[f"{side}_shoulder"] = collars[0]
    _add_head(skeleton, parts, leg)


def _toe(skeleton: Skeleton, foot: int, leg: float) -> int | None:
    heads, reach = rest_heads(skeleton), reaches(skeleton)
    below = np.flatnonzero(subtree(skeleton.parents, foot))
    below = below[quat.length(heads[below] - heads[foot]) > SHORTEST_FOOT * leg].tolist()
    named = [joint for joint in below if naming(skeleton.names[joint], "toe")]
    unnamed = [joint for joint in below if "heel" not in skeleton.names[joint].lower()]
    return named[0] if named else max(unnamed, key=lambda joint: reach[joint], default=None)


def _add_head(skeleton: Skeleton, parts: Parts, leg: float) -> None:
    parents, names, heads = skeleton.parents, skeleton.names, rest_heads(skeleton)
    chest = parts.get("chest", lineage(parents, parts["hips"])[0])
    free = subtree(parents, chest)
    for part, joint in parts.items():
        if part.startswith(SIDES):
            free &= ~subtree(parents, joint)
    above = [joint for joint in np.flatnonzero(free).tolist() if joint != chest]
    if named := [joint for joint in above if naming(names[joint], "head")]:
        way = lineage(parents, named[0])
    elif "chest" in parts:
        way = _way_up(skeleton, parts, above, ON_THE_SPINE * leg)
    else:
        return
    way = way[way.index(chest) + 1 :]
    necks = [joint for joint in way[:-1] if naming(names[joint], "neck")]
    if "chest" in parts:
        necks += [j for j in way[:-1] if not np.allclose(heads[j], heads[chest])]
    parts |= dict(zip(("head", "neck"), way[-1:] + necks[:1], strict=False))
    if "chest" not in parts and necks and parents[necks[0]] != parts["hips"]:
        parts["chest"] = int(parents[necks[0]])


def _way_up(skeleton: Skeleton, parts: Parts, among: list[int], width: float) -> list[int]:
    """From the root through the chest, for as long as one joint goes on up the centre line."""
    heads, children = rest_heads(skeleton), children_of(skeleton.parents)
    across = quat.normalize(heads[parts["left_thigh"]] - heads[parts["right_thigh"]])
    up = quat.normalize(heads[parts["chest"]] - heads[parts["hips"]])
    way = lineage(skeleton.parents, parts["chest"])
    for step in range(3):  # two joints of the neck, and the head
        ahead = [
            joint
            for joint in children[way[-1]]
            if joint in among
            and abs((heads[joint] - heads[way[-1]]) @ across) < width
            and (heads[joint] - heads[way[-1]]) @ up >= 0
        ]
        if not ahead or (step and len(ahead) > 1):
            break
        way.append(max(ahead, key=lambda joint: heads[joint] @ up))
    return way
