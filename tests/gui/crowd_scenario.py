"""What test_window.py runs inside Blender."""

import bpy
import gui

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import member_properties
from motion_graphs.blender.features import background
from motion_graphs.blender.features.crowd import crowd_panel
from motion_graphs.blender.scene import actions
from tests.blender.helpers import add_curve, keys_of, small_library, state

VIEWPORT = "VIEW_3D"


def only_the_crowd_panel():
    for other in bpy.types.Panel.__subclasses__():
        for own in other.__subclasses__():
            if own.__name__.startswith("MOTIONGRAPHS") and own.is_registered:
                bpy.utils.unregister_class(own)
    crowd_panel.MOTIONGRAPHS_PT_crowd.bl_options = set()
    bpy.utils.register_class(crowd_panel.MOTIONGRAPHS_PT_crowd)


def scenario():
    motion_graphs.register()
    only_the_crowd_panel()
    gui.empty_scene()
    api.build_graph(small_library())
    curves = bpy.context.scene.motion_graphs_crowd.curves = bpy.data.collections.new("Paths")
    for line in [(-3, 0), (3, 0)], [(3, 0), (-3, 0)], [(0, -3), (0, 3)]:
        curves.objects.link(add_curve(line))
    yield from gui.open_sidebar(VIEWPORT)
    with gui.inside(VIEWPORT):
        bpy.ops.ed.undo_push()
    before = state()[0]

    button = yield from gui.find_button(VIEWPORT, "bake_crowd")
    yield from gui.click(button)
    assert background.is_running("Crowd")
    yield from gui.press("ESC", button)
    assert not background.is_running("Crowd")
    assert state()[0] == before

    yield from gui.click(button)
    yield from gui.until(lambda: not background.is_running("Crowd"), "the crowd")
    assert len(member_properties.in_scene()) == 3
    with gui.inside(VIEWPORT):
        bpy.ops.ed.undo()
        assert state()[0] == before
        bpy.ops.ed.redo()

    member = bpy.context.view_layer.objects.active = member_properties.in_scene()[0]
    keys = keys_of(actions.take_of(member))
    yield from gui.click_button(VIEWPORT, "rebake_member", across=0.7)
    assert keys_of(actions.take_of(member)) != keys
    print("the scenario ran to its end")


gui.play(scenario())
