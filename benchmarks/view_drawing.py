"""What view.py runs in Blender's window: the median CPU time of the overlay's draw handler.

Most redraws reuse the painted picture. A drag draws what it moves over that.
"""

import statistics
import sys
import time
from collections.abc import Callable

import gui
from gui import bpy

import motion_graphs
from motion_graphs.blender.features import current
from motion_graphs.blender.features.graph import editor, overlay, trees
from motion_graphs.core.picture import layout

EDITOR = "NODE_EDITOR"
REDRAWS = 15
spent: list[float] = []


def timed(draw: Callable[[], None] = overlay.draw) -> None:
    # CPU time: with no graphics card, a draw also waits for other threads to do the card's work.
    started = time.thread_time()
    draw()
    spent.append(time.thread_time() - started)


def measure(what: str, change: Callable[[int], object]) -> gui.Steps:
    yield from gui.settle()
    spent.clear()
    while len(spent) < REDRAWS:
        change(len(spent))
        gui.area(EDITOR).tag_redraw()
        yield
    print(f"| The overlay's CPU time, {what} | {1000 * statistics.median(spent):.1f} ms |")


def pan(turn: int) -> None:
    with gui.inside(EDITOR):
        bpy.ops.view2d.pan(deltax=4 if turn % 10 < 5 else -4)


def zoom(turn: int) -> None:
    with gui.inside(EDITOR):
        step = 0.01 if turn % 10 < 5 else -0.01
        bpy.ops.view2d.zoom(deltax=1000 * step, deltay=600 * step)


def scenario() -> gui.Steps:
    bpy.ops.wm.open_mainfile(filepath=sys.argv[-1], load_ui=False)
    yield from gui.settle()
    yield from gui.fill_window("VIEW_3D")
    tree, area = trees.tree_of(current.library()), gui.area("VIEW_3D")
    area.ui_type = tree.bl_idname
    area.spaces.active.node_tree = tree
    yield from gui.until(lambda: max(spent, default=0) > 0.01, "the first picture")
    print(f"| The overlay's CPU time, the first time | {max(spent):.2f} s |")
    editor.frame(gui.window(), area)
    yield from measure("as the take plays", bpy.context.scene.frame_set)
    yield from measure("as the view pans", pan)
    yield from measure("as the view zooms", zoom)
    region = gui.region(EDITOR)
    card = trees.corner_of(tree.nodes[0]) + complex(layout.WIDTH, -layout.HEIGHT) / 2
    start = overlay.placement_of(region)(card) + complex(region.x, region.y)
    yield from gui.pull(start, start + 40)

    def drag(turn: int) -> None:
        gui.send("MOUSEMOVE", "NOTHING", start + 40 + 3j * turn)

    yield from measure("as a card is dragged", drag)
    yield from gui.drop(start + 40)
    if not tree.nodes[0].select or trees.corner_of(tree.nodes[0]) == complex(
        *tree.nodes[0].placed[:2]
    ):
        raise RuntimeError("The card was not dragged")
    yield from measure("with a group selected", pan)


overlay.draw = timed
motion_graphs.register()
gui.play(scenario())
