"""The mannequin, as Blender deforms it."""

import bpy
import numpy as np
import pytest

from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.mannequin_mesh import add_mannequin

pytestmark = pytest.mark.usefixtures("empty")


def surface(mannequin):
    """(frames, vertices, 3) in the world, through the action."""
    first, last = mannequin.parent.animation_data.action.frame_range
    frames = []
    for frame in np.linspace(first, last, 25):
        bpy.context.scene.frame_set(int(frame))
        mesh = mannequin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        points = np.empty(3 * len(mesh.vertices), np.float32)
        mesh.vertices.foreach_get("co", points)
        frames.append(points.reshape(-1, 3))
    return np.array(frames)


@pytest.mark.parametrize("metres_per_unit", [1, 0.01])
def test_the_sample_walks_on_its_soles_at_human_size(metres_per_unit):
    bpy.context.scene.unit_settings.scale_length = metres_per_unit
    bpy.ops.motion_graphs.load_sample()
    (mannequin,) = bpy.context.object.children
    points = surface(mannequin) * metres_per_unit
    assert np.abs(points[..., 2].min(axis=1)).max() < 0.01
    assert points[..., 2].max(axis=1) == pytest.approx(1.74, abs=0.06)
    assert np.ptp(points[..., 1], axis=1).max() < 1.2  # no vertex is left behind
    assert points[-1, :, 1].max() < -4


def test_a_spine_beside_the_hips_has_its_arms_and_head(shared):
    bpy.ops.motion_graphs.import_clips(
        filepath=str(shared / "mocap/dialects/blender-zup-makehuman.bvh")
    )
    armature = bpy.context.object
    groups = add_mannequin(armature, storage.load_library(armature)).vertex_groups
    assert {"Hips", "Spine2", "Head", "UpArm_L", "LoArm_R", "Hand_R"} <= set(groups.keys())


@pytest.mark.parametrize("clip", ["cmu16/16_21.amc", "accad/Male1_B3_Walk.bvh"])
def test_it_fits_a_captured_skeleton(shared, clip):
    bpy.ops.motion_graphs.import_clips(filepath=str(shared / "mocap" / clip))
    armature = bpy.context.object
    mannequin = add_mannequin(armature, storage.load_library(armature))
    points = surface(mannequin)
    assert abs(np.median(points[..., 2].min(axis=1))) < 0.015
    assert 1.55 < np.median(points[..., 2].max(axis=1)) < 1.95
    assert np.ptp(points[..., :2], axis=1).max() < 1.4
    assert bpy.context.object == armature
