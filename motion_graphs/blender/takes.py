"""From a request in the scene's terms to a take on the armature."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ..core import quat
from ..core.errors import LibraryError, RequestError
from ..core.packing import pack
from ..core.report import Report
from ..core.request import Request, Waypoint
from ..core.take import Take, make_take
from . import actions, blobs, curves, scene, space, storage
from .binding import bind, bone_values, cautions
from .properties import stored

LAST_FRAME = 1_048_574  # Blender's limit, either side of 0


@dataclass(frozen=True)
class Options:
    seconds: float
    speed: float
    frame_start: int | None
    seed: int
    polish: bool


def bake(
    armature: Object,
    options: Options,
    *,
    curve: Object | None = None,
    target: Object | None = None,
    face: bool = False,
) -> Report:
    scene.require(armature, "armature", LibraryError)
    _check(options)
    first = scene.current().frame_start if options.frame_start is None else options.frame_start
    _check_frames(first, options.seconds * scene.frame_rate())
    library, graph = storage.load_library(armature), storage.load_graph(armature)
    actions.check_assignable(armature)
    if target == armature:
        raise RequestError(f'"{armature.name}" cannot be its own target: choose another object')
    scene.finish_editing(armature)
    scene.evaluate(armature, curve, target)
    binding = bind(armature, library.skeleton, library.body)
    warnings = cautions(armature, binding)
    if storage.is_out_of_date(stored(armature.data)):
        warnings.append("The graph is out of date: build it again to use your changes")

    # The core plans in the world, shrunk to the library's size, with its floor at height 0.
    placement = space.placement(armature)
    size = placement.scale * binding.from_library.scale
    to_world = space.Similarity(quat.IDENTITY, size, placement.shift * [0, 0, 1])
    request = Request(
        fps=scene.frame_rate(),
        start=_place(armature) / size,
        facing=space.facing(armature),
        seconds=options.seconds,
        speed=options.speed / (size * scene.metres_per_unit()),
        seed=options.seed,
        polish=options.polish,
        scale=size * scene.metres_per_unit(),
    )
    if curve:
        line, notes = curves.ground_line(curve)
        request = replace(request, path=line / size)
        warnings += notes
    if target:
        mark = Waypoint(target.name, _place(target) / size, space.facing(target) if face else None)
        request = replace(request, waypoints=(mark,))
    take = make_take(library, graph, request)
    report = replace(take.report, warnings=(*take.report.warnings, *warnings))

    _check_frames(first, len(take.motion))
    to_armature = placement.inverse().after(to_world)
    values = bone_values(binding, take.motion, to_armature, library.body.travels, library.body.hips)
    guide, frames = curve or target, first + np.arange(len(take.motion))
    action = actions.write(
        armature, f"Take {guide.name if guide else 'Wander'}", binding, frames, values
    )
    _record(action, request, take, report, first, guide.name if guide else "")
    show(armature, action)
    return report


def read_report(action: Action) -> Report:
    blobs.check_version(stored(action).version, action.name)
    return blobs.read(stored(action).report, Report)


def _check(options: Options) -> None:
    for name, value in (("seconds", options.seconds), ("speed", options.speed)):
        if not math.isfinite(value) or value < 0:
            raise RequestError(f"{name} is {value}: give more than 0, or 0 for the natural pace")
    if options.seconds and options.speed:
        raise RequestError("Give seconds or speed, not both: one follows from the other")


def _check_frames(first: int, count: float) -> None:
    if first < -LAST_FRAME or first + count > LAST_FRAME:
        raise RequestError(f"The take would run past Blender's limit of frame {LAST_FRAME:,}")


def _place(owner: Object) -> complex:
    return complex(*owner.matrix_world.translation[:2])


def _record(
    action: Action, request: Request, take: Take, report: Report, first: int, guide: str
) -> None:
    record = stored(action)
    record.version, record.frame_start, record.guide = blobs.FORMAT_VERSION, first, guide
    blobs.write(record.request, pack(request))
    blobs.write(record.walk, pack(take.walk))
    blobs.write(record.report, pack(report))


def show(armature: Object, take: Action) -> None:
    """Plays the take, and extends the scene's range over it."""
    actions.play(armature, take)
    first, last = map(round, take.frame_range[:])
    shown: Any = scene.current()
    shown.frame_start, shown.frame_end = min(shown.frame_start, first), max(shown.frame_end, last)
    if stored(shown).previewing:
        shown.use_preview_range = stored(shown).previewing = False
    scene.view_layer().update()
