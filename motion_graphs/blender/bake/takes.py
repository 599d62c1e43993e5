"""From the core's take to an action on the character, and back."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.base.errors import RequestError
from ...core.base.packing import pack
from ...core.pipeline import Take
from ...core.report import Report
from ...core.request import Request
from ..data import blobs
from ..data.properties import stored
from ..scene import actions, keys, markers, scenes
from ..scene.performer import Performer, character_of

LAST_FRAME = 1_048_574  # Blender's limit, either side of 0


def playing(armature: Object) -> Action | None:
    """The take that the library's character has as its action."""
    animation = character_of(armature).animation_data
    action = animation.action if animation else None
    return action if action and stored(action).version else None


def require_playing(armature: Object) -> Action:
    take = playing(armature)
    if take is None:
        name = character_of(armature).name
        raise RequestError(f'"{name}" is not playing a take: bake one, or choose one under Take')
    blobs.check_version(stored(take).version, take.name)
    return take


def require_own(armature: Object) -> Action:
    """The playing take, to change."""
    take = require_playing(armature)
    if take.library:
        raise RequestError(f'"{take.name}" is linked: make it local to change it')
    return take


def read_report(action: Action) -> Report:
    blobs.check_version(stored(action).version, action.name)
    return blobs.read(stored(action).report, Report)


def check_frames(first: int, count: float) -> None:
    if first < -LAST_FRAME or first + count > LAST_FRAME:
        raise RequestError(f"The take would run past Blender's limit of frame {LAST_FRAME:,}")


def read(performer: Performer, action: Action, report: Report) -> Take:
    """As many of the action's frames as the report covers, with any edits made to them."""
    record = stored(action)
    if not math.isclose(record.fps, scenes.frame_rate(), rel_tol=1e-6):
        raise RequestError(
            f'"{action.name}" was baked at {record.fps:.4g} fps, and the scene now has'
            f" {scenes.frame_rate():.4g}: set that back, or bake it again"
        )
    first, last = record.frame_start, record.frame_start + read_report(action).frames - 1
    if tuple(map(round, action.frame_range[:])) != (first, last):
        raise RequestError(
            f'"{action.name}" no longer runs from frame {first} to {last}, as it was baked: put it'
            " back, or bake a new take from its animation"
        )
    return Take(performer.read_action(action)[: report.frames], report)


@contextmanager
def keyed(performer: Performer, take: Take, first: int, polish: bool) -> Iterator[Action]:
    """The take in a passing action, to move keys out of."""
    action = performer.write("Keys", take, first, polish)
    try:
        yield action
    finally:
        bpy.data.actions.remove(action)


def is_edited(action: Action) -> bool:
    return bool(keys.digest(action) != stored(action).keys_digest)


def duplicate(action: Action, name: str) -> Action:
    copy: Any = action.copy()
    copy.name, copy.use_fake_user = name, True
    return copy


def add_part(action: Action, since: int, request: Request) -> None:
    """Remembers what was asked of the take from this frame of it on."""
    parts = stored(action).parts
    while parts and parts[-1].since >= since:
        parts.remove(len(parts) - 1)
    part = parts.add()
    part.since = since
    ending = None if request.after is None else request.after[:1]  # the rest is in the keys
    blobs.write(part.request, pack(replace(request, before=None, after=ending)))


def request_over(action: Action, first: int, last: int) -> Request:
    """What was asked of these frames of the take."""
    parts = stored(action).parts
    requests = [blobs.read(part.request, Request) for part in parts if part.since < last]
    if len(requests) == 1:
        return requests[0]
    # No one request covers a continued take: keep to its marks, or else to its own track.
    marked = any(first < a.take_frame < last and a.name for a in read_report(action).arrivals)
    waypoints = tuple(waypoint for request in requests for waypoint in request.waypoints)
    return replace(requests[-1], path=None, waypoints=waypoints if marked else ())


def seal(action: Action, report: Report, first: int) -> None:
    """Records the keys as they now are: any later change is the animator's."""
    record = stored(action)
    record.version, record.frame_start, record.fps = (
        blobs.FORMAT_VERSION,
        first,
        scenes.frame_rate(),
    )
    record.keys_digest = keys.digest(action)
    blobs.write(record.report, pack(report))
    markers.refresh(action)


def show(character: Any, take: Action) -> None:
    """Plays the take, and extends the scene's range over it."""
    actions.play(character, take)
    character.animation_data.action_extrapolation = (
        "HOLD_FORWARD" if stored(take).layered else "HOLD"
    )
    first, last = map(round, take.frame_range[:])
    shown: Any = scenes.current()
    shown.frame_start, shown.frame_end = min(shown.frame_start, first), max(shown.frame_end, last)
    if stored(shown).previewing:
        shown.use_preview_range = stored(shown).previewing = False
    scenes.view_layer().update()
