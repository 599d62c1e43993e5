"""Packed values in a .blend, and a cache of them unpacked.

The cache goes by a digest of the content, and holds nothing of Blender's, so undo, loading a
file and duplicating an armature cannot make it wrong.
"""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import bpy

from ...core.base.errors import LibraryError
from ...core.base.packing import unpack

T = TypeVar("T")

FORMAT_VERSION = 2  # added cues, and bodies with four legs; 1 is read as it is
_CACHE_BYTES = 300_000_000  # packed: a few hours of clips and their graph

_cache: OrderedDict[str, tuple[Any, int]] = OrderedDict()


def check_version(version: int, name: str) -> None:
    if version > FORMAT_VERSION:
        raise LibraryError(
            f'"{name}" was saved by a newer Motion Graphs (format {version}, where this one reads'
            f" {FORMAT_VERSION}): update the add-on"
        )


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def write(blob: Any, data: bytes) -> None:
    blob.pop("bytes", None)  # written over in place, Blender cuts bytes short at the first 0
    blob["bytes"] = data
    blob.digest = digest(data)


def read(blob: Any, kind: type[T]) -> T:
    def load() -> tuple[T, int]:
        data = blob.get("bytes", b"")
        return unpack(kind, data), len(data)

    return cached(blob.digest, load)


def cached(key: str, load: Callable[[], tuple[T, int]]) -> T:
    """The value under this key. If it is not there, `load` gives it and its size in bytes."""
    if key not in _cache:
        _cache[key] = load()
        held = sum(size for _, size in _cache.values())
        while held > _CACHE_BYTES and len(_cache) > 1:
            held -= _cache.popitem(last=False)[1][1]
    _cache.move_to_end(key)
    return _cache[key][0]


def forget(*_: Any) -> None:
    _cache.clear()


def set_up(undo: ExitStack) -> None:
    undo.callback(forget)


HANDLERS = ((bpy.app.handlers.load_pre, forget),)
