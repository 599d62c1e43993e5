"""Takes the manual's screenshots, of the sample library, into docs/images.

It needs Blender (on the PATH, or named by BLENDER_EXECUTABLE), Xvfb and ImageMagick.
"""

import argparse
import sys
from pathlib import Path

from display import SCRIPTS, find_blender, run_in_window

SIZE = 1920, 1080


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=SCRIPTS.parent / "docs" / "images")
    folder = parser.parse_args().into.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    scenes = SCRIPTS / "screenshot_scenes.py"
    result = run_in_window(find_blender(), scenes, str(folder), size=SIZE, seconds=300)
    print(result.stdout)
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
