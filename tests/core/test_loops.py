import functools
from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base.skeleton import Poses, at_height, from_above
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.library.assemble import adopt, assemble
from motion_graphs.core.library.game_loops import as_captured
from motion_graphs.core.library.sample import sample_captures


@functools.cache
def stride():
    """One stride of the sample's walk, closed into a loop on the spot; and its true velocity."""
    walk = next(capture for capture in sample_captures() if capture.name == "walk")
    turns = walk.poses.rotations
    period = 20 + np.abs(turns[50:80] - turns[30]).sum(axis=(1, 2)).argmin()
    poses = walk.poses[np.arange(30, 31 + period)]
    travel = poses.offsets[-1, 0] - poses.offsets[0, 0]
    share = np.linspace(0, 1, period + 1)[:, None, None]
    rotations, offsets = (v - share * (v[-1] - v[0]) for v in (poses.rotations, poses.offsets))
    rotations /= np.linalg.norm(rotations, axis=-1, keepdims=True)
    return replace(walk, poses=Poses(rotations, offsets)), complex(*travel[:2]) * walk.fps / period


@pytest.mark.parametrize("end", [None, -1], ids=["first frame repeated", "not repeated"])
def test_a_loop_on_the_spot_travels_and_repeats(end):
    capture, velocity = stride()
    period = len(capture.poses) - 1
    library = adopt([replace(capture, poses=capture.poses[:end])]).library
    (clip,) = library.clips
    assert abs(clip.drift - velocity) < 0.03 * abs(velocity)
    assert len(clip.poses) > 3 * period
    hips = clip.poses.offsets[:, 0]
    assert np.ptp(hips[period:] - hips[:-period], axis=0).max() < 1e-4
    shown = as_captured(library, clip).offsets
    np.testing.assert_allclose(shown[..., :2], capture.poses.offsets[:end, :, :2], atol=1e-5)


def test_clips_that_travel_or_gesture_are_left_alone():
    captures = [capture for capture in sample_captures() if capture.name != "stand"]
    assert [clip.name for clip in adopt(captures).library.clips if clip.drift] == []


@pytest.mark.parametrize("end", [None, -1], ids=["first frame repeated", "not repeated"])
def test_a_loop_that_travels_is_laid_end_to_end(end):
    capture, velocity = stride()
    offsets = capture.poses.offsets.copy()
    offsets[:, 0] += at_height(velocity * np.arange(len(offsets)) / capture.fps)
    poses = Poses(capture.poses.rotations, offsets)[:end]
    (clip,) = adopt([replace(capture, poses=poses)]).library.clips
    assert (clip.captured, clip.drift) == (len(poses), 0)
    assert len(clip.poses) > 3 * len(poses)
    steps = np.diff(from_above(clip.poses.offsets[:, 0])) * clip.fps
    period = len(offsets) - 1
    np.testing.assert_allclose(steps[period:], steps[:-period], atol=0.02)
    assert abs(steps.mean() - velocity) < 0.01


def test_no_real_capture_is_taken_for_a_loop_or_changed(shared):
    for folder in "accad", "cmu14":
        (result,) = assemble(read_captures(shared / "mocap" / folder).captures)
        assert result.notices == ()
        assert [clip.name for clip in result.library.clips if clip.captured] == []
