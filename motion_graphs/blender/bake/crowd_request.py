"""From a collection of curves to the core's job. It changes nothing."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Collection, Object

from ...core.base.capacity import check_crowd
from ...core.base.errors import LibraryError, RequestError, concerning
from ...core.base.notices import Notice
from ...core.base.skeleton import from_above
from ...core.crowd.lanes import room_beside
from ...core.crowd.lockstep import performing
from ...core.crowd.placing import CrowdJob
from ...core.crowd.tracks import Track
from ...core.crowd.walkers import Member
from ...core.environment.floor_plan import Environment
from ...core.library.library_model import Library
from ...core.library.sampling import body_length
from ...core.report import Report
from ...core.surveying import path_slopes
from ..data import blobs, changes, member_properties, shot_properties, storage
from ..data.graph_edits import edited_graph
from ..data.member_properties import membership
from ..data.properties import stored
from ..data.shot_options import Shot, check
from ..scene import actions, scenes, sketches
from ..scene import curves as lines
from ..scene.performer import Performer, performer_of
from ..scene.root_motion import home_matrix
from . import copies, make_request, shots, takes
from .read_environment import ShotSet

_WALK = 1.4  # hip heights a second, at which the length of a crowd's takes is reckoned

Sets = dict[tuple[float, float], ShotSet]  # by a character's size, and the height of its floor


@dataclass(frozen=True)
class MemberShot:
    """One member's role in a crowd: its rig, its shot, and what it asks of the core."""

    name: str
    member: Object | None  # none until it has been copied from the character
    shot: Shot
    asked: Member
    environment: Environment
    notices: list[Notice]


@dataclass(frozen=True)
class CrowdShot:
    """A crowd that is ready to plan. It holds Blender's data: do not keep it past an undo."""

    armature: Object
    character: Object
    title: str
    first: int
    roles: list[MemberShot]
    job: CrowdJob


def prepare_crowd(armature: Object, curves: Collection, shot: Shot) -> CrowdShot:
    """A role for each curve. One that already has a copy of this character keeps it."""
    scenes.require(armature, "armature", LibraryError)
    armature = member_properties.library_of(armature)
    character = shots.character_for(armature)
    _check(shot, character)
    known = {
        membership(member).curve: member
        for member in reversed(member_properties.in_scene())
        if membership(member).original == character
    }
    with changes.baking():
        original, roles = performer_of(armature, character), []
        sets: Sets = {}
        guides = _curves_in(curves, character)
        _check_size(original, guides, shot)
        for curve in guides:
            # By name, so that adding a curve leaves the others their paces.
            seed = zlib.crc32(f"{shot.options.seed} {curve.name}".encode()) >> 2
            own = replace(shot, guide=curve, options=replace(shot.options, seed=seed))
            member = known.get(curve)
            performer = performer_of(armature, member) if member else original
            name = member.name if member else f"{character.name} on {curve.name}"
            roles.append(_role(name, member, performer, own, sets))
    return _prepared(armature, character, f"Crowd {curves.name}", roles)


def prepare_member(member: Object, shot: Shot) -> CrowdShot:
    armature = member_properties.library_of(member)
    _check(shot, member)
    with changes.baking():
        role = _role(member.name, member, performer_of(armature, member), shot, {})
    return _prepared(armature, member, "", [role])


def _check(shot: Shot, character: Object) -> None:
    check(shot, character)
    for name in ("extend", "from_animation"):
        if getattr(shot.options, name):
            raise RequestError(
                f"A crowd cannot use {name}: its members have no earlier motion to go on from."
                " Use start_still, or frame_start"
            )


def _check_size(performer: Performer, guides: list[Object], shot: Shot) -> None:
    request = make_request.request_for(performer, replace(shot, guide=guides[0]))[0]
    check_crowd(len(guides), 0, request.fps, request.bones)
    metres = sum(np.abs(np.diff(lines.ground_line(g)[0])).sum() for g in guides) / performer.size
    pace = request.speed or _WALK * performer.library.body.hip_height
    seconds = request.seconds * len(guides) or metres / pace
    check_crowd(len(guides), seconds, request.fps, request.bones)


def _curves_in(curves: Collection, character: Object) -> list[Object]:
    if not isinstance(curves, Collection):
        raise RequestError(f"The curves must be a collection, not {type(curves).__name__}")
    try:
        inside = list(curves.all_objects)
    except ReferenceError:
        raise RequestError("The collection of curves has been deleted: choose another") from None
    worn = copies.family(character)  # hair is curves too
    found = [
        o
        for o in inside
        if o.type in lines.TYPES and not (o in worn or member_properties.owner_of(o))
    ]
    if not found:
        raise RequestError(
            f'The collection "{curves.name}" has no curves: put one in it for each member of the'
            " crowd"
        )
    return sorted(found, key=lambda curve: curve.name)


def _role(
    name: str, member: Object | None, performer: Performer, shot: Shot, sets: Sets
) -> MemberShot:
    request, notices = make_request.request_for(performer, shot)
    request = replace(request, waypoints=())  # the character's route is its own
    key = round(performer.size, 5), round(float(performer.to_world.shift[2]), 5)
    shot_set = sets[key] = sets.get(key) or ShotSet(performer, shot)
    environment = shot_set.environment(shot.guide)
    with concerning(f'"{shot.guide.name}"'):
        if environment.terrain:
            slopes = path_slopes(environment.terrain, request, performer.library.body)
            request = replace(request, slopes=slopes if request.polish else None)
        asked = Member(shot.guide.name, request, room_beside(environment, request))
    return MemberShot(name, member, shot, asked, environment, notices + shot_set.notices)


def _prepared(
    armature: Object, character: Object, title: str, roles: list[MemberShot]
) -> CrowdShot:
    options = roles[0].shot.options
    first = takes.first_frame(options)
    takes.check_frames(first, options.seconds * scenes.frame_rate())
    roles[0].notices.extend(takes.graph_notices(armature))
    baked, library = {role.member for role in roles}, storage.load_library(armature)
    others = tuple(
        _track_of(other, first, library if membership(other).library == armature else None)
        for other in member_properties.in_scene()
        if other not in baked
    )
    length = body_length(library) * roles[0].asked.request.scale
    others = tuple(replace(other, length=length) for other in others)
    job = CrowdJob(library, edited_graph(armature), tuple(role.asked for role in roles), others)
    return CrowdShot(armature, character, title, first, roles, job)


def _track_of(member: Object, first: int, library: Library | None) -> Track:
    """Where a baked member walks: its take's trail, with any later move of the object or keys.

    Give `library` if it is the member's own: others then avoid walking in step with it.
    """
    scenes.evaluate(member)
    take, matrix = actions.take_of(member), home_matrix(member)
    trail = takes.read_trail(take) if take else None
    points = sketches.transformed(np.zeros((2, 3)) if trail is None else trail.track, matrix)
    start, end = take.frame_range[:] if trail else (first, first + 1)
    frames = np.linspace(start, end, len(points))
    times, places = (frames - first) / scenes.frame_rate(), from_above(points)
    loops = bool(trail and shot_properties.of_take(take).loop)
    track = Track(member.name, times, places * scenes.metres_per_unit(), loops)
    if trail is None or library is None:
        return track
    return performing(track, library, blobs.read(stored(take).report, Report))
