"""A binary glTF file, read so that nodes and animations can be added to it."""

import json
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats

_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_SHORT, _FLOAT = 5122, 5126
_XYZW = [1, 2, 3, 0]


@dataclass
class Glb:
    document: dict[str, Any]
    binary: bytearray

    @classmethod
    def read(cls, data: bytes) -> "Glb":
        start = _HEADER.size + _CHUNK.size
        end = start + _CHUNK.unpack_from(data, _HEADER.size)[0]
        return cls(json.loads(data[start:end]), bytearray(data[end + _CHUNK.size :]))

    def packed(self) -> bytes:
        document = self.document | {"buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        body = _CHUNK.pack(len(text), b"JSON") + text
        body += _CHUNK.pack(len(self.binary), b"BIN\0") + self.binary
        return _HEADER.pack(b"glTF", 2, _HEADER.size + len(body)) + body

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def add_parent(self, node: dict[str, Any]) -> int:
        """A new node, from which all the scene's others hang."""
        scene = self.document["scenes"][self.document.get("scene", 0)]
        scene["nodes"] = [self.add("nodes", node | {"children": scene["nodes"]})]
        return int(scene["nodes"][0])

    def add_animation(self, name: str, fps: float, tracks: dict[tuple[int, str], Floats]) -> None:
        """Tracks are by node and "translation" (frames, 3) or "rotation" (frames, 4), w first."""
        times = (np.arange(len(next(iter(tracks.values())))) / fps).astype("<f4")
        when = {"type": "SCALAR", "componentType": _FLOAT, "min": [0], "max": [float(times[-1])]}
        channels = []
        arrays, accessors = [times], [when]
        for number, ((node, path), values) in enumerate(tracks.items()):
            if path == "rotation":  # as 16 bits, which is within a 200th of a degree
                arrays.append(np.round(quat.unflip(values)[:, _XYZW] * 32767).astype("<i2"))
                accessors.append({"type": "VEC4", "componentType": _SHORT, "normalized": True})
            else:
                arrays.append(values.astype("<f4"))
                accessors.append({"type": "VEC3", "componentType": _FLOAT})
            channels.append({"sampler": number, "target": {"node": node, "path": path}})
        offsets = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": offsets[-1]}
        shared = {"bufferView": self.add("bufferViews", view), "count": len(times)}
        self.binary += b"".join(array.tobytes() for array in arrays)
        first, *outputs = (
            self.add("accessors", accessor | shared | {"byteOffset": offset})
            for accessor, offset in zip(accessors, offsets, strict=False)
        )
        samplers = [{"input": first, "output": output} for output in outputs]
        self.add("animations", {"name": name, "samplers": samplers, "channels": channels})

    @property
    def parents(self) -> dict[int, int]:
        nodes = enumerate(self.document["nodes"])
        return {child: parent for parent, node in nodes for child in node.get("children", ())}

    def world_matrix(self, index: int) -> Floats:
        """Of a node at rest."""
        matrix, parents = np.eye(4), self.parents
        while index >= 0:
            node, own = self.document["nodes"][index], np.eye(4)
            rotation = np.roll(node.get("rotation", [0.0, 0, 0, 1]), 1)
            own[:3, :3] = quat.to_matrix(quat.normalize(rotation)) * node.get("scale", 1)
            own[:3, 3] = node.get("translation", 0)
            matrix, index = own @ matrix, parents.get(index, -1)
        return matrix


def rotations_of(matrices: Floats) -> Quats:
    """Of (..., 4, 4) matrices, whatever their scale."""
    axes = matrices[..., :3, :3]
    return quat.from_matrix(axes / np.linalg.norm(axes, axis=-2, keepdims=True))


def node_value(path: str, value: Floats) -> list[float]:
    """A translation or a rotation, as a node has it."""
    return (value[_XYZW] if path == "rotation" else value).tolist()
