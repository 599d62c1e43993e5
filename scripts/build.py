"""Writes the add-on's zip, which Blender installs, to dist/. It needs no Blender."""

from __future__ import annotations

import argparse
import re
import zipfile
from pathlib import Path

from provision import ROOT

_MANIFEST = ROOT / "blender_manifest.toml"
_PACKAGE = ROOT / "motion_graphs"


def _manifest_value(key: str) -> str:
    """By pattern, as Python before 3.11 cannot read TOML."""
    return str(re.findall(rf'^{key} = "(.+)"', _MANIFEST.read_text("utf-8"), re.MULTILINE)[0])


def build(folder: Path = ROOT / "dist") -> Path:
    """Blender wants the manifest beside __init__.py. The same source gives the same bytes."""
    files = {file.relative_to(_PACKAGE).as_posix(): file for file in _PACKAGE.rglob("*")}
    files |= {_MANIFEST.name: _MANIFEST, "LICENSE": ROOT / "LICENSE"}
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{_manifest_value('id')}-{_manifest_value('version')}.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for name, file in sorted(files.items()):
            if file.is_file() and not re.search(r"(^|/)(\.|__pycache__/)", name):
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(build())
