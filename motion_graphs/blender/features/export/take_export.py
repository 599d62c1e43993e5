"""Exports a character's takes for an engine."""

from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

import bpy
from bpy.types import Action, Object

from ....core.base.drafts import check_output
from ....core.base.errors import FileError, RequestError
from ....core.formats.engines import ENGINES
from ...bake import shots
from ...bake.takes import in_file
from ...data.locomotion_properties import set_of
from ...data.properties import stored
from ...scene import actions, scenes
from .take_files import NamedTake, write_takes

CHOICES = (
    ("IN_USE", "In Use", "The playing take, those in the NLA, and the locomotion set"),
    ("PLAYING", "Playing", "Only the take that is playing"),
    ("ALL", "All", "Every take in the file that fits the character"),
)


@dataclass(frozen=True)
class ExportReport:
    filepath: str
    takes: tuple[str, ...]  # the animations' names
    warnings: tuple[str, ...]


def export_takes(
    armature: Object, filepath: str | PathLike[str], *, engine: str = "ANY", takes: str = "IN_USE"
) -> ExportReport:
    """Writes the character, its meshes and its takes as one .glb or .fbx file.

    engine: "GODOT", "UNITY", "UNREAL", or "ANY" to keep the rig as it is.
    takes: "IN_USE", "PLAYING" or "ALL".
    """
    character = shots.character_for(armature)
    if engine not in (*ENGINES, "ANY"):
        raise RequestError(f'engine is one of {", ".join(ENGINES)} or ANY, not "{engine}"')
    file, target = Path(bpy.path.abspath(fspath(filepath))), ENGINES.get(engine)
    named = chosen_takes(character, takes)
    if not named:
        raise RequestError(f'"{character.name}" has no such take to export: bake one first')
    actions.check_assignable(character)
    scenes.finish_editing(character)
    try:
        check_output(file, (target.suffix,) if target else (".glb", ".fbx"))
        warnings = write_takes(file, armature, named, target)
    except (OSError, ImportError) as error:
        raise FileError(str(error)) from error
    return ExportReport(str(file), tuple(take.name for take in named), tuple(warnings))


def chosen_takes(character: Object, choice: str) -> list[NamedTake]:
    kinds = [item[0] for item in CHOICES]
    if choice not in kinds:
        raise RequestError(f'takes is one of {", ".join(kinds)}, not "{choice}"')
    plain = {action: name for name, action in set_of(character).items()}
    found: list[Action] = [actions.take_of(character)]
    if choice != "PLAYING":
        found = [*plain, *(strip.action for strip in actions.strips_of(character)), *found]
    if choice == "ALL":
        found += [action for action in in_file() if actions.fits(character, action)]
    names: dict[str, Action] = {}
    for action in (own for own in dict.fromkeys(found) if own and stored(own).version):
        name = action.name
        if action in plain and name.startswith(f"{plain[action]}."):
            name = plain[action]  # which Blender had to number
        while name in names:
            name += " 2"
        names[name] = action
    return [NamedTake(character, action, name) for name, action in names.items()]
