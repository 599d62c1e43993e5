"""Export Graph: the function, its operator and its panel."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ....core.base.drafts import atomic_file, check_output
from ....core.base.errors import FileError, RequestError
from ....core.base.notices import Notice, texts
from ....core.base.wording import count
from ....core.search.repertoire import repertoire_of
from ....core.steering.graph_file import BUDGET, graph_file
from ...bake import shots, takes
from ...data import changes
from ...data.declarations import argument
from ...data.graph_edits import edited_graph, load_edits
from ...scene.performer import performer_of
from .. import current
from ..common import Command, Sidebar, main_button, no_graph
from .graph_character import game_character


@dataclass(frozen=True)
class GraphExportReport:
    filepath: str
    megabytes: float  # less the meshes and textures
    seconds: float  # of motion, with the mirror images
    clips: int
    transitions: int
    tags: tuple[str, ...]  # that the player can be asked for
    paces: tuple[float, ...]  # m/s of the plain walks and runs
    warnings: tuple[str, ...]
    notices: tuple[Notice, ...]


def export_graph(
    armature: Object, filepath: str | os.PathLike[str], *, budget: float = BUDGET
) -> GraphExportReport:
    """Writes the graph, on the current character, as a .glb for a game to play.

    `budget` is the most megabytes that the file may take, less its meshes and textures.
    """
    shots.character_for(armature)
    if not 0 < budget < math.inf:
        raise RequestError(f"budget is {budget}: give a number of megabytes above 0")
    file = Path(bpy.path.abspath(os.fspath(filepath)))
    graph = edited_graph(armature)
    banned = [edit.cut for edit in load_edits(armature) if edit.disabled]
    try:
        check_output(file, (".glb",))
        with atomic_file(file) as draft, changes.baking():
            draft.touch()  # before the work, in case it cannot be
            performer = performer_of(armature)
            repertoire = repertoire_of(performer.library, graph).with_footwork
            made = graph_file(repertoire, banned, game_character(performer), budget)
            draft.write_bytes(made.data)
    except (OSError, ImportError) as error:
        raise FileError(str(error)) from error
    extras, notices = made.extras, (*made.notices, *performer.notices)
    notices += tuple(takes.graph_notices(armature))
    return GraphExportReport(
        filepath=str(file),
        megabytes=made.megabytes,
        seconds=len(extras["frames"]["pace"]) / extras["fps"],
        clips=len(extras["clips"]),
        transitions=len(extras["transitions"]["leave"]),
        tags=tuple(sorted({tag for table in extras["tables"] for tag in table["tags"]})),
        paces=tuple(own["pace"] for own in extras["tables"] if own["plain"] and own["pace"]),
        warnings=texts(notices),
        notices=notices,
    )


class MOTIONGRAPHS_OT_export_graph(Command):
    """Write the character and its graph as one .glb, for a game to steer"""

    bl_options = set()  # noqa: RUF012
    needs = (lambda _: no_graph(current.library()),)

    filepath: argument("", "Path", subtype="FILE_PATH")
    filter_glob: bpy.props.StringProperty(default="*.glb", options={"HIDDEN"})
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    budget: argument(
        BUDGET,
        "Budget (MB)",
        "The most that the file may take, less its meshes and textures",
        soft_min=1,
        precision=1,
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.filepath = self.filepath or "graph.glb"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """Gives the file browser's name its ending."""
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".glb")
        return bool(typed != self.filepath)

    def run(self, context: Any) -> None:
        report = export_graph(current.require_library(), self.filepath, budget=self.budget)
        summary = f"{report.seconds:.0f} s and {count(report.transitions, 'transition')}"
        self.tell(f"Wrote {summary} to {Path(report.filepath).name}", report.warnings)


class MOTIONGRAPHS_PT_graph_export(Sidebar):
    bl_label = "Steered Character"
    bl_parent_id = "MOTIONGRAPHS_PT_game"

    def fill(self, context: Any, layout: Any) -> None:
        operator = MOTIONGRAPHS_OT_export_graph
        looks = {"text": "Export Graph...", "icon": "EXPORT"}
        main_button(layout, context, operator.bl_idname, operator.unavailable(context), **looks)
