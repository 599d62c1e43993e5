"""Adds a playable graph to a character's .glb, within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ..base import quat
from ..base.arrays import Floats
from ..base.errors import RequestError
from ..base.notices import Notice
from ..base.skeleton import WorldPoses, joined
from ..base.wording import listed
from ..formats.glb import Glb, node_value, rotations_of
from ..graph.edits import Cut
from ..graph.graph_model import RATE
from ..graph.measuring import main_joints
from ..library.survey import lineage
from ..passes.transfer import Transfer
from ..search.repertoire import Repertoire
from .graph_extras import KEY, graph_extras
from .intents import GAITS
from .planted_clips import PlantedClip, planted_clips
from .playable import GameGraph, Playable, Unplayable

MEGABYTE = 1e6
BUDGET = 15.0  # megabytes
JOINT_BYTES, OTHER_BYTES = 8, 150  # a first, low guess at what each frame adds to the file
MOST_FRAMES = 60_000  # half an hour: the steering of more would take gigabytes to solve
UNDERSHOOT = 0.96  # of the frames that would just fit, so that a second try is the last
BATCH = 2000  # frames that are posed at once
STILL = 1e-4  # metres, or parts of a quaternion

Tracks = dict[tuple[int, str], Floats]


@dataclass(frozen=True, eq=False)
class GameCharacter:
    glb: bytes  # at rest at the origin, facing +Z, in metres
    scale: float  # its metres to one of the library's
    transfer: Transfer | None
    joints: list[int]  # the nodes of its bones
    legs: list[dict[str, Any]]  # as in the extras
    # (frames, joints, 4, 4) how these poses move each joint from its rest, in the file's space.
    moves: Callable[[WorldPoses], Floats]


@dataclass(frozen=True, eq=False)
class GraphFile:
    data: bytes
    megabytes: float  # less the meshes and textures
    extras: dict[str, Any]
    notices: list[Notice]


def graph_file(
    repertoire: Repertoire, banned: Sequence[Cut], character: GameCharacter, budget: float
) -> GraphFile:
    """The budget is in megabytes."""
    whole = int(np.count_nonzero(repertoire.tagging.usable))
    guess = JOINT_BYTES * np.count_nonzero(main_joints(repertoire.library)) + OTHER_BYTES
    frames, graph = int(min(budget * MEGABYTE / guess, whole, MOST_FRAMES)), None
    try:
        graph = GameGraph(repertoire, banned)
        while True:
            playable = graph.within(frames)
            data, extras, megabytes = _written(playable, character)
            if megabytes <= budget:
                notices = _notices(graph, playable, frames < whole, budget)
                return GraphFile(data, megabytes, extras, notices)
            frames = int(min(frames, playable.shown.sum()) * UNDERSHOOT * budget / megabytes)
    except Unplayable as cause:
        if graph is None or frames == whole:
            raise RequestError(
                f"The library cannot be steered, as {cause}: add clips that walk or run, both"
                " straight and turning, and build the graph again"
            ) from None
        raise RequestError(
            f"A budget of {budget:g} MB holds only {frames / RATE:.0f} s of motion, which is too"
            " little to both turn and keep going: raise it"
        ) from None


def _written(playable: Playable, character: GameCharacter) -> tuple[bytes, dict[str, Any], float]:
    glb, clips = Glb.read(character.glb), list(planted_clips(playable, character.transfer))
    looks = len(glb.binary)
    bones, carriers = _bone_tracks(glb, character, joined(*(clip.poses for clip in clips)))
    root, first = glb.add_parent({"name": "Travel"}), 0
    for clip in clips:
        rows = slice(first, first := first + len(clip.frames))
        tracks = {key: values[rows] for key, values in bones.items()}
        glb.add_animation(clip.name, RATE, tracks | _travel(playable, clip, root, character.scale))
    extras = graph_extras(playable, clips, character.scale) | {"root": root, "carriers": carriers}
    floor = character.transfer.target.floor if character.transfer else playable.steering.graph.floor
    heights = np.multiply(floor, character.scale).tolist()
    extras["legs"] = [
        leg | {"floor": own} for leg, own in zip(character.legs, heights, strict=True)
    ]
    glb.document["extras"] = {KEY: extras}
    data = glb.packed()
    return data, extras, (len(data) - looks) / MEGABYTE


def _bone_tracks(glb: Glb, character: GameCharacter, poses: WorldPoses) -> tuple[Tracks, list[int]]:
    """The tracks that change, and the topmost joints that move. Any other is set on its node."""
    joints, parents = character.joints, glb.parents
    rest = np.array([glb.world_matrix(node) for node in joints])
    above = np.array([glb.world_matrix(parents[node]) for node in joints])
    rows = [joints.index(parents[node]) if parents[node] in joints else -1 for node in joints]
    places, turns = [], []
    for first in range(0, len(poses), BATCH):
        world = character.moves(poses[first : first + BATCH]) @ rest
        carried = np.where(np.less(rows, 0)[:, None, None], above, world[:, rows])
        local = np.linalg.solve(carried, world)
        places.append(local[..., :3, 3].astype("f4"))
        turns.append(rotations_of(local).astype("f4"))
    values = {"rotation": quat.unflip(np.concatenate(turns)), "translation": np.concatenate(places)}
    units = {"rotation": 1, "translation": np.linalg.norm(above[:, :3, 0], axis=1)}
    changes = {
        path: np.ptp(values[path], axis=0).max(axis=1) * units[path] > STILL for path in units
    }
    moves, tracks = changes["rotation"] | changes["translation"], {}
    carriers = [
        row for row in np.flatnonzero(moves) if moves[lineage(np.array(rows), row)].sum() == 1
    ]
    for (row, node), path in product(enumerate(joints), values):
        if changes[path][row] or row in carriers:
            tracks[node, path] = values[path][:, row]
        else:
            glb.document["nodes"][node][path] = node_value(path, values[path][0, row])
    return tracks, [joints[row] for row in carriers]


def _travel(playable: Playable, clip: PlantedClip, node: int, scale: float) -> Tracks:
    """Each clip sets off from the origin, facing +Z."""
    root, frames = playable.steering.root, clip.frames
    heading = root.heading[frames]
    way = (root.place[frames] - root.place[frames[0]]) * np.exp(-1j * heading[0]) * scale
    return {
        (node, "translation"): np.c_[way.imag, np.zeros(len(way)), way.real],
        (node, "rotation"): quat.about_axis(1, heading - heading[0]),
    }


def _notices(graph: GameGraph, playable: Playable, pruned: bool, budget: float) -> list[Notice]:
    notices, advice = [], ", or raise the budget" * pruned
    if pruned:
        seconds, whole = playable.shown.sum() / RATE, graph.repertoire.tagging.usable.sum() / RATE
        text = f"To fit {budget:g} MB, it keeps {seconds:.0f} s of {whole:.0f} s with mirror images"
        notices.append(Notice("pruned", text))
    intents = [policy.intent for policy in playable.policies]
    kept = {own.gait for own in intents if not own.tag}
    kept |= {word for own in intents for word in own.words if word not in GAITS}
    if "stand" not in kept:
        text = f"The character cannot stop: add a clip that stands{advice}"
        notices.append(Notice("no_stand", text))
    if lost := sorted({own.tag or own.gait for own in graph.intents} - kept - {"stand"}):
        text = (
            f"A game cannot ask for {listed(lost, 8)}, as the graph cannot keep that up and come"
            f" back from it: add more such motion{advice}"
        )
        notices.append(Notice("left_out", text))
    return notices
