"""A shot file: TOML that lists takes. It is only data, and all of it is checked before any bake."""

import difflib
import math
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import FileError
from .limits import MAX_SHOT_BYTES
from .path_points import SUFFIXES, point_in_space, point_of, points_of
from .shot_orders import (
    CUE_CHOICES,
    CUES,
    OPTIONS,
    CueSpec,
    MarkSpec,
    Point,
    TakeSpec,
    Value,
    is_rig_file,
    layered,
)
from .text import quoted, read_text

VERSION = 1
LONGEST_NAME = 63  # bytes, in Blender
NO_EXTEND = (
    "each take of a shot file stands alone, and cannot extend another. Join the parts as a route,"
    " or bake to a .blend and then bake that with --extend and one goal"
)
_GOALS = ("path", "target", "route", "wander")
_KINDS = {name: option.kind for name, option in OPTIONS.items()}
_WAYPOINT = {"seconds": float, "tags": str, "face": bool, "wait": float, "perform": str}
_WAYPOINT |= {"sit": bool}
_CUE = dict.fromkeys(("first", "last", "frame"), int) | {"carry": bool}
_CUE_WORDS = dict.fromkeys(("hand", "foot", "part", "clip", "action"), str)
_WANTED = {float: "a number", int: "a whole number", str: "text in quotes", bool: "true or false"}


def read_shots(path: Path) -> tuple[TakeSpec, ...]:
    """The takes of a shot file. Files that it names are relative to it, and are not read yet."""
    text = read_text(path, path.name, MAX_SHOT_BYTES)
    try:
        data = tomllib.loads(text.content)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{text.name}: not TOML: {error}") from None
    version = data.get("version")
    if version is None:
        raise FileError(f"{text.name}: begin the file with the line: version = {VERSION}")
    if type(version) is not int or version < 1:
        raise FileError(
            f"{text.name}: version must be a whole number from 1, with no quotes or decimal point:"
            f" write version = {VERSION}"
        )
    if version > VERSION:
        raise FileError(
            f"{text.name} is for a newer Motion Graphs (version {version}, where this one reads"
            f" {VERSION}): update the add-on"
        )
    _table(data, ("version", "defaults", "take"), text.name)
    where = f"{text.name}, [defaults]"
    defaults = _values(_table(data.get("defaults", {}), OPTIONS, where), _KINDS, where)
    takes = data.get("take")
    if not isinstance(takes, list) or not takes:
        raise FileError(f"{text.name}: it lists no take; begin each with the line [[take]]")
    specs: dict[str, TakeSpec] = {}
    for number, table in enumerate(takes, 1):
        where = f"{text.name}, take {number}"
        spec = _take(table, f"take{number}", path.parent, where)
        options = layered(defaults, spec.options)
        if options.get("extend"):
            raise FileError(f"{where}: {NO_EXTEND}")
        if is_rig_file(options.get("character", "")):
            options["character"] = str(_beside(path.parent, str(options["character"])))
        # A name becomes a file's, and some systems do not tell case apart.
        if spec.name.casefold() in specs:
            raise FileError(f"{where}: an earlier take is also named {quoted(spec.name)}")
        specs[spec.name.casefold()] = replace(spec, options=options)
    return tuple(specs.values())


def path_of(text: str, folder: Path) -> Path | str:
    """A file of points if the text has such a suffix, and otherwise a curve's name."""
    return _beside(folder, text) if Path(text).suffix.lower() in SUFFIXES else text


def _beside(folder: Path, name: str) -> Path:
    file = folder / name
    return file if "\\" not in name or file.exists() else folder / name.replace("\\", "/")


def _take(table: Any, name: str, folder: Path, where: str) -> TakeSpec:
    table = _table(table, ("name", *_GOALS, *CUES, *OPTIONS), where)
    plain = _values(table, {"name": str, "wander": bool}, where)
    name = str(plain.get("name", name)).strip()
    if not 0 < len(name.encode()) <= LONGEST_NAME:
        raise FileError(f"{where}: give a name of 1 to {LONGEST_NAME} bytes")
    if sum(table.get(goal, False) is not False for goal in _GOALS) != 1:
        raise FileError(f"{where}: give exactly one of path, target, route and wander = true")
    spec = TakeSpec(name, options=_values(table, _KINDS, where), cues=_cues(table, where))
    path, target, route = (table.get(goal, False) for goal in _GOALS[:3])
    if isinstance(path, str):
        return replace(spec, path=path_of(path, folder))
    if path is not False:
        return replace(spec, path=points_of(path, f"{where}, path"))
    if target is not False:
        return replace(spec, target=MarkSpec(_place(target, where)))
    if isinstance(route, bool):
        return replace(spec, route=() if route else None)
    if not isinstance(route, list) or not route:
        raise FileError(f"{where}: begin each waypoint with the line [[take.route]]")
    marks = (_waypoint(stop, f"{where}, waypoint {n}") for n, stop in enumerate(route, 1))
    return replace(spec, route=tuple(marks))


def _waypoint(table: Any, where: str) -> MarkSpec:
    if "target" not in _table(table, ("target", *_WAYPOINT), where):
        raise FileError(f"{where}: give its target")
    if table.get("sit") is True and not isinstance(table["target"], str):
        raise FileError(f"{where}: a seat has a height and a facing, so give an object's name")
    return MarkSpec(_place(table["target"], where), _values(table, _WAYPOINT, where))


def _cues(take: dict[str, Any], where: str) -> tuple[CueSpec, ...] | None:
    cues = []
    for kind in (kind for kind in take if kind in CUES):
        if not isinstance(take[kind], list):
            raise FileError(f"{where}: begin each {kind} with the line [[take.{kind}]]")
        cues += [_cue(kind, own, f"{where}, {kind} {n}") for n, own in enumerate(take[kind], 1)]
    return tuple(cues) if take.keys() & CUES.keys() else None


def _cue(kind: str, table: Any, where: str) -> CueSpec:
    needed, optional = CUES[kind]
    table = _table(table, needed + optional, where)
    for key in (key for key in needed if key not in table):
        raise FileError(f"{where}: give its {key}")
    values, target = _values(table, _CUE | _CUE_WORDS, where), table.get("target")
    for key, choices in CUE_CHOICES.items():
        if key in values:
            values[key] = str(values[key]).strip().upper().replace(" ", "_").replace("-", "_")
            if values[key] not in choices:
                raise FileError(f"{where}: {key} must be {' or '.join(choices).lower()}")
    if not (target is None or isinstance(target, str)):
        target = point_in_space(target, f"{where}, target")
    return CueSpec(kind, target, values)


def _place(value: object, where: str) -> Point | str:
    return value if isinstance(value, str) else point_of(value, f"{where}, target")


def _table(table: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """Checks a table's keys, and gives it with any dashes in them turned to underscores."""
    if not isinstance(table, dict):
        raise FileError(f"{where}: {quoted(str(table))} is not a table of keys and values")
    spelled = {key.replace("-", "_"): value for key, value in table.items()}
    if len(spelled) < len(table):
        raise FileError(f"{where}: a key is given twice, with - and with _")
    for key in spelled:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, 1)
            advice = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(known)}"
            raise FileError(f"{where}: unknown key {quoted(key)}; {advice}")
    return spelled


def _values(table: dict[str, Any], kinds: Mapping[str, type], where: str) -> dict[str, Value]:
    values: dict[str, Any] = {}
    for key in (key for key in kinds if key in table):
        value, kind = table[key], kinds[key]
        valid = kind is not float or (type(value) in (int, float) and 0 <= value < math.inf)
        whole = type(value) in (int, float) and abs(value) < 2**31 and value == int(value)
        if whole and kind in (int, float):
            value = kind(value)
        if type(value) is not kind or not valid:
            wanted = _WANTED[kind] + (", 0 or more" if kind is float else "")
            raise FileError(f"{where}: {key} must be {wanted}, not {quoted(str(value))}")
        values[key] = value
    return values
