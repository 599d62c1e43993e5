"""From files, or the sample, to libraries in the scene."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object

from ..core.errors import FileError, LibraryError
from ..core.formats.files import read_captures
from ..core.library.assemble import assemble
from ..core.library.capture import Capture
from ..core.sample import sample_library
from . import actions, clips, current, rig, scene, storage
from .clips import ImportReport
from .mannequin import add_mannequin


def import_files(
    filepaths: Sequence[str | os.PathLike[str]],
    armature: Object | None,
    metres_per_unit: float,
    up: str,
    amc_fps: float,
) -> ImportReport:
    if not filepaths or not all(map(os.fspath, filepaths)):
        raise FileError("No file was given: choose a BVH or AMC file, or a folder of them")
    if not math.isfinite(metres_per_unit) or metres_per_unit < 0:
        raise FileError(f"metres_per_unit is {metres_per_unit}: give more than 0, or 0 to detect")
    if not math.isfinite(amc_fps) or amc_fps <= 0:
        raise FileError(f"amc_fps is {amc_fps}: give the capture's frames a second, such as 120")
    paths = [Path(bpy.path.abspath(os.fspath(path))).expanduser() for path in filepaths]
    armature = _library_to_join(armature)
    onto = storage.load_library(armature) if armature else None
    captures, warnings = _read(paths, amc_fps)
    results = assemble(captures, onto, metres_per_unit, up)

    name = paths[0].stem if len(paths) == 1 else paths[0].parent.name
    armatures, names = [], []
    # The library that is joined goes first: only it can still refuse.
    for result in sorted(results, key=lambda result: not result.joined):
        if armature and result.joined:
            actions.check_assignable(armature)
            scene.finish_editing(armature)
            home = armature
        else:
            home = rig.add_armature(name or "Library", result.library)
        clips.add(home, result.library, result.new_clips)
        armatures.append(home)
        names += [clip.name for clip in result.library.clips[-result.new_clips :]]
        warnings += result.warnings
    if len(armatures) > 1:
        listed = ", ".join(f'"{home.name}"' for home in armatures)
        warnings.append(f"The files have {len(armatures)} skeletons, so they went to {listed}")
    current.choose(armatures[0])
    scene.view_layer().update()
    return ImportReport(armatures[0], tuple(names), tuple(warnings))


def load_sample() -> Object:
    library = sample_library()
    armature = rig.add_armature("Sample (synthetic)", library)
    clips.add(armature, library, len(library.clips))
    add_mannequin(armature, library)
    current.choose(armature)
    scene.view_layer().update()
    return armature


def _library_to_join(armature: Object | None) -> Object | None:
    if armature is not None:
        scene.require(armature, "armature", LibraryError)
        storage.writable(armature)
        return armature
    found = current.library()
    return None if found is None or storage.is_linked(found.data) else found


def _read(paths: list[Path], amc_fps: float) -> tuple[list[Capture], list[str]]:
    """As in a folder, a bad file among good ones is only a warning."""
    captures: list[Capture] = []
    warnings: list[str] = []
    for path in paths:
        try:
            reading = read_captures(path, amc_fps)
        except FileError as error:
            warnings.append(str(error))
        else:
            captures += reading.captures
            warnings += reading.warnings
    if not captures:
        raise FileError(warnings[0])
    return captures, warnings
