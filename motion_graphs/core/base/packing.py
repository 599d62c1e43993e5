"""Dataclasses to bytes and back, through JSON and raw arrays. Reading runs none of the content.

The bytes are a JSON header's length, the header, and the arrays. Classes come from the reader's
type hints and never from the data. A stored field that is gone is ignored, and one added since
takes its default.
"""

import dataclasses
import functools
import json
import math
import types
import typing
from typing import Any, TypeVar

import numpy as np

from .errors import LibraryError

T = TypeVar("T")

_LENGTH_BYTES = 4
_NUMBER_KINDS = "biufc"
_MIN_ROWS = 8  # in a shorter array, finding constant columns saves less than it adds


@dataclasses.dataclass
class _Body:
    compact: bool
    parts: list[Any]  # the arrays' bytes
    size: int = 0


def pack(value: object, compact: bool = True) -> bytes:
    """Compact is smaller, for storing, and otherwise quicker, for sending to another process."""
    body = _Body(compact, [])
    header = json.dumps(_encode(value, body), separators=(",", ":")).encode()
    return b"".join([len(header).to_bytes(_LENGTH_BYTES, "little"), header, *body.parts])


def unpack(kind: type[T], data: bytes) -> T:
    try:
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")
        value = _decode(kind, json.loads(data[_LENGTH_BYTES:end]), memoryview(data)[end:])
        if not isinstance(value, typing.get_origin(kind) or kind):
            raise TypeError(f"it holds a {type(value).__name__}")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise LibraryError(f"The stored {kind.__name__.lower()} is damaged ({error})") from error
    return value


def _encode(value: Any, body: _Body) -> Any:
    if isinstance(value, np.ndarray):
        return _encode_array(value, body)
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return {"fields": {name: _encode(getattr(value, name), body) for name in names}}
    if isinstance(value, np.generic):
        return _encode(value.item(), body)
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if isinstance(value, tuple):
        return [_encode(item, body) for item in value]
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"cannot pack a {type(value).__name__}")


def _encode_array(array: np.ndarray[Any, Any], body: _Body) -> Any:
    if array.dtype.kind not in _NUMBER_KINDS:
        raise TypeError(f"cannot pack an array of {array.dtype}")
    if body.compact and array.ndim > 1 and len(array) >= _MIN_ROWS and array.size:
        # Most joints' offsets never change: such a column is stored once.
        rows = array.reshape(len(array), -1)
        varies = (rows != rows[0]).any(axis=0)
        if not varies.all():
            parts = [_encode_raw(part, body) for part in (rows[0], varies, rows[:, varies])]
            return {"columns": parts, "shape": array.shape}
    return _encode_raw(array, body)


def _encode_raw(array: np.ndarray[Any, Any], body: _Body) -> Any:
    start, body.size = body.size, body.size + array.nbytes
    body.parts.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
    return {"array": array.dtype.str, "shape": array.shape, "at": start}


def _decode(hint: Any, node: Any, body: memoryview) -> Any:
    if node is None:
        return None
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        hint = next(option for option in typing.get_args(hint) if option is not type(None))
    if isinstance(node, list):
        hints = typing.get_args(hint) or (Any, ...)
        if hints[-1] is ...:
            hints = hints[:1] * len(node)
        return tuple(_decode(h, item, body) for h, item in zip(hints, node, strict=True))
    if not isinstance(node, dict):
        return node
    if "fields" in node:
        stored = node["fields"]
        known = _field_hints(hint).items()
        return hint(**{name: _decode(h, stored[name], body) for name, h in known if name in stored})
    if "complex" in node:
        return complex(*node["complex"])
    if "columns" in node:
        first, varies, changing = (_decode_raw(part, body) for part in node["columns"])
        rows = np.tile(first, (len(changing), 1))
        rows[:, varies] = changing
        return rows.reshape(node["shape"])
    return _decode_raw(node, body)


def _decode_raw(node: Any, body: memoryview) -> np.ndarray[Any, Any]:
    dtype = np.dtype(node["array"])
    if dtype.kind not in _NUMBER_KINDS:
        raise ValueError(f"an array of {dtype}")
    size = math.prod(node["shape"]) * dtype.itemsize
    return np.frombuffer(body[node["at"] : node["at"] + size], dtype).reshape(node["shape"]).copy()


@functools.cache
def _field_hints(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}
