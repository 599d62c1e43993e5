"""The Live panel: steer the character with the keys, or have it chase an object."""

import time
from dataclasses import replace
from typing import Any

from mathutils import Vector

from ....core.base.errors import MotionGraphsError, RequestError
from ....core.search.tags import GAITS
from ...data.declarations import as_typed
from ...data.shot_options import CHASE, Options, Shot
from ...scene import scenes
from .. import current
from ..clips import tagging
from ..clips.tag_tools import draw_tags
from ..common import IN_VIEWPORT, Sidebar, form, main_button, note
from ..shot.bake_operators import BakeCommand, set_arguments
from ..shot.drawing import NAVIGATION, on_floor, viewport
from .steering import LiveControl

# On the screen, with up as 1j.
_WAYS = {"W": 1j, "S": -1j, "A": -1, "D": 1}
_WAYS |= {"UP_ARROW": 1j, "DOWN_ARROW": -1j, "LEFT_ARROW": -1, "RIGHT_ARROW": 1}
_SHIFTS = {"LEFT_SHIFT", "RIGHT_SHIFT"}
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_SET = "ground", "obstacles", "clearance"
_MOST_STEPS = 4  # frames to a redraw: a scene that is slower still plays in slow motion
_GAITS = GAITS.keys() - {"stand", "turn"}  # those that there is travelling by


def _choices(own: Any) -> list[str]:
    """The tags for each of the number keys, from 0."""
    listed = [words.strip() for words in own.switches.split(",") if words.strip()]
    if not listed:
        listed = [tag for tag in tagging.known(current.require_library()) if tag in _GAITS]
    return [own.tags, *listed][: len(_DIGITS)]


def _set_options(context: Any) -> Options:
    """The set is the Bake panel's, and is shown in both."""
    return Options(**{name: getattr(context.scene.motion_graphs_bake, name) for name in _SET})


class MOTIONGRAPHS_OT_go_live(BakeCommand):
    """Steer the character in the viewport, from the current frame. Enter keeps it as a take"""

    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def unavailable(cls, context: Any) -> str:
        own = context.scene.motion_graphs_live
        if own.mode == "CHASE" and not scenes.contains(own.target):
            return super().unavailable(context) or "Choose an object to chase"
        return super().unavailable(context) or IN_VIEWPORT(context)

    def invoke(self, context: Any, event: Any) -> Any:
        return self.attempt(lambda: self._begin(context), "RUNNING_MODAL")

    def _begin(self, context: Any) -> None:
        own = context.scene.motion_graphs_live
        self._armature, self._choices = current.require_library(), _choices(own)
        self._target: Any = own.target if own.mode == "CHASE" else None
        if context.screen.is_animation_playing:
            raise RequestError("Stop the playback first: going live plays the scene itself")
        self._control = control = LiveControl(self._armature, _set_options(context))
        try:
            control.advance(1, 0j, 0, own.tags)
        except MotionGraphsError:
            control.end()
            raise
        self._held: set[str] = set()
        self._tags = own.tags
        self._refusal, self._due = "", time.monotonic()
        if own.follow and not self._target:
            place = control.place
            viewport(context).data.view_location.xy = place.real, place.imag
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.5 / scenes.frame_rate(), window=context.window)
        manager.modal_handler_add(self)

    def modal(self, context: Any, event: Any) -> Any:
        pressed = event.value == "PRESS"
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        if event.type in {"ESC", "RIGHTMOUSE"} and pressed:
            self.cancel(context)
            return {"CANCELLED"}
        if event.type in {"RET", "NUMPAD_ENTER", "SPACE"} and pressed:
            self._release(context)
            return self.attempt(lambda: self.tell_of(self._armature, self._control.keep()))
        if event.type == "TIMER":
            try:
                self._tick(context)
            except Exception as error:
                self.cancel(context)  # or the rig would be left without its animation
                if not isinstance(error, MotionGraphsError):
                    raise
                return self.refuse(error)
        elif event.type == "WINDOW_DEACTIVATE":
            self._held.clear()  # their release goes to another window
        elif event.type in _DIGITS[: len(self._choices)] and pressed:
            if self._allows(tags := self._choices[_DIGITS.index(event.type)]):
                self._tags = tags
        elif pressed and (event.type not in _SHIFTS or self._allows("run")):
            self._held.add(event.type)
        elif event.value == "RELEASE":
            self._held.discard(event.type)
        if self._target and "LEFTMOUSE" in self._held and "MOUSE" in event.type:
            self._drag(on_floor(viewport(context), event, self._control.floor))
        # Any other key could undo, or edit the rig, while it is being steered.
        return {"RUNNING_MODAL"}

    def _allows(self, tags: str) -> bool:
        self._refusal = ""
        try:
            self._control.check(tags)
        except RequestError as error:
            self._refusal = f"Not switched: {error}"
        return not self._refusal

    def _drag(self, to: complex | None) -> None:
        if to is not None:
            matrix = self._target.matrix_world.copy()
            matrix.translation.xy = to.real, to.imag
            self._target.matrix_world = matrix

    def _tick(self, context: Any) -> None:
        own, control, fps = context.scene.motion_graphs_live, self._control, scenes.frame_rate()
        count = int((time.monotonic() - self._due) * fps)
        if count < 1:
            return
        self._due += count / fps
        view, before = viewport(context).data, control.place
        right = complex(*(view.view_rotation @ Vector((1, 0, 0))).xy) or 1
        way = right * sum(_WAYS.get(key, 0) for key in self._held)
        aim = self._target or complex(way and way / abs(way))
        tags, speed = ("run", 0) if self._held & _SHIFTS else (self._tags, own.speed)
        control.advance(min(count, _MOST_STEPS), aim, speed, tags)
        if own.follow and not self._target and view.view_perspective != "CAMERA":
            moved = control.place - before
            view.view_location += Vector((moved.real, moved.imag, 0))
        steer = "Drag: move the target" if self._target else "WASD: steer"
        digits = "  ".join(f"{n}: {words}" for n, words in enumerate(self._choices) if n)
        keys = f"Enter: keep  Esc: discard  {steer}  Shift: run  {digits}"
        state = f"Live, {control.frames / fps:.1f} s{f', {tags}' if tags else ''}"
        context.area.header_text_set(f"{state}  |  {self._refusal or keys}")

    def cancel(self, context: Any) -> None:
        self._release(context)
        self._control.end()

    def _release(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        if context.area:
            context.area.header_text_set(None)


class MOTIONGRAPHS_PT_live(Sidebar):
    bl_label = "Live"
    bl_order = 7
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        own = context.scene.motion_graphs_live
        layout.row().prop(own, "mode", expand=True)
        column = form(layout)
        if own.mode == "CHASE":
            column.prop(own, "target")
        draw_tags(column, own)
        column.prop(own, "switches", placeholder="walk, run")
        column.prop(own, "speed")
        if own.mode == "KEYS":
            column.prop(own, "follow")
        for name in _SET:
            column.prop(context.scene.motion_graphs_bake, name, text=f"Live {name.title()}")
        reason = MOTIONGRAPHS_OT_go_live.unavailable(context)
        main_button(layout, context, "motion_graphs.go_live", reason, icon="PLAY")
        if reason:
            return
        if own.mode == "KEYS":
            note(layout, context, "WASD steers and Shift runs. Enter keeps the take, Esc does not")
            return
        button = layout.operator("motion_graphs.chase", text="Bake over Scene Range", icon="ACTION")
        options = replace(_set_options(context), tags=own.tags, speed=as_typed(own.speed))
        set_arguments(button, Shot(CHASE, options, own.target))
