"""Adding clips to a library, and the actions that show them."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object, Scene

from ...core.base.arrays import Floats
from ...core.base.capacity import require_memory
from ...core.base.errors import LibraryError
from ...core.base.notices import Notice
from ...core.base.skeleton import to_world
from ...core.library.game_loops import as_captured
from ...core.library.library_model import Clip, Library
from ...core.library.sampling import interpolate
from ..data import storage
from ..data.properties import stored
from . import actions, scenes
from .rig_writer import RigWriter, own_writer

ACTION_SECONDS = 600  # in a longer library a clip gets its action when shown: keys are bulky
SHOWN_SECONDS = 60  # and only a clip as brief as this is shown on import
EXACT_FRAMES = 6000  # in a library with more, a fast capture is keyed on the scene's frames only
_STORED = 2  # times the size of its rotations: the most that a clip takes in the file
_SAME_FRAME = 0.02  # frames: Blender merges keys that are much closer
_passing: list[Scene] = []  # scenes whose frame rate is about to be put back


@dataclass(frozen=True)
class ImportReport:
    armature: Object  # the library that took the first clip
    clips: tuple[str, ...]  # the names of all new clips
    warnings: tuple[str, ...]  # the notices' texts
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(
        cls, armature: Object, clips: Iterable[str], notices: Iterable[Notice]
    ) -> "ImportReport":
        told = tuple(notices)
        return cls(armature, tuple(clips), tuple(notice.text for notice in told), told)


def add(armature: Object, library: Library, count: int) -> tuple[str, ...]:
    """Stores the last `count` clips of the library, and shows one. Returns their names."""
    if not count:
        return ()
    own_writer(armature, library)  # refuses an armature that has lost its legs
    keep_true_speed(armature.data, scenes.current())
    new = library.clips[-count:]
    require_memory(_STORED * sum(clip.poses.rotations.nbytes for clip in new))
    items = storage.add_clips(armature, library, new)
    stored(armature.data).keyed_fps = scenes.frame_rate()
    writer = own_writer(armature, library)  # now that it is known which joints slide
    small = sum(len(clip.poses) / clip.fps for clip in library.clips) <= ACTION_SECONDS
    brief = [n for n, clip in enumerate(new) if len(clip.poses) <= SHOWN_SECONDS * clip.fps]
    keyed = range(count) if small else brief[:1]
    for number in keyed:
        items[number].action = _write_action(writer, library, new[number])
        items[number].action_start = scenes.current().frame_start
    if keyed:
        actions.play(armature, items[keyed[0]].action)
    return tuple(clip.name for clip in new)


def action_of(armature: Object, item: Any) -> Action:
    """The clip's action, made now if it has none."""
    keep_true_speed(armature.data, scenes.current())
    if item.action is None:
        storage.writable(armature)
        library = storage.load_library(armature)
        item.action = _write_action(own_writer(armature, library), library, storage.load_clip(item))
        item.action_start, item.adopted = scenes.current().frame_start, False
    return item.action


def frames_per_sample(data: Any, item: Any) -> float:
    """How many of the action's frames one of the clip's lasts."""
    return item.action_step if item.adopted else data.keyed_fps / item.fps


def trimmed_range(data: Any, item: Any) -> tuple[int, int]:
    step = frames_per_sample(data, item)
    first, last = (item.action_start + frame * step for frame in (item.first, item.last))
    return round(first), max(round(first), math.floor(last + 1e-3))


@contextmanager
def keeping_scene_time() -> Iterator[None]:
    """Undoes an importer's changes to the frame rate and range. The clips ignore them."""
    shown = scenes.current()
    settings: list[tuple[Any, str]] = [(shown.render, name) for name in ("fps", "fps_base")]
    settings += [(shown, name) for name in ("frame_start", "frame_end", "frame_current")]
    before = [getattr(*setting) for setting in settings]
    _passing.append(shown)
    try:
        yield
    finally:
        for setting, value in zip(settings, before, strict=True):
            setattr(*setting, value)
        _passing.pop()


def is_off_speed(armature_data: Any, playing_in: Scene) -> bool:
    keyed = 0 if playing_in in _passing else stored(armature_data).keyed_fps
    return bool(keyed) and not math.isclose(keyed, scenes.frame_rate(playing_in), rel_tol=1e-6)


def keep_true_speed(armature_data: Any, playing_in: Scene) -> None:
    """Fits the clips' actions to a new frame rate of the scene."""
    if storage.is_linked(armature_data) or not is_off_speed(armature_data, playing_in):
        return
    data, fps = stored(armature_data), scenes.frame_rate(playing_in)
    data.keyed_fps = fps
    armature = next((user for user in playing_in.objects if user.data == armature_data), None)
    frames_held = sum(item.frames for item in data.clips)
    for item in data.clips:
        # The action knows its own rate too, since a duplicated armature shares it.
        keyed = stored(item.action).clip_keyed_fps if item.action else 0
        if not keyed or keyed == fps or item.adopted or item.action.library:
            continue
        stored(item.action).clip_keyed_fps = fps
        if armature and item.fps > min(keyed, fps) and frames_held > EXACT_FRAMES:
            with suppress(LibraryError):  # an armature that has lost its legs cannot be keyed
                library, clip = storage.load_library(armature), storage.load_clip(item)
                frames, channels = _keys(own_writer(armature, library), library, clip, fps)
                actions.rewrite(item.action, item.action_start + frames, channels)
                continue
        actions.stretch(item.action, item.action_start, fps / keyed)


def _write_action(writer: RigWriter, library: Library, clip: Clip) -> Action:
    frames, channels = _keys(writer, library, clip, scenes.frame_rate())
    action = actions.write(
        writer.armature, clip.name, scenes.current().frame_start + frames, channels
    )
    stored(action).clip_keyed_fps = scenes.frame_rate()
    return action


def _keys(
    writer: RigWriter, library: Library, clip: Clip, fps: float
) -> tuple[Floats, list[actions.Channel]]:
    """A key for each captured frame, or in a large library for each of the scene's, if fewer."""
    poses, step = as_captured(library, clip), fps / clip.fps
    frames = np.arange(len(poses)) * step
    if step < 1 and sum(len(own.poses) for own in library.clips) > EXACT_FRAMES:
        frames = np.r_[np.arange(frames[-1] - _SAME_FRAME), frames[-1]]
        poses = interpolate(poses, frames / step)
    world = to_world(library.skeleton.parents, poses)
    posed = np.ones(len(library.skeleton.names), bool)
    return frames, writer.channels(world, writer.binding.from_library, posed, sparse=True)
