"""Copies keys into an existing action, so that a reworked take stays the same data-block."""

import hashlib
from collections import defaultdict
from typing import Any

import numpy as np
from bpy.types import Action

from ...core.base.arrays import Floats, Ints
from ..data.storage import column
from .actions import LINEAR, channel_bag, curves_of, fill

_HANDLES = ("handle_left", "handle_right")  # they shape a curve whose interpolation is over LINEAR

# Each curve's (keys, 2) frames and values, by its address. Reading them is most of what it costs
# to rework a long take, so a caller hands one of these to each function in turn.
KnownKeys = dict[tuple[str, int], Floats]


def digest(action: Action, known: KnownKeys | None = None) -> str:
    """Changes with any edit that changes how the action plays. Takes store it."""
    total = hashlib.sha256()
    for curve in sorted(curves_of(action), key=_address):
        modifiers = [(m.type, m.mute, m.influence) for m in curve.modifiers]
        total.update(repr((_address(curve), curve.mute, curve.extrapolation, modifiers)).encode())
        modes = _enums(curve, "interpolation")
        parts = [_keys(curve, {} if known is None else known), modes, _enums(curve, "easing")]
        parts += [_points(curve, name) for name in _HANDLES if (modes > LINEAR).any()]
        for values in parts:
            total.update(values.tobytes())
    return total.hexdigest()[:32]


def new_curve(action: Any, path: str, index: int, group: str) -> Any:
    bag = channel_bag(action)
    curve = bag.fcurves.new(path, index=index)
    if group:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def replace_all(action: Action, source: Action) -> None:
    bag = channel_bag(action)
    bag.fcurves.clear()
    for group in list(bag.groups):
        bag.groups.remove(group)
    for curve in curves_of(source):
        _copy(action, curve)
    action.update_tag()


def replace_between(
    action: Action, source: Action, known: KnownKeys, first: float, last: float = np.inf
) -> None:
    """Takes the source's frames from first to last. Around them, both hold the same motion."""
    own = channel_bag(action).fcurves
    begins, ends = action.curve_frame_range[:]
    seams = [first - 1] * (first > begins), [last + 1] * (last < ends)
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
        if last < ends:
            arriving = sign * _values(news, last + 1) + turns
            later_sign, later_turns = _agreement(path, _values(olds, last + 1), arriving)
        for row, (old, new) in enumerate(curves):
            # A key on each side of each seam lets a curve with few keys keep its shape.
            frames = _keys(old, known)[:, 0]
            before, after = ([(f, old.evaluate(f)) for f in s if f not in frames] for s in seams)
            inside = _between(new, first, last) * [1, sign] + [0, turns[row]]
            _splice(old, known, np.array([*before, *inside, *after], "f"), first, last)
            if later_sign < 0 or later_turns[row]:
                _change_after(old, last, later_sign, later_turns[row])
                del known[_address(old)]
    action.update_tag()


def set_cyclic(action: Any, cyclic: bool, travels: bool = False) -> None:
    """Makes the action repeat, or play once. A loop's last key is its first, or that moved on."""
    if not cyclic and not action.use_cyclic:
        return
    for curve in curves_of(action):
        for modifier in [m for m in curve.modifiers if m.type == "CYCLES"]:
            curve.modifiers.remove(modifier)
        if cyclic and len(curve.keyframe_points) > 1:
            cycles = curve.modifiers.new("CYCLES")
            if travels and curve.data_path.endswith("location"):
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
    action.use_frame_range = False
    if cyclic:
        action.frame_start, action.frame_end = action.curve_frame_range
    action.use_frame_range = action.use_cyclic = cyclic


def _address(curve: Any) -> tuple[str, int]:
    return curve.data_path, curve.array_index


def _copy(action: Action, curve: Any) -> None:
    """Adds a copy of a curve that a bake wrote, which has plain linear keys."""
    copy = new_curve(action, *_address(curve), curve.group and curve.group.name)
    fill(copy, *_points(curve, "co").T)


def _points(curve: Any, name: str) -> Floats:
    return column(curve.keyframe_points, name, np.float32, 2)


def _enums(curve: Any, name: str) -> Ints:
    # Read as bytes, as Blender holds them, which is quickest.
    return column(curve.keyframe_points, name, np.uint8).astype("i")


def _keys(curve: Any, known: KnownKeys) -> Floats:
    if _address(curve) not in known:
        known[_address(curve)] = _points(curve, "co")
    return known[_address(curve)]


def _between(curve: Any, first: float, last: float) -> Floats:
    """Its keys from first to last, with one on each of those."""
    keys = _points(curve, "co")
    start, end = ([(f, curve.evaluate(f))] if f < np.inf else [] for f in (first, last))
    return np.array([*start, *keys[(first < keys[:, 0]) & (keys[:, 0] < last)], *end])


def _splice(curve: Any, known: KnownKeys, new: Floats, first: float, last: float) -> None:
    """Puts linear keys in place of those from first to last, and touches no other."""
    old, points = _keys(curve, known), curve.keyframe_points
    start, stop = (old[:, 0] < first).sum(), (old[:, 0] <= last).sum()
    reused = min(stop - start, len(new))
    for row in reversed(range(start + reused, stop)):
        points.remove(points[row], fast=True)
    count = len(points)
    points.add(len(new) - reused)
    for key, value in zip(
        points[start : start + reused] + points[count:], new.tolist(), strict=True
    ):
        key.co = value
    modes = _enums(curve, "interpolation")
    modes[start : start + reused] = modes[count:] = LINEAR
    points.foreach_set("interpolation", modes.astype("B"))
    if (modes > LINEAR).any() or (len(new) > reused and stop < len(old)):
        curve.update()  # sorts the keys, and lays their handles
    known[_address(curve)] = np.concatenate([old[:start], new, old[stop:]])


def _change_after(curve: Any, frame: float, sign: float, shift: float) -> None:
    later = _points(curve, "co")[:, 0] > frame
    for name in "co", *_HANDLES:
        values = _points(curve, name)
        values[later, 1] = sign * values[later, 1] + shift
        curve.keyframe_points.foreach_set(name, values.ravel())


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
