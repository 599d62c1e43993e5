"""From files, or the sample, to libraries in the scene."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object

from ....core.base.errors import FileError, LibraryError, MotionGraphsError
from ....core.base.notices import UNMET, Notice
from ....core.base.pool import Progress, unreported
from ....core.formats.files import capture_files
from ....core.jobs.worker import Imported, ImportJob, import_clips
from ....core.library.sample import sample_library
from ...data import storage
from ...scene import clip_actions, rig, scenes
from ...scene.clip_actions import ImportReport
from ...scene.mannequin_mesh import add_mannequin
from .. import current
from . import scene_files
from .merging import add_assembled

Paths = Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class ImportRequest:
    """What to import, and how."""

    paths: list[Path]  # as they were given
    captures: list[Path]  # BVH and AMC files, and folders of them
    scenes: list[Path]  # FBX and glTF files
    metres_per_unit: float
    up: str
    amc_fps: float
    retarget: bool
    required: list[list[Path]]  # the import is unmet unless one path of each list gives a clip

    def job(self, armature: Object | None) -> ImportJob:
        """The part that needs no Blender."""
        paths = tuple(map(os.path.abspath, self.captures))
        onto = storage.load_library(armature) if armature else None
        required = tuple(os.path.abspath(p) for p in self.captures if [p] in self.required)
        return ImportJob(paths, self.amc_fps, onto, self.metres_per_unit, self.up, required)


def import_files(
    request: ImportRequest, armature: Object | None = None, progress: Progress = unreported
) -> ImportReport:
    armature = library_to_join(armature)
    return carry_out(request, armature, lambda: import_clips(request.job(armature)), progress)


def request_for(
    filepaths: Paths, metres_per_unit: float, up: str, amc_fps: float, retarget: bool = False
) -> ImportRequest:
    if not filepaths or not all(map(os.fspath, filepaths)):
        raise FileError("No file was given: choose a BVH, AMC, FBX or glTF file, or a folder")
    if not math.isfinite(metres_per_unit) or metres_per_unit < 0:
        raise FileError(f"metres_per_unit is {metres_per_unit}: give more than 0, or 0 to detect")
    if not math.isfinite(amc_fps) or amc_fps <= 0:
        raise FileError(f"amc_fps is {amc_fps}: give the capture's frames a second, such as 120")
    captures, scenes, required = [], [], []
    paths = [Path(bpy.path.abspath(os.fspath(path))).expanduser() for path in filepaths]
    for path in paths:
        own = scene_files.found_in(path)
        scenes += own
        if not own or (path.is_dir() and capture_files(path)):
            captures.append(path)
        if not (own and path in captures):  # a folder with both kinds may give either
            required.append(own or [path])
    return ImportRequest(paths, captures, scenes, metres_per_unit, up, amc_fps, retarget, required)


def carry_out(
    request: ImportRequest,
    armature: Object | None,
    read: Callable[[], Imported],
    progress: Progress = unreported,
) -> ImportReport:
    """Adds the clips. `read` runs the request's job. A bad file among good ones is a warning."""
    if armature:
        scenes.finish_editing(armature)
    reports: list[ImportReport] = []
    refusals: dict[Path, MotionGraphsError] = {}
    try:
        reports += _add_captures(request, armature, read()) if request.captures else []
    except MotionGraphsError as error:
        refusals = dict.fromkeys(request.captures, error)
    for number, path in enumerate(request.scenes):
        progress(number / len(request.scenes), f"Reading {path.name}")
        homes = [*filter(None, [armature]), *(report.armature for report in reports)]
        try:
            reports += scene_files.add(path, list(dict.fromkeys(homes)), request.retarget)
        except MotionGraphsError as error:
            refusals[path] = error
    if not reports:
        raise next(iter(refusals.values()))

    notices = [notice for report in reports for notice in report.notices]
    unmet = {refusals[own[0]] for own in request.required if all(path in refusals for path in own)}
    notices += [
        Notice("unreadable", str(e), UNMET) if e in unmet else Notice("unreadable", f"Skipped {e}")
        for e in dict.fromkeys(refusals.values())
    ]
    armatures = list(dict.fromkeys(report.armature for report in reports))
    if len(armatures) > 1:
        listed = ", ".join(f'"{home.name}"' for home in armatures)
        text = f"The files have {len(armatures)} skeletons, so they went to {listed}"
        notices.append(Notice("several_skeletons", text))
    current.choose(armatures[0])
    scenes.view_layer().update()
    names = tuple(name for report in reports for name in report.clips)
    return ImportReport.of(armatures[0], names, notices)


def _add_captures(
    request: ImportRequest, armature: Object | None, read: Imported
) -> list[ImportReport]:
    paths = request.captures
    name = paths[0].stem if len(paths) == 1 else paths[0].parent.name
    first, *others = add_assembled(armature, read.results, name, request.retarget)
    return [ImportReport.of(first.armature, first.clips, read.notices + first.notices), *others]


def load_sample() -> Object:
    """The built-in, synthetic library, on a new armature with a mannequin."""
    library = sample_library()
    armature = rig.add_armature("Sample (synthetic)", library)
    clip_actions.add(armature, library, len(library.clips))
    add_mannequin(armature, library)
    current.choose(armature)
    scenes.view_layer().update()
    return armature


def library_to_join(armature: Object | None) -> Object | None:
    if armature is not None:
        scenes.require(armature, "armature", LibraryError)
        storage.writable(armature)
        return armature
    found = current.library()
    return None if found is None or storage.is_linked(found.data) else found
