"""Acclaim skeleton (.asf) files, which give the bones that AMC files move."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import quat
from ..base.arrays import Floats, Quats
from ..base.skeleton import Skeleton
from .limits import MAX_DEPTH, MAX_JOINTS
from .text import Text, quoted

INCH = 0.0254  # metres: an ASF's lengths are inches, times its "length" unit
DEGREE = np.pi / 180
_FREEDOMS = ("tx", "ty", "tz", "rx", "ry", "rz", "l")
# Not a comma between digits, which may be a decimal one, nor the brackets of Windows' "nan(ind)".
_PUNCTUATION = re.compile(r"(?<=nan)\([a-z]*\)|[()]|(?<!\d),|,(?!\d)", re.IGNORECASE)

Line = tuple[int, list[str]]  # its number and its words


@dataclass(frozen=True, eq=False)
class Asf:
    name: str
    skeleton: Skeleton
    axes: Quats  # (joints, 4) the frame that each joint's channels are given in
    freedoms: tuple[tuple[str, ...], ...]  # each joint's channels, in the order they apply
    radians_per_unit: float
    metres_per_unit: float
    # The root's presets, which turn and then shift the whole motion.
    orientation: Quats
    position: Floats


@dataclass
class _Bone:
    line: int
    name: str = ""
    direction: Sequence[float] = (0.0, 0.0, 0.0)
    length: float = 0.0
    angles: Sequence[float] = (0.0, 0.0, 0.0)
    order: str = "xyz"
    freedoms: tuple[str, ...] = ()


def read_asf(text: Text) -> Asf:
    sections = _sections(text)
    for needed in "bonedata", "hierarchy":
        if needed not in sections:
            raise text.fault(1, f'no ":{needed}" section, which an ASF file has')
    length_unit, angle_unit = _units(text, sections.get("units", []))
    root, position = _root(text, sections.get("root", []))
    bones, parents = _tree(text, sections["hierarchy"], root, _bones(text, sections["bonedata"]))
    tips = np.array([quat.normalize(np.array(bone.direction)) * bone.length for bone in bones])
    offsets = np.vstack([np.zeros(3), tips[parents[1:]]])
    skeleton = Skeleton(tuple(bone.name for bone in bones), np.array(parents), offsets, tips)
    axes = np.array([quat.IDENTITY, *(_axes(bone, angle_unit) for bone in bones[1:])])
    freedoms = tuple(bone.freedoms for bone in bones)
    presets = _axes(root, angle_unit), np.array(position)
    return Asf(text.name, skeleton, axes, freedoms, angle_unit, INCH / length_unit, *presets)


def unpunctuated(content: str) -> str:
    """Acclaim's formats count commas and parentheses as white space."""
    return _PUNCTUATION.sub(" ", content) if any(mark in content for mark in ",()") else content


def parted(values: str, count: int) -> str:
    """Parts numbers at their commas if that makes `count` of them. Else they are decimal commas."""
    spaced = values.replace(",", " ")
    return spaced if len(spaced.split()) == count else values


def _vector(text: Text, line: int, words: list[str], what: str) -> list[float]:
    return text.numbers(line, parted(" ".join(words), 3), 3, what)


def _sections(text: Text) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    current: list[Line] = []
    for number, line in enumerate(text.content.split("\n"), 1):
        words = unpunctuated(line.partition("#")[0]).split()
        if words and words[0].startswith(":"):
            current = sections.setdefault(words.pop(0)[1:].lower(), [])
        if words:
            current.append((number, words))
    return sections


def _units(text: Text, lines: list[Line]) -> tuple[float, float]:
    length, angle = 1.0, DEGREE
    for line, (key, *words) in lines:
        value = " ".join(words)
        if key.lower() == "length":
            (length,) = text.numbers(line, value, 1, "the length unit")
            if length <= 0:
                raise text.fault(line, "the length unit must be above 0")
        elif key.lower() == "angle":
            if value.lower()[:3] not in ("deg", "rad"):
                raise text.fault(line, f"angles are in deg or rad, not {quoted(value)}")
            angle = DEGREE if value.lower().startswith("deg") else 1.0
    return length, angle


def _root(text: Text, lines: list[Line]) -> tuple[_Bone, list[float]]:
    root, position = _Bone(1, "root", freedoms=_FREEDOMS[:6]), [0.0, 0.0, 0.0]
    for line, (key, *words) in lines:
        match key.lower():
            case "order":
                root.freedoms = _freedoms(text, line, words)
            case "axis":
                root.order = _order(text, line, "".join(words))
            case "position":
                position = _vector(text, line, words, key)
            case "orientation":
                root.angles = _vector(text, line, words, key)
    return root, position


def _bones(text: Text, lines: list[Line]) -> dict[str, _Bone]:
    bones: list[_Bone] = []
    for line, (key, *words) in lines:
        if key.lower() == "begin":
            if len(bones) + 1 == MAX_JOINTS:
                raise text.fault(line, f"more joints than the limit of {MAX_JOINTS:,}")
            bones.append(_Bone(line))
        elif not bones:
            raise text.fault(line, f'{quoted(key)} where a bone starts with "begin"')
        match key.lower():
            case "name":
                bones[-1].name = " ".join(words)
            case "direction":
                bones[-1].direction = _vector(text, line, words, key)
            case "length":
                (bones[-1].length,) = text.numbers(line, " ".join(words), 1, key)
            case "axis":
                if words and words[-1].isalpha():
                    bones[-1].order = _order(text, line, words.pop())
                bones[-1].angles = _vector(text, line, words, key)
            case "dof":
                bones[-1].freedoms = _freedoms(text, line, words)
    named: dict[str, _Bone] = {}
    for bone in bones:
        if not bone.name or bone.name.lower() in named:
            raise text.fault(bone.line, "this bone needs a name of its own")
        named[bone.name.lower()] = bone
    return named


def _freedoms(text: Text, line: int, words: list[str]) -> tuple[str, ...]:
    freedoms = tuple(word.lower() for word in words)
    if not set(freedoms) <= set(_FREEDOMS) or len(set(freedoms)) < len(freedoms):
        allowed = ", ".join(_FREEDOMS)
        raise text.fault(line, f"channels are {allowed}, once each, not {quoted(' '.join(words))}")
    return freedoms


def _order(text: Text, line: int, word: str) -> str:
    if sorted(word.lower()) != list("xyz"):
        raise text.fault(line, f"{quoted(word)} is not a rotation order, such as XYZ")
    return word.lower()


def _tree(
    text: Text, lines: list[Line], root: _Bone, bones: dict[str, _Bone]
) -> tuple[list[_Bone], list[int]]:
    """The bones, each after its parent, and their parents."""
    children: dict[str, list[str]] = {}
    placed = {"root"}
    for line, words in lines:
        if len(words) == 1 and words[0].lower() in ("begin", "end"):
            continue
        for word in words:
            if word.lower() != "root" and word.lower() not in bones:
                raise text.fault(line, f"no bone is named {quoted(word)}")
        for word in words[1:]:
            if word.lower() in placed:
                raise text.fault(line, f"{quoted(word)} is in the hierarchy twice")
            placed.add(word.lower())
            children.setdefault(words[0].lower(), []).append(word.lower())
    ordered: list[_Bone] = []
    parents: list[int] = []
    waiting, loose = [(root, -1, 1)], dict(bones)
    while waiting:
        bone, parent, depth = waiting.pop()
        if depth > MAX_DEPTH:
            raise text.fault(bone.line, f"bones are nested deeper than the limit of {MAX_DEPTH}")
        below = reversed(children.get(bone.name.lower(), []))
        waiting += [(loose.pop(name), len(ordered), depth + 1) for name in below]
        ordered.append(bone)
        parents.append(parent)
    for bone in loose.values():
        raise text.fault(bone.line, f"the hierarchy does not join {quoted(bone.name)} to the root")
    return ordered, parents


def _axes(bone: _Bone, radians_per_unit: float) -> Quats:
    """The angles are always those about X, Y and Z; the order says which applies first."""
    frame = quat.IDENTITY
    for axis in map("xyz".index, bone.order):
        frame = quat.multiply(quat.about_axis(axis, bone.angles[axis] * radians_per_unit), frame)
    return frame
