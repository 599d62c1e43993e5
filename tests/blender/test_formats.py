"""What any release stored opens whole. formats/make.py says what is in each file."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import blobs, graph_edits, storage
from motion_graphs.blender.features.graph import trees
from motion_graphs.core.formats.shot_file import read_shots
from tests.blender.character_helpers import points

FOLDER = Path(__file__).with_name("formats")
VERSIONS = range(1, blobs.FORMAT_VERSION + 1)


@pytest.fixture(params=VERSIONS)
def library(request, add_on):
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / f"{request.param}.blend"))
    return bpy.data.objects["Actor"]


def test_the_clips_the_graph_and_its_edits_are_as_saved(library):
    clips = {clip.name: clip for clip in storage.load_library(library).clips}
    assert (clips["walk"].first, clips["walk turn left"].enabled) == (3, False)
    assert [(t.words, t.first, t.last) for t in clips["walk curve left"].tags] == [
        ("tired", 10, 200)
    ]
    assert not storage.is_out_of_date(library.data.motion_graphs)
    assert [edit.disabled for edit in graph_edits.load_edits(library)] == [True]
    assert trees.tree_of(library) == api.show_graph(library)
    assert api.random_walk(library, seconds=2, tags="tired").pieces[0].clip == "walk curve left"


def test_a_take_on_a_character_can_be_redone_and_rebaked(library):
    hero, take = bpy.data.objects["Hero"], takes.playing(library)
    assert take.name == "To the door"
    assert takes.read_report(take).arrivals[0].name == "Door"
    redone = api.redo_range(library, 10, 55)
    assert redone.frames == 61
    assert "copy_kept" not in [notice.code for notice in redone.notices], "it was never edited"
    bpy.data.objects["Door"].location.x = 0.5
    assert api.rebake(library).frames == 61
    np.testing.assert_allclose(points(hero, ["root"])[-1, 0], (0.5, -2, 0), atol=0.08)


def test_a_take_keeps_its_clips_through_a_note(library):
    before = takes.read_report(takes.playing(library))
    bpy.data.objects["Hero"].motion_graphs_route.waypoints[0].seconds = 2.1
    after = api.rebake(library)
    assert after.frames == 64
    assert [(p.clip, p.first) for p in after.pieces] == [(p.clip, p.first) for p in before.pieces]


def test_a_member_of_a_crowd_can_be_rebaked(library):
    extra = bpy.data.objects["Extra"]
    assert api.rebake_member(extra, seed=1).met
    np.testing.assert_allclose(points(extra, ["root"])[-1, 0], (3, -2, 0), atol=0.08)


@pytest.mark.parametrize("library", VERSIONS[1:], indirect=True)
def test_cues_and_an_animal_are_as_saved(library):
    assert len(bpy.data.objects["Hero"].motion_graphs_cues.cues) == 1
    dog = bpy.data.objects["Dog"]
    saved = takes.read_report(takes.playing(dog)).all_footfalls
    assert len(saved) == 4
    assert api.rebake(dog).all_footfalls == saved


def test_the_first_shot_file_still_reads():
    door, route = read_shots(FOLDER / "1.toml")
    assert (door.name, door.target.place) == ("door", (1, -3))
    assert door.options == {"tags": "walk", "seconds": 3}
    assert [(mark.place, mark.options) for mark in route.route] == [("Door", {"seconds": 2})]


def test_a_file_that_is_saved_again_holds_its_library_once(library, tmp_path):
    """Blender 5 copies an older file's properties to a new place."""
    clip = library.data.motion_graphs.clips[0].packed["bytes"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"), compress=False)
    assert (tmp_path / "again.blend").read_bytes().count(clip) == 1
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    assert api.rebake(bpy.data.objects["Actor"]).frames == 61
