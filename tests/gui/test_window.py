"""A real Blender, with a window, driven by mouse and keyboard."""

import shutil
import sys
from pathlib import Path

import pytest
from display import run_in_window

from tests.conftest import unavailable


@pytest.fixture
def play(blender_executable, tmp_path):
    if sys.platform != "linux" or not shutil.which("xvfb-run"):
        unavailable("needs Xvfb")

    def output_of(name, size=(1100, 800)):
        scenario = Path(__file__).with_name(name)
        result = run_in_window(blender_executable, scenario, str(tmp_path), size=size, seconds=300)
        # Blender prints what a draw handler or a timer raises, and carries on.
        assert "Traceback" not in result.stdout, result.stdout
        assert result.returncode == 0, result.stdout
        return result.stdout

    return output_of


def test_an_animator_can_click_from_an_empty_scene_to_an_edited_take(play):
    assert "the scenario ran to its end" in play("scenario.py")


def test_a_take_is_retimed_on_the_timeline_and_all_is_in_view_at_1080p(play):
    assert "the scenario ran to its end" in play("timeline_scenario.py", size=(1920, 1080))


def test_a_path_can_be_drawn_or_annotated_with_the_mouse_and_walked(play):
    assert "the scenario ran to its end" in play("sketch_scenario.py")


def test_a_crowd_can_be_cancelled_baked_undone_and_varied(play):
    assert "the scenario ran to its end" in play("crowd_scenario.py")


def test_a_dropped_fbx_file_is_read_in_the_background_and_can_be_undone(play):
    assert "the scenario ran to its end" in play("drop_scenario.py")
