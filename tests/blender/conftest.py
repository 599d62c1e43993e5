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


@pytest.fixture(scope="module")
def built_file(add_on, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "built.blend"
    if not path.exists():
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.render.fps = 30
        api.build_graph(small_library())
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return str(path)


@pytest.fixture
def armature(built_file):
    bpy.ops.wm.open_mainfile(filepath=built_file)
    return bpy.context.active_object
