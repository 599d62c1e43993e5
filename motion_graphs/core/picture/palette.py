"""Colours, as sRGB with alpha. Cool ones name gaits; green to orange is a transition's cost."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats

Colour = tuple[float, float, float, float]


def rgb(code: int) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, 1.0


@dataclass(frozen=True)
class Palette:
    card: Colour
    edge: Colour
    text: Colour
    faint: Colour  # text of the second rank
    selected: Colour
    route: Colour
    gaits: tuple[Colour, Colour, Colour]  # stand, walk, run
    unusable: Colour
    costs: tuple[Colour, ...]  # from a perfect match to the threshold, evenly spaced
    bridge: Colour
    added: Colour
    fault: Colour  # a glitch, a miss, or a disabled transition
    wire: float  # the opacity of a wire among many


DARK = Palette(
    card=rgb(0x2C3039),
    edge=rgb(0x4A505D),
    text=rgb(0xEEF0F4),
    faint=rgb(0x9CA4B4),
    selected=rgb(0xFFA733),
    route=rgb(0xFFFFFF),
    gaits=(rgb(0x8188A8), rgb(0x3B86D9), rgb(0xCF569B)),
    unusable=rgb(0x15161A),
    costs=(rgb(0x25C4A0), rgb(0x8FD35A), rgb(0xF2D045), rgb(0xFF8A3C)),
    bridge=rgb(0xC79BFF),
    added=rgb(0x5EE1FF),
    fault=rgb(0xFF5252),
    wire=0.22,
)
LIGHT = Palette(
    card=rgb(0xF8F9FB),
    edge=rgb(0x767C8A),
    text=rgb(0x14161B),
    faint=rgb(0x484F5E),
    selected=rgb(0xE56F00),
    route=rgb(0x0B0C10),
    gaits=(rgb(0xA4AAC6), rgb(0x68A9F0), rgb(0xEE8AC0)),
    unusable=rgb(0xDADCE2),
    costs=(rgb(0x00604E), rgb(0x3F7A10), rgb(0xA87800), rgb(0xD83F00)),
    bridge=rgb(0x6B1FD6),
    added=rgb(0x0057C2),
    fault=rgb(0xCE0F1E),
    wire=0.6,
)

# For the clips of a take, in order of appearance. None is red, which marks a miss.
CLIPS = tuple(
    map(rgb, (0x4DA3FF, 0xFFC93C, 0x2FD6A8, 0xC792FF, 0xFF9A4D, 0xA5DE4B, 0x5EE1FF, 0xF58FD0))
)
# For a distance map, from alike to unlike: it darkens evenly, so it reads without colour too.
DISTANCES = tuple(map(rgb, (0xFFF7C2, 0x8FDC8C, 0x2BA8A0, 0x2B62A0, 0x2A2A66, 0x12112A)))


def ramp(stops: tuple[Colour, ...], share: Floats) -> Floats:
    """(..., 4) the colours at these shares of the way along the stops."""
    knots = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(share, knots, channel) for channel in np.transpose(stops)], axis=-1)


def faded(colours: Colour | Floats, opacity: Floats | float) -> Floats:
    """Opacity broadcasts against all but the last axis."""
    return np.asarray(colours) * np.stack(np.broadcast_arrays(1, 1, 1, opacity), axis=-1)
