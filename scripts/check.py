"""Installs what it needs, then runs ruff, mypy and every test.

The built zip is tested in a real Blender: the one that BLENDER_EXECUTABLE names, or else the one
on the PATH. The player is tested in the Godot that GODOT_EXECUTABLE names, or the PATH has.
Tests that lack a program or their data are skipped, unless CI is set: then they fail.
The options add other platforms, as .ci/run does.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from build import build
from provision import pytest_for_blender, python_with, run, say

# Without the last, Blender exits with 0 after an exception.
_BLENDER_OPTIONS = ("--factory-startup", "--python-use-system-env", "--python-exit-code", "1")
# A process for each core, up to four. A file's tests stay in one, as they share costly fixtures.
IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile")


def count_tests(results: Path) -> Counter[str]:
    """How many passed, failed and were skipped, from pytest's JUnit file."""
    outcomes: Counter[str] = Counter()
    if results.exists():
        for case in ElementTree.parse(results).iter("testcase"):
            marks = {child.tag for child in case}
            failed, skipped = marks & {"failure", "error"}, "skipped" in marks
            outcomes["failed" if failed else "skipped" if skipped else "passed"] += 1
    return outcomes


def fault(status: int, outcomes: Counter[str], may_skip: bool) -> str:
    """Why a run of tests does not count, if it does not. Its exit status alone can lie."""
    if outcomes["failed"]:
        return f"{outcomes['failed']} failed"
    if status:
        return f"exit status {status}"
    if not outcomes["passed"]:
        return "no test ran"
    if outcomes["skipped"] and not may_skip:
        return f"{outcomes['skipped']} skipped, and CI skips nothing"
    return ""


def _test_zip(python: Path, blender: str, results: Path) -> int:
    """In a Blender with settings of its own, which cannot see the source."""
    settings = results.parent / "blender-settings"
    settings.mkdir()
    options = ["-p", "pytest-blender", "-o", "pythonpath=", "--confcutdir=tests/installed"]
    pytest = [f"--junitxml={results}", "-q", *options, "tests/installed"]
    return run(
        [python, "-m", "pytest", *pytest, "--", *_BLENDER_OPTIONS],
        PYTHONPATH=str(pytest_for_blender(python)),
        PYTHONWARNINGS="ignore:config.inicfg",  # the plugin's own use of pytest
        BLENDER_EXECUTABLE=blender,
        BLENDER_USER_RESOURCES=str(settings),
        BLENDER_USER_EXTENSIONS=str(settings / "extensions"),
        MOTION_GRAPHS_ZIP=str(build(results.parent)),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--blender5", metavar="PYTHON", help="a Python 3.13, to run tests/blender on Blender 5")
    add("--wine", metavar="PYTHON", help="a command that runs Windows Python, with bpy, under Wine")
    flags = parser.parse_args()
    python, may_skip = python_with("check"), not os.environ.get("CI")
    faults: dict[str, str] = {}
    for checker in "ruff check", "ruff format --check", "mypy":
        say(checker)
        faults[checker] = "see above" if run([python, "-m", *checker.split()]) else ""

    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:

        def record(name: str, status: int, results: Path) -> None:
            outcomes = count_tests(results)
            total.update(outcomes)
            faults[name] = fault(status, outcomes, may_skip)

        def test(name: str, python: Path, *arguments: str, **environment: str) -> None:
            say(f"Tests of {name}")
            results = Path(scratch, f"{len(faults)}.xml")
            pytest: list[str | Path] = [python, "-m", "pytest", "-q", f"--junitxml={results}"]
            status = run([*pytest, *arguments], OPENBLAS_NUM_THREADS="1", **environment)
            record(name, status, results)

        test("the source", python, *IN_PARALLEL)

        say("Tests of the zip, installed in Blender")
        named = os.environ.get("BLENDER_EXECUTABLE")
        if blender := shutil.which(named or "blender"):
            results = Path(scratch, "installed.xml")
            record("the zip", _test_zip(python, os.path.abspath(blender), results), results)
        elif named or not may_skip:
            faults["the zip"] = f"cannot run Blender as '{named or 'blender'}'"
        else:
            print("Skipped: no Blender on the PATH. Put it there, or set BLENDER_EXECUTABLE.")

        if flags.blender5:
            newer = python_with("blender5", flags.blender5)
            test("the source on Blender 5", newer, "tests/blender", *IN_PARALLEL)
        if flags.wine:
            test("the add-on on Windows", python, "tests/windows", WINE_PYTHON=flags.wine)

    for name, cause in faults.items():
        say(f"FAILED {name}: {cause}" if cause else f"ok {name}")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
