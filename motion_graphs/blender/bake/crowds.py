"""Bakes a crowd, or one member of it again. It plans first, so a refusal changes nothing."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Collection, Object

from ...core.base.errors import LibraryError, RequestError
from ...core.base.pool import ALONE
from ...core.crowd.crowd_job import Crowd
from ...core.crowd.member_takes import Placed
from ...core.crowd.placing import PERSONAL_SPACE, concerning
from ...core.crowd.tracks import meetings
from ...core.environment.floor_plan import collisions
from ...core.passes.ground import lay_on
from ...core.report import Report
from ..data import blobs, changes, member_properties, shot_properties, storage
from ..data.properties import stored
from ..data.shot_options import PATH, Shot
from ..scene import scenes
from ..scene.performer import performer_of
from . import copies, shots, takes
from .crowd_request import Role, Staged, stage_crowd, stage_member
from .make_request import layout_digest
from .write_take import Baked


@dataclass(frozen=True)
class CrowdMember:
    character: Object
    curve: Object
    report: Report


@dataclass(frozen=True)
class CrowdReport:
    collection: Collection
    members: tuple[CrowdMember, ...]
    closest: float  # metres between the hips of any two; infinite for one alone
    warnings: tuple[str, ...]


def bake(armature: Object, curves: Collection, shot: Shot) -> CrowdReport:
    staged = stage_crowd(armature, curves, shot)
    with closing(write(staged, _plan(staged))) as steps:
        return next(filter(None, steps))


def rebake(armature: Object, *, another: bool = False) -> Report:
    """The take that a member plays, or a library's character. In a crowd, it gives way."""
    scenes.require(armature, "armature", LibraryError)
    character = member_properties.owner_of(armature) or shots.character_for(armature)
    in_crowd = member_properties.is_member(character) and _follows_curve(character)
    if storage.is_library(armature) and not in_crowd:
        return shots.rebake(armature, another=another)
    _require_curve(character)
    return _rebake(character, next_seed(character) if another else None, as_copy=another)


def rebake_member(member: Object, *, seed: int | None = None) -> Report:
    """Bakes one member of a crowd again, in place, giving way to all the others as they are."""
    scenes.require(member, "member")
    owner = member_properties.owner_of(member)
    if owner is None:
        raise RequestError(f'"{member.name}" is in no crowd: choose a member of one')
    _require_curve(owner)
    return _rebake(owner, seed, as_copy=False)


def next_seed(member: Object) -> int:
    return int(shot_properties.of_take(member_properties.take_of(member)).seed + 1) % 2**31


def write(staged: Staged, crowd: Crowd) -> Generator[CrowdReport | None, None, None]:
    """A step for each member, then the report. Closed before that, it leaves nothing behind."""
    for placed in crowd.members:
        takes.check_frames(staged.first, len(placed.take.motion))
    closest, clashes = _clashes(staged, crowd)
    made: list[Any] = []
    cast: list[tuple[CrowdMember, Action]] = []
    scenes.leave_mode()
    with changes.baking():
        try:
            home, parts = _collection(staged, made), copies.family(staged.character)
            for role, placed, notes in zip(staged.roles, crowd.members, clashes, strict=True):
                member = role.member or _new_member(staged, role, parts, home, made)
                baked = _baked(staged, role, member, placed, notes)
                made.append(action := baked.new_action(role.shot))
                baked.remember(action, role.shot)
                cast.append((CrowdMember(member, role.shot.guide, baked.seal(action)), action))
                stored(action).layout = layout_digest(member, role.shot)
                yield None
        except BaseException:
            bpy.data.batch_remove(made)
            raise
        for own, action in cast:
            takes.show(own.character, action)
    done = tuple(own for own, _ in cast)
    yield CrowdReport(home, done, closest, (*_warnings(done, clashes), *_strays(staged)))


def _plan(staged: Staged) -> Crowd:
    return staged.job.run(ALONE, lambda share, stage: None)


def _follows_curve(member: Object) -> bool:
    take = member_properties.take_of(member)
    return (
        bool(take) and shot_properties.of_take(take).goal == PATH and len(stored(take).parts) == 1
    )


def _require_curve(member: Object) -> None:
    if not _follows_curve(member):
        raise RequestError(
            f'"{member.name}" is not playing a take along a curve: choose one, or bake the crowd'
        )


def _rebake(member: Object, seed: int | None, as_copy: bool) -> Report:
    action = member_properties.take_of(member)
    blobs.check_version(stored(action).version, action.name)
    if action.library and not as_copy:
        raise RequestError(f'"{action.name}" is linked: make it local to change it')
    shot = shot_properties.read(shot_properties.of_take(action))
    if seed is not None:
        shot = replace(shot, options=replace(shot.options, seed=seed))
    staged = stage_member(member, shot)
    crowd = _plan(staged)
    takes.check_frames(staged.first, len(crowd.members[0].take.motion))
    with changes.baking():
        notes = _clashes(staged, crowd)[1][0]
        baked = _baked(staged, staged.roles[0], member, crowd.members[0], notes)
        action = baked.write_over(action, None, as_copy)
        baked.remember(action, shot)
        report = baked.seal(action)
        takes.show(member, action)
        stored(action).layout = layout_digest(member, shot)
    return report


def _baked(staged: Staged, role: Role, member: Object, placed: Placed, clashes: list[str]) -> Baked:
    take, scale, notes = placed.take, placed.request.scale, [*clashes, *role.notes]
    with concerning(role.asked.name):
        if terrain := role.environment.terrain:
            take = lay_on(staged.job.library, staged.job.graph, placed.request, take, terrain)
        if len(role.environment.obstacles):
            notes += collisions(role.environment, placed.track.places / scale, scale)
    take = replace(take, report=replace(take.report, met=take.report.met and not clashes))
    performer = performer_of(staged.armature, member)
    performer.terrain = role.environment.terrain
    return Baked(performer, placed.request, take, staged.first, notes)


def _collection(staged: Staged, made: list[Any]) -> Collection:
    homes = (c for role in staged.roles if role.member for c in role.member.users_collection)
    home = next((c for c in homes if not (c.library or c.override_library)), None)
    if home is None:
        made.append(home := bpy.data.collections.new(staged.title))
        scenes.current().collection.children.link(home)
    return home


def _new_member(
    staged: Staged, role: Role, parts: list[Object], home: Collection, made: list[Any]
) -> Object:
    assert role.asked.request.path is not None
    start = (
        complex(role.asked.request.path[0]) * role.asked.request.scale / scenes.metres_per_unit()
    )
    family = copies.copy_family(parts, role.name, start, home)
    made += family
    record = member_properties.membership(family[0])
    record.version, record.library = blobs.FORMAT_VERSION, staged.armature
    record.original, record.curve = staged.character, role.shot.guide
    return family[0]


def _clashes(staged: Staged, crowd: Crowd) -> tuple[float, list[list[str]]]:
    """The least gap, and for each member a warning about each earlier one that it touches."""
    fps, tracks = scenes.frame_rate(), list(staged.job.others)
    closest, clashes = np.inf, []
    for role, placed in zip(staged.roles, crowd.members, strict=True):
        track = replace(placed.track, name=role.name)
        near, notes = meetings(track, tracks, fps), []
        for meeting in (m for m in near if m.gap < PERSONAL_SPACE * role.asked.request.scale):
            place = meeting.place / scenes.metres_per_unit()
            cure = "move one of the curves, or try another seed"
            if meeting.seconds <= 0:
                cure = "start their curves further apart"
            notes.append(
                f'"{role.name}" comes within {100 * meeting.gap:.0f} cm of "{meeting.other.name}"'
                f" on frame {staged.first + round(meeting.seconds * fps)},"
                f" at X {place.real:.1f}, Y {place.imag:.1f}: {cure}"
            )
        closest = min([closest, *(meeting.gap for meeting in near)])
        tracks.append(track)
        clashes.append(notes)
    return float(closest), clashes


def _strays(staged: Staged) -> list[str]:
    """A warning for each of this crowd's members that no longer has a curve."""
    kept = (role.member for role in staged.roles if role.member)
    homes = {staged.title, *(home.name for member in kept for home in member.users_collection)}
    return [
        f'The curve of "{member.name}" has been deleted, but it still plays its old take, and the'
        " others give way to it: delete it too if it is not wanted"
        for member in member_properties.in_scene()
        if member_properties.membership(member).original == staged.character
        and member_properties.has_lost_curve(member)
        and any(home.name in homes for home in member.users_collection)
    ]


def _warnings(done: tuple[CrowdMember, ...], clashes: list[list[str]]) -> tuple[str, ...]:
    """Each once, with whom it concerns."""
    warnings = [note for notes in clashes for note in notes]
    concerned: dict[str, list[str]] = {}
    for own in done:
        for warning in own.report.warnings:
            if warning not in warnings:
                concerned.setdefault(warning, []).append(own.character.name)
    for warning, (name, *rest) in concerned.items():
        warnings.append(f'"{name}"{f" and {len(rest)} more" if rest else ""}: {warning}')
    looping = (
        own
        for own in done
        if shot_properties.of_take(member_properties.take_of(own.character)).loop
    )
    if len({own.report.frames for own in looping}) > 1:
        warnings.append(
            "The loops differ in length, so they keep apart for the first lap only: give seconds"
        )
    return tuple(warnings)
