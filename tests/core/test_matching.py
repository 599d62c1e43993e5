"""What a build promises of its transitions, however it finds them."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.exhaustive import exhaustive_candidates, share_found
from motion_graphs.core.base.pool import ALONE, Pool
from motion_graphs.core.formats.files import read_captures
from motion_graphs.core.graph import candidates, reuse
from motion_graphs.core.graph.analysis import analyse
from motion_graphs.core.graph.build import build_graph
from motion_graphs.core.graph.comparison import Matcher
from motion_graphs.core.graph.distance import best_turn, clouds, distance, limit
from motion_graphs.core.graph.exact_distance import NEIGHBOURS
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.graph.projections import Projections
from motion_graphs.core.graph.selection import BLOCK, ENTRIES, EXITS, Quotas
from motion_graphs.core.library.assemble import assemble
from motion_graphs.core.library.sample import sample_library

SETTINGS = Settings(threshold=0.035)
HALF = SETTINGS.half


@pytest.fixture(scope="module")
def library(shared):
    return assemble(read_captures(shared / "mocap" / "cmu16").captures)[0].library


@pytest.fixture(scope="module")
def graph(library):
    return build_graph(library, SETTINGS)


@pytest.fixture(scope="module")
def matcher(library):
    return Matcher(analyse(library, True), HALF)


def ordinary(graph):
    return graph.candidates[~graph.candidates.bridge]


def pairs(sources, targets):
    return set(zip(sources.tolist(), targets.tolist(), strict=True))


def true_windows(analysis, *middles):
    return [clouds(analysis.points.astype(float), analysis.weights, m, HALF) for m in middles]


def true_rms(analysis, sources, targets):
    squared = distance(*true_windows(analysis, sources, targets))
    return np.sqrt(squared / limit(1, analysis.weights, HALF))


def test_each_has_its_exact_distance_and_placing(graph, matcher):
    some, place = graph.candidates[::7], graph.frames.place
    a, b = true_windows(matcher.analysis, some.source, some.target)
    landed = place[some.source] + some.shift + some.turn * (b.centre - place[some.target])
    assert some.distance == pytest.approx(
        true_rms(matcher.analysis, some.source, some.target), abs=1e-6
    )
    assert some.turn == pytest.approx(best_turn(a, b), abs=1e-4)
    assert landed == pytest.approx(a.centre, abs=1e-4)


def test_each_is_a_local_minimum(graph, matcher):
    some = ordinary(graph)[::7]
    for down, right in NEIGHBOURS[1:]:
        fit = matcher.fits[some.source + down] & matcher.fits[some.target + right]
        beside = true_rms(matcher.analysis, some.source[fit] + down, some.target[fit] + right)
        assert fit.mean() > 0.5
        assert (beside > some.distance[fit] - 2e-5).all()


def test_they_are_symmetric_and_reach_past_the_threshold(graph, matcher):
    found = ordinary(graph)
    assert len(pairs(found.source, found.target)) == len(found)
    assert pairs(*map(matcher.image, (found.source, found.target))) == pairs(
        found.source, found.target
    )
    assert 1.4 * graph.threshold < found.level.max() <= 1.5001 * graph.threshold
    assert (matcher.fits[found.source] & matcher.fits[found.target]).all()
    assert matcher.apart(found.source, found.target).all()


def test_a_sketch_never_says_more_than_the_truth(matcher):
    frames = np.flatnonzero(matcher.fits)
    i, j = frames[::40], frames[::-40]
    rough, true = np.diag(matcher.rough_distances(i, j)), true_rms(matcher.analysis, i, j)
    assert (rough <= true + 1e-4).all()
    assert np.median(rough / true) > 0.95


@pytest.mark.parametrize("mirror", [True, False])
def test_the_index_finds_what_an_exhaustive_build_keeps(library, graph, mirror):
    graph = graph if mirror else build_graph(library, Settings(mirror=False))
    wanted = exhaustive_candidates(library, graph)
    assert len(wanted) > 2000
    assert share_found(wanted, graph.candidates) >= 0.98


def test_a_worse_match_is_kept_if_it_leads_somewhere_else():
    quotas = Quotas(np.arange(100) // BLOCK * BLOCK, (np.arange(100) == 99).astype(int))
    targets = np.arange(50, 100)
    exits, entries = quotas.select(np.zeros(50, int), targets, targets / 1000)
    assert targets[exits].tolist() == [50, 51, 99]
    assert targets[entries].tolist() == [50, 51]


def test_copies_of_a_clip_do_not_multiply_its_transitions(library):
    walk = next(clip for clip in library.clips if clip.name == "16_21")
    copies = tuple(replace(walk, key=key) for key in range(1, 61))
    graph = build_graph(replace(library, clips=copies), SETTINGS)
    assert 0 < len(ordinary(graph)) <= len(graph.track) / BLOCK * (EXITS + ENTRIES)


def test_helpers_build_the_same_graph(library, graph, tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "PAIRS_A_TASK", 300)
    monkeypatch.setattr(f"{Projections.__module__}.ROWS_A_TASK", 100)
    with closing(Pool(tmp_path, helpers=1)) as pool:
        shared = build_graph(library, SETTINGS, pool=pool)
        assert pool.helpers[0].poll() is None
    assert share_found(graph.candidates, shared.candidates) > 0.999


@pytest.fixture
def scanned(monkeypatch):
    """Lets a small library reuse its graph, and lists the blocks that are compared."""
    blocks, real = [], candidates.group_blocks
    monkeypatch.setattr(reuse, "WHOLE_UP_TO", 0)
    monkeypatch.setattr(
        candidates, "group_blocks", lambda i, b, f: blocks.extend(b) or real(i, b, f)
    )
    return blocks


@pytest.mark.parametrize("change", ["add", "remove", "trim"])
def test_a_changed_clip_costs_only_its_own_pairs(library, graph, scanned, change):
    clips = list(library.clips)
    clips[30:31] = [replace(clips[30], first=60)] if change == "trim" else []
    other = replace(library, clips=tuple(clips))
    previous, now = (build_graph(other, SETTINGS), library) if change == "add" else (graph, other)
    scanned.clear()
    updated = build_graph(now, SETTINGS, reuse=reuse.Reuse.of(previous, now, SETTINGS))
    share = len(scanned) * BLOCK / (len(updated.track) / 2)
    assert 0 < share < (0.04 if change == "add" else 0.3)

    # The old frames keep their measures, which the library's norms would shift a hair.
    assert share_found(ordinary(build_graph(now, SETTINGS)), updated.candidates) > 0.9
    some = updated.candidates[::7]
    analysis = analyse(now, True, known=(updated, np.arange(len(updated.track))))
    assert some.distance == pytest.approx(true_rms(analysis, some.source, some.target), abs=1e-6)


def test_other_weights_or_settings_reuse_nothing(library, graph, scanned):
    fewer = replace(library, clips=library.clips[1:])
    assert reuse.Reuse.of(graph, fewer, SETTINGS)
    assert not reuse.Reuse.of(graph, replace(fewer, weights=library.weights**2), SETTINGS)
    assert not reuse.Reuse.of(graph, fewer, replace(SETTINGS, window=0.5))
    assert not reuse.Reuse.of(graph, library, SETTINGS)


def test_a_new_stand_is_as_usable_as_in_a_whole_build_and_the_old_bridges_stay(scanned):
    sample = sample_library()
    whole = build_graph(sample, Settings())
    moves = np.add.reduceat(~whole.frames.still, whole.tracks.bounds[:-1])[: len(sample.clips)]
    walks = [clip for clip in sample.clips if "walk" in clip.name and "st" not in clip.name]
    stand = sample.clips[moves.argmin()]
    walks += [replace(walk, key=1 + n) for n, walk in enumerate(walks * 3)]
    before = build_graph(replace(sample, clips=(stand, *walks)), Settings())
    library = replace(sample, clips=(stand, *walks, replace(stand, key=1000)))
    scanned.clear()
    after = build_graph(library, Settings(), reuse=reuse.Reuse.of(before, library, Settings()))
    assert len(scanned) * BLOCK <= len(stand.poses)

    def bridged(graph, own):
        found = graph.candidates[graph.candidates.bridge]
        return [np.count_nonzero(own(graph.track[end])) for end in (found.source, found.target)]

    assert min(bridged(after, lambda track: track == len(walks) + 1)) > 0
    afresh = build_graph(library, Settings())
    assert after.usage[-1].usable == afresh.usage[-1].usable > 0.9
    kept, had = (bridged(graph, lambda track: track == 0) for graph in (after, before))
    assert np.greater_equal(kept, had).all() and min(had) > 0


def test_sketches_made_as_needed_are_those_of_the_table(matcher):
    projections, frames = Projections.of(matcher.windows), np.arange(0, len(matcher.fits), 7)
    tabled = projections.tabled(ALONE)
    assert projections.rows(frames) == pytest.approx(tabled.rows(frames), abs=1e-5)
    assert projections.rough(frames, 5, 3).energy == pytest.approx(
        tabled.rough(frames, 5, 3).energy, abs=1e-5
    )
