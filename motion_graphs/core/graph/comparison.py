"""A library's frames, ready to be compared: where a window fits, and how alike two are."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges, spans
from .analysis import Analysis
from .distance import TILE, all_distances
from .exact_distance import Matches, Windows
from .graph_model import Transitions
from .projections import Projections

ROUGH_AXES = 32, 16  # on the ground and in height: they leave out about a centimetre, RMS
WALKING_PACE = 1.25  # hip heights a second: faster motion is allowed a looser match, in proportion
MOST_FOR_PAWS = 3.5  # times as loose: any more, and a trot passes for a gallop


class Matcher:
    def __init__(self, analysis: Analysis, half: int) -> None:
        self.analysis, self.half = analysis, half
        frames, bounds = analysis.frames, analysis.tracks.bounds
        self.track = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        self.originals = int(bounds[np.count_nonzero(~analysis.tracks.mirrored)])
        self.stretches = clean_stretches(analysis)
        # Clean frames of the same clip before and after each frame; -1 on a glitch.
        self.before, self.after = np.full((2, len(self.track)), -1)
        firsts, stops = np.array(self.stretches, int).reshape(-1, 2).T
        clean, stretch = ranges(firsts, stops - firsts)
        self.before[clean], self.after[clean] = clean - firsts[stretch], stops[stretch] - 1 - clean
        self.fits = (self.before >= half) & (self.after >= half)
        self.leeway = np.maximum(1, frames.pace / (WALKING_PACE * analysis.hip_height))
        if frames.four_legged:
            self.leeway = np.minimum(self.leeway, MOST_FOR_PAWS)
        self.windows = Windows.of(analysis.points, analysis.weights, frames.place, self.fits, half)

    @cached_property
    def projections(self) -> Projections:
        return Projections.of(self.windows)

    def rough_distances(self, sources: Ints, targets: Ints) -> Floats:
        """(sources, targets) RMS metres, a little under the truth."""
        own, others = (self.projections.rough(side, *ROUGH_AXES) for side in (sources, targets))
        result = np.empty((len(sources), len(targets)), "f4")
        step = TILE // max(len(targets), 1) + 1
        for top in range(0, len(sources), step):
            tile = all_distances(own[top : top + step], others)
            np.sqrt(np.maximum(tile, 0, out=tile), out=result[top : top + step])
        return result

    def level(self, sources: Ints, targets: Ints, rms: Floats) -> Floats:
        """The distance that is held against the threshold: lower for motion faster than a walk."""
        return rms / np.minimum(self.leeway[sources], self.leeway[targets])

    def apart(self, sources: Ints, targets: Ints) -> Flags:
        return apart(self.track, self.half, sources, targets)

    def image(self, frames: Ints) -> Ints:
        """The same frames in the mirrored clips, or themselves if clips are not mirrored."""
        return (frames + self.originals) % len(self.fits)

    def join(self, sources: Ints, targets: Ints) -> Transitions:
        """Ordinary transitions between these frames, measured in full."""
        return self.transitions(self.windows.measure(sources, targets))

    def transitions(self, matches: Matches) -> Transitions:
        levels = self.level(matches.source, matches.target, matches.rms)
        return matches.as_transitions(levels, self.half)


def apart(track: Ints, half: int, sources: Ints, targets: Ints) -> Flags:
    """Which pairs are not neighbours in one clip: those always match, but would only stutter."""
    far = (targets > sources + 2 * half) | (targets < sources - 2 * half)
    return far | (track[sources] != track[targets])


def clean_stretches(analysis: Analysis) -> list[tuple[int, int]]:
    """The first frame, and one past the last, of each run of a track with no glitch."""
    clean = analysis.frames.clean
    opens = np.zeros(len(clean) + 1, bool)
    opens[analysis.tracks.bounds] = True
    opens[np.concatenate(spans(clean))] = True
    return [run for run in pairwise(np.flatnonzero(opens).tolist()) if clean[run[0]]]
