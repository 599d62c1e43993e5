"""Ends the process on a signal, and leaves nothing behind.

The handler does it all and never returns: Blender would swallow an exception that was raised in
one of its handlers, importers or exporters.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..core.base.drafts import remove_drafts, removed_afterwards

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_SIGNALLED = 128  # plus the signal's number, as a shell has it


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Blocks signals in this block, and then restores their handlers, which Blender replaces."""
    mask = getattr(signal, "pthread_sigmask", None)
    before = mask(signal.SIG_BLOCK, _SIGNALS) if mask else ()
    try:
        yield
    finally:
        for number in _SIGNALS:
            if callable(handler := signal.getsignal(number)):
                signal.signal(number, handler)
        if mask:
            mask(signal.SIG_SETMASK, before)


@contextmanager
def ending_on_signals(on_stop: Callable[[int], None]) -> Iterator[None]:
    """In this block a signal cleans up, calls `on_stop` with the status, and exits. Not after."""

    def stop(number: int, _: object) -> None:
        _ignore_signals()  # so that the clearing up is not cut short
        try:
            # It is loaded late, with numpy, and until then there is no worker.
            pool = sys.modules.get(f"{__name__.rsplit('.', 2)[0]}.core.base.pool")
            for child in list(getattr(pool, "started", ())):
                with suppress(OSError, subprocess.TimeoutExpired):
                    child.kill()
                    child.wait(1)
            remove_drafts()
            remove_blenders_folder()
            on_stop(_SIGNALLED + number)
        finally:
            os._exit(_SIGNALLED + number)

    for number in _SIGNALS:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as by nohup
            signal.signal(number, stop)
    try:
        with _own_temporary_folder():
            yield
    finally:
        _ignore_signals()


def _ignore_signals() -> None:
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """It holds the workers' folders and the exporters' files, so all can be removed at once."""
    folder = Path(tempfile.gettempdir(), f"motion_graphs_{os.urandom(6).hex()}")
    with removed_afterwards(folder):
        folder.mkdir(0o700)
        before, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = before


def remove_blenders_folder() -> None:
    """Removes Blender's temporary folder, which it leaves behind on `os._exit`."""
    folder = sys.modules["bpy"].app.tempdir if "bpy" in sys.modules else ""
    # Where it cannot make a folder for the session, it gives the system's.
    if Path(folder).name.startswith("blender_"):
        shutil.rmtree(folder, ignore_errors=True)
