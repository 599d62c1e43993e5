"""A Library and its Graph, to and from an armature's data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.base.arrays import Floats
from ...core.base.errors import GraphError, LibraryError
from ...core.base.packing import pack, unpack
from ...core.graph.graph_model import Graph
from ...core.library.library_model import Clip, Library, TagRange
from . import blobs
from .properties import stored

STILL = 1e-4  # metres: an offset that changes by less is constant


def is_library(candidate: Object | None) -> bool:
    return (
        candidate is not None
        and candidate.type == "ARMATURE"
        and stored(candidate.data).version > 0
    )


def is_linked(armature_data: Any) -> bool:
    return bool(armature_data.library or armature_data.override_library)


def readable(armature: Object) -> Any:
    """The library's properties."""
    if not is_library(armature):
        raise LibraryError(f'"{armature.name}" has no clips: import some, or add its actions')
    blobs.check_version(stored(armature.data).version, armature.name)
    return stored(armature.data)


def writable(armature: Object) -> Any:
    """The properties of an armature that is, or may become, a library."""
    if armature.type != "ARMATURE" or armature.data is None:
        raise LibraryError(f'"{armature.name}" is not an armature')
    if is_linked(armature.data):
        raise LibraryError(f'"{armature.name}" is linked: change its clips in its own file')
    blobs.check_version(stored(armature.data).version, armature.name)
    return stored(armature.data)


def add_clips(armature: Object, library: Library, clips: Sequence[Clip]) -> list[Any]:
    """Stores the library's skeleton and these clips of it, and returns their items."""
    data = writable(armature)
    # The packed weights stay the first ones, for `reset_weights`.
    defaults = blobs.read(data.packed, Library).weights if data.version else library.weights
    if not data.version:
        for name, weight in zip(library.skeleton.names, library.weights, strict=True):
            joint = data.joints.add()
            joint.name, joint.weight = name, weight
    data.version = blobs.FORMAT_VERSION
    blobs.write(data.packed, pack(replace(library, clips=(), weights=defaults)))
    slides = np.arange(len(data.joints)) == library.body.hips
    before = len(data.clips)
    for clip in clips:
        item = data.clips.add()
        item.name, item.enabled, item.fps = clip.name, clip.enabled, clip.fps
        item.frames = len(clip.poses)
        item.last = clip.last % len(clip.poses)
        item.first = clip.first
        item.key = clip.key
        for tagged in clip.tags:
            own = item.ranges.add()
            own.tags, own.last, own.first = tagged.words, tagged.last % item.frames, tagged.first
        blobs.write(item.packed, pack(clip))
        slides |= np.abs(clip.poses.offsets - library.skeleton.offsets).max(axis=(0, 2)) > STILL
    data.joints.foreach_set("slides", slides | column(data.joints, "slides", bool))
    data.active_clip = before
    return data.clips[before:]


def reset_weights(armature: Object) -> None:
    data = writable(armature)
    data.joints.foreach_set("weight", blobs.read(data.packed, Library).weights.astype(np.float32))


def load_library(armature: Object) -> Library:
    """The armature's Library. It is cached, so it is the same object until something changes."""
    data = readable(armature)

    def load() -> tuple[Library, int]:
        library = replace(
            blobs.read(data.packed, Library),
            clips=tuple(load_clip(item) for item in data.clips),
            weights=column(data.joints, "weight", np.float32).astype(float),
        )
        # It keeps its clips' arrays alive, so it must not sit in the cache for free.
        return library, sum(clip.poses.rotations.nbytes for clip in library.clips)

    content = [data.packed.digest, [(c.name, c.packed.digest, _tags(c)) for c in data.clips]]
    keys = column(data.clips, "key", np.int32).tobytes()
    return blobs.cached(fingerprint(data) + blobs.digest(repr(content).encode() + keys), load)


def load_clip(item: Any) -> Clip:
    return replace(
        blobs.read(item.packed, Clip),
        name=item.name,
        key=item.key,
        enabled=item.enabled,
        first=item.first,
        last=item.last,
        tags=_tags(item),
    )


def _tags(item: Any) -> tuple[TagRange, ...]:
    ranges = (TagRange(own.tags, own.first, own.last) for own in item.ranges)
    return tuple(tagged for tagged in (TagRange(item.tags), *ranges) if tagged.words)


def column(items: Any, name: str, dtype: type, *shape: int) -> Floats:
    """One property of every item of a Blender collection, as an array (items, *shape)."""
    values: Floats = np.empty((len(items), *shape), dtype)
    items.foreach_get(name, values.ravel())
    return values


def fingerprint(data: Any) -> str:
    """A digest of all that a graph depends on. It is cheap enough to call on each redraw."""
    enabled = column(data.clips, "enabled", bool)
    parts = [column(data.clips, name, np.int32)[enabled] for name in ("key", "first", "last")]
    parts += [column(data.joints, "weight", np.float32), np.array(data.window, np.float32)]
    return blobs.digest(b"".join(part.tobytes() for part in parts))


def has_graph(data: Any) -> bool:
    return bool(data.graph.packed.digest)


def is_out_of_date(data: Any) -> bool:
    return has_graph(data) and data.graph.source != fingerprint(data)


def store_graph(armature: Object, packed: bytes, source: str) -> Graph:
    data = writable(armature)
    graph = unpack(Graph, packed)
    summary = data.graph
    blobs.write(summary.packed, packed)
    summary.source = source
    summary.asked_threshold, summary.mirror = graph.settings.threshold, graph.settings.mirror
    summary.threshold, summary.transitions = graph.threshold, graph.transition_count
    summary.warnings = "\n".join(graph.warnings)
    usage = {use.key: (use.usable, use.reason, ", ".join(use.gaits)) for use in graph.usage}
    for item in data.clips:
        item.usable, item.reason, item.gaits = usage.get(item.key, (-1.0, "", ""))
    return blobs.cached(summary.packed.digest, lambda: (graph, len(packed)))


def load_graph(armature: Object) -> Graph:
    data = readable(armature)
    if not has_graph(data):
        raise GraphError(f'"{armature.name}" has no graph yet: press Build Graph first')
    graph = blobs.read(data.graph.packed, Graph)
    if {use.key for use in graph.usage} - set(column(data.clips, "key", np.int32).tolist()):
        raise GraphError(
            f'The graph of "{armature.name}" uses a clip that has been removed: build it again'
        )
    return graph
