"""What the operators and the panels share."""

import textwrap
from collections.abc import Callable, Iterable
from typing import Any

from bpy.types import Context, Object, Operator, Panel

from ...core.base.errors import MotionGraphsError
from ..data import blobs
from ..data.properties import stored
from . import current

# An omitted argument takes its default, and not the value of the last call.
ARGUMENT: Any = {"SKIP_SAVE"}

_LETTER, _MARGINS = 5.9, 62  # pixels, at an interface scale of 1
_TIGHT = 0.75  # line spacing, in rows


class Command(Operator):
    """Reports a refusal as an error, and makes anything else one undo step."""

    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def obstacle(cls, context: Context) -> str:
        """Why it cannot run now, if it cannot."""
        return ""

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        assert context is not None
        reason = cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        return self.attempt(lambda: self.run(context))

    def attempt(self, work: Callable[[], None], outcome: str = "FINISHED") -> Any:
        try:
            work()
        except MotionGraphsError as error:
            return self.refuse(error)
        return {outcome}

    def refuse(self, error: MotionGraphsError) -> Any:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def tell(self, summary: str, warnings: Iterable[str] = ()) -> None:
        self.report({"INFO"}, summary)
        for warning in warnings:
            self.report({"WARNING"}, warning)


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion Graphs"


def unreadable(armature: Object | None) -> str:
    """Why the panel cannot show this library, if it cannot."""
    if armature is None:
        return current.NO_CLIPS
    try:
        blobs.check_version(stored(armature.data).version, armature.name)
    except MotionGraphsError as error:
        return str(error)
    return ""


def shown_library() -> Any:
    """The properties of the current library, if there is one that can be read."""
    armature = current.library()
    return None if armature is None or unreadable(armature) else stored(armature.data)


def form(layout: Any) -> Any:
    """A column with its labels on the left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def fold(layout: Any, key: str, title: str = "") -> Any:
    """A section that starts folded. Returns its layout, or None while it is folded."""
    header, body = layout.panel(f"motion_graphs_{key}", default_closed=True)
    header.label(text=title or key, translate=not title)
    return body


def note(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    """Blender's labels do not wrap."""
    width = (context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER
    column = layout.column(align=True)
    column.scale_y = _TIGHT
    for row, line in enumerate(textwrap.wrap(text, max(int(width), 12))):
        column.label(text=line, icon="BLANK1" if row else icon, translate=False)


def main_button(layout: Any, context: Any, name: str, reason: str, **looks: str) -> Any:
    """A tall button. If there is a reason, it is greyed out, with the reason beneath."""
    row = layout.row()
    row.scale_y, row.enabled = 1.5, not reason
    button = row.operator(name, **looks)
    if reason:
        note(layout, context, reason)
    return button


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
