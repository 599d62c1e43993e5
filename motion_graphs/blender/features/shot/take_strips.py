"""The strips of the take that is playing, and what it means to drag one."""

from typing import Any

import numpy as np
from bpy.types import Action, Object

from ....core.base.errors import MotionGraphsError, RequestError
from ....core.cues import is_unmet
from ....core.picture.palette import DARK, rgb
from ....core.picture.timeline_strips import (
    ARRIVAL,
    CUE,
    FIRST,
    LAST,
    WHOLE,
    TimeStrip,
    clip_strips,
)
from ....core.report import Arrival, Report
from ...bake import crowds, takes
from ...data import changes, cue_properties, memo, route_properties
from ...data.cue_properties import GESTURE, LOOK, POSE, REACH, SIDES, STEP
from ...data.properties import stored
from ...data.shot_options import PATH, ROUTE, UNDIRECTED
from ...data.shot_properties import of_take
from ...scene import scenes
from ...scene.performer import character_of
from ...scene.root_motion import home_matrix
from .frame_fields import frames_in, origin_of

_TINTS = {
    LOOK: rgb(0x7FD4F0),
    REACH: rgb(0xF5B860),
    GESTURE: rgb(0xC9A2F5),
    STEP: rgb(0x9BDC7C),
    POSE: rgb(0xF2E06A),
}
Edit = tuple[Any, str, Any]  # a property's owner, its name, and a value


def strips_of(armature: Object, take: Action) -> tuple[TimeStrip, ...]:
    report, start = takes.read_report(take), stored(take).frame_start
    clips = memo.called(armature, "clip strips", clip_strips, report, start)
    return (*clips, *_cue_strips(armature, take, report), *_arrival_strips(armature, take, report))


def _arrivals(armature: Object, take: Action, report: Report) -> list[tuple[Arrival, Any]]:
    """Each with its waypoint, if a rebake would go to one for it. A wander's is its end."""
    arrivals = report.arrivals or (Arrival("", report.frames - 1, 0, 0, True),)
    since, found = origin_of(take) - stored(take).frame_start, []
    route = route_properties.of(character_of(armature)).waypoints
    left = [own for own in route if own.target] if of_take(take).goal in (PATH, ROUTE) else []
    for arrival in arrivals:
        named = (own for own in left if own.target.name == arrival.name)
        waypoint = next(named, None) if arrival.take_frame > since else None
        left = [own for own in left if own != waypoint]
        found.append((arrival, waypoint))
    return found


def _arrival_strips(armature: Object, take: Action, report: Report) -> list[TimeStrip]:
    arrivals, strips = _arrivals(armature, take, report), []
    cues = cue_properties.of(character_of(armature)).cues
    posed = {cue.frame for cue in cues if cue.enabled and cue.kind == POSE}
    for index, (arrival, waypoint) in enumerate(arrivals):
        first = stored(take).frame_start + arrival.take_frame
        if waypoint is None and arrival.met and first in posed:
            continue  # a key pose has its own strip
        waits = frames_in(waypoint.wait) if waypoint and not waypoint.perform else 0
        ends_take = index == len(arrivals) - 1 and of_take(take).goal not in UNDIRECTED
        grips = (FIRST, LAST, WHOLE) if waits else (FIRST,) if waypoint or ends_take else ()
        text = f"{arrival.name or 'End'}  {first}"
        strips.append(
            TimeStrip(ARRIVAL, text, first, first + waits, DARK.text, index, grips, not arrival.met)
        )
    return strips


def _cue_strips(armature: Object, take: Action, report: Report) -> list[TimeStrip]:
    if of_take(take).goal in UNDIRECTED:
        return []
    cues, strips = cue_properties.of(character_of(armature)).cues, []
    end, clips = stored(take).frame_start + report.frames - 1, stored(armature.data).clips
    looks = sorted(cue.first for cue in cues if cue.enabled and cue.kind == LOOK)
    for index, cue in enumerate(cues):
        first, last, grips = cue.first, cue.last, (FIRST, LAST, WHOLE)
        if cue.kind in (POSE, STEP):
            first = last = cue.frame if cue.kind == POSE else _footfall(cue, take, report)
        elif cue.ends:
            last = max(first, last)
        elif cue.kind == GESTURE:
            clip = clips.get(cue.clip)
            last = first + (frames_in((clip.last - clip.first) / clip.fps) if clip else 0)
        elif cue.kind == LOOK:
            last = next((later - 1 for later in looks if later > first), max(first, end))
        else:
            last = max(first, end) if cue.carry else first
        if cue.enabled and first is not None:
            text = cue_properties.title(cue).replace('"', "")
            faulty = bool(cue_properties.fault(index + 1, cue)) or _fell_short(index, cue, report)
            own = () if cue.kind in (POSE, STEP) else grips
            strips.append(TimeStrip(CUE, text, first, last, _TINTS[cue.kind], index, own, faulty))
    return strips


def _fell_short(index: int, cue: Any, report: Report) -> bool:
    return is_unmet(cue_properties.label(index + 1, cue), report.notices)


def _footfall(cue: Any, take: Action, report: Report) -> int | None:
    """The frame on which the foot lands nearest to its mark."""
    trail = takes.read_trail(take)
    if trail is None or cue.target is None:
        return None
    own = np.isin(trail.print_frames, report.footfalls[SIDES.index(cue.foot)])
    matrix = home_matrix(cue.id_data)
    away = (
        trail.prints[own, 1] @ matrix[:3, :3].T
        + matrix[:3, 3]
        - cue.target.matrix_world.translation
    )
    frames = trail.print_frames[own][np.argsort((away[:, :2] ** 2).sum(axis=1))]
    return int(stored(take).frame_start + frames[0]) if len(frames) else None


def retime(armature: Object, strip: TimeStrip, moved: TimeStrip) -> Report:
    """Asks for the strip where it was dragged to, and rebakes. A refusal changes nothing."""
    take, character = takes.require_own(armature), character_of(armature)
    if strip.kind == CUE:
        edits = _cue_edits(cue_properties.editable(character).cues[strip.index], strip, moved)
    else:
        edits = _arrival_edits(armature, take, strip, moved)
    before = [(owner, name, getattr(owner, name)) for owner, name, _ in edits]
    _apply(edits)
    try:
        return crowds.rebake(armature)
    except (MotionGraphsError, MemoryError):
        _apply(before)
        raise


def _apply(edits: list[Edit]) -> None:
    with changes.baking():
        for edit in edits:
            setattr(*edit)


def _cue_edits(cue: Any, strip: TimeStrip, moved: TimeStrip) -> list[Edit]:
    """One that had no end gets one only if that end alone was dragged."""
    ends = cue.ends or (moved.first == strip.first and moved.last != strip.last)
    return [(cue, "first", moved.first), (cue, "last", moved.last), (cue, "ends", ends)]


def _arrival_edits(
    armature: Object, take: Action, strip: TimeStrip, moved: TimeStrip
) -> list[Edit]:
    report, own, fps = takes.read_report(take), of_take(take), scenes.frame_rate()
    arrivals, origin = _arrivals(armature, take, report), origin_of(take)
    waypoint, edits = arrivals[strip.index][1], list[Edit]()
    if moved.first <= origin:
        raise RequestError(f"Frame {moved.first} is not after the take's start, on frame {origin}")
    is_last = strip.index == len(arrivals) - 1
    sets_length = is_last and (waypoint is None or own.timing == "SECONDS")
    if sets_length:
        end = stored(take).frame_start + report.frames - 1 + moved.last - strip.last
        edits += [(own, "timing", "SECONDS"), (own, "seconds", (end - origin) / fps)]
    if waypoint is not None:
        route_properties.editable(character_of(armature))
        if moved.first == strip.first:
            edits.append((waypoint, "wait", (moved.last - moved.first) / fps))
        elif waypoint.seconds or not sets_length:
            edits.append((waypoint, "seconds", (moved.first - origin) / fps))
    return edits
