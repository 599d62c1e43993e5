"""Operators that bring clips in."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, FileHandler, OperatorFileListElement

from ...data.declarations import argument
from ...scene import scenes
from ..common import Command, button, form, need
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


class ImportCommand(Command):
    metres_per_unit: argument(
        0.0,
        "Metres per Unit",
        "0.01 for a file in centimetres, 0.0254 for inches. 0 finds it from the body",
        soft_min=0,
        precision=4,
    )
    up: argument(
        "AUTO",
        "Up",
        "Which of the file's axes points to the sky",
        items=[
            ("AUTO", "Automatic", "Find it from the way the body stands"),
            *((axis, axis, "") for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")),
        ],
    )
    amc_fps: argument(
        120.0,
        "AMC Rate",
        "Frames a second of AMC files. Left at 120, a file that states its own rate keeps it",
        soft_min=1,
        precision=0,
        step=100,
    )
    retarget: argument(
        False,
        "Retarget",
        "Fit clips of another skeleton to the current library, instead of giving"
        " them an armature of their own",
    )


class MOTIONGRAPHS_OT_import_clips(ImportCommand):
    """Import a BVH, AMC, FBX or glTF file, or a folder of them, as clips"""

    filepath: argument("", "Path", subtype="FILE_PATH")

    def invoke(self, context: Any, event: Any) -> Any:
        if self.filepath:
            return self.execute(context)
        operators: Any = bpy.ops
        operators.motion_graphs.browse_clips("INVOKE_DEFAULT", True)
        return {"CANCELLED"}

    def run(self, context: Any) -> None:
        settings = self.metres_per_unit, self.up, self.amc_fps, self.retarget
        tell_added(self, importing.import_files(importing.request_for([self.filepath], *settings)))


class MOTIONGRAPHS_OT_browse_clips(ImportCommand):
    """Import motion capture: BVH, FBX or glTF files, or AMC files with their ASF beside them.
    Select no file to take the whole folder"""

    bl_label = "Import Clips"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default="*.bvh;*.amc;*.asf;*.fbx;*.glb;*.gltf", options={"HIDDEN"})
    by_hand: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})
    unit: argument(
        "Automatic",
        "Unit",
        "What the file's lengths are in. Automatic finds it from the size of the body",
        items=[(name, name, "") for name in (*_METRES, "Other")],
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
        for name in ("up", "amc_fps", "retarget"):
            column.prop(self, name)

    def run(self, context: Any) -> None:
        paths = [Path(self.directory, file.name) for file in self.files if file.name]
        # An AMC file finds its own skeleton.
        paths = [path for path in paths if path.suffix.lower() != ".asf"] or paths
        unit = _METRES.get(self.unit, self.metres_per_unit)
        request = importing.request_for(
            paths or [self.directory], unit, self.up, self.amc_fps, self.retarget
        )
        if not (self.by_hand and import_in_background(request)):
            tell_added(self, importing.import_files(request))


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

    pattern: argument("*", "Names", "Which actions to take: * stands for any text, as in Walk*")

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
    button(menu.layout, "browse_clips", "Motion Graphs Clips (.bvh, .amc, .fbx, .glb)")


def set_up(undo: ExitStack) -> None:
    bpy.types.TOPBAR_MT_file_import.append(_draw_import_entry)
    undo.callback(bpy.types.TOPBAR_MT_file_import.remove, _draw_import_entry)
