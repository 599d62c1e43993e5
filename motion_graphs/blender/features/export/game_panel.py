"""The Game panel and its operators: the locomotion set, and the export of takes."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import PropertyGroup, Scene

from ....core.base.wording import count
from ....core.formats.engines import ENGINES
from ....core.locomotion import NAMES
from ...bake.locomotion_set import bake_locomotion
from ...data.declarations import argument, setting
from ...data.locomotion_properties import set_of
from ...scene.performer import character_of
from .. import current
from ..common import Command, LibraryCommand, Sidebar, form, main_button, no_graph, note
from .take_export import CHOICES, chosen_takes, export_takes

_ENGINES = (
    *(
        (key, own.label, f"A {own.suffix} file, with one root bone that has the travel")
        for key, own in ENGINES.items()
    ),
    ("ANY", "Any", "A .glb or .fbx file, with the rig's bones, place and travel as they are"),
)
_TAGS = "Set Tags", 'The style of the walk and the run, such as "tired". Empty: the plain ones'
_SEED = "Set Seed", "Another number gives other takes"
_ENGINE, _TAKES = ("Engine", "What will read the file"), ("Takes", "Which takes to export")


class MOTIONGRAPHS_PG_game(PropertyGroup):
    tags: setting("", *_TAGS)
    seed: setting(0, *_SEED, min=0)
    engine: setting("GODOT", *_ENGINE, items=_ENGINES)
    takes: setting("IN_USE", *_TAKES, items=CHOICES)


class MOTIONGRAPHS_OT_bake_locomotion(Command):
    """Bake an idle, walk and run cycles, starts, stops and turns, with root motion"""

    bl_label = "Bake Locomotion Set"
    needs = (lambda _: no_graph(current.library()),)

    tags: argument("", *_TAGS)
    seed: argument(0, *_SEED, soft_min=0)

    def run(self, context: Any) -> None:
        report = bake_locomotion(current.require_library(), tags=self.tags, seed=self.seed)
        self.tell(f"Baked {', '.join(report.actions)}", report.warnings)


class MOTIONGRAPHS_OT_export_takes(LibraryCommand):
    """Write the character and its takes as one file, for a game engine"""

    bl_label = "Export"
    bl_options = set()  # noqa: RUF012

    filepath: argument("", "Path", subtype="FILE_PATH")
    engine: argument("ANY", *_ENGINE, items=_ENGINES)
    takes: argument("IN_USE", *_TAKES, items=CHOICES)
    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Any, event: Any) -> Any:
        name = bpy.path.clean_name(character_of(current.require_library()).name)
        self.filepath = self.filepath or name
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """Gives the name in the file browser the engine's ending."""
        typed, engine = self.filepath, ENGINES.get(self.engine)
        stem, own = (typed[:-4], typed[-4:]) if typed[-4:] in (".glb", ".fbx") else (typed, ".glb")
        self.filepath = stem + (engine.suffix if engine else own)
        return bool(self.filepath != typed)

    def run(self, context: Any) -> None:
        armature = current.require_library()
        report = export_takes(armature, self.filepath, engine=self.engine, takes=self.takes)
        summary = f"Wrote {count(len(report.takes), 'take')} to {Path(report.filepath).name}"
        self.tell(summary, report.warnings)


class MOTIONGRAPHS_PT_game(Sidebar):
    bl_label = "Game"
    bl_order = 9
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012
    needs = LibraryCommand.needs

    def fill(self, context: Any, layout: Any) -> None:
        own, character = context.scene.motion_graphs_game, character_of(current.require_library())
        column = form(layout)
        column.prop(own, "tags")
        column.prop(own, "seed")
        reason = MOTIONGRAPHS_OT_bake_locomotion.unavailable(context)
        made = main_button(layout, context, "motion_graphs.bake_locomotion", reason, icon="ACTION")
        made.tags, made.seed = own.tags, own.seed
        baked = set_of(character)
        if baked and (missing := [name for name in NAMES if name not in baked]):
            note(layout, context, f"Left out: {', '.join(missing)}", "ERROR")

        layout.separator()
        column = form(layout)
        column.prop(own, "engine")
        column.prop(own, "takes")
        found = len(chosen_takes(character, own.takes))
        reason = "" if found else "Bake a take first"
        text = f"Export {count(found, 'Take')}..." if found else "Export..."
        made = main_button(
            layout, context, "motion_graphs.export_takes", reason, text=text, icon="EXPORT"
        )
        made.engine, made.takes = own.engine, own.takes


ATTACHMENTS = ((Scene, "motion_graphs_game", MOTIONGRAPHS_PG_game),)
