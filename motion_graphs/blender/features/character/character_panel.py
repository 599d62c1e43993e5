"""The Character panel: who performs, how takes are keyed, and the bone maps."""

from contextlib import suppress
from typing import Any

from bpy.types import Menu, Object

from ....core.base.errors import MotionGraphsError
from ....core.library.retarget.body_parts import ARM, NEEDED, PARTS, SIDES, label
from ...bake import takes
from ...data import storage
from ...data.character_properties import settings
from ...scene.performer import character_of
from .. import current
from ..common import LibraryCommand, Sidebar, button, form, note

OF_AN_ANIMAL = {"foot": "hind paw", "upper_arm": "fore leg", "hand": "fore paw"}


class MOTIONGRAPHS_MT_characters(Menu):
    """The rig that takes are baked onto"""

    bl_label = "Character"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        armature = current.library()
        rigs = [o for o in context.scene.objects if o.type == "ARMATURE"]
        for rig in sorted(rigs, key=lambda rig: (rig != armature, rig.name)):
            icon = "ANIM_DATA" if rig == armature else "OUTLINER_OB_ARMATURE"
            button(layout, "pick_character", rig.name, icon, translate=False).character = rig.name
        if len(rigs) < 2:
            layout.label(text="Add or import a rig to bake onto it", icon="INFO")


def _missing(character: Object) -> list[str]:
    own = settings(character)
    return [label(part) for part in NEEDED if own.version and not getattr(own, part)]


class MOTIONGRAPHS_PT_character(Sidebar):
    bl_label = "Character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012
    bl_order = 3
    needs = LibraryCommand.needs

    def draw_header_preset(self, context: Any) -> None:
        """The choice is in the header, so that it can be made with the panel folded."""
        layout: Any = self.layout
        with suppress(MotionGraphsError):  # the panel says why
            character = character_of(current.require_library())
            layout.ui_units_x, layout.alert = 6, bool(_missing(character))
            layout.menu(
                "MOTIONGRAPHS_MT_characters",
                text=character.name,
                icon="DOWNARROW_HLT",
                translate=False,
            )

    def fill(self, context: Any, layout: Any) -> None:
        armature = current.require_library()
        character = character_of(armature)
        own = settings(character)
        if missing := _missing(character):
            note(layout, context, f"Choose bones for: {', '.join(missing)}", "ERROR")
        column = form(layout)
        column.prop(own, "travel")
        column.prop(own, "thin")
        row = layout.row()
        row.enabled = takes.playing(armature) is not None
        button(row, "push_to_nla", icon="NLA_PUSHDOWN")
        if any(storage.is_library(o) and o != armature for o in context.scene.objects):
            button(layout, "retarget_clips", "Retarget Clips From...", "PASTEDOWN")


class MOTIONGRAPHS_PT_bone_map(Sidebar):
    bl_label = "Bone Map"
    bl_parent_id = "MOTIONGRAPHS_PT_character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw_map(self, layout: Any, rig: Object, parts: list[str], animal: bool) -> None:
        own, data = settings(rig), rig.data
        button(layout, "map_bones", icon="VIEWZOOM").rig = rig.name
        for side in ("", *SIDES) if own.version else ():
            column = form(layout).column(align=True)
            for part in parts:
                if part.rpartition("_")[0].partition("_")[0] == side:
                    row, name = column.row(), getattr(own, part)
                    row.alert = name not in data.bones if name else part in NEEDED  # type: ignore[union-attr]
                    text = OF_AN_ANIMAL.get(part.removeprefix(f"{side}_")) if animal else None
                    named = {"text": f"{side} {text}".title()} if text else {}
                    row.prop_search(own, part, data, "bones", **named)

    def fill(self, context: Any, layout: Any) -> None:
        armature, view = current.require_library(), context.scene.motion_graphs_view
        rig, animal = character_of(armature), storage.load_library(armature).body.four_legged
        parts = [part for part in PARTS if not part.endswith("toe" if animal else "tail")]
        if rig != armature:
            layout.row().prop(view, "map_of", expand=True)
        if rig != armature and view.map_of == "LIBRARY":
            # Its legs were found from its motion, and the graph depends on them.
            legs = {*NEEDED, *(part for part in PARTS if part.endswith(("toe", "root")))}
            legs |= {part for part in PARTS if animal and part.endswith(ARM)}
            rig, parts = armature, [part for part in parts if part not in legs]
        self.draw_map(layout, rig, parts, animal)
