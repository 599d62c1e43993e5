"""Capture files on disk: which there are, and which reader each needs."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..base.errors import FileError
from ..base.notices import UNMET, WARNING, Notice
from ..base.pool import ALONE, MOST_PROCESSES, Pool, unreported
from ..library.capture import Capture
from .amc import read_amc
from .asf import read_asf
from .bvh import read_bvh
from .channels import FileClips
from .limits import FPS_RANGE, MAX_FILE_BYTES, MAX_IMPORT_BYTES
from .text import Text, read_text

SUFFIXES = (".bvh", ".amc")
FORMATS = "BVH, AMC, FBX or glTF"  # all that an import takes: Blender reads the last two
FILES_A_TASK = 16  # at most: each task is a file to write and to read
FAULTS_SHOWN = 3  # in the one message for a folder where nothing can be read
_NAMED_SKELETON = re.compile(r"#!OML:ASF[ \t]+(?:[^\n]*[\\/])?([^\n\\/]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    path: str
    shown_as: str  # "" for a file that was named itself, and not found in a folder
    amc_fps: float


def read_captures(path: Path, amc_fps: float = 120) -> FileClips:
    """A file, or a folder with its sub-folders, whose bad files are listed in the notices."""
    return read_all([path], amc_fps)


def read_all(
    paths: Sequence[Path],
    amc_fps: float,
    pool: Pool = ALONE,
    progress: Callable[[float], None] = unreported,
    required: Collection[str] = (),
) -> FileClips:
    """Reads files and folders. It raises only if none of them can be read.

    A path that gives no clip gets a notice, which is UNMET if the path is among `required`.
    """
    listed = [sources_in(path, amc_fps) for path in paths]
    sources = [source for group in listed for source in group]
    if (total := total_bytes(sources)) > MAX_IMPORT_BYTES:
        raise FileError(
            f"The {len(sources):,} files have {total >> 20:,} MB, where the limit for one import is"
            f" {MAX_IMPORT_BYTES >> 20:,} MB: import them a part at a time"
        )
    size = min(FILES_A_TASK, len(sources) // (4 * MOST_PROCESSES) + 1)
    tasks = [tuple(sources[at : at + size]) for at in range(0, len(sources), size)]
    readings = chain.from_iterable(pool.map(_read_batch, None, tasks, progress))
    captures: list[Capture] = []
    notices: list[Notice] = []
    for path, group in zip(paths, listed, strict=True):
        own = list(islice(readings, len(group)))
        found = [capture for reading in own for capture in reading.captures]
        remarks = [notice for reading in own for notice in reading.notices]
        if not found:
            faults = [notice.text for notice in remarks]
            fault = _folder_fault(path, faults) if os.path.isdir(path) else faults[0]
            remarks = [Notice("unreadable", fault, UNMET if str(path) in required else WARNING)]
        captures += found
        notices += remarks
    if not captures:
        raise FileError(notices[0].text)
    return FileClips(tuple(captures), tuple(notices))


def sources_in(path: Path, amc_fps: float = 120) -> list[Source]:
    if not os.path.isdir(path):
        return [Source(str(path), "", amc_fps)]
    return [Source(str(f), f.relative_to(path).as_posix(), amc_fps) for f in capture_files(path)]


def total_bytes(sources: Sequence[Source]) -> int:
    """Of the files that will be read: one that is too large is only skipped."""
    sizes = (os.path.getsize(own.path) for own in sources if os.path.isfile(own.path))
    return sum(size for size in sizes if size <= MAX_FILE_BYTES)


def _read_batch(_: None, sources: tuple[Source, ...]) -> tuple[FileClips, ...]:
    readings = []
    for source in sources:
        try:
            readings.append(read_file(Path(source.path), source.amc_fps, source.shown_as))
        except FileError as error:
            fault = f"Skipped {error}" if source.shown_as else str(error)
            readings.append(FileClips((), (Notice("unreadable", fault),)))
    return tuple(readings)


def _folder_fault(folder: Path, faults: list[str]) -> str:
    if not faults:
        return f"{folder}: no {FORMATS} file in this folder or below it"
    more = len(faults) - FAULTS_SHOWN
    faults = [*faults[:FAULTS_SHOWN], *([f"And {more} more"] if more > 0 else [])]
    return f"{folder.name or folder}: no file could be read. {'. '.join(faults)}"


def capture_files(folder: Path) -> list[Path]:
    """In natural order: walk2 before walk10. Hidden files, such as macOS adds, are left out."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if _is_visible(name, SUFFIXES)]
    return sorted(found, key=lambda file: [_natural(part) for part in file.parts])


def read_file(path: Path, amc_fps: float = 120, shown_as: str = "") -> FileClips:
    name, suffix = shown_as or path.name, path.suffix.lower()
    if not os.path.isfile(path):
        raise FileError(f"{shown_as or path}: there is no such file or folder")
    if suffix == ".asf":
        raise FileError(f"{name}: an ASF file is only a skeleton; choose an AMC file or the folder")
    if suffix not in SUFFIXES:
        raise FileError(f"{name}: not a {FORMATS} file")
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
    """The ASF that the AMC is named after, that it names, or the only one: beside it or above."""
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
