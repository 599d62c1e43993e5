"""What scripts call. An operator and the function of its name here run the same code.

Lengths are in metres. A refusal raises a `MotionGraphsError` and leaves the scene as it was.
The `options` of a bake are the fields of `Options`, in `blender/data/shot_options.py`.
"""

from dataclasses import replace
from os import PathLike
from typing import Any

from bpy.types import ID, Action, Collection, Object

from .blender.bake import crowds, shots, takes
from .blender.bake.crowds import CrowdMember, CrowdReport, rebake_member
from .blender.bake.locomotion_set import LocomotionReport, bake_locomotion
from .blender.data import cue_properties, route_properties
from .blender.data.cue_properties import GESTURE, LOOK, POSE, REACH, STEP, CueOptions
from .blender.data.route_properties import WaypointOptions
from .blender.data.shot_options import CHASE, CLEARANCE, PATH, ROUTE, TARGET, WANDER, Options, Shot
from .blender.features.character.choose_character import (
    CharacterReport,
    push_to_nla,
    set_character,
    set_output,
)
from .blender.features.clips import importing
from .blender.features.clips.adopting import add_actions
from .blender.features.clips.importing import load_sample
from .blender.features.clips.merging import retarget_clips
from .blender.features.clips.tagging import tag_clip
from .blender.features.export.graph_export import GraphExportReport, export_graph
from .blender.features.export.take_export import ExportReport, export_takes
from .blender.features.graph.building import ClipUse, GraphReport, build_graph
from .blender.features.graph.graph_commands import (
    ClipFrame,
    add_transition,
    ban_transition,
    clear_edits,
    disable_transition,
    set_blend,
    show_graph,
)
from .blender.scene import markers
from .blender.scene.clip_actions import ImportReport
from .core.base.errors import FileError, GraphError, LibraryError, MotionGraphsError, RequestError
from .core.base.notices import Notice
from .core.report import Arrival, Piece, Report

__all__ = [
    "Arrival",
    "CharacterReport",
    "ClipFrame",
    "ClipUse",
    "CrowdMember",
    "CrowdReport",
    "ExportReport",
    "FileError",
    "GraphError",
    "GraphExportReport",
    "GraphReport",
    "ImportReport",
    "LibraryError",
    "LocomotionReport",
    "MotionGraphsError",
    "Notice",
    "Piece",
    "Report",
    "RequestError",
    "add_actions",
    "add_gesture",
    "add_look",
    "add_pose",
    "add_reach",
    "add_step",
    "add_transition",
    "add_waypoint",
    "another_take",
    "bake_crowd",
    "bake_locomotion",
    "ban_transition",
    "build_graph",
    "chase",
    "clear_cues",
    "clear_edits",
    "clear_route",
    "disable_transition",
    "export_graph",
    "export_takes",
    "follow_path",
    "follow_route",
    "import_clips",
    "load_sample",
    "push_to_nla",
    "random_walk",
    "reach_target",
    "rebake",
    "rebake_member",
    "redo_range",
    "retarget_clips",
    "set_blend",
    "set_character",
    "set_output",
    "show_graph",
    "show_markers",
    "tag_clip",
]


def import_clips(
    filepath: str | PathLike[str],
    *,
    armature: Object | None = None,
    metres_per_unit: float = 0.0,
    up: str = "AUTO",
    amc_fps: float = 120.0,
    retarget: bool = False,
) -> ImportReport:
    """Reads a file or a folder. Clips join `armature`, or else the scene's current library, if
    the skeleton is the same; any other skeleton gets a new armature, unless `retarget`."""
    request = importing.request_for([filepath], metres_per_unit, up, amc_fps, retarget)
    return importing.import_files(request, armature)


def follow_path(armature: Object, curve: ID, tolerance: float = 0.0, **options: Any) -> Report:
    """Bakes a take along a curve, Grease Pencil, hair curves or an annotation."""
    return shots.bake(armature, Shot(PATH, Options(**options), curve, tolerance=tolerance))


def reach_target(armature: Object, target: Object, face: bool = False, **options: Any) -> Report:
    """Bakes a take from the character's location to the target, facing its -Y there if `face`."""
    return shots.bake(armature, Shot(TARGET, Options(**options), target, face))


def random_walk(armature: Object, **options: Any) -> Report:
    """Bakes varied motion from the character's location, for `seconds` (10 if 0)."""
    return shots.bake(armature, Shot(WANDER, Options(**options)))


def add_waypoint(
    armature: Object,
    target: Object,
    seconds: float = 0.0,
    tags: str = "",
    face: bool = False,
    wait: float = 0.0,
    perform: str = "",
    sit: bool = False,
) -> None:
    """Appends to the character's route. `seconds` is the arrival time from the take's start.

    With `sit` the object is a seat: the character arrives by sitting on it, for `wait` seconds.
    """
    waypoint = WaypointOptions(target, tags, seconds, wait, perform, face, sit)
    route_properties.add(shots.character_for(armature), waypoint)


def clear_route(armature: Object) -> None:
    """Empties the character's route. Its objects stay in the scene."""
    route_properties.clear(shots.character_for(armature))


def add_look(armature: Object, target: Object, first: int, last: int | None = None) -> None:
    """The head faces the object on these frames: with no `last`, until the next look."""
    _add_cue(armature, CueOptions(LOOK, target, first=first, last=last))


def add_reach(
    armature: Object,
    target: Object,
    first: int,
    last: int | None = None,
    hand: str = "RIGHT",
    carry: bool = False,
) -> None:
    """The palm is on the object on these frames. With `carry`, the object goes with the hand."""
    _add_cue(armature, CueOptions(REACH, target, first=first, last=last, hand=hand, carry=carry))


def add_gesture(
    armature: Object, clip: str, first: int, last: int | None = None, part: str = "UPPER"
) -> None:
    """Plays a clip, chosen by name or tags, on "UPPER", "LEFT_ARM" or "RIGHT_ARM"."""
    _add_cue(armature, CueOptions(GESTURE, clip=clip, first=first, last=last, part=part))


def add_step(armature: Object, target: Object, foot: str = "LEFT") -> None:
    """The ball of that foot is planted on the object, as the walk passes it."""
    _add_cue(armature, CueOptions(STEP, target, foot=foot))


def add_pose(armature: Object, action: Action, frame: int) -> None:
    """On that frame the character has the pose and the place that the action gives it there."""
    _add_cue(armature, CueOptions(POSE, action=action, frame=frame))


def _add_cue(armature: Object, cue: CueOptions) -> None:
    cue_properties.add(shots.character_for(armature), cue)


def clear_cues(armature: Object) -> None:
    """Empties the character's cues. Their objects stay in the scene."""
    cue_properties.clear(shots.character_for(armature))


def follow_route(armature: Object, **options: Any) -> Report:
    """Bakes a take from the character's location to each waypoint in turn."""
    return shots.bake(armature, Shot(ROUTE, Options(**options)))


def chase(
    armature: Object,
    target: Object,
    *,
    seconds: float = 0.0,
    speed: float = 0.0,
    tags: str = "",
    frame_start: int | None = None,
    seed: int = 0,
    ground: Object | None = None,
    obstacles: Collection | None = None,
    clearance: float = CLEARANCE,
) -> Report:
    """Bakes the live controller keeping after an animated object, to the scene's end if 0 s."""
    options = Options(seconds=seconds, speed=speed, tags=tags, frame_start=frame_start, seed=seed)
    options = replace(options, ground=ground, obstacles=obstacles, clearance=clearance)
    return shots.bake(armature, Shot(CHASE, options, target))


def bake_crowd(
    armature: Object, curves: Collection, tolerance: float = 0.0, **options: Any
) -> CrowdReport:
    """Bakes a copy of the character along each curve. They give way to each other."""
    return crowds.bake(armature, curves, Shot(PATH, Options(**options), tolerance=tolerance))


def rebake(armature: Object) -> Report:
    """Bakes the playing take again, in place. If it was edited by hand, a copy is kept.

    Like `another_take`, it also takes a member of a crowd, which gives way to the others.
    """
    return crowds.rebake(armature)


def another_take(armature: Object) -> Report:
    """Bakes the playing take's shot with a new seed, as a new action."""
    return crowds.rebake(armature, another=True)


def redo_range(armature: Object, first: int, last: int, *, seed: int | None = None) -> Report:
    """Finds other motion for these scene frames of the playing take, and keeps the rest."""
    return shots.redo_range(armature, first, last, seed)


def show_markers(
    armature: Object, *, arrivals: bool = True, transitions: bool = True, footfalls: bool = True
) -> None:
    """Chooses which events of the playing take are its pose markers, from now on."""
    shots.character_for(armature)
    markers.show(takes.require_own(armature), arrivals, transitions, footfalls)
