"""One run of the command: its streams, its signals and its exit status."""

import json
import os
import signal
import sys
import time
import traceback
from argparse import Namespace
from contextlib import redirect_stdout, suppress
from typing import Any, NoReturn, TextIO

from ..core.errors import MotionGraphsError
from ..core.worker import watched_by
from . import plan, summary
from .arguments import parse

DONE, FAILED, BAD_INPUT, NOT_MET = 0, 1, 2, 3
JSON_VERSION = 1
_SIGNALLED = 128  # plus the signal's number, as a shell has it
_REPEAT_SECONDS = 0.1, 5.0  # between reports of one stage: on a terminal, and in a log


class Messages:
    """Progress, on one line where there is a terminal, and warnings."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.quiet = stream, False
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


class _Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def _stop(number: int, _: object) -> NoReturn:
    for either in signal.SIGINT, signal.SIGTERM:
        signal.signal(either, signal.SIG_IGN)  # so that the clearing up is not cut short
    raise _Stopped(number)


def run_as_process(program: str, arguments: list[str]) -> int:
    """Blender chatters on standard output, so only the result gets the real one."""
    sys.stdout.flush()
    out = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    _take_signals()
    status = run(program, arguments, out, sys.stderr)
    with suppress(BrokenPipeError):
        out.close()
    return status


def _take_signals() -> None:
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, _stop)


def run(program: str, arguments: list[str], out: TextIO, errors: TextIO) -> int:
    messages, as_json = Messages(errors), "--json" in arguments
    result: dict[str, Any]
    try:
        with redirect_stdout(out):
            flags = parse(program, arguments)
        messages.quiet = flags.quiet
        with watched_by(messages.progress):
            result = _carry_out(flags, messages)
        status = DONE if result.get("met", True) else NOT_MET
    except SystemExit:  # after --help or --version
        return DONE
    except KeyboardInterrupt as stop:
        status, result = _SIGNALLED + getattr(stop, "number", signal.SIGINT), {"error": "Stopped"}
    except MotionGraphsError as error:
        status, result = BAD_INPUT, {"error": str(error)}
    except Exception as error:
        if not isinstance(error, OSError | ImportError):
            traceback.print_exc(file=errors)
        status, result = FAILED, {"error": str(error) or type(error).__name__}
    messages.clear()
    if "error" in result:
        messages.say(f"error: {result['error']}")
    with suppress(BrokenPipeError):
        if as_json:
            print(json.dumps({"version": JSON_VERSION, "status": status, **result}), file=out)
        elif "error" not in result:
            out.writelines(f"{line}\n" for line in summary.lines(result))
    return status


def _carry_out(flags: Namespace, messages: Messages) -> dict[str, Any]:
    deliveries = plan.deliveries(flags) if flags.command == "bake" else []
    if flags.command == "build":
        plan.check_output(flags.output, (".blend",))
    ours = signal.getsignal(signal.SIGINT) is _stop
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        raise ImportError(
            f"Blender's bpy module does not start ({error}). It needs Python 3.11 or 3.13; or else"
            " install the extension, and run blender -b -c motion_graphs"
        ) from error
    if ours:
        _take_signals()  # Blender sets its own as it starts
    from . import commands

    commands.make_ready()
    if flags.command == "build":
        return commands.build(flags, messages)
    return (
        commands.bake(flags, deliveries, messages)
        if flags.command == "bake"
        else commands.info(flags)
    )
