"""The states that a walk may begin in."""

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.errors import RequestError
from ..base.signals import rank_in_group, slope
from ..base.skeleton import to_world
from ..graph.graph_model import RATE, Gait
from ..graph.measuring import main_joints
from ..graph.stride_shapes import poses_at
from ..library.sampling import concatenate, free_parents, play
from ..request import Request
from .costs import Pace
from .cycle_strides import Landings
from .itinerary import Itinerary
from .repertoire import SETTLED, Repertoire
from .segments import NO_STAND, Segment
from .states import STEP, UNDER_WAY, States, moves_of
from .step_moves import NEAR
from .style import Style

STARTS = 600
BEHIND = np.radians(115)  # a mark further round would be reached by a loop
STEPS_TAKE = 2.5  # seconds: with less, there is no time to step to a near mark from a stand
ON_THE_SPOT = 1.0  # metres: for a halt this near, the take may as well begin standing
ANCHORS_WEIGHED = 40  # the best frames for a loop, whose joints are then checked for jolts
# Hip heights between a joint on a loop's last frame and on its first: the most, and what costs 1.
WIDEST_SEAM, FAIR_SEAM = 0.07, 0.015
SEAM_LOOKS_AHEAD = 0.07  # seconds of the feet's velocity that must agree as well
PATCHING = 2.0  # cost of each second of a loop on the spot that its first clip does not last
GLIMPSES, FIDGET = 12, 0.04  # poses of such a clip, and the hip heights between them that cost 1
A_JOLT = 3.0  # times the usual acceleration
FORESIGHT = RATE  # frames looked ahead along a clip, to see whether it turns the right way
FORESEEN_TURN = np.radians(35)  # the wrong turn that costs 1


def begins_standing(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, segment: Segment
) -> bool:
    """Whether a walk that is free to begin in motion is better begun from a stand."""
    visit = segment.visit
    free = request.before is None and itinerary.path is None
    if not (repertoire.steps and free and visit.place is not None):
        return False
    if not (repertoire.still & np.isfinite(segment.style.homeward.cost)).any():
        return False
    gap = visit.place - itinerary.start
    near = bool(segment.halts or visit.facing) and abs(gap) < NEAR * segment.style.hip_height
    if visit.seconds:
        return near and visit.seconds >= STEPS_TAKE
    return near or bool(abs(np.angle(gap / itinerary.facing)) > BEHIND)


def first_states(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, segment: Segment
) -> States:
    style = segment.style
    usable = np.isfinite(style.homeward.cost)
    cost = np.zeros(len(usable))
    if segment.opening is not None:
        cost = segment.opening
        then = segment.into_pose.ahead[-1] if segment.into_pose else style.homeward.cost / 2
        frames = np.flatnonzero(np.isfinite(then))
        # Frames of one clip fare alike, so a few clips must not take every place.
        score, tracks = (cost + then)[frames], repertoire.graph.track[frames]
        frames = frames[np.argsort(score + rank_in_group(tracks, score))[: 2 * STARTS]]
    elif request.before is not None:
        cost = repertoire.likeness(request.before, -1, request.fps)
        if request.direct:
            usable = _settled(repertoire, request, segment, usable)
        frames = np.flatnonzero(usable)
        frames = frames[np.argsort(cost[frames] + style.homeward.cost[frames] / 4)[: STARTS // 6]]
    elif request.start_still:
        frames = _likeliest(
            request, itinerary, segment, repertoire.at_rest(usable & np.roll(usable, -SETTLED), 0)
        )
        if not len(frames):
            raise RequestError("start_still: " + NO_STAND.format("walk on from", "start"))
    elif segment.halts and segment.visit.place is not None and segment.visit.length < ON_THE_SPOT:
        ready = (
            np.isfinite(style.approach(segment.ending).cost)
            if segment.ending is not None
            else usable
        )
        frames = _likeliest(request, itinerary, segment, ready & (repertoire.still | style.wanted))
        frames = np.r_[np.flatnonzero(ready & repertoire.still)[::STEP][:STARTS], frames]
    else:
        frames = _likeliest(request, itinerary, segment, style.wanted & (usable | ~usable.any()))
    states = states_on(repertoire, request, itinerary, frames, cost[frames])
    if request.start_still and request.before is None:
        states.free = states.frame + SETTLED
    return states


def _settled(repertoire: Repertoire, request: Request, segment: Segment, usable: Flags) -> Flags:
    """A turn begins in a stand, and a stop in its gait, however like those other moments are."""
    assert request.before is not None
    step = np.ptp(request.before.heads[-2:, repertoire.library.body.hips], axis=0)
    settled = usable
    if segment.visit.place is not None:
        settled = usable & repertoire.waiting
    elif quat.length(step) * request.fps > UNDER_WAY[1]:
        settled = usable & segment.style.wanted & ~repertoire.graph.made
    return settled if settled.any() else usable


def states_on(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, frames: Ints, cost: Floats
) -> States:
    """States on these frames at the start, facing as the character does or along the path."""
    graph = repertoire.graph
    by_course = itinerary.path is not None and request.before is None
    own = moves_of(graph).course[frames] if by_course else graph.frames.facing[frames]
    return States.starting(frames, np.array(itinerary.start), itinerary.facing * own.conj(), cost)


def _likeliest(request: Request, itinerary: Itinerary, segment: Segment, among: Flags) -> Ints:
    """The frames that are at about the right pace, and about to turn about the right way."""
    style, frames = segment.style, np.flatnonzero(among)
    measured, course = style.graph.frames, moves_of(style.graph).course
    later = np.minimum(frames + FORESIGHT, style.outer.run_end[frames])
    pace = np.clip(segment.pace, style.paces[0], style.paces[2])
    cost = ((measured.pace[later] - pace) / (2 * Pace.tolerance * max(pace, 0.5))) ** 2
    if segment.visit.place is not None:
        aim = segment.visit.place - itinerary.start
        if itinerary.path is not None:
            aim = itinerary.path.at(np.array([pace * FORESIGHT / RATE]))[1][0]
        wanted = np.clip(np.angle(aim / itinerary.facing), -2, 2)
        turned = np.angle(course[later] * measured.facing[frames].conj())
        cost += np.abs(turned - wanted) / FORESEEN_TURN
    cost += style.homeward.cost[frames] / 2 + style.frame_costs[frames]
    cost += np.random.default_rng(request.seed).random(len(frames))
    return frames[np.argsort(cost)[:STARTS]]


def loop_anchors(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, segment: Segment, count: int
) -> list[int]:
    """Frames for a loop to begin and end on: steady ones that many transitions come back to."""
    style = segment.style
    frames = style.graph.frames
    halted = request.start_still or request.stop
    network = style.outer if halted or not style.inner.hub.any() else style.inner
    among = repertoire.at_rest(network.hub, 0) if halted else network.hub & style.wanted
    if not among.any():
        raise RequestError("No moment of that motion comes round again, so it cannot loop")
    ease = np.exp(-style.transition_costs[network.links])
    reach, size = np.ones(RATE // 2), len(among)
    entries = np.convolve(np.bincount(network.land, ease, size), reach)[:size]
    exits = np.convolve(np.bincount(network.leave, ease, size), reach)[len(reach) - 1 :]
    pace = 0 if halted else np.clip(segment.pace, style.paces[0], style.paces[2])
    cost = ((frames.pace - pace) / (Pace.tolerance * max(pace, 0.5))) ** 2 + style.frame_costs
    cost += (frames.gaits & Gait.TURN > 0) - np.log(np.minimum(entries, exits) + 1e-3)
    cost += 0.5 * np.random.default_rng(request.seed).random(size)
    if segment.idles:
        return _calmest(repertoire, segment, among, cost)[:count]
    if itinerary.lap and not halted:
        # Cycles that all begin on one foot can be blended.
        strides, way = Landings.of(style), sum(visit.length for visit in itinerary.visits)
        cost[strides.frames] += strides.costs(pace, float(np.angle(itinerary.lap.turn)) / way)
        landing = np.isin(np.arange(size), strides.frames)
        among = next(own for own in (landing & among, landing, among) if own.any())
    best = np.flatnonzero(among)[np.argsort(cost[among])[:ANCHORS_WEIGHED]]
    jolts = _jolts(repertoire, best)
    cost[best] += (jolts / (np.median(jolts, axis=0) + 1e-6)).max(axis=1) - A_JOLT
    anchors: list[int] = []
    while among.any() and len(anchors) < count:
        anchors.append(int(np.where(among, cost, np.inf).argmin()))
        among = among & (style.graph.track != style.graph.track[anchors[-1]])
    return anchors


def _calmest(repertoire: Repertoire, segment: Segment, among: Flags, cost: Floats) -> list[int]:
    """For an idle, a frame of each stand: first those that last, and in which no limb fidgets."""
    style, graph = segment.style, segment.style.graph
    frames = np.flatnonzero(among)
    lasts = np.minimum((style.inner.run_end[frames] - frames) / RATE, segment.visit.seconds)
    cost = cost[frames] - PATCHING * lasts
    rows = np.argsort(cost + np.where(rank_in_group(graph.track[frames], cost), np.inf, 0))
    rows = np.sort(rows[: min(ANCHORS_WEIGHED, len(np.unique(graph.track[frames])))])
    at = (frames[rows, None] + RATE * lasts[rows, None] * np.linspace(0, 1, GLIMPSES)).ravel()
    poses = poses_at(repertoire.library, graph, at, np.ones(len(at), complex))
    heads = to_world(free_parents(repertoire.library), poses).heads
    heads = heads[:, main_joints(repertoire.library)].reshape(len(rows), GLIMPSES, -1)
    fidgets = np.ptp(heads, axis=1).max(axis=1) / (FIDGET * style.hip_height)
    return list(map(int, frames[rows][np.argsort(cost[rows] + fidgets)]))


def seam_costs(repertoire: Repertoire, style: Style, anchor: int) -> Floats:
    """(frames,) for ending a loop on each in place of its anchor: inf unless it is much alike."""
    library, graph, size = repertoire.library, style.graph, style.hip_height
    measured, costs = graph.frames, np.full(len(style.wanted), np.inf)
    feet = np.c_[measured.feet, slope(measured.feet) * SEAM_LOOKS_AHEAD * RATE]
    widest = WIDEST_SEAM + measured.pace[anchor] / RATE / size  # no frame need be quite in step
    alike = np.abs(feet - feet[anchor]).max(axis=1) < widest * size
    alike &= (measured.contacts.any(axis=2) == measured.contacts[anchor].any(axis=1)).all(axis=1)
    frames = np.flatnonzero(alike & style.allowed & (style.wanted == style.wanted[anchor]))
    poses = poses_at(library, graph, frames, measured.facing[frames])
    heads = to_world(free_parents(library), poses).heads[:, main_joints(library)]
    gaps = quat.length(heads - heads[frames == anchor]).max(axis=1) / size
    costs[frames] = np.where(gaps < widest, (gaps / FAIR_SEAM) ** 2, np.inf)
    return costs


def _jolts(repertoire: Repertoire, frames: Ints) -> Floats:
    """(frames, joints) the sharpest acceleration near each: on a seam, it looks like a pop."""
    graph, clips = repertoire.graph, repertoire.tagging.clips
    near = []
    for frame, track in zip(frames, graph.track[frames], strict=True):
        clip = clips[track]
        assert clip is not None
        near.append(play(clip, graph.clip_seconds(frame + np.arange(-2, 3), track)))
    heads = to_world(repertoire.library.skeleton.parents, concatenate(near)).heads
    heads = heads[:, main_joints(repertoire.library)].reshape(len(frames), 5, -1, 3)
    return quat.length(np.diff(heads, 2, axis=1)).max(axis=1)
