"""The commands build and info."""

import os
import shutil
from pathlib import Path

import pytest

from motion_graphs import api
from motion_graphs.cli import summary
from tests.blender.command_helpers import command, library_file, run


@pytest.fixture
def blend(shared, empty, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return library_file(shared, tmp_path_factory)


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


def test_the_summary_tells_a_new_clip_from_one_that_is_off(blend):
    result = command("info", blend)
    clips = result["libraries"][0]["clips"]
    clips[0].update(usable=None)
    clips[1].update(enabled=False)
    assert [line.split()[0] for line in summary.lines(result)][2:5] == ["usable", "new", "off"]
    del clips[1:]
    assert ": 1 clip, " in next(summary.lines(result))


@pytest.fixture
def walks(shared):
    """A folder with a good clip and a bad one."""
    os.mkdir("walks")
    for pattern in "16_21*", "*.asf":
        for file in (shared / "mocap" / "cmu16").glob(pattern):
            shutil.copy(file, "walks")
    Path("walks/cut.bvh").write_text("HIERARCHY\nROOT")
    return "walks"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("old.blend", "give --onto old.blend"),
        ("nope.bvh", "nope.bvh: there is no such file"),
        ("bad.bvh", "bad.bvh"),
        ("bad.glb", "bad.glb"),
        ("notes.txt", "notes.txt: not a BVH"),
        ("nothing", "nothing: no BVH"),
    ],
)
def test_a_named_path_that_cannot_be_read_stops_the_build(blend, walks, name, cause):
    os.mkdir("nothing")
    for file in "old.blend", "bad.bvh", "bad.glb", "notes.txt":
        Path(file).write_text("old")
    result = command("build", walks, name, "-o", "old.blend")
    assert (result["status"], cause in result["error"]) == (2, True), result
    assert Path("old.blend").read_text() == "old"


def test_a_bad_file_in_a_folder_is_a_warning_and_the_older_blend_is_kept(blend, walks):
    shutil.copy(blend, "x.blend")
    result = command("build", walks, "--onto", "x.blend", "-o", "x.blend")
    assert result["status"] == 0
    assert any("Skipped cut.bvh" in warning for warning in result["warnings"])
    assert Path("x.blend1").read_bytes() == blend.read_bytes()
    assert sorted(os.listdir()) == ["walks", "x.blend", "x.blend1"]


def test_another_skeleton_does_not_become_the_current_library(blend, shared):
    other = min((shared / "mocap" / "accad").glob("*Walk*"))
    (own,) = command("info", blend)["libraries"]
    result = command("build", other, "--onto", blend, "-o", "two.blend")
    assert any("--retarget" in warning for warning in result["warnings"])
    libraries = command("info", "two.blend")["libraries"]
    assert [each["name"] for each in libraries if each["current"]] == [own["name"]]
    assert f"{own['name']} (current):" in run("info", "two.blend")[1]
    (one,) = command("build", other, "--onto", blend, "--retarget", "-o", "one.blend")["libraries"]
    assert len(one["clips"]) == len(own["clips"]) + 1


def test_an_import_gives_its_warnings_as_notices(blend, walks):
    first, again = api.import_clips(walks), api.import_clips(walks)
    assert [(n.code, n.severity) for n in first.notices] == [("unreadable", "WARNING")]
    assert [n.code for n in again.notices] == ["unreadable", "already_imported"]
    assert again.warnings == tuple(notice.text for notice in again.notices)


def test_a_skeleton_with_no_legs_stops_the_build_only_if_its_file_was_named(blend, walks):
    Path("walks/ball.bvh").write_text(
        "HIERARCHY\nROOT ball\n{\nCHANNELS 1 Xposition\n}\nMOTION\nFrame Time: 0.1\n0\n1\n"
    )
    assert command("build", walks, "-o", "x.blend")["status"] == 0
    assert command("build", walks, "walks/ball.bvh", "-o", "x.blend")["error"].startswith("ball")
