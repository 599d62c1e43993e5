"""What a .blend holds: a library on an armature's data, and a take on its action.

These names are a file format. What the user edits is an ordinary property, so that undo works;
arrays are packed beside them (see `blobs`).
"""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, PropertyGroup

from ...core.graph.graph_model import Settings
from . import changes
from .declarations import setting

# A property of each bone: which of the library's joints it is. It outlasts a rename.
JOINT_MARK = "motion_graphs_joint"


def stored(owner: Any) -> Any:
    """The add-on's properties on an armature's data, an action or a scene."""
    return owner.motion_graphs


def _keep_first_in_order(frames: Any, _: Context) -> None:
    if frames.first > frames.last:
        frames.first = frames.last


def _keep_last_in_clip(clip: Any, _: Context) -> None:
    inside = min(max(clip.last, clip.first), clip.frames - 1)
    if clip.last != inside:
        clip.last = inside


class MOTIONGRAPHS_PG_blob(PropertyGroup):
    digest: StringProperty()


def _keep_range_in_order(tagged: Any, context: Context) -> None:
    _keep_first_in_order(tagged, context)
    changes.note()


def clip_frame(label: str, tip: str, update: Any) -> Any:
    return setting(0, label, f"{tip}, counted from 0 at the clip's own rate", min=0, update=update)


_TAGS_TIP = (
    "Your own words for this motion, to ask for in a bake. A gait (walk, run, stand) overrides"
    " the measured one. No rebuild is needed"
)


class MOTIONGRAPHS_PG_tag_range(PropertyGroup):
    tags: setting("", "Tags", _TAGS_TIP, update=changes.note)
    first: clip_frame("First", "The first tagged frame", _keep_range_in_order)
    last: clip_frame("Last", "The last tagged frame", _keep_range_in_order)


class MOTIONGRAPHS_PG_clip(PropertyGroup):
    name: setting("", "Name", "What reports call this clip")
    enabled: setting(True, "Use", "Let the character use this clip")
    first: clip_frame("In", "Leave out the clip's frames before this one", _keep_first_in_order)
    last: clip_frame("Out", "Leave out the clip's frames after this one", _keep_last_in_clip)
    tags: setting("", "Tags", _TAGS_TIP, update=changes.note)
    ranges: CollectionProperty(type=MOTIONGRAPHS_PG_tag_range)
    key: IntProperty()
    frames: IntProperty()
    fps: FloatProperty()
    packed: PointerProperty(type=MOTIONGRAPHS_PG_blob)

    action: PointerProperty(type=Action)
    adopted: BoolProperty()  # the action is the user's own, and is never changed
    action_start: FloatProperty()  # where the clip's frame 0 is in the action
    action_step: FloatProperty(default=1.0)  # an adopted action's frames to each of the clip's

    # What the last build found, so that the panel need not unpack the graph.
    usable: FloatProperty(default=-1.0)  # negative if it was not in that build
    reason: StringProperty()
    gaits: StringProperty()


class MOTIONGRAPHS_PG_joint(PropertyGroup):
    weight: setting(
        0.0,
        "Weight",
        "How closely this bone must match for two moments to be joined. 0 ignores it",
        min=0.0,
        soft_max=4.0,
    )
    slides: BoolProperty()  # some clip moves it away from its rest offset


class MOTIONGRAPHS_PG_graph(PropertyGroup):
    packed: PointerProperty(type=MOTIONGRAPHS_PG_blob)
    source: StringProperty()  # `storage.fingerprint` when the build began
    asked_threshold: FloatProperty()
    mirror: BoolProperty()
    threshold: FloatProperty()
    transitions: IntProperty()
    warnings: StringProperty()  # one a line


class MOTIONGRAPHS_PG_library(PropertyGroup):
    version: IntProperty()  # 0 on an armature that is no library
    packed: PointerProperty(type=MOTIONGRAPHS_PG_blob)  # the Library, without its clips
    clips: CollectionProperty(type=MOTIONGRAPHS_PG_clip)
    joints: CollectionProperty(type=MOTIONGRAPHS_PG_joint)
    keyed_fps: FloatProperty()  # the scene rate at which the clips' actions play true
    graph: PointerProperty(type=MOTIONGRAPHS_PG_graph)
    window: setting(
        Settings().window,
        "Blend Time",
        "Seconds for which two moments must look alike to be joined, and over which"
        " they are blended. Longer is smoother, shorter finds more transitions",
        min=0.1,
        max=2.0,
        step=5,
        subtype="TIME_ABSOLUTE",
    )
    active_clip: setting(0, "Clip", min=0)
    active_joint: setting(0, "Bone", min=0)


class MOTIONGRAPHS_PG_part(PropertyGroup):
    since: IntProperty()  # the frame of the take where it begins, from 0
    request: PointerProperty(type=MOTIONGRAPHS_PG_blob)
    walk: PointerProperty(type=MOTIONGRAPHS_PG_blob)  # a WalkRecord; the first release has none


class MOTIONGRAPHS_PG_marker(PropertyGroup):
    frame: IntProperty()


class MOTIONGRAPHS_PG_action(PropertyGroup):
    version: IntProperty()  # 0 on an action that is no take
    parts: CollectionProperty(type=MOTIONGRAPHS_PG_part)  # one, and one more for each continuation
    report: PointerProperty(type=MOTIONGRAPHS_PG_blob)
    earlier: PointerProperty(type=MOTIONGRAPHS_PG_blob)  # the report of all but the last part
    frame_start: IntProperty()
    fps: FloatProperty()
    layered: BoolProperty()  # it begins from animation that lies under it, in the NLA
    redone: IntProperty()  # how many ranges have been redone since it was baked
    keys_digest: StringProperty()  # of its keys as they were baked
    layout: StringProperty()  # a digest of where its curve and marks then were
    show_arrivals: BoolProperty()
    show_transitions: BoolProperty()
    show_footfalls: BoolProperty()
    markers: CollectionProperty(type=MOTIONGRAPHS_PG_marker)  # the pose markers made for those
    clip_keyed_fps: FloatProperty()  # on a clip's action: the scene rate at which it plays true


ATTACHMENTS = (
    (bpy.types.Bone, JOINT_MARK, IntProperty(default=-1, options={"HIDDEN"})),  # type: ignore[func-returns-value]
    (bpy.types.Armature, "motion_graphs", MOTIONGRAPHS_PG_library),
    (bpy.types.Action, "motion_graphs", MOTIONGRAPHS_PG_action),
    (bpy.types.Action, "motion_graphs_trail", MOTIONGRAPHS_PG_blob),
)
