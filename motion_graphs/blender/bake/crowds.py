"""Bakes a crowd, or one member of it again. It plans first, so a refusal changes nothing."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.base.errors import LibraryError, RequestError, concerning
from ...core.base.notices import UNMET, Notice
from ...core.base.pool import ALONE, unreported
from ...core.crowd.placing import PERSONAL_SPACE, Crowd, Placed
from ...core.crowd.tracks import meetings
from ...core.pipeline import make_take
from ...core.report import Report
from ..data import blobs, changes, member_properties, shot_properties, storage
from ..data.properties import stored
from ..data.shot_options import PATH, Shot
from ..scene import actions, scenes
from ..scene.performer import Performer, performer_of
from . import copies, shots, takes
from .crowd_request import CrowdShot, MemberShot, prepare_crowd, prepare_member
from .write_take import TakeWriter, finish

_CLASH = "clash"


@dataclass(frozen=True)
class CrowdMember:
    character: Object
    curve: Object
    report: Report


@dataclass(frozen=True)
class CrowdReport:
    collection: Collection
    members: tuple[CrowdMember, ...]
    closest: float  # metres between the hips, or backbones, of any two; infinite for one alone
    warnings: tuple[str, ...]


def bake(armature: Object, curves: Collection, shot: Shot) -> CrowdReport:
    prepared = prepare_crowd(armature, curves, shot)
    with closing(write(prepared, _plan(prepared))) as steps:
        return next(filter(None, steps))


def rebake(armature: Object, *, another: bool = False) -> Report:
    """Bakes again the take of a library's character, or of a member, which then gives way."""
    scenes.require(armature, "armature", LibraryError)
    character = member_properties.owner_of(armature) or shots.character_for(armature)
    in_crowd = member_properties.is_member(character) and _follows_curve(character)
    if storage.is_library(armature) and not in_crowd:
        return shots.rebake(armature, another=another)
    return _rebake(character, another=another)


def rebake_member(member: Object, *, seed: int | None = None) -> Report:
    """Bakes one member of a crowd again, in place, giving way to all the others as they are."""
    scenes.require(member, "member")
    owner = member_properties.owner_of(member)
    if owner is None:
        raise RequestError(f'"{member.name}" is in no crowd: choose a member of one')
    return _rebake(owner, seed)


def next_seed(member: Object) -> int:
    return int(shot_properties.of_take(actions.take_of(member)).seed + 1) % 2**31


def write(prepared: CrowdShot, crowd: Crowd) -> Generator[CrowdReport | None, None, None]:
    """Keys a member at each step, and then yields the report. Closed early, it leaves nothing."""
    closest, clashes = _clashes(prepared, crowd)
    made: list[Any] = []
    writers: list[TakeWriter] = []
    scenes.leave_mode()
    with changes.baking():
        try:
            home, parts = _collection(prepared, made), copies.family(prepared.character)
            # All are copied first: Blender then takes in the new objects once, and not each time.
            rigs = [r.member or _new_member(prepared, r, parts, home, made) for r in prepared.roles]
            performers = [performer_of(prepared.armature, rig) for rig in rigs]
            for row, (role, placed) in enumerate(zip(prepared.roles, crowd, strict=True)):
                writers.append(_writer(prepared, role, performers[row], placed, clashes[row]))
                made.append(writers[-1].write())
                yield None
        except BaseException:
            bpy.data.batch_remove(made)
            raise
        reports, guides = finish(*writers), [role.shot.guide for role in prepared.roles]
    done = tuple(map(CrowdMember, rigs, guides, reports))
    warnings = _warnings(done, prepared.roles[0].shot.options.loop) + _strays(prepared)
    yield CrowdReport(home, done, closest, tuple(warnings))


def _plan(prepared: CrowdShot) -> Crowd:
    return prepared.job.run(ALONE, unreported)


def _follows_curve(member: Object) -> bool:
    take = actions.take_of(member)
    return (
        bool(take) and shot_properties.of_take(take).goal == PATH and len(stored(take).parts) == 1
    )


def _rebake(member: Object, seed: int | None = None, another: bool = False) -> Report:
    if not _follows_curve(member):
        raise RequestError(
            f'"{member.name}" is not playing a take along a curve: choose one, or bake the crowd'
        )
    action = actions.take_of(member)
    blobs.check_version(stored(action).version, action.name)
    if not another:
        takes.check_local(action)
    shot = shot_properties.read(shot_properties.of_take(action))
    seed = next_seed(member) if another else seed
    if seed is not None:
        shot = replace(shot, options=replace(shot.options, seed=seed))
    prepared = prepare_member(member, shot)
    crowd = _plan(prepared)
    role, placed = prepared.roles[0], crowd[0]
    with changes.baking():
        performer = performer_of(prepared.armature, member)
        writer = _writer(prepared, role, performer, placed, _clashes(prepared, crowd)[1][0])
        writer.write(action, as_copy=another)
        return finish(writer)[0]


def _writer(
    prepared: CrowdShot,
    role: MemberShot,
    performer: Performer,
    placed: Placed,
    clashes: list[Notice],
) -> TakeWriter:
    job, character = prepared.job, performer.transfer
    with concerning(f'"{role.asked.name}"'):
        take = make_take(
            job.library, job.graph, placed.request, role.environment, character, placed.walk
        )
    return TakeWriter(performer, role.shot, take, prepared.first, [*clashes, *role.notices])


def _collection(prepared: CrowdShot, made: list[Any]) -> Collection:
    homes = (c for role in prepared.roles if role.member for c in role.member.users_collection)
    home = next((c for c in homes if not (c.library or c.override_library)), None)
    if home is None:
        made.append(home := bpy.data.collections.new(prepared.title))
        scenes.current().collection.children.link(home)
    return home


def _new_member(
    prepared: CrowdShot, role: MemberShot, parts: list[Object], home: Collection, made: list[Any]
) -> Object:
    assert role.asked.request.path is not None
    start = (
        complex(role.asked.request.path[0]) * role.asked.request.scale / scenes.metres_per_unit()
    )
    family = copies.copy_family(parts, role.name, start, home)
    made += family
    record = member_properties.membership(family[0])
    record.version, record.library = blobs.FORMAT_VERSION, prepared.armature
    record.original, record.curve = prepared.character, role.shot.guide
    return family[0]


def _clashes(prepared: CrowdShot, crowd: Crowd) -> tuple[float, list[list[Notice]]]:
    """The least gap, and for each member a warning about each earlier one that it touches."""
    fps, tracks = scenes.frame_rate(), list(prepared.job.others)
    closest, clashes = np.inf, []
    for role, placed in zip(prepared.roles, crowd, strict=True):
        track = replace(placed.track, name=role.name)
        near, notes = meetings(track, tracks, fps), []
        for meeting in (m for m in near if m.gap < PERSONAL_SPACE * role.asked.request.scale):
            place = meeting.place / scenes.metres_per_unit()
            cure = "move one of the curves, or try another seed"
            if meeting.seconds <= 0:
                cure = "start their curves further apart"
            text = (
                f'"{role.name}" comes within {100 * meeting.gap:.0f} cm of "{meeting.other.name}"'
                f" on frame {prepared.first + round(meeting.seconds * fps)},"
                f" at X {place.real:.1f}, Y {place.imag:.1f}: {cure}"
            )
            notes.append(Notice(_CLASH, text, UNMET))
        closest = min([closest, *(meeting.gap for meeting in near)])
        tracks.append(track)
        clashes.append(notes)
    return float(closest), clashes


def _strays(prepared: CrowdShot) -> list[str]:
    """A warning for each of this crowd's members that no longer has a curve."""
    kept = (role.member for role in prepared.roles if role.member)
    homes = {prepared.title, *(home.name for member in kept for home in member.users_collection)}
    return [
        f'The curve of "{member.name}" has been deleted, but it still plays its old take, and the'
        " others give way to it: delete it too if it is not wanted"
        for member in member_properties.in_scene()
        if member_properties.membership(member).original == prepared.character
        and member_properties.has_lost_curve(member)
        and any(home.name in homes for home in member.users_collection)
    ]


def _warnings(done: tuple[CrowdMember, ...], loops: bool) -> list[str]:
    """The members' warnings, each once, with whom it concerns. A clash names them already."""
    told = [(own.character.name, notice) for own in done for notice in own.report.notices]
    warnings = [notice.text for _, notice in told if notice.code == _CLASH]
    concerned: dict[str, list[str]] = {}
    for name, notice in told:
        if notice.code != _CLASH:
            concerned.setdefault(notice.text, []).append(name)
    for warning, (name, *rest) in concerned.items():
        warnings.append(f'"{name}"{f" and {len(rest)} more" if rest else ""}: {warning}')
    if loops and len({own.report.frames for own in done}) > 1:
        warnings.append(
            "The loops differ in length, so they keep apart for the first lap only: give seconds"
        )
    return warnings
