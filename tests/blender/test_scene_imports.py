"""FBX as text, and FBX and glTF files that a second Blender reads."""

import tempfile
import time
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.features.clips import background_import, importing
from motion_graphs.blender.scene import actions
from tests.blender.character_helpers import points
from tests.blender.command_helpers import command
from tests.blender.helpers import state, write_bvh


def as_text(binary, file):
    from io_scene_fbx.parse_fbx import parse

    def value(own):
        if isinstance(own, bytes):
            name = b"::".join(own.split(b"\x00\x01")[::-1]).decode("latin1")
            return f'"{name}"' if name.isprintable() and '"' not in name else '""'
        if isinstance(own, int | float):
            return repr(own * 1)
        return f"*{len(own)} {{\na: {','.join(map(repr, own))}\n}}"

    def lines(node):
        head = f"{node.id.decode()}: {', '.join(map(value, node.props))}"
        inner = [line for child in node.elems for line in lines(child)]
        return [f"{head} {{", *inner, "}"] if inner or not node.props else [head]

    nodes = parse(str(binary))[0].elems
    text = ["; FBX 7.4.0 project file", *(line for node in nodes for line in lines(node))]
    file.write_text("\n".join(text) + "\n", "utf-8")
    return file


def played(armature):
    """Each clip's name, and where Blender shows the joints on its first frames."""
    shown = {}
    for item in armature.data.motion_graphs.clips:
        actions.assign(armature, item.action)
        shown[item.name] = points(armature, sorted(armature.pose.bones.keys()), (2, 9, 20))
    return shown


def assert_same(found, expected):
    assert list(found) == list(expected)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-3)


def clear():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30


def test_a_text_fbx_gives_what_its_binary_does_and_joins_it(empty, shared, tmp_path):
    files = [shared / "rigs" / name for name in ("91_48.fbx", "91_49.fbx")]
    texts = [as_text(file, tmp_path / file.name) for file in files]
    api.import_clips(files[0])
    expected = played(api.import_clips(files[1]).armature)
    for pair in texts, (files[0], texts[1]):
        clear()
        first, second = (api.import_clips(file).armature for file in pair)
        assert (first, bpy.context.scene.render.fps) == (second, 30)
        assert_same(played(first), expected)


def test_a_text_fbx_keeps_all_its_takes_and_serves_as_a_character(armature, built_file, tmp_path):
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "binary.fbx"), add_leaf_bones=False)
    text = as_text(tmp_path / "binary.fbx", tmp_path / "text.fbx")
    shown = []
    for file in tmp_path / "binary.fbx", text:
        clear()
        shown.append(dict(sorted(played(api.import_clips(file).armature).items())))
    assert len(shown[0]) == 4
    assert_same(*shown)
    words = "--target", "0,-3", "--character", text, "-o", tmp_path / "a.bvh"
    assert command("bake", built_file, *words)["status"] == 0


def begin(*paths):
    told = []
    operator = SimpleNamespace(tell=lambda summary, warnings: told.extend([summary, *warnings]))
    return background_import.start(importing.request_for(paths, 0, "AUTO", 120))(operator), told


def finish(steps):
    for _ in steps:
        time.sleep(0.02)


def test_in_the_background_files_come_in_as_from_a_script(empty, shared, tmp_path):
    rigs = shared / "rigs"
    (tmp_path / "bad.glb").write_text("hello")
    write_bvh(tmp_path / "walk.bvh")
    more = rigs / "91_49.fbx", rigs / "RobotExpressive.glb", tmp_path

    def outcome():
        libraries = filter(storage.is_library, bpy.context.scene.objects)
        clips = {n: p for own in sorted(libraries, key=str) for n, p in played(own).items()}
        return clips, sorted(bpy.context.scene.objects.keys()), bpy.context.active_object.name

    api.import_clips(rigs / "91_48.fbx")
    report = importing.import_files(importing.request_for(more, 0, "AUTO", 120))
    expected = outcome()
    clear()
    api.import_clips(rigs / "91_48.fbx")
    steps, told = begin(*more)
    finish(steps)
    found = outcome()
    assert_same(found[0], expected[0])
    assert (found[1:], tuple(told[1:])) == (expected[1:], report.warnings)
    assert not bpy.data.libraries


def test_a_background_import_that_is_cancelled_or_refused_leaves_nothing(
    armature, shared, tmp_path, monkeypatch
):
    (tmp_path / "bad.fbx").write_text("hello")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    before = state()
    steps, _ = begin(shared / "rigs" / "Knight.glb")
    assert any("Knight.glb" in now.stage or time.sleep(0.02) for now in steps)
    steps.close()
    with pytest.raises(api.FileError, match=r"bad\.fbx: Blender cannot read it"):
        finish(begin(tmp_path / "bad.fbx")[0])
    assert state() == before
    assert not list((tmp_path / "temporary").iterdir())


def test_clips_that_take_no_step_make_no_footwork(empty, shared):
    for name in "91_48.fbx", "91_49.fbx":  # two jumps
        armature = api.import_clips(shared / "rigs" / name).armature
    api.build_graph(armature)
    mark = bpy.data.objects.new("Mark", None)
    empty.collection.objects.link(mark)
    mark.rotation_euler.z = 1
    with pytest.raises(api.RequestError, match="add"):
        api.reach_target(armature, mark, face=True, start_still=True, stop=True)
