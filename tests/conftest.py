"""What every test shares: the real captures, a real Blender, and a clean exit."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def unavailable(reason):
    """A user's clone may lack data or a program. CI must not."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures and rigs, beside the project."""
    folder = ROOT.parent / "shared"
    if not (folder / "mocap").is_dir():
        unavailable("needs the captures in ../shared, which are not part of the project")
    return folder


def program(name):
    variable = f"{name.upper()}_EXECUTABLE"
    found = shutil.which(os.environ.get(variable) or name.lower())
    if not found:
        unavailable(f"needs {name}: put it on the PATH, or set {variable}")
    return Path(found)


@pytest.fixture(scope="session")
def blender_executable():
    """A real Blender, as opposed to the bpy module."""
    return program("Blender")


@pytest.fixture(scope="session")
def godot():
    return program("Godot")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config):
    """The bpy module can crash or hang as Python exits, so leave first, with pytest's status."""
    status = yield
    bpy = sys.modules.get("bpy")
    if bpy is not None and not bpy.app.binary_path:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(status))
    return status
