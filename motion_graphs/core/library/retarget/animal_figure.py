"""What a retarget must know of an animal: that it is one, its legs, its tail and its carriage."""

import numpy as np

from ...base import quat
from ...base.arrays import Floats, Quats
from ...base.skeleton import Skeleton, rest_heads, subtree, to_world
from ..chains import Chain
from ..foot_shape import UP
from ..four_legs import LONGEST_PAW, postures
from ..library_model import Library, Limb
from ..sampling import facing, upper_body
from ..survey import SURVEY_CLIPS, children_of, lineage, reaches, socket_of, spread
from .body_parts import Parts, is_twist, limbs_of

LOOKS, UNDER_WAY = 30, 0.7  # frames of a clip; hip heights a second
ON_THE_MOVE = 0.7  # of the way from how it is held at rest
ON_TIPTOE = 0.04  # leg lengths: a paw whose last joint is higher stands on that bone's tip
SHORTEST_TAIL = 0.1  # of the way from the hips to the chest


def on_four_legs(skeleton: Skeleton, parts: Parts) -> bool:
    """Whether the parts that are mapped as arms stand on the floor too."""
    heads = rest_heads(skeleton)
    legs = [
        Chain(top, middle, end, float(quat.length(heads[end] - heads[top])))
        for top, middle, end in limbs_of(parts).values()
    ]
    return len(legs) == 4 and bool(postures(heads[None], legs)[0][0])


def animal_legs(skeleton: Skeleton, parts: Parts, turn: Quats) -> tuple[Limb, ...]:
    """`turn` stands the rest pose up. Each stands on the last joint of its paw."""
    heads, legs = rest_heads(skeleton), []
    left, up = quat.rotate(quat.inverse(turn), np.array([[1.0, 0, 0], UP]))
    for index, (thigh, knee, ankle) in enumerate(limbs := list(limbs_of(parts).values())):
        below = lineage(skeleton.parents, ankle)[len(lineage(skeleton.parents, knee)) : -1]
        hock = next((j for j in reversed(below) if not is_twist(skeleton.names[j])), -1)
        length, way = quat.length(heads[ankle] - heads[thigh]), way_out(skeleton, ankle)
        toe = [j for j in way if quat.length(heads[j] - heads[ankle]) < LONGEST_PAW * length][-1]
        ball, height = heads[toe] - heads[ankle], heads[ankle] @ up
        tip, raised = ball + skeleton.tips[toe], heads[toe] @ up
        # An importer may point a last bone anywhere.
        if raised > ON_TIPTOE * length and abs(height + tip @ up) < raised / 2:
            toe, ball = ankle, tip
        elif toe == ankle:
            ball = -up * height if 0 < height < length else skeleton.tips[ankle]
        upper, lower = np.diff(heads[[thigh, knee, hock if hock >= 0 else ankle]], axis=0)
        # A straight leg folds as a stifle does, or as an elbow.
        fold = quat.cross(upper, lower) @ left + 0.01 * length**2 * (1 if index < 2 else -1)
        socket, hinge = (
            socket_of(skeleton.parents, thigh, limbs[index ^ 1][0]),
            left * np.sign(fold),
        )
        legs.append(Limb(thigh, knee, ankle, toe, ball, hinge, hock=hock, socket=socket))
    return tuple(legs)


def carriage(library: Library) -> Quats:
    """`Figure.ease`: the rest pose, with the head and tail held more as they are on the move."""
    body, parents, seen = library.body, library.skeleton.parents, []
    for clip in (library.clips[index] for index in spread(len(library.clips), SURVEY_CLIPS)):
        frames = spread(len(clip.poses) - 1, LOOKS)
        now, then = (to_world(parents, clip.poses[own]) for own in (frames, frames + 1))
        pace = quat.length(then.heads - now.heads)[:, body.hips] * clip.fps / body.hip_height
        undo = quat.about_axis(2, -np.angle(1j * facing(body, now.heads)))
        seen += list(quat.multiply(undo[:, None], now.rotations)[pace > UNDER_WAY])
    ease, loose = np.tile(quat.IDENTITY, (len(parents), 1)), upper_body(library)
    if seen:
        ease[loose] = quat.mix(ease, quat.mean(np.array(seen)), np.array(ON_THE_MOVE))[loose]
    return ease


def find_tail(skeleton: Skeleton, parts: Parts) -> int | None:
    """The first joint of the longest branch behind the hips, if it is near the centre line."""
    parents, heads, reach = skeleton.parents, rest_heads(skeleton), reaches(skeleton)
    back: Floats = heads[parts["hips"]] - heads[parts["left_upper_arm"]]
    across = quat.normalize(heads[parts["left_thigh"]] - heads[parts["right_thigh"]])
    back, mapped = back - across * (back @ across), list(parts.values())
    trunk = set(lineage(parents, parts["hips"])) - {parts.get("root")}
    merits = {
        joint: reach[joint] - 4 * abs((heads[joint] - heads[parts["hips"]]) @ across)
        for joint in np.flatnonzero(np.isin(parents, list(trunk))).tolist()
        if not subtree(parents, joint)[mapped].any() and parents[joint] >= 0
        if (heads[way_out(skeleton, joint)[-1]] - heads[parts["hips"]]) @ back
        > SHORTEST_TAIL * (back @ back)
    }
    return max(merits, key=merits.__getitem__, default=None)


def way_out(skeleton: Skeleton, joint: int) -> list[int]:
    """From a joint along its longest branch."""
    children, reach, way = children_of(skeleton.parents), reaches(skeleton), [joint]
    while children[way[-1]]:
        way.append(max(children[way[-1]], key=lambda child: reach[child]))
    return way
