"""The largest jobs, and what happens past them or on a machine that cannot hold them."""

import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.scene import clip_actions, rays, rig
from motion_graphs.blender.scene.meshes import Faces, faces_of
from motion_graphs.cli.scenery import mesh_of
from motion_graphs.core.library.assemble import adopt
from motion_graphs.core.library.sampling import concatenate
from tests.blender.helpers import add_curve, add_object, captures, state
from tests.conftest import ROOT

# Limits only itself, once all is loaded. It may then have 300 MB more, or write files of 200 kB.
LIMITED = """
import resource, sys, bpy
from motion_graphs.cli import commands, main
held = next(int(row.split()[1]) for row in open("/proc/self/status") if "VmData" in row) << 10
kind, most = {"memory": (resource.RLIMIT_DATA, held + 300_000_000)}.get(
    sys.argv.pop(1), (resource.RLIMIT_FSIZE, 200_000)
)
resource.setrlimit(kind, (most, most))
main()
"""


def hills(side, size):
    """(quads, 4, 3) with so many vertices along a side."""
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, side)] * 2, indexing="ij")
    points = np.stack([x, y, 0.1 * np.sin(x) * np.cos(y)], axis=-1)
    corners = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def refused(match, call, *arguments, **options):
    before = state()
    with pytest.raises(api.RequestError, match=match):
        call(*arguments, **options)
    assert state() == before


def test_a_take_of_over_an_hour_is_refused_however_it_comes_about(actor):
    far, near = add_object("Far", location=(9000, 0, 0)), add_object("Near", location=(2, 0, 0))
    refused("3600", api.random_walk, actor, seconds=14400)
    refused("limit .* is 3,600 s", api.reach_target, actor, far)
    refused("limit .* is 3,600 s", api.follow_path, actor, add_curve([(0, 0), (9000, 0)]))
    refused("limit is 20,000 m", api.follow_path, actor, add_curve([(0, 0), (9e5, 0)]))
    refused("limit .* is 3,600 s", api.chase, actor, near, seconds=3700)
    for mark in near, add_object("Next", location=(4, 0, 0)):
        api.add_waypoint(actor, mark, wait=2000)
    refused("limit .* is 3,600 s", api.follow_route, actor)
    bpy.context.scene.render.fps = 240
    refused("at 240 fps is 458 s", api.random_walk, actor, seconds=500)


@pytest.mark.parametrize(
    ("count", "metres", "words"), [(501, 5, "501 members"), (60, 400, "in all")]
)
def test_too_large_a_crowd_is_refused(armature, count, metres, words):
    curves = bpy.data.collections.new("Curves")
    for lane in range(count):
        curves.objects.link(add_curve([(0, lane), (metres, lane)]))
    refused(words, api.bake_crowd, armature, curves)


def test_a_set_with_too_many_vertices_is_refused_counting_its_instances(armature):
    field = add_object("Field", mesh_of(hills(30, 40)))
    field.instance_type = "VERTS"
    add_object("Rock", mesh_of(hills(30, 1))).parent = field
    refused('"Field" has 11,3.* 10,000,000', api.random_walk, armature, ground=field)
    (rocks := bpy.data.collections.new("Rocks")).objects.link(field)
    refused("obstacles has .* 5,000,000", api.random_walk, armature, obstacles=rocks)


def test_a_landscape_takes_little_memory_to_stand_on(empty):
    land = add_object("Land", mesh_of(hills(400, 200)))
    tracemalloc.start()
    ground = rays.Rays(faces_of([land], "Land", 10**7))
    depth = ground.cast(np.array([[1.5, 0, 1]]), np.array([[0, 0, -1.0]]))[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert depth == pytest.approx(0.9, abs=0.01)
    assert peak < 70 * len(land.data.vertices)


def test_rays_at_a_divided_mesh_meet_what_they_would_at_the_whole(monkeypatch):
    quads, random = hills(40, 12), np.random.default_rng(0)
    faces = Faces.apart(np.r_[quads[:, :3], quads[:, [0, 2, 3]]])
    origins = np.c_[random.uniform(-7, 7, (500, 2)), np.full(500, 0.2)]
    ways = np.c_[random.uniform(-1, 1, (500, 2)), -np.ones(500)]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    whole = rays.Rays(faces).cast(origins, ways)
    monkeypatch.setattr(rays, "_TREE_SIZE", 50)
    monkeypatch.setattr(rays, "_SAMPLE", 20)
    np.testing.assert_allclose(rays.Rays(faces).cast(origins, ways), whole, atol=1e-5)
    assert 0.6 < np.isfinite(whole[0]).mean() < 0.9


def test_one_long_clip_is_not_keyed_until_it_is_previewed(empty, tmp_path):
    library = adopt(captures()[:1]).library
    (clip,) = library.clips
    laps = int(700 * clip.fps / len(clip.poses))
    clip = replace(clip, poses=concatenate([clip.poses] * laps), captured=0)
    library = replace(library, clips=(clip,))
    armature = rig.add_armature("Actor", library)
    clip_actions.add(armature, library, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
    assert (tmp_path / "a.blend").stat().st_size < 2 * clip.poses.rotations.nbytes
    action = clip_actions.action_of(armature, armature.data.motion_graphs.clips[0])
    assert np.ptp(action.frame_range[:]) > 690 * 30


@pytest.mark.skipif(sys.platform != "linux", reason="it needs resource limits, and /proc")
@pytest.mark.parametrize(
    ("lack", "words", "cause"),
    [
        ("memory", "bake FILE --wander --seconds 3000 -o a.blend", "not enough memory"),
        ("disk", "bake FILE --wander --seconds 60 -o a.glb", "a.glb could not be written: File"),
        ("disk", "build --onto FILE -o a.blend", "no room on the disk|could not be written"),
        ("stdout", "info FILE", "result could not be written: No space"),
    ],
)
def test_a_shortage_gives_one_line_and_status_1(built_file, tmp_path, lack, words, cause):
    words = [built_file if word == "FILE" else word for word in words.split()]
    with open("/dev/full" if lack == "stdout" else os.devnull, "w") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", LIMITED, lack, *words, "--quiet"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(tmp_path)},
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            timeout=60,
        )
    (line,) = (own for own in done.stderr.splitlines() if not own.startswith("warning"))
    assert any(own in line for own in cause.split("|"))
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
