"""What a pass may read besides the motion."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.arrays import Floats
from ..base.laps import Lap
from ..base.skeleton import WorldPoses
from ..cues import Cues
from ..environment.floor_plan import Environment
from ..environment.surface import Terrain
from ..graph.graph_model import Graph
from ..library.library_model import Library
from ..request import Request
from ..search.itinerary import Itinerary
from ..search.repertoire import Repertoire
from ..search.segments import Segment
from ..search.walk import Walk
from .ground_fit import Fit
from .transfer import Transfer


@dataclass(frozen=True, eq=False)
class HeldEnd:
    """The character's own animation, which a take begins from or ends in."""

    poses: WorldPoses
    levelled: WorldPoses  # as it would be on a level floor
    fit: Fit | None = None  # what puts that back on the ground, if it stands on any


@dataclass(frozen=True, eq=False)
class TakeContext:
    repertoire: Repertoire
    request: Request
    walk: Walk
    ticks: Floats  # for each frame of the take that plays the walk, the tick that it shows
    environment: Environment | None = None
    character: Transfer | None = None  # none for the library's own skeleton
    itinerary: Itinerary | None = None  # none for a walk that was steered, which has no marks
    segments: Sequence[Segment] = ()
    before: HeldEnd | None = None
    after: HeldEnd | None = None
    cues: Cues | None = None

    @property
    def library(self) -> Library:
        return self.repertoire.library

    @property
    def graph(self) -> Graph:
        return self.repertoire.graph

    @property
    def terrain(self) -> Terrain | None:
        return self.environment.terrain if self.environment else None

    @property
    def lap(self) -> Lap | None:
        """Of a cycle that travels."""
        return self.itinerary.lap if self.itinerary else None

    @property
    def ends_in_place(self) -> bool:
        """Whether `after` plays where it was keyed, and is not brought to where the walk ends."""
        return bool(self.itinerary and self.itinerary.ends_in_place and self.walk.marks[-1].reached)
