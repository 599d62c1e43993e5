"""An import of FBX and glTF files in a second Blender, since its importers block the window.

That one gets a copy of the library to join, and imports as a script would. It gives back the
library's new clips, and the objects of any new libraries.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Object

from ....core.base.arrays import Ints
from ....core.base.capacity import shortage
from ....core.base.errors import FileError, MotionGraphsError
from ....core.base.notices import Notice
from ....core.base.pool import Pool, Progress, spawn
from ....core.jobs.worker import serve, watched_by
from ....core.library.library_model import Clip
from ...data import storage
from ...scene import actions, clip_actions, scenes
from ...scene.clip_actions import ImportReport
from .. import current
from . import importing

_PACKAGE = Path(__file__).parents[3]
_MODULE = ".".join(Path(__file__).relative_to(_PACKAGE.parent).with_suffix("").parts)


@dataclass(frozen=True)
class SceneImported:
    joined: tuple[Clip, ...]  # the new clips of the library that was sent
    blend: Ints  # a file of the new objects
    home: str  # which of those took the first clip, if one did
    names: tuple[str, ...]
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class SceneImportJob:
    paths: tuple[str, ...]
    options: tuple[float, str, float, bool]  # the rest of the arguments of `request_for`
    timing: tuple[int, float, int]  # the scene's fps, its base, and the first frame
    metres_per_unit: float  # of the scene
    blend: Ints  # a file of the library to join, if there is one
    library: str

    VERB: ClassVar[str] = "import"
    FAILURE: ClassVar[type[MotionGraphsError]] = FileError

    @classmethod
    def of(cls, request: importing.ImportRequest, armature: Object | None) -> "SceneImportJob":
        if armature:
            scenes.finish_editing(armature)
        shown, paths = scenes.current(), tuple(map(os.path.abspath, request.paths))
        options = request.metres_per_unit, request.up, request.amc_fps, request.retarget
        timing = shown.render.fps, shown.render.fps_base, shown.frame_start
        library = _written([armature] if armature else []), armature.name if armature else ""
        return cls(paths, options, timing, scenes.metres_per_unit(), *library)

    def processes(self) -> int:
        return 1

    def run(self, pool: Pool, progress: Progress) -> SceneImported:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        shown = scenes.current()
        shown.render.fps, shown.render.fps_base, shown.frame_start = self.timing
        shown.unit_settings.scale_length = self.metres_per_unit
        armature = _appended(self.blend).get(self.library)
        before, known = set(bpy.data.objects), _clips(armature)
        request = importing.request_for(self.paths, *self.options)
        with watched_by(progress):
            report = importing.import_files(request, armature, progress)
        blend = _written([own for own in shown.objects if own not in before])
        home = "" if report.armature == armature else report.armature.name
        joined = _clips(armature)[len(known) :]
        return SceneImported(joined, blend, home, report.clips, report.notices)


def bring_in(result: SceneImported, armature: Object | None) -> ImportReport:
    if armature and result.joined:
        actions.check_assignable(armature)
        scenes.finish_editing(armature)
        library = storage.load_library(armature)
        library = replace(library, clips=library.clips + result.joined)
        clip_actions.add(armature, library, len(result.joined))
    home = _appended(result.blend).get(result.home, armature)
    assert home is not None
    current.choose(home)
    scenes.view_layer().update()
    return ImportReport.of(home, result.names, result.notices)


def _clips(armature: Object | None) -> tuple[Clip, ...]:
    return storage.load_library(armature).clips if armature else ()


@contextmanager
def _scratch_blend() -> Iterator[str]:
    try:
        with tempfile.TemporaryDirectory(prefix="motion_graphs_") as folder:
            yield os.path.join(folder, "objects.blend")
    except OSError as error:
        raise FileError(shortage(error) or f"The import failed: {error}") from error


def _written(objects: list[Object]) -> Ints:
    """The bytes of a .blend with these and all that they use, or none."""
    if not objects:
        return np.zeros(0, np.uint8)
    with _scratch_blend() as file:
        bpy.data.libraries.write(file, set(objects), path_remap="ABSOLUTE")
        return np.fromfile(file, np.uint8)


def _appended(blend: Ints) -> dict[str, Object]:
    """Adds its objects to the scene. They go by their names in the file, which may be taken."""
    if not len(blend):
        return {}
    libraries: Any = bpy.data.libraries
    with _scratch_blend() as file:
        Path(file).write_bytes(blend.data)
        with libraries.load(file) as (held, wanted):
            names, wanted.objects = list(held.objects), list(held.objects)
    bpy.data.batch_remove([own for own in libraries if own.filepath == file])
    scenes.leave_mode()
    for own in wanted.objects:
        scenes.home_collection().objects.link(own)
    scenes.view_layer().update()
    return dict(zip(names, wanted.objects, strict=True))


def launch(folder: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """With settings and temporary files of its own, so that it touches none of the user's."""
    code = f"import sys, {_MODULE}; {_PACKAGE.name}.register(); {_MODULE}.main(sys.argv[-1])"
    options = ["-b", "--factory-startup", "--python-use-system-env", "--python-exit-code", "1"]
    program = [bpy.app.binary_path, *options, "--python-expr", code, "--"]
    if not bpy.app.binary_path:  # the bpy module
        program = [sys.executable, "-c", code]
    own = ("BLENDER_USER_RESOURCES", "BLENDER_USER_EXTENSIONS", "TMPDIR", "TEMP", "TMP")
    variables = dict.fromkeys(own, folder)
    # Blender adds its Python half of bpy itself. Found first, that would hide the bpy module.
    path = [entry for entry in sys.path if not os.path.isdir(os.path.join(entry, "bpy", "utils"))]
    return spawn([*program, folder], [*path, str(_PACKAGE.parent)], variables, **streams)


def main(folder: str) -> None:
    os._exit(serve(SceneImportJob, Path(folder)))  # the bpy module may hang in its own exit
