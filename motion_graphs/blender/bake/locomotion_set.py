"""Bakes a game's locomotion set onto the character. It plans all of it before it writes any."""

from contextlib import ExitStack
from dataclasses import dataclass

import bpy
from bpy.types import Action, Object

from ...core.base.errors import RequestError
from ...core.locomotion import SetMaker
from ...core.pipeline import Take
from ...core.report import Report
from ..data import changes
from ..data.character_properties import settings
from ..data.graph_edits import edited_graph
from ..data.locomotion_properties import set_of, store_set
from ..data.shot_options import LOCOMOTION, Options, Shot, check
from ..scene import root_motion, scenes
from ..scene.performer import Performer, performer_of
from . import make_request, takes
from .shots import character_for
from .write_take import TakeWriter, finish


@dataclass(frozen=True)
class LocomotionReport:
    """All are by plain name, such as "Walk Left"."""

    actions: dict[str, Action]
    reports: dict[str, Report]
    left_out: dict[str, str]  # why the library cannot do each of the rest

    @property
    def met(self) -> bool:
        return all(report.met for report in self.reports.values())

    @property
    def warnings(self) -> tuple[str, ...]:
        left_out = (f'"{name}" is left out: {why}' for name, why in self.left_out.items())
        own = (text for report in self.reports.values() for text in report.warnings)
        return tuple(dict.fromkeys((*left_out, *own)))


def bake_locomotion(armature: Object, *, tags: str = "", seed: int = 0) -> LocomotionReport:
    """Bakes an idle, walk and run cycles, starts, stops and turns, with root motion.

    `tags` choose the style of the walk and the run. An earlier set is baked over.
    """
    character = character_for(armature)
    shot = Shot(LOCOMOTION, Options(tags=tags, seed=seed))
    check(shot, character)
    graph, first = edited_graph(armature), takes.first_frame(shot.options)
    with changes.baking(), ExitStack() as undo:
        own = settings(character)
        scenes.set_for_now(undo, own, "travel", root_motion.for_engine(character, own.travel))
        performer = performer_of(armature)
        request = make_request.request_for(performer, shot)[0]
        made = dict(SetMaker(performer.library, graph, request, performer.transfer).takes())
        left_out = {name: why for name, why in made.items() if isinstance(why, str)}
        planned = {name: take for name, take in made.items() if isinstance(take, Take)}
        if not planned:
            raise RequestError(f"The library can neither stand nor walk: {left_out['Walk']}")
        actions, reports = _write(performer, planned, first)
        takes.show(character, actions.get("Walk") or next(iter(actions.values())))
    changes.look()
    return LocomotionReport(actions, reports, left_out)


def _write(
    performer: Performer, planned: dict[str, Take], first: int
) -> tuple[dict[str, Action], dict[str, Report]]:
    character, writers, reports = performer.character, {}, {}
    for name, take in planned.items():
        asked = take.context.request
        shot = Shot(LOCOMOTION, Options(tags=asked.tags, seed=asked.seed, loop=asked.loop))
        notices = takes.graph_notices(performer.armature)
        writers[name] = TakeWriter(performer, shot, take, first, notices)
    # A copy of a character points to the same takes, which are not its to change.
    rigs = (own for own in bpy.data.objects if own.type == "ARMATURE" and own != character)
    shared = {action for rig in rigs for action in set_of(rig).values()}
    earlier = {n: a for n, a in set_of(character).items() if not (a.library or a in shared)}
    for name, writer in writers.items():
        writer.write(earlier.get(name), name=name)
        reports[name] = finish(writer)[0]
    actions = {name: writer.action for name, writer in writers.items()}
    store_set(character, actions)
    return actions, reports
