"""An operator that works in the background when a button starts it. Esc cancels it."""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from ...core.base.errors import MotionGraphsError
from ...core.jobs.worker import Worker
from . import screens
from .common import Command, button

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class TaskProgress:
    share: float
    stage: str
    blocks: bool = False  # the task holds Blender's data, so the user must not act meanwhile


TaskSteps = Generator[TaskProgress, None, None]

_tasks: dict[str, TaskSteps] = {}  # those that are running, by their noun
progress: dict[str, TaskProgress] = {}  # the latest of each


def wait_for(worker: Worker, portion: float = 1.0) -> TaskSteps:
    """Yields the worker's progress until it is done. `portion` is its share of the task."""
    while True:
        share, stage = worker.progress()
        yield TaskProgress(portion * share, stage)
        if worker.done:
            return


def is_running(noun: str) -> bool:
    return noun in _tasks


def stop(noun: str) -> None:
    if noun in _tasks:
        _tasks.pop(noun).close()


def draw_progress(layout: Any, noun: str) -> None:
    row, now = layout.row(align=True), progress[noun]
    row.scale_y = 1.5
    row.progress(factor=now.share, text=f"{now.stage} {now.share:.0%}")
    button(row, f"cancel_{noun.lower()}", "", "X")


class BackgroundCommand(Command):
    noun: ClassVar[str]  # what messages call the task. One of each runs at a time

    def steps(self) -> TaskSteps:
        """The work, a step for each tick of a timer. If closed early, it must change nothing."""
        raise NotImplementedError

    @classmethod
    def unavailable(cls, context: Any) -> str:
        if is_running(cls.noun):
            return f"{cls.noun} in progress: wait, or press Esc"
        return super().unavailable(context)

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        self._steps = _tasks[self.noun] = self.steps()
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        if result := self._advance(context):
            return result
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if (event.type, event.value) == ("ESC", "PRESS") or _tasks.get(self.noun) != self._steps:
            self.cancel(context)
            self.tell(f"{self.noun} cancelled: nothing has changed")
            return {"CANCELLED"}
        if event.type == "TIMER" and (result := self._advance(context)):
            return result
        return {"RUNNING_MODAL" if progress[self.noun].blocks else "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it loads another file or quits."""
        if _tasks.get(self.noun) == self._steps:
            stop(self.noun)
        context.window_manager.event_timer_remove(self._timer)
        _show(context, None)

    def _advance(self, context: Any) -> Any:
        """Takes a step. Returns the operator's result, or None if there are more."""
        try:
            now = progress[self.noun] = next(self._steps)
        except Exception as error:
            self.cancel(context)
            if isinstance(error, StopIteration):
                return {"FINISHED"}
            if isinstance(error, MotionGraphsError | MemoryError):
                return self.refuse(error)
            raise
        _show(context, f"{self.noun}: {now.stage}, {now.share:.0%}. Esc cancels")
        return None


def _show(context: Any, status: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(status)
    for area in screens.areas():
        for region in area.regions:
            if region.type == "UI":
                region.tag_redraw()


def _stop_all() -> None:
    while _tasks:
        _tasks.popitem()[1].close()


def set_up(undo: ExitStack) -> None:
    undo.callback(_stop_all)
