"""A bake reads the scene as Blender evaluates it, and refuses a take whose set has gone."""

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.scene import scenes
from tests.blender.command_helpers import command
from tests.blender.helpers import add_curve, add_object, heads, hips_track, keys_of, ops, state


def collection_of(name, *objects):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for own in objects:
        for home in own.users_collection:
            home.objects.unlink(own)
        collection.objects.link(own)
    return collection


def disable(objects):
    for own in objects:
        own.hide_viewport = True


def disable_by_key(objects):
    disable(objects)
    for own in objects:
        own.keyframe_insert("hide_viewport", frame=1)


def exclude(objects):
    collection_of("Hidden", *objects)
    bpy.context.view_layer.layer_collection.children["Hidden"].exclude = True


def close_eye(objects):
    for own in objects:
        own.hide_set(True)


def disable_collection(objects):
    collection_of("Hidden", *objects).hide_viewport = True


@pytest.fixture(params=[disable, disable_by_key, exclude, close_eye, disable_collection])
def hide(request, tmp_path):
    """Hides the objects, saves and reopens the file, and gives the scene's objects."""

    def reopened(*objects):
        request.param(objects)
        path = str(tmp_path / "hidden.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
        return bpy.data.objects

    return reopened


def add_box(name, location, size):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    box = bpy.context.active_object
    box.name, box.scale = name, size
    return box


def visibility():
    return [(o.hide_viewport, o.visible_get(), o.users_collection) for o in bpy.data.objects]


def test_hidden_marks_are_where_their_parents_constraints_and_keys_put_them(armature, hide):
    parent, anchor = add_object("Parent", None, (0, -2, 0)), add_object("Anchor", None, (1, -6, 0))
    child, held = add_object("Child", None, (0, -1, 0)), add_object("Held")
    child.parent, held.constraints.new("COPY_LOCATION").target = parent, anchor
    anchor.keyframe_insert("location", frame=1)
    anchor.location = 9, 9, 0
    for mark in (child, held):
        api.add_waypoint(armature, mark)
    objects = hide(parent, anchor, child, held)
    before = visibility()
    report = api.follow_route(objects["Actor"])
    track = hips_track(objects["Actor"])[[arrival.take_frame for arrival in report.arrivals]]
    assert np.abs(track - [-3j, 1 - 6j]).max() < 0.1
    assert visibility() == before


def test_a_hidden_character_walks_from_its_own_place_to_a_hidden_target(armature, hide):
    armature.location = 3, 2, 0
    objects = hide(armature, add_object("Target", None, (3, -2, 0)))
    actor = objects["Actor"]
    assert api.reach_target(actor, objects["Target"]).met
    api.redo_range(actor, 20, 60)
    actor.hide_viewport = False
    collection_of("Shown", actor)
    assert np.abs(hips_track(actor)[[0, -1]] - [3 + 2j, 3 - 2j]).max() < 0.15


def test_a_hidden_curve_is_followed_over_hidden_ground_alone_or_in_a_crowd(armature, hide):
    curve, ground = add_curve([(0, 0), (0, -4)]), add_box("Ground", (5, 0, 0), (4, 1, 0.6))
    curve.location.x = 5
    ground.modifiers.new("Array", "ARRAY").relative_offset_displace = 0, -1, 0
    ground.modifiers["Array"].count, ground.location.y = 8, 1
    objects = hide(curve, ground)
    api.follow_path(objects["Actor"], objects["Path"], ground=objects["Ground"])
    curves = bpy.data.collections.new("Curves")
    curves.objects.link(objects["Path"])
    crowd = api.bake_crowd(objects["Actor"], curves, ground=objects["Ground"])
    for walker in (objects["Actor"], crowd.members[0].character):
        assert np.abs(hips_track(walker)[[0, -1]] - [5, 5 - 4j]).max() < 0.15
        assert 0.27 < heads(walker)[..., 2].min() < 0.4


def test_hidden_obstacles_and_areas_are_kept_to(armature, hide):
    armature.location.x = 10
    area = add_object("Area", None, (10, -3, 0))
    area.empty_display_size = 4.5
    add_object("Target", None, (10, -6, 0))
    objects = hide(add_box("Crate", (10, -3, 0.5), (1, 1, 1)), area)
    crates = bpy.data.collections.new("Crates")
    crates.objects.link(objects["Crate"])
    api.reach_target(objects["Actor"], objects["Target"], obstacles=crates, area=objects["Area"])
    track = hips_track(objects["Actor"])
    assert np.abs(track - (10 - 3j)).min() > 0.7 and abs(track[-1] - (10 - 6j)) < 0.15


def test_a_hidden_target_is_chased_as_it_moves(armature, hide):
    target = add_object("Target")
    for frame, y in (1, -2), (90, -6):
        target.location.y = y
        target.keyframe_insert("location", frame=frame)
    objects = hide(target)
    api.chase(objects["Actor"], objects["Target"], seconds=4)
    assert hips_track(objects["Actor"])[-1].imag < -3.5


def linked(option, armature):
    if option == "ground":
        return add_box("Gone", (0, 0, -0.5), (40, 40, 1))
    if option == "obstacles":
        return collection_of("Gone", add_box("Crate", (9, 9, 0.5), (1, 1, 1)))
    if option == "area":
        return add_box("Gone", (0, 0, 0), (40, 40, 1))
    action = armature.animation_data.action.copy()
    action.name = "Gone"
    return action


@pytest.mark.parametrize("option", ["ground", "obstacles", "area", "into_action"])
def test_a_take_is_not_baked_again_without_what_has_been_removed(armature, option):
    block = linked(option, armature)
    api.reach_target(armature, add_object("Target", None, (0, -5, 0)), **{option: block})
    bpy.data.batch_remove([block])
    take = armature.animation_data.action
    before = state(), keys_of(take)
    for again in (api.rebake, api.another_take, lambda own: api.redo_range(own, 20, 60)):
        with pytest.raises(api.RequestError, match=f'{option} "Gone", which has been deleted'):
            again(armature)
    assert (state(), keys_of(take)) == before
    ops.do_without(take=take.name, option=option)
    assert api.rebake(armature).met


def test_a_take_that_stored_no_names_is_refused_too_once_opened(armature, tmp_path):
    api.random_walk(armature, seconds=2, ground=linked("ground", armature))
    armature.animation_data.action.motion_graphs_shot.property_unset("ground_name")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "first.blend"))
    bpy.data.objects.remove(bpy.data.objects["Gone"])
    with pytest.raises(api.RequestError, match='ground "Gone"'):
        api.rebake(bpy.data.objects["Actor"])


def test_a_member_of_a_crowd_is_not_rebaked_without_its_ground(armature):
    ground, curves = linked("ground", armature), collection_of("C", add_curve([(0, 0), (0, -3)]))
    member = api.bake_crowd(armature, curves, ground=ground).members[0].character
    bpy.data.objects.remove(ground)
    with pytest.raises(api.RequestError, match='ground "Gone"'):
        api.rebake_member(member)


def test_a_chase_remembers_its_set_from_a_script_and_from_the_operator(armature):
    ground, crates = linked("ground", armature), linked("obstacles", armature)
    target = add_object("Target", None, (0, -3, 0))
    api.chase(armature, target, seconds=1, ground=ground, obstacles=crates, clearance=0.5)
    first = armature.animation_data.action
    ops.chase(target="Target", seconds=1, ground="Gone", obstacles="Gone", clearance=0.5)
    assert first != armature.animation_data.action
    for shot in (first.motion_graphs_shot, armature.animation_data.action.motion_graphs_shot):
        assert (shot.ground, shot.obstacles, shot.clearance) == (ground, crates, 0.5)


def test_a_hidden_object_is_evaluated_on_every_frame_that_is_set(armature, hide):
    mover = add_object("Mover")
    for frame in (1, 9):
        mover.location.x = frame
        mover.keyframe_insert("location", frame=frame)
    mover = hide(mover)["Mover"]
    with scenes.evaluated(mover):
        for frame in (9, 1, 9):
            bpy.context.scene.frame_set(frame)
            assert mover.matrix_world.translation.x == frame
    assert not mover.visible_get()


def test_the_command_line_walks_to_a_hidden_target(armature, hide, tmp_path):
    hide(add_object("Mark", None, (1, -3, 0)))
    result = command("bake", bpy.data.filepath, "--target", "Mark", "-o", tmp_path / "out.blend")
    assert result["status"] == 0
    assert abs(hips_track(bpy.data.objects["Actor"])[-1] - (1 - 3j)) < 0.15
