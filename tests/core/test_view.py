"""The pictures say what is true of the graph, and can be read."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motion_graphs.core.graph.edits import Edit
from motion_graphs.core.graph.graph_model import Transitions
from motion_graphs.core.library.library_model import TagRange
from motion_graphs.core.picture import cards, layout, strips, wires
from motion_graphs.core.picture.atlas import Atlas, Kind, remains_at
from motion_graphs.core.picture.audition import audition
from motion_graphs.core.picture.cards import ClipCard, Deck
from motion_graphs.core.picture.coverage import advise, coverage_of, draw_coverage
from motion_graphs.core.picture.distance_map import distance_map, draw_map
from motion_graphs.core.picture.markings import markings_of
from motion_graphs.core.picture.palette import DARK
from motion_graphs.core.picture.sketch import evenly
from motion_graphs.core.picture.trail import trail_of
from motion_graphs.core.picture.walk_overlay import playhead, route_of
from motion_graphs.core.picture.wire_curves import arrow_curves
from motion_graphs.core.pipeline import make_take
from motion_graphs.core.request import Request, Waypoint
from tests.core import take_helpers
from tests.core.view_helpers import built


def board_of(atlas):
    deck = Deck(atlas)
    return layout.Board(deck, layout.ring(deck.cards), np.full(len(deck.cards), layout.WIDTH))


def wide(text, size):
    return 0.8 * size * len(text)


@pytest.fixture(scope="module")
def atlas():
    return Atlas(*built())


@given(st.lists(st.integers(0, 5), min_size=1, max_size=100), st.complex_numbers(max_magnitude=500))
def test_no_cards_overlap_even_after_one_is_moved(sections, dropped):
    dealt = tuple(
        ClipCard(str(n), "", "", section, (n,)) for n, section in enumerate(sorted(sections))
    )
    planned, widths = layout.ring(dealt), np.full(len(dealt), layout.WIDTH)
    moved = layout.around(planned, {0: (dropped, layout.WIDTH)})
    assert moved[0] == dropped
    for corners in planned, moved:
        assert all(layout.overlaps(corner, corners, widths).sum() == 1 for corner in corners)


def test_clips_are_sorted_by_gait_and_show_their_tags():
    library, graph = built()
    tagged = tuple(replace(clip, tags=(TagRange("tired"),)) for clip in library.clips)
    dealt = {card.title: card for card in Deck(Atlas(replace(library, clips=tagged), graph)).cards}
    sections = [
        cards.SECTIONS[dealt[name].section]
        for name in ("walk stop", "walk to jog", "jog curve left")
    ]
    assert sections == ["Stand and walk", "Walk and run", "Run"]
    assert dealt["walk stop"].tags == "tired, stand, walk"


def test_groups_are_named_for_their_motion_and_not_for_the_actor(monkeypatch):
    atlas = Atlas(*take_helpers.built())
    named = [replace(c, name=f"{'Bob' if c.key % 9 else 'Anna'}_{c.name}") for c in atlas.clips]
    monkeypatch.setattr(cards, "MOST_CLIPS", 2)
    monkeypatch.setattr(atlas, "clips", named)
    deck = Deck(atlas)
    titles = [card.title for card in deck.cards if card.closed]
    assert "Walks: turning" in titles
    assert not [title for title in titles if "bob" in title.casefold()]


def test_a_large_library_is_grouped_by_tag_and_a_group_opens(atlas, monkeypatch):
    monkeypatch.setattr(cards, "MOST_CLIPS", 3)
    closed = Deck(atlas).cards
    group = next(card for card in closed if card.closed)
    opened = Deck(atlas, group.name).cards
    assert len(closed) < len(opened) == len(closed) + len(group.tracks) - 1
    for dealt in closed, opened:
        assert sorted(track for card in dealt for track in card.tracks) == list(
            range(len(atlas.clips))
        )


def test_an_arrow_runs_from_its_frame_to_its_frame_and_over_no_other_card(atlas):
    board, links = board_of(atlas), atlas.links
    rows = np.flatnonzero(np.not_equal(*board.deck.link_cards))[::25]
    for row, curve in zip(
        rows, evenly(arrow_curves(board, links.source[rows], links.target[rows]), 60), strict=True
    ):
        assert [board.frame_at(end) for end in curve[[0, -1]]] == [
            links.source[row],
            links.target[row],
        ]
        assert set(map(board.card_at, curve)) == {None, *(c[row] for c in board.deck.link_cards)}


def test_bundles_hold_every_transition_and_a_selection_only_its_own(atlas):
    board = board_of(atlas)
    bundles = wires.bundles_of(board.deck)
    assert bundles.count.sum() == len(atlas.links) >= atlas.graph.transition_count / 2
    rows = wires.links_of(board.deck, np.arange(len(board.corners)) < 2)
    assert len(rows) and all(set(ends[rows]) == {0, 1} for ends in board.deck.link_cards)
    drawn = wires.draw_arrows(board, rows, DARK)[1]
    assert drawn.at(drawn.curves[0, 20], reach=1) == 0
    assert drawn.at(5000j, reach=7) is None


def test_a_disabled_transition_stays_in_the_picture(atlas):
    cut = atlas.cut(40)
    edited = Atlas(*built(), (Edit(cut, disabled=True),))
    assert atlas.find(cut) == 40
    assert edited.links.kind[edited.find(cut)] == Kind.DISABLED


def test_a_glitch_shows_on_its_strip():
    library, graph = built()
    clean = graph.frames.clean.copy()
    clean[50] = False
    deck = Deck(Atlas(library, replace(graph, frames=replace(graph.frames, clean=clean))))
    marks, (card, share) = strips.strips_of(deck), deck.locate(np.array([50]))
    under = (marks.card == card) & (marks.start <= share) & (share < marks.stop)
    assert marks.look[under].tolist() == [strips.GLITCH]


@pytest.mark.parametrize("zoom", [0.3, 0.45, 0.6, 1.0])
def test_names_can_be_read_from_afar_and_stay_clear_of_their_tags(atlas, zoom):
    board, nothing = board_of(atlas), np.zeros(len(atlas.clips), bool)
    marks, enlarged = strips.strips_of(board.deck), strips.lettering(zoom)
    labels = strips.draw_cards(board, marks, nothing, DARK, wide, enlarged).labels
    names = [label for label in labels if label.text in atlas.track_named and not label.align]
    assert len(names) == len(atlas.clips) and min(name.size for name in names) * zoom > 7.5
    for name in names:
        for tags in (x for x in labels if x.align and x.at == name.at + name.room):
            assert wide(name.text, name.size) + tags.room < name.room


def test_a_graph_with_no_transitions_is_still_drawn():
    library, graph = built(mirror=False)
    none: Transitions = graph.candidates[np.zeros(0, int)]
    atlas = Atlas(library, replace(graph, candidates=none))
    board, nothing = board_of(atlas), np.zeros(len(atlas.clips), bool)
    assert strips.draw_cards(board, strips.strips_of(board.deck), nothing, DARK, wide).labels
    assert wires.draw_bundles(board, wires.bundles_of(board.deck), DARK)[1].at(0j, 7) is None
    assert wires.draw_arrows(board, wires.links_of(board.deck, ~nothing), DARK)[1].at(0j, 7) is None
    assert draw_map(distance_map(atlas, 0, 1), DARK)[0].images
    assert "No plain motion" in " ".join(
        x.text for x in draw_coverage(coverage_of(atlas), DARK)[0].labels
    )


def test_the_dot_is_on_the_frame_that_plays(atlas):
    report = make_take(*built(), Request(fps=30, seconds=10)).report
    board, route = board_of(atlas), route_of(atlas, report)
    assert len(route.links) and (route.links >= 0).all()
    for piece in report.pieces:
        half = (piece.last - piece.first) // 2
        if half > 6:
            clip, frame = atlas.clip_at(
                board.frame_at(playhead(board, route, piece.take_frame + half))
            )
            assert clip.name == piece.clip and abs(frame - piece.first - half) <= 8
    assert playhead(board, route, -1) is None and playhead(board, route, report.frames) is None


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_map_shows_the_distances_that_the_build_found(atlas, mirrored):
    names = atlas.track_named
    found = distance_map(atlas, names["walk turn left"], names["walk stop"] + mirrored * len(names))
    links = atlas.links
    columns = np.searchsorted(found.columns, links.source[found.links])
    rows = np.searchsorted(found.rows % atlas.frame_count, links.target[found.links])
    assert len(rows)
    assert found.rms[rows, columns] == pytest.approx(
        atlas.joins.distance[links.row[found.links]], abs=2e-3
    )
    assert found.link_at(found.marks[0]) == found.links[0]
    assert np.round(found.axes.values(found.marks[0])).tolist() == [columns[0], rows[0]]


def test_the_dial_counts_what_each_threshold_leaves():
    graph = built()[1]
    low, same, high = (remains_at(graph, share * graph.threshold) for share in (1e-6, 1, 2))
    assert low.transitions < same.transitions == graph.transition_count < high.transitions
    assert low.share < same.share and same.share > 0.9
    assert high.at_least and not same.at_least


def test_advice_names_the_tightest_turn_to_each_side():
    speed, gait = np.repeat([1.2, 1.2, 3.0, 3.0], 50), np.repeat([1, 1, 2, 2], 50)
    advice = advise(speed, np.repeat([1.0, -1.0, 3.0, -1.5], 50), gait, 0.9)
    assert advice[:3] == (
        "No left turn tighter than 1.0 m when running",
        "No right turn tighter than 2.0 m when running",
        "No turn tighter than 1.2 m when walking",
    )
    assert "Next to nothing between 1.2 and 3.0 m/s" in advice
    assert any(line.startswith("No standing") for line in advice)


def test_mirroring_gives_the_missing_turns(atlas):
    assert "No right turn when running" in coverage_of(Atlas(*built(mirror=False))).advice
    assert not any("right" in line for line in coverage_of(atlas).advice)


def test_an_audition_starts_in_place_and_is_smooth(atlas):
    library, graph = built()
    for row in np.r_[
        0 : graph.transition_count : 200, np.flatnonzero(graph.transitions.bridge)[:3]
    ]:
        hips = audition(
            library, graph, graph.transitions[np.array([row])], Request(24, 2j, 1, polish=False)
        ).motion.heads[:, library.body.hips]
        assert hips[0, :2] == pytest.approx([0, 2], abs=1e-3)
        assert np.abs(np.diff(hips, 2, axis=0)).max() < 0.05


def test_the_trail_has_a_print_for_each_step_and_a_miss_in_red():
    library, graph = built()
    request = Request(fps=30, waypoints=(Waypoint("Far", -40j, seconds=4),))
    take = make_take(library, graph, request)
    trail = trail_of(take, lambda points: 2 * points)
    assert len(trail.prints) == sum(map(len, take.report.footfalls)) > 4
    assert np.abs(trail.track[:, 2]).max() < 0.12
    assert trail.asked[0, :2] == pytest.approx([0, -80])
    arrival = markings_of(trail, take.report, 1).notes[0]
    assert arrival.colour == DARK.fault and arrival.text.startswith("Far at 121, missed by")
