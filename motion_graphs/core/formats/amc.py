"""Acclaim motion (.amc) files: for each frame its number, then a line for each bone."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import accumulate

import numpy as np

from ..base import quat
from ..base.arrays import Flags, Floats, Ints
from ..base.notices import Notice
from ..base.skeleton import Poses
from ..library.capture import Capture
from .asf import DEGREE, Asf, parted, unpunctuated
from .channels import FileClips, Table, euler_rotations, named_parts, whole_stretches
from .limits import FPS_RANGE, MAX_JOINTS, too_long
from .text import Text, plain_numbers, quoted

USUAL_RATE = 120.0  # frames a second, as in CMU's files, which do not state theirs
_PREAMBLE = re.compile(r"(?:\s|[#:][^\n]*)*+")
_ANGLES = re.compile(r"^\s*:(radians|degrees)", re.IGNORECASE | re.MULTILINE)
_RATE = re.compile(r"^[ \t]*:samples-per-second([^\n#]*)", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)#[^\n]*")


def read_amc(text: Text, name: str, asf: Asf, fps: float) -> FileClips:
    """A rate that the file states replaces the usual `fps`, but no other."""
    match = _PREAMBLE.match(text.content)
    preamble = match[0] if match else ""
    body, first_line = text.content[len(preamble) :], preamble.count("\n") + 1
    if "#" in body:
        body = _COMMENT.sub("", body)
    table = _read_frames(text, asf, unpunctuated(body).rstrip().split("\n"), first_line)

    radians_per_unit = asf.radians_per_unit
    if angles := _ANGLES.search(preamble):
        radians_per_unit = DEGREE if angles[1].lower() == "degrees" else 1.0
    pose = partial(_poses, asf, radians_per_unit)
    stated = _stated_rate(text, preamble) or fps
    fps = stated if fps == USUAL_RATE else fps
    stretches, notices = whole_stretches(text, table, fps, pose)
    if stated != fps:
        remark = f"{text.name}: read at {fps:g} frames a second, but the file says {stated:g}"
        notices += (Notice("frame_rate", remark),)
    if any("l" in own for own in asf.freedoms):
        remark = f"{text.name}: its bone length channels are ignored"
        notices += (Notice("ignored_channels", remark),)
    parts = named_parts(name, stretches)
    captures = (Capture(part, fps, asf.skeleton, own, asf.metres_per_unit) for part, own in parts)
    return FileClips(tuple(captures), notices)


def _stated_rate(text: Text, preamble: str) -> float | None:
    if not (match := _RATE.search(preamble)):
        return None
    line = preamble.count("\n", 0, match.start()) + 1
    (rate,) = text.numbers(line, unpunctuated(match[1]), 1, "the frame rate")
    if not FPS_RANGE[0] <= rate <= FPS_RANGE[1]:
        raise text.fault(line, f"the frame rate must be {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}")
    return rate


def _first_columns(asf: Asf) -> list[int]:
    """Where each joint's channels begin in the table; and last, the table's width."""
    return [0, *accumulate(map(len, asf.freedoms))]


def _sort_rows(rows: list[str]) -> tuple[list[int], dict[str, list[int]]]:
    """The rows that number a frame, and for each first word the rows that begin with it."""
    period = next((n for n, row in enumerate(rows[1:MAX_JOINTS], 1) if row.strip().isdigit()), 0)
    if period and len(rows) % period == 0 and "".join(rows[::period]).isdigit():
        # Nearly always, each frame lists the same bones in the same order.
        frames = len(rows) // period
        names = [row.partition(" ")[0] for row in rows[1:period]]
        if (
            len(set(names)) == len(names)
            and all(rows[::period])
            and all(
                name.isidentifier()
                and "\n".join(["", *rows[n::period]]).count(f"\n{name} ") == frames
                for n, name in enumerate(names, 1)
            )
        ):
            starts, *own = (list(range(n, len(rows), period)) for n in range(period))
            return starts, dict(zip(names, own, strict=True))
    starts = []
    found: dict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        if words := row.split(None, 1):
            (starts if len(words) == 1 and words[0].isdigit() else found[words[0]]).append(index)
    return starts, found


def _read_frames(text: Text, asf: Asf, rows: list[str], first_line: int) -> Table:
    """Gathers each bone's lines, and reads them in one go."""
    joints = {name.lower(): joint for joint, name in enumerate(asf.skeleton.names)}
    starts, found = _sort_rows(rows)
    if not starts or starts[0] != 0:
        seen = quoted(rows[0]) if rows[0] else "the file ends"
        raise text.fault(first_line, f"{seen} where an AMC file has its first frame number")
    if cause := too_long(len(starts), len(joints)):
        raise text.fault(first_line, cause)

    columns, lines = _first_columns(asf), np.array(starts) + first_line
    values = np.zeros((len(starts), columns[-1]))
    given = np.zeros((len(starts), len(joints)), bool)
    last = max(starts[-1:] + [own[-1] for own in found.values()])
    for name, own in found.items():
        joint = joints.get(name.lower())
        count = 0 if joint is None else len(asf.freedoms[joint])
        if own[-1] == last and len(starts) > 1 and len(rows[last].split()) <= max(count, 1):
            own.pop()  # the file was cut in this line
        if not own:
            continue
        if joint is None:
            raise text.fault(first_line + own[0], f"{asf.name} has no bone named {quoted(name)}")
        frames = np.searchsorted(starts, own) - 1
        if (again := np.flatnonzero(np.diff(frames) == 0)).size:
            raise text.fault(first_line + own[again[0] + 1], f"{quoted(name)} twice in one frame")
        block = _numbers(text, [rows[index] for index in own], np.add(own, first_line), count, name)
        values[frames, columns[joint] : columns[joint + 1]] = block
        given[frames, joint] = True
    if not given.any():
        raise text.fault(first_line, "no bone has any values")
    return _completed(text, asf, Table(values, lines), given)


def _numbers(text: Text, rows: list[str], lines: Ints, count: int, bone: str) -> Floats:
    """(rows, count) the values of rows that each begin with the bone's name."""
    with suppress(ValueError):  # the slow way below reads odd spellings, and names any fault
        table = np.loadtxt(rows, [("bone", "U1"), ("values", float, (count,))], None, ndmin=1)
        return table["values"]
    rows = [parted(row.lstrip()[len(bone) :], count) for row in rows]
    rows = plain_numbers("\n".join(rows)).split("\n")
    for line, row in zip(lines, rows, strict=True):
        if (found := len(row.split())) != count:
            raise text.fault(line, f"{found} values where {quoted(bone)} has {count} channels")
    return np.reshape(text.all_numbers(lines, rows), (len(rows), count))


def _completed(text: Text, asf: Asf, table: Table, given: Flags) -> Table:
    """A bone that a frame does not mention stays as it was, unless the file was cut there."""
    frames = len(given)
    latest = np.maximum.accumulate(np.where(given, np.arange(frames)[:, None], 0), axis=0)
    source = np.repeat(latest, [len(own) for own in asf.freedoms], axis=1)
    values = np.take_along_axis(table.values, source, axis=0)
    if frames > 1 and (given[:-1].all(axis=0) & ~given[-1]).any():
        remark = "the last frame is cut short, and is left out"
        notice = text.notice("cut_short", table.lines[-1], remark)
        return Table(values[:-1], table.lines[:-1], (notice,))
    return Table(values, table.lines)


def _poses(asf: Asf, radians_per_unit: float, values: Floats) -> Poses:
    offsets = np.tile(asf.skeleton.offsets.astype(np.float32), (len(values), 1, 1))
    turns = []
    for joint, (own, first) in enumerate(zip(asf.freedoms, _first_columns(asf), strict=False)):
        channels = [(name[0], "xyz".find(name[-1]), first + n) for n, name in enumerate(own)]
        turns.append([(axis, column) for kind, axis, column in channels[::-1] if kind == "r"])
        for kind, axis, column in channels:
            if kind == "t":
                direction = quat.rotate(asf.axes[joint], np.eye(3)[axis])
                offsets[:, joint] += values[:, column, None] * direction
    # A turn given in a bone's own axes is the same angle about that axis, seen from the world.
    rotations = euler_rotations(values, turns, radians_per_unit)
    rotations[..., 1:] = quat.rotate(asf.axes.astype(np.float32), rotations[..., 1:])
    rotations[:, 0] = quat.multiply(asf.orientation, rotations[:, 0])
    offsets[:, 0] = asf.position + quat.rotate(asf.orientation, offsets[:, 0])
    return Poses(rotations, offsets)
