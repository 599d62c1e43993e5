"""The locomotion set on a character, and files for engines."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.scene import actions
from motion_graphs.blender.scene.file_operators import file_operator
from motion_graphs.core.formats.glb import Glb
from tests.blender.character_helpers import add_character, points
from tests.blender.command_helpers import animations_in, command
from tests.blender.helpers import add_curve, add_object, curves_of, edit_bones, ops, state

NAMES = ["pelvis", "head", "hand_l", "foot_l", "ball_r"]


def add_hero(armature, root=True):
    """In centimetres, off the origin, with a hat on its head."""
    hero = add_character(y_up=True)
    if not root:
        edit_bones(hero, lambda bones: bones.remove(bones["root"]))
    hero.location = (1, 2, 0)
    hat = add_object("Hat", bpy.data.meshes.new("Hat"))
    hat.data.from_pydata([(0, 0, 0), (9, 0, 0), (0, 9, 0)], [], [(0, 1, 2)])
    hat.parent, hat.parent_type, hat.parent_bone = hero, "BONE", "head"
    api.set_character(armature, hero)
    return hero


def bake_bend(armature, travel):
    api.set_output(armature, travel=travel)
    return api.follow_path(armature, add_curve([(1, 2), (1, 1), (1.6, 0)]), tolerance=0)


def hat_corner(frame):
    bpy.context.scene.frame_set(frame)
    hat = bpy.data.objects["Hat"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.mean([hat.matrix_world @ vertex.co for vertex in hat.data.vertices], axis=0)


def read_back(file):
    """By Blender's own importer, with the take from frame 0."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    if file.suffix == ".glb":
        file_operator("import_scene", "gltf")(filepath=str(file), disable_bone_shape=True)
    else:
        file_operator("import_scene", "fbx")(filepath=str(file), anim_offset=0)
    return next(own for own in bpy.data.objects if own.type == "ARMATURE")


def fbx_nodes(file):
    """Each node's own transform, by its name."""
    from io_scene_fbx.parse_fbx import parse

    (objects,) = (part for part in parse(str(file))[0].elems if part.id == b"Objects")
    return {
        node.props[1].split(b"\0")[0].decode(): {
            own.props[0].decode(): own.props[4:] for part in node.elems for own in part.elems
        }
        for node in objects.elems
        if node.id == b"Model"
    }


@pytest.mark.parametrize(
    ("engine", "name", "travel", "root"),
    [
        ("GODOT", "a.glb", "OBJECT", False),
        ("UNITY", "a.fbx", "OBJECT", True),
        ("UNREAL", "a.fbx", "ROOT", True),
        ("UNREAL", "a.fbx", "OBJECT", False),
    ],
)
def test_an_engine_gets_one_root_bone_with_the_travel(
    armature, tmp_path, engine, name, travel, root
):
    hero, file = add_hero(armature, root), tmp_path / name
    add_object("Armature")
    bake_bend(armature, travel)
    truth, hat = points(hero, NAMES) - (1, 2, 0), hat_corner(20) - (1, 2, 0)
    ops.push_to_nla()
    before = state(), len(bpy.data.meshes), len(bpy.data.scenes), bpy.context.active_object
    assert api.export_takes(armature, file, engine=engine).warnings == ()
    assert (
        state(),
        len(bpy.data.meshes),
        len(bpy.data.scenes),
        bpy.context.active_object,
    ) == before
    assert len(hero.animation_data.nla_tracks) == 1

    rig = read_back(file)
    assert rig.name == ("Armature" if engine == "UNREAL" else "Hero")
    assert [bone.name for bone in rig.data.bones if not bone.parent] == ["root"]
    played = points(rig, ["root", *NAMES], range(len(truth)))
    # The take begins at the origin facing ahead, which is not quite how its hips were turned.
    turn = complex(*truth[-1, 0, :2]) / complex(*played[-1, 1, :2])
    assert turn == pytest.approx(1, abs=0.2)
    ground = (played[..., 0] + 1j * played[..., 1]) * turn / abs(turn)
    np.testing.assert_allclose(ground[:, 1:], truth[..., 0] + 1j * truth[..., 1], atol=0.002)
    np.testing.assert_allclose(played[:, 1:, 2], truth[..., 2], atol=0.001)
    assert np.abs(ground[:, 0] - ground[:, 1]).max() < 0.08
    assert hat_corner(19)[2] == pytest.approx(hat[2], abs=0.001)
    if file.suffix == ".fbx":
        for node in (fbx_nodes(file)[own] for own in (rig.name, "root")):
            assert node.get("Lcl Scaling", [1] * 3) == pytest.approx([1] * 3)
            assert node.get("Lcl Rotation", [0] * 3) == pytest.approx([0] * 3, abs=1e-3)


@pytest.mark.parametrize("name", ["a.glb", "a.fbx"])
def test_with_no_engine_a_take_plays_where_it_did(armature, tmp_path, name):
    hero = add_hero(armature)
    report = bake_bend(armature, "OBJECT")
    truth, hat = points(hero, ["root", *NAMES]), hat_corner(20)
    ops.export_takes(filepath=str(tmp_path / name))
    played = points(read_back(tmp_path / name), ["root", *NAMES], range(len(truth)))
    np.testing.assert_allclose(played, truth, atol=0.001)
    np.testing.assert_allclose(hat_corner(19), hat, atol=0.001)
    if name == "a.glb":
        (animation,) = Glb.read((tmp_path / name).read_bytes()).document["animations"]
        for side, frames in zip(("left", "right"), report.footfalls, strict=True):
            seconds = animation["extras"]["footfalls"][side]
            assert [round(30 * own) for own in seconds] == list(frames) != []


def test_hips_in_line_with_their_root_read_back_from_blenders_own_fbx(armature, tmp_path):
    def line_up(bones):
        root, hips = bones["root"], bones["pelvis"]
        for other in set(root.children) - {hips}:
            other.parent = hips
        root.head, root.tail, root.roll = (0, 0, 0), (0, 10, 0), 0
        hips.head = (0, hips.head.y, 0)

    hero = add_character(y_up=True)
    edit_bones(hero, line_up)
    api.set_character(armature, hero)
    bake_bend(armature, "ROOT")
    truth = points(hero, NAMES)
    bpy.context.scene.frame_set(1)
    api.export_takes(armature, tmp_path / "ours.fbx")
    file_operator("export_scene", "fbx")(
        filepath=str(tmp_path / "theirs.fbx"), use_selection=True, add_leaf_bones=False,
        bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )  # fmt: skip
    played = points(read_back(tmp_path / "ours.fbx"), NAMES, range(len(truth)))
    np.testing.assert_allclose(played, truth, atol=0.001)
    assert read_back(tmp_path / "theirs.fbx").data.bones["pelvis"].use_connect
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    clips = api.import_clips(tmp_path / "theirs.fbx").armature
    np.testing.assert_allclose(points(clips, NAMES)[: len(truth)], truth, atol=0.002)


def test_a_bad_export_names_its_cause_and_leaves_the_old_file(armature, tmp_path, monkeypatch):
    old = tmp_path / "old.glb"
    old.write_text("old")
    with pytest.raises(api.RequestError, match="bake one first"):
        api.export_takes(armature, old)
    bake_bend(armature, "HIPS")
    (warning,) = api.export_takes(armature, tmp_path / "new.glb", engine="GODOT").warnings
    assert "no root motion" in warning
    before = state()
    for file, terms, cause in [
        (old, {"engine": "UNREAL"}, r"end the name with \.fbx"),
        (old, {"engine": "godot 3"}, "engine is one of"),
        (old, {"takes": "SOME"}, "takes is one of"),
        (old / "a.glb", {}, "where a folder is needed"),
    ]:
        with pytest.raises(api.MotionGraphsError, match=cause):
            api.export_takes(armature, file, **terms)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(api.FileError, match=r"old\.glb could not be written: No space"):
        api.export_takes(armature, old)
    assert (state(), old.read_text()) == (before, "old")
    assert sorted(os.listdir(tmp_path)) == ["new.glb", "old.glb"]


def test_the_set_is_baked_over_itself_and_exported_under_plain_names(armature, tmp_path):
    hero = add_hero(armature, root=False)
    bpy.data.actions.new("Walk")
    before = state()
    with pytest.raises(RuntimeError, match="unknown tag"):
        ops.bake_locomotion(tags="tired")
    assert state() == before
    report = api.bake_locomotion(armature)
    assert report.met
    assert sorted(report.left_out) == ["Run", "Run Left", "Run Right", "Run Start", "Run Stop"]
    assert hero.motion_graphs_character.travel == "HIPS"
    for name, action in report.actions.items():
        actions.play(hero, action)
        assert points(hero, ["pelvis"], [1])[0, 0, :2] == pytest.approx((1, 2), abs=0.03), name
    with pytest.raises(api.RequestError, match="bake the set again"):
        api.rebake(armature)

    curves_of(report.actions["Idle"])[0].keyframe_points[3].co.y += 1
    again = api.bake_locomotion(armature, seed=1)
    assert again.actions == report.actions
    assert "Idle (edited)" in again.warnings[-1]
    file = tmp_path / "set.glb"
    assert api.export_takes(armature, file, engine="GODOT").takes == tuple(report.actions)
    loops = {"Idle", "Walk", "Walk Left", "Walk Right"}
    assert animations_in(file) == sorted(n + "-loop" * (n in loops) for n in report.actions)


def test_the_command_line_bakes_the_set_and_a_cycle(built_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = command("locomotion", built_file, "--engine", "godot", "-o", "set/{take}.glb")
    assert (result["status"], len(result["outputs"]), len(result["left_out"])) == (0, 10, 5)
    assert animations_in("set/Walk Stop.glb") == ["Walk Stop"]
    for flags, cause in ("-o a.bvh", "one take"), ("-o a.glb --engine unity", "with .fbx"):
        assert cause in command("locomotion", built_file, *flags.split())["error"]

    Path("line.csv").write_text("0,0\n2.7,0\n")
    flags = "--path", "line.csv", "--loop", "--engine", "unreal", "-o", "cycle.fbx"
    assert command("bake", built_file, *flags)["status"] == 0
    root = points(read_back(Path("cycle.fbx").absolute()), ["root"])[:, 0]
    np.testing.assert_allclose(root[[0, -1]], [(0, 0, 0), (0, -2.7, 0)], atol=0.001)


def test_a_horse_of_keyed_cycles_has_the_whole_set_and_four_footfalls_a_stride(shared, tmp_path):
    horse = api.import_clips(shared / "rigs" / "horse-animations.glb").armature
    api.build_graph(horse)
    made = api.bake_locomotion(horse)
    assert made.left_out == {}
    for name in ("Run Stop", "Turn Left 90"):  # the hoofs stay out of the floor in a hand-off
        actions.play(horse, made.actions[name])
        frames = range(1, made.reports[name].frames + 1)
        assert points(horse, ["front_leg_leaf_l", "front_leg_leaf_r"], frames)[..., 2].min() > 0.01
    api.export_takes(horse, tmp_path / "a.glb", engine="GODOT")
    animations = Glb.read((tmp_path / "a.glb").read_bytes()).document["animations"]
    (falls,) = (own["extras"]["footfalls"] for own in animations if own["name"] == "Walk-loop")
    assert {foot: len(times) for foot, times in falls.items()} == dict.fromkeys(
        ("left", "right", "fore_left", "fore_right"), 1
    )
