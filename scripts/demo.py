"""Installs what it needs, bakes the door, cup and chair shot, and leaves it in out/."""

import argparse
import sys
from pathlib import Path

from provision import ROOT, SCRIPTS, python_with, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "mocap_folder",
        nargs="?",
        type=Path,
        help="BVH files, or AMC files with their ASF; without it, the synthetic sample library",
    )
    mocap = parser.parse_args().mocap_folder
    if mocap and not mocap.exists():
        parser.error(f"there is no folder {mocap}")
    source = [mocap.resolve()] if mocap else []
    return run([python_with("run"), SCRIPTS / "demo_shot.py", ROOT / "out", *source])


if __name__ == "__main__":
    sys.exit(main())
