"""The operators that bake a take."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Action, Context, Object

from .... import api
from ....core.base.errors import RequestError
from ...bake import takes
from ...data import storage
from ...data.shot_options import FACE_TIP, LINKS, PROPERTIES, TOLERANCE_TIP, as_typed
from ...scene import scenes, sketches
from .. import current
from ..common import ARGUMENT, Command, count, unreadable


class Baker(Command):
    """Needs a graph, and tells of the take it leaves."""

    @classmethod
    def obstacle(cls, context: Context) -> str:
        armature = current.library()
        if armature is None or unreadable(armature):
            return unreadable(armature)
        built = storage.has_graph(storage.readable(armature))
        return "" if built else "There is no graph yet: press Build Graph first"

    def tell_of(self, armature: Object, report: api.Report) -> None:
        self.tell(f"Clips and frames: {'; '.join(map(piece_text, report.pieces))}")
        action = takes.require_playing(armature)
        self.tell(f'Baked "{action.name}": {", ".join(figures(action))}', report.warnings)


def arguments(*names: str) -> dict[str, Any]:
    """Operator properties for these options."""
    return {name: PROPERTIES[name][0](**PROPERTIES[name][1], options=ARGUMENT) for name in names}


class Timed(Baker):
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    seconds: FloatProperty(
        name="Seconds",
        description="How long the whole take lasts. 0 keeps the capture's own pace",
        soft_min=0,
        options=ARGUMENT,
    )
    speed: FloatProperty(
        name="Speed",
        description="The pace, in metres a second. 0 keeps the capture's own",
        soft_min=0,
        options=ARGUMENT,
    )
    frame_start: IntProperty(
        name="Start Frame",
        description="The take's first frame. If not given, the scene's",
        default=1,
        options=ARGUMENT,
    )

    def bake(self, armature: Object, **options: Any) -> api.Report:
        raise NotImplementedError

    def options_given(self) -> dict[str, Any]:
        given: dict[str, Any] = {"seconds": as_typed(self.seconds), "speed": as_typed(self.speed)}
        if not getattr(self, "extend", False) and not self.properties.is_property_set(
            "frame_start"
        ):
            self.frame_start = scenes.current().frame_start  # for Adjust Last Operation to show
        if self.properties.is_property_set("frame_start"):
            given["frame_start"] = self.frame_start
        return given

    def run(self, context: Any) -> None:
        armature = current.require_library()
        self.tell_of(armature, self.bake(armature, **self.options_given()))


class Bake(Timed):
    extend: BoolProperty(
        name="Extend",
        description="Continue the take that is playing, from its last frame",
        options=ARGUMENT | {"HIDDEN"},
    )

    def options_given(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in (*PROPERTIES, "extend")}
        for name, link in LINKS.items():
            if wanted := getattr(self, name):
                given[name] = named(wanted, link.kind.__name__.lower(), link.collection)
        return super().options_given() | given


Bake.__annotations__ = {
    **Bake.__annotations__,
    **arguments(*PROPERTIES),
    **{
        name: StringProperty(name=link.label, description=link.description, options=ARGUMENT)  # type: ignore[func-returns-value]
        for name, link in LINKS.items()
    },
}


def figures(take: Action) -> list[str]:
    report = takes.read_report(take)
    lines = [f"{report.seconds:.1f} s with {count(report.transitions, 'transition')}"]
    if report.path_error:
        mean, worst = map(distance, report.path_error)
        lines.append(f"off the path {mean}, at worst {worst}")
    if report.arrivals:
        lines.append(f"miss {distance(report.miss)}")
    return [*lines, f"foot slide {100 * report.foot_slide:.1f} cm/s"]


def distance(metres: float) -> str:
    return f"{metres:.1f} m" if metres >= 1 else f"{100 * metres:.1f} cm"


def piece_text(piece: api.Piece) -> str:
    return f"{piece.clip} {piece.first}-{piece.last}{' mirrored' if piece.mirrored else ''}"


def named(name: str, role: str, collection: str = "objects") -> Any:
    if not name:
        raise RequestError(f"No {role} was given: choose one")
    found = scenes.current().objects.get(name) if collection == "objects" else None
    found = found or getattr(bpy.data, collection).get(name)
    if found is None:
        raise RequestError(f'The {role} "{name}" has been deleted, or never existed')
    return found


class MOTIONGRAPHS_OT_follow_path(Bake):
    """Bake a walk along a curve or a sketch, from its first point, as a new action"""

    bl_idname = "motion_graphs.follow_path"
    bl_label = "Follow Path"

    curve: StringProperty(
        name="Curve", description="The name of an object, or of an annotation", options=ARGUMENT
    )
    tolerance: FloatProperty(
        name="Tolerance", description=TOLERANCE_TIP, soft_min=0, soft_max=1, options=ARGUMENT
    )

    def bake(self, armature: Object, **options: Any) -> api.Report:
        curve = sketches.annotations().get(self.curve)
        if curve is None or self.curve in scenes.current().objects:
            curve = named(self.curve, "curve")
        return api.follow_path(armature, curve, as_typed(self.tolerance), **options)


class MOTIONGRAPHS_OT_reach_target(Bake):
    """Bake a walk from the character's origin to an object, as a new action"""

    bl_idname = "motion_graphs.reach_target"
    bl_label = "Reach Target"

    target: StringProperty(name="Target", description="The object's name", options=ARGUMENT)
    face: BoolProperty(name="Match Facing", description=FACE_TIP, options=ARGUMENT)

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.reach_target(armature, named(self.target, "target"), self.face, **options)


class MOTIONGRAPHS_OT_follow_route(Bake):
    """Bake a walk from the character's origin to each waypoint in turn, as a new action"""

    bl_idname = "motion_graphs.follow_route"
    bl_label = "Follow Route"

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.follow_route(armature, **options)


class MOTIONGRAPHS_OT_random_walk(Bake):
    """Bake a wander from the character's origin, as a new action"""

    bl_idname = "motion_graphs.random_walk"
    bl_label = "Random Walk"

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.random_walk(armature, **options)


class MOTIONGRAPHS_OT_chase(Timed):
    """Bake the character keeping after an animated object, as a new action"""

    bl_idname = "motion_graphs.chase"
    bl_label = "Chase"

    target: StringProperty(name="Target", description="The object's name", options=ARGUMENT)

    def bake(self, armature: Object, **options: Any) -> api.Report:
        target = named(self.target, "target")
        return api.chase(armature, target, tags=self.tags, seed=self.seed, **options)  # type: ignore[attr-defined]


MOTIONGRAPHS_OT_chase.__annotations__ = {
    **MOTIONGRAPHS_OT_chase.__annotations__,
    **arguments("tags", "seed"),
}

CLASSES = (
    MOTIONGRAPHS_OT_follow_path,
    MOTIONGRAPHS_OT_reach_target,
    MOTIONGRAPHS_OT_follow_route,
    MOTIONGRAPHS_OT_random_walk,
    MOTIONGRAPHS_OT_chase,
)
