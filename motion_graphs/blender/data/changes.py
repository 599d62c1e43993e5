"""Tells Auto, and the editors that the add-on draws in, that something has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

listeners: list[Callable[[bool], None]] = []
_baking = 0


def note(_owner: Any = None, _context: Any = None) -> None:
    """A setting of the take has changed. It serves as a property's `update` too."""
    _tell(certain=True)


def look(_owner: Any = None, _context: Any = None) -> None:
    """Has Auto check whether a mark or the set has moved."""
    _tell(certain=False)


def _tell(certain: bool) -> None:
    for listener in () if _baking else listeners:
        listener(certain)


def is_baking() -> bool:
    return bool(_baking)


@contextmanager
def baking() -> Iterator[None]:
    """Auto ignores the changes that are made meanwhile."""
    global _baking
    _baking += 1
    try:
        yield
    finally:
        _baking -= 1


def redraw(_owner: Any = None, _context: Any = None) -> None:
    manager: Any = bpy.context.window_manager
    for window in manager.windows:
        for area in window.screen.areas:
            if area.type in {"NODE_EDITOR", "VIEW_3D", "DOPESHEET_EDITOR"}:
                area.tag_redraw()
