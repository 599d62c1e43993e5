"""A clip's poses at any moment, mirrored or not, in the form that blends.

In that form the hips hang from nothing, so that their place is in the world, and joints that
do not travel (a dummy root) stay at rest.
"""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints, Quats
from ..base.signals import direction
from ..base.skeleton import (
    Poses,
    WorldPoses,
    at_height,
    from_above,
    rest_heads,
    subtree,
    to_local,
    to_world,
)
from .library_model import Body, Clip, Library
from .mirror import mirror
from .soles import lowest_skin
from .survey import lineage


def free_parents(library: Library) -> Ints:
    """The skeleton's parents, cut above the hips and around any joint that does not travel."""
    parents, travels = library.skeleton.parents, library.body.travels
    carried = (parents >= 0) & travels & travels[parents]
    carried[library.body.hips] = False
    return np.where(carried, parents, -1)


def carriers(library: Library) -> Ints:
    """The joints to move in order to move the character: the hips, and any loose beside them."""
    return np.flatnonzero(library.body.travels & (free_parents(library) < 0))


def leg_joints(library: Library) -> Flags:
    parents = library.skeleton.parents
    return np.any([subtree(parents, leg.thigh) for leg in library.body.legs], axis=0)


def upper_body(library: Library) -> Flags:
    """All that hangs from the hips, but the legs, and all that carries an animal's."""
    flags = ~leg_joints(library) & (free_parents(library) >= 0)
    for leg in library.body.legs if library.body.four_legged else ():
        flags[lineage(library.skeleton.parents, leg.thigh)] = False
    return flags


def interpolate(poses: Poses, at: Floats) -> Poses:
    """At fractional frames. Beyond either end the pose holds."""
    at = np.clip(at, 0, len(poses) - 1)
    before = at.astype(int)
    a, b = poses[before], poses[np.minimum(before + 1, len(poses) - 1)]
    return mix(a, b, at - before)


def mix(a: Poses, b: Poses, share: Floats) -> Poses:
    """From a at share 0 to b at share 1; share is (frames,)."""
    offsets = a.offsets + (b.offsets - a.offsets) * share[:, None, None]
    return Poses(quat.mix(a.rotations, b.rotations, share[:, None]), offsets)


def concatenate(parts: list[Poses]) -> Poses:
    rotations = np.concatenate([part.rotations for part in parts])
    return Poses(rotations, np.concatenate([part.offsets for part in parts]))


def play(clip: Clip, seconds: Floats) -> Poses:
    return interpolate(clip.poses, seconds * clip.fps)


def set_free(library: Library, poses: Poses, mirrored: Flags) -> Poses:
    """Poses as a clip holds them, on `free_parents`, with the flagged frames mirrored."""
    body, parents = library.body, free_parents(library)
    world = to_world(library.skeleton.parents, poses)
    free = to_local(parents, world)
    if mirrored.any():
        original = world[np.flatnonzero(mirrored)]
        turned = to_local(parents, WorldPoses(mirror(body, original), original.heads))
        free.rotations[mirrored] = turned.rotations
        tops = carriers(library)
        free.offsets[np.ix_(mirrored, tops)] = original.heads[:, body.twins[tops]] * [-1, 1, 1]
    free.rotations[:, ~body.travels] = quat.IDENTITY
    free.offsets[:, ~body.travels] = rest_heads(library.skeleton)[~body.travels]
    return free


def move(library: Library, free: Poses, turn: Ground, place: Ground) -> Poses:
    """Each frame turned about the vertical through its hips, with the hips then put over place."""
    tops = carriers(library)
    rotations, offsets = free.rotations.copy(), free.offsets.copy()
    yaw = quat.about_axis(2, np.angle(turn))[:, None]
    rotations[:, tops] = quat.multiply(yaw, rotations[:, tops])
    around = from_above(offsets[:, tops] - offsets[:, [library.body.hips]])
    ground = place[:, None] + turn[:, None] * around
    offsets[:, tops, 0], offsets[:, tops, 1] = ground.real, ground.imag
    return Poses(rotations, offsets)


def moved(body: Body, world: WorldPoses, shifts: Floats, turns: Quats | None = None) -> WorldPoses:
    """The whole body on each frame, turned about its hips and then shifted."""
    rotations, heads, joints = world.rotations.copy(), world.heads.copy(), body.travels
    if turns is not None:
        hips = heads[:, [body.hips]]
        heads[:, joints] = hips + quat.rotate(turns[:, None], heads[:, joints] - hips)
        rotations[:, joints] = quat.multiply(turns[:, None], rotations[:, joints])
    heads[:, joints] += shifts[:, None]
    return WorldPoses(rotations, heads)


def girdles(body: Body, heads: Floats) -> Floats:
    """(..., pairs, 3) midway between the tops of each pair of legs."""
    tops = heads[..., [leg.thigh for leg in body.legs], :]
    return (tops[..., ::2, :] + tops[..., 1::2, :]) / 2


def lifted(body: Body, world: WorldPoses, lifts: Floats) -> tuple[WorldPoses, Quats]:
    """With each girdle raised by its own (frames, pairs); and the pitch of the body that takes."""
    pitch = pitch_for(body, world.heads, lifts)
    turns = quat.from_rotation_vector(pitch)
    rises = lifts[:, :1] * np.array([0.0, 0.0, 1.0])
    return moved(body, world, rises, turns if body.four_legged else None), turns


def pitch_for(body: Body, heads: Floats, lifts: Floats) -> Floats:
    """(frames, 3) rotation vectors about the hips, which make up the difference in the lifts."""
    back = girdles(body, heads)[:, -1] - heads[:, body.hips]
    length = np.maximum(quat.length(back), 1e-9)
    rise = np.arcsin(np.clip((back[:, 2] + lifts[:, -1] - lifts[:, 0]) / length, -1, 1))
    rise -= np.arcsin(np.clip(back[:, 2] / length, -1, 1))
    return at_height(-1j * direction(from_above(back)) * rise)


def facing(body: Body, heads: Floats) -> Ground:
    """Square to the line between the thighs; or along an animal, from those to its shoulders."""
    if body.four_legged:
        hind, fore = np.moveaxis(from_above(girdles(body, heads)), -1, 0)
        return direction(fore - hind)
    left, right = body.legs
    return direction(-1j * from_above(heads[..., left.thigh, :] - heads[..., right.thigh, :]))


def foot_points(body: Body, world: WorldPoses) -> Floats:
    """(frames, side, 2, 3): each foot's ankle, then its ball."""
    ankles = [leg.ankle for leg in body.legs]
    reach = quat.rotate(world.rotations[:, ankles], np.array([leg.ball for leg in body.legs]))
    balls = world.heads[:, ankles] + reach
    for side, leg in enumerate(body.legs):
        if leg.toe != leg.ankle:
            balls[:, side] = world.heads[:, leg.toe]
    return np.stack([world.heads[:, ankles], balls], axis=2)


def contact_points(body: Body, world: WorldPoses) -> Floats:
    """As `foot_points`, but an animal walks on its toes, so both points are its ball."""
    points = foot_points(body, world)
    return points[:, :, [1, 1]] if body.four_legged else points


def clearances(body: Body, world: WorldPoses, floor: Floats) -> Floats:
    """(frames, side) each foot's height over the floor: its skin's, or else its heel's or ball's.

    `floor` (side, 2) is how high the ankle and the ball of a flat foot are.
    """
    heights = (contact_points(body, world)[..., 2] - floor).min(axis=2)
    for side, leg in enumerate(body.legs):
        if leg.sole is not None:
            heights[:, side] = lowest_skin(leg, world)
    return heights


def nose_of(library: Library) -> int:
    """The joint that an animal at rest has furthest ahead, of those that carry no leg."""
    heads, loose = rest_heads(library.skeleton), upper_body(library)
    ahead = (from_above(heads) * facing(library.body, heads).conj()).real
    return int(np.where(loose, ahead, -np.inf).argmax())


def body_length(library: Library) -> float:
    """Metres from the hips to an animal's nose, seen from above. A person has none."""
    if not library.body.four_legged:
        return 0.0
    heads = from_above(rest_heads(library.skeleton))
    return float(abs(heads[nose_of(library)] - heads[library.body.hips]))
