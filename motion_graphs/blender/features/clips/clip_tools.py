"""The clip list's buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context

from ...data import storage
from ...data.properties import stored
from ...scene import actions, scenes
from ...scene.mannequin_mesh import add_mannequin
from .. import current
from ..common import Command, shown_library, unreadable
from . import clip_actions


def active_clip(data: Any) -> Any:
    return data.clips[data.active_clip] if data and data.active_clip < len(data.clips) else None


def is_playing(item: Any) -> bool:
    """Whether the current library's armature has this clip's action."""
    animation = current.require_library().animation_data
    return bool(item.action and animation and animation.action == item.action)


class LibraryTool(Command):
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return unreadable(current.library())


class ClipTool(LibraryTool):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        reason = unreadable(current.library())
        return reason or ("" if active_clip(shown_library()) else "Select a clip in the list")


class MOTIONGRAPHS_OT_preview_clip(LibraryTool):
    """Play this clip in a loop, as trimmed, or stop it"""

    bl_idname = "motion_graphs.preview_clip"
    bl_label = "Preview Clip"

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
    first, last = clip_actions.trimmed_range(data, item)
    shown.frame_preview_start, shown.frame_preview_end = first, last


class MOTIONGRAPHS_OT_trim_clip(ClipTool):
    """Trim this end of the clip at the playhead"""

    bl_idname = "motion_graphs.trim_clip"
    bl_label = "Trim at Playhead"

    end: EnumProperty(items=[("first", "Start", ""), ("last", "End", "")])

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        return "" if is_playing(active_clip(shown_library())) else "Preview the clip first"

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        item = active_clip(data)
        since = context.scene.frame_current - item.action_start
        setattr(item, self.end, max(0, round(since / clip_actions.frames_per_sample(data, item))))
        _loop(context.scene, data, item)


class MOTIONGRAPHS_OT_remove_clip(ClipTool):
    """Take the selected clip out of the library. Its action stays in the file"""

    bl_idname = "motion_graphs.remove_clip"
    bl_label = "Remove Clip"

    def run(self, context: Any) -> None:
        data = storage.writable(current.require_library())
        if action := active_clip(data).action:
            action.use_fake_user = True
        data.clips.remove(data.active_clip)
        data.active_clip = min(data.active_clip, max(0, len(data.clips) - 1))


class MOTIONGRAPHS_OT_switch_clips(LibraryTool):
    """Switch every clip on, or off"""

    bl_idname = "motion_graphs.switch_clips"
    bl_label = "Switch All Clips"

    on: BoolProperty()

    def run(self, context: Any) -> None:
        items = storage.writable(current.require_library()).clips
        items.foreach_set("enabled", [self.on] * len(items))


class MOTIONGRAPHS_OT_add_mannequin(LibraryTool):
    """Give the armature a simple body, which shows in a render"""

    bl_idname = "motion_graphs.add_mannequin"
    bl_label = "Add Mannequin"

    def run(self, context: Any) -> None:
        armature = current.require_library()
        scenes.finish_editing(armature)
        add_mannequin(armature, storage.load_library(armature))


class MOTIONGRAPHS_OT_reset_weights(LibraryTool):
    """Put every bone's weight back to its default: torso and feet most, fingers nothing"""

    bl_idname = "motion_graphs.reset_weights"
    bl_label = "Reset Weights"

    def run(self, context: Any) -> None:
        storage.reset_weights(current.require_library())


CLASSES = (
    MOTIONGRAPHS_OT_preview_clip,
    MOTIONGRAPHS_OT_trim_clip,
    MOTIONGRAPHS_OT_remove_clip,
    MOTIONGRAPHS_OT_switch_clips,
    MOTIONGRAPHS_OT_add_mannequin,
    MOTIONGRAPHS_OT_reset_weights,
)
