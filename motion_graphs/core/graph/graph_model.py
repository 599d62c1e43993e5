"""What a graph holds. A frame here is one of the graph's own: RATE a second, all clips in a row."""

from dataclasses import dataclass, fields
from enum import IntFlag
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from .distance import stacked

RATE = 30  # frames a second, for analysis and search; a bake samples the clips' own frames


class Gait(IntFlag):
    """A frame is one of the first three, and any of the others."""

    STAND = 1
    WALK = 2
    RUN = 4
    TURN = 8
    BACKWARD = 16
    SIDESTEP = 32
    JUMP = 64
    CROUCH = 128
    # Of animals only: two kinds of run, and two of crouch.
    TROT = 256
    GALLOP = 512
    SIT = 1024
    LIE = 2048


GAIT_BITS = np.uint16  # the first release stored 8
OF_ANIMALS = Gait.TROT | Gait.GALLOP | Gait.SIT | Gait.LIE
UNUSUAL = Gait.BACKWARD | Gait.SIDESTEP | Gait.JUMP | Gait.CROUCH  # left out unless asked for
USUAL_POSTURE = 0.14  # hip heights of `Frames.oddness` that nobody would notice


@dataclass(frozen=True)
class Settings:
    threshold: float = 0.0  # RMS metres at a walk; 0 is automatic
    mirror: bool = True
    window: float = 1 / 3  # seconds compared, and blended

    @property
    def half(self) -> int:
        """Frames to each side of a window's middle one."""
        return max(1, round(self.window * RATE / 2))


@dataclass(frozen=True, eq=False)
class Tracks:
    """Each enabled clip as trimmed, and then each again as its mirror image."""

    keys: Ints
    mirrored: Flags
    starts: Floats  # seconds into the clip
    bounds: Ints  # (tracks + 1,) the first frame of each


@dataclass(frozen=True, eq=False)
class Frames:
    """What was measured on each frame, in its clip's own space."""

    place: Ground  # of the hips
    sway: Ground  # of the hips from their line of travel
    velocity: Ground  # along that line, m/s
    facing: Ground
    feet: Ground  # (frames, legs) the ankles from the hips, with the facing along X
    ground: Floats  # the height of the floor underfoot: a capture's is seldom quite level
    contacts: Flags  # (frames, side, 2) the heel, and the ball, is planted
    gaits: Ints
    still: Flags  # standing with both feet down and the hips at rest
    clean: Flags  # no glitch here
    oddness: Floats  # metres from the library's usual posture in this gait

    @property
    def four_legged(self) -> bool:
        return self.feet.shape[1] == 4

    @cached_property
    def pace(self) -> Floats:
        return np.abs(self.velocity)


@dataclass(frozen=True, eq=False)
class Transitions:
    """Each blends from one clip into another, with its source and target frames at the middle."""

    source: Ints
    target: Ints
    distance: Floats  # RMS metres: the square root of D over the window's total weight
    level: Floats  # the distance as it would be at a walk: what the threshold is held against
    turn: Ground  # lays the target's clip onto the source's
    shift: Ground  # of the hips at the cut, in the source's space
    half: Ints  # frames of blend to each side of the cut
    # (transitions, 2) how fast the source plays as it fades out, and the target as it fades in.
    rates: Floats
    bridge: Flags

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, chosen: Ints | Flags | slice) -> "Transitions":
        rows = np.arange(len(self))[chosen]  # one search of a mask serves every column
        return Transitions(*(getattr(self, f.name).take(rows, axis=0) for f in fields(self)))

    def __add__(self, other: "Transitions") -> "Transitions":
        return stacked([self, other])

    @property
    def leave(self) -> Ints:
        """The last frame before the blend."""
        return self.source - self.half

    @property
    def land(self) -> Ints:
        """The first frame after the blend."""
        return self.target + self.half


@dataclass(frozen=True)
class ClipUsage:
    key: int
    usable: float  # the share of its frames that a take can reach from a walk, and walk on from
    reason: str  # why not the rest
    gaits: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Graph:
    settings: Settings
    threshold: float  # the one in force
    tracks: Tracks
    frames: Frames
    # Bridges, and local minima up to somewhat past the threshold, so that it can be tried higher.
    candidates: Transitions
    floor: Floats  # (side, 2) the heights of the ankle and the ball in a flat, planted foot
    usage: tuple[ClipUsage, ...] = ()
    warnings: tuple[str, ...] = ()
    weights: Floats | None = None  # of the joints: a rebuild keeps old pairs only if they match

    @cached_property
    def transitions(self) -> Transitions:
        """The bridges and the candidates that pass the threshold, in order of source frame."""
        found = self.candidates
        chosen = np.flatnonzero(found.bridge | (found.level <= self.threshold))
        return found[chosen[np.argsort(found.source[chosen], kind="stable")]]

    @property
    def transition_count(self) -> int:
        return len(self.transitions)

    @cached_property
    def track(self) -> Ints:
        """The track that each frame belongs to."""
        return np.repeat(np.arange(len(self.tracks.keys)), np.diff(self.tracks.bounds))

    @property
    def originals(self) -> int:
        """How many frames come before their mirror images, which are in the same order."""
        tracks = self.tracks
        return int(tracks.bounds[np.count_nonzero(~tracks.mirrored & (tracks.keys >= 0))])

    @cached_property
    def made(self) -> Flags:
        """The frames that were made, not captured. A stored graph has none: see `footwork`."""
        return self.tracks.keys[self.track] < 0

    @cached_property
    def hips_speed(self) -> Floats:
        """m/s from each frame to the next, with all of the hips' sway and surge."""
        speed = np.abs(np.diff(self.frames.place, append=0)) * RATE
        last = self.tracks.bounds[1:] - 1
        speed[last] = speed[last - 1]
        return speed

    @cached_property
    def paces_around(self) -> Floats:
        """(3, frames) m/s a third of a second before each frame, on it, and as long after."""
        at = np.arange(len(self.track)) + np.array([[-RATE // 3], [0], [RATE // 3]])
        bounds = self.tracks.bounds
        return self.frames.pace[np.clip(at, bounds[self.track], bounds[self.track + 1] - 1)]

    def clip_seconds(self, frames: Floats, track: Ints) -> Floats:
        """How far into their clip these frames, which may be fractional, lie."""
        return self.tracks.starts[track] + (frames - self.tracks.bounds[track]) / RATE
