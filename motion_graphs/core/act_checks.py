"""What to tell the animator about placed clips and seats, as measured on the finished motion."""

from bisect import bisect
from dataclasses import replace

import numpy as np

from .acts.find_sits import OVER_THE_SEAT, leg_of
from .base.notices import UNMET, WARNING, Notice, all_met
from .base.skeleton import from_above
from .graph.graph_model import RATE
from .library.sampling import facing
from .passes.context import TakeContext
from .passes.motion import Motion
from .passes.sit import frames_of, pelvis
from .report import Arrival
from .search.segments import Segment
from .search.walk import Mark, Sitting

POOR_JOIN = 0.2  # hip heights RMS between the two poses: an arm's length for a hand, or a crouch
ON_THE_SEAT, ON_FACING = 0.05, np.radians(15)  # metres, across it or over it
ADAPTS = 0.15  # metres between a seat and the one that was captured, which nobody would notice
GRAZING = 0.02  # metres
ON_TIME = 0.1  # seconds


def act_arrival(
    motion: Motion, context: TakeContext, index: int, mark: Mark, walked: Arrival
) -> tuple[Arrival, list[Notice]]:
    """At a seat, or at a waypoint that follows on in a row. `walked` is the walk's own arrival."""
    assert context.itinerary is not None
    visit, request = context.itinerary.visits[index], context.request
    tick, asked = mark.tick, visit.seconds
    sitting = next((own for own in context.walk.sittings if tick < own.ticks[2]), None)
    miss, notices = 0.0, list[Notice]()
    if sitting and (visit.sits or tick >= sitting.ticks[1]):
        tick = max(mark.tick, sitting.ticks[1])
        miss, notices = _on_seat(motion, context, sitting)
    frame = request.delay + int(np.abs(context.ticks - tick).argmin())
    late = frame / request.fps - asked if asked else 0.0
    late = late if abs(late) > 1.01 / min(request.fps, RATE) else 0.0
    if abs(late) > ON_TIME and not walked.late:
        text = f'"{mark.name}" begins at {frame / request.fps:.1f} s, not {asked:g} s: allow for'
        text += " the clips that come before it"
        notices.append(Notice("late" if late > 0 else "early", text, UNMET, mark.name))
    met = walked.met and all_met(notices)
    return replace(walked, take_frame=frame, miss=miss * request.scale, late=late, met=met), notices


def _on_seat(motion: Motion, context: TakeContext, sitting: Sitting) -> tuple[float, list[Notice]]:
    body, seat, scale, name = motion.rig.body, sitting.seat, context.request.scale, sitting.name
    _, first, last, _ = frames_of(sitting, context, motion)
    heads = motion.heads[first : last + 1]
    hips = np.median(pelvis(body, heads), axis=0)
    miss = float(abs(from_above(hips) - seat.place))
    over = float(hips[2] - seat.height - OVER_THE_SEAT * leg_of(body, heads[0]))
    turn = abs(np.angle(facing(body, heads).mean() / seat.facing))
    heights = (
        f'The seat "{name}" is {seat.rise * scale:.2f} m high, and the nearest sit in the clips is'
        f" for one of {sitting.height * scale:.2f} m"
    )
    cure = f"{'lower' if seat.rise > sitting.height else 'raise'} it, or add a clip for that height"
    if not name:
        return miss, []
    if abs(over) > ON_THE_SEAT:
        off = f"{abs(over) * scale:.2f} m too {'high' if over > 0 else 'low'}"
        found = "seat_height", f"{heights}, so the character sits {off}: {cure}", UNMET
    elif miss > ON_THE_SEAT or turn > ON_FACING:
        off = f"{miss * scale:.2f} m from its middle and {np.degrees(turn):.0f}° off its facing"
        found = "miss", f'The character sits on "{name}" {off}: give it more time there', UNMET
    elif abs(seat.rise - sitting.height) > ADAPTS:
        found = "seat_height", f"{heights}, so it is stretched to fit: {cure}", WARNING
    else:
        return miss, []
    return miss, [Notice(*found, name)]


def seat_hits(motion: Motion, context: TakeContext) -> list[Notice]:
    """For each seat that a knee or an ankle goes through, taken as solid down to the floor."""
    body, request, notices = motion.rig.body, context.request, []
    joints = motion.heads[:, [joint for leg in body.legs for joint in (leg.knee, leg.ankle)]]
    joints = joints[motion.held[0] : len(motion) - motion.held[1]]
    for name, seat in {own.name: own.seat for own in context.walk.sittings if own.name}.items():
        own = (from_above(joints) - seat.place) / seat.facing
        across = np.minimum(seat.front - np.abs(own.real), seat.half_width - np.abs(own.imag))
        down = np.minimum(seat.height - joints[..., 2], joints[..., 2] - seat.floor + ON_THE_SEAT)
        inside = np.flatnonzero((np.minimum(across, down) > GRAZING).any(axis=1))
        if len(inside):
            drawn = request.path is not None
            cure = "draw the path past its front" if drawn else "leave more room round it"
            text = f'A leg goes through the seat "{name}" at {inside[0] / motion.fps:.1f} s: {cure}'
            notices.append(Notice("obstacle", text, WARNING if drawn else UNMET, name))
    return notices


def placed_notices(context: TakeContext) -> list[Notice]:
    """For each poor join, and each placed clip that has a glitch."""
    walk, graph, notices = context.walk, context.graph, []
    clips, size = context.repertoire.tagging.clips, context.library.body.hip_height

    def named(frame: int) -> str:
        clip = clips[graph.track[frame]]
        return f'"{clip.name}"' if clip and clip.key >= 0 else "standing"

    # A way down or up is meant to be joined part of the way through a bend.
    ways = [own.ticks[0] for own in walk.sittings if own.ticks[0] < own.ticks[1]]
    ways += [own.ticks[3] for own in walk.sittings if own.ticks[2] < own.ticks[3]]
    arrivals = [mark for mark in walk.marks if mark.arrival]
    ticks = [mark.tick for mark in arrivals]
    names = {row: arrivals[bisect(ticks, walk.cuts[row]) - 1].name for row in walk.placed}
    for segment in context.segments:
        if own := segment.performance:
            bridged = own.frames[walk.joins.source] != own.frames[walk.joins.target]
            names |= dict.fromkeys(np.flatnonzero(bridged).tolist(), segment.visit.name)
    for row, name in names.items():
        join = walk.joins[row : row + 1]
        if join.distance[0] > POOR_JOIN * size and walk.cuts[row] not in ways:
            apart = 100 * join.distance[0] * context.request.scale
            text = (
                f'At "{name}", the join from {named(join.source[0])} into {named(join.target[0])}'
                f" is poor, as the poses are {apart:.0f} cm apart: put a clip that leads from one"
                " to the other on a waypoint between them"
            )
            notices.append(Notice("poor_join", text, WARNING, name))
    return notices + [
        notice for segment in context.segments for notice in _glitches(context, segment)
    ]


def _glitches(context: TakeContext, segment: Segment) -> list[Notice]:
    graph, row, notices = context.graph, segment.row, []
    for visit, act in zip(row.visits, row.acts, strict=True) if row else ():
        for own in dict.fromkeys((*act.down, *act.stretches, *act.up)):
            track = graph.track[own.first]
            frames = np.arange(own.first, min(own.last + 1, graph.tracks.bounds[track + 1]))
            bad, clip = frames[~graph.frames.clean[frames]], context.repertoire.tagging.clips[track]
            if len(bad) and clip:
                frame = round(float(graph.clip_seconds(bad[0], track)) * clip.fps)
                text = (
                    f'"{clip.name}" is played through what may be a glitch, at its frame {frame}:'
                    ' if it looks right, tag the clip "clean"'
                )
                notices.append(Notice("glitch", text, WARNING, visit.name))
                break
    return notices
