"""The flags and their help. This needs no Blender."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from ..core.base.errors import RequestError
from ..core.formats.engines import ENGINES
from ..core.formats.shot_orders import OPTIONS

VERSION = "0.1.0"  # as in pyproject.toml and the manifest

_STATUSES = """
exit status:
  0    done
  1    failed: an output could not be written, or Blender is missing
  2    bad input
  3    a request was not met: its nearest take was written, and a warning says why
  130  interrupted (143: terminated, 129: hung up)"""

_EXAMPLES = {
    "build": [
        "build mocap/ -o library.blend",
        "build new.bvh --onto library.blend -o library.blend",
        "build --onto library.blend --threshold 0.05 -o looser.blend",
    ],
    "bake": [
        "bake library.blend --path points.csv -o walk.glb --preview walk.png",
        "bake library.blend --target 4,-2 --seconds 4 --stop -o door.fbx --json",
        "bake library.blend shots.toml -o 'takes/{take}.bvh' --part 1/8",
    ],
    "locomotion": [
        "locomotion library.blend --character hero.glb --engine godot -o hero_set.glb",
        "locomotion library.blend --engine unreal -o 'set/{take}.fbx'",
    ],
    "export-graph": [
        "export-graph library.blend -o hero.glb",
        "export-graph library.blend --character hero.fbx --budget 5 -o hero.glb",
    ],
    "info": ["info library.blend --json"],
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RequestError(f"{message} (see {self.prog} --help)")


def parse(program: str, arguments: list[str]) -> argparse.Namespace:
    def style(examples: list[str]) -> dict[str, Any]:
        listed = "".join(f"  {program} {example}\n" for example in examples)
        return {
            "epilog": f"examples:\n{listed}{_STATUSES}",
            "formatter_class": argparse.RawDescriptionHelpFormatter,
            "allow_abbrev": False,  # or a new flag could break a script
        }

    parser = _Parser(
        prog=program,
        description="Turn motion capture into takes that follow paths and reach targets.",
        **style([examples[0] for examples in _EXAMPLES.values()]),
    )
    parser.add_argument("--version", action="version", version=f"Motion Graphs {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_flags in (
        ("build", "import motion capture, and build its graph", _build_flags),
        ("bake", "bake one take, or those of a shot file", _bake_flags),
        ("locomotion", "bake a game's idle, cycles, starts, stops and turns", _locomotion_flags),
        ("export-graph", "write the graph as a .glb, for a game to steer", _export_graph_flags),
        ("info", "describe a file's libraries and takes", _info_flags),
    ):
        own = commands.add_parser(name, help=summary, description=summary, **style(_EXAMPLES[name]))
        add_flags(own)
        own.add_argument("--json", action="store_true", help="print the result as JSON")
        own.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    # The shot file may stand anywhere among the flags, which argparse by itself does not allow.
    flags, rest = parser.parse_known_args(_joined(arguments))
    if rest and not any(word.startswith("-") for word in rest):
        if flags.command == "build":
            flags.mocap += map(Path, rest)
            rest = []
        elif flags.command == "bake" and flags.shots is None:
            flags.shots = Path(rest.pop(0))
    if rest:
        commands.choices[flags.command].error(f"unrecognized arguments: {' '.join(rest)}")
    if flags.command == "build" and not (flags.mocap or flags.onto):
        commands.choices["build"].error("give MOCAP files or folders, or --onto to build again")
    return flags


def _joined(arguments: list[str]) -> list[str]:
    """argparse would take the values in `--target -3,2` and `--tags -turn` for flags."""
    joined: list[str] = []
    for word in arguments:
        if joined and joined[-1] in ("--target", "--tags") and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _build_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("mocap", nargs="*", type=Path, metavar="MOCAP", help="BVH, AMC, FBX or glTF files; folders")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the .blend to write")
    add("--onto", type=Path, metavar="BLEND", help="start from this file, and add to its library")
    add("--retarget", action="store_true", help="fit clips of another skeleton to the library")
    add("--threshold", type=float, metavar="M", help="RMS metres; 0 is automatic (0)")
    add("--mirror", action=argparse.BooleanOptionalAction, help="use mirror images too (on)")
    add("--metres-per-unit", type=float, default=0.0, metavar="M", help="0.01 for cm (detected)")
    add("--up", type=str.upper, default="AUTO", metavar="AXIS", help="the files' up (detected)")
    add("--amc-fps", type=float, default=120.0, metavar="FPS", help="of AMC files (120)")
    add("--fps", type=_rate, help="the scene's frame rate (30, or that of --onto)")


def _takes_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("blend", type=Path, metavar="LIBRARY.blend")
    kinds = ".blend, .glb, .fbx or .bvh. With {take} in it, one file for each take"
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=kinds)
    engines = [name.lower() for name in ENGINES]
    add("--engine", type=str.lower, choices=engines, help="give OUT root motion as it wants it")
    add("--library", metavar="NAME", help="the armature whose clips are used (the current one)")
    add("--fps", type=_rate, help="the frame rate (the scene's)")


def _locomotion_flags(parser: argparse.ArgumentParser) -> None:
    _takes_flags(parser)
    add = parser.add_argument
    add("--tags", default="", help="the style of the walk and the run (the plain ones)")
    add("--seed", type=int, default=0, metavar="N", help=OPTIONS["seed"].help)
    for name in "character", "travel", "thin":
        option = OPTIONS[name]
        add(f"--{name}", type=option.kind, metavar=option.shown_as, help=option.help)


def _bake_flags(parser: argparse.ArgumentParser) -> None:
    _takes_flags(parser)
    add = parser.add_argument
    add("shots", type=Path, nargs="?", metavar="SHOTS.toml", help="a shot file, in place of a goal")
    add("--preview", type=Path, metavar="FILE", help="also render a .png or .mp4; takes {take}")
    add("--take", action="append", metavar="NAME", help="only this take of the shot file; repeats")
    add("--part", type=_part, metavar="I/N", help="only takes I, I + N, ... of the shot file")
    add = parser.add_argument_group("goal").add_mutually_exclusive_group().add_argument
    add("--path", metavar="CURVE", help="a curve's name, or a .json or .csv file of points")
    add("--target", metavar="X,Y", help="a place in metres, or an object's name")
    add("--route", action="store_true", help="the character's route, as the file has it")
    add("--wander", action="store_true", help="varied motion, for --seconds")
    add = parser.add_argument_group("options, which override a shot file's").add_argument
    for name, option in OPTIONS.items():
        flag = "--" + name.replace("_", "-")
        if option.kind is bool:
            add(flag, action=argparse.BooleanOptionalAction, help=option.help)
        else:
            add(flag, type=option.kind, metavar=option.shown_as, help=option.help)


def _export_graph_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("blend", type=Path, metavar="LIBRARY.blend")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the .glb to write")
    add("--library", metavar="NAME", help="the armature whose clips are used (the current one)")
    add("--character", metavar="RIG", help="a rig's name, or an FBX or glTF file (the library's)")
    add("--budget", type=float, metavar="MB", help="the most, less meshes and textures (15)")


def _info_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("blend", type=Path, metavar="LIBRARY.blend")


def _rate(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d*)?", text) or not 1 <= float(text) <= 1000:
        raise argparse.ArgumentTypeError(f'"{text}" is not a frame rate from 1 to 1000')
    return float(text)


def _part(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f'"{text}" is not a part: 1/8 is the first of eight')
    return int(found[1]), int(found[2])
