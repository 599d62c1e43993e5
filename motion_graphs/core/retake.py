"""Changes part of a take: the request for a range of it, and the report of the whole afterwards."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from .acts.find_sits import is_seated
from .advice import ON_MARK
from .base.arrays import Ground, Ints
from .base.errors import RequestError
from .base.notices import UNMET, WARNING, Notice
from .base.signals import running_sum, smooth
from .base.skeleton import WorldPoses, from_above
from .library.library_model import Body
from .pipeline import Take
from .report import Report, with_pieces
from .request import Request, Waypoint

SHORTEST = 1.0  # seconds: both hand-offs must fit
OWN_TRACK = 0.3  # metres that a redone wander may stray from where it went before
STEP_BLUR = 0.25  # seconds
SHORT_WAY = 0.5  # metres: less is no path
SPACING = 0.05  # metres between the points of a path's section
# Seconds of what is kept that are read on each side. Root motion is smoothed across the seam.
OVERLAP = 1.0


def range_request(
    request: Request,
    report: Report,
    body: Body,
    read: Callable[[Ints], WorldPoses],
    first: int,
    last: int,
) -> Request:
    """Asks for these frames anew, taking as long and meeting the same marks.

    `read` gives frames of the take as it is, on the skeleton that `body` describes.
    """
    fps, end, overlap = request.fps, report.frames - 1, round(OVERLAP * request.fps)
    if last - first < SHORTEST * fps:
        raise RequestError(
            f"The range covers {last - first} frames of the take: give at least "
            f"{int(np.ceil(SHORTEST * fps))}, to blend out of what is kept and back into it"
        )
    frames = np.arange(first - overlap, last + overlap + 1)
    frames = frames if request.loop else frames[(frames >= 0) & (frames <= end)]
    old, begins, ends = (
        read(frames % (end + (not request.loop))),
        first - frames[0],
        last - frames[0],
    )
    # On the ground, the lowest joint stands for the floor.
    ends_of_range = old.heads[[begins, ends]]
    ends_of_range[..., 2] -= ends_of_range[:, body.travels, 2].min(axis=1, keepdims=True)
    if any(own.seat for own in request.waypoints) and is_seated(body, ends_of_range).any():
        raise RequestError(
            "The range begins or ends on a seat: take in the whole sit, or none of it"
        )
    hips = smooth(own := from_above(old.heads[:, body.hips]), STEP_BLUR * fps, keep_slope=True)
    track = np.r_[own[begins], hips[begins + 1 : ends], own[ends]]
    return replace(
        _way(request, report, track, first, last),
        seconds=(last - first) / fps,
        speed=0.0,
        start_still=request.start_still and not first,
        stop=request.stop and last == end,
        loop=False,
        before=old[: begins + 1] if begins else request.before,
        after=old[ends:] if ends < len(old) - 1 or request.after is not None else None,
        floor_plan=None,
    )


def check_fits(take: Take, frames: int) -> None:
    """Refuses a take that does not end when and where the kept frames begin."""
    context = take.context
    if len(context.ticks) != frames or (context.after and not context.ends_in_place):
        raise RequestError(
            "No other motion fits between the ends of that range: widen it, or try another seed"
        )
    if context.terrain and context.after and not context.after.fit:
        raise RequestError(
            f'The take does not stand on the ground "{context.terrain.name}" where that range ends:'
            " if either has moved, rebake it, and else end the range where it walks"
        )


def _way(request: Request, report: Report, track: Ground, first: int, last: int) -> Request:
    """The request's path and waypoints, cut down to the range. `track` is where the hips went."""
    fps, arrivals, waypoints = request.fps, list(report.arrivals), []
    tags, scale = request.tags, request.scale
    for waypoint in request.waypoints:
        arrival = next((found for found in arrivals if found.name == waypoint.name), None)
        if arrival is None:
            continue
        arrivals.remove(arrival)
        if arrival.take_frame > last:
            tags = waypoint.tags or tags
            break
        if arrival.take_frame > first:
            left = (last - arrival.take_frame) / fps
            seconds = (arrival.take_frame - first) / fps
            own = replace(waypoint, seconds=seconds, wait=min(waypoint.wait, left))
            reached = complex(track[arrival.take_frame - first])
            if request.path is None and abs(reached - own.place) > SHORT_WAY / 2:
                # It fell short, or has been moved with the character: keep to where it went.
                own = replace(own, name="", place=reached)
            waypoints.append(own)

    travels = np.abs(np.diff(track)).sum() > SHORT_WAY
    if request.path is not None and travels:
        path, known = _section(request.path, track), report.path_error or (0, 0)
        gaps = (np.abs(track - place).min() for place in path[:: round(SHORT_WAY / SPACING)])
        if max(gaps) > known[1] / scale + SHORT_WAY:
            path = track  # the take has been moved off its path
        return replace(request, path=path, waypoints=tuple(waypoints), tags=tags)
    if not request.waypoints and travels:
        return replace(request, path=track, tolerance=OWN_TRACK, drawn=False)
    if not waypoints or abs(waypoints[-1].place - track[-1]) > SHORT_WAY / 2:
        waypoints.append(Waypoint("", complex(track[-1]), tags=tags))
    return replace(request, path=None, waypoints=tuple(waypoints))


def _section(points: Ground, track: Ground) -> Ground:
    """The part of a path that the track covers, with the track's own ends."""
    along = running_sum(np.abs(np.diff(points)))
    path = np.interp(np.arange(0, along[-1] + SPACING, SPACING), along, points)
    # A path may pass here more than once: follow each passing, and keep the one that fits best.
    gaps = np.pad(np.abs(path - track[0]), 1, constant_values=np.inf)
    nearest = (gaps[1:-1] <= np.minimum(gaps[2:], gaps[:-2])) & (
        gaps[1:-1] < gaps.min() + SHORT_WAY
    )
    firsts = np.flatnonzero(nearest)
    rows, misfit, ways = firsts, np.zeros(len(firsts)), np.arange(len(firsts))
    for place, step in zip(track[1:], np.abs(np.diff(track)), strict=True):
        ahead = np.minimum(rows[:, None] + np.arange(2 + int(2 * step / SPACING)), len(path) - 1)
        rows = ahead[ways, np.abs(path[ahead] - place).argmin(axis=1)]
        misfit += np.abs(path[rows] - place)
    best, spare = misfit.argmin(), round(SHORT_WAY / 2 / SPACING)
    return np.r_[track[0], path[firsts[best] + spare : max(rows[best] - spare, 0)], track[-1]]


def spliced(old: Report, new: Report, first: int, last: int) -> Report:
    """The old report, with the new in place of its frames from first to last.

    Where those are one frame, the new goes on from it. The notices are the new one's alone.
    """
    fps = (old.frames - 1) / old.seconds
    ends = last >= old.frames - 1
    frames = max(old.frames, first + new.frames) if first == last else old.frames
    moved = [replace(piece, take_frame=piece.take_frame + first) for piece in new.pieces]
    # A range has marks of its own at its end, which nobody asked for.
    asked = {found.name for found in old.arrivals} - {""}
    arrivals = [
        replace(found, take_frame=found.take_frame + first)
        for found in new.arrivals
        if first == last or found.name in asked
    ]
    redone = {found.name for found in arrivals}
    arrivals += [
        found
        for found in old.arrivals
        if not (first < found.take_frame <= last and found.name in redone)
    ]
    stop = frames if first == last else last
    footfalls = (
        sorted(
            {f for f in own if not first < f <= last}
            | {f + first for f in more if f + first <= stop}
        )
        for own, more in zip(old.all_footfalls, new.all_footfalls, strict=True)
    )
    share = (min(stop, frames - 1) - first) / (frames - 1)
    errors = old.path_error or (new.path_error if first == last else None)
    if old.path_error and new.path_error:
        (mean, worst), (new_mean, new_worst) = old.path_error, new.path_error
        errors = mean + share * (new_mean - mean), max(worst, new_worst)
    return replace(
        new,
        frames=frames,
        seconds=(frames - 1) / fps,
        pieces=tuple(with_pieces(old.pieces, moved, first, last, old.frames - 1)),
        miss=new.miss if ends else old.miss,
        path_error=errors,
        foot_slide=old.foot_slide + share * (new.foot_slide - old.foot_slide),
        arrivals=tuple(sorted(arrivals, key=lambda found: found.take_frame)),
    ).with_footfalls(footfalls)


def remeasured(report: Report, misses: Mapping[int, float], first: int, last: int) -> Report:
    """With the misses that some arrivals, by their index, have as the scene now stands.

    A miss is a shortfall in the frames from first to last, which were redone. Elsewhere, one that
    has grown gets a warning.
    """
    arrivals, notices = list(report.arrivals), list(report.notices)
    for index, miss in misses.items():
        old = arrivals[index]
        redone = first < old.take_frame <= last
        missed = miss > ON_MARK + (0 if redone and report.met else old.miss)
        arrivals[index] = replace(old, miss=miss, met=old.met and not missed)
        if missed:
            what = f'"{old.name}"' if old.name else "the end of the path"
            text = f"The take misses {what} by {miss:.2f} m: if either has moved, rebake it"
            notices.append(Notice("miss", text, UNMET if redone else WARNING, old.name))
    miss = misses.get(len(arrivals) - 1, report.miss)
    return replace(report, arrivals=tuple(arrivals), miss=miss).with_notices(notices)


def up_to(part: Report, whole: Report) -> Report:
    """The report of a take's first part, after a range of the whole take has been redone."""
    footfalls = ([f for f in side if f < part.frames] for side in whole.all_footfalls)
    pieces = tuple(piece for piece in whole.pieces if piece.take_frame < part.frames - 1)
    arrivals = tuple(found for found in whole.arrivals if found.take_frame < part.frames)
    return replace(part, pieces=pieces, arrivals=arrivals).with_footfalls(footfalls)
