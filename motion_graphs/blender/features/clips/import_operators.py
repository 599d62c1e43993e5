"""Operators that bring clips in."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, FileHandler, OperatorFileListElement

from ...scene import scenes
from ..common import (
    ARGUMENT,
    Command,
    form,
    need,
)
from . import adopting, importing
from .background_import import import_in_background
from .clip_tools import tell_added

_METRES = {
    "Automatic": 0.0,
    "Metres": 1.0,
    "Centimetres": 0.01,
    "Millimetres": 0.001,
    "Inches": 0.0254,
}


class Importer(Command):
    metres_per_unit: FloatProperty(
        name="Metres per Unit",
        description="0.01 for a file in centimetres, 0.0254 for inches. 0 finds it from the body",
        soft_min=0,
        precision=4,
        options=ARGUMENT,
    )
    up: EnumProperty(
        name="Up",
        description="Which of the file's axes points to the sky",
        items=[
            ("AUTO", "Automatic", "Find it from the way the body stands"),
            *((axis, axis, "") for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")),
        ],
        options=ARGUMENT,
    )
    amc_fps: FloatProperty(
        name="AMC Rate",
        description="Frames a second of AMC files, which do not state their own",
        default=120,
        soft_min=1,
        precision=0,
        step=100,
        options=ARGUMENT,
    )
    retarget: BoolProperty(
        name="Retarget",
        description="Fit clips of another skeleton to the current library, instead of giving"
        " them an armature of their own",
        options=ARGUMENT,
    )


class MOTIONGRAPHS_OT_import_clips(Importer):
    """Import a BVH, AMC, FBX or glTF file, or a folder of them, as clips"""

    filepath: StringProperty(name="Path", subtype="FILE_PATH", options=ARGUMENT)

    def invoke(self, context: Any, event: Any) -> Any:
        if self.filepath:
            return self.execute(context)
        operators: Any = bpy.ops
        operators.motion_graphs.browse_clips("INVOKE_DEFAULT", True)
        return {"CANCELLED"}

    def run(self, context: Any) -> None:
        report = importing.import_files(
            [self.filepath], None, self.metres_per_unit, self.up, self.amc_fps, self.retarget
        )
        tell_added(self, report)


class MOTIONGRAPHS_OT_browse_clips(Importer):
    """Import motion capture: BVH, FBX or glTF files, or AMC files with their ASF beside them.
    Select no file to take the whole folder"""

    bl_label = "Import Clips"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default="*.bvh;*.amc;*.asf;*.fbx;*.glb;*.gltf", options={"HIDDEN"})
    by_hand: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})
    unit: EnumProperty(
        name="Unit",
        description="What the file's lengths are in. Automatic finds it from the size of the body",
        items=[(name, name, "") for name in (*_METRES, "Other")],
        options=ARGUMENT,
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.by_hand = not bpy.app.background
        if self.files:  # dropped
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text="Select files, or none for the folder", icon="INFO")
        column = form(layout)
        column.prop(self, "unit")
        if self.unit == "Other":
            column.prop(self, "metres_per_unit", text="Metres")
        column.prop(self, "up")
        column.prop(self, "amc_fps")
        column.prop(self, "retarget")

    def run(self, context: Any) -> None:
        paths = [Path(self.directory, file.name) for file in self.files if file.name]
        # An AMC file finds its own skeleton.
        paths = [path for path in paths if path.suffix.lower() != ".asf"] or paths
        unit = _METRES.get(self.unit, self.metres_per_unit)
        order = importing.order_of(
            paths or [self.directory], unit, self.up, self.amc_fps, self.retarget
        )
        if not (self.by_hand and import_in_background(order)):
            tell_added(self, importing.run(order, None))


class MOTIONGRAPHS_FH_clips(FileHandler):
    bl_label = "Motion Graphs Clips"
    bl_import_operator = "motion_graphs.browse_clips"
    bl_file_extensions = ".bvh;.amc;.asf;.fbx;.glb;.gltf"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return context.area is not None and context.area.type in ("VIEW_3D", "OUTLINER")


def _is_armature_active(_: Context) -> bool:
    return getattr(scenes.active(), "type", "") == "ARMATURE"


class MOTIONGRAPHS_OT_add_actions(Command):
    """Use the actions that the active armature already has as clips"""

    pattern: StringProperty(
        name="Names",
        description="Which actions to take: * stands for any text, as in Walk*",
        default="*",
        options=ARGUMENT,
    )

    needs = (need(_is_armature_active, "Select an armature that has actions"),)

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        armature: Any = scenes.active()
        tell_added(self, adopting.add_actions(armature, self.pattern))


class MOTIONGRAPHS_OT_load_sample(Command):
    """Add a mannequin with a small library of synthetic clips, to try things with no files"""

    def run(self, context: Any) -> None:
        self.tell(f'Added "{importing.load_sample().name}": now build its graph')


def _draw_import_entry(menu: Any, _: Context) -> None:
    menu.layout.operator(
        "motion_graphs.browse_clips", text="Motion Graphs Clips (.bvh, .amc, .fbx, .glb)"
    )


def set_up(undo: ExitStack) -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw_import_entry)
    undo.callback(bpy.types.TOPBAR_MT_file_import.remove, _draw_import_entry)
