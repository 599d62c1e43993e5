"""What scripts call. Each operator calls the function of its name here.

Lengths are in metres. A refusal raises a `MotionGraphsError` and leaves the scene as it was.
"""

from os import PathLike

from bpy.types import Object

from .blender import adopting, current, importing, scene, takes
from .blender.building import Build, ClipUse, GraphReport
from .blender.clips import ImportReport
from .core.errors import FileError, GraphError, LibraryError, MotionGraphsError, RequestError
from .core.report import Piece, Report

__all__ = [
    "ClipUse",
    "FileError",
    "GraphError",
    "GraphReport",
    "ImportReport",
    "LibraryError",
    "MotionGraphsError",
    "Piece",
    "Report",
    "RequestError",
    "add_actions",
    "build_graph",
    "follow_path",
    "import_clips",
    "load_sample",
    "random_walk",
    "reach_target",
]


def import_clips(
    filepath: str | PathLike[str],
    *,
    armature: Object | None = None,
    metres_per_unit: float = 0.0,
    up: str = "AUTO",
    amc_fps: float = 120.0,
) -> ImportReport:
    """Reads a file or a folder. Clips join `armature`, or else the scene's current library, if
    the skeleton is the same; any other skeleton gets a new armature."""
    return importing.import_files([filepath], armature, metres_per_unit, up, amc_fps)


def add_actions(armature: Object, pattern: str = "*") -> ImportReport:
    """Takes the armature's actions whose names match as clips."""
    scene.require(armature, "armature", LibraryError)
    report = adopting.add_actions(armature, pattern)
    current.choose(armature)
    return report


def load_sample() -> Object:
    """The built-in, synthetic library, on a new armature with a mannequin."""
    return importing.load_sample()


def build_graph(armature: Object, *, threshold: float = 0.0, mirror: bool = True) -> GraphReport:
    """Finds the transitions. `threshold` is an RMS distance in metres, or 0 for automatic."""
    scene.require(armature, "armature", LibraryError)
    return Build(armature, threshold, mirror).finish()


def follow_path(
    armature: Object,
    curve: Object,
    *,
    seconds: float = 0.0,
    speed: float = 0.0,
    frame_start: int | None = None,
    seed: int = 0,
    polish: bool = True,
) -> Report:
    """Bakes a take along the curve, from its first point."""
    scene.require(curve, "curve")
    options = takes.Options(seconds, speed, frame_start, seed, polish)
    return takes.bake(armature, options, curve=curve)


def reach_target(
    armature: Object,
    target: Object,
    face: bool = False,
    *,
    seconds: float = 0.0,
    speed: float = 0.0,
    frame_start: int | None = None,
    seed: int = 0,
    polish: bool = True,
) -> Report:
    """Bakes a take from the armature's location to the target, facing its -Y there if `face`."""
    scene.require(target, "target")
    options = takes.Options(seconds, speed, frame_start, seed, polish)
    return takes.bake(armature, options, target=target, face=face)


def random_walk(
    armature: Object,
    *,
    seconds: float = 0.0,
    speed: float = 0.0,
    frame_start: int | None = None,
    seed: int = 0,
    polish: bool = True,
) -> Report:
    """Bakes varied motion from the armature's location, for `seconds` (10 if 0)."""
    return takes.bake(armature, takes.Options(seconds, speed, frame_start, seed, polish))
