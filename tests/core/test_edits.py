"""Edits change what a bake may use, and outlast a rebuild."""

from dataclasses import replace

import numpy as np
import pytest

from motion_graphs.core.base.errors import GraphError
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.edits import (
    LEAST_HALF,
    Cut,
    Edit,
    Moment,
    apply_edits,
    check_addable,
    cut_of,
    matching,
    revised,
)
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.picture.walk_overlay import cuts_of
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request
from tests.core.view_helpers import built

WANDER = Request(fps=30, seconds=8)


def found(graph, cut, **options):
    return graph.transitions[matching(graph, graph.transitions, cut, **options)]


def a_cut(graph):
    joins = graph.transitions
    row = np.flatnonzero(~joins.bridge & (graph.track[joins.source] != graph.track[joins.target]))[
        150
    ]
    return cut_of(graph, joins.source[row], joins.target[row])


def test_a_take_avoids_disabled_transitions_and_their_mirror_images():
    library, graph = built()
    used = cuts_of(library, make_take(library, graph, WANDER).report)
    edited = apply_edits(library, graph, tuple(Edit(cut, disabled=True) for cut in used))
    again = cuts_of(library, make_take(library, edited, WANDER).report)
    assert used and again
    assert not any(new.is_near(old) for new in again for old in used)
    assert graph.transition_count - edited.transition_count < 10 * len(used)


def test_an_edit_outlasts_a_new_trim_and_a_new_order_of_clips():
    library, graph = built()
    changed = replace(library, clips=tuple(replace(clip, first=1) for clip in library.clips[::-1]))
    rebuilt = build_graph(changed, Settings())
    joins = rebuilt.transitions
    kept = [
        c
        for c in map(cut_of, [rebuilt] * len(joins), joins.source, joins.target)
        if len(found(graph, c))
    ]
    cut = kept[len(kept) // 2]
    old = found(graph, cut)
    edit = Edit(cut_of(graph, old.source[0], old.target[0]), disabled=True)
    assert not len(found(apply_edits(changed, rebuilt, (edit,)), edit.cut))
    assert len(found(rebuilt, edit.cut))


def test_an_edit_of_a_missing_clip_does_nothing():
    library, graph = built()
    cut = Cut(Moment(-5, False, 1.0), a_cut(graph).target)
    edits = Edit(cut, disabled=True), Edit(cut, added=True)
    assert apply_edits(library, graph, edits).transition_count == graph.transition_count


@pytest.mark.parametrize(
    ("seconds", "least", "most"), [(0.01, LEAST_HALF, LEAST_HALF), (0.6, 9, 9), (60, 12, 200)]
)
def test_a_blend_is_long_enough_to_search_and_fits_in_both_clips(seconds, least, most):
    library, graph = built()
    joins = graph.transitions[np.arange(0, graph.transition_count, 40)]
    edits = tuple(
        Edit(cut_of(graph, s, t), blend=seconds)
        for s, t in zip(joins.source, joins.target, strict=True)
    )
    edited = apply_edits(library, graph, edits)
    halves = [found(edited, edit.cut).half[0] for edit in edits]
    assert least <= np.median(halves) <= most
    joins = edited.transitions[~edited.transitions.bridge]
    for middle in joins.source, joins.target:
        assert (graph.track[middle - joins.half] == graph.track[middle + joins.half]).all()
    assert make_take(library, edited, WANDER).report.foot_slide < 0.05


def test_an_added_transition_is_measured_as_the_build_would():
    library, graph = built()
    cut = a_cut(graph)
    own = found(graph, cut, seconds=0)
    added = found(apply_edits(library, graph, (Edit(cut, added=True),)), cut, seconds=0)
    assert len(added) == 2
    for name in ("distance", "turn", "shift"):
        assert getattr(added, name)[0] == pytest.approx(getattr(own, name)[0], abs=2e-3)


def test_a_poor_match_is_in_force_once_added():
    library, graph = built()
    keys = {clip.name: clip.key for clip in library.clips}
    cut = Cut(Moment(keys["jog curve left"], False, 2.0), Moment(keys["walk start"], True, 0.5))
    added = found(apply_edits(library, graph, (Edit(cut, added=True),)), cut)
    assert not len(found(graph, cut))
    assert len(added) == 2 and (added.distance > 2 * graph.threshold).all()


@pytest.mark.parametrize(
    ("source", "target", "cause"),
    [(0.0, 2.0, "no room"), (2.0, 2.1, "stutter"), (2.0, 99.0, "does not have")],
)
def test_an_impossible_transition_is_refused(source, target, cause):
    library, graph = built()
    key = library.clips[0].key
    with pytest.raises(GraphError, match=cause):
        check_addable(graph, Cut(Moment(key, False, source), Moment(key, False, target)))


def test_an_edit_that_is_taken_back_is_gone():
    cut = a_cut(built()[1])
    edits = revised(revised((), cut, disabled=True), cut, blend=0.5)
    assert edits == (Edit(cut, disabled=True, blend=0.5),)
    assert revised(edits, cut, disabled=False, blend=0.0) == ()
