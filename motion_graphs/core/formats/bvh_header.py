"""The part of a BVH file before the frames: its joints, their channels and the rate."""

import re
from dataclasses import dataclass, field

from ..base.errors import FileError
from .limits import FPS_RANGE, MAX_DEPTH, MAX_JOINTS
from .text import Text, quoted

_KEYWORD = re.compile(
    r"(?:\s|(?:#|//)[^\n]*)*+"
    r"([{}]|end[ \t_]*site|frame[ \t_]*time|[a-z]+|\S+|\Z)",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\n]*?(?=\{(?:\s|\Z)|\n|\Z)")
_NUMBERS = re.compile(r"[ \t:=]*((?:\s*[-+.\d][^\s{}]*)*+)")
_CHANNEL = re.compile(r"\s*([xyz])(position|rotation|scale)", re.IGNORECASE)
_REST_OF_LINE = re.compile(r"[ \t:=]*([^\n]*)")
_COMMENT = re.compile(r"\s(#|//).*")


@dataclass
class Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    tip: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    # For "position", "rotation" and "scale": (axis, column), in the file's order.
    channels: dict[str, list[tuple[int, int]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Header:
    joints: list[Joint]
    width: int  # values in a frame
    claimed_frames: int | None
    fps: float
    last_line: int
    end: int  # where the frames begin in the text


_recent: dict[str, tuple[list[Joint], int]] = {}


class _Scanner:
    def __init__(self, text: Text) -> None:
        self.text, self.at, self.line = text, 0, 1

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text.content, self.at)
        if match:
            self.line += self.text.content.count("\n", self.at, match.end())
            self.at = match.end()
        return match

    def words(self, pattern: re.Pattern[str]) -> str:
        match = self.take(pattern)
        return match[match.lastindex or 0].strip() if match else ""

    def keyword(self) -> str:
        """In capitals and without blanks; empty at the end of the file."""
        self.written = self.words(_KEYWORD)
        return re.sub(r"[ \t_]", "", self.written.upper()) or self.written

    def numbers(self, count: int, what: str) -> list[float]:
        line = self.line
        words = self.words(_NUMBERS) or self.words(_REST_OF_LINE)
        return self.text.numbers(line, words, count, what)

    def fault(self, cause: str) -> FileError:
        return self.text.fault(self.line, cause)

    def unexpected(self, wanted: str) -> FileError:
        found = quoted(self.written) if self.written else "the file ends"
        return self.fault(f"{found} where a BVH file has {wanted}")

    def expect(self, keyword: str) -> None:
        if self.keyword() != keyword:
            raise self.unexpected(f'"{keyword}"')


def read_header(text: Text) -> Header:
    scanner = _Scanner(text)
    joints, width = _hierarchy(scanner)
    claimed = None
    word = scanner.keyword()
    if word == "FRAMES":
        count = re.sub(r"[\s.,']", "", scanner.words(_NUMBERS))
        claimed = int(count) if re.fullmatch(r"\d{1,18}", count) else None
        word = scanner.keyword()
    if word != "FRAMETIME":
        raise scanner.unexpected('"Frame Time:"')
    written = _COMMENT.sub("", scanner.words(_REST_OF_LINE))
    (seconds,) = text.numbers(scanner.line, written, 1, "Frame Time")
    slowest, fastest = FPS_RANGE
    if not 1 / fastest <= seconds <= 1 / slowest:
        raise scanner.fault(
            f"a Frame Time of {seconds:g} s; it must be from {1 / fastest:g} to {1 / slowest:g}, "
            "such as 0.033333 for 30 frames a second"
        )
    return Header(joints, width, claimed, 1 / seconds, scanner.line, scanner.at)


def _hierarchy(scanner: _Scanner) -> tuple[list[Joint], int]:
    """Reuses the last file's joints if the text is the same: parsing them can take most time."""
    content = scanner.text.content
    for start, (joints, width) in _recent.items():
        if content.startswith(start):
            scanner.at, scanner.line = len(start) - 1, start.count("\n", 0, -1) + 1
            return joints, width
    found = _read_hierarchy(scanner)
    if scanner.at < len(content):
        _recent.clear()
        _recent[content[: scanner.at + 1]] = found  # with what ends the word MOTION
    return found


def _read_hierarchy(scanner: _Scanner) -> tuple[list[Joint], int]:
    joints: list[Joint] = []
    word = scanner.keyword()
    if word not in ("HIERARCHY", "ROOT"):
        raise scanner.unexpected('"HIERARCHY"')
    width = 0
    while word != "MOTION" or not joints:
        if word == "ROOT":
            width = _read_tree(scanner, joints, width)
        elif word != "HIERARCHY":
            raise scanner.unexpected('"MOTION"' if joints else '"ROOT"')
        word = scanner.keyword()
    if not width:
        raise scanner.fault("no joint has CHANNELS, so there is no motion")
    return joints, width


def _read_tree(scanner: _Scanner, joints: list[Joint], width: int) -> int:
    """Adds one ROOT's joints, and gives the number of channels so far."""
    inside = [_open_joint(scanner, joints, -1)]
    while inside:
        joint, word = joints[inside[-1]], scanner.keyword()
        if word == "OFFSET":
            joint.offset = scanner.numbers(3, "OFFSET")
        elif word == "CHANNELS":
            width = _read_channels(scanner, joint, width)
        elif word == "JOINT":
            if len(inside) == MAX_DEPTH:
                raise scanner.fault(f"joints are nested deeper than the limit of {MAX_DEPTH}")
            inside.append(_open_joint(scanner, joints, inside[-1]))
        elif word in ("ENDSITE", "END"):
            joint.tip = _read_end_site(scanner)
        elif word == "}":
            inside.pop()
        else:
            raise scanner.unexpected(f'a JOINT, or the "}}" that closes {quoted(joint.name)}')
    return width


def _open_joint(scanner: _Scanner, joints: list[Joint], parent: int) -> int:
    if len(joints) == MAX_JOINTS:
        raise scanner.fault(f"more joints than the limit of {MAX_JOINTS:,}")
    joints.append(Joint(scanner.words(_NAME) or "Joint", parent))
    scanner.expect("{")
    return len(joints) - 1


def _read_channels(scanner: _Scanner, joint: Joint, width: int) -> int:
    (count,) = scanner.numbers(1, "CHANNELS")
    first = width
    while match := scanner.take(_CHANNEL):
        own = joint.channels.setdefault(match[2].lower(), [])
        if len(own) == 3:
            raise scanner.fault(f"{quoted(joint.name)} has more than three {match[2]} channels")
        own.append(("xyz".index(match[1].lower()), width))
        width += 1
    if width - first != count:
        raise scanner.fault(
            f"CHANNELS promises {count:g} but names {width - first}, such as Xposition or Zrotation"
        )
    return width


def _read_end_site(scanner: _Scanner) -> list[float]:
    scanner.words(_NAME)
    scanner.expect("{")
    tip, word = [0.0, 0.0, 0.0], scanner.keyword()
    if word == "OFFSET":
        tip, word = scanner.numbers(3, "OFFSET"), scanner.keyword()
    if word != "}":
        raise scanner.unexpected('the "}" that closes an End Site')
    return tip
