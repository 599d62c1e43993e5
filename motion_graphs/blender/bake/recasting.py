"""A library's character is changed, and a rebake then gives the new one the old one's take."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Action, Object

from ...core.base.errors import MotionGraphsError
from ..data import changes, cue_properties, route_properties
from ..data.declarations import values_of
from ..data.properties import stored
from ..data.route_properties import FIELDS, WaypointOptions
from ..data.shot_options import PATH, ROUTE, UNDIRECTED
from ..data.shot_properties import of_take
from ..scene import actions, scenes
from ..scene.performer import character_of
from . import takes


def note_change(armature: Object, character: Object) -> None:
    """Before the library is given this character."""
    state, old = stored(scenes.current()), character_of(armature)
    if old != character and actions.take_of(old):
        state.recast_library, state.recast_from = armature, old


def take_left(armature: Object) -> Action | None:
    """What the library's last character plays, if this one plays nothing and could take it on."""
    state = stored(scenes.current())
    if state.recast_library != armature or not scenes.contains(state.recast_from):
        return None
    take = None if takes.playing(armature) else actions.take_of(state.recast_from)
    return (
        take
        if take and of_take(take).goal not in UNDIRECTED and len(stored(take).parts) == 1
        else None
    )


@contextmanager
def direction_handed_on(armature: Object, take: Action) -> Iterator[None]:
    """Gives a character the last one's route and cues, if it has none, unless the bake is refused.

    Key poses stay behind unless their action fits this rig too.
    """
    state, character = stored(scenes.current()), character_of(armature)
    needed = of_take(take).goal in (PATH, ROUTE) and not route_properties.of(character).waypoints
    waypoints: list[Any] = route_properties.checked(state.recast_from) if needed else []
    cues = [] if cue_properties.of(character).cues else cue_properties.checked(state.recast_from)
    kept = [cue for _, cue in cues if not cue.action or actions.fits(character, cue.action)]
    with changes.baking():
        try:
            for waypoint in waypoints:
                route_properties.add(character, WaypointOptions(**values_of(waypoint, FIELDS)))
            cue_properties.add(character, *kept)
            yield
        except MotionGraphsError:
            for own, added in ((route_properties, waypoints), (cue_properties, kept)):
                if added:
                    own.clear(character)
            raise
    state.recast_library = state.recast_from = None
