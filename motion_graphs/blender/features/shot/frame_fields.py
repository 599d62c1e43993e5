"""The panel's times, in frames. They read and write the stored seconds, and hold nothing."""

from typing import Any

import bpy
from bpy.types import Action

from ...bake import takes
from ...data import route_properties
from ...data.declarations import as_typed, setting
from ...data.properties import stored
from ...data.scene_properties import MOTIONGRAPHS_PG_view
from ...data.shot_options import UNDIRECTED
from ...data.shot_properties import MOTIONGRAPHS_PG_shot, of_take
from ...scene import scenes
from ...scene.performer import character_of
from .. import current

_NEW_LEG = 3.0  # seconds given to a waypoint that no take has reached yet


def frames_in(seconds: float) -> int:
    return round(as_typed(seconds) * scenes.frame_rate())


def origin_of(take: Action) -> int:
    """The scene's frame from which the times of a take's last part count."""
    parts = stored(take).parts
    return int(stored(take).frame_start + (parts[-1].since if parts else 0))


def take_in_hand() -> Action | None:
    """The playing take, if it has settings that a rebake would use."""
    armature = current.library()
    take = takes.playing(armature) if armature else None
    return take if take and of_take(take).goal not in UNDIRECTED else None


def origin() -> int:
    """The frame from which the route's times count, for the settings that are shown."""
    scene: Any = bpy.context.scene
    take, new = take_in_hand(), scene.motion_graphs_bake
    if take and scene.motion_graphs_view.settings_of == "TAKE":
        return origin_of(take)
    if take and new.start == "EXTEND":
        return int(take.frame_range[1])
    return int(new.frame_start if new.start == "FRAME" else scene.frame_start)


def active_waypoint() -> Any:
    armature = current.library()
    route = route_properties.of(character_of(armature)) if armature else None
    return route.waypoints[route.active] if route and route.active < len(route.waypoints) else None


def waypoint_text(waypoint: Any) -> str:
    """As "run, at 91, wait 60, wave"."""
    parts = (
        waypoint.tags,
        waypoint.seconds and f"at {origin() + frames_in(waypoint.seconds)}",
        waypoint.sit and "sit",
        waypoint.wait and f"wait {frames_in(waypoint.wait)}",
        waypoint.perform,
    )
    return ", ".join(filter(None, parts))


def _get_arrival(_: Any) -> int:
    """The frame asked for, or else the one that the playing take has."""
    waypoint, take = active_waypoint(), take_in_hand()
    if waypoint is None or waypoint.seconds:
        return origin() + frames_in(waypoint.seconds if waypoint else 0)
    route = waypoint.id_data.motion_graphs_route
    before = [own for own in route.waypoints[: route.active] if own.target == waypoint.target]
    since = origin_of(take) - stored(take).frame_start if take else 0
    name = getattr(waypoint.target, "name", None)
    arrivals = takes.read_report(take).arrivals if take else ()
    frames = [a.take_frame - since for a in arrivals if a.name == name and a.take_frame > since]
    if len(frames) > len(before):
        return origin() + frames[len(before)]
    free = max((own.seconds + own.wait for own in route.waypoints[: route.active]), default=0.0)
    return origin() + frames_in(free + _NEW_LEG)


def _set_arrival(_: Any, frame: int) -> None:
    if waypoint := active_waypoint():
        waypoint.seconds = max(frame - origin(), 1) / scenes.frame_rate()


def _get_timed(_: Any) -> bool:
    return bool((waypoint := active_waypoint()) and waypoint.seconds)


def _set_timed(view: Any, timed: bool) -> None:
    if timed:
        view.arrival = view.arrival
    elif waypoint := active_waypoint():
        waypoint.seconds = 0


def _get_wait(_: Any) -> int:
    return frames_in(waypoint.wait) if (waypoint := active_waypoint()) else 0


def _set_wait(_: Any, frames: int) -> None:
    if waypoint := active_waypoint():
        waypoint.wait = frames / scenes.frame_rate()


def _set_length(settings: Any, frames: int) -> None:
    settings.seconds = frames / scenes.frame_rate()


_TIMED = setting(
    False, "Arrive On", "Arrive on a frame of your choice", get=_get_timed, set=_set_timed
)
_ARRIVAL = setting(
    0, "Arrival", "The scene's frame on which to arrive", get=_get_arrival, set=_set_arrival
)
_WAIT = setting(
    0,
    "Wait",
    "Stand, sit or repeat a loop here for this many frames",
    min=0,
    get=_get_wait,
    set=_set_wait,
)
_LENGTH = setting(
    0,
    "Frames",
    "How long the whole take lasts: it ends this many frames after its first",
    min=0,
    get=lambda settings: frames_in(settings.seconds),
    set=_set_length,
)

ATTACHMENTS = (
    (MOTIONGRAPHS_PG_view, "timed", _TIMED),
    (MOTIONGRAPHS_PG_view, "arrival", _ARRIVAL),
    (MOTIONGRAPHS_PG_view, "wait", _WAIT),
    (MOTIONGRAPHS_PG_shot, "frames", _LENGTH),
)
