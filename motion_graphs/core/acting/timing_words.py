"""When something happens, as a message says it."""

from ..base.arrays import Flags, Ints
from ..base.signals import spans


def longest_run(frames: Ints, among: Flags) -> str:
    """Of those that are flagged, as "frames 10 to 20"."""
    start, stop = max(zip(*spans(among), strict=True), key=lambda run: run[1] - run[0])
    first, last = frames[[start, stop - 1]]
    return f"frame {first}" if first == last else f"frames {first} to {last}"
