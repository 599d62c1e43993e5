"""Graphs of the sample's clips, and what a viewer would measure on a take."""

import functools

import numpy as np

from motion_graphs.core.base.skeleton import from_above
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.library.assemble import adopt
from motion_graphs.core.library.sample import sample_captures
from motion_graphs.core.library.sampling import facing
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request

FPS = 30
CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 200))


@functools.cache
def captures():
    return {capture.name: capture for capture in sample_captures()}


def graph_of(clips, **settings):
    library = adopt(list(clips)).library
    return library, build_graph(library, Settings(**settings))


@functools.cache
def built(*names, **settings):
    return graph_of((captures()[name] for name in names or captures()), **settings)


def take_of(source=None, fps=FPS, **terms):
    return make_take(*(source or built()), Request(fps=fps, **terms))


def hips(take):
    return from_above(take.motion.heads[:, built()[0].body.hips])


def speeds(take):
    return np.abs(np.diff(hips(take))) * (take.report.frames - 1) / take.report.seconds


def faces(take):
    return facing(built()[0].body, take.motion.heads)


def jolt(heads):
    """The largest second difference of any joint, in metres."""
    return np.linalg.norm(np.diff(heads, 2, axis=0), axis=-1).max()


def slide(take):
    """The mean speed of the stillest point of either foot, in m/s."""
    feet = [joint for leg in built()[0].body.legs for joint in (leg.ankle, leg.toe)]
    steps = np.abs(np.diff(from_above(take.motion.heads[:, feet]), axis=0))
    return steps.min(axis=1).sum() / take.report.seconds
