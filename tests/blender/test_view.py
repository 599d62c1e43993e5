"""The tree and the edits, with no window."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.bake.takes import read_trail
from motion_graphs.blender.data import storage
from motion_graphs.blender.data.graph_edits import edited_graph, load_edits
from motion_graphs.blender.features.graph import picture_sources, transition_preview, trees
from motion_graphs.blender.scene import clip_actions
from motion_graphs.core.picture.walk_overlay import cuts_of
from tests.blender.helpers import NAMES, hips_track, ops, state


def first_transition(report):
    a, b = report.pieces[:2]
    return api.ClipFrame(a.clip, a.last, a.mirrored), api.ClipFrame(b.clip, b.first, b.mirrored)


def cuts(armature, report):
    return cuts_of(storage.load_library(armature), report)


def test_the_one_tree_has_a_node_for_each_clip_and_keeps_what_was_moved(armature):
    assert ops.show_graph() == {"FINISHED"}
    tree = api.show_graph(armature)
    assert list(bpy.data.node_groups) == [tree] and not tree.links
    assert set(tree.nodes.keys()) == {*NAMES, "Distance Map", "Coverage"}
    tree.nodes["walk"].location = 900, 900
    tree.nodes.remove(tree.nodes["walk turn left"])
    storage.writable(armature).clips["walk"].name = "stroll"
    api.build_graph(armature)
    api.show_graph(armature)
    assert tree.nodes["stroll"].location[:] == (900, 900) and "walk turn left" in tree.nodes
    ops.arrange_graph()
    assert tree.nodes["stroll"].location[:] != (900, 900)


def test_a_duplicate_library_gets_a_tree_of_its_own(armature):
    tree, copy = api.show_graph(armature), armature.copy()
    copy.data = armature.data.copy()
    bpy.context.scene.collection.objects.link(copy)
    assert api.show_graph(copy) != tree and api.show_graph(armature) == tree


def test_a_linked_library_is_shown_and_not_edited(built_file, empty):
    with bpy.data.libraries.load(built_file, link=True) as (_, linked):
        linked.objects = ["Actor"]
    armature = linked.objects[0]
    empty.collection.objects.link(armature)
    assert api.show_graph(armature) == api.show_graph(armature)
    with pytest.raises(api.LibraryError, match="linked"):
        api.clear_edits(armature)


def test_a_ban_holds_through_a_rebuild_with_a_new_clip_and_a_reopening(armature, tmp_path):
    report = api.random_walk(armature)
    banned = cuts(armature, report)[-1]
    bpy.context.scene.frame_set(report.pieces[-1].take_frame + 2)
    assert ops.ban_transition() == {"FINISHED"}
    assert not any(map(banned.is_near, cuts(armature, takes.read_report(takes.playing(armature)))))

    library = storage.load_library(armature)
    more = replace(library.clips[1], name="more", key=7)
    clip_actions.add(armature, replace(library, clips=(*library.clips, more)), 1)
    api.build_graph(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "edited.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "edited.blend"))
    armature = bpy.data.objects["Actor"]
    assert load_edits(armature)[0].cut.is_near(banned)
    assert not any(map(banned.is_near, cuts(armature, api.random_walk(armature))))


def test_edits_from_a_script_change_the_graph_that_bakes_use(armature):
    ends, built = first_transition(api.random_walk(armature)), storage.load_graph(armature)
    api.disable_transition(armature, *ends)
    assert edited_graph(armature) is edited_graph(armature)
    assert edited_graph(armature).transition_count < built.transition_count
    api.disable_transition(armature, *ends, disabled=False)
    assert edited_graph(armature) is built
    assert api.set_blend(armature, *ends, 0.2) == pytest.approx(0.2)
    cost = api.add_transition(
        armature, api.ClipFrame("walk", 40), api.ClipFrame("walk start turn left", 10)
    )
    assert cost > built.threshold
    assert edited_graph(armature).transition_count == built.transition_count + 2
    api.clear_edits(armature)
    assert edited_graph(armature) is built


@pytest.mark.parametrize(
    ("call", "source", "cause"),
    [
        (api.disable_transition, ("walk", 40), "No transition leads"),
        (api.add_transition, ("walk", 0), "no room"),
        (api.add_transition, ("walk", -1), "has frames 0 to"),
        (api.add_transition, ("skip", 9), "no clip named"),
    ],
)
def test_a_wrong_edit_is_refused(armature, call, source, cause):
    with pytest.raises(api.GraphError, match=cause):
        call(armature, api.ClipFrame(*source), api.ClipFrame("walk start turn left", 10))
    assert not load_edits(armature)


def test_a_preview_loops_the_pick_and_gives_the_take_back(armature):
    api.random_walk(armature)
    tree, scene, before = api.show_graph(armature), bpy.context.scene, state()
    ops.pick_at_playhead()
    ops.play_transition()
    assert scene.use_preview_range and 10 < scene.frame_preview_end < 65
    assert np.abs(np.diff(hips_track(armature))).max() < 0.1
    tree.blend = 0.2
    assert tree.blend == pytest.approx(0.2) and picture_sources.preview_of(armature)
    scene.frame_set(1)
    ops.play_transition()
    assert state() == before and not scene.use_preview_range


def test_a_ban_during_a_loop_is_of_the_transition_that_loops(armature):
    used = cuts(armature, api.random_walk(armature, seconds=20))
    api.show_graph(armature)
    ops.pick_at_playhead()
    ops.play_transition()
    ops.step_pick()
    looping = transition_preview.looping(armature)
    assert not looping.is_near(used[0])
    ops.ban_transition()
    assert [edit.cut.is_near(looping) for edit in load_edits(armature)] == [True]
    assert takes.playing(armature)


def test_a_take_is_rebaked_from_a_loop_and_says_when_it_needs_to_be(armature):
    api.random_walk(armature)
    api.show_graph(armature)
    ops.pick_at_playhead()
    ops.play_transition()
    assert not picture_sources.uses_disabled(armature)
    ops.switch_transition()
    assert picture_sources.uses_disabled(armature)
    ops.stop_and_rebake()
    assert takes.playing(armature) and not picture_sources.uses_disabled(armature)


def test_a_ban_that_a_rebake_would_not_reach_is_refused(armature):
    first = api.random_walk(armature)
    whole = api.random_walk(armature, extend=True)
    with pytest.raises(api.RequestError, match="earlier part"):
        api.ban_transition(armature, 1 + first.pieces[1].take_frame)
    assert not load_edits(armature)
    api.ban_transition(armature, whole.frames)
    assert len(load_edits(armature)) == 1


def test_an_edit_whose_transition_has_gone_can_be_taken_back(armature):
    ends = first_transition(api.random_walk(armature))
    api.disable_transition(armature, *ends)
    storage.writable(armature).clips[ends[0].clip].last = ends[0].frame - 5
    api.build_graph(armature)
    api.disable_transition(armature, *ends, disabled=False)
    assert not load_edits(armature)


def test_an_end_that_is_no_clip_frame_is_refused(armature):
    with pytest.raises(api.GraphError, match="give ClipFrame"):
        api.add_transition(armature, ("walk", 40), ("walk", 10))


def test_the_dials_are_each_librarys_own_and_follow_its_builds(armature):
    dials, other = armature.data.motion_graphs_dials, armature.data.copy().motion_graphs_dials
    dials.automatic = False
    assert dials.centimetres == pytest.approx(100 * storage.load_graph(armature).threshold)
    dials.centimetres = 2
    assert (dials.automatic, dials.centimetres, dials.mirror) == (False, 2, True)
    assert other.automatic
    api.build_graph(armature, threshold=0.05, mirror=False)
    assert (dials.automatic, round(dials.centimetres, 3), dials.mirror) == (False, 5, False)


def test_the_trail_lies_under_the_hips(armature):
    armature.location, armature.rotation_euler.z, armature.scale = (3, 1, 2), 1.0, (2, 2, 2)
    api.random_walk(armature, seconds=3)
    matrix = np.array(armature.matrix_world)
    track = read_trail(takes.playing(armature)).track @ matrix[:3, :3].T + matrix[:3, 3]
    assert track[:, 0] + 1j * track[:, 1] == pytest.approx(hips_track(armature), abs=1e-3)
    assert track[:, 2] == pytest.approx(2, abs=0.1)


def test_the_tree_goes_with_its_library(armature):
    tree = api.show_graph(armature)
    bpy.data.objects.remove(armature)
    assert trees.owner_of(tree) is None
    bpy.data.orphans_purge(do_recursive=True)
    assert not bpy.data.node_groups and not bpy.data.armatures


def test_disabling_the_add_on_leaves_no_handler(armature):
    api.show_graph(armature)
    motion_graphs.unregister()
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    left = [
        f for own in lists if isinstance(own, list) for f in own if "motion_graphs" in f.__module__
    ]
    motion_graphs.register()
    assert not left
    assert "walk" in api.show_graph(armature).nodes
