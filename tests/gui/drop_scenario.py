"""What test_window.py runs inside Blender."""

import sys
from pathlib import Path

import bpy
import gui

import motion_graphs
from motion_graphs.blender.features import background, current
from tests.blender.helpers import small_library, state

VIEWPORT, FOLDER = "VIEW_3D", Path(sys.argv[-1])


def drop(name):
    with gui.inside(VIEWPORT):
        files = {"directory": str(FOLDER), "files": [{"name": name}]}
        bpy.ops.motion_graphs.browse_clips("INVOKE_DEFAULT", True, **files)
    assert background.is_running("Import")
    yield from gui.settle()


def scenario():
    motion_graphs.register()
    gui.empty_scene()
    actor = small_library()
    with gui.inside(VIEWPORT):
        bpy.ops.export_scene.fbx(filepath=str(FOLDER / "actor.fbx"))
        bpy.data.batch_remove([actor, actor.data, *bpy.data.actions])
        bpy.ops.ed.undo_push()
    before = state()[0]

    yield from drop("actor.fbx")
    yield from gui.until(lambda: not background.is_running("Import"), "the file")
    assert len(current.library().data.motion_graphs.clips) == 4
    with gui.inside(VIEWPORT):
        bpy.ops.ed.undo()
    assert state()[0] == before
    print("the scenario ran to its end")


gui.play(scenario())
