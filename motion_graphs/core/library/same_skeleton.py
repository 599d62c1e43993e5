"""Whether captures are on one skeleton: the same joints, with nearly the same bones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.errors import LibraryError
from ..base.skeleton import Poses, Skeleton
from .capture import Capture
from .chains import Chain
from .floor import leg_length
from .library_model import Library
from .limbs import Limbs, find_limbs
from .names import unique_names
from .survey import Survey, lineage, spread, survey

SAME_BONES = 0.03  # the offsets of one skeleton differ by less than this share of their length
_FRAMES = 9  # for the median of an offset that stretches a little


@dataclass(frozen=True, eq=False)
class _Group:
    skeleton: Skeleton
    bones: Flags  # (joints,) those whose offsets are compared
    captures: list[Capture]


def same_tree(a: Skeleton, b: Skeleton) -> bool:
    return a.names == b.names and np.array_equal(a.parents, b.parents)


def by_skeleton(captures: Sequence[Capture]) -> list[list[Capture]]:
    groups: list[_Group] = []
    for capture in captures:
        offsets = np.median(capture.poses.offsets[spread(len(capture.poses), _FRAMES)], axis=0)
        for group in groups:
            known = group.skeleton
            if same_tree(known, capture.skeleton) and _alike(known.offsets, offsets, group.bones):
                group.captures.append(capture)
                break
        else:
            seen = survey([capture])
            try:
                bones = _limb_bones(seen, find_limbs(seen))
            except LibraryError:
                bones = seen.rigid
            groups.append(_Group(seen.skeleton, bones, [capture]))
    return [group.captures for group in groups]


def limbs_in(seen: Survey, libraries: Sequence[Library]) -> Limbs:
    """Those of an animal's library on the same tree, if there is one: it may only lie here."""
    names, lengths = unique_names(seen.skeleton.names), quat.length(seen.skeleton.offsets)
    for library in libraries:
        body, parents = library.body, library.skeleton.parents
        if body.four_legged and same_tree(library.skeleton, replace(seen.skeleton, names=names)):
            below = [
                lineage(parents, leg.ankle)[len(lineage(parents, leg.thigh)) :] for leg in body.legs
            ]
            legs = tuple(
                Chain(leg.thigh, leg.knee, leg.ankle, float(lengths[own].sum()), leg.hock, leg.toe)
                for leg, own in zip(body.legs, below, strict=True)
            )
            return Limbs(body.hips, legs, tuple(leg.toe for leg in body.legs), ())
    return find_limbs(seen)


def scale_to_join(library: Library, seen: Survey, limbs: Limbs, unit: float) -> float:
    """The metres in a unit if the surveyed skeleton is the library's, else 0.

    With no known unit, a skeleton of the library's proportions takes the library's size.
    """
    own = library.skeleton
    if not same_tree(own, replace(seen.skeleton, names=unique_names(seen.skeleton.names))):
        return 0.0
    scale = unit or leg_length(own, library.body) / limbs.leg_length
    offsets = quat.rotate(library.source_rest[own.parents], seen.skeleton.offsets * scale)
    return scale if _alike(own.offsets, offsets, _limb_bones(seen, limbs)) else 0.0


def has_its_bones(library: Library, poses: Poses) -> bool:
    """Whether poses on the library's tree have the lengths and the axes of its main bones."""
    main = (library.weights > 0) & (library.skeleton.parents >= library.body.hips)
    return _alike(library.skeleton.offsets, np.median(poses.offsets, axis=0), main)


def _limb_bones(seen: Survey, limbs: Limbs) -> Flags:
    """The bones from the hips out to the limbs' ends; those above only say where the body is."""
    parents = seen.skeleton.parents
    bones = np.zeros(len(parents), bool)
    for limb in limbs.legs + limbs.arms:
        bones[lineage(parents, limb.end)] = True
    bones[lineage(parents, limbs.hips)] = False
    return bones & seen.rigid


def _alike(a: Floats, b: Floats, bones: Flags) -> bool:
    return bool(quat.length(a - b)[bones].sum() <= SAME_BONES * quat.length(a)[bones].sum())
