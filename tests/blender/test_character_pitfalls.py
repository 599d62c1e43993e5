"""Rigs and scenes as they really come: the take is right, or the report says why it is not."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from motion_graphs import api
from tests.blender.character_helpers import add_character, points, slide
from tests.blender.helpers import add_object

FEET = ["foot_l", "foot_r", "ball_l", "ball_r"]


@pytest.fixture
def hero(armature):
    return api.set_character(armature, add_character()).character


def warnings(armature):
    return " ".join(api.random_walk(armature, seconds=1).warnings)


def test_a_solo_track_that_hides_the_take_is_named(armature, hero):
    assert not warnings(armature)
    api.push_to_nla(armature)
    first = hero.animation_data.nla_tracks[0]
    first.is_solo = True
    assert f'"{first.name}" of "Hero" is solo' in warnings(armature)
    api.push_to_nla(armature)
    assert [track.is_solo for track in hero.animation_data.nla_tracks] == [False, True]


@pytest.mark.parametrize("prop", ["location", "rotation_euler"])
def test_a_strip_that_moves_the_object_does_not_drag_the_take(armature, hero, prop):
    for frame, value in (40, 3), (1, 0):
        getattr(hero, prop).z = getattr(hero, prop).x = value
        hero.keyframe_insert(prop, frame=frame)
    animation = hero.animation_data
    animation.nla_tracks.new().strips.new("Own", 1, animation.action)
    animation.action = None
    bpy.context.scene.frame_set(1)
    for _ in range(2):
        api.random_walk(armature, seconds=1)
        assert slide(points(hero, FEET)) < 0.005


def test_a_constraint_on_the_object_is_named(armature, hero):
    constraint = hero.constraints.new("COPY_LOCATION")
    constraint.target = add_object("Cart")
    assert "constraint (Copy Location)" in warnings(armature)
    constraint.enabled = False
    assert not warnings(armature)


def test_a_rig_in_the_wrong_unit_is_told_its_scale(armature, hero):
    size = api.set_character(armature, hero).size
    hero.scale *= 100 / size
    assert "scale its object by 0.01," in api.set_character(armature, hero).warnings[0]
    bpy.context.scene.unit_settings.scale_length = 0.01
    assert not warnings(armature)
    api.set_character(armature, None)
    assert "Unit Scale" in warnings(armature)


def test_an_origin_at_the_hips_is_reported_unless_it_is_on_the_floor(armature, hero):
    hero.data.transform(Matrix.Translation((0, 0, -1)))
    assert not warnings(armature)
    hero.location.z = 1
    assert "m above its feet" in warnings(armature)


@pytest.mark.parametrize(("limbs", "parts"), [
    ("legs", ("thigh", "shin", "foot", "toe")),
    ("arms", ("shoulder", "upper_arm", "forearm", "hand")),
])  # fmt: skip
def test_sides_swapped_in_the_bone_map_are_reported(armature, hero, limbs, parts):
    bones = api.set_character(armature, hero).bones
    sides = ("left", "right"), ("right", "left")
    swapped = {f"{a}_{part}": bones[f"{b}_{part}"] for a, b in sides for part in parts}
    (warning,) = api.set_character(armature, hero, bones=swapped).warnings
    assert warning.startswith(f'The {limbs} of "Hero" have left and right swapped')


def test_a_rig_named_as_its_viewer_sees_it_walks_the_same(armature, hero):
    api.random_walk(armature, seconds=1)
    truth = points(hero, ["hand_l", "ball_l"])
    twin = add_character(name="Twin")
    twin.data.transform(Matrix.Scale(-1, 4, (1, 0, 0)))
    assert api.set_character(armature, twin).bones["left_hand"] == "hand_r"
    assert not warnings(armature)
    np.testing.assert_allclose(points(twin, ["hand_r", "ball_r"]), truth, atol=1e-3)


def test_a_file_that_is_retargeted_twice_is_added_once(empty, shared):
    library = api.import_clips(shared / "mocap/cmu16/16_15.amc").armature
    other = shared / "mocap/accad/Male1_B3_Walk.bvh"
    added = [api.import_clips(other, armature=library, retarget=True).clips for _ in range(2)]
    assert added == [("Male1_B3_Walk",), ()]
