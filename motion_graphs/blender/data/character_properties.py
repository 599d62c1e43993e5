"""What a .blend holds of characters. These names are a file format."""

from typing import Any

from bpy.props import CollectionProperty, FloatVectorProperty, IntProperty, PointerProperty
from bpy.types import Object, PropertyGroup, Scene

from ...core.library.retarget.body_parts import PARTS, label
from .declarations import setting, with_properties

TRAVELS = (
    ("HIPS", "Hips", "The hips carry the character, and its object stays put", 0),
    ("ROOT", "Root Bone", "The root bone follows along the ground: root motion, for an engine", 1),
    ("OBJECT", "Object", "The object follows along the ground", 2),
    ("NONE", "In Place", "The character walks on the spot, for a game that moves it itself", 3),
)


def settings(character: Any) -> Any:
    return character.motion_graphs_character


def assignments(scene: Any) -> Any:
    """Which character each library bakes onto."""
    return scene.motion_graphs_cast


# The bone map. A library override can change plain properties, but not a collection's items.
@with_properties(
    {p: setting("", label(p).title(), f"The bone that is the {label(p)}") for p in PARTS}
)
class MOTIONGRAPHS_PG_character(PropertyGroup):
    version: IntProperty()  # 0 until its bones have been mapped
    travel: setting(
        "HIPS",
        "Travel",
        "What carries the character over the ground in a take",
        items=TRAVELS,
    )
    thin: setting(
        0.0,
        "Thin Keys",
        "Leave out keys, so long as no joint moves by more than this. 0 keys every"
        " frame, which keeps planted feet stillest",
        min=0.0,
        soft_max=0.02,
        step=0.1,
        precision=4,
        subtype="DISTANCE",
    )
    home: FloatVectorProperty(size=16)  # see `home`; zeros for none


class MOTIONGRAPHS_PG_assignment(PropertyGroup):
    """A library's character. The scene stores it, since a linked library cannot be changed."""

    library: PointerProperty(type=Object)
    character: PointerProperty(type=Object)


ATTACHMENTS = (
    (Object, "motion_graphs_character", MOTIONGRAPHS_PG_character),
    (
        Scene,
        "motion_graphs_cast",
        CollectionProperty(type=MOTIONGRAPHS_PG_assignment),  # type: ignore[func-returns-value]
    ),
)
