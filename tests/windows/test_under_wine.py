"""Windows Python and its bpy module, driven from Linux. `scripts/check.py --wine` starts these."""

import os
import pty
import subprocess
from contextlib import suppress

import bpy
import numpy as np
import pytest
from build import build

from tests.blender.command_helpers import animations_in
from tests.conftest import ROOT
from tests.core.process_helpers import ABANDON_A_BUILD, assert_nothing_is_left

PATIENCE = 400  # seconds, for what takes 30 at most on an idle machine
FROM_THE_ZIP = """
import bpy, os, sys
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
from bl_ext.user_default.motion_graphs import api
from bl_ext.user_default.motion_graphs.core.base import products
actor = api.load_sample()
api.build_graph(actor)
print("result", bool(products._routines()), api.random_walk(actor, seconds=2).met, flush=True)
os._exit(0)
"""


def windows(path):
    return f"Z:{path}".replace("/", "\\")


def python(folder, *arguments, **variables):
    """What Popen needs, to run it in that folder."""
    command = ["timeout", "--foreground", str(PATIENCE), os.environ["WINE_PYTHON"], *arguments]
    variables = os.environ | {"PYTHONPATH": windows(ROOT)} | variables
    return {"args": command, "cwd": folder, "env": variables}


def piped(folder, *arguments, **variables):
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "errors": "replace"}
    result = subprocess.run(**python(folder, *arguments, **variables), **streams)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def on_a_console(folder, *arguments):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(**python(folder, *arguments), **streams) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 0, shown.decode(errors="replace")
    return shown.decode(errors="replace")


@pytest.fixture(scope="module")
def library(shared, tmp_path_factory):
    """Imported and built on Windows, by a worker and its helper."""
    folder = tmp_path_factory.mktemp("windows") / "mes prises d'été"
    folder.mkdir()
    captures = windows(shared.resolve() / "mocap" / "accad")
    on_a_console(folder, "-m", "motion_graphs", "build", captures, "-o", "actor.blend")
    return folder / "actor.blend"


def test_a_take_is_baked_and_exported_on_a_console(library):
    words = "bake", library.name, "--target", "1,-4", "--seconds", "4"
    for name in ("take.fbx", "take.glb"):
        assert name in on_a_console(library.parent, "-m", "motion_graphs", *words, "-o", name)
    assert len(animations_in(library.with_name("take.glb"))) == 1
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=str(library.with_name("take.fbx")))
    rig = next(own for own in bpy.data.objects if own.pose)
    bpy.context.scene.frame_set(round(rig.animation_data.action.frame_range[1]))
    np.testing.assert_allclose(
        (rig.matrix_world @ rig.pose.bones["Hips"].head).xy, (1, -4), atol=0.05
    )


def test_a_worker_whose_parent_dies_ends_and_clears_up(tmp_path):
    assert piped(ROOT, "-c", ABANDON_A_BUILD, windows(tmp_path)).split() == ["running", "True"]
    assert_nothing_is_left(tmp_path)


def test_the_zip_installs_with_its_openblas_and_bakes(tmp_path):
    settings = {"BLENDER_USER_RESOURCES": windows(tmp_path), "PYTHONPATH": ""}
    shown = piped(tmp_path, "-c", FROM_THE_ZIP, windows(build(tmp_path)), **settings)
    assert "result True True" in shown
