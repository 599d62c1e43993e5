"""The operators that add and remove cues."""

from dataclasses import replace
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.types import Action, Object
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ....core.base.errors import RequestError
from ....core.base.wording import count
from ....core.library.sampling import foot_points
from ...bake import takes
from ...data import changes, cue_properties
from ...data.cue_properties import FIELDS, GESTURE, KINDS, LOOK, POSE, REACH, STEP, USED, CueOptions
from ...data.declarations import argument, values_of, with_arguments
from ...data.properties import stored
from ...data.references import named
from ...scene import actions, scenes
from ...scene.performer import character_of, performer_of
from .. import current
from ..common import IN_VIEWPORT, LibraryButton, LibraryCommand, need
from . import add_guides

FLAT_AFTER = 0.2  # seconds from a footfall, by which its ball is down
NEW_LOOK = 2.0  # seconds


def _character() -> Any:
    return character_of(current.require_library())


def add_poses(character: Object, action: Action) -> int:
    """A key pose on each frame where the action has a key, but for those that it has already."""
    if not isinstance(action, Action) or not actions.fits(character, action):
        raise RequestError(f'Choose an action that has keys on the bones of "{character.name}"')
    if stored(action).version:
        raise RequestError(f'"{action.name}" is a take, keyed on every frame: choose your blocking')
    frames = {round(key.co[0]) for own in actions.curves_of(action) for key in own.keyframe_points}
    frames -= {cue.frame for cue in cue_properties.of(character).cues if cue.kind == POSE}
    cue_properties.add(
        character, *(CueOptions(POSE, action=action, frame=f) for f in sorted(frames))
    )
    return len(frames)


class AddCue(LibraryCommand):
    kind: ClassVar[str]

    def run(self, context: Any) -> None:
        values = values_of(self, {name: FIELDS[name] for name in USED[self.kind]})
        if "last" in values and not self.properties.is_property_set("last"):
            del values["last"]
        for name in {"first", "frame"} & values.keys():
            if not self.properties.is_property_set(name):
                values[name] = context.scene.frame_current
        cue_properties.add(_character(), CueOptions(self.kind, **values))


@with_arguments(FIELDS, *USED[LOOK])
class MOTIONGRAPHS_OT_add_look(AddCue):
    """Have the character face an object with its head"""

    kind = LOOK


@with_arguments(FIELDS, *USED[REACH])
class MOTIONGRAPHS_OT_add_reach(AddCue):
    """Have the character put a palm on an object, and perhaps carry it"""

    kind = REACH


@with_arguments(FIELDS, *USED[GESTURE])
class MOTIONGRAPHS_OT_add_gesture(AddCue):
    """Play a clip on the character's upper body or one arm, while the legs walk on"""

    kind = GESTURE


@with_arguments(FIELDS, *USED[STEP])
class MOTIONGRAPHS_OT_add_step(AddCue):
    """Land the ball of a foot on an object, as the walk passes it"""

    kind = STEP


@with_arguments(FIELDS, *USED[POSE])
class MOTIONGRAPHS_OT_add_pose(AddCue):
    """Have takes pass through the pose and the place that an action has on a frame"""

    kind = POSE


class MOTIONGRAPHS_OT_add_poses(LibraryCommand):
    """Make a key pose of each keyed frame of the character's action. Then bake a Route"""

    bl_label = "Poses from Action"
    action: argument("", "Action", "Its name. Empty: the one that the character has")

    def run(self, context: Any) -> None:
        character = _character()
        action = (
            named(self.action, "action", Action) if self.action else actions.assigned(character)
        )
        self.tell(f"Added {count(add_poses(character, action), 'key pose')}")


class MOTIONGRAPHS_OT_clear_cues(LibraryCommand):
    """Remove all of the character's cues. Their objects stay in the scene"""

    def run(self, context: Any) -> None:
        cue_properties.clear(_character())


class MOTIONGRAPHS_OT_new_cue(LibraryButton):
    """Add a cue at the playhead, aimed at the selected object or else at a new empty"""

    kind: argument(LOOK, "Cue", items=KINDS)

    def run(self, context: Any) -> None:
        character, frame = _character(), context.scene.frame_current
        cue = CueOptions(self.kind, first=frame, frame=frame, action=actions.assigned(character))
        if self.kind == GESTURE:
            cue = replace(cue, clip=stored(current.require_library().data).clips[0].name)
        elif self.kind == LOOK:
            cue = replace(cue, last=frame + round(NEW_LOOK * scenes.frame_rate()))
        if "target" in USED[self.kind]:
            others = [own for own in context.selected_objects if own.type != "ARMATURE"]
            chosen = context.active_object if context.active_object in others else None
            cue = replace(cue, target=chosen or add_guides.add_cue_mark(self.kind, frame))
        cue_properties.add(character, cue)


def _has_active_cue(_: Any) -> bool:
    own = _character().motion_graphs_cues
    return bool(own.active < len(own.cues))


class MOTIONGRAPHS_OT_remove_cue(LibraryButton):
    """Remove this cue. Its object stays in the scene"""

    needs = (*LibraryButton.needs, need(_has_active_cue, "Select a cue in the list"))

    def run(self, context: Any) -> None:
        own = cue_properties.editable(_character())
        own.cues.remove(own.active)
        own.active = max(0, min(own.active, len(own.cues) - 1))
        changes.note()


class MOTIONGRAPHS_OT_pin_footprint(LibraryButton):
    """Click a footprint of the trail to put an empty on it. Move that, and the foot follows"""

    frame: argument(0, "Frame", "The footfall that is nearest to this frame is pinned")
    needs = (
        *LibraryButton.needs,
        need(lambda _: takes.playing(current.require_library()), "Bake a take first"),
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if IN_VIEWPORT(context):
            self.frame = context.scene.frame_current
            return self.execute(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click a footprint to pin it. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.value != "PRESS" or event.type not in {"LEFTMOUSE", "RIGHTMOUSE", "ESC"}:
            return {"PASS_THROUGH"}
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        take = takes.playing(current.require_library())
        trail = take and takes.read_trail(take)
        if event.type != "LEFTMOUSE" or not (take and trail and len(trail.prints)):
            return {"CANCELLED"}
        region = next(own for own in context.area.regions if own.type == "WINDOW")
        matrix, click = np.array(_character().matrix_world), complex(event.mouse_x, event.mouse_y)
        points = trail.prints[:, :2].mean(axis=1) @ matrix[:3, :3].T + matrix[:3, 3]
        seen = (location_3d_to_region_2d(region, region.data, point) for point in points)
        click -= complex(region.x, region.y)
        away = [abs(complex(own.x, own.y) - click) if own else np.inf for own in seen]
        self.frame = stored(take).frame_start + int(trail.print_frames[np.argmin(away)])
        return self.execute(context)

    def run(self, context: Any) -> None:
        armature = current.require_library()
        performer, take = performer_of(armature), takes.require_playing(armature)
        falls = [
            (stored(take).frame_start + frame, side)
            for side, frames in enumerate(takes.read_report(take).footfalls)
            for frame in frames
        ]
        if not falls:
            raise RequestError(f'"{take.name}" takes no step, so it has no footprint to pin')
        frame, side = min(falls, key=lambda fall: abs(fall[0] - self.frame))
        pose = performer.read([frame + round(FLAT_AFTER * scenes.frame_rate())])
        cue_properties.editable(performer.character)
        mark = bpy.data.objects.new(f"{cue_properties.SIDES[side].title()} Step", None)
        mark.location = performer.to_world(foot_points(performer.body, pose)[0, side, 1]).tolist()
        mark.empty_display_type, mark.empty_display_size = "SPHERE", 0.06 * performer.size
        scenes.add_object(mark)
        foot = cue_properties.SIDES[side]
        cue_properties.add(performer.character, CueOptions(STEP, mark, foot=foot))
