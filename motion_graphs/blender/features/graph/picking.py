"""The transition, or the two frames, that the sidebar is about."""

from typing import Any

from bpy.types import Object

from ....core.library.library_model import Clip
from ....core.picture.atlas import Atlas
from ....core.picture.distance_map import DistanceMap
from ...data.graph_edits import write_cut
from . import picture_sources, transition_preview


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


def choose_frame(tree: Any, clip: Clip, frame: int) -> None:
    """Sets the frame to leave on the first click, and the frame to enter on the second."""
    tree.to_clip, tree.to_frame = clip.name, frame
    if not tree.choosing_target:
        tree.from_clip, tree.from_frame, tree.mirrored = clip.name, frame, False
    tree.choosing_target, tree.pick.made = not tree.choosing_target, False


def choose_frames(tree: Any, found: DistanceMap, leaves: int, enters: int) -> None:
    clips = found.atlas.clips
    tree.from_clip, tree.from_frame = clips[found.source].name, leaves
    tree.to_clip, tree.to_frame = clips[found.target % len(clips)].name, enters
    tree.choosing_target = tree.pick.made = False
