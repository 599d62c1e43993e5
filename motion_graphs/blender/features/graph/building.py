"""Builds an armature's graph. A script waits for it, and a button runs it in the background."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import GraphError, LibraryError
from ....core.base.packing import pack
from ....core.base.pool import ALONE, unreported
from ....core.base.wording import count
from ....core.graph.build import check_buildable
from ....core.graph.graph_model import Graph, Settings
from ....core.jobs.worker import Job, Worker
from ...data import blobs, storage
from ...data.build_properties import MIRROR_TIP, THRESHOLD_TIP
from ...data.declarations import argument
from ...scene import scenes
from .. import background, current
from ..background import BackgroundCommand, TaskSteps
from ..common import Command, LibraryCommand


@dataclass(frozen=True)
class ClipUse:
    name: str
    usable: float  # the share of its frames that a walk can use
    reason: str  # why not the rest
    gaits: tuple[str, ...]


@dataclass(frozen=True)
class GraphReport:
    threshold: float  # the one in force, in metres
    transitions: int
    clips: tuple[ClipUse, ...]
    warnings: tuple[str, ...]


def build_graph(armature: Object, *, threshold: float = 0.0, mirror: bool = True) -> GraphReport:
    """Finds the transitions. `threshold` is an RMS distance in metres, or 0 for automatic."""
    scenes.require(armature, "armature", LibraryError)
    build = Build(armature, threshold, mirror)
    if build.job.is_slight():
        return build.store(pack(build.job.run(ALONE, unreported)))
    with closing(Worker(build.job)) as worker:
        return build.store(worker.result())


class Build:
    """One build. It holds no Blender data, since the user may undo or delete while it runs."""

    def __init__(self, armature: Object, threshold: float, mirror: bool) -> None:
        data = storage.writable(armature)
        library = storage.load_library(armature)
        settings = Settings(threshold, mirror, data.window)
        check_buildable(library, settings)  # at once, and not only in the worker
        self._name, self._owner = armature.name, armature.session_uid
        self._source = storage.fingerprint(data)
        self._clips = {clip.key: clip.name for clip in library.clips}
        self._contents = {item.key: item.packed.digest for item in data.clips}
        self.job = Job(library, settings, _previous_graph(data))

    def store(self, packed: bytes) -> GraphReport:
        armature = next((o for o in bpy.data.objects if o.session_uid == self._owner), None)
        if armature is None or not storage.is_library(armature):
            raise GraphError(f'"{self._name}" was deleted while its graph was being built')
        now = {item.key: item.packed.digest for item in storage.readable(armature).clips}
        if not self._contents.items() <= now.items():
            raise GraphError(f'"{self._name}" lost clips during the build: build again')
        graph = storage.store_graph(armature, packed, self._source)
        uses = (ClipUse(self._clips[u.key], u.usable, u.reason, u.gaits) for u in graph.usage)
        return GraphReport(graph.threshold, graph.transition_count, tuple(uses), graph.warnings)


def _previous_graph(data: Any) -> Graph | None:
    """The out-of-date graph, whose measurements a build can reuse. A damaged one is ignored."""
    try:
        return blobs.read(data.graph.packed, Graph) if storage.is_out_of_date(data) else None
    except LibraryError:
        return None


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
