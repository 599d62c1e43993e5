"""What moves an object or its bones, besides its own keys."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object

from . import actions


def with_movers(objects: Iterable[Object]) -> list[Object]:
    """These objects, and all that they follow through parents, constraints and drivers."""
    found = list(dict.fromkeys(objects))
    seen = set(found)
    for own in found:
        new = {other for other in _followed(own) if isinstance(other, Object)} - seen
        found += new
        seen |= new
    return found


def may_move(own: Object) -> bool:
    """Whether it, or anything that it follows, is animated, driven or simulated."""
    movers: list[Any] = with_movers([own])
    return any(
        mover.rigid_body
        or any(own.type != "CHILD_OF" or own.target for own in mover.constraints)
        or _is_animated(mover)
        or _is_animated(mover.data)  # a curve carries its children along by its own time
        or _is_animated(getattr(mover.data, "shape_keys", None))
        for mover in movers
    )


def targets_of(constraint: Any) -> list[Object]:
    holders = (constraint, *getattr(constraint, "targets", ()))
    found = (getattr(own, name, None) for own in holders for name in ("target", "pole_target"))
    return list(filter(None, found))


def _followed(own: Any) -> Iterator[Any]:
    yield own.parent
    for owner in (own, *(own.pose.bones if own.pose else ())):
        for constraint in owner.constraints:
            yield from targets_of(constraint)
    for curve in own.animation_data.drivers if own.animation_data else ():
        for variable in curve.driver.variables:
            yield from (target.id for target in variable.targets)
    for modifier in own.modifiers:
        yield getattr(modifier, "object", None)


def _is_animated(block: Any) -> bool:
    animation = getattr(block, "animation_data", None)
    return bool(animation and (animation.action or animation.drivers or actions.strips_of(block)))
