"""A crowd baked from its button, in a real Blender with a window."""

import shutil
import sys
from pathlib import Path

from display import run_in_window

from tests.conftest import unavailable

SCENARIO = Path(__file__).with_name("crowd_scenario.py")


def test_a_crowd_can_be_cancelled_baked_undone_and_varied(blender_executable):
    if sys.platform != "linux" or not shutil.which("xvfb-run"):
        unavailable("needs Xvfb")
    result = run_in_window(blender_executable, SCENARIO, size=(1100, 800), seconds=300)
    # Blender prints what a draw handler or a timer raises, and carries on.
    assert "Traceback" not in result.stdout, result.stdout
    assert result.returncode == 0, result.stdout
    assert "the scenario ran to its end" in result.stdout
