import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.scene import scenes
from tests.blender.character_helpers import add_character, add_rigify, matrices, points, slide
from tests.blender.helpers import add_curve, add_object, curves_of, ops, state

FEET = ("left_foot", "right_foot", "left_toe", "right_toe")
BODY = ("hips", "head", "left_hand", "right_forearm", "left_shin", *FEET)


def named(report, parts):
    return [report.bones[part] for part in parts]


@pytest.mark.parametrize(
    ("style", "y_up", "size"),
    [("mixamo", True, 1), ("unreal", False, 0.5), ("daz", False, 1), ("biped", True, 2)],
)
def test_a_character_walks_the_path_on_its_own_feet(armature, style, y_up, size):
    hero = add_character(style, y_up=y_up, droop=0.7)
    hero.scale *= size
    hero.location, hero.rotation_euler.z = (3, 1, 0.5), 1.0
    before = armature.animation_data.action
    report = api.set_character(armature, hero)
    assert api.follow_path(armature, add_curve([(0, 0), (4 * size, 0)])).warnings == ()
    hips, feet = points(hero, named(report, ["hips"]))[:, 0], points(hero, named(report, FEET))
    assert np.abs(hips[:, 1]).max() < 0.06 * size
    assert hips[-1, 0] == pytest.approx(4 * size, abs=0.03 * size)
    assert slide(feet) < 0.005 * size
    assert np.median(feet[..., 2].min(axis=1)) == pytest.approx(0.5 + 0.02 * size, abs=0.005 * size)
    assert (armature.animation_data.action, hero.location[:]) == (before, (3, 1, 0.5))


def test_the_operator_takes_a_skin_and_goes_back(armature):
    hero, skin = add_character(), add_object("Skin", bpy.data.meshes.new("Skin"))
    skin.modifiers.new("Armature", "ARMATURE").object = hero
    skin.data.vertices.add(1)
    skin.vertex_groups.new(name="root").add([0], 0.1, "REPLACE")
    ops.set_character(character="Skin")
    ops.random_walk(seconds=2)
    take = hero.animation_data.action
    assert np.ptp(points(hero, ["root"]), axis=0).max() > 1  # or that skin would trail behind
    ops.set_character()
    ops.random_walk(seconds=1)
    assert hero.animation_data.action == take != armature.animation_data.action


def test_a_rig_that_cannot_be_mapped_changes_nothing(armature):
    hero = add_character("vrm", without=("left_shin", "left_foot", "left_toe"))
    before = state()
    with pytest.raises(api.LibraryError, match=r"no bone for: .*left shin, left foot"):
        api.set_character(armature, hero)
    with pytest.raises(api.RequestError, match="not an armature"):
        api.set_character(armature, add_object("Lamp"))
    bpy.data.objects.remove(bpy.data.objects["Lamp"])
    assert state() == before
    api.random_walk(armature, seconds=1)
    assert hero.animation_data is None


def test_corrections_outlast_a_rename_and_a_save(armature, tmp_path):
    hero = add_character()
    api.set_character(armature, hero, bones={"head": "neck_01", "neck": ""})
    hero.data.bones["calf_l"].name = "Left Knee"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.random_walk(seconds=1)
    paths = {curve.data_path for curve in curves_of(bpy.data.objects["Hero"].animation_data.action)}
    assert 'pose.bones["Left Knee"].rotation_quaternion' in paths
    assert 'pose.bones["head"].rotation_quaternion' not in paths


def test_a_hand_off_meets_the_characters_own_pose(armature):
    hero = add_character()
    api.set_character(armature, hero)
    for name in "upperarm_l", "lowerarm_r", "spine_01", "calf_l", "lowerarm_twist_01_l":
        hero.pose.bones[name].rotation_quaternion = (0.98, 0.1, 0.12, -0.1)
        hero.pose.bones[name].keyframe_insert("rotation_quaternion", frame=1)
    names = [name for name in hero.pose.bones.keys() if not name.startswith("ik")]  # noqa: SIM118
    own = matrices(hero, names, [10])
    api.random_walk(armature, seconds=2, frame_start=10, from_animation=True)
    np.testing.assert_allclose(matrices(hero, names, [10]), own, atol=1e-4)
    assert np.abs(np.diff(points(hero, names, range(9, 30)), 2, axis=0)).max() < 0.04


def test_a_redone_range_and_a_loop_join_up(armature):
    report = api.set_character(armature, add_character("mixamo"))
    hero, names = report.character, named(report, BODY)
    api.random_walk(armature, seconds=7)
    before = points(hero, names)
    api.redo_range(armature, 60, 150)
    after = points(hero, names)
    np.testing.assert_allclose(after[:60], before[:60], atol=1e-4)
    np.testing.assert_allclose(after[149:], before[149:], atol=1e-4)
    assert slide(after[:, -4:]) < 0.01
    api.random_walk(armature, seconds=2, loop=True)
    lap = points(hero, names)
    np.testing.assert_allclose(lap[-1] - lap[-1, 0], lap[0] - lap[0, 0], atol=1e-3)


def test_a_linked_library_drives_an_overridden_character(armature, tmp_path):
    shelf = bpy.data.collections.new("Shelf")
    shelf.objects.link(add_character())
    bpy.context.scene.collection.children.link(shelf)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "assets.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "assets.blend"), link=True) as (_, wanted):
        wanted.objects = ["Actor", "Hero"]
    library, linked = wanted.objects
    for own in wanted.objects:
        bpy.context.scene.collection.objects.link(own)
    with pytest.raises(api.RequestError, match="override"):
        api.set_character(library, linked)
    hero = linked.override_create(remap_local_usages=True)
    api.set_character(library, hero, bones={"neck": ""})
    api.set_output(library, travel="ROOT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.random_walk(seconds=2)
    hero = bpy.data.objects["Hero", None]
    assert hero.motion_graphs_character.neck == ""
    assert np.ptp(points(hero, ["root"]), axis=0).max() > 1


def test_an_appended_library_bakes_the_same_take(armature, built_file):
    expected = api.random_walk(armature, seconds=2).pieces
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    bpy.ops.wm.append(directory=f"{built_file}/Object", filename="Actor")
    assert api.random_walk(bpy.data.objects["Actor"], seconds=2).pieces == expected


def test_rigify_shows_one_motion_in_ik_and_fk_and_its_takes_become_clips(armature):
    rig = add_rigify()
    report = api.set_character(armature, rig)
    assert (report.bones["head"], report.bones["chest"]) == ("ORG-spine.006", "ORG-spine.003")
    assert api.follow_path(armature, add_curve([(0, 0), (3, 0), (6, 1)], "BEZIER")).warnings == ()
    take, names = rig.animation_data.action, named(report, BODY)
    assert not any(kind in c.data_path for c in curves_of(take) for kind in ("ORG", "MCH", "DEF"))
    shown = {}
    for mode, fk, pole in ("pole", 0.0, True), ("fk", 1.0, False), ("ik", 0.0, False):
        for bone in (bone for bone in rig.pose.bones if "IK_FK" in bone):
            bone["IK_FK"], bone["pole_vector"] = fk, pole
        rig.update_tag()
        shown[mode] = points(rig, names)
        assert slide(shown[mode][:, -4:]) < 0.005
    gaps = np.max([np.abs(shown[mode] - shown["fk"]).max(axis=(0, 2)) for mode in shown], axis=0)
    # Rigify's IK squashes a bent limb a little, which moves only its middle.
    assert all(gaps < [0.03 if part.endswith(("shin", "forearm")) else 0.001 for part in BODY])

    api.set_output(armature, travel="ROOT", thin=0.005)
    api.follow_path(armature, bpy.data.objects["Path"])
    assert np.abs(points(rig, names) - shown["ik"]).max() < 0.01

    api.set_character(armature, None)
    scenes.activate(rig)
    api.add_actions(rig, take.name)
    api.build_graph(rig)
    api.set_output(rig, travel="HIPS", thin=0)
    api.follow_path(rig, add_curve([(0, 0), (0, -4)]))
    walked = points(rig, names)
    assert walked[-1, 0, 1] == pytest.approx(-4, abs=0.03)
    assert slide(walked[:, -4:]) < 0.015
