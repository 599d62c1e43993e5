"""A warning as data. Code goes by a notice's code and severity, and only people read its text."""

from collections.abc import Iterable
from dataclasses import dataclass

WARNING = "WARNING"  # the call did what was asked, but perhaps not as expected
UNMET = "UNMET"  # the call fell short of what was asked


@dataclass(frozen=True)
class Notice:
    code: str  # the kind, such as "late" or "steep_ground"
    text: str  # names the thing, the cause and the way out
    severity: str = WARNING
    waypoint: str = ""  # the name of the waypoint or target that it is about, if any


def all_met(notices: Iterable[Notice]) -> bool:
    return all(notice.severity != UNMET for notice in notices)


def texts(notices: Iterable[Notice]) -> tuple[str, ...]:
    """Each once, with the shortfalls first."""
    return tuple(dict.fromkeys(n.text for n in sorted(notices, key=lambda n: n.severity != UNMET)))
