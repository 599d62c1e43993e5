"""Takes among obstacles and within an area, and the plan that is made of a set."""

import bpy
import numpy as np
import pytest

from benchmarks import set_pieces as pieces
from motion_graphs import api
from motion_graphs.blender.bake.read_environment import ShotSet
from motion_graphs.blender.data.shot_options import WANDER, Options, Shot
from motion_graphs.blender.scene.performer import performer_of
from motion_graphs.core.environment.floor_plan import floor_plan
from motion_graphs.core.request import Request
from tests.blender.helpers import add_curve, add_object, hips_track, ops, state


def mark(place):
    return add_object("Mark", location=(place.real, place.imag, 0))


def blocked(armature, places, **options):
    shot_set = ShotSet(performer_of(armature), Shot(WANDER, Options(**options)))
    plan = floor_plan(shot_set.environment(), Request(30), whole=True, edges=False)
    at = np.rint((np.array(places) - plan.origin) / plan.cell)
    return plan.blocked[at.real.astype(int), at.imag.astype(int)].tolist()


@pytest.mark.parametrize(("boxes", "goal"), [pieces.DOORWAY, pieces.TRAP, pieces.PILLARS])
def test_a_target_is_reached_round_obstacles(actor, boxes, goal):
    ops.reach_target(target=mark(goal).name, obstacles=pieces.add_obstacles(boxes).name)
    hips = hips_track(actor)
    assert pieces.distance_to(boxes, hips).min() > 0.3
    assert abs(hips[-1] - goal) < 0.03
    assert np.abs(np.diff(hips)).sum() < 1.35 * pieces.shortest_way(boxes, goal, 0.3)


def test_only_what_is_between_ankle_and_head_blocks_and_solids_are_filled(armature):
    things = pieces.add_obstacles([(1 + 1j, 3 + 3j)])
    for box, low, high in (
        ((-9 - 9j, 9 + 9j), -0.2, 0),  # floor
        ((-9 - 9j, 9 + 9j), 2.4, 2.6),  # ceiling
        ((-3 + 1j, -1 + 3j), 0, 0.03),  # rug
        ((-3 - 3j, -1 - 1j), 0.72, 0.74),  # table top
        ((1 - 3j, 3 - 1j), 2, 2.4),  # lintel
    ):
        pieces.add_box(box, low, high, things)
    corners = [(4, -1, 0), (4, 1, 0), (4, 1, 3), (4, -1, 3)]
    pieces.add_mesh("Flat", corners, [(0, 1, 2, 3)], things)
    assert blocked(armature, [2 + 2j, -2 - 2j, 4], obstacles=things) == [True] * 3
    assert blocked(armature, [0, -2 + 2j, 2 - 2j, 3.8, 4.2], obstacles=things) == [False] * 5


def test_a_cube_round_the_character_is_a_room(armature):
    things = pieces.add_obstacles([(-4 - 4j, 4 + 4j), (1 + 1j, 3 + 3j)])
    assert blocked(armature, [0, -3, 4, 2 + 2j], obstacles=things) == [False, False, True, True]


@pytest.mark.parametrize("hiding", ["none", "eye", "disabled", "excluded"])
def test_modifiers_instances_and_curves_count_even_if_hidden(actor, hiding):
    things = pieces.add_obstacles([(1 + 1j, 2 + 2j)])
    things.objects[0].modifiers.new("Row", "ARRAY").relative_offset_displace.x = 2
    asset, inner = bpy.data.collections.new("Asset"), bpy.data.collections.new("Inner")
    pieces.add_box((-0.5 - 0.5j, 0.5 + 0.5j), collection=asset)
    things.children.link(inner)
    instance = bpy.data.objects.new("Instance", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", asset
    instance.location.x = -3
    rail = add_curve([(-1, -3), (1, -3)])
    rail.data.bevel_depth, rail.location.z = 0.05, 1
    bpy.context.scene.collection.objects.unlink(rail)
    for own in (instance, rail):
        inner.objects.link(own)
    layer = bpy.context.view_layer.layer_collection.children["Set"]
    layer.hide_viewport, layer.exclude = hiding == "eye", hiding == "excluded"
    things.hide_viewport = hiding == "disabled"
    for own in (actor, *actor.children):
        things.objects.link(own)
    before = state()
    assert blocked(actor, [1.5 + 1.5j, 3.5 + 1.5j, -3, -3j], obstacles=things) == [True] * 4
    assert blocked(actor, [2.5 + 1.5j, 0, 0.1], obstacles=things) == [False] * 3
    assert state() == before


def test_on_ground_heights_count_from_the_ground(actor):
    ground, things = pieces.add_ground(pieces.ramp), pieces.add_obstacles([])
    crate = (6.5 - 0.5j, 7.5 + 0.5j)
    pieces.add_box(crate, 1.07, 1.6, things)
    pieces.add_box((6.5 + 1j, 7.5 + 2j), 0, 0.9, things)  # buried
    things.objects.link(ground)
    on_set = {"obstacles": things, "ground": ground}
    assert blocked(actor, [7, 7 + 1.5j, 4], **on_set) == [True, False, False]
    api.reach_target(actor, mark(10 + 0j), **on_set)
    assert pieces.distance_to([crate], hips_track(actor)).min() > 0.3


def test_the_way_round_a_long_wall_is_found_far_from_the_marks(actor):
    wall = [(-16 - 2.2j, 16 - 2j)]
    report = api.reach_target(actor, mark(-4j), obstacles=pieces.add_obstacles(wall), tags="jog")
    assert report.miss < 0.03
    assert pieces.distance_to(wall, hips_track(actor)).min() > 0.25


def test_clearance_is_kept_and_a_rebake_sees_a_moved_obstacle(actor):
    things = pieces.add_obstacles([(-0.3 - 4.3j, 0.3 - 3.7j)])
    api.reach_target(actor, mark(-8j), obstacles=things, clearance=1)
    assert pieces.distance_to([(-0.3 - 4.3j, 0.3 - 3.7j)], hips_track(actor)).min() > 0.95
    things.objects[0].location.x = 4
    api.rebake(actor)
    assert np.abs(hips_track(actor).real).max() < 0.4


@pytest.mark.parametrize("kind", ["mesh", "curve", "empty"])
def test_a_wander_keeps_within_an_area(actor, kind):
    if kind == "mesh":
        area = pieces.add_box((-2.5 - 2.5j, 2.5 + 2.5j), 5, 6)
    elif kind == "curve":
        area = add_curve([(-2.5, -2.5), (-2.5, 2.5), (2.5, 2.5), (2.5, -2.5)], closed=True)
    else:
        area = add_object("Area")
        area.empty_display_type, area.scale = "CUBE", (2.5, 2.5, 1)
    ops.random_walk(seconds=12, area=area.name)
    hips = hips_track(actor)
    assert np.abs([hips.real, hips.imag]).max() < 2.5
    assert np.abs(np.diff(hips)).sum() > 6


def test_a_path_through_an_obstacle_is_baked_with_a_warning(armature):
    things = pieces.add_obstacles([(3 - 1j, 4 + 1j)])
    report = api.follow_path(armature, add_curve([(0, 0), (6, 0)]), obstacles=things)
    assert [text[:38] for text in report.warnings] == ["The path runs into an obstacle at (2.8"]
    assert not api.follow_path(armature, add_curve([(0, 1.5), (6, 1.5)]), obstacles=things).warnings
    empty = pieces.add_obstacles([], "Nothing")
    assert "hold no mesh" in api.random_walk(armature, seconds=2, obstacles=empty).warnings[0]


def test_what_only_cuts_a_door_or_draws_a_bone_is_no_obstacle(armature):
    things = pieces.add_obstacles([(-4 - 3j, 4 - 2j), (-0.6 - 4j, 0.6 - 1j), (-1 - 1j, 1 + 1j)])
    wall, cutter, widget = things.objects
    cutter.scale.z, cutter.location.z = 2, -1
    wall.modifiers.new("Door", "BOOLEAN").object = cutter
    armature.pose.bones[0].custom_shape = widget
    assert blocked(armature, [0, -2.5j, 2 - 2.5j], obstacles=things) == [False, False, True]


def test_refusals_say_which_and_where_and_change_nothing(armature):
    pen = [(-2 - 7j, 2 - 6.8j), (-2 - 3.2j, 2 - 3j), (-2 - 7j, -1.8 - 3j), (1.8 - 7j, 2 - 3j)]
    things = pieces.add_obstacles([*pen, (4 - 1j, 6 + 1j)])
    penned, buried, area = mark(-5j), mark(5 + 0j), pieces.add_box((8 + 8j, 12 + 12j))
    line, before = add_curve([(0, 0), (6, 0)]), state()
    for target, options, message in (
        (penned, {"obstacles": things}, r'"Mark", at \(0.0, -5.0\), is walled off'),
        (
            buried,
            {"obstacles": things},
            r'"Mark.001" is inside the obstacle "Box.004", at \(5.0, 0.0\)',
        ),
        (penned, {"area": area}, r"The character, at \(0.0, 0.0\), is outside the area"),
        (penned, {"area": line}, "covers no floor"),
        (penned, {"obstacles": area}, "obstacles must be of type Collection"),
        (penned, {"obstacles": bpy.context.scene.collection}, "the scene's own collection"),
        (penned, {"obstacles": things, "clearance": -1}, "clearance is -1"),
    ):
        with pytest.raises(api.RequestError, match=message):
            api.reach_target(armature, target, **options)
    with pytest.raises(RuntimeError, match='"Gone" has been deleted, or never existed'):
        ops.random_walk(obstacles="Gone")
    assert state() == before
