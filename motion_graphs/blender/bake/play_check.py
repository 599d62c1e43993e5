"""Checks a few frames of a keyed take, as Blender plays them, against the planned motion."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.base import quat
from ...core.base.arrays import Ints
from ...core.base.notices import UNMET, Notice
from ...core.base.skeleton import WorldPoses
from ...core.base.wording import listed
from ...core.pipeline import Take
from ...core.report import Report
from ..data.character_properties import settings
from ..scene import playback
from ..scene.performer import Performer

# In the library's metres. Rigify's IK and FK put a knee or an elbow up to 3 cm apart.
FEET_AGREE, BODY_AGREES = 0.02, 0.05
SHARES = np.array([0, 0.31, 0.58, 1])  # of the take: uneven, to catch each foot in another phase
MOST_NAMED = 4
# How the paths of the properties that move them begin.
_OBJECT_CHANNELS = ("location", "rotation", "delta")
_BONE_CHANNELS = ("location", "rotation", "scale")


def checked_reports(played: Sequence[tuple[Performer, Take]], first: int) -> list[Report]:
    """Each take's report. One that does not play as planned is measured again, as it plays."""
    last = min(len(take.motion) - max(take.motion.held[1], 1) for _, take in played)
    frames = np.unique(np.round(SHARES * last).astype(int))
    characters = [performer.character for performer, _ in played]
    recordings = playback.record_all(characters, (first + frames).tolist())
    return [
        _checked(performer, take, first, frames, performer.poses_in(recording))
        for (performer, take), recording in zip(played, recordings, strict=True)
    ]


def _checked(
    performer: Performer, take: Take, first: int, frames: Ints, played: WorldPoses
) -> Report:
    motion, body = take.motion, take.motion.rig.body
    planned = performer.as_shown(motion)[frames]
    gaps = quat.length(played.heads - planned.heads)
    allowed = np.full(gaps.shape[1], np.inf)
    allowed[performer.main_joints] = BODY_AGREES
    allowed[[body.hips, *(leg.ankle for leg in body.legs)]] = FEET_AGREE
    own = settings(performer.character)
    excess = gaps - allowed - own.thin / performer.size
    if excess.max() <= 0:
        return take.report

    row, joint = np.unravel_index(excess.argmax(), excess.shape)
    causes = _causes(performer) or ["look for whatever else moves it"]
    text = (
        f'"{performer.character.name}" does not play the take as it was baked: on frame'
        f' {first + frames[row]}, "{motion.rig.skeleton.names[joint]}" is'
        f" {gaps[row, joint] * performer.scale:.2f} m off. To mend that, {', or '.join(causes)}"
    )
    report = take.report
    if own.travel != "NONE":
        report = take.as_played(performer.read(first + np.arange(len(motion)))).report
    # What was measured anew all follows from this one cause.
    return report.with_notices([Notice("plays_differently", text, UNMET), *take.report.notices])


def _causes(performer: Performer) -> list[str]:
    character: Any = performer.character
    bones = [character.pose.bones[name] for name in performer.keyed_bones]
    acting = [
        (owner.name, constraint.name)
        for owner in (character, *bones)
        for constraint in owner.constraints
        if constraint.enabled and constraint.influence > 0
    ]
    # One whose target is keyed can still fail, through its limits: but it is the last suspect.
    suspects = [own for own in acting if own not in performer.satisfied] or acting
    constraints = [f'"{name}" on "{owner}"' for owner, name in suspects]
    animation = character.animation_data
    channels = (f"{bone.path_from_id()}.{kind}" for bone in bones for kind in _BONE_CHANNELS)
    paths = (*_OBJECT_CHANNELS, *channels)
    drivers = [
        c.data_path for c in animation.drivers if not c.mute and c.data_path.startswith(paths)
    ]
    solo = [track.name for track in animation.nla_tracks if track.is_solo and animation.use_nla]
    causes = [
        *([f"mute the constraints {listed(constraints, MOST_NAMED)}"] if constraints else ()),
        *([f"remove the drivers of {listed(drivers, MOST_NAMED)}"] if drivers else ()),
        *(f'unstar the solo NLA track "{name}"' for name in solo),
    ]
    if character.parent:
        causes.append(f'keep its parent "{character.parent.name}" still, or clear the parent')
    if performer.rest_pose_edited:
        causes.append("put its rest pose back as it was when the clips were added")
    return causes
