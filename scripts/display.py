"""Starts a real Blender with a window, on a virtual display where there is Xvfb."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent


def find_blender() -> Path:
    found = shutil.which(os.environ.get("BLENDER_EXECUTABLE") or "blender")
    if not found:
        sys.exit("This needs Blender: put it on the PATH, or set BLENDER_EXECUTABLE.")
    return Path(found)


def run_in_window(
    blender: Path, script: Path, *arguments: str, size: tuple[int, int], seconds: float
) -> subprocess.CompletedProcess[str]:
    """With settings of its own. The script can import the add-on, and the modules here."""
    width, height = size
    screen = ["xvfb-run", "-a", "-s", f"-screen 0 {width}x{height}x24"]
    command = [
        *(screen if shutil.which("xvfb-run") else []),
        *(str(blender), "--factory-startup", "--enable-event-simulate", "-noaudio"),
        *("--python-use-system-env", "--python-exit-code", "1"),
        *("-p", "0", "0", str(width), str(height), "--python", str(script), "--", *arguments),
    ]
    with tempfile.TemporaryDirectory() as settings:
        variables = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, (SCRIPTS.parent, SCRIPTS))),
            "BLENDER_USER_RESOURCES": settings,
        }
        with subprocess.Popen(
            command,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=seconds)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGTERM)  # the display goes too
                output = f"{process.communicate()[0]}\nStopped after {seconds:g} s"
    return subprocess.CompletedProcess(command, process.returncode, output)
