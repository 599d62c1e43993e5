"""These tests run inside a real Blender, on the installed zip. scripts/check.py starts them."""

import os
from pathlib import Path

import bpy
import pytest

PACKAGE = "bl_ext.user_default.motion_graphs"


@pytest.fixture(scope="session")
def archive():
    if "MOTION_GRAPHS_ZIP" not in os.environ:
        pytest.exit("Run scripts/check.py, which keeps these tests out of your own Blender", 2)
    return Path(os.environ["MOTION_GRAPHS_ZIP"])


@pytest.fixture(scope="session")
def package(archive):
    """The add-on's module name, after Install from Disk."""
    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    assert PACKAGE in bpy.context.preferences.addons, "the zip did not install"
    return PACKAGE


@pytest.fixture(autouse=True)
def empty_scene(package):
    bpy.ops.wm.read_homefile(use_empty=True)
