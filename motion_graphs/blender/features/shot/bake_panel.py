"""The Bake panel."""

from dataclasses import fields
from typing import Any

from ...bake import takes
from ...data import route_properties, shot_properties
from ...data.shot_options import CHASE, LINKS, PATH, ROUTE, TARGET, WANDER
from ...scene import scenes
from ...scene.performer import character_of
from .. import current
from ..clips.tag_tools import draw_tags
from ..common import Sidebar, form, main_button
from .bake_operators import Baker
from .route_panel import draw_route


class MOTIONGRAPHS_PT_bake(Sidebar):
    bl_label = "Bake"
    bl_order = 3

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        own = context.scene.motion_graphs_bake
        row = layout.row(align=True)
        for goal in (PATH, TARGET, ROUTE, WANDER):
            row.prop_enum(own, "goal", goal)
        draw_guide(layout, own, adders=True)
        if own.goal == ROUTE:
            draw_route(layout, context)
        elif own.goal == PATH:
            header, body = layout.panel("motion_graphs_path_waypoints", default_closed=True)
            header.label(text=f"Waypoints on the Way ({len(_waypoints())})")
            if body:
                draw_route(body, context)
        draw_options(layout, own, "scene")

        reason = Baker.obstacle(context) or _missing(own)
        text = "Continue Take" if own.start == "EXTEND" else "Bake"
        operator = f"motion_graphs.{own.goal}"
        button = main_button(layout, context, operator, reason, text=text, icon="ACTION")
        for name, value in _arguments(own).items():
            setattr(button, name, value)


def draw_guide(layout: Any, own: Any, adders: bool = False) -> None:
    """The field for the curve or the target."""
    row = layout.row(align=True)
    if own.goal == PATH:
        if own.use_annotation:
            row.prop(own, "annotation", text="", placeholder="The scene's annotation")
        else:
            row.prop(own, "curve", text="")
        row.prop(own, "use_annotation", text="", icon="GREASEPENCIL")
        if adders and not own.use_annotation:
            row = layout.row(align=True)
            row.operator("motion_graphs.add_path", text="New", icon="ADD")
            row.operator("motion_graphs.draw_path", text="Draw", icon="CURVE_PATH")
    elif own.goal in (TARGET, CHASE):
        row.prop(own, "target", text="")
        if adders:
            row.operator("motion_graphs.add_target", text="" if own.target else "New", icon="ADD")


def draw_options(layout: Any, own: Any, owner: str) -> None:
    """Of the scene's dials, or of a take's."""
    column = form(layout)
    if own.goal == PATH:
        column.prop(own, "tolerance")
    elif own.goal == TARGET:
        column.prop(own, "face")
    draw_tags(column, own)
    if own.goal == CHASE:
        for name in ("seconds", "speed", "frame_start", "seed"):
            column.prop(own, name)
        return
    column.prop(own, "timing")
    if own.timing != "NATURAL":
        column.prop(own, own.timing.lower())
    column.prop(own, "seed")

    header, body = layout.panel(f"motion_graphs_ends_{owner}", default_closed=True)
    header.label(text=", ".join(_ends(own)) or "Start and End", translate=False)
    if body:
        column = form(body)
        if owner == "scene":
            column.prop(own, "start")
        elif owner == "crowd":
            row = column.row(align=True)
            row.prop_enum(own, "start", "SCENE")
            row.prop_enum(own, "start", "FRAME")
        if own.start == "FRAME":
            column.prop(own, "frame_start")
        if own.start != "EXTEND" and owner != "crowd":
            column.prop(own, "from_animation")
        column.prop(own, "start_still")
        column.prop(own, "stop")
        if own.goal != TARGET:
            column.prop(own, "loop")
        column.prop(own, "into_action")
    _draw_set(layout, own, owner)
    form(layout).prop(own, "polish")


def _draw_set(layout: Any, own: Any, owner: str) -> None:
    names = ("ground", "obstacles") if own.goal == PATH else ("ground", "obstacles", "area")
    chosen = [LINKS[name].label for name in names if getattr(own, name)]
    header, body = layout.panel(f"motion_graphs_set_{owner}", default_closed=True)
    header.label(text=f"Set: {', '.join(chosen)}" if chosen else "Set", translate=False)
    if body:
        column = form(body)
        for name in names:
            column.prop(own, name)
        if own.goal != PATH:
            row = column.row()
            row.active = bool(chosen)
            row.prop(own, "clearance")


def _ends(own: Any) -> list[str]:
    """What is set in the folded panel."""
    options = shot_properties.read(own).options
    said = {
        "Continues": options.extend,
        f"Starts at {options.frame_start}": options.frame_start is not None,
        "From Animation": options.from_animation,
        "Start Still": options.start_still,
        "Stop": options.stop,
        "Loop": options.loop,
        f"Into {getattr(options.into_action, 'name', '')}": options.into_action,
    }
    return [text for text, value in said.items() if value]


def _waypoints() -> Any:
    armature = current.library()
    return character_of(armature).motion_graphs_route.waypoints if armature else ()  # type: ignore[attr-defined]


def _missing(own: Any) -> str:
    """What the dials still need."""
    guide, waypoints = (
        shot_properties.guide_of(own),
        _waypoints() if own.goal in (PATH, ROUTE) else (),
    )
    if own.goal == PATH and own.use_annotation:
        if guide is None:
            return "Draw an annotation from above: hold D and drag"
    elif own.goal in (PATH, TARGET):
        if guide is None:
            return f"Choose a {'curve' if own.goal == PATH else 'target'}, or press New"
        if not scenes.contains(guide):
            return f'"{guide.name}" has been deleted: choose another'
    elif own.goal == ROUTE and not waypoints:
        return "Add a waypoint with +"
    if own.start == "EXTEND" and takes.playing(current.require_library()) is None:
        return "There is no take to continue: choose another Start"
    return next(
        filter(None, (route_properties.fault(n, w) for n, w in enumerate(waypoints, 1))), ""
    )


def _arguments(own: Any) -> dict[str, Any]:
    shot, guide = shot_properties.read(own), shot_properties.guide_of(own)
    values = {field.name: getattr(shot.options, field.name) for field in fields(shot.options)}
    values |= {name: values[name] and values[name].name for name in LINKS}
    if own.goal == PATH:
        values |= {"curve": guide and guide.name, "tolerance": shot.tolerance}
    elif own.goal == TARGET:
        values |= {"target": guide and guide.name, "face": shot.face}
    return {name: value for name, value in values.items() if value is not None}


CLASSES = (MOTIONGRAPHS_PT_bake,)
