"""The frames of a BVH file, as a table of numbers."""

import numpy as np

from ..base.arrays import Floats
from .bvh_header import Header
from .channels import Table
from .limits import too_long
from .text import Text, is_number, plain_numbers, quoted


def read_rows(text: Text, header: Header) -> Table:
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
    table = Table(values, lines) if values is not None else _irregular(text, header, rows, filled)
    if header.claimed_frames in (None, len(table.values)):
        return table
    remark = f"the header says {header.claimed_frames} frames; read all {len(table.values)} found"
    notice = text.notice("frame_count", header.last_line - 1, remark)
    return Table(table.values, table.lines, (*table.notices, notice))


def _regular(rows: list[str], width: int) -> Floats | None:
    """The values, if each row is one whole frame."""
    if len(rows[0].split()) != width:
        return None
    try:
        values = np.loadtxt(rows, comments="#", ndmin=2)
    except ValueError:
        return None
    return values if values.shape == (len(rows), width) else None


def _irregular(text: Text, header: Header, rows: list[str], filled: list[int]) -> Table:
    """Rows that were wrapped or cut short; anything else is a fault, and is found."""
    width, lines = header.width, np.array(filled) + header.last_line
    counts = np.array([len(row.split()) for row in rows])
    odd = np.flatnonzero(counts != width)
    if len(odd) == 1 and odd[0] == len(rows) - 1 > 0 and counts[-1] < width:
        remark = f"the last frame is cut short ({counts[-1]} of {width} values), and is left out"
        notices = (text.notice("cut_short", lines[-1], remark),)
        return Table(_values(text, rows[:-1], lines.tolist(), width), lines[:-1], notices)
    if counts.sum() == width * (header.claimed_frames or -1) and len(odd) > len(rows) / 2:
        ends, starts = np.cumsum(counts), np.arange(0, counts.sum(), width)
        values = _values(text, rows, lines.tolist(), width)
        return Table(values, lines[np.searchsorted(ends, starts, side="right")])
    if len(odd):
        cause = f"{counts[odd[0]]} values where the skeleton has {width} channels"
        raise text.fault(lines[odd[0]], cause)
    return Table(_values(text, rows, lines.tolist(), width), lines)


def _values(text: Text, rows: list[str], lines: list[int], width: int) -> Floats:
    try:
        return np.array(" ".join(rows).split(), float).reshape(-1, width)
    except ValueError:
        line, word = next(
            (line, word)
            for line, row in zip(lines, rows, strict=False)
            for word in row.split()
            if not is_number(word)
        )
        raise text.fault(line, f"{quoted(word)} is not a number") from None
