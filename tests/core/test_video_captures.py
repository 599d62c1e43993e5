"""Captures as tools make them from video: in the camera's space, or with the hips fixed."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import Poses, to_local, to_world
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.library.assemble import adopt, assemble
from motion_graphs.core.library.sample import sample_captures
from tests.core.capture_helpers import heads, in_other_space


@functools.cache
def sample(name):
    return next(capture for capture in sample_captures() if capture.name == name)


def played(result, clip=0):
    return heads(result.library.clips[clip], result.library.skeleton)


def codes(result):
    return [notice.code for notice in result.notices]


def with_hips(capture, change):
    offsets = capture.poses.offsets.copy()
    change(offsets[:, 0])
    return replace(capture, poses=Poses(capture.poses.rotations, offsets))


@pytest.mark.parametrize("name", ["walk", "walk turn left", "jog"])
@pytest.mark.parametrize(("axis", "degrees"), [(0, 100), (0, -65), (0, 190), (1, 12)])
def test_a_tilted_floor_is_levelled(name, axis, degrees):
    tilted = in_other_space(sample(name), quat.about_axis(axis, np.radians(degrees)))
    (result,), (truth,) = assemble([tilted]), assemble([sample(name)])
    assert (codes(result), codes(truth)) == (["tilted_floor"], [])
    np.testing.assert_allclose(played(result)[..., 2], played(truth)[..., 2], atol=0.025)
    assert assemble([tilted], result.library)[0].new_clips == 0


def test_someone_standing_is_levelled_with_the_walks_of_that_camera():
    turn = quat.about_axis(0, np.radians(15))
    (result,) = assemble([in_other_space(sample(name), turn) for name in ("stand", "walk")])
    upright = played(assemble([sample("stand")])[0])
    np.testing.assert_allclose(
        played(result) - played(result)[0, 0], upright - upright[0, 0], atol=0.02
    )


def test_a_climb_is_no_tilt():
    walk = sample("walk")
    world = to_world(walk.skeleton.parents, walk.poses)
    world.heads[..., 2] -= 0.3 * world.heads[..., 1]
    assert codes(adopt([replace(walk, poses=to_local(walk.skeleton.parents, world))])) == []


@pytest.mark.parametrize("name", ["walk start turn left", "walk turn left", "jog"])
@pytest.mark.parametrize("axes", [2, 3], ids=["with its bounce", "all fixed"])
def test_pinned_hips_travel_by_the_planted_feet(name, axes):
    result = adopt([with_hips(sample(name), lambda hips: hips[:, :axes].fill(0))])
    found, truth = played(result)[: len(sample(name).poses), 0], heads(sample(name))[:, 0]
    way = quat.length(np.diff(truth, axis=0)).sum()
    assert quat.length(found - found[0] - truth + truth[0]).max() < 0.05 * way
    assert np.abs(found - truth)[:, 2].mean() < 0.02


def test_real_files_from_video_walk_on_the_floor(shared):
    names = "camera-space", "pinned-hips"
    results = [assemble(read_captures(shared / f"mocap/video/{n}.bvh").captures)[0] for n in names]
    assert [codes(result) for result in results] == [["tilted_floor"], ["travel_recovered"]]
    ways = []
    for result in results:
        lowest = played(result)[..., 2].min(axis=1)
        assert -0.01 < lowest.min() < lowest.max() < 0.06
        ways.append(quat.length(played(result)[:, 0] - played(result)[0, 0]))
    np.testing.assert_allclose(*ways, atol=0.2)
