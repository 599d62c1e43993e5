"""What the tree shows: a card for each clip, or in a large library for each group of clips."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.signals import ranges
from ..graph.graph_model import Gait
from ..search.tags import NEUTRAL, name_tags, split_tags, tag_of
from .atlas import Atlas

MOST_CLIPS = 60  # more cards than this cannot be read on one screen
MOST_GROUPS = 24  # by tag, before the large ones are split
GROUP_SIZE = 40  # clips that an opened group shows
NOTABLE = 0.15  # the share of a clip that makes a gait one of its own

# In the order in which a character passes through them, which is a circle.
SECTIONS = ("Stand", "Stand and walk", "Walk", "Walk and run", "Run", "Run and stand")
# What a group in each is called; and the measured gaits that set one apart, the most telling first.
_KINDS = ("Standing", "Starts, stops", "Walks", "Pace changes", "Runs", "Run starts, stops")
_MANNERS = {
    Gait.BACKWARD: "backward",
    Gait.SIDESTEP: "sideways",
    Gait.TURN: "turning",
    Gait.JUMP: "jumping",
    Gait.CROUCH: "low",
}
# Words of a name that say nothing of the motion, or nothing that a gait does not.
_IDLE_WORDS = NEUTRAL | {"male", "female", "man", "woman", "actor", "subject"}
_IDLE_WORDS |= {"back", "side", "step", "up", "down"}
_SECTION_OF_PACES = np.array([2, 0, 2, 1, 4, 5, 3, 5])  # by the bits of STAND, WALK and RUN


@dataclass(frozen=True)
class ClipCard:
    name: str  # outlasts a rebuild and a rename
    title: str
    tags: str
    section: int
    tracks: tuple[int, ...]  # its strip is these, end to end
    group: str = ""  # the group that it is, or that it was opened from
    closed: bool = False  # it is a group


class Deck:
    """The cards, in order, and where each of the graph's frames lies on them."""

    def __init__(self, atlas: Atlas, opened: str = "") -> None:
        self.atlas = atlas
        self.cards = _make_cards(atlas, opened)
        tracks = np.array([track for card in self.cards for track in card.tracks])
        counts = np.diff(atlas.bounds)[tracks]
        self.order = ranges(atlas.bounds[tracks], counts)[0]  # frames, as the strips show them
        owners = np.repeat(np.arange(len(self.cards)), [len(card.tracks) for card in self.cards])
        self.lengths = np.bincount(owners, counts).astype(int)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.card, self.offset = np.zeros((2, atlas.frame_count), int)
        self.offset[self.order], self.card[self.order] = ranges(0 * self.lengths, self.lengths)

    def locate(self, frames: Floats) -> tuple[Ints, Floats]:
        """Each frame's card, and the share of the way along its strip."""
        nearest = np.round(frames).astype(int)
        own = nearest % self.atlas.frame_count
        card = self.card[own]
        return card, (self.offset[own] + frames - nearest + 0.5) / self.lengths[card]

    def frame_at(self, card: Ints | int, share: Floats | float) -> Ints:
        length = self.lengths[card]
        return self.order[self.starts[card] + np.clip(share * length, 0, length - 1).astype(int)]

    @cached_property
    def link_cards(self) -> tuple[Ints, Ints]:
        links = self.atlas.links
        return self.card[links.source], self.card[links.target]


def _make_cards(atlas: Atlas, opened: str) -> tuple[ClipCard, ...]:
    gaits, counts = atlas.gaits[: atlas.frame_count], np.diff(atlas.bounds)
    held: Ints = np.zeros(len(counts), int) + sum(
        int(gait) * (np.add.reduceat((gaits & gait > 0) * 1, atlas.bounds[:-1]) >= NOTABLE * counts)
        for gait in Gait
    )
    sections = _SECTION_OF_PACES[held & 7].tolist()
    measured = {bits: _gait_names(bits) for bits in np.unique(held).tolist()}
    own = [[tag_of(w) for tag in clip.tags for w in split_tags(tag.words)] for clip in atlas.clips]

    def clip_card(track: int, group: str = "") -> ClipCard:
        clip = atlas.clips[track]
        tags = ", ".join(dict.fromkeys([*own[track], *measured[held[track]]]))
        return ClipCard(f"clip {clip.key}", clip.name, tags, sections[track], (track,), group)

    by_name = sorted(range(len(atlas.clips)), key=lambda track: atlas.clips[track].name.casefold())
    if len(by_name) <= MOST_CLIPS:
        return tuple(sorted(map(clip_card, by_name), key=lambda card: card.section))

    named = [_name_words(clip.name) for clip in atlas.clips]
    # A word that most names have is the actor's, or the collection's.
    uses = Counter(word for some in named for word in some)
    words = [
        [*mine, *[word for gait, word in _MANNERS.items() if bits & gait][:1]]
        + [word for word in some if uses[word] <= len(named) / 2]
        for mine, bits, some in zip(own, held.tolist(), named, strict=True)
    ]
    cards = []
    for section, title, tracks in _groups(by_name, sections, words):
        name = f"group {section} {title}"
        if name == opened:
            cards += [clip_card(track, name) for track in tracks]
            continue
        size = f"{len(tracks)} clips"
        group = ClipCard(name, title, size, section, tuple(tracks), name, closed=True)
        cards.append(group if len(tracks) > 1 else clip_card(tracks[0]))
    return tuple(cards)


def _gait_names(bits: int) -> list[str]:
    return [str(gait.name).lower() for gait in Gait if bits & gait]


def _name_words(name: str) -> list[str]:
    """The tags in a clip's name, in their order there."""
    return sorted(name_tags(name) - _IDLE_WORDS, key=lambda tag: (name.casefold().find(tag), tag))


def _groups(
    tracks: list[int], sections: list[int], words: list[list[str]]
) -> list[tuple[int, str, list[int]]]:
    """Groups clips by gait, and then by as many of the commonest tags as MOST_GROUPS allows."""
    uses = Counter(word for own in words for word in dict.fromkeys(own))
    telling: set[str] = set()

    def grouped(by: set[str]) -> dict[tuple[int, frozenset[str]], list[int]]:
        groups = defaultdict(list)
        for track in tracks:
            groups[sections[track], frozenset(by.intersection(words[track]))].append(track)
        return groups

    for word, count in uses.most_common(MOST_GROUPS):
        if 1 < count < len(tracks) and len(grouped(telling | {word})) <= MOST_GROUPS:
            telling.add(word)
    found = []
    for (section, tags), members in grouped(telling).items():
        title = ", ".join(w for w in dict.fromkeys(words[members[0]]) if w in tags)
        title = f"{_KINDS[section]}: {title}" if title else _KINDS[section]
        size = max(GROUP_SIZE, len(tracks) // MOST_CLIPS)
        parts = np.array_split(members, -(-len(members) // size))
        for number, part in enumerate(parts, 1):
            found.append((section, title, number, len(parts), part.tolist()))
    return [
        (section, f"{title} {number}/{of}" if of > 1 else title, part)
        for section, title, number, of, part in sorted(found)
    ]
