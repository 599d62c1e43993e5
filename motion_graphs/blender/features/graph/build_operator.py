"""Build Graph: to the end from a script, and in the background from a button."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context

from .... import api
from ....core.base.errors import MotionGraphsError
from ...data import storage
from .. import current
from ..common import ARGUMENT, Command, count, unreadable
from .building import Build

MIRROR_TIP = "Also use every clip with left and right swapped, which doubles the turns on offer"
THRESHOLD_TIP = (
    "How far apart, on average, the joints of two moments may be for the character to pass from"
    " one to the other. Higher is more agile, lower is smoother"
)
_POLL_SECONDS = 0.1


class Background:
    """The one build that a button has started."""

    build: Build | None = None
    progress = (0.0, "")


def stop_build() -> None:
    if Background.build:
        Background.build.worker.close()
        Background.build = None


class MOTIONGRAPHS_OT_build_graph(Command):
    """Find every moment where one clip can flow into another"""

    bl_idname = "motion_graphs.build_graph"
    bl_label = "Build Graph"

    threshold: FloatProperty(
        name="Threshold",
        description=f"{THRESHOLD_TIP}. In metres, or 0 for automatic",
        soft_min=0,
        options=ARGUMENT,
    )
    mirror: BoolProperty(name="Mirror", description=MIRROR_TIP, default=True, options=ARGUMENT)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        armature = current.library()
        if armature is None or unreadable(armature):
            return unreadable(armature)
        if Background.build:
            return "A build is running: wait, or press Esc"
        if storage.is_linked(armature.data):
            return "The library is linked: build it in its own file"
        if not storage.column(storage.readable(armature).clips, "enabled", bool).any():
            return "Switch on at least one clip"
        return ""

    def run(self, context: Any) -> None:
        armature = current.require_library()
        self._tell(api.build_graph(armature, threshold=self.threshold, mirror=self.mirror))

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        try:
            self._build = Build(current.require_library(), self.threshold, self.mirror)
            worker = self._build.worker
        except MotionGraphsError as error:
            return self.refuse(error)
        Background.build, Background.progress = self._build, worker.progress()
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        _redraw(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if (event.type, event.value) == ("ESC", "PRESS") or Background.build is not self._build:
            self.cancel(context)
            self.tell("Build cancelled: nothing has changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._build.worker.done:
            Background.progress = self._build.worker.progress()
            _redraw(context)
            return {"PASS_THROUGH"}
        try:
            self._tell(self._build.finish())
        except MotionGraphsError as error:
            return self.refuse(error)
        finally:
            self.cancel(context)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it loads another file or quits."""
        if Background.build is self._build:
            stop_build()
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)

    def _tell(self, report: api.GraphReport) -> None:
        summary = f"{count(report.transitions, 'transition')} in {count(len(report.clips), 'clip')}"
        self.tell(f"{summary}, at a threshold of {100 * report.threshold:.1f} cm", report.warnings)


class MOTIONGRAPHS_OT_cancel_build(Command):
    """Stop the build, and keep the previous graph (Esc)"""

    bl_idname = "motion_graphs.cancel_build"
    bl_label = "Cancel Build"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        stop_build()


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) == ("VIEW_3D", "UI"):
                    region.tag_redraw()


CLASSES = (MOTIONGRAPHS_OT_build_graph, MOTIONGRAPHS_OT_cancel_build)
