"""Checks that what a take touches and carries is in its hand, as Blender plays both."""

from typing import Any

import numpy as np

from ...core.acting.actor import actor_of
from ...core.base import quat
from ...core.base.notices import UNMET, Notice
from ...core.pipeline import Take
from ..data import cue_properties
from ..data.character_properties import settings
from ..scene import carrying, playback
from ..scene.performer import Performer

IN_HAND = 0.03  # of the library's metres


def prop_notices(performer: Performer, take: Take, first: int) -> list[Notice]:
    cues, own = take.context.cues, settings(performer.character)
    missed = any(notice.code == "reach" for notice in take.report.notices)
    if cues is None or missed or own.travel == "NONE":
        return []
    targets = {name: cue.target for name, cue in cue_properties.checked(performer.character)}
    last, notices = len(take.motion) - max(take.motion.held[1], 1), []
    for cue in (cue for cue in cues.reaches if 0 <= cue.first <= last):
        prop, arm = targets[cue.name], actor_of(cues.figure).arms[cue.side]
        if not (prop and arm and (cue.carry or cue.target.parent)):
            continue
        frames = np.linspace(cue.first, min(last if cue.last is None else cue.last, last), 3)
        rows = frames.astype(int)
        shown = playback.transforms(prop, (first + rows).tolist())[:, 0, :3, 3]
        gap = quat.length(performer.to_library(shown) - arm.palm(take.motion[rows])).max()
        if cue.carry and _is_simulated(prop):
            cause = "cannot move a rigid body: tick Animated in its Rigid Body settings"
        elif gap > IN_HAND + own.thin / performer.size:
            cure = f'enable its "{carrying.NAME}" constraint, and mute any after that'
            cure = cure if cue.carry else "reach for the parent that was carried"
            cause = f"plays up to {gap * performer.scale:.2f} m from the hand: {cure}"
        else:
            continue
        notices.append(Notice("reach", f"{cue.name}, {cause}", UNMET))
    return notices


def _is_simulated(prop: Any) -> bool:
    body = prop.rigid_body
    return bool(body and body.type == "ACTIVE" and body.enabled and not body.kinematic)
