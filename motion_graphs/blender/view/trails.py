"""A take's trail, kept on its action."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Action

from ...core.arrays import Floats
from ...core.library.model import Library
from ...core.packing import pack
from ...core.report import Report
from ...core.request import Request
from ...core.skeleton import WorldPoses
from ...core.view.trail import Trail, trail_of
from .. import blobs
from ..properties import MOTIONGRAPHS_PG_blob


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
