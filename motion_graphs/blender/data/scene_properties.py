"""The panels' settings that a scene stores."""

from collections.abc import Callable
from typing import Any

from bpy.props import BoolProperty, IntProperty, PointerProperty
from bpy.types import Collection, Context, Object, PropertyGroup, Scene

from . import changes, references, shot_properties, storage

library_listeners: list[Callable[[Object | None], None]] = []  # told when a library is chosen


def is_choice(_: Any, candidate: Object) -> bool:
    return storage.is_library(candidate) and references.contains(candidate)


def _on_choice(state: Any, _: Context) -> None:
    for listener in library_listeners:
        listener(state.library)


class MOTIONGRAPHS_PG_scene(PropertyGroup):
    library: PointerProperty(
        name="Library",
        description="The armature whose clips are used",
        type=Object,
        poll=is_choice,
        update=_on_choice,
    )
    previewing: BoolProperty()  # the scene's preview range is a clip's, and not the user's
    auto: BoolProperty(
        name="Auto",
        description="Rebake the take after each edit to its curve, its marks or its settings",
        options=set(),
        update=changes.look,
    )
    redo_first: IntProperty(
        name="From", description="The first frame to redo", default=30, options=set()
    )
    redo_last: IntProperty(
        name="To", description="The last frame to redo", default=90, options=set()
    )


class MOTIONGRAPHS_PG_view(PropertyGroup):
    trail: BoolProperty(
        name="Trail",
        description="Show the take's track by clip, with its footprints, transitions and arrivals",
        default=True,
        options=set(),
        update=changes.redraw,
    )
    names: BoolProperty(
        name="Clip Names",
        description="Name the clip that begins at each transition of the trail",
        default=True,
        options=set(),
        update=changes.redraw,
    )


class MOTIONGRAPHS_PG_crowd(PropertyGroup):
    curves: PointerProperty(
        name="Curves",
        description="A collection with a curve for each member to walk along",
        type=Collection,
    )
    dials: PointerProperty(type=shot_properties.MOTIONGRAPHS_PG_shot)


ATTACHMENTS = (
    (Scene, "motion_graphs", MOTIONGRAPHS_PG_scene),
    (Scene, "motion_graphs_view", MOTIONGRAPHS_PG_view),
    (Scene, "motion_graphs_crowd", MOTIONGRAPHS_PG_crowd),
)
