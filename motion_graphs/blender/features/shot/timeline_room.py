"""Makes room for the strips: Blender's own Timeline is too low for more than its frame numbers."""

from contextlib import ExitStack
from typing import Any

import bpy

from ....core.picture.timeline_strips import LANE, LOW_LANE
from .. import screens
from ..graph import painter

# Pixels of Blender's own: the frame numbers, the row of keys, the scroll bar, and the markers.
SCRUBBING, KEYS, SCROLL_BAR, MARKERS = 23, 22, 12, 30
USUAL_LANES = 4  # arrivals, clips, and two of cues
MOST_SHARE = 0.45  # of the area above

_waiting: dict[str, int] = {}  # by the name of a screen, the lanes that it wants
_offered: set[str] = set()  # the screens where a bake has made room: once, so that it can be undone


def is_timeline(area: Any) -> bool:
    return bool(area and area.type == "DOPESHEET_EDITOR" and area.spaces.active.mode == "TIMELINE")


def neighbours(screen: Any) -> tuple[Any, Any] | None:
    """A Timeline, and an area as wide that it can take room from."""
    for low in filter(is_timeline, screen.areas):
        above = [a for a in screen.areas if (a.x, a.width) == (low.x, low.width) and a.y > low.y]
        if above:
            return low, min(above, key=lambda area: area.y)
    return None


def enlarge_soon(screen: Any, lanes: int) -> None:
    """Not at once, as the button that asks may be in the area that goes."""
    _waiting[screen.name] = max(lanes, USUAL_LANES)
    screens.call_soon(_enlarge)


def make_room_once(context: Any) -> None:
    """After a bake from a button."""
    screen = context.screen if context.area and not bpy.app.background else None
    if screen and context.scene.motion_graphs_view.strips and screen.name not in _offered:
        _offered.add(screen.name)
        pair = neighbours(screen)
        if pair and pair[0].height < _height(pair[0], 3 * LOW_LANE):
            enlarge_soon(screen, USUAL_LANES)


def _height(area: Any, strips: float) -> float:
    header = next(region.height for region in area.regions if region.type == "HEADER")
    return float(header + painter.interface_scale() * (SCRUBBING + SCROLL_BAR + strips))


def _enlarge() -> None:
    """A script cannot move an edge, so the area above gives up its foot as a new Timeline."""
    context: Any = bpy.context
    for window in screens.windows():
        screen = window.screen
        lanes, pair = _waiting.pop(screen.name, 0), neighbours(screen)
        if not (lanes and pair):
            continue
        low, above = pair
        share = _height(low, KEYS + (lanes + 0.4) * LANE) / (above.height + low.height)
        with context.temp_override(window=window, area=low):
            bpy.ops.screen.area_close()
        before = set(screen.areas)
        with context.temp_override(window=window, area=above):
            bpy.ops.screen.area_split(direction="HORIZONTAL", factor=min(share, MOST_SHARE))
        for area in set(screen.areas) - before:
            with context.temp_override(window=window, area=area):  # with no window, this crashes
                area.ui_type = "TIMELINE"
                area.spaces.active.show_region_ui = area.spaces.active.show_region_channels = False
            _waiting[screen.name] = 0
            screens.call_soon(_show_all, 0.05)


def _show_all() -> None:
    context: Any = bpy.context
    for window in screens.windows():
        if _waiting.pop(window.screen.name, None) is not None:
            for area in filter(is_timeline, window.screen.areas):
                region = next(region for region in area.regions if region.type == "WINDOW")
                with context.temp_override(window=window, area=area, region=region):
                    bpy.ops.action.view_all()


def set_up(undo: ExitStack) -> None:
    for timer in (_enlarge, _show_all):
        undo.callback(screens.cancel, timer)
