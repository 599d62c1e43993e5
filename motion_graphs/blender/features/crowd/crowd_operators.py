"""Bake Crowd: to the end from a script, and in the background from a button."""

from collections.abc import Generator
from contextlib import closing
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Collection, Context

from .... import api
from ....core.base.errors import MotionGraphsError, RequestError
from ....core.base.packing import pack, unpack
from ....core.crowd.crowd_job import Crowd
from ....core.jobs.worker import Worker
from ...bake import crowds
from ...bake.crowd_request import Staged, stage_crowd
from ...data import member_properties
from ...data.declarations import with_arguments
from ...data.references import named
from ...data.shot_options import GOAL_OPTIONS, OPTIONS, PATH
from ...scene import scenes
from .. import current
from ..common import ARGUMENT, Command, count
from ..shot.bake_operators import BakeOperator, Baker, distance, figures

_POLL_SECONDS = 0.05
_PLANNING = 0.8  # of the whole bake's time, about

Steps = Generator[api.CrowdReport | None, None, None]


class Background:
    """The one crowd that a button has started."""

    steps: Steps | None = None
    progress = (0.0, "")
    writing = False  # the steps hold Blender's data, so nothing else may happen


def stop() -> None:
    steps, Background.steps, Background.writing = Background.steps, None, False
    if steps:
        steps.close()


@with_arguments(OPTIONS)
@with_arguments(GOAL_OPTIONS, "tolerance")
class MOTIONGRAPHS_OT_bake_crowd(BakeOperator):
    """Bake a copy of the character along each curve of a collection. They give way to each other"""

    bl_idname = "motion_graphs.bake_crowd"
    bl_label = "Bake Crowd"
    bl_options = {"UNDO"}  # noqa: RUF012

    curves: StringProperty(name="Curves", description="The collection's name", options=ARGUMENT)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if Background.steps:
            return "A crowd is being baked: wait, or press Esc"
        return super().obstacle(context)

    def run(self, context: Any) -> None:
        curves = named(self.curves, "collection", Collection)
        self._tell(crowds.bake(current.require_library(), curves, self.shot(PATH)))

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        self._steps = Background.steps = self._in_background(current.require_library().name)
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        if self._advance(context) == {"CANCELLED"}:
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if (event.type, event.value) == ("ESC", "PRESS") or Background.steps is not self._steps:
            self.cancel(context)
            self.tell("Crowd cancelled: nothing has changed")
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._advance(context)
        return {"RUNNING_MODAL" if Background.writing else "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it loads another file or quits."""
        if Background.steps is self._steps:
            stop()
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)

    def _advance(self, context: Any) -> Any:
        try:
            report = next(self._steps)
        except MotionGraphsError as error:
            self.cancel(context)
            return self.refuse(error)
        except BaseException:
            self.cancel(context)
            raise
        if report is None:
            _redraw(context)
            return {"RUNNING_MODAL" if Background.writing else "PASS_THROUGH"}
        self.cancel(context)
        self._tell(report)
        return {"FINISHED"}

    def _in_background(self, library: str) -> Steps:
        job = self._stage(library).job
        with closing(Worker(job)) as worker:
            while not worker.done:
                share, stage = worker.progress()
                Background.progress = _PLANNING * share, stage
                yield None
            crowd = unpack(Crowd, worker.result())
        # The user may have undone, moved or deleted anything meanwhile.
        staged = self._stage(library)
        if pack(staged.job.members) != pack(job.members):
            raise RequestError("The curves or the character changed during the bake: bake again")
        Background.writing, total = True, len(job.members)
        with closing(crowds.write(staged, crowd)) as steps:
            for done, report in enumerate(steps, 1):
                share = _PLANNING + (1 - _PLANNING) * done / total
                Background.progress = share, f"Keyed {done} of {total}"
                yield report

    def _stage(self, library: str) -> Staged:
        curves = named(self.curves, "collection", Collection)
        return stage_crowd(named(library, "library"), curves, self.shot(PATH))

    def _tell(self, report: api.CrowdReport) -> None:
        summary = f'Baked {count(len(report.members), "member")} in "{report.collection.name}"'
        if len(report.members) > 1:
            summary += f", {distance(report.closest)} apart at the closest"
        self.tell(summary, report.warnings)


class MOTIONGRAPHS_OT_cancel_crowd(Command):
    """Stop baking the crowd, and leave the scene as it was (Esc)"""

    bl_idname = "motion_graphs.cancel_crowd"
    bl_label = "Cancel Crowd"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        stop()


class MOTIONGRAPHS_OT_rebake_member(Baker):
    """Bake one member of a crowd again, giving way to all the others as they are"""

    bl_idname = "motion_graphs.rebake_member"
    bl_label = "Rebake Member"

    member: StringProperty(
        name="Member", description="Its name. If not given, the active object", options=ARGUMENT
    )
    seed: IntProperty(
        name="Seed", description="If not given, its take's own", soft_min=0, options=ARGUMENT
    )

    def run(self, context: Any) -> None:
        chosen: Any = named(self.member, "member") if self.member else scenes.active()
        seed = self.seed if self.properties.is_property_set("seed") else None
        report = api.rebake_member(chosen, seed=seed)
        take = member_properties.take_of(member_properties.owner_of(chosen) or chosen)
        self.tell(f'Baked "{take.name}": {", ".join(figures(take))}', report.warnings)


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in (region for region in area.regions if region.type == "UI"):
                    region.tag_redraw()


CLASSES = (MOTIONGRAPHS_OT_bake_crowd, MOTIONGRAPHS_OT_cancel_crowd, MOTIONGRAPHS_OT_rebake_member)
