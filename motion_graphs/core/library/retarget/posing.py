"""One figure's poses on another of the same leg length, frame by frame.

The torso, feet and shoulders copy the change from standing at ease, so each keeps its own build.
Limbs copy their direction and their fold, so a T-pose and an A-pose come out alike, and a knee
or an elbow turns about its own hinge only.
"""

import numpy as np

from ...base import quat
from ...base.arrays import Floats, Quats
from ...base.skeleton import Poses, WorldPoses, rest_heads, subtree, to_world
from ..sampling import carriers, free_parents
from ..survey import frame_of, lineage
from .animal_figure import way_out
from .body_parts import SIDES, is_twist, limbs_of
from .figure import FORWARD, Figure, trunk_of
from .mapping import find_fingers

CLEAR_FOLD = 0.35  # the sine of a fold that shows its plane as surely as the joint's own axes do
LEAST_FOLD = 0.02  # radians: a limb never bends backward, and IK can tell which way it goes
FOREARM_TWIST = 0.5  # of the hand's, for a forearm with no twist bones: spares wrist and elbow
FINGER_CURL = np.radians([15, 40, 55])  # of each bone from the forearm, in a hand at ease

Turns = dict[int, Quats]  # (frames, 4) world rotations, by joint


def repose(source: Figure, target: Figure, motion: WorldPoses, twist: bool = True) -> WorldPoses:
    """The motion on the target, with hips over the source's. `twist` rolls forearms with hands."""
    turns = _turns(source, target, motion, twist)
    skeleton, parents = target.skeleton, free_parents(target.library)
    heads, tops = rest_heads(skeleton), carriers(target.library)
    hips = target.parts["hips"]
    world = np.tile(quat.IDENTITY, (len(motion), len(parents), 1))
    for joint in np.flatnonzero(target.library.body.travels).tolist():
        above = turns[hips] if parents[joint] < 0 else world[:, parents[joint]]
        world[:, joint] = turns.get(joint, above)

    above = np.where(parents[:, None] < 0, quat.IDENTITY, world[:, parents])
    offsets = np.tile(np.where(parents[:, None] < 0, heads, skeleton.offsets), (len(motion), 1, 1))
    offsets[:, tops] = quat.rotate(turns[hips][:, None], heads[tops] - heads[hips])
    posed = to_world(parents, Poses(quat.multiply(quat.inverse(above), world), offsets))

    shift = motion.heads[:, source.parts["hips"]] - posed.heads[:, hips]
    shift[:, 2] = _thighs_over_ankles(source, motion) - _thighs_over_ankles(target, posed)
    posed.heads[:, target.library.body.travels] += shift[:, None]
    return posed


def driven_joints(source: Figure, target: Figure, twist: bool = True) -> list[int]:
    """The target's joints that a retarget turns. The others only follow their parents."""
    rest = WorldPoses(source.ease[None], rest_heads(source.skeleton)[None])
    return sorted({*_turns(source, target, rest, twist), *carriers(target.library).tolist()})


def _thighs_over_ankles(figure: Figure, world: WorldPoses) -> Floats:
    thighs = [leg.thigh for leg in figure.library.body.legs]
    return world.heads[:, thighs, 2].mean(axis=1) - figure.floor[:, 0].mean()


def _turns(source: Figure, target: Figure, motion: WorldPoses, twist: bool) -> Turns:
    changes = quat.multiply(motion.rotations, quat.inverse(source.ease))
    copied = {
        target.parts[part]: changes[:, source.parts[part]]
        for part in source.parts.keys() & target.parts.keys() - {"root"}
    }
    copied[trunk_of(target.skeleton, target.parts)] = copied[target.parts["hips"]]
    copied |= _back(source, target, changes, "hips", "chest")
    copied |= _back(source, target, changes, "neck", "head")
    if target.library.body.four_legged:
        copied |= _animal_joints(source, target, changes)
    turns = {joint: quat.multiply(own, target.ease[joint]) for joint, own in copied.items()}
    if target.library.body.four_legged:  # its legs are then fitted to its paws
        return turns
    limbs = limbs_of(source.parts).keys() & limbs_of(target.parts).keys()
    for part in limbs:
        turns |= _limb(source, target, motion, part)
    for side in SIDES:
        if f"{side}_upper_arm" in limbs:
            turns |= _hand(source, target, motion, side)
            turns |= _forearm_twist(target, turns, side) if twist else {}
    return turns


def _back(source: Figure, target: Figure, changes: Quats, low: str, high: str) -> Turns:
    """Each joint between two parts turns as the source does that far along."""
    if not {low, high} <= source.parts.keys() & target.parts.keys():
        return {}
    theirs, ours = (_way(own, low, high) for own in (source, target))
    turns = _along(source, target, changes, theirs, ours)
    return {joint: turns[joint] for joint in ours[1:-1]}


def _animal_joints(source: Figure, target: Figure, changes: Quats) -> Turns:
    legs = list(zip(source.library.body.legs, target.library.body.legs, strict=True))
    turns = {own.hock: changes[:, leg.long_bones[2]] for leg, own in legs if own.hock >= 0}
    above = source.skeleton.parents
    turns |= {own.socket: changes[:, above[leg.thigh]] for leg, own in legs if own.socket >= 0}
    if "tail" in source.parts and "tail" in target.parts:
        theirs, ours = (way_out(own.skeleton, own.parts["tail"]) for own in (source, target))
        turns |= _along(source, target, changes, theirs, ours)
    return turns


def _along(
    source: Figure, target: Figure, changes: Quats, theirs: list[int], ours: list[int]
) -> Turns:
    known, wanted, turns = _stations(source, theirs), _stations(target, ours), {}
    for joint, at in zip(ours, np.interp(wanted, known, np.arange(len(known))), strict=True):
        a, b = theirs[int(at)], theirs[min(int(at) + 1, len(theirs) - 1)]
        turns[joint] = quat.mix(changes[:, a], changes[:, b], np.full(len(changes), at % 1))
    return turns


def _way(figure: Figure, low: str, high: str) -> list[int]:
    """The joints from one part to the other."""
    parents, first = figure.skeleton.parents, figure.parts[low]
    before = lineage(parents, first)
    return [first, *(j for j in lineage(parents, figure.parts[high]) if j not in before)]


def _stations(figure: Figure, way: list[int]) -> Floats:
    """How far along the middle of each bone is."""
    if len(way) < 2:
        return np.array([0.5])
    lengths = quat.length(np.diff(rest_heads(figure.skeleton)[way], axis=0))
    lengths = np.r_[lengths, lengths[-1:]] + 1e-9
    middles = np.cumsum(lengths) - lengths / 2
    return (middles - middles[0]) / (middles[-1] - middles[0])


def _limb(source: Figure, target: Figure, motion: WorldPoses, part: str) -> Turns:
    theirs, ours = limbs_of(source.parts)[part], limbs_of(target.parts)[part]
    top, middle, end = (motion.heads[:, joint] for joint in theirs)
    upper, lower = quat.normalize(middle - top), quat.normalize(end - middle)
    own = quat.rotate(motion.rotations[:, theirs[0]], source.hinges[part])
    normal = quat.cross(upper, lower)
    shown = np.maximum(quat.dot(normal, own), 0)[:, None]
    hinge = quat.normalize(normal * shown + CLEAR_FOLD**2 * own)
    fold = np.abs(np.arctan2(np.maximum(quat.dot(normal, hinge), 0), quat.dot(upper, lower)))

    upper, lower = np.diff(rest_heads(target.skeleton)[ours], axis=0)
    axis = target.hinges[part]
    at_rest = np.arctan2(quat.cross(upper, lower) @ axis, upper @ lower)
    bend = quat.from_rotation_vector(axis * (np.hypot(fold, LEAST_FOLD) - at_rest)[:, None])
    folded = frame_of(axis, upper + quat.rotate(bend, lower))
    aim = quat.multiply(frame_of(hinge, end - top), quat.inverse(folded))
    return {ours[0]: aim, ours[1]: quat.multiply(aim, bend)}


def _hand(source: Figure, target: Figure, motion: WorldPoses, side: str) -> Turns:
    """Turns a hand and its fingers. With no knuckles to go by, its thumb rests pointing ahead."""
    figures = source, target
    hands = [own.parts[f"{side}_hand"] for own in figures]
    fingers = [find_fingers(own.skeleton, hand) for own, hand in zip(figures, hands, strict=True)]
    shared = [name for name in fingers[0] if name in fingers[1]]
    knuckles = [name for name in shared if name != "thumb"]
    frames = []
    for figure, hand, own in zip(figures, hands, fingers, strict=True):
        heads = rest_heads(figure.skeleton)
        along = figure.wrists[side]
        ahead = quat.rotate(quat.inverse(figure.ease[hand]), FORWARD)
        if len(knuckles) > 1:
            row = heads[[own[name][0] for name in knuckles]]
            along, ahead = row.mean(axis=0) - heads[hand], row[0] - row[-1]
        frames.append(frame_of(ahead, along))
    fix = quat.multiply(frames[0], quat.inverse(frames[1]))
    turns = {hands[1]: quat.multiply(motion.rotations[:, hands[0]], fix)}
    if not shared:
        turns |= _relaxed_fingers(target, fingers[1], turns[hands[1]], frames[1], side)
    for name in shared:
        theirs, ours = fingers[0][name], fingers[1][name]
        aimed = np.diff(rest_heads(source.skeleton)[theirs], axis=0)
        bones = np.diff(rest_heads(target.skeleton)[ours], axis=0)
        aims = [quat.between(quat.rotate(fix, b), a) for a, b in zip(aimed, bones, strict=False)]
        for a, b, aim in zip(theirs, ours, aims + aims[-1:], strict=False):
            turns[b] = quat.multiply(motion.rotations[:, a], quat.multiply(aim, fix))
    return turns


def _relaxed_fingers(
    target: Figure, fingers: dict[str, list[int]], hand: Quats, frame: Quats, side: str
) -> Turns:
    """Curls fingers that were modelled flat. `frame` has X toward the thumb, and Z along them."""
    heads, turns = rest_heads(target.skeleton), {}
    ahead, _, along = quat.to_matrix(frame).T
    axis = -ahead if side == SIDES[0] else ahead
    for chain in (chain for name, chain in fingers.items() if name != "thumb" and len(chain) > 1):
        bones = np.diff(heads[chain], axis=0)
        curled = np.arctan2(quat.cross(along, bones) @ axis, bones @ along)
        for joint, wanted, own in zip(chain, FINGER_CURL, [*curled, curled[-1]], strict=False):
            curl = quat.from_rotation_vector(axis * np.clip(wanted - own, 0, wanted))
            turns[joint] = quat.multiply(hand, curl)
    return turns


def _forearm_twist(target: Figure, turns: Turns, side: str) -> Turns:
    skeleton, heads = target.skeleton, rest_heads(target.skeleton)
    forearm, hand = target.parts[f"{side}_forearm"], target.parts[f"{side}_hand"]
    bone = heads[hand] - heads[forearm]
    axis = quat.normalize(bone)
    wrist = quat.multiply(quat.inverse(turns[forearm]), turns[hand])
    roll = np.unwrap(np.angle((wrist[:, 0] + 1j * (wrist[:, 1:] @ axis)) ** 2))
    roll -= 2 * np.pi * np.round(np.median(roll) / (2 * np.pi))
    between = np.flatnonzero(subtree(skeleton.parents, forearm) & ~subtree(skeleton.parents, hand))
    way = lineage(skeleton.parents, hand)
    shares = {
        joint: np.clip((heads[joint] - heads[forearm]) @ bone / (bone @ bone), FOREARM_TWIST, 1)
        for joint in between[1:].tolist()
        if joint in way or is_twist(skeleton.names[joint])
    }
    return {
        joint: quat.multiply(turns[forearm], quat.from_rotation_vector(axis * s * roll[:, None]))
        for joint, s in (shares or {forearm: FOREARM_TWIST}).items()
    }
