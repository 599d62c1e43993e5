"""The Bake panel."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup, Scene

from .. import current, scene
from .bake import FACE_TIP, POLISH_TIP, SEED_TIP, Bake
from .base import Sidebar, form, main_button


def _is_curve(_: Any, candidate: Object) -> bool:
    return candidate.type == "CURVE" and scene.contains(candidate)


def _is_target(_: Any, candidate: Object) -> bool:
    return scene.contains(candidate) and candidate != current.library()


class MOTIONGRAPHS_PG_bake_dials(PropertyGroup):
    goal: EnumProperty(
        name="Goal",
        items=[
            ("follow_path", "Path", "Walk along a curve"),
            ("reach_target", "Target", "Walk from the armature's origin to an object"),
            ("random_walk", "Wander", "Walk about, with nowhere to be"),
        ],
        options=set(),
    )
    curve: PointerProperty(
        name="Curve",
        description="The line to walk, from its first point. Its height does not count",
        type=Object,
        poll=_is_curve,
    )
    target: PointerProperty(
        name="Target",
        description="The object to walk to. Its height does not count",
        type=Object,
        poll=_is_target,
    )
    face: BoolProperty(name="Match Facing", description=FACE_TIP, options=set())
    timing: EnumProperty(
        name="Timing",
        items=[
            ("NATURAL", "Natural", "Move at the capture's own pace"),
            ("SECONDS", "Duration", "Take exactly this long"),
            ("SPEED", "Speed", "Keep this pace"),
        ],
        options=set(),
    )
    seconds: FloatProperty(
        name="Seconds",
        description="How long the whole take lasts",
        default=5,
        min=0.1,
        soft_max=120,
        step=10,
        options=set(),
    )
    speed: FloatProperty(
        name="m/s",
        description="The pace in metres a second: about 1.3 is a walk, and 3 a jog",
        default=1.3,
        min=0.05,
        soft_max=6,
        step=5,
        options=set(),
    )
    start: EnumProperty(
        name="Start",
        items=[
            ("SCENE", "Scene Start", "Begin on the scene's first frame"),
            ("FRAME", "At Frame", "Begin on a frame of your choice"),
        ],
        options=set(),
    )
    frame_start: IntProperty(
        name="Frame", description="The take's first frame", default=1, options=set()
    )
    seed: IntProperty(name="Seed", description=SEED_TIP, min=0, options=set())
    polish: BoolProperty(name="Polish", description=POLISH_TIP, default=True, options=set())


class MOTIONGRAPHS_PT_bake(Sidebar):
    bl_label = "Bake"
    bl_order = 3

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        dials = context.scene.motion_graphs_bake
        layout.row().prop(dials, "goal", expand=True)
        arguments: dict[str, Any] = {"seed": dials.seed, "polish": dials.polish}
        reason = Bake.obstacle(context)
        if dials.goal == "follow_path":
            missing = _draw_guide(layout, dials, "curve", "motion_graphs.add_path", arguments)
            reason = reason or missing
        elif dials.goal == "reach_target":
            missing = _draw_guide(layout, dials, "target", "motion_graphs.add_target", arguments)
            reason = reason or missing

        column = form(layout)
        if dials.goal == "reach_target":
            column.prop(dials, "face")
            arguments["face"] = dials.face
        column.prop(dials, "timing")
        if dials.timing != "NATURAL":
            name = dials.timing.lower()
            column.prop(dials, name)
            arguments[name] = getattr(dials, name)
        column.prop(dials, "start")
        if dials.start == "FRAME":
            column.prop(dials, "frame_start")
            arguments["frame_start"] = dials.frame_start
        column.prop(dials, "seed")
        column.prop(dials, "polish")

        operator = f"motion_graphs.{dials.goal}"
        button = main_button(layout, context, operator, reason, text="Bake", icon="ACTION")
        for name, value in arguments.items():
            setattr(button, name, value)


def _draw_guide(layout: Any, dials: Any, role: str, adder: str, arguments: dict[str, Any]) -> str:
    """The field for the curve or target. Returns what is wrong with it."""
    guide = getattr(dials, role)
    row = layout.row(align=True)
    row.prop(dials, role, text="")
    row.operator(adder, text="" if guide else "New", icon="ADD")
    if guide is None:
        return f"Choose a {role}, or press New"
    arguments[role] = guide.name
    return "" if scene.contains(guide) else f'"{guide.name}" has been deleted: choose another'


CLASSES = (MOTIONGRAPHS_PG_bake_dials, MOTIONGRAPHS_PT_bake)
ATTACHMENTS = ((Scene, "motion_graphs_bake", MOTIONGRAPHS_PG_bake_dials),)
