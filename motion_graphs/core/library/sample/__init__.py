"""A synthetic library, to try the add-on with no files. It is computed, not captured."""

from ..assemble import adopt
from ..capture import Capture
from ..library_model import Library
from .sample_clips import WAVE, repertoire
from .sample_poses import FPS, perform
from .sample_sit import sitting
from .sample_skeleton import SKELETON


def sample_captures() -> list[Capture]:
    poses = {name: perform(steps, seed) for seed, (name, steps) in enumerate(repertoire().items())}
    poses["wave"] = perform(WAVE, wave=True)
    poses["sit"] = sitting()
    return [Capture(name, FPS, SKELETON, clip, metres_per_unit=1.0) for name, clip in poses.items()]


def sample_library() -> Library:
    """Standing, walks, jogs, turns, starts, stops, a wave and a sit, at 30 frames a second."""
    return adopt(sample_captures()).library
