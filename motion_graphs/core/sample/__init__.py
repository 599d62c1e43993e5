"""A synthetic library, to try the add-on with no files. It is computed, not captured."""

from ..library.assemble import adopt
from ..library.capture import Capture
from ..library.model import Library
from .figure import SKELETON
from .perform import FPS, perform
from .repertoire import WAVE, repertoire


def sample_captures() -> list[Capture]:
    poses = {name: perform(steps) for name, steps in repertoire().items()}
    poses["wave"] = perform(WAVE, wave=True)
    return [Capture(name, FPS, SKELETON, clip, metres_per_unit=1.0) for name, clip in poses.items()]


def sample_library() -> Library:
    """Standing, walks, jogs, turns, starts, stops and a wave, at 30 frames a second."""
    return adopt(sample_captures()).library
