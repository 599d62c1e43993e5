from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import LibraryError
from motion_graphs.core.base.skeleton import Poses, Skeleton, rest_heads, to_world
from motion_graphs.core.library.assemble import adopt, assemble
from motion_graphs.core.library.mirror import mirror
from tests.core.capture_helpers import heads, in_other_space, moved, renamed, walker, with_axes

WALK = walker()
NAMES = WALK.skeleton.names
TWINS = [*range(4), *range(12, 20), *range(4, 12)]
ODD_AXES = quat.normalize(np.random.default_rng(1).normal(size=(len(NAMES), 4)))
Y_UP = quat.about_axis(0, -np.pi / 2)


def library_of(*captures, **options):
    (result,) = assemble(captures, **options)
    return result.library


def played(library, clip=0):
    return heads(library.clips[clip], library.skeleton)


def legs(library):
    return [[leg.thigh, leg.knee, leg.ankle, leg.toe] for leg in library.body.legs]


@pytest.mark.parametrize("unit", [1, 0.01, 0.001, 0.0254])
@pytest.mark.parametrize(("axis", "quarters"), [(0, 0), (0, -1), (0, 1), (1, 1), (1, -1), (1, 2)])
def test_units_and_up_are_detected(unit, axis, quarters):
    source = in_other_space(WALK, quat.about_axis(axis, quarters * np.pi / 2), 1 / unit)
    library = library_of(source)
    np.testing.assert_allclose(played(library)[..., 2], heads(WALK)[..., 2], atol=0.005)
    np.testing.assert_allclose(rest_heads(library.skeleton), rest_heads(WALK.skeleton), atol=0.002)


def test_an_unknown_unit_gives_an_adult_and_says_so():
    source = in_other_space(WALK, Y_UP, 3.3)
    (result,) = assemble([source])
    assert result.library.body.hip_height == pytest.approx(0.97, abs=0.03)
    assert "unit is unknown" in result.notices[0].text
    assert assemble([source], result.library)[0].joined
    assert not assemble([replace(source, metres_per_unit=0.3)])[0].notices


def test_units_and_up_can_be_overridden():
    library = library_of(WALK, metres_per_unit=2, up="-Z")
    first = played(library)[0]
    assert first[NAMES.index("Head"), 2] - first[0, 2] == pytest.approx(-1.2, abs=1e-4)
    for options in {"up": "W"}, {"metres_per_unit": -1}, {"metres_per_unit": float("nan")}:
        with pytest.raises(LibraryError):
            assemble([WALK], **options)


def test_someone_lying_down_stays_lying():
    lying = with_axes(walker(frames=2), quat.IDENTITY, quat.about_axis(0, np.pi / 2))
    lying = moved(lying, [0, 3, 0.15])
    assert played(library_of(in_other_space(lying, Y_UP)))[..., 2].max() < 0.3


def test_someone_standing_with_hips_at_the_origin_stays_standing():
    standing = moved(replace(WALK, poses=WALK.poses[:10]), [0, 0, -0.97])
    assert played(library_of(in_other_space(standing, Y_UP)))[0, 0, 2] == pytest.approx(0.97, 0.01)


@pytest.mark.parametrize(
    ("written", "fps"),
    [(0.033333, 30), (0.0333, 30), (0.0083, 120), (0.008, 125), (0.033367, 29.97), (0.04, 25)],
)
def test_rounded_frame_times_give_the_true_rate(written, fps):
    clip = library_of(replace(WALK, fps=1 / written)).clips[0]
    assert clip.fps == pytest.approx(fps, abs=1e-4)


def test_every_clip_is_put_on_one_floor():
    jump = WALK.poses.offsets.copy()
    jump[30:, 0, 2] += 0.3
    jumping = replace(WALK, poses=Poses(WALK.poses.rotations, jump))
    library = library_of(moved(WALK, [0, 0, 0.4]), moved(WALK, [5, 0, -0.05]), jumping)
    toes = [played(library, clip)[0, NAMES.index("LeftToe"), 2] for clip in range(3)]
    np.testing.assert_allclose(toes, 0.021, atol=0.005)


def test_odd_joint_axes_get_a_standing_rest_pose_and_the_same_motion():
    library = library_of(with_axes(WALK, ODD_AXES, Y_UP, 100))
    np.testing.assert_allclose(played(library), played(library_of(WALK)), atol=1e-4)
    rest = rest_heads(library.skeleton)
    np.testing.assert_allclose(rest[TWINS] * [-1, 1, 1], rest, atol=0.002)
    np.testing.assert_allclose(rest[:8], rest_heads(WALK.skeleton)[:8], atol=0.02)
    assert quat.length(library.skeleton.tips).min() > 0.01
    for leg in library.body.legs:
        np.testing.assert_allclose(leg.hinge, [1, 0, 0], atol=0.01)
        np.testing.assert_allclose(leg.ball, [0, -0.13, -0.06], atol=0.005)


@pytest.mark.parametrize(
    "rename",
    [
        lambda index, name: f"bone{index}",
        lambda index, name: "Armature|a:" + name,
        lambda index, name: "x" * 70 + name,
        lambda index, name: "same",
        lambda index, name: NAMES[TWINS[index]],
    ],
    ids=["nameless", "prefixed", "too long", "all alike", "sides swapped"],
)
def test_the_body_is_found_whatever_the_names(rename):
    library = library_of(renamed(with_axes(WALK, ODD_AXES), rename))
    assert (library.body.hips, legs(library)) == (0, [[4, 5, 6, 7], [12, 13, 14, 15]])
    assert library.body.twins.tolist() == TWINS
    names = library.skeleton.names
    assert len(set(names)) == len(NAMES)
    assert max(len(name.encode()) for name in names) <= 63


def with_joint(capture, name, parent, offset, child):
    """With one more joint, between a parent (or -1) and its child."""
    old, poses = capture.skeleton, capture.poses
    parents = np.insert(old.parents + (old.parents >= child), child, parent)
    parents[child + 1] = child
    offsets = np.insert(poses.offsets, child, offset, axis=1)
    offsets[:, child + 1] -= offset
    names = (*old.names[:child], name, *old.names[child:])
    skeleton = Skeleton(names, parents, offsets[0], np.zeros_like(offsets[0]))
    rotations = np.insert(poses.rotations, child, quat.IDENTITY, axis=1)
    return replace(capture, skeleton=skeleton, poses=Poses(rotations, offsets))


def test_twist_joints_and_a_dummy_root_are_seen_for_what_they_are():
    capture = WALK
    for shin in 13, 5:
        capture = with_joint(capture, f"twist{shin}", shin - 1, [0, 0, -0.2], shin)
    library = library_of(moved(with_joint(capture, "dummy", -1, [0, 0, 0], 0), [0, 0, 0.3]))
    names = np.array(library.skeleton.names)
    assert names[legs(library)[0]].tolist() == ["LeftThigh", "LeftShin", "LeftFoot", "LeftToe"]
    assert (names[library.body.hips], names[~library.body.travels].tolist()) == ("Hips", ["dummy"])
    idle = ["dummy", "twist5", "LeftFinger", "twist13", "RightFinger"]
    assert names[library.weights == 0].tolist() == idle
    np.testing.assert_allclose(played(library)[0, :2, 2], [0.3, 0.97], atol=0.005)


def test_a_collar_in_line_with_the_arm_is_not_taken_for_it():
    capture = walker(frames=1)
    capture.poses.rotations[:] = quat.IDENTITY
    for arm, side in (16, -1), (8, 1):
        capture = with_joint(capture, f"collar{arm}", 2, [0.05 * side, 0, 0.15], arm)
    library = library_of(capture)
    weights = dict(zip(library.skeleton.names, library.weights, strict=True))
    assert weights["LeftArm"] > weights["collar8"] == 0


def test_feet_without_toes_get_a_ball():
    for leg in library_of(walker(without=["Toe"])).body.legs:
        assert leg.toe == leg.ankle
        np.testing.assert_allclose(leg.ball, [0, -0.13, -0.05], atol=0.01)


def test_a_skeleton_without_two_legs_says_so():
    parts = ["Thigh", "Shin", "Foot", "Toe"]
    with pytest.raises(LibraryError, match=r'only one leg .*"LeftThigh"'):
        assemble([walker(without=[f"Right{part}" for part in parts])])
    (result,) = assemble([walker("torso", without=parts), WALK])
    assert result.new_clips == 1
    assert 'torso: The skeleton "Hips" has no pair of legs' in result.notices[0].text


def test_later_files_join_the_library_of_their_skeleton():
    source = with_axes(WALK, ODD_AXES, Y_UP, 100)
    first = library_of(source)
    in_metres = with_axes(moved(WALK, [2, 0, 0]), ODD_AXES, Y_UP, 1.002)
    taller, other_axes = with_axes(WALK, ODD_AXES, Y_UP, 115), WALK
    joined, *others = assemble([taller, source, in_metres, in_metres, other_axes], first)
    assert (joined.joined, joined.new_clips) == (True, 2)
    assert [notice.text for notice in joined.notices] == ["Skipped walk: already in the library"]
    assert [(other.joined, other.new_clips) for other in others] == [(False, 1)] * 2
    clips = joined.library.clips
    assert [clip.name for clip in clips] == ["walk", "walk.001", "walk.002"]
    assert len({clip.key for clip in clips}) == 3
    np.testing.assert_allclose(played(joined.library, 2) - [2, 0, 0], played(first), atol=0.01)


@pytest.mark.parametrize("axes", [quat.about_axis(2, 1.0), ODD_AXES], ids=["turned", "odd"])
def test_adopting_keeps_the_skeleton_and_mirrors_truly(axes):
    capture = with_axes(WALK, axes, quat.about_axis(2, 2.0))
    result = adopt([moved(capture, [0, 0, 0.2])])
    library = result.library
    assert library.skeleton is capture.skeleton
    np.testing.assert_allclose(played(library), heads(capture), atol=0.005)

    parents, poses = library.skeleton.parents, library.clips[0].poses
    world = to_world(parents, poses)
    wanted = world.heads[:, TWINS] * [-1, 1, 1]
    bones = quat.rotate(mirror(library.body, world)[:, parents[1:]], poses.offsets[:, 1:])
    np.testing.assert_allclose(wanted[:, parents[1:]] + bones, wanted[:, 1:], atol=0.002)

    assert adopt([capture], library).joined
    with pytest.raises(LibraryError, match="bones have changed"):
        adopt([walker(without=["Finger"])], library)
