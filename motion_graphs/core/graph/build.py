"""Build a library's graph."""

from dataclasses import replace

import numpy as np

from ..base.errors import GraphError
from ..base.pool import ALONE, Pool, Progress, unreported
from ..base.wording import listed
from ..library.library_model import Library
from .analysis import analyse
from .bridges import BridgeBuilder
from .candidates import CandidateFinder
from .comparison import Matcher
from .graph_model import Graph, Settings
from .reuse import Reuse
from .usage import measure_usage

MOSTLY_LOST = 0.25  # a clip with less than this share usable earns a warning
CLIPS_NAMED = 5  # in one warning


def build_graph(
    library: Library,
    settings: Settings,
    progress: Progress = unreported,
    pool: Pool = ALONE,
    reuse: Reuse | None = None,
) -> Graph:
    """Finds the transitions and bridges. Pairs that `reuse` holds are not measured again."""
    check_buildable(library, settings)
    progress(0, "Measuring clips")
    known = (reuse.graph, reuse.earlier) if reuse else None
    analysis = analyse(
        library, settings.mirror, lambda at: progress(0.2 * at, "Measuring clips"), pool, known
    )
    progress(0.2, "Comparing frames")
    matcher = Matcher(analysis, settings.half)
    if not matcher.fits.any():
        raise GraphError(
            f"No clip has {2 * settings.half + 1} frames in a row to blend over: import longer "
            "clips, trim less, or shorten the blend window"
        )
    finder = CandidateFinder(matcher, pool, lambda at, stage: progress(0.25 + 0.65 * at, stage))
    if reuse:
        threshold = reuse.graph.threshold
        candidates = finder.extend(reuse.matches(), reuse.changed, threshold)
    else:
        candidates, threshold = finder.find(settings.threshold)
    progress(0.9, "Bridging gaits")
    joins = candidates[candidates.level <= threshold]
    if reuse and len(kept := reuse.bridges()):
        bridges, hub = BridgeBuilder(matcher, joins + kept, reuse.earlier < 0).connect()
    else:
        bridges, hub = BridgeBuilder(matcher, joins).connect()
    if not hub.any():
        raise GraphError(
            "The clips cannot connect: no moment in them comes round again, so every take would "
            "run out. Add a clip with two or more steps of steady walking, or raise the threshold"
        )
    found = analysis.tracks, analysis.frames, candidates + bridges, analysis.floor
    graph = Graph(settings, threshold, *found, weights=library.weights)
    graph = replace(graph, usage=measure_usage(graph, hub))
    return replace(graph, warnings=_warnings(library, graph))


def check_buildable(library: Library, settings: Settings) -> None:
    if not any(clip.enabled for clip in library.clips):
        raise GraphError("No clip is switched on: tick at least one in the clip list")
    if not (library.weights * library.body.travels).max() > 0:
        raise GraphError("Every bone's weight is 0: give weight to the torso and the feet")
    if not 0 <= settings.threshold < np.inf:
        raise GraphError(f"threshold is {settings.threshold}: give metres, or 0 for automatic")


def _warnings(library: Library, graph: Graph) -> tuple[str, ...]:
    names = {clip.key: clip.name for clip in library.clips}
    lost = [names[usage.key] for usage in graph.usage if usage.usable < MOSTLY_LOST]
    return (f"Little or none of {listed(lost, CLIPS_NAMED)} joins the other clips",) if lost else ()
