"""A skeleton, with all that a retarget must know of it: its parts, and how it stands."""

from dataclasses import dataclass, replace

import numpy as np

from ...base import quat
from ...base.arrays import Flags, Floats, Quats
from ...base.errors import LibraryError
from ...base.skeleton import Skeleton, WorldPoses, rest_heads, subtree
from ..capture import Capture
from ..chains import Chain
from ..floor import BALL_HEIGHT, ball_height
from ..foot_shape import BALL_ALONG_FOOT, UP, USUAL_BALL, find_foot
from ..library_model import Body, Library, Limb
from ..soles import Skin, lowest_skin, resized, shod
from ..survey import Survey, frame_of, lineage, survey, usual_rotation
from ..symmetry import FLIP
from .animal_figure import animal_legs, carriage, on_four_legs
from .body_parts import LEG, SIDES, Parts, limbs_of

FORWARD = np.array([0.0, -1.0, 0.0])
SQUARE = 0.985  # the cosine within which a rest pose is taken to face along an axis
ROUGHLY = 0.9  # the same, for the way up of an animal
BENT = 0.035  # the sine of a bend at rest that shows which way a limb is meant to fold
PLAUSIBLE_HINGE = 0.8  # the cosine between that and the usual way; less is a bow leg
SOLES = (-0.03, 0.2)  # leg lengths up to the ball, in a rest pose that stands on the floor
NEAR_THE_FLOOR = 0.02  # leg lengths: skin that is nearer may be the cage of a subdivided mesh
HANGING_SHARE = 30  # percent of the frames: where the forearm points most nearly down
STRAIGHT_BACK = 0.95  # the cosine of the lean of someone who stands or walks
FLAT = 0.99  # the cosine of a sole's tilt, for the toes to be lying on the floor too


@dataclass(frozen=True, eq=False)
class Figure:
    library: Library  # a character's has no clips
    parts: Parts
    # (joints, 4) world rotations that stand it at ease: facing -Y, soles flat, shoulders level.
    ease: Quats
    hinges: dict[str, Floats]  # by a limb's top part, in its frame: a positive turn folds the limb
    floor: Floats  # (side, 2) how high the ankle and the ball of a flat foot are
    wrists: dict[str, Floats]  # by side: the way the forearm points, in a relaxed hand's frame

    @property
    def skeleton(self) -> Skeleton:
        return self.library.skeleton


def leg_length(skeleton: Skeleton, parts: Parts) -> float:
    legs = rest_heads(skeleton)[[[parts[f"{side}_{part}"] for part in LEG] for side in SIDES]]
    return float(quat.length(np.diff(legs, axis=1)).sum() / 2)


def upright(skeleton: Skeleton, parts: Parts) -> Quats:
    """The turn that stands the rest pose along Z, facing -Y."""
    heads = rest_heads(skeleton)
    thighs, feet = (heads[[parts[f"{s}_{part}"] for s in SIDES]] for part in ("thigh", "foot"))

    def squared(vector: Floats) -> Floats:
        vector = quat.normalize(vector)
        return np.round(vector) if np.abs(vector).max() > SQUARE else vector

    left, up = squared(thighs[0] - thighs[1]), (thighs - feet).sum(axis=0)
    if on_four_legs(skeleton, parts):
        # Its legs slant, and its paws may begin at different heights, so they only say which axis.
        up = quat.normalize(up + 2 * (heads[parts["left_upper_arm"]] - heads[parts["left_hand"]]))
        up = np.round(up) if np.abs(up).max() > ROUGHLY else up
    return quat.inverse(frame_of(left, squared(up)))


def trunk_of(skeleton: Skeleton, parts: Parts) -> int:
    """The joint that the whole body hangs from: the hips, unless the spine is beside them."""
    ways = [lineage(skeleton.parents, joint) for part, joint in parts.items() if part != "root"]
    shared = [joint for joint in ways[0] if all(joint in way for way in ways)]
    return shared[-1] if shared and shared[-1] != parts.get("root") else parts["hips"]


def character_figure(skeleton: Skeleton, parts: Parts, skin: Skin | None = None) -> Figure:
    """A figure from a rest pose, which is taken to stand relaxed.

    The floor is under the skin of its feet, or with no skin goes through the origin.
    """
    count, turn, leg = len(skeleton.names), upright(skeleton, parts), leg_length(skeleton, parts)
    heads = rest_heads(skeleton)
    hinges = {part: _rest_hinge(heads[own], turn, part) for part, own in limbs_of(parts).items()}
    if on_four_legs(skeleton, parts):
        legs = animal_legs(skeleton, parts, turn)
    else:
        bare = (_leg(skeleton, parts, side, turn, hinges[f"{side}_thigh"]) for side in SIDES)
        legs = tuple(shod(own, skin or {}, turn) for own in bare)
    feet = np.array([[heads[own.ankle], heads[own.ankle] + own.ball] for own in legs])
    floor = quat.rotate(turn, feet)[..., 2]
    lift = 0.0
    if all(own.sole is not None for own in legs):
        rest = WorldPoses(np.tile(turn, (1, count, 1)), quat.rotate(turn, heads)[None])
        lift = -min(float(lowest_skin(own, rest)[0]) for own in legs)
        if abs(lift) < NEAR_THE_FLOOR * leg:
            shift, lift = quat.rotate(quat.inverse(turn), UP * lift), 0.0
            legs = tuple(resized(own, shift=shift) for own in legs)
    elif not SOLES[0] * leg < floor[:, 1].min() < SOLES[1] * leg:
        lift = BALL_HEIGHT * leg - floor[:, 1].min()
    travels: Flags = subtree(skeleton.parents, trunk_of(skeleton, parts))
    for part in parts.keys() - {"root"}:
        for joint in lineage(skeleton.parents, parts[part])[1:]:
            travels[joint] |= skeleton.parents[joint] == parts.get("root") or joint == parts[part]
    for joint in np.flatnonzero(skeleton.parents >= 0):
        travels[joint] |= travels[skeleton.parents[joint]]
    height = float(quat.rotate(turn, heads[parts["hips"]])[2] + lift)
    unturned = np.tile(quat.IDENTITY, (count, 1))
    body = Body(parts["hips"], legs, height, travels, np.arange(count), unturned)
    if body.four_legged:
        floor = floor[:, [1, 1]]
    library = Library(skeleton, body, (), np.zeros(count), unturned)
    wrists = {
        side: heads[parts[f"{side}_hand"]] - heads[parts[f"{side}_forearm"]]
        for side in SIDES
        if f"{side}_upper_arm" in hinges
    }
    return Figure(library, parts, np.tile(turn, (count, 1)), hinges, floor + lift, wrists)


def library_figure(library: Library, parts: Parts) -> Figure:
    """A figure from the clips, as a capture's rest pose is a poor guide to its neutral angles."""
    skeleton, body = library.skeleton, library.body
    at_rest = character_figure(skeleton, parts)
    if body.four_legged:  # whose rest pose is its usual one
        balls = [rest_heads(skeleton)[leg.ankle, 2] + leg.ball[2] for leg in body.legs]
        floor = np.array(balls) - np.mean(balls[:2]) + ball_height(skeleton, body)
        return replace(at_rest, library=library, ease=carriage(library), floor=np.c_[floor, floor])
    ease, hinges, heights = at_rest.ease.copy(), dict(at_rest.hinges), np.empty((2, 2))
    seen = survey([Capture(c.name, c.fps, skeleton, c.poses) for c in library.clips])
    heads, length = seen.world.heads, leg_length(skeleton, parts)
    left = quat.normalize(heads[:, body.legs[0].thigh] - heads[:, body.legs[1].thigh])
    for row, (side, leg) in enumerate(zip(SIDES, body.legs, strict=True)):
        foot = find_foot(seen, Chain(leg.thigh, leg.knee, leg.ankle, length), leg.toe, left)
        ease[subtree(skeleton.parents, leg.ankle)] = foot.flat
        tilts = quat.multiply(seen.world.rotations[:, leg.ankle], quat.inverse(foot.flat))
        flat = quat.rotate(tilts, UP)[:, 2] > FLAT
        if leg.toe != leg.ankle and flat.any():
            ease[leg.toe] = quat.multiply(foot.flat, _usual(seen, leg.ankle, leg.toe, flat))
        heights[row] = -quat.rotate(foot.flat, leg.ball)[2], 0
        if {"chest", f"{side}_shoulder"} <= parts.keys():
            chest, shoulder = parts["chest"], parts[f"{side}_shoulder"]
            ease[shoulder] = quat.multiply(ease[chest], _usual(seen, chest, shoulder))
    for part, joints in limbs_of(parts).items():
        upper, lower = np.moveaxis(quat.normalize(np.diff(heads[:, joints], axis=1)), 1, 0)
        folds = seen.seen_from(joints[0], quat.cross(upper, lower))
        folds *= quat.length(folds)[:, None] * (folds @ hinges[part] > -BENT)[:, None]
        hinges[part] = quat.normalize(folds.mean(axis=0) + BENT**2 * hinges[part])
    wrists = _usual_wrists(seen, body, parts, list(at_rest.wrists))
    _level_gaze(seen, parts, left, ease)
    return Figure(library, parts, ease, hinges, heights + ball_height(skeleton, body), wrists)


def _usual_wrists(seen: Survey, body: Body, parts: Parts, sides: list[str]) -> dict[str, Floats]:
    """`Figure.wrists`. Takes also play clips mirrored, so both sides are averaged."""
    heads, own = seen.world.heads, {}
    for side in sides:
        elbow, hand = parts[f"{side}_forearm"], parts[f"{side}_hand"]
        forearm = quat.normalize(heads[:, hand] - heads[:, elbow])
        hanging = forearm[:, 2] <= np.percentile(forearm[:, 2], HANGING_SHARE)
        own[hand] = np.median(seen.seen_from(hand, forearm)[hanging], axis=0)
    wrists = {}
    for side, hand in zip(sides, own, strict=True):
        twin = own.get(int(body.twins[hand])) if body.twins[hand] != hand else None
        image = 0 if twin is None else quat.rotate(quat.inverse(body.mirror_fix[hand]), twin * FLIP)
        wrists[side] = own[hand] + image
    return wrists


def _level_gaze(seen: Survey, parts: Parts, left: Floats, ease: Quats) -> None:
    """Sets the head's usual posture as its `ease`, as markers sit differently on every head."""
    if "head" not in parts:
        return
    way = lineage(seen.skeleton.parents, parts["head"])
    neck = way[way.index(parts.get("neck", parts["head"])) :]
    back = seen.world.heads[:, neck[0]] - seen.world.heads[:, parts["hips"]]
    if (frames := quat.normalize(back)[:, 2] > STRAIGHT_BACK).any():
        undo = quat.inverse(frame_of(left[frames], UP))[:, None]
        ease[neck] = usual_rotation(quat.multiply(undo, seen.world.rotations[frames][:, neck]))


def _usual(seen: Survey, above: int, joint: int, frames: Flags | slice = slice(None)) -> Quats:
    """The joint's mean rotation in the frame of one above it."""
    rotations = seen.world.rotations[frames]
    own = quat.multiply(quat.inverse(rotations[:, above]), rotations[:, joint])
    return usual_rotation(own[:, None])[0]


def _rest_hinge(heads: Floats, turn: Quats, part: str) -> Floats:
    """Knees fold back and elbows forward, unless the rest pose shows the way more exactly."""
    upper, lower = quat.normalize(np.diff(heads, axis=0))
    toward = quat.rotate(quat.inverse(turn), -FORWARD if part.endswith(LEG[0]) else FORWARD)
    usual, own = quat.normalize(quat.cross(upper, toward)), quat.cross(upper, lower)
    shown = quat.length(own) > BENT and quat.normalize(own) @ usual > PLAUSIBLE_HINGE
    return quat.normalize(own) if shown else usual


def _leg(skeleton: Skeleton, parts: Parts, side: str, turn: Quats, hinge: Floats) -> Limb:
    heads, length = rest_heads(skeleton), leg_length(skeleton, parts)
    thigh, knee, ankle = (parts[f"{side}_{part}"] for part in LEG)
    toe = parts.get(f"{side}_toe", ankle)
    ball = heads[toe] - heads[ankle]
    if toe == ankle:
        # An importer may point a last bone anywhere.
        tip = quat.rotate(turn, skeleton.tips[ankle]) * BALL_ALONG_FOOT
        ahead = -tip[1] if USUAL_BALL[0] / 2 < -tip[1] / length < 2 * USUAL_BALL[0] else 0.0
        ball = np.array([0, -(ahead or USUAL_BALL[0] * length), -USUAL_BALL[1] * length])
        ball = quat.rotate(quat.inverse(turn), ball)
    return Limb(thigh, knee, ankle, toe, ball, hinge)


def check_same_legs(source: Figure, target: Figure, source_name: str, target_name: str) -> None:
    theirs, ours = ("four" if own.library.body.four_legged else "two" for own in (source, target))
    if theirs != ours:
        hint = ". If it has four, map its fore legs as its arms in its Bone Map" * (ours == "two")
        raise LibraryError(
            f'"{source_name}" walks on {theirs} legs and "{target_name}" on {ours}: motion cannot'
            f" be retargeted between the two{hint}"
        )
