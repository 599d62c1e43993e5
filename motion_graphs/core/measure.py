"""Measures the finished motion against its request, on the character's own skeleton."""

from dataclasses import replace

import numpy as np

from .act_checks import act_arrival, placed_notices, seat_hits
from .acting.cue_checks import cue_notices
from .advice import LegCheck, stand_in_notices
from .base.arrays import Flags, Floats, Ground
from .base.notices import UNMET, WARNING, Notice, all_met
from .base.signals import spans
from .base.skeleton import from_above
from .environment.floor_plan import BODY, collisions
from .environment.level import steep_places, walls_crossed, where
from .graph.graph_model import RATE, Gait
from .library.sampling import contact_points, girdles, nose_of
from .passes.context import TakeContext
from .passes.motion import Motion
from .report import Arrival, Piece, Report, with_pieces
from .search.path import Path
from .search.walk import Mark

STEPS, STEPS_KEY = "Made steps", -100  # the piece that footwork is reported as
SLIVER = 2  # ticks
ON_PATH = 0.3  # metres, beyond the tolerance
NEARBY = np.linspace(-0.6, 0.6, 25)  # metres along a path, within which its nearest point is sought
SHARED_STEP = RATE  # ticks by which the steps at a seat may run into the walk to it, or from it
BY_A_SEAT = 1.0  # metres
BRUSHING = 0.08  # metres inside the clearance
SCRAP, FEW_JOINS = 1.0, 4  # seconds of walking between joins; fewer joins than this go unseen
MOST_SLIDE = 0.03  # m/s: less than the cleanest capture has
BURIED, A_WHILE = 0.08, 0.4  # hip heights under the ground; seconds, more than to brush a step
HIGHEST_STRIDE = 0.55  # hip heights from one footfall to the next: the knee meets the chest


def measure(motion: Motion, context: TakeContext) -> Report:
    request, scale = context.request, context.request.scale
    # The rest is the rig's own animation, or a crowd's standing.
    walked = slice(request.delay, request.delay + len(context.ticks))
    stances = motion.stances[: walked.stop - 1 + request.rest]
    # A foot may land on a loop's last frame, which is its first again.
    down = np.concatenate([stances, stances[: int(request.loop)]]).any(axis=2)
    falls = [f[f > 0].tolist() for f in (spans(own)[0] for own in down.T)]
    arrivals, notices = _arrivals(motion, context)

    on_way = ~context.walk.at_seats(context.ticks, SHARED_STEP)
    off = _off_path(motion.hips[walked], context)
    off = None if off is None else off * on_way
    if off is not None and off.max() > ON_PATH + request.tolerance:
        text = (
            f"The take strays {off.max() * scale:.2f} m from the path at"
            f" {(walked.start + off.argmax()) / request.fps:.1f} s, where it turns tighter than the"
            " clips can: widen the turn, slow down, or raise the tolerance"
        )
        notices.append(Notice("off_path", text, UNMET))
    slide = _foot_slide(motion, stances)
    if request.polish and slide > MOST_SLIDE:
        text = f"The feet slide by {100 * slide * scale:.0f} cm/s: give the take more room or time"
        notices.append(Notice("foot_slide", text, UNMET))
    notices += cue_notices(motion, context.cues, scale)
    notices += _obstacle_notices(motion.hips[walked][on_way], context)
    notices += _forequarter_notices(motion, context)
    notices += _ground_notices(motion, context, sorted(falls[0] + falls[1]))
    notices += _buried_notices(motion, context)
    return (
        Report(
            frames=len(motion),
            seconds=(len(motion) - 1) / request.fps,
            pieces=_pieces(context),
            miss=arrivals[-1].miss if arrivals else 0.0,
            path_error=None
            if off is None
            else (float(off.sum() / max(on_way.sum(), 1) * scale), float(off.max() * scale)),
            foot_slide=slide * scale,
            arrivals=tuple(arrivals),
        )
        .with_footfalls(falls)
        .with_notices(notices)
    )


def _arrivals(motion: Motion, context: TakeContext) -> tuple[list[Arrival], list[Notice]]:
    request, marks = context.request, context.walk.marks
    arrivals, notices = list[Arrival](), list[Notice]()
    delay = request.delay / request.fps

    def in_take(mark: Mark) -> Mark:
        due = 0.0 if mark.due in request.loose_times else mark.due
        needs = mark.needs and mark.needs + delay
        return replace(mark, seconds=mark.seconds + delay, due=due and due + delay, needs=needs)

    # A visit's marks are its arrival, and then the ends of any performance and wait there.
    firsts = [index for index, mark in enumerate(marks) if mark.arrival] + [len(marks)]
    since = Mark("", 0, delay)
    visits = context.itinerary.visits if context.itinerary else ()
    for index, (segment, visit) in enumerate(zip(context.segments, visits, strict=False)):
        first, stop = firsts[index : index + 2]
        own = [in_take(mark) for mark in marks[first:stop]]
        timed = next((mark for mark in own if mark.due), own[0])
        lead = segment.lead if visit.seconds else 0.0
        leg = LegCheck(context, motion, segment, since, own[0], timed, lead)
        only_paces = segment.visit.seconds in request.loose_times and stop < len(marks)
        found = [] if only_paces or visit.stays else leg.notices()
        if visit.name and (visit.sits or visit.stays):
            walked = Arrival(visit.name, leg.last_frame, 0.0, leg.late, all_met(found))
            arrival, more = act_arrival(motion, context, index, own[0], walked)
            arrivals, found = [*arrivals, arrival], found + more
        elif own[0].place is not None and (own[0].name or not only_paces):
            miss = leg.miss * request.scale
            arrivals.append(Arrival(own[0].name, leg.last_frame, miss, leg.late, all_met(found)))
        notices, since = notices + found, own[-1]
    return arrivals, notices + stand_in_notices(context) + _scrap_notices(context) + placed_notices(
        context
    ) + seat_hits(motion, context)


def _scrap_notices(context: TakeContext) -> list[Notice]:
    graph, walk = context.graph, context.walk
    walking = (graph.frames.gaits[walk.frames] & Gait.WALK > 0) & ~graph.made[walk.frames]
    seconds, joins = walking.sum() / RATE, walking[walk.cuts].sum()
    if Gait.WALK in context.repertoire.gaits or joins < max(FEW_JOINS, seconds / SCRAP):
        return []
    text = (
        "The library has no whole stride of walking, so the take is pieced together from scraps"
        f" of about {seconds / joins:.1f} s: add a clip with a few steps of a plain walk"
    )
    return [Notice("no_plain_walk", text)]


def _off_path(hips: Ground, context: TakeContext) -> Floats | None:
    request, path = context.request, context.itinerary.path if context.itinerary else None
    if path is None or request.path is None:
        return None
    if request.tolerance and request.before is None:
        drawn = Path.through(request.path).points
        return np.array([np.abs(drawn - place).min() for place in hips])
    progress = context.walk.progress
    progress = np.interp(context.ticks, np.arange(len(progress)), progress)
    points, tangents = path.at(np.clip(progress[:, None] + NEARBY, 0, path.length))
    off = (hips[:, None] - points) * tangents.conj()
    along = np.maximum(np.abs(off.real) - (NEARBY[1] - NEARBY[0]) / 2, 0)
    return np.hypot(along, off.imag).min(axis=1)


def _foot_slide(motion: Motion, stances: Flags) -> float:
    """The mean speed, in m/s, of the part of each foot that should be planted."""
    steps = (
        np.diff(from_above(contact_points(motion.rig.body, motion)[: len(stances) + 1]), axis=0)
        + motion.treadmill
    )
    speed = np.where(stances, np.abs(steps), np.inf).min(axis=2)
    return float(speed[np.isfinite(speed)].mean() * motion.fps) if stances.any() else 0.0


def _obstacle_notices(hips: Ground, context: TakeContext) -> list[Notice]:
    environment, scale = context.environment, context.request.scale
    if not len(hips):
        return []
    if context.itinerary and context.itinerary.room:
        spare = context.itinerary.room.at(hips)
        for sitting in context.walk.sittings:  # people pass nearer to their own chair
            spare = spare + BRUSHING * (np.abs(hips - sitting.seat.place) < BY_A_SEAT)
        text = (
            f"The take comes {-spare.min() * scale:.2f} m inside the clearance at"
            f" {where(hips[spare.argmin()], scale)}, where there is no room to turn: make more"
        )
        return [Notice("obstacle", text, UNMET)] if spare.min() < -BRUSHING else []
    if environment is None or not len(environment.obstacles):
        return []
    places = [where(place, scale) for place in collisions(environment, hips, scale)]
    if context.request.path is None or not context.request.drawn:
        return [
            Notice("obstacle", f"The take runs into an obstacle at {at}", UNMET) for at in places
        ]
    cure = "draw it round, or use a route"
    return [Notice("obstacle", f"The path runs into an obstacle at {at}: {cure}") for at in places]


def _forequarter_notices(motion: Motion, context: TakeContext) -> list[Notice]:
    environment, request, body = context.environment, context.request, motion.rig.body
    if not (body.four_legged and environment and len(environment.obstacles)):
        return []
    paws = motion.feet[:, 2:, 1, 2].min(axis=1) + BODY * environment.size
    nose, chest = motion.heads[:, nose_of(motion.rig)], girdles(body, motion.heads)[:, 1]
    severity = WARNING if request.path is not None and request.drawn else UNMET
    for part, track, heights in ("chest", chest, paws), ("head", nose, nose[:, 2]):
        for place in collisions(environment, from_above(track), request.scale, heights)[:1]:
            ahead = environment.body_length * request.scale
            text = (
                f"The {part} runs into an obstacle at {where(place, request.scale)}: leave"
                f" {ahead:.1f} m ahead of the hips, and room to turn"
            )
            return [Notice("obstacle", text, severity)]
    return []


def _ground_notices(motion: Motion, context: TakeContext, footfalls: list[int]) -> list[Notice]:
    terrain, level, scale = context.terrain, motion.level, context.request.scale
    if terrain is None or level is None:
        return []
    notices = [Notice("steep_ground", text) for text in steep_places(terrain, level, scale)]
    notices += [Notice("wall", text, UNMET) for text in walls_crossed(terrain, level, scale)]
    frames = [frame for frame in footfalls if frame < len(level.at_points)]
    rises = np.abs(np.diff(level.at_points[frames]))
    if notices or rises.max(initial=0) < HIGHEST_STRIDE * terrain.size:
        return notices
    text = (
        f"One stride spans {100 * scale * rises.max():.0f} cm of height at"
        f" {where(motion.hips[frames[rises.argmax()]], scale)}: ask for a slower pace there"
    )
    return [Notice("high_stride", text)]


def _buried_notices(motion: Motion, context: TakeContext) -> list[Notice]:
    """Only an animal's paws are fitted to the ground, though it may lie on its elbows."""
    terrain, body, scale = context.terrain, motion.rig.body, context.request.scale
    if terrain is None or not body.four_legged:
        return []
    knees = [joint for leg in body.legs for joint in leg.long_bones[1:-1]]
    step = max(round(A_WHILE * motion.fps), 1)
    joints, paws = motion.heads[::step, knees], motion.feet[::step, :, 1, 2].mean(axis=1)
    depths = np.nan_to_num(terrain.heights(from_above(joints), paws[:, None]) - joints[..., 2])
    lasting = np.minimum(depths[1:], depths[:-1]).max(axis=1, initial=0)
    if lasting.max(initial=0) < BURIED * terrain.size:
        return []
    text = (
        f"A leg is {100 * scale * lasting.max():.0f} cm under the ground at"
        f" {where(motion.hips[step * lasting.argmax()], scale)}: rest where it is more level"
    )
    return [Notice("buried", text, UNMET)]


def _pieces(context: TakeContext) -> tuple[Piece, ...]:
    walk, delay, clips = context.walk, context.request.delay, context.library.clips
    by_key, starts = {clip.key: clip for clip in clips}, np.r_[0, walk.cuts, len(walk.frames) - 1]
    pieces = []
    for index, key in enumerate(walk.keys.tolist()):
        clip, begins = by_key[key], walk.clip_seconds[index]
        ends = begins + (starts[index + 1] - starts[index]) / RATE
        pieces.append(
            Piece(
                clip=clip.name,
                mirrored=bool(walk.mirrored[index]),
                first=round(begins * clip.fps),
                last=min(round(ends * clip.fps), len(clip.poses) - 1),
                take_frame=delay + int(np.abs(context.ticks - starts[index]).argmin()),
                key=key,
                bridged=bool(index and walk.joins.bridge[index - 1]),
                made=key < 0,
            )
        )
    for footwork in walk.footwork:
        # A sliver of a stand beside the steps would come and go with the retiming.
        bounds = np.array([[footwork.first], [footwork.last]])
        nearest = starts[np.abs(starts - bounds).argmin(axis=1), None]
        bounds = np.where(np.abs(nearest - bounds) <= SLIVER, nearest, bounds)
        first, last = delay + np.abs(context.ticks - bounds).argmin(axis=1)
        pieces = with_pieces(
            pieces,
            [Piece(STEPS, False, 0, int(last - first), int(first), STEPS_KEY, made=True)],
            int(first),
            int(last),
            delay + len(context.ticks) - 1,
        )
    # Standing before the walk, or after it, is a piece that holds one frame.
    if context.request.rest:
        end = delay + len(context.ticks) - 1
        pieces.append(replace(pieces[-1], first=pieces[-1].last, take_frame=end, bridged=False))
    if delay:
        pieces.insert(0, replace(pieces[0], last=pieces[0].first, take_frame=0))
    return tuple(pieces)
