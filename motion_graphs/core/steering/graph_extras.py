"""What a player reads from the exported graph's extras. docs/graph-format.md describes it."""

import base64
from typing import Any

import numpy as np

from ..base.arrays import Floats, Ground, Ints
from ..base.signals import running_sum, spans
from ..graph.edits import moment_of
from ..graph.graph_model import RATE
from ..search.tags import tag_of
from .planted_clips import PlantedClip
from .playable import Playable
from .policy import BEND, FULL_BEND_FROM, Policy

KEY, VERSION = "motion_graph", 1


def graph_extras(playable: Playable, clips: list[PlantedClip], scale: float) -> dict[str, Any]:
    """All but the nodes. `scale` is the character's metres to one of the library's."""
    steering, tagging = playable.steering, playable.repertoire.tagging
    points, number = steering.points, np.cumsum(playable.shown) - 1
    taken = playable.edges & (points.join >= 0)
    earlier = running_sum(taken.astype(int))[:-1]  # how many transitions precede each edge
    option = np.where(taken, earlier + 1 - earlier[points.firsts][points.origin], 0)
    tags = {tag: np.transpose(spans(tagging.frames(tag)[playable.shown])) for tag in tagging.known}
    return {
        "version": VERSION,
        "fps": RATE,
        "hip_height": round(steering.hip_height * scale, 4),
        "bend": round(float(BEND), 4),
        "full_bend_from": round(FULL_BEND_FROM * steering.hip_height * scale, 4),
        "start": playable.policies[0].steady,
        "clips": [_clip(playable, clip, number) for clip in clips],
        "frames": _frames(playable, clips, scale),
        "tags": {tag: runs.tolist() for tag, runs in tags.items() if len(runs)},
        "transitions": _transitions(playable, points.join[taken], number, scale),
        "choices": {
            "frame": number[points.frames].tolist(),
            "first": earlier[points.firsts].tolist(),
        },
        "tables": [_table(policy, option, scale) for policy in playable.policies],
    }


def _clip(playable: Playable, clip: PlantedClip, number: Ints) -> dict[str, Any]:
    first, repertoire = int(clip.frames[0]), playable.repertoire
    moment, source = moment_of(repertoire.graph, first), repertoire.library.clips
    return {
        "first": int(number[first]),
        "frames": len(clip.frames),
        "source": next(own.name for own in source if own.key == moment.key),
        "seconds": round(moment.seconds, 4),
        "mirrored": moment.mirrored,
    }


def _frames(playable: Playable, clips: list[PlantedClip], scale: float) -> dict[str, Any]:
    root, shown = playable.steering.root, playable.shown
    # A clip's last frame repeats the step before it.
    at = np.concatenate([np.minimum(clip.frames, clip.frames[-1] - 1) for clip in clips])
    turn = root.heading[at + 1] - root.heading[at]
    step = (root.place[at + 1] - root.place[at]) * np.exp(-1j * (root.heading[at] + turn / 2))
    stances = np.concatenate([clip.stances.reshape(len(clip.frames), -1) for clip in clips])
    return _movement(step * scale, turn) | {
        "course": _rounded(np.angle(np.exp(1j * (root.course - root.heading)))[shown], 3),
        "pace": _rounded(root.pace[shown] * scale, 3),
        "contacts": (stances @ 2 ** np.arange(stances.shape[1])).tolist(),
    }


def _transitions(playable: Playable, rows: Ints, number: Ints, scale: float) -> dict[str, Any]:
    steering, hips = playable.steering, playable.repertoire.graph.frames.place
    joins, root = steering.points.joins[rows], steering.root
    source, target = joins.source, joins.target
    # Where the target's root is, from the source's, once its clip is laid on the other.
    gap = hips[source] + joins.shift + joins.turn * (root.place - hips)[target] - root.place[source]
    undo = root.facing[source].conj()
    return _movement(gap * undo * scale, np.angle(joins.turn * root.facing[target] * undo), 3) | {
        "leave": number[joins.leave].tolist(),
        "land": number[joins.land].tolist(),
        "length": (2 * joins.half).tolist(),
        "out_rate": _rounded(joins.rates[:, 0], 3),
        "in_rate": _rounded(joins.rates[:, 1], 3),
        "shortcut": steering.is_shortcut[rows].astype(int).tolist(),
    }


def _table(policy: Policy, option: Ints, scale: float) -> dict[str, Any]:
    return {
        "plain": not policy.intent.tag,
        "own_tags": [word for word in policy.intent.words if tag_of(word) == policy.intent.tag],
        "tags": list(policy.intent.words),
        "pace": round(policy.pace * scale, 3),
        "directions": policy.edges.shape[1],
        "options": base64.b64encode(option[policy.edges].astype("u1").tobytes()).decode(),
    }


def _movement(step: Ground, turn: Floats, places: int = 5) -> dict[str, list[float]]:
    parts = {"forward": step.real, "left": step.imag, "turn": turn}
    return {name: _rounded(values, places) for name, values in parts.items()}


def _rounded(values: Floats, places: int) -> list[float]:
    return [own if own % 1 else int(own) for own in values.astype(float).round(places).tolist()]
