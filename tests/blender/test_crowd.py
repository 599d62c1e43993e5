"""A crowd, as Blender plays it."""

import itertools

import bpy
import numpy as np
import pytest

from benchmarks import set_pieces as pieces
from motion_graphs import api
from motion_graphs.blender.bake import crowd_request, crowds
from motion_graphs.blender.data.shot_options import PATH, Shot
from motion_graphs.core.base.packing import unpack
from motion_graphs.core.crowd.placing import Crowd
from motion_graphs.core.jobs.worker import Worker
from tests.blender.character_helpers import add_character
from tests.blender.helpers import add_curve, add_object, keys_of, ops, state

HEAD_ON = [(-4, 0), (4, 0)], [(4, 0), (-4, 0)]
CROSSING = (*HEAD_ON, [(0, -4), (0, 4)])


def paths(*lines, name="Paths"):
    collection = bpy.data.collections.new(name)
    for line in lines:
        collection.objects.link(add_curve(line))
    return collection


def rigs_of(crowd):
    return [member.character for member in crowd.members]


def takes_of(rigs):
    return [rig.animation_data.action for rig in rigs]


def hips_of(rigs, bone="hips"):
    """(rigs, frames, 3)"""
    places = []
    for frame in range(1, 1 + round(max(take.frame_range[1] for take in takes_of(rigs)))):
        bpy.context.scene.frame_set(frame)
        places.append([rig.matrix_world @ rig.pose.bones[bone].head for rig in rigs])
    return np.array(places).swapaxes(0, 1)


def closest(rigs):
    tracks = hips_of(rigs) @ [1, 1j, 0]
    return min(np.abs(a - b).min() for a, b in itertools.combinations(tracks, 2))


def slab(name, xs, ys, height=lambda x: 0):
    mesh = bpy.data.meshes.new(name)
    corners = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
    mesh.from_pydata([(x, y, height(x)) for x, y in corners], [], [(0, 1, 2, 3)])
    return add_object(name, mesh)


def abreast(count):
    return paths(*([(1.2 * n, 0), (1.2 * n, -8)] for n in range(count)))


def doorway(count):
    """Curves both ways through a gap of 1.2 m, and the walls."""
    walls = bpy.data.collections.new("Walls")
    for xs in (-9, -0.6), (0.6, 9):
        walls.objects.link(slab("Wall", xs, (-0.1, 0.1), lambda x: 1))
    ways = ((2 * (n // 2 - 1), (-1) ** n) for n in range(count))
    return paths(*([(x, 5 * y), (0, y), (0, -y), (-x, -5 * y)] for x, y in ways)), walls


def poses_of(rigs):
    """(rigs, frames, bones, 3), each from where its hips are over the floor."""
    heads = []
    for frame in range(1, 1 + round(min(take.frame_range[1] for take in takes_of(rigs)))):
        bpy.context.scene.frame_set(frame)
        heads.append([[bone.head[:] for bone in rig.pose.bones] for rig in rigs])
    heads = np.array(heads).swapaxes(0, 1)
    return heads - heads[:, :, [rigs[0].pose.bones.find("hips")]] * [1, 1, 0]


def test_each_curve_gets_a_copy_that_gives_way(actor):
    actor.location, actor.rotation_euler.z = (7, 3, 0), 1
    own = takes_of([actor])
    crowd = api.bake_crowd(actor, paths(*CROSSING))
    rigs = rigs_of(crowd)
    assert crowd.warnings == ()
    assert 0.5 < closest(rigs) == pytest.approx(crowd.closest, abs=0.01)
    assert hips_of(rigs)[:, [0, -1], :2] == pytest.approx(np.array(CROSSING), abs=0.03)
    assert len({member.report.pieces for member in crowd.members}) == 3
    assert takes_of([actor]) == own
    for rig in rigs:
        (skin,) = rig.children
        assert (skin.data, skin.find_armature()) == (actor.children[0].data, rig)
        assert skin.modifiers[0].object == rig


def test_the_operator_gives_the_same_crowd_and_keeps_the_members(armature):
    rigs = rigs_of(api.bake_crowd(armature, paths(*HEAD_ON), seed=4))
    earlier, objects = takes_of(rigs), len(bpy.data.objects)
    bpy.context.view_layer.objects.active = rigs[0]
    assert ops.bake_crowd(curves="Paths", seed=4) == {"FINISHED"}
    assert len(bpy.data.objects) == objects
    for old, new in zip(earlier, takes_of(rigs), strict=True):
        assert old != new
        again = keys_of(new)
        for path, keys in keys_of(old).items():
            assert np.allclose(again[path], keys, atol=1e-3)


def test_one_undo_takes_the_whole_crowd_away(armature):
    paths(*HEAD_ON).use_fake_user = True
    bpy.ops.ed.undo_push()
    before = state()[0]
    ops.bake_crowd("EXEC_DEFAULT", True, curves="Paths")
    assert state()[0] != before
    bpy.ops.ed.undo()
    assert state()[0] == before


@pytest.mark.parametrize("rebake", [api.rebake_member, api.rebake, api.another_take])
def test_a_member_rebaked_alone_gives_way_after_reopening(armature, tmp_path, rebake):
    crowd = api.bake_crowd(armature, paths(HEAD_ON[0], [(4, 5), (-4, 5)]))
    names = [rig.name for rig in rigs_of(crowd)]
    crowd.members[1].curve.location.y = -5  # now head on
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    rigs = [bpy.data.objects[name] for name in names]
    kept = keys_of(takes_of(rigs)[0])
    assert rebake(rigs[1]).met
    assert keys_of(takes_of(rigs)[0]) == kept
    assert hips_of(rigs)[1, 0, :2] == pytest.approx((4, 0), abs=0.03)
    assert closest(rigs) > 0.5


def test_a_second_crowd_gives_way_to_the_first(armature):
    first = api.bake_crowd(armature, paths(HEAD_ON[0]))
    second = api.bake_crowd(armature, paths(HEAD_ON[1], name="Others"), frame_start=10)
    assert closest(rigs_of(first) + rigs_of(second)) > 0.5


def test_all_take_the_seconds_given_and_stop(actor):
    crowd = api.bake_crowd(actor, paths(*CROSSING), seconds=8, start_still=True, stop=True)
    hips = hips_of(rigs_of(crowd))
    assert [member.report.frames for member in crowd.members] == [241] * 3
    assert np.abs(hips[:, [0, -1]] - hips[:, [3, -4]]).max() < 0.03
    assert closest(rigs_of(crowd)) > 0.5


def test_detours_keep_to_the_ground_and_off_obstacles(armature):
    ramp = slab("Ramp", (-6, 6), (-0.3, 3), lambda x: 0.2 * x)
    crowd = api.bake_crowd(armature, paths(*HEAD_ON), ground=ramp)
    hips = hips_of(rigs_of(crowd))
    assert hips[..., 1].min() > -0.1
    assert np.ptp(hips[..., 2] - 0.2 * hips[..., 0]) < 0.2
    assert closest(rigs_of(crowd)) > 0.5

    walls = bpy.data.collections.new("Walls")
    walls.objects.link(slab("Counter", (-6, 6), (0.45, 3), lambda x: 1))
    crowd = api.bake_crowd(armature, bpy.data.collections["Paths"], obstacles=walls)
    assert hips_of(rigs_of(crowd))[..., 1].max() < 0.1
    assert closest(rigs_of(crowd)) > 0.5


def test_two_that_cannot_pass_are_named_with_the_place(armature):
    crowd = api.bake_crowd(armature, paths(*HEAD_ON), ground=slab("Plank", (-6, 6), (-0.3, 0.3)))
    (warning,) = crowd.warnings
    assert all(f'"{rig.name}"' in warning for rig in rigs_of(crowd))
    assert "on frame" in warning
    assert ", Y " in warning
    assert not crowd.members[1].report.met


def test_standing_starts_and_timed_stops_are_staggered(actor):
    crowd = api.bake_crowd(actor, abreast(5), start_still=True, stop=True, seconds=10)
    steps = [sorted(sum(member.report.footfalls, ())) for member in crowd.members]
    for end in 0, -1:
        assert np.ptp([own[end] for own in steps]) > 20
    assert [member.report.frames for member in crowd.members] == [301] * 5
    assert crowd.warnings == ()

    last = crowd.members[np.argmax([own[0] for own in steps])].character
    feet = (bone.name for bone in last.pose.bones if "foot" in bone.name)
    assert max(np.ptp(hips_of([last], foot)[0, :30], axis=0).max() for foot in feet) < 0.005
    assert 0.002 < np.ptp(poses_of([last])[0, :30], axis=0).max() < 0.1  # no statue, and no fuss


def test_a_queue_sets_off_from_the_front(actor):
    curves = paths(*([(0, 0.9 * n), (0, 0.9 * n - 8)] for n in range(4)))
    crowd = api.bake_crowd(actor, curves, start_still=True)
    assert crowd.warnings == ()
    assert closest(rigs_of(crowd)) > 0.5


def test_a_staggered_loop_stays_closed(actor):
    curves, turns = paths(), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    for radius in 2.5, 3.5:
        circle = radius * np.c_[np.cos(turns), np.sin(turns)]
        curves.objects.link(add_curve(circle, closed=True))
    crowd = api.bake_crowd(actor, curves, loop=True, seconds=19, start_still=True, stop=True)
    poses = poses_of(rigs_of(crowd))
    assert poses.shape[1] == 571
    assert poses[:, 0] == pytest.approx(poses[:, -1], abs=1e-3)


def test_no_two_move_as_one(actor):
    poses = poses_of(rigs_of(api.bake_crowd(actor, abreast(8), seconds=6.5)))
    for one, other in itertools.combinations(poses[..., 1:], 2):
        apart = np.sqrt(((one - other) ** 2).sum(axis=-1).mean(axis=-1))
        assert min(apart[:60].mean(), apart.mean()) > 0.015


def test_they_wait_their_turn_at_a_door(actor):
    curves, walls = doorway(4)
    crowd = api.bake_crowd(actor, curves, obstacles=walls, stop=True)
    assert crowd.warnings == ()
    assert closest(rigs_of(crowd)) > 0.5
    played = zip(hips_of(rigs_of(crowd)), crowd.members, strict=True)
    waits = [(hips, a) for hips, own in played for a in own.report.arrivals if a.name == "Wait"]
    assert waits
    for hips, wait in waits:
        assert np.ptp(hips[wait.take_frame :][:10], axis=0).max() < 0.08
        assert abs(hips[wait.take_frame, 1]) > 0.5  # not in the doorway
        assert abs(hips[-1, 1]) == pytest.approx(5, abs=0.05)


@pytest.mark.parametrize("how", ["eye", "viewport", "render", "eye viewport render", ""])
def test_a_hidden_character_gives_members_that_show(actor, how):
    (skin,), spare = actor.children, slab("Spare", (0, 1), (0, 1))
    spare.parent, spare.hide_render, spare.hide_viewport = actor, True, True
    for part in actor, skin:
        part.hide_set("eye" in how)
        part.hide_viewport, part.hide_render = "viewport" in how, "render" in how
    (rig,) = rigs_of(api.bake_crowd(actor, paths(HEAD_ON[0])))
    body, prop = sorted(rig.children, key=lambda part: part.data == spare.data)
    assert all(part.visible_get() and not part.hide_render for part in (rig, body))
    if " " not in how:  # else nothing tells the prop from the body
        assert prop.hide_render
        assert not prop.visible_get()


@pytest.mark.parametrize("rebake", [api.rebake, api.another_take])
def test_a_member_of_another_rig_is_rebaked_like_any_take(armature, rebake):
    api.set_character(armature, add_character("mixamo"))
    rigs = rigs_of(api.bake_crowd(armature, paths(*HEAD_ON)))
    earlier = takes_of(rigs)
    assert rebake(rigs[1]).met
    assert (takes_of(rigs) == earlier) == (rebake is api.rebake)


@pytest.mark.parametrize("for_good", [True, False])
def test_a_member_whose_curve_is_deleted_is_named_and_kept(armature, for_good):
    curves = paths(HEAD_ON[0], [(4, 5), (-4, 5)])
    stray = api.bake_crowd(armature, curves).members[1]
    for home in stray.curve.users_collection:
        home.objects.unlink(stray.curve)
    if for_good:
        bpy.data.objects.remove(stray.curve)
    (warning,) = api.bake_crowd(armature, curves).warnings
    assert f'"{stray.character.name}" has been deleted' in warning
    assert stray.character.name in bpy.context.scene.objects
    assert api.bake_crowd(armature, paths([(0, 9), (5, 9)], name="Others")).warnings == ()


def test_a_worker_plans_it_and_cancelling_leaves_nothing(armature):
    curves = paths(*HEAD_ON)
    before = state(), len(bpy.data.collections)
    prepared = crowd_request.prepare_crowd(armature, curves, Shot(PATH))
    worker = Worker(prepared.job)
    try:
        crowd = unpack(Crowd, worker.result())
    finally:
        worker.close()
    steps = crowds.write(prepared, crowd)
    next(steps)
    assert state() != before[0]
    steps.close()
    assert (state(), len(bpy.data.collections)) == before


@pytest.mark.parametrize(
    ("lines", "options", "said"),
    [
        ((), {}, '"Paths" has no curves'),
        ((HEAD_ON[0], [(1, 1), (1, 1)]), {}, '"Path.001" has no length'),
        (HEAD_ON, {"loop": True}, '"Path": A loop needs a closed path'),
        (HEAD_ON, {"extend": True}, "cannot use extend"),
        (HEAD_ON, {"seconds": 5, "speed": 1}, "not both"),
        ((HEAD_ON[0], [(0, 1), (0, 9)]), {"ground": "Yard"}, '"Path.001": .*ground'),
    ],
)
def test_bad_input_is_named_and_changes_nothing(armature, lines, options, said):
    curves = paths(*lines)
    curves.objects.link(yard := slab("Yard", (-5, 5), (-5, 5)))
    before = state()
    with pytest.raises(api.RequestError, match=said):
        api.bake_crowd(
            armature, curves, **{k: yard if v == "Yard" else v for k, v in options.items()}
        )
    assert state() == before


def test_only_a_member_can_be_rebaked_as_one(armature):
    with pytest.raises(RuntimeError, match="is in no crowd"):
        ops.rebake_member(member=armature.name)


def test_a_larger_rig_of_another_kind_keeps_more_room(armature):
    hero = add_character("mixamo", y_up=True)
    hero.scale *= 1.5
    fitted = api.set_character(armature, hero)
    crowd = api.bake_crowd(armature, paths(*HEAD_ON))
    api.rebake_member(crowd.members[0].character, seed=3)
    one, other = hips_of(rigs_of(crowd), fitted.bones["hips"]) @ [1, 1j, 0]
    assert np.abs(one - other).min() > 0.5 * fitted.size > 0.6
    assert (one[-1], other[-1]) == pytest.approx((4, -4), abs=0.05)


def test_loops_of_one_length_keep_apart_for_good(actor):
    curves, turns = paths(), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    for way in (1, -1):
        circle = np.c_[3 * way * np.cos(turns), 3 * np.sin(turns)]
        curves.objects.link(add_curve(circle, closed=True))
    crowd = api.bake_crowd(actor, curves, loop=True, seconds=15)
    assert [member.report.frames for member in crowd.members] == [451, 451]
    assert crowd.warnings == ()
    assert closest(rigs_of(crowd)) > 0.5


def test_a_member_takes_stairs_as_one_alone_does(armature):
    flight = pieces.add_ground(pieces.steps)
    curves = paths([(0, 0), (9, 0)], [(9, 1), (0, 1)])
    crowd = api.bake_crowd(armature, curves, ground=flight)
    alone = api.follow_path(armature, crowd.members[0].curve, ground=flight)
    level = api.follow_path(armature, crowd.members[0].curve)
    steps = [sum(map(len, r.footfalls)) for r in (crowd.members[0].report, alone, level)]
    assert steps[0] > steps[2] + 2
    assert abs(steps[0] - steps[1]) <= 2
    assert all(member.report.met for member in crowd.members)
