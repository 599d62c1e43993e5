"""Where each bone's tail goes, in a rest pose that stands facing -Y."""

from itertools import pairwise

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.skeleton import Skeleton, rest_heads, subtree
from .library_model import Body
from .survey import children_of, reaches

UPRIGHT_HEAD = 0.3  # the least upward share of the direction of the topmost bone
# In hip heights.
SHORTEST_BONE = 0.005  # a shorter one could be neither seen nor picked
STUB = 0.08  # a hand, a helper, or whatever else has no length of its own
HEAD = 0.18
TOES = 0.06
ROOT = 0.25  # lying on the floor and pointing back, as riggers draw it


def bone_tips(skeleton: Skeleton, body: Body, spine: list[int]) -> Floats:
    """Each tail: where the source ends the bone, else at the next joint, else straight on."""
    parents, heads, size = skeleton.parents, rest_heads(skeleton), body.hip_height
    children, reach = children_of(parents), reaches(skeleton)
    following = {j: max(own, key=lambda c: reach[c]) for j, own in enumerate(children) if own}
    following |= dict(pairwise(spine))
    tips = np.array(skeleton.tips, float)

    def is_short(vector: Floats) -> bool:
        return bool(quat.length(vector) < SHORTEST_BONE * size)

    for joint in reversed(range(len(parents))):
        if joint in following and is_short(tips[joint]):
            child = following[joint]
            way = heads[child] - heads[joint]
            if joint not in spine[:-1] and body.twins[joint] == joint != body.twins[child]:
                way = way * [0, 1, 1]  # between a pair of joints, not toward one of them
            tips[joint] = tips[child] if is_short(way) else way

    if (
        len(spine) > 2
        and not body.four_legged
        and quat.normalize(tips[spine[-1]])[2] < UPRIGHT_HEAD
    ):
        tips[spine[-1]] = 0  # some exporters end every bone along X, wherever it points
    for leg in body.legs:
        if is_short(tips[leg.toe]):
            tips[leg.toe] = leg.ball if leg.toe == leg.ankle else [0, -TOES * size, 0]
    for joint, parent in enumerate(parents):
        if joint < spine[0] and subtree(parents, joint)[spine[0]]:
            tips[joint] = [0, ROOT * size, 0]
        elif is_short(tips[joint]):
            if (joint in spine and not body.four_legged) or parent < 0:
                tips[joint] = [0, 0, (HEAD if reach[joint] < HEAD * 2 * size else STUB) * size]
            else:
                length = min(STUB * size, float(quat.length(tips[parent])))
                tips[joint] = quat.normalize(tips[parent]) * length
    return tips
