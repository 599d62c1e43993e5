"""The exported graph: what is in the file, and what is refused."""

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.core.formats.glb import Glb
from tests.blender.helpers import ops, state


def extras_of(file):
    return Glb.read(file.read_bytes()).document["extras"]["motion_graph"]


def test_blender_imports_it_and_the_scene_is_left_as_it_was(armature, tmp_path):
    before, selected = state(), list(bpy.context.selected_objects)
    assert ops.export_graph(filepath=str(tmp_path / "graph.glb")) == {"FINISHED"}
    assert (state(), list(bpy.context.selected_objects)) == (before, selected)
    extras, joints = (
        extras_of(tmp_path / "graph.glb"),
        storage.load_library(armature).skeleton.names,
    )
    assert np.all(np.diff(extras["choices"]["frame"]) > 0)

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
    with pytest.raises(api.FileError, match="could not be written"):
        api.export_graph(armature, file / "below.glb")
    with pytest.raises(api.FileError, match=r"end the name with \.glb"):
        api.export_graph(armature, tmp_path / "graph.fbx")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, "old")]
