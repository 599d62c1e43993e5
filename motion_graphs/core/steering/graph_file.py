"""Adds a playable graph to a character's .glb, within a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from ..passes.transfer import Transfer
from ..search.repertoire import Repertoire
from .graph_extras import KEY, graph_extras
from .planted_clips import PlantedClip, planted_clips
from .playable import GameGraph, Playable, Unplayable

MEGABYTE = 1e6
BUDGET = 15.0  # megabytes
JOINT_BYTES, OTHER_BYTES = 8, 150  # a first, low guess at what each frame adds to the file
MOST_FRAMES = 60_000  # half an hour: the steering of more would take gigabytes to solve
UNDERSHOOT = 0.96  # of the frames that would just fit, so that a second try is the last
BATCH = 2000  # frames that are posed at once
STILL = {"translation": 1e-4, "rotation": 1e-4}  # metres, and parts of a quaternion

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
    bones = _bone_tracks(glb, character, joined(*(clip.poses for clip in clips)))
    root, first = glb.add_parent({"name": "Travel"}), 0
    for clip in clips:
        rows = slice(first, first := first + len(clip.frames))
        tracks = {key: values[rows] for key, values in bones.items()}
        glb.add_animation(clip.name, RATE, tracks | _travel(playable, clip, root, character.scale))
    extras = graph_extras(playable, clips, character.scale) | {"legs": character.legs}
    glb.document["extras"] = {KEY: extras | {"root": root}}
    data = glb.packed()
    return data, extras, (len(data) - looks) / MEGABYTE


def _bone_tracks(glb: Glb, character: GameCharacter, poses: WorldPoses) -> Tracks:
    """Those that change. Any other is set on its node."""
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
    metres = np.linalg.norm(above[:, :3, 0], axis=1)
    tracks = {}
    for path, values, units in (
        ("rotation", quat.unflip(np.concatenate(turns)), 1),
        ("translation", np.concatenate(places), metres),
    ):
        changes = np.ptp(values, axis=0).max(axis=1) * units > STILL[path]
        for row, node in enumerate(joints):
            if changes[row]:
                tracks[node, path] = values[:, row]
            else:
                glb.document["nodes"][node][path] = node_value(path, values[0, row])
    return tracks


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
    kept, notices = {policy.intent.name for policy in playable.policies}, []
    if pruned:
        seconds, whole = playable.shown.sum() / RATE, graph.repertoire.tagging.usable.sum() / RATE
        text = f"To fit {budget:g} MB, it keeps {seconds:.0f} s of {whole:.0f} s, mirrored or not"
        notices.append(Notice("pruned", text))
    if "stand" not in kept:
        text = (
            "The character cannot stop: add a clip that stands" + ", or raise the budget" * pruned
        )
        notices.append(Notice("no_stand", text))
    if lost := sorted({intent.name for intent in graph.intents} - kept - {"stand"}):
        text = (
            f"A game cannot ask for {listed(lost, 8)}, as the exported graph cannot keep that up"
            f" and come back: add more of it{', or raise the budget' * pruned}"
        )
        notices.append(Notice("left_out", text))
    return notices
