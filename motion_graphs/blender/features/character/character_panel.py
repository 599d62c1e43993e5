"""The Character panel: who performs, how takes are keyed, and the bone maps."""

from typing import Any

from bpy.types import Menu, Object

from ....core.library.retarget.body_parts import NEEDED, PARTS, SIDES, label
from ...bake import takes
from ...data import storage
from ...data.character_properties import settings
from ...scene.performer import character_of
from .. import current
from ..common import LibraryCommand, Sidebar, button, form, note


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


class MOTIONGRAPHS_PT_character(Sidebar):
    bl_label = "Character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012
    bl_order = 6
    needs = LibraryCommand.needs

    def fill(self, context: Any, layout: Any) -> None:
        armature = current.require_library()
        character = character_of(armature)
        name, icon = character.name, "OUTLINER_OB_ARMATURE"
        layout.menu("MOTIONGRAPHS_MT_characters", text=name, icon=icon, translate=False)
        own = settings(character)
        if own.version and (missing := [label(p) for p in NEEDED if not getattr(own, p)]):
            note(layout, context, f"Choose bones for: {', '.join(missing)}", "ERROR")
        column = form(layout)
        column.prop(own, "travel")
        column.prop(own, "thin")
        row = layout.row()
        row.enabled = takes.playing(armature) is not None
        button(row, "push_to_nla", icon="NLA_PUSHDOWN")
        if any(storage.is_library(o) and o != armature for o in context.scene.objects):
            button(layout, "retarget_clips", "Retarget Clips From...", "PASTEDOWN")


class BoneMap(Sidebar):
    bl_parent_id = "MOTIONGRAPHS_PT_character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw_map(self, layout: Any, rig: Object, parts: list[str]) -> None:
        own, data = settings(rig), rig.data
        button(layout, "map_bones", icon="VIEWZOOM").rig = rig.name
        for side in ("", *SIDES) if own.version else ():
            column = form(layout).column(align=True)
            for part in parts:
                if part.rpartition("_")[0].partition("_")[0] == side:
                    row, name = column.row(), getattr(own, part)
                    row.alert = name not in data.bones if name else part in NEEDED  # type: ignore[union-attr]
                    row.prop_search(own, part, data, "bones")


class MOTIONGRAPHS_PT_bone_map(BoneMap):
    bl_label = "Bone Map"

    def fill(self, context: Any, layout: Any) -> None:
        self.draw_map(layout, character_of(current.require_library()), list(PARTS))


class MOTIONGRAPHS_PT_library_map(BoneMap):
    bl_label = "Library's Bone Map"

    @classmethod
    def poll(cls, context: Any) -> bool:
        armature = current.library()
        return armature is not None and character_of(armature) != armature

    def fill(self, context: Any, layout: Any) -> None:
        # Its legs were found from its motion, and the graph depends on them.
        legs = {*NEEDED, *(part for part in PARTS if part.endswith(("toe", "root")))}
        parts = [part for part in PARTS if part not in legs]
        self.draw_map(layout, current.require_library(), parts)
