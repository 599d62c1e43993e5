"""What test_window.py runs inside Blender: its own layout at 1080p, and notes on the Timeline."""

import bpy
import gui
from bpy_extras.view3d_utils import location_3d_to_region_2d

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import memo
from motion_graphs.blender.features import current
from motion_graphs.blender.features.graph import overlay, trees
from motion_graphs.blender.features.shot import clip_picker, timeline
from motion_graphs.core.picture.timeline_strips import ARRIVAL, CUE
from tests.blender.helpers import add_object, small_library

VIEWPORT, TIMELINE, EDITOR = "VIEW_3D", "DOPESHEET_EDITOR", "NODE_EDITOR"


def strip(kind, index):
    """The strip, and a function from its frames to the window's pixels."""
    shown, region = timeline.shown_in(gui.area(TIMELINE)), gui.region(TIMELINE)
    lanes = shown.lanes
    own, row = next(
        pair
        for pair in zip(lanes.strips, lanes.rows, strict=True)
        if (pair[0].kind, pair[0].index) == (kind, index)
    )
    low = -1j * (row + 0.5) * lanes.height
    return own, lambda f: shown.placement(shown.view.x(f) + low) + complex(region.x, region.y)


def bake():
    armature = small_library()
    api.build_graph(armature)
    for name, place in (("Door", (0, -4, 0)), ("Desk", (1, -8, 0))):
        api.add_waypoint(armature, add_object(name, location=place))
    api.add_look(armature, bpy.data.objects["Desk"], 20, 60)
    bpy.context.scene.motion_graphs_bake.goal = "follow_route"
    yield from gui.open_sidebar(VIEWPORT)
    button = yield from gui.find_button(VIEWPORT, "follow_route")
    yield from gui.click(button)
    yield from gui.until(lambda: gui.area(TIMELINE).height > 150, "room for the strips")
    yield from gui.settle(8)
    assert button.imag - gui.region(VIEWPORT).y > 350, "no room under Bake for its warnings"
    assert not timeline.shown_in(gui.area(TIMELINE)).cramped


def drag_strips():
    desk, at = strip(ARRIVAL, 1)
    yield from gui.pull(at(desk.first), at(desk.first - 20))
    gui.send("ESC", "PRESS", at(desk.first - 20))
    yield from gui.drop(at(desk.first - 20))
    assert strip(ARRIVAL, 1)[0] == desk, "Esc did not cancel the drag"
    yield from gui.drag(at(desk.first), at(desk.first + 9))
    assert takes.playing(current.library()).frame_range[1] == desk.first + 9

    look, at = strip(CUE, 0)
    yield from gui.drag(at(look.last), at(look.last + 15))
    assert current.library().motion_graphs_cues.cues[0].last == 75
    yield from gui.press("Z", at(30), ctrl=True)
    assert (strip(CUE, 0)[0].last, strip(ARRIVAL, 1)[0].first) == (60, desk.first + 9)
    assert bpy.context.scene.frame_current == 1


def pick_a_clip():
    at = complex(gui.region(VIEWPORT, "UI").x + 100, 700)
    yield from gui.move(at)
    with gui.inside(VIEWPORT, "UI"):
        bpy.ops.wm.call_panel(name="MOTIONGRAPHS_PT_pick_perform")
    yield from gui.settle()
    yield from gui.click(at - 50j)
    waypoint = current.library().motion_graphs_route.waypoints[1]
    yield from gui.until(lambda: memo.last(current.library(), "clip figure"), "the preview")
    assert memo.last(current.library(), "clip figure").name == waypoint.perform
    clip_picker.preview.until = 0
    yield from gui.press("ESC", at)


def show_graph():
    armature = current.library()
    gui.area(VIEWPORT).spaces[0].region_3d.view_location = -4, -4, 0
    with gui.inside(VIEWPORT, "UI"):
        bpy.ops.motion_graphs.show_graph("INVOKE_DEFAULT")
    yield from gui.until(lambda: gui.area(EDITOR), "the graph's editor")
    yield from gui.settle(8)
    region, (left, right) = gui.region(VIEWPORT), overlay.free_span(gui.area(VIEWPORT))
    for bone in armature.pose.bones:
        x, y = location_3d_to_region_2d(region, region.data, armature.matrix_world @ bone.head)
        assert left < x < right and 0 < y < region.height, "the character is out of view"
    place, (left, right) = (
        overlay.placement_of(gui.region(EDITOR)),
        overlay.free_span(gui.area(EDITOR)),
    )
    for node in trees.card_nodes(trees.tree_of(armature)).values():
        corner = place(trees.corner_of(node))
        assert left <= corner.real <= right - node.width * place.scale, f"{node.name} is covered"


def scenario():
    gui.empty_scene()
    # Less to draw, with no graphics card.
    bpy.context.preferences.system.viewport_aa = "OFF"
    gui.area(VIEWPORT).spaces[0].overlay.show_floor = False
    for step in (bake, drag_strips, pick_a_clip, show_graph):
        yield from step()
    print("the scenario ran to its end")


motion_graphs.register()
gui.play(scenario())
