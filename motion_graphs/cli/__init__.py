"""The command line: `motion-graphs`, and `blender -b -c motion_graphs`."""

import os
import sys
from contextlib import ExitStack
from typing import Any, NoReturn

from . import stopping

_handles: list[Any] = []


def main() -> NoReturn:
    """The console script, on the bpy module."""
    status = _run("motion-graphs", sys.argv[1:])
    stopping.remove_blenders_folder()
    # The bpy module can crash or hang in Python's own exit.
    os._exit(status)


def _in_blender(arguments: list[str]) -> int:
    return _run("blender -b -c motion_graphs", arguments)


def _run(program: str, arguments: list[str]) -> int:
    with ExitStack() as stack:
        with stopping.signals_deferred():  # until there is a way to report one
            from ..core.base.capacity import NO_ROOM
            from .session import FAILED, CommandRun, take_stdout

            session = CommandRun(program, arguments, take_stdout(), sys.stderr)
            try:
                stack.enter_context(stopping.ending_on_signals(session.stopped))
            except OSError as error:
                return session.report(FAILED, {"error": f"{NO_ROOM} ({error.strerror})"})
        status, result = session.outcome()
    return session.report(status, result)


def register() -> None:
    import bpy

    utils: Any = bpy.utils
    _handles.append(utils.register_cli_command("motion_graphs", _in_blender))


def unregister() -> None:
    import bpy

    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
