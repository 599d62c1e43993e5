"""The list of a character's cues."""

from typing import Any

from ...data import cue_properties
from ...data.cue_properties import KINDS, POSE, STEP, USED
from ...scene.performer import character_of
from .. import current
from ..common import RowList, button, fold, form, note
from .clip_picker import draw_clip_field

_ICONS = {kind: icon for kind, _, _, icon, _ in KINDS}


class MOTIONGRAPHS_UL_cues(RowList):
    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        row = layout.row()
        row.alert, row.active = bool(cue_properties.fault(index + 1, item)), item.enabled
        text = f"{index + 1}  {cue_properties.title(item)}"
        row.label(text=text, icon="ERROR" if row.alert else _ICONS[item.kind], translate=False)
        side = row.row()
        side.alignment = "RIGHT"
        side.label(text=_when(item), translate=False)
        side.prop(item, "enabled", text="")

    def draw_filter(self, context: Any, layout: Any) -> None:
        """No filter: messages name a cue by its place in the list."""


def _when(cue: Any) -> str:
    if cue.kind in (STEP, POSE):
        return str(cue.frame) if cue.kind == POSE else cue.foot.lower()
    return f"{cue.first}-{cue.last}" if cue.ends else str(cue.first)


def draw_cues(layout: Any, context: Any) -> None:
    """A section of the Bake panel."""
    own = cue_properties.of(character_of(current.require_library()))
    layout = fold(layout, "cues", f"Cues ({len(own.cues)})")
    if layout is None:
        return
    row = layout.row()
    row.template_list("MOTIONGRAPHS_UL_cues", "", own, "cues", own, "active", rows=3)
    side = row.column(align=True)
    side.operator_menu_enum("motion_graphs.new_cue", "kind", text="", icon="ADD")
    button(side, "remove_cue", "", "REMOVE")
    button(side, "clear_cues", "", "TRASH")
    if own.active < len(own.cues):
        cue, column = own.cues[own.active], form(layout.box())
        for name in USED[cue.kind]:
            if name == "last":
                row = column.row(align=True, heading="Until")
                row.prop(cue, "ends", text="")
                field = row.row(align=True)
                field.active = cue.ends
                field.prop(cue, "last", text="")
            elif name == "clip":
                draw_clip_field(column, cue, "gesture")
            else:
                column.prop(cue, name)
        if fault := cue_properties.fault(own.active + 1, cue):
            note(layout, context, fault, "ERROR")
    row = layout.row(align=True)
    button(row, "add_poses", icon="KEYFRAME_HLT")
    button(row, "pin_footprint", icon="PINNED")
