"""Checks the cues whose objects go with the character, as Blender plays both.

The plan takes such an object to be in the hand that carries it, or else where it was before the
bake. Only playing the new take shows whether it is.
"""

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.acting.actor import actor_of
from ...core.acting.clashes import end_of
from ...core.acting.cue_checks import ON_TARGET
from ...core.acting.look import IN
from ...core.acting.timing_words import longest_run
from ...core.base import quat
from ...core.base.arrays import Flags, Floats, Ints
from ...core.base.notices import UNMET, Notice
from ...core.cues import Look, Reach, is_unmet
from ...core.pipeline import Take
from ..data import cue_properties
from ..data.character_properties import settings
from ..scene import actions, carrying, playback
from ..scene.influences import may_move, with_movers
from ..scene.performer import Performer

IN_HAND = 0.03  # of the library's metres


def prop_notices(performer: Performer, take: Take, first: int) -> list[Notice]:
    cues, character = take.context.cues, performer.character
    if cues is None or settings(character).travel == "NONE":
        return []
    targets = {name: cue.target for name, cue in cue_properties.checked(character)}
    last, notices = len(take.motion) - max(take.motion.held[1], 1), []
    aimed: list[Look | Reach] = [*cues.reaches, *cues.looks]
    for cue in aimed:
        rows, thing = np.arange(max(cue.first, 0), min(end_of(cue), last) + 1), targets[cue.name]
        if isinstance(cue, Look) and cue.gives_way:  # it may have left for the next by then
            rows = rows[: max(len(rows) - round(IN * take.motion.fps), 1)]
        if not (len(rows) and thing and character in with_movers([thing])):
            continue
        with carrying.put_back(character):
            follows, changes = character in with_movers([thing]), may_move(thing)
        if is_unmet(cue.name, take.report.notices) and not follows:
            continue
        cause = _simulated(thing, first + rows) if isinstance(cue, Reach) and cue.carry else ""
        if not changes:  # what is wrong on one frame is wrong on all
            rows = rows[[0, len(rows) // 2, -1]]
        if not cause:
            shown = playback.transforms(thing, (first + rows).tolist())[:, 0, :3, 3]
            miss = _miss(performer, take, cue, rows, performer.to_library(shown))
            cause = miss and f"plays up to {miss}: {_cure(cue, follows)}"
        if cause:
            code = "look" if isinstance(cue, Look) else "reach"
            notices.append(Notice(code, f"{cue.name}, {cause}", UNMET))
    return notices


def _miss(performer: Performer, take: Take, cue: Look | Reach, rows: Ints, places: Floats) -> str:
    """How far off it is, if that is too far."""
    actor, poses = actor_of(performer.figure), take.motion[rows]
    if isinstance(cue, Look):
        line = quat.normalize(places - poses.heads[:, actor.neck[-1]])
        off = np.arccos(quat.dot(line, actor.gaze(poses)).clip(-1, 1)).max()
        return f"{np.degrees(off):.0f}° off" if off > ON_TARGET else ""
    arm = actor.arms[cue.side]
    assert arm is not None
    gap = quat.length(places - arm.palm(poses)).max()
    allowed = IN_HAND + settings(performer.character).thin / performer.size
    return f"{gap * performer.scale:.2f} m from the hand" if gap > allowed else ""


def _cure(cue: Look | Reach, follows: bool) -> str:
    if follows:
        return "its object moves with the character's own pose. Aim it at one that does not"
    if isinstance(cue, Reach) and cue.carry:
        return f'enable its "{carrying.NAME}" constraint, and mute any after that'
    return "its object is not where the carry takes it. Aim it at the carried object, or a child"


def _simulated(prop: Object, frames: Ints) -> str:
    """The cause, if the simulation has it or a part of it on any of these frames."""
    for part in (prop, *prop.children_recursive):
        body: Any = part.rigid_body
        if body and body.type == "ACTIVE":
            falls = _is_on(part, "enabled", frames) & ~_is_on(part, "kinematic", frames)
            if falls.any():
                return (
                    f"cannot move a rigid body on {longest_run(frames, falls)}: tick Animated in"
                    f' the Rigid Body settings of "{part.name}"'
                )
    return ""


def _is_on(part: Object, setting: str, frames: Ints) -> Flags:
    """It may be keyed, to let a thing fall from the hand."""
    action = actions.assigned(part)
    for curve in actions.curves_of(action) if action else ():
        if curve.data_path == f"rigid_body.{setting}" and not curve.mute:
            return np.array([curve.evaluate(frame) > 0.5 for frame in frames.tolist()])
    return np.full(len(frames), getattr(part.rigid_body, setting))
