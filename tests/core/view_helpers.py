"""The sample's graph, built once."""

import functools

from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.library.assemble import adopt
from motion_graphs.core.library.sample import sample_captures

NAMES = (
    "walk curve left",
    "walk turn left",
    "walk stop",
    "walk start",
    "jog curve left",
    "walk to jog",
    "jog to walk",
)


@functools.cache
def built(mirror=True):
    library = adopt([capture for capture in sample_captures() if capture.name in NAMES]).library
    return library, build_graph(library, Settings(mirror=mirror))
