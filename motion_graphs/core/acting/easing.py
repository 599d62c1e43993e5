"""How much of a cue shows on each frame."""

import numpy as np

from ..base.arrays import Floats


def gentle(share: Floats) -> Floats:
    """From 0 to 1 with the least jerk, as a person moves a hand."""
    share = np.clip(share, 0, 1)
    return share**3 * (10 - share * (15 - 6 * share))


def envelope(frames: Floats, first: float, last: float, before: float, after: float) -> Floats:
    """1 from first to last, and 0 from so many frames before and after."""
    return gentle(1 + (frames - first) / before) * gentle(1 - (frames - last) / after)


def window(count: int, first: float, last: float) -> slice:
    """Those of a take's frames that lie from first to last."""
    start = int(np.clip(np.floor(first), 0, count))
    return slice(start, int(np.clip(np.ceil(last) + 1, start, count)))
