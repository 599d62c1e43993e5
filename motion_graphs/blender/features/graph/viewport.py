"""Draws the take's trail in the 3D viewport, and keeps the character in view there."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ....core.base.errors import MotionGraphsError
from ....core.picture.legend import draw_tags
from ....core.picture.markings import Markings, markings_of
from ...bake import takes
from ...data.memo import called
from ...data.properties import stored
from ...scene.performer import character_of
from ...scene.root_motion import home_matrix
from .. import current
from ..common import unreadable
from . import painter
from .overlay import free_span
from .painter import gpu

TRACK_WIDTH = 2.2  # pixels
NEARBY, AROUND = 3.0, 0.8  # the character's heights: of its trail that is kept in view; a margin
SENSOR = 72.0  # millimetres across the longer side of a viewport, at which its lens is given


def _shown(context: Any) -> tuple[Any, Markings, Any] | None:
    if not (context.space_data.overlay.show_overlays and context.scene.motion_graphs_view.trail):
        return None
    armature = current.library()
    take = None if armature is None or unreadable(armature) else takes.playing(armature)
    if armature is None or take is None:
        return None
    try:
        report, trail = takes.read_report(take), takes.read_trail(take)
    except MotionGraphsError:
        return None  # the Take panel says why
    if trail is None or len(trail.asked) != len(report.arrivals):
        return None
    marks = called(armature, "markings", markings_of, trail, report, stored(take).frame_start)
    return armature, marks, Matrix(home_matrix(character_of(armature)).tolist())


def keep_in_view(area: Any) -> None:
    """Pans and zooms, to have the character and its trail nearby clear of the sidebar."""
    armature, space = current.library(), area.spaces.active
    if armature is None or unreadable(armature):
        return
    character: Any = character_of(armature)
    points = np.array([character.matrix_world @ bone.head for bone in character.pose.bones])
    here, size = np.median(points, axis=0), max(float(np.ptp(points[:, 2])), 0.01)
    points = here[None]
    if (take := takes.playing(armature)) and (trail := takes.read_trail(take)):
        matrix = home_matrix(character)
        points = np.r_[points, trail.track @ matrix[:3, :3].T + matrix[:3, 3]]
    view, region = space.region_3d, next(r for r in area.regions if r.type == "WINDOW")
    axes, (left, right) = np.array(view.view_rotation.to_matrix()), free_span(area)
    points = points[np.linalg.norm(points - here, axis=1) < NEARBY * size] @ axes
    spans = np.ptp(points, axis=0)[:2] + 2 * AROUND * size
    per_pixel = max(spans / np.maximum([right - left, region.height], 1))
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    middle[0] += per_pixel * (region.width - left - right) / 2
    view.view_location = Vector(axes @ middle)
    view.view_distance = per_pixel * max(region.width, region.height) * space.lens / SENSOR


def _upload(marks: Markings) -> tuple[Any, Any]:
    fills = painter.fill_batch(marks.triangles, marks.triangle_colours)
    return fills, painter.line_batch(marks.lines, marks.line_colours)


def draw_trail() -> None:
    if (found := _shown(bpy.context)) is None:
        return
    armature, marks, matrix = found
    fills, lines = called(armature, "trail batches", _upload, marks)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(matrix)
        painter.draw_fills(fills)
        painter.draw_lines(lines, TRACK_WIDTH * painter.interface_scale())
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_notes() -> None:
    context: Any = bpy.context
    if (found := _shown(context)) is None:
        return
    armature, marks, matrix = found
    notes = [note for note in marks.notes if note.major or context.scene.motion_graphs_view.names]
    if not notes:
        return
    projection = np.array(context.region_data.perspective_matrix @ matrix)
    x, y, _, depth = projection @ np.array([(*note.at, 1) for note in notes]).T
    seen = (abs(x) < depth) & (abs(y) < depth)
    scale, region = painter.interface_scale(), context.region
    x = np.round((x[seen] / depth[seen] + 1) * region.width / 2)
    y = np.round((y[seen] / depth[seen] + 1) * region.height / 2)
    notes, places = [notes[row] for row in np.flatnonzero(seen)], ((x + 1j * y) / scale).tolist()
    tags = called(armature, "tags", draw_tags, notes, places, region.width / scale, painter.measure)
    painter.draw(tags, painter.Placement(0j, scale))
