"""A path's points, from JSON or from a table. X and Y are in metres, and a Z is ignored.

A file that could be read in two ways is refused.
"""

import csv
import json
import re
from pathlib import Path

from ..base.errors import FileError
from .limits import MAX_SHOT_BYTES
from .shot_orders import Point
from .text import Text, quoted, read_text

SUFFIXES = (".json", ".csv", ".tsv", ".txt")
FURTHEST = 1e6  # metres: past it, single precision cannot hold a step
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # its mark may be for thousands
_THOUSANDS = re.compile(r"[+-]?\d{1,3}[., ']\d{3}[., ']\d")
_HEADING = re.compile(r"([xyz])[\s_]*(?:[(\[]\s*(\w+)\s*[)\]]|(m|cm|mm))?")
_ROW_START = re.compile(r"[-+.\d(]|.*[\t;|,]\s*[-+.]?\d")  # a point, if a faulty one, and no title
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#)")  # a spreadsheet's errors also begin with #
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_LEVEL = 0.25  # metres: a Z that changes by less does no harm, whichever way is up
_Row = tuple[int, list[str]]  # a line's number, and its cells
_DELIMITERS = "\t;|, "  # a comma comes late, as it may be the decimal mark


def read_points(path: Path) -> tuple[Point, ...]:
    text = read_text(path, path.name, MAX_SHOT_BYTES)
    if path.suffix.lower() != ".json":
        return _from_table(text)
    try:
        data = json.loads(text.content, object_pairs_hook=_keys)
    except json.JSONDecodeError as error:
        raise text.fault(error.lineno, f"not JSON ({error.msg})") from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"{text.name}: cannot be read ({error})") from None
    if not isinstance(data, dict):
        return points_of(data, text.name)
    unit = str(data.get("units", data.get("unit", "m"))).strip()
    if unit.lower() not in _METRES:
        raise FileError(f'{text.name}: its units are {quoted(unit)}; give "m", "cm" or "mm"')
    return points_of(data.get("points"), text.name, _METRES[unit.lower()])


def _keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = {key.strip().lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def points_of(data: object, where: str, metres: float = 1.0) -> tuple[Point, ...]:
    if not isinstance(data, list):
        raise FileError(f"{where}: give a list of points, such as [[0, 0], [4, 2]]")
    places = (_place(point, f"{where}, point {n}") for n, point in enumerate(data, 1))
    return _checked([[number * metres for number in place] for place in places], where)


def point_of(data: object, where: str) -> Point:
    x, y, *_ = _place(data, where)
    return x, y


def point_in_space(data: object, where: str) -> tuple[float, ...]:
    """On the floor, if it has no Z."""
    return (*_place(data, where), 0.0)[:3]


def _place(data: object, where: str) -> list[float]:
    """X, Y, and any Z."""
    values = data
    if isinstance(data, dict):
        height = _coordinate(data.get("z"))
        values = [data.get("x"), data.get("y"), *([] if height is None else [height])]
    if isinstance(values, list) and len(values) in (2, 3):
        for value in values[:2]:
            if isinstance(value, str) and "," in value and _GROUPED.fullmatch(value.strip()):
                raise FileError(f"{where}: {_two_readings(value.strip())}")
        numbers = [number for number in map(_coordinate, values) if number is not None]
        if len(numbers) == len(values):
            return numbers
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


def _two_readings(number: str) -> str:
    whole, part = re.split("[.,]", number)
    return f'"{number}" could be {whole}{part} or {float(f"{whole}.{part}"):g}: write one of those'


def _checked(places: list[list[float]], where: str) -> tuple[Point, ...]:
    spans = [max(axis) - min(axis) for axis in zip(*places, strict=False)]
    if len(spans) == 3 and spans[2] > max(_LEVEL, 10 * spans[1]):
        raise FileError(
            f"{where}: Z changes and Y hardly does, as if Y were up. If so, give X and -Z as the"
            " X and Y; if not, leave out Z"
        )
    points = tuple((place[0], place[1]) for place in places)
    if len(set(points)) < 2:
        raise FileError(f"{where}: a path needs at least two different points, each an X and a Y")
    return points


def _from_table(text: Text) -> tuple[Point, ...]:
    """By the columns headed x and y, wherever they are; with no such heading, by the first two."""
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter, keep_comments=True)  # a heading may be in one
        for line, cells in rows:
            found = [_HEADING.fullmatch(cell.lower().lstrip("# ")) for cell in cells]
            axes = sorted((m[1], at, m[2] or m[3] or "m") for at, m in enumerate(found) if m)
            if {axis for axis, _, _ in axes} >= {"x", "y"}:
                ground = [unit for axis, _, unit in axes if axis != "z"]
                if len(ground) > 2 or any(unit not in _METRES for unit in ground):
                    raise text.fault(line, "give one x and one y column, in m, cm or mm")
                columns = [(at, _METRES[unit]) for _, at, unit in axes[:3] if unit in _METRES]
                body = [row for row in _rows(text, delimiter) if row[0] > line and row[1] != cells]
                return _checked(_read_rows(text, body, columns, len(cells), delimiter), text.name)
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        while rows and _is_title(rows[0][1]):
            rows.pop(0)
        whole = [cells for _, cells in rows if all(map(_NUMBER.fullmatch, cells))]
        if whole and len(whole[0]) in (2, 3) and any(map(_NUMBER.fullmatch, rows[0][1])):
            if len(whole[0]) == 3 and _is_numbered(whole):
                raise FileError(
                    f"{text.name}: its first column could be X or the rows' numbers; begin the"
                    " file with a heading, such as x,y,z or n,x,y"
                )
            columns = [(column, 1.0) for column in range(len(whole[0]))]
            return _checked(_read_rows(text, rows, columns, len(columns), delimiter), text.name)
    raise FileError(f"{text.name}: head two columns x and y, or give only X,Y on each line")


def _is_numbered(rows: list[list[str]]) -> bool:
    firsts = [cells[0].lstrip("0") or "0" for cells in rows]
    return any(firsts == [str(start + n) for n in range(len(rows))] for start in (0, 1))


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and not _ROW_START.match(cells[0])


def _rows(text: Text, delimiter: str, keep_comments: bool = False) -> list[_Row]:
    """The rows that are not empty, with their line numbers, and without trailing empty cells."""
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
    text: Text, rows: list[_Row], columns: list[tuple[int, float]], width: int, delimiter: str
) -> list[list[float]]:
    """`columns` has the index and the unit of X, of Y, and of any Z."""
    places, marks, doubtful = [], set(), _doubtful_marks(rows, delimiter)
    for line, cells in rows:
        if not max(columns[:2])[0] < len(cells) <= width:
            raise text.fault(line, f"{len(cells)} values, where the table has {width} columns")
        if cells[0].lower().startswith(("total", "sum")):
            raise text.fault(line, "a total is not a point: delete this row")
        numbers = []
        for column, metres in columns[:2]:
            if (number := _coordinate(cell := cells[column])) is None:
                hint = ": write it with no mark between thousands" * bool(_THOUSANDS.match(cell))
                raise text.fault(line, f"{quoted(cell)} is not a number of metres{hint}")
            if doubtful & set(cell):
                raise text.fault(line, _two_readings(cell))
            marks |= set(cell) & set(".,")
            if len(marks) > 1:
                cause = f"{quoted(cell)} makes both . and , decimal marks: use only one"
                raise text.fault(line, cause)
            numbers.append(number * metres)
        for column, metres in columns[2:]:
            if column < len(cells) and (number := _coordinate(cells[column])) is not None:
                numbers.append(number * metres)
        places.append(numbers)
    return places


def _doubtful_marks(rows: list[_Row], delimiter: str) -> set[str]:
    """Which of "." and "," may separate thousands: no number shows it to be a decimal mark."""
    numbers = (cell for _, cells in rows for cell in cells if _NUMBER.fullmatch(cell))
    decimal = {mark for cell in numbers if not _GROUPED.fullmatch(cell) for mark in cell}
    # A spreadsheet saves with semicolons where the comma is the decimal mark.
    usual = "," if delimiter == ";" and "." not in decimal else "."
    return set(".,") - decimal - {usual}
