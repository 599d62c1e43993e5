"""What scripts call to see and edit a graph. An edit serves a transition and its mirror image."""

import math
from dataclasses import dataclass
from typing import Any

from bpy.types import NodeTree, Object

from ....core.base.errors import GraphError, LibraryError, MotionGraphsError, RequestError
from ....core.graph.edits import SAME, Cut, Edit, Moment, check_addable, cut_of, revised, ruling
from ....core.picture.accents import blend_seconds
from ....core.picture.atlas import Atlas
from ....core.picture.walk_overlay import cuts_of, nearest_cut
from ....core.report import Report
from ...bake import crowds, takes
from ...data import blobs, changes, storage
from ...data.graph_edits import load_edits, store_edits, write_cut
from ...data.properties import stored
from ...scene import scenes
from . import picture_sources, transition_preview, trees


@dataclass(frozen=True)
class ClipFrame:
    clip: str
    frame: int  # the clip's own, from 0, as in a report's pieces
    mirrored: bool = False


def show_graph(armature: Object) -> NodeTree:
    """Makes or refreshes the library's one node tree."""
    scenes.require(armature, "armature", LibraryError)
    picture_sources.atlas_of(armature)
    tree = trees.ensure_tree(armature)
    trees.fill(armature, tree)
    return tree


def disable_transition(
    armature: Object, source: ClipFrame, target: ClipFrame, disabled: bool = True
) -> None:
    """Keeps later bakes from the transition between these frames, or lets them use it again."""
    cut = _cut(armature, source, target)
    # A rebuild may have dropped the transition, and left its edit waiting.
    if not ruling(load_edits(armature), cut):
        cut = _existing(armature, source, target)
    revise(armature, cut, disabled=disabled)


def set_blend(armature: Object, source: ClipFrame, target: ClipFrame, seconds: float) -> float:
    """Sets a blend's length, or resets it with 0. Returns the nearest that fits both clips."""
    cut = _existing(armature, source, target)
    revise(armature, cut, blend=_checked(seconds))
    atlas = picture_sources.atlas_of(armature)
    return blend_seconds(atlas, atlas.find(cut) or 0)


def add_transition(
    armature: Object, source: ClipFrame, target: ClipFrame, seconds: float = 0.0
) -> float:
    """Lets bakes cut there, however poor the match. Returns its RMS distance in metres."""
    cut = add(armature, _cut(armature, source, target), _checked(seconds))
    atlas = picture_sources.atlas_of(armature)
    return float(atlas.joins.distance[atlas.links.row[atlas.find(cut) or 0]])


def clear_edits(armature: Object) -> None:
    """Removes every edit, leaving the graph as it was built."""
    scenes.require(armature, "armature", LibraryError)
    store(armature, ())


def ban_transition(armature: Object, frame: float | None = None) -> Report:
    """Disables the take's transition nearest to a frame, and rebakes.

    With no frame it is the one that is looping, or else the one nearest to the playhead.
    """
    scenes.require(armature, "armature", LibraryError)
    storage.writable(armature)
    cut = transition_preview.looping(armature) if frame is None else None
    transition_preview.stop(armature)
    if cut is None:
        frame = scenes.current().frame_current if frame is None else frame
        atlas, link = at_playhead(armature, frame)
        _check_rebaked(armature, frame)
        cut = atlas.cut(link)
    before = load_edits(armature)
    store_edits(armature, revised(before, cut, disabled=True))
    try:
        return crowds.rebake(armature)
    except MotionGraphsError:
        store_edits(armature, before)
        raise


def _check_rebaked(armature: Object, frame: float) -> None:
    """Refuses a transition before the last extension of a take, which a rebake would keep."""
    take = takes.require_playing(armature)
    record, report = stored(take), takes.read_report(take)
    number = nearest_cut(report, frame - record.frame_start)
    if number is not None and len(record.parts) > 1:
        at = report.pieces[number + 1].take_frame
        if at < blobs.read(record.earlier, Report).frames - 1:
            raise RequestError(
                f"The transition at frame {record.frame_start + at} is in an earlier part of"
                f' "{take.name}", which a rebake keeps: disable it, and redo a range around it'
            )


def at_playhead(armature: Object, frame: float) -> tuple[Atlas, int]:
    """The link of the take's transition nearest to a frame of the scene."""
    take, atlas = takes.require_playing(armature), picture_sources.atlas_of(armature)
    report = takes.read_report(take)
    number = nearest_cut(report, frame - stored(take).frame_start)
    if number is None:
        raise RequestError(f'"{take.name}" is one stretch of capture, with no transition')
    if made := [piece.clip for piece in report.pieces[number : number + 2] if piece.made]:
        raise RequestError(f'Transition {number + 1} joins "{made[0]}", which is not in the graph')
    cut = cuts_of(atlas.library, report)[number]
    link = None if cut is None else atlas.find(cut)
    if link is None:
        raise GraphError(f"Transition {number + 1} of the take is not in the graph: rebake first")
    return atlas, link


def pick(armature: Object, tree: Any, atlas: Atlas, link: int) -> None:
    """Selects a transition, and shows it in the distance map and in any running preview."""
    write_cut(tree.pick, atlas.cut(link))
    links = atlas.links
    a, leaves = atlas.clip_at(int(links.source[link]))
    b, enters = atlas.clip_at(int(links.target[link]))
    tree.from_clip, tree.from_frame, tree.to_clip, tree.to_frame = a.name, leaves, b.name, enters
    tree.mirrored = bool(links.flips[link])
    tree.pick.made, tree.drafting, tree.choosing_target = True, False, False
    if picture_sources.preview_of(armature):
        transition_preview.start(armature, atlas.cut(link))


def store(armature: Object, edits: tuple[Edit, ...]) -> None:
    store_edits(armature, edits)
    changes.note()


def revise(armature: Object, cut: Cut, **values: Any) -> None:
    store(armature, revised(load_edits(armature), cut, **values))


def add(armature: Object, cut: Cut, seconds: float = 0.0) -> Cut:
    """Returns the cut as the graph has it, on its own frames."""
    graph = storage.load_graph(armature)
    cut = cut_of(graph, *check_addable(graph, cut)[:2])
    others = (e for e in load_edits(armature) if not (e.added and e.cut.is_near(cut, SAME)))
    store(armature, (*others, Edit(cut, blend=seconds, added=True)))
    return cut


def _checked(seconds: float) -> float:
    if not math.isfinite(seconds) or seconds < 0:
        raise GraphError(f"The blend is {seconds}: give seconds, or 0 for the graph's own length")
    return seconds


def _cut(armature: Object, source: ClipFrame, target: ClipFrame) -> Cut:
    scenes.require(armature, "armature", LibraryError)
    clips, moments = storage.readable(armature).clips, []
    for end in (source, target):
        if not isinstance(end, ClipFrame):
            raise GraphError(f"{end!r} is no end of a transition: give ClipFrame(clip, frame)")
        item = clips.get(end.clip)
        if item is None:
            raise GraphError(f'"{armature.name}" has no clip named "{end.clip}"')
        if not 0 <= end.frame < item.frames:
            raise GraphError(f'"{end.clip}" has frames 0 to {item.frames - 1}, and no {end.frame}')
        moments.append(Moment(item.key, end.mirrored, end.frame / item.fps))
    return Cut(*moments)


def _existing(armature: Object, source: ClipFrame, target: ClipFrame) -> Cut:
    cut = _cut(armature, source, target)
    atlas = picture_sources.atlas_of(armature)
    link = atlas.find(cut)
    if link is None:
        raise GraphError(
            f'No transition leads from "{source.clip}" at frame {source.frame} to'
            f' "{target.clip}" at frame {target.frame}'
        )
    return atlas.cut(link)
