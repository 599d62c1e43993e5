"""The one family of exceptions. A message names the thing, the cause and the way out."""


class MotionGraphsError(Exception):
    """A refusal. The scene is as it was before the call."""


class FileError(MotionGraphsError):
    """A file that cannot be read as motion capture."""


class LibraryError(MotionGraphsError):
    """A library, or its skeleton, that cannot serve."""


class GraphError(MotionGraphsError):
    """A graph that is missing, or that could not be built."""


class RequestError(MotionGraphsError):
    """A bake whose arguments make no sense, or that nothing in the library can serve."""
