"""The exported graph: what is in the file, and what is refused."""

from base64 import b64decode
from itertools import starmap

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.core.formats.glb import Glb
from tests.blender.command_helpers import command
from tests.blender.helpers import ops, state
from tests.godot.driving import dead_ends


def extras_of(file):
    return Glb.read(file.read_bytes()).document["extras"]["motion_graph"]


def test_blender_imports_it_and_the_scene_is_left_as_it_was(armature, tmp_path):
    bpy.ops.object.mode_set(mode="POSE")
    before, selected = state(), list(bpy.context.selected_objects)
    assert ops.export_graph(filepath=str(tmp_path / "graph.glb")) == {"FINISHED"}
    assert (state(), list(bpy.context.selected_objects)) == (before, selected)
    assert armature.mode == "POSE"
    extras, joints = (
        extras_of(tmp_path / "graph.glb"),
        storage.load_library(armature).skeleton.names,
    )
    assert dead_ends(extras) == 0
    assert any(clip["mirrored"] for clip in extras["clips"])

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "graph.glb"))
    (rig,) = (own for own in bpy.data.objects if own.type == "ARMATURE")
    assert set(rig.data.bones.keys()) == set(joints)
    assert len(rig.animation_data.nla_tracks) == len(extras["clips"])


def test_a_refusal_leaves_the_old_file(armature, tmp_path):
    file = tmp_path / "graph.glb"
    file.write_text("old")
    with pytest.raises(api.RequestError, match=r"budget of 0\.01 MB.*turn and keep going"):
        api.export_graph(armature, file, budget=0.01)
    for budget in (0, -1, float("nan"), float("inf")):
        with pytest.raises(api.RequestError, match="megabytes above 0"):
            api.export_graph(armature, file, budget=budget)
    with pytest.raises(api.FileError, match="is a file, where a folder is needed"):
        api.export_graph(armature, file / "below.glb")
    with pytest.raises(api.FileError, match=r"end the name with \.glb"):
        api.export_graph(armature, tmp_path / "graph.fbx")
    for clip in armature.data.motion_graphs.clips:
        clip.enabled = clip.name == "walk"
    with pytest.raises(
        api.RequestError, match="cannot be steered, as it has no walk or run that turns"
    ):
        api.export_graph(armature, file)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]


def cuts_in(extras):
    """By the ends of each between unmirrored clips: its frames, and whether it is a shortcut."""
    firsts, joins = [clip["first"] for clip in extras["clips"]], extras["transitions"]

    def end(frame):
        clip = extras["clips"][np.searchsorted(firsts, frame, "right") - 1]
        own = round(clip["seconds"] * 30) + frame - clip["first"]
        return None if clip["mirrored"] or "Made" in clip["source"] else (clip["source"], own)

    rows = zip(joins["leave"], joins["land"], joins["length"], joins["shortcut"], strict=True)
    found = {(end(a + n // 2), end(b - n // 2)): (n, shortcut) for a, b, n, shortcut in rows}
    return {ends: row for ends, row in found.items() if all(ends)}


def test_the_users_edits_go_with_it(armature, tmp_path):
    file = tmp_path / "graph.glb"
    api.export_graph(armature, file)
    before = cuts_in(extras_of(file))

    def near(ends, cuts):
        (a, i), (b, j) = ends
        return [
            c
            for c in cuts
            if (c[0][0], c[1][0]) == (a, b) and max(abs(c[0][1] - i), abs(c[1][1] - j)) <= 2
        ]

    own = [ends for ends, row in before.items() if row == (10, 0)]
    shortcuts = [ends for ends, (_, shortcut) in before.items() if shortcut]
    banned = next(ends for ends in own if near(ends, shortcuts))
    slowed = next(ends for ends in own[::-1] if all(30 < frame < 60 for _, frame in ends))
    added = ("walk", 40), ("walk turn left", 33)
    assert added not in before
    api.disable_transition(armature, *starmap(api.ClipFrame, banned))
    api.set_blend(armature, *starmap(api.ClipFrame, slowed), 0.6)
    api.add_transition(armature, *starmap(api.ClipFrame, added))
    api.export_graph(armature, file)
    after = cuts_in(extras_of(file))
    assert not near(banned, after)
    assert after[slowed] == (18, 0)
    assert added in after


def test_a_run_that_nothing_leads_into_is_still_reached_from_everywhere(actor, tmp_path):
    for clip in actor.data.motion_graphs.clips:
        clip.enabled = clip.name in ("walk slow", "walk turn left", "jog")
    api.build_graph(actor)
    api.export_graph(actor, tmp_path / "graph.glb")
    extras = extras_of(tmp_path / "graph.glb")
    points, firsts = (np.array(extras["choices"][key]) for key in ("frame", "first"))
    lands, paces = np.array(extras["transitions"]["land"]), np.array(extras["frames"]["pace"])
    assert max(table["pace"] for table in extras["tables"]) > 2.4
    for table in extras["tables"]:
        options = np.frombuffer(b64decode(table["options"]), "u1")[:: table["directions"]]
        landing = np.searchsorted(points, lands.take(firsts + options - 1, mode="clip"))
        at = np.arange(len(points))
        for _ in range(40):  # about five seconds
            at = np.where(options[at], landing[at], at + 1)
        assert paces[points[at]] == pytest.approx(table["pace"], rel=0.3, abs=0.1)


def test_the_command_prunes_to_a_budget_and_keeps_each_gait(actor, tmp_path):
    file = tmp_path / "graph.glb"
    result = command("export-graph", bpy.data.filepath, "-o", file, "--budget", 0.8)["graph"]
    extras = extras_of(file)
    assert 0.5 < result["megabytes"] <= 0.8
    assert result["notices"][0]["code"] == "pruned"
    assert dead_ends(extras) == 0
    assert {"stand", "walk", "run"} <= set(result["tags"])
    turns = np.array(extras["frames"]["turn"]) * extras["fps"]
    for gait in ("walk", "run"):
        own = np.concatenate([turns[first:stop] for first, stop in extras["tags"][gait]])
        assert min(own.max(), -own.min()) > np.radians(40)
