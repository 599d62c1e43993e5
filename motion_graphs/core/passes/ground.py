"""A take on the ground: planned on a level floor, as seen from above, and then laid on it."""

from dataclasses import replace

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ground
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, from_above, to_local, to_world
from ..environment import grades
from ..environment.flood import flood
from ..environment.floor_plan import MARGIN, bounds
from ..environment.level import Level, faults, trace, walls_crossed, where
from ..environment.surface import Terrain
from ..graph.graph_model import Graph
from ..library.library_model import Library
from ..library.sampling import foot_points, free_parents
from ..pipeline import Take, make_take
from ..report import Report
from ..request import Request
from ..search.itinerary import lay_out
from .footholds import soles
from .ground_fit import Fit, apply, fit_of_poses, fit_walk
from .handoff import ease_from, ease_into
from .leg_ik import LegIK
from .plant import foot_slide
from .render import LAP_SECONDS, joined
from .retread import lift_out

STANDING = 0.06  # hip heights from the ground to a sole that stands on it
RESTING = 0.25  # hip heights a second: a slower foot, if it is that low, is planted
HIGHEST_STRIDE = 0.55  # hip heights from one footfall to the next: the knee meets the chest
GRIP_SECONDS = 0.1  # before and after a stance, over which a hand-off lets go of the foot
SAME_PLACE = 1e-4  # metres


def make_take_on(terrain: Terrain, library: Library, graph: Graph, request: Request) -> Take:
    """As `make_take`. The request's `before` and `after` may be on the ground already."""
    if request.before is not None:
        lowest = foot_points(library.body, request.before[-1:])[..., 2].min()
        terrain = replace(terrain, start_height=float(lowest))
    elif request.path is not None:
        trace(terrain, request.path, request.scale)  # a refusal need not wait for the search
    flat = request
    opening = _own_fit(library, graph, terrain, request.before, -1)
    if opening and request.before is not None:
        flat = replace(flat, before=apply(library, request.before, opening.undone()))
    closing = _own_fit(library, graph, terrain, request.after, 0)
    if closing and request.after is not None:
        flat = replace(flat, after=apply(library, request.after, closing.undone()))
    take = _in_short_steps(terrain, library, graph, flat)
    return lay_on(library, graph, request, take, terrain, opening, closing)


def _in_short_steps(terrain: Terrain, library: Library, graph: Graph, request: Request) -> Take:
    """A level take, whose steps are short where the ground is steep."""
    itinerary = lay_out(request, library.body)
    if itinerary.path is not None and request.polish:
        itinerary = itinerary.on(grades.along_path(terrain, itinerary, request.scale))
    take = make_take(library, graph, request, itinerary)
    if itinerary.path is not None or not request.polish:
        return take
    # Mapping the ground takes longer than a search, so only a walk that meets a climb has it done.
    hips = from_above(take.motion.heads[:, library.body.hips])
    if not grades.is_steep(grades.profile(terrain, hips, request.scale)[1]):
        return take
    storey = flood(terrain, *bounds(hips, MARGIN), itinerary.start, request.scale)
    return make_take(library, graph, request, itinerary.on(grades.over(storey)))


def lay_on(
    library: Library,
    graph: Graph,
    request: Request,
    take: Take,
    terrain: Terrain,
    opening: Fit | None = None,
    closing: Fit | None = None,
) -> Take:
    """`opening` and `closing` are the fits that were taken off `before` and `after` to plan it."""
    body, fps, motion = library.body, request.fps, take.motion
    before, after = request.before, request.after
    stances = _stances(library, graph, request, take)
    hips = from_above(motion.heads[:, body.hips])
    # An ending that was animated in its place on the set is kept as it is.
    if after is not None and not (
        closing and abs(hips[-len(after)] - from_above(after.heads[0, body.hips])) < SAME_PLACE
    ):
        after = None
    count = len(motion) - (0 if after is None else len(after) - 1)
    motion, walked = motion[:count], stances[: count - 1]
    level = trace(terrain, hips[:count], request.scale)

    if request.loop:
        fit = _fit_loop(library, graph, request, terrain, motion, walked, level.at_points)
    else:
        ends = opening and opening.at(-1), closing.at(0) if closing and after is not None else None
        fit = fit_walk(library, graph.floor, terrain, motion, walked, level.at_points, ends, fps)
    motion = apply(library, motion, fit)
    if before is not None or after is not None:
        motion = _between(library, before, motion, after, walked, fps)
        lift_out(
            library, graph.floor, terrain, motion, (before is not None, after is not None), fps
        )
        motion = motion if before is None else joined(before[-1:], motion[1:])
        motion = motion if after is None else joined(motion[:-1], after)

    report = take.report
    walls = walls_crossed(terrain, level, request.scale)
    notes = faults(terrain, level, request.scale) + walls
    notes = notes or _leaps(request, report, hips, level, terrain)
    report = replace(report, warnings=(*report.warnings, *notes), met=report.met and not walls)
    if not _is_on_the_spot(request):
        slide = foot_slide(foot_points(body, motion[:count]), walked, fps)
        report = replace(report, foot_slide=slide * request.scale)
    return replace(take, motion=motion, report=report, stances=stances)


def _leaps(
    request: Request, report: Report, hips: Ground, level: Level, terrain: Terrain
) -> list[str]:
    """A warning, if the stride is too long for ground that a slower walk would manage."""
    frames = np.array(
        [f for f in sorted(sum(report.footfalls, ())) if f < len(level.at_points)], int
    )
    rises = np.abs(np.diff(level.at_points[frames]))
    if rises.max(initial=0) < HIGHEST_STRIDE * terrain.size:
        return []
    return [
        f"One stride spans {100 * request.scale * rises.max():.0f} cm of height at"
        f" {where(hips[frames[rises.argmax()]], request.scale)}: ask for a slower pace there"
    ]


def _own_fit(
    library: Library, graph: Graph, terrain: Terrain, poses: WorldPoses | None, frame: int
) -> Fit | None:
    """Of the rig's own animation, if on this frame it stands on the ground."""
    if poses is None:
        return None
    sole = soles(foot_points(library.body, poses), graph.floor, terrain.size)[frame, :, 1:3]
    gaps = sole[..., 2] - terrain.heights(from_above(sole), sole[..., 2])
    gaps = np.nan_to_num(gaps, nan=np.inf)
    # An ending that is not on the ground was made on a level floor; a lead-in may be in mid-stride.
    if frame == 0 and abs(gaps.min()) > STANDING * terrain.size:
        return None
    return fit_of_poses(library, graph.floor, terrain, poses, frame)


def _stances(library: Library, graph: Graph, request: Request, take: Take) -> Flags:
    """The take's own, and a guess for frames that come with none."""
    size, points = library.body.hip_height, foot_points(library.body, take.motion)
    slow = np.abs(np.diff(from_above(points), axis=0)) * request.fps < RESTING * size
    guessed = slow & (points[1:, ..., 2] - graph.floor < STANDING * size)
    if take.stances is None:
        return guessed
    known = len(take.motion) - (1 if request.after is None else len(request.after))
    return np.concatenate([take.stances[:known], guessed[known:]])


def _is_on_the_spot(request: Request) -> bool:
    return request.loop and request.path is None and not request.waypoints


def _fit_loop(
    library: Library,
    graph: Graph,
    request: Request,
    terrain: Terrain,
    motion: WorldPoses,
    stances: Flags,
    levels: Floats,
) -> Fit:
    """Fits several laps in a row and keeps one, which then ends as it begins."""
    count, margin = len(motion) - 1, round(LAP_SECONDS * request.fps)
    if _is_on_the_spot(request):
        moves, still = np.zeros((count + 1, 2, 3)), np.zeros((count + 1, 2, 3))
        moves[..., 2] = levels[0]
        return Fit(moves[:, 0, 2], still[:, 0], moves, still, still)
    rows = np.arange(-margin, count + margin + 1) % count
    long, hips = motion[rows], from_above(motion.heads[:, library.body.hips])
    free = None, None
    if abs(hips[-1] - hips[0]) > STANDING or abs(levels[-1] - levels[0]) > STANDING:
        return fit_walk(library, graph.floor, terrain, motion, stances, levels, free, request.fps)
    fit = fit_walk(
        library, graph.floor, terrain, long, stances[rows[:-1]], levels[rows], free, request.fps
    )
    return Fit(*(part[margin : margin + count + 1] for part in fit.parts()))


def _between(
    library: Library,
    before: WorldPoses | None,
    motion: WorldPoses,
    after: WorldPoses | None,
    stances: Flags,
    fps: float,
) -> WorldPoses:
    """Meets the rig's own animation exactly, and as fast, where the fit came only close."""
    parents = free_parents(library)
    poses = to_local(parents, motion)
    if after is not None:
        poses = ease_into(poses, to_local(parents, after[:2]), fps)
    if before is not None:
        poses = ease_from(poses, to_local(parents, before[-2:]), fps)
    eased = to_world(parents, poses)
    down = np.pad(stances.any(axis=2), ((0, 1), (0, 0)), "edge")
    planted = smooth(1.0 * peak(down, GRIP_SECONDS * fps), GRIP_SECONDS * fps / 2)
    for limb, share in zip(library.body.legs, planted.T, strict=True):
        ankle, turn = eased.heads[:, limb.ankle], eased.rotations[:, limb.ankle]
        goal = ankle + share[:, None] * (motion.heads[:, limb.ankle] - ankle)
        back = quat.multiply(
            quat.mix(turn, motion.rotations[:, limb.ankle], share), quat.inverse(turn)
        )
        LegIK(library, eased, limb, np.zeros(len(eased))).reach(eased, goal, back)
    return eased
