"""From captures to libraries."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import quat
from ..base.errors import LibraryError
from ..base.notices import UNMET, Notice
from ..base.pool import ALONE, Pool
from ..base.skeleton import Poses
from ..base.wording import listed
from .anatomy import find_anatomy
from .animal_size import animal_unit
from .capture import Capture
from .end_paws import NoPawsError, capture_with_paws
from .floor import leg_length, levelled
from .game_loops import all_looped, single_precision
from .library_model import Clip, Library
from .limbs import Limbs, find_limbs
from .names import unique_names, unnumbered
from .rest import against_rest, empty_library
from .same_skeleton import by_skeleton, limbs_in, same_tree, scale_to_join
from .sampling import carriers
from .soles import Skin
from .survey import survey
from .tilt import CLIPS_NAMED, Leg, untilted
from .treadmill import ON_THE_SPOT
from .units import USUAL_LEG, find_up, real_unit, true_rate, turn_upright

CLIPS_A_TASK = 16
UNIT_RANGE = (1e-6, 1e3)  # metres
SAME_ROTATION = 1 - 1e-5  # the dot product of two quaternions half a degree apart
SAME_RETARGETED = 0.996  # 10 degrees: each added clip shifts the posture that a retarget aims for
SAME_START = 0.2  # metres over the ground: levelling a clip may shift it under a tilted root


@dataclass(frozen=True, eq=False)
class Assembled:
    library: Library
    new_clips: int  # the library's last ones
    joined: bool  # the library was there before
    notices: tuple[Notice, ...] = ()
    sources: tuple[int, ...] = ()  # from `adopt`: which capture each new clip is


def assemble(
    captures: Sequence[Capture],
    onto: Library | None = None,
    metres_per_unit: float = 0,
    up: str = "AUTO",
    pool: Pool = ALONE,
    required: Collection[str] = (),
) -> tuple[Assembled, ...]:
    """One library for each skeleton among the captures. Those that match `onto` join it.

    A skeleton that cannot serve gets a notice, UNMET if it has a capture named in `required`.
    """
    if up != "AUTO":
        turn_upright(up)
    if metres_per_unit and not UNIT_RANGE[0] <= metres_per_unit <= UNIT_RANGE[1]:
        raise LibraryError(
            f"A unit of {metres_per_unit:g} m makes no sense: use 0.01 for cm, or 0 to detect it"
        )
    results = [Assembled(onto, 0, True)] if onto else []
    refusals, skipped = [], []
    for group in by_skeleton(_checked(captures)):
        try:
            _add_group(results, group, metres_per_unit, up, pool)
        except LibraryError as error:
            others = f" and {len(group) - 1} more" if len(group) > 1 else ""
            refusals.append(f"{group[0].name}{others}: {error}")
            if any(capture.name in required for capture in group):
                skipped.append(Notice("unfit_skeleton", refusals[-1], UNMET))
            else:
                skipped.append(Notice("unfit_skeleton", f"Skipped {refusals[-1]}"))
    results = [result for result in results if result.new_clips or result.notices]
    if not results:
        raise LibraryError(refusals[0])
    return (replace(results[0], notices=(*results[0].notices, *skipped)), *results[1:])


def adopt(
    captures: Sequence[Capture],
    onto: Library | None = None,
    skip_known: bool = False,
    retargeted: bool = False,
    skin: Skin | None = None,
) -> Assembled:
    """Adds clips that are already in metres and Z up, and keeps their skeleton as it is."""
    skeleton = _checked(captures)[0].skeleton
    if onto is None:
        seen = survey(captures)
        limbs = find_limbs(seen)
        captures, tilts = untilted(captures, _legs(limbs), limbs.leg_length)
        anatomy = find_anatomy(survey(captures) if tilts else seen, limbs, skin)
        unturned = np.tile(quat.IDENTITY, (len(skeleton.names), 1))
        library = Library(skeleton, anatomy.body, (), anatomy.weights, unturned)
    elif same_tree(onto.skeleton, skeleton):
        library, legs = onto, [(leg.thigh, leg.ankle, leg.toe) for leg in onto.body.legs]
        captures, tilts = untilted(captures, legs, leg_length(onto.skeleton, onto.body))
    else:
        raise LibraryError(
            "The armature's bones have changed since its library was made: "
            "put them back, or add the actions to a copy without the library"
        )
    poses = [single_precision(capture.poses) for capture in captures]
    start = Assembled(library, 0, onto is not None, tilts)
    same = SAME_RETARGETED if retargeted else SAME_ROTATION
    return _with_clips(start, captures, poses, skip_known, same=same)


def _legs(limbs: Limbs) -> list[Leg]:
    return [(leg.top, leg.end, toe) for leg, toe in zip(limbs.legs, limbs.toes, strict=True)]


def _checked(captures: Sequence[Capture]) -> Sequence[Capture]:
    if not captures:
        raise LibraryError("There are no clips to add")
    for capture in captures:
        if not len(capture.poses):
            raise LibraryError(f"{capture.name}: the clip has no frames")
        if not np.isfinite(capture.poses.rotations.sum() + capture.poses.offsets.sum()):
            raise LibraryError(f"{capture.name}: the clip has values that are not numbers (NaN)")
    return captures


def _add_group(
    results: list[Assembled], group: list[Capture], unit: float, up: str, pool: Pool
) -> None:
    """Adds captures of one skeleton to the result that has it, or as a new one."""
    seen = survey(group)
    try:
        limbs = limbs_in(seen, [result.library for result in results])
    except NoPawsError as error:  # a file's skeleton is ours to add to
        group = [capture_with_paws(capture, error.shins) for capture in group]
        limbs = find_limbs(seen := survey(group))
    turn = turn_upright(find_up(seen, limbs) if up == "AUTO" else up)
    guess = f"{group[0].name}: its unit is unknown, so it is scaled to an adult's size"
    doubts: tuple[Notice, ...] = ()
    if unit:
        scale = unit
    elif limbs.four_legged:
        # Whatever its strides suggest, it takes the size of a library that it can join.
        scale, doubts = animal_unit(group, limbs)
    else:
        unit = real_unit(limbs.leg_length, group[0].metres_per_unit)
        scale = unit or USUAL_LEG / limbs.leg_length
        doubts = () if unit else (Notice("unknown_unit", guess),)
    group, tilts = untilted(group, _legs(limbs), limbs.leg_length, turn)
    seen = survey(group) if tilts else seen

    scales = [scale_to_join(result.library, seen, limbs, unit) for result in results]
    if not any(scales):
        upright = seen.turned(turn, scale)
        anatomy = find_anatomy(upright, limbs.scaled(scale))
        source = replace(upright.skeleton, names=unique_names(seen.skeleton.names))
        results.append(Assembled(empty_library(source, anatomy), 0, False, doubts))
        scales.append(scale)

    place = int(np.flatnonzero(scales)[0])
    result = replace(results[place], notices=results[place].notices + tilts)
    poses = [against_rest(result.library, capture.poses, turn, scales[place]) for capture in group]
    results[place] = _with_clips(result, group, poses, skip_known=True, pool=pool)


def _with_clips(
    result: Assembled,
    captures: Sequence[Capture],
    poses: list[Poses],
    skip_known: bool,
    pool: Pool = ALONE,
    same: float = SAME_ROTATION,
) -> Assembled:
    library, clips = result.library, list(result.library.clips)
    earlier = clips[: len(clips) - result.new_clips] if skip_known else []
    known = [_is_among(earlier, c, own, same) for c, own in zip(captures, poses, strict=True)]
    fresh = [index for index, there in enumerate(known) if not there]
    names = unique_names((captures[index].name for index in fresh), (clip.name for clip in clips))
    keys, raw = {clip.key for clip in clips}, []
    for name, index in zip(names, fresh, strict=True):
        fps, own = true_rate(captures[index].fps), poses[index]
        # From the motion itself, so that the key of a removed clip does not pass to another.
        key = zlib.crc32(own.rotations.tobytes(), zlib.crc32(name.encode())) >> 2
        while key in keys or not key:
            key += 1
        keys.add(key)
        raw.append(Clip(name, fps, own, key))
    starts = range(0, len(raw), CLIPS_A_TASK)
    tasks = [replace(library, clips=tuple(raw[at : at + CLIPS_A_TASK])) for at in starts]
    new = [clip for part in pool.map(_finished, None, tasks) for clip in part.clips]
    clips, notices = clips + new, result.notices + _about_travel(library, raw, new)
    if any(known):
        others = f" and {sum(known) - 1} more" if sum(known) > 1 else ""
        text = f"Skipped {captures[known.index(True)].name}{others}: already in the library"
        notices += (Notice("already_imported", text),)
    library = replace(library, clips=tuple(clips))
    return Assembled(library, result.new_clips + len(fresh), result.joined, notices, tuple(fresh))


def _finished(_: None, library: Library) -> Library:
    """The library with its clips put on the floor, and its loops repeated."""
    skeleton, body = library.skeleton, library.body
    level = [replace(c, poses=levelled(skeleton, body, c.poses, c.fps)) for c in library.clips]
    return replace(library, clips=all_looped(library, level))


def _about_travel(library: Library, raw: list[Clip], new: list[Clip]) -> tuple[Notice, ...]:
    """Tells of the clips that no longer play where their files have them."""
    tops, least = carriers(library), ON_THE_SPOT * library.body.hip_height
    moved = [
        clip.name
        for clip, was in zip(new, raw, strict=True)
        if not clip.captured
        and np.ptp(clip.poses.offsets[:, tops] - was.poses.offsets[:, tops], axis=0).max() > least
    ]
    names = listed(moved, CLIPS_NAMED)
    text = f"The hips stay on the spot in {names}, so the travel was taken from the planted feet"
    return (Notice("travel_recovered", text),) if moved else ()


def _is_among(clips: Sequence[Clip], capture: Capture, poses: Poses, same: float) -> bool:
    """Whether one of the clips has the same motion and name, ignoring a suffix such as .001."""
    name, fps = unnumbered(capture.name), true_rate(capture.fps)
    for clip in clips:
        same_length = (clip.captured or len(clip.poses)) == len(poses) and clip.fps == fps
        if same_length and unnumbered(clip.name) == name:
            alike = np.abs(quat.dot(clip.poses.rotations[: len(poses)], poses.rotations))
            apart = np.abs(clip.poses.offsets[0] - poses.offsets[0])[:, :2]
            if alike.min() > same and apart.max() < SAME_START:
                return True
    return False
