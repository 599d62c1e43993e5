"""Tags in the panel: a field with a menu of the known ones, and the user's own on a clip."""

from collections.abc import Iterable
from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Menu

from ....core.base.wording import listed
from ....core.search.tags import split_tags
from ...data import storage
from ...data.declarations import argument
from .. import current
from ..common import Command, LibraryCommand, button, need, note
from . import tagging
from .clip_tools import ClipCommand, active_clip, is_playing, playhead

_MENU_ROWS, _MOST_LISTED = 20, 60


def draw_tags(layout: Any, owner: Any, label: str | None = None) -> None:
    row = layout.row(align=True)
    row.prop(owner, "tags", text=label)
    row.context_pointer_set("motion_graphs_tagged", owner)
    row.menu("MOTIONGRAPHS_MT_tags", text="", icon="DOWNARROW_HLT")


def draw_rows(layout: Any, owner: Any, names: Iterable[str], whose: str = "") -> None:
    """A row for each property, with the menu of known tags beside "tags".

    `whose` goes before each label, to tell these from another panel's.
    """
    for name in names:
        label = f"{whose} {owner.bl_rna.properties[name].name}" if whose else None
        if name == "tags":
            draw_tags(layout, owner, label)
        else:
            layout.prop(owner, name, text=label)


class MOTIONGRAPHS_OT_tag_clip(LibraryCommand):
    """Set your own tags on a clip, or on a range of its frames"""

    clip: argument("", "Clip", "The clip's name")
    tags: argument("", "Tags", "Words. None takes them off")
    first: argument(0, "Start", "In the clip's frames, from 0")
    last: argument(-1, "End", "-1: the clip's end")

    def run(self, context: Any) -> None:
        tagging.tag_clip(current.require_library(), self.clip, self.tags, self.first, self.last)


class MOTIONGRAPHS_OT_toggle_tag(Command):
    """Put this tag in, or take it out"""

    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    tag: StringProperty()

    needs = (need(lambda c: getattr(c, "motion_graphs_tagged", None), "Use a field's own menu"),)

    def run(self, context: Any) -> None:
        owner = context.motion_graphs_tagged
        words = split_tags(owner.tags)
        others = [word for word in words if word.removeprefix("-") != self.tag]
        owner.tags = " ".join(others if self.tag in words else [*others, self.tag])


class MOTIONGRAPHS_MT_tags(Menu):
    bl_label = "Known Tags"
    bl_description = "The tags that this library knows. Type a - before one to rule it out"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        armature, chosen = current.library(), split_tags(context.motion_graphs_tagged.tags)
        known = tagging.known(armature) if armature else []
        if not known:
            layout.label(text="Build the graph first")
        row = layout.row()
        for index, tag in enumerate(known):
            if index % _MENU_ROWS == 0:
                column = row.column()
            icon = "CHECKBOX_HLT" if tag in chosen else "CHECKBOX_DEHLT"
            button(column, "toggle_tag", tag, icon, translate=False).tag = tag


class MOTIONGRAPHS_OT_add_tag_range(ClipCommand):
    """Tag part of the clip: from the playhead if it is being previewed"""

    bl_label = "Tag a Range"

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        item = active_clip(data)
        first = playhead(context, data, item) if is_playing(item) else item.first
        tagging.add_range(item, "", min(first, item.last), item.last)


class MOTIONGRAPHS_OT_edit_tag_range(ClipCommand):
    bl_label = "Edit Tagged Range"

    index: IntProperty(min=0)
    end: argument("")  # "first" or "last"; neither removes the range

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Put this end at the playhead" if properties.end else "Remove this range"

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        item = active_clip(data)
        if self.end:
            setattr(item.ranges[self.index], self.end, playhead(context, data, item))
        else:
            item.ranges.remove(self.index)


def draw_clip_tags(layout: Any, context: Any, item: Any) -> None:
    layout.prop(item, "tags", text="", placeholder="Your tags for the whole clip")
    row, trusted = layout.row(), "clean" in split_tags(item.tags)
    row.context_pointer_set("motion_graphs_tagged", item)
    icon = "CHECKBOX_HLT" if trusted else "CHECKBOX_DEHLT"
    button(row, "toggle_tag", "Has No Glitches", icon).tag = "clean"
    for index, own in enumerate(item.ranges):
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(own, "tags", text="", placeholder="Tags for these frames")
        button(row, "edit_tag_range", "", "X").index = index
        row = column.row(align=True)
        _draw_playhead(row, item, index, "first", "TRACKING_CLEAR_BACKWARDS")
        row.prop(own, "first")
        row.prop(own, "last")
        _draw_playhead(row, item, index, "last", "TRACKING_CLEAR_FORWARDS")
    button(layout, "add_tag_range", icon="ADD")
    if known := tagging.known(current.require_library()):
        note(layout, context, f"Known: {listed(known, _MOST_LISTED)}", "BOOKMARKS")


def _draw_playhead(layout: Any, item: Any, index: int, end: str, icon: str) -> None:
    cell = layout.row(align=True)
    cell.enabled = is_playing(item)
    made = button(cell, "edit_tag_range", "", icon)
    made.index, made.end = index, end
