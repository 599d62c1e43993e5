"""Writes a file under a temporary name, so that a failure leaves no partial file."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import FileError
from .folders import remove_folder

_BLOCK = 8192  # bytes: more than a full disk leaves free in a file's last block
_to_remove: list[Path] = []


def check_output(file: Path, suffixes: tuple[str, ...]) -> str:
    """Its suffix, which must be one of these."""
    if file.suffix.lower() not in suffixes:
        raise FileError(f"{file}: end the name with {' or '.join(suffixes)}")
    if file.is_dir():
        raise FileError(f"{file} is a folder: give a file's name")
    for above in file.parents:
        if above.is_file():
            raise FileError(f"{file}: {above} is a file, where a folder is needed")
    return file.suffix.lower()


@contextmanager
def atomic_file(file: Path) -> Iterator[Path]:
    """Yields a temporary path, renamed to `file` on success. Same folder, for relative paths."""
    file = file.resolve()
    draft = file.with_name(f".{secrets.token_hex(6)}{file.suffix.lower()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with removed_afterwards(draft.with_suffix("")):
            yield draft
            _require_room(draft)
            if draft.suffix == ".blend" and file.exists():
                # As Blender keeps it. A copy, so that the file is at no time missing.
                os.replace(shutil.copy2(file, f"{draft}1"), f"{file}1")
            os.replace(draft, file)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or _last_words(error)
        raise OSError(f"{file} could not be written: {cause}") from error


def _require_room(draft: Path) -> None:
    """Blender cuts a film short on a full disk, and says nothing. So see that more would fit."""
    size = draft.stat().st_size
    with draft.open("ab") as file:
        file.write(bytes(_BLOCK))
    os.truncate(draft, size)


def _last_words(error: Exception) -> str:
    """An exporter's error holds its whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location:")]
    return re.sub(r"^(OS)?Error: (\[Errno \d+\] )?", "", lines[-1] if lines else "")


@contextmanager
def removed_afterwards(stem: Path) -> Iterator[None]:
    """Removes every file and folder whose path begins with `stem`, afterwards or on a signal."""
    _to_remove.append(stem)
    try:
        yield
    finally:
        _remove(stem)
        _to_remove.remove(stem)


def remove_drafts() -> None:
    """For a process that must end at once."""
    for stem in _to_remove:
        _remove(stem)


def _remove(stem: Path) -> None:
    every = []
    with suppress(OSError):  # with no memory left, even this fails
        every = list(stem.parent.glob(f"{stem.name}*"))
    for found in every:
        with suppress(OSError):
            if found.is_dir():
                remove_folder(found)
            else:
                found.unlink()
