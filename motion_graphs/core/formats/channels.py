"""From a table of channel values, one row a frame, to clips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Ints, Quats
from ..base.notices import Notice
from ..base.skeleton import Poses
from ..library.capture import Capture
from ..library.sampling import mix
from .limits import MAX_VALUE
from .text import Text

LONGEST_GAP = 0.25  # seconds: a longer gap could hide a step, so it splits the clip instead

# One joint's rotation channels as (axis, column), outermost first.
Turns = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class FileClips:
    """What was read from capture files."""

    captures: tuple[Capture, ...]
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    values: Floats  # (frames, channels); NaN where the capture was lost
    lines: Ints  # (frames,) where each frame begins in the file
    notices: tuple[Notice, ...] = ()


def euler_rotations(values: Floats, turns: Sequence[Turns], radians_per_unit: float) -> Quats:
    """(frames, joints, 4). Joints that share a rotation order are worked out together."""
    rotations = np.empty((len(values), len(turns), 4), np.float32)
    by_order: dict[tuple[int, ...], list[int]] = {}
    for joint, own in enumerate(turns):
        by_order.setdefault(tuple(axis for axis, _ in own), []).append(joint)
    for order, joints in by_order.items():
        q = [np.full((len(values), len(joints)), part, np.float32) for part in quat.IDENTITY]
        for step, axis in enumerate(order):
            columns = [turns[joint][step][1] for joint in joints]
            half = (values[:, columns] * (radians_per_unit / 2)).astype(np.float32)
            cos, sin = np.cos(half), np.sin(half)
            # A product with a turn about one axis mixes the components in two pairs.
            a, b, c = 1 + axis, 1 + (axis + 1) % 3, 1 + (axis + 2) % 3
            q[0], q[a] = q[0] * cos - q[a] * sin, q[a] * cos + q[0] * sin
            q[b], q[c] = q[b] * cos + q[c] * sin, q[c] * cos - q[b] * sin
        rotations[:, joints] = np.stack(q, axis=-1)
    return rotations


def whole_stretches(
    text: Text, table: Table, fps: float, pose: Callable[[Floats], Poses]
) -> tuple[list[Poses], tuple[Notice, ...]]:
    """The poses, with short runs of lost frames interpolated, and split at the long runs."""
    whole = (np.abs(table.values) < MAX_VALUE).all(axis=1)
    if whole.all():
        return [pose(table.values)], table.notices
    first_lost = int(table.lines[whole.argmin()])
    if not whole.any():
        raise text.fault(first_lost, "every frame has a value that is not a number (NaN)")
    kept = np.flatnonzero(whole)
    cuts = np.flatnonzero(np.diff(kept) - 1 > max(1, LONGEST_GAP * fps)) + 1
    runs = np.split(kept, cuts)
    runs = [run for run in runs if len(run) > LONGEST_GAP * fps] or [max(runs, key=len)]
    remark = f"left out {(~whole).sum()} of {len(whole)} frames, which have missing values (NaN)"
    if any(run[-1] - run[0] >= len(run) for run in runs):
        remark += "; short gaps are bridged"
    if len(runs) > 1:
        remark += f"; long gaps part the clip into {len(runs)}"
    stretches = [_gaps_filled(pose(table.values[run]), run) for run in runs]
    return stretches, (*table.notices, text.notice("missing_values", first_lost, remark))


def _gaps_filled(poses: Poses, frames: Ints) -> Poses:
    place = np.interp(np.arange(frames[0], frames[-1] + 1), frames, np.arange(len(frames)))
    before, after = poses[np.floor(place).astype(int)], poses[np.ceil(place).astype(int)]
    return mix(before, after, (place % 1).astype(np.float32))


def named_parts(name: str, parts: list[Poses]) -> list[tuple[str, Poses]]:
    """Each with its clip's name, which is numbered if gaps split the capture."""
    return [(f"{name}_part{n}" if parts[1:] else name, part) for n, part in enumerate(parts, 1)]
