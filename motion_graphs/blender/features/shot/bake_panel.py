"""The Bake panel."""

from typing import Any

from ...bake import takes
from ...data import route_properties, shot_properties
from ...data.cue_properties import has_poses
from ...data.shot_options import (
    CHASE,
    CHASE_OPTIONS,
    ENDS,
    LINKS,
    MAIN,
    OPTIONS,
    PATH,
    ROUTE,
    SET,
    TARGET,
    WANDER,
)
from ...scene import scenes
from ...scene.performer import character_of
from .. import current
from ..clips.tag_tools import draw_rows
from ..common import Sidebar, button, fold, form, main_button, unreadable
from .bake_operators import BakeCommand, set_arguments
from .cue_panel import draw_cues
from .frame_fields import take_in_hand
from .route_panel import draw_route
from .take_panel import draw_outcome

# The Bake panel shows the scene's settings or the take's, but a crowd's may be open beside them.
_WHOSE = {"scene": "", "take": "", "crowd": "Crowd"}


class MOTIONGRAPHS_PT_bake(Sidebar):
    bl_label = "Bake"
    bl_order = 4

    def fill(self, context: Any, layout: Any) -> None:
        """The buttons and the warnings come first, so that no length of route hides them."""
        own, view = context.scene.motion_graphs_bake, context.scene.motion_graphs_view
        row = layout.row(align=True)
        for goal in (PATH, TARGET, ROUTE, WANDER):
            row.prop_enum(own, "goal", goal)
        draw_guide(layout, own, adders=True)
        reason = BakeCommand.unavailable(context) or _missing(own)
        text = "Continue Take" if own.start == "EXTEND" else "Bake"
        operator = f"motion_graphs.{own.goal}"
        made = main_button(layout, context, operator, reason, text=text, icon="ACTION")
        set_arguments(made, shot_properties.as_shown(own))
        if unreadable(current.library()):
            return
        draw_outcome(layout, context)

        take = take_in_hand()
        of_take = take is not None and view.settings_of == "TAKE"
        shown = shot_properties.of_take(take) if of_take else own
        if shown.goal in (PATH, ROUTE):
            title = "Waypoints" if shown.goal == ROUTE else "Waypoints on the Way"
            title = f"{title} ({len(_waypoints())})"
            if body := fold(layout, f"waypoints_{shown.goal}", title, folded=shown.goal == PATH):
                draw_route(body, context)
        draw_cues(layout, context)
        if take:
            layout.row().prop(view, "settings_of", expand=True)
        if of_take:
            draw_guide(layout, shown)
        draw_options(layout, shown, "take" if of_take else "scene")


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
            button(row, "add_path", "New", "ADD")
            button(row, "draw_path", "Draw", "CURVE_PATH")
    elif own.goal in (TARGET, CHASE):
        row.prop(own, "target", text="")
        if adders:
            button(row, "add_target", "" if own.target else "New", "ADD")


def draw_options(layout: Any, own: Any, owner: str) -> None:
    """The settings of the "scene", the "crowd" or a "take"."""
    first = {PATH: ["tolerance"], TARGET: ["face"]}.get(own.goal, [])
    timing = ["timing", *{"SECONDS": ["frames"], "SPEED": ["speed"]}.get(own.timing, [])]
    if own.goal == CHASE:
        timing = ["frames", "speed", "frame_start"]
    draw_rows(form(layout), own, [*first, "tags", *timing, *_shown_in(MAIN, own)], _WHOSE[owner])
    if own.goal != CHASE:
        _draw_ends(layout, own, owner)
    chosen = [
        LINKS[name].label for name in _shown_in(SET, own) if name in LINKS and getattr(own, name)
    ]
    if body := fold(layout, f"set_{owner}", f"Set: {', '.join(chosen)}" if chosen else "Set"):
        draw_rows(form(body), own, _shown_in(SET, own), _WHOSE[owner])


def _shown_in(section: str, own: Any) -> list[str]:
    names = CHASE_OPTIONS if own.goal == CHASE else OPTIONS
    return [
        n for n in names if OPTIONS[n].section == section and own.goal not in OPTIONS[n].hidden_for
    ]


def _draw_ends(layout: Any, own: Any, owner: str) -> None:
    names = _shown_in(ENDS, own)
    if own.start == "EXTEND" or owner == "crowd":
        names.remove("from_animation")
    # The header says what is set, as the section is usually folded.
    said = {"EXTEND": ["Continues"], "FRAME": [f"Starts at {own.frame_start}"]}.get(own.start, [])
    said += [OPTIONS[name].label for name in names if getattr(own, name)]
    if body := fold(layout, f"ends_{owner}", ", ".join(said) or "Start and End"):
        column = form(body)
        if owner == "scene":
            column.prop(own, "start")
        elif owner == "crowd":
            row = column.row(align=True)
            row.prop_enum(own, "start", "SCENE")
            row.prop_enum(own, "start", "FRAME")
        names = ["frame_start", *names] if own.start == "FRAME" else names
        draw_rows(column, own, names, _WHOSE[owner])


def _waypoints() -> Any:
    armature = current.library()
    return character_of(armature).motion_graphs_route.waypoints if armature else ()  # type: ignore[attr-defined]


def _missing(own: Any) -> str:
    """What the settings still need."""
    guide = shot_properties.guide_of(own)
    waypoints = _waypoints() if own.goal in (PATH, ROUTE) else ()
    if own.goal == PATH and own.use_annotation:
        if guide is None:
            return "Draw an annotation from above: hold D and drag"
    elif own.goal in (PATH, TARGET):
        if guide is None:
            return f"Choose a {'curve' if own.goal == PATH else 'target'}, or press New"
        if not scenes.contains(guide):
            return f'"{guide.name}" has been deleted: choose another'
    elif own.goal == ROUTE and not (
        waypoints or has_poses(character_of(current.require_library()))
    ):
        return "Add a waypoint with +"
    if own.start == "EXTEND" and takes.playing(current.require_library()) is None:
        return "There is no take to continue: choose another Start"
    faults = (route_properties.fault(n, waypoint) for n, waypoint in enumerate(waypoints, 1))
    return next(filter(None, faults), "")
