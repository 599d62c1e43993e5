"""One run of the command: its streams, its result and its exit status."""

import json
import os
import sys
import time
import traceback
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from typing import Any, TextIO

from ..core.base.errors import MotionGraphsError
from ..core.jobs.worker import watched_by
from . import plan, stopping, summary
from .arguments import parse

DONE, FAILED, BAD_INPUT, NOT_MET = 0, 1, 2, 3
JSON_VERSION = 1
_REPEAT_SECONDS = 0.1, 5.0  # between reports of one stage: on a terminal, and in a log


class Messages:
    """Progress, on one line where there is a terminal; warnings; and the files written so far."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.quiet = stream, False
        self.written: list[str] = []
        self._stage, self._shown_at, self._width = "", 0.0, 0

    def progress(self, share: float, stage: str) -> None:
        live = self.stream.isatty()
        recent = time.monotonic() - self._shown_at < _REPEAT_SECONDS[not live]
        if self.quiet or (stage == self._stage and recent):
            return
        self._stage, self._shown_at, line = stage, time.monotonic(), f"{share:4.0%} {stage}"
        print(line.ljust(self._width), end="\r" if live else "\n", file=self.stream, flush=True)
        self._width = len(line) * live

    def clear(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=self.stream, flush=True)
        self._width = 0

    def say(self, line: str) -> None:
        self.clear()
        print(line, file=self.stream, flush=True)


def take_stdout() -> TextIO:
    """Blender chatters on standard output, so only the result gets the real one."""
    sys.stdout.flush()
    out = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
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
                result = _carry_out(flags, self.messages)
        except SystemExit:  # after --help or --version
            return DONE, {}
        except MotionGraphsError as error:
            return BAD_INPUT, {"error": str(error)}
        except Exception as error:
            if not isinstance(error, OSError | ImportError):
                traceback.print_exc(file=self.messages.stream)
            return FAILED, {"error": str(error) or type(error).__name__}
        return DONE if result.get("met", True) else NOT_MET, result

    def stopped(self, status: int) -> None:
        self.report(status, {"error": "Stopped"})

    def report(self, status: int, result: dict[str, Any]) -> None:
        # The terminal may be gone, or a signal may have come in the middle of a line.
        with suppress(OSError, RuntimeError):
            self.messages.clear()
            if "error" in result:
                self.messages.say(f"error: {result['error']}")
        if "error" in result:
            result = result | {"outputs": self.messages.written}
        with suppress(BrokenPipeError):
            if result and "--json" in self.arguments:
                whole = {"version": JSON_VERSION, "status": status, **result}
                print(json.dumps(whole), file=self.out)
            else:
                self.out.writelines(f"{line}\n" for line in summary.lines(result))
            self.out.flush()


def _carry_out(flags: Namespace, messages: Messages) -> dict[str, Any]:
    deliveries = plan.deliveries(flags) if flags.command == "bake" else []
    if flags.command == "build":
        plan.check_build(flags)
    try:
        with stopping.held():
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
    return (
        commands.bake(flags, deliveries, messages)
        if flags.command == "bake"
        else commands.info(flags)
    )
