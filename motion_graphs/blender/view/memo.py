"""The last result of each slow step. Nothing here is Blender's, so undo cannot leave it dangling."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_results: dict[Hashable, tuple[Any, Any]] = {}


def remembered(step: Hashable, inputs: Any, make: Callable[[], T]) -> T:
    """What `make` gave last time, unless the inputs have changed since."""
    if step not in _results or _results[step][0] != inputs:
        _results[step] = inputs, make()
    return _results[step][1]


def last(step: Hashable) -> Any:
    return _results[step][1] if step in _results else None


def forget() -> None:
    _results.clear()
