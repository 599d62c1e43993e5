"""A path's points, from JSON or from a table. X and Y are in metres, and a Z is ignored."""

import csv
import json
import re
from pathlib import Path

from ..errors import FileError
from ..formats.text import Text, quoted, read_text
from .model import Point

SUFFIXES = (".json", ".csv", ".tsv", ".txt")
FURTHEST = 1e6  # metres: past it, single precision cannot hold a step
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_HEADING = re.compile(r"([xy])[\s_]*(?:[(\[]\s*(\w+)\s*[)\]]|(m|cm|mm))?")
_ROW_START = re.compile(r"[-+.\d(]|.*[\t;|,]\s*[-+.]?\d")  # a point, if a faulty one, and no title
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#)")  # a spreadsheet's errors also begin with #
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_DELIMITERS = "\t;|, "  # a comma comes late, as it may be the decimal mark


def read_points(path: Path) -> tuple[Point, ...]:
    text = read_text(path, path.name)
    if path.suffix.lower() != ".json":
        return _checked(_from_table(text), text.name)
    try:
        data = json.loads(text.content, object_pairs_hook=_keys)
    except json.JSONDecodeError as error:
        raise text.fault(error.lineno, f"not JSON ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{text.name}: cannot be read ({error})") from None
    return points_of(data.get("points") if isinstance(data, dict) else data, text.name)


def _keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = {key.strip().lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def points_of(data: object, where: str) -> tuple[Point, ...]:
    if not isinstance(data, list):
        raise FileError(f"{where}: give a list of points, such as [[0, 0], [4, 2]]")
    return _checked([point_of(p, f"{where}, point {n}") for n, p in enumerate(data, 1)], where)


def point_of(data: object, where: str) -> Point:
    values = [data.get("x"), data.get("y")] if isinstance(data, dict) else data
    if isinstance(values, list) and len(values) in (2, 3):
        numbers = [_coordinate(value) for value in values]
        if numbers[0] is not None and numbers[1] is not None and None not in numbers:
            return numbers[0], numbers[1]
    shown = ", ".join(map(str, data)) if isinstance(data, list) else str(data)
    raise FileError(
        f"{where}: {quoted(shown)} is not a point; give X and Y in metres, within {FURTHEST:,.0f}"
    )


def _coordinate(value: object) -> float | None:
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        value = float(value.replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) <= FURTHEST else None


def _checked(points: list[Point], where: str) -> tuple[Point, ...]:
    if len(set(points)) < 2:
        raise FileError(f"{where}: a path needs at least two different points, each an X and a Y")
    return tuple(points)


def _from_table(text: Text) -> list[Point]:
    """By the columns headed x and y, wherever they are; with no such heading, by the first two."""
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter, keep_comments=True)  # a heading may be in one
        for line, cells in rows:
            found = [_HEADING.fullmatch(cell.lower().lstrip("# ")) for cell in cells]
            axes = [(m[1], column, m[2] or m[3] or "m") for column, m in enumerate(found) if m]
            if {axis for axis, _, _ in axes} == {"x", "y"}:
                if len(axes) > 2 or any(unit not in _METRES for _, _, unit in axes):
                    raise text.fault(line, "give one x and one y column, in m, cm or mm")
                columns = [(column, _METRES[unit]) for _, column, unit in sorted(axes)]
                body = [row for row in _rows(text, delimiter) if row[0] > line and row[1] != cells]
                return _read_rows(text, body, columns, len(cells))
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        while rows and _is_title(rows[0][1]):
            rows.pop(0)
        whole = [cells for _, cells in rows if all(map(_NUMBER.fullmatch, cells))]
        if whole and len(whole[0]) in (2, 3) and any(map(_NUMBER.fullmatch, rows[0][1])):
            return _read_rows(text, rows, [(0, 1.0), (1, 1.0)], len(whole[0]))
    raise FileError(f"{text.name}: head two columns x and y, or give only X,Y on each line")


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and not _ROW_START.match(cells[0])


def _rows(text: Text, delimiter: str, keep_comments: bool = False) -> list[tuple[int, list[str]]]:
    """Those that hold anything, with their line numbers, and without empty cells at the end."""
    reader = csv.reader(text.content.splitlines(True), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            cells = [cell.strip().strip("'") for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (_COMMENT.match(cells[0]) and not keep_comments):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise text.fault(reader.line_num, f"not a table ({error})") from None
    return rows


def _read_rows(
    text: Text, rows: list[tuple[int, list[str]]], columns: list[tuple[int, float]], width: int
) -> list[Point]:
    points, marks = [], set()
    for line, cells in rows:
        if not max(columns)[0] < len(cells) <= width:
            raise text.fault(line, f"{len(cells)} values, where the table has {width} columns")
        if cells[0].lower().startswith(("total", "sum")):
            raise text.fault(line, "a total is not a point: delete this row")
        numbers = []
        for column, metres in columns:
            if (number := _coordinate(cells[column])) is None:
                raise text.fault(line, f"{quoted(cells[column])} is not a number of metres")
            marks |= set(cells[column]) & set(".,")
            if len(marks) > 1:
                raise text.fault(line, "both . and , are in the numbers: use no thousands marks")
            numbers.append(number * metres)
        points.append((numbers[0], numbers[1]))
    return points
