"""A dog's capture and a horse's keyed cycles, as Blender plays the takes made from them."""

import bpy
import numpy as np
import pytest
from keyed_dog import write_dog

from benchmarks.animals import ANIMALS, add_rig, drift, floor, paw_heights, paw_slide, terraces
from benchmarks.set_pieces import add_ground, ramp
from motion_graphs import api
from motion_graphs.core.passes import paw_fit
from tests.blender.character_helpers import add_character, add_rigify, matrices, points
from tests.blender.conftest import saved
from tests.blender.helpers import add_curve, add_object, edit_bones
from tests.blender.test_cues import box

DOG, HORSE, FOX = ANIMALS.values()
STILL = {"start_still": True, "stop": True}
ROUND = np.linspace(0, 2 * np.pi, 120)


def opened(animal, shared, folder):
    path = folder / f"{animal.hips}.blend"
    file = saved(path, lambda: api.import_clips(shared / animal.library).armature)
    bpy.ops.wm.open_mainfile(filepath=file)
    return next(own for own in bpy.data.objects if own.type == "ARMATURE")


@pytest.fixture
def dog(add_on, shared, tmp_path_factory):
    return opened(DOG, shared, tmp_path_factory.getbasetemp())


@pytest.fixture
def horse(add_on, shared, tmp_path_factory):
    return opened(HORSE, shared, tmp_path_factory.getbasetemp())


@pytest.fixture(params=["dog", "horse", "fox"])
def cast(request):
    """The library, the rig that plays it, and what its bones are."""
    library = request.getfixturevalue("horse" if request.param == "horse" else "dog")
    if request.param != "fox":
        return library, library, HORSE if request.param == "horse" else DOG
    api.set_character(library, fox := add_rig(FOX.rig))
    return library, fox, FOX


def curve(places):
    return add_curve([(place.real, place.imag) for place in places])


def mark(x, y, turn=0.0):
    empty = add_object("Mark", None, (x, y, 0))
    empty.rotation_euler.z = turn
    return empty


def collection_of(*objects):
    made = bpy.data.collections.new("Things")
    bpy.context.scene.collection.children.link(made)
    for own in objects:
        made.objects.link(own)
    return made


def flat(rig, *bones):
    return (points(rig, bones) @ [1, 1j, 0]).T


def assert_planted(report, rig, animal, ground=floor):
    paws = points(rig, animal.paws)
    assert report.met, report.warnings
    assert len(report.all_footfalls) == 4
    assert paw_slide(report, paws) < 1.5
    for heights in paw_heights(report, paws, ground):
        assert np.ptp(heights) < 0.02
        assert 0 < np.median(heights) < 0.04


def test_a_dog_has_a_dogs_size_and_gaits(empty, shared):
    report = api.import_clips(shared / DOG.library)
    assert not report.warnings
    assert report.armature.data.bones[DOG.shoulder].head_local.z == pytest.approx(0.55, abs=0.05)
    gaits = {clip.name: clip.gaits for clip in api.build_graph(report.armature).clips}
    assert {"stand", "walk", "trot", "gallop", "run"} <= set(gaits["dog_quad_walkrun_007"])
    assert "jump" not in gaits["dog_quad_walkrun_007"]
    assert "jump" in gaits["dog_jump_002"]
    assert "backward" in gaits["dog_back_001"]


def test_keyed_cycles_have_their_gaits(horse):
    gaits = {clip.name: clip.gaits for clip in api.build_graph(horse).clips}
    assert gaits["Walk"] == ("walk",)
    assert gaits["Trot"] == ("run", "trot")
    assert gaits["Run"] == ("run", "gallop")
    assert "lie" in gaits["Sleep"]
    assert gaits["Turn_Left"] == ("stand",)


def test_the_back_follows_a_circle_on_planted_paws(cast):
    library, rig, animal = cast
    radius = 2 * animal.size
    report = api.follow_path(library, curve(circle := radius * np.exp(1j * ROUND)), tags="walk")
    assert_planted(report, rig, animal)
    hips, *paws = flat(rig, animal.hips, *animal.paws)
    assert drift(hips, circle) < 5
    hind, fore = (np.abs(own).mean() for own in (paws[:2], paws[2:]))
    assert abs(fore - hind) < 0.04 * animal.size


def test_it_walks_trots_gallops_and_stops_on_a_mark(cast):
    library, rig, animal = cast
    for metres, gait in (4, "walk"), (10, "trot"), (24, "gallop"), (30, "walk"):
        api.add_waypoint(library, mark(0, -metres * animal.size), tags=gait)
    report = api.follow_route(library, **STILL)
    assert_planted(report, rig, animal)
    (hips,) = flat(rig, animal.hips)
    assert abs(hips[-1] + 30j * animal.size) < 0.03
    frames = [0, *(arrival.take_frame for arrival in report.arrivals)]
    walk, trot, gallop, _ = np.abs(np.diff(hips[frames])) / np.diff(frames)
    assert 1.2 * walk < trot < gallop / 1.2
    assert report.footfalls == report.all_footfalls[:2]


# On steps the shoulders stay low over each edge, as the forelegs are all but straight.
@pytest.mark.parametrize(("ground", "least"), [(ramp, 10), (terraces, 5)])
def test_the_body_pitches_with_the_ground(cast, ground, least):
    library, rig, animal = cast

    def pitch():
        hips, shoulder = points(rig, [animal.hips, animal.shoulder]).swapaxes(0, 1)
        pitches = np.degrees(np.arctan2(*(shoulder - hips)[:, [2, 0]].T))
        return pitches[(hips[:, 0] > 2.7) & (hips[:, 0] < 4.3)].mean()

    api.follow_path(library, curve([0j, 6 + 0j]))
    level = pitch()
    report = api.follow_path(library, curve([0j, 6 + 0j]), ground=add_ground(ground))
    assert_planted(report, rig, animal, ground)
    assert least < pitch() - level < 17


def test_a_close_mark_is_stepped_round_to(cast):
    library, rig, animal = cast
    report = api.reach_target(library, mark(0.4, 0, np.pi), face=True, **STILL)
    assert report.met
    hips, left, right = flat(rig, animal.hips, *animal.paws[2:])
    assert np.abs(np.diff(hips)).sum() < 1
    assert ((left + right) / 2 - hips)[-1].imag > 0.3
    # Some paw is always still.
    assert np.abs(np.diff(flat(rig, *animal.paws))).min(axis=0).max() < 0.001


def test_a_head_in_a_wall_is_not_met(dog):
    wall = box("Wall", (0, -4.8, 1), np.array([6, 0.2, 2]))
    report = api.reach_target(dog, mark(0, -4.1), True, obstacles=collection_of(wall), **STILL)
    assert not report.met
    assert "runs into an obstacle" in report.warnings[0]
    wall.location.y -= 0.7
    assert api.rebake(dog).met


def test_a_dog_looks_round_with_its_neck(dog):
    api.reach_target(dog, mark(0, -6))
    paws = points(dog, DOG.paws)
    api.add_look(dog, ball := add_object("Ball", None, (4, -6, 1)), 30, 50)
    assert api.rebake(dog).met
    assert np.abs(points(dog, DOG.paws) - paws).max() < 1e-3
    head = matrices(dog, ["b_Head"], [40])[0, 0]
    faces = (
        head[:3, :3] @ np.linalg.inv(dog.data.bones["b_Head"].matrix_local.to_3x3()) @ [0, -1, 0]
    )
    line = np.array(ball.location) - head[:3, 3]
    assert faces @ line / np.linalg.norm(line) > np.cos(np.radians(5))


def test_what_needs_arms_or_a_seat_is_refused(dog):
    api.add_reach(dog, mark(0, -1), 10)
    with pytest.raises(api.RequestError, match="has no arms"):
        api.reach_target(dog, mark(0, -4))
    api.clear_cues(dog)
    api.add_waypoint(dog, add_object("Seat", None, (0, -3, 0.3)), sit=True)
    with pytest.raises(api.RequestError, match="an animal takes no seat"):
        api.follow_route(dog)


def test_two_legs_and_four_do_not_mix(dog):
    with pytest.raises(api.LibraryError, match='on four legs and "Hero" on two'):
        api.set_character(dog, add_character())
    with pytest.raises(api.LibraryError, match='on two legs and "Armature" on four'):
        api.set_character(api.load_sample(), add_rig(FOX.rig))


def test_paws_may_be_children_of_the_root(dog):
    def loosen(bones):
        for name in ("Back_Leg_Foot", "Front_Leg_Ankle"):
            for side in "LR":
                bones[f"{name}_{side}"].use_connect = False
                bones[f"{name}_{side}"].parent = bones["root"]

    edit_bones(fox := add_rig(FOX.rig), loosen)
    api.set_character(dog, fox)
    assert_planted(api.reach_target(dog, mark(1, -8)), fox, FOX)


def test_a_crowd_keeps_noses_out_of_flanks(dog):
    paths = collection_of(curve([-5 + 0j, 5 + 0j]), curve([-5.8j, 5j]))
    report = api.bake_crowd(dog, paths)
    assert not report.warnings
    frames = range(1, 170)
    one, other = (
        np.linspace(
            *(points(member.character, [DOG.hips, "Bip01_HeadNub"], frames) @ [1, 1j, 0]).T, 6
        )
        for member in report.members
    )
    assert np.abs(one[:, None] - other).min() > 0.35


def test_a_library_with_no_skin_gets_a_body_on_four_legs(dog):
    bpy.ops.motion_graphs.add_mannequin()
    vertices = np.array([own.co for own in dog.children[0].data.vertices])
    low = vertices[vertices[:, 2] < 0.03]
    assert vertices[:, 2].min() > -0.01
    assert len({(x > 0, y > -0.25) for x, y, _ in low}) == 4
    assert np.ptp(vertices[:, 1]) > 1.3 * np.ptp(vertices[:, 2])


def test_a_generated_rigify_animal_plays_the_take(dog):
    rig = add_rigify("basic_quadruped")
    api.set_character(dog, rig)
    api.set_output(dog, thin=0.001)
    report = api.reach_target(dog, mark(1, -6))
    assert report.met, report.warnings
    toes = [f"DEF-{end}toe.{side}" for end in ("", "front_") for side in "LR"]
    assert paw_slide(report, points(rig, toes)) < 1.5
    assert api.redo_range(dog, 30, 70).met


def test_a_walk_and_a_stand_keyed_on_the_spot_are_enough(empty, tmp_path):
    library = api.import_clips(write_dog(tmp_path), metres_per_unit=0.01).armature
    assert [clip.gaits for clip in api.build_graph(library).clips] == [("stand",), ("walk",)]
    report = api.reach_target(library, mark(2, -2, np.pi), face=True, **STILL)
    paws = [f"{end}_paw.{side}" for end in ("hind", "fore") for side in "LR"]
    assert report.met
    assert paw_slide(report, points(library, paws)) < 1.5


def test_an_about_turn_into_a_keyed_idle_is_on_the_spot(empty, tmp_path):
    library = api.import_clips(write_dog(tmp_path), metres_per_unit=0.01).armature
    api.build_graph(library)
    reports = api.bake_locomotion(library).reports
    assert {piece.clip for piece in reports["Turn Left 180"].pieces} == {"Made steps"}


def test_the_shoulders_do_not_dive_on_the_way_down_to_a_wait(cast):
    library, rig, animal = cast

    def downhill(places):
        return -0.34 * np.clip(places.real - 1, 0, 9)

    api.add_waypoint(library, add_object("Mark", None, (5, 0, -1.36)), wait=1)
    api.follow_route(library, ground=add_ground(downhill), **STILL)
    shoulder = points(rig, [animal.shoulder])[:, 0]
    heights = shoulder[:, 2] - downhill(shoulder @ [1, 1j, 0])
    assert heights.min() > 0.7 * heights[0]


def test_a_leg_under_a_slope_is_not_met(horse, monkeypatch):
    """No clip of the horse's lies down, so it is made to sink."""
    ground = add_ground(ramp)
    assert api.follow_path(horse, curve([0j, 6 + 0j]), ground=ground).met
    monkeypatch.setattr(paw_fit, "too_high", lambda _, motion, __: np.ones((len(motion), 2)))
    monkeypatch.setattr(paw_fit, "MOST_DIP", 0.9)
    report = api.follow_path(horse, curve([0j, 6 + 0j]), ground=ground)
    assert not report.met
    assert "buried" in {notice.code for notice in report.notices}


def test_a_paw_is_not_dragged_along_the_floor(cast):
    library, rig, animal = cast
    api.reach_target(library, mark(1, -6 * animal.size), **STILL)
    paws = points(rig, animal.paws)
    low = paws[..., 2] < paws[0, :, 2] + 0.005
    speeds = 30 * np.abs(np.diff(paws @ [1, 1j, 0], axis=0))
    assert speeds[low[1:] & low[:-1]].mean() < 0.015


def test_a_horse_lies_down_for_its_wait_and_stays_there(horse):
    api.add_waypoint(horse, mark(0, -5), perform="lie", wait=3)
    api.follow_route(horse, **STILL)
    heights = points(horse, [HORSE.hips])[:, 0, 2]
    assert heights[0] > 1.2
    assert heights[-80:].max() < 0.8
    assert (heights < 0.8).sum() < 6 * 30


@pytest.mark.parametrize(("speed", "clip"), [(1.5, "Walk"), (2.8, "Trot"), (6, "Run")])
def test_a_speed_chooses_the_nearest_gait(horse, speed, clip):
    report = api.follow_path(horse, curve([0j, -20j]), speed=speed)
    assert report.met
    assert {piece.clip for piece in report.pieces} == {clip}
