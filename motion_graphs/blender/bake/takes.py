"""The take that a character plays, and what its action remembers of it."""

import math
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.base.errors import RequestError
from ...core.base.notices import Notice
from ...core.base.packing import pack
from ...core.library.library_model import Library
from ...core.picture.trail import Trail
from ...core.pipeline import Take
from ...core.report import Report
from ...core.request import Request
from ...core.search.walk_record import WalkRecord, record_from_report
from ..data import blobs, storage
from ..data.properties import stored
from ..data.shot_options import Options
from ..scene import actions, carrying, scenes
from ..scene.performer import character_of

LAST_FRAME = 1_048_574  # Blender's limit, either side of 0


def in_file() -> list[Action]:
    return [action for action in bpy.data.actions if stored(action).version]


def playing(armature: Object) -> Action | None:
    """The take that the library's character has as its action."""
    return actions.take_of(character_of(armature))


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
    check_local(take)
    return take


def check_local(take: Action) -> None:
    if take.library:
        raise RequestError(f'"{take.name}" is linked: make it local to change it')


def read_report(action: Action) -> Report:
    blobs.check_version(stored(action).version, action.name)
    return blobs.read(stored(action).report, Report)


def read_trail(take: Any) -> Trail | None:
    blob = take.motion_graphs_trail
    return blobs.read(blob, Trail) if blob.digest else None


def first_frame(options: Options) -> int:
    return scenes.current().frame_start if options.frame_start is None else options.frame_start


def check_frames(first: int, count: float) -> None:
    if first < -LAST_FRAME or first + count > LAST_FRAME:
        raise RequestError(f"The take would run past Blender's limit of frame {LAST_FRAME:,}")


def check_reworkable(action: Action) -> None:
    """Refuses a take whose frames or rate are no longer those that its report describes."""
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


def graph_notices(armature: Object) -> list[Notice]:
    text = "The graph is out of date: build it again to use your changes"
    return [Notice("old_graph", text)] if storage.is_out_of_date(stored(armature.data)) else []


def duplicate(action: Action, name: str) -> Action:
    copy: Any = action.copy()
    copy.name, copy.use_fake_user = name, True
    return copy


def add_part(action: Action, since: int, take: Take) -> None:
    """Remembers what was asked of the take from this frame of it on, and what it then played."""
    parts, request = stored(action).parts, take.context.request
    while parts and parts[-1].since >= since:
        parts.remove(len(parts) - 1)
    part = parts.add()
    part.since = since
    ending = None if request.after is None else request.after[:1]  # the rest is in the keys
    # A crowd's waypoints are its own pacing, but for its waits.
    waypoints = tuple(
        w
        for w in request.waypoints
        if not w.pose and (w.wait or w.seconds not in request.loose_times)
    )
    asked = replace(
        request, before=None, after=ending, waypoints=waypoints, floor_plan=None, roams=False
    )
    blobs.write(part.request, pack(replace(asked, slopes=None, delay=0, rest=0, loose_times=())))
    if record := take.record:
        blobs.write(part.walk, pack(record))


def walk_to_keep(action: Action, library: Library, request: Request) -> WalkRecord | None:
    """The walk of the take's last part, unless the request is for another performance."""
    part = stored(action).parts[-1]
    asked = blobs.read(part.request, Request)
    if any(getattr(asked, own) != getattr(request, own) for own in ("seed", "polish", "loop")):
        return None
    if part.walk.digest:
        return blobs.read(part.walk, WalkRecord)
    return record_from_report(library, asked, read_report(action), part.since)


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


def show(character: Object, take: Action) -> None:
    """Plays the take, and poses the character at once."""
    assign(character, take)
    scenes.view_layer().update()


def assign(character: Any, take: Action) -> None:
    """Makes it the character's action, and extends the scene's range over it."""
    actions.play(character, take)
    character.animation_data.action_extrapolation = (
        "HOLD_FORWARD" if stored(take).layered else "HOLD"
    )
    carrying.follow(character, take)
    first, last = map(round, take.frame_range[:])
    shown: Any = scenes.current()
    shown.frame_start, shown.frame_end = min(shown.frame_start, first), max(shown.frame_end, last)
    if stored(shown).previewing:
        shown.use_preview_range = stored(shown).previewing = False
