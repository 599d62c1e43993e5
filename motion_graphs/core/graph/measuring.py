"""Sample some clips at the graph's rate, and measure every frame."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ..base.arrays import Flags, Floats, Ground
from ..base.signals import slope, smooth
from ..base.skeleton import Poses, WorldPoses, at_height, from_above, rest_heads, to_world
from ..library.game_loops import single_precision
from ..library.library_model import Clip, Library
from ..library.sampling import concatenate, contact_points, facing, girdles, play
from .animal_gaits import footfall_gaits, height_gaits
from .contacts import find_contacts, find_slow, floor_heights, foot_speeds, ground_heights
from .gaits import STEP, find_still, measure_gaits
from .glitches import jolts, sweeps
from .graph_model import RATE, Frames

MOST_PHASES = 4
POSTURE_SECONDS = 0.4  # a blur this wide leaves how the limbs are held, without their swing


@dataclass(frozen=True, eq=False)
class Norms:
    """What a library's clips have in common. Given these, each can be measured by itself."""

    rough_floor: Floats  # as Graph.floor, before the ground's own unevenness is taken off
    floor: Floats
    crown: int  # the highest of the joints that weigh
    height: float  # of that joint, standing


@dataclass(frozen=True, eq=False)
class Measured:
    heads: Floats  # (frames, joints, 3)
    frames: Frames  # but `clean` and `oddness` need all the clips: they come from the next three
    jolts: Floats
    sweeps: Floats
    posture: Floats
    norms: Norms


def main_joints(library: Library) -> Flags:
    return library.body.travels & ((library.weights > 0) | (library.weights.max() <= 0))


def frame_count(clip: Clip) -> int:
    last = len(clip.poses) - 1 if clip.last < 0 else min(clip.last, len(clip.poses) - 1)
    return max(0, int((last - clip.first) / clip.fps * RATE + 1e-6)) + 1


def trimmed_seconds(clip: Clip) -> Floats:
    """The moments of a clip that become the graph's frames."""
    return clip.first / clip.fps + np.arange(frame_count(clip)) / RATE


def _sampled(clip: Clip) -> Poses:
    if clip.fps % RATE == 0 and clip.first < len(clip.poses):
        return clip.poses[clip.first :: round(clip.fps / RATE)][: frame_count(clip)]
    return play(clip, trimmed_seconds(clip))


def posed(library: Library) -> WorldPoses:
    """All the clips end to end, at the graph's rate."""
    poses = concatenate([_sampled(clip) for clip in library.clips])
    return to_world(library.skeleton.parents, single_precision(poses))


def measure(norms: Norms | None, library: Library) -> Measured:
    """Measures the library's clips. With no norms, it finds them from these clips."""
    body, size, world = library.body, library.body.hip_height, posed(library)
    heads = world.heads
    clips = list(pairwise(np.cumsum([0, *map(frame_count, library.clips)]).tolist()))

    def by_clip(function: Callable[..., Floats], *arrays: Floats) -> Floats:
        return np.concatenate([function(*(array[a:b] for array in arrays)) for a, b in clips])

    place, faces = from_above(heads[:, body.hips]), facing(body, heads)
    line = by_clip(lambda hips: smooth(hips, STEP * 0.8, keep_slope=True), place)
    velocity = by_clip(slope, line) * RATE
    points, ankles = contact_points(body, world), heads[:, [leg.ankle for leg in body.legs]]
    feet = (from_above(ankles) - place[:, None]) * faces.conj()[:, None]
    speeds = by_clip(lambda clip: foot_speeds(clip, RATE), points)
    keyed = np.repeat([bool(clip.drift) for clip in library.clips], np.diff(clips)[:, 0])
    slow = find_slow(speeds, np.abs(velocity), size, keyed)
    rough_floor = norms.rough_floor if norms else floor_heights(points, speeds, size)
    clearance = points[..., 2] - rough_floor
    ground = by_clip(lambda low, flags: ground_heights(low, flags, RATE, size), clearance, slow)
    points[..., 2] -= ground[:, None, None]
    floor = norms.floor if norms else floor_heights(points, speeds, size)
    contacts = find_contacts(points[..., 2] - floor, slow, size, keyed)

    main = heads[:, main_joints(library)]
    main[..., 2] -= ground[:, None]
    crown = norms.crown if norms else int(np.median(main[..., 2], axis=0).argmax())
    height = norms.height if norms else float(np.percentile(main[:, crown, 2], 75))
    top, hips = main[:, crown, 2] / height, (heads[:, body.hips, 2] - ground) / size
    if body.four_legged:  # it carries its head as it likes
        standing = girdles(body, rest_heads(library.skeleton))[-1, 2]
        top = (girdles(body, heads)[:, -1, 2] - ground) / standing
    gaits = by_clip(measure_gaits, velocity / size, faces, feet / size, hips, top)
    if body.four_legged:
        gaits = by_clip(partial(footfall_gaits, size=size), gaits, np.abs(velocity), feet)
        gaits = by_clip(height_gaits, gaits, hips, top)
    posture = by_clip(lambda clip: smooth(clip, POSTURE_SECONDS * RATE), _held(main, place, faces))
    frames = Frames(
        place=place.astype("c8"),
        sway=(place - line).astype("c8"),
        velocity=velocity.astype("c8"),
        facing=faces.astype("c8"),
        feet=feet.astype("c8"),
        ground=ground.astype("f4"),
        contacts=contacts,
        gaits=gaits,
        still=by_clip(find_still, place / size, gaits, contacts),
        clean=np.ones(len(heads), bool),
        oddness=np.zeros(len(heads), "f4"),
    )
    sudden = by_clip(jolts, main / size).astype("f4")
    for clip, (first, stop) in zip(library.clips, clips, strict=True):
        for shifted in _between_frames(library, clip):
            sudden[first : stop - 1] = np.maximum(sudden[first : stop - 1], jolts(shifted / size))
    norms = Norms(rough_floor, floor, crown, height)
    speeds = by_clip(sweeps, main / size).astype("f4")
    return Measured(heads, frames, sudden, speeds, posture.astype("f4"), norms)


def _between_frames(library: Library, clip: Clip) -> Iterator[Floats]:
    """The main joints on a fast clip's other frames: a bake samples those too, glitches and all."""
    phases = min(round(clip.fps / RATE), MOST_PHASES)
    for phase in range(1, phases if frame_count(clip) > 3 else 0):
        poses = play(clip, trimmed_seconds(clip)[:-1] + phase / phases / RATE)
        yield to_world(library.skeleton.parents, poses).heads[:, main_joints(library)]


def _held(heads: Floats, place: Ground, faces: Ground) -> Floats:
    """The joints as seen from the hips."""
    return at_height((from_above(heads) - place[:, None]) * faces.conj()[:, None], heads[..., 2])
