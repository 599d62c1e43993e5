"""From the flags to the files that will be written, with all the checks that need no Blender."""

import re
from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.base.drafts import check_output
from ..core.base.errors import FileError, RequestError, concerning
from ..core.formats.engines import ENGINES, Engine
from ..core.formats.path_points import point_of, read_points
from ..core.formats.shot_file import NO_EXTEND, path_of, read_shots
from ..core.formats.shot_orders import OPTIONS, MarkSpec, TakeSpec, layered

EACH = "{take}"
_UNSAFE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$')


@dataclass(frozen=True)
class OutputFile:
    file: Path
    specs: tuple[TakeSpec, ...]
    previews: tuple[Path, ...]  # one for each take, or none


def output_files(flags: Namespace) -> list[OutputFile]:
    specs = [_with_points(flags.shots, spec) for spec in _specs(flags)]
    kind = _check_takes_file(flags)
    if flags.preview:
        check_output(flags.preview, (".png", ".mp4"))
    for single in (flags.output if kind == ".bvh" else None, flags.preview):
        if single and len(specs) > 1 and EACH not in str(single):
            example = single.with_stem(f"{single.stem}_{EACH}")
            raise RequestError(f"{single.name} can hold one take of {len(specs)}: use {example}")
    groups = [[spec] for spec in specs] if EACH in str(flags.output) else [specs]
    return [
        OutputFile(
            file_for(flags.output, group[0].name),
            tuple(group),
            tuple(file_for(flags.preview, spec.name) for spec in group if flags.preview),
        )
        for group in filter(None, groups)
    ]


def engine_of(flags: Namespace) -> Engine | None:
    return ENGINES[flags.engine.upper()] if flags.engine else None


def _check_takes_file(flags: Namespace) -> str:
    if engine := engine_of(flags):
        with concerning(f"--engine {flags.engine}"):
            return check_output(flags.output, (engine.suffix,))
    return check_output(flags.output, (".blend", ".glb", ".fbx", ".bvh"))


def check_locomotion(flags: Namespace) -> None:
    kind, each = _check_takes_file(flags), EACH in str(flags.output)
    if kind == ".bvh" and not each:
        raise RequestError(f"{flags.output.name} can hold one take: put {EACH} in its name")
    if kind == ".blend" and each:
        raise RequestError(f"A .blend holds the whole set: take {EACH} out of its name")


def check_build(flags: Namespace) -> None:
    check_output(flags.output, (".blend",))
    for path in flags.mocap:
        if not path.exists():
            raise FileError(f"{path}: there is no such file or folder")
        if path.suffix.lower() == ".blend" and path.is_file():
            raise FileError(f"{path} is not motion capture: to add to it, give --onto {path}")


def naming_take(shots: Path | None, spec: TakeSpec) -> AbstractContextManager[None]:
    """Makes an error in this block say which take of the shot file it is about."""
    return concerning(f'{shots.name}, take "{spec.name}"') if shots else nullcontext()


def require_file(file: Path) -> None:
    if not file.is_file():
        raise FileError(f"{file}: there is no such file")


def file_for(pattern: Path, name: str) -> Path:
    if EACH in str(pattern) and (found := _UNSAFE_NAME.search(name)):
        fault = "a dot at either end" if found[0] == "." else repr(found[0])
        raise RequestError(
            f'The take "{name}" cannot give its name to a file, as it has {fault}: rename it'
        )
    return Path(str(pattern).replace(EACH, name or "take"))


def _specs(flags: Namespace) -> list[TakeSpec]:
    given = {name: value for name in OPTIONS if (value := getattr(flags, name)) is not None}
    has_goal = flags.path is not None or flags.target is not None or flags.route or flags.wander
    if has_goal == bool(flags.shots):
        raise RequestError(
            "Give exactly one of --path, --target, --route, --wander and a shot file"
        )
    if not flags.shots:
        if flags.take or flags.part:
            raise RequestError("--take and --part choose among the takes of a shot file: give one")
        for name, goal in ("tolerance", "path"), ("face", "target"):
            if given.get(name) and getattr(flags, goal) is None:
                raise RequestError(f"--{name} needs --{goal}")
        path = None if flags.path is None else path_of(flags.path, Path())
        target = None if flags.target is None else _mark(flags.target)
        return [TakeSpec("", path, target, () if flags.route else None, given)]
    if flags.extend:
        raise RequestError(f"--extend: {NO_EXTEND}")
    specs = list(read_shots(flags.shots))
    names = [spec.name for spec in specs]
    for name in flags.take or ():
        if name not in names:
            raise RequestError(f'{flags.shots.name} has no take "{name}", only {", ".join(names)}')
    specs = [spec for spec in specs if not flags.take or spec.name in flags.take]
    part, parts = flags.part or (1, 1)
    return [replace(o, options=layered(o.options, given)) for o in specs[part - 1 :: parts]]


def _with_points(shots: Path | None, spec: TakeSpec) -> TakeSpec:
    """Reads a take's file of points. A farm's machine may have only its own takes' files."""
    with naming_take(shots, spec):
        if isinstance(spec.path, Path):
            return replace(spec, path=read_points(spec.path))
    return spec


def _mark(text: str) -> MarkSpec:
    if "," in text and re.match(r"[\s(\[]*[-+.\d]", text):
        return MarkSpec(point_of(text.strip("()[] ").split(","), "--target"))
    return MarkSpec(text)
