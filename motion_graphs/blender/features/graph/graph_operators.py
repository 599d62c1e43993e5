"""The buttons of the graph."""

from itertools import compress
from typing import Any, ClassVar

import bpy
import numpy as np
from bpy.props import BoolProperty, IntProperty

from ....core.base.arrays import Flags
from ....core.base.errors import GraphError
from ....core.base.wording import count
from ....core.graph.edits import Cut
from ....core.picture.atlas import Atlas
from ....core.picture.cards import Deck
from ....core.picture.wires import links_of
from ...bake import crowds
from ...data.changes import redraw
from ...data.graph_edits import load_edits
from .. import current
from ..common import Command, Need, need, no_graph
from . import editor, graph_commands, picture_sources, transition_preview, trees
from .editor_picture import drafted_cut, picked_link
from .overlay import shown_tree


def library_in(context: Any) -> Any:
    """The library whose tree this editor shows, or else the scene's current library."""
    tree = shown_tree(context)
    return trees.owner_of(tree) if tree else current.library()


_HAS_TREE = need(lambda c: trees.tree_of(library_in(c)), "Press Show Graph first")
_HAS_TAKE = need(lambda c: picture_sources.shown_take(library_in(c)), "Bake a take first")


class GraphCommand(Command):
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    needs: ClassVar[tuple[Need, ...]] = (lambda context: no_graph(library_in(context)),)

    def run(self, context: Any) -> None:
        armature = library_in(context)
        self.act(context, armature, trees.tree_of(armature))
        redraw()

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        raise NotImplementedError


class TreeCommand(GraphCommand):
    needs = (*GraphCommand.needs, _HAS_TREE)


def _picked(armature: Any, tree: Any) -> Cut:
    atlas = picture_sources.atlas_of(armature)
    link = picked_link(armature, tree, atlas)
    if link is None:
        raise GraphError("Click a transition first")
    return atlas.cut(link)


class MOTIONGRAPHS_OT_show_graph(GraphCommand):
    """See the clips and their transitions, the take's way through them, and what they cover"""

    bl_options = {"UNDO"}  # noqa: RUF012

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        graph_commands.show_graph(armature)

    def invoke(self, context: Any, event: Any) -> Any:
        armature, result = library_in(context), self.execute(context)
        if "FINISHED" in result and not bpy.app.background:
            editor.open_editor(context, trees.tree_of(armature))
        return result


class MOTIONGRAPHS_OT_ban_transition(GraphCommand):
    """Disable the take's transition that is nearest to the playhead, and rebake without it"""

    bl_options = {"UNDO"}  # noqa: RUF012
    needs = (*GraphCommand.needs, _HAS_TAKE)

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        report = graph_commands.ban_transition(armature)
        left = count(report.transitions, "transition")
        self.tell(f"Banned, and rebaked with {left}", report.warnings)


class MOTIONGRAPHS_OT_pick_at_playhead(TreeCommand):
    """Pick the take's transition that is nearest to the playhead"""

    bl_label = "Pick at Playhead"

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        transition_preview.stop(armature)
        atlas, link = graph_commands.at_playhead(armature, context.scene.frame_current)
        graph_commands.pick(armature, tree, atlas, link)


class MOTIONGRAPHS_OT_step_pick(TreeCommand):
    """Pick the next transition of the selected clips, in order of cost, or else of the take"""

    bl_label = "Next Transition"

    step: IntProperty(default=1)

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        atlas = picture_sources.atlas_of(armature)
        deck, selected = _selection(armature, tree, atlas)
        links = links_of(deck, selected).tolist()
        if not selected.any() and (route := picture_sources.shown_route(armature)):
            links = list(dict.fromkeys(route.links[route.links >= 0].tolist()))
        if not links:
            raise GraphError("Select a clip that has transitions, or bake a take")
        now = picked_link(armature, tree, atlas)
        row = (links.index(now) + self.step) % len(links) if now in links else 0
        graph_commands.pick(armature, tree, atlas, links[row])


class MOTIONGRAPHS_OT_play_transition(TreeCommand):
    """Play the picked transition in a loop on the character, unpolished, or go back to the take"""

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        running = bool(context.screen and context.screen.is_animation_playing)
        if picture_sources.preview_of(armature):
            if running:
                bpy.ops.screen.animation_cancel(restore_frame=False)
            transition_preview.stop(armature)
            return
        transition_preview.start(armature, _picked(armature, tree))
        if not running and not bpy.app.background:
            bpy.ops.screen.animation_play()


class MOTIONGRAPHS_OT_stop_and_rebake(TreeCommand):
    """Leave the loop, and bake the take again with the edits"""

    bl_label = "Rebake"
    needs = (*TreeCommand.needs, _HAS_TAKE)

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        transition_preview.stop(armature)
        report = crowds.rebake(armature)
        self.tell(f"Rebaked with {count(report.transitions, 'transition')}", report.warnings)


class MOTIONGRAPHS_OT_switch_transition(TreeCommand):
    """Keep bakes from the picked transition and its mirror image, or let them use it again"""

    bl_label = "Disable Transition"

    disabled: BoolProperty(default=True)

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        graph_commands.revise(armature, _picked(armature, tree), disabled=self.disabled)


class MOTIONGRAPHS_OT_add_transition(TreeCommand):
    """Let bakes cut between these two frames, however poor the match"""

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        cut = drafted_cut(tree, picture_sources.atlas_of(armature))
        if cut is None:
            raise GraphError("Choose two clips that are in the graph")
        cut = graph_commands.add(armature, cut)
        atlas = picture_sources.atlas_of(armature)
        graph_commands.pick(armature, tree, atlas, atlas.find(cut) or 0)


class MOTIONGRAPHS_OT_pick_edit(TreeCommand):
    """Pick the transition of this edit"""

    index: IntProperty(min=0)

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        atlas = picture_sources.atlas_of(armature)
        link = atlas.find(atlas.edits[self.index].cut) if self.index < len(atlas.edits) else None
        if link is None:
            raise GraphError("The graph has no such transition now. The edit waits until it has")
        graph_commands.pick(armature, tree, atlas, link)


class MOTIONGRAPHS_OT_remove_edit(GraphCommand):
    """Undo this edit of the graph"""

    index: IntProperty(default=-1)  # -1 for all

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        kept = (e for row, e in enumerate(load_edits(armature)) if self.index not in (row, -1))
        graph_commands.store(armature, tuple(kept))


class MOTIONGRAPHS_OT_open_group(TreeCommand):
    """Show the clips of the selected group, or close the one that is open"""

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        editor.open_group(context, armature, tree, selected_group(armature, tree))


def _selection(armature: Any, tree: Any, atlas: Atlas) -> tuple[Deck, Flags]:
    """The cards that the tree shows, and which of them are selected."""
    deck, nodes = picture_sources.deck_of(armature, atlas, tree.opened), trees.card_nodes(tree)
    return deck, np.array([card.name in nodes and nodes[card.name].select for card in deck.cards])


def selected_group(armature: Any, tree: Any) -> str:
    deck, selected = _selection(armature, tree, picture_sources.shown_atlas(armature))
    return next((card.name for card in compress(deck.cards, selected) if card.closed), "")


class MOTIONGRAPHS_OT_arrange_graph(TreeCommand):
    """Put every card back in its place, and show them all"""

    bl_label = "Arrange"

    def act(self, context: Any, armature: Any, tree: Any) -> None:
        trees.fill(armature, tree, rearrange=True)
        if context.area:
            editor.frame_soon(context.area)
