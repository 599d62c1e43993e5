"""Where a crowd's member that is already baked walks, for others to give way to."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.base.skeleton import from_above
from ...core.crowd.lockstep import moments
from ...core.crowd.tracks import Track
from ...core.library.library_model import Library
from ...core.report import Report
from ..data import blobs, shot_properties
from ..data.member_properties import take_of
from ..data.properties import stored
from ..data.trails import read_trail
from . import scenes, sketches
from .root_motion import home_matrix


def track_of(member: Object, first: int, library: Library | None) -> Track:
    """Read from its take's trail, allowing for any move of the object or of the keys since.

    Give `library` if it is the member's own: others then avoid walking in step with it.
    """
    scenes.evaluate(member)
    take, matrix = take_of(member), home_matrix(member)
    trail = read_trail(take) if take else None
    points = sketches.transformed(np.zeros((2, 3)) if trail is None else trail.track, matrix)
    start, end = take.frame_range[:] if trail else (first, first + 1)
    frames = np.linspace(start, end, len(points))
    times, places = (frames - first) / scenes.frame_rate(), from_above(points)
    loops = bool(trail and shot_properties.of_take(take).loop)
    track = Track(member.name, times, places * scenes.metres_per_unit(), loops)
    if trail is None or library is None:
        return track
    return replace(
        track, moments=moments(library, blobs.read(stored(take).report, Report), times[0])
    )
