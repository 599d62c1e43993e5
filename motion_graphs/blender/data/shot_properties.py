"""A shot as properties: the Bake panel's on the scene, and a take's own on its action."""

from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup, Scene

from ..scene import curves, scenes, sketches
from . import changes
from .shot_options import (
    CHASE,
    FACE_TIP,
    LINKS,
    PATH,
    PROPERTIES,
    ROUTE,
    STEER,
    TARGET,
    TOLERANCE_TIP,
    WANDER,
    Options,
    Shot,
    as_typed,
)


def _is_line(_: Any, candidate: Object) -> bool:
    return candidate.type in curves.TYPES and scenes.contains(candidate)


def _in_scene(_: Any, candidate: Object) -> bool:
    return scenes.contains(candidate)


def _edited(dials: Any, _: Any) -> None:
    if isinstance(dials.id_data, Action):
        changes.note()


_pointer: Any = PointerProperty
_DIAL: Any = {"options": set(), "update": _edited}


class MOTIONGRAPHS_PG_dials(PropertyGroup):
    goal: EnumProperty(
        name="Goal",
        items=[
            (PATH, "Path", "Walk along a curve or a sketch", 0),
            (TARGET, "Target", "Walk from the character's origin to an object", 1),
            (ROUTE, "Route", "Visit the waypoints in order", 3),
            (WANDER, "Wander", "Walk about, with nowhere to be", 2),
            (CHASE, "Chase", "Keep after a moving object", 4),
            (STEER, "Steer", "Recorded live", 5),
        ],
        **_DIAL,
    )
    curve: PointerProperty(
        name="Curve",
        description="The curve, Grease Pencil or hair curves to walk along, from the first point."
        " Its height does not count",
        type=Object,
        poll=_is_line,
        **_DIAL,
    )
    use_annotation: BoolProperty(
        name="Use Annotation", description="Follow an annotation, in place of an object", **_DIAL
    )
    # By name: a pointer would draw it into the dependency graph, which has no place for one.
    annotation: StringProperty(
        name="Annotation",
        description="The annotation to walk along, or none for the scene's. Draw it from above,"
        " or on a surface",
        search=lambda _dials, _context, _typed: sketches.annotations().keys(),
        **_DIAL,
    )
    tolerance: FloatProperty(
        name="Tolerance", description=TOLERANCE_TIP, min=0, soft_max=1, step=5, **_DIAL
    )
    target: PointerProperty(
        name="Target",
        description="The object to walk to. Its height does not count",
        type=Object,
        poll=_in_scene,
        **_DIAL,
    )
    face: BoolProperty(name="Match Facing", description=FACE_TIP, **_DIAL)
    timing: EnumProperty(
        name="Timing",
        items=[
            ("NATURAL", "Natural", "Move at the capture's own pace"),
            ("SECONDS", "Duration", "Take exactly this long"),
            ("SPEED", "Speed", "Keep this pace"),
        ],
        **_DIAL,
    )
    seconds: FloatProperty(
        name="Seconds",
        description="How long the whole take lasts",
        default=5,
        min=0,
        soft_min=0.1,
        soft_max=120,
        step=10,
        **_DIAL,
    )
    speed: FloatProperty(
        name="m/s",
        description="The pace in metres a second: about 1.3 is a walk, and 3 a jog",
        default=1.3,
        min=0,
        soft_min=0.05,
        soft_max=6,
        step=5,
        **_DIAL,
    )
    start: EnumProperty(
        name="Start",
        items=[
            ("SCENE", "Scene Start", "Begin on the scene's first frame"),
            ("FRAME", "At Frame", "Begin on a frame of your choice"),
            ("EXTEND", "End of Take", "Continue the take that is playing, keeping what it has"),
        ],
        **_DIAL,
    )
    frame_start: IntProperty(name="Frame", description="The take's first frame", default=1, **_DIAL)


MOTIONGRAPHS_PG_dials.__annotations__ = {
    **MOTIONGRAPHS_PG_dials.__annotations__,
    **{name: kind(**looks, **_DIAL) for name, (kind, looks) in PROPERTIES.items()},
    **{
        name: _pointer(
            name=link.label, description=link.description, type=link.kind, poll=link.poll, **_DIAL
        )
        for name, link in LINKS.items()
    },
}


def of_take(take: Any) -> Any:
    return take.motion_graphs_shot


def guide_of(dials: Any) -> Any:
    if dials.goal == PATH and dials.use_annotation:
        name = dials.annotation
        return sketches.annotations().get(name) if name else sketches.scene_annotation()
    if dials.goal == PATH:
        return dials.curve
    return dials.target if dials.goal in (TARGET, CHASE) else None


def read(dials: Any) -> Shot:
    values = {name: getattr(dials, name) for name in (*PROPERTIES, *LINKS)}
    extend, chases = dials.start == "EXTEND", dials.goal == CHASE  # a chase has both
    # What the panel hides does not count.
    values["from_animation"] &= not extend
    values["loop"] &= dials.goal != TARGET
    options = Options(
        seconds=as_typed(dials.seconds) if dials.timing == "SECONDS" or chases else 0.0,
        speed=as_typed(dials.speed) if dials.timing == "SPEED" or chases else 0.0,
        frame_start=dials.frame_start if dials.start == "FRAME" else None,
        extend=extend,
        **values,
    )
    return Shot(dials.goal, options, guide_of(dials), dials.face, as_typed(dials.tolerance))


def write(dials: Any, shot: Shot) -> None:
    options, guide = shot.options, shot.guide
    dials.goal, dials.face, dials.tolerance = shot.goal, shot.face, shot.tolerance
    dials.use_annotation = isinstance(guide, sketches.ANNOTATION)
    dials.annotation = guide.name if dials.use_annotation else ""
    dials.curve = guide if shot.goal == PATH and not dials.use_annotation else None
    dials.target = guide if shot.goal != PATH else None
    dials.timing = "SECONDS" if options.seconds else "SPEED" if options.speed else "NATURAL"
    for name in ("seconds", "speed"):
        if getattr(options, name) or shot.goal == CHASE:
            setattr(dials, name, getattr(options, name))
    if options.frame_start is None:
        dials.start = "EXTEND" if options.extend else "SCENE"
    else:
        dials.start, dials.frame_start = "FRAME", options.frame_start
    for name in (*PROPERTIES, *LINKS):
        setattr(dials, name, getattr(options, name))


CLASSES = (MOTIONGRAPHS_PG_dials,)
ATTACHMENTS = (
    (Scene, "motion_graphs_bake", MOTIONGRAPHS_PG_dials),
    (Action, "motion_graphs_shot", MOTIONGRAPHS_PG_dials),
)
