"""Animals as files have them: unnamed, in any unit, with few joints, sitting, or with six legs."""

from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.errors import LibraryError
from motion_graphs.core.base.skeleton import Poses, Skeleton, rest_heads, subtree
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.library.assemble import assemble
from motion_graphs.core.library.capture import Capture
from motion_graphs.core.library.sampling import set_free
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request
from tests.core.capture_helpers import in_other_space, renamed


@pytest.fixture(scope="module")
def dog(shared):
    files = sorted((shared / "mocap" / "labrador").glob("*walkrun_00[157].bvh"))
    return [read_captures(file).captures[0] for file in files]


def without(capture, *words):
    """Each branch that is cut off leaves an end site."""
    own = capture.skeleton
    tops = [j for j, name in enumerate(own.names) if any(word in name for word in words)]
    kept = np.flatnonzero(~np.any([subtree(own.parents, top) for top in tops], axis=0))
    tips = own.tips.copy()
    for top in reversed(tops):
        tips[own.parents[top]] = own.offsets[top] * (own.parents[top] not in own.parents[kept])
    parents = np.where(own.parents[kept] < 0, -1, np.searchsorted(kept, own.parents[kept]))
    skeleton = Skeleton(tuple(own.names[j] for j in kept), parents, own.offsets[kept], tips[kept])
    poses = Poses(capture.poses.rotations[:, kept], capture.poses.offsets[:, kept])
    return replace(capture, skeleton=skeleton, poses=poses)


def test_legs_are_found_with_no_names_in_any_axes(dog):
    names, turn = dog[0].skeleton.names, quat.about_axis(2, np.pi / 2)
    captures = [renamed(in_other_space(own, turn, 10), lambda index, _: f"j{index}") for own in dog]
    (result,) = assemble(captures)
    body = result.library.body
    assert not result.notices
    assert body.hip_height == pytest.approx(0.56, abs=0.03)
    assert [names[leg.toe] for leg in body.legs] == [
        "b_LeftToe",
        "b_RightToe",
        "b__LeftFinger",
        "b_RightFinger",
    ]
    assert [len(leg.long_bones) - 1 for leg in body.legs] == [3, 3, 2, 2]


@pytest.mark.parametrize("scale", [1 / 2.54, 0.3])
def test_an_unusual_unit_is_reported(dog, scale):
    (result,) = assemble([in_other_space(own, quat.IDENTITY, scale) for own in dog])
    assert [notice.code for notice in result.notices] == ["unknown_unit"]


@pytest.mark.parametrize("fore_paw", ["Finger", "Hand"])
def test_paws_that_are_end_sites_are_planted(dog, fore_paw):
    library = assemble([without(own, "Dog_", "Ankle", fore_paw) for own in dog])[0].library
    take = make_take(
        library, build_graph(library, Settings()), Request(fps=30, path=np.array([0, -5j]))
    )
    speeds = 30 * np.abs(np.diff(take.motion.feet[:, :, 1] @ [1, 1j, 0], axis=0))
    assert take.report.met
    assert speeds.shape[1] == 4
    assert ((speeds < 0.015).mean(axis=0) > 0.3).all()


def test_a_clip_that_never_stands_joins_its_library(dog, shared):
    library = assemble(dog)[0].library
    whole = read_captures(shared / "mocap" / "labrador" / "dog_quad_walkrun_006.bvh").captures[0]
    (result,) = assemble([replace(whole, poses=whole.poses[1020:1080])], library)
    assert result.joined
    assert "sit" in build_graph(result.library, Settings()).usage[-1].gaits


@pytest.mark.parametrize("clip", ["A11_CrawlForward", "A5_PickUpBox", "A8_CrouchToLie"])
def test_a_person_near_the_floor_has_two_legs(shared, clip):
    captures = read_captures(shared / "mocap" / "accad" / f"Male1_{clip}.bvh").captures
    assert len(assemble(captures)[0].library.body.legs) == 2


def creature(pairs, splay):
    """At rest, with its back along Y."""
    joints = [(-1, (0, 0, 0.5))]
    for pair in range(pairs):
        joints.append((0, (0, -0.3 * pair, 0)))
        back = len(joints) - 1
        for side in 1, -1:
            bones = (
                (0.08 * side, 0, 0),
                (splay * side, -0.08, splay - 0.25),
                (0.2 * splay * side, 0.08, -0.25 - splay),
            )
            for index, bone in enumerate(bones):
                joints.append((len(joints) - 1 if index else back, bone))
    parents, offsets = map(np.array, zip(*joints, strict=True))
    skeleton = Skeleton(tuple(f"j{j}" for j in range(len(joints))), parents, offsets, 0 * offsets)
    assert rest_heads(skeleton)[:, 2].min() == pytest.approx(0)
    poses = Poses(np.tile(quat.IDENTITY, (9, len(joints), 1)), np.tile(offsets, (9, 1, 1)))
    return Capture("creature", 30, skeleton, poses)


@pytest.mark.parametrize(("pairs", "splay"), [(3, 0.0), (4, 0.35)])
def test_more_than_four_legs_are_refused(pairs, splay):
    with pytest.raises(LibraryError, match=f"stands on {2 * pairs} legs"):
        assemble([creature(pairs, splay)])


def test_a_spare_tail_and_helpers_do_not_twist_a_mirror_image(dog):
    library = assemble(dog)[0].library
    walk = library.clips[0].poses[250:550:4]
    own, image = (set_free(library, walk, np.full(len(walk), flag)) for flag in (False, True))
    alike = np.abs(quat.dot(quat.mean(own.rotations), quat.mean(image.rotations)))
    assert alike[library.skeleton.parents[1:]].min() > np.cos(np.radians(70) / 2)
    assert alike[library.body.hips] > np.cos(np.radians(20) / 2)


def test_a_long_back_on_short_legs_is_an_animals():
    short = creature(2, 0.0)
    offsets = short.skeleton.offsets * np.where(short.skeleton.parents == 0, 8, 1)[:, None]
    poses = replace(short.poses, offsets=np.tile(offsets, (len(short.poses), 1, 1)))
    capture = replace(short, skeleton=replace(short.skeleton, offsets=offsets), poses=poses)
    assert assemble([capture])[0].library.body.four_legged
