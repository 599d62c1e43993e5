"""The work that takes long enough for a process of its own: an import, and a build."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from ..base.errors import FileError, GraphError, MotionGraphsError
from ..base.notices import Notice
from ..base.pool import Pool, Progress
from ..formats.files import read_all, sources_in, total_bytes
from ..graph.build import build_graph
from ..graph.graph_model import Graph, Settings
from ..graph.measuring import frame_count
from ..graph.reuse import Reuse
from ..library.assemble import Assembled, assemble
from ..library.library_model import Library

# What one process gets through in the time that another takes to start, several times over.
BYTES_A_PROCESS, FRAMES_A_PROCESS = 12_000_000, 5000


@dataclass(frozen=True)
class Job:
    """A build of a library's graph."""

    library: Library
    settings: Settings
    previous: Graph | None = None

    VERB: ClassVar[str] = "build"
    FAILURE: ClassVar[type[MotionGraphsError]] = GraphError

    @cached_property
    def reuse(self) -> Reuse | None:
        return Reuse.of(self.previous, self.library, self.settings) if self.previous else None

    def processes(self) -> int:
        """How many processes are worth starting."""
        frames = sum(frame_count(clip) for clip in self.library.clips if clip.enabled)
        return (len(self.reuse.changed) if self.reuse else frames) // FRAMES_A_PROCESS + 1

    def is_slight(self) -> bool:
        """Whether this only updates a large graph, in less time than sending it to a worker."""
        return self.reuse is not None and self.processes() == 1

    def run(self, pool: Pool, progress: Progress) -> Graph:
        return build_graph(self.library, self.settings, progress, pool, self.reuse)


@dataclass(frozen=True)
class Imported:
    results: tuple[Assembled, ...]
    notices: tuple[Notice, ...]  # about the files


@dataclass(frozen=True)
class ImportJob:
    paths: tuple[str, ...]  # absolute: of files and folders
    amc_fps: float
    onto: Library | None
    metres_per_unit: float
    up: str
    required: tuple[str, ...] = ()  # the paths that must each give a clip, or the import is unmet

    VERB: ClassVar[str] = "import"
    FAILURE: ClassVar[type[MotionGraphsError]] = FileError

    def processes(self) -> int:
        files = [source for path in self.paths for source in sources_in(Path(path))]
        return max(1, min(len(files), total_bytes(files) // BYTES_A_PROCESS + 1))

    def run(self, pool: Pool, progress: Progress) -> Imported:
        paths = [Path(path) for path in self.paths]
        reading = read_all(
            paths, self.amc_fps, pool, lambda at: progress(0.6 * at, "Reading files"), self.required
        )
        progress(0.6, "Finding the body and the floor")
        names = {Path(path).stem for path in self.required if os.path.isfile(path)}
        results = assemble(reading.captures, self.onto, self.metres_per_unit, self.up, pool, names)
        return Imported(results, reading.notices)
