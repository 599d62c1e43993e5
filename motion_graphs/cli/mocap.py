"""Imports what `build` names. A bad file in a folder is a warning; one that is named is not."""

import os
from argparse import Namespace
from pathlib import Path

from ..blender.features.clips import importing
from ..blender.features.clips.clip_actions import ImportReport
from ..blender.features.clips.scene_files import found_in
from ..core.base.errors import FileError
from ..core.formats.files import capture_files, read_captures

_SKIPPED = "Skipped "


def import_all(flags: Namespace) -> ImportReport:
    paths = [Path(os.path.abspath(path)) for path in flags.mocap]
    units = flags.metres_per_unit, flags.up, flags.amc_fps
    report = importing.import_files(paths, None, *units, flags.retarget)
    for path in paths:
        _require_read(path, report.warnings, flags.amc_fps)
    return report


def _require_read(path: Path, warnings: tuple[str, ...], amc_fps: float) -> None:
    """An import tells of what it left out only in its warnings."""

    def skipped(*starts: str) -> list[str]:
        faults = (w.removeprefix(_SKIPPED) for w in warnings if w.startswith(_SKIPPED))
        return [f for f in faults if f.startswith(starts) and "already in the library" not in f]

    if scenes := found_in(path):
        faults = [skipped(f"{file.name}: ") for file in scenes]
        if all(faults) and not capture_files(path):
            raise FileError(faults[0][0])
        return
    # The warning may be about a file that was read, or another of its name: reading it again tells.
    starts = f"{path}: ", f"{path.name}: ", f"{path.name}, "
    if any(warning.removeprefix(_SKIPPED).startswith(starts) for warning in warnings):
        read_captures(path, amc_fps)
    if path.is_file() and (unfit := skipped(f"{path.stem}: ", f"{path.stem} and ")):
        raise FileError(unfit[0])
