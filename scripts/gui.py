"""Drives a real Blender's window: for the screenshots, the overlay's benchmark and the GUI test.

A scenario is a generator. At each `yield` Blender handles its events, and draws.
"""

import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import bpy as typed_bpy

bpy: Any = typed_bpy
Steps = Generator[None, None, None]

PATIENCE = 60.0  # seconds to wait for anything, on a slow machine
SCAN_STEP = 17  # pixels: less than the height of a button
TAB = "Motion Graphs"


def play(scenario: Steps) -> None:
    """Ends Blender when it ends, with a status that says whether it raised."""

    def step() -> float:
        try:
            next(scenario)
        except StopIteration:
            status = 0
        except BaseException:
            traceback.print_exc()
            status = 1
        else:
            return 0.005
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    view = bpy.context.preferences.view
    view.show_splash = view.show_tooltips = False
    view.smooth_view = 0
    bpy.app.timers.register(step, first_interval=0.1, persistent=True)


def window() -> Any:
    return bpy.context.window_manager.windows[0]


def area(kind: str) -> Any:
    return next((area for area in window().screen.areas if area.type == kind), None)


def region(kind: str, part: str = "WINDOW") -> Any:
    return next(region for region in area(kind).regions if region.type == part)


def inside(kind: str, part: str = "WINDOW") -> Any:
    return bpy.context.temp_override(window=window(), area=area(kind), region=region(kind, part))


def settle(turns: int = 2) -> Steps:
    for _ in range(turns):
        yield


def until(condition: Callable[[], Any], what: str) -> Steps:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {PATIENCE:g} s for {what}")
        yield
    yield from settle()


def send(kind: str, value: str, at: complex, **modifiers: bool) -> None:
    window().event_simulate(kind, value, x=round(at.real), y=round(at.imag), **modifiers)


def move(at: complex) -> Steps:
    send("MOUSEMOVE", "NOTHING", at)
    yield


def press(key: str, at: complex, **modifiers: bool) -> Steps:
    # Straight from one button onto its neighbour, the first move only leaves the first.
    yield from move(at + 1)
    yield from move(at)
    held = [f"LEFT_{name.upper()}" for name in modifiers]
    for kind in (*held, key):
        send(kind, "PRESS", at, **modifiers)
    send(key, "RELEASE", at, **modifiers)
    for kind in held:
        send(kind, "RELEASE", at)
    yield from settle()


def click(at: complex, **modifiers: bool) -> Steps:
    yield from press("LEFTMOUSE", at, **modifiers)


def drag(start: complex, end: complex) -> Steps:
    yield from pull(start, end)
    yield from drop(end)


def pull(start: complex, end: complex) -> Steps:
    yield from move(start)
    send("LEFTMOUSE", "PRESS", start)
    for share in (0.1, 0.2, 0.6, 1.0):
        yield from move(start + share * (end - start))


def drop(at: complex) -> Steps:
    send("LEFTMOUSE", "RELEASE", at)
    yield from settle()


def open_sidebar(kind: str) -> Steps:
    area(kind).spaces.active.show_region_ui = True
    sidebar = region(kind, "UI")

    def chosen() -> bool:
        try:
            sidebar.active_panel_category = TAB
        except (AttributeError, TypeError):  # it has no tabs until it has been drawn
            return False
        sidebar.tag_redraw()
        return True

    yield from until(chosen, "the sidebar")
    started = time.monotonic()
    yield from until(lambda: time.monotonic() > started + 0.3, "the sidebar to slide in")


def _points_at(kind: str, operator: str) -> bool:
    with inside(kind, "UI"):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return False
        bpy.ops.ui.copy_python_command_button()
    return f".{operator}(" in bpy.context.window_manager.clipboard


def find_button(kind: str, operator: str, across: float = 0.3) -> Generator[None, None, complex]:
    """Runs the mouse down the sidebar, asking Blender what the button under it would call."""
    sidebar = region(kind, "UI")
    step = int(SCAN_STEP * bpy.context.preferences.system.ui_scale)
    for y in range(sidebar.y + sidebar.height - 25, sidebar.y, -step):
        at = complex(sidebar.x + across * sidebar.width, y)
        yield from move(at)
        if _points_at(kind, operator):
            # Blender can be a move late in noticing, and an edge is no place to click.
            hits = []
            for nearby in (at + 1j * step * share for share in (1, 0.5, 0, -0.5)):
                yield from move(nearby + 1)
                yield from move(nearby)
                hits += [nearby] if _points_at(kind, operator) else []
            return sum(hits) / len(hits)
    raise LookupError(f"The sidebar of {kind} has no button for {operator}")


def click_button(kind: str, operator: str, across: float = 0.3) -> Steps:
    yield from click((yield from find_button(kind, operator, across)))


def empty_scene() -> None:
    for leftover in list(bpy.data.objects):
        bpy.data.objects.remove(leftover)


def fill_window(kind: str) -> Steps:
    """Closes every other area."""
    while other := next((a for a in window().screen.areas if a.type != kind), None):
        with bpy.context.temp_override(window=window(), area=other):
            bpy.ops.screen.area_close()
        yield from settle()


def screenshot(file: Path) -> Steps:
    for each in window().screen.areas:
        each.tag_redraw()
    yield from settle(4)
    # Blender's own screenshot is black on a virtual display, so ImageMagick takes it.
    subprocess.run(["import", "-window", "root", file], check=True)
