"""The operators that work on the take that is playing."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Action

from ...bake import crowds, recasting, shots, takes
from ...data import changes, shot_properties
from ...data.declarations import argument
from ...data.references import named
from ...data.shot_options import LINKS
from ...scene import actions, markers, scenes
from ...scene.performer import character_of
from .. import current
from ..common import LibraryButton, LibraryCommand, need
from . import auto
from .bake_operators import BakeCommand

_NO_TAKE = "The character is not playing a take: bake one, or choose one"


def _has_take_to_rebake(_: Any) -> bool:
    armature = current.require_library()
    return bool(takes.playing(armature) or recasting.take_left(armature))


class TakeCommand(BakeCommand):
    needs = (*BakeCommand.needs, need(lambda _: takes.playing(current.require_library()), _NO_TAKE))


class MOTIONGRAPHS_OT_rebake(TakeCommand):
    """Bake this take again, as its curve and marks now are. Hand edits are kept in a copy"""

    needs = (*BakeCommand.needs, need(_has_take_to_rebake, _NO_TAKE))

    def run(self, context: Any) -> None:
        armature = current.require_library()
        self.tell_of(armature, crowds.rebake(armature))
        auto.forget()


class MOTIONGRAPHS_OT_another_take(TakeCommand):
    """Bake the same shot with a new seed, and keep this take too"""

    def run(self, context: Any) -> None:
        armature = current.require_library()
        self.tell_of(armature, crowds.rebake(armature, another=True))


class MOTIONGRAPHS_OT_do_without(LibraryButton):
    """Let this take be baked again without what has been deleted"""

    take: argument("")
    option: EnumProperty(items=[(name, link.label, "") for name, link in LINKS.items()])

    def run(self, context: Any) -> None:
        setattr(shot_properties.of_take(named(self.take, "take", Action)), self.option, None)


class MOTIONGRAPHS_OT_redo_range(TakeCommand):
    """Find other motion for a range of the take's frames, and keep the rest"""

    first: argument(0, "From", "The first frame to redo")
    last: argument(0, "To", "The last frame to redo")
    seed: argument(0, "Seed", "If not given, a new one each time")

    def run(self, context: Any) -> None:
        armature = current.require_library()
        seed = self.seed if self.properties.is_property_set("seed") else None
        self.tell_of(armature, shots.redo_range(armature, self.first, self.last, seed))


class MOTIONGRAPHS_OT_show_markers(LibraryCommand):
    """Choose which of the take's events are its pose markers"""

    arrivals: argument(True, "Arrivals")
    transitions: argument(True, "Transitions")
    footfalls: argument(True, "Footfalls")

    def run(self, context: Any) -> None:
        take = takes.require_own(current.require_library())
        markers.show(take, self.arrivals, self.transitions, self.footfalls)
        for area in context.screen.areas if context.screen and context.area else ():
            if area.type == "DOPESHEET_EDITOR" and area.spaces.active.mode == "ACTION":
                area.spaces.active.show_pose_markers = True


class MOTIONGRAPHS_OT_range_from_playhead(LibraryButton):
    """Put this end of the range at the playhead"""

    bl_label = "Range from Playhead"

    last: argument(False)

    def run(self, context: Any) -> None:
        name = "redo_last" if self.last else "redo_first"
        setattr(context.scene.motion_graphs, name, context.scene.frame_current)


class MOTIONGRAPHS_OT_show_take(LibraryButton):
    """Put this take back on the character"""

    name: StringProperty()

    def run(self, context: Any) -> None:
        character = character_of(current.require_library())
        actions.check_assignable(character)
        scenes.finish_editing(character)
        with changes.baking():  # to look at an older take is not to ask Auto for a new one
            takes.show(character, bpy.data.actions[self.name])
