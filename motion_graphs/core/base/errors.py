"""The one family of exceptions. A message names the thing, the cause and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager


class MotionGraphsError(Exception):
    """A refusal. The scene is as it was before the call."""


class FileError(MotionGraphsError):
    """A file that cannot be read as motion capture, or cannot be written."""


class LibraryError(MotionGraphsError):
    """A library, or its skeleton, that cannot be used."""


class GraphError(MotionGraphsError):
    """A graph that is missing, or that could not be built."""


class RequestError(MotionGraphsError):
    """A bake whose arguments make no sense, or that no clip in the library can meet."""


def is_machine_fault(error: MotionGraphsError) -> bool:
    """Whether a worker failed, as for lack of memory or of disk, where the input may be good."""
    return isinstance(error.__cause__, ChildProcessError)


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Has a refusal in this block begin with its subject, such as which curve of many."""
    try:
        yield
    except MotionGraphsError as error:
        error.args = (f"{subject}: {error}",)  # not a new error, which may take other arguments
        raise
