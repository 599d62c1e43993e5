"""An import that a button started: its files are read in a worker, while the animator works on."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ....core.base.errors import FileError, LibraryError
from ....core.base.packing import unpack
from ....core.formats.files import sources_in
from ....core.jobs.worker import Imported, Worker
from ...data import storage
from ...scene import scenes
from ..common import Command, count
from . import importing

_POLL_SECONDS = 0.1
_QUICK_BYTES = 2_000_000  # read in less time than a worker takes to start


@dataclass(frozen=True, eq=False)
class _Import:
    """Holds none of Blender's data, since the user may undo or delete while it runs."""

    order: importing.Order
    worker: Worker
    owner: int | None  # the session_uid of the library to join
    keys: list[int]  # of the clips that it had


_running: list[_Import] = []


def import_in_background(order: importing.Order) -> bool:
    """Starts it, unless it is too small to be worth that."""
    files = [source.path for path in order.captures for source in sources_in(Path(path))]
    if sum(os.path.getsize(file) for file in files if os.path.isfile(file)) < _QUICK_BYTES:
        return False
    if _running:
        raise FileError("An import is running: wait, or press Esc")
    armature = importing.library_to_join(None)
    job = order.job(armature)
    keys = [clip.key for clip in job.onto.clips] if job.onto else []
    _running.append(_Import(order, Worker(job), armature.session_uid if armature else None, keys))
    operators: Any = bpy.ops
    operators.motion_graphs.finish_import("INVOKE_DEFAULT", True)
    return True


def stop() -> None:
    while _running:
        _running.pop().worker.close()


class MOTIONGRAPHS_OT_finish_import(Command):
    """Wait for the files to be read, and add their clips"""

    bl_idname = "motion_graphs.finish_import"
    bl_label = "Import Clips"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def obstacle(cls, context: Any) -> str:
        return "" if _running else "No import is running"

    def invoke(self, context: Any, event: Any) -> Any:
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if (event.type, event.value) == ("ESC", "PRESS") or not _running:
            self.cancel(context)
            self.tell("Import cancelled: nothing has changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not _running[0].worker.done:
            share, stage = _running[0].worker.progress()
            context.workspace.status_text_set(f"Importing clips: {stage}, {share:.0%}. Esc cancels")
            return {"PASS_THROUGH"}
        try:
            return self.execute(context)
        finally:
            self.cancel(context)

    def run(self, context: Any) -> None:
        own = _running[0]
        armature = next((o for o in scenes.current().objects if o.session_uid == own.owner), None)
        clips = storage.load_library(armature).clips if armature else ()
        if own.owner is not None and (armature is None or [c.key for c in clips] != own.keys):
            raise LibraryError("The library changed while the files were read: import them again")
        report = importing.carry_out(
            own.order, armature, lambda: unpack(Imported, own.worker.result())
        )
        self.tell(
            f'Added {count(len(report.clips), "clip")} to "{report.armature.name}"', report.warnings
        )

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it loads another file or quits."""
        stop()
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)


CLASSES = (MOTIONGRAPHS_OT_finish_import,)
