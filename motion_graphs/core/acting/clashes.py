"""Gives each cue its end, and refuses those that the character cannot follow at all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import TypeVar

from ..base.errors import RequestError
from ..cues import LEFT_ARM, RIGHT_ARM, UPPER, Cues, Gesture, RangeCue, Reach
from ..library.retarget.body_parts import SIDES
from ..search.repertoire import Repertoire
from .actor import actor_of
from .gesture import excerpt_for
from .look import IN

Cue = TypeVar("Cue", bound=RangeCue)
NEVER = 2**40  # a frame after any take's last


def settled(cues: Cues, repertoire: Repertoire, fps: float) -> Cues:
    """In the order of their frames. Only a carry, or the last look, is left with no end."""
    _check_body(cues)
    looks, reaches, gestures = _in_order(cues.looks), _in_order(cues.reaches), []
    for index, (look, following) in enumerate(pairwise(looks)):
        if look.last is None:
            last = max(following.first - round(IN * fps), look.first)
            looks[index] = replace(look, last=last, gives_way=True)
    reaches = [r if r.carry or r.last is not None else replace(r, last=r.first) for r in reaches]
    for cue in _in_order(cues.gestures):
        once = cue.first + round(excerpt_for(repertoire, cue).seconds * fps)
        gestures.append(replace(cue, last=once if cue.last is None else cue.last))

    def refuse(among: Sequence[Cue], clash: Callable[[Cue, Cue], str]) -> None:
        for one, other in combinations(among, 2):
            if overlap(one, other) and (what := clash(one, other)):
                raise RequestError(
                    f"{one.name}, and {_lower(other.name)}, both need {what} on frame"
                    f" {cues.origin + other.first}: end the one before the other begins"
                )

    refuse(looks, lambda one, other: "the head")
    refuse(reaches, _shared_by_reaches)
    refuse(gestures, _shared_by_gestures)
    for pose, same in pairwise(cues.poses):
        if pose.frame == same.frame:
            raise RequestError(f"{pose.name}, and {_lower(same.name)}, share a frame: remove one")
    return replace(cues, looks=tuple(looks), reaches=tuple(reaches), gestures=tuple(gestures))


def end_of(cue: RangeCue) -> int:
    return NEVER if cue.last is None else cue.last


def overlap(one: RangeCue, other: RangeCue) -> bool:
    return one.first <= end_of(other) and other.first <= end_of(one)


def uses_arm(cue: Gesture, side: int) -> bool:
    return cue.part in (UPPER, (LEFT_ARM, RIGHT_ARM)[side])


def _in_order(cues: Sequence[Cue]) -> list[Cue]:
    return sorted(cues, key=lambda cue: cue.first)


def _lower(name: str) -> str:
    return name[:1].lower() + name[1:]


def _shared_by_reaches(one: Reach, other: Reach) -> str:
    """A hand may touch something with what it carries: that is how a thing is put in its place."""
    if one.side == other.side and (other.carry or not one.carry or one.first == other.first):
        return f"the {SIDES[one.side]} hand"
    both_carry = one.carry and other.carry and one.target is other.target
    if both_carry:
        return f'to carry "{one.target.name}"'
    for holds, touches in (one, other), (other, one):
        if holds.carry and touches.target.goes_with(holds.target) and end_of(touches) > holds.first:
            return f'to hold "{holds.target.name}", which only one hand can carry,'
    return ""


def _shared_by_gestures(one: Gesture, other: Gesture) -> str:
    shared = [
        name for side, name in enumerate(SIDES) if uses_arm(one, side) & uses_arm(other, side)
    ]
    return f"the {shared[0]} arm" if shared else ""


def _check_body(cues: Cues) -> None:
    actor = actor_of(cues.figure)
    for cue in (*cues.reaches, *cues.gestures) if cues.figure.library.body.four_legged else ():
        raise RequestError(
            f"{cue.name}: an animal stands on its fore legs, and has no arms. Remove the cue, or"
            " Perform a clip at a waypoint"
        )
    lacking = [(cue.name, "head") for cue in cues.looks if not actor.neck]
    for side in (side for side, arm in enumerate(actor.arms) if arm is None):
        names = [cue.name for cue in cues.reaches if cue.side == side]
        names += [cue.name for cue in cues.gestures if uses_arm(cue, side)]
        lacking += [(name, f"{SIDES[side]} arm") for name in names]
    for name, part in lacking:
        raise RequestError(f"{name}: the character has no {part} in its Bone Map. Choose one there")
