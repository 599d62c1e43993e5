import functools
from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import LibraryError
from motion_graphs.core.base.skeleton import WorldPoses, to_local, to_world
from motion_graphs.core.library.assemble import adopt
from motion_graphs.core.library.leg_ik import set_rotation
from motion_graphs.core.library.retarget.figure import (
    FORWARD,
    character_figure,
    leg_length,
    library_figure,
)
from motion_graphs.core.library.retarget.mapping import check_parts, find_parts
from motion_graphs.core.library.sample import sample_captures
from motion_graphs.core.library.sampling import foot_points
from motion_graphs.core.passes.transfer import Transfer, sole_heights
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request
from tests.core.rig_helpers import STYLES, rest_pose, skeleton_of
from tests.core.take_helpers import built


@functools.cache
def source():
    library = adopt([c for c in sample_captures() if c.name == "walk curve left"]).library
    world = to_world(library.skeleton.parents, library.clips[0].poses)
    motion = WorldPoses(world.rotations.astype(float), world.heads.astype(float))
    return library_figure(library, find_parts(library.skeleton, library.body)), motion


def target(style, **shape):
    skeleton = skeleton_of(rest_pose(style, **shape)[0])
    parts, figure = find_parts(skeleton), source()[0]
    scale = leg_length(figure.skeleton, figure.parts) / leg_length(skeleton, parts)
    return character_figure(replace(skeleton, offsets=skeleton.offsets * scale), parts)


def direction(figure, world, upper, lower):
    return quat.normalize(world.heads[:, figure.parts[lower]] - world.heads[:, figure.parts[upper]])


@pytest.mark.parametrize("droop", [0, 0.8], ids=["T", "A"])
@pytest.mark.parametrize("style", STYLES)
def test_every_part_is_found(style, droop):
    bones, expected = rest_pose(style, droop)
    skeleton = skeleton_of(bones)
    assert {part: skeleton.names[j] for part, j in find_parts(skeleton).items()} == expected


def test_a_rig_without_a_leg_says_what_is_missing():
    skeleton = skeleton_of(rest_pose(without=("right_shin", "right_foot", "right_toe"))[0])
    with pytest.raises(LibraryError, match=r'"Pirate" has no bone for: right shin, right foot'):
        check_parts(skeleton, find_parts(skeleton), "Pirate")
    assert {"hips", "head", "left_toe"} <= find_parts(skeleton).keys()


def test_a_map_that_is_no_chain_is_refused():
    skeleton = skeleton_of(rest_pose()[0])
    parts = find_parts(skeleton)
    with pytest.raises(LibraryError, match=r"left foot .* does not hang from the left shin"):
        check_parts(skeleton, parts | {"left_foot": parts["right_foot"]}, "Rig")


@pytest.mark.parametrize("style", STYLES)
def test_limbs_point_as_captured_and_feet_stay_planted(style):
    figure, own = replace(source()[0], floor=built()[1].floor), target(style)
    request = Request(30, path=np.array([0, -2j, 1 - 4j]))
    motion = make_take(*built(), request).motion
    world = make_take(*built(), request, character=Transfer(figure, own)).motion
    for bone in ("left_upper_arm", "left_forearm"), ("right_forearm", "right_hand"):
        alike = quat.dot(direction(figure, motion, *bone), direction(own, world, *bone))
        assert alike.min() > np.cos(np.radians(4))
    hips = world.heads[:, own.parts["hips"], :2] - motion.heads[:, figure.parts["hips"], :2]
    assert np.abs(hips).max() < 1e-6
    steps = np.diff(foot_points(own.library.body, world)[..., :2], axis=0)
    planted = quat.length(np.diff(motion.feet[..., :2], axis=0)) * 30 < 0.01
    assert quat.length(steps)[planted].mean() * 30 < 0.005
    assert np.abs(sole_heights(own, world) - sole_heights(figure, motion)).max() < 0.005
    offsets = to_local(own.skeleton.parents, world).offsets - own.skeleton.offsets
    stretched = np.flatnonzero(quat.length(offsets).max(axis=0) > 1e-5)
    assert len(stretched) == 1  # the one that carries the body


def test_a_t_pose_and_an_a_pose_move_alike():
    figure, motion = source()
    t, a = (Transfer(figure, target("vrm", droop=d)).forth(motion) for d in (0, 0.8))
    np.testing.assert_allclose(a.heads, t.heads, atol=1e-6)
    hand = target("vrm").parts["left_hand"]
    hung = quat.multiply(a.rotations[:, hand], quat.about_axis(1, 0.8))
    assert np.abs(quat.dot(hung, t.rotations[:, hand])).min() > 0.9999


@pytest.mark.parametrize("without", [("toe",), ("shoulder", "upper_arm", "forearm", "hand")])
def test_toes_and_arms_are_optional(without):
    (figure, motion), own = source(), target("mixamo", without=without)
    world = Transfer(figure, own).forth(motion)
    assert abs(np.median(sole_heights(own, world).min(axis=1))) < 0.005


def test_feet_keep_the_heights_of_uneven_ground():
    (figure, motion), own = source(), target("unreal")
    ramp = WorldPoses(motion.rotations, motion.heads.copy())
    ramp.heads[..., 2] += np.linspace(0, 1, len(ramp))[:, None]
    world = Transfer(figure, own).forth(ramp)
    assert np.abs(sole_heights(own, world) - sole_heights(figure, ramp)).max() < 0.005


def test_a_hands_roll_is_shared_with_the_twist_bone():
    (figure, motion), own = source(), target("unreal")
    axis, hand = direction(figure, motion, "left_forearm", "left_hand"), figure.parts["left_hand"]
    rolled = WorldPoses(motion.rotations.copy(), motion.heads)
    rolled.rotations[:, hand] = quat.multiply(
        quat.from_rotation_vector(axis), motion.rotations[:, hand]
    )
    a, b = (Transfer(figure, own).forth(m).rotations for m in (motion, rolled))
    angles = quat.length(quat.to_rotation_vector(quat.multiply(a, quat.inverse(b)))).mean(axis=0)
    joints = [own.skeleton.names.index(n) for n in ("lowerarm_l", "lowerarm_twist_01_l", "hand_l")]
    np.testing.assert_allclose(angles[joints], [0, 0.5, 1], atol=0.02)


def test_toes_that_pass_the_vertical_are_lifted_with_no_snap():
    figure, motion = source()
    pitched, hero = motion[np.zeros(40, int)], target("unreal")
    ankle, toe = (figure.library.body.legs[0].ankle, hero.library.body.legs[0].toe)
    turns = quat.about_axis(0, np.radians(np.linspace(60, 120, 40)))
    set_rotation(figure.library, pitched, ankle, quat.multiply(turns, figure.ease[ankle]))
    pitched.heads[:, :, 2] -= sole_heights(figure, pitched)[:, :1]
    toes = Transfer(figure, hero).forth(pitched).rotations[:, toe]
    dips = -quat.rotate(quat.multiply(toes, quat.inverse(hero.ease[toe])), FORWARD)[:, 2]
    assert dips.max() < 0.3
