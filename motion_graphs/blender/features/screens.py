"""Blender's windows: their areas, the tools that are running in them, and timers."""

from collections.abc import Callable
from typing import Any

import bpy

Timer = Callable[[], float | None]


def windows() -> Any:
    manager: Any = bpy.context.window_manager
    return manager.windows


def areas() -> list[Any]:
    return [area for window in windows() for area in window.screen.areas]


def is_running(prefixes: tuple[str, ...]) -> bool:
    """Whether a modal operator is running whose name begins with one of these."""
    running = (operator for window in windows() for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(prefixes) for operator in running)


def call_soon(timer: Timer, seconds: float = 0.0) -> None:
    """Starts a timer, unless it is waiting already."""
    if not bpy.app.timers.is_registered(timer):
        bpy.app.timers.register(timer, first_interval=seconds)


def cancel(timer: Timer) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)
