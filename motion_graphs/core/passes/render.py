"""Turn any walk into motion."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats
from ..base.skeleton import Poses, WorldPoses, from_above, to_local, to_world
from ..graph.graph_model import Graph
from ..library.library_model import Library
from ..library.sampling import facing, foot_points, free_parents, move
from ..request import Request
from ..search.itinerary import Itinerary
from ..search.walk import Walk
from .blend import Played, Splice
from .handoff import brought_to, ease_from, ease_into
from .plant import find_stances, foot_slide, plant
from .warp import take_ticks, warp

LAP_SECONDS = 4.0  # of a loop is planted on each side of the lap that is kept


@dataclass(frozen=True, eq=False)
class Rendered:
    motion: WorldPoses
    ticks: Floats  # of the walk, for each frame up to any hand-off
    stances: Flags  # (those frames - 1, side, 2)
    foot_slide: float


def render(
    library: Library, graph: Graph, request: Request, itinerary: Itinerary, walk: Walk
) -> Rendered:
    parents, body, fps = free_parents(library), library.body, request.fps
    ticks = take_ticks(walk, fps, request.polish)
    played = Splice(library, graph, walk).play(ticks, level=request.polish)
    poses, world = played.poses, to_world(parents, played.poses)
    if request.polish:
        poses = warp(library, poses, facing(body, world.heads), walk, ticks, itinerary, fps)
        world = to_world(parents, poses)
    if request.loop:
        on_the_spot = itinerary.visits[-1].place is None
        return _looped(
            library, graph, Played(poses, played.contacts, played.grounded), ticks, fps, on_the_spot
        )

    after = request.after
    if after is not None:
        if not (itinerary.ends_in_place and walk.marks[-1].reached):
            after = brought_to(library, after, world.heads[-1])
        poses = ease_into(poses, to_local(parents, after[:2]), fps)
    if request.before is not None:
        poses = ease_from(poses, to_local(parents, request.before[-2:]), fps)
    held = request.before is not None, after is not None
    world = to_world(parents, poses) if any(held) else world
    stances = find_stances(played, foot_points(body, world), fps)
    if request.polish:
        world = plant(library, world, stances, graph.floor, fps, held)
    slide = foot_slide(foot_points(body, world), stances, fps)
    if request.before is not None:
        world = joined(request.before[-1:], world[1:])
    return Rendered(world if after is None else joined(world[:-1], after), ticks, stances, slide)


def joined(*parts: WorldPoses) -> WorldPoses:
    rotations = np.concatenate([part.rotations for part in parts])
    return WorldPoses(rotations, np.concatenate([part.heads for part in parts]))


def _looped(
    library: Library, graph: Graph, lap: Played, ticks: Floats, fps: float, on_the_spot: bool
) -> Rendered:
    """Plant several laps in a row and keep one from the middle, which then ends as it begins."""
    body, count = library.body, len(ticks) - 1
    margin = round(LAP_SECONDS * fps)
    laps, rows = np.divmod(np.arange(-margin, count + margin + 1), count)
    hips = from_above(lap.poses.offsets[:, body.hips])
    travel = hips[-1] - hips[0]
    # The warp leaves the body leaning and heading a little differently at the two ends.
    following = move(library, lap.poses[:2], np.ones(2, complex), hips[:2] + travel)
    rotations = ease_into(lap.poses, following, fps, in_step=False).rotations
    poses = Poses(rotations, ease_into(lap.poses, following, fps).offsets)[rows]
    hips = from_above(poses.offsets[:, body.hips]) + laps * travel
    poses = move(library, poses, np.ones(len(rows), complex), hips)
    world = to_world(free_parents(library), poses)
    played = Played(poses, lap.contacts[rows], lap.grounded[rows])
    stances = find_stances(played, foot_points(body, world), fps)
    world = plant(library, world, stances, graph.floor, fps)[margin : margin + count + 1]
    stances = stances[margin : margin + count]
    slide = foot_slide(foot_points(body, world), stances, fps)
    if on_the_spot:
        drift = np.linspace(0, 1, count + 1)[:, None] * [travel.real, travel.imag, 0]
        world.heads[:, body.travels] -= drift[:, None]
    # A foot that never lifts has no swing in which to give back what it drifted over the lap.
    poses = to_local(free_parents(library), world)
    return Rendered(
        to_world(free_parents(library), ease_into(poses, poses[:2], fps, in_step=False)),
        ticks,
        stances,
        slide,
    )
