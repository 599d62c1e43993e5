"""Rigs as asset packs and animators make them: loose feet, big feet, and limbs under IK."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from motion_graphs import api
from motion_graphs.blender.data.character_properties import settings
from motion_graphs.blender.scene import scenes
from motion_graphs.blender.scene.gltf_import import import_gltf
from tests.blender.character_helpers import add_character, lowest_skin, matrices, points
from tests.blender.helpers import add_object, edit_bones

LIMBS = [f"{name}_{side}" for side in "lr" for name in ("calf", "foot", "ball", "lowerarm", "hand")]
FRAMES = range(1, 60, 7)


def walk(armature, hero, **options):
    api.set_character(armature, hero, **options)
    return api.random_walk(armature, seconds=2)


def edited(hero, change):
    scenes.activate(hero)
    edit_bones(hero, change)


def add_bone(bones, name, head, parent="root", like=None):
    bone = bones.new(name)
    bone.head, bone.tail, bone.parent = head, np.add(head, (0, 0.1, 0)), bones.get(parent)
    if like:
        bone.tail, bone.roll = like.tail, like.roll
    return bone


def constrain(hero, bone, kind, target, **settings):
    constraint = hero.pose.bones[bone].constraints.new(kind)
    constraint.target, constraint.subtarget = hero, target
    for name, value in settings.items():
        setattr(constraint, name, value)


@pytest.fixture
def hero(armature):
    """With each limb's bones end to end, as IK needs them."""
    hero = add_character()

    def join(bones):
        for side in "lr":
            for limb in ("thigh", "calf", "foot", "ball"), ("upperarm", "lowerarm", "hand"):
                for upper, lower in pairwise(limb):
                    bones[f"{upper}_{side}"].tail = bones[f"{lower}_{side}"].head
            bones.remove(bones[f"ik_foot_{side}"])

    edited(hero, join)
    return hero


def loose_ends(hero, parent="root"):
    def change(bones):
        for name in "foot_l", "foot_r", "hand_l", "hand_r":
            bones[name].parent = bones.get(parent)

    edited(hero, change)


def parentless_ends(hero):
    loose_ends(hero, "")


def feet_as_targets(hero):
    loose_ends(hero)
    for side in "lr":
        constrain(hero, f"calf_{side}", "IK", f"foot_{side}", chain_count=2)


def targets_and_poles(hero, parent="root"):
    ends = ("calf", "foot"), ("lowerarm", "hand")
    limbs = [(f"{middle}_{side}", f"{end}_{side}") for side in "lr" for middle, end in ends]

    def change(bones):
        for middle, end in limbs:
            add_bone(bones, f"ik_{end}", bones[end].head, parent, like=bones[end])
            add_bone(bones, f"pole_{end}", np.add(bones[middle].head, (0, -0.5, 0)), parent)

    edited(hero, change)
    for number, (middle, end) in enumerate(limbs):
        pole = {"pole_target": hero, "pole_subtarget": f"pole_{end}", "pole_angle": number - 1.5}
        constrain(hero, middle, "IK", f"ik_{end}", chain_count=2, **pole)
        constrain(hero, end, "COPY_ROTATION", f"ik_{end}")


def parentless_targets(hero):
    targets_and_poles(hero, "")


def feet_under_their_targets(hero):
    def change(bones):
        for side in "lr":
            foot = bones[f"foot_{side}"]
            foot.parent = add_bone(bones, f"ik_foot_{side}", foot.head)

    edited(hero, change)
    for side in "lr":
        constrain(hero, f"calf_{side}", "IK", f"ik_foot_{side}", chain_count=2)
        constrain(hero, f"foot_{side}", "COPY_LOCATION", f"calf_{side}", head_tail=1)


def as_in_mmd(hero):
    """No poles, and a second IK for the toes. The target is connected to a handle on the floor."""

    def change(bones):
        for side in "lr":
            ankle = bones[f"foot_{side}"].head
            add_bone(bones, f"handle_{side}", (*ankle[:2], 0)).tail = ankle
            add_bone(bones, f"leg_ik_{side}", ankle, f"handle_{side}").use_connect = True
            add_bone(bones, f"toe_ik_{side}", bones[f"ball_{side}"].head, f"leg_ik_{side}")

    edited(hero, change)
    for side in "lr":
        constrain(hero, f"calf_{side}", "IK", f"leg_ik_{side}", chain_count=2)
        constrain(hero, f"foot_{side}", "IK", f"toe_ik_{side}", chain_count=1)


def copying_an_ik_chain(hero):
    def change(bones):
        for side in "lr":
            above = "pelvis"
            for name in f"thigh_{side}", f"calf_{side}", f"foot_{side}":
                above = add_bone(bones, f"{name}_mch", bones[name].head, above, bones[name]).name
            add_bone(bones, f"goal_{side}", bones[name].head, like=bones[name])

    edited(hero, change)
    for side in "lr":
        for name in f"thigh_{side}", f"calf_{side}", f"foot_{side}":
            constrain(hero, name, "COPY_TRANSFORMS", f"{name}_mch")
        constrain(hero, f"calf_{side}_mch", "IK", f"goal_{side}", chain_count=2)
        constrain(hero, f"foot_{side}_mch", "COPY_ROTATION", f"goal_{side}")


@pytest.mark.parametrize(
    ("change", "travel"),
    [
        (loose_ends, "HIPS"),
        (parentless_ends, "ROOT"),
        (feet_as_targets, "HIPS"),
        (targets_and_poles, "HIPS"),
        (parentless_targets, "ROOT"),
        (feet_under_their_targets, "OBJECT"),
        (as_in_mmd, "HIPS"),
        (copying_an_ik_chain, "ROOT"),
    ],
)
def test_it_walks_as_the_plain_rig_does(armature, hero, change, travel):
    walk(armature, hero)
    plain = matrices(hero, LIMBS, FRAMES)
    hero.animation_data_clear()
    settings(hero).version = 0  # so that its bones are found anew
    change(hero)
    api.set_character(armature, hero)
    api.set_output(armature, travel=travel)
    report = walk(armature, hero)
    assert (report.met, report.warnings) == (True, ())
    np.testing.assert_allclose(matrices(hero, LIMBS, FRAMES), plain, atol=0.003)


def test_loose_feet_are_found_with_no_names_to_go_by(armature):
    hero = add_character("unnamed")
    edited(hero, lambda bones: [setattr(bones[f"n7{s}"], "parent", bones["b1"]) for s in "01"])
    bones = api.set_character(armature, hero).bones
    assert [bones[f"left_{part}"] for part in ("shin", "foot", "toe")] == ["n60", "n70", "n80"]


def test_a_library_whose_targets_were_added_later_keys_them(armature):
    def change(bones):
        for side in "LR":
            add_bone(bones, f"ik.{side}", bones[f"foot.{side}"].head)

    edit_bones(armature, change)
    for side in "LR":
        constrain(armature, f"shin.{side}", "IK", f"ik.{side}", chain_count=2)
    report = api.random_walk(armature, seconds=2)
    assert (report.met, report.warnings) == (True, ())
    feet = points(armature, ["foot.L", "ik.L"], [1, 60])
    assert np.linalg.norm(feet[1, 0] - feet[0, 0]) > 1
    np.testing.assert_allclose(feet[:, 0], feet[:, 1], atol=1e-3)


def test_only_the_constraint_that_no_key_satisfies_is_named(armature, hero):
    targets_and_poles(hero)
    limit = hero.pose.bones["ik_foot_r"].constraints.new("LIMIT_DISTANCE")
    limit.target, limit.distance = add_object("Post"), 0.3
    report = walk(armature, hero)
    assert not report.met
    assert report.warnings[0].endswith('mute the constraints "Limit Distance" on "ik_foot_r"')


def test_arms_mapped_as_legs_are_not_met(armature):
    hero = add_character(droop=1.3)
    bones = dict.fromkeys(api.set_character(armature, hero).bones, "")
    for side in "left", "right":
        for part, bone in ("thigh", "upperarm"), ("shin", "lowerarm"), ("foot", "hand"):
            bones[f"{side}_{part}"] = f"{bone}_{side[0]}"
    told = api.set_character(armature, hero, bones=bones | {"hips": "spine_05"}).warnings
    assert "not its lowest part" in told[0]
    assert not api.random_walk(armature, seconds=1).met


def test_a_body_that_is_not_upright_is_reported(armature, hero):
    def bow(bones):
        about = Matrix.Translation(bones["spine_01"].head)
        for bone in bones["spine_01"].children_recursive:
            bone.transform(about @ Matrix.Rotation(1.6, 4, "X") @ about.inverted())

    edited(hero, bow)
    assert "body is not upright" in walk(armature, hero).warnings[0]


@pytest.mark.parametrize("toes", [True, False])
def test_big_shoes_stay_on_top_of_the_floor(armature, toes):
    hero = add_character(without=() if toes else ("toe",))
    # Half a pair, as it is modelled, with its sole below the origin.
    shoe = [(x, y, z) for x in (0.04, 0.2) for y in (0.2, -0.11, -0.4) for z in (-0.05, 0.06)]
    mesh = add_object("Shoes", bpy.data.meshes.new("Shoes"))
    mesh.data.from_pydata(shoe, [], [])
    groups = {name: mesh.vertex_groups.new(name=name) for name in LIMBS}
    for index, (_, y, _) in enumerate(shoe):
        groups["ball_l" if toes and y < -0.2 else "foot_l"].add([index], 1, "REPLACE")
    mesh.modifiers.new("Mirror", "MIRROR")
    mesh.modifiers.new("Armature", "ARMATURE").object = hero
    assert walk(armature, hero).met
    lowest = lowest_skin(range(1, 60))
    assert -0.01 < lowest.min() <= lowest.max() < 0.03


@pytest.mark.parametrize(("name", "foot"), [("Knight", "foot.l"), ("RobotExpressive", "Foot.L")])
def test_real_rigs_walk_on_their_soles(armature, shared, name, foot):
    import_gltf(shared / f"rigs/{name}.glb")
    (hero,) = (o for o in bpy.data.objects if o.type == "ARMATURE" and o != armature)
    hero.animation_data_clear()
    bpy.data.batch_remove([o for o in hero.children if o.parent_bone.startswith("handslot")])
    assert api.set_character(armature, hero).bones["left_foot"] == foot
    report = walk(armature, hero)
    assert (report.met, report.warnings) == (True, ())
    lowest = lowest_skin(range(1, 60, 2))
    assert -0.02 < lowest.min() <= np.median(lowest) < 0.01
