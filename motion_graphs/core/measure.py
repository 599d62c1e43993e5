"""Measure a finished take against its request, and say what would work where it falls short."""

import numpy as np

from .advice import Verdict, gesture_note
from .base.arrays import Flags, Floats, Ground
from .base.signals import spans
from .base.skeleton import from_above
from .graph.graph_model import RATE
from .library.library_model import Library
from .library.sampling import facing
from .passes.render import Rendered
from .report import Arrival, Piece, Report
from .request import Request
from .search.itinerary import Itinerary
from .search.path import Path
from .search.repertoire import Repertoire
from .search.segments import Segment
from .search.walk import Mark, Walk

ON_PATH = 0.3  # metres, beyond the tolerance
BRUSHING = 0.08  # metres
NEARBY = np.linspace(-0.6, 0.6, 25)  # metres along a path


def account(
    repertoire: Repertoire,
    request: Request,
    itinerary: Itinerary,
    segments: list[Segment],
    walk: Walk,
    rendered: Rendered,
) -> Report:
    heads, body = rendered.motion.heads, repertoire.library.body
    hips, faces = from_above(heads[:, body.hips]), facing(body, heads)
    arrivals, warnings, notes = [], [], []
    since = Mark("", 0, 0)
    for segment, (mark, timed, left) in zip(segments, _by_visit(walk.marks), strict=True):
        frame = round(mark.seconds * request.fps)
        trail = hips[round(since.seconds * request.fps) : frame + 1]
        leg = Verdict(repertoire, request, segment, walk, since, mark, timed, trail, faces[frame])
        faults = leg.faults()
        warnings += faults
        notes += leg.notes()
        if mark.place is not None:
            arrivals.append(
                Arrival(mark.name, frame, leg.miss * request.scale, leg.late, not faults)
            )
        since = left
    if (
        not repertoire.can_idle
        and any(segment.visit.wait for segment in segments) | request.stop | request.start_still
    ):
        notes += gesture_note(repertoire, walk)

    errors = None
    if itinerary.path is not None and request.path is not None:
        ticks = rendered.ticks
        progress = np.interp(ticks, np.arange(len(walk.progress)), walk.progress)
        off = _off_path(itinerary.path, hips[: len(ticks)], progress)
        if request.tolerance and request.before is None:
            drawn = Path.through(request.path).points
            off = np.array([np.abs(drawn - place).min() for place in hips[: len(ticks)]])
        errors = float(off.mean() * request.scale), float(off.max() * request.scale)
        if off.max() > ON_PATH + request.tolerance:
            warnings.append(
                f"The take strays {errors[1]:.2f} m from the path at "
                f"{off.argmax() / request.fps:.1f} s, where it turns tighter than the clips can: "
                "widen the turn, slow down, or raise the tolerance"
            )
    if itinerary.room is not None:
        spare = itinerary.room.at(hips[: len(rendered.ticks)])
        if spare.min() < -BRUSHING:
            near = hips[spare.argmin()] * request.scale
            warnings.append(
                f"The take comes {-spare.min() * request.scale:.2f} m inside the clearance at "
                f"({near.real:.1f}, {near.imag:.1f}), where there is no room to turn: make more"
            )
    return Report(
        frames=len(heads),
        seconds=(len(heads) - 1) / request.fps,
        pieces=pieces(repertoire.library, walk, rendered.ticks),
        miss=arrivals[-1].miss if arrivals else 0.0,
        path_error=errors,
        foot_slide=rendered.foot_slide * request.scale,
        met=not warnings,
        warnings=(*warnings, *notes),
        arrivals=tuple(arrivals),
        footfalls=footfalls(rendered.stances),
    )


def _by_visit(marks: tuple[Mark, ...]) -> list[tuple[Mark, Mark, Mark]]:
    """For each visit: the mark of its arrival, the one that has its time, and its last."""
    firsts = [index for index, mark in enumerate(marks) if mark.arrival]
    groups = [marks[a:b] for a, b in zip(firsts, [*firsts[1:], len(marks)], strict=True)]
    return [(own[0], next((m for m in own if m.due), own[0]), own[-1]) for own in groups]


def _off_path(path: Path, hips: Ground, progress: Floats) -> Floats:
    points, tangents = path.at(np.clip(progress[:, None] + NEARBY, 0, path.length))
    off = (hips[:, None] - points) * tangents.conj()
    along = np.maximum(np.abs(off.real) - (NEARBY[1] - NEARBY[0]) / 2, 0)
    return np.hypot(along, off.imag).min(axis=1)


def pieces(library: Library, walk: Walk, ticks: Floats) -> tuple[Piece, ...]:
    clips = {clip.key: clip for clip in library.clips}
    starts = np.r_[0, walk.cuts, len(walk.frames) - 1]
    found = []
    for index, key in enumerate(walk.keys.tolist()):
        clip, begins = clips[key], walk.clip_seconds[index]
        ends = begins + (starts[index + 1] - starts[index]) / RATE
        found.append(
            Piece(
                clip=clip.name,
                mirrored=bool(walk.mirrored[index]),
                first=round(begins * clip.fps),
                last=round(ends * clip.fps),
                take_frame=int(np.abs(ticks - starts[index]).argmin()),
                key=key,
                bridged=bool(index and walk.joins.bridge[index - 1]),
            )
        )
    return tuple(found)


def footfalls(stances: Flags) -> tuple[tuple[int, ...], tuple[int, ...]]:
    left, right = (spans(foot)[0] for foot in stances.any(axis=2).T)
    return tuple(left[left > 0].tolist()), tuple(right[right > 0].tolist())
