"""The settings for a library's next build, on its armature's data."""

from typing import Any

from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Armature, PropertyGroup

from .declarations import setting
from .properties import stored

MIRROR_TIP = "Also use every clip with left and right swapped, which doubles the turns on offer"
THRESHOLD_TIP = (
    "How far apart, on average, the joints of two moments may be for the character to pass from"
    " one to the other. Higher is more agile, lower is smoother"
)
FIRST_CENTIMETRES = 4.0  # the threshold shown before any build: near what is automatic for a person


def _as_built(graph: Any) -> dict[str, Any]:
    return {
        "automatic": not graph.asked_threshold,
        "centimetres": 100 * graph.threshold or FIRST_CENTIMETRES,
        "mirror": graph.mirror or not graph.packed.digest,
    }


def _until_changed(name: str) -> dict[str, Any]:
    """A property that shows what the graph was built with, until the user changes it."""

    def read(settings: Any) -> Any:
        graph = stored(settings.id_data).graph
        changed = settings.turned
        return getattr(changed, name) if changed.is_since(graph) else _as_built(graph)[name]

    def write(settings: Any, value: Any) -> None:
        graph, changed = stored(settings.id_data).graph, settings.turned
        values = {} if changed.is_since(graph) else _as_built(graph)
        for own, now in (values | {name: value, "graph": _digest(graph)}).items():
            setattr(changed, own, now)

    return {"get": read, "set": write}


def _digest(graph: Any) -> str:
    return graph.packed.digest or "none"


class MOTIONGRAPHS_PG_changed_build(PropertyGroup):
    graph: StringProperty()  # the digest of the graph at the time of the change
    automatic: BoolProperty()
    centimetres: FloatProperty()
    mirror: BoolProperty()

    def is_since(self, graph: Any) -> bool:
        return bool(self.graph == _digest(graph))


class MOTIONGRAPHS_PG_build(PropertyGroup):
    turned: PointerProperty(type=MOTIONGRAPHS_PG_changed_build)
    automatic: setting(
        False,
        "Automatic Threshold",
        "Choose from the clips themselves how alike two moments must be to be joined",
        **_until_changed("automatic"),
    )
    centimetres: setting(
        0.0,
        "Threshold (cm)",
        THRESHOLD_TIP,
        min=0.1,
        soft_max=15,
        precision=1,
        **_until_changed("centimetres"),
    )
    mirror: setting(False, "Mirror Clips", MIRROR_TIP, **_until_changed("mirror"))


ATTACHMENTS = ((Armature, "motion_graphs_dials", MOTIONGRAPHS_PG_build),)
