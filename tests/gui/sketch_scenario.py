"""What test_window.py runs inside Blender."""

import bpy
import gui
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import references
from tests.blender.helpers import hips_track, small_library

VIEWPORT = "VIEW_3D"
NEAR = 0.15  # metres: a few pixels


def on_screen(place):
    region = gui.region(VIEWPORT)
    at = location_3d_to_region_2d(region, region.data, (place.real, place.imag, 0))
    return complex(region.x + at.x, region.y + at.y)


def draw(start, end):
    yield from gui.move(on_screen(start))
    gui.send("LEFTMOUSE", "PRESS", on_screen(start))
    for place in np.linspace(start, end, 12):
        yield from gui.move(on_screen(place))
    yield from gui.drop(on_screen(end))


def walks(armature, sketch, start, end):
    api.follow_path(armature, sketch)
    return np.abs(hips_track(armature)[[0, -1]] - [start, end]).max() < NEAR


def scenario():
    motion_graphs.register()
    gui.empty_scene()
    armature = small_library()
    api.build_graph(armature)
    with gui.inside(VIEWPORT):
        bpy.ops.view3d.view_axis(type="TOP")
    yield from gui.until(lambda: not gui.region(VIEWPORT).data.is_perspective, "the top view")
    yield from gui.settle(10)

    with gui.inside(VIEWPORT):
        bpy.ops.motion_graphs.draw_path("INVOKE_DEFAULT")
    yield from draw(-2 - 1j, 2 + 1j)
    assert walks(armature, bpy.context.scene.motion_graphs_bake.curve, -2 - 1j, 2 + 1j)

    with gui.inside(VIEWPORT):
        bpy.ops.wm.tool_set_by_id(name="builtin.annotate")
    yield from draw(2 - 2j, -2 + 0j)
    assert walks(armature, references.scene_annotation(), 2 - 2j, -2 + 0j)
    print("the scenario ran to its end")


gui.play(scenario())
