"""The operators that bake a take."""

from typing import Any, ClassVar

from bpy.types import Action, Object

from ....core.base.wording import count
from ....core.report import Piece, Report
from ...bake import shots, takes
from ...data import references
from ...data.declarations import argument, values_of, with_arguments
from ...data.properties import stored
from ...data.references import named
from ...data.shot_options import CHASE_OPTIONS, GOAL_OPTIONS, OPTIONS, Options, Shot
from ...scene import scenes
from .. import current
from ..common import Command, Need, no_graph
from .timeline_room import make_room_once


class BakeCommand(Command):
    """An operator that needs a graph, and reports on the take that it bakes."""

    needs: ClassVar[tuple[Need, ...]] = (lambda _: no_graph(current.library()),)

    def tell_of(self, armature: Object, report: Report) -> None:
        self.tell(f"Clips and frames: {'; '.join(map(piece_text, report.pieces))}")
        action = takes.require_playing(armature)
        self.tell(f'Baked "{action.name}": {", ".join(figures(action))}', report.warnings)


class ShotCommand(BakeCommand):
    """Bakes the shot that its arguments describe. Its name is the shot's goal."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def guide(self) -> Any:
        """The curve or the target, if the goal has one."""
        return named(self.target, "target") if hasattr(self, "target") else None

    def shot(self, goal: str) -> Shot:
        values = values_of(self, OPTIONS)
        if not self.properties.is_property_set("frame_start"):
            del values["frame_start"]
            if not values.get("extend"):
                # Set here, so that Adjust Last Operation shows it.
                self.frame_start = values["frame_start"] = scenes.current().frame_start
        return Shot(goal, Options(**values), self.guide(), **values_of(self, GOAL_OPTIONS))

    def run(self, context: Any) -> None:
        armature, goal = current.require_library(), type(self).bl_idname.partition(".")[2]
        self.tell_of(armature, shots.bake(armature, self.shot(goal)))
        make_room_once(context)


def set_arguments(button: Any, shot: Shot, **more: Any) -> None:
    """Has a button pass its operator as much of the shot as that takes."""
    values = vars(shot.options) | vars(shot) | {"curve": shot.guide, "target": shot.guide} | more
    for name, value in values.items():
        if value is not None and name in button.bl_rna.properties:
            setattr(button, name, getattr(value, "name", value))


def figures(take: Action) -> list[str]:
    report = takes.read_report(take)
    first = stored(take).frame_start
    frames = f"frames {first} to {first + report.frames - 1}"
    lines = [f"{frames} with {count(report.transitions, 'transition')}"]
    if report.path_error:
        mean, worst = map(distance, report.path_error)
        lines.append(f"off the path {mean}, at worst {worst}")
    if report.arrivals or report.miss:
        lines.append(f"miss {distance(report.miss)}")
    return [*lines, f"foot slide {100 * report.foot_slide:.1f} cm/s"]


def distance(metres: float) -> str:
    return f"{metres:.1f} m" if metres >= 1 else f"{100 * metres:.1f} cm"


def piece_text(piece: Piece) -> str:
    return f"{piece.clip} {piece.first}-{piece.last}{' mirrored' if piece.mirrored else ''}"


@with_arguments(OPTIONS)
@with_arguments(GOAL_OPTIONS, "tolerance")
class MOTIONGRAPHS_OT_follow_path(ShotCommand):
    """Bake a walk along a curve or a sketch, from its first point, as a new action"""

    curve: argument("", "Curve", "The name of an object, or of an annotation")

    def guide(self) -> Any:
        annotation = references.annotations().get(self.curve)
        if annotation is None or self.curve in scenes.current().objects:
            return named(self.curve, "curve")
        return annotation


@with_arguments(OPTIONS)
@with_arguments(GOAL_OPTIONS, "face")
class MOTIONGRAPHS_OT_reach_target(ShotCommand):
    """Bake a walk from the character's origin to an object, as a new action"""

    target: argument("", "Target", "The object's name")


@with_arguments(OPTIONS)
class MOTIONGRAPHS_OT_follow_route(ShotCommand):
    """Bake a walk from the character's origin to each waypoint in turn, as a new action"""


@with_arguments(OPTIONS)
class MOTIONGRAPHS_OT_random_walk(ShotCommand):
    """Bake a wander from the character's origin, as a new action"""


@with_arguments(OPTIONS, *CHASE_OPTIONS)
class MOTIONGRAPHS_OT_chase(ShotCommand):
    """Bake the character keeping after an animated object, as a new action"""

    target: argument("", "Target", "The object's name")
