"""Runs the command line in this process, and reads what it writes."""

import io
import json
import struct
from pathlib import Path

from motion_graphs.cli.session import CommandRun

SHOTS = """version = 1
[[take]]
name = "in"
path = [[0, 0], [3, 0]]
[[take]]
name = "out"
[[take.route]]
target = [0, -2]
[[take.route]]
target = [1, -4]
"""


def run(*words):
    """The status, stdout and stderr."""
    out, errors = io.StringIO(), io.StringIO()
    session = CommandRun("motion-graphs", list(map(str, words)), out, errors)
    status, result = session.outcome()
    session.report(status, result)
    return status, out.getvalue(), errors.getvalue()


def command(*words):
    status, out, _ = run(*words, "--json")
    result = json.loads(out)
    assert result["status"] == status
    return result


def animations_in(glb):
    data = Path(glb).read_bytes()
    header = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    return sorted(animation["name"] for animation in header["animations"])


def library_file(shared, tmp_path_factory):
    file = tmp_path_factory.getbasetemp() / "my library.blend"
    if not file.exists():
        files = sorted((shared / "mocap" / "cmu16").iterdir())
        walks = [own for own in files if "16_21" <= own.stem < "16_31"]
        assert command("build", *walks, "-o", file)["status"] == 0
    return file
