"""Clips as asset packs have them: keyed by hand on the spot, on odd rigs, or with no skin."""

import json
import struct
from dataclasses import replace

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.core.library.game_loops import all_looped
from tests.blender.character_helpers import matrices, slide
from tests.blender.helpers import add_object, heads


def cut_down(source, target, takes, skin=True):
    """A copy of a .glb file with only these takes."""
    data = source.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    content = json.loads(data[20:end])
    content["animations"] = [own for own in content["animations"] if own["name"] in takes]
    if not skin:
        del content["skins"]
        for node in content["nodes"]:
            node.pop("skin", None), node.pop("mesh", None)
    text = json.dumps(content).encode()
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<III", 2, 20 + len(text) + len(data) - end, len(text))
    target.write_bytes(b"glTF" + sizes + b"JSON" + text + data[end:])
    return target


def gaits(armature):
    return {item.name: item.gaits for item in armature.data.motion_graphs.clips}


KNIGHT = {
    **dict.fromkeys(["Walking_A", "Walking_B", "Walking_C"], "walk"),
    **dict.fromkeys(["Running_A", "Running_B", "Running_Strafe_Left"], "run"),
    "Walking_Backwards": "walk, backward",
    "Idle": "stand",
}
ROBOT = {"Walking": "walk", "Running": "run", "Idle": "stand"}


def soles(armature):
    """Each ankle and ball, as Blender plays the take."""
    library = storage.load_library(armature)
    ankles = [library.skeleton.names[leg.ankle] for leg in library.body.legs]
    rest = np.array([armature.matrix_world @ armature.data.bones[n].matrix_local for n in ankles])
    balls = np.linalg.solve(rest[:, :3, :3], [leg.ball[:, None] for leg in library.body.legs])
    played = matrices(armature, ankles)[..., :3, :]
    return np.concatenate([played[..., 3], played[..., 3] + (played[..., :3] @ balls)[..., 0]], 1)


def pack(shared, folder, name, takes):
    report = api.import_clips(cut_down(shared / f"rigs/{name}.glb", folder / "a.glb", takes))
    assert report.warnings == ()
    api.build_graph(report.armature)
    return report.armature


@pytest.mark.parametrize(("name", "takes"), [("Knight", KNIGHT), ("RobotExpressive", ROBOT)])
def test_hand_keyed_cycles_walk_and_run(empty, shared, tmp_path, name, takes):
    armature = pack(shared, tmp_path, name, takes)
    assert gaits(armature) == takes
    size = storage.load_library(armature).body.hip_height
    door = add_object("Door", location=(0, -25 * size, 0))
    for tags in "run", "walk":
        take = api.reach_target(armature, door, tags=tags)
        assert take.met
        assert any(takes.get(piece.clip) == tags for piece in take.pieces)
    assert slide(soles(armature)) < 0.02


def test_each_cycle_of_a_pack_can_be_had(empty, shared, tmp_path):
    armature = pack(shared, tmp_path, "Knight", KNIGHT)
    ahead, behind = (add_object("Door", location=(0, y, 0)) for y in (-10, 4))
    for door, options, clips in [
        (ahead, {"speed": 0.59}, {"Walking_C"}),
        (ahead, {"speed": 0.88}, {"Walking_A", "Walking_B"}),
        (ahead, {"speed": 4.1}, {"Running_A"}),
        (behind, {"tags": "backward"}, {"Walking_Backwards"}),
    ]:
        take = api.reach_target(armature, door, **options)
        assert take.met
        assert {piece.clip for piece in take.pieces} <= clips


def test_a_cartoon_starts_and_stops_with_one_walk(empty, shared, tmp_path):
    armature = pack(shared, tmp_path, "Knight", ["Idle", "Walking_A"])
    door = add_object("Door", location=(1, -4, 0))
    assert api.reach_target(armature, door, start_still=True, stop=True).met
    assert slide(soles(armature)) < 0.02


def test_keyed_cycles_loop_when_they_travel_and_lack_their_last_frame(empty, shared, tmp_path):
    library = storage.load_library(pack(shared, tmp_path, "Knight", KNIGHT))
    cycles = [
        replace(clip, poses=clip.poses[: clip.captured - 1], captured=0, drift=0j)
        for clip in library.clips
        if clip.drift
    ]
    assert len(cycles) == 7
    assert all(len(clip.poses) >= 4 * clip.fps for clip in all_looped(library, cycles))


def test_meshes_on_the_bones_of_a_scaled_rig_stay_where_the_file_has_them(empty, shared):
    api.import_clips(shared / "rigs/RobotExpressive.glb")
    bpy.data.objects["RobotArmature"].data.pose_position = "REST"
    bpy.context.view_layer.update()
    foot = bpy.data.objects["Foot.L"]
    corners = np.array([foot.matrix_world @ vertex.co for vertex in foot.data.vertices])
    assert corners[:, 1].mean() < 0  # ahead of the body
    assert abs(corners[:, 2].min()) < 0.03


def test_files_with_no_skin_make_one_library(empty, shared):
    report = api.import_clips(shared / "rigs/no-skin")
    assert (report.clips, report.warnings) == (("run", "stand", "walk"), ())
    assert list(bpy.data.objects) == [report.armature]
    assert sorted(bpy.data.actions.keys()) == list(report.clips)
    found = heads(report.armature)[:, 0]
    bvh = api.import_clips(shared / "mocap/accad/Male1_B3_Walk.bvh").armature
    np.testing.assert_allclose(found, heads(bvh)[:, 0], atol=0.02)
    assert api.import_clips(shared / "rigs/no-skin/run.glb", armature=report.armature).clips == ()


def test_takes_with_no_skin_join_the_library_of_their_skinned_file(empty, shared, tmp_path):
    source, takes = shared / "rigs/human-base-animations.glb", ("Walk_Loop", "Jog_Fwd_Loop")
    armature = api.import_clips(cut_down(source, tmp_path / "walk.glb", takes[:1])).armature
    report = api.import_clips(cut_down(source, tmp_path / "b.glb", takes, skin=False))
    assert (report.armature, report.clips) == (armature, takes)
    skinned, bare, _ = (clip.poses for clip in storage.load_library(armature).clips)
    hips = storage.load_library(armature).body.hips
    alike = np.abs((skinned.rotations * bare.rotations).sum(axis=-1))[:, hips + 1 :]
    assert alike.min() > 0.9999
