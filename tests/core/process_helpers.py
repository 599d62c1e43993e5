"""A worker whose parent is killed, for any system's Python."""

import time
from pathlib import Path

# It ends as a crash would, while its worker and the helpers are busy.
ABANDON_A_BUILD = """
import os, sys, tempfile, time
from motion_graphs.core.graph.graph_model import Settings
from motion_graphs.core.jobs.worker import Job, Worker
from motion_graphs.core.library.sample import sample_library
from dataclasses import replace

tempfile.tempdir = sys.argv[1]
library = sample_library()
clips = tuple(replace(clip, key=key) for key, clip in enumerate(library.clips * 8))
worker = Worker(Job(replace(library, clips=clips), Settings()))
while worker.progress()[0] < 0.25 and not worker.done:
    time.sleep(0.01)
print("ended" if worker.done else "running", len(os.listdir(sys.argv[1])) > 0, flush=True)
os._exit(0)
"""


def processes_naming(folder):
    """Their command lines. It needs Linux, which shows Wine's processes too."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            line = file.read_bytes().decode(errors="replace").replace("\\", "/")
        except OSError:
            continue
        found += [line] if str(folder) in line else []
    return found


def assert_nothing_is_left(folder, seconds=60):
    deadline = time.monotonic() + seconds
    while processes_naming(folder) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not processes_naming(folder)
    assert not list(folder.iterdir())
