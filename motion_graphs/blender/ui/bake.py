"""The operators that bake a take."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Action, Context, Object

from ... import api
from ...core.errors import RequestError
from .. import current, storage, takes
from ..properties import stored
from .base import ARGUMENT, Command, count, unreadable

SEED_TIP = "Another number gives another take of the same request"
POLISH_TIP = (
    "Bend and retime the walk onto its marks, and plant the feet."
    " Off, all but the blends is untouched capture"
)
FACE_TIP = "End facing the way that the target's -Y axis points"


class Bake(Command):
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
    seed: IntProperty(name="Seed", description=SEED_TIP, soft_min=0, options=ARGUMENT)
    polish: BoolProperty(name="Polish", description=POLISH_TIP, default=True, options=ARGUMENT)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        armature = current.library()
        if armature is None or unreadable(armature):
            return unreadable(armature)
        built = storage.has_graph(storage.readable(armature))
        return "" if built else "There is no graph yet: press Build Graph first"

    def bake(self, armature: Object, **options: Any) -> api.Report:
        raise NotImplementedError

    def run(self, context: Any) -> None:
        if not self.properties.is_property_set("frame_start"):
            self.frame_start = context.scene.frame_start
        names = ("seconds", "speed", "frame_start", "seed", "polish")
        armature: Any = current.require_library()
        report = self.bake(armature, **{n: getattr(self, n) for n in names})
        self.tell(f"Clips and frames: {'; '.join(map(piece_text, report.pieces))}")
        action = armature.animation_data.action
        self.tell(f'Baked "{action.name}": {", ".join(figures(action))}', report.warnings)


def figures(take: Action) -> list[str]:
    report = takes.read_report(take)
    lines = [f"{report.seconds:.1f} s with {count(report.transitions, 'transition')}"]
    if report.path_error:
        mean, worst = map(_distance, report.path_error)
        lines.append(f"off the path {mean}, at worst {worst}")
    if stored(take).guide:
        lines.append(f"miss {_distance(report.miss)}")
    return [*lines, f"foot slide {100 * report.foot_slide:.1f} cm/s"]


def _distance(metres: float) -> str:
    return f"{metres:.1f} m" if metres >= 1 else f"{100 * metres:.1f} cm"


def piece_text(piece: api.Piece) -> str:
    return f"{piece.clip} {piece.first}-{piece.last}{' mirrored' if piece.mirrored else ''}"


def _named(name: str, role: str) -> Object:
    if not name:
        raise RequestError(f"No {role} was given: choose one")
    assert bpy.context.scene is not None
    found = bpy.context.scene.objects.get(name) or bpy.data.objects.get(name)
    if found is None:
        raise RequestError(f'The {role} "{name}" has been deleted, or never existed')
    return found


class MOTIONGRAPHS_OT_follow_path(Bake):
    """Bake a walk along a curve, from its first point, as a new action"""

    bl_idname = "motion_graphs.follow_path"
    bl_label = "Follow Path"

    curve: StringProperty(name="Curve", description="The curve's name", options=ARGUMENT)

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.follow_path(armature, _named(self.curve, "curve"), **options)


class MOTIONGRAPHS_OT_reach_target(Bake):
    """Bake a walk from the armature's origin to an object, as a new action"""

    bl_idname = "motion_graphs.reach_target"
    bl_label = "Reach Target"

    target: StringProperty(name="Target", description="The object's name", options=ARGUMENT)
    face: BoolProperty(name="Match Facing", description=FACE_TIP, options=ARGUMENT)

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.reach_target(armature, _named(self.target, "target"), self.face, **options)


class MOTIONGRAPHS_OT_random_walk(Bake):
    """Bake a wander from the armature's origin, as a new action"""

    bl_idname = "motion_graphs.random_walk"
    bl_label = "Random Walk"

    def bake(self, armature: Object, **options: Any) -> api.Report:
        return api.random_walk(armature, **options)


CLASSES = (MOTIONGRAPHS_OT_follow_path, MOTIONGRAPHS_OT_reach_target, MOTIONGRAPHS_OT_random_walk)
