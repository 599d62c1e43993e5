"""Installs what the scripts need into .tools/, in the project. It runs on Python 3.9 or later."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

SCRIPTS = Path(__file__).resolve().parent
ROOT = SCRIPTS.parent
TOOLS = ROOT / ".tools"

BPY_PYTHONS = ("3.11", "3.13")  # those that the bpy module is built for
# What the bpy module links to, even with no window, by Debian's and Ubuntu's names.
BPY_LIBRARIES = (
    "libgl1",
    "libice6",
    "libsm6",
    "libx11-6",
    "libxext6",
    "libxfixes3",
    "libxi6",
    "libxkbcommon0",
    "libxrender1",
)


def say(message: str) -> None:
    print(f"== {message}", flush=True)


def leave(status: int) -> NoReturn:
    """Ends a process that imported bpy, which can crash or hang in Python's own exit."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _ask(command: Sequence[str | Path], code: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*command, "-c", code], capture_output=True, text=True)


def _works(python: Path, code: str) -> bool:
    return python.exists() and _ask([python], code).returncode == 0


def find_python(candidates: Sequence[Sequence[str]] = ()) -> Sequence[str]:
    """The command of a Python that has a bpy module: this one if it can be."""
    candidates = candidates or [
        [sys.executable],
        *([f"python{version}"] for version in BPY_PYTHONS),
        *(["py", f"-{version}"] for version in BPY_PYTHONS),
    ]
    for command in candidates:
        if shutil.which(command[0]):
            version = _ask(command, "import sys; print(*sys.version_info[:2], sep='.')").stdout
            if version.strip() in BPY_PYTHONS:
                return command
    sys.exit(
        f"Blender's bpy module needs Python {' or '.join(BPY_PYTHONS)}, and neither is on the "
        f"PATH. Install one and run this again, or let uv fetch it:\n"
        f"    uv run --no-project --python {BPY_PYTHONS[0]} {sys.argv[0]}"
    )


def _apt_install(packages: Sequence[str], cause: str) -> None:
    advice = f"{cause}\nInstall your system's equivalent of: {' '.join(packages)}"
    if not shutil.which("apt-get"):
        sys.exit(advice)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        sys.exit(advice)
    say(f"Installing system packages: {' '.join(packages)}")
    subprocess.run([*sudo, "apt-get", "-qq", "update"])
    install = ["apt-get", "-qq", "install", "--no-install-recommends", *packages]
    if subprocess.run([*sudo, *install]).returncode:
        sys.exit(advice)


def _make_environment(folder: Path, python: Sequence[str]) -> None:
    if _ask(python, "import ensurepip, venv").returncode:
        package = _ask(python, "import sys; print('python%d.%d-venv' % sys.version_info[:2])")
        _apt_install([package.stdout.strip()], "This Python cannot make a virtual environment.")
    say(f"Making a Python environment in {folder}")
    if subprocess.run([*python, "-m", "venv", "--clear", folder]).returncode:
        sys.exit(f"Could not make a Python environment in {folder}.")


def _pip_install(python: Path, purpose: str, folder: Path, *options: str | Path) -> None:
    """Installs requirements-PURPOSE.txt, unless the folder has it already."""
    wanted = b"".join(file.read_bytes() for file in sorted(SCRIPTS.glob("requirements-*.txt")))
    digest, stamp = hashlib.sha256(wanted).hexdigest(), folder / f"installed-{purpose}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    requirements = SCRIPTS / f"requirements-{purpose}.txt"
    say(f"Installing {requirements.name}")
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([python, *pip, "-r", requirements, *options]).returncode:
        sys.exit(f"pip could not install {requirements}: see its message above.")
    stamp.write_text(digest)


def python_with(purpose: str, base: str = "") -> Path:
    """A Python in which bpy imports, with the packages to "run" the add-on or to "check" it.

    If it is to be made from a certain `base` Python, it gets an environment of its own.
    """
    folder = TOOLS / (purpose if base else "python")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not _works(python, "import pip"):
        _make_environment(folder, [base] if base else find_python())
    _pip_install(python, purpose, folder)
    start_bpy = "import bpy, os; os._exit(0)"
    trial = _ask([python], start_bpy)
    if "cannot open shared object file" in trial.stderr:
        _apt_install(BPY_LIBRARIES, trial.stderr.strip().splitlines()[-1])
        trial = _ask([python], start_bpy)
    if trial.returncode:
        sys.exit(f"The bpy module does not start:\n{trial.stderr}")
    return python


def pytest_for_blender(python: Path) -> Path:
    """A folder with pytest in it, and nothing that would hide Blender's own bpy or numpy."""
    folder = TOOLS / "pytest-for-blender"
    _pip_install(python, "blender", folder, "--upgrade", "--target", folder)
    return folder


def run(command: Sequence[str | Path], **environment: str) -> int:
    """Runs in the project's root, where the add-on can be imported. Gives the exit status."""
    variables = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    try:
        return subprocess.run(command, cwd=ROOT, env=variables).returncode
    except KeyboardInterrupt:
        sys.exit(130)
