"""A clip plays on the upper body, or on one arm, while the legs walk on."""

from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats
from ..base.errors import RequestError
from ..base.signals import smooth, spans
from ..base.skeleton import Poses, WorldPoses, subtree, to_local, to_world
from ..cues import LEFT_ARM, UPPER, Gesture
from ..graph.graph_model import RATE
from ..library.library_model import Clip
from ..library.sampling import concatenate, free_parents, play, set_free, upper_body
from ..passes.context import TakeContext
from ..passes.handoff import ease_from, ease_into
from ..passes.motion import Motion
from ..search.repertoire import Repertoire
from .actor import Actor
from .easing import envelope, window

EASE = 0.3, 0.75  # seconds in and out: for a pose like the walk's, and for one an arm's length off
SWAY = 0.3  # seconds: the spine keeps what is quicker than this of the walk, which balances it
OTHER_ARM = 1.5  # times as busy, for a clip to be mirrored onto the arm that was asked for


@dataclass(frozen=True, eq=False)
class Excerpt:
    clip: Clip
    start: float  # seconds
    seconds: float


def excerpt_for(repertoire: Repertoire, cue: Gesture) -> Excerpt:
    """The clip of that name, or else the stretch with those tags that is least like standing."""
    graph, tagging = repertoire.graph, repertoire.tagging
    if named := [clip for clip in repertoire.source[0].clips if clip.name == cue.clip]:
        clip = named[0]
        last = (clip.captured or len(clip.poses) - 1) if clip.last < 0 else clip.last
        return Excerpt(clip, clip.first / clip.fps, max(last - clip.first, 1) / clip.fps)
    try:
        frames = tagging.matching(*tagging.parse(cue.clip)) & tagging.in_use & ~graph.made
    except RequestError as cause:
        raise RequestError(f"{cue.name}: no clip has that name, and it has an {cause}") from None
    own = frames & ~graph.tracks.mirrored[graph.track]
    frames = own if own.any() else frames
    frames[graph.tracks.bounds[1:] - 1] = False  # so that no stretch runs into the next clip
    if not (frames.any() and cue.clip.strip()):
        raise RequestError(f'{cue.name}: no clip that is switched on matches "{cue.clip}"')
    first, stop = max(
        zip(*spans(frames), strict=True), key=lambda run: graph.frames.oddness[slice(*run)].sum()
    )
    clip = tagging.clips[graph.track[first]]
    assert clip is not None
    seconds = min((stop - first) / RATE, clip.captured / clip.fps or np.inf)
    return Excerpt(clip, float(graph.clip_seconds(first, graph.track[first])), seconds)


def gesture(motion: Motion, context: TakeContext, actor: Actor, cue: Gesture) -> None:
    """In place. Its `last` must be known."""
    assert cue.last is not None
    fps, parents, margin = motion.fps, free_parents(motion.rig), round(EASE[1] * motion.fps)
    first, last = cue.first, cue.last
    rows = window(len(motion), first - margin, last + margin)
    if rows.start == rows.stop:
        return
    frames, joints = np.arange(rows.start, rows.stop), _joints(motion, actor, cue.part)
    own = to_local(parents, motion[rows])
    played = _repeated(_one_pass(context, actor, cue), frames - first, margin, fps)
    rotations = np.where(joints[:, None], played.rotations, own.rotations)
    if cue.part == UPPER and len(own) > 1:
        back = quat.unflip(own.rotations[:, actor.spine])
        sway = quat.multiply(quat.inverse(quat.normalize(smooth(back, SWAY * fps))), back)
        rotations[:, actor.spine] = quat.multiply(rotations[:, actor.spine], sway)
    # The further the hands have to go, the longer they take.
    ends = np.clip([first, last], rows.start, rows.stop - 1) - rows.start
    there = to_world(parents, Poses(rotations[ends], own.offsets[ends])).heads
    away = quat.length(there - motion.heads[rows][ends]).max(axis=1) / motion.rig.body.hip_height
    share = envelope(frames, first, last, *np.interp(away, (0.1, 0.9), EASE) * fps)
    posed = to_world(
        parents, Poses(quat.mix(own.rotations, rotations, share[:, None]), own.offsets)
    )
    motion.rotations[rows, joints] = posed.rotations[:, joints]
    motion.heads[rows, joints] = posed.heads[:, joints]


def _joints(motion: Motion, actor: Actor, part: str) -> Flags:
    parents, arm = motion.rig.skeleton.parents, actor.arms[part != LEFT_ARM]
    if part == UPPER:
        tops = [*actor.spine[:1], *actor.neck[:1], *(a.limb.thigh for a in actor.arms if a)]
    else:
        assert arm is not None
        tops = [arm.limb.thigh if arm.collar is None else arm.collar]
    return upper_body(motion.rig) & np.any([subtree(parents, top) for top in tops], axis=0)


def _one_pass(context: TakeContext, actor: Actor, cue: Gesture) -> Poses:
    """On the character, with both end frames."""
    excerpt, library, fps = (
        excerpt_for(context.repertoire, cue),
        context.library,
        context.request.fps,
    )
    count = max(round(excerpt.seconds * fps), 1)
    poses = play(excerpt.clip, excerpt.start + np.linspace(0, excerpt.seconds, count + 1))

    def on_character(mirrored: bool) -> WorldPoses:
        free = set_free(library, poses, np.full(len(poses), mirrored))
        world = to_world(free_parents(library), free)
        return context.character.forth(world) if context.character else world

    world = on_character(False)
    if cue.part != UPPER and all(actor.arms):
        asked, other = _busyness(actor, world)[:: 1 if cue.part == LEFT_ARM else -1]
        world = on_character(True) if other > OTHER_ARM * asked else world
    return to_local(free_parents(actor.figure.library), world)


def _busyness(actor: Actor, world: WorldPoses) -> Floats:
    """For each arm, how far its hand is from hanging, on average."""
    undo, busyness = quat.inverse(actor.turned(world, actor.chest)), []
    for arm in filter(None, actor.arms):
        hand = quat.rotate(undo, arm.palm(world) - world.heads[:, arm.limb.thigh]) / arm.length
        busyness.append(quat.length(hand - [0, 0, -1]).mean())
    return np.array(busyness)


def _repeated(poses: Poses, frames: Floats, margin: int, fps: float) -> Poses:
    """These frames of it, from -margin on. Each pass takes up the last one's pose and speed."""
    count = len(poses) - 1
    lead = ease_into(poses[np.zeros(margin + 1, int)], poses[:2], fps)[:-1]
    again = ease_from(poses, poses[-2:], fps)[1:]
    later = count + 1 + (frames - 1) % count
    return concatenate([lead, poses, again])[margin + np.where(frames > count, later, frames)]
