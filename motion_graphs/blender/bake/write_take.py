"""Puts a planned take into an action, and loses none of the animator's work in doing so."""

from dataclasses import dataclass, field, replace
from typing import Any

from bpy.types import Action

from ...core.base.packing import pack
from ...core.pipeline import Take
from ...core.report import Report
from ...core.request import Request
from ..data import blobs, shot_properties
from ..data.properties import stored
from ..data.shot_options import ROUTE, STEER, WANDER, Shot
from ..data.trails import record_trail
from ..scene import keys, root_motion, space
from ..scene.performer import Performer
from . import takes

_NAMES = {ROUTE: "Route", WANDER: "Wander", STEER: "Live"}


@dataclass
class Baked:
    """Write it in one of three ways, then seal it. `earlier` is the report of frames that stay."""

    performer: Performer
    request: Request
    take: Take
    first: int
    notes: list[str] = field(default_factory=list)

    def new_action(self, shot: Shot) -> Action:
        name = f"Take {shot.guide.name if shot.guide else _NAMES[shot.goal]}"
        return self.performer.write(name, self.take, self.first, self.request.polish)

    def write_over(self, action: Action, earlier: Report | None, as_copy: bool) -> Action:
        only_adds = earlier is not None and earlier.frames == takes.read_report(action).frames
        with takes.keyed(self.performer, self.take, self.first, self.request.polish) as source:
            if as_copy:
                action = takes.duplicate(action, action.name)
            else:
                self._keep_work(action, redone_too=not only_adds)
            if earlier:
                keys.replace_between(action, source, self.first + earlier.frames)
            else:
                keys.replace_all(action, source)
        if not only_adds:
            stored(action).redone = 0
        return action

    def write_range(self, action: Action, first: int, last: int) -> None:
        with takes.keyed(self.performer, self.take, self.first, self.request.polish) as source:
            self._keep_work(action, redone_too=False)
            keys.replace_between(action, source, first, last)
        record = stored(action)
        record.redone += 1
        if len(record.parts) > 1:
            earlier = _up_to(blobs.read(record.earlier, Report), self.take.report)
            blobs.write(record.earlier, pack(earlier))

    def remember(self, action: Any, shot: Shot, earlier: Report | None = None) -> None:
        """What it takes to bake it again."""
        keys.set_cyclic(action, shot.options.loop)
        if earlier:
            blobs.write(stored(action).earlier, pack(earlier))
        else:
            shot = replace(shot, options=replace(shot.options, frame_start=self.first))
            stored(action).property_unset("earlier")
        shot_properties.write(shot_properties.of_take(action), shot)
        takes.add_part(action, earlier.frames - 1 if earlier else 0, self.request)

    def seal(self, action: Action) -> Report:
        performer, take, character = self.performer, self.take, self.performer.character
        warnings = dict.fromkeys((*take.report.warnings, *performer.warnings, *self.notes))
        report = replace(take.report, warnings=tuple(warnings))
        takes.seal(action, report, self.first)
        at_home = space.placement(character, root_motion.home_matrix(character))
        to_object = at_home.inverse().after(performer.to_world)
        record_trail(action, performer.library, take.motion, self.request, report, to_object)
        return report

    def _keep_work(self, action: Action, redone_too: bool) -> None:
        if takes.is_edited(action):
            suffix, why = "edited", "was edited by hand"
        elif redone_too and stored(action).redone:
            suffix, why = "redone", "had frames redone"
        else:
            return
        copy = takes.duplicate(action, f"{action.name} ({suffix})")
        self.notes.append(f'"{action.name}" {why}: that version is kept as "{copy.name}"')


def _up_to(earlier: Report, whole: Report) -> Report:
    left, right = (tuple(f for f in side if f < earlier.frames) for side in whole.footfalls)
    pieces = tuple(piece for piece in whole.pieces if piece.take_frame < earlier.frames - 1)
    return replace(earlier, pieces=pieces, footfalls=(left, right))
