"""A crowd as a job, which a worker process can run."""

from dataclasses import dataclass
from typing import ClassVar

from ..base.errors import MotionGraphsError, RequestError
from ..base.pool import Pool, Progress
from ..graph.graph_model import Graph
from ..library.library_model import Library
from .member_takes import Placed
from .placing import place
from .tracks import Track
from .walkers import Member


@dataclass(frozen=True, eq=False)
class Crowd:
    members: tuple[Placed, ...]


@dataclass(frozen=True, eq=False)
class CrowdJob:
    library: Library
    graph: Graph
    members: tuple[Member, ...]
    others: tuple[Track, ...]

    VERB: ClassVar[str] = "bake"
    FAILURE: ClassVar[type[MotionGraphsError]] = RequestError

    def processes(self) -> int:
        return 1  # each member waits for the one before

    def run(self, pool: Pool, progress: Progress) -> Crowd:
        return Crowd(tuple(place(self.library, self.graph, self.members, self.others, progress)))
