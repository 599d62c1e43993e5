"""What a bake tells its caller. Lengths are in metres; take frames count from `frame_start`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .base.notices import Notice, all_met, texts


@dataclass(frozen=True)
class Piece:
    """A stretch of one clip that a take plays. A transition joins it to the next."""

    clip: str
    mirrored: bool
    first: int  # the clip's own frames, from 0
    last: int
    take_frame: int  # where it begins in the take
    key: int = 0  # of the clip, which outlasts its name
    bridged: bool = False  # the transition into it is a bridge
    made: bool = False  # from the actor's walk, and not captured


@dataclass(frozen=True)
class Arrival:
    name: str  # of the waypoint or target; empty for the end of a path
    take_frame: int
    miss: float
    late: float  # seconds; negative when early
    met: bool


@dataclass(frozen=True)
class Report:
    frames: int  # keys on each channel: one more than seconds times the frame rate
    seconds: float
    pieces: tuple[Piece, ...]
    miss: float  # from the hips to the last mark, on the last frame
    path_error: tuple[float, float] | None  # mean and worst, along a path
    foot_slide: float  # m/s
    # These two follow from the notices: see `with_notices`. The first release stored them alone.
    met: bool = True
    warnings: tuple[str, ...] = ()
    arrivals: tuple[Arrival, ...] = ()
    footfalls: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())  # take frames: left, right
    notices: tuple[Notice, ...] = ()
    fore_footfalls: tuple[tuple[int, ...], ...] = ()  # of an animal, whose hind feet are the pair

    @property
    def all_footfalls(self) -> tuple[tuple[int, ...], ...]:
        return self.footfalls + self.fore_footfalls

    def with_footfalls(self, feet: Iterable[Iterable[int]]) -> "Report":
        left, right, *fore = map(tuple, feet)
        return replace(self, footfalls=(left, right), fore_footfalls=tuple(fore))

    @property
    def transitions(self) -> int:
        return len(self.pieces) - 1

    def with_notices(self, notices: Iterable[Notice]) -> "Report":
        """With these in place of its own."""
        told = tuple(dict.fromkeys(notices))
        return replace(self, notices=told, met=all_met(told), warnings=texts(told))


def with_pieces(
    old: Sequence[Piece], new: Sequence[Piece], first: int, last: int, end: int
) -> list[Piece]:
    """The old pieces, which play until frame `end`, with the new from frame first to last."""
    heads, tails = [], []
    for piece, stop in zip(old, [*(piece.take_frame for piece in old[1:]), end], strict=True):
        rate = (piece.last - piece.first) / max(stop - piece.take_frame, 1)
        cut, resume = (
            piece.first + round(rate * (min(max(at, piece.take_frame), stop) - piece.take_frame))
            for at in (first, last)
        )
        if piece.take_frame < first:
            heads.append(replace(piece, last=cut))
        if stop > last:
            tails.append(replace(piece, first=resume, take_frame=max(piece.take_frame, last)))
    return [*heads, *new, *tails]
