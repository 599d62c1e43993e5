"""A rest pose fit for an armature: upright, facing -Y, with its feet on the floor."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.skeleton import Poses, Skeleton, rest_heads, subtree
from .anatomy import Anatomy
from .floor import BALL_HEIGHT, PAD_HEIGHT
from .foot_shape import UP
from .library_model import Body, Library
from .mirror import reflect
from .survey import frame_of, lineage
from .symmetry import FLIP
from .tips import bone_tips

UPRIGHT_BONE = 0.85  # the cosine of a leg's or the spine's lean, in a figure that stands
FLAT_FOOT = 0.85  # the cosine of a sole's tilt
RAISED_ARM = 0.5  # the sine of an arm's rise: all bones in a line is no pose to rig in
LOPSIDED = 0.15  # leg lengths between a joint and the mirror image of its twin
KNEE_BEND = 0.03  # radians at the thigh, so that IK knows which way the knee goes
UPPER_ARM = np.array([1.0, 0.0, -1.0])  # an A-pose, halfway between hanging and a T
FOREARM = np.array([1.0, -0.2, -1.0])


def empty_library(source: Skeleton, anatomy: Anatomy) -> Library:
    """A library with a rest pose and no clips. `source` is in metres, with its file's axes."""
    if anatomy.body.four_legged:
        rest = _symmetric(anatomy.body, anatomy.usual)
    elif (own := _own_rest(source, anatomy)) is not None:
        rest = own
    else:
        rest = _standing_rest(source, anatomy)
    idle = ~anatomy.body.travels
    rest[idle] = anatomy.usual[idle]
    body = _body_at_rest(anatomy.body, source, rest)
    skeleton = _on_the_floor(_posed(source, rest), body, anatomy)
    skeleton = replace(skeleton, tips=bone_tips(skeleton, body, anatomy.spine))
    return Library(skeleton, body, (), anatomy.weights, rest)


def against_rest(library: Library, poses: Poses, turn: Quats, scale: float) -> Poses:
    """A source's poses, turned upright and scaled, as changes from the library's rest pose."""
    parents, rest = library.skeleton.parents, library.source_rest
    above = np.where(parents[:, None] < 0, turn, rest[parents])
    # Both changes are linear, so each is one small matrix a joint.
    basis = np.eye(4)[:, None]
    turns = quat.multiply(quat.multiply(above, basis), quat.inverse(rest)).swapaxes(0, 1)
    shifts = quat.rotate(above, np.eye(3)[:, None] * scale).swapaxes(0, 1)

    def changed(values: Floats, matrices: Floats) -> Floats:
        by_joint = values.astype(np.float32).swapaxes(0, 1) @ matrices.astype(np.float32)
        return np.ascontiguousarray(by_joint.swapaxes(0, 1))

    return Poses(changed(poses.rotations, turns), changed(poses.offsets, shifts))


def _posed(source: Skeleton, rotations: Quats) -> Skeleton:
    """The skeleton with these world rotations as its rest pose."""
    offsets = quat.rotate(rotations[source.parents], source.offsets)
    return replace(source, offsets=offsets, tips=quat.rotate(rotations, source.tips))


def _own_rest(source: Skeleton, anatomy: Anatomy) -> Quats | None:
    """The file's rest pose turned to face -Y, if it is a standing figure."""
    body, heads = anatomy.body, rest_heads(source)
    left, right = body.legs

    def nearest_axis(vector: Floats) -> Floats:
        return np.eye(3)[np.abs(vector).argmax()] * np.sign(vector)

    across = nearest_axis(heads[left.thigh] - heads[right.thigh])
    thighs, ankles = heads[[left.thigh, right.thigh]], heads[[left.ankle, right.ankle]]
    up = nearest_axis(thighs.sum(0) - ankles.sum(0))
    if not quat.cross(across, up).any():
        return None
    turn = quat.inverse(frame_of(across, up))
    heads = quat.rotate(turn, heads - heads[body.hips])

    bones = [pair for leg in body.legs for pair in ((leg.knee, leg.thigh), (leg.ankle, leg.knee))]
    if len(anatomy.spine) > 2:
        bones.append((anatomy.spine[0], anatomy.spine[-1]))
    upright = all(quat.normalize(heads[b] - heads[a])[2] > UPRIGHT_BONE for a, b in bones)
    flat = all(2 * quat.dot(turn, foot.flat) ** 2 - 1 > FLAT_FOOT for foot in anatomy.feet)
    misses = quat.length(heads[body.twins] * FLIP - heads)[anatomy.weights > 0]
    even = misses.max() < LOPSIDED * anatomy.limbs.leg_length
    arms = (quat.normalize(heads[arm.end] - heads[arm.top]) for arm in anatomy.limbs.arms)
    relaxed = all(arm[2] < RAISED_ARM for arm in arms)
    return np.tile(turn, (len(heads), 1)) if upright and flat and even and relaxed else None


def _standing_rest(source: Skeleton, anatomy: Anatomy) -> Quats:
    """The usual pose with its back and limbs straightened, and made symmetric."""
    body, parents = anatomy.body, source.parents
    rest = _symmetric(body, anatomy.usual)

    def bone(start: int, end: int) -> Floats:
        heads = rest_heads(_posed(source, rest))
        return heads[end] - heads[start]

    def turn(joint: int, by: Quats) -> None:
        below = subtree(parents, joint)
        rest[below] = quat.multiply(by, rest[below])

    if len(anatomy.spine) > 2:
        turn(anatomy.trunk, quat.between(bone(anatomy.trunk, anatomy.spine[-1]), UP))
    for foot in anatomy.feet:
        leg = foot.limb
        turn(leg.thigh, quat.between(bone(leg.thigh, leg.knee), np.array([0, -KNEE_BEND, -1])))
        turn(leg.knee, quat.between(bone(leg.knee, leg.ankle), np.array([0, KNEE_BEND, -1])))
        hinge = quat.rotate(rest[parents[leg.knee]], leg.hinge)
        turn(leg.thigh, quat.about_axis(2, -np.arctan2(hinge[1], hinge[0])))
        turn(leg.ankle, quat.multiply(foot.flat, quat.inverse(rest[leg.ankle])))
    for arm in anatomy.limbs.arms:
        side = FLIP if bone(body.twins[arm.top], arm.top)[0] < 0 else 1
        turn(arm.top, quat.between(bone(arm.top, arm.middle), UPPER_ARM * side))
        turn(arm.middle, quat.between(bone(arm.middle, arm.end), FOREARM * side))
    return _symmetric(body, rest)


def _symmetric(body: Body, pose: Quats) -> Quats:
    mirrored = quat.multiply(reflect(pose[body.twins]), body.mirror_fix)
    return quat.mix(pose, mirrored, np.full(len(pose), 0.5))


def _body_at_rest(body: Body, source: Skeleton, rest: Quats) -> Body:
    """The same body, for joints whose axes are the world's in that rest pose."""
    legs = tuple(
        replace(
            leg,
            ball=quat.rotate(rest[leg.ankle], leg.ball),
            hinge=quat.rotate(rest[source.parents[leg.knee]], leg.hinge),
        )
        for leg in body.legs
    )
    mirrored = quat.multiply(reflect(rest[body.twins]), body.mirror_fix)
    fix = quat.multiply(mirrored, quat.inverse(rest))
    return replace(body, legs=legs, mirror_fix=fix)


def _on_the_floor(skeleton: Skeleton, body: Body, anatomy: Anatomy) -> Skeleton:
    """With the hips over the origin, and whatever carries the body at the origin."""
    offsets = skeleton.offsets.copy()
    offsets[lineage(skeleton.parents, anatomy.trunk)[:-1]] = 0
    heads = rest_heads(replace(skeleton, offsets=offsets))
    balls = np.mean([heads[leg.ankle, 2] + leg.ball[2] for leg in body.legs[:2]])
    floor = balls - (PAD_HEIGHT if body.four_legged else BALL_HEIGHT) * anatomy.limbs.leg_length
    offsets[anatomy.trunk] -= [*heads[body.hips, :2], floor]
    return replace(skeleton, offsets=offsets)
