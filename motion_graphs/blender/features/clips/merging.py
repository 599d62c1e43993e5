"""Adds clips to a library, retargeted where they are of another skeleton."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from bpy.types import Object

from ....core.base.errors import LibraryError
from ....core.base.notices import Notice
from ....core.library.assemble import Assembled, adopt
from ....core.library.library_model import Clip, Library
from ....core.library.retarget.figure import Figure, check_same_legs, library_figure
from ....core.library.retarget.mapping import check_parts, find_parts
from ....core.passes import retarget_clips as core
from ...data import storage
from ...scene import actions, clip_actions, rig, scenes
from ...scene.clip_actions import ImportReport
from ...scene.rig_fitting import figure_of, unmatched
from .. import current


def retarget_clips(armature: Object, source: Object, pattern: str = "*") -> ImportReport:
    """Adds copies of another library's clips whose names match, on this library's skeleton."""
    scenes.require(armature, "armature", LibraryError)
    scenes.require(source, "source", LibraryError)
    storage.writable(armature)
    actions.check_assignable(armature)
    if source.data == armature.data:
        raise LibraryError(f'"{source.name}" has these clips already: choose another library')
    theirs = storage.load_library(source).clips
    chosen = [clip for clip in theirs if clip.name == pattern or fnmatchcase(clip.name, pattern)]
    if not chosen:
        raise LibraryError(f'No clip of "{source.name}" matches "{pattern}"')
    report = _add(armature, figure_of(source), chosen, source.name)
    current.choose(armature)
    return report


def add_assembled(
    armature: Object | None, results: Sequence[Assembled], name: str, retarget: bool
) -> list[ImportReport]:
    """Each result joins the armature, is retargeted into it, or gets a new one of this name."""
    reports = []
    # The library that is joined goes first: only it can still refuse.
    for result in sorted(results, key=lambda result: not result.joined):
        if armature and (result.joined or retarget):
            actions.check_assignable(armature)
        if armature and retarget and not result.joined:
            report = add_retargeted(armature, result.library)
        else:
            joins = armature if result.joined else None
            home = joins or rig.add_armature(name or "Library", result.library)
            names = clip_actions.add(home, result.library, result.new_clips)
            report, armature = ImportReport(home, names, ()), armature or home
        told = result.notices + report.notices
        reports.append(ImportReport.of(report.armature, report.clips, told))
    return reports


def add_retargeted(armature: Object, library: Library) -> ImportReport:
    """Adds retargeted copies of the clips of a library that has no armature."""
    parts, name = find_parts(library.skeleton, library.body), library.clips[0].name
    check_parts(library.skeleton, parts, name)
    return _add(armature, library_figure(library, parts), list(library.clips), name)


def _add(armature: Object, source: Figure, chosen: list[Clip], name: str) -> ImportReport:
    scenes.finish_editing(armature)
    target = figure_of(armature)
    check_same_legs(source, target, name, armature.name)
    captures = core.retarget_clips(source, target, chosen)
    result = adopt(captures, storage.load_library(armature), skip_known=True, retargeted=True)
    result = _with_trims_and_tags(result, chosen)
    names = clip_actions.add(armature, result.library, result.new_clips)
    lacking = (Notice("unmatched_parts", t) for t in unmatched(name, source.parts, target.parts))
    return ImportReport.of(armature, names, (*result.notices, *lacking))


def _with_trims_and_tags(result: Assembled, originals: list[Clip]) -> Assembled:
    old = len(result.library.clips) - result.new_clips
    sources = [originals[index] for index in result.sources]
    new = (
        replace(clip, enabled=own.enabled, first=own.first, last=own.last, tags=own.tags)
        for clip, own in zip(result.library.clips[old:], sources, strict=True)
    )
    library = replace(result.library, clips=(*result.library.clips[:old], *new))
    return replace(result, library=library)
