"""A build of an armature's graph, from its start in a worker to its storing."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import GraphError, LibraryError
from ....core.base.packing import pack
from ....core.base.pool import ALONE, unreported
from ....core.graph.build import check_buildable
from ....core.graph.graph_model import Graph, Settings
from ....core.jobs.worker import Job, Worker
from ...data import blobs, storage
from ...scene import scenes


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
