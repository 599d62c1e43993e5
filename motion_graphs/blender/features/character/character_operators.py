"""The characters' operators."""

from typing import Any

from bpy.types import Object

from ....core.base.errors import MotionGraphsError
from ....core.base.wording import count
from ...data import storage
from ...data.character_properties import TRAVELS
from ...data.declarations import argument
from ...data.references import named
from ...scene import actions, bone_map, scenes
from ...scene.performer import character_of
from .. import current
from ..clips import merging
from ..clips.clip_tools import tell_added
from ..common import LibraryButton, LibraryCommand
from . import choose_character


def _library_beside(other: Object | None) -> Object:
    """The current library; or, if that is the other object, the scene's only other library."""
    library = current.require_library()
    rest = [o for o in scenes.current().objects if storage.is_library(o) and o != other]
    if library == other and len(rest) == 1 and character_of(library) == library:
        return rest[0]
    return library


class MOTIONGRAPHS_OT_set_character(LibraryCommand):
    """Bake onto this rig from now on"""

    character: argument(
        "",
        "Character",
        "An armature, or a mesh that it deforms. Empty for the library's own armature",
    )

    def run(self, context: Any) -> None:
        character = named(self.character, "character") if self.character else None
        report = choose_character.set_character(_library_beside(character), character)
        size = f"{report.size:.0%} of the clips' size"
        self.tell(f'Takes now go to "{report.character.name}", at {size}', report.warnings)


class MOTIONGRAPHS_OT_pick_character(LibraryButton):
    """Bake onto this rig from now on"""

    bl_label = "Set Character"

    character: argument("")

    def run(self, context: Any) -> None:
        armature, character = current.require_library(), named(self.character, "character")
        try:
            warnings = choose_character.set_character(armature, character).warnings
        except MotionGraphsError as error:
            # It is chosen all the same, so that the panel shows its map to correct.
            actions.check_assignable(character)
            bone_map.store_map(character, bone_map.bone_map(character))
            choose_character.assign(armature, character)
            warnings = (str(error),)
        self.tell(f'Takes now go to "{character.name}"', warnings)


class MOTIONGRAPHS_OT_map_bones(LibraryButton):
    """Find each part of the body from the bones' names and shape, in place of any corrections"""

    bl_label = "Find Bones"

    rig: argument("")

    def run(self, context: Any) -> None:
        rig = named(self.rig, "rig")
        actions.check_assignable(rig)
        scenes.finish_editing(rig)
        bone_map.stored_map(rig)  # refuses a newer format
        own = storage.load_library(rig) if storage.is_library(rig) else None
        names = bone_map.library_map(rig, own) if own else bone_map.detect(rig)
        bone_map.store_map(rig, names)
        self.tell(f'Found {count(len(names), "part")} in "{rig.name}"')


class MOTIONGRAPHS_OT_set_output(LibraryCommand):
    """Choose how later takes are keyed on the character"""

    travel: argument("HIPS", "Travel", items=TRAVELS)
    thin: argument(
        0.0,
        "Thin Keys",
        "Metres by which a joint may stray. 0 keys every frame",
        soft_min=0,
        precision=4,
    )

    def run(self, context: Any) -> None:
        choose_character.set_output(current.require_library(), travel=self.travel, thin=self.thin)


class MOTIONGRAPHS_OT_push_to_nla(LibraryCommand):
    """Move the playing take onto a new NLA track"""

    bl_label = "Push to NLA"

    def run(self, context: Any) -> None:
        strip = choose_character.push_to_nla(current.require_library())
        self.tell(f'"{strip.name}" is now an NLA strip')


def _other_libraries(_: Any, context: Any, text: str) -> list[str]:
    own = current.library()
    return [o.name for o in context.scene.objects if storage.is_library(o) and o != own]


class MOTIONGRAPHS_OT_retarget_clips(LibraryCommand):
    """Copy another library's clips into this one, retargeted to its skeleton"""

    source: argument("", "From", "The other library", search=_other_libraries)
    pattern: argument("*", "Names", "Which clips to take: * stands for any text, as in Walk*")

    def invoke(self, context: Any, event: Any) -> Any:
        self.source = self.source or next(iter(_other_libraries(self, context, "")), "")
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        source = named(self.source, "source")
        tell_added(self, merging.retarget_clips(_library_beside(source), source, self.pattern))
