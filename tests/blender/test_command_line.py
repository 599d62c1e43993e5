"""The commands, in this process where that will do, and as a process where it matters."""

import io
import json
import os
import signal
import struct
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest

from motion_graphs.blender.shots.options import BakeOptions
from motion_graphs.cli import outputs, session, summary
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.shotfile.model import OPTIONS
from motion_graphs.core.skeleton import to_world

ROOT = Path(__file__).resolve().parents[2]
SHOTS = """version = 1
[[take]]
name = "in"
path = [[0, 0], [3, 0]]
[[take]]
name = "out"
[[take.route]]
target = [0, -2]
[[take.route]]
target = [1, -4]
"""


def command(*words):
    out, errors = io.StringIO(), io.StringIO()
    status = session.run("motion-graphs", [*map(str, words), "--json"], out, errors)
    result = json.loads(out.getvalue())
    assert result["status"] == status
    return result


def animations_in(glb):
    data = Path(glb).read_bytes()
    header = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return sorted(animation["name"] for animation in header["animations"])


def start(*words, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "motion_graphs", *map(str, words)],
        cwd=ROOT,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.fixture(scope="module")
def built(shared, tmp_path_factory):
    walks = [
        f for f in sorted((shared / "mocap" / "cmu16").iterdir()) if "16_21" <= f.stem < "16_31"
    ]
    file = tmp_path_factory.mktemp("cli") / "my library.blend"
    return walks, file


@pytest.fixture
def blend(built, empty, tmp_path, monkeypatch):
    walks, file = built
    if not file.exists():
        assert command("build", *walks, "-o", file)["status"] == 0
    monkeypatch.chdir(tmp_path)
    Path("shots.toml").write_text(SHOTS)
    return file


def test_every_bake_option_is_a_flag():
    assert set(BakeOptions.__annotations__) <= set(OPTIONS)


def test_a_library_can_be_described_and_added_to(blend, shared):
    (before,) = command("info", blend)["libraries"]
    assert before["graph"]["transitions"] > 100
    extra = next((shared / "mocap" / "cmu16").glob("16_31*"))
    command("build", extra, "--onto", blend, "-o", "more.blend")
    (after,) = command("info", "more.blend")["libraries"]
    assert len(after["clips"]) == len(before["clips"]) + 1
    assert not after["graph"]["out_of_date"]


def test_a_library_can_be_built_again_with_no_new_clips(blend):
    result = command("build", "--onto", blend, "--threshold", 0.05, "-o", "x.blend")
    assert result["libraries"][0]["graph"]["threshold"] == pytest.approx(0.05)
    assert "give MOCAP" in command("build", "-o", "x.blend")["error"]


def test_a_take_gets_its_name_though_the_file_has_an_action_with_it(blend):
    for source in blend, "all.blend":
        (take,) = command("bake", source, "shots.toml", "--take", "in", "-o", "all.blend")["takes"]
        assert take["name"] == "in"
    assert [take["name"] for take in command("info", "all.blend")["takes"]] == ["in", "in.001"]
    clip = command("info", blend)["libraries"][0]["clips"][0]["name"]
    assert clip in bpy.data.actions
    Path("clip.toml").write_text(SHOTS.replace('"in"', f'"{clip}"'))
    command("bake", blend, "clip.toml", "--take", clip, "-o", "x.glb")
    assert animations_in("x.glb") == [clip]


def test_the_summary_tells_a_new_clip_from_one_that_is_off(blend):
    result = command("info", blend)
    clips = result["libraries"][0]["clips"]
    clips[0].update(usable=None)
    clips[1].update(enabled=False)
    assert [line.split()[0] for line in summary.lines(result)][2:5] == ["usable", "new", "off"]
    del clips[1:]
    assert ": 1 clip, " in next(summary.lines(result))


def test_a_part_with_no_takes_says_so(blend):
    out, errors = io.StringIO(), io.StringIO()
    words = ["bake", str(blend), "shots.toml", "-o", "{take}.glb", "--part", "3/4"]
    assert session.run("motion-graphs", words, out, errors) == 0
    assert (out.getvalue(), "has no takes" in errors.getvalue()) == ("", True)


def test_a_bvh_holds_the_take_that_the_scene_does(blend):
    (take,) = command("bake", blend, "--target", "-1,-3", "--fps", 24, "-o", "a/b.bvh")["takes"]
    (capture,) = read_captures(Path("a/b.bvh")).captures
    heads = to_world(capture.skeleton.parents, capture.poses).heads[-1, :, [0, 2, 1]].T
    rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    posed = [rig.matrix_world @ rig.pose.bones[name].head for name in capture.skeleton.names]
    assert (len(capture.poses), round(capture.fps)) == (take["frames"], 24)
    assert heads * [0.01, -0.01, 0.01] == pytest.approx(np.array(posed), abs=1e-3)
    assert posed[0][:2] == pytest.approx((-1, -3), abs=0.05)


def test_one_file_holds_all_the_takes_of_a_shot_file_and_no_clip(blend):
    for suffix in ("blend", "glb", "fbx"):
        assert command("bake", blend, "-o", f"all.{suffix}", "shots.toml")["status"] == 0
    assert [take["name"] for take in command("info", "all.blend")["takes"]] == ["in", "out"]
    assert animations_in("all.glb") == ["in", "out"]
    bpy.ops.wm.read_homefile(use_empty=True)
    outputs.operator("import_scene", "fbx")(filepath="all.fbx")
    assert sorted(action.name.split("|")[1] for action in bpy.data.actions) == ["in", "out"]


def test_a_take_is_the_same_alone_as_among_others(blend):
    command("bake", blend, "shots.toml", "-o", "all/{take}.bvh")
    part = command("bake", blend, "shots.toml", "-o", "one/{take}.bvh", "--part", "2/2")
    assert part["outputs"] == [str(Path("one/out.bvh"))]
    assert Path("one/out.bvh").read_text() == Path("all/out.bvh").read_text()


def test_a_character_comes_from_a_file(blend, shared):
    rig = shared / "rigs" / "mixamo-sample-rig.glb"
    command("bake", blend, "--target", "0,-3", "--character", rig, "-o", "hero.bvh")
    assert "mixamorig" in Path("hero.bvh").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o x.glb", "exactly one of"),
        ("--wander -o x.obj", "end the name with .blend or"),
        ("--path Curve -o x.glb", 'no curve named "Curve"'),
        ("--target 1,x -o x.glb", '"1, x" is not a point'),
        ("--target 1e9,0 -o x.glb", "within 1,000,000"),
        ("--wander --seconds -1 -o x.glb", "seconds is -1"),
        ("--wander --sead 1 -o x.glb", "unrecognized"),
        ("--wander --travel bus -o x.glb", "travel is one of"),
        ("shots.toml -o x.bvh", "x_{take}.bvh"),
        ("shots.toml --take off -o x.glb", "only in, out"),
    ],
)
def test_bad_input_is_status_2_and_writes_nothing(blend, words, cause):
    result = command("bake", blend, *words.split())
    assert result["status"] == 2
    assert cause in result["error"]
    assert os.listdir() == ["shots.toml"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = tmp_path / "take.glb"
    file.write_text("old")
    with pytest.raises(OSError, match="could not be written"), outputs.drafted(file) as draft:
        draft.write_text("half")
        raise OSError("the disk is full")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]


def test_an_unmet_request_is_status_3_with_only_json_on_stdout(blend, tmp_path):
    output, picture = tmp_path / "far.glb", tmp_path / "far.png"
    flags = "--target", "30,0", "--seconds", 1, "--preview", picture, "--json"
    process = start("bake", blend, "-o", output, *flags)
    out, errors = process.communicate()
    assert process.returncode == 3, errors
    assert json.loads(out)["met"] is False
    assert "warning: Cannot reach" in errors
    assert output.exists()
    assert np.std(bpy.data.images.load(str(picture)).pixels[:][::4]) > 0.02


@pytest.mark.skipif(sys.platform != "linux", reason="it looks for the workers in /proc")
def test_ctrl_c_leaves_no_worker_and_no_file(shared, tmp_path):
    def workers():
        found = []
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                found += [file] if str(tmp_path).encode() in file.read_bytes() else []
            except OSError:
                continue
        return found

    process = start(
        "build", shared / "mocap" / "accad", "-o", tmp_path / "x.blend", TMPDIR=str(tmp_path)
    )
    assert any("Comparing frames" in line for line in process.stderr)
    assert len(workers()) > 1
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert process.returncode == 130
    deadline = time.monotonic() + 30
    while workers() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not workers()
    assert not [*tmp_path.glob("motion_graphs*"), *tmp_path.glob("*.blend")]


def test_the_version_is_that_of_the_package():
    out, project = io.StringIO(), tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert session.run("motion-graphs", ["--version"], out, io.StringIO()) == 0
    assert out.getvalue() == f"Motion Graphs {project['version']}\n"


def test_help_has_examples():
    out = io.StringIO()
    assert session.run("motion-graphs", ["bake", "--help"], out, io.StringIO()) == 0
    assert "motion-graphs bake library.blend --path" in out.getvalue()
