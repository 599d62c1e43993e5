"""How the actor walks, measured once: all that made motion needs in order to look like theirs.

Poses here face +X, with the hips over the origin, so the left side is +Y.
"""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground, Ints, Quats
from ..base.signals import direction
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, to_world
from ..graph.gaits import stride_phase
from ..graph.graph_model import RATE, Gait, Graph
from ..graph.stride_shapes import poses_at
from ..library.leg_ik import LegIK, set_rotation
from ..library.library_model import Library
from ..library.retarget.mapping import find_parts
from ..library.sampling import (
    carriers,
    foot_points,
    free_parents,
    leg_joints,
)
from ..library.survey import lineage

SIDES = np.array([1, -1])  # which way each foot lies from the middle, along Y
LEAST_FRAMES, MOST_FRAMES = 12, 400  # of walking, to measure from
LEAST_STRIDE, LEAST_SPLIT = 0.3, 0.01  # hip heights by which the feet pass each other, and part
STRAIGHT = 0.994  # of a leg's length, in a stand: the knees are bent by about 12 degrees
STANCE = 0.1  # hip heights from the middle to each ankle, at least
HIPS_AHEAD = 0.04  # hip heights from the ankles to the hip joints: the weight is over mid-foot
TOE_OUT = np.radians([5, 14])
HEEL_OFF, HEEL_STRIKE = np.radians([30, 55]), np.radians([8, 22])  # the bounds of a foot's pitch


@dataclass(frozen=True, eq=False)
class Manner:
    library: Library
    floor: Floats  # as a graph's
    stand: WorldPoses  # one frame: the walk's mean posture, over feet side by side
    # (2, joints, 3) how far each joint turns for a metre of each of `leg_splits`.
    swing: Floats
    back: list[int]  # the joints above the hips, up to the head
    stance: Ground  # (side,) where the ankles are in a stand
    toe_out: float  # radians, as are the next two
    heel_off: float
    heel_strike: float
    flat: Quats  # (side, ankle or toe, 4) the rotations of a flat foot that points along +X
    ball: Floats  # (side, 3) from the ankle, in that foot
    step_length: float  # metres
    step_width: float
    step_seconds: float

    @property
    def size(self) -> float:
        return self.library.body.hip_height


def leg_splits(ankles: Floats, heading: Ground | complex) -> Floats:
    """(frames, 2) how far the left ankle is ahead of the right, and how far above it."""
    split = ankles[:, 0] - ankles[:, 1]
    return np.c_[(from_above(split) * np.conj(heading)).real, split[:, 2]]


def measure_manner(library: Library, graph: Graph, walking: Flags) -> Manner | None:
    """From the most ordinary of these frames. None if too few of them are a walk, with steps."""
    frames, body, measured = _ordinary(graph, walking), library.body, graph.frames
    if len(frames) < LEAST_FRAMES:
        return None
    parents, size = free_parents(library), body.hip_height
    poses = poses_at(library, graph, frames, direction(measured.velocity[frames]))
    world = to_world(parents, poses)
    feet = foot_points(body, world)
    splits = leg_splits(feet[:, :, 0], 1)
    if np.ptp(splits[frames < graph.originals, 0]) < LEAST_STRIDE * size:
        return None
    soles = feet[:, :, 1] - feet[:, :, 0]
    rest = graph.floor[:, 1] - graph.floor[:, 0]
    pitch = np.arcsin(np.clip(rest / quat.length(soles), -1, 1))
    pitch -= np.arcsin(soles[..., 2] / quat.length(soles))
    # The flattest frames on which each foot is planted.
    level = (np.abs(pitch) + ~measured.contacts[frames].all(axis=2)).argsort(axis=0)
    level, yaws = level[: max(len(frames) // 8, 1)].T, np.angle(from_above(soles))
    flat, ball = np.empty((2, 2, 4)), np.empty((2, 3))
    for side, (leg, rows) in enumerate(zip(body.legs, level, strict=True)):
        undo = quat.about_axis(2, -yaws[rows, side])
        flat[side] = quat.mean(
            quat.multiply(undo[:, None], world.rotations[rows][:, [leg.ankle, leg.toe]])
        )
        ball[side] = quat.rotate(undo, soles[rows, side]).mean(axis=0)

    mean = quat.mean(poses.rotations)
    turns = quat.to_rotation_vector(quat.multiply(quat.inverse(mean), poses.rotations))
    splits = splits - splits.mean(axis=0)
    # Where the feet hardly part, what the body does then says nothing of how it swings.
    spread = splits.T @ splits + len(frames) * (LEAST_SPLIT * size) ** 2 * np.eye(2)
    swing = np.linalg.solve(spread, splits.T @ turns.reshape(len(frames), -1))
    legs = leg_joints(library)
    posture = Poses(mean[None], poses.offsets.mean(axis=0)[None].astype(float))
    heads = to_world(parents, posture).heads[0]
    joints = heads[[[leg.thigh, leg.knee, leg.ankle] for leg in body.legs]]
    sockets, length = from_above(joints[:, 0]), quat.length(np.diff(joints, axis=1)).sum(axis=1)
    half = max(abs(sockets[0] - sockets[1]) / 2, STANCE * size)
    posture.offsets[0, carriers(library), 2] += (
        graph.floor[:, 0] + STRAIGHT * length - joints[:, 0, 2]
    ).min()

    stance, world = (
        sockets.mean() - HIPS_AHEAD * size + 1j * half * SIDES,
        to_world(parents, posture),
    )
    toe_out = float(np.clip(np.mean(yaws[level, [[0], [1]]].T * SIDES), *TOE_OUT))
    for side, leg in enumerate(body.legs):
        ankle, out = (
            at_height(stance[[side]], graph.floor[side, 0]),
            quat.about_axis(2, toe_out * SIDES[[side]]),
        )
        for _ in range(4):  # each reach keeps some of the knee's bend
            LegIK(library, world, leg, np.zeros(1)).reach(world, ankle, quat.IDENTITY[None])
        for joint, rotation in zip((leg.ankle, leg.toe), flat[side], strict=True):
            set_rotation(library, world, joint, quat.multiply(out, rotation))

    phase = stride_phase(measured.feet)
    cadence = np.abs(np.angle(phase[frames + 1] * phase[frames].conj())).mean() * RATE / np.pi
    seconds = float(np.clip(1 / max(cadence, 1e-3), 0.35, 0.9))
    head = find_parts(library.skeleton, body).get("head", int(heads[:, 2].argmax()))
    return Manner(
        library=library,
        floor=graph.floor,
        stand=world,
        swing=swing.reshape(2, -1, 3) * ~legs[:, None],
        back=[j for j in lineage(parents, head) if j != body.hips and not legs[j]],
        stance=stance,
        toe_out=toe_out,
        heel_off=float(np.clip(np.percentile(pitch, 90), *HEEL_OFF)),
        heel_strike=float(np.clip(-np.percentile(pitch, 4), *HEEL_STRIKE)),
        flat=flat,
        ball=ball,
        step_length=float(measured.pace[frames].mean() * seconds),
        step_width=float(max(np.mean(feet[:, 0, 0, 1] - feet[:, 1, 0, 1]), STANCE * size)),
        step_seconds=seconds,
    )


def _ordinary(graph: Graph, walking: Flags) -> Ints:
    """Straight, at middling paces, in the usual posture. Their mirror images cancel any lean."""
    measured, originals = graph.frames, graph.originals
    frames = np.flatnonzero((walking & (measured.gaits & Gait.WALK > 0))[: originals - 1])
    frames = frames[graph.track[frames] == graph.track[frames + 1]]
    if not len(frames):
        return frames
    off_pace = np.abs(measured.pace - np.median(measured.pace[frames]))
    for unusual in measured.gaits & Gait.TURN, measured.oddness, off_pace:
        kept = frames[unusual[frames] <= np.percentile(unusual[frames], 65)]
        frames = kept if len(kept) >= MOST_FRAMES // 4 else frames
    frames = frames[:: len(frames) // MOST_FRAMES + 1]
    return np.r_[frames, frames + originals] if graph.settings.mirror else frames
