"""What the operators and the panels share."""

import textwrap
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from bpy.types import Object, Operator, Panel, UIList

from ...core.base.capacity import shortage
from ...core.base.errors import MotionGraphsError
from ..data import blobs, storage
from ..data.properties import stored
from . import current

_LETTER, _MARGINS = 5.9, 62  # pixels, at an interface scale of 1
_TIGHT = 0.75  # line spacing, in rows


Need = Callable[[Any], str]  # from the context to what is missing, or "" if nothing is


def need(holds: Callable[[Any], object], otherwise: str) -> Need:
    return lambda context: "" if holds(context) else otherwise


class Conditional:
    """An operator or a panel that is available only when its needs are met."""

    needs: ClassVar[tuple[Need, ...]] = ()

    @classmethod
    def unavailable(cls, context: Any) -> str:
        """Why it cannot be used now, or "" if it can."""
        return next(filter(None, (own(context) for own in cls.needs)), "")


class Command(Conditional, Operator):
    """Reports a refusal as an error, and makes anything else one undo step.

    MOTIONGRAPHS_OT_add_path is `motion_graphs.add_path`, and its label is "Add Path" by default.
    """

    bl_options = {"UNDO"}  # noqa: RUF012

    def __init_subclass__(cls) -> None:
        if name := cls.__name__.partition("_OT_")[2]:
            cls.bl_idname = f"motion_graphs.{name}"
            cls.bl_label = vars(cls).get("bl_label", name.replace("_", " ").title())

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.unavailable(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        return self.attempt(lambda: self.run(context))

    def attempt(self, work: Callable[[], None], outcome: str = "FINISHED") -> Any:
        """Does the work, and returns the operator's result."""
        try:
            work()
        except (MotionGraphsError, MemoryError) as error:
            return self.refuse(error)
        return {outcome}

    def refuse(self, error: MotionGraphsError | MemoryError) -> Any:
        self.report({"ERROR"}, shortage(error) or str(error))
        return {"CANCELLED"}

    def tell(self, summary: str, warnings: Iterable[str] = ()) -> None:
        self.report({"INFO"}, summary)
        for warning in warnings:
            self.report({"WARNING"}, warning)


class LibraryCommand(Command):
    needs: ClassVar[tuple[Need, ...]] = (lambda _: unreadable(current.library()),)


class LibraryButton(LibraryCommand):
    """Left out of the operator search."""

    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012


class Sidebar(Conditional, Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motion Graphs"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not cls.unavailable(context)

    def draw(self, context: Any) -> None:
        try:
            self.fill(context, self.layout)
        except MotionGraphsError as error:
            note(self.layout, context, str(error), "ERROR")

    def fill(self, context: Any, layout: Any) -> None:
        """Draws the panel. A refusal is shown in place of the rest of it."""
        raise NotImplementedError


class RowList(UIList):
    def draw_item(  # Blender checks the number of parameters
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any = 0,
        flt_flag: Any = 0,
    ) -> None:
        self.draw_row(context, layout, item, index)

    def draw_row(self, context: Any, layout: Any, item: Any, index: int) -> None:
        raise NotImplementedError


IN_VIEWPORT = need(lambda c: c.area and c.area.type == "VIEW_3D", "Use it in a 3D viewport")


def no_graph(armature: Any) -> str:
    """Why this library has no graph to use, or "" if it has one."""
    missing = "There is no graph yet: press Build Graph first"
    return unreadable(armature) or ("" if storage.has_graph(stored(armature.data)) else missing)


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


def button(
    layout: Any, operator: str, text: str | None = None, icon: str = "NONE", **looks: Any
) -> Any:
    """A button for one of the add-on's operators. Returns its properties, to set arguments on."""
    return layout.operator(f"motion_graphs.{operator}", text=text, icon=icon, **looks)


def form(layout: Any) -> Any:
    """A column with its labels on the left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def fold(layout: Any, key: str, title: str = "", folded: bool = True) -> Any:
    """A section that can be folded. Returns its layout, or None while it is folded."""
    header, body = layout.panel(f"motion_graphs_{key}", default_closed=folded)
    header.label(text=title or key, translate=not title)
    return body


def note(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    """Text that wraps, which Blender's labels do not."""
    width = (context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER
    column = layout.column(align=True)
    column.scale_y = _TIGHT
    for row, line in enumerate(textwrap.wrap(text, max(int(width), 12))):
        column.label(text=line, icon="BLANK1" if row else icon, translate=False)


def main_button(layout: Any, context: Any, name: str, reason: str, **looks: str) -> Any:
    """A tall button. If there is a reason, it is greyed out, with the reason beneath."""
    row = layout.row()
    row.scale_y, row.enabled = 1.5, not reason
    made = row.operator(name, **looks)
    if reason:
        note(layout, context, reason)
    return made
