"""What a game may ask for: to stand, or to travel at some pace, plainly or with a tag."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags
from ..base.errors import RequestError
from ..graph.graph_model import RATE
from ..search.repertoire import Repertoire
from ..search.style import Style
from ..search.tags import NEUTRAL, SYNONYMS

GAITS = "stand", "walk", "run"
PACE_RANGE = 1.3  # the fastest over the slowest that one intent serves
LEAST_FRAMES = RATE  # of a tag in a gait, for it to be worth steering to
MOSTLY = 0.9  # the share of an intent's frames on which a tag must hold, to be a name for it


@dataclass(frozen=True, eq=False)
class Intent:
    gait: str
    tag: str  # empty for plain motion
    pace: float  # m/s; 0 for a stand
    style: Style
    words: tuple[str, ...]  # all that ask for it


def intents_of(repertoire: Repertoire) -> list[Intent]:
    """The plain ones first. Tags that ask for the same frames share one."""
    tags = [tag for tag in repertoire.tagging.known if tag not in {*GAITS, *NEUTRAL, "turn"}]
    intents, seen = [], set()
    for tag in ("", *tags):
        for gait, style in _styles(repertoire, tag):
            words = _words(repertoire, style.wanted, tags) | {gait, tag} - {""}
            if (style.wanted.tobytes(), *sorted(words)) in seen:
                continue
            seen.add((style.wanted.tobytes(), *sorted(words)))
            words |= {word for word, meaning in SYNONYMS.items() if meaning in words}
            paces = [0.0] if gait == "stand" else [style.paces[1]] if tag else _paces(style)
            intents += [Intent(gait, tag, pace, style, tuple(sorted(words))) for pace in paces]
    return intents


def _styles(repertoire: Repertoire, tag: str) -> Iterator[tuple[str, Style]]:
    for gait in GAITS:
        if gait == "stand" and not tag:
            style = repertoire.standing
        else:
            try:
                style = repertoire.travel(f"{tag} {gait}", may_stand=True)
            except RequestError:  # the library has no such motion
                continue
        if style and np.count_nonzero(style.wanted) >= LEAST_FRAMES:
            yield gait, style


def _words(repertoire: Repertoire, frames: Flags, tags: list[str]) -> set[str]:
    return {tag for tag in tags if repertoire.tagging.frames(tag)[frames].mean() >= MOSTLY}


def _paces(style: Style) -> list[float]:
    slowest, _, fastest = style.paces
    count = max(1, int(np.ceil(np.log(fastest / slowest) / np.log(PACE_RANGE))))
    return np.geomspace(slowest, fastest, 2 * count + 1)[1::2].tolist()
