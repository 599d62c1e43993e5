"""The command line as a process: its streams, its exit status and signals."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np
import pytest

from tests.blender.command_helpers import library_file

ROOT = Path(__file__).resolve().parents[2]
# The signal comes while the exporter steps through the frames, inside a handler of Blender's.
HANG_UP_IN_EXPORT = """
import signal, sys, traceback, bpy
from motion_graphs.cli import main

@bpy.app.handlers.persistent
def hang_up(*_):
    if any("io_scene_fbx" in frame.filename for frame in traceback.extract_stack()):
        signal.raise_signal(signal.SIGHUP)

signal.signal(signal.SIGHUP, signal.SIG_DFL)
bpy.app.handlers.frame_change_post.append(hang_up)
main()
"""
A_SCRIPT = """
import sys, bpy, motion_graphs
motion_graphs.register()
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.ops.motion_graphs.random_walk(seconds=1)
bpy.ops.motion_graphs.show_graph()
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs signals, and /proc")


@pytest.fixture
def blend(shared, empty, tmp_path_factory):
    return library_file(shared, tmp_path_factory)


def start(folder, *words, program=("-m", "motion_graphs")):
    """In the folder, which is also its temporary one."""
    return subprocess.Popen(
        [sys.executable, *program, *map(str, words)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def assert_stopped(process, status, folder, written=()):
    out, errors = process.communicate()
    assert process.returncode == status, errors
    assert "Traceback" not in errors
    # A script that imports bpy before the command starts may have printed Blender's greeting.
    assert json.loads(out.splitlines()[-1])["outputs"] == os.listdir(folder) == list(written)


def test_an_unmet_request_is_status_3_with_only_json_on_stdout(blend, tmp_path):
    flags = "--target", "30,0", "--seconds", 1, "--preview", "far.png", "--json"
    process = start(tmp_path, "bake", blend, "-o", "far.glb", *flags)
    out, errors = process.communicate()
    assert process.returncode == 3, errors
    assert json.loads(out)["met"] is False
    assert "warning: Cannot reach" in errors
    assert sorted(os.listdir(tmp_path)) == ["far.glb", "far.png"]
    image = bpy.data.images.load(str(tmp_path / "far.png"))
    red, green = np.reshape(image.pixels[:], (-1, 4)).T[:2]
    assert (red > 2 * green).sum() > 20, "the target that was missed is in the picture"


@on_linux
def test_a_signal_stops_a_film_and_leaves_no_part_of_it(blend, tmp_path):
    flags = "--wander", "--seconds", 20, "--preview", "a.mp4", "--json"
    process = start(tmp_path, "bake", blend, "-o", "a.bvh", *flags)
    while process.poll() is None and not any(tmp_path.glob(".*.mp4")):
        time.sleep(0.02)
    process.terminate()
    assert_stopped(process, 143, tmp_path, ["a.bvh"])


@on_linux
def test_a_signal_stops_an_export(blend, tmp_path):
    words = "bake", blend, "--target", "0,-2", "-o", "a.fbx", "--json"
    assert_stopped(start(tmp_path, *words, program=("-c", HANG_UP_IN_EXPORT)), 129, tmp_path)


@on_linux
def test_ctrl_c_leaves_no_worker_and_no_file(shared, tmp_path):
    def workers():
        found = []
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                found += [file] if str(tmp_path).encode() in file.read_bytes() else []
            except OSError:
                continue
        return found

    process = start(tmp_path, "build", shared / "mocap" / "accad", "-o", "x.blend", "--json")
    assert any("Comparing frames" in line for line in process.stderr)
    assert workers()
    process.send_signal(signal.SIGINT)
    assert_stopped(process, 130, tmp_path)
    deadline = time.monotonic() + 30
    while workers() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not workers()


def test_a_script_that_registers_the_add_on_exits_cleanly(built_file, tmp_path):
    with start(tmp_path, built_file, program=("-c", A_SCRIPT)) as process:
        try:
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (0, False), errors
