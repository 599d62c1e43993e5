"""A take's trail, kept on its action."""

from typing import Any

import bpy
from bpy.types import Action

from ...core.picture.trail import Trail
from . import blobs
from .properties import MOTIONGRAPHS_PG_blob


def trail_blob(action: Any) -> Any:
    return action.motion_graphs_trail


def read_trail(action: Action) -> Trail | None:
    blob = trail_blob(action)
    return blobs.read(blob, Trail) if blob.digest else None


ATTACHMENTS = ((bpy.types.Action, "motion_graphs_trail", MOTIONGRAPHS_PG_blob),)
