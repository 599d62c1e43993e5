"""What one visit plays, where its clip is placed and not searched for."""

from dataclasses import dataclass, replace

import numpy as np

from ..acts.choose_sit import Wishes, choose_sit
from ..acts.find_sits import Sit, is_seated, sits_of
from ..acts.rests import find_rest
from ..acts.stretches import (
    LONGEST_HALF,
    Stretch,
    clip_end,
    frames_in,
    heads_at,
    is_loop,
    refitted,
    repeated,
)
from ..base.errors import RequestError
from ..base.signals import direction
from ..base.wording import listed
from ..graph.graph_model import RATE, Gait
from ..request import Request
from .itinerary import Itinerary
from .repertoire import Repertoire
from .visits import Visit

MOVING = 0.5  # hip heights a second: a clip that begins or ends faster is joined to the walk
FLOWING = 5  # frames of such an end that play in its blend
SHORTEST = 2 * LONGEST_HALF  # frames: a shorter clip holds its last pose, to be seen between blends
RESTING = 3 * RATE // 2  # frames, for an animal's sit that has no wait
SETTLING = RATE // 3  # frames seated, for a sit that has no wait


@dataclass(frozen=True)
class Act:
    """What one visit plays."""

    stretches: tuple[Stretch, ...]  # from its arrival
    waits: bool  # they last for its wait, which is then not stood
    seated: bool = False
    down: tuple[Stretch, ...] = ()  # before the arrival
    up: tuple[Stretch, ...] = ()  # after the stretches
    height: float = 0.0  # of the seat that they were captured on

    @property
    def frames(self) -> int:
        return frames_in((*self.down, *self.stretches, *self.up))


def bearings(itinerary: Itinerary, index: int) -> tuple[complex, complex]:
    """The ways that the walk goes as it comes to a visit, and as it leaves that visit's row."""
    visits, visit = itinerary.visits, itinerary.visits[index]
    if itinerary.path is not None:
        tangent = complex(itinerary.path.at(np.array(visit.progress))[1])
        return tangent, tangent
    ahead = visit.seat.facing if visit.seat else itinerary.facing
    came, onward = visits[index - 1].left_at if index else itinerary.start, visit.left_at + ahead
    following = next((own for own in visits[index + 1 :] if not own.stays), None)
    if following is not None:
        onward = following.left_at if following.place is None else following.place
        onward = onward if following.way is None else following.way[: RATE // 2][-1]
    came = came if visit.way is None else visit.way[-RATE // 2 :][0]
    coming = complex(visit.place or 0) - came or (ahead if index else itinerary.facing)
    return tuple(direction(np.array([coming, onward - visit.left_at or ahead])).tolist())


def clip_act(repertoire: Repertoire, visit: Visit, seed: int) -> Act:
    """The clip, whole. A loop repeats for the wait, and one that ends low is held for it."""
    library, graph = repertoire.library, repertoire.graph
    whole, waiting = repertoire.whole(visit.perform, seed), round(visit.wait * RATE)
    if library.body.four_legged and (act := _rest_act(repertoire, visit.perform, waiting)):
        return act
    track = graph.track[whole.first]
    clip, ends_clip = repertoire.tagging.clips[track], whole.last == clip_end(graph, whole.first)
    assert clip is not None
    paces = graph.frames.pace[[whole.first, min(whole.last, len(graph.track) - 1)]]
    flows_in, flows_out = (paces > MOVING * library.body.hip_height) & (whole.frames > SHORTEST)
    if waiting and is_loop(library, graph, clip, whole):
        stretches, waits = (
            list(repeated(whole, max(waiting, SHORTEST) + FLOWING * int(flows_in))),
            True,
        )
    else:
        if clip.captured:
            whole = replace(whole, frames=min(whole.frames, round(RATE * clip.captured / clip.fps)))
        waits = bool(ends_clip and not (clip.captured or flows_out) and ends_low(repertoire, whole))
        frames = max(whole.frames + waiting * waits, SHORTEST * int(ends_clip), 2)
        stretches = [replace(whole, frames=frames - FLOWING * int(flows_out))]
    if flows_in:
        first = stretches[0]
        stretches[0] = Stretch(first.first + FLOWING, first.frames - FLOWING, flows_in=True)
    stretches[-1] = replace(stretches[-1], flows_out=bool(flows_out))
    return Act(tuple(stretches), waits)


def _rest_act(repertoire: Repertoire, text: str, waiting: int) -> Act | None:
    """Asked to sit or lie, an animal goes down, stays for the wait, and gets up if it goes on."""
    library, graph = repertoire.library, repertoire.graph
    asked = repertoire.frames_named(text)
    resting = repertoire.tagging.gaits[asked] & (Gait.SIT | Gait.LIE) > 0
    if not resting.all() or (rest := find_rest(graph, asked)) is None:
        return None
    first, *more = refitted(library, graph, rest.calm, waiting or RESTING)
    down = Stretch(rest.first, first.last - rest.first)
    return Act((down, *more), True, up=(rest.up,) if rest.up else ())


def ends_low(repertoire: Repertoire, stretch: Stretch) -> bool:
    """Lying, kneeling or seated: it would not stand up merely to wait, or to stop."""
    last = min(stretch.last, int(clip_end(repertoire.graph, stretch.first)))
    return bool(repertoire.graph.frames.gaits[last] & Gait.CROUCH) or _sits_on(repertoire, last)


def stays_seated(repertoire: Repertoire, visit: Visit, seed: int) -> bool:
    """For a visit that follows on at a seat."""
    if visit.sits or not visit.perform:
        return visit.sits
    return _sits_on(repertoire, repertoire.whole(visit.perform, seed).first)


def sit_act(
    repertoire: Repertoire, request: Request, itinerary: Itinerary, visit: Visit, index: int
) -> Act:
    """With both its ways. A row keeps only its first way down, and its last way up."""
    library, graph, seat = repertoire.library, repertoire.graph, visit.seat
    assert seat is not None
    if library.body.four_legged:
        raise RequestError('an animal takes no seat: untick Sit, and Perform "sit" or "lie" there')
    sits, asked = sits_of(library, graph), None
    if not (request.polish and repertoire.manner):
        cure = "add a clip that walks" if request.polish else "turn polish on"
        raise RequestError(f"a seat needs made steps, to turn and back in: {cure}")
    if not sits:
        raise RequestError(
            "no clip sits on a seat: add or retarget one that sits down and stands up, such as"
            ' the sample\'s "sit", or untick Sit'
        )
    if visit.perform:
        asked = repertoire.frames_named(visit.perform)
        if not any(asked[sit.seated.first] for sit in sits):
            raise RequestError(
                f'"{visit.perform}" has no sitting in it: choose one of {_names(repertoire, sits)},'
                " or leave Perform empty"
            )
    frames = round(visit.wait * RATE)
    wishes = Wishes(seat, frames, *bearings(itinerary, index), request.seed)
    sit = choose_sit(library, graph, sits, wishes, asked)
    clip = repertoire.tagging.clips[graph.track[sit.seated.first]]
    assert clip is not None
    # A clip that only sits was asked for in order to be seen, so it plays once at least.
    only_sits = not any(own.seated == sit.seated and (own.down or own.up) for own in sits)
    if asked is not None and asked[sit.seated.first] and only_sits and not frames:
        frames = round(RATE * clip.captured / clip.fps) or sit.seated.frames
    frames = max(frames, SETTLING)
    if only_sits and is_loop(library, graph, clip, sit.seated):
        stretches = repeated(sit.seated, frames)
    else:
        stretches = refitted(library, graph, sit.seated, frames)
    down, up = ((way,) if way else () for way in (sit.down, sit.up))
    return Act(stretches, True, True, down, up, sit.height)


def _sits_on(repertoire: Repertoire, frame: int) -> bool:
    library = repertoire.library
    return bool(is_seated(library.body, heads_at(library, repertoire.graph, np.array([frame])))[0])


def _names(repertoire: Repertoire, sits: tuple[Sit, ...]) -> str:
    clips = (repertoire.tagging.clips[repertoire.graph.track[sit.seated.first]] for sit in sits)
    return listed(list(dict.fromkeys(clip.name for clip in clips if clip)), 5)
