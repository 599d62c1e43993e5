"""Build a library's graph."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..errors import GraphError
from ..library.model import Library
from .analysis import analyse
from .bridges import Bridger
from .matching import Matcher
from .model import Graph, Settings, Transitions
from .selection import MOST_THRESHOLD, automatic_threshold, select
from .usage import measure_usage

Progress = Callable[[float, str], None]

HEADROOM = 1.5  # candidates are kept up to this many times the threshold
MOSTLY_LOST = 0.25  # a clip with less than this share usable earns a warning
CLIPS_NAMED = 5  # in one warning


def build_graph(
    library: Library, settings: Settings, progress: Progress = lambda share, stage: None
) -> Graph:
    _check(library, settings)
    analysis = analyse(library, settings.mirror, lambda at: progress(0.2 * at, "Measuring clips"))
    progress(0.2, "Comparing frames")
    matcher = Matcher(analysis, settings.half)
    if not matcher.fits.any():
        raise GraphError(
            f"No clip has {2 * settings.half + 1} frames in a row to blend over: import longer "
            "clips, trim less, or shorten the blend window"
        )
    candidates, threshold = _find_candidates(matcher, settings.threshold, progress)
    progress(0.9, "Bridging gaits")
    bridges, hub = Bridger(matcher, candidates[candidates.level <= threshold]).connect()
    if not hub.any():
        raise GraphError(
            "The clips cannot connect: no moment in them comes round again, so every take would "
            "run out. Add a clip with two or more steps of steady walking, or raise the threshold"
        )
    graph = Graph(
        settings, threshold, analysis.tracks, analysis.frames, candidates + bridges, analysis.floor
    )
    graph = replace(graph, usage=measure_usage(graph, hub))
    return replace(graph, warnings=_warnings(library, graph))


def _check(library: Library, settings: Settings) -> None:
    if not any(clip.enabled for clip in library.clips):
        raise GraphError("No clip is switched on: tick at least one in the clip list")
    if not (library.weights * library.body.travels).max() > 0:
        raise GraphError("Every bone's weight is 0: give weight to the torso and the feet")
    if not 0 <= settings.threshold < np.inf:
        raise GraphError(f"threshold is {settings.threshold}: give metres, or 0 for automatic")


def _find_candidates(
    matcher: Matcher, threshold: float, progress: Progress
) -> tuple[Transitions, float]:
    ceiling = HEADROOM * (threshold or MOST_THRESHOLD * matcher.analysis.hip_height)
    i, j, levels = matcher.scan(ceiling, lambda at: progress(0.25 + at / 2, "Comparing frames"))
    sources, targets = matcher.symmetric(i, j)
    levels = np.resize(levels, len(sources))
    threshold = threshold or automatic_threshold(matcher, sources, levels)

    progress(0.75, "Choosing transitions")
    chosen = np.flatnonzero(levels <= HEADROOM * threshold)
    chosen = chosen[select(matcher, sources[chosen], targets[chosen], levels[chosen])]
    # Symmetric pairs settle alike, so settle one of each set.
    settled = np.unique(chosen % max(len(i), 1))
    i[settled], j[settled] = matcher.settle(i[settled], j[settled])
    sources, targets = np.unique(np.stack(matcher.symmetric(i, j))[:, chosen], axis=1)
    apart = matcher.apart(sources, targets)
    return matcher.join(sources[apart], targets[apart]), threshold


def _warnings(library: Library, graph: Graph) -> tuple[str, ...]:
    names = {clip.key: clip.name for clip in library.clips}
    lost = [names[usage.key] for usage in graph.usage if usage.usable < MOSTLY_LOST]
    if not lost:
        return ()
    more = f" and {len(lost) - CLIPS_NAMED} more" if len(lost) > CLIPS_NAMED else ""
    return (f"Little or none of {', '.join(lost[:CLIPS_NAMED])}{more} joins the other clips",)
