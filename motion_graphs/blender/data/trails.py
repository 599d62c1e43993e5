"""A take's trail, kept on its action."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Action

from ...core.base.arrays import Floats
from ...core.base.packing import pack
from ...core.base.skeleton import WorldPoses
from ...core.library.library_model import Library
from ...core.picture.trail import Trail, trail_of
from ...core.report import Report
from ...core.request import Request
from . import blobs
from .properties import MOTIONGRAPHS_PG_blob


def record_trail(
    action: Any,
    library: Library,
    motion: WorldPoses,
    request: Request,
    report: Report,
    to_object: Callable[[Floats], Floats],
) -> None:
    """to_object leads from the motion's space to that of the object that plays the action."""
    trail = trail_of(library, motion, request, report, to_object)
    blobs.write(action.motion_graphs_trail, pack(trail))


def read_trail(action: Action) -> Trail | None:
    blob = action.motion_graphs_trail  # type: ignore[attr-defined]
    return blobs.read(blob, Trail) if blob.digest else None


ATTACHMENTS = ((bpy.types.Action, "motion_graphs_trail", MOTIONGRAPHS_PG_blob),)
