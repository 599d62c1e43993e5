"""What test_window.py runs inside Blender."""

import sys
import time
from pathlib import Path

import bpy
import gui
import numpy as np

import motion_graphs
from motion_graphs.blender.bake import takes
from motion_graphs.blender.data import graph_edits, memo, storage
from motion_graphs.blender.features import background, current
from motion_graphs.blender.features.clips import background_import
from motion_graphs.blender.features.graph import overlay, picture_sources, trees
from motion_graphs.core.picture import cards
from motion_graphs.core.picture.sketch import distances_to, evenly
from motion_graphs.core.picture.walk_overlay import cuts_of
from tests.blender.helpers import captures, write_bvh

VIEWPORT, EDITOR = "VIEW_3D", "NODE_EDITOR"
FOLDER = Path(sys.argv[-1])


def middle(part):
    return complex(part.x + part.width / 2, part.y + part.height / 2)


def picture():
    if gui.area(EDITOR):
        return memo.last(current.library(), ("drawn", gui.region(EDITOR).as_pointer()))


def on_screen(point):
    region = gui.region(EDITOR)
    return overlay.placement_of(region)(complex(point)) + complex(region.x, region.y)


def take_cuts():
    armature = current.library()
    return cuts_of(storage.load_library(armature), takes.read_report(takes.playing(armature)))


def file_browser():
    areas = ((w, a) for w in bpy.context.window_manager.windows for a in w.screen.areas)
    return next(((w, a) for w, a in areas if a.type == "FILE_BROWSER" and a.spaces[0].params), None)


def import_clips():
    for capture in captures():
        write_bvh(FOLDER / f"{capture.name}.bvh", capture)
    background_import._QUICK_BYTES = 0  # these few files go to a worker too
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from gui.click_button(VIEWPORT, "browse_clips")
    yield from gui.until(file_browser, "the file browser")
    browser = file_browser()[1]
    browser.spaces[0].params.directory = bytes(FOLDER)
    yield from gui.settle()
    yield from gui.press("RET", middle(browser))
    yield from gui.until(current.library, "the clips")
    assert len(storage.readable(current.library()).clips) == len(captures())
    assert "Import" in background.progress and not background.is_running("Import")


def build():
    data, redraws = storage.readable(current.library()), []
    count = lambda: redraws.append(background.is_running("Build"))  # noqa: E731
    counter = bpy.types.SpaceView3D.draw_handler_add(count, (), "UI", "POST_PIXEL")
    button = yield from gui.find_button(VIEWPORT, "build_graph")
    yield from gui.move(button)
    # All in one go, so that even the fastest build cannot end first.
    for key in ("LEFTMOUSE", "ESC"):
        gui.send(key, "PRESS", button)
        gui.send(key, "RELEASE", button)
    yield from gui.until(lambda: "Build" in background.progress, "the build to start")
    assert not background.is_running("Build"), "Esc did not cancel the build"
    assert not storage.has_graph(data)

    redraws.clear()
    yield from gui.move(button + 3)
    yield from gui.click(button)
    yield from gui.until(lambda: storage.has_graph(data), "the graph")
    bpy.types.SpaceView3D.draw_handler_remove(counter, "UI")
    assert sum(redraws) >= 2, "the window stood still during the build"


def bake():
    bpy.context.scene.motion_graphs_bake.goal = "random_walk"
    yield from gui.click_button(VIEWPORT, "random_walk")
    yield from gui.until(lambda: takes.playing(current.library()), "the take")
    assert take_cuts()


def show_graph():
    yield from gui.click_button(VIEWPORT, "show_graph", across=0.7)
    yield from gui.until(picture, "the graph's picture")
    yield from gui.open_sidebar(EDITOR)
    region = gui.region(EDITOR)
    for corner in map(on_screen, picture().board.corners):
        assert (
            0 < corner.real - region.x < region.width and 0 < corner.imag - region.y < region.height
        )


def disable_and_rebake():
    armature, shown = current.library(), picture()
    route = shown.wires[0]
    # The point of the take's arrows that is furthest from the others, and on no card.
    _, arrow, point = max(
        (
            np.delete(distances_to(route.curves, point), arrow).min(initial=99),
            arrow,
            (point.real, point.imag),
        )
        for arrow, curve in enumerate(evenly(route.curves, 16))
        for point in curve[1:-1]
        if shown.board.card_at(point) is None
    )
    cut = shown.board.deck.atlas.cut(route.links[arrow])
    assert any(cut.is_near(used) for used in take_cuts())
    yield from gui.click(on_screen(complex(*point)))
    assert graph_edits.read_cut(trees.tree_of(armature).pick).is_near(cut)

    take, before = takes.playing(armature), take_cuts()
    loop = yield from gui.find_button(EDITOR, "play_transition")
    yield from gui.click(loop)
    assert picture_sources.preview_of(armature) and gui.window().screen.is_animation_playing
    yield from gui.click(loop + 4)
    assert takes.playing(armature) == take and not gui.window().screen.is_animation_playing

    yield from gui.click_button(EDITOR, "switch_transition", across=0.65)
    assert [edit.disabled for edit in graph_edits.load_edits(armature)] == [True]
    yield from gui.click_button(EDITOR, "rebake")
    yield from gui.until(lambda: take_cuts() != before, "the rebake")
    assert not any(cut.is_near(used) for used in take_cuts())


def undo_and_redo():
    over = middle(gui.region(EDITOR))
    for _ in ("rebake", "disable"):
        yield from gui.press("Z", over, ctrl=True)
    assert not graph_edits.load_edits(current.library()) and not picture().board.deck.atlas.edits
    yield from gui.press("Z", over, ctrl=True, shift=True)
    assert picture().board.deck.atlas.edits


def drag_a_card():
    before = picture().board
    start = on_screen(before.middles[0])
    yield from gui.pull(start, start + 20j)
    yield from gui.settle()
    canvas = memo.last(current.library(), ("canvas", gui.region(EDITOR).as_pointer()))
    painted, (_, began) = canvas.layers, memo.last(current.library(), ("drag", "carried"))
    yield from gui.move(start + 40j)
    yield from gui.settle()
    assert canvas.layers is painted, "the whole picture was painted again during the drag"
    assert began != before.corners[0]
    yield from gui.drop(start + 40j)
    assert abs(on_screen(picture().board.middles[0]) - start - 40j) < 12
    assert picture().selected.tolist() == [True, False, False, False]
    assert "in the selection" in picture().caption


def duplicate_a_card():
    tree, at = trees.tree_of(current.library()), middle(gui.region(EDITOR))
    count = len(tree.nodes)
    yield from gui.press("D", at, shift=True)
    yield from gui.move(at + 30)
    assert len(tree.nodes) == count + 1, "a node was removed from under a drag"
    yield from gui.click(at + 30)
    yield from gui.until(lambda: len(tree.nodes) == count, "the duplicate to go")


def frame_everything():
    region = gui.region(EDITOR)
    zooms = []
    for _ in range(2):
        yield from gui.press("HOME", middle(region))
        zooms.append(overlay.placement_of(region).scale)
        with gui.inside(EDITOR):
            bpy.ops.view2d.zoom_out()
        yield from gui.settle()
    assert abs(zooms[1] / zooms[0] - 1) < 0.02, "Home did not zoom back in"


def add_a_transition():
    board = picture().board
    for card in (1, 3):
        yield from gui.click(on_screen(board.on_strip(card, 0.5, down=29)), ctrl=True)
    yield from gui.click_button(EDITOR, "add_transition")
    added = graph_edits.load_edits(current.library())[-1]
    names = [f"clip {end.key}" for end in (added.cut.source, added.cut.target)]
    assert added.added and names == [board.deck.cards[card].name for card in (1, 3)]

    yield from gui.press("HOME", middle(gui.region(EDITOR)))
    found, corner, scale = picture().map
    mark = on_screen(corner + scale * found.marks[0])
    yield from gui.move(mark)
    assert "cost" in overlay.Pointer.hover.lines[0]
    yield from gui.move(middle(gui.region(VIEWPORT)))
    yield from gui.settle()
    assert overlay.Pointer.hover is None, "the note stayed after the mouse had gone"


def open_a_group():
    cards.MOST_CLIPS = 2
    memo.forget()
    yield from gui.until(lambda: gui.area(EDITOR).tag_redraw() or picture(), "the groups")
    board = picture().board
    at = on_screen(board.middles[[card.closed for card in board.deck.cards].index(True)])
    yield from gui.move(at)
    # A simulated pair of clicks is never a double click, so call what that would.
    with gui.inside(EDITOR):
        bpy.ops.motion_graphs.point("INVOKE_DEFAULT", action="OPEN")
    yield from gui.until(lambda: len(picture().selected) > len(board.corners), "its clips")


def draw_handlers_run():
    """Whether drawing every area makes the add-on remember anything."""
    memo.forget()
    for area in gui.window().screen.areas:
        area.tag_redraw()
    yield from gui.settle()
    return bool(memo._results)


def leave_no_trace():
    file = str(FOLDER / "saved.blend")
    bpy.ops.wm.save_as_mainfile(filepath=file)
    bpy.data.objects.remove(current.library())
    assert not (yield from draw_handlers_run())
    bpy.ops.wm.open_mainfile(filepath=file)
    yield from gui.until(picture, "the reopened graph")
    assert (yield from draw_handlers_run())
    motion_graphs.unregister()
    assert not (yield from draw_handlers_run())
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    assert not [i for keymap in keymaps for i in keymap.keymap_items if "motion_graphs" in i.idname]


def scenario():
    gui.empty_scene()
    bpy.context.preferences.view.ui_scale = 0.8
    # Less to draw, with no graphics card.
    bpy.context.preferences.system.use_region_overlap = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    gui.area(VIEWPORT).spaces[0].overlay.show_floor = False
    yield from gui.fill_window(VIEWPORT)
    yield from gui.open_sidebar(VIEWPORT)
    steps = import_clips, build, bake, show_graph, disable_and_rebake, undo_and_redo, drag_a_card
    steps += duplicate_a_card, frame_everything
    for step in (*steps, add_a_transition, open_a_group, leave_no_trace):
        print(f"{step.__name__}, at {time.process_time():.0f} s", flush=True)
        yield from step()
    print("the scenario ran to its end")


motion_graphs.register()
gui.play(scenario())
