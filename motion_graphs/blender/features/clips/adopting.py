"""Takes an armature's own actions as clips, by playing them as Blender does."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import bpy
import numpy as np
from bpy.types import Action, Object

from ....core.base.arrays import Floats
from ....core.base.capacity import MOST_ACTION_FRAMES, MOST_ACTION_POSES
from ....core.base.errors import LibraryError
from ....core.base.notices import WARNING, Notice
from ....core.base.skeleton import Poses, Skeleton, to_local
from ....core.library.animal_size import animal_unit
from ....core.library.assemble import Assembled, adopt
from ....core.library.capture import Capture
from ....core.library.library_model import Library
from ....core.library.limbs import find_limbs
from ....core.library.retarget.map_sense import map_notices
from ....core.library.retarget.mapping import find_parts
from ....core.library.survey import survey
from ....core.library.units import USUAL_LEG, real_unit
from ...data import storage
from ...data.properties import stored
from ...scene import actions, playback, rig, root_motion, scenes, space
from ...scene.binding import Binding, bind, bind_bones
from ...scene.bone_map import body_tree
from ...scene.clip_actions import ImportReport
from ...scene.rig_skin import feet_skin
from .. import current

WRONG_UNIT = "wrong_unit"  # a notice's code
_LEGS = (0.2, 3.0)  # metres from hip to ankle: a rig outside these is in the wrong unit
_PAWS = 0.05  # the least for an animal
_LONGEST_STEP = 1.5  # frames between keys that were sampled at another rate


def add_actions(armature: Object, pattern: str = "*") -> ImportReport:
    """Takes the armature's actions whose names match as clips."""
    scenes.require(armature, "armature", LibraryError)
    storage.writable(armature)
    actions.check_assignable(armature)
    scenes.finish_editing(armature)
    scenes.evaluate(armature)
    report = adopt_actions(armature, _choose(armature, pattern))
    current.choose(armature)
    return report


def adopt_actions(armature: Object, chosen: Sequence[Action]) -> ImportReport:
    """Makes the armature a library if it is none, with these actions as clips."""
    data = storage.writable(armature)
    onto = storage.load_library(armature) if data.version else None
    if onto:
        result = adopt(record(armature, chosen, armature, onto), onto)
    else:
        result = _new_library(armature, chosen)
        rig.mark_joints(armature, result.library.skeleton.names)
        root_motion.suit_skin(armature)
        data.keyed_fps = scenes.frame_rate()
    new = result.library.clips[len(result.library.clips) - result.new_clips :]
    for item, action in zip(storage.add_clips(armature, result.library, new), chosen, strict=True):
        frames = sampled_frames(action, len(result.library.weights))
        item.action, item.adopted = action, True
        item.action_start, item.action_step = frames[0], frames[1] - frames[0]
    return ImportReport.of(armature, (clip.name for clip in new), result.notices)


def record(
    player: Object, chosen: Sequence[Action], armature: Object, library: Library, size: float = 1
) -> list[Capture]:
    """Actions of a rig that has the same bones as a library's armature, at `size` times theirs."""
    binding = bind(armature, library.skeleton)
    size *= space.placement(player).scale * binding.from_library.scale
    to_library = space.standing(player, size).inverse()
    return [_capture(player, action, library.skeleton, binding, to_library) for action in chosen]


def _new_library(armature: Object, chosen: Sequence[Action]) -> Assembled:
    """The rest pose is read as it stands in the world, but for its place and heading."""
    to_library = space.standing(armature, 1 / scenes.metres_per_unit()).inverse()
    from_armature, tree = to_library.after(space.placement(armature)), body_tree(armature)
    if not tree[0]:
        raise LibraryError(f'"{armature.name}" has no bones')
    skeleton = rig.read_skeleton(tree, from_armature)
    binding = bind_bones(tree[0], np.arange(len(tree[0])), from_armature.inverse())
    captures = [_capture(armature, action, skeleton, binding, to_library) for action in chosen]
    limbs = find_limbs(survey(captures))
    leg, unit, notices = limbs.leg_length, 1.0, []
    if not (_PAWS if limbs.four_legged else _LEGS[0]) <= leg <= _LEGS[1]:
        # Gaits are told apart by speed, so clips are kept at a person's size whatever the rig's.
        unit = real_unit(leg, 0) or USUAL_LEG / leg
        unit = animal_unit(captures, limbs)[0] if limbs.four_legged else unit
        skeleton = replace(skeleton, offsets=skeleton.offsets * unit, tips=skeleton.tips * unit)
        captures = [
            replace(c, skeleton=skeleton, poses=Poses(c.poses.rotations, c.poses.offsets * unit))
            for c in captures
        ]
        whose = "an animal's" if limbs.four_legged else "a person's"
        warning = (
            f'"{armature.name}" has legs {leg:.3g} m long, and takes steps to match:'
            f" scale its object by {unit:.3g} for {whose} size"
        )
        notices.append(Notice(WRONG_UNIT, warning))
    legs = [(own.middle, own.end, toe) for own, toe in zip(limbs.legs, limbs.toes, strict=True)]
    sized = space.Similarity(from_armature.rotation, from_armature.scale * unit)
    result = adopt(captures, skin=feet_skin(armature, tree[0], legs, sized))
    # The clips were read by their motion, so they may serve whatever the rest pose is like.
    odd = map_notices(skeleton, find_parts(skeleton, result.library.body), armature.name)
    notices += [replace(notice, severity=WARNING) for notice in odd]
    return replace(result, notices=(*notices, *result.notices))


def _choose(armature: Object, pattern: str) -> list[Action]:
    known = {item.action for item in stored(armature.data).clips}
    named = [a for a in bpy.data.actions if a.name == pattern or fnmatchcase(a.name, pattern)]
    fitting = usable(armature, named)
    # A take is made of clips, so it becomes one only when asked for by name.
    new = [a for a in fitting if a not in known and not (stored(a).version and pattern == "*")]
    if not named and pattern != "*":
        raise LibraryError(f'No action\'s name matches "{pattern}"')
    if not fitting:
        raise LibraryError(f'No action matching "{pattern}" moves the bones of "{armature.name}"')
    if not new:
        raise LibraryError(f'The actions of "{armature.name}" are all clips or takes already')
    return new


def usable(armature: Object, candidates: Sequence[Action]) -> list[Action]:
    return [a for a in candidates if actions.fits(armature, a) and len(playback.frames_of(a)) > 1]


def sampled_frames(action: Action, bones: int) -> Floats:
    """Every frame; or every key, where they were sampled at another rate than the scene's."""
    first, last = action.frame_range[:]
    if last - first > (most := min(MOST_ACTION_FRAMES, MOST_ACTION_POSES // bones)):
        raise LibraryError(
            f'"{action.name}" is over {most:,} frames long, the limit for {bones} bones: look for a'
            " stray key, or split it"
        )
    curves = (curve for _, own in actions.channel_sets(action) for curve in own)
    keys = max((curve.keyframe_points for curve in curves), key=len)
    times = storage.column(keys, "co", np.float32, 2)[:, 0]
    even = np.linspace(first, last, len(keys))
    if len(keys) > 1 and even[1] - even[0] < _LONGEST_STEP and np.allclose(times, even, atol=0.01):
        return even
    return np.linspace(first, last, max(round(last - first), 1) + 1)


def _capture(
    player: Object,
    action: Action,
    skeleton: Skeleton,
    binding: Binding,
    to_library: space.Similarity,
) -> Capture:
    frames = sampled_frames(action, len(rig.bones_of(player)))
    matrices = playback.record_action(player, action, frames)
    poses = to_local(skeleton.parents, playback.joint_poses(player, matrices, binding, to_library))
    return Capture(action.name, scenes.frame_rate() / (frames[1] - frames[0]), skeleton, poses)
