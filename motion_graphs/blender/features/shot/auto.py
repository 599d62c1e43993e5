"""Auto: rebakes the take that is playing, once an edit to what it was made from has settled."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import MotionGraphsError
from ...bake import make_request, takes
from ...bake.crowds import rebake
from ...data import changes, shot_properties
from ...data.properties import stored
from ...data.shot_options import UNDIRECTED
from ...scene.performer import character_of
from ...scene.set_objects import pieces_of
from .. import current, screens

_SETTLE_SECONDS = 0.25  # without an edit: a dragged slider then bakes once, and not at each step
# Blender's tools hold on to the data they move, and Esc may yet put it back.
_DRAGS = ("TRANSFORM_", "GIZMO", "CURVE", "GPENCIL_", "GREASE_PENCIL_", "SCULPT_CURVES_")


@dataclass
class _AutoState:
    certain: bool = False  # a setting changed, so there is no need to look for what moved
    refusal: str = ""
    refused_layout: str = ""  # not worth a second try


state = _AutoState()


def nudge(certain: bool = True) -> None:
    """Schedules a rebake. Unless `certain`, it happens only if something has moved."""
    if _followed():
        if certain:
            state.certain, state.refused_layout = True, ""
        _schedule()


def settle() -> float | None:
    """The timer that rebakes. Returns the seconds until its next call, if it wants one."""
    armature = _followed()
    if armature is None:
        return None
    character, take = character_of(armature), takes.playing(armature)
    if character.mode == "EDIT" or screens.is_running(_DRAGS):
        return _SETTLE_SECONDS
    refusal = state.refusal
    with changes.baking():
        baked = _update(armature, take)
        bpy.context.evaluated_depsgraph_get()  # or reading the curve would count as the next edit
    if baked or refusal != state.refusal:
        changes.redraw()
    # Blender gives no word of a new annotation stroke, so keep looking.
    return _SETTLE_SECONDS if shot_properties.of_take(take).use_annotation else None


def _update(armature: Object, take: Any) -> bool:
    layout = ""
    try:
        shot = shot_properties.read(shot_properties.of_take(take))
        layout = make_request.layout_digest(character_of(armature), shot)
        if layout == state.refused_layout:
            return False
        if stale := state.certain or layout != stored(take).layout:
            rebake(armature)
    except MotionGraphsError as error:
        state.refusal, state.refused_layout = str(error), layout
        return False
    forget()
    return bool(stale)


def _followed() -> Object | None:
    """The current library, if Auto is on and has a take to keep up to date."""
    if not stored(bpy.context.scene).auto or (armature := current.library()) is None:
        return None
    take = takes.playing(armature)
    return armature if take and shot_properties.of_take(take).goal not in UNDIRECTED else None


def _schedule() -> None:
    screens.cancel(settle)
    screens.call_soon(settle, _SETTLE_SECONDS)


def _on_update(_: Any, depsgraph: Any) -> None:
    if changes.is_baking() or not (armature := _followed()):
        return
    character: Any = character_of(armature)
    own = shot_properties.of_take(takes.playing(armature))
    shot = shot_properties.as_shown(own)
    watched = [character, shot.guide, *pieces_of(shot.options, character)]
    watched += [waypoint.target for waypoint in character.motion_graphs_route.waypoints]
    watched += [cue.target for cue in character.motion_graphs_cues.cues]
    moved = (
        u.id.original for u in depsgraph.updates if u.is_updated_transform or u.is_updated_geometry
    )
    if own.use_annotation or any(changed in watched for changed in moved):
        _schedule()


def forget(*_: Any) -> None:
    state.certain, state.refusal, state.refused_layout = False, "", ""


def set_up(undo: ExitStack) -> None:
    changes.listeners.append(nudge)
    undo.callback(changes.listeners.remove, nudge)
    undo.callback(screens.cancel, settle)


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, _on_update),
    (bpy.app.handlers.load_pre, forget),
)
