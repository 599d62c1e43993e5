"""The line that each clip travels along, without the sway of its steps."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Ground
from ..base.signals import slope, smooth
from ..graph.graph_model import RATE, Graph
from ..passes.ground_track import SWAY_SECONDS

COURSE_SECONDS = 0.2  # a further blur, or the steering would answer what is left of the sway
CRAWL = 0.15  # hip heights a second: slower motion is steered by its facing


@dataclass(frozen=True, eq=False)
class RootTrack:
    """For each frame of a graph, in its clip's own space. Angles do not wrap within a clip."""

    place: Ground
    heading: Floats  # radians from X that it faces
    course: Floats  # and that it travels
    pace: Floats  # m/s

    @property
    def facing(self) -> Ground:
        return np.exp(1j * self.heading)


def root_track(graph: Graph, hip_height: float) -> RootTrack:
    clips = []
    for first, stop in pairwise(graph.tracks.bounds.tolist()):
        hips, faces = graph.frames.place[first:stop], graph.frames.facing[first:stop]
        place = smooth(hips.astype(complex), SWAY_SECONDS * RATE, keep_slope=True)
        heading = smooth(np.unwrap(np.angle(faces)), SWAY_SECONDS * RATE)
        velocity = smooth(slope(place) * RATE, COURSE_SECONDS * RATE)
        course = np.unwrap(np.angle(velocity + CRAWL * hip_height * np.exp(1j * heading)))
        clips.append((place, heading, course, np.abs(velocity)))
    return RootTrack(*map(np.concatenate, zip(*clips, strict=True)))
