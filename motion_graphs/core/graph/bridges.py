"""Bridges: looser transitions, added where no good match joins two gaits, or a clip's ends.

A hub is a set of frames that all lead to each other, such as a walk's cycle.
"""

from dataclasses import replace
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.signals import ranges, slope, smooth
from .comparison import Matcher
from .gaits import stride_phase
from .graph_model import RATE, UNUSUAL, Gait, Transitions
from .network import Network

BETWEEN_GAITS = 8  # bridges each way, and their mirror images
OTHER_PACES = 3  # loops of walking, beside the largest, that are joined to it
WORST_CHANGE, WORST_END = 0.32, 0.14  # RMS hip heights, at a walk: past it there is no bridge
LONGER = 1.8  # a bridge's blend over a transition's, where the clips have room
SURGE = 5.0  # hip heights a second squared: a change of pace that needs more gets longer still
OUT_OF_STEP = 0.05  # hip heights added to a match for each radian between the strides
CRAMPED = 0.3  # the share added to a match that has no room for the longer blend
MOST_WARP = 1.5  # of one clip's time, to keep its steps with the other's
END_FRAMES = 3  # a clip's end is bridged from the best of this many frames
SHORTLIST = 600  # frames on each side of a change of gait that are weighed in full
ROWS = 48  # scored at once, so that they stay in the cache
FEW_MORE = 0.1  # of the frames of a gait
MOST_FRAMES = 2000  # to choose from on each side, evenly spread


class BridgeBuilder:
    def __init__(self, matcher: Matcher, joins: Transitions, fresh: Flags | None = None) -> None:
        """If `joins` has an earlier build's bridges, `fresh` flags the frames added since."""
        self.matcher, self.all = matcher, joins
        self.fresh = np.ones(len(matcher.fits), bool) if fresh is None else fresh
        self.kept = np.count_nonzero(joins.bridge) > 0
        frames = self.frames = matcher.analysis.frames
        self.size = matcher.analysis.hip_height
        self.plain = frames.clean & (frames.gaits & UNUSUAL == 0)
        self.stepping = frames.gaits & Gait.STAND == 0
        pairs = np.split(frames.feet, frames.feet.shape[1] // 2, axis=1)
        self.phases = [np.angle(stride_phase(pair)).astype("f4") for pair in pairs]
        self._cadence = np.zeros(len(frames.feet))
        self.longest = round(LONGER * matcher.half)
        self._networks: dict[bytes, Network] = {}

    def network(self, frames: Flags) -> Network:
        key = frames.tobytes()
        if key not in self._networks:
            self._networks[key] = Network.of(self.all, self.matcher.track, frames)
        return self._networks[key]

    def connect(self) -> tuple[Transitions, Flags]:
        """Gives the bridges, and the graph's main hub: that of walking, where there is one."""
        gaits = self.frames.gaits
        kinds = [gaits & Gait.WALK > 0, gaits & Gait.RUN > 0, self.frames.still]
        walking, _, standing = kinds = [kind & self.plain for kind in kinds]
        walk = self._loop(walking)
        # A few more clips of gaits that are joined already need only their own ends tied.
        settled = self.kept and all(
            np.count_nonzero(kind & self.fresh) <= FEW_MORE * np.count_nonzero(kind)
            for kind in kinds
        )
        if settled and walk.any():
            hubs = [walk]
        else:
            hubs = [hub for hub in (walk, *map(self._loop, kinds[1:])) if hub.any()]
        stops = starts = True
        if (self.frames.still & self.fresh).any():
            captured = Network.of(self.all[~self.all.bridge], self.matcher.track, self.plain)
            stand = self._loop(standing)
            stops = bool(captured.leading_to(stand)[walk].any())
            starts = bool(captured.leading_to(walk)[stand].any())
        hubs = hubs or [self._loop(self.frames.clean)]
        if self.frames.four_legged:
            self._join_neighbours()
        for a, b in combinations(hubs, 2):
            # To get from a run to a walk by way of a halt is no change of gait.
            between = self.plain & (self.stepping | (not self.stepping[a | b].all()))
            self._change_gait(a, b, between)
            self._change_gait(b, a, between)
        if walk.any() and not settled:
            self._join_paces(walk, walking)
        self._tie_gestures(walk, not stops, not starts)
        if hubs[0].any():
            self._tie_ends(hubs[0])
        return self.all[self.all.bridge], hubs[0]

    def _loop(self, frames: Flags) -> Flags:
        """The hub among these frames. If there is none, it adds a bridge that closes a cycle."""
        hub = self.network(frames).hub
        if hub.any():
            return hub
        run_end, half = self.network(frames).run_end, self.matcher.half
        middles = self._spread(frames)
        score = self._scores(middles, middles)
        # A cut back within one run of frames, or into its mirror image and so back again.
        for images in (middles, self.matcher.image(middles)):
            same_run = run_end[middles, None] == run_end[images]
            back = same_run & (middles[:, None] - images > 2 * half)
            if self._add_best(middles, middles, np.where(back, score, np.inf), WORST_END, 1, half):
                break
        return self.network(frames).hub

    def _join_neighbours(self) -> None:
        """Joins each of an animal's gaits to the next directly: no start or stop is made for it."""
        gaits, rungs = self.frames.gaits, []
        for gait in Gait.STAND, Gait.WALK, Gait.TROT, Gait.GALLOP:
            kind = self.plain & (gaits & gait > 0)
            if (hub := self._loop(kind & (self.stepping | self.frames.still))).any():
                rungs.append((hub, kind))
        for (slower, one), (faster, other) in pairwise(rungs):
            self._change_gait(slower, faster, one | other)
            self._change_gait(faster, slower, one | other)

    def _join_paces(self, hub: Flags, walking: Flags) -> None:
        """Joins other hubs of walking, such as a brisk walk's, directly to the main one."""
        rest = walking & ~hub
        for _ in range(OTHER_PACES):
            other = self.network(rest).hub
            if not other.any():
                return
            self._change_gait(hub, other, walking)
            self._change_gait(other, hub, walking)
            rest &= ~(other | other[self.matcher.image(np.arange(len(other)))])

    def _change_gait(self, start: Flags, goal: Flags, between: Flags) -> None:
        network = self.network(between)
        if (network.leading_to(goal) & start).any():
            return
        # Any frame will do that the one gait comes to, or that goes on into the other.
        gap = abs(np.median(self.frames.pace[start]) - np.median(self.frames.pace[goal]))
        reach = max(self.longest, round(RATE * gap / (2 * SURGE * self.size)))
        sources = self._spread(np.roll(network.reached_from(start), reach) & network.open)
        targets = self._spread(np.roll(network.leading_to(goal), -reach) & network.open)
        sources = sources[self.matcher.before[sources] >= reach]
        targets = targets[self.matcher.after[targets] >= reach]
        score = self._scores(sources, targets)
        rows, columns = (np.argsort(score.min(a, initial=np.inf))[:SHORTLIST] for a in (1, 0))
        sources, targets, score = sources[rows], targets[columns], score[np.ix_(rows, columns)]
        rates = self._rates(sources[:, None], targets)
        room = self._room(sources[:, None], targets, rates)
        score = np.where(room >= self.matcher.half, score * (1 + CRAMPED * (room < reach)), np.inf)
        # However alike their poses, two paces draw apart across a window.
        drift = gap / self.size * np.arange(2 * self.matcher.half + 1).std() / RATE
        worst = float(np.hypot(WORST_CHANGE, drift))
        self._add_best(sources, targets, score, worst, BETWEEN_GAITS, reach)

    def _tie_gestures(self, walk: Flags, into: bool, out_of: bool) -> None:
        """Bridges a walk into, or out of, each standing clip: for lack of a stop or a start."""
        half, still = self.matcher.half, self.frames.still
        steps = self._spread(np.roll(walk, self.longest) & np.roll(walk, -self.longest) & walk)
        heads, tails = [], []
        for first, stop in self.matcher.stretches if len(steps) else ():
            long = stop - first > 4 * self.longest
            if long and first < self.matcher.originals and self.fresh[first]:
                head, tail = np.array([first + half]), np.array([stop - 1 - half])
                if into and still[head]:
                    heads.append(head)
                if out_of and still[tail]:
                    tails.append(tail)
        self._tie(heads, tails, steps, WORST_CHANGE, self.longest)

    def _tie_ends(self, hub: Flags) -> None:
        """Bridges into each clean stretch near its start, and out near its end, if nothing does."""
        half, network = self.matcher.half, self.network(self.frames.clean)
        reached, returns = network.reached_from(hub), network.leading_to(hub)
        inside = self._spread(np.roll(reached & returns, half) & np.roll(reached & returns, -half))
        entries, exits = [], []
        for first, stop in self.matcher.stretches:
            if stop - first <= 2 * half + END_FRAMES or first >= self.matcher.originals:
                continue
            if not reached[first + 2 * half + END_FRAMES - 1]:
                entries.append(first + half + np.arange(END_FRAMES))
            if not returns[stop - 2 * half - END_FRAMES]:
                exits.append(stop - 1 - half - np.arange(END_FRAMES))
        self._tie(entries, exits, inside, WORST_END, half)

    def _tie(
        self, entries: list[Ints], exits: list[Ints], others: Ints, worst: float, half: int
    ) -> None:
        """Adds the best bridge from the others into each set of entries, and from each of exits."""
        if not len(others) or not entries + exits:
            return
        ends = np.array(entries + exits)
        score = self._scores(ends.ravel(), others).reshape(len(ends), -1)
        which, other = np.divmod(score.argmin(axis=1), len(others))
        pairs = np.stack([ends[np.arange(len(ends)), which], others[other]])
        pairs = np.where(np.arange(len(ends)) < len(entries), pairs[::-1], pairs)
        self._add(pairs[:, score.min(axis=1) <= worst * self.size], half)

    def _spread(self, frames: Flags) -> Ints:
        middles = np.flatnonzero(frames & self.matcher.fits)
        return middles[:: len(middles) // MOST_FRAMES + 1]

    def _scores(self, sources: Ints, targets: Ints) -> Floats:
        """(sources, targets) the level of each match, worse with the feet out of step."""
        score = self.matcher.rough_distances(sources, targets)
        stepping = self.stepping[targets]
        for top in range(0, len(sources), ROWS):
            own, rows = sources[top : top + ROWS, None], score[top : top + ROWS]
            lags = (
                np.pi - np.abs(np.abs(each[own] - each[targets]) - np.pi) for each in self.phases
            )
            lag = reduce(np.maximum, lags)
            lag *= self.stepping[own] & stepping
            rows[:] = self.matcher.level(own, targets, rows) + OUT_OF_STEP * self.size * lag
        # The targets are in order, so the few that may be too near a source lie together.
        reach = 2 * self.matcher.half
        first, stop = np.searchsorted(targets, [sources - reach, sources + reach + 1])
        j, i = ranges(first, stop - first)
        near = ~self.matcher.apart(sources[i], targets[j])
        score[i[near], j[near]] = np.inf
        return score

    def cadence(self, frames: Ints) -> Floats:
        """Radians of a stride each frame. A stretch is measured when it is first asked about."""
        unknown = frames[self._cadence[frames] == 0]
        for first in np.unique(unknown - self.matcher.before[unknown]):
            rows = slice(first, first + self.matcher.after[first] + 1)
            turning = np.diff(self.phases[0][rows], prepend=0.0)
            turning -= 2 * np.pi * np.rint(turning / (2 * np.pi))
            self._cadence[rows] = np.maximum(smooth(slope(np.cumsum(turning)), 8), 0.05)
        return self._cadence[frames]

    def _rates(self, sources: Ints, targets: Ints) -> tuple[Floats, Floats]:
        """Playback rates that give both clips one cadence. Steps slow to 0 to meet a stand."""
        warp = np.clip(self.cadence(targets) / self.cadence(sources), 1 / MOST_WARP, MOST_WARP)
        out, into = self.stepping[sources], self.stepping[targets]
        stops, starts = out & self.frames.still[targets], into & self.frames.still[sources]
        # A stand can be held, so it needs no frames beyond the cut.
        after, before = self.matcher.after[sources], self.matcher.before[targets]
        held_out = np.where(starts, np.minimum(after / self.longest, 1), ~stops)
        held_in = np.where(stops, np.minimum(before / self.longest, 1), ~starts)
        return np.where(out & into, warp, held_out), np.where(out & into, 1 / warp, held_in)

    def _room(self, sources: Ints, targets: Ints, rates: tuple[Floats, Floats]) -> Floats:
        """The longest half blend that stays on clean frames of both clips."""
        before, after = self.matcher.before, self.matcher.after
        out = np.minimum(before[sources], after[sources] / np.maximum(rates[0], 1e-3))
        into = np.minimum(after[targets], before[targets] / np.maximum(rates[1], 1e-3))
        return np.minimum(out, into) + 1e-6

    def _add_best(
        self, sources: Ints, targets: Ints, score: Floats, worst: float, count: int, half: int
    ) -> bool:
        """Adds the best few bridges, each well away from the others and their mirror images."""
        pairs: list[tuple[int, int]] = []
        originals = self.matcher.originals
        while score.size and len(pairs) < count and score.min() <= worst * self.size:
            i, j = np.unravel_index(score.argmin(), score.shape)
            pairs.append((sources[i], targets[j]))
            near_source = np.abs(sources % originals - sources[i] % originals) <= half
            near_target = np.abs(targets % originals - targets[j] % originals) <= half
            score = np.where(near_source[:, None] & near_target, np.inf, score)
            score *= 1 + 0.1 * (near_source[:, None] | near_target)
        if pairs:
            self._add(np.array(pairs).T, half)
        return bool(pairs)

    def _add(self, pairs: Ints, half: int) -> None:
        """pairs is (2, bridges): sources, and targets. Their mirror images are added too."""
        if not pairs.size:
            return
        sources, targets = np.unique(np.hstack([pairs, self.matcher.image(pairs)]), axis=1)
        rates = self._rates(sources, targets)
        room = self._room(sources, targets, rates)
        warped = room >= self.matcher.half
        self._networks.clear()
        self.all += replace(
            self.matcher.join(sources, targets),
            half=np.clip(room, self.matcher.half, half).astype("i2"),
            rates=np.where(warped, rates, 1).T.astype("f4"),
            bridge=np.ones(len(sources), bool),
        )
