"""Bakes a shot: as a new take, onto the end of one, or over one.

Each plans first and writes last, so that a refusal changes nothing.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import bpy
from bpy.types import Action, Object

from ...core import retake
from ...core.base.errors import LibraryError, RequestError
from ...core.base.skeleton import WorldPoses
from ...core.pipeline import Take
from ...core.report import Report
from ..data import blobs, changes, home, shot_properties, storage
from ..data.graph_edits import edited_graph
from ..data.properties import stored
from ..data.shot_options import CHASE, STEER, WANDER, Options, Shot, check
from ..scene import actions, layering, root_motion, scenes
from ..scene.performer import Performer, character_of, performer_of
from . import chase, make_request, takes
from .read_environment import Stage
from .write_take import Baked

LEAD_IN = 3  # frames of earlier motion, from which a hand-off takes its pose and velocity


def character_for(armature: Object) -> Object:
    scenes.require(armature, "armature", LibraryError)
    storage.readable(armature)
    return character_of(armature)


def bake(armature: Object, shot: Shot) -> Report:
    character_for(armature)
    if not shot.options.extend:
        return _bake(armature, shot)
    action = takes.require_own(armature)
    return _bake(armature, shot, action, takes.read_report(action))


def rebake(armature: Object, *, another: bool = False) -> Report:
    """Of a take that was continued, only the last part. `another` makes a copy, with a new seed."""
    character_for(armature)
    action = takes.require_playing(armature) if another else takes.require_own(armature)
    record, shot = stored(action), shot_properties.read(shot_properties.of_take(action))
    if shot.goal == STEER:
        raise RequestError(f'"{action.name}" was steered live, so only a range can be redone')
    earlier = blobs.read(record.earlier, Report) if len(record.parts) > 1 else None
    options = replace(
        shot.options,
        extend=bool(earlier),
        frame_start=None if earlier else shot_properties.of_take(action).frame_start,
        seed=_unused_seed(shot) if another else shot.options.seed,
    )
    return _bake(armature, replace(shot, options=options), action, earlier, another)


def redo_range(armature: Object, first: int, last: int, seed: int | None) -> Report:
    character = character_for(armature)
    action = takes.require_own(armature)
    record, report = stored(action), takes.read_report(action)
    start, end = record.frame_start, record.frame_start + report.frames - 1
    if not start <= first < last <= end:
        raise RequestError(
            f'Frames {first} to {last} are not a range within "{action.name}", which runs from'
            f" {start} to {end}"
        )
    if seed is None:
        seed = shot_properties.of_take(action).seed + record.redone + 1
    if seed < 0:
        raise RequestError(f"seed is {seed}: give 0 or more")
    shot_properties.read(shot_properties.of_take(action))  # refuses if its set was deleted
    graph = edited_graph(armature)
    with _staged(character, start if record.layered else None):
        performer = performer_of(armature)
        request = takes.request_over(action, first - start, last - start)
        if record.layered and first == start:
            request = replace(request, before=_lead_in(performer, start))
        old = takes.read(performer, action, report)
        # The floor plan is the one in the request: the range must fit the frames that stay.
        own = shot_properties.of_take(action)
        stage = Stage(performer, Shot(WANDER, Options(ground=own.ground, obstacles=own.obstacles)))
        performer.terrain = stage.terrain
        take = retake.redo(
            performer.library, graph, request, old, first - start, last - start, seed, stage.take
        )
        baked = Baked(performer, request, take, start)
        baked.write_range(action, first, last)
        report = baked.seal(action)
    takes.show(character, action)
    return report


def keep(performer: Performer, shot: Shot, take: Take, first: int) -> Report:
    """Makes a new action of a take that is already planned, and plays it."""
    takes.check_frames(first, len(take.motion))
    with changes.baking():
        baked = Baked(performer, make_request.request_for(performer, shot)[0], take, first)
        action = baked.new_action(shot)
        baked.remember(action, shot)
        report = baked.seal(action)
        takes.show(performer.character, action)
    return report


def _bake(
    armature: Object,
    shot: Shot,
    action: Action | None = None,
    earlier: Report | None = None,
    as_copy: bool = False,
) -> Report:
    """Into `action`, if there is one. `earlier` is the report of the frames of it that stay."""
    character, options = character_of(armature), shot.options
    check(shot, character)
    first = scenes.current().frame_start if options.frame_start is None else options.frame_start
    layered = options.from_animation
    if earlier:
        first, layered = stored(action).frame_start, stored(action).layered
    takes.check_frames(first, options.seconds * scenes.frame_rate())
    graph = edited_graph(armature)
    actions.check_assignable(character)
    hands_off = layered and not earlier
    if hands_off:
        layering.check(character)
    # A second try at a hand-off starts from what the first did, and not from the first.
    shown = takes.playing(armature)
    retry = hands_off and shown is not None and (shown == action or _starts_over(shown, first))

    with changes.baking():
        with _staged(character, first if layered else None, hide_take=retry):
            performer = performer_of(armature)
            request, notes = make_request.request_for(performer, shot)
            held = layering.object_transform(character) if hands_off else {}
            if action and earlier:
                head = takes.read(performer, action, earlier)
                request = replace(request, before=head.motion[-LEAD_IN:])
            elif hands_off:
                request = replace(request, before=_lead_in(performer, first))
            if shot.goal == CHASE:
                take = chase.chase(performer, graph, request, shot.guide, first)
            else:
                stage = Stage(performer, shot)
                request, take = stage.make(graph, request)
                performer.terrain = stage.terrain
                notes += stage.notes
            take = retake.continued(head, take) if earlier else take
            takes.check_frames(first, len(take.motion))

            if held and not root_motion.is_carried(character):
                home.remember(character)
            if storage.is_out_of_date(stored(armature.data)):
                notes.append("The graph is out of date: build it again to use your changes")
            baked = Baked(performer, request, take, first, notes)
            if action is None:
                action = baked.new_action(shot)
            else:
                action = baked.write_over(action, earlier, as_copy)
            layering.hold(action, held, first)
            stored(action).layered = layered
            baked.remember(action, shot, earlier)
            report = baked.seal(action)
        if hands_off and not retry:
            layering.push_down(character, first)
        takes.show(character, action)
        stored(action).layout = make_request.layout_digest(character, shot)
        scenes.view_layer().update()
    changes.look()
    return report


@contextmanager
def _staged(character: Object, frame: int | None, hide_take: bool = False) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(changes.baking())
        if hide_take:
            stack.enter_context(layering.without_take(character))
        if frame is not None:
            stack.enter_context(scenes.at_frame(frame))
        yield


def _lead_in(performer: Performer, first: int) -> WorldPoses:
    return performer.read(range(first + 1 - LEAD_IN, first + 1))


def _starts_over(take: Action, first: int) -> bool:
    return bool(stored(take).layered and stored(take).frame_start >= first)


def _unused_seed(shot: Shot) -> int:
    others = (
        shot_properties.of_take(action) for action in bpy.data.actions if stored(action).version
    )
    used = {
        o.seed for o in others if (o.goal, shot_properties.guide_of(o)) == (shot.goal, shot.guide)
    }
    seeds = range(shot.options.seed + 1, shot.options.seed + len(used) + 2)
    return next(seed % 2**31 for seed in seeds if seed not in used)
