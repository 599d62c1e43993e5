"""Picks the clip that a waypoint performs, or a gesture plays, and previews it in the viewport."""

import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Panel

from ....core.base.errors import MotionGraphsError
from ....core.cues import LEFT_ARM, UPPER
from ....core.picture import clip_figure
from ...data import cue_properties, memo, storage
from ...data.declarations import setting
from ...data.scene_properties import MOTIONGRAPHS_PG_view
from ...scene.performer import character_of
from .. import current, screens
from ..common import RowList, shown_library
from ..graph import painter
from ..graph.overlay import free_span
from .frame_fields import active_waypoint

LINGERS = 10.0  # seconds that a preview plays, at least: a picker closes unannounced
BESIDE = 150, 14  # pixels from the sidebar, which leave room for the picker, and from the bottom


@dataclass
class _Preview:
    key: int | None = None  # of the clip
    part: str = ""
    began: float = 0.0
    until: float = 0.0


preview = _Preview()


def active_cue() -> Any:
    armature = current.library()
    own = cue_properties.of(character_of(armature)) if armature else None
    return own.cues[own.active] if own and own.active < len(own.cues) else None


_FIELDS = {"perform": (active_waypoint, "perform"), "gesture": (active_cue, "clip")}


def draw_clip_field(layout: Any, owner: Any, field: str) -> None:
    """The text, which may also be tags, and the picker beside it."""
    row = layout.row(align=True)
    row.prop(owner, _FIELDS[field][1])
    row.popover(f"MOTIONGRAPHS_PT_pick_{field}", text="", icon="ARMATURE_DATA")


def _picked(field: str) -> Any:
    """A property for the picker's list: the row of the clip that the field names."""
    find, name = _FIELDS[field]

    def get(_: Any) -> int:
        owner, data = find(), shown_library()
        return int(data.clips.find(getattr(owner, name))) if owner and data else -1

    def put(_: Any, row: int) -> None:
        if (owner := find()) and (data := shown_library()) and 0 <= row < len(data.clips):
            setattr(owner, name, data.clips[row].name)

    return setting(-1, "Clip", "Choose this clip, and preview it", get=get, set=put)


class MOTIONGRAPHS_UL_clip_choices(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        layout.label(text=item.name, translate=False)
        side = layout.row()
        side.alignment, side.active = "RIGHT", False
        side.label(text=f"{(item.last - item.first) / item.fps:.1f} s")

    def draw_filter(self, context: Any, layout: Any) -> None:
        """The picker has its own field for that, always in view."""

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        words = context.scene.motion_graphs_view.clip_filter.casefold().split()
        texts = ((c.enabled, f"{c.name} {c.tags} {c.gaits}".casefold()) for c in data.clips)
        shown = [on and all(word in text for word in words) for on, text in texts]
        return [self.bitflag_filter_item * on for on in shown], []


class ClipPicker(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_ui_units_x = 14
    field: ClassVar[str]

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        view, data, picked = context.scene.motion_graphs_view, shown_library(), f"{self.field}_clip"
        layout.prop(view, "clip_filter", text="", icon="VIEWZOOM", placeholder="Name, tag or gait")
        layout.template_list(
            "MOTIONGRAPHS_UL_clip_choices", self.field, data, "clips", view, picked, rows=12
        )
        if (row := getattr(view, picked)) < 0:
            layout.label(text="Click a clip to choose it and see it play", icon="INFO")
        else:
            show(data.clips[row], active_cue().part if self.field == "gesture" else "")


class MOTIONGRAPHS_PT_pick_perform(ClipPicker):
    bl_label = "Pick a Clip to Perform"
    field = "perform"


class MOTIONGRAPHS_PT_pick_gesture(ClipPicker):
    bl_label = "Pick a Gesture"
    field = "gesture"


def show(item: Any, part: str) -> None:
    now, seconds = time.monotonic(), min((item.last - item.first) / item.fps, clip_figure.LONGEST)
    if (preview.key, preview.part) != (item.key, part):
        preview.key, preview.part, preview.began = item.key, part, now
    preview.until = now + max(LINGERS, seconds)
    screens.call_soon(_tick)


def _tick() -> float | None:
    if time.monotonic() > preview.until:
        preview.key = None
    for area in screens.areas():
        for region in area.regions if area.type == "VIEW_3D" else ():
            if region.type == "WINDOW":
                region.tag_redraw()
    return None if preview.key is None else 1 / clip_figure.FPS


def _draw() -> None:
    armature = None if preview.key is None else current.library()
    if armature is None:
        return
    with suppress(MotionGraphsError):  # the panel says why
        library = storage.load_library(armature)
        clip = next((clip for clip in library.clips if clip.key == preview.key), None)
        if clip is None:
            return
        figure = memo.called(armature, "clip figure", clip_figure.figure_of, library, clip)
        lit = ~figure.legs if preview.part else np.ones(len(figure.legs), bool)
        if preview.part not in ("", UPPER):
            lit &= figure.sides == (1 if preview.part == LEFT_ARM else 2)
        palette, scale = painter.palette(), painter.interface_scale()
        inputs = figure, preview.part, palette
        card = memo.remembered(
            armature,
            "clip card",
            inputs,
            lambda: clip_figure.draw_figure_card(figure, lit, palette),
        )
        left, right = free_span(bpy.context.area)
        corner = max(right - scale * (BESIDE[0] + clip_figure.WIDTH), left) + 1j * scale * BESIDE[1]
        playing = clip_figure.draw_playing(figure, time.monotonic() - preview.began, lit, palette)
        for sketch in (card, playing):
            painter.draw(sketch, painter.Placement(corner, scale))


def _forget(*_: Any) -> None:
    preview.key = None
    screens.cancel(_tick)


def set_up(undo: ExitStack) -> None:
    undo.callback(_forget)
    if not bpy.app.background:
        space: Any = bpy.types.SpaceView3D
        handle = space.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
        undo.callback(space.draw_handler_remove, handle, "WINDOW")


ATTACHMENTS = tuple((MOTIONGRAPHS_PG_view, f"{field}_clip", _picked(field)) for field in _FIELDS)
HANDLERS = ((bpy.app.handlers.load_pre, _forget),)
