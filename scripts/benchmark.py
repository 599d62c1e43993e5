"""Installs what it needs, and prints the tables of docs/benchmarks.md. Needs ../shared."""

import argparse
import sys

from provision import ROOT, SCRIPTS, python_with, run

TOPICS: tuple[str, ...] = ("audition", "walks", "shots", "reworking", "acting", "sitting", "notes")
TOPICS += (
    "characters",
    "animals",
    "sets",
    "crowd",
    "cycles",
    "view",
    "godot",
    "scale",
    "plain_numpy",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(TOPICS)}; all")
    topics = parser.parse_args().topics or TOPICS
    if unknown := set(topics) - set(TOPICS):
        parser.error(f"there is no topic {min(unknown)}: choose from {', '.join(TOPICS)}")
    if not (ROOT.parent / "shared" / "mocap").is_dir():
        parser.error("the benchmarks need the captures in ../shared, which are not in the project")
    python = python_with("run")
    return max(run([python, SCRIPTS / "benchmark_topic.py", topic]) != 0 for topic in topics)


if __name__ == "__main__":
    sys.exit(main())
