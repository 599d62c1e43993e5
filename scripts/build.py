"""Writes the add-on's zip, which Blender installs, to dist/. It needs no Blender.

The zip bundles OpenBLAS for each of Blender's platforms, which pip fetches the first time.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from provision import ROOT, SCRIPTS, TOOLS, say

_MANIFEST = ROOT / "blender_manifest.toml"
_PACKAGE = ROOT / "motion_graphs"
_WHEELS = SCRIPTS / "requirements-wheels.txt"
# Those that Blender is released for. The manifest names none, so the zip installs on any other too.
PLATFORMS = (
    "manylinux2014_x86_64",
    "win_amd64",
    "win_arm64",
    "macosx_10_9_x86_64",
    "macosx_11_0_arm64",
)


def _manifest_value(key: str) -> str:
    """By pattern, as Python before 3.11 cannot read TOML."""
    return str(re.findall(rf'^{key} = "(.+)"', _MANIFEST.read_text("utf-8"), re.MULTILINE)[0])


def fetch_wheels() -> list[Path]:
    """One for each platform. A file counts only if its hash is pinned."""
    folder, pinned = TOOLS / "wheels", _WHEELS.read_text("utf-8")

    def find(platform: str) -> list[Path]:
        files = folder.glob(f"*{platform}*.whl")
        return [file for file in files if hashlib.sha256(file.read_bytes()).hexdigest() in pinned]

    for platform in (platform for platform in PLATFORMS if not find(platform)):
        say(f"Fetching OpenBLAS for {platform}")
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        options = ["--no-deps", "--only-binary=:all:", f"--platform={platform}", f"--dest={folder}"]
        if subprocess.run([*pip, *options, "-r", str(_WHEELS)]).returncode:
            sys.exit(
                "pip could not fetch OpenBLAS: see its message above. With --no-wheels, build.py"
                " makes a zip without it, which builds graphs more slowly."
            )
    return [file for platform in PLATFORMS for file in find(platform)]


def build(folder: Path = ROOT / "dist", wheels: Sequence[Path] | None = None) -> Path:
    """Blender wants the manifest beside __init__.py. The same source gives the same bytes."""
    files = {file.relative_to(_PACKAGE).as_posix(): file for file in _PACKAGE.rglob("*")}
    files |= {_MANIFEST.name: _MANIFEST, "LICENSE": ROOT / "LICENSE"}
    bundled = {f"wheels/{own.name}": own for own in (fetch_wheels() if wheels is None else wheels)}
    listing = f"wheels = {json.dumps([f'./{name}' for name in bundled])}\n" if bundled else ""
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{_manifest_value('id')}-{_manifest_value('version')}.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name, file in sorted((files | bundled).items()):
            if file.is_file() and not re.search(r"(^|/)(\.|__pycache__/)", name):
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o100644 << 16
                content = listing.encode() * (file == _MANIFEST) + file.read_bytes()
                packing = zipfile.ZIP_STORED if name in bundled else zipfile.ZIP_DEFLATED
                archive.writestr(entry, content, packing)
    return target


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-wheels", action="store_true", help="leave OpenBLAS out: no network")
    print(build(wheels=[] if parser.parse_args().no_wheels else None))
