"""From a shot in the scene's terms to the core's request. It changes nothing.

The core plans in the world, shrunk to the library's size, with its floor at height 0.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.base.errors import RequestError
from ...core.base.notices import Notice
from ...core.base.skeleton import WorldPoses
from ...core.request import Request, Waypoint
from ..data import blobs, cue_properties, route_properties
from ..data.declarations import as_typed
from ..data.shot_options import CHASE, PATH, ROUTE, TARGET, WANDER, Shot
from ..scene import actions, curves, keys, layering, scenes, space
from ..scene.borrowing import borrowed
from ..scene.carrying import is_carried
from ..scene.performer import Performer
from ..scene.seat_objects import seat_of
from ..scene.set_objects import obstacles_of, pieces_of, seats_of, shape_digest

_LONGEST_ENDING = 100_000  # frames of an action to end in: past that, it has a stray key


def request_for(performer: Performer, shot: Shot) -> tuple[Request, list[Notice]]:
    """The request, all but `before`, and any warnings."""
    options, size, character = shot.options, performer.size, performer.character
    scale = performer.scale
    scenes.evaluate(*marks_of(character, shot))
    request = Request(
        fps=scenes.frame_rate(),
        start=performer.start,
        facing=performer.facing,
        waypoints=_waypoints(performer, shot),
        roams=shot.goal == WANDER and not options.loop,
        seconds=options.seconds,
        speed=options.speed / scale,
        tags=options.tags,
        start_still=options.start_still,
        stop=options.stop,
        tolerance=shot.tolerance / scale,
        loop=options.loop,
        after=_ending(performer, options.into_action),
        seed=options.seed,
        polish=options.polish,
        scale=scale,
        bones=max(len(performer.library.weights), len(performer.body.twins)),
    )
    if shot.goal != PATH:
        return request, []
    line, warnings = curves.ground_line(shot.guide, closing=options.loop)
    return replace(request, path=line / size), [Notice("curve", text) for text in warnings]


def marks_of(character: Object, shot: Shot) -> list[Object]:
    """The objects that say where to go. Refuses one that is missing."""
    marks = [waypoint.target for waypoint in _route(character, shot)]
    if shot.goal == ROUTE and not (marks or cue_properties.has_poses(character)):
        raise RequestError(f'The route of "{character.name}" is empty: add a waypoint')
    if shot.goal == PATH:
        curves.require(shot.guide)
    elif shot.goal in (TARGET, CHASE):
        scenes.require(shot.guide, "target")
    return marks + ([shot.guide] if isinstance(shot.guide, Object) else [])


def _route(character: Object, shot: Shot) -> list[Any]:
    """The character's waypoints, if they apply to this shot."""
    return route_properties.checked(character) if shot.goal in (PATH, ROUTE) else []


def layout_digest(character: Object, shot: Shot) -> str:
    """Changes when the line, a mark, the set or the character has moved, not with the playhead."""
    parts = [_whereabouts(mark) for mark in marks_of(character, shot)]
    for _, cue in cue_properties.checked(character):
        parts += [_whereabouts(cue.target)] if cue.target else []
        parts += [keys.digest(cue.action).encode()] if cue.action else []
    seats = seats_of(character) if _route(character, shot) else []
    for piece in pieces_of(shot.options, character) + seats:
        parts += [_whereabouts(piece), shape_digest(piece)]
    if not layering.object_transform(character):
        parts.append(np.array(character.matrix_world).tobytes())
    if shot.goal == PATH:
        parts.append(curves.ground_line(shot.guide)[0].tobytes())
    return blobs.digest(b"".join(parts))


def _whereabouts(mark: Object) -> bytes:
    action = actions.assigned(mark)
    if action and layering.object_transform(mark):
        return keys.digest(action).encode()
    return np.array(mark.matrix_basis if is_carried(mark) else mark.matrix_world).tobytes()


def _waypoints(performer: Performer, shot: Shot) -> tuple[Waypoint, ...]:
    def mark(target: Object, face: bool, **rest: Any) -> Waypoint:
        facing = space.facing(target) if face else None
        return Waypoint(target.name, performer.place_of(target), facing, **rest)

    if shot.goal == TARGET:
        return (mark(shot.guide, shot.face),)
    obstacles = obstacles_of(shot.options, performer.character)
    return tuple(
        mark(
            own.target,
            own.face,
            seconds=as_typed(own.seconds),
            tags=own.tags,
            wait=as_typed(own.wait),
            perform=own.perform,
            seat=seat_of(performer, own.target, obstacles) if own.sit else None,
        )
        for own in _route(performer.character, shot)
    )


def _ending(performer: Performer, action: Action | None) -> WorldPoses | None:
    if action is None:
        return None
    if action.frame_range[1] - action.frame_range[0] > _LONGEST_ENDING:
        raise RequestError(
            f'The action "{action.name}" is over {_LONGEST_ENDING:,} frames long: look for a stray'
            " key, or give it a manual frame range"
        )
    if actions.fits(performer.character, action):
        return performer.read_action(action)
    return borrowed(performer, action)
