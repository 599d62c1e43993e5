"""The crowd operators. A script waits for the bake, and a button runs it in the background."""

from contextlib import closing
from typing import Any

from bpy.types import Collection

from ....core.base.errors import RequestError
from ....core.base.packing import pack, unpack
from ....core.base.wording import count
from ....core.crowd.placing import Crowd
from ....core.jobs.worker import Worker
from ...bake import crowds
from ...bake.crowd_request import CrowdShot, prepare_crowd
from ...data import member_properties
from ...data.declarations import argument, with_arguments
from ...data.references import named
from ...data.shot_options import GOAL_OPTIONS, OPTIONS, PATH
from ...scene import actions, scenes
from .. import background, current
from ..background import BackgroundCommand, TaskProgress, TaskSteps
from ..common import Command
from ..shot.bake_operators import BakeCommand, ShotCommand, distance, figures

_PLANNING = 0.8  # of the whole bake's time, about


@with_arguments(OPTIONS)
@with_arguments(GOAL_OPTIONS, "tolerance")
class MOTIONGRAPHS_OT_bake_crowd(BackgroundCommand, ShotCommand):
    """Bake a copy of the character along each curve of a collection. They give way to each other"""

    noun = "Crowd"
    bl_options = {"UNDO"}  # noqa: RUF012

    curves: argument("", "Curves", "The collection's name")

    def run(self, context: Any) -> None:
        curves = named(self.curves, "collection", Collection)
        self._tell(crowds.bake(current.require_library(), curves, self.shot(PATH)))

    def steps(self) -> TaskSteps:
        library = current.require_library().name
        job = self._prepare(library).job
        with closing(Worker(job)) as worker:
            yield from background.wait_for(worker, _PLANNING)
            crowd = unpack(Crowd, worker.result())
        # The user may have undone, moved or deleted anything meanwhile.
        prepared = self._prepare(library)
        if pack(prepared.job.members) != pack(job.members):
            raise RequestError("The curves or the character changed during the bake: bake again")
        total = len(job.members)
        with closing(crowds.write(prepared, crowd)) as steps:
            for done, report in enumerate(steps, 1):
                if report:
                    self._tell(report)
                else:
                    share = _PLANNING + (1 - _PLANNING) * done / total
                    yield TaskProgress(share, f"Keyed {done} of {total}", blocks=True)

    def _prepare(self, library: str) -> CrowdShot:
        curves = named(self.curves, "collection", Collection)
        return prepare_crowd(named(library, "library"), curves, self.shot(PATH))

    def _tell(self, report: crowds.CrowdReport) -> None:
        summary = f'Baked {count(len(report.members), "member")} in "{report.collection.name}"'
        if len(report.members) > 1:
            summary += f", {distance(report.closest)} apart at the closest"
        self.tell(summary, report.warnings)


class MOTIONGRAPHS_OT_cancel_crowd(Command):
    """Stop baking the crowd, and leave the scene as it was (Esc)"""

    bl_options = {"INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        background.stop("Crowd")


class MOTIONGRAPHS_OT_rebake_member(BakeCommand):
    """Bake one member of a crowd again, giving way to all the others as they are"""

    member: argument("", "Member", "Its name. If not given, the active object")
    seed: argument(0, "Seed", "If not given, its take's own", soft_min=0)

    def run(self, context: Any) -> None:
        chosen: Any = named(self.member, "member") if self.member else scenes.active()
        seed = self.seed if self.properties.is_property_set("seed") else None
        report = crowds.rebake_member(chosen, seed=seed)
        take = actions.take_of(member_properties.owner_of(chosen) or chosen)
        self.tell(f'Baked "{take.name}": {", ".join(figures(take))}', report.warnings)
