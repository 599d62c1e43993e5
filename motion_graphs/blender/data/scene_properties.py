"""The panels' settings that a scene stores."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, PointerProperty
from bpy.types import Collection, Context, Object, PropertyGroup, Scene

from . import changes, references, shot_properties, storage
from .declarations import setting

library_listeners: list[Callable[[Object | None], None]] = []  # told when a library is chosen


def is_choice(_: Any, candidate: Object) -> bool:
    return storage.is_library(candidate) and references.contains(candidate)


def _on_choice(state: Any, _: Context) -> None:
    for listener in library_listeners:
        listener(state.library)


class MOTIONGRAPHS_PG_scene(PropertyGroup):
    library: setting(
        Object, "Library", "The armature whose clips are used", poll=is_choice, update=_on_choice
    )
    previewing: BoolProperty()  # the scene's preview range is a clip's, and not the user's
    auto: setting(
        False,
        "Auto",
        "Rebake the take after each edit to its curve, its marks or its settings",
        update=changes.look,
    )
    recast_library: PointerProperty(type=Object)  # the last whose character was changed
    recast_from: PointerProperty(type=Object)  # and the one that it had, which played a take
    redo_first: setting(30, "Redo From", "The first frame to redo")
    redo_last: setting(90, "Redo To", "The last frame to redo")


class MOTIONGRAPHS_PG_view(PropertyGroup):
    trail: setting(
        True,
        "Trail",
        "Show the take's track by clip, with its footprints, transitions and arrivals",
        update=changes.redraw,
    )
    names: setting(
        True,
        "Clip Names",
        "Name the clip that begins at each transition of the trail",
        update=changes.redraw,
    )
    strips: setting(
        True,
        "Strips",
        "Show the take's arrivals, cues and clips over the Timeline, where they can be dragged",
        update=changes.redraw,
    )
    settings_of: setting(
        "NEW",
        "Settings Of",
        items=[
            ("NEW", "New Take", "The settings that Bake uses"),
            ("TAKE", "This Take", "The settings of the take that is playing, which Rebake uses"),
        ],
    )
    map_of: setting(
        "CHARACTER",
        "Bones Of",
        items=[
            ("CHARACTER", "Character", "The rig that takes are baked onto"),
            ("LIBRARY", "Library", "The armature that the clips are on"),
        ],
    )
    clip_filter: setting(
        "", "Filter", "List only the clips with all of these words", options={"TEXTEDIT_UPDATE"}
    )


class MOTIONGRAPHS_PG_crowd(PropertyGroup):
    curves: setting(Collection, "Curves", "A collection with a curve for each member to walk along")
    dials: PointerProperty(type=shot_properties.MOTIONGRAPHS_PG_shot)


class MOTIONGRAPHS_PG_live(PropertyGroup):
    mode: setting(
        "KEYS",
        "Steer With",
        items=[
            ("KEYS", "Keys", "Steer with W, A, S and D, or the arrows"),
            ("CHASE", "Chase", "Keep after an object, which may be animated or dragged"),
        ],
    )
    target: setting(Object, "Chased", "The object to keep after")
    tags: setting("", "Live Tags", "The motion to begin with. Empty: a walk")
    switches: setting(
        "",
        "Keys 1-9",
        "The tags that the number keys switch to, with commas between."
        " Empty: the gaits that the library has",
    )
    speed: setting(0.0, "Live m/s", "The pace. 0: each gait's own", min=0, soft_max=6)
    follow: setting(True, "View Follows", "Keep the character in view")


ATTACHMENTS = (
    (Scene, "motion_graphs_live", MOTIONGRAPHS_PG_live),
    (Scene, "motion_graphs", MOTIONGRAPHS_PG_scene),
    (Scene, "motion_graphs_view", MOTIONGRAPHS_PG_view),
    (Scene, "motion_graphs_crowd", MOTIONGRAPHS_PG_crowd),
)
