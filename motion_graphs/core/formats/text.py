"""Text and numbers, as exporters on any system and in any locale write them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from ..base.errors import FileError
from ..base.notices import Notice
from .limits import MAX_FILE_BYTES, MAX_VALUE

# cp932 and cp1252 are Shift-JIS and Latin-1, as Windows writes them.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp1252"]
_QUOTE_LENGTH = 40  # characters of a file's own text that a message repeats
# Blanks and signs that editors put in, and the padding that ends some old files.
_PLAIN = {"\xa0": " ", "\u3000": " ", "\u2212": "-", "\ufeff": "", "\u200b": "", "\x1a": ""}
_WINDOWS_NAN = re.compile(r"1[.,]#[a-z]+\d*|nan\([a-z]*\)", re.IGNORECASE)
_JOINED_MINUS = re.compile(r"-(?<=[^\seE]-)")
_SEPARATING_COMMA = re.compile(r",(?!\d)")


@dataclass(frozen=True)
class Text:
    """A file's content, with every line ending in a plain newline."""

    name: str  # what messages call the file
    content: str

    def fault(self, line: int, cause: str) -> FileError:
        return FileError(f"{self.name}, line {line}: {cause}")

    def notice(self, code: str, line: int, remark: str) -> Notice:
        return Notice(code, f"{self.name}, line {line}: {remark}")

    def numbers(self, line: int, words: str, count: int, what: str) -> list[float]:
        """Reads exactly `count` finite numbers. `what` names them in the error."""
        try:
            values = [float(word) for word in plain_numbers(words).split()]
        except ValueError:
            values = []
        if len(values) != count or not all(abs(value) < MAX_VALUE for value in values):
            wanted = "a number" if count == 1 else f"{count} numbers"
            raise self.fault(line, f"{what} needs {wanted}, not {quoted(words)}")
        return values

    def all_numbers(self, lines: Iterable[int], rows: Iterable[str]) -> list[float]:
        """Every word of these rows as a number. The error names the first word that is none."""
        values = []
        for line, row in zip(lines, rows, strict=False):
            for word in row.split():
                try:
                    values.append(float(word))
                except ValueError:
                    raise self.fault(line, f"{quoted(word)} is not a number") from None
        return values


def read_text(path: Path, name: str, most: int = 0) -> Text:
    """Of at `most` so many bytes, or else as many as a capture may have."""
    most = most or MAX_FILE_BYTES
    try:
        size = path.stat().st_size
        if size > most:
            raise FileError(
                f"{name}: {size >> 20:,} MB, where the limit is {most >> 20:,} MB; split the file"
            )
        data = path.read_bytes()
    except OSError as error:
        raise FileError(f"{name}: cannot be opened ({error.strerror})") from error
    # Numbers are not prose: no threshold may reject them as noise. One step samples only the start,
    # which has the names; sampling the numbers too would double an import's time in Blender 4.
    readings = from_bytes(
        data, steps=1, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # Other encodings are hardly ever valid UTF-8 by chance, bar UTF-16, which is full of zeros.
    utf_8 = [own for own in readings if own.encoding == "utf_8" and b"\0" not in data[:64]]
    decoded = utf_8[0] if utf_8 else readings.best()
    if decoded is None:
        raise FileError(f"{name}: binary data, or text in an unknown encoding; save it as UTF-8")
    content = str(decoded)
    if "\r" in content:
        content = content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    for odd, plain in _PLAIN.items():
        content = content.replace(odd, plain)
    content = content.rstrip("\0")
    if not content or content.isspace():
        raise FileError(f"{name}: the file is empty")
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise Text(name, "").fault(line, "binary data, where a capture file is text")
    return Text(name, content)


def plain_numbers(words: str) -> str:
    """Numbers as Python reads them: apart, with decimal points, and with one spelling of NaN."""
    if "#" in words or "(" in words:
        words = _WINDOWS_NAN.sub("nan", words)
    if "," in words:
        words = _SEPARATING_COMMA.sub(" ", words).replace(",", " " if "." in words else ".")
    return _JOINED_MINUS.sub(" -", words.replace(";", " "))


def quoted(words: str) -> str:
    words = words.strip()
    shown = "".join(c if c.isprintable() else " " for c in words[:_QUOTE_LENGTH])
    return f'"{shown}..."' if len(words) > _QUOTE_LENGTH else f'"{shown}"'
