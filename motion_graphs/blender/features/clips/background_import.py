"""An import that a button started: its files are read in a worker, while the animator works on."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import FileError, LibraryError
from ....core.base.packing import unpack
from ....core.formats.files import sources_in
from ....core.jobs.worker import Imported, Worker
from ...data import storage
from ...scene import scenes
from .. import background
from ..background import BackgroundCommand, TaskSteps
from ..common import Command, need
from . import importing, second_blender
from .clip_tools import tell_added

_QUICK_BYTES = 2_000_000  # read in less time than a worker takes to start


_waiting: list[
    Callable[[Command], TaskSteps]
] = []  # handed to the operator, as it takes no objects


def import_in_background(request: importing.ImportRequest) -> bool:
    """Starts the import and returns True, unless it is quicker to do at once."""
    files = [source.path for path in request.captures for source in sources_in(Path(path))]
    size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
    if size < _QUICK_BYTES and not request.scenes:
        return False
    if background.is_running("Import"):
        raise FileError("An import is running: wait, or press Esc")
    _waiting[:] = [start(request)]
    operators: Any = bpy.ops
    operators.motion_graphs.finish_import("INVOKE_DEFAULT", True)
    return True


def start(request: importing.ImportRequest) -> Callable[[Command], TaskSteps]:
    armature = importing.library_to_join(None)
    if request.scenes:
        worker = Worker(second_blender.SceneImportJob.of(request, armature), second_blender.launch)
    else:
        worker = Worker(request.job(armature))
    owner = armature.session_uid if armature else None
    return partial(_steps, request, worker, owner, _keys(armature))


def _keys(armature: Object | None) -> list[int]:
    return [item.key for item in storage.readable(armature).clips] if armature else []


def _steps(
    request: importing.ImportRequest,
    worker: Worker,
    owner: int | None,
    keys: list[int],
    operator: Command,
) -> TaskSteps:
    """The user may undo or delete meanwhile, so the library goes by its uid and its clips' keys."""
    with closing(worker):
        rate = scenes.frame_rate()
        yield from background.wait_for(worker)
        armature = next((o for o in scenes.current().objects if o.session_uid == owner), None)
        if owner is not None and (armature is None or _keys(armature) != keys):
            raise LibraryError("The library changed while the files were read: import them again")
        if not request.scenes:
            read = lambda: unpack(Imported, worker.result())  # noqa: E731
            report = importing.carry_out(request, armature, read)
        elif rate == scenes.frame_rate():
            result = unpack(second_blender.SceneImported, worker.result())
            report = second_blender.bring_in(result, armature)
        else:
            raise FileError("The frame rate changed while the files were read: import them again")
    tell_added(operator, report)


class MOTIONGRAPHS_OT_finish_import(BackgroundCommand):
    """Wait for the files to be read, and add their clips"""

    bl_label = "Import Clips"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012
    noun = "Import"
    needs = (need(lambda _: _waiting, "No import is running"),)

    def steps(self) -> TaskSteps:
        return _waiting.pop()(self)
