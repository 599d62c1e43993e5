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

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_SIGNALLED = 128  # plus the signal's number, as a shell has it
_litter: list[Path] = []


@contextmanager
def swept(stem: Path) -> Iterator[None]:
    """Every file or folder whose name begins so is removed afterwards, or on a signal."""
    _litter.append(stem)
    try:
        yield
    finally:
        _sweep(stem)
        _litter.remove(stem)


def _sweep(stem: Path) -> None:
    for found in list(stem.parent.glob(f"{stem.name}*")):
        with suppress(OSError):
            if found.is_dir():
                # Once moved, it can get no new file from a helper that is still ending.
                shutil.rmtree(found.rename(f"{found}_done"), ignore_errors=True)
            else:
                found.unlink()


@contextmanager
def held() -> Iterator[None]:
    """Signals wait meanwhile, and keep their handlers: Blender sets its own as it starts."""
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
def ending_on_signals(last_words: Callable[[int], None]) -> Iterator[None]:
    """`last_words` is given the exit status. After this, it is too late to stop."""

    def stop(number: int, _: object) -> None:
        _ignore_signals()  # so that the clearing up is not cut short
        try:
            # It is loaded late, with numpy, and until then there is no worker.
            pool = sys.modules.get(f"{__name__.rsplit('.', 2)[0]}.core.base.pool")
            for child in list(getattr(pool, "started", ())):
                with suppress(OSError, subprocess.TimeoutExpired):
                    child.kill()
                    child.wait(1)
            for stem in _litter:
                _sweep(stem)
            remove_blenders_folder()
            last_words(_SIGNALLED + number)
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
    """It holds the workers' folders and the exporters' files, so that one sweep takes them all."""
    folder = Path(tempfile.gettempdir(), f"motion_graphs_{os.urandom(6).hex()}")
    with swept(folder):
        folder.mkdir(0o700)
        before, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = before


def remove_blenders_folder() -> None:
    """Blender does this only in an exit of its own."""
    folder = sys.modules["bpy"].app.tempdir if "bpy" in sys.modules else ""
    # Where it cannot make a folder for the session, it gives the system's.
    if Path(folder).name.startswith("blender_"):
        shutil.rmtree(folder, ignore_errors=True)
