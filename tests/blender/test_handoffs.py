import bpy
import numpy as np
import pytest
from mathutils import Vector

from motion_graphs import api
from tests.blender.helpers import add_object, heads, keys_of, ops, state

EARLIER = range(1000, 1041, 4)


def keyed_action(actor, name, frames):
    """The animator's own: from each frame, the hips' drop, the head's nod, and a step ahead."""
    actor.animation_data.action = None
    for bone in actor.pose.bones:
        bone.matrix_basis.identity()
    hips, head = actor.pose.bones["hips"], actor.pose.bones["head"]
    for frame, (drop, nod, ahead) in frames.items():
        hips.location = hips.bone.matrix_local.to_3x3().inverted() @ Vector((0, -ahead, -drop))
        head.rotation_quaternion = (1, nod, 0, 0)
        hips.keyframe_insert("location", frame=frame)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    action = actor.animation_data.action
    action.name = name
    return action


@pytest.fixture
def acted(actor):
    action = keyed_action(actor, "Acting", {1000: (0.1, 0.3, 0), 1040: (0.02, -0.2, 0.5)})
    add_object("Chair", location=(1, -4, 0))
    return action


def place(actor, frame):
    return complex(*heads(actor, [frame])[0, 0, :2])


@pytest.mark.parametrize("held_in", ["action", "nla", "object keys", "unkeyed pose"])
def test_earlier_animation_plays_as_it_did(actor, acted, held_in, tmp_path):
    if held_in == "nla":
        actor.animation_data.nla_tracks.new().strips.new("Acting", 1000, acted)
        actor.animation_data.action = None
    elif held_in == "object keys":
        for frame, x in ((1000, -1), (1200, 3)):
            actor.location.x = x
            actor.keyframe_insert("location", frame=frame)
    elif held_in == "unkeyed pose":
        actor.pose.bones["thigh.L"].rotation_quaternion = (1, 0.1, 0, 0)
    shown, keys = heads(actor, EARLIER), keys_of(acted)
    bpy.context.scene.frame_set(1)
    ops.reach_target(target="Chair", frame_start=1040, from_animation=True)
    assert bpy.context.scene.frame_current == 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    actor = bpy.context.active_object
    np.testing.assert_allclose(heads(actor, EARLIER), shown, atol=1e-3)
    assert keys_of(bpy.data.actions["Acting"]) == keys
    assert np.abs(np.diff(heads(actor, range(1038, 1046)), 2, axis=0)).max() < 0.02
    assert abs(place(actor, actor.animation_data.action.frame_range[1]) - (1 - 4j)) < 0.03


def test_a_cycle_hands_over_its_velocity_long_after_its_keys(armature):
    api.random_walk(armature, seconds=3, loop=True)
    shown = heads(armature, range(200, 216))
    api.random_walk(armature, seconds=2, frame_start=215, from_animation=True)
    np.testing.assert_allclose(heads(armature, range(200, 216)), shown, atol=1e-3)


def test_a_walk_is_taken_over_in_stride(armature):
    api.reach_target(armature, add_object("Far", location=(0, -9, 0)))
    smooth = np.abs(np.diff(heads(armature), 2, axis=0)).max()
    door = add_object("Door", location=(3, -6, 0))
    api.reach_target(armature, door, frame_start=60, from_animation=True)
    assert np.abs(np.diff(heads(armature, range(55, 80)), 2, axis=0)).max() < 1.5 * smooth


@pytest.mark.parametrize("output", [{"travel": "OBJECT"}, {"thin": 0.003}])
def test_rework_holds_however_the_take_is_keyed(armature, output):
    api.set_output(armature, **output)
    api.reach_target(armature, add_object("Far", location=(2, -9, 0)))
    shown = heads(armature, range(1, 61))
    door = add_object("Door", location=(3, -6, 0))
    api.reach_target(armature, door, frame_start=60, from_animation=True)
    door.location.x = -2
    bpy.context.scene.frame_set(100)
    api.rebake(armature)
    api.redo_range(armature, 80, 140)
    arrival = armature.animation_data.action.frame_range[1]
    api.reach_target(armature, add_object("Gate", location=(-3, -10, 0)), extend=True)
    np.testing.assert_allclose(heads(armature, range(1, 61)), shown, atol=5e-3)
    assert abs(place(armature, arrival) - (-2 - 6j)) < 0.03
    assert abs(place(armature, armature.animation_data.action.frame_range[1]) - (-3 - 10j)) < 0.03
    assert np.abs(np.diff(heads(armature), 2, axis=0)).max() < 0.12


def test_trying_again_starts_from_the_same_animation(actor, acted):
    shown = heads(actor, EARLIER)
    ops.reach_target(target="Chair", frame_start=1040, from_animation=True)
    first = heads(actor)
    ops.rebake()
    np.testing.assert_allclose(heads(actor), first, atol=1e-4)
    ops.redo_range(first=1040, last=1100)
    np.testing.assert_allclose(heads(actor, EARLIER), shown, atol=1e-3)
    ops.another_take()
    ops.reach_target(target="Chair", frame_start=1040, from_animation=True, seed=7)
    assert [track.name for track in actor.animation_data.nla_tracks] == ["Acting"]
    np.testing.assert_allclose(heads(actor, EARLIER), shown, atol=1e-3)


@pytest.mark.parametrize("keyed_at", [4.3, 0])
def test_a_take_ends_in_the_animators_sit(actor, keyed_at):
    sit = keyed_action(actor, "Sit", {1: (0.02, 0, keyed_at), 31: (0.4, 0.2, keyed_at - 0.2)})
    own, keys = heads(actor), keys_of(sit)
    add_object("Chair", location=(0, -4, 0))
    ops.reach_target(target="Chair", into_action="Sit")
    shown = heads(actor)
    np.testing.assert_allclose(shown[-31:, :, 2], own[..., 2], atol=1e-3)
    assert shown[-31, 0, 1] == pytest.approx(own[0, 0, 1] if keyed_at else -4, abs=0.03)
    assert np.abs(np.diff(shown[-35:-27], 2, axis=0)).max() < 0.02
    assert keys_of(sit) == keys


def test_a_hand_off_that_cannot_work_is_refused(actor, acted):
    bpy.data.objects["Chair"].keyframe_insert("location")
    before = state()
    for name, cause in (("Nothing", "never existed"), ("ChairAction", "does not move the bones")):
        with pytest.raises(RuntimeError, match=cause):
            ops.reach_target(target="Chair", into_action=name)
    with pytest.raises(api.RequestError, match="Action, not str"):
        api.random_walk(actor, into_action="Acting")
    actor.animation_data.nla_tracks.new().is_solo = True
    with pytest.raises(api.RequestError, match="solo"):
        api.random_walk(actor, from_animation=True)
    assert state() == before
