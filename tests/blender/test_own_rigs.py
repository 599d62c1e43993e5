"""Whatever has been done to an armature, Blender shows the poses that the core made."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Euler, Matrix, Quaternion

from motion_graphs import api
from motion_graphs.blender.bake import shots
from motion_graphs.blender.data import storage
from motion_graphs.blender.scene.rotation_modes import to_mode
from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import to_world
from tests.blender.helpers import add_object, bone_matrices, edit_bones, heads, ops, state

MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")


def as_quaternion(mode, values):
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    if mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Euler(values, mode).to_quaternion()


@given(st.sampled_from(MODES), st.integers(0, 10**6), st.sampled_from([None, 0, 1, 2]))
def test_a_spin_has_no_flip_between_keys(mode, seed, axis):
    """About a main axis, it passes through gimbal lock and through no turn at all."""
    random = np.random.default_rng(seed)
    start = quat.normalize(random.normal(size=4)) if axis is None else quat.IDENTITY
    about = quat.normalize(random.normal(size=3)) if axis is None else np.eye(3)[axis]
    angles = np.radians(np.arange(0, 800, 2.5))[:, None]
    truth = quat.multiply(quat.from_rotation_vector(angles * about), start)
    keys = to_mode(mode, truth[::2] * random.choice([-1, 1], (len(truth) // 2, 1)))[1]
    for values, wanted, degrees in (
        (keys, truth[::2], 0.1),
        ((keys[1:] + keys[:-1]) / 2, truth[1:-1:2], 3),
    ):
        shown = np.array([as_quaternion(mode, row) for row in values])
        off = quat.to_rotation_vector(quat.multiply(shown, quat.inverse(wanted)))
        assert np.degrees(quat.length(off)).max() < degrees


def moved_and_parented(armature):
    armature.parent = add_object("Set", location=(3, -2, 1))
    armature.parent.rotation_euler.z, armature.parent.scale = 2.0, (0.5, 0.5, 0.5)
    armature.location = (1, 1, 0.4)
    return 0.5


def transform_applied(armature):
    armature.data.transform(Matrix.Rotation(-np.pi / 2, 4, "X") @ Matrix.Scale(200, 4))
    armature.rotation_euler.x, armature.scale = np.pi / 2, (0.01, 0.01, 0.01)
    return 2.0


def renamed(armature):
    for number, bone in enumerate(list(armature.data.bones)):
        bone.name = f'odd "name" {number}'
    return 1.0


def oddly_built(armature):
    def change(bones):
        for number, bone in enumerate(bones):
            bone.roll += number
            bone.use_inherit_rotation, bone.use_local_location = number % 3 > 0, number % 2 > 0
            bone.use_connect = bool(bone.parent and (bone.parent.tail - bone.head).length < 1e-6)
        root = bones.new("root")
        root.tail, bones["hips"].parent = (0.3, 0.2, 0.1), root

    edit_bones(armature, change)
    for number, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = MODES[(number + 1) % len(MODES)]
        bone.location, bone.scale = (0.1, 0, 0), (1, 2, 1)
    return 1.0


def left_in_edit_mode(armature):
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["thigh.L"].roll += 1
    return 1.0


@pytest.mark.parametrize(
    "change", [moved_and_parented, transform_applied, renamed, oddly_built, left_in_edit_mode]
)
def test_a_take_shows_the_planned_motion(armature, monkeypatch, change):
    made, make_take = [], shots.make_take
    monkeypatch.setattr(
        shots, "make_take", lambda *a, **k: made.append(make_take(*a, **k)) or made[0]
    )
    size = change(armature)
    bpy.context.view_layer.update()
    place = armature.matrix_world.copy()
    report = api.random_walk(armature, seconds=1)
    assert report.warnings == made[0].report.warnings
    assert armature.matrix_world == place
    shown = heads(armature)
    np.testing.assert_allclose(
        shown, size * made[0].motion.heads + [0, 0, place.translation.z], atol=5e-4
    )
    np.testing.assert_allclose(shown[0, 0, :2], place.translation[:2], atol=0.02)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "ZXY"])
def test_a_take_round_a_circle_has_no_flip_on_sub_frames(armature, mode):
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    report = api.follow_path(armature, bpy.context.active_object)
    turns = quat.from_matrix(bone_matrices(armature, np.arange(1, report.frames, 0.5))[..., :3, :3])
    turns = turns[: 2 * ((len(turns) - 1) // 2) + 1]
    between = quat.mix(turns[:-1:2], turns[2::2], np.array(0.5))
    off = quat.to_rotation_vector(quat.multiply(turns[1::2], quat.inverse(between)))
    assert np.degrees(quat.length(off)).max() < 10


def test_an_armatures_own_actions_become_the_same_clips(armature):
    original = storage.load_library(armature)
    before = heads(armature, [20])
    armature.data.property_unset("motion_graphs")
    # As FBX files have it: centimetres and Y up, stood upright by the object.
    armature.data.transform(Matrix.Rotation(-np.pi / 2, 4, "X"))
    armature.rotation_euler.x = np.pi / 2
    stranger = add_object("Lamp")
    stranger.keyframe_insert("location", frame=1)
    stranger.keyframe_insert("location", frame=9)

    ops.add_actions(pattern="walk")
    ops.add_actions()
    library = storage.load_library(armature)
    assert sorted(clip.name for clip in library.clips) == sorted(c.name for c in original.clips)
    order = [library.skeleton.names.index(name) for name in original.skeleton.names]
    got, wanted = (to_world(x.skeleton.parents, x.clips[0].poses) for x in (library, original))
    np.testing.assert_allclose(got.heads[:, order], wanted.heads, atol=0.002)
    assert np.abs(quat.dot(got.rotations[:, order], wanted.rotations)).min() > 0.9999
    assert (armature.animation_data.action.name, bpy.context.scene.frame_current) == ("walk", 20)
    np.testing.assert_allclose(heads(armature, [20])[:, order], before, atol=1e-4)

    ops.build_graph()
    assert api.reach_target(armature, add_object("Door", location=(0, -4, 0))).miss < 0.03


@pytest.mark.parametrize(("pattern", "cause"), [("run*", "No action"), ("*", "already")])
def test_adding_no_actions_says_why(armature, pattern, cause):
    before = state()
    with pytest.raises(RuntimeError, match=cause):
        ops.add_actions(pattern=pattern)
    assert state() == before


def test_a_changed_rig_is_reported(armature):
    edit_bones(armature, lambda bones: setattr(bones["head"], "head", (0, 0, 2)))
    armature.pose.bones["foot.L"].constraints.new("LIMIT_ROTATION")
    warnings = " ".join(api.random_walk(armature, seconds=1).warnings)
    assert "(head)" in warnings
    assert "Constraints on foot.L" in warnings

    armature.scale.x = 2
    with pytest.raises(api.RequestError, match="unevenly scaled"):
        api.random_walk(armature)
    edit_bones(armature, lambda bones: bones.remove(bones["shin.L"]))
    with pytest.raises(api.LibraryError, match=r"shin\.L"):
        api.random_walk(armature)
