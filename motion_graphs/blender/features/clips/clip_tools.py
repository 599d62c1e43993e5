"""The clip list's buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty

from ....core.base.wording import count
from ...data import storage
from ...data.properties import stored
from ...scene import actions, clip_actions, scenes
from ...scene.mannequin_mesh import add_mannequin
from .. import current
from ..common import Command, LibraryButton, need, shown_library


def active_clip(data: Any) -> Any:
    return data.clips[data.active_clip] if data and data.active_clip < len(data.clips) else None


def is_playing(item: Any) -> bool:
    """Whether the current library's armature has this clip's action."""
    return bool(item.action and actions.assigned(current.require_library()) == item.action)


def playhead(context: Any, data: Any, item: Any) -> int:
    """The clip's own frame that the playhead is on."""
    since = context.scene.frame_current - item.action_start
    return min(max(0, round(since / clip_actions.frames_per_sample(data, item))), item.frames - 1)


def tell_added(operator: Command, report: clip_actions.ImportReport) -> None:
    summary = f'Added {count(len(report.clips), "clip")} to "{report.armature.name}"'
    operator.tell(summary, report.warnings)


CLIP_SELECTED = need(lambda _: active_clip(shown_library()), "Select a clip in the list")
_PREVIEWED = need(lambda _: is_playing(active_clip(shown_library())), "Preview the clip first")


class ClipCommand(LibraryButton):
    needs = (*LibraryButton.needs, CLIP_SELECTED)


class MOTIONGRAPHS_OT_preview_clip(LibraryButton):
    """Play this clip in a loop, as trimmed, or stop it"""

    index: IntProperty(min=0)

    def run(self, context: Any) -> None:
        armature = current.require_library()
        data = storage.readable(armature)
        item = data.clips[self.index]
        running = context.screen and context.screen.is_animation_playing
        if running and is_playing(item):
            bpy.ops.screen.animation_cancel(restore_frame=False)
            return
        actions.check_assignable(armature)
        scenes.finish_editing(armature)
        actions.play(armature, clip_actions.action_of(armature, item))
        data.active_clip = self.index
        _loop(context.scene, data, item)
        context.scene.frame_set(context.scene.frame_preview_start)
        if not running and not bpy.app.background:
            bpy.ops.screen.animation_play()


def _loop(shown: Any, data: Any, item: Any) -> None:
    shown.use_preview_range = stored(shown).previewing = True
    shown.frame_preview_start, shown.frame_preview_end = clip_actions.trimmed_range(data, item)


class MOTIONGRAPHS_OT_trim_clip(ClipCommand):
    """Trim this end of the clip at the playhead"""

    bl_label = "Trim at Playhead"

    end: EnumProperty(items=[("first", "Start", ""), ("last", "End", "")])

    needs = (*ClipCommand.needs, _PREVIEWED)

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        item = active_clip(data)
        setattr(item, self.end, playhead(context, data, item))
        _loop(context.scene, data, item)


class MOTIONGRAPHS_OT_remove_clip(ClipCommand):
    """Take the selected clip out of the library. Its action stays in the file"""

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        if action := active_clip(data).action:
            action.use_fake_user = True
        data.clips.remove(data.active_clip)
        data.active_clip = min(data.active_clip, max(0, len(data.clips) - 1))


class MOTIONGRAPHS_OT_switch_clips(LibraryButton):
    """Switch every clip on, or off"""

    bl_label = "Switch All Clips"

    on: BoolProperty()

    def run(self, context: Any) -> None:
        items = storage.writable(current.require_library()).clips
        items.foreach_set("enabled", [self.on] * len(items))


class MOTIONGRAPHS_OT_add_mannequin(LibraryButton):
    """Give the armature a simple body, which shows in a render"""

    def run(self, context: Any) -> None:
        armature = current.require_library()
        scenes.finish_editing(armature)
        add_mannequin(armature, storage.load_library(armature))


class MOTIONGRAPHS_OT_reset_weights(LibraryButton):
    """Put every bone's weight back to its default: torso and feet most, fingers nothing"""

    def run(self, context: Any) -> None:
        storage.reset_weights(current.require_library())
