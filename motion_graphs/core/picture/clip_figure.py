"""A clip as a figure on a card: playing, and as a row of stills."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ground, Ints
from ..base.signals import direction, smooth
from ..base.skeleton import from_above, to_world
from ..graph.measuring import main_joints
from ..library.library_model import Clip, Library
from ..library.sampling import facing, leg_joints, play
from .palette import Palette, faded
from .sketch import Label, Sketch, box_outlines

WIDTH, HEIGHT = 300.0, 330.0  # of the card, whose bottom left corner is at 0
FPS, LONGEST = 24, 20.0  # the preview's rate, and the seconds of a clip that it shows
STILLS = 6
SEEN_FROM, TILT = np.radians(35), 0.15  # round from the front; and how far it looks down
FOLLOWS = 0.5  # seconds by which the view lags the hips
THICK = 0.035  # hip heights to each side of a bone


@dataclass(frozen=True, eq=False)
class ClipFigure:
    name: str
    seconds: float
    points: Ground  # (frames, joints) in hip heights, from the floor under the hips
    depths: Floats  # (frames, joints) away from the viewer
    bones: Ints  # (bones, 2) joints
    sides: Ints  # (bones,) 0 on the centre line, 1 on the left and 2 on the right
    legs: Flags  # (bones,)
    head: int


def figure_of(library: Library, clip: Clip) -> ClipFigure:
    body, parents = library.body, library.skeleton.parents
    first, last = clip.first / clip.fps, clip.last % len(clip.poses) / clip.fps
    times = np.arange(first, min(last, first + LONGEST) + 1e-6, 1 / FPS)
    heads = to_world(parents, play(clip, times)).heads / body.hip_height
    ground = from_above(heads)
    ground -= smooth(ground[:, body.hips], FOLLOWS * FPS, keep_slope=True)[:, None]
    ground *= np.exp(1j * (SEEN_FROM - np.pi / 2)) / facing(body, heads[0])
    shown = np.flatnonzero(main_joints(library) & body.travels)
    joints, stems = set(shown.tolist()), []
    for joint in shown.tolist():
        above = int(parents[joint])
        while above >= 0 and above not in joints:
            above = int(parents[above])
        stems.append(body.hips if above < 0 else above)
    rest = to_world(parents, play(library.clips[0], np.zeros(1))).heads[0]
    left = ((from_above(rest) - from_above(rest[body.twins])) / facing(body, rest)).imag > 0
    sides = np.where(body.twins == np.arange(len(parents)), 0, 2 - left)
    middle = shown[sides[shown] == 0]
    return ClipFigure(
        name=clip.name,
        seconds=last - first,
        points=ground.real + 1j * (heads[..., 2] + TILT * ground.imag),
        depths=ground.imag,
        bones=np.c_[stems, shown],
        sides=sides[shown],
        legs=leg_joints(library)[shown],
        head=int(middle[rest[middle, 2].argmax()]) if len(middle) else body.hips,
    )


def draw_figure_card(figure: ClipFigure, lit: Flags, palette: Palette) -> Sketch:
    """All but the figure that plays. `lit` is the bones that count."""
    sketch, outline = Sketch(), box_outlines(0j, complex(WIDTH, HEIGHT), 6)
    sketch.polygons(outline[:, :-1], faded(palette.card, 0.97))
    sketch.lines(outline, 1.0, palette.edge)
    sketch.labels.append(Label(figure.name, complex(12, HEIGHT - 20), 12, palette.text, 0, 225))
    sketch.text(f"{figure.seconds:.1f} s", complex(WIDTH - 12, HEIGHT - 20), 11, palette.faint, 1)
    sketch.boxes(12 + 86j, WIDTH - 12 + 88j, palette.edge)
    for still, frame in enumerate(np.linspace(0, len(figure.points) - 1, STILLS).astype(int)):
        at = complex(12 + (WIDTH - 24) * (still + 0.5) / STILLS, 12)
        _draw_pose(sketch, figure, frame, at, 33, lit, palette)
    return sketch


def draw_playing(figure: ClipFigure, seconds: float, lit: Flags, palette: Palette) -> Sketch:
    sketch, frame = Sketch(), int(seconds * FPS) % len(figure.points)
    floor = WIDTH / 2 + 116j
    shadow = np.exp(2j * np.pi * np.arange(24) / 24)
    sketch.polygons(floor + 60 * (shadow.real + 1j * TILT * shadow.imag)[None], palette.unusable)
    _draw_pose(sketch, figure, frame, floor, 88, lit, palette)
    played = (frame + 1) / len(figure.points)
    sketch.boxes(12 + 86j, 12 + played * (WIDTH - 24) + 88j, palette.selected)
    return sketch


def _draw_pose(
    sketch: Sketch,
    figure: ClipFigure,
    frame: int,
    at: complex,
    size: float,
    lit: Flags,
    palette: Palette,
) -> None:
    points = at + size * figure.points[frame]
    order = np.argsort(-figure.depths[frame, figure.bones].mean(axis=1))
    tints = np.array([palette.text, palette.gaits[1], palette.gaits[2]])[figure.sides]
    tints = np.where(lit[:, None], tints, palette.edge)[order]
    starts, ends = points[figure.bones[order]].T
    # Each bone is a capsule: half a circle round either end.
    half = THICK * size * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 5))
    caps = direction(ends - starts + 1e-6)[:, None] * half
    sketch.polygons(np.c_[ends[:, None] + caps, starts[:, None] - caps], tints)
    neck = figure.bones[:, 1] == figure.head
    up = direction(points[figure.head] - points[figure.bones[neck, 0]] + 1e-6j).mean()
    tint = palette.text if lit[neck].all() else palette.edge
    sketch.discs(points[figure.head] + 0.06 * size * up, 0.11 * size, tint)
