"""A shot as properties: the Bake panel's on the scene, and a take's own on its action."""

from collections.abc import Container
from functools import partial
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Action, Object, PropertyGroup, Scene

from ...core.base.errors import RequestError
from . import changes, references
from .declarations import setting, stored_properties, values_of, with_properties
from .references import offering
from .shot_options import (
    CHASE,
    GOAL_OPTIONS,
    LINKS,
    LOCOMOTION,
    OPTIONS,
    PATH,
    ROUTE,
    STEER,
    TARGET,
    WANDER,
    Options,
    Shot,
)

# `extend` is stored as a choice of `start`.
_STORED = {name: own for name, own in OPTIONS.items() if name != "extend"}


def _edited(settings: Any, _: Any) -> None:
    if isinstance(settings.id_data, Action):
        changes.note()


def _link_properties(name: str) -> dict[str, Any]:
    """A pointer and its data-block's name. Removing the data-block clears only the pointer."""

    def chosen(settings: Any, context: Any) -> None:
        setattr(settings, f"{name}_name", getattr(getattr(settings, name), "name", ""))
        _edited(settings, context)

    pointer = stored_properties({name: LINKS[name]}, update=chosen)
    return pointer | {f"{name}_name": StringProperty(options={"HIDDEN"})}  # type: ignore[func-returns-value]


_setting = partial(setting, update=_edited)


@with_properties({key: own for name in LINKS for key, own in _link_properties(name).items()})
@with_properties(stored_properties(_STORED | GOAL_OPTIONS, update=_edited))
class MOTIONGRAPHS_PG_shot(PropertyGroup):
    goal: _setting(
        PATH,
        "Goal",
        items=[
            (PATH, "Path", "Walk along a curve or a sketch", 0),
            (TARGET, "Target", "Walk from the character's origin to an object", 1),
            (ROUTE, "Route", "Visit the waypoints in order", 3),
            (WANDER, "Wander", "Walk about, with nowhere to be", 2),
            (CHASE, "Chase", "Keep after a moving object", 4),
            (STEER, "Steer", "Recorded live", 5),
            (LOCOMOTION, "Locomotion", "One of a locomotion set", 6),
        ],
    )
    curve: _setting(
        Object,
        "Curve",
        "The curve, Grease Pencil or hair curves to walk along, from the first point."
        " Its height does not count",
        poll=offering(*references.CURVE_TYPES),
    )
    use_annotation: _setting(False, "Use Annotation", "Follow an annotation, in place of an object")
    # By name: a pointer would draw it into the dependency graph, which has no place for one.
    annotation: _setting(
        "",
        "Annotation",
        "The annotation to walk along, or none for the scene's. Draw it from above,"
        " or on a surface",
        search=lambda _settings, _context, _typed: references.annotations().keys(),
    )
    target: _setting(
        Object, "Target", "The object to walk to. Its height does not count", poll=offering()
    )
    timing: _setting(
        "NATURAL",
        "Timing",
        items=[
            ("NATURAL", "Natural", "Move at the capture's own pace"),
            ("SECONDS", "Duration", "Take exactly this long"),
            ("SPEED", "Speed", "Keep this pace"),
        ],
    )
    start: _setting(
        "SCENE",
        "Start",
        items=[
            ("SCENE", "Scene Start", "Begin on the scene's first frame"),
            ("FRAME", "At Frame", "Begin on a frame of your choice"),
            ("EXTEND", "End of Take", "Continue the take that is playing, keeping what it has"),
        ],
    )


def of_take(take: Any) -> Any:
    return take.motion_graphs_shot


def guide_of(settings: Any) -> Any:
    if settings.goal == PATH and settings.use_annotation:
        name = settings.annotation
        return references.annotations().get(name) if name else references.scene_annotation()
    if settings.goal == PATH:
        return settings.curve
    return settings.target if settings.goal in (TARGET, CHASE) else None


def deleted_links(settings: Any) -> dict[str, str]:
    """The options of a take whose data-block has been removed from the file, with its name."""
    names = {option: getattr(settings, f"{option}_name") for option in LINKS}
    return {
        option: name
        for option, name in names.items()
        if name and not getattr(settings, option) and settings.goal not in LINKS[option].hidden_for
    }


def require_links(settings: Any, options: Container[str]) -> None:
    """Refuses a take that has lost the data-block that one of these options was baked with."""
    for option, name in deleted_links(settings).items():
        if option in options and isinstance(take := settings.id_data, Action):
            raise RequestError(
                f'"{take.name}" was baked with {option} "{name}", which has been deleted: choose'
                " another in the settings of This Take, or press Do Without"
            )


def read(settings: Any) -> Shot:
    """The shot to bake."""
    require_links(settings, LINKS)
    return as_shown(settings)


def as_shown(settings: Any) -> Shot:
    """The shot as the panel shows it: what that hides does not count."""
    values = values_of(settings, _STORED)
    values["extend"] = settings.start == "EXTEND"
    values["from_animation"] &= not values["extend"]
    values["loop"] &= settings.goal != TARGET
    if settings.start != "FRAME":
        del values["frame_start"]
    for name in ("seconds", "speed"):
        if settings.timing != name.upper() and settings.goal != CHASE:  # a chase has both
            del values[name]
    rest = values_of(settings, GOAL_OPTIONS)
    return Shot(settings.goal, Options(**values), guide_of(settings), **rest)


def write(settings: Any, shot: Shot) -> None:
    options, guide = shot.options, shot.guide
    settings.goal, settings.face, settings.tolerance = shot.goal, shot.face, shot.tolerance
    settings.use_annotation = isinstance(guide, references.ANNOTATION)
    settings.annotation = guide.name if settings.use_annotation else ""
    settings.curve = guide if shot.goal == PATH and not settings.use_annotation else None
    settings.target = guide if shot.goal != PATH else None
    settings.timing = "SECONDS" if options.seconds else "SPEED" if options.speed else "NATURAL"
    for name in ("seconds", "speed"):
        if getattr(options, name) or shot.goal == CHASE:
            setattr(settings, name, getattr(options, name))
    if options.frame_start is None:
        settings.start = "EXTEND" if options.extend else "SCENE"
    else:
        settings.start, settings.frame_start = "FRAME", options.frame_start
    for name in _STORED.keys() - {"seconds", "speed", "frame_start"}:
        setattr(settings, name, getattr(options, name))


def name_links(*_: Any) -> None:
    """On loading a file: the first release stored no names, and a data-block may be renamed."""
    for settings in map(of_take, bpy.data.actions):
        for option in LINKS:
            if linked := getattr(settings, option):
                setattr(settings, f"{option}_name", linked.name)


ATTACHMENTS = (
    (Scene, "motion_graphs_bake", MOTIONGRAPHS_PG_shot),
    (Action, "motion_graphs_shot", MOTIONGRAPHS_PG_shot),
)
HANDLERS = ((bpy.app.handlers.load_post, name_links),)
