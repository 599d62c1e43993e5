"""Bakes a shot: as a new take, onto the end of one, or over one.

Each plans first and writes last, so that a refusal changes nothing.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from bpy.types import Action, Object

from ...core import retake
from ...core.base.arrays import Ints
from ...core.base.errors import LibraryError, RequestError
from ...core.base.notices import Notice
from ...core.base.skeleton import WorldPoses
from ...core.cues import Cues
from ...core.graph.graph_model import Graph
from ...core.pipeline import Take, make_take
from ...core.report import Report
from ...core.request import Request
from ...core.search.walk_record import WalkRecord
from ..data import blobs, changes, home, shot_properties, storage
from ..data.character_properties import settings
from ..data.graph_edits import edited_graph
from ..data.properties import stored
from ..data.shot_options import CHASE, LOCOMOTION, PATH, STEER, WANDER, Shot, check
from ..scene import actions, layering, root_motion, scenes
from ..scene.performer import Performer, character_of, performer_of
from . import chase, make_request, recasting, since_baked, takes
from .read_cues import cues_for, in_place_notices
from .read_environment import ShotSet
from .write_take import Kept, TakeWriter, finish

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
    return _bake(armature, since_baked.on_same_set(shot, action), action, takes.read_report(action))


def rebake(armature: Object, *, another: bool = False) -> Report:
    """Bakes the playing take's last part again. `another` makes a copy, with a new seed."""
    character_for(armature)
    if not another and (left := recasting.take_left(armature)):
        blobs.check_version(stored(left).version, left.name)
        with recasting.direction_handed_on(armature, left):
            return _bake(armature, shot_properties.read(shot_properties.of_take(left)), like=left)
    action = takes.require_playing(armature) if another else takes.require_own(armature)
    record, shot = stored(action), shot_properties.read(shot_properties.of_take(action))
    _refuse_one_of_a_set(action)
    if shot.goal == STEER:
        raise RequestError(f'"{action.name}" was steered live, so only a range can be redone')
    earlier = blobs.read(record.earlier, Report) if len(record.parts) > 1 else None
    options = replace(
        shot.options,
        extend=bool(earlier),
        frame_start=None if earlier else shot_properties.of_take(action).frame_start,
        seed=_unused_seed(shot) if another else shot.options.seed,
    )
    return _bake(armature, replace(shot, options=options), action, earlier, another, like=action)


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
    shot = shot_properties.read(shot_properties.of_take(action))
    _refuse_one_of_a_set(action)
    takes.check_reworkable(action)
    walks_on_the_spot = shot.goal == WANDER and shot.options.loop and any(report.footfalls)
    if walks_on_the_spot or settings(character).travel == "NONE":
        raise RequestError(
            f'"{action.name}" walks on the spot, so a range of it has no place to begin or end:'
            " try Another Take"
        )
    graph, kept = edited_graph(armature), Kept(report, first - start, last - start)
    with _baking_at(character, start if record.layered else None):
        performer = performer_of(armature)
        since_baked.check_stays_put(character, range(max(first - 1, start), min(last + 1, end) + 1))
        request = replace(takes.request_over(action, kept.first, kept.last), seed=seed)
        if request.is_cycle:
            raise RequestError(
                f'"{action.name}" is a cycle that travels, whose strides and root motion are fitted'
                " to its whole length: try Another Take"
            )
        if record.layered and first == start:
            request = replace(request, before=_lead_in(performer, start))

        def read(frames: Ints) -> WorldPoses:
            return performer.read_action(action, start + frames)

        request = retake.range_request(request, report, performer.body, read, kept.first, kept.last)
        cues = cues_for(performer, first, first > start, last < end)
        take, notices = _make(performer, graph, shot, request, cues, start)
        retake.check_fits(take, last - first + 1)
        writer = TakeWriter(performer, shot, take, start, notices, kept)
        writer.write_range(action)
    return finish(writer)[0]


def keep(performer: Performer, shot: Shot, take: Take, first: int) -> Report:
    """Makes a new action of a take that is already planned, and plays it."""
    writer = TakeWriter(performer, shot, take, first)
    with changes.baking():
        writer.write()
    return finish(writer)[0]


def _bake(
    armature: Object,
    shot: Shot,
    action: Action | None = None,
    earlier: Report | None = None,
    as_copy: bool = False,
    like: Action | None = None,
) -> Report:
    """Bakes into `action`, or a new one. `earlier` is the report of the frames that stay.

    It keeps what it can of the performance in the last part of the take that it is `like`.
    """
    character, options = character_of(armature), shot.options
    check(shot, character)
    first = takes.first_frame(options)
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
        with _baking_at(character, first if layered else None, hide_take=retry):
            performer = performer_of(armature)
            request, notices = make_request.request_for(performer, shot)
            held = layering.object_transform(character) if hands_off else {}
            kept = None
            if action and earlier:
                takes.check_reworkable(action)
                since = earlier.frames - 1
                frames = range(max(since - round(retake.OVERLAP * request.fps), 0), since + 1)
                since_baked.check_stays_put(character, [first + frame for frame in frames])
                before = performer.read_action(action, [first + frame for frame in frames])
                kept, request = Kept(earlier, since, since), replace(request, before=before)
            elif hands_off:
                request = replace(request, before=_lead_in(performer, first))
            walk = takes.walk_to_keep(like, performer.library, request) if like else None
            cues = cues_for(performer, first + (kept.first if kept else 0), bool(kept))
            live = shot.goal == CHASE
            take, more = _make(performer, graph, shot, request, cues, first, live, walk)
            notices += more + takes.graph_notices(armature)
            writer = TakeWriter(performer, shot, take, first, notices, kept)
            if held and not root_motion.is_carried(character):
                home.remember(character)
            action = writer.write(action, as_copy)
            layering.hold(action, held, first)
            stored(action).layered = layered
        if hands_off and not retry:
            layering.push_down(character, first)
        report = finish(writer)[0]
    changes.look()
    return report


def _make(
    performer: Performer,
    graph: Graph,
    shot: Shot,
    request: Request,
    cues: Cues | None,
    first: int,
    live: bool = False,
    earlier: WalkRecord | None = None,
) -> tuple[Take, list[Notice]]:
    """The take on the shot's set, and what there is to say of that set."""
    shot_set = ShotSet(performer, shot)
    starts_on_curve = shot.goal == PATH and request.before is None
    environment = shot_set.environment(shot.guide if starts_on_curve else None)
    with shot_set.naming_obstacles():
        if live:
            take = chase.chase(performer, graph, request, environment, shot.guide, first, cues)
        else:
            take = make_take(
                performer.library,
                graph,
                request,
                environment,
                performer.transfer,
                None,
                earlier,
                cues,
            )
    return take, shot_set.notices + in_place_notices(performer, cues)


@contextmanager
def _baking_at(character: Object, frame: int | None, hide_take: bool = False) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(changes.baking())
        if hide_take:
            stack.enter_context(layering.without_take(character))
        if frame is not None:
            stack.enter_context(scenes.at_frame(frame))
        yield


def _refuse_one_of_a_set(take: Action) -> None:
    if shot_properties.of_take(take).goal == LOCOMOTION:
        raise RequestError(
            f'"{take.name}" is fitted to the rest of its locomotion set: bake the set again, with'
            " another seed for other takes"
        )


def _lead_in(performer: Performer, first: int) -> WorldPoses:
    return performer.read(range(first + 1 - LEAD_IN, first + 1))


def _starts_over(take: Action, first: int) -> bool:
    return bool(stored(take).layered and stored(take).frame_start >= first)


def _unused_seed(shot: Shot) -> int:
    others = map(shot_properties.of_take, takes.in_file())
    used = {
        o.seed for o in others if (o.goal, shot_properties.guide_of(o)) == (shot.goal, shot.guide)
    }
    seeds = range(shot.options.seed + 1, shot.options.seed + len(used) + 2)
    return next(seed % 2**31 for seed in seeds if seed not in used)
