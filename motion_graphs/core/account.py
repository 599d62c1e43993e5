"""Measure a finished take against its request, and say what would work where it falls short."""

import numpy as np

from .arrays import Flags, Floats, Ground
from .graph.model import RATE, Gait
from .library.model import Library
from .library.sampling import facing
from .motion.render import Rendered
from .report import Arrival, Piece, Report
from .request import Request
from .search.itinerary import Itinerary
from .search.path import Path
from .search.repertoire import Repertoire
from .search.stages import HALT_SECONDS, Stage
from .search.timing import cruising_pace
from .search.walk import Mark, Walk
from .signals import spans
from .skeleton import from_above

ON_MARK = 0.1  # metres
ON_FACING = np.radians(15)
ON_PATH = 0.3  # metres, beyond the tolerance
BRUSHING = 0.08  # metres
ON_PACE = 0.05  # of the speed
MOST_OFF_TAG = 0.25  # of a leg longer than SHORT_LEG, once it has been led into
SHORT_LEG = 5 * RATE
NEARBY = np.linspace(-0.6, 0.6, 25)  # metres along a path


def account(
    repertoire: Repertoire,
    request: Request,
    itinerary: Itinerary,
    stages: list[Stage],
    walk: Walk,
    rendered: Rendered,
) -> Report:
    heads, body = rendered.motion.heads, repertoire.library.body
    hips, faces = from_above(heads[:, body.hips]), facing(body, heads)
    arrivals, warnings = [], []
    since = Mark("", 0, 0)
    for stage, (mark, timed, left) in zip(stages, _by_visit(walk.marks), strict=True):
        frame = round(mark.seconds * request.fps)
        miss = 0.0 if mark.place is None else abs(hips[frame] - mark.place)
        late = timed.seconds - timed.due if timed.due else 0.0
        late = late if abs(late) > 0.51 / request.fps and mark.place is not None else 0.0
        turn = 0.0 if mark.facing is None else abs(np.angle(faces[frame] / mark.facing))
        faults = _shortfalls(repertoire, request, stage, since, timed, miss, late, turn)
        faults += _off_style(repertoire, request, stage, walk, since, mark)
        warnings += faults
        if mark.place is not None:
            arrivals.append(Arrival(mark.name, frame, miss * request.scale, late, not faults))
        since = left

    errors = None
    if itinerary.path is not None and request.path is not None:
        ticks = rendered.ticks
        progress = np.interp(ticks, np.arange(len(walk.progress)), walk.progress)
        off = _off_path(itinerary.path, hips[: len(ticks)], progress)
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
        warnings=tuple(warnings),
        arrivals=tuple(arrivals),
        footfalls=footfalls(rendered.stances),
    )


def _by_visit(marks: tuple[Mark, ...]) -> list[tuple[Mark, Mark, Mark]]:
    """For each visit: the mark of its arrival, the one that has its time, and its last."""
    firsts = [index for index, mark in enumerate(marks) if mark.arrival]
    groups = [marks[a:b] for a, b in zip(firsts, [*firsts[1:], len(marks)], strict=True)]
    return [(own[0], next((m for m in own if m.due), own[0]), own[-1]) for own in groups]


def _shortfalls(
    repertoire: Repertoire,
    request: Request,
    stage: Stage,
    since: Mark,
    mark: Mark,
    miss: float,
    late: float,
    turn: float,
) -> list[str]:
    visit, style = stage.visit, stage.style
    what = f'"{visit.name}"' if visit.name else "the end of the path"
    metres = f"{miss * request.scale:.2f} m"
    if late > 0 or (mark.due and miss > ON_MARK and stage.pace > style.paces[0]):
        halts = stage.halts + (request.start_still and not since.tick)
        needs = since.seconds + visit.length / max(style.paces[2], 0.1) + HALT_SECONDS * halts
        needs = mark.seconds if late > 0 else max(needs, mark.due + miss / style.paces[1])
        runs = repertoire.tagging.gaits[style.home] & Gait.RUN > 0
        about = f"{needs:.0f}" if needs > mark.due + 2 else f"{np.ceil(needs * 10) / 10:g}"
        result = f"arrives {late:.1f} s late" if late > 0 else f"ends {metres} short"
        return [
            f"Cannot reach {what} in {mark.due:g} s: it needs about {about} s, "
            f"{'running' if runs.mean() > 0.5 else 'walking'}. The take {result}"
        ]
    if late < 0:
        return [
            f"Cannot take as long as {mark.due:g} s to reach {what}: the slowest motion gets there "
            f"in {mark.seconds:.1f} s. Give less time, or add a clip that stops and stands"
        ]
    if miss > ON_MARK:
        cure = "move it further off, or add clips that turn" if request.polish else "turn polish on"
        return [f"The take misses {what} by {metres}: {cure}"]
    if turn > ON_FACING:
        return [f"The take faces {np.degrees(turn):.0f}° off at {what}: leave more room to turn"]
    if not mark.reached:
        return [f"There is no time to end as asked at {what}: give more"]
    return []


def _off_style(
    repertoire: Repertoire, request: Request, stage: Stage, walk: Walk, since: Mark, mark: Mark
) -> list[str]:
    frames = walk.frames[since.tick : mark.tick + 1]
    faults = []
    inside = np.flatnonzero(stage.style.wanted[frames])
    between = frames[inside[0] : inside[-1] + 1] if len(inside) else frames
    share = 1 - stage.style.wanted[between].mean()
    if len(between) > SHORT_LEG and share > MOST_OFF_TAG:
        faults.append(
            f'The motion tagged "{stage.visit.tags or "walk"}" cannot keep going, so {share:.0%} '
            "of the way is other motion: add a longer clip of it"
        )
    timed = any(other.due for other in walk.marks if other.place is not None)
    if request.speed and not timed and mark.seconds > since.seconds:
        rate = (mark.tick - since.tick) / RATE / (mark.seconds - since.seconds)
        pace = cruising_pace(repertoire.graph, frames) * rate
        if abs(pace / request.speed - 1) > ON_PACE * (1 if request.polish else 3):
            faults.append(
                f"The clips cannot keep up {request.speed * request.scale:.3g} m/s: the nearest "
                f"natural pace is {pace * request.scale:.2g} m/s, which the take has"
            )
    return faults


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
