"""What a library can do, by name: travel in some way, stand, perform a clip, or match a pose."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..acts.stretches import Stretch
from ..base.arrays import Flags, Floats, Ints
from ..base.errors import RequestError
from ..base.signals import running_sum, slope, spans
from ..base.skeleton import WorldPoses, from_above
from ..footwork.extending import extended
from ..footwork.manner import Manner, measure_manner
from ..graph.glitches import overruled
from ..graph.graph_model import RATE, Gait, Graph
from ..graph.typical_gait import GaitShapes, crabbing, gait_shapes, with_typical_gaits
from ..library.library_model import Library
from ..library.sampling import facing
from .style import Style, style_of
from .tags import PACES, Tagging

SETTLED = 6  # frames of stillness that make a stop, or a standing start
GESTURE_FROM, AS_PLAIN = 0.3, 0.1  # hip heights from the usual posture; metres from the plainest
ANOTHER_MANNER = 0.3  # hip heights of oddness
ON_THE_SPOT = 0.3  # m/s: slower motion gets nowhere
AT_REST = 0.08  # m/s, for the hips
WALK_UP_TO, RUN_DOWN_TO = 1.12, 0.9  # of the fastest walk and the slowest run, with retiming
BRISKEST, GENTLEST = 1.44, 0.53  # of the same, with another length of stride too
RUNS_FROM = 2.05  # hip heights a second, at which people break into a run
DETOUR = 0.02  # the share of a clip worth giving up to save a cost of 1 in getting to it and away
LEAST_PERFORMED = 0.5  # the share of a clip that the graph must reach, or else it is placed
SHORT_CLIP = 2 * RATE  # frames
LONGEST_DETOUR = 60.0  # the cost of some six seconds of standing about, before it and after
MOST_SKIPPED = 0.1  # and the share of it that may be left out, of all but its travel
# Each is the difference from a pose that costs 1: metres for a foot, m/s for it or the hips.
OFF_FOOT, OFF_FOOT_SPEED, OFF_HIPS_SPEED = 0.09, 0.7, 0.25


@dataclass(frozen=True, eq=False)
class Performance:
    first: int  # played whole, from this frame to the last
    last: int
    frames: Flags  # of its clip, which lead in and out


class Repertoire:
    def __init__(
        self,
        library: Library,
        graph: Graph,
        manner: Manner | None = None,
        captured: "Repertoire | None" = None,
    ) -> None:
        """With a manner, the library and the graph have the clips that were made from it."""
        self.source: tuple[Library, Graph] = captured.source if captured else (library, graph)
        clean = (
            graph.frames.clean if captured else overruled(graph.frames.clean, library, graph.tracks)
        )
        if clean is not graph.frames.clean:  # a tag counts at once, with no rebuild
            graph = replace(graph, frames=replace(graph.frames, clean=clean))
        self.library, self.graph, self.manner = library, graph, manner
        self.steps = manner is not None  # it can be given made steps
        self.tagging = Tagging(library, graph)
        if captured:
            self.gaits: dict[Gait, GaitShapes] = captured.gaits
        else:
            self.gaits, words = gait_shapes(library, graph), self.tagging.descriptions
            size = library.body.hip_height
            self.graph = with_typical_gaits(graph, self.gaits, self.plain, words, size)

    @cached_property
    def with_footwork(self) -> "Repertoire":
        """With a made stand, starts and stops, if there is a walk to make them from."""
        walking = self.plain & self.tagging.frames("walk")
        if self.steps or not walking.any():
            return self
        if self.library.body.four_legged:  # steps are laid over its own stand, and no clip is made
            stepping = copy(self)
            stepping.steps = self.standing is not None
            return stepping
        walking = self._style(walking, self.plain).home
        manner = measure_manner(self.library, self.graph, walking)
        if manner is None:
            return self
        trusted = self.tagging.keyed_idles | self.tagging.tagged("stand")
        library, graph = extended(manner, self.graph, walking, trusted)
        return Repertoire(library, graph, manner, self)

    def _style(self, wanted: Flags, allowed: Flags, any_posture: bool = False) -> Style:
        return style_of(self.graph, self.library.body.hip_height, wanted, allowed, any_posture)

    def widened(self, style: Style, frames: Flags) -> Style:
        return self._style(style.wanted, style.allowed | frames, style.any_posture)

    def staying_put(self, style: Style) -> Style | None:
        """A style that stands, with no other motion to lead through. None if it needs some."""
        frames = style.wanted if style.any_posture else style.wanted & self.still
        own = self._style(frames, frames, style.any_posture)
        return own if style.paces[1] < ON_THE_SPOT and own.inner.hub.any() else None

    def hurried(self, tags: str, style: Style) -> Style:
        """The style with running added, unless the tags forbid it."""
        wanted = style.wanted | (self.tagging.select(tags).wanted & self.tagging.frames("run"))
        return self._style(wanted, style.allowed, style.any_posture)

    def travel(
        self, tags: str, pace: float = 0.0, may_stand: bool = False, one_gait: bool = False
    ) -> Style:
        """Unless the tags say otherwise: a walk, or a run where the pace needs one.

        A pace between the two mixes them, unless `one_gait` has its stride changed to fit.
        """
        chosen = self.tagging.select(tags)
        walk, run, stand = (
            chosen.wanted & self.tagging.frames(gait) for gait in ("walk", "run", "stand")
        )

        def style(wanted: Flags) -> Style:
            usual = self.forward if chosen.by_name else self.typical
            typical = self._style(wanted & usual, chosen.allowed, chosen.by_name)
            # Unless that leaves a gait with nothing that can keep going.
            gaits = np.bitwise_or.reduce(self.tagging.gaits[typical.inner.endless])
            if not np.bitwise_or.reduce(self.tagging.gaits[wanted]) & PACES & ~gaits:
                return typical
            return self._style(wanted, chosen.allowed, chosen.by_name)

        if pace and self.library.body.four_legged:
            kinds = (run & self.tagging.frames(gait) for gait in ("trot", "gallop"))
            lasting = [own for own in kinds if own.any() and style(own).inner.endless.any()]
            run = min(lasting, key=lambda own: abs(np.log(style(own).paces[1] / pace)), default=run)
        # A name such as "wave" may be mostly standing, with a step or two at its ends.
        if may_stand and tags.strip() and stand.sum() > (walk | run).sum():
            return style(chosen.wanted)
        if not (walk | run).any():
            if may_stand:
                return style(chosen.wanted)
            what = f'the motion tagged "{tags}"' if tags.strip() else "the library's motion"
            raise RequestError(f"{what} stays on the spot, so it cannot get anywhere")
        if not (walk.any() and run.any()):
            return style(walk | run)
        walking = style(walk)
        if walk.sum() < 0.3 * run.sum() and (chosen.by_name or not walking.inner.endless.any()):
            return style(walk | run)
        if pace <= WALK_UP_TO * walking.paces[2]:
            return walking
        running = style(run)
        if running.inner.endless.any() and pace >= RUN_DOWN_TO * running.paces[0]:
            return running
        if not one_gait:
            return style(walk | run)
        reaches = BRISKEST * walking.paces[2], GENTLEST * running.paces[0]
        breaks = np.clip(RUNS_FROM * walking.hip_height, min(reaches), max(reaches))
        return running if pace > breaks and running.inner.endless.any() else walking

    @cached_property
    def plain(self) -> Flags:
        return self.tagging.plain

    @cached_property
    def anything(self) -> Style:
        return self._style(self.tagging.usable, self.tagging.usable, any_posture=True)

    @cached_property
    def typical(self) -> Flags:
        """All but the strides in another manner, which may only lead in and out."""
        odd = self.graph.frames.oddness > ANOTHER_MANNER * self.library.body.hip_height
        return ~odd | (self.tagging.gaits & Gait.STAND > 0)

    @cached_property
    def forward(self) -> Flags:
        """What is typical of any style that is asked for by name: it does not go crabwise."""
        crabwise = crabbing(self.source[1], self.gaits)
        return ~np.pad(crabwise, (0, len(self.graph.track) - len(crabwise)))

    @cached_property
    def still(self) -> Flags:
        """Where it may rest. A game's own idle is the only place, as its takes must join it."""
        still = self.graph.frames.still & self.plain & (self.tagging.gaits & Gait.STAND > 0)
        idle = still & self.tagging.keyed_idles
        return idle if idle.any() else still

    @cached_property
    def standing(self) -> Style | None:
        """The style of a wait, or None if the library cannot stand for as long as it likes."""
        style = self._style(self.still, self.plain)
        return style if style.inner.endless.any() else None

    @cached_property
    def waiting(self) -> Flags:
        """Where a walk may arrive in order to wait."""
        standing = self.standing
        lasting = np.zeros_like(self.still) if standing is None else standing.inner.endless
        return self.at_rest(lasting, -SETTLED // 2)

    @cached_property
    def resting(self) -> Flags:
        """Any plain standing: steps that are laid over it need not wait for a game's idle."""
        measured = self.graph.frames
        return measured.still & self.plain & (measured.oddness < self.plainest) | self.still

    @cached_property
    def pausing(self) -> Flags:
        """Where that can go on for as long as it likes."""
        return self._style(self.resting, self.resting).inner.endless

    @property
    def plainest(self) -> float:
        """Metres from the usual posture, up to which a stand is not a gesture."""
        return GESTURE_FROM * self.library.body.hip_height

    @cached_property
    def can_idle(self) -> bool:
        idle = self.still & (self.graph.frames.oddness < self.plainest)
        return bool(self._style(idle, self.plain).inner.endless.any())

    def at_rest(self, frames: Flags, offset: int) -> Flags:
        """The frames that have SETTLED still frames from this offset on, or else any still ones."""
        track, still, oddness = self.graph.track, frames & self.still, self.graph.frames.oddness
        still &= oddness <= max(self.plainest, oddness[still].min(initial=np.inf) + AS_PLAIN)
        first = np.clip(np.arange(len(track)) + offset, 0, max(len(track) - SETTLED - 1, 0))
        within = still & (track[first] == track) & (track[first + SETTLED] == track)
        for calm in (self.still & (self.graph.hips_speed < AT_REST), self.still):
            count = running_sum(calm.astype(int))
            lasting = within & (count[first + SETTLED + 1] - count[first] > SETTLED)
            if lasting.any():
                return lasting
        return still

    def frames_named(self, text: str) -> Flags:
        """Those of the clip of that name, or else those with these tags."""
        graph, tagging = self.graph, self.tagging
        named = np.array([clip is not None and clip.name == text for clip in tagging.clips])
        frames = named[graph.track] if named.any() else tagging.matching(*tagging.parse(text))
        frames = frames & tagging.in_use
        own = frames & ~graph.tracks.mirrored[graph.track]
        if not frames.any():
            raise RequestError(f'no clip that is switched on matches "{text}"')
        return own if own.any() else frames

    def _runs(self, frames: Flags) -> Iterator[Ints]:
        graph = self.graph
        for track in np.unique(graph.track[frames]):
            origin, stop = graph.tracks.bounds[track : track + 2]
            for first, end in zip(*spans(frames[origin:stop]), strict=True):
                yield np.arange(origin + first, origin + end)

    def whole(self, text: str, seed: int) -> Stretch:
        """One clip, or run of frames, that the text names: a clean one of some length, if any."""
        random, clean = np.random.default_rng(seed), self.graph.frames.clean

        def merit(rows: Ints) -> float:
            return float(clean[rows].mean() + 0.05 * random.random() - (len(rows) < RATE / 2))

        rows = max(self._runs(self.frames_named(text)), key=merit)
        return Stretch(int(rows[0]), max(len(rows) - 1, 1))

    def performance(
        self, text: str, before: Style, after: Style | None, seed: int
    ) -> Performance | None:
        """A clip that the text names, if the graph leads through one with little of it lost."""
        graph, frames = self.graph, self.frames_named(text)
        leads = np.isin(graph.track, graph.track[frames]) & graph.frames.clean
        style = self.widened(before, leads)
        way_in = style.cost_from(before.home)
        way_out = np.where(style.allowed, 0, np.inf)
        if after is not None:
            way_out = self.widened(after, leads).homeward.cost
        reached, returns = np.isfinite(way_in), np.isfinite(way_out)
        random = np.random.default_rng(seed)
        options, grace = [], graph.settings.half + 1
        for rows in self._runs(frames):
            ins, outs = rows[reached[rows]], rows[returns[rows]]
            # Within a blend's length of either end, go by whichever way is easiest.
            ins = ins[:grace][np.argsort(way_in[ins[:grace]], kind="stable")]
            outs = outs[-grace:][np.argsort(-way_out[outs[-grace:]], kind="stable")]
            if not (len(ins) and len(outs) and ins[0] < outs[-1]):
                continue
            first, last = int(ins[0]), int(outs[-1])
            share = min(1, (last - first + 6 * graph.settings.half) / len(rows))
            lost = (rows < first - 2 * grace) | (rows > last + 2 * grace)
            lost &= graph.frames.gaits[rows] & Gait.STAND > 0
            # Blends would leave little of a short clip, and no search gets through a glitch.
            shown = last - first >= LEAST_PERFORMED * len(rows) or len(rows) > SHORT_CLIP
            shown &= share >= LEAST_PERFORMED and lost.mean() <= MOST_SKIPPED
            detour = way_in[first] + way_out[last]
            if shown and detour < LONGEST_DETOUR and graph.frames.clean[first:last].all():
                merit = share + 0.05 * random.random() - (len(rows) < RATE / 2)
                options.append((merit - DETOUR * detour, first, last))
        return Performance(*max(options)[1:], leads) if options else None

    def likeness(self, poses: WorldPoses, at: int, fps: float) -> Floats:
        """For each frame, the cost of its difference from pose `at`, in feet and velocity."""
        body, frames = self.library.body, self.graph.frames
        ground = from_above(poses.heads[:, [leg.ankle for leg in body.legs] + [body.hips]])
        undo = facing(body, poses.heads[at]).conj()
        feet, velocity = (ground[at, :-1] - ground[at, -1]) * undo, slope(ground)[at] * fps * undo
        own = (
            frames.place[:, None]
            + np.c_[frames.feet, np.zeros(len(frames.feet))] * frames.facing[:, None]
        )
        lag = np.abs(slope(own) * RATE * frames.facing.conj()[:, None] - velocity)
        lag /= [OFF_FOOT_SPEED] * len(feet) + [OFF_HIPS_SPEED]
        return (lag**2).sum(axis=1) + ((np.abs(frames.feet - feet) / OFF_FOOT) ** 2).sum(axis=1)


@lru_cache(maxsize=2)
def repertoire_of(library: Library, graph: Graph) -> Repertoire:
    return Repertoire(library, graph)
