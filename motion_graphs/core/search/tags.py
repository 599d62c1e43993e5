"""Which frames a few words ask for. Tags come from clip names, measured gaits and the user."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.errors import RequestError
from ..base.signals import peak, spans
from ..graph.graph_model import GAIT_BITS, OF_ANIMALS, RATE, UNUSUAL, Gait, Graph
from ..library.library_model import Clip, Library

GAITS = {str(gait.name).lower(): gait for gait in Gait}
# Of a person, the animals' gaits are words like any other: a clip may be named for sitting.
MEASURED = {tag for tag, gait in GAITS.items() if not gait & OF_ANIMALS}
PACES = Gait.STAND | Gait.WALK | Gait.RUN
KIND_OF = {
    Gait.TROT: Gait.RUN,
    Gait.GALLOP: Gait.RUN,
    Gait.SIT: Gait.STAND | Gait.CROUCH,
    Gait.LIE: Gait.STAND | Gait.CROUCH,
}
SYNONYMS = {
    word: tag
    for tag, words in {
        "stand": "standing idle",
        "walk": "walking",
        "run": "running jog jogging",
        "turn": "turning",
        "backward": "backwards",
        "sidestep": "strafe sideways",
        "jump": "jumping",
        "crouch": "crouching",
        "wave": "waving",
    }.items()
    for word in words.split()
}
FILLERS = frozenset({"to", "and", "with", "the", "of", "take"})
NEUTRAL = frozenset(
    "normal neutral plain regular basic default standard natural casual slow brisk fast "  # noqa: SIM905
    "forward forwards fwd straight left right around curve start stop loop cycle clean".split()
)
PROPS = frozenset(
    "prop box crate carry carrying bag suitcase ball cup phone umbrella cane crutch cart "  # noqa: SIM905
    "sword shield gun rifle pistol torch".split()
)
MARKS_A_NAME = 0.25  # the share of a name's frames from which an unusual gait is what it means
# A crouch is held for a while, with the hips over the feet. The measured gait is anything low.
CROUCH_SECONDS, OVER_THE_FEET = 0.7, 0.4  # hip heights aside
SINKING = 0.35  # seconds at each end of the measured gait, which are the way down and up
OTHER_SIDE = {"left": "right", "right": "left"}


def tag_of(word: str) -> str:
    return SYNONYMS.get(word.casefold(), word.casefold())


def split_tags(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;]+", text) if word]


def asks_for_a_jog(text: str) -> bool:
    return any(word.casefold() in ("jog", "jogging") for word in split_tags(text))


@lru_cache(maxsize=4096)
def _name_words(name: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return frozenset(tag_of(word) for word in words if len(word) > 1 or not word.isascii())


@lru_cache(maxsize=4096)
def name_tags(name: str) -> frozenset[str]:
    """Of "Male1_B19_WalkToPickUpBox": male, pick, up and box. Gaits are measured instead."""
    return _name_words(name) - FILLERS - MEASURED


def _names_an_idle(name: str) -> bool:
    return _name_words(name) - {"loop", "cycle"} == {"stand"}


@dataclass(frozen=True, eq=False)
class Selection:
    wanted: Flags  # every word holds
    allowed: Flags  # those, and the plain motion that may lead into them and out
    by_name: bool  # some word is not a gait


class Tagging:
    def __init__(self, library: Library, graph: Graph) -> None:
        self.graph, self.hip_height = graph, library.body.hip_height
        self.measured = {
            tag: GAITS[tag] for tag in GAITS if library.body.four_legged or tag in MEASURED
        }
        by_key = {clip.key: clip for clip in library.clips}
        self.clips = [by_key.get(key) for key in graph.tracks.keys.tolist()]
        # For each tag, its runs of frames.
        self.runs: dict[str, list[slice]] = {}
        for track, clip in enumerate(self.clips):
            if clip is not None and clip.key >= 0:
                self._add_clip(track, clip)
        in_use = np.array([clip is not None and clip.enabled for clip in self.clips])
        self.in_use = in_use[graph.track]
        self.usable = graph.frames.clean & self.in_use

    def _add_clip(self, track: int, clip: Clip) -> None:
        tracks = self.graph.tracks
        first, stop = tracks.bounds[track : track + 2].tolist()

        def frame(of_clip: int) -> int:
            return first + round((of_clip / clip.fps - tracks.starts[track]) * RATE)

        tagged = [(tag, slice(first, stop)) for tag in name_tags(clip.name) - self.measured.keys()]
        for own in clip.tags:
            end = stop if own.last < 0 else min(stop, max(first, frame(own.last) + 1))
            rows = slice(max(first, frame(own.first)), end)
            tagged += [(tag_of(word), rows) for word in split_tags(own.words)]
        for tag, rows in tagged:
            tag = OTHER_SIDE.get(tag, tag) if tracks.mirrored[track] else tag
            self.runs.setdefault(tag, []).append(rows)

    @cached_property
    def gaits(self) -> Ints:
        """As measured, unless the user says otherwise."""
        gaits = self.graph.frames.gaits.astype(GAIT_BITS)
        for tag, gait in self.measured.items():
            for rows in self.runs.get(tag, ()):
                if gait & (PACES | OF_ANIMALS):
                    gaits[rows] &= GAIT_BITS(Gait.TURN)
        for tag, gait in self.measured.items():
            for rows in self.runs.get(tag, ()):
                gaits[rows] |= GAIT_BITS(gait | KIND_OF.get(gait, 0))
        return gaits

    def frames(self, tag: str) -> Flags:
        return self.gaits & GAITS[tag] > 0 if tag in self.measured else self.tagged(tag)

    def tagged(self, tag: str) -> Flags:
        """By a clip's name or by the user, and not by measurement."""
        flags = np.zeros(len(self.usable), bool)
        for rows in self.runs.get(tag, ()):
            flags[rows] = True
        return flags

    @cached_property
    def crouching(self) -> Flags:
        """The low frames, less lying, crawling, sitting and the dip of a leap or a sharp turn."""
        aside = np.abs(self.graph.frames.feet.mean(axis=1)) / self.hip_height
        low = ~peak(~self.frames("crouch"), SINKING * RATE)
        flags = low & (aside < OVER_THE_FEET) & ~self.frames("jump")
        for first, stop in zip(*spans(flags), strict=True):
            flags[first:stop] = stop - first >= CROUCH_SECONDS * RATE
        return flags | self.tagged("crouch")

    @cached_property
    def known(self) -> list[str]:
        present = np.bitwise_or.reduce(self.gaits)
        gaits = [tag for tag, gait in GAITS.items() if present & gait]
        return gaits + sorted(self.runs.keys() - self.measured.keys())

    def parse(self, text: str) -> tuple[set[str], set[str]]:
        """The tags that must hold, and those that must not."""
        required: set[str] = set()
        barred: set[str] = set()
        for word in split_tags(text):
            tag = tag_of(word.removeprefix("-"))
            if tag not in self.measured and tag not in self.runs:
                known = ", ".join(self.known)
                raise RequestError(f'unknown tag "{word.removeprefix("-")}". Known tags: {known}')
            (barred if word.startswith("-") else required).add(tag)
        return required, barred

    def matching(self, required: set[str], barred: set[str]) -> Flags:
        flags = np.ones(len(self.usable), bool)
        for tag in required:
            flags &= self.crouching if tag == "crouch" else self.frames(tag)
        return flags & ~self._any(barred)

    def _any(self, tags: set[str]) -> Flags:
        return np.logical_or.reduce([np.zeros_like(self.usable), *map(self.frames, tags)])

    @cached_property
    def _left_out(self) -> list[tuple[set[str], Flags]]:
        """The kinds of motion that stay out unless named: their tags, and their frames."""
        kinds = [{tag} for tag, gait in GAITS.items() if gait & UNUSUAL]
        if "sprint" in self.runs and (self.frames("run") & ~self.frames("sprint")).any():
            kinds.append({"sprint"})  # too fast to turn, where there is any other run
        return [(tags, self._any(tags)) for tags in (*kinds, self.runs.keys() & PROPS)]

    @property
    def keyed_idles(self) -> Flags:
        """Loops that an animator keyed, and named as the plain idle."""
        keyed = [bool(clip and clip.captured and _names_an_idle(clip.name)) for clip in self.clips]
        return np.array(keyed)[self.graph.track]

    @property
    def descriptions(self) -> Ints:
        """For each frame, how many of its tags may say that it is done in a special way."""
        unusual = {tag for tag, gait in GAITS.items() if gait & UNUSUAL}
        named = [len(unusual & _name_words(clip.name)) if clip else 0 for clip in self.clips]
        counts = np.array(named)[self.graph.track]
        for tag in self.runs.keys() - NEUTRAL - self.measured.keys():
            counts += self.frames(tag)
        return counts

    @cached_property
    def props(self) -> Flags:
        return self._any(self.runs.keys() & PROPS)

    @cached_property
    def plain(self) -> Flags:
        return self.usable & ~np.logical_or.reduce([frames for _, frames in self._left_out])

    def select(self, text: str) -> Selection:
        required, barred = self.parse(text)
        # To ask for a sit is to ask for the crouch that it is a kind of.
        named = required | {
            "crouch" for tag in required & self.measured.keys() if tag in ("sit", "lie")
        }
        wanted = matched = self.matching(required, barred) & self.usable
        by_name = bool(required - self.measured.keys())
        for tags, frames in self._left_out:
            # To ask for "skip" is to ask for the jumps that a skip is made of.
            share = frames[matched].mean() if by_name and matched.any() else 0
            if share > min(max(MARKS_A_NAME, 2 * frames.mean()), 0.9) and (wanted & frames).any():
                wanted = wanted & frames
            elif named.isdisjoint(tags):
                wanted = wanted & ~frames
        if not wanted.any():
            known = ", ".join(self.known)
            raise RequestError(
                f'the tags "{text}" exclude every frame. Known tags: {known}'
                if text.strip()
                else f"the graph has no plain forward motion. Ask by tag for what it has: {known}"
            )
        never = self._any({tag for tag in barred if not GAITS.get(tag, 0) & PACES})
        return Selection(wanted, wanted | (self.plain & ~never), by_name)
