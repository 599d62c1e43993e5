"""The strips of the take that is playing, and what it means to drag one."""

from typing import Any

from bpy.types import Action, Object

from ....core.base.errors import MotionGraphsError, RequestError
from ....core.picture.palette import DARK
from ....core.picture.timeline_strips import (
    ARRIVAL,
    FIRST,
    LAST,
    WHOLE,
    TimeStrip,
    clip_strips,
)
from ....core.report import Arrival, Report
from ...bake import crowds, takes
from ...data import changes, memo, route_properties
from ...data.properties import stored
from ...data.shot_options import PATH, ROUTE, STEER
from ...data.shot_properties import of_take
from ...scene import scenes
from ...scene.performer import character_of
from .frame_fields import frames_in, origin_of

Edit = tuple[Any, str, Any]  # a property's owner, its name, and a value


def strips_of(armature: Object, take: Action) -> tuple[TimeStrip, ...]:
    report, start = takes.read_report(take), stored(take).frame_start
    clips = memo.called(armature, "clip strips", clip_strips, report, start)
    return (*clips, *_arrival_strips(armature, take, report))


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
    for index, (arrival, waypoint) in enumerate(arrivals):
        first = stored(take).frame_start + arrival.take_frame
        waits = frames_in(waypoint.wait) if waypoint and not waypoint.perform else 0
        ends_take = index == len(arrivals) - 1 and of_take(take).goal != STEER
        grips = (FIRST, LAST, WHOLE) if waits else (FIRST,) if waypoint or ends_take else ()
        text = f"{arrival.name or 'End'}  {first}"
        strips.append(
            TimeStrip(ARRIVAL, text, first, first + waits, DARK.text, index, grips, not arrival.met)
        )
    return strips


def retime(armature: Object, strip: TimeStrip, moved: TimeStrip) -> Report:
    """Asks for the strip where it was dragged to, and rebakes. A refusal changes nothing."""
    edits = _arrival_edits(armature, takes.require_own(armature), strip, moved)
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
