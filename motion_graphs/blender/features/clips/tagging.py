"""The user's own tags on clips, and the tags that a library knows."""

from typing import Any

from bpy.types import Object

from ....core.base.errors import LibraryError, MotionGraphsError
from ....core.search.repertoire import repertoire_of
from ....core.search.tags import split_tags
from ...data import storage
from ...data.graph_edits import edited_graph
from ...scene import scenes


def tag_clip(armature: Object, clip: str, tags: str, first: int = 0, last: int = -1) -> None:
    """Sets your own tags on a clip, or on a range of its frames. No tags takes them off."""
    scenes.require(armature, "armature", LibraryError)
    storage.readable(armature)
    item = storage.writable(armature).clips.get(clip)
    if item is None:
        raise LibraryError(f'"{armature.name}" has no clip named "{clip}"')
    if barred := [word for word in split_tags(tags) if word.startswith("-")]:
        raise LibraryError(f'The tag "{barred[0]}" cannot begin with "-", which means "not"')
    end = item.frames - 1
    if not (0 <= first <= (end if last == -1 else last) <= end):
        raise LibraryError(
            f'Frames {first} to {last} are not a range within "{clip}", which runs from 0 to {end}'
        )
    last = end if last == -1 else last
    if (first, last) == (0, end):
        item.tags = tags
        return
    for index, own in reversed(list(enumerate(item.ranges))):
        if (own.first, own.last) == (first, last):
            item.ranges.remove(index)
    if split_tags(tags):
        add_range(item, tags, first, last)


def add_range(item: Any, tags: str, first: int, last: int) -> None:
    new = item.ranges.add()
    new.tags, new.last, new.first = tags, last, first


def known(armature: Object) -> list[str]:
    """The library's tags, with the gaits first. Empty until there is a graph."""
    try:
        return repertoire_of(storage.load_library(armature), edited_graph(armature)).tagging.known
    except MotionGraphsError:
        return []
