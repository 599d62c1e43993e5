"""Plays one transition in a loop on the character, and then gives it back its action."""

from typing import Any

import bpy
from bpy.types import Object

from ....core.base.errors import GraphError
from ....core.graph.edits import Cut
from ....core.picture.audition import audition
from ....core.request import Request
from ...bake import takes
from ...data.graph_edits import read_cut, write_cut
from ...data.properties import stored
from ...scene import actions, scenes
from ...scene.performer import character_of, performer_of
from . import picture_sources

NAME = "Transition Preview"


def start(armature: Object, cut: Cut) -> None:
    atlas, performer = picture_sources.atlas_of(armature), performer_of(armature)
    link = atlas.find(cut)
    if link is None:
        raise GraphError("The graph no longer has that transition: pick another")
    join = atlas.joins[atlas.links.row[link : link + 1]]
    request = Request(scenes.frame_rate(), performer.start, performer.facing, polish=False)
    take = audition(atlas.library, atlas.graph, join, request, performer.transfer)
    stop(armature)
    _remove_unused()
    shown: Any = scenes.current()
    action: Any = performer.write(NAME, take.motion, shown.frame_start)
    state = action.motion_graphs_preview
    state.is_preview, state.before = True, actions.assigned(performer.character)
    write_cut(state, atlas.cut(link))
    state.frame, state.had_range = shown.frame_current, shown.use_preview_range
    state.range_start, state.range_end = shown.frame_preview_start, shown.frame_preview_end
    actions.play(performer.character, action)
    action.use_fake_user = False
    state.had_range &= not stored(shown).previewing
    shown.use_preview_range = stored(shown).previewing = True
    shown.frame_preview_start = shown.frame_start
    shown.frame_preview_end = shown.frame_start + len(take.motion) - 1
    shown.frame_set(shown.frame_start)


def looping(armature: Object) -> Cut | None:
    action = picture_sources.preview_of(armature)
    return read_cut(action.motion_graphs_preview) if action else None


def stop(armature: Object) -> None:
    action = picture_sources.preview_of(armature)
    if action is None:
        return
    state, character = action.motion_graphs_preview, character_of(armature)
    if state.before and stored(state.before).version:
        takes.show(character, state.before)
    elif state.before:
        actions.play(character, state.before)
    shown: Any = scenes.current()
    shown.frame_preview_start, shown.frame_preview_end = state.range_start, state.range_end
    shown.use_preview_range, stored(shown).previewing = state.had_range, False
    frame = state.frame
    bpy.data.actions.remove(action)
    shown.frame_set(frame)


def _remove_unused() -> None:
    """Removes the previews that a bake replaced while they were playing."""
    every: Any = list(bpy.data.actions)
    for action in every:
        if action.motion_graphs_preview.is_preview and action.users <= action.use_fake_user:
            bpy.data.actions.remove(action)
