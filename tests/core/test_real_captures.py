import re
from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base import quat
from motion_graphs.core.base.skeleton import Poses, WorldPoses, rest_heads, to_local, to_world
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.library.assemble import assemble
from motion_graphs.core.library.floor import ball_height
from motion_graphs.core.library.mirror import mirror
from tests.core.capture_helpers import heads

LEFT = re.compile(r"left|^l(?!ower)|_l$", re.IGNORECASE)


def check_figure(library):
    skeleton, body = library.skeleton, library.body
    rest, left = rest_heads(skeleton), body.legs[0]
    assert 0.8 < body.hip_height < 1.15
    assert 1.4 < (rest + skeleton.tips)[:, 2].max() < 2
    assert np.abs(rest[body.hips, :2]).max() < 1e-6
    assert quat.length(skeleton.tips).min() > 0.003
    assert LEFT.search(skeleton.names[left.thigh])
    assert re.search("foot|ankle", skeleton.names[left.ankle], re.IGNORECASE)
    assert rest[left.thigh, 0] > 0 > left.ball[1]
    assert left.hinge[0] > 0.85
    assert 0 < rest[left.ankle, 2] + left.ball[2] < 0.05
    counted = [name for name, weight in zip(skeleton.names, library.weights, strict=True) if weight]
    assert sum(bool(re.search("hand|wrist", name, re.IGNORECASE)) for name in counted) == 2
    for joint, twin in enumerate(body.twins):
        if re.search("left|_l$", skeleton.names[joint], re.IGNORECASE):
            assert re.search("right|_r$", skeleton.names[twin], re.IGNORECASE)
    assert quat.length(rest[body.twins] * [-1, 1, 1] - rest).max() < 0.1


def test_every_dialect_stands_upright_at_human_size(shared):
    files = sorted((shared / "mocap/dialects").glob("*.bvh"))
    assert files
    for file in files:
        (result,) = assemble(read_captures(file).captures)
        library = result.library
        check_figure(library)
        heights = np.median(heads(library.clips[0], library.skeleton)[..., 2], axis=0)
        assert 0.8 < heights[library.body.hips] < 1.2, file.name
        assert heights.max() > 1.3, file.name


def test_every_quirk_gives_the_clean_motion(shared):
    folder = shared / "mocap/quirks"
    clean = assemble(read_captures(folder / "clean.bvh").captures)[0].library
    expected = heads(clean.clips[0], clean.skeleton)
    for file in folder.glob("*.bvh"):
        reading = read_captures(file)
        results = assemble(reading.captures)
        assert len(results) == (2 if file.stem == "two-actors" else 1)
        assert bool(reading.notices) == file.stem.startswith(("count", "last")), file.name
        library = results[0].library
        check_figure(library)
        found = heads(library.clips[0], library.skeleton)[:, library.body.travels]
        np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=file.name)


def test_clips_on_the_ground_join_alone_the_right_way_up(shared):
    captures = read_captures(shared / "mocap/accad").captures
    library = assemble(captures)[0].library
    for capture, clip in zip(captures[:15], library.clips, strict=False):
        others = tuple(other for other in library.clips if other is not clip)
        (result,) = assemble([capture], replace(library, clips=others))
        assert result.joined
        np.testing.assert_allclose(result.library.clips[-1].poses.offsets, clip.poses.offsets)


@pytest.mark.parametrize(("name", "floor"), [("cmu16", 0.01), ("accad", 0.02), ("bandai", 0.003)])
def test_a_folder_is_one_level_library_that_mirrors(shared, name, floor):
    (result,) = assemble(read_captures(shared / "mocap" / name).captures)
    library = result.library
    check_figure(library)
    parents, body = library.skeleton.parents, library.body
    toes, levels, misses = [leg.toe for leg in body.legs], [], []
    for clip in library.clips[::4]:
        world = to_world(parents, clip.poses)
        still = quat.length(np.diff(world.heads[:, toes], axis=0)) * clip.fps < 0.2
        if still.mean() > 0.2:
            levels.append(np.median(world.heads[1:, toes, 2][still]))
        wanted = world.heads[:, body.twins] * [-1, 1, 1]
        mirrored = to_local(parents, WorldPoses(mirror(body, world), wanted))
        offsets = clip.poses.offsets.copy()
        offsets[:, : body.hips + 1] = mirrored.offsets[:, : body.hips + 1]
        found = to_world(parents, Poses(mirrored.rotations, offsets)).heads
        misses.append(quat.length(found - wanted))
    assert np.percentile(np.abs(np.array(levels) - ball_height(library.skeleton, body)), 80) < floor
    assert np.concatenate(misses).mean() < 0.01
    assert np.concatenate(misses).max() < 0.03
