"""How unlike a key pose each frame is, and how well each can lead into one in a given time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..base.arrays import Floats
from ..base.skeleton import WorldPoses, at_height, from_above, to_world
from ..graph.graph_model import RATE, UNUSUAL, USUAL_POSTURE, Graph
from ..graph.measuring import main_joints
from ..graph.stride_shapes import poses_at
from ..library.library_model import Library
from ..library.sampling import facing, free_parents
from .costs import Cost, CostTerm
from .guides import soft_square
from .states import STEP, States, moves_of
from .style import COSTS, Style

OFF_POSE = 0.022  # hip heights RMS that cost 1
FORESEEN = 2.5  # seconds before a pose, from which the way into it is known
OTHER_GAIT = 4.0  # cost per second of a jump, a crouch or the like that neither pose is in
GIVE_IN_A_TURN = 0.2  # m/s for each radian squared, as a way that turns is longer than its chord
MATCHES = 40  # frames that say what kind of motion a pose is in
CHUNK = 20_000  # frames posed at a time


def _clouds(library: Library, heads: Floats) -> Floats:
    """(frames, 3 * joints) as the hips see them, so that squared distances are mean ones."""
    body, joints = library.body, main_joints(library)
    flat = from_above(heads[:, joints] - heads[:, [body.hips]]) / facing(body, heads)[:, None]
    points = at_height(flat, heads[:, joints, 2] - [body.hip_height]) / body.hip_height
    return (points.reshape(len(heads), -1) / np.sqrt(joints.sum())).astype("f4")


@lru_cache(maxsize=1)
def _every_frame(library: Library, graph: Graph) -> Floats:
    known = np.isin(graph.tracks.keys, [clip.key for clip in library.clips])[graph.track]
    clouds = np.ones((len(known), 3 * main_joints(library).sum()), "f4")
    for frames in np.array_split(np.flatnonzero(known), len(known) // CHUNK + 1):
        poses = poses_at(library, graph, frames, graph.frames.facing[frames])
        clouds[frames] = _clouds(library, to_world(free_parents(library), poses).heads)
    return clouds


def _give(pace: float) -> float:
    """m/s by which a frame may differ from a mean pace, for a cost of 1."""
    return 0.25 + 0.15 * pace


def pose_costs(
    library: Library, graph: Graph, pose: WorldPoses, velocity: complex | None
) -> Floats:
    """(frames,) 0 for the most alike. Past a few times OFF_POSE it grows more slowly."""
    clouds, own = _every_frame(library, graph), _clouds(library, pose.heads)[0]
    squares = np.einsum("fx,fx->f", clouds, clouds) - 2 * clouds @ own + own @ own
    costs = 8 * np.sqrt(16 + np.maximum(squares, 0).astype(float) / OFF_POSE**2)
    if velocity is not None:
        going = velocity / facing(library.body, pose.heads[0])
        off = np.abs(graph.frames.velocity * graph.frames.facing.conj() - going)
        costs += soft_square(off / (2 * _give(abs(velocity))), 3)
    return costs - costs.min()


@dataclass(frozen=True, eq=False)
class IntoPose(CostTerm):
    """Motion unlike the poses at either end, and the beam's view of the way into the last."""

    frames: Floats  # cost per second
    ahead: Floats  # (moves, frames) the least cost from each frame, with so many moves to go
    ticks: int  # on the clock at the pose

    def of_frames(self, style: Style) -> Cost:
        return self.frames

    def foreseen(self, style: Style, states: States) -> Cost:
        moves = np.clip((self.ticks - states.clock) // STEP, 0, len(self.ahead) - 1)
        return self.ahead[moves, states.frame]


def into_pose(
    style: Style, ends: list[Floats], ending: Floats, ticks: int, going: complex, turn: float
) -> IntoPose:
    """`ends` are the poses' own costs, `ending` that of arriving on each frame.

    `going` is the mean velocity as the body faces, and `turn` the angle between the poses.
    """
    measured, size = style.graph.frames, style.hip_height
    best = np.concatenate(
        [np.argsort(np.where(style.allowed, own, np.inf))[:MATCHES] for own in ends]
    )
    usual = max(float(np.percentile(measured.oddness[best], 75)) / size, USUAL_POSTURE)
    frames = np.clip((measured.oddness / size - usual) / (2 * COSTS.odd_posture), 0, 3) ** 2
    frames += OTHER_GAIT * (
        measured.gaits & UNUSUAL & ~np.bitwise_or.reduce(measured.gaits[best]) > 0
    )
    off = np.abs(measured.velocity * measured.facing.conj() - going)
    frames += soft_square(off / (_give(abs(going)) + GIVE_IN_A_TURN * abs(turn) ** 2), 4)

    moves, run_end, every = moves_of(style.graph), style.outer.run_end, np.arange(len(frames))
    links = np.sort(style.outer.links)
    source, target = moves.source[links], moves.target[links]
    firsts = np.flatnonzero(np.diff(source, prepend=-1))
    # Retiming lets it arrive a little early or late.
    at = np.minimum(every + ticks % STEP + np.array([[-2], [0], [2]]), run_end).clip(0)
    ahead = [np.where(style.allowed, ending[at].min(axis=0), np.inf)]
    for _ in range(min(ticks, round(FORESEEN * RATE)) // STEP):
        then = ahead[-1] + frames * STEP / RATE
        now = np.where(every + STEP <= run_end, then.take(every + STEP, mode="clip"), np.inf)
        for before in range(STEP if len(links) else 0):
            end = target + STEP - before
            through = np.where(end <= run_end[target], then.take(end, mode="clip"), np.inf)
            through = np.minimum.reduceat(through + style.transition_costs[links], firsts)
            start = source[firsts] - before
            now[start] = np.minimum(now[start], through)
        ahead.append(now)
    return IntoPose(frames, np.array(ahead, "f4"), ticks)
