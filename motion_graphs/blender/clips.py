"""Adding clips to a library, and the actions that show them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object, Scene

from ..core.library.model import Clip, Library
from ..core.skeleton import to_world
from . import actions, scene, storage
from .binding import Binding, bind, bone_values
from .properties import stored

ACTION_SECONDS = 600  # in a longer library a clip gets its action when shown: keys are bulky


@dataclass(frozen=True)
class ImportReport:
    armature: Object  # the library that took the first clip
    clips: tuple[str, ...]  # the names of all new clips
    warnings: tuple[str, ...]


def add(armature: Object, library: Library, count: int) -> None:
    """Stores the last `count` clips of the library, and shows the first of them."""
    binding = bind(armature, library.skeleton, library.body)
    keep_true_speed(armature.data, scene.current())
    new = library.clips[-count:]
    items = storage.add_clips(armature, library, new)
    stored(armature.data).keyed_fps = scene.frame_rate()
    small = sum(len(clip.poses) / clip.fps for clip in library.clips) <= ACTION_SECONDS
    for item, clip in zip(items if small else items[:1], new, strict=False):
        item.action = _write_action(armature, library, binding, clip)
        item.action_start = scene.current().frame_start
    actions.play(armature, items[0].action)


def action_of(armature: Object, item: Any) -> Action:
    """The clip's action, made now if it has none."""
    keep_true_speed(armature.data, scene.current())
    if item.action is None:
        storage.writable(armature)
        library = storage.load_library(armature)
        binding = bind(armature, library.skeleton, library.body)
        item.action = _write_action(armature, library, binding, storage.load_clip(item))
        item.action_start, item.adopted = scene.current().frame_start, False
    return item.action


def frames_per_sample(data: Any, item: Any) -> float:
    """How many of the action's frames one of the clip's lasts."""
    return 1.0 if item.adopted else data.keyed_fps / item.fps


def trimmed_range(data: Any, item: Any) -> tuple[int, int]:
    step = frames_per_sample(data, item)
    first, last = (item.action_start + frame * step for frame in (item.first, item.last))
    return round(first), max(round(first), math.floor(last + 1e-3))


def is_off_speed(armature_data: Any, playing_in: Scene) -> bool:
    keyed = stored(armature_data).keyed_fps
    return bool(keyed) and not math.isclose(keyed, scene.frame_rate(playing_in), rel_tol=1e-6)


def keep_true_speed(armature_data: Any, playing_in: Scene) -> None:
    """Stretches the clips' actions after a change of the scene's frame rate."""
    if storage.is_linked(armature_data) or not is_off_speed(armature_data, playing_in):
        return
    data, fps = stored(armature_data), scene.frame_rate(playing_in)
    data.keyed_fps = fps
    for item in data.clips:
        # The action knows its own rate too, since a duplicated armature shares it.
        keyed = stored(item.action).clip_keyed_fps if item.action else 0
        if keyed and not item.adopted and not item.action.library:
            actions.stretch(item.action, item.action_start, fps / keyed)
            stored(item.action).clip_keyed_fps = fps


def _write_action(armature: Object, library: Library, binding: Binding, clip: Clip) -> Action:
    """Every captured frame is a key, between the scene's frames where the rates differ."""
    world = to_world(library.skeleton.parents, clip.poses)
    posed = np.ones(len(library.skeleton.names), bool)
    values = bone_values(binding, world, binding.from_library, posed, library.body.hips)
    frames = scene.current().frame_start + np.arange(len(world)) * scene.frame_rate() / clip.fps
    action = actions.write(armature, clip.name, binding, frames, values, sparse=True)
    stored(action).clip_keyed_fps = scene.frame_rate()
    return action
