import bpy
import numpy as np
import pytest

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import blobs, storage
from motion_graphs.blender.features import current
from motion_graphs.blender.features.graph import building
from motion_graphs.core.jobs.worker import Worker
from tests.blender.helpers import NAMES, add_object, heads, ops, state


def test_a_library_and_its_graph_can_be_appended(built_file, empty):
    with bpy.data.libraries.load(built_file) as (_, wanted):
        wanted.objects = ["Actor"]
    empty.collection.objects.link(armature := wanted.objects[0])
    assert current.library() == armature
    assert tuple(clip.name for clip in storage.load_library(armature).clips) == NAMES
    assert storage.load_graph(armature).transition_count > 0


def test_a_linked_library_is_read_only_and_bakes_onto_an_override(built_file, empty):
    with bpy.data.libraries.load(built_file, link=True) as (_, wanted):
        wanted.objects = ["Actor"]
    empty.collection.objects.link(armature := wanted.objects[0])
    with pytest.raises(api.LibraryError, match="linked"):
        api.build_graph(armature)
    with pytest.raises(api.RequestError, match="override"):
        api.random_walk(armature)
    own = armature.override_create(remap_local_usages=True)
    assert api.random_walk(own, seconds=1).frames == len(heads(own)) == 31


@pytest.mark.parametrize(
    "change",
    [
        lambda data: setattr(data.clips[1], "enabled", False),
        lambda data: setattr(data.clips[0], "first", 5),
        lambda data: setattr(data.joints[2], "weight", 7),
        lambda data: setattr(data, "window", 0.5),
    ],
)
def test_a_change_dates_the_graph_until_it_is_undone(armature, change):
    data = armature.data.motion_graphs
    data.clips[0].name = "renamed"
    assert not storage.is_out_of_date(data)
    bpy.ops.ed.undo_push()
    change(data)
    bpy.ops.ed.undo_push()
    assert storage.is_out_of_date(data)
    storage.load_library(armature)
    bpy.ops.ed.undo()
    armature = bpy.data.objects["Actor"]
    assert not storage.is_out_of_date(armature.data.motion_graphs)
    assert all(clip.enabled and not clip.first for clip in storage.load_library(armature).clips)


def test_a_duplicate_is_a_library_of_its_own(armature):
    twin = add_object("Twin", armature.data.copy())
    twin.data.motion_graphs.clips[0].enabled = False
    assert [storage.load_library(o).clips[0].enabled for o in (armature, twin)] == [True, False]


def test_the_last_active_library_stays_current(armature):
    twin = add_object("Twin", armature.data.copy())
    for active in (twin, add_object("Door")):
        bpy.context.view_layer.update()
        bpy.context.view_layer.objects.active = active
        active.select_set(True)
        bpy.context.view_layer.update()
    assert current.library() == twin


def test_a_deleted_library_is_let_go(armature):
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert current.library() is None
    assert not any(kept.users for kept in bpy.data.objects)


def test_weights_can_be_reset(armature):
    before = storage.load_library(armature).weights
    armature.data.motion_graphs.joints[0].weight = 9
    assert storage.load_library(armature).weights[0] == 9
    ops.reset_weights()
    np.testing.assert_array_equal(storage.load_library(armature).weights, before)


def test_a_newer_format_is_refused_untouched(armature):
    armature.data.motion_graphs.version = blobs.FORMAT_VERSION + 1
    before = state()
    for operator in (ops.build_graph, ops.random_walk, ops.add_actions):
        with pytest.raises(RuntimeError, match="newer"):
            operator()
    assert state() == before


def test_the_build_takes_its_arguments_and_forgets_them(armature):
    ops.build_graph(threshold=0.03, mirror=False)
    graph = storage.load_graph(armature)
    assert (graph.threshold, graph.settings.mirror) == (pytest.approx(0.03), False)
    ops.build_graph()
    settings = storage.load_graph(armature).settings
    assert (settings.threshold, settings.mirror) == (0, True)


def test_a_killed_worker_leaves_the_previous_graph(armature, monkeypatch):
    def killed(job):
        worker = Worker(job)
        worker.process.kill()
        return worker

    before = state()
    monkeypatch.setattr(building, "Worker", killed)
    with pytest.raises(api.GraphError, match="killed"):
        api.build_graph(armature, threshold=0.02, mirror=False)
    assert state() == before


def test_clips_that_cannot_connect_leave_the_previous_graph(armature):
    for item in armature.data.motion_graphs.clips:
        item.last = 3
    before = state()
    with pytest.raises(RuntimeError) as refusal:
        ops.build_graph()
    assert "worker" not in str(refusal.value)
    assert "Traceback" not in str(refusal.value)
    assert state() == before


def test_an_armature_deleted_during_its_build_is_reported(armature):
    build = building.Build(armature, 0, False)
    packed = armature.data.motion_graphs.graph.packed["bytes"]
    bpy.data.objects.remove(armature)
    with pytest.raises(api.GraphError, match="deleted"):
        build.store(packed)


def test_the_add_on_can_be_switched_off_and_on(armature):
    handlers = len(bpy.app.handlers.depsgraph_update_post)
    motion_graphs.unregister()
    try:
        assert len(bpy.app.handlers.depsgraph_update_post) < handlers
        assert not hasattr(bpy.context.scene, "motion_graphs_bake")
    finally:
        motion_graphs.register()
    assert storage.load_graph(armature).transition_count > 0
