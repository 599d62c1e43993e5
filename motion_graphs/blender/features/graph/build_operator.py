"""The Build Graph operator. A script waits for it, and a button runs it in the background."""

from contextlib import closing
from typing import Any

from ....core.base.wording import count
from ....core.jobs.worker import Worker
from ...data import storage
from ...data.build_properties import MIRROR_TIP, THRESHOLD_TIP
from ...data.declarations import argument
from .. import background, current
from ..background import BackgroundCommand, TaskSteps
from ..common import Command, LibraryCommand
from .building import Build, GraphReport, build_graph


def _cannot_build(_: Any) -> str:
    armature = current.require_library()
    if storage.is_linked(armature.data):
        return "The library is linked: build it in its own file"
    enabled = storage.column(storage.readable(armature).clips, "enabled", bool)
    return "" if enabled.any() else "Switch on at least one clip"


class MOTIONGRAPHS_OT_build_graph(BackgroundCommand):
    """Find every moment where one clip can flow into another"""

    noun = "Build"
    needs = (*LibraryCommand.needs, _cannot_build)

    threshold: argument(
        0.0, "Threshold", f"{THRESHOLD_TIP}. In metres, or 0 for automatic", soft_min=0
    )
    mirror: argument(True, "Mirror", MIRROR_TIP)

    def run(self, context: Any) -> None:
        armature = current.require_library()
        self._tell(build_graph(armature, threshold=self.threshold, mirror=self.mirror))

    def steps(self) -> TaskSteps:
        build = Build(current.require_library(), self.threshold, self.mirror)
        with closing(Worker(build.job)) as worker:
            yield from background.wait_for(worker)
            self._tell(build.store(worker.result()))

    def _tell(self, report: GraphReport) -> None:
        summary = f"{count(report.transitions, 'transition')} in {count(len(report.clips), 'clip')}"
        self.tell(f"{summary}, at a threshold of {100 * report.threshold:.1f} cm", report.warnings)


class MOTIONGRAPHS_OT_cancel_build(Command):
    """Stop the build, and keep the previous graph (Esc)"""

    bl_options = {"INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        background.stop("Build")
