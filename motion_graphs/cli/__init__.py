"""The command line: `motion-graphs`, and `blender -b -c motion_graphs`."""

import os
import sys
from typing import Any, NoReturn

_handles: list[Any] = []


def main() -> NoReturn:
    """The console script, on the bpy module."""
    from .session import run_as_process

    status = run_as_process("motion-graphs", sys.argv[1:])
    # The bpy module can crash or hang in Python's own exit.
    os._exit(status)


def _in_blender(arguments: list[str]) -> int:
    from .session import run_as_process

    return run_as_process("blender -b -c motion_graphs", arguments)


def register() -> None:
    import bpy

    utils: Any = bpy.utils
    _handles.append(utils.register_cli_command("motion_graphs", _in_blender))


def unregister() -> None:
    import bpy

    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
