"""The place on the ground that a character carries along: what an engine calls root motion."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.laps import continued
from ..base.signals import peak, smooth
from ..base.skeleton import WorldPoses, at_height, from_above
from ..library.library_model import Body
from ..library.sampling import facing, foot_points
from ..search.path import Path

SWAY_SECONDS = 0.3  # a blur this wide leaves the sway of each step to the hips
STRIDE_SECONDS = 0.5  # within this of any moment, a foot is on the ground
LEVEL = 0.08  # hip heights: ground that varies by less is a floor
STRAFE = np.pi / 4  # a cycle faces along its path, or a whole number of these from that


class GroundTrack(NamedTuple):
    places: Floats  # (frames, 3)
    headings: Floats  # (frames,) radians from -Y


def ground_track(body: Body, motion: WorldPoses, fps: float) -> GroundTrack:
    """Both ends are the hips' own, so that takes which meet there have roots that meet."""
    blur = SWAY_SECONDS * fps
    places = smooth(from_above(motion.heads[:, body.hips]), blur, keep_slope=True)
    headings = smooth(np.unwrap(np.angle(1j * facing(body, motion.heads))), blur, keep_slope=True)
    lowest = foot_points(body, motion)[..., 2].min(axis=(1, 2))
    ground = -peak(-lowest, STRIDE_SECONDS * fps)
    ground = smooth(peak(ground, STRIDE_SECONDS * fps), blur)
    level = np.abs(ground).max() < LEVEL * body.hip_height
    return GroundTrack(at_height(places, 0.0 if level else ground), headings)


def cycle_track(
    body: Body, motion: WorldPoses, fps: float, path: Path, progress: Floats
) -> GroundTrack:
    """Exactly along the path, where `progress` is about how far each frame has come.

    An engine repeats the root's travel, so the least twist of the hips in it would steer the
    character off its course.
    """
    hips, blur = from_above(motion.heads[:, body.hips]), SWAY_SECONDS * fps
    point, tangent = path.at(progress)
    progress = progress + ((hips - point) * tangent.conj()).real
    margin = int(3 * blur) + 1
    progress = smooth(continued(progress + 0j, 1 + 0j, margin).real, blur)[margin:-margin]
    shares = (progress - progress[0]) / (progress[-1] - progress[0])
    knots = np.linspace(0, 1, len(path.points))
    courses = np.interp(shares, knots, np.unwrap(np.angle(1j * path.tangents)))
    aside = np.angle((1j * facing(body, motion.heads) * np.exp(-1j * courses)).mean())
    places = at_height(np.interp(shares, knots, path.points))
    return GroundTrack(places, courses + STRAFE * np.round(aside / STRAFE))


def direct_track(body: Body, motion: WorldPoses, fps: float, ends: GroundTrack) -> GroundTrack:
    """Straight from the first of two places and headings to the second, in step with the hips."""
    own = ground_track(body, motion, fps)
    way, turn = ends.places[1] - ends.places[0], ends.headings[1] - ends.headings[0]
    places = ends.places[0] + _shares(own.places @ way)[:, None] * way
    return GroundTrack(places, ends.headings[0] + _shares(own.headings * turn) * turn)


def _shares(values: Floats) -> Floats:
    """From 0 to 1 as the values rise, and never back."""
    risen = np.maximum.accumulate(np.minimum(values, values[-1])) - values[0]
    return risen / risen[-1] if risen[-1] > 0 else np.zeros(len(values))
