"""Tells an animal on four legs from a person, and finds its legs' joints, in any units and axes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.errors import LibraryError
from ..base.skeleton import rest_heads, subtree
from .chains import SHORTEST_FOOT, Chain, Pair
from .names import girdle_hint, is_control, limb_hint
from .survey import Survey, children_of, lineage, reaches

MOST_PAIRS = 8  # the best branches; the rest are ears, toes and hair
UNLIKE = 0.15  # of a limb's length, by which its bones and its twin's may differ in all
LEAST_LEG = 0.4  # of the longest limb: fingers hang side by side too
# Cosines: between a leg and the back, at the most; and between it and the others, at the least.
SQUARE, PARALLEL = 0.55, 0.8
UPRIGHT = -0.75  # between the back and the legs of someone on two feet
SHORTEST_BACK, LONGEST_BACK = 0.45, 7.0  # times the way from the back down to the end of a leg
LEVEL = 0.55  # of that way, by which the ends of two legs may differ in height
STANDS_SOMETIMES = 0.04  # of the frames: a dog may lie down for most of a capture
DOUBT = 8  # times as much, for a skeleton whose rest pose is a person's
PAW_HEIGHT = 0.21  # of a leg's height: a hock is higher, and a fetlock lower
LONGEST_PAW = 0.35  # likewise
AS_LOW = 0.03  # likewise: of two joints of a paw, the nearer bears the weight
STRAIGHT = 0.06  # the sine of the most that a twist joint bends
OTHER_LEGS = 0.7  # of a leg's length, for another limb that reaches the ground to be one too
SAME_HIP = 0.04  # leg lengths between the tops of two chains
ON_THE_GROUND, BENT = 0.15, 0.4  # leg lengths over the feet; the sine of a bend


def find_four_legs(survey: Survey, pairs: Sequence[Pair]) -> tuple[Chain, ...]:
    """Hind left, hind right, fore left and fore right, or none. `pairs` has the best first."""
    skeleton = survey.skeleton
    heads = np.concatenate([survey.world.heads, rest_heads(skeleton)[None]])
    found, most = None, 0.0
    limbs = _branches(survey, pairs)[:MOST_PAIRS]
    longest = max((own.length for own, _ in limbs), default=0.0)
    for one, other in combinations(
        [own for own in limbs if own[0].length > LEAST_LEG * longest], 2
    ):
        # A chain may be any two of a leg's bones.
        whole = [
            replace(a, end=_way_down(survey, a, b)[-1])
            for p in (one, other)
            for a, b in (p, p[::-1])
        ]
        standing, upright = postures(heads, whole)
        rests_so, share = standing[-1], standing[:-1].mean()
        # Someone who bends to the floor is upright for longer, and mostly at rest too.
        doubt = DOUBT if upright[-1] else 1
        stands = share >= doubt * max(STANDS_SOMETIMES, upright[:-1].mean())
        merit = (share + rests_so) * min(one[0].length, other[0].length)
        if (stands or rests_so) and merit > most:
            found, most = (one, other, standing), merit
    if found is None:
        return ()
    one, other, standing = found
    frames = heads[standing[:-1].nonzero()[0]] if standing[:-1].any() else heads[-1:]
    ways = [_way_down(survey, leg, twin) for a, b in (one, other) for leg, twin in ((a, b), (b, a))]
    up = quat.normalize(np.sum([frames[:, way[0]] - frames[:, way[-1]] for way in ways], axis=0))
    if _comes_first(survey, ways[:2], ways[2:], frames, up) > 0:
        ways = ways[2:] + ways[:2]
    paws = frames[:, [way[-1] for way in ways]]
    ahead = quat.normalize((paws[:, 2:] - paws[:, :2]).sum(axis=1))
    left = quat.normalize(quat.cross(up, ahead))
    up, legs = quat.cross(ahead, left), []
    for girdle, forward in (ways[:2], 1), (ways[2:], -1):
        girdle.sort(key=lambda way: -quat.dot(frames[:, way].mean(axis=1), left).mean())
        own, twin = (_leg(survey, way, frames, up, left * forward) for way in girdle)
        if len(girdle[0]) == len(girdle[1]):  # two sides of one build must not be read differently
            twin = _like(own, dict(zip(*girdle, strict=True)))
        legs += [own, twin]
    return tuple(legs)


def postures(heads: Floats, legs: Sequence[Chain]) -> tuple[Flags, Flags]:
    """The frames on which two pairs of limbs stand under a level back; and those upright on one."""
    tops, ends = (heads[:, [getattr(leg, joint) for leg in legs]] for joint in ("top", "end"))
    back = tops[:, 2:].mean(axis=1) - tops[:, :2].mean(axis=1)
    downs = (ends - tops).reshape(len(heads), 2, 2, 3).mean(axis=2)
    spans, along = (
        quat.length(downs),
        quat.dot(quat.normalize(downs), quat.normalize(back)[:, None]),
    )
    down, height = quat.normalize(downs.sum(axis=1)), spans.max(axis=1)
    standing = (np.abs(along) < SQUARE).all(axis=1)
    standing &= (quat.dot(quat.normalize(downs), down[:, None]) > PARALLEL).all(axis=1)
    standing &= (spans > PARALLEL**2 * np.array([legs[0].length, legs[2].length])).all(axis=1)
    standing &= np.ptp(quat.dot(ends, down[:, None]), axis=1) < LEVEL * height
    length = quat.length(back)
    standing &= (SHORTEST_BACK * height < length) & (length < LONGEST_BACK * height)
    longer = int(legs[2].length > legs[0].length)
    return standing, along[:, longer] * (1 - 2 * longer) < UPRIGHT


def check_leg_count(survey: Survey, legs: Sequence[Chain], pairs: Sequence[Pair]) -> None:
    """Refuses a body that stands on more limbs than were found: the others would skate."""
    skeleton, heads = survey.skeleton, survey.world.heads
    size, feet = np.mean([leg.length for leg in legs]), heads[:, [leg.end for leg in legs]]
    long = [pair for pair in _branches(survey, pairs) if pair[0].length > OTHER_LEGS * size]
    limbs = [leg for pair in long for leg in pair] or legs
    up = quat.normalize(np.mean([heads[:, leg.top] - heads[:, leg.end] for leg in limbs], (0, 1)))
    floor, ends = (feet @ up).min(axis=1), [leg.end for leg in legs]
    tops = [leg.top for leg in legs]
    for pair in long:
        names = [skeleton.names[joint] for leg in pair for joint in leg.joints]
        if any(subtree(skeleton.parents, leg.top)[ends].any() for leg in pair):
            continue
        top, middle, end = (heads[:, [leg.joints[n] for leg in pair]] for n in range(3))
        bend = quat.length(quat.cross(quat.normalize(middle - top), quat.normalize(end - middle)))
        # A control rig has several chains in the place of each leg.
        apart = quat.length(top[:, :, None] - heads[:, None, tops]).min(axis=(1, 2))
        if (
            np.median((end @ up).min(axis=1) - floor) < ON_THE_GROUND * size
            and np.median(apart) > SAME_HIP * size
            and (limb_hint(names) > 0 or np.median(bend) > BENT)
            and not any(map(is_control, names))
        ):
            ends, tops = ends + [leg.end for leg in pair], tops + [leg.top for leg in pair]
    if len(ends) > 4:
        raise LibraryError(
            f'The skeleton "{skeleton.names[0]}" stands on {len(ends)} legs, such as the one that'
            f' ends in "{skeleton.names[ends[-1]]}": only bodies with two or four can walk'
        )


def _branches(survey: Survey, pairs: Sequence[Pair]) -> list[Pair]:
    """The best pair in each two branches that are built alike."""
    parents, lengths = survey.skeleton.parents, quat.length(survey.skeleton.offsets)
    best: dict[int, Pair] = {}
    for a, b in pairs:
        one, other = lineage(parents, a.end), lineage(parents, b.end)
        if (
            len(one) == len(other)
            and np.abs(lengths[one] - lengths[other]).sum() < UNLIKE * a.length
        ):
            tops = next(step for step in zip(one, other, strict=True) if step[0] != step[1])
            if best.keys().isdisjoint(tops):
                best |= dict.fromkeys(tops, (a, b))
    return list(dict.fromkeys(best.values()))


def _way_down(survey: Survey, leg: Chain, twin: Chain) -> list[int]:
    """From where it parts from its twin, to the last joint that can be of the paw."""
    skeleton = survey.skeleton
    children, reach = children_of(skeleton.parents), reaches(skeleton)
    shared = set(lineage(skeleton.parents, twin.top))
    way = [joint for joint in lineage(skeleton.parents, leg.end) if joint not in shared]
    while own := [child for child in children[way[-1]] if survey.rigid[child]]:
        way.append(max(own, key=lambda child: reach[child]))
    bones = quat.length(skeleton.offsets[way[1:]])
    # A paw's bones are short, but an exporter may end it in a nub of any length.
    is_nub = len(way) > 4 and bones[-1] > max(2 * bones[-2], PAW_HEIGHT * bones.sum())
    return way[: len(way) - is_nub]


def _comes_first(
    survey: Survey, one: list[list[int]], other: list[list[int]], heads: Floats, up: Floats
) -> float:
    """Positive if one girdle is the fore: by its names, the hierarchy, and where the paws point."""
    names, parents = survey.skeleton.names, survey.skeleton.parents
    named = [girdle_hint(names[joint] for joint in own[0]) for own in (one, other)]
    forks = [lineage(parents, parents[own[0][0]]) for own in (one, other)]
    hangs = (forks[1][-1] in forks[0]) - (forks[0][-1] in forks[1])
    onward = quat.normalize(heads[:, one[0][1]] - heads[:, other[0][1]])
    paws = quat.normalize(np.sum([heads[:, way[-1]] - heads[:, way[-2]] for way in one + other], 0))
    pointing = quat.dot(paws - up * quat.dot(paws, up)[:, None], onward).mean()
    return 2 * (named[0] - named[1]) + hangs + float(pointing) / 2


def _leg(survey: Survey, way: list[int], heads: Floats, up: Floats, axis: Floats) -> Chain:
    """A positive turn about `axis` folds a stifle, or an elbow. The heads are standing."""
    line = heads[:, way]
    heights = np.median(quat.dot(line - line[:, -1:], up[:, None]), axis=0)
    bones = np.diff(line, axis=1)
    lengths = quat.length(bones).mean(axis=0)
    # A leg that ends in a long bone has no joint in its paw, which is that bone's tip.
    low = (heights - heights.min() < PAW_HEIGHT * np.ptp(heights)) & (np.arange(len(way)) > 1)
    ankle = int(low.argmax()) if low.any() else len(way) - 1
    folds = quat.dot(quat.cross(bones[:, :-1], bones[:, 1:]), axis[:, None]).mean(axis=0)
    middling = STRAIGHT * np.minimum(np.cumsum(lengths), lengths[:ankle].sum() - np.cumsum(lengths))
    knee = 1 + int((folds + middling[:-1] ** 2)[: ankle - 1].argmax())

    moving = quat.normalize(np.diff(survey.world.heads[:, way], axis=1))
    bends = np.r_[1, quat.length(quat.cross(moving[:, :-1], moving[:, 1:])).max(axis=0)]
    top = max(row for row in range(knee) if bends[row] > STRAIGHT)
    hock = max(range(ankle - 1, knee, -1), key=lambda row: bends[row] > STRAIGHT, default=None)
    size, reach = heights[top] - heights.min(), quat.length(line - line[:, [ankle]]).mean(axis=0)
    paw = [r for r in range(ankle + 1, len(way)) if SHORTEST_FOOT < reach[r] / size < LONGEST_PAW]
    toe = next((r for r in paw if heights[r] < heights[paw].min() + AS_LOW * size), ankle)
    length = float(lengths[top:ankle].sum())
    return Chain(
        way[top], way[knee], way[ankle], length, -1 if hock is None else way[hock], way[toe]
    )


def _like(leg: Chain, twins: dict[int, int]) -> Chain:
    top, middle, end, paw = (twins[joint] for joint in (*leg.joints, leg.paw))
    return replace(leg, top=top, middle=middle, end=end, hock=twins.get(leg.hock, -1), paw=paw)
