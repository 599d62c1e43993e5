"""The command bake, and what all commands share."""

import os
import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest

from benchmarks.set_pieces import add_obstacles
from motion_graphs.blender.data.shot_options import Options
from motion_graphs.blender.scene.file_operators import file_operator
from motion_graphs.core.base.drafts import atomic_file
from motion_graphs.core.base.skeleton import to_world
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.formats.shot_orders import OPTIONS
from tests.blender.command_helpers import SHOTS, animations_in, command, library_file, run

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def blend(shared, empty, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shots.toml").write_text(SHOTS)
    return library_file(shared, tmp_path_factory)


def imported_rig(glb):
    bpy.ops.wm.read_homefile(use_empty=True)
    file_operator("import_scene", "gltf")(filepath=glb)
    return next(item for item in bpy.data.objects if item.type == "ARMATURE")


def last_place(rig, name):
    """Of the hips, at the end of this animation."""
    action, animation = bpy.data.actions[name], rig.animation_data
    animation.use_nla, animation.action = False, action
    animation.action_slot = action.slots[0]
    bpy.context.scene.frame_set(int(action.frame_range[1]) + 1)
    return (rig.matrix_world @ rig.pose.bones[0].head)[:2]


def picture(file):
    """Red, green and blue, each as (lines, width)."""
    image = bpy.data.images.load(str(Path(file).absolute()))
    return np.reshape(image.pixels[:], (*image.size[:][::-1], 4)).transpose(2, 0, 1)[:3]


def test_every_bake_option_is_a_flag():
    assert set(Options.__annotations__) <= set(OPTIONS)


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


def test_a_part_with_no_takes_says_so(blend):
    status, out, errors = run("bake", blend, "shots.toml", "-o", "{take}.glb", "--part", "3/4")
    assert (status, out, "has no takes" in errors) == (0, "", True)


def test_a_bvh_holds_the_take_that_the_scene_does(blend):
    (take,) = command("bake", blend, "--target", "-1,-3", "--fps", 24, "-o", "a/b.bvh")["takes"]
    (capture,) = read_captures(Path("a/b.bvh")).captures
    heads = to_world(capture.skeleton.parents, capture.poses).heads[-1, :, [0, 2, 1]].T
    rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    bpy.context.scene.frame_set(take["frame_start"] + take["frames"] - 1)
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
    file_operator("import_scene", "fbx")(filepath="all.fbx")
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


def test_a_rig_in_the_wrong_unit_is_brought_to_size_and_imported_once(blend, shared):
    flags = "--target", "0,-3", "--character", shared / "rigs" / "91_48.fbx", "-o", "x.blend"
    (first,) = command("bake", blend, *flags)["takes"]
    assert "scaled by 0.01" in first["warnings"][0]
    (second,) = command("bake", "x.blend", *flags)["takes"]
    assert 1 < first["seconds"] == second["seconds"] < 4
    assert sum(item.type == "ARMATURE" for item in bpy.data.objects) == 2


def test_a_glb_is_in_metres_and_each_take_plays_in_its_place(blend):
    command("info", blend)
    bpy.context.scene.unit_settings.scale_length = 0.01
    next(item for item in bpy.data.objects if item.type == "ARMATURE").scale = (100,) * 3
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("cm.blend").absolute()))
    Path("shots.toml").write_text(SHOTS.replace('"in"', '"in"\ntravel = "object"'))
    assert command("bake", "cm.blend", "shots.toml", "-o", "x.glb")["status"] == 0
    rig = imported_rig("x.glb")
    assert last_place(rig, "in") == pytest.approx((3, 0), abs=0.05)
    assert last_place(rig, "out") == pytest.approx((1, -4), abs=0.05)


def test_a_preview_shows_the_set_and_the_path_or_else_a_row_of_poses(blend, monkeypatch):
    monkeypatch.setattr("motion_graphs.cli.preview._PICTURE", (320, 180))
    command("info", blend)
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("set.blend").absolute()))
    shots = SHOTS.replace('"in"', '"in"\nground = "Plane"').replace(
        '"out"', '"out"\ntravel = "none"'
    )
    Path("shots.toml").write_text(shots)
    command("bake", "set.blend", "shots.toml", "-o", "{take}.bvh", "--preview", "{take}.png")
    red, green, blue = picture("in.png")
    assert (green > np.maximum(red, blue)).mean() > 0.5, "the ground"
    assert (blue > 2 * red).any(axis=0).mean() > 0.3, "the path"
    red, _, blue = picture("out.png")
    assert np.ptp(np.nonzero(red > 1.5 * blue)[1]) > 0.7 * red.shape[1], "the poses"


def test_a_mark_inside_an_obstacle_is_refused_with_its_take_named(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    add_obstacles([(-1 - 3j, 1 - 1j)])
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("set.blend"))
    words = "bake", "set.blend", "shots.toml", "--take", "out", "--obstacles", "Set"
    result = command(*words, "-o", "out.bvh")
    assert result["status"] == 2
    assert 'take "out": ' in result["error"]
    assert "inside the obstacle" in result["error"]


def test_only_the_chosen_takes_need_their_files(blend):
    Path("shots.toml").write_text(SHOTS.replace("[[0, 0], [3, 0]]", '"lost.csv"'))
    words = "bake", blend, "shots.toml", "-o", "{take}.bvh"
    assert 'shots.toml, take "in": lost.csv: cannot' in command(*words)["error"]
    assert command(*words, "--take", "out")["status"] == 0


@pytest.mark.parametrize(
    ("old", "new", "cause", "written"),
    [
        ("[1, -4]", '"Dor"', 'take "out": The file has no object named "Dor"', []),
        ('"out"', '"out"\nground = "Hill"', 'no object named "Hill"', []),
        ('"out"', '"out"\ncharacter = "lost.glb"', "lost.glb: there is no such file", []),
        ('"out"', '"out"\ntags = "juggle"', 'take "out": ', ["in.bvh"]),
        ('"out"', '"out?"', "as it has '?'", []),
    ],
)
def test_a_bad_take_is_found_early_or_else_what_was_written_is_listed(
    blend, old, new, cause, written
):
    Path("shots.toml").write_text(SHOTS.replace(old, new))
    result = command("bake", blend, "shots.toml", "-o", "{take}.bvh")
    assert (result["status"], result["outputs"]) == (2, written)
    assert cause in result["error"]
    assert sorted(os.listdir()) == [*written, "shots.toml"]


def test_extend_goes_on_from_the_take_in_a_blend(blend):
    command("bake", blend, "--target", "0,-2", "-o", "x.blend")
    (take,) = command("bake", "x.blend", "--target", "0,-5", "--extend", "-o", "x.bvh")["takes"]
    assert len(take["arrivals"]) == 2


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
        ("--wander -o shots.toml/x.bvh", "shots.toml is a file, where a folder"),
        ("--wander --extend -o x.glb", "playing no take for --extend"),
        ("shots.toml --extend -o x.glb", "stands alone"),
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
    with pytest.raises(OSError, match="could not be written"), atomic_file(file) as draft:
        draft.write_text("half")
        raise OSError("the disk is full")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]


def test_the_version_is_that_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert run("--version") == (0, f"Motion Graphs {project['version']}\n", "")


def test_help_has_examples():
    status, out, _ = run("bake", "--help")
    assert (status, "motion-graphs bake library.blend --path" in out) == (0, True)


def test_a_shot_file_gives_cues_to_one_take_and_not_to_the_next(blend):
    Path("cues.toml").write_text("""version = 1
[[take]]
name = "takes"
target = [0, -4]
seconds = 3
[[take.reach]]
target = [0.3, -2.2, 1.4]
first = 42
hand = "left"
[[take.look]]
target = [0, 9, 1.5]
first = 70
[[take]]
name = "plain"
target = [0, -4]
""")
    cued, plain = command("bake", blend, "cues.toml", "-o", "cues.blend")["takes"]
    assert [notice["code"] for notice in cued["notices"]] == ["look"]
    assert plain["met"]
    Path("cues.toml").write_text(Path("cues.toml").read_text().replace("left", "third"))
    status, _, errors = run("bake", blend, "cues.toml", "-o", "cues.blend")
    assert status
    assert "take 1, reach 1: hand must be left or right" in errors
