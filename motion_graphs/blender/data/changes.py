"""Word that something a take was made from has changed. Auto acts on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

listeners: list[Callable[[bool], None]] = []
_baking = 0


def note(_owner: Any = None, _context: Any = None) -> None:
    """Also serves as a property's `update`."""
    _tell(certain=True)


def look(_owner: Any = None, _context: Any = None) -> None:
    """Something may have moved."""
    _tell(certain=False)


def _tell(certain: bool) -> None:
    for listener in () if _baking else listeners:
        listener(certain)


def is_baking() -> bool:
    return bool(_baking)


@contextmanager
def baking() -> Iterator[None]:
    """What a bake itself changes is no reason for another."""
    global _baking
    _baking += 1
    try:
        yield
    finally:
        _baking -= 1
