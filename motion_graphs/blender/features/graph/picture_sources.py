"""What the pictures are made from, read from a library and kept until it changes."""

from typing import Any

from bpy.types import Action, Object

from ....core.picture import strips
from ....core.picture.atlas import Atlas, Kind, Remains, remains_at
from ....core.picture.cards import Deck
from ....core.picture.coverage import Coverage, coverage_of
from ....core.picture.walk_overlay import Route, route_of
from ....core.report import Report
from ...bake import takes
from ...data import blobs, storage
from ...data.graph_edits import load_edits
from ...data.memo import called, remembered
from ...data.properties import stored
from ...scene import actions
from ...scene.performer import character_of


def atlas_of(armature: Object) -> Atlas:
    inputs = storage.load_library(armature), storage.load_graph(armature), load_edits(armature)
    return called(armature, "atlas", Atlas, *inputs)


def shown_atlas(armature: Object) -> Atlas:
    """Cheap enough to draw with: it reads the library again only after a change to the file."""
    data = storage.readable(armature)
    inputs = data.graph.packed.digest, len(data.clips)
    return remembered(armature, "read", inputs, lambda: atlas_of(armature))


def deck_of(armature: Object, atlas: Atlas, opened: str) -> Deck:
    return called(armature, "deck", Deck, atlas, opened)


def strips_of(armature: Object, deck: Deck) -> strips.Strips:
    return called(armature, "strips", strips.strips_of, deck)


def shown_coverage(armature: Object) -> Coverage:
    return called(armature, "coverage", coverage_of, shown_atlas(armature))


def remains(armature: Object, threshold: float) -> Remains:
    return called(armature, "remains", remains_at, shown_atlas(armature).graph, threshold)


def preview_of(armature: Object) -> Any:
    """The action of a transition's preview, if the character is playing one."""
    action = actions.assigned(character_of(armature))
    return action if action and action.motion_graphs_preview.is_preview else None


def shown_take(armature: Object) -> tuple[Action, Report] | None:
    """The take that is playing, or that a preview has interrupted."""
    preview = preview_of(armature)
    take = preview.motion_graphs_preview.before if preview else takes.playing(armature)
    if take is None or not 0 < stored(take).version <= blobs.FORMAT_VERSION:
        return None
    return take, takes.read_report(take)


def shown_route(armature: Object) -> Route | None:
    atlas, take = shown_atlas(armature), shown_take(armature)
    return called(armature, "route", route_of, atlas, take[1]) if take else None


def uses_disabled(armature: Object) -> bool:
    route = shown_route(armature)
    if route is None:
        return False
    return Kind.DISABLED in shown_atlas(armature).links.kind[route.links[route.links >= 0]]
