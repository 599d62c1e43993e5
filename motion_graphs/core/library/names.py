"""What joints' names hint at, and names that Blender can hold."""

import re
from collections.abc import Iterable

NAME_BYTES = 63  # the longest name of a bone or an action in Blender 4

_LEG = re.compile(r"leg|thigh|knee|shin|calf|femur|tibia|foot|ankle|足|ひざ", re.IGNORECASE)
_ARM = re.compile(r"arm(?!ature)|elbow|hand|wrist|humerus|radius|腕|ひじ", re.IGNORECASE)
_FORE = re.compile(r"front|fore|arm(?!ature)|hand|finger|humerus|scapula|clav", re.IGNORECASE)
_HIND = re.compile(r"back|hind|rear|thigh|upleg|femur|pelvis|hock", re.IGNORECASE)
_LIMB_END = re.compile(r"hand|foot|ankle", re.IGNORECASE)
_CONTROL = re.compile(r"(?<![a-z])ik(?![a-z])|IK|ＩＫ|(?i:control|ctrl|pole|target)")  # noqa: RUF001
_SIDE_WORDS = (("left", "right"), ("Left", "Right"), ("LEFT", "RIGHT"), ("左", "右"))
_SIDE_LETTER = re.compile(r"(?<![A-Za-z])[lLrR]|[LR](?![a-z])")
_OTHER_LETTER = {"l": "r", "r": "l", "L": "R", "R": "L"}


def limb_hint(names: Iterable[str]) -> int:
    """1 where a limb's names suggest a leg, -1 an arm, and 0 neither."""
    votes = sum(bool(_LEG.search(name)) - bool(_ARM.search(name)) for name in names)
    return (votes > 0) - (votes < 0)


def girdle_hint(names: Iterable[str]) -> int:
    """1 where the names of an animal's leg suggest a fore leg, -1 a hind leg, and 0 neither."""
    votes = sum(bool(_FORE.search(name)) - bool(_HIND.search(name)) for name in names)
    return (votes > 0) - (votes < 0)


def ends_a_limb(name: str) -> bool:
    return bool(_LIMB_END.search(name))


def is_control(name: str) -> bool:
    """Whether it is named as a handle for the animator, and not as a part of the body."""
    return bool(_CONTROL.search(name))


def is_pole(name: str) -> bool:
    return "pole" in name.casefold()


def other_sides(name: str) -> dict[str, bool]:
    """What the same joint may be called on the other side; with each, whether this is the left."""
    others = {}
    for match in _SIDE_LETTER.finditer(name):
        other = name[: match.start()] + _OTHER_LETTER[match[0]] + name[match.end() :]
        others[other] = match[0] in "lL"
    for left, right in _SIDE_WORDS:
        others[name.replace(left, right)] = True
        others[name.replace(right, left)] = False
    others.pop(name, None)
    return others


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> tuple[str, ...]:
    """Short enough, and numbered as Blender does where one repeats."""
    names, used = list(names), set(taken)
    wanted, result = set(names), []
    for name in names:
        candidate, number = _shortened(name, NAME_BYTES), 0
        while candidate in used or (candidate != name and candidate in wanted):
            number += 1
            suffix = f".{number:03}"
            candidate = _shortened(name, NAME_BYTES - len(suffix)) + suffix
        used.add(candidate)
        result.append(candidate)
    return tuple(result)


def unnumbered(name: str) -> str:
    return re.sub(r"\.\d{3,}$", "", name)


def _shortened(name: str, size: int) -> str:
    """Cut in the middle, as it is mostly the end that tells long names apart."""
    data = name.encode(errors="replace")
    if len(data) > size:
        start = size // 3
        data = data[:start] + b"~" + data[start + 1 - size :]
    return data.decode(errors="ignore")
