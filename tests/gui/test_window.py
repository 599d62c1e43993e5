"""A real Blender, with a window, driven by mouse and keyboard."""

import shutil
import sys
from pathlib import Path

from display import run_in_window

from tests.conftest import unavailable

SCENARIO = Path(__file__).with_name("scenario.py")


def test_an_animator_can_click_from_an_empty_scene_to_an_edited_take(blender_executable, tmp_path):
    if sys.platform != "linux" or not shutil.which("xvfb-run"):
        unavailable("needs Xvfb")
    result = run_in_window(
        blender_executable, SCENARIO, str(tmp_path), size=(1100, 800), seconds=300
    )
    # Blender prints what a draw handler or a timer raises, and carries on.
    assert "Traceback" not in result.stdout, result.stdout
    assert result.returncode == 0, result.stdout
    assert "the scenario ran to its end" in result.stdout
