"""Runs a job in a process of its own, which has numpy and no bpy.

Both ends are here. They talk through files in a temporary folder, which needs no threads and
cannot block on any platform.
"""

import gc
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import ClassVar, Protocol, get_args

from ..base import errors
from ..base.capacity import NO_MEMORY, NO_ROOM, shortage
from ..base.folders import remove_folder
from ..base.packing import pack, unpack
from ..base.pool import ALONE, Pool, Progress, cores, is_orphan, start
from ..crowd.placing import CrowdJob
from .library_jobs import Imported, ImportJob, Job

__all__ = ["ImportJob", "Imported", "Job", "Worker", "import_clips", "serve", "watched_by"]

_JOB, _PROGRESS, _RESULT, _REFUSAL = "job", "progress", "result", "refusal"
AnyJob = Job | ImportJob | CrowdJob
_JOBS: dict[str, type[AnyJob]] = {kind.VERB: kind for kind in get_args(AnyJob)}
_POLL_SECONDS = 0.01
_SHORTAGES = {NO_MEMORY: 71, NO_ROOM: 74}  # exit statuses, as a full disk takes no message
_watchers: list[Progress] = []
Launch = Callable[..., Popen[bytes]]


class _Abandoned(BaseException):
    """Nobody is waiting for the job any more."""


class Workable(Protocol):
    """A dataclass that `pack` takes, as it does what `run` returns."""

    VERB: ClassVar[str]
    FAILURE: ClassVar[type[errors.MotionGraphsError]]

    def processes(self) -> int: ...

    def run(self, pool: Pool, progress: Progress) -> object: ...


@contextmanager
def watched_by(progress: Progress) -> Iterator[None]:
    """Within this block, `Worker.result` reports to `progress` while it waits."""
    _watchers.append(progress)
    try:
        yield
    finally:
        _watchers.remove(progress)


class Worker:
    """A running job. Close it, whatever the outcome.

    For a job that is not the core's, `launch(folder, **streams)` starts a process to `serve` it.
    """

    def __init__(self, job: Workable, launch: Launch | None = None) -> None:
        self._verb, self._failure = job.VERB, job.FAILURE
        self._launch = launch or partial(start, "jobs.worker", job.VERB)
        try:
            self._start(job)
        except OSError as error:
            text = shortage(error) or f"The {job.VERB} could not start: {error}"
            raise job.FAILURE(text) from ChildProcessError(error)

    def _start(self, job: Workable) -> None:
        with ExitStack() as undo:
            self._folder = Path(tempfile.mkdtemp(prefix="motion_graphs_"))
            undo.callback(remove_folder, self._folder)
            (self._folder / _JOB).write_bytes(pack(job, compact=False))
            (self._folder / _PROGRESS).write_text("0 Starting\n", "utf-8")
            # Not in the folder, which Windows would not let the worker remove while it is open.
            log = self._log = undo.enter_context(tempfile.TemporaryFile())
            self.process = self._launch(str(self._folder), stdout=log, stderr=log)
            undo.enter_context(self.process)
            undo.callback(self.process.kill)
            self._undo = undo.pop_all()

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
        """Waits for what the job's `run` returns, packed."""
        while _watchers and not self.done:
            _watchers[-1](*self.progress())
            time.sleep(_POLL_SECONDS)
        status = self.process.wait()
        if (self._folder / _REFUSAL).exists():
            text = (self._folder / _REFUSAL).read_text("utf-8", "replace")
            kind, _, message = text.partition(" ")
            raise getattr(errors, kind, self._failure)(message)
        if status == 0:
            return (self._folder / _RESULT).read_bytes()
        self._log.seek(0)
        log = self._log.read().decode("utf-8", "replace").strip().splitlines()
        cause = f"failed ({log[-1]})" if status > 0 and log else "was killed, or ran out of memory"
        text = f"The {self._verb}'s worker process {cause}. Nothing has changed: {self._verb} again"
        lacks = {own: line for line, own in _SHORTAGES.items()}
        raise self._failure(lacks.get(status, text)) from ChildProcessError(f"status {status}")

    def close(self) -> None:
        """Kills the worker, and removes its files. Its helpers end after their present task."""
        self._undo.close()


def import_clips(job: ImportJob) -> Imported:
    """Runs an import to its end: in this process if the files are small, else in a worker."""
    if job.processes() == 1:
        return job.run(ALONE, lambda share, stage: None)
    with closing(Worker(job)) as worker:
        return unpack(Imported, worker.result())


def _work(kind: type[Workable], folder: Path) -> None:
    job = unpack(kind, (folder / _JOB).read_bytes())
    pool = Pool(folder, min(cores(), job.processes()) - 1)
    with closing(pool), (folder / _PROGRESS).open("a", encoding="utf-8") as lines:
        furthest = 0.0

        def progress(share: float, stage: str) -> None:
            nonlocal furthest
            if is_orphan():
                raise _Abandoned
            furthest = max(furthest, share)
            print(f"{furthest:.3f}", *stage.split(), file=lines, flush=True)

        try:
            # A graph is stored just as it is sent.
            result = pack(job.run(pool, progress), compact=job.VERB == Job.VERB)
            (folder / _RESULT).write_bytes(result)
        except errors.MotionGraphsError as error:
            (folder / _REFUSAL).write_text(f"{type(error).__name__} {error}", "utf-8", "replace")


def serve(kind: type[Workable], folder: Path) -> int:
    """The worker's end: does the job that is in the folder. Gives the exit status."""
    try:
        with suppress(_Abandoned):
            _work(kind, folder)
    except (MemoryError, OSError) as error:
        with suppress(OSError):
            print(error, file=sys.stderr, flush=True)
        return _SHORTAGES.get(shortage(error), 1)
    finally:
        if is_orphan():
            gc.collect()  # Windows deletes no file that an array is still mapped from
            remove_folder(folder)
    return 0


if __name__ == "__main__":
    sys.exit(serve(_JOBS[sys.argv[1]], Path(sys.argv[2])))
