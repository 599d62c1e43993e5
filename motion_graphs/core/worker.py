"""Builds a graph in a process of its own, which has numpy and no bpy.

Both ends are here. They talk through files in a temporary folder, which needs no threads and
cannot block on any platform.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .errors import GraphError, MotionGraphsError
from .graph.build import build_graph
from .graph.model import Settings
from .library.model import Library
from .packing import pack, unpack

_JOB, _PROGRESS, _GRAPH, _REFUSAL, _LOG = "job", "progress", "graph", "refusal", "log"


@dataclass(frozen=True)
class Job:
    library: Library
    settings: Settings


class Worker:
    """A running build. Close it, whatever the outcome."""

    def __init__(self, job: Job) -> None:
        try:
            self._temporary = tempfile.TemporaryDirectory(
                prefix="motion_graphs_", ignore_cleanup_errors=True
            )
            self._folder = Path(self._temporary.name)
            (self._folder / _JOB).write_bytes(pack(job))
            (self._folder / _PROGRESS).write_text("0 Starting\n", "utf-8")
            with (self._folder / _LOG).open("wb") as log:
                self.process = subprocess.Popen(
                    [sys.executable, "-E", "-m", "core.worker", str(self._folder)],
                    cwd=Path(__file__).parents[1],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise GraphError(f"The build could not start: {error}") from error

    @property
    def done(self) -> bool:
        return self.process.poll() is not None

    def progress(self) -> tuple[float, str]:
        """The share that is done, and what is being done."""
        # The last line may be half written.
        line = (self._folder / _PROGRESS).read_text("utf-8", "replace").split("\n")[-2]
        share, _, stage = line.partition(" ")
        return float(share), stage

    def result(self) -> bytes:
        """Waits for the packed graph."""
        status = self.process.wait()
        if (self._folder / _REFUSAL).exists():
            raise GraphError((self._folder / _REFUSAL).read_text("utf-8"))
        if status == 0:
            return (self._folder / _GRAPH).read_bytes()
        log = (self._folder / _LOG).read_text("utf-8", "replace").strip().splitlines()
        cause = f"failed ({log[-1]})" if status > 0 and log else "was killed, or ran out of memory"
        raise GraphError(f"The build's worker process {cause}. Nothing has changed: build again")

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._temporary.cleanup()


def _work(folder: Path) -> None:
    parent = os.getppid()
    job = unpack(Job, (folder / _JOB).read_bytes())
    with (folder / _PROGRESS).open("a", encoding="utf-8") as lines:

        def progress(share: float, stage: str) -> None:
            if os.getppid() != parent:
                sys.exit("nobody is waiting for this build")
            print(f"{share:.3f}", *stage.split(), file=lines, flush=True)

        try:
            (folder / _GRAPH).write_bytes(pack(build_graph(job.library, job.settings, progress)))
        except MotionGraphsError as error:
            (folder / _REFUSAL).write_text(str(error), "utf-8")


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
