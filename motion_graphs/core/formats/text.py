"""Text and numbers, as exporters on any system and in any locale write them."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FileError
from .limits import MAX_FILE_BYTES, MAX_VALUE

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFF_BYTES = 1 << 16  # enough to hold the joints' names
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
        return FileError(self.about(line, cause))

    def about(self, line: int, remark: str) -> str:
        return f"{self.name}, line {line}: {remark}"

    def numbers(self, line: int, words: str, count: int, what: str) -> list[float]:
        """Exactly that many finite numbers."""
        try:
            values = [float(word) for word in plain_numbers(words).split()]
        except ValueError:
            values = []
        if len(values) != count or not all(abs(value) < MAX_VALUE for value in values):
            wanted = "a number" if count == 1 else f"{count} numbers"
            raise self.fault(line, f"{what} needs {wanted}, not {quoted(words)}")
        return values


def read_text(path: Path, name: str) -> Text:
    try:
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise FileError(
                f"{name}: {size >> 20:,} MB, where the limit is {MAX_FILE_BYTES >> 20:,} MB; "
                "split the clip"
            )
        content = _decode(path.read_bytes())
    except OSError as error:
        raise FileError(f"{name}: cannot be opened ({error.strerror})") from error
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


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    start = data[:_SNIFF_BYTES]
    for zeros, encoding in (start[1::2], "utf-16-le"), (start[::2], "utf-16-be"):
        if start.strip(b"\0") and zeros.count(0) > len(zeros) / 2 and start[:2] != b"\0\0":
            return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # Most Japanese characters begin with a byte that Western text hardly uses.
        high = [byte for byte in start if byte > 0x7F]
        japanese = sum(byte < 0xA0 for byte in high) > len(high) / 4
    try:
        return data.decode("cp932" if japanese else "cp1252")
    except UnicodeDecodeError:
        return data.decode("latin-1")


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


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
