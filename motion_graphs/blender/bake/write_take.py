"""Puts a planned take into an action, and loses none of the animator's work in doing so."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
from bpy.types import Action

from ...core import retake
from ...core.base.notices import Notice
from ...core.base.packing import pack
from ...core.base.skeleton import WorldPoses, joined
from ...core.picture.trail import Trail, spliced_trail, trail_of
from ...core.pipeline import Take
from ...core.report import Report
from ...core.seams import seam_notices
from ..data import blobs, changes, shot_properties
from ..data.character_properties import settings
from ..data.properties import stored
from ..data.shot_options import LOCOMOTION, ROUTE, STEER, WANDER, Shot
from ..scene import keys, markers, scenes
from ..scene.performer import Performer
from . import since_baked, takes
from .make_request import layout_digest
from .play_check import checked_reports
from .read_cues import record_carries

_NAMES = {ROUTE: "Route", WANDER: "Wander", STEER: "Live"}


@dataclass(frozen=True)
class Kept:
    """The rest of a take, where new motion replaces only these frames of it, counted from 0."""

    report: Report
    first: int
    last: int  # the same as `first` where the new motion continues it

    @property
    def is_continued(self) -> bool:
        return self.first == self.last


@dataclass
class TakeWriter:
    """Keys a take with `write` or `write_range`. Then hand it to `finish`."""

    performer: Performer
    shot: Shot
    take: Take
    frame_start: int  # of the whole take, in the scene
    notices: list[Notice] = field(default_factory=list)
    kept: Kept | None = None
    action: Any = field(default=None, init=False)  # once it has been written
    _known: keys.KnownKeys = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        takes.check_frames(self.frame_start + self.since, len(self.take.motion))

    @property
    def since(self) -> int:
        """The frame of the take where the new motion begins."""
        return self.kept.first if self.kept else 0

    def write(self, over: Action | None = None, as_copy: bool = False, name: str = "") -> Action:
        """Keys the take as a new action, or over an older take, and stores what was asked for."""
        if over is None:
            name = (
                name
                or f"Take {self.shot.guide.name if self.shot.guide else _NAMES[self.shot.goal]}"
            )
            self.action = self.performer.write(
                name, self.take.motion, self.frame_start, self.take.root
            )
        else:
            self.action = self._write_over(over, as_copy)
        self._remember()
        return self.action

    def write_range(self, action: Action) -> None:
        """Replaces only the frames between the kept ones."""
        assert self.kept is not None
        self.action = action
        with self._keyed() as source:
            self._keep_work(action, redone_too=False)
            first, last = self.frame_start + self.kept.first, self.frame_start + self.kept.last
            keys.replace_between(action, source, self._known, first, last)
        stored(action).redone += 1

    def _write_over(self, action: Action, as_copy: bool) -> Action:
        """Replaces all of the action's keys, or all after the kept frames."""
        only_adds = self.kept and self.kept.report.frames == takes.read_report(action).frames
        with self._keyed() as source:
            if as_copy:
                action = takes.duplicate(action, action.name)
            else:
                self._keep_work(action, redone_too=not only_adds)
            if self.kept:
                keys.replace_between(action, source, self._known, self.frame_start + self.since + 1)
            else:
                keys.replace_all(action, source)
                self._known.clear()
        if not only_adds:
            stored(action).redone = 0
        return action

    def _remember(self) -> None:
        """Stores on the action what is needed to bake it again."""
        action, shot, record = self.action, self.shot, stored(self.action)
        record.version, record.frame_start = blobs.FORMAT_VERSION, self.frame_start
        record.fps = scenes.frame_rate()
        in_place = settings(self.performer.character).travel == "NONE"
        lap = None if in_place else self.take.context.lap
        # No modifier can turn each lap from where the last one ended.
        keys.set_cyclic(action, shot.options.loop and (not lap or lap.turn == 1), travels=bool(lap))
        if self.kept:
            blobs.write(record.earlier, pack(self.kept.report))
        else:
            shot = replace(shot, options=replace(shot.options, frame_start=self.frame_start))
            record.property_unset("earlier")
        shot_properties.write(shot_properties.of_take(action), shot)
        takes.add_part(action, self.since, self.take)
        first = self.frame_start + self.since
        record_carries(self.performer, action, self.take.context.cues, first, bool(self.kept))

    def seal(self, report: Report) -> Report:
        """Records the take as it now is: any later change is the animator's."""
        performer, action, record, kept = (
            self.performer,
            self.action,
            stored(self.action),
            self.kept,
        )
        seams = seam_notices(self.take) if kept else []
        report = report.with_notices([*seams, *report.notices, *performer.notices, *self.notices])
        trail = trail_of(self.take, performer.to_armature)
        if kept:
            whole = retake.spliced(kept.report, report, kept.first, kept.last)
            last = whole.frames if kept.is_continued else kept.last
            earlier = blobs.read(action.motion_graphs_trail, Trail), takes.read_report(action)
            trail = spliced_trail(earlier, (trail, report), whole, kept.first, last)
            report = whole
        if kept and not kept.is_continued:
            redone = range(kept.first, kept.last + 1)
            report = since_baked.remeasured(performer, action, report, redone)
        if kept and not kept.is_continued and len(record.parts) > 1:
            earlier_part = retake.up_to(blobs.read(record.earlier, Report), report)
            blobs.write(record.earlier, pack(earlier_part))
        record.keys_digest = keys.digest(action, self._known)
        blobs.write(record.report, pack(report))
        blobs.write(action.motion_graphs_trail, pack(trail))
        markers.refresh(action)
        return report

    @contextmanager
    def _keyed(self) -> Iterator[Action]:
        """The new motion in a temporary action, with the kept frames that lead into it."""
        poses: WorldPoses = self.take.motion
        if self.kept and (before := self.take.context.before):
            poses = joined(before.poses[:-1], poses)
        first = self.frame_start + self.since + len(self.take.motion) - len(poses)
        action = self.performer.write("Keys", poses, first, self.take.root)
        try:
            yield action
        finally:
            bpy.data.actions.remove(action)

    def _keep_work(self, action: Action, redone_too: bool) -> None:
        if keys.digest(action, self._known) != stored(action).keys_digest:
            suffix, why = "edited", "was edited by hand"
        elif redone_too and stored(action).redone:
            suffix, why = "redone", "had frames redone"
        else:
            return
        copy = takes.duplicate(action, f"{action.name} ({suffix})")
        text = f'"{action.name}" {why}: that version is kept as "{copy.name}"'
        self.notices.append(Notice("copy_kept", text))


def finish(*writers: TakeWriter) -> list[Report]:
    """Plays takes that begin on one frame, checks what Blender shows, and seals them."""
    with changes.baking():
        for writer in writers:
            takes.assign(writer.performer.character, writer.action)
        played = [(writer.performer, writer.take) for writer in writers]
        reports = checked_reports(played, writer.frame_start + writer.since)
        reports = [writer.seal(own) for writer, own in zip(writers, reports, strict=True)]
        scenes.view_layer().update()
        # A redone range keeps to the old marks. All are read before any is stored, since storing
        # one has Blender evaluate the scene again.
        renewed = [w for w in writers if w.kept is None or w.kept.is_continued]
        renewed = [w for w in renewed if w.shot.goal != LOCOMOTION]  # which has no marks or cues
        layouts = [layout_digest(w.performer.character, w.shot) for w in renewed]
        for writer, layout in zip(renewed, layouts, strict=True):
            stored(writer.action).layout = layout
    return reports
