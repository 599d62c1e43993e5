"""Spreads tasks over the cores, by processes: Blender's numpy often has a single-threaded BLAS.

Each call of `map` writes its tasks to a folder. A free process claims the next task by creating a
file, so none waits for a message, and the calling process (the leader) works alongside its helpers.
Data that every task reads is saved once, and mapped into each helper's memory.
"""

import contextlib
import dataclasses
import importlib
import json
import os
import select
import subprocess
import sys
import typing
import weakref
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .packing import pack, unpack

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")
Progress = Callable[[float, str], None]  # is told the share that is done, and the present step

MOST_PROCESSES = 16  # past this the steps that cannot be shared take nearly all the time
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Keeps glibc from handing each large temporary array back to the system, only to fault it in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}

_SHARED = "shared.json"
_CORE = str(__package__).rpartition(".")[0]  # Blender installs it under a name of its own
started: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()  # for a signal to end


def unreported(*_: object) -> None:
    """The progress function for work that nobody watches."""


def cores() -> int:
    """How many cores this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, MOST_PROCESSES)


def start(module: str, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Runs a module of the core in a Python of its own, which finds the packages that this does."""
    return spawn(
        [sys.executable, "-S", "-m", f"core.{module}", *arguments], sys.path, {}, **streams
    )


def spawn(
    command: list[str], path: list[str], more_variables: dict[str, str], **streams: Any
) -> "subprocess.Popen[bytes]":
    """Starts a program whose Python finds packages on this path.

    Its standard input is a pipe from this process, by which it can tell `is_orphan`.
    """
    # Blender ignores these, so they may be meant for another Python.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, path))
    process = subprocess.Popen(
        command,
        cwd=Path(__file__).parents[2],
        env=variables | _ONE_THREAD | _KEEP_MEMORY | more_variables,
        stdin=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )
    started.add(process)
    return process


def is_orphan() -> bool:
    """Whether the process that started this one has ended, which closes the pipe between them."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
        except OSError:
            return True
        return False
    return bool(select.select([0], [], [], 0)[0])  # nothing is sent during a task


class Pool:
    """With no helpers, it does every task itself and touches no file."""

    def __init__(self, folder: Path = Path(), helpers: int = 0) -> None:
        self._folder, self._rounds = folder, 0
        # Each shared array and its file, by its id, which stays unique while it is held here.
        self._saved: dict[int, tuple[object, Path]] = {}
        pipes = {"stdout": subprocess.PIPE, "bufsize": 0}
        self.helpers = [start("base.pool", str(folder), **pipes) for _ in range(helpers)]

    def map(
        self,
        function: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Sequence[Task],
        progress: Callable[[float], None] = unreported,
    ) -> list[Result]:
        """function(shared, task) for each task, in order.

        function is at the top of a module of the core. By its type hints, a task and a result
        are what `pack` takes, and shared is None, or a dataclass of arrays, numbers and the like.
        """
        results: dict[int, Result] = {}
        if self.helpers and len(tasks) > 1:
            folder = self._announce(function, shared, tasks)
            for number in _claims(folder, len(tasks)):
                progress(number / len(tasks))
                results[number] = function(shared, tasks[number])
            for helper in self.helpers:
                assert helper.stdout
                helper.stdout.readline()
            for file in folder.glob("*.result"):
                results[int(file.stem)] = unpack(_kinds(function)[2], file.read_bytes())
                file.unlink()
        # This also makes up for a helper that died, and raises the error that it died of.
        for number, task in enumerate(tasks):
            if number not in results:
                progress(len(results) / len(tasks))
                results[number] = function(shared, task)
        return [results[number] for number in range(len(tasks))]

    def new_file(self) -> Path:
        """A name for an array that tasks are to write, each its own part."""
        return self._folder / f"written{self._rounds}.npy"

    def share(self, file: Path) -> Any:
        """The array in such a file. Later tasks share it without its being saved again."""
        array = _mapped(file)
        self._saved[id(array)] = array, file
        return array

    def _save(self, value: Any) -> Any:
        """The names of the files that hold it, nested as its fields are."""
        if dataclasses.is_dataclass(value):
            return {f.name: self._save(getattr(value, f.name)) for f in dataclasses.fields(value)}
        if value is not None and id(value) not in self._saved:
            file = self._folder / f"shared{id(value)}.npy"
            np.save(file, value, allow_pickle=False)
            self._saved[id(value)] = value, file
        return {} if value is None else self._saved[id(value)][1].name

    def _announce(self, function: Callable[..., Any], shared: object, tasks: Sequence[Any]) -> Path:
        self._rounds += 1
        folder = self._folder / f"round{self._rounds}"
        folder.mkdir()
        for number, task in enumerate(tasks):
            (folder / f"{number}.task").write_bytes(pack(task, compact=False))
        (folder / _SHARED).write_text(json.dumps(self._save(shared)))
        module = function.__module__.removeprefix(_CORE)
        order = f"{folder.name} {module} {function.__name__} {len(tasks)}\n"
        for helper in self.helpers:
            assert helper.stdin
            with contextlib.suppress(OSError):
                helper.stdin.write(order.encode())
        return folder

    def close(self) -> None:
        for helper in self.helpers:
            helper.kill()
            helper.communicate()
        self.helpers, self._saved = [], {}


ALONE = Pool()


def _claims(folder: Path, count: int) -> Iterator[int]:
    for number in range(count):
        try:
            (folder / f"{number}.claim").touch(exist_ok=False)
        except FileExistsError:
            continue
        yield number


def _kinds(function: Callable[..., Any]) -> list[Any]:
    """The types of what is shared, of a task and of a result."""
    return list(typing.get_type_hints(function).values())


def _mapped(file: Path) -> Any:
    return np.asarray(np.load(file, mmap_mode="r"))


def _load(kind: Any, files: Any, home: Path) -> Any:
    kind, parts = next(iter(typing.get_args(kind)), kind), {}  # the X of "X | None"
    for name, hint in typing.get_type_hints(kind).items():
        if dataclasses.is_dataclass(hint):
            parts[name] = _load(hint, files[name], home)
        else:
            array = _mapped(home / files[name])
            parts[name] = array if array.ndim else array.item()
    return kind(**parts)


def _help(home: Path) -> None:
    """A helper's main loop. It ends when the leader's pipe closes or its folder is removed."""
    for order in sys.stdin:
        name, module, function_name, count = order.split()
        function = getattr(importlib.import_module(module, _CORE), function_name)
        shared_kind, task_kind, _ = _kinds(function)
        folder = home / name
        shared = _load(shared_kind, json.loads((folder / _SHARED).read_text()), home)
        for number in _claims(folder, int(count)):
            if is_orphan():
                return
            task = unpack(task_kind, (folder / f"{number}.task").read_bytes())
            draft = folder / f"{number}.draft"
            draft.write_bytes(pack(function(shared, task), compact=False))
            draft.rename(draft.with_suffix(".result"))
        print(flush=True)


if __name__ == "__main__":
    _help(Path(sys.argv[1]))
