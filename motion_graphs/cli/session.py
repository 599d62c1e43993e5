"""One run of the command: its streams, its result and its exit status."""

import json
import os
import sys
import traceback
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from typing import Any, TextIO

from ..core.base.capacity import shortage
from ..core.base.drafts import check_output
from ..core.base.errors import MotionGraphsError, is_machine_fault
from ..core.jobs.worker import watched_by
from . import plan, stopping, summary
from .arguments import parse
from .summary import Messages

DONE, FAILED, BAD_INPUT, NOT_MET = 0, 1, 2, 3
JSON_VERSION = 1


def take_stdout() -> TextIO:
    """Gives the real standard output for the result, and discards what Blender prints there."""
    sys.stdout.flush()
    out = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    # Python's own stream goes too: on a Windows console it can write to nothing but a console.
    sys.stdout = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    os.dup2(sys.stdout.fileno(), 1)
    return out


class CommandRun:
    def __init__(self, program: str, arguments: list[str], out: TextIO, errors: TextIO) -> None:
        self.program, self.arguments, self.out = program, arguments, out
        self.messages = Messages(errors)

    def outcome(self) -> tuple[int, dict[str, Any]]:
        """Carries the command out. Gives its status and its result."""
        try:
            with redirect_stdout(self.out):
                flags = parse(self.program, self.arguments)
            self.messages.quiet = flags.quiet
            with watched_by(self.messages.progress):
                result = _run_command(flags, self.messages)
        except SystemExit:  # after --help or --version
            return DONE, {}
        except MotionGraphsError as error:
            return FAILED if is_machine_fault(error) else BAD_INPUT, {"error": str(error)}
        except Exception as error:
            if not isinstance(error, OSError | ImportError | MemoryError):
                traceback.print_exc(file=self.messages.stream)
            return FAILED, {"error": shortage(error) or str(error) or type(error).__name__}
        return DONE if result.get("met", True) else NOT_MET, result

    def stopped(self, status: int) -> None:
        self.report(status, {"error": "Stopped"})

    def report(self, status: int, result: dict[str, Any]) -> int:
        """Gives the status again, unless the result cannot be written."""
        # The terminal may be gone, or a signal may have come in the middle of a line.
        with suppress(OSError, RuntimeError):
            self.messages.clear()
            if "error" in result:
                self.messages.say(f"error: {result['error']}")
        if "error" in result:
            result = result | {"outputs": self.messages.written}
        try:
            if result and "--json" in self.arguments:
                whole = {"version": JSON_VERSION, "status": status, **result}
                print(json.dumps(whole), file=self.out)
            else:
                self.out.writelines(f"{line}\n" for line in summary.lines(result))
            self.out.flush()
        except OSError as error:
            # Or Python would try what is left in the buffer again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.out.fileno())
            if isinstance(error, BrokenPipeError):
                return status
            with suppress(OSError):
                self.messages.say(f"error: The result could not be written: {error.strerror}")
            return FAILED
        return status


def _run_command(flags: Namespace, messages: Messages) -> dict[str, Any]:
    files = plan.output_files(flags) if flags.command == "bake" else []
    if flags.command == "build":
        plan.check_build(flags)
    if flags.command == "export-graph":
        check_output(flags.output, (".glb",))
    if flags.command == "locomotion":
        plan.check_locomotion(flags)
    try:
        with stopping.signals_deferred():
            import bpy  # noqa: F401
    except ImportError as error:
        raise ImportError(
            f"Blender's bpy module does not start ({error}). It needs Python 3.11 or 3.13; or else"
            " install the extension, and run blender -b -c motion_graphs"
        ) from error
    from . import commands

    commands.make_ready()
    if flags.command == "build":
        return commands.build(flags, messages)
    if flags.command == "bake":
        return commands.bake(flags, files, messages)
    if flags.command == "export-graph":
        return commands.export_graph(flags, messages)
    if flags.command == "locomotion":
        return commands.locomotion(flags, messages)
    return commands.info(flags)
