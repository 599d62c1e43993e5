"""A clip on its way into a library."""

from dataclasses import dataclass

from ..base.skeleton import Poses, Skeleton


@dataclass(frozen=True, eq=False)
class Capture:
    """One clip as its source has it, in any units and axes."""

    name: str
    fps: float
    skeleton: Skeleton
    poses: Poses
    metres_per_unit: float = 0.0  # what the source claims; 0 where it does not say
