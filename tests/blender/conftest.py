"""Each test starts from an empty file, or from a saved one with a small library and its graph."""

import bpy
import pytest

import motion_graphs
from motion_graphs import api
from tests.blender.helpers import small_library


@pytest.fixture(scope="module")
def add_on():
    motion_graphs.register()
    yield
    motion_graphs.unregister()


@pytest.fixture
def empty(add_on):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    return bpy.context.scene


def saved(path, make_library):
    if not path.exists():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.render.fps = 30
        api.build_graph(make_library())
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return str(path)


@pytest.fixture(scope="module")
def built_file(add_on, tmp_path_factory):
    return saved(tmp_path_factory.getbasetemp() / "built.blend", small_library)


@pytest.fixture
def armature(built_file):
    bpy.ops.wm.open_mainfile(filepath=built_file)
    return bpy.context.active_object


@pytest.fixture
def actor(add_on, tmp_path_factory):
    """The whole sample, which also stands, jogs and waves."""
    path = saved(tmp_path_factory.getbasetemp() / "sample.blend", api.load_sample)
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.active_object
