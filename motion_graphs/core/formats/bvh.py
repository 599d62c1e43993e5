"""Biovision hierarchy (.bvh) files."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.notices import Notice
from ..base.skeleton import Poses, Skeleton
from ..library.capture import Capture
from .bvh_header import Header, Joint, read_header
from .channels import FileClips, Table, euler_rotations, named_parts, whole_stretches
from .limits import too_long
from .text import Text, plain_numbers

UNSCALED = 0.01  # a scale channel this near to 1 changes nothing that shows


def read_bvh(text: Text, name: str) -> FileClips:
    """One capture for each ROOT."""
    header = read_header(text)
    table, joints = _read_frames(text, header), header.joints
    stretches, notices = whole_stretches(text, table, header.fps, partial(_poses, joints))
    scales = [column for joint in joints for _, column in joint.channels.get("scale", ())]
    if (np.abs(table.values[:, scales] - 1) > UNSCALED).any():
        notices += (Notice("ignored_channels", f"{text.name}: its scale channels are ignored"),)

    roots = [index for index, joint in enumerate(joints) if joint.parent < 0]
    captures = []
    for root, end in zip(roots, [*roots[1:], len(joints)], strict=True):
        skeleton = _skeleton(joints[root:end], root)
        actor = name if len(roots) == 1 else f"{name}_{joints[root].name}"
        for part, poses in named_parts(actor, stretches):
            own = Poses(poses.rotations[:, root:end], poses.offsets[:, root:end])
            captures.append(Capture(part, header.fps, skeleton, own))
    return FileClips(tuple(captures), notices)


def _read_frames(text: Text, header: Header) -> Table:
    every_line = text.content[header.end :].split("\n")
    filled = [n for n, row in enumerate(every_line) if row.lstrip()[:1] not in ("", "#", "/")]
    if not filled:
        raise text.fault(header.last_line, "no frames follow")
    rows, lines = [every_line[n] for n in filled], np.array(filled) + header.last_line
    if cause := too_long(len(rows), len(header.joints)):
        raise text.fault(header.last_line, cause)

    values = _regular(rows, header.width)
    if values is None:
        rows = plain_numbers("\n".join(rows)).split("\n")
        values = _regular(rows, header.width)
    table = Table(values, lines) if values is not None else _irregular(text, header, rows, lines)
    if header.claimed_frames in (None, len(table.values)):
        return table
    remark = f"the header says {header.claimed_frames} frames; read all {len(table.values)} found"
    notice = text.notice("frame_count", header.last_line - 1, remark)
    return replace(table, notices=(*table.notices, notice))


def _regular(rows: list[str], width: int) -> Floats | None:
    """The values, if each row is one whole frame."""
    with suppress(ValueError):
        if len(rows[0].split()) == width:
            values = np.loadtxt(rows, comments="#", ndmin=2)
            return values if values.shape == (len(rows), width) else None
    return None


def _irregular(text: Text, header: Header, rows: list[str], lines: Ints) -> Table:
    """Reads rows that were wrapped or cut short, and names any other fault."""
    width, counts = header.width, np.array([len(row.split()) for row in rows])
    odd, notices = np.flatnonzero(counts != width), []
    if len(odd) == 1 and odd[0] == len(rows) - 1 > 0 and counts[-1] < width:
        remark = f"the last frame is cut short ({counts[-1]} of {width} values), and is left out"
        notices.append(text.notice("cut_short", lines[-1], remark))
        rows.pop()
    elif len(odd):
        wrapped = counts.sum() == width * (header.claimed_frames or -1) and len(odd) > len(rows) / 2
        if not wrapped:
            cause = f"{counts[odd[0]]} values where the skeleton has {width} channels"
            raise text.fault(lines[odd[0]], cause)
    values = np.array(text.all_numbers(lines, rows)).reshape(-1, width)
    first_rows = np.searchsorted(np.cumsum(counts), np.arange(len(values)) * width, side="right")
    return Table(values, lines[first_rows], tuple(notices))


def _skeleton(joints: list[Joint], root: int) -> Skeleton:
    return Skeleton(
        tuple(joint.name for joint in joints),
        np.array([max(joint.parent - root, -1) for joint in joints]),
        np.array([joint.offset for joint in joints]),
        np.array([joint.tip for joint in joints]),
    )


def _poses(joints: list[Joint], values: Floats) -> Poses:
    rest = np.array([joint.offset for joint in joints], np.float32)
    moves = [(n, *own) for n, j in enumerate(joints) for own in j.channels.get("position", ())]
    moved, axes, columns = np.array(moves, int).reshape(-1, 3).T
    offsets = np.tile(rest, (len(values), 1, 1))
    offsets[:, moved, axes] = values[:, columns]
    # Position channels replace the OFFSET. But below the root, some exporters write zeros
    # for "unchanged": taken at their word, those would fold the body into a point.
    unchanged = ~offsets.any(axis=0).any(axis=1) & [joint.parent >= 0 for joint in joints]
    offsets[:, unchanged] = rest[unchanged]
    turns = [joint.channels.get("rotation", ()) for joint in joints]
    return Poses(euler_rotations(values, turns, np.pi / 180), offsets)
