"""The last result of each slow step, for each library.

It holds none of Blender's data, so undo and deletion cannot leave it dangling.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import bpy

T = TypeVar("T")

_results: dict[int, dict[Hashable, tuple[Any, Any]]] = {}


def remembered(armature: Any, step: Hashable, inputs: Any, make: Callable[[], T]) -> T:
    """What `make` gave last time, unless the inputs have changed since."""
    own = _results.setdefault(armature.data.session_uid, {})
    if step not in own or own[step][0] != inputs:
        own[step] = inputs, make()
    return own[step][1]


def called(armature: Any, step: Hashable, function: Callable[..., T], *arguments: Any) -> T:
    """`remembered`, for a function whose arguments are all of its inputs."""
    return remembered(armature, step, arguments, lambda: function(*arguments))


def last(armature: Any, step: Hashable) -> Any:
    return _results.get(armature.data.session_uid, {}).get(step, (None, None))[1]


def note_change() -> None:
    """After any change to the file: read each library again before it is next drawn."""
    if _results:
        alive = {data.session_uid for data in bpy.data.armatures if data.users}
        for owner in _results.keys() - alive:
            del _results[owner]
        for own in _results.values():
            own.pop("read", None)


def forget() -> None:
    _results.clear()
