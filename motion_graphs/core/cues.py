"""What the character does on the way: looks, reaches, gestures, steps and key poses.

Places are in the library's metres. Frames count from the take's first, and a range has both its
ends; the easing lies outside it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .base.arrays import Flags, Floats, Ints
from .base.notices import UNMET, Notice
from .base.skeleton import WorldPoses
from .library.retarget.figure import Figure

UPPER, LEFT_ARM, RIGHT_ARM = "UPPER", "LEFT_ARM", "RIGHT_ARM"


@dataclass(frozen=True, eq=False)
class Prop:
    """An object that a cue is aimed at."""

    name: str
    places: Callable[[Ints], Floats]  # (frames, 3) by its own animation, if nobody carries it
    foot: float = 0.0  # how far that is above its lowest point
    parent: "Prop | None" = None  # the nearest above it that a cue carries

    def goes_with(self, other: "Prop") -> bool:
        return self is other or (self.parent is not None and self.parent.goes_with(other))


@dataclass(frozen=True, eq=False)
class RangeCue:
    name: str  # for messages, such as 'Cue 2, look at "Door"'
    first: int
    last: int | None


@dataclass(frozen=True, eq=False)
class Look(RangeCue):
    """With no `last` it holds until the next look, or to the end."""

    target: Prop
    gives_way: bool = False  # its `last` was not asked for, so it may end sooner for the next look


@dataclass(frozen=True, eq=False)
class Reach(RangeCue):
    """With no `last` it is a touch, or a carry to the end."""

    target: Prop
    side: int  # 0 is the left
    carry: bool = False


@dataclass(frozen=True, eq=False)
class Gesture(RangeCue):
    """With no `last` it plays once."""

    clip: str  # a name, or tags
    part: str = UPPER


@dataclass(frozen=True, eq=False)
class StepOn:
    name: str
    place: complex
    height: float
    side: int


@dataclass(frozen=True, eq=False)
class KeyPose:
    name: str
    frame: int
    pose: WorldPoses  # one frame, on the character's skeleton


@dataclass(frozen=True, eq=False)
class Cues:
    figure: Figure  # of the character's skeleton
    origin: int = 0  # the scene's frame at the take's start, for messages
    looks: tuple[Look, ...] = ()
    reaches: tuple[Reach, ...] = ()
    gestures: tuple[Gesture, ...] = ()
    steps: tuple[StepOn, ...] = ()
    poses: tuple[KeyPose, ...] = ()  # in the order of their frames
    # The height of the furniture under each of (points, 3), other than this prop. NaN for none.
    surface_under: Callable[[Floats, Prop], Floats] | None = None
    # The name of what lies between any of (lines, 2, 3) pairs of points, on about this frame, other
    # than this prop; and which lines it is on.
    in_the_way: Callable[[Floats, Prop, int], tuple[str, Flags]] | None = None
    # The take is part of a longer one, so a cue that lies before it, or after it, is not its own.
    begins_late: bool = False
    ends_early: bool = False


def is_unmet(name: str, notices: Iterable[Notice]) -> bool:
    """Whether the cue of this name fell short. Whatever is said of a cue begins with its name."""
    return any(own.severity == UNMET and own.text.startswith(name) for own in notices)
