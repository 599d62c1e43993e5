"""Removes a folder that processes which are ending may still be using."""

import shutil
import time
from pathlib import Path

_PATIENCE, _PAUSE = 3.0, 0.02  # seconds: a helper ends after its present task


def remove_folder(folder: Path) -> None:
    """Such a process may yet add a file, and Windows deletes none that is open."""
    deadline = time.monotonic() + _PATIENCE
    shutil.rmtree(folder, ignore_errors=True)
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(_PAUSE)
        shutil.rmtree(folder, ignore_errors=True)
