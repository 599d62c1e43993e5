"""Capture files on disk: which there are, and which reader each needs."""

import os
import re
from pathlib import Path

from ..errors import FileError
from ..library.capture import Capture
from .amc import read_amc
from .asf import read_asf
from .bvh import read_bvh
from .channels import Reading
from .limits import FPS_RANGE
from .text import Text, read_text

__all__ = ["Reading", "capture_files", "read_captures", "read_file"]

SUFFIXES = (".bvh", ".amc")
FAULTS_SHOWN = 3  # in the one message for a folder where nothing can be read
_NAMED_SKELETON = re.compile(r"#!OML:ASF[ \t]+(?:[^\n]*[\\/])?([^\n\\/]+)", re.IGNORECASE)


def read_captures(path: Path, amc_fps: float = 120) -> Reading:
    """A file, or a folder with its sub-folders, whose bad files are listed in the warnings."""
    if not os.path.isdir(path):
        return read_file(path, amc_fps)
    files = capture_files(path)
    if not files:
        raise FileError(f"{path}: no .bvh or .amc file in this folder or below it")
    captures: list[Capture] = []
    warnings: list[str] = []
    for file in files:
        try:
            reading = read_file(file, amc_fps, file.relative_to(path).as_posix())
        except FileError as error:
            warnings.append(f"Skipped {error}")
        else:
            captures += reading.captures
            warnings += reading.warnings
    if not captures:
        more = len(warnings) - FAULTS_SHOWN
        faults = [*warnings[:FAULTS_SHOWN], *([f"And {more} more"] if more > 0 else [])]
        raise FileError(f"{path.name or path}: no file could be read. {'. '.join(faults)}")
    return Reading(tuple(captures), tuple(warnings))


def capture_files(folder: Path) -> list[Path]:
    """In natural order: walk2 before walk10. Hidden files, such as macOS adds, are left out."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if _is_visible(name, SUFFIXES)]
    return sorted(found, key=lambda file: [_natural(part) for part in file.parts])


def read_file(path: Path, amc_fps: float = 120, shown_as: str = "") -> Reading:
    name, suffix = shown_as or path.name, path.suffix.lower()
    if not os.path.isfile(path):
        raise FileError(f"{shown_as or path}: there is no such file or folder")
    if suffix == ".asf":
        raise FileError(f"{name}: an ASF file is only a skeleton; choose an AMC file or the folder")
    if suffix not in SUFFIXES:
        raise FileError(f"{name}: not a .bvh or .amc file")
    text = read_text(path, name)
    if suffix == ".bvh":
        return read_bvh(text, path.stem)
    if not FPS_RANGE[0] <= amc_fps <= FPS_RANGE[1]:
        raise FileError(f"{name}: the AMC frame rate must be {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}")
    skeleton_file = _find_asf(path, text)
    try:
        asf = read_asf(read_text(skeleton_file, skeleton_file.name))
    except FileError as error:
        raise FileError(f"{name}: its skeleton cannot be read. {error}") from error
    return read_amc(text, path.stem, asf, amc_fps)


def _find_asf(path: Path, text: Text) -> Path:
    """Beside it, or one folder up: the one that it is named after, that it names, or the only."""
    named = _NAMED_SKELETON.match(text.content)
    for folder in path.absolute().parents[:2]:
        try:
            files = [folder / name for name in os.listdir(folder) if _is_visible(name, (".asf",))]
        except OSError:
            continue
        alike = [f for f in files if re.match(re.escape(f.stem) + r"(?!\d)", path.stem, re.I)]
        if alike:
            return max(alike, key=lambda file: len(file.stem))
        for file in files:
            if len(files) == 1 or (named and file.name.lower() == named[1].strip().lower()):
                return file
        if files:
            raise FileError(
                f"{text.name}: {len(files)} ASF files could be its skeleton; "
                "start its name with that of the right one, as in anna.asf and anna_walk.amc"
            )
    raise FileError(f"{text.name}: its skeleton is missing; put the ASF file in the same folder")


def _is_visible(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.lower().endswith(suffixes) and not name.startswith(".")


def _natural(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
