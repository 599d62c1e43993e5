"""What may have changed in the scene since a take was baked, for a redo or an extension."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Action

from ...core import retake
from ...core.base.errors import RequestError
from ...core.base.skeleton import from_above
from ...core.report import Report
from ...core.search.itinerary import KEYED_IN_PLACE
from ..data import shot_properties
from ..data.properties import stored
from ..data.shot_options import CHASE, CLEARANCE, PATH, ROUTE, TARGET, Shot
from ..scene import curves, layering, playback, root_motion, scenes
from ..scene.influences import may_move
from ..scene.performer import Performer

_SAME = 1e-3  # the most that two matrices differ by, where an object has not moved


def on_same_set(shot: Shot, take: Action) -> Shot:
    """An extension's shot, with the take's ground and obstacles where it names none."""
    settings, options = shot_properties.of_take(take), shot.options
    missing = [name for name in ("ground", "obstacles") if getattr(options, name) is None]
    shot_properties.require_links(settings, missing)
    earlier = shot_properties.as_shown(settings).options
    kept = {name: getattr(earlier, name) for name in missing if getattr(earlier, name)}
    if kept and options.clearance == CLEARANCE:
        kept["clearance"] = earlier.clearance
    return replace(shot, options=replace(options, **kept))


def check_stays_put(character: Any, frames: Sequence[int]) -> None:
    """Refuses a character that is elsewhere on these frames: new keys would not meet the old."""
    parent, carried = character.parent, root_motion.is_carried(character)
    if parent and may_move(parent):
        cause, cure = f'its parent "{parent.name}"', "keep that still, or clear the parent"
    elif character.constraints:
        cause, cure = "its constraints", "mute them"
    elif layering.object_transform(character) and not carried:
        cause, cure = "the keys on its object", "mute them"
    else:
        return
    shown = playback.transforms(character, [scenes.current().frame_current, *frames])
    places = shown[:, 0] @ np.linalg.pinv(shown[:, 1]) if carried else shown[:, 0]
    if np.abs(places - places[0]).max() > _SAME * np.abs(places[0, :3, :3]).max():
        raise RequestError(
            f'"{character.name}" is moved by {cause}, so new keys would not meet those of frames'
            f" {frames[0]} to {frames[-1]}: {cure}"
        )


def remeasured(performer: Performer, take: Action, report: Report, redone: range) -> Report:
    """The report of the playing take, with its misses from the marks as they stand now."""
    shot, start = shot_properties.as_shown(shot_properties.of_take(take)), stored(take).frame_start

    def misses(frames: list[int], places: list[complex]) -> list[float]:
        hips = performer.read(start + np.array(frames)).heads[:, performer.body.hips]
        return list((np.abs(from_above(hips) - places) * performer.scale).tolist())

    if shot.goal == CHASE and scenes.contains(shot.guide):
        last = report.frames - 1
        target = playback.transforms(shot.guide, [start + last])[0, 0, :3, 3]
        return replace(report, miss=misses([last], [complex(*target[:2]) / performer.size])[0])
    marks = _marks(performer, shot, report, stored(take).parts[-1].since)
    if not marks:
        return report
    frames = [report.arrivals[index].take_frame for index in marks]
    found = dict(zip(marks, misses(frames, list(marks.values())), strict=True))
    last = len(report.arrivals) - 1
    if shot.options.into_action and found.get(last, np.inf) < KEYED_IN_PLACE * performer.scale:
        del found[last]  # its mark is where that action was keyed
    return retake.remeasured(report, found, redone[0], redone[-1])


def _marks(performer: Performer, shot: Shot, report: Report, since: int) -> dict[int, complex]:
    """The places of the arrivals that a rebake would make again, by their index."""
    arrivals = {i: own for i, own in enumerate(report.arrivals) if own.take_frame > since}
    if shot.goal == PATH and arrivals:
        with suppress(RequestError):  # a redo has no need of the curve
            curves.require(shot.guide)
            line = curves.ground_line(shot.guide, closing=shot.options.loop)[0]
            return {max(arrivals): complex(line[-1]) / performer.size}
    if shot.goal not in (TARGET, ROUTE):
        return {}
    named: Any = scenes.current().objects
    marks = {i: shot.guide or named.get(own.name) for i, own in arrivals.items()}
    # An animated one was read on whatever frame was current, and is no guide now.
    marks = {i: mark for i, mark in marks.items() if scenes.contains(mark) and not may_move(mark)}
    scenes.evaluate(*marks.values())
    return {index: performer.place_of(mark) for index, mark in marks.items()}
