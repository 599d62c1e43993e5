"""Checks a keyed take, as Blender plays it, against the planned motion.

A few frames will do, unless something else may move the character, perhaps only for a moment.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.base import quat
from ...core.base.arrays import Ints
from ...core.base.notices import UNMET, Notice
from ...core.base.skeleton import WorldPoses
from ...core.base.wording import listed
from ...core.library.retarget.body_parts import SIDES
from ...core.pipeline import Take
from ...core.report import Report
from ..data.character_properties import settings
from ..scene import layering, playback
from ..scene.influences import may_move, targets_of
from ..scene.performer import Performer
from .prop_check import prop_notices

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
    frames = np.unique([*np.round(SHARES * last), *_cue_frames(played[0][1], last)]).astype(int)
    characters = [performer.character for performer, _ in played]
    recordings = playback.record_all(characters, (first + frames).tolist())
    return [
        _checked(performer, take, first, frames, performer.poses_in(recording))
        for (performer, take), recording in zip(played, recordings, strict=True)
    ]


def _cue_frames(take: Take, last: int) -> list[int]:
    cues = take.context.cues
    frames = [*(c.first for c in cues.reaches), *(p.frame for p in cues.poses)] if cues else []
    return [frame for frame in frames if 0 <= frame <= last]


def _checked(
    performer: Performer, take: Take, first: int, frames: Ints, played: WorldPoses
) -> Report:
    motion, body = take.motion, take.motion.rig.body
    whole = None
    if _may_differ_briefly(performer):
        whole = performer.read(first + np.arange(len(motion)))
        frames = np.arange(len(motion) - max(motion.held[1] - 1, 0))
        played = whole[frames]
    planned = performer.as_shown(motion, take.root)[frames]
    gaps = quat.length(played.heads - planned.heads)
    allowed = np.full(gaps.shape[1], np.inf)
    allowed[performer.main_joints] = BODY_AGREES
    allowed[[body.hips, *(leg.ankle for leg in body.legs)]] = FEET_AGREE
    if cues := take.context.cues:
        hands = [cues.figure.parts[f"{SIDES[cue.side]}_hand"] for cue in cues.reaches]
        allowed[hands] = FEET_AGREE
    own = settings(performer.character)
    excess = gaps - allowed - own.thin / performer.size
    if excess.max() <= 0:
        props = prop_notices(performer, take, first)
        return take.report.with_notices([*take.report.notices, *props]) if props else take.report

    row, joint = np.unravel_index(excess.argmax(), excess.shape)
    causes = _causes(performer) or ["look for whatever else moves it"]
    text = (
        f'"{performer.character.name}" does not play the take as it was baked: on frame'
        f' {first + frames[row]}, "{motion.rig.skeleton.names[joint]}" is'
        f" {gaps[row, joint] * performer.scale:.2f} m off. To mend that, {', or '.join(causes)}"
    )
    report = take.report
    if own.travel != "NONE":
        report = take.as_played(whole or performer.read(first + np.arange(len(motion)))).report
    # What was measured anew all follows from this one cause.
    return report.with_notices([Notice("plays_differently", text, UNMET), *take.report.notices])


def _causes(performer: Performer) -> list[str]:
    character = performer.character
    animation: Any = character.animation_data
    acting, drivers = _constraints(performer), _drivers(performer)
    # One whose target is keyed can still fail, through its limits: but it is the last suspect.
    suspects = [own for own in acting if own not in performer.satisfied] or acting
    constraints = [f'"{name}" on "{owner}"' for owner, name in suspects]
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


def _may_differ_briefly(performer: Performer) -> bool:
    parent = performer.character.parent
    return bool(_constraints(performer) or _drivers(performer) or (parent and may_move(parent)))


def _carrying_bones(performer: Performer) -> list[Any]:
    """The keyed bones, and those above them."""
    bones: Any = performer.character.pose
    found = [bones.bones[name] for name in performer.keyed_bones]
    return list(dict.fromkeys([*found, *(own for bone in found for own in bone.parent_recursive)]))


def _constraints(performer: Performer) -> list[tuple[str, str]]:
    """The owner and name of each that acts on some frame, less a control rig's own workings."""
    character: Any = performer.character
    paths = [path for path, _ in layering.animated(character) if "constraints[" in path]
    paths += [curve.data_path for curve in character.animation_data.drivers if not curve.mute]
    changing, keyed = {path.rpartition(".")[0] for path in paths}, set(performer.keyed_bones)
    return [
        (owner.name, own.name)
        for owner in (character, *_carrying_bones(performer))
        for own in owner.constraints
        if (own.enabled and own.influence > 0) or own.path_from_id() in changing
        if owner == character or owner.name in keyed or set(targets_of(own)) - {character}
    ]


def _drivers(performer: Performer) -> list[str]:
    """The paths of those that move the character, less a control rig's own workings."""
    character: Any = performer.character
    bones = {bone.path_from_id(): bone.name for bone in _carrying_bones(performer)}
    keyed, found = set(performer.keyed_bones), []
    for curve in (curve for curve in character.animation_data.drivers if not curve.mute):
        owner, _, channel = curve.data_path.rpartition(".")
        sources = {own.id for variable in curve.driver.variables for own in variable.targets}
        counts = owner in bones and (bones[owner] in keyed or sources != {character})
        if channel.startswith(_BONE_CHANNELS if counts else () if owner else _OBJECT_CHANNELS):
            found.append(curve.data_path)
    return found
