"""Moving keys from one action into another, which so stays the same data-block."""

import hashlib
from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from bpy.types import Action

from ...core.base.arrays import Floats
from .actions import channel_sets

_SLOTTED = bpy.app.version >= (4, 4, 0)
_POINTS = ("co", "handle_left", "handle_right")
_KINDS = ("interpolation", "easing", "type", "handle_left_type", "handle_right_type")

Keys = dict[str, Any]  # an array for each property of a curve's keys


def curves_of(action: Action) -> list[Any]:
    return [curve for _, curves in channel_sets(action) for curve in curves]


def digest(action: Action) -> str:
    """Changes with any edit that changes how the action plays."""
    total = hashlib.sha256()
    for curve in sorted(curves_of(action), key=_address):
        modifiers = [(m.type, m.mute, m.influence) for m in curve.modifiers]
        total.update(repr((_address(curve), curve.mute, curve.extrapolation, modifiers)).encode())
        keys = _read(curve, ("co", "interpolation", "easing"))
        if (keys["interpolation"] > 1).any():  # neither constant nor linear, so handles count
            keys |= _read(curve, _POINTS)
        for values in keys.values():
            total.update(values.tobytes())
    return total.hexdigest()[:32]


def new_curve(action: Any, path: str, index: int, group: str) -> Any:
    curves, groups = _channels(action)
    curve = curves.new(path, index=index)
    if group:
        curve.group = groups.get(group) or groups.new(group)
    return curve


def has_curve(action: Action, path: str, index: int) -> bool:
    return _channels(action)[0].find(path, index=index) is not None


def replace_all(action: Action, source: Action) -> None:
    curves, groups = _channels(action)
    curves.clear()
    for group in list(groups):
        groups.remove(group)
    for curve in curves_of(source):
        _copy(action, curve)
    action.update_tag()


def replace_between(action: Action, source: Action, first: float, last: float = np.inf) -> None:
    """Takes the source's frames from first to last. Around them, both hold the same motion."""
    own = _channels(action)[0]
    begins, ends = action.curve_frame_range[:]
    pairs = defaultdict(list)
    for new in curves_of(source):
        if old := own.find(new.data_path, index=new.array_index):
            pairs[new.data_path].append((old, new))
        else:
            _copy(action, new)
    for path, curves in pairs.items():
        # A pose has many values: -q is q, and so is an angle and a full turn. Keep to the old
        # curves' choice at the first seam, and bring what follows the second into line.
        olds, news = zip(*curves, strict=True)
        sign, turns = _agreement(path, _values(news, first - 1), _values(olds, first - 1))
        later_sign, later_turns = 1.0, np.zeros(len(curves))
        if last < np.inf:
            arriving = sign * _values(news, last + 1) + turns
            later_sign, later_turns = _agreement(path, _values(olds, last + 1), arriving)
        for row, (old, new) in enumerate(curves):
            parts = [_between(old, -np.inf, first - 1)] if first > begins else []
            parts.append(_changed(_between(new, first, last), sign, turns[row]))
            if last < ends:
                later = _between(old, last + 1, np.inf)
                parts.append(_changed(later, later_sign, later_turns[row]))
            _write(old, {name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    action.update_tag()


def set_cyclic(action: Any, cyclic: bool) -> None:
    """The last key of a loop is its first again."""
    if not cyclic and not action.use_cyclic:
        return
    for curve in curves_of(action):
        for modifier in [m for m in curve.modifiers if m.type == "CYCLES"]:
            curve.modifiers.remove(modifier)
        if cyclic and len(curve.keyframe_points) > 1:
            curve.modifiers.new("CYCLES")
    action.use_frame_range = False
    if cyclic:
        action.frame_start, action.frame_end = action.curve_frame_range
    action.use_frame_range = action.use_cyclic = cyclic


def _address(curve: Any) -> tuple[str, int]:
    return curve.data_path, curve.array_index


def _channels(action: Any) -> tuple[Any, Any]:
    if not _SLOTTED:
        return action.fcurves, action.groups
    slot = action.slots[0] if action.slots else action.slots.new("OBJECT", action.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    bag = strip.channelbag(slot, ensure=True)
    return bag.fcurves, bag.groups


def _copy(action: Action, curve: Any) -> None:
    _write(new_curve(action, *_address(curve), curve.group and curve.group.name), _read(curve))


def _read(curve: Any, names: tuple[str, ...] = _POINTS + _KINDS) -> Keys:
    count, keys = len(curve.keyframe_points), {}
    for name in names:
        keys[name] = np.empty((count, 2), "f") if name in _POINTS else np.empty(count, "i")
        curve.keyframe_points.foreach_get(name, keys[name].ravel())
    return keys


def _write(curve: Any, keys: Keys) -> None:
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(keys["co"]))
    for name, values in keys.items():
        curve.keyframe_points.foreach_set(name, values.ravel())
    curve.update()


def _between(curve: Any, first: float, last: float) -> Keys:
    """With a key on each end, so that a curve with few keys keeps its shape up to there."""
    keys = _read(curve)
    frames = keys["co"][:, 0]
    inside = {name: values[(first <= frames) & (frames <= last)] for name, values in keys.items()}
    for end in {first, last} - {-np.inf, np.inf}:
        if end not in frames:
            row = int(np.searchsorted(inside["co"][:, 0], end))
            for name, values in inside.items():
                key = (end, curve.evaluate(end)) if name in _POINTS else name == "interpolation"
                inside[name] = np.insert(values, row, key, axis=0)
    return inside


def _values(curves: tuple[Any, ...], frame: float) -> Floats:
    return np.array([curve.evaluate(frame) for curve in curves])


def _agreement(path: str, values: Floats, wanted: Floats) -> tuple[float, Floats]:
    """The sign and the turns that bring one rotation's values nearest to another's."""
    turns = np.zeros(len(values))
    if path.endswith("rotation_quaternion"):
        return (-1.0 if values @ wanted < 0 else 1.0), turns
    if path.endswith("rotation_euler"):
        return 1.0, 2 * np.pi * np.round((wanted - values) / (2 * np.pi))
    if path.endswith("rotation_axis_angle") and len(values) == 4:
        sign = -1.0 if values[1:] @ wanted[1:] < 0 else 1.0
        turns[0] = 2 * np.pi * np.round((wanted[0] - sign * values[0]) / (2 * np.pi))
        return sign, turns
    return 1.0, turns


def _changed(keys: Keys, sign: float, shift: float) -> Keys:
    for name in _POINTS:
        keys[name][:, 1] = sign * keys[name][:, 1] + shift
    return keys
