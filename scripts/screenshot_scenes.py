"""What screenshots.py runs inside Blender."""

import math
import subprocess
import sys
from pathlib import Path
from typing import Any

import gui
from gui import bpy
from mathutils import Euler

import motion_graphs
from motion_graphs import api
from motion_graphs.blender.data import storage
from motion_graphs.blender.features.graph import editor, graph_commands, trees
from motion_graphs.blender.features.shot import clip_picker, timeline_room

EDITOR, VIEWPORT = "NODE_EDITOR", "VIEW_3D"
SEEDS = 8
COLOURS = 256  # in a picture: it keeps the files small
ROUTE: tuple[tuple[str, tuple[float, float], dict[str, Any]], ...] = (
    ("Gate", (0.0, -4.0), {}),
    ("Desk", (3.2, -6.5), {"wait": 1.0}),
    ("Door", (2.6, -11.5), {}),
)


def save(name: str, *parts: Any) -> gui.Steps:
    """The box around these areas or regions."""
    file = Path(sys.argv[-1], f"{name}.png")
    yield from gui.screenshot(file)
    left, right = min(p.x for p in parts), max(p.x + p.width for p in parts)
    bottom, top = min(p.y for p in parts), max(p.y + p.height for p in parts)
    box = f"{right - left}x{top - bottom}+{left}+{gui.window().height - top}"
    small = ["+repage", "+dither", "-colors", str(COLOURS), "-strip"]
    subprocess.run(["mogrify", "-crop", box, *small, file], check=True)
    print(f"{file.name}: {file.stat().st_size // 1000} kB")


def bake_route(armature: Any) -> api.Report:
    for name, (x, y), options in ROUTE:
        mark = bpy.data.objects.new(name, None)
        mark.location, mark.empty_display_size = (x, y, 0), 0.01
        bpy.context.scene.collection.objects.link(mark)
        api.add_waypoint(armature, mark, **options)

    scene = bpy.context.scene.motion_graphs_bake
    scene.goal, scene.start_still, scene.stop = "follow_route", True, True

    def bake(seed: int) -> api.Report:
        return api.follow_route(armature, start_still=True, stop=True, seed=seed)

    # The take with the fewest arrows is the easiest to follow.
    return bake(min(range(SEEDS), key=lambda seed: bake(seed).transitions))


def tidy_viewport(armature: Any) -> None:
    space = gui.area(VIEWPORT).spaces.active
    space.show_region_toolbar = space.show_region_tool_header = space.show_gizmo = False
    for name in (
        "cursor",
        "text",
        "axis_x",
        "axis_y",
        "bones",
        "object_origins",
        "relationship_lines",
    ):
        setattr(space.overlay, f"show_{name}", False)
    space.shading.color_type = "MATERIAL"
    armature.select_set(False)
    view = space.region_3d
    view.view_rotation = Euler((math.radians(58), 0, math.radians(4))).to_quaternion()
    view.view_location, view.view_distance = (1.8, -7.2, 0), 7.6


def select(tree: Any, *names: str) -> None:
    for node in tree.nodes:
        node.select = node.name in names


def frame(armature: Any, tree: Any, plots: bool) -> gui.Steps:
    tree.show_map = tree.show_coverage = plots
    trees.fill(armature, tree)
    yield from gui.settle()
    editor.frame(gui.window(), gui.area(EDITOR))
    yield from gui.settle()


def shot(armature: Any, report: api.Report) -> gui.Steps:
    """The sidebar, the picker and the strips."""
    gate, desk, _ = (arrival.take_frame + 1 for arrival in report.arrivals)
    api.add_look(armature, bpy.data.objects["Desk"], gate - 30, desk - 25)
    api.add_gesture(armature, "wave", desk + 50, part="RIGHT_ARM")
    api.rebake(armature)
    timeline_room.enlarge_soon(gui.window().screen, 0)
    yield from gui.settle(12)
    yield from gui.open_sidebar(VIEWPORT)
    view = gui.area(VIEWPORT).spaces.active.region_3d
    before = view.view_rotation.copy(), view.view_location.copy(), view.view_distance
    view.view_rotation = Euler((math.radians(62), 0, math.radians(78))).to_quaternion()
    view.view_location, view.view_distance = (2.4, -4.6, -0.3), 12.5
    clip_picker.LINGERS = gui.PATIENCE
    clip_picker.show(storage.readable(armature).clips["wave"], "RIGHT_ARM")
    yield from save("shot", gui.area(VIEWPORT), gui.area("DOPESHEET_EDITOR"))
    clip_picker.preview.until = 0
    gui.area(VIEWPORT).spaces.active.show_region_ui = False
    view.view_rotation, view.view_location, view.view_distance = before


def scenes() -> gui.Steps:
    gui.empty_scene()
    armature = api.load_sample()
    api.build_graph(armature)
    report = bake_route(armature)
    bpy.context.scene.frame_set(report.arrivals[1].take_frame - 50)
    tidy_viewport(armature)
    yield from shot(armature, report)
    yield from gui.fill_window(VIEWPORT)

    tree: Any = graph_commands.show_graph(armature)
    with gui.inside(VIEWPORT):
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.27)
    yield from gui.settle()
    graph = max(gui.window().screen.areas, key=lambda area: area.width)
    graph.ui_type = tree.bl_idname
    space = graph.spaces.active
    space.node_tree, space.show_region_ui, space.show_region_toolbar = tree, False, False
    tree.from_clip, tree.to_clip = "walk stop", "walk turn left"
    yield from frame(armature, tree, plots=True)
    yield from save("graph", gui.region(VIEWPORT), gui.region(EDITOR))

    yield from gui.fill_window(EDITOR)
    yield from gui.open_sidebar(EDITOR)
    select(tree, "walk turn left", "walk stop")
    with gui.inside(EDITOR):
        for _ in range(2):
            bpy.ops.motion_graphs.step_pick()
        bpy.ops.motion_graphs.switch_transition()
        for _ in range(9):
            bpy.ops.motion_graphs.step_pick()
    tree.show_route = False
    yield from frame(armature, tree, plots=True)
    yield from save("graph-editing", gui.region(EDITOR), gui.region(EDITOR, "UI"))


motion_graphs.register()
gui.play(scenes())
