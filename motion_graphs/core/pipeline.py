"""The only maker of takes: search, blend, the passes in order, and then the measurements."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .acting.act import act
from .acting.clashes import settled
from .acting.pose_marks import with_poses
from .acting.step_marks import stride_to_steps
from .base.arrays import Ground
from .base.errors import RequestError
from .base.skeleton import WorldPoses, at_height, from_above
from .cues import Cues
from .environment.floor_plan import Environment
from .environment.seats import with_seats
from .environment.steepness import Grades
from .graph.graph_model import Graph
from .library.library_model import Library
from .library.sampling import foot_points, moved
from .measure import measure
from .passes.blend import blend
from .passes.context import HeldEnd, TakeContext
from .passes.follow_through import follow_through
from .passes.ground import follow_ground, held_end
from .passes.ground_track import GroundTrack, cycle_track
from .passes.handoff import hand_off
from .passes.linger import linger
from .passes.loop import keep_lap, lay_laps
from .passes.motion import Motion
from .passes.plant import plant
from .passes.restep import restep
from .passes.retarget import retarget
from .passes.sit import footing, sit
from .passes.stride_length import scale_strides
from .passes.take_steps import take_steps
from .passes.transfer import Transfer
from .passes.vary import vary
from .passes.warp import take_ticks, warp
from .report import Report
from .request import Request
from .search.itinerary import lay_out
from .search.planner import plan
from .search.repertoire import repertoire_of
from .search.segments import prepare
from .search.walk import Walk
from .search.walk_record import WalkRecord, record_of
from .surveying import search_set

# Feet are planted before the ground is followed, as a foothold is chosen for where a foot stands.
PASSES: tuple[Callable[[Motion, TakeContext], Motion], ...] = (
    follow_through,
    scale_strides,
    vary,
    warp,
    take_steps,
    stride_to_steps,
    linger,
    lay_laps,
    retarget,
    hand_off,
    restep,
    plant,
    follow_ground,
    sit,
    keep_lap,
    act,
)


@dataclass(frozen=True, eq=False)
class Take:
    motion: Motion  # on the character's skeleton
    report: Report
    context: TakeContext
    root: GroundTrack | None = None  # for root motion, if that is not simply to follow the hips

    @property
    def record(self) -> WalkRecord | None:
        """What a rebake needs in order to keep this performance. A steered take has none."""
        own = self.context
        if own.itinerary is None:
            return None
        return record_of(own.repertoire, own.request, own.itinerary, own.segments, own.walk)

    def as_played(self, poses: WorldPoses) -> "Take":
        """Measured again, on poses that were read back from the character."""
        motion = self.motion.posed(poses)
        return replace(self, motion=motion, report=measure(motion, self.context))


def make_take(
    library: Library,
    graph: Graph,
    request: Request,
    environment: Environment | None = None,
    character: Transfer | None = None,
    walk: Walk | None = None,
    earlier: WalkRecord | None = None,
    cues: Cues | None = None,
) -> Take:
    """A `walk` that was already found for this request saves the search.

    `earlier` is the record of a take that is being baked again, whose walk the search prefers.
    """
    if request.is_cycle and environment and environment.terrain:
        raise RequestError(
            "A loop on an open path repeats beyond its end, so it cannot follow the ground"
            f' "{environment.terrain.name}": bake it with no ground, or close the path'
        )
    environment, before, after = _held_ends(library, graph, request, environment, character)
    request = replace(
        request, before=_for_search(before, character), after=_for_search(after, character)
    )
    environment, request = with_seats(environment, request, library.body)
    repertoire = repertoire_of(library, graph)
    repertoire = repertoire.with_footwork if request.polish else repertoire
    cues = cues and settled(cues, repertoire, request.fps)
    if cues and cues.poses:
        seen = [_pose_for_search(own.pose, cues, environment, character) for own in cues.poses]
        request = with_poses(request, cues, seen, library.body)

    def search(mapped: Request, grades: Grades | None) -> TakeContext:
        itinerary = lay_out(mapped, library.body)
        itinerary = itinerary.on(grades) if grades else itinerary
        if walk is None:
            found, segments = plan(repertoire, mapped, itinerary, earlier)
        else:
            found, segments = walk, prepare(repertoire, mapped, itinerary)
        ticks = take_ticks(found, request.fps, request.polish)
        plain = TakeContext(repertoire, mapped, found, ticks, environment, character, cues=cues)
        return replace(plain, itinerary=itinerary, segments=segments, before=before, after=after)

    def track(context: TakeContext) -> Ground:
        return footing(warp(blend(context), context), context)

    context = search_set(environment, request, library.body, search, track)
    return finish(blend(context), context)


def finish(blended: Motion, context: TakeContext) -> Take:
    """From the blend on. Live control comes in here, having blended as it went."""
    motion = blended
    for step in PASSES:
        motion = step(motion, context)
    return Take(motion, measure(motion, context), context, _cycle_root(motion, context))


def _cycle_root(motion: Motion, context: TakeContext) -> GroundTrack | None:
    path = context.itinerary.path if context.itinerary else None
    if path is None or path.lap is None:
        return None
    walked = context.walk.progress
    progress = np.interp(context.ticks, np.arange(len(walked)), walked * path.length / walked[-1])
    return cycle_track(motion.rig.body, motion, motion.fps, path, progress)


def _held_ends(
    library: Library,
    graph: Graph,
    request: Request,
    environment: Environment | None,
    character: Transfer | None,
) -> tuple[Environment | None, HeldEnd | None, HeldEnd | None]:
    """The request's two ends, and the environment on the storey where the first one stands."""
    rig, floor = (
        (character.target.library, character.target.floor) if character else (library, graph.floor)
    )
    terrain = environment.terrain if environment else None
    if environment and terrain and request.before is not None:
        lowest = foot_points(rig.body, request.before[-1:])[..., 2].min()
        terrain = replace(terrain, start_height=float(lowest))
        environment = replace(environment, terrain=terrain)
    before, after = (
        None if poses is None else held_end(rig, floor, terrain, poses, frame, request.fps)
        for poses, frame in ((request.before, -1), (request.after, 0))
    )
    return environment, before, after


def _pose_for_search(
    pose: WorldPoses, cues: Cues, environment: Environment | None, character: Transfer | None
) -> WorldPoses:
    if environment and environment.terrain:
        body = cues.figure.library.body
        feet = foot_points(body, pose)[0]
        under = environment.terrain.heights(from_above(feet).ravel(), feet[..., 2].ravel())
        pose = moved(body, pose, at_height(np.zeros(1), -np.nan_to_num(np.fmin.reduce(under))))
    return character.back(pose) if character else pose


def _for_search(end: HeldEnd | None, character: Transfer | None) -> WorldPoses | None:
    """The search compares poses of the library's skeleton, on a level floor."""
    if end is None:
        return None
    return character.back(end.levelled) if character else end.levelled
